"""Odds with a 95% interval, for what is too costly to count, and plain simulation as a cross-check.

The number of tries is fixed from a pilot run before the real run starts, so that stopping biases nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import ALWAYS, Condition, Grouping
from dealprints.counting.arrays import distinct_tuples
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
        return Interval(*(min(end * factor, 1.0) for end in (self.value, self.low, self.high)))

    def over(self, other: "Interval") -> "Interval":
        """The ratio of two independent estimates, whose relative errors add in squares."""
        if self.value == 0:
            return self.times(1 / other.low)
        ratio = self.value / other.value
        down = np.hypot(np.log(self.value / self.low), np.log(other.high / other.value))
        up = np.hypot(np.log(self.high / self.value), np.log(other.value / other.low))
        return Interval(ratio, ratio * float(np.exp(-down)), ratio * float(np.exp(up))).times(1)


@dataclass(frozen=True)
class Estimate:
    whole: Interval
    rows: dict[Row, Interval]
    rest: Interval | None = None  # all other rows together, seen or not, if the rare ones were pooled


@dataclass(frozen=True)
class _Trial:
    tries: int
    kept: int  # by the proposal
    hits: Counter[Row]  # the kept deals that also pass, by row
    shown: list[Row] | None = None  # if the other rows are to be pooled

    def shares(self, of: int) -> Estimate:
        rows = {row: self.hits[row] for row in (sorted(self.hits) if self.shown is None else self.shown)}
        rest = None if self.shown is None else wilson(self.hits.total() - sum(rows.values()), of)
        return Estimate(
            wilson(self.hits.total(), of), {row: wilson(hits, of) for row, hits in rows.items()}, rest
        )


def wilson(hits: int, tries: int) -> Interval:
    """Wilson's score interval for a binomial share."""
    middle = (hits + Z_95**2 / 2) / (tries + Z_95**2)
    reach = Z_95 * sqrt(hits * (tries - hits) / tries + Z_95**2 / 4) / (tries + Z_95**2)
    return Interval(hits / tries, middle - reach if hits else 0.0, middle + reach if hits < tries else 1.0)


def simulate_odds(
    given: Proposal, condition: Condition, groupings: Sequence[Grouping], deals: int, seed: int
) -> Estimate:
    """The share that passes among so many random deals that meet the givens."""
    hits: Counter[Row] = Counter()
    stream = DealStream(given, f"simulate {seed}", deals, usable_cores())
    with progress("simulating", deals) as advance:
        for start in range(0, deals, BATCH):
            wanted = min(BATCH, deals - start)
            holdings = stream.take(wanted)
            if len(holdings) < wanted:
                raise _too_rare()
            hits.update(_rows(holdings[passing(condition, holdings)], groupings))
            advance(wanted)
    return _Trial(deals, deals, hits).shares(deals)


def estimate_odds(
    proposer: Proposer,
    givens: Proposal,
    total: int | None,
    condition: Condition,
    groupings: Sequence[Grouping],
    seed: int,
) -> Estimate | None:
    """The chance of a condition, which includes the givens, among the `total` (if known) that meet those.

    None if it turns out that no deal meets it.
    """
    givens = givens.for_deals(_WANTED_HITS)
    pilot = _run(givens, condition, (), "pilot", BATCH // 2)
    rate = pilot.hits.total() / pilot.tries
    if rate * _most_tries(givens) >= 8 * _WANTED_HITS:
        run = _pooled_run(givens, condition, groupings, seed, _tries_for(givens, rate))
        return run.shares(run.kept)

    both = proposer.propose(condition).for_deals(_WANTED_HITS // 4)
    if not both.branches:
        return None
    run = _pooled_run(both, ALWAYS, groupings, seed, _tries_for(both, both.rate))
    shares = run.shares(run.tries)
    if total is None:
        run = _run(givens, ALWAYS, (), f"givens {seed}", _tries_for(givens, givens.rate))
        if not run.kept:
            raise _too_rare()
        below = wilson(run.kept, run.tries)
    else:
        below = Interval(1.0, 1.0, 1.0)
    scale = both.deals / (total or givens.deals)

    def ratio(share: Interval) -> Interval:
        return Interval(share.value * scale, share.low * scale, share.high * scale).over(below)

    rows = {row: ratio(share) for row, share in shares.rows.items()}
    return Estimate(ratio(shares.whole), rows, shares.rest and ratio(shares.rest))


def _pooled_run(
    proposal: Proposal, condition: Condition, groupings: Sequence[Grouping], seed: int, tries: int
) -> _Trial:
    """A run whose rows are chosen by a separate one.

    Rows chosen by their own hits would be those that were lucky: too high, with intervals that miss.
    """
    run = _run(proposal, condition, groupings, f"estimate {seed}", tries)
    if not groupings:
        return run
    seen = _run(proposal, condition, groupings, f"rows {seed}", tries // 3).hits
    return replace(run, shown=sorted(row for row in seen if seen[row] >= _HITS_FOR_A_ROW))


def _too_rare() -> DealprintsError:
    return DealprintsError(
        "no deal that meets the givens was found: they are too costly to count and too rare to hit"
    )


def _most_tries(proposal: Proposal) -> int:
    return _MOST_STEPS // proposal.steps


def _tries_for(proposal: Proposal, rate: float) -> int:
    most = _most_tries(proposal)
    return min(most, max(_FEWEST_TRIES, int(_WANTED_HITS / rate))) if rate else most


def _run(
    proposal: Proposal, condition: Condition, groupings: Sequence[Grouping], key: str, tries: int
) -> _Trial:
    def batch(start: int) -> tuple[int, Counter[Row]]:
        holdings, _ = proposal.attempt(key, range(start, min(start + BATCH, tries)))
        return len(holdings), _rows(holdings[passing(condition, holdings)], groupings)

    kept, hits = 0, Counter[Row]()
    for count, some in in_threads(batch, range(0, tries, BATCH), usable_cores()):
        kept += count
        hits.update(some)
    return _Trial(tries, kept, hits)


def _rows(holdings: Holdings, groupings: Sequence[Grouping]) -> Counter[Row]:
    columns = [group_values(grouping, holdings) for grouping in groupings]
    example, places = distinct_tuples([column - column.min(initial=0) for column in columns], len(holdings))
    rows = zip(*(column[example].tolist() for column in columns), strict=True) if columns else [()]
    return Counter(dict(zip(rows, np.bincount(places).tolist(), strict=False)))
