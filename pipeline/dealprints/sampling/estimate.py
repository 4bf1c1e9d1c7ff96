"""Odds with a 95% interval, for what is too costly to count, and plain simulation as a cross-check.

The number of tries is fixed from a pilot run before the real run starts, so that stopping biases nothing.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import hypot, sqrt
from statistics import NormalDist

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import ALWAYS, Condition, Grouping
from dealprints.counting.arrays import Ints, distinct_signed
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.threads import in_threads
from dealprints.sampling.proposal import Proposal
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

Z_95 = NormalDist().inv_cdf(0.975)
_WANTED_HITS = 20_000  # 9,604 give an interval within 2% of the value; the pilot's rate is itself rough
_HITS_FOR_A_ROW = 6  # in a third as many tries
_FEWEST_TRIES = 4 * BATCH
_MOST_STEPS = 6 * 10**9  # of drawing: ten million plain deals


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Interval":
        return Interval(self.value * factor, self.low * factor, self.high * factor)

    def capped(self) -> "Interval":
        """As a chance. Only a final result may be capped: a factor of it can well be above 1."""
        return Interval(min(self.value, 1.0), min(self.low, 1.0), min(self.high, 1.0))

    def over(self, other: "Interval") -> "Interval":
        """The ratio of two independent estimates, whose relative errors add in squares."""
        if self.value == 0:
            return self.times(1 / other.low)
        ratio = self.value / other.value
        down = np.hypot(np.log(self.value / self.low), np.log(other.high / other.value))
        up = np.hypot(np.log(self.high / self.value), np.log(other.value / other.low))
        return Interval(ratio, ratio * float(np.exp(-down)), ratio * float(np.exp(up)))


@dataclass(frozen=True)
class Hits:
    """Hits by row, and the chance that so many hits stand for."""

    hits: Mapping[Row, int]
    chance: Callable[[int], Interval]
    shown: Collection[Row] | None = None  # if the other rows are to be pooled


@dataclass(frozen=True)
class Estimate:
    whole: Interval
    rows: dict[Row, Interval]
    rest: Interval | None = None  # all other rows together, seen or not, if the rare ones were pooled


def exactly(value: float) -> Interval:
    return Interval(value, value, value)


def averaged(parts: Sequence[tuple[Interval, Hits]]) -> Estimate:
    """Of independent estimates, each with a weight. The errors of all add in squares."""
    whole = sum(weight.value for weight, _ in parts)

    def chance(hits: Sequence[int]) -> Interval:
        chances = [(weight, shares.chance(some)) for (weight, shares), some in zip(parts, hits, strict=True)]
        if len(chances) == 1:
            return chances[0][1]
        value = sum(weight.value * each.value for weight, each in chances) / whole
        shifts = [(weight.high - weight.low) / 2 * (each.value - value) for weight, each in chances]
        down = hypot(*shifts, *(weight.value * (each.value - each.low) for weight, each in chances))
        up = hypot(*shifts, *(weight.value * (each.high - each.value) for weight, each in chances))
        return Interval(value, max(value - down / whole, 0.0), min(value + up / whole, 1.0))

    each_hits = [shares.hits for _, shares in parts]
    shown = {row for _, shares in parts for row in (shares.hits if shares.shown is None else shares.shown)}
    rest = [sum(some for row, some in hits.items() if row not in shown) for hits in each_hits]
    return Estimate(
        chance([sum(hits.values()) for hits in each_hits]),
        {row: chance([hits.get(row, 0) for hits in each_hits]) for row in sorted(shown)},
        chance(rest) if any(shares.shown is not None for _, shares in parts) else None,
    )


def wilson(hits: float, tries: float) -> Interval:
    """Wilson's score interval for a binomial share."""
    middle = (hits + Z_95**2 / 2) / (tries + Z_95**2)
    reach = Z_95 * sqrt(hits * (tries - hits) / tries + Z_95**2 / 4) / (tries + Z_95**2)
    return Interval(hits / tries, middle - reach if hits else 0.0, middle + reach if hits < tries else 1.0)


