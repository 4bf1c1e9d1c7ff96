"""From sums of terms with fractions in them, and their comparisons, to conditions in whole numbers."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import ceil, floor, gcd, lcm
from typing import NamedTuple

from dealprints.cards.holdings import Suit
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    AuctionTerm,
    Condition,
    FitTerm,
    HoldingTerm,
    ShapeTerm,
    Sum,
    Term,
    Within,
)

WholeRanges = tuple[tuple[int, int], ...]


class Range(NamedTuple):
    low: Fraction
    high: Fraction


class Target(NamedTuple):
    """What a number is asked: to be in the ranges or not, or on one side of the only number in them."""

    operator: str
    ranges: tuple[Range, ...]

    def less(self, amount: Fraction | int) -> "Target":
        return Target(self.operator, tuple(Range(low - amount, high - amount) for low, high in self.ranges))

    def whole(self, unit: Fraction = Fraction(1)) -> WholeRanges:
        """The whole numbers that meet the target when multiplied by `unit`, as ranges in rising order."""
        ends = [sorted((low / unit, high / unit)) for low, high in self.ranges]
        if self.operator in ("=", "<>"):
            inside = _merged((ceil(low), floor(high)) for low, high in ends)
            return inside if self.operator == "=" else _complement(inside)
        bound, strict = ends[0][0], "=" not in self.operator
        if (">" in self.operator) == (unit > 0):
            return _merged([(floor(bound) + 1 if strict else ceil(bound), UNBOUNDED)])
        return _merged([(-UNBOUNDED, ceil(bound) - 1 if strict else floor(bound))])


def contains(ranges: WholeRanges, number: int) -> bool:
    return any(low <= number <= high for low, high in ranges)


def _merged(ranges: Iterable[tuple[int, int]]) -> WholeRanges:
    merged: list[tuple[int, int]] = []
    for low, high in sorted((max(low, -UNBOUNDED), min(high, UNBOUNDED)) for low, high in ranges):
        if low > high:
            continue
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return tuple(merged)


def _complement(ranges: WholeRanges) -> WholeRanges:
    lows = [-UNBOUNDED, *(high + 1 for _, high in ranges)]
    highs = [*(low - 1 for low, _ in ranges), UNBOUNDED]
    return _merged(zip(lows, highs, strict=True))


def whole_sum(factors: Mapping[Term, Fraction]) -> tuple[Fraction, Sum]:
    """A unit, and the sum with the smallest whole coefficients that it multiplies.

    Terms come in one order and the first is positive, so that equal quantities give equal sums.
    """
    terms = sorted((term for term in factors if factors[term]), key=_order)
    if not terms:
        return Fraction(1), ()
    distinct = {factors[term] for term in terms}
    unit = Fraction(
        gcd(*(each.numerator for each in distinct)), lcm(*(each.denominator for each in distinct))
    )
    unit = unit if factors[terms[0]] > 0 else -unit
    whole = {factor: int(factor / unit) for factor in distinct}
    return unit, tuple((whole[factors[term]], term) for term in terms)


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


def within(factors: Mapping[Term, Fraction], target: Target) -> Condition:
    unit, terms = whole_sum(factors)
    ranges = target.whole(unit)
    if not terms or ranges in ((), ((-UNBOUNDED, UNBOUNDED),)):
        return ALWAYS if contains(ranges, 0) else NEVER
    return Within(terms, ranges)
