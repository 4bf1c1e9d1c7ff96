"""Step 4: joins the majors to the minors by their lengths.

Two suits' rows make a *pair*. Pairs that lead to the same outcome whatever the other half holds form a
*class*. Only halves that give each seat 13 cards can be joined, so the classes fall into *blocks* by the
seats' totals. A *bundle* is a set of classes of the minors with a verdict, and a *link* joins one class of
the majors to one bundle.
"""

from dataclasses import dataclass

import numpy as np

from dealprints.counting import kernels
from dealprints.counting.arrays import (
    Flags,
    Ints,
    chosen_runs,
    column_symbols,
    distinct_rows,
    distinct_runs,
    distinct_tuples,
    first_of,
    starts_of,
)
from dealprints.counting.limits import Limits, check
from dealprints.counting.rule import Rule
from dealprints.counting.structs import Classes, Links
from dealprints.counting.suit_tables import SuitTable
from dealprints.counting.tallies import SHAPE_BY_LENGTHS, SHAPES


@dataclass(frozen=True)
class _Pairs:
    """A half's pairs, in groups: a cheap first merging of those that each seat's shape step treats alike."""

    first_row: Ints
    second_row: Ints
    weight: Ints
    group: Ints  # by pair; groups are in block order
    group_block: Ints
    group_lengths: Ints  # by [group, shape step]: its part of an index into SHAPE_BY_LENGTHS


def link_halves(
    rule: Rule, tables: tuple[SuitTable, ...], limits: Limits
) -> tuple[Classes, Classes, Links] | None:
    """The classes of the majors and of the minors, and their links; None if there is no link."""
    majors, minors = _pairs(rule, tables[:2], minors=False), _pairs(rule, tables[2:], minors=True)
    blocks = np.intersect1d(majors.group_block, minors.group_block)
    if not len(blocks):
        return None
    bounds = [
        np.stack([np.searchsorted(half.group_block, blocks + end) for end in (0, 1)], axis=1)
        for half in (majors, minors)
    ]
    check(int(np.diff(bounds[0]).ravel() @ np.diff(bounds[1]).ravel()), 20 * limits.links, "cases of lengths")
    steps = list(rule.shape_steps.values())
    classes = [np.full(len(half.group_block), -1, np.int64) for half in (majors, minors)]
    found = np.empty((limits.links, 3), np.int32)
    count = kernels.join_blocks(
        (majors.group_lengths, bounds[0], classes[0]),
        (minors.group_lengths, bounds[1], classes[1]),
        SHAPE_BY_LENGTHS,
        np.vstack([np.empty((0, len(SHAPES))), *steps], dtype=np.int32, casting="unsafe"),
        np.cumsum([0, *map(len, steps)]),
        rule.start,
        found,
    )
    check(count, limits.links, "cases of lengths")
    if not count:
        return None
    return _classes(majors, classes[0]), _classes(minors, classes[1]), _bundled(rule, found[:count])


def _pairs(rule: Rule, tables: tuple[SuitTable, ...], minors: bool) -> _Pairs:
    first, second = tables
    possible: Flags = np.ones((first.lengths.shape[1], second.lengths.shape[1]), np.bool_)
    keys = {}
    for place, seat in enumerate(rule.seats):
        keys[place] = _seat_keys(rule.shape_steps.get(seat), minors)
        possible &= (keys[place] >= 0)[first.lengths[place]][:, second.lengths[place]]
    first_row, second_row = np.nonzero(possible)
    digits = 14 ** np.arange(len(rule.seats))
    block = (digits @ first.lengths).take(first_row) + (digits @ second.lengths).take(second_row)
    if minors:  # their blocks are numbered by what they leave to the majors
        block = 13 * digits.sum() - block
    shaped = [rule.seats.index(seat) for seat in rule.shape_steps]
    columns = [keys[k][first.lengths[k]][:, second.lengths[k]][possible] for k in shaped]
    example, group = distinct_tuples([block, *columns], len(block))
    one, other = first.lengths[:, first_row[example]], second.lengths[:, second_row[example]]
    lengths = one if minors else (one * 14 + other) * 14
    return _Pairs(
        first_row=first_row,
        second_row=second_row,
        weight=first.row_layouts[first_row] * second.row_layouts[second_row],
        group=group,
        group_block=block[example],
        group_lengths=np.ascontiguousarray(lengths[shaped].T, np.int32),
    )


def _seat_keys(step: Ints | None, minors: bool) -> Ints:
    """By a seat's two lengths in one half: a key, or -1 if no shape with those lengths can pass.

    Equal keys mean that any lengths in the other half complete both to shapes that the rule treats alike.
    """
    if step is None:
        step = np.ones((1, len(SHAPES)), np.int32)
    completions = np.zeros((14, 14, 14), np.int32)
    completions[tuple(SHAPES[:, [2, 3, 0] if minors else [0, 1, 2]].T)] = column_symbols(step)
    keys = distinct_rows(completions.reshape(14 * 14, 14))[1].reshape(14, 14)
    return np.where(completions.any(axis=2), keys, -1)


def _classes(pairs: _Pairs, group_class: Ints) -> Classes:
    pair_class = group_class[pairs.group]
    kept = np.flatnonzero(pair_class >= 0)
    magnitude = np.frexp(pairs.weight[kept])[1]  # a rough order is enough to keep the sampler's scans short
    kept = kept[np.argsort(pair_class[kept] * 64 - magnitude, kind="stable")]
    start = starts_of(pair_class[kept])
    block = pairs.group_block[pairs.group[kept[start[:-1]]]]
    return Classes(start, pairs.first_row[kept], pairs.second_row[kept], block)


def _bundled(rule: Rule, found: Ints) -> Links:
    """Bundles the rows of `found`: (class of the majors, class of the minors, outcome), sorted."""
    _, link = distinct_tuples([found[:, 0], found[:, 2]], len(found))
    found = found[np.argsort(link, kind="stable")].astype(np.int64)
    start = starts_of(link)
    link_class, outcome = found[start[:-1], 0], found[start[:-1], 2]
    _, bundle = distinct_runs(found[:, 1], start, rule.verdicts[outcome])
    model = first_of(bundle)
    member_start, members = chosen_runs(start, model)
    by_bundle = np.argsort(bundle, kind="stable")
    return Links(
        verdict=rule.verdicts[outcome[model]],
        member_start=member_start,
        member=found[members, 1],
        link_start=starts_of(bundle),
        link_class=link_class[by_bundle],
        link_tag=rule.tags[outcome[by_bundle]],
    )