def simulate_odds(
    given: Proposal, condition: Condition, groupings: Sequence[Grouping], deals: int, key: str
) -> Hits:
    """The share that passes among so many random deals that meet the givens."""
    hits: Counter[Row] = Counter()
    stream = DealStream(given, f"simulate {key}", deals, usable_cores())
    with progress("simulating", deals) as advance:
        for start in range(0, deals, BATCH):
            wanted = min(BATCH, deals - start)
            holdings = stream.take(wanted)
            if len(holdings) < wanted:
                raise _too_rare()
            hits.update(tally_rows(holdings[passing(condition, holdings)], groupings))
            advance(wanted)
    return Hits(hits, partial(wilson, tries=deals))


def estimate_odds(
    proposer: Proposer,
    givens: Proposal,
    total: int | None,
    condition: Condition,
    groupings: Sequence[Grouping],
    key: str,
    part: float = 1,
) -> Hits | None:
    """The chance of a condition, which includes the givens, among the `total` (if known) that meet those.

    None if it turns out that no deal meets it. An estimate that is only a `part` of an average needs only
    that part of the hits.
    """
    wanted = int(_WANTED_HITS * part)

    def tries_for(proposal: Proposal, rate: float) -> int:
        most = int(_MOST_STEPS * part) // proposal.steps
        return min(most, max(int(_FEWEST_TRIES * part), int(wanted / rate))) if rate else most

    def shown(proposal: Proposal, test: Condition, tries: int) -> list[Row] | None:
        """By a run of their own: rows chosen by their own hits would be the lucky ones, and too high."""
        if not groupings:
            return None
        _, seen = _run(proposal, test, groupings, f"rows {key}", tries // 3)
        return [row for row in seen if seen[row] >= _HITS_FOR_A_ROW]

    givens = givens.for_deals(wanted)
    rate = _run(givens, condition, (), "pilot", BATCH // 2)[1].total() / (BATCH // 2)
    if rate * _MOST_STEPS / givens.steps >= 8 * _WANTED_HITS:
        tries = tries_for(givens, rate)
        kept, hits = _run(givens, condition, groupings, f"estimate {key}", tries)
        return Hits(hits, partial(wilson, tries=kept), shown(givens, condition, tries))

    both = proposer.propose(condition).for_deals(wanted // 4)
    if not both.branches:
        return None
    tries, below = tries_for(both, both.rate), exactly(1.0)
    _, hits = _run(both, ALWAYS, groupings, f"estimate {key}", tries)
    if total is None:
        tried = tries_for(givens, givens.rate)
        if not (kept := _run(givens, ALWAYS, (), f"givens {key}", tried)[0]):
            raise _too_rare()
        below = wilson(kept, tried)
    scale = both.deals / (total or givens.deals)

    def chance(some: int) -> Interval:
        return wilson(some, tries).times(scale).over(below).capped()

    return Hits(hits, chance, shown(both, ALWAYS, tries))


def _too_rare() -> DealprintsError:
    return DealprintsError(
        "no deal that meets the givens was found: they are too costly to count and too rare to hit"
    )


def _run(
    proposal: Proposal, condition: Condition, groupings: Sequence[Grouping], key: str, tries: int
) -> tuple[int, Counter[Row]]:
    """How many tries the proposal keeps, and those that also pass by row."""

    def batch(start: int) -> tuple[int, Counter[Row]]:
        holdings, _ = proposal.attempt(key, range(start, min(start + BATCH, tries)))
        return len(holdings), tally_rows(holdings[passing(condition, holdings)], groupings)

    kept, hits = 0, Counter[Row]()
    for count, some in in_threads(batch, range(0, tries, BATCH), usable_cores()):
        kept += count
        hits.update(some)
    return kept, hits


def tally_rows(holdings: Holdings, groupings: Sequence[Grouping]) -> Counter[Row]:
    """How many of these deals are in each row."""
    rows, places = rows_among([group_values(grouping, holdings) for grouping in groupings], len(holdings))
    return Counter(dict(zip(rows, np.bincount(places).tolist(), strict=False)))


def rows_among(columns: list[Ints], size: int) -> tuple[list[Row], Ints]:
    """The rows that so many deals' values make, and each deal's place among them. No column makes one row."""
    example, places = distinct_signed(columns, size)
    rows = list(zip(*(column[example].tolist() for column in columns), strict=True))
    return rows if columns else [()], places
