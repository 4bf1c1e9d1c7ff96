"""What a condition implies that is cheaper to count, and what counting it would roughly cost.

A *piece* is a condition that every passing deal meets. `n.hcp >= 20 and n.balanced or n.shape = 4441 and
n.hcp >= 12` has the pieces `n.hcp >= 12` and `n.balanced or n.shape = 4441`, besides itself.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np

from dealprints.cards.holdings import WHOLE_SUIT, Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.holding_tables import LENGTHS, HoldingTable, table_of, table_with
from dealprints.conditions.ranges import contains
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    AllOf,
    AnyOf,
    Condition,
    HoldingTerm,
    NoneOf,
    RandomTerm,
    ShapeIn,
    SolvedTerm,
    Sum,
    TableTerm,
    Term,
    Within,
    all_of,
    any_of,
    contents,
    negation,
    seats_read,
)
from dealprints.counting.arrays import Ints
from dealprints.counting.tallies import HoldingTests, conjuncts, rejoined

MOST_ALTERNATIVES = 16

# Prices are in quarter bits: 4 more means about twice the cost of counting.
_PRICE_OF_SEATS = (0, 0, 8, 18, 20)
_PRICE_OF_STRIKING, _PRICE_OF_A_TEST = 1, 3
_ROUNDED_VALUES = 64  # a table with more, in suits of usual length, is also offered rounded

Features = dict[Hashable, int]  # the seats, tallies and tests that a piece brings into a count, with prices
_Level = Literal["shape", "points", "shape and points", "rounded", "all"]


class _View(NamedTuple):
    """What a relaxation may read."""

    seats: frozenset[Seat]
    level: _Level


def price(features: Features) -> int:
    return sum(features.values()) + _PRICE_OF_SEATS[sum(seat in features for seat in Seat)]


class Relaxations:
    """For one condition and its branches. A seat's *points* are the table that it is most often summed by."""

    def __init__(self, condition: Condition) -> None:
        uses = Counter(
            (term.seat, table_of(term))
            for atom in contents(condition)
            if isinstance(atom, Within) and len(cards := _card_terms(atom.terms)) >= len(Suit)
            for _, term in cards
        )
        ranked = sorted(uses, key=lambda key: (key[1].adds_up_cards and key[1].bounds[1] > 5, uses[key]))
        self._points = dict(ranked)  # the last of each seat stays
        self._tests = HoldingTests()
        self._bound = cache(self._bounded)
        self._pieces = cache(self._pieces_of)
        self.features = cache(self._features)

    def pieces(self, parts: Iterable[Condition]) -> list[Condition]:
        """Of the deals that meet all these parts."""
        found = [piece for part in parts for piece in self._pieces(part)]
        return list(dict.fromkeys([*found, *_summed_bounds(found)]))

    def countable(self, condition: Condition) -> Condition:
        """The closest relaxation that has no dice and needs no solver."""
        return self._bound(condition, _View(frozenset(Seat), "all"), True)

    def outline(self, condition: Condition) -> Condition:
        """What it asks of the shapes and the points."""
        return self._bound(condition, _View(frozenset(Seat), "shape and points"), True)

    def is_one_test(self, condition: Condition) -> bool:
        """Whether it reads a single holding."""
        return self._tests.place_of(condition) is not None

    def only_strikes(self, piece: Condition, seats: Collection[Seat]) -> bool:
        """Whether it reads just one of these seats, and of that one holding or the shape."""
        read = seats_read(piece)
        return (
            len(read) == 1
            and min(read) in seats
            and (self.is_one_test(piece) or len(self.features(piece)) == 1)
        )

    def _pieces_of(self, part: Condition) -> list[Condition]:
        seats = seats_read(part)
        levels: list[_Level] = ["all", "rounded", "shape and points", "points", "shape"]
        if self.is_one_test(part):
            levels = ["all"]
        subsets = [seats, *(frozenset([seat]) for seat in sorted(seats) if len(seats) > 1)]
        bounds = (self._bound(part, _View(some, level), True) for some in subsets for level in levels)
        return list(dict.fromkeys(piece for bound in bounds for piece in conjuncts(bound)))

    def _bounded(self, condition: Condition, view: _View, upper: bool) -> Condition:
        """A condition within the view that this one implies if `upper`, and else that implies this one."""
        unknown = ALWAYS if upper else NEVER
        if isinstance(condition, AllOf | AnyOf | NoneOf):
            upper ^= isinstance(condition, NoneOf)
            return rejoined(condition, (self._bound(part, view, upper) for part in condition.parts))
        if not seats_read(condition) <= view.seats:
            return unknown
        if isinstance(condition, ShapeIn):
            return unknown if view.level == "points" else condition
        if not isinstance(condition, Within):
            return unknown
        if not all(isinstance(term, TableTerm) for _, term in condition.terms):
            blind = any(isinstance(part, RandomTerm | SolvedTerm) for part in contents(condition))
            return condition if view.level == "all" and not blind else unknown
        cards = _card_terms(condition.terms)
        if view.level in ("all", "rounded"):
            return _rounded(condition, upper) if view.level == "rounded" else condition
        if len(cards) >= len(Suit) and all(
            table_of(term) == self._points.get(term.seat) for _, term in cards
        ):
            return unknown if view.level == "shape" else condition
        if view.level == "points":
            return unknown
        if not cards:
            return condition
        telling = len(cards) <= 2 or all(np.ptp(table_of(term).values) == 1 for _, term in cards)
        return _by_lengths(condition, upper) if telling else unknown

    def _features(self, piece: Condition) -> Features:
        features: Features = dict.fromkeys(seats_read(piece), 0)
        for part in conjuncts(piece):
            if place := self._tests.place_of(part):
                features[place] = _PRICE_OF_STRIKING
                continue
            for atom in contents(self._tests.merged(part)):
                if isinstance(atom, Within) and (cards := _card_terms(atom.terms)):
                    if len(cards) == 1:
                        features[atom] = _PRICE_OF_A_TEST
                    else:
                        features[cards] = _price_of_tally(cards)
        return features


