"""A second way to total a plan, which pays when three or four hands' points meet many classes of lengths.

A half's layouts by [class, cell] are S @ K. S, by [class, pair of profiles], knows only the lengths, and K,
by [pair of profiles, cell], only the named cards. With K folded into the rule's matrix once for each verdict,
the work for each class is on S alone: 630 columns for four hands' points, where there are 1,771 cells.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from dealprints.counting import kernels
from dealprints.counting.arrays import Floats, Ints, Words, chosen_runs, distinct_rows, groups_of
from dealprints.counting.limits import Limits
from dealprints.counting.matcher import PRODUCTS_A_STEP
from dealprints.counting.plan import Plan, class_steps, half_layouts
from dealprints.counting.structs import Cells, Classes, Half, Profiles
from dealprints.plumbing.threads import in_threads

Totals = Counter[tuple[int, int]]  # by tag and label

_MOST_PROFILE_PAIRS = 4096
_BUNDLES_A_TASK = 4096
_LIMB = 17  # bits. 2^53 has room for 2^19 products of two limbs, or for one limb times both K (under 2^36)


@dataclass(frozen=True)
class _Fold:
    half: Half  # whose cells are the distinct pairs of profiles
    named: Floats  # K


@dataclass(frozen=True)
class _Task:
    verdict: int
    bundles: Ints


class FoldedCount:
    def __init__(self, plan: Plan, majors: _Fold, minors: _Fold) -> None:
        self._plan, self._majors, self._minors = plan, majors, minors
        self._grouped = len(plan.rule.label_codes) > 2
        verdicts = plan.links.verdict
        self._tasks = [
            _Task(int(verdicts[alike[0]]), some)
            for alike in groups_of(verdicts)
            for some in np.array_split(alike, -(-len(alike) // _BUNDLES_A_TASK))
        ]

    @property
    def steps(self) -> int:
        plan, links = self._plan, self._plan.links
        (rows, cells), (columns, _) = self._majors.named.shape, self._minors.named.shape
        folding = (
            np.count_nonzero(self._minors.named) * cells + np.count_nonzero(self._majors.named) * columns
        )
        folding = folding // 4 + 4 * plan.matcher.inner.joint.size
        products = len(links.verdict) * rows * columns // PRODUCTS_A_STEP
        if self._grouped:
            products = 5 * len(links.link_class) * rows * columns // PRODUCTS_A_STEP
            folding *= 5
        steps = (
            len(self._tasks) * folding + products + len(links.link_class) * rows + len(links.member) * columns
        )
        for half, tables in ((plan.majors, plan.suits.tables[:2]), (plan.minors, plan.suits.tables[2:])):
            steps += 2 * int(class_steps(half, tables)[0].sum()) + 8 * len(half.classes.block) * rows
        return int(steps)

    def totals(self, threads: int) -> Totals:
        majors, minors = in_threads(_profile_layouts, (self._majors, self._minors), threads)
        total = self._by_label if self._grouped else self._by_tag
        outer, inner = self._plan.matcher.outer, self._plan.matcher.inner

        def run(task: _Task) -> Totals:
            bundled = np.zeros((1, len(task.bundles), minors.shape[1]))
            kernels.fill_bundles(self._plan.links, task.bundles, minors, 0, bundled)
            labels = inner.after[outer.after[task.verdict, 0]].take(inner.joint)
            return total(task, majors, bundled[0], labels)

        totals = Totals()
        for some in in_threads(run, self._tasks, threads):
            totals.update(some)
        return totals

    def _by_tag(self, task: _Task, majors: Floats, bundled: Floats, labels: Ints) -> Totals:
        matrix = _sandwich(self._minors.named, (labels > 0).astype(np.float64), self._majors.named)
        parts = [bundled @ matrix]
        if parts[0].max() >= 2**53:  # not exact, so multiply the high and the low bits apart
            low = np.fmod(bundled, 2**_LIMB)
            parts = [(bundled - low) @ matrix, low @ matrix]
        sums = np.zeros((len(self._plan.rule.tag_codes), 2, 2), np.uint64)
        for part in parts:
            passed = np.ones(part.shape[1], np.int32)
            kernels.add_products(self._plan.links, task.bundles, majors, 0, part[None], passed, sums)
        return wide_totals(sums)

    def _by_label(self, task: _Task, majors: Floats, bundled: Floats, labels: Ints) -> Totals:
        """Multiplies the two halves' S first, and by K last. Both go in 17-bit limbs, to stay exact."""
        links = self._plan.links
        starts, chosen = chosen_runs(links.link_start, task.bundles)
        ones, others = majors[links.link_class[chosen]], np.repeat(bundled, np.diff(starts), axis=0)
        joined: dict[int, Any] = {}
        for (one_place, one), (other_place, other) in product(_limbs(ones), _limbs(others)):
            place = one_place + other_place
            joined[place] = (one.T @ other).astype(np.int64) + joined.get(place, 0)
        totals, place = Totals(), 0
        while place in joined:
            carry, limb = np.divmod(joined[place], 2**_LIMB)
            if carry.any():
                joined[place + 1] = carry + joined.get(place + 1, 0)
            cells = _sandwich(self._majors.named.T, limb.T.astype(np.float64), self._minors.named.T)
            sums = np.bincount(labels.ravel(), cells.ravel())
            totals.update({(0, k): int(sums[k]) << _LIMB * place for k in np.flatnonzero(sums).tolist() if k})
            place += 1
        return totals


