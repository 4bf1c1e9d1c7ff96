"""Samplers that between them can draw every deal that meets a condition, and the tests that remain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import ALWAYS, Condition, cost_of
from dealprints.counting.arrays import Ints, Words, running_totals
from dealprints.sampling.kernels import pick_by_totals
from dealprints.sampling.randomness import Step, Tries
from dealprints.sampling.sampler import BATCH, Sampler

TEST_STEPS = 100  # roughly, of testing a deal by look-ups


def stage_end(stage: int) -> int:
    """How many deals a stream has given by the end of a stage."""
    return 32 << 2 * stage


@dataclass(frozen=True)
class Branch:
    sampler: Sampler
    rest: Condition  # what a drawn deal must still meet
    rate: float  # how often it did in a pilot run


@dataclass(frozen=True, eq=False)
class Proposal:
    """Each passing deal is one of `deals` equally likely tries, and is kept in just one of them."""

    branches: tuple[Branch, ...]
    slow: Condition = ALWAYS  # what a deal must meet last of all, since it needs the solver
    later: Callable[[], Proposal] | None = None  # the next stage's, which may be better
    stage: int = 0
    salt: str = ""  # for the keys, so that filters which overlap do not share the deals of a seed
    searched: bool = True  # if not, the condition is so common that plain rejection was the quickest

    @property
    def deals(self) -> int:
        return sum(branch.sampler.deals for branch in self.branches)

    @property
    def rate(self) -> float:
        """Roughly, the share of tries that pass all but the slow tests."""
        return sum(branch.rate * (branch.sampler.deals / self.deals) for branch in self.branches)

    @property
    def steps(self) -> int:
        """Roughly, the cost of one try: drawing a deal, and testing it."""
        tests = sum(cost_of(each.rest) * each.sampler.deals for each in self.branches) // self.deals
        return self.batch_steps(BATCH) // BATCH + tests + int(self.rate * cost_of(self.slow))

    @property
    def is_direct(self) -> bool:
        return self.slow == ALWAYS and all(branch.rest == ALWAYS for branch in self.branches)

    def batch_steps(self, tries: int) -> int:
        """Roughly, the cost of making so many tries at once, without the slow tests."""
        shares = ((each.sampler, tries * each.sampler.deals // self.deals) for each in self.branches)
        return sum(sampler.cost.of_batch(share) for sampler, share in shares) + tries * TEST_STEPS

    def for_deals(self, deals: int) -> Proposal:
        """The proposal of the stage that a stream is in after so many deals."""
        proposal = self
        while proposal.later and stage_end(proposal.stage) < deals and (later := proposal.later()).branches:
            proposal = later
        return proposal

    def attempt(self, key: str, tries: range) -> tuple[Holdings, Ints]:
        """The deals that these tries under a key keep, and which tries those were."""
        holdings, places = self.candidates(Tries.first_at(key, tries))
        kept = passing(self.slow, holdings)
        return holdings[kept], places[kept] + tries.start

    def candidates(self, tries: Tries) -> tuple[Holdings, Ints]:
        """The deals that pass all but the slow tests, and their places among the tries, in order."""
        if len(self.branches) == 1:
            return _kept(self.branches[0], tries)
        batches = (tries[start : start + BATCH] for start in range(0, len(tries), BATCH))
        picks = np.concatenate([batch.choose(Step.BRANCH, 1, self._pick_branches) for batch in batches])
        drawn, places = [], []
        for number, branch in enumerate(self.branches):
            chosen = np.flatnonzero(picks == number)
            holdings, kept = _kept(branch, tries[chosen])
            drawn.append(holdings)
            places.append(chosen[kept])
        order = np.concatenate(places).argsort()
        return np.concatenate(drawn).take(order, axis=0), np.concatenate(places)[order]

    def _pick_branches(self, words: Words) -> Ints:
        picks = np.empty(len(words), np.int64)
        pick_by_totals(words, running_totals(branch.sampler.deals for branch in self.branches), picks)
        return picks


def _kept(branch: Branch, tries: Tries) -> tuple[Holdings, Ints]:
    holdings = branch.sampler.draw(tries)
    if branch.rest == ALWAYS:
        return holdings, np.arange(len(tries))
    places = np.flatnonzero(passing(branch.rest, holdings))
    return holdings.take(places, axis=0), places
