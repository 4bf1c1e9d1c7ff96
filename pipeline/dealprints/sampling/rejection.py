"""Draws deals for any condition: directly if it can be counted, else from a part of it, by rejection."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import ceil, inf

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import (
    ALWAYS,
    ArithmeticTerm,
    ChoiceTerm,
    Condition,
    RandomTerm,
    SolvedTerm,
    contents,
    cost_of,
    seats_read,
)
from dealprints.counting.arrays import Ints
from dealprints.counting.limits import MAX_TRIES
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.threads import in_threads
from dealprints.sampling.greedy import GreedySearch
from dealprints.sampling.proposal import Proposal, stage_end
from dealprints.sampling.sampler import BATCH
from dealprints.sampling.search import Builder, Search

# The newest. The deals that a seed gives may change only with this number.
SAMPLER_VERSION = 2

_KEEPS_VERSION_1 = 0.014  # of pilot tries kept: the 2% that is promised, less four standard errors
_LARGEST_BATCH = 8 * BATCH
_STEPS_OF_A_SLOW_TRY = 6000  # so that the default limit on tries allows about a minute of solving
_MOST_SOLVED_AT_ONCE = 32


class Proposer:
    """Makes proposals, sharing work between them. They depend on the condition alone, never on a seed."""

    def __init__(self) -> None:
        self._greedy, self._builder = GreedySearch(), Builder()
        self._proposals: dict[Condition, Proposal] = {}

    def propose(self, condition: Condition) -> Proposal:
        """By the newest version. It has no branches if it turns out that no deal passes."""
        if condition not in self._proposals:
            self._proposals[condition] = Search(condition, self._builder).stage(0)
        return self._proposals[condition]

    def propose_as_released(self, conditions: Sequence[Condition], forced: bool) -> list[Proposal] | None:
        """Version 1's proposal for each thing that a filter means on some board.

        None if version 1 had no such filters or, unless `forced`, kept too few of its tries on this one.
        """
        new_terms = ArithmeticTerm | ChoiceTerm | RandomTerm | SolvedTerm
        if any(isinstance(part, new_terms) for part in contents(*conditions)):
            return None
        # What differs by dealer is who must pass first. Rejecting on that is cheap, and counting it dear.
        proposals = [
            self._greedy.propose(
                each, try_whole=len(conditions) == 1 or len(seats_read(each)) <= 2, counting=forced
            )
            for each in conditions
        ]
        rates = [proposal.rate for proposal in proposals if proposal.branches]
        if not forced and rates and (sum(rates) < _KEEPS_VERSION_1 * len(rates)):
            self._greedy = GreedySearch()  # to free its tables
            return None
        return [
            proposal if forced or proposal.rate else self._greedy.checked(condition, proposal)
            for condition, proposal in zip(conditions, proposals, strict=True)
        ]


class DealStream:
    """The deals depend on the proposal and the key alone; `wanted` and `workers` only size the batches."""

    def __init__(
        self, proposal: Proposal, key: str, wanted: int, workers: int, max_tries: int = MAX_TRIES
    ) -> None:
        self._slow = proposal.slow
        self._batches = self._quick_batches(proposal, key, wanted, workers, max_tries)
        self._spare: Holdings = np.empty((0, 4, 4), np.uint16)
        self._solved: Holdings = self._spare
        self._slow_failures = 0
        self._most_slow_failures = min(
            max_tries, max(100, max_tries * _STEPS_OF_A_SLOW_TRY // max(cost_of(self._slow), 1))
        )
        self._tries = self._found = self._tested = self._passed = 0
        self._coverage = Fraction()  # how often the tries so far would be expected to give any one deal

    @property
    def passing_deals(self) -> float:
        """How many deals meet the condition, as the tries so far show it; exact if drawn directly."""
        seen = self._found / self._coverage if self._coverage else Fraction()
        seen *= Fraction(self._passed, self._tested) if self._tested else 1
        return seen.numerator if seen.denominator == 1 else float(seen)

    @property
    def gave_up_solving(self) -> int:
        """How many deals in a row failed the slow tests, if that is what ended the stream; else 0."""
        return self._slow_failures if self._slow_failures >= self._most_slow_failures else 0

    def take(self, deals: int) -> Holdings:
        """The next deals: fewer than asked for once too many tries in a row have failed."""
        if self._slow == ALWAYS:
            return self._candidates(deals)
        parts, found = [self._solved], len(self._solved)
        with progress("solving deals", None) as advance:
            while found < deals and not self.gave_up_solving:
                batch = self._candidates(min(max(deals - found, usable_cores()), _MOST_SOLVED_AT_ONCE))
                if not len(batch):
                    break
                for place, passed in enumerate(passing(self._slow, batch)):
                    if not self.gave_up_solving:
                        self._slow_failures = 0 if passed else self._slow_failures + 1
                        parts.append(batch[place : place + int(passed)])
                        found += int(passed)
                        self._tested += 1
                        self._passed += int(passed)
                advance(len(batch))
        holdings = np.concatenate(parts)
        self._solved = holdings[deals:]
        return holdings[:deals]

    def _candidates(self, deals: int) -> Holdings:
        parts, found = [self._spare], len(self._spare)
        while found < deals and (batch := next(self._batches, None)) is not None:
            parts.append(batch)
            found += len(batch)
        holdings = np.concatenate(parts) if len(parts) > 1 else parts[0]
        self._spare = holdings[deals:]
        return holdings[:deals]

    def _quick_batches(
        self, proposal: Proposal, key: str, wanted: int, workers: int, max_tries: int
    ) -> Iterator[Holdings]:
        """Tries are numbered on from stage to stage: each starts just after the last one's last deal."""
        found, last_kept = 0, -1
        while proposal.branches:
            end = stage_end(proposal.stage) if proposal.later else inf
            quick, found_before, start = replace(proposal, slow=ALWAYS), found, self._tries
            while found < end:
                rate = (found - found_before + 1) / (self._tries - start + 1 / max(quick.rate, 1 / BATCH))
                deals = int(min(end, wanted if wanted > found else 2 * found + 16)) - found
                ranges = _ranges(
                    quick, self._tries, deals if quick.is_direct else int(1.05 * deals / rate) + 512
                )
                for tries, holdings, kept in in_threads(partial(_attempt, quick, key), ranges, workers):
                    kept = kept[: int(min(len(kept), end - found))]
                    found += len(kept)
                    self._tries = int(kept[-1]) + 1 if found == end else tries.stop
                    self._found = found
                    self._coverage += Fraction(self._tries - tries.start, quick.deals)
                    failures = np.diff(kept, prepend=last_kept, append=self._tries) - 1
                    if failures.max() >= max_tries:
                        yield holdings[: np.argmax(failures >= max_tries)]
                        return
                    last_kept = int(kept[-1]) if len(kept) else last_kept
                    yield holdings[: len(kept)]
                    if found == end:
                        break
            assert proposal.later is not None
            proposal = proposal.later()


def _attempt(proposal: Proposal, key: str, tries: range) -> tuple[range, Holdings, Ints]:
    return tries, *proposal.attempt(key, tries)


def _ranges(proposal: Proposal, start: int, tries: int) -> Iterator[range]:
    """Batches of equal size. They are larger where each has much work of its own to share among its tries."""
    largest = BATCH
    while largest < _LARGEST_BATCH and proposal.batch_steps(2 * largest) < 1.7 * proposal.batch_steps(
        largest
    ):
        largest *= 2
    size = ceil(tries / ceil(tries / largest))
    return (range(first, min(first + size, start + tries)) for first in range(start, start + tries, size))
