"""From a comparison with fractions in it to ranges of whole numbers."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from dealprints.conditions.tree import UNBOUNDED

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
            inside = merged_ranges((ceil(low), floor(high)) for low, high in ends)
            return inside if self.operator == "=" else _complement(inside)
        bound, strict = ends[0][0], "=" not in self.operator
        if (">" in self.operator) == (unit > 0):
            return merged_ranges([(floor(bound) + 1 if strict else ceil(bound), UNBOUNDED)])
        return merged_ranges([(-UNBOUNDED, ceil(bound) - 1 if strict else floor(bound))])


def contains(ranges: WholeRanges, number: int) -> bool:
    return any(low <= number <= high for low, high in ranges)


def merged_ranges(ranges: Iterable[tuple[int, int]]) -> WholeRanges:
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
    return merged_ranges(zip(lows, highs, strict=True))
