"""The best lines of a holding, from the kernels."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import comb, gcd
from typing import NamedTuple, cast

import numpy as np

from dealprints.cards.holdings import Holding
from dealprints.combinations import plans, positions, search
from dealprints.combinations.describe import Node, practical_words, words
from dealprints.combinations.holding import OurCards, layouts_of
from dealprints.combinations.search import Scale

MAX_STEPS = 300_000_000  # for one line: some seconds

_MOST_WORTH = 1 << 62
# A second line is told if it gains over this many times as much against eager defenders as it gives up.
_PRACTICAL_ODDS = 10


class Solution(NamedTuple):
    """A line and its worth: the weight of the layouts that it wins or, with no goal, of all its tricks."""

    worth: int
    bound: int  # no line is worth more; above `worth` only if the work ran out
    tricks: bytes  # what the line is sure to take in each layout; with a goal, that or 0
    lead: str | None = None  # "K from South"; None if the line takes nothing
    words: str | None = None


class Solver:
    """Solves holdings, and remembers their positions for the next. Not for two threads at once."""

    def __init__(self, vacant: tuple[int, int], max_steps: int = MAX_STEPS) -> None:
        self._vacant, self._total, self._max_steps = vacant, comb(sum(vacant), vacant[0]), max_steps
        self._few_steps = max_steps // 100  # for the far harder search with eager defenders
        self._memo, self._ledger = positions.new_memo(), search.new_ledger()
        self._cells = cast(np.void, self._memo)["cells"]
        self._nodes = np.zeros((plans.MOST_NODES, plans.FIELDS), np.int32)
        self._scales: dict[tuple[Holding, int, int], Scale] = {}
        self._words: dict[bytes, str] = {}  # many holdings share a plan

    def for_goals(self, cards: OurCards, goals: Sequence[int]) -> list[Solution]:
        """For each number of tricks, the line that makes it most often."""
        position = positions.enter(self._memo, cards.north, cards.south, cards.missing)
        return [self._for_goal(cards, position, goal) for goal in goals]

    def for_all(
        self, cards: OurCards, advance: Callable[[int], None] = lambda _: None
    ) -> tuple[list[Solution], Solution]:
        """The lines for 1 trick, for 2, and so on, and the line for the most tricks on average."""
        solutions = []
        for goal in range(1, cards.rounds + 1):
            solutions += self.for_goals(cards, [goal])
            advance(1)
        position = positions.enter(self._memo, cards.north, cards.south, cards.missing)
        # The average is the sum of the chances of each goal, and no line beats the best at any of them.
        most = sum(each.bound for each in solutions)
        return solutions, self._best(cards, position, 0, cards.rounds, most)[0]

    def _best(
        self, cards: OurCards, position: int, floor: int, goal: int, most: int
    ) -> tuple[Solution, int | None]:
        """The best line, which cannot be worth over `most`. Of lines that tie it is the best against eager
        defenders, and its worth against them follows, unless that took too long to find."""
        scale = self._scale(cards.missing, goal - floor)
        _, ties, unit, ways = scale
        ceiling = (most // ways + 1) * unit - 1
        worth, bound = search.best(
            self._memo, self._ledger, position, scale, floor, goal, -1, ceiling, self._few_steps
        )
        eager = worth % unit // ties * ways if worth == bound else None
        worth, bound = worth // unit, bound // unit
        if worth < bound:
            perfect = Scale(scale.weights // unit, 1, 1, ways)
            worth, bound = search.best(
                self._memo, self._ledger, position, perfect, floor, goal, worth, bound, self._max_steps
            )
        told = self._tell(cards, position) if worth else ()
        return Solution(worth * ways, bound * ways, self._tricks(scale), *told), eager

    def _for_goal(self, cards: OurCards, position: int, goal: int) -> Solution:
        """The best line, and after its words those of a practical one, if there is one."""
        best, eager = self._best(cards, position, goal - 1, goal, self._total)
        if eager is None or not 0 < best.worth < self._total:
            return best
        scale = self._scale(cards.missing, 1, _PRACTICAL_ODDS)
        to_beat = ((_PRACTICAL_ODDS * best.worth + eager) // scale.ways + 1) * scale.ties - 1
        worth, bound = search.best(
            self._memo, self._ledger, position, scale, goal - 1, goal, to_beat, _MOST_WORTH, self._few_steps
        )
        if not to_beat < worth == bound:
            return best
        won = zip(layouts_of(cards.missing, self._vacant), self._tricks(scale), strict=True)
        perfect = sum(layout.weight for layout, tricks in won if tricks)
        ways = perfect, worth // scale.ties * scale.ways - _PRACTICAL_ODDS * perfect, eager
        remark = practical_words(self._tell(cards, position)[1], *(Fraction(n, self._total) for n in ways))
        return best._replace(words=f"{best.words}{remark}")

    def _scale(self, missing: Holding, tricks: int, odds: int = 0) -> Scale:
        """For a line that may count so many tricks in a layout. A layout with perfect defenders weighs `odds`
        times as much as with eager ones: by default, more than all those together."""
        if (missing, tricks, odds) not in self._scales:
            shares = np.array([layout.weight for layout in layouts_of(missing, self._vacant)], np.int64)
            ways = gcd(*shares.tolist())
            beyond = self._total // ways * tricks + 1
            times = odds or beyond
            ties = _MOST_WORTH // beyond // (times + 1)
            squares = np.arange(1, 2 * len(shares) + 1, dtype=np.int64) ** 2
            weights = np.concatenate([shares, shares * times]) // ways * ties
            # Ties go to layouts in which West has the high cards, so that the memo does not choose.
            weights += (weights > 0) * squares // (int(squares.sum()) * tricks // ties + 1)
            self._scales[missing, tricks, odds] = Scale(weights, ties, times * ties, ways)
        return self._scales[missing, tricks, odds]

    def _tricks(self, scale: Scale) -> bytes:
        """Those of the line just found, against perfect defenders."""
        start, layouts = 8 * search.DEMAND, len(scale.weights)
        return bytes(self._cells[start + layouts // 2 : start + layouts])

    def _tell(self, cards: OurCards, position: int) -> tuple[str, str]:
        """The lead and the words of the line just found."""
        memo, nodes = self._memo, self._nodes
        first, lead = plans.make_plan(
            memo, nodes, position, cards.north, cards.south, cards.missing, self._max_steps
        )
        used = nodes[: nodes[0, 0]]
        if (key := used.tobytes()) not in self._words:
            self._words[key] = words([Node(*fields) for fields in used.tolist()], first)
        return f"{cards.text(lead)} from {'North' if lead & cards.north else 'South'}", self._words[key]
