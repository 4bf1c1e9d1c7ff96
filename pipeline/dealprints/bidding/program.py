"""A side's rules as arrays of tests, made as auctions come to need them.

A batch of deals meets too many positions to fill the auction's numbers into a condition at each. So every
comparison becomes a test `times * measure + factors * facts >= least`, which leads on to another by its
result. The evaluator gives each measure of the cards once for all hands, and the kernels do the rest.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import gcd
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.bidding.kernels import MATCH, MISS
from dealprints.bidding.rules import Choice, InForce, Rulebook, choices_of
from dealprints.bidding.shown import SHAPES, Measure, split_by
from dealprints.bidding.words import COLUMNS
from dealprints.cards.calls import CALLS
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import (
    UNBOUNDED,
    AllOf,
    AnyOf,
    AuctionTerm,
    Condition,
    NoneOf,
    ShapeIn,
    Sum,
    Within,
    atoms,
)


class _Rows:
    """An array that grows."""

    def __init__(self, kind: Any, *shape: int) -> None:
        self._room = np.zeros((64, *shape), kind)
        self.size = 0

    @classmethod
    def of(cls, fields: str) -> "_Rows":
        return cls([(name, np.int64) for name in fields.split()])

    def add(self, *rows: Any) -> int:
        start, self.size = self.size, self.size + len(rows)
        if self.size > len(self._room):
            self._room = np.resize(self._room, (2 * self.size, *self._room.shape[1:]))
        for place, row in enumerate(rows, start):
            self._room[place] = row
        return start

    @property
    def array(self) -> NDArray[Any]:
        return self._room[: self.size]


class Program:
    def __init__(self, book: Rulebook) -> None:
        self.book = book
        self.choices: list[Choice] = []
        self.measures: dict[Measure, int] = {}
        self.longest = 0  # the tests of one rule
        self._lists = _Rows.of("start stop general dropped")
        self._choices = _Rows.of("calls forcing test first_test")
        self._tests = _Rows.of("times measure start stop least yes no")
        self._factors = _Rows.of("times fact")
        self._splits = _Rows.of("start stop least")
        self._split_cells = _Rows(np.int64, 2, len(SHAPES))
        self._growing = Lock()  # rows never change, so reading them needs none
        self._numbers: dict[InForce, int] = {}
        self._at_place: dict[int, list[int]] = {}
        self._starts: dict[Condition, tuple[int, int]] = {}
        self._sums: dict[Sum, tuple[int, int, int, int]] = {}

    @property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self._lists.array, self._choices.array, self._tests.array, self._factors.array

    @property
    def split_arrays(self) -> tuple[NDArray[Any], ...]:
        return self._splits.array, self._split_cells.array

    def in_force(self, places: NDArray[Any]) -> NDArray[np.int64]:
        """The numbers of the lists at each place, and then -1."""
        distinct, back = np.unique(places, return_inverse=True)
        with self._growing:
            for place in distinct.tolist():
                if place not in self._at_place:
                    self._at_place[place] = [self._list(each) for each in self.book.in_force(place)]
        lists = [self._at_place[place] for place in distinct.tolist()]
        width = max(map(len, lists))
        return np.array([each + [-1] * (width - len(each)) for each in lists], np.int64)[back]

    def _list(self, rules: InForce) -> int:
        if rules not in self._numbers:
            choices = choices_of(rules)
            start = self._choices.add(*map(self._choice, choices))
            self.choices += choices
            row = (start, self._choices.size, rules.rules[0].general, _bits(rules.dropped))
            self._numbers[rules] = self._lists.add(row)
        return self._numbers[rules]

    def _choice(self, choice: Choice) -> tuple[int, ...]:
        condition = self.book.condition(choice, Seat.SOUTH)
        if condition not in self._starts:
            first = self._tests.size
            self._starts[condition] = self._branch(condition, MATCH, MISS), first
            self.longest = max(self.longest, self._tests.size - first)
        return _bits(choice.calls), choice.rule.forcing, *self._starts[condition]

    def _branch(self, condition: Condition, yes: int, no: int) -> int:
        """The first test of a condition, whose tests end in `yes` if it holds and else in `no`."""
        match condition:
            case AllOf(parts):
                for part in sorted(parts, key=_reads_cards)[::-1]:
                    yes = self._branch(part, yes, no)
                return yes
            case AnyOf(parts):
                for part in sorted(parts, key=_reads_cards)[::-1]:
                    no = self._branch(part, yes, no)
                return no
            case NoneOf(parts):
                return self._branch(AnyOf(parts), no, yes)
            case Within(terms, ranges):
                for low, high in reversed(ranges):
                    inside = yes if high == UNBOUNDED else self._at_least(terms, high + 1, no, yes)
                    no = inside if low == -UNBOUNDED else self._at_least(terms, low, inside, no)
                return no
        assert isinstance(condition, ShapeIn)
        return self._tests.add((1, self._measure(condition), 0, 0, 1, yes, no))

    def _at_least(self, terms: Sum, least: int, yes: int, no: int) -> int:
        if terms not in self._sums:
            cards = [(times, term) for times, term in terms if not isinstance(term, AuctionTerm)]
            scale = gcd(*(times for times, _ in cards)) * (-1 if cards and cards[0][0] < 0 else 1)
            measure = self._measure(tuple((times // scale, term) for times, term in cards)) if cards else 0
            factors = [
                (-times if scale < 0 else times, COLUMNS[term.name, term.suit])
                for times, term in terms
                if isinstance(term, AuctionTerm)
            ]
            self._sums[terms] = scale, measure, self._factors.add(*factors), self._factors.size
        scale, *rest = self._sums[terms]
        # The kernels take a measure a positive number of times, so else the test is turned round.
        return self._tests.add(
            (-scale, *rest, 1 - least, no, yes) if scale < 0 else (scale, *rest, least, yes, no)
        )

    def _measure(self, measure: Measure) -> int:
        if measure not in self.measures:
            split = split_by(measure)
            start = self._split_cells.add(*split.cells)
            self.measures[measure] = self._splits.add((start, self._split_cells.size, split.least))
        return self.measures[measure]


@lru_cache(maxsize=8)
def program_of(book: Rulebook) -> Program:
    return Program(book)


def _bits(calls: Iterable[str]) -> int:
    return sum(1 << CALLS.index(call) for call in calls)


@lru_cache(maxsize=1 << 14)
def _reads_cards(condition: Condition) -> bool:
    """Tests of the auction alone go first: they cost least, and most rules fail on them."""
    return any(
        not isinstance(atom, Within) or not all(isinstance(term, AuctionTerm) for _, term in atom.terms)
        for atom in atoms(condition)
    )
