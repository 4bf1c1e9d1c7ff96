"""Draws deals for any condition by rejection: from all deals or, where that pays, from a counted part.

A stream's deals are numbered, and each is the first of its own tries that passes. So any one can be had
without those before it.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf, log, log1p, sqrt

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import ALWAYS, Condition, cost_of
from dealprints.counting.arrays import Flags, Ints
from dealprints.counting.limits import MAX_TRIES
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.threads import in_threads
from dealprints.sampling.proposal import Proposal, stage_end
from dealprints.sampling.randomness import Tries
from dealprints.sampling.sampler import BATCH
from dealprints.sampling.search import ProposalSearch, SamplerCache

DEALS_AT_ONCE = 4 * BATCH  # to ask of a stream, where many are wanted
_NO_DEALS: Holdings = np.empty((0, 4, 4), np.uint16)

_LARGEST_BATCH = 4 * BATCH  # for one branch, and up to four branches
_STEPS_OF_A_ROUND = 10**6  # however few its tries
_STEPS_OF_A_SLOW_TRY = 6000  # so that the default limit on tries allows about a minute of solving
_MOST_SOLVED_AT_ONCE = 32


class Proposer:
    """Makes proposals, sharing work between them. They depend on the condition alone, never on a seed."""

    def __init__(self) -> None:
        self._samplers = SamplerCache()
        self._proposals: dict[Condition, Proposal] = {}

    def propose(self, condition: Condition) -> Proposal:
        """For a stream's first deals. It has no branches if it turns out that no deal passes."""
        if condition not in self._proposals:
            self._proposals[condition] = ProposalSearch(condition, self._samplers).stage(0)
        return self._proposals[condition]


@dataclass
class _Deals:
    """Numbered deals that are being tried for, in one stage."""

    proposal: Proposal
    numbers: Ints
    tried: Ints
    found: Flags
    holdings: Holdings


