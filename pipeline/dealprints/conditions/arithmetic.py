"""Arithmetic on whole numbers, in the form that is cheapest to count and to deal from.

Constants are folded, and whatever reads just one holding or one shape is tabulated as a single term.
Anything else stays a nested term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from hashlib import sha256
from math import gcd
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import WHOLE_SUIT, Holding, Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.evaluate import sum_values
from dealprints.conditions.holding_tables import table_of, table_with, tabulated
from dealprints.conditions.ranges import Range, Target, WholeRanges, merged_ranges
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    AllOf,
    AnyOf,
    ArithmeticTerm,
    AuctionTerm,
    ChoiceTerm,
    Condition,
    FitTerm,
    HoldingTerm,
    Linear,
    NoneOf,
    ParTerm,
    RandomTerm,
    RecordTerm,
    ShapeIn,
    ShapeTerm,
    Sum,
    TableTerm,
    Term,
    TricksTerm,
    Within,
    all_of,
    any_of,
    negation,
)

_HIGHEST_SCORE = 7_600
_MOST_SHOWN = 1_000  # far more than any number that an auction settles


def constant(number: int) -> Linear:
    return Linear((), number)


def single(term: Term) -> Linear:
    return Linear(((1, term),))


def of_holding(seat: Seat, suit: Suit, value: Callable[[Holding], int]) -> Linear:
    """A function of one seat's cards in one suit. Pass the same function object to spare tabulating it."""
    return _table_term(seat, suit, tabulated(value).values)


def of_shape(seat: Seat, value: Callable[[Shape], int]) -> Linear:
    return _table_term(seat, None, np.array([value(shape) for shape in all_shapes()], np.int64))


def add(*numbers: Linear) -> Linear:
    factors: dict[Term, int] = {}
    for number in numbers:
        for factor, term in number.terms:
            factors[term] = factors.get(term, 0) + factor
    terms = tuple((factor, term) for term, factor in factors.items() if factor)
    return Linear(terms, sum(number.constant for number in numbers))


def times(number: Linear, factor: int) -> Linear:
    terms = tuple((factor * each, term) for each, term in number.terms if factor)
    return Linear(terms, factor * number.constant)


def subtract(left: Linear, right: Linear) -> Linear:
    return add(left, times(right, -1))


def multiply(left: Linear, right: Linear) -> Linear:
    if left.terms and right.terms:
        return _as_table(ArithmeticTerm("*", (left, right)))
    return times(left, right.constant) if left.terms else times(right, left.constant)


