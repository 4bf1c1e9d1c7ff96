"""How the passing deals spread over the values of several things: each counted, or else all sampled."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from dealprints.conditions.tree import Condition, Grouping
from dealprints.counting.count import count_rows
from dealprints.counting.limits import COUNTING, Limits, TooCostly
from dealprints.counting.rule import Row
from dealprints.plumbing.progress import progress
from dealprints.queries.question import Question
from dealprints.queries.survey import Survey, survey

Statistic = tuple[Grouping, ...]  # which are tallied together


@dataclass(frozen=True)
class Spread:
    """The deals by the values of a statistic: all that pass or, if there is a `sample`, those in it."""

    deals: Counter[Row]
    sample: Survey | None = None


def spreads(
    passing: Condition,
    wanted: Sequence[Statistic],
    *,
    deals: int,
    seed: int = 0,
    limits: Limits | None = COUNTING,
) -> list[Spread]:
    """Those that cannot be counted within the limits, if any, share one sample of so many deals."""
    found: dict[Statistic, Spread] = {}
    with progress("counting", len(wanted)) as advance:
        for statistic in dict.fromkeys(wanted):
            with suppress(TooCostly):
                if limits:
                    found[statistic] = Spread(Counter(count_rows(passing, statistic, limits)))
            advance(1)
    if rest := [statistic for statistic in wanted if statistic not in found]:
        asked = tuple(dict.fromkeys(chain(*rest)))
        question = Question(passing, groupings=asked)
        sample = survey(question, dict.fromkeys(question.boards, 1), deals, f"mean {seed}")
        found |= {statistic: _spread_in(sample, list(map(asked.index, statistic))) for statistic in rest}
    return [found[statistic] for statistic in wanted]


def _spread_in(sample: Survey, places: Sequence[int]) -> Spread:
    """Of the groupings that were surveyed in these places."""
    deals = Counter[Row]()
    for row, (sums,) in sample.rows.items():
        if row:
            deals[tuple(row[place] for place in places)] += int(sums.total)
    return Spread(deals, sample)