class DealStream:
    """A deal depends on the proposal, the key and its number alone. `wanted` and `workers` size the batches.

    `density` is the share of all numbers that a long run asks for, and stretches the stages to suit.
    """

    def __init__(
        self,
        proposal: Proposal,
        key: str,
        wanted: int,
        workers: int,
        max_tries: int = MAX_TRIES,
        density: float = 1,
    ) -> None:
        self._proposal, self._key, self._density = proposal, f"{key} {proposal.salt}", density
        self._wanted, self._workers, self._max_tries = wanted, workers, max_tries
        self._spare, self._next, self._is_dry = _NO_DEALS, 0, False
        self._slow_failures = 0
        self._most_slow_failures = min(
            max_tries, max(100, max_tries * _STEPS_OF_A_SLOW_TRY // max(cost_of(proposal.slow), 1))
        )
        self._found = 0
        self._coverage = Fraction()  # how often the tries so far would be expected to give any one deal

    @property
    def passing_deals(self) -> float:
        """How many deals meet the condition, as the tries so far show it; exact if drawn directly."""
        seen = self._found / self._coverage if self._coverage else Fraction()
        return seen.numerator if seen.denominator == 1 else float(seen)

    @property
    def gave_up_solving(self) -> int:
        """How many deals in a row failed the slow tests, if that is what ended the stream; else 0."""
        return self._slow_failures if self._slow_failures >= self._most_slow_failures else 0

    def take(self, deals: int) -> Holdings:
        """The next deals, from number 0 on: fewer than asked for once too many tries in a row have failed."""
        if (missing := deals - len(self._spare)) > 0 and not self._is_dry:
            ahead = min(self._wanted - self._next, DEALS_AT_ONCE) if self._proposal.slow == ALWAYS else 0
            numbers = np.arange(self._next, self._next + max(missing, ahead))
            drawn = self.at(numbers)
            self._spare = np.concatenate([self._spare, drawn])
            self._next, self._is_dry = self._next + len(numbers), len(drawn) < len(numbers)
        taken, self._spare = self._spare[:deals], self._spare[deals:]
        return taken

    def at(self, numbers: Ints) -> Holdings:
        """The deals with these rising numbers, as far as the first for which too many tries failed."""
        parts, proposal = [_NO_DEALS], self._proposal
        while len(numbers) and proposal.branches:
            end = stage_end(proposal.stage) / self._density if proposal.later else inf
            if size := np.count_nonzero(numbers < end):
                parts.append(self._of_stage(proposal, numbers[:size]))
                if len(parts[-1]) < size:
                    break
            if len(numbers := numbers[size:]) and proposal.later:
                proposal = proposal.later()
        return np.concatenate(parts)

    def _of_stage(self, proposal: Proposal, numbers: Ints) -> Holdings:
        size = len(numbers)
        holdings = np.empty((size, 4, 4), np.uint16)
        deals = _Deals(proposal, numbers, np.zeros(size, np.int64), np.zeros(size, np.bool_), holdings)
        if proposal.slow == ALWAYS:
            self._find_candidates(deals, np.arange(size))
        else:
            self._find_by_solving(deals)
        size = size if deals.found.all() else int(deals.found.argmin())
        self._found += size
        self._coverage += Fraction(int(deals.tried[: size + 1].sum()), proposal.deals)
        return holdings[:size]

    def _find_candidates(self, deals: _Deals, open_: Ints) -> None:
        """Try on for these deals, a round at a time, until each passes all but the slow tests.

        The earliest go first, so that giving up on one takes no tries for those after it.
        """
        proposal = deals.proposal
        batch, overhead = _batch_and_overhead(proposal)
        limit = self._max_tries if proposal.searched else max(self._max_tries, MAX_TRIES)
        hits, tries = 1.0, 1 / max(proposal.rate, 1 / BATCH)
        while len(open_) and deals.tried[open_[0]] < limit:
            most = min(batch * self._workers, limit - int(deals.tried[open_[0]]))
            each = min(_tries_each(hits / tries, overhead / len(open_)), most)
            some = open_[: batch * self._workers // each]
            attempts = (deals.tried[some, None] + np.arange(each)).ravel()
            holdings, places = self._tried(proposal, np.repeat(deals.numbers[some], each), attempts, batch)
            hits, tries = hits + len(places), tries + len(attempts)
            in_time = np.flatnonzero(attempts[places] < limit)
            firsts = in_time[np.diff(places[in_time] // each, prepend=-1) > 0]
            done = some[places[firsts] // each]
            deals.tried[some] += each
            deals.tried[done], deals.found[done] = attempts[places[firsts]] + 1, True
            deals.holdings[done] = holdings.take(firsts, axis=0)
            open_ = open_[~deals.found[open_]]

    def _tried(self, proposal: Proposal, numbers: Ints, attempts: Ints, batch: int) -> tuple[Holdings, Ints]:
        """`Proposal.candidates`, in threads if there is more than a batch."""
        tries = Tries(self._key, numbers, attempts)
        if len(tries) <= batch:
            return proposal.candidates(tries)
        size = ceil(len(tries) / ceil(len(tries) / batch))

        def work(start: int) -> tuple[Holdings, Ints]:
            holdings, places = proposal.candidates(tries[start : start + size])
            return holdings, places + start

        holdings, places = zip(*in_threads(work, range(0, len(tries), size), self._workers), strict=True)
        return np.concatenate(holdings), np.concatenate(places)

    def _find_by_solving(self, deals: _Deals) -> None:
        """Only candidates are solved, and for each deal one at a time unless cores would be idle."""
        passed, holdings = np.zeros_like(deals.found), np.empty_like(deals.holdings)
        with progress("solving deals", None) as advance:
            while len(open_ := np.flatnonzero(~passed)[:_MOST_SOLVED_AT_ONCE]) and not self.gave_up_solving:
                turns = []
                for _ in range(ceil(usable_cores() / len(open_))):
                    deals.found[open_] = False
                    self._find_candidates(deals, open_)
                    some = open_[deals.found[open_]]
                    turns.append((some, deals.tried[some], deals.holdings[some]))
                places, tried, candidates = map(np.concatenate, zip(*turns, strict=True))
                if open_[0] not in places:
                    break
                for turn, passes in enumerate(passing(deals.proposal.slow, candidates)):
                    if not (passed[place := places[turn]] or self.gave_up_solving):
                        self._slow_failures = 0 if passes else self._slow_failures + 1
                        passed[place], holdings[place] = passes, candidates[turn]
                        deals.tried[place] = tried[turn]
                advance(len(places))
        deals.found[:], deals.holdings[:] = passed, holdings


def _batch_and_overhead(proposal: Proposal) -> tuple[int, float]:
    """How many tries a thread takes at once, and how many cost as much as a round does by itself.

    Batches are larger where each has much work of its own to share among its tries.
    """
    batch, largest = BATCH, _LARGEST_BATCH * min(len(proposal.branches), 4)
    while batch < largest and proposal.batch_steps(2 * batch) < 1.7 * proposal.batch_steps(batch):
        batch *= 2
    each = (proposal.batch_steps(2 * batch) - proposal.batch_steps(batch)) / batch
    return batch, (proposal.batch_steps(batch) + _STEPS_OF_A_ROUND) / each - batch


def _tries_each(rate: float, overhead: float) -> int:
    """The tries for each deal in a round that make a success cheapest, at an overhead for each deal.

    More save rounds, but those after a deal's first success are lost. With t tries at a hazard h, the cost
    (overhead + t) / (1 - exp(-ht)) is least near ht = log(1 + x + sqrt(2x)), where x = h * overhead.
    """
    if rate >= 1:
        return 1
    hazard = -log1p(-rate)
    x = hazard * max(overhead, 0)
    return max(1, round(log(1 + x + sqrt(2 * x)) / hazard))
