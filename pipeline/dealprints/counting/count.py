"""Step 7: the exact number of deals that meet a condition."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from dealprints.conditions.tree import Condition, Grouping, contents
from dealprints.counting import kernels
from dealprints.counting.folding import FoldedCount, Totals, folded, wide_totals
from dealprints.counting.lengths import LengthCount, length_count
from dealprints.counting.limits import COUNTING, SAMPLING, TOO_MANY, Limits, TooCostly, check
from dealprints.counting.plan import BlockRun, Plan, check_runs, make_plan, plan_steps
from dealprints.counting.rule import Row
from dealprints.counting.spots import SpotCases, spot_cases
from dealprints.counting.tallies import all_roots
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.threads import ThreadPool

if TYPE_CHECKING:
    from dealprints.counting.pairs import PairCount

_MOST_THREADS = 4  # each holds a run's tables, and memory is to stay under 2 GB
_WORTH_FOLDING = 4 * 10**8  # steps
_MANY_PARTS = 100  # of a question, as a system's calls have: its rule would cost more than two hands apart


def count_deals(condition: Condition, limits: Limits = COUNTING) -> int:
    """Raises TooCostly, before the heavy work, if that would pass the limits."""
    return sum(count_rows(condition, (), limits).values())


def count_rows(
    condition: Condition, groupings: Sequence[Grouping], limits: Limits = COUNTING
) -> dict[Row, int]:
    """The deals in each row that has any, in the order of the rows."""
    count = _prepared(condition, groupings, limits)
    return dict(sorted(count.rows(counting_threads()).items())) if count else {}


def check_countable(condition: Condition) -> bool:
    """Raises TooCostly if counting would. False if it is already plain that no deal passes."""
    return _prepared(condition, (), COUNTING) is not None


def counting_threads() -> int:
    return min(usable_cores(), _MOST_THREADS)


def _prepared(
    condition: Condition, groupings: Sequence[Grouping], limits: Limits
) -> _PlanCount | _SpotCount | LengthCount | PairCount | None:
    """The first method that fits the limits; None if no deal passes."""
    is_large = sum(1 for _ in contents(*all_roots(condition, *groupings))) > _MANY_PARTS
    if is_large and (pair := _pair_count(condition, groupings, limits)):
        return pair
    on_lengths = length_count(condition, groupings, limits)
    try:
        with suppress(TooCostly):
            if spots := spot_cases(condition, groupings):
                return _SpotCount(spots, groupings, limits) if spots.cases else None
        plan = make_plan(condition, groupings, SAMPLING if on_lengths else limits)
        return _PlanCount(plan, limits) if plan else None
    except TooCostly:
        if other := on_lengths or (None if is_large else _pair_count(condition, groupings, limits)):
            return other
        raise


def _pair_count(condition: Condition, groupings: Sequence[Grouping], limits: Limits) -> PairCount | None:
    from dealprints.counting.pairs import PairCount

    try:
        return PairCount(condition, groupings, limits)
    except TooCostly:
        return None


class _PlanCount:
    def __init__(self, plan: Plan, limits: Limits) -> None:
        self._plan, self._count = plan, cheapest_count(plan, limits)
        self.steps = self._count.steps

    def rows(self, threads: int) -> dict[Row, int]:
        totals, pool_ways = self._count.totals(threads), self._plan.pool_ways
        tags, labels = np.array(list(totals), np.int64).reshape(-1, 2).T
        rows = self._plan.rule.rows(tags, labels)
        return {row: ways * pool_ways for row, ways in zip(rows, totals.values(), strict=True)}


class _SpotCount:
    def __init__(self, spots: SpotCases, groupings: Sequence[Grouping], limits: Limits) -> None:
        self._cases: list[tuple[_PlanCount, dict[int, Fraction]]] = []
        for case in spots.cases:
            if plan := make_plan(case.condition, [*groupings, spots.held], limits):
                self._cases.append((_PlanCount(plan, limits), case.chances))
                check(sum(count.steps for count, _ in self._cases), limits.steps, TOO_MANY)

    def rows(self, threads: int) -> dict[Row, int]:
        rows: Counter[Row] = Counter()
        for count, chances in self._cases:
            for row, deals in count.rows(threads).items():
                rows[row[:-1]] += int(deals * chances.get(row[-1], 0))  # whole, as it is a number of deals
        return +rows


class BlockCount:
    """Counts a run of blocks at a time, so that memory does not grow with the work."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.steps = plan_steps(plan)

    def totals(self, threads: int) -> Totals:
        waiting, totals = list(self._plan.runs), Totals()
        with ThreadPool(threads) as pool:
            try:
                for some in pool.map(self._count_runs, [waiting] * min(threads, len(waiting))):
                    totals.update(some)
            finally:
                waiting.clear()  # so that Ctrl-C does not wait for the rest
        return totals

    def _count_runs(self, waiting: list[BlockRun]) -> Totals:
        plan = self._plan
        sums = np.zeros((len(plan.rule.tag_codes), len(plan.rule.label_codes), 2), np.uint64)
        while True:
            try:
                run = waiting.pop()
            except IndexError:
                return wide_totals(sums)
            majors, minors = plan.major_layouts(run.majors), plan.minor_layouts(run.minors)
            for verdict, bundles, layouts in plan.bundled(run.bundles, minors, run.minors.start):
                for matches, labels in plan.matcher.matches(verdict, layouts):
                    kernels.add_products(plan.links, bundles, majors, run.majors.start, matches, labels, sums)


def cheapest_count(plan: Plan, limits: Limits) -> BlockCount | FoldedCount:
    """Raises TooCostly if both ways would pass the limits."""
    count: BlockCount | FoldedCount = BlockCount(plan)
    other = folded(plan, limits) if count.steps > _WORTH_FOLDING else None
    if other and other.steps < count.steps:
        count = other
    else:
        check_runs(plan, limits)
    check(count.steps, limits.steps, TOO_MANY)
    return count
