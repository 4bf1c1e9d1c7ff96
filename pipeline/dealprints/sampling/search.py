"""The search for the countable part of a condition that is cheapest to deal from. It starts from all deals.

The part is a set of pieces (see `relaxations`). It grows by those that pilot deals show to gain most for
their price. If a good piece no longer fits, the search backtracks and starts from that one. A costly `or`
is split into branches, each with a part of its own.

The search goes in stages, and spends on each about as much as dealing that stage would cost without it. So
a few boards of a common filter come by plain rejection, and a long run gets faster as it goes. Costs come
from sizes and pilots have a fixed seed, so each stage's proposal depends on the condition alone.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from hashlib import sha256
from math import inf, prod
from weakref import WeakKeyDictionary

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing, passing_each
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    Condition,
    all_of,
    any_of,
    is_slow,
    negation,
    seats_read,
    without_slow_tests,
)
from dealprints.counting.arrays import Flags
from dealprints.counting.limits import COUNTING, FIRST_LOOK, SAMPLING, Limits, TooCostly, check
from dealprints.counting.plan import make_plan
from dealprints.counting.tallies import conjuncts
from dealprints.sampling.proposal import TEST_STEPS, Branch, Proposal, stage_end
from dealprints.sampling.randomness import Tries
from dealprints.sampling.relaxations import Features, Relaxations, alternatives, price
from dealprints.sampling.sampler import BATCH, DrawCost, Recipe, Sampler, sampler_for

_PILOT = 1 << 13
_PLAIN_PILOT = 1 << 16  # of all deals, which shows rarer conditions to be common enough for a few boards
_FEW_HITS = 24  # in a pilot, too few to choose the next piece by
# Steps for each deal kept that the search aims at: with one part, and with branches or wider limits.
_GOOD_STEPS, _FAIR_STEPS = 2_000, 11_000
_HOPE = 4  # a run that outlasts its first stage is taken to go on for this many times each later one
_DOUBT = 8  # the slower ways of searching gain so much less often than the quick one
_STEPS_WITH_NO_HIT = 4 * 10**9  # to spend in any case while no pilot deal passes
_MOST_STEPS = 8 * 10**9  # for each stage, after which no job starts
_HOPELESS = 1e-7  # a rate at which the costliest counts are tried before any splitting
_PLANNING_STEPS = (10**7, 10**7, 4 * 10**7, 10**8, 10**8)  # by the number of seats
_STARTING_STEPS = 10**8  # of loading the counter, and finding the pieces
_WORTH_A_TRIAL = 0.7  # pieces that more pilot deals meet are not
_MOST_BRANCHES = 24
_MOST_REFUSALS = 3  # in growing one part
_MOST_RESTARTS = 2
_MOST_ADDED = 32  # pieces at once, halved whenever they do not fit
_SMALL_RISE = 6  # in the price of a part that did fit
_MOST_KEPT = 12  # samplers
_LEAST_GAIN, _LEAST_WORTH = 0.5, 0.08  # of a piece: in quarter bits, and in those for each of its price
_LEAST_GAIN_OF_A_SPLIT = 4

Work = Generator[int, None, None]  # yields the steps of each job before doing it


@dataclass(frozen=True)
class _Effort:
    limits: Limits
    sure_price: int  # up to which several pieces are added at once
    top_price: int  # of a part that is grown
    whole_price: int  # of a whole condition, whose pieces often share more than their prices show


_QUICK = _Effort(FIRST_LOOK, sure_price=60, top_price=92, whole_price=184)
_CAREFUL = _Effort(SAMPLING, sure_price=76, top_price=108, whole_price=124)
_DEEP = _Effort(replace(COUNTING, steps=4 * 10**9), sure_price=84, top_price=140, whole_price=156)
_UTMOST = _Effort(COUNTING, sure_price=84, top_price=1000, whole_price=1000)


@dataclass
class _Candidate:
    """Some pieces of a branch, their sampler, and how its pilot deals do."""

    pieces: tuple[Condition, ...]
    sampler: Sampler
    rest: Condition
    rate: float  # a guess from single tests, where no pilot deal passed
    hits: int
    passes: dict[Condition, Flags]

    @property
    def cost(self) -> int:
        """Of drawing and testing each of its deals once. What passes is the same for any part of a branch."""
        return self.sampler.deals * _try_steps(self.sampler.cost)


@dataclass
class _Node:
    """A branch, which draws either from its best part or through its children."""

    asks: list[Condition]
    earlier: Condition  # deals that meet this belong to an earlier branch
    best: _Candidate | None = None  # None once it is known that no deal passes
    children: list[_Node] | None = None
    wholes_tried: list[_Effort] = field(default_factory=list)
    is_whole: bool = False  # whether the best part has all that can be counted

    @property
    def is_hopeless(self) -> bool:
        return self.best is not None and self.best.rate < _HOPELESS

    @property
    def is_split(self) -> bool:
        return bool(self.best and self.children and sum(each.cost for each in self.children) < self.best.cost)

    @property
    def parts(self) -> list[_Candidate]:
        if self.is_split:
            return [part for child in self.children or () for part in child.parts]
        return [self.best] if self.best else []

    @property
    def cost(self) -> int:
        return sum(part.cost for part in self.parts)

    @property
    def kept(self) -> float:
        """Roughly, the deals that pass."""
        return sum(part.rate * part.sampler.deals for part in self.parts)


class SamplerCache:
    """Makes samplers for searches, and keeps the last few. What it has kept never changes a result."""

    def __init__(self) -> None:
        self._recipes: dict[tuple[Condition, Limits], Recipe] = {}
        self._refusals: dict[tuple[Condition, Limits], str] = {}
        self.plain = Sampler()
        self._pilots: WeakKeyDictionary[Sampler, Holdings] = WeakKeyDictionary()

    @cached_property
    def plain_pilot(self) -> Holdings:
        return self.plain.draw(Tries.first_at("pilot", range(_PLAIN_PILOT)))

    def build(
        self, condition: Condition, limits: Limits, most_steps: float
    ) -> Generator[int, None, Sampler | None]:
        """None if no deal passes. Raises TooCostly past the limits, or if a try takes over `most_steps`."""
        yield _PLANNING_STEPS[len(seats_read(condition))] * (5 if limits.cells > SAMPLING.cells else 1)
        key = condition, limits
        if key in self._refusals:
            raise TooCostly(self._refusals[key])
        if (recipe := self._recipes.get(key)) is None:
            try:
                plan = make_plan(condition, (), limits)
                if plan is None:
                    return None
                recipe = sampler_for(plan, limits)
            except TooCostly as refusal:
                self._refusals[key] = str(refusal)
                raise
            if limits == FIRST_LOOK:  # the others are too large to keep
                recipe = recipe._replace(make=cache(recipe.make))
                self._recipes = dict([*self._recipes.items(), (key, recipe)][-_MOST_KEPT:])
        check(_try_steps(recipe.cost), most_steps, "steps in a try")
        yield recipe.steps
        sampler = recipe.make()
        return sampler if sampler.deals else None

    def pilot(self, sampler: Sampler) -> Holdings:
        if sampler not in self._pilots:
            self._pilots[sampler] = sampler.draw(Tries.first_at("pilot", range(_PILOT)))
        return self._pilots[sampler]


class ProposalSearch:
    def __init__(self, condition: Condition, samplers: SamplerCache) -> None:
        self._slow = all_of(part for part in conjuncts(condition) if is_slow(part))
        self._quick, self._samplers = without_slow_tests(condition), samplers
        self._plain, self._branches, self._is_quick, self._aim = samplers.plain, 1, True, _GOOD_STEPS
        self._root = _Node(conjuncts(self._quick), NEVER)
        passes = passing(self._quick, samplers.plain_pilot)
        self._salt, hits = sha256(np.packbits(passes).data).hexdigest(), int(np.count_nonzero(passes))
        if self._quick != NEVER:
            self._root.best = _Candidate(
                (), self._plain, self._quick, max(hits, 0.5) / _PLAIN_PILOT, hits, {}
            )
        self._work = self._search()
        self._spent, self._next_job = 0, next(self._work, None)
        self._stages: list[Proposal] = []

    @cached_property
    def _relaxations(self) -> Relaxations:
        return Relaxations(self._quick)

    def stage(self, number: int) -> Proposal:
        """The proposal for this stage. It has no branches if no deal passes."""
        while len(self._stages) <= number:
            deals = stage_end(len(self._stages)) * (_HOPE if self._stages else 1)
            while self._next_job is not None and self._is_worth(self._next_job, deals):
                self._spent += self._next_job
                self._next_job = next(self._work, None)
            branches = tuple(Branch(part.sampler, part.rest, part.rate) for part in self._root.parts)
            later = None if self._next_job is None else partial(self.stage, len(self._stages) + 1)
            stage, searched = len(self._stages), self._spent > 0
            self._stages.append(Proposal(branches, self._slow, later, stage, self._salt, searched))
        return self._stages[number]

    def _is_worth(self, job: int, deals: int) -> bool:
        if self._has_no_hit and self._spent < _STEPS_WITH_NO_HIT:
            return True
        saving = deals * (self._root.cost / self._root.kept - self._aim) if self._root.parts else 0
        saving /= 1 if self._is_quick else _DOUBT
        return self._spent + job <= saving and self._spent < _MOST_STEPS * (len(self._stages) + 1)

    @property
    def _has_no_hit(self) -> bool:
        """Whether no pilot deal has passed yet."""
        return not any(part.hits for part in self._root.parts)

    def _search(self) -> Work:
        root = self._root
        if not self._needs_work(root):
            return
        yield _STARTING_STEPS + _PLANNING_STEPS[len(seats_read(self._quick))]
        yield from self._try_whole(root, _QUICK)
        if root.is_whole or root.best is None:
            return
        plain = self._measured(root, (), self._plain)
        if root.best.sampler is self._plain:
            root.best = replace(plain, rate=root.best.rate, hits=root.best.hits) if root.best.hits else plain
        yield from self._grow(root, plain, _QUICK)
        self._aim = _FAIR_STEPS
        if root.is_hopeless:
            yield from self._deepen(root, _DEEP)
        if root.is_hopeless:
            yield from self._try_whole(root, _UTMOST)
        for effort in (_QUICK, _CAREFUL, _DEEP, _UTMOST):
            self._is_quick = effort is _QUICK
            yield from self._improve(root, effort)
            if self._has_no_hit and self._needs_work(root):
                yield from self._try_whole(root, _UTMOST)

    def _improve(self, node: _Node, effort: _Effort, hints: Sequence[Condition] = ()) -> Work:
        if not node.is_split and self._needs_work(node):
            if effort is not _QUICK:
                yield from self._deepen(node, effort)
            elif node is not self._root:  # which has had its quick turn
                yield from self._grow(node, node.best, effort, hints)
            if node.children is None and self._needs_work(node):
                node.children = self._split(node)
        hints = ()
        for child in sorted(node.children or (), key=lambda each: -each.cost):
            if self._needs_work(node):
                yield from self._improve(child, effort, hints)
                if child.best and effort is _QUICK:
                    hints = [
                        piece for piece in child.best.pieces if piece in self._relaxations.pieces(node.asks)
                    ]

    def _deepen(self, node: _Node, effort: _Effort) -> Work:
        """Try the whole, and grow the best part. Then backtrack, and grow other starts.

        These are all the shapes and points at once, and each piece that did not fit.
        """
        yield from self._try_whole(node, effort)
        refused = yield from self._grow(node, node.best, effort)
        outline = tuple(conjuncts(self._relaxations.outline(all_of(node.asks))))
        for pieces in (outline, *((piece,) for piece in refused[:_MOST_RESTARTS])):
            if node.best and not set(pieces) <= set(node.best.pieces) and self._needs_work(node):
                with suppress(TooCostly):
                    part = yield from self._part(node, pieces, effort, node.best)
                    self._offer(node, part)
                    yield from self._grow(node, part, effort)

    def _needs_work(self, node: _Node) -> bool:
        if node.is_whole or not node.parts:
            return False
        total = 0 if self._has_no_hit else self._root.kept
        return self._root.cost > self._aim * total and node.cost > self._aim * total / self._branches

    def _try_whole(self, node: _Node, effort: _Effort) -> Work:
        whole = tuple(conjuncts(self._relaxations.countable(all_of(node.asks))))
        if effort not in node.wholes_tried and self._price(whole) <= effort.whole_price:
            node.wholes_tried.append(effort)
            try:
                part = yield from self._part(node, whole, effort, node.best)
            except TooCostly:
                return
            node.is_whole = self._offer(node, part)
            node.wholes_tried += (_CAREFUL, _DEEP, _UTMOST)  # they would give the same

    def _grow(
        self, node: _Node, part: _Candidate | None, effort: _Effort, hints: Sequence[Condition] = ()
    ) -> Generator[int, None, list[Condition]]:
        """Returns the pieces that did not fit. The `hints` served a similar branch, and are tried first."""
        top_price, refused = effort.top_price, list[Condition]()
        most_added = _MOST_ADDED
        while part and self._needs_work(node) and len(refused) < _MOST_REFUSALS:
            sure_price = max(effort.sure_price, self._price(part.pieces) + _SMALL_RISE)
            added = self._additions(part, refused, sure_price, top_price)[:most_added]
            hinted = tuple(each for each in hints if each in part.passes and each not in added)
            if not added + hinted:
                break
            pieces, hints = part.pieces + added + hinted, ()
            pieces += self._free_pieces(part, pieces)
            try:
                narrower = yield from self._part(node, pieces, effort, part)
            except TooCostly:
                narrower = part
            if narrower is None or narrower.cost < part.cost:
                part = narrower
                self._offer(node, part)
            elif len(added) == 1 and not hinted:
                refused += added
                if self._price(pieces) > effort.sure_price:
                    top_price = (self._price(part.pieces) + self._price(pieces)) // 2
            elif not hinted:
                most_added = len(added) // 2
        return refused

    def _free_pieces(self, part: _Candidate, pieces: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """Those that cheapen the count: they only strike out shapes or holdings of a seat that it reads."""
        seats = seats_read(all_of(pieces))
        return tuple(
            piece
            for piece, flags in part.passes.items()
            if piece not in pieces and not flags.all() and self._relaxations.only_strikes(piece, seats)
        )

    def _offer(self, node: _Node, part: _Candidate | None) -> bool:
        """Keep the part if it is the best so far."""
        better = part is None or node.best is None or part.cost < node.best.cost
        if better:
            node.best = part
        return better

    def _part(
        self, node: _Node, pieces: tuple[Condition, ...], effort: _Effort, rival: _Candidate | None
    ) -> Generator[int, None, _Candidate | None]:
        """Raises TooCostly, without the work of counting, also where it could not beat the rival."""
        most_steps = inf
        if rival and rival.hits >= _FEW_HITS:
            most_steps = _try_steps(rival.sampler.cost) / rival.rate
        if rival and set(rival.pieces) < set(pieces) <= {*rival.pieces, *rival.passes}:
            met = np.logical_and.reduce([rival.passes[each] for each in pieces if each in rival.passes]).sum()
            most_steps = _try_steps(rival.sampler.cost) * _PILOT / int(met) if met >= _FEW_HITS else inf
        sampler = yield from self._samplers.build(all_of(pieces), effort.limits, most_steps)
        return self._measured(node, pieces, sampler) if sampler else None

    def _measured(self, node: _Node, pieces: tuple[Condition, ...], sampler: Sampler) -> _Candidate:
        tests = [each for each in (*node.asks, negation(node.earlier)) if each not in (*pieces, ALWAYS)]
        if not tests:
            return _Candidate(pieces, sampler, ALWAYS, 1.0, _PILOT, {})
        others = [each for each in self._relaxations.pieces(node.asks) if each not in pieces]
        flags = passing_each([*tests, *others], self._samplers.pilot(sampler))
        passed = [int(np.count_nonzero(each)) for each in flags[: len(tests)]]
        hits = int(np.count_nonzero(np.logical_and.reduce(flags[: len(tests)])))
        rate = hits / _PILOT or max(
            1e-30, min(0.5 / _PILOT, prod(max(each, 0.1) / _PILOT for each in passed))
        )
        rest = all_of(tests[place] for place in np.argsort(passed, kind="stable"))
        return _Candidate(
            pieces, sampler, rest, rate, hits, dict(zip(others, flags[len(tests) :], strict=True))
        )

    def _features(self, pieces: tuple[Condition, ...]) -> Features:
        return {key: cost for piece in pieces for key, cost in self._relaxations.features(piece).items()}

    def _price(self, pieces: tuple[Condition, ...]) -> int:
        return price(self._features(pieces))

    def _additions(
        self, part: _Candidate, refused: list[Condition], sure_price: int, top_price: int
    ) -> tuple[Condition, ...]:
        """The next pieces, by their gain on the pilot deals for their price. Only one past `sure_price`."""
        added: tuple[Condition, ...] = ()
        features, left = self._features(part.pieces), np.ones(_PILOT, np.bool_)
        open_ = {piece: flags for piece, flags in part.passes.items() if piece not in refused}
        while (deals := int(np.count_nonzero(left))) >= _FEW_HITS:
            best, best_worth, now = None, 0.0, price(features)
            for piece, flags in open_.items():
                gain = _quarter_bits(deals, int(np.count_nonzero(flags & left)))
                then = price(features | self._relaxations.features(piece))
                # A new seat is dear, but its price is shared by all that is asked of that seat.
                worth = gain / (2 + then - now - _seat_discount(features, self._relaxations.features(piece)))
                if then <= top_price and gain >= _LEAST_GAIN and worth > max(best_worth, _LEAST_WORTH):
                    best, best_worth = piece, worth
            if best is None:
                break
            features |= self._relaxations.features(best)
            if added and price(features) > sure_price and np.count_nonzero(left) <= _WORTH_A_TRIAL * _PILOT:
                break
            added += (best,)
            left &= open_.pop(best)
            if price(features) > sure_price:
                break
        return added if np.count_nonzero(left) <= _WORTH_A_TRIAL * _PILOT else ()

    def _split(self, node: _Node) -> list[_Node]:
        """Branches for the `or` that asks most beyond shapes and points, for its number of alternatives."""
        assert node.best is not None
        deals, best, best_worth = self._samplers.pilot(self._plain), None, 0.0
        for ask in node.asks:
            ways = [] if self._relaxations.is_one_test(ask) else alternatives(ask)
            if len(ways) > 1 and self._branches + len(ways) - 1 <= _MOST_BRANCHES:
                passed = int(np.count_nonzero(passing(ask, deals)))
                outlined = int(np.count_nonzero(passing(self._relaxations.outline(ask), deals)))
                gain = _quarter_bits(outlined + 1, passed + 1) + _quarter_bits(_PILOT, passed) / 4
                if gain >= _LEAST_GAIN_OF_A_SPLIT and (worth := gain / (len(ways) + 4)) > best_worth:
                    best, best_worth = ask, worth
        if best is None:
            return []
        ways, children = alternatives(best), []
        self._branches += len(ways) - 1
        for place, way in enumerate(ways):
            asks = [*conjuncts(way), *(each for each in node.asks if each != best)]
            child = _Node(list(dict.fromkeys(asks)), any_of([node.earlier, *ways[:place]]))
            child.best = self._measured(child, (), self._plain)
            children.append(child)
        return children


def _try_steps(cost: DrawCost) -> int:
    return cost.of_batch(2 * BATCH) // (2 * BATCH) + TEST_STEPS


def _seat_discount(features: Features, more: Features) -> int:
    seats, both = (dict.fromkeys(each, 0) for each in (features, features | more))
    return (price(both) - price(seats)) * 2 // 3


def _quarter_bits(deals: int, passed: int) -> float:
    """4 log2(deals / passed), to a sixteenth and in whole numbers, so the same on any machine."""
    return (((2 * deals) ** 64 // max(2 * passed, 1) ** 64).bit_length() - 1) / 16
