"""The exact number of deals that meet a condition."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from dealprints.counting import kernels
from dealprints.counting.limits import COUNTING, Limits
from dealprints.counting.plans import Chunk, Plan, make_plan
from dealprints.counting.rules import Row
from dealprints.files import usable_cores
from dealprints.filters.conditions import Condition, Grouping

_MOST_THREADS = 4  # each holds a chunk's tables, and memory is to stay under 2 GB


def count_deals(condition: Condition, limits: Limits = COUNTING) -> int:
    """Raises TooCostly, before the heavy work, if that would pass the limits."""
    return sum(count_rows(condition, (), limits).values())


def count_rows(
    condition: Condition, groupings: Sequence[Grouping], limits: Limits = COUNTING
) -> dict[Row, int]:
    """The deals in each row that has any, in the order of the rows."""
    plan = make_plan(condition, groupings, limits)
    if plan is None:
        return {}
    threads = min(usable_cores(), _MOST_THREADS, len(plan.chunks))
    waiting = list(plan.chunks)
    counts: Counter[Row] = Counter()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for some in pool.map(lambda _: _count_chunks(plan, waiting), range(threads)):
                counts.update(some)
        finally:
            waiting.clear()  # so that Ctrl-C does not wait for the rest
    pool_ways = plan.pool_ways
    return {row: counts[row] * pool_ways for row in sorted(counts)}


def _count_chunks(plan: Plan, waiting: list[Chunk]) -> dict[Row, int]:
    totals = np.zeros((len(plan.rule.tag_codes), len(plan.rule.label_codes), 2), np.uint64)
    while True:
        try:
            chunk = waiting.pop()
        except IndexError:
            break
        majors, minors = plan.major_layouts(chunk.majors), plan.minor_layouts(chunk.minors)
        for verdict, bundles, layouts in plan.bundled(chunk.bundles, minors, chunk.minors.start):
            for matches, labels in plan.matcher.matches(verdict, layouts):
                kernels.add_products(plan.links, bundles, majors, chunk.majors.start, matches, labels, totals)
    tags, labels = np.nonzero(totals[:, :, 0] | totals[:, :, 1])
    counts = [high << 64 | low for high, low in totals[tags, labels].tolist()]
    return dict(zip(plan.rule.rows(tags, labels), counts, strict=True))
