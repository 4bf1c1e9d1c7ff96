"""What counting may cost. Every limit is on a size, so what is exact never depends on the clock."""

from dataclasses import dataclass


class TooCostly(Exception):
    """Counting would pass a limit; the message says which, in words for `explain`."""


@dataclass(frozen=True)
class Limits:
    steps: int  # of the count itself; a step takes about a nanosecond of one core
    rule_steps: int  # of building the rule, in cells of its tables
    cells: int  # in any one table; twice as many in all the tables that are kept at once
    layouts: int  # of one suit
    links: int  # between the two halves of the deck


COUNTING = Limits(steps=2 * 10**10, rule_steps=6 * 10**7, cells=3 * 10**7, layouts=1_700_000, links=2 * 10**6)
SAMPLING = Limits(steps=15 * 10**8, rule_steps=2 * 10**7, cells=10**7, layouts=600_000, links=10**6)
FIRST_LOOK = Limits(steps=2 * 10**8, rule_steps=6 * 10**6, cells=3 * 10**6, layouts=200_000, links=200_000)
TRIALS = Limits(steps=3 * 10**8, rule_steps=10**7, cells=4 * 10**6, layouts=200_000, links=300_000)


MAX_TRIES = 10_000_000  # rejections in a row, after which dealing gives up


TOO_MANY = "combinations of sums and lengths"


def check(size: float, limit: float, what: str) -> None:
    if size > limit:
        raise TooCostly(f"it has too many {what}")
