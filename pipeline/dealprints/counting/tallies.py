"""Step 1: a condition in the terms that counting can add up, suit by suit.

A test of one holding that must hold just strikes holdings out. Several side by side, such as "AK in some
suit", become one sum of zeros and ones. Each sum is then split into what the shapes decide and a tally.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from math import gcd
from typing import NamedTuple, cast

import numpy as np

from dealprints.cards.holdings import WHOLE_SUIT, Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.conditions.evaluate import in_ranges
from dealprints.conditions.holding_tables import HOLDINGS, HoldingTable, table_of, table_with
from dealprints.conditions.tree import (
    UNBOUNDED,
    AllOf,
    AnyOf,
    CaseGrouping,
    Condition,
    FitTerm,
    Grouping,
    HoldingTerm,
    NoneOf,
    NumberGrouping,
    ShapeTerm,
    Sum,
    TableTerm,
    Term,
    Within,
    all_of,
    any_of,
    negation,
    roots_of,
    seats_read,
)
from dealprints.counting.arrays import Flags, Ints

Place = tuple[Seat, Suit]


@dataclass(frozen=True)
class HoldingTest:
    place: Place
    passes: Flags  # by holding


def conjuncts(condition: Condition) -> list[Condition]:
    """The smallest parts that must each hold."""
    if isinstance(condition, AllOf):
        return [small for part in condition.parts for small in conjuncts(part)]
    if isinstance(condition, NoneOf) and len(condition.parts) > 1:
        return [small for part in condition.parts for small in conjuncts(negation(part))]
    return [condition]


def rejoined(condition: AllOf | AnyOf | NoneOf, parts: Iterable[Condition]) -> Condition:
    """Other parts, joined as the condition joins its own."""
    joined = all_of(parts) if isinstance(condition, AllOf) else any_of(parts)
    return negation(joined) if isinstance(condition, NoneOf) else joined


def all_roots(*asked: Condition | Grouping) -> list[Condition | Term]:
    return [root for each in asked for root in roots_of(each)]


def seats_of(grouping: Grouping) -> frozenset[Seat]:
    if isinstance(grouping, CaseGrouping):
        return seats_read(AllOf(tuple(case for _, case in grouping.cases)))
    return seats_read(Within(grouping.terms, ()))


class HoldingTests:
    def __init__(self) -> None:
        self._tests: dict[Condition, HoldingTest | None] = {}
        self._merged: dict[Condition, Condition] = {}

    def separate(self, condition: Condition) -> tuple[dict[Place, Flags], Condition]:
        """The holdings allowed in each place, and what is left of the condition."""
        allowed: dict[Place, Flags] = {}
        rest = []
        for part in conjuncts(condition):
            if test := self._test(part):
                allowed[test.place] = test.passes & allowed.get(test.place, True)
            else:
                rest.append(part)
        return allowed, self.merged(all_of(rest))

    def place_of(self, condition: Condition) -> Place | None:
        """The holding that it reads, if it reads just one."""
        test = self._test(condition)
        return test.place if test else None

    def merged(self, condition: Condition) -> Condition:
        """The same condition, with neighbouring tests of cards made into one sum."""
        if not isinstance(condition, AllOf | AnyOf | NoneOf):
            return condition
        if condition not in self._merged:
            tests = {part: test for part in condition.parts if (test := self.test_of_cards(part))}
            if len(tests) < 2:
                tests = {}
            parts = [self.merged(part) for part in condition.parts if part not in tests]
            if tests:
                parts.append(_as_sum(list(tests.values()), every=isinstance(condition, AllOf)))
            self._merged[condition] = rejoined(condition, parts)
        return self._merged[condition]

    def test_of_cards(self, condition: Condition) -> HoldingTest | None:
        test = self._test(condition)
        return test if test and table_with(test.passes).by_length is None else None

    def _test(self, condition: Condition) -> HoldingTest | None:
        if condition not in self._tests:
            self._tests[condition] = self._find_test(condition)
        return self._tests[condition]

    def _find_test(self, condition: Condition) -> HoldingTest | None:
        if isinstance(condition, Within):
            terms = [(times, term) for times, term in condition.terms if isinstance(term, HoldingTerm)]
            places = {(term.seat, term.suit) for _, term in terms}
            if len(places) != 1 or len(terms) < len(condition.terms):
                return None
            values = sum((times * table_of(term).values for times, term in terms), np.zeros_like(HOLDINGS))
            return HoldingTest(places.pop(), in_ranges(values, condition.ranges))
        if not isinstance(condition, AllOf | AnyOf | NoneOf) or not condition.parts:
            return None
        tests: list[HoldingTest] = []
        for part in condition.parts:
            test = self._test(part)
            if test is None or (tests and test.place != tests[0].place):
                return None
            tests.append(test)
        join = np.logical_and if isinstance(condition, AllOf) else np.logical_or
        passes = join.reduce([test.passes for test in tests])
        return HoldingTest(tests[0].place, ~passes if isinstance(condition, NoneOf) else passes)


def _as_sum(tests: list[HoldingTest], every: bool) -> Within:
    """`and` becomes "the number of failed tests is 0", and `or` "the number passed is at least 1"."""
    counted: dict[Place, Flags] = {}
    for test in tests:
        counted[test.place] = (~test.passes if every else test.passes) | counted.get(test.place, False)
    terms = tuple((1, table_with(flags).term(*place)) for place, flags in counted.items())
    return Within(terms, ((0, 0),) if every else ((1, UNBOUNDED),))


SHAPES = np.array(all_shapes())
SHAPE_BY_LENGTHS = np.zeros(14**3, np.int32)  # indexed by spades, hearts and diamonds in base 14
SHAPE_BY_LENGTHS[SHAPES[:, :3] @ [14 * 14, 14, 1]] = np.arange(len(SHAPES))
SHAPE_NUMBERS = {shape: number for number, shape in enumerate(all_shapes())}

Side = tuple[Seat, Seat]
SIDES: tuple[Side, Side] = ((Seat.EAST, Seat.WEST), (Seat.NORTH, Seat.SOUTH))


class Addend(NamedTuple):
    seat: Seat
    suit: Suit
    table: HoldingTable
    times: int


@dataclass(frozen=True)
class Tally:
    """A whole number to which each suit adds by how its cards lie, such as South's points."""

    addends: tuple[Addend, ...]

    @property
    def bounds(self) -> tuple[int, int]:
        ends = [sorted(addend.times * end for end in addend.table.bounds) for addend in self.addends]
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    @property
    def family(self) -> str:
        """A key that keeps related tallies, such as each seat's points, side by side in the rule.

        All tallies that read only one or two suits share a key.
        """
        if len({addend.suit for addend in self.addends}) <= 2:
            return ""
        return min(addend.table.name for addend in self.addends)