def alternatives(condition: Condition) -> list[Condition]:
    """Conditions of which at least one holds just when this one does; none if there are too many."""
    found: list[Condition] = []
    if isinstance(condition, AnyOf):
        found = list(condition.parts)
    elif (
        isinstance(condition, NoneOf) and len(condition.parts) == 1 and isinstance(condition.parts[0], AllOf)
    ):
        found = list(map(negation, condition.parts[0].parts))
    elif isinstance(condition, Within) and len(_card_terms(condition.terms)) == len(condition.terms) > 1:
        found = _ways_to_total(condition)
    return found if len(found) <= MOST_ALTERNATIVES else []


def _ways_to_total(atom: Within) -> list[Condition]:
    """For a sum such as the number of good suits: a value for each term, in each way that passes."""
    cards = _card_terms(atom.terms)
    values = [np.unique(table_of(term).values).tolist() for _, term in cards]
    if prod(map(len, values)) > 3 ** len(Suit):
        return []
    return [
        all_of(Within(((1, term),), ((value, value),)) for (_, term), value in zip(cards, way, strict=True))
        for way in product(*values)
        if contains(atom.ranges, sum(times * value for (times, _), value in zip(cards, way, strict=True)))
    ]


def _card_terms(terms: Sum) -> tuple[tuple[int, HoldingTerm], ...]:
    """The terms that lengths do not decide."""
    return tuple(
        (times, term)
        for times, term in terms
        if isinstance(term, HoldingTerm) and table_of(term).by_length is None
    )


