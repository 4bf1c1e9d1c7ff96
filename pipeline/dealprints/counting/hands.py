"""Whole numbers that depend on one hand, in a form that is quick to combine. A set of hands is 1 or 0.

Most of what is asked of a hand is its shape and its points, so those make a grid, and a set of its squares
is one Python integer. Each square has a *verdict*: a number, or a decision diagram over the other tallies.
A tally that cannot change the result drops out, as it does from a `Rule`, but in microseconds.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial, reduce
from typing import Any, NamedTuple, cast

import numpy as np

from dealprints.cards.deals import high_card_points
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import OPERATIONS
from dealprints.conditions.holding_tables import HOLDINGS, HoldingTable, table_of, table_with
from dealprints.conditions.ranges import WholeRanges, contains
from dealprints.conditions.tree import (
    AllOf,
    AnyOf,
    ArithmeticTerm,
    Condition,
    HoldingTerm,
    Linear,
    NestedTerm,
    NoneOf,
    ShapeIn,
    Sum,
    Within,
)
from dealprints.counting.arrays import Flags, Ints
from dealprints.counting.limits import check
from dealprints.counting.rule import MOST_TALLY_VALUES, check_terms, of_tables
from dealprints.counting.tallies import SHAPE_NUMBERS, SHAPES, HoldingTests, split_sum

GRID = (38, len(SHAPES))  # by points and shape
_EVERY_SQUARE = (1 << GRID[0] * GRID[1]) - 1
_MOST_PAIRS = 100_000  # of verdicts, in one combination
_MOST_STEPS = 1_000_000  # through their diagrams
_MOST_TALLIES = 32  # that one verdict reads

Operation = Callable[[int, int], int]


class HandTally(NamedTuple):
    """The sum of a table for each suit. The least value of each is 0."""

    name: str
    tables: tuple[HoldingTable, ...]


@dataclass(frozen=True, eq=False)
class Branch:
    """The next verdict, by the total of a tally. Tallies are read in the order of their names."""

    tally: HandTally
    children: tuple[Verdict, ...]

    @cached_property
    def tallies(self) -> frozenset[HandTally]:
        """All that it may read."""
        below = (child.tallies for child in set(self.children) if isinstance(child, Branch))
        return frozenset([self.tally]).union(*below)

    @cached_property
    def size(self) -> int:
        return len(self.children) + sum(each.size for each in set(self.children) if isinstance(each, Branch))


Verdict = int | Branch
HandValue = frozenset[tuple[Verdict, int]]  # each verdict, with its squares


def constant(value: int) -> HandValue:
    return frozenset([(value, _EVERY_SQUARE)])


NO_HAND, ANY_HAND = constant(0), constant(1)


@lru_cache(maxsize=1 << 11)
def combine(operation: Operation, one: HandValue, other: HandValue) -> HandValue:
    check(len(one) * len(other), _MOST_PAIRS, "interlocking conditions")
    squares: dict[Verdict, int] = defaultdict(int)
    steps = 0
    for verdict, own in one:
        for other_verdict, others in other:
            if shared := own & others:
                steps += _size(verdict) * _size(other_verdict)
                check(steps, _MOST_STEPS, "interlocking conditions")
                squares[_applied(operation, verdict, other_verdict)] |= shared
    return frozenset(squares.items())


both, either = partial(combine, min), partial(combine, max)


def without(hands: HandValue, others: HandValue) -> HandValue:
    return combine(_and_not, hands, others)


def weighted_sum(parts: Iterable[tuple[int, HandValue]], start: int = 0) -> HandValue:
    scaled = (combine(operator.mul, value, constant(times)) for times, value in parts)
    return reduce(partial(combine, operator.add), scaled, constant(start))


@lru_cache(maxsize=1 << 13)
def hands_meeting(condition: Condition) -> HandValue:
    """The condition reads one seat, whichever it is. Raises TooCostly for what counting does not know."""
    match condition:
        case AllOf(parts):
            return reduce(both, map(hands_meeting, parts), ANY_HAND)
        case AnyOf(parts):
            return reduce(either, map(hands_meeting, parts), NO_HAND)
        case NoneOf(parts):
            return reduce(without, map(hands_meeting, parts), ANY_HAND)
        case ShapeIn(_, shapes):
            flags = np.zeros(GRID, np.bool_)
            flags[:, [SHAPE_NUMBERS[shape] for shape in shapes]] = True
            return _on_grid(flags, lambda passes: passes)
    check_terms(condition, ())
    atom = cast(Within, condition)
    if test := HoldingTests().test_of_cards(atom):
        # A flag tells fewer holdings apart than the sum does. A test and its opposite share theirs.
        void = int(test.passes[0])
        tally = _tally({test.place[1]: test.passes != void})
        return frozenset([(_branch(tally, (void, 1 - void)), _EVERY_SQUARE)])
    return combine(partial(_is_within, atom.ranges), hand_value(atom.terms), NO_HAND)


@lru_cache(maxsize=256)
def hand_value(terms: Sum) -> HandValue:
    """The terms read one seat."""
    split = split_sum(of_tables(terms))
    grid = np.zeros(GRID, np.int64) + sum(split.by_shape.values())
    addends = split.tally.addends if split.tally else ()
    points = [each for each in addends if each.table == points_table()]
    if len(points) == len(Suit) and len({each.times for each in points}) == 1:
        grid += split.times * points[0].times * np.arange(GRID[0])[:, None]
        addends = tuple(each for each in addends if each not in points)
    by_suit: dict[Suit, Any] = defaultdict(int)
    for each in addends:
        by_suit[each.suit] += each.times * each.table.values
    least = sum(int(values.min()) for values in by_suit.values())
    most = sum(int(values.max()) for values in by_suit.values())
    check(most - least, MOST_TALLY_VALUES, "values of one sum")
    tally, totals = _tally(by_suit), range(least, most + 1)
    plain = _on_grid(grid, lambda base: _branch(tally, tuple(base + split.times * each for each in totals)))
    nested = ((times, _nested(term)) for times, term in terms if isinstance(term, NestedTerm))
    return weighted_sum([(1, plain), *nested])


@cache
def points_table() -> HoldingTable:
    return table_of(HoldingTerm(Seat.NORTH, Suit.SPADES, "hcp", high_card_points))


def flags_of(squares: int) -> Flags:
    """By points and shape."""
    packed = np.frombuffer(squares.to_bytes(GRID[0] * GRID[1] // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(np.bool_).reshape(GRID)


def _on_grid(values: Ints | Flags, verdict: Callable[[int], Verdict]) -> HandValue:
    distinct = np.unique(values).tolist()
    check(len(distinct), MOST_TALLY_VALUES, "values of one sum")
    return frozenset(
        (verdict(int(value)), int.from_bytes(np.packbits(values == value, bitorder="little"), "little"))
        for value in distinct
    )


def _tally(by_suit: dict[Suit, Any]) -> HandTally:
    values = (np.asarray(by_suit.get(suit, 0 * HOLDINGS), np.int64) for suit in Suit)
    tables = tuple(table_with(each - each.min()) for each in values)
    # The tallies of one suit come together, which keeps a diagram over "in any suit" small.
    return HandTally(" ".join([str(sorted(by_suit)), *(table.name for table in tables)]), tables)


def _nested(term: NestedTerm) -> HandValue:
    def value(number: Linear) -> HandValue:
        return weighted_sum([(1, hand_value(number.terms))], number.constant)

    if isinstance(term, ArithmeticTerm):
        operation = OPERATIONS[term.operator]
        return reduce(
            partial(combine, lambda one, other: int(operation(np.array(one), np.array(other)))),
            map(value, term.operands),
        )
    holds = hands_meeting(term.test)
    arms = (holds, term.yes), (without(ANY_HAND, holds), term.no)
    return weighted_sum((1, combine(operator.mul, where, value(arm))) for where, arm in arms)


def _size(verdict: Verdict) -> int:
    return verdict.size if isinstance(verdict, Branch) else 1


def _and_not(one: int, other: int) -> int:
    return 0 if other else one


def _is_within(ranges: WholeRanges, value: int, _: int) -> int:
    return int(contains(ranges, value))


@lru_cache(maxsize=1 << 17)
def _applied(operation: Operation, one: Verdict, other: Verdict) -> Verdict:
    branches = [each for each in (one, other) if isinstance(each, Branch)]
    if not branches:
        return operation(cast(int, one), cast(int, other))
    first = min(branches, key=lambda each: each.tally.name)
    ones, others = (
        each.children
        if isinstance(each, Branch) and each.tally.name == first.tally.name
        else [each] * len(first.children)
        for each in (one, other)
    )
    return _branch(first.tally, tuple(map(partial(_applied, operation), ones, others)))


@lru_cache(maxsize=1 << 17)
def _branch(tally: HandTally, children: tuple[Verdict, ...]) -> Verdict:
    """Equal branches are one object while they are remembered, and only speed depends on that."""
    if len(set(children)) == 1:
        return children[0]
    branch = Branch(tally, children)
    check(len(branch.tallies), _MOST_TALLIES, "different sums")
    return branch