@dataclass(frozen=True)
class SplitSum:
    """constant + each seat's value by its shape + each side's by its two shapes + times * tally."""

    constant: int
    by_shape: dict[Seat, Ints]
    by_side: dict[Seat, Ints]  # under North or East, indexed by its shape and then its partner's
    tally: Tally | None
    times: int


def split_sums(sums: Iterable[Sum], shaped: set[Seat]) -> dict[Sum, SplitSum]:
    """Split the sums of one condition, which also reads the shapes of the `shaped` seats."""
    sums = list(dict.fromkeys(sums))
    unread = next(
        (side for side in SIDES if not shaped & set(side) and all(_follows(terms, side) for terms in sums)),
        (),
    )
    whole = {terms: split_sum(terms, unread, apart=False) for terms in sums}
    tallies = {split.tally for split in whole.values()}
    # Points for length are read from the shape instead of being tallied, unless that adds a new tally.
    apart = {terms: split_sum(terms, unread, apart=True) for terms in sums}
    return {terms: (apart if apart[terms].tally in tallies | {None} else whole)[terms] for terms in sums}


def _table_terms(terms: Sum) -> tuple[tuple[int, TableTerm], ...]:
    """The rule deals with every other kind itself."""
    return cast(tuple[tuple[int, TableTerm], ...], terms)


def _follows(terms: Sum, side: Side) -> bool:
    """Whether the sum needs only this side's total, as of points: the deck's total less the other side's."""
    times_of = {term: times for times, term in terms}
    return all(
        isinstance(term, HoldingTerm)
        and table_of(term).adds_up_cards
        and times_of.get(HoldingTerm(term.seat.partner, term.suit, term.name, term.value)) == times
        for times, term in _table_terms(terms)
        if term.seat in side and not isinstance(term, FitTerm)
    )


def split_sum(terms: Sum, unread: tuple[Seat, ...] = (), apart: bool = True) -> SplitSum:
    constant = 0
    by_shape: dict[Seat, Ints] = {}
    by_side: dict[Seat, Ints] = {}
    addends: Counter[tuple[Seat, Suit, HoldingTable]] = Counter()
    for times, term in _table_terms(terms):
        seat = Seat(term.seat ^ 1) if term.seat in unread else term.seat
        if isinstance(term, FitTerm):
            by_side[seat] = times * _fits(term.suits, seat != term.seat) + by_side.get(seat, 0)
        elif isinstance(term, ShapeTerm):
            by_shape[seat] = times * _by_shape(term) + by_shape.get(seat, 0)
        else:
            table = table_of(term)
            if seat != term.seat:  # one side holds what the other does not
                constant += times * table(WHOLE_SUIT) * (term.seat == unread[0])
                times = -times
            for part in table.parts if apart else (table,):
                if apart and part.by_length is not None:
                    by_shape[seat] = times * part.by_length[SHAPES[:, term.suit]] + by_shape.get(seat, 0)
                else:
                    addends[seat, term.suit, part] += times
    return SplitSum(constant, by_shape, by_side, *_in_lowest_terms(addends))


def _in_lowest_terms(addends: Counter[tuple[Seat, Suit, HoldingTable]]) -> tuple[Tally | None, int]:
    keys = sorted((key for key in addends if addends[key]), key=lambda key: (*key[:2], key[2].name))
    if not keys:
        return None, 0
    factor = gcd(*addends.values()) * (1 if addends[keys[0]] > 0 else -1)
    return Tally(tuple(Addend(*key, addends[key] // factor) for key in keys)), factor


@lru_cache(maxsize=256)
def _by_shape(term: ShapeTerm) -> Ints:
    return np.array([term.value(shape) for shape in all_shapes()], np.int64)


@cache
def _fits(suits: tuple[Suit, ...], of_opponents: bool) -> Ints:
    """A side's best fit, or its opponents', by its two shapes."""
    together = [SHAPES[:, None, suit] + SHAPES[None, :, suit] for suit in suits]
    fits: Ints = np.maximum.reduce([13 - lengths if of_opponents else lengths for lengths in together])
    return fits


def by_shape(seat: Seat) -> NumberGrouping:
    """Rows by the place of the seat's shape in `all_shapes()`."""
    return NumberGrouping("shape", ((1, ShapeTerm(seat, "shape number", SHAPE_NUMBERS.__getitem__)),))