def _price_of_tally(cards: tuple[tuple[int, HoldingTerm], ...]) -> int:
    """By the number of values that one half can add, in suits of usual length."""
    spreads = [abs(times) * _usual_spread(table_of(term)) for times, term in cards]
    unit = min(abs(times) for times, _ in cards)
    seats = len({term.seat for _, term in cards})
    return ((sum(spreads) // unit // (2 * seats) + 1) ** 4).bit_length()


def _usual_spread(table: HoldingTable) -> int:
    return max(1, int(np.ptp(table.values[LENGTHS <= 5])))


def _with_tables(atom: Within, change: Callable[[Ints], Ints], unit: int = 1) -> Sum:
    """The atom's sum, with `change` applied to the values of each term that cards decide."""
    cards = _card_terms(atom.terms)
    terms: Counter[Term] = Counter()
    for times, term in atom.terms:
        if isinstance(term, HoldingTerm) and (times, term) in cards:
            terms[table_with(change(times * table_of(term).values)).term(term.seat, term.suit)] += unit
        else:
            terms[term] += times
    return tuple((times, term) for term, times in terms.items())


def _by_lengths(atom: Within, upper: bool) -> Condition:
    """Takes each holding at the least and at the most that its length allows."""
    least, most = (_with_tables(atom, partial(_by_length, pick)) for pick in (np.min, np.max))
    above, below = (most, least) if upper else (least, most)
    return any_of(
        all_of([_within(above, low, UNBOUNDED), _within(below, -UNBOUNDED, high)])
        for low, high in atom.ranges
    )


def _by_length(pick: Callable[[Ints], Any], values: Ints) -> Ints:
    picked: Ints = np.array([pick(values[length == LENGTHS]) for length in range(14)])[LENGTHS]
    return picked


def _rounded(atom: Within, upper: bool) -> Condition:
    """Rounds fine-grained tables down to a coarser unit, and allows for what that loses."""
    cards = _card_terms(atom.terms)
    unit = (
        max((abs(times) * _usual_spread(table_of(term)) for times, term in cards), default=0)
        // _ROUNDED_VALUES
    )
    if len(cards) < 2 or unit <= 1 or all(times % unit == 0 for times, _ in cards):
        return atom
    terms = _with_tables(atom, lambda values: values // unit, unit)
    lost = sum(int((times * table_of(term).values % unit).max()) for times, term in cards)
    return any_of(_within(terms, low - lost * upper, high - lost * (not upper)) for low, high in atom.ranges)


def _within(terms: Sum, low: int, high: int) -> Condition:
    """Settled at once if the bounds of the terms decide it."""
    low, high = (end if abs(end) < UNBOUNDED // 2 else UNBOUNDED * int(np.sign(end)) for end in (low, high))
    least, most = -UNBOUNDED, UNBOUNDED
    tables = [times * table_of(term).values for times, term in terms if isinstance(term, HoldingTerm)]
    if len(tables) == len(terms):
        least, most = sum(int(each.min()) for each in tables), sum(int(each.max()) for each in tables)
    if max(low, least) > min(high, most):
        return NEVER
    return ALWAYS if low <= least and most <= high else Within(terms, ((low, high),))


def _summed_bounds(pieces: list[Condition]) -> Iterator[Condition]:
    """Adds up several hands' bounds on points, of which the deck has a fixed total.

    Three hands of 11 or more leave the fourth at most 7. Four hands of 14 with length need 16 for length.
    """
    hands: dict[HoldingTable, list[tuple[Seat, Sum, Within]]] = {}
    for piece in pieces:
        if isinstance(piece, Within) and piece.ranges and (found := _hand_total(piece)):
            hands.setdefault(found[0], []).append((*found[1:], piece))
    for (table, totals), sign in product(hands.items(), (1, -1)):
        tightest: dict[Seat, tuple[int, Sum]] = {}
        for seat, rest, atom in totals:
            bound = min(sign * end for ends in atom.ranges for end in ends)
            if bound > tightest.get(seat, (-UNBOUNDED,))[0]:
                tightest[seat] = bound, rest
        if len(tightest) < 2:
            continue
        low = sum(bound for bound, _ in tightest.values())
        lengths = tuple((sign * times, term) for _, rest in tightest.values() for times, term in rest)
        seats, times = sorted(tightest), sign
        if len(seats) > 2:
            low -= sign * len(Suit) * table(WHOLE_SUIT)
            seats, times = [seat for seat in Seat if seat not in tightest], -sign
        cards = tuple((times, table.term(seat, suit)) for seat in seats for suit in Suit)
        if (piece := _within(cards + lengths, low, UNBOUNDED)) != ALWAYS:
            yield piece


def _hand_total(atom: Within) -> tuple[HoldingTable, Seat, Sum] | None:
    """If the sum is one hand's points for cards plus terms of its shape: the table, seat and terms."""
    cards, seats = _card_terms(atom.terms), seats_read(atom)
    tables = {table_of(term) for _, term in cards}
    if (
        len(seats) != 1
        or len(tables) != 1
        or sorted((t, term.suit) for t, term in cards) != [(1, s) for s in Suit]
    ):
        return None
    (seat,), (table, *for_length) = seats, tables.pop().parts
    rest = [each for each in atom.terms if each not in cards]
    rest += [(1, part.term(seat, suit)) for part in for_length for suit in Suit]
    plain = all(isinstance(term, TableTerm) for _, term in rest)
    return (table, seat, tuple(rest)) if table.adds_up_cards and plain else None