def divide(left: Linear, right: Linear) -> Linear:
    """Cut toward zero, as in C. A divisor of 0 gives 0."""
    if not right.terms:
        divisor = right.constant
        low, high = (_quotient(end, divisor) for end in bounds(left))
        if low == high:
            return constant(low)
        if not any(each % divisor for each in (left.constant, *(factor for factor, _ in left.terms))):
            terms = tuple((factor // divisor, term) for factor, term in left.terms)
            return Linear(terms, left.constant // divisor)
    return _as_table(ArithmeticTerm("/", (left, right)))


def remainder(left: Linear, right: Linear) -> Linear:
    """With the sign of the left side, as in C. A divisor of 0 gives 0."""
    if right == constant(0):
        return right
    if not right.terms:
        low, high = (_quotient(end, right.constant) for end in bounds(left))
        if low == high:
            return subtract(left, times(right, low))
    return _as_table(ArithmeticTerm("%", (left, right)))


def maximum(*numbers: Linear) -> Linear:
    return _extreme("max", numbers)


def minimum(*numbers: Linear) -> Linear:
    return _extreme("min", numbers)


def truth(test: Condition) -> Linear:
    """1 where the test holds, else 0."""
    if test in (ALWAYS, NEVER):
        return constant(int(test == ALWAYS))
    return _as_table(ChoiceTerm(test, constant(1), constant(0)))


def choose(test: Condition, yes: Linear, no: Linear) -> Linear:
    """`test ? yes : no`."""
    if test in (ALWAYS, NEVER):
        return yes if test == ALWAYS else no
    gain = subtract(yes, no)
    if not gain.terms:
        return add(no, times(truth(test), gain.constant))
    shared = Linear(tuple(each for each in yes.terms if each in no.terms))
    yes, no = subtract(yes, shared), subtract(no, shared)
    if all(isinstance(term, TableTerm) for _, term in gain.terms):
        for signs, extreme in (((">", ">="), maximum), (("<", "<="), minimum)):
            if any(test == compare(gain, sign, constant(0)) for sign in signs):
                return add(shared, extreme(yes, no))
    return add(shared, _as_table(ChoiceTerm(test, yes, no)))


def compare(left: Linear, operator: str, right: Linear) -> Condition:
    """The operator is one of =, <>, <, <=, > and >=."""
    return among(subtract(left, right), Target(operator, (Range(Fraction(0), Fraction(0)),)).whole())


@lru_cache(maxsize=1 << 13)
def among(number: Linear, ranges: WholeRanges) -> Condition:
    """The number lies in one of these ranges, which are in rising order; `UNBOUNDED` stands for no end."""
    low, high = bounds(number)
    inside = [(max(start, low), min(end, high)) for start, end in ranges if start <= high and end >= low]
    if inside in ([], [(low, high)]):
        return ALWAYS if inside else NEVER
    # Terms come in one order and in lowest terms, so that equal comparisons are equal conditions.
    ordered = sorted(number.terms, key=lambda each: _order(each[1]))
    sign = 1 if ordered[0][0] > 0 else -1
    unit = gcd(*(factor for factor, _ in ordered))
    terms = tuple((sign * factor // unit, term) for factor, term in ordered)
    ends = (sorted(sign * (end - number.constant) for end in each) for each in inside)
    low, high = bounds(Linear(terms))
    opened = tuple(
        (-UNBOUNDED if start <= low else start, UNBOUNDED if end >= high else end)
        for start, end in merged_ranges((-(-start // unit), end // unit) for start, end in ends)
    )
    if opened in ((), ((-UNBOUNDED, UNBOUNDED),)):
        return ALWAYS if opened else NEVER
    return _compared(terms, opened)


@lru_cache(maxsize=4096)
def _compared(terms: Sum, ranges: WholeRanges) -> Condition:
    """A lone choice or extreme is put in `and` and `or`, from which deals can be drawn part by part."""
    match terms:
        case ((1, ChoiceTerm(test, yes, no)),):
            return _either(test, among(yes, ranges), among(no, ranges))
        case ((1, ArithmeticTerm("max" | "min" as operator, operands)),):
            at_least, at_most = (any_of, all_of) if operator == "max" else (all_of, any_of)
            return any_of(
                all_of(
                    [
                        at_least(among(each, ((low, UNBOUNDED),)) for each in operands),
                        at_most(among(each, ((-UNBOUNDED, high),)) for each in operands),
                    ]
                )
                for low, high in ranges
            )
    return Within(terms, ranges)


def _either(test: Condition, yes: Condition, no: Condition) -> Condition:
    if yes == no:
        return yes
    if yes == ALWAYS:
        return any_of([test, no])
    if no == ALWAYS:
        return any_of([negation(test), yes])
    return any_of([all_of([test, yes]), all_of([negation(test), no])])


def bounds(number: Linear) -> tuple[int, int]:
    """No deal gives a value outside these, though none may reach them."""
    low = high = number.constant
    for factor, term in number.terms:
        least, most = _term_bounds(term)
        low += factor * (least if factor > 0 else most)
        high += factor * (most if factor > 0 else least)
    return low, high


def depth(*parts: Condition | Term) -> int:
    """How deeply conditions and terms nest in these. A term that holds others counts twice."""
    return max((_reading(part).depth for part in parts), default=0)


def _order(term: Term) -> tuple[int, str, int, tuple[Suit, ...]]:
    if isinstance(term, HoldingTerm):
        return 0, term.name, term.seat, (term.suit,)
    if isinstance(term, ShapeTerm):
        return 1, term.name, term.seat, ()
    if isinstance(term, FitTerm):
        return 2, "", term.seat, term.suits
    if isinstance(term, AuctionTerm):
        return 4, term.name, 0, () if term.suit is None else (term.suit,)
    return 3, "", 0, ()  # the others stay as written


def _quotient(number: int, divisor: int) -> int:
    return int(Fraction(number, divisor)) if divisor else 0


def _terms(*numbers: Linear) -> list[Term]:
    return [term for number in numbers for _, term in number.terms]


def _extreme(operator: Literal["max", "min"], numbers: Iterable[Linear]) -> Linear:
    sign = 1 if operator == "max" else -1

    def beats(one: Linear, other: Linear) -> bool:
        return bounds(times(subtract(one, other), sign))[0] >= 0

    kept: list[Linear] = []
    for number in numbers:
        if not any(beats(other, number) for other in kept):
            kept = [*(other for other in kept if not beats(number, other)), number]
    return kept[0] if len(kept) == 1 else _as_table(ArithmeticTerm(operator, tuple(kept)))


@lru_cache(maxsize=1 << 16)
def _term_bounds(term: Term) -> tuple[int, int]:
    match term:
        case HoldingTerm():
            return table_of(term).bounds
        case ShapeTerm():
            values = list(map(term.value, all_shapes()))
            return min(values), max(values)
        case FitTerm() | TricksTerm():
            return 0, 13
        case ParTerm():
            return -_HIGHEST_SCORE, _HIGHEST_SCORE
        case AuctionTerm():
            return -_MOST_SHOWN, _MOST_SHOWN
        case RecordTerm():
            return term.low, term.high
        case RandomTerm():
            return 0, max(bounds(term.below)[1] - 1, 0)
        case ChoiceTerm():
            ends = (*bounds(term.yes), *bounds(term.no))
            return min(ends), max(ends)
    lows, highs = zip(*map(bounds, term.operands), strict=True)
    if term.operator in ("max", "min"):
        pick = max if term.operator == "max" else min
        return pick(lows), pick(highs)
    (low, least), (high, most) = lows, highs
    if term.operator == "%":
        reach = max(-least, most, 1) - 1
        return max(min(low, 0), -reach), min(max(high, 0), reach)
    if term.operator == "*":
        corners = [one * other for one in (low, high) for other in (least, most)]
    else:
        divisors = [each for each in (least, -1, 0, 1, most) if least <= each <= most]
        corners = [_quotient(one, other) for one in (low, high) for other in divisors]
    return min(corners), max(corners)


# Tabulating


class _Reading(NamedTuple):
    """What a condition or term reads, and how deep it is."""

    places: frozenset[tuple[Seat, Suit | None] | None]  # a holding, a shape, or None for anything else
    lengths_only: bool
    depth: int


@lru_cache(maxsize=1 << 16)
def _reading(part: Condition | Term) -> _Reading:
    inner: Iterable[Condition | Term]
    match part:
        case HoldingTerm(seat, suit):
            return _Reading(frozenset({(seat, suit)}), table_of(part).by_length is not None, 0)
        case ShapeTerm(seat) | ShapeIn(seat):
            return _Reading(frozenset({(seat, None)}), True, 0)
        case AllOf() | AnyOf() | NoneOf():
            inner = part.parts
        case Within(terms):
            inner = _terms(Linear(terms))
        case ArithmeticTerm(_, operands):
            inner = _terms(*operands)
        case ChoiceTerm(test, yes, no):
            inner = (test, *_terms(yes, no))
        case RandomTerm(_, below):
            return _Reading(frozenset({None}), False, 2 + depth(*_terms(below)))
        case _:
            return _Reading(frozenset({None}), False, 0)
    readings = list(map(_reading, inner))
    return _Reading(
        frozenset().union(*(each.places for each in readings)),
        all(each.lengths_only for each in readings),
        max((each.depth for each in readings), default=0) + 1 + isinstance(part, ArithmeticTerm | ChoiceTerm),
    )


def _as_table(term: ArithmeticTerm | ChoiceTerm) -> Linear:
    """The term as a table, if it reads only one holding or one shape."""
    reading = _reading(term)
    places = [place for place in reading.places if place]
    seats = {seat for seat, _ in places}
    if None in reading.places or len(seats) != 1 or (len(places) > 1 and not reading.lengths_only):
        return single(term)
    seat, suit = places[0] if len(places) == 1 else (seats.pop(), None)
    return _table_term(
        seat, suit, sum_values(((1, term),), _every_shape() if suit is None else _every_holding())
    )


def _table_term(seat: Seat, suit: Suit | None, values: NDArray[np.int64]) -> Linear:
    """In lowest terms and 0 at a void, which keeps sums few and their ranges narrow."""
    offset = int(values[0]) if suit is not None else int(values.min())
    values = values - offset
    unit = int(np.gcd.reduce(values))
    if not unit:
        return constant(offset)
    unit = unit if values.max() > 0 else -unit
    if suit is not None:
        return Linear(((unit, table_with(values // unit).term(seat, suit)),), offset)
    values = (values // unit).astype("<i8")
    by_shape = dict(zip(all_shapes(), values.tolist(), strict=True))
    return Linear(
        ((unit, ShapeTerm(seat, sha256(values.tobytes()).hexdigest()[:32], by_shape.__getitem__)),), offset
    )


@cache
def _every_holding() -> Holdings:
    """Mock deals, which have one holding in all sixteen places."""
    return np.arange(WHOLE_SUIT + 1, dtype=np.uint16).repeat(16).reshape(-1, 4, 4)


@cache
def _every_shape() -> Holdings:
    """Mock deals, which have one shape in all four hands."""
    return np.asarray((1 << np.array(all_shapes())) - 1, np.uint16)[:, None].repeat(4, axis=1)
