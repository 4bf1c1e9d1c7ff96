"""Step 6: everything that a count needs, and its cost, worked out before any of the heavy work starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dealprints.cards.counts import multinomial
from dealprints.conditions.tree import Condition, Grouping
from dealprints.counting import kernels
from dealprints.counting.arrays import Floats, Ints, distinct, groups_of
from dealprints.counting.cells import NO_CELL, make_layers
from dealprints.counting.limits import TOO_MANY, Limits, check
from dealprints.counting.links import link_halves
from dealprints.counting.matcher import Matcher
from dealprints.counting.rule import Rule, make_rule
from dealprints.counting.structs import Cells, Classes, Half, Links
from dealprints.counting.suit_tables import Suits, SuitTable, suit_tables

RUN_CELLS = 3_000_000  # how much of the tables is held at once while counting


@dataclass(frozen=True)
class BlockRun:
    """Neighbouring blocks, as ranges of classes and bundles. No link leaves them, so they count alone."""

    majors: range
    minors: range
    bundles: range


@dataclass(frozen=True)
class Plan:
    rule: Rule
    suits: Suits
    majors: Half
    minors: Half
    links: Links
    matcher: Matcher
    runs: tuple[BlockRun, ...]

    @property
    def pool_ways(self) -> int:
        """The ways to deal the cards that are left to the seats that the rule does not read."""
        return multinomial([13] * (4 - len(self.rule.seats)))

    def major_layouts(self, classes: range) -> Floats:
        return half_layouts(self.majors, classes, self.matcher.major_cells)

    def minor_layouts(self, classes: range) -> Floats:
        return half_layouts(self.minors, classes, self.matcher.minor_cells)

    def bundled(self, bundles: range, minors: Floats, first_class: int) -> Iterator[tuple[int, Ints, Floats]]:
        """A few bundles of one verdict at a time, with their layouts by [outer cell, bundle, inner cell]."""
        verdicts = self.links.verdict[bundles.start : bundles.stop]
        outer, inner = self.matcher.outer.joint.shape[1], self.matcher.inner.joint.shape[1]
        most = _bundles_at_once(self.matcher)
        for alike in groups_of(verdicts):
            for start in range(0, len(alike), most):
                some = alike[start : start + most] + bundles.start
                table = np.zeros((outer, len(some), inner))
                kernels.fill_bundles(self.links, some, minors, first_class, table)
                yield int(verdicts[alike[0]]), some, table


def make_plan(condition: Condition, groupings: Sequence[Grouping], limits: Limits) -> Plan | None:
    """None if it is already plain that no deal passes. Raises TooCostly if planning passes the limits."""
    rule = make_rule(condition, groupings, limits)
    check(len(rule.tag_codes) * len(rule.label_codes), limits.cells // 4, "rows")
    suits = suit_tables(rule, limits) if rule.start else None
    if suits is None:
        return None
    profiles = [len(table.profiles.kind_start) for table in suits.tables]
    check(max(profiles[0] * profiles[1], profiles[2] * profiles[3]), limits.cells, "cases in two suits")
    linked = link_halves(rule, suits.tables, limits)
    if linked is None:
        return None
    outer, inner = make_layers(rule, suits, limits)
    if not outer.joint.size or not inner.joint.size:
        return None
    majors, minors, links = linked
    matcher = Matcher(outer, inner, distinct(links.verdict)[0], len(rule.label_codes) > 2, limits)
    return Plan(
        rule,
        suits,
        _half(majors, suits.tables[:2], outer.majors, inner.majors, inner.joint.shape[0]),
        _half(minors, suits.tables[2:], outer.minors, inner.minors, inner.joint.shape[1]),
        links,
        matcher,
        _runs(majors, minors, links, matcher),
    )


def _half(
    classes: Classes, tables: Sequence[SuitTable], outer: Cells, inner: Cells, inner_cells: int
) -> Half:
    scaled = np.where(outer.table < 0, NO_CELL, outer.table.astype(np.int64) * inner_cells).astype(np.int32)
    return Half(classes, tables[0].profiles, tables[1].profiles, outer._replace(table=scaled), inner)


def half_layouts(half: Half, classes: range, cells: int) -> Floats:
    table = np.zeros((len(classes), cells))
    kernels.fill_half(half, classes.start, table)
    return table


def _bundles_at_once(matcher: Matcher) -> int:
    return max(1, RUN_CELLS // 4 // (max(matcher.outer.joint.shape) * max(matcher.inner.joint.shape)))


def _runs(majors: Classes, minors: Classes, links: Links, matcher: Matcher) -> tuple[BlockRun, ...]:
    blocks = np.append(distinct(majors.block)[0], 14**4)
    bundle_block = majors.block[links.link_class[links.link_start[:-1]]]
    starts = [np.searchsorted(each, blocks) for each in (majors.block, minors.block, bundle_block)]
    cells = starts[0] * matcher.major_cells + starts[1] * matcher.minor_cells
    size = min(RUN_CELLS, max(int(cells[-1]) // 8, RUN_CELLS // 10))
    cuts = [0, *(np.flatnonzero(np.diff(cells[:-1] // size)) + 1), len(blocks) - 1]
    return tuple(BlockRun(*(range(each[low], each[high]) for each in starts)) for low, high in pairwise(cuts))


def check_runs(plan: Plan, limits: Limits) -> None:
    for run in plan.runs:
        held = len(run.majors) * plan.matcher.major_cells + len(run.minors) * plan.matcher.minor_cells
        check(held, limits.cells, TOO_MANY)


def plan_steps(plan: Plan) -> int:
    """The cost of counting. The weights are measured nanoseconds, rounded."""
    matcher, links = plan.matcher, plan.links
    steps = listing_steps(plan) + len(links.member) * matcher.minor_cells // 2
    steps += len(plan.majors.classes.block) * matcher.major_cells
    steps += len(plan.minors.classes.block) * matcher.minor_cells
    for run in plan.runs:
        verdicts = links.verdict[run.bundles.start : run.bundles.stop]
        bundles = np.bincount(verdicts)
        linked = np.bincount(verdicts, np.diff(links.link_start[run.bundles.start : run.bundles.stop + 1]))
        for verdict in np.flatnonzero(bundles).tolist():
            calls = -(-int(bundles[verdict]) // _bundles_at_once(matcher))
            steps += matcher.steps(verdict, calls, int(bundles[verdict]), int(linked[verdict]))
    return int(steps)


def listing_steps(plan: Plan) -> int:
    """The cost of going through the layouts of both halves."""
    return _half_steps(plan.majors, plan.suits.tables[:2]) + _half_steps(plan.minors, plan.suits.tables[2:])


def _half_steps(half: Half, tables: Sequence[SuitTable]) -> int:
    profile_pairs, kind_pairs = class_steps(half, tables)
    in_cache = len(half.first.kind_start) * len(half.second.kind_start) < 100_000
    return (2 if in_cache else 6) * int(profile_pairs.sum() + kind_pairs.sum())


def class_steps(half: Half, tables: Sequence[SuitTable]) -> tuple[Ints, Ints]:
    """For each class, the pairs of profiles that it takes, and a bound on the pairs of kinds."""
    start, first_row, second_row, _ = half.classes
    profiles = np.diff(half.first.row_start)[first_row] * np.diff(half.second.row_start)[second_row]
    kinds = tables[0].row_kinds[first_row] * tables[1].row_kinds[second_row]
    most = len(half.first.kind_weight) * len(half.second.kind_weight)
    return np.add.reduceat(profiles, start[:-1]), np.minimum(np.add.reduceat(kinds, start[:-1]), most)