def folded(plan: Plan, limits: Limits) -> FoldedCount | None:
    """None where folding does not apply, or its numbers could outgrow what floats hold exactly."""
    halves = (plan.majors, plan.matcher.major_cells), (plan.minors, plan.matcher.minor_cells)
    pairs = max((len(half.first.kind_start) - 1) * (len(half.second.kind_start) - 1) for half, _ in halves)
    rule, outer = plan.rule, plan.matcher.outer
    if pairs > _MOST_PROFILE_PAIRS or outer.after.shape[1] > 1 or outer.joint.size > 1:
        return None
    if len(rule.label_codes) > 2 and (len(rule.tag_codes) > 1 or len(plan.links.link_class) > 2**19):
        return None
    majors, minors = (_fold(half, cells) for half, cells in halves)
    held = sum(len(fold.half.classes.block) * len(fold.named) for fold in (majors, minors))
    if held > 2 * limits.cells or majors.named.sum() * minors.named.sum() > 2**36:
        return None
    return FoldedCount(plan, majors, minors) if majors.named.sum(axis=1).max() <= 2**10 else None


def wide_totals(sums: Words) -> Totals:
    """From 128-bit words by [tag, label]."""
    tags, labels = np.nonzero(sums[:, :, 0] | sums[:, :, 1])
    counts = (high << 64 | low for high, low in sums[tags, labels].tolist())
    return Totals(dict(zip(zip(tags.tolist(), labels.tolist(), strict=True), counts, strict=True)))


def _fold(half: Half, cells: int) -> _Fold:
    """Factors a half into S and K, both by the kernel that counts its layouts.

    Told that each profile is a row of its own, the kernel gives K. Told that each is a kind, it gives S.
    """
    first, second = (np.arange(len(suit.kind_start) - 1) for suit in (half.first, half.second))
    rows = np.repeat(first, len(second)), np.tile(second, len(first))
    pairs = range(len(rows[0]))
    each_pair = Classes(np.arange(len(pairs) + 1), *rows, np.zeros(len(pairs), np.int64))
    as_rows = half._replace(classes=each_pair, first=_as_rows(half.first), second=_as_rows(half.second))
    named = half_layouts(as_rows, pairs, cells)
    example, places = distinct_rows(named.astype(np.int64))
    first, second = first.astype(np.int32), second.astype(np.int32)
    outer = Cells(0 * first, 0 * second, np.zeros((1, 1), np.int32))
    inner = Cells(first, second, places.reshape(len(first), len(second)))
    return _Fold(
        Half(half.classes, _as_kinds(half.first), _as_kinds(half.second), outer, inner), named[example]
    )


def _as_rows(suit: Profiles) -> Profiles:
    count = len(suit.kind_start) - 1
    return suit._replace(
        row_start=np.arange(count + 1), row_profile=np.arange(count), row_weight=np.ones(count)
    )


def _as_kinds(suit: Profiles) -> Profiles:
    return suit._replace(
        kind_start=np.arange(len(suit.kind_start)), kind_weight=np.ones(len(suit.kind_start) - 1)
    )


def _profile_layouts(fold: _Fold) -> Floats:
    return half_layouts(fold.half, range(len(fold.half.classes.block)), len(fold.named))


def _sandwich(left: Floats, middle: Floats, right: Floats) -> Floats:
    """left @ (right @ middle).T, where left and right are mostly zeros."""
    for sparse in (right, left):
        result = np.zeros((len(sparse), middle.shape[1]))
        kernels.add_sparse_product(np.ascontiguousarray(sparse), np.ascontiguousarray(middle), result)
        middle = result.T
    return result


def _limbs(numbers: Floats) -> Iterator[tuple[int, Floats]]:
    whole = numbers.astype(np.int64)
    for place in range(-(-int(whole.max()).bit_length() // _LIMB)):
        yield place, (whole >> _LIMB * place & 2**_LIMB - 1).astype(np.float64)
