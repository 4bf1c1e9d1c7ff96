"""The best lines of a holding, from the kernels."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dealprints.cards.holdings import WHOLE_SUIT, Holding
from dealprints.combinations import positions, search, variations
from dealprints.combinations.holding import Holdings, lies

MAX_STEPS = 300_000_000  # for one line: some seconds


class Trick(NamedTuple):
    """The cards of a trick in the order of play; 0 for a hand that has none."""

    lead: Holding
    second: Holding
    third: Holding
    fourth: Holding

    @property
    def cards(self) -> Holding:
        return self.lead | self.second | self.third | self.fourth


class Variation(NamedTuple):
    """Tricks, after which declarer plays from the top."""

    base: int  # the place of the variation that it leaves: 0 for the main one
    turn: int  # how many tricks of that one come first; -1 for the main one itself
    by_fourth: bool  # whether it is fourth hand that departs from it, or second
    plan: int  # the place of the variation whose words declarer would follow then
    differs: bool  # whether he must play otherwise
    need: int  # the tricks that are then still wanted, at most
    tricks: tuple[Trick, ...]  # from the first


class Solution(NamedTuple):
    """A line and its worth: the weight of the layouts that it wins or, with no goal, of all its tricks."""

    worth: int
    bound: int  # no line is worth more; above `worth` only if the work ran out
    tricks: bytes  # what the line is sure to take in each layout; with a goal, that or 0
    variations: tuple[Variation, ...]  # the main one first; none if the line takes nothing


class Solver:
    """Solves holdings, and remembers their positions for the next. Not for two threads at once."""

    def __init__(self, vacant: tuple[int, int], max_steps: int = MAX_STEPS) -> None:
        self._vacant, self._max_steps = vacant, max_steps
        self._memo, self._ledger = positions.new_memo(), search.new_ledger()
        self._words, self._cells = self._memo.words, self._memo.cells
        self._rows = np.zeros((variations.MOST_VARIATIONS, variations.PLAYS + 13), np.int64)
        self._weights: dict[Holding, search.Weights] = {}

    def for_goals(self, cards: Holdings, goals: Sequence[int]) -> list[Solution]:
        """For each number of tricks, the line that makes it most often."""
        position = self._enter(cards)
        return [self._solve(cards, position, goal - 1, goal, 1 << 62) for goal in goals]

    def for_all(
        self, cards: Holdings, advance: Callable[[int], None] = lambda _: None
    ) -> tuple[list[Solution], Solution]:
        """The lines for 1 trick, for 2, and so on, and the line for the most tricks on average."""
        solutions = []
        for goal in range(1, cards.rounds + 1):
            solutions += self.for_goals(cards, [goal])
            advance(1)
        # The average is the sum of the chances of each goal, and no line beats the best at any of them.
        ceiling = sum(solution.bound for solution in solutions) << search.TIE_BITS
        return solutions, self._solve(cards, self._enter(cards), 0, cards.rounds, ceiling)

    def next_trick(
        self, cards: Holdings, solution: Solution, played: Sequence[Trick], second: Holding
    ) -> Trick:
        """What the line leads after these tricks, and what it plays in third hand over second hand's card."""
        position, demand, left = self._enter(cards), search.DEMAND, WHOLE_SUIT
        self._words[demand : demand + positions.SPAN] = 0
        self._cells[8 * demand :][: len(solution.tricks)] = np.frombuffer(solution.tricks, np.uint8)
        self._words[positions.WORK_LEFT] = self._max_steps
        main = solution.variations[0].tricks if solution.variations else ()
        for turn, trick in enumerate([*played, Trick(0, second, 0, variations.ANY)]):
            plan = _packed(main[turn]) if turn < len(main) else 0
            hands = (cards.north & left, cards.south & left, cards.missing & left)
            chosen, position, _, _ = variations.play_trick(
                self._memo,
                position,
                *hands,
                demand,
                demand + positions.SPAN,
                plan,
                trick.second,
                trick.fourth,
            )
            demand, left = demand + positions.SPAN, left & ~trick.cards
        return _unpacked(chosen)

    def _enter(self, cards: Holdings) -> int:
        return positions.enter(self._memo, cards.north, cards.south, cards.missing)

    def _weigh(self, missing: Holding) -> search.Weights:
        """Ties go to layouts in which West has the high cards, so that the memo does not choose the line."""
        if missing not in self._weights:
            weights = enumerate((lie.weight for lie in lies(missing, self._vacant)), 1)
            self._weights[missing] = np.array(
                [weight and (weight << search.TIE_BITS) + number**2 for number, weight in weights], np.int64
            )
        return self._weights[missing]

    def _solve(self, cards: Holdings, position: int, floor: int, goal: int, ceiling: int) -> Solution:
        missing = cards.missing
        weights = self._weigh(missing)
        self._words[positions.WORK_LEFT] = self._max_steps
        worth, bound = search.best(self._memo, self._ledger, position, weights, floor, goal, ceiling)
        tricks = self._cells[8 * search.DEMAND : 8 * search.DEMAND + len(weights)].tobytes()
        worth, bound = worth >> search.TIE_BITS, bound >> search.TIE_BITS
        if not worth:
            return Solution(0, bound, tricks, ())
        self._words[positions.WORK_LEFT] = self._max_steps
        count = variations.outline(self._memo, position, cards.north, cards.south, missing, self._rows)
        return Solution(worth, bound, tricks, tuple(map(_variation, self._rows[:count].tolist())))


def _variation(row: list[int]) -> Variation:
    base, turn, by_fourth, plan, differs, need, length, *plays = row
    return Variation(
        base, turn, bool(by_fourth), plan, bool(differs), need, tuple(map(_unpacked, plays[:length]))
    )


def _packed(trick: Trick) -> int:
    return sum(card << seat * variations.CARD_BITS for seat, card in enumerate(trick))


@lru_cache(maxsize=1 << 16)
def _unpacked(cards: int) -> Trick:
    return Trick(cards & WHOLE_SUIT, cards >> 13 & WHOLE_SUIT, cards >> 26 & WHOLE_SUIT, cards >> 39)
