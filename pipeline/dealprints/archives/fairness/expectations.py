"""What fair dealing gives, exactly: the chance of each outcome, alone and for two of them in one deal."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import comb, prod
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.shapes import Shape, all_shapes

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Distribution(Generic[T]):
    """The chances of one hand's, side's or fit's outcome, and of the outcomes of two that share a deal."""

    single: Mapping[T, Fraction]
    joint: Mapping[tuple[T, T], Fraction] = field(default_factory=dict)

    @cached_property
    def joint_matrix(self) -> NDArray[np.float64]:
        """`joint`, with rows and columns in the order of `single`."""
        return np.array([[float(self.joint.get((a, b), 0)) for b in self.single] for a in self.single])

    def by(self, measure: Callable[[T], int]) -> "Distribution[int]":
        """The distribution of a number that follows from the outcome."""
        pairs: dict[tuple[int, int], Fraction] = {}
        for (first, second), chance in self.joint.items():
            key = measure(first), measure(second)
            pairs[key] = pairs.get(key, 0) + chance
        return _of_pairs(pairs)


@cache
def patterns(ranks: int = 13) -> Distribution[Shape]:
    """A hand's pattern. Any two seats have the same joint distribution, since the seats can be swapped."""
    shapes_like = Counter(shape.pattern for shape in all_shapes(ranks))
    ways: Counter[tuple[Shape, Shape]] = Counter()
    for second in all_shapes(ranks):
        pattern = second.pattern
        for first, shapes in shapes_like.items():
            from_the_rest = prod(comb(ranks - gone, held) for gone, held in zip(first, second, strict=True))
            ways[first, pattern] += shapes * first.hands * from_the_rest
    return _of_pairs(ways)


@cache
def points(cards: int) -> Distribution[int]:
    """The high-card points of 13 cards (a seat) or 26 (a side)."""
    ways: Counter[int] = Counter()
    for aces, kings, queens, jacks in product(range(5), repeat=4):
        honours = (aces, kings, queens, jacks)
        if sum(honours) <= cards:
            choices = prod(comb(4, held) for held in honours) * comb(36, cards - sum(honours))
            ways[4 * aces + 3 * kings + 2 * queens + jacks] += choices
    return Distribution({total: Fraction(ways[total], comb(52, cards)) for total in sorted(ways)})


@cache
def best_fits(ranks: int = 13) -> Distribution[int]:
    """A side's longest combined suit. The other side's is what the first one's shortest leaves."""
    ways: Counter[tuple[int, int]] = Counter()
    for lengths in product(range(ranks + 1), repeat=4):
        if sum(lengths) == 2 * ranks:
            ways[max(lengths), ranks - min(lengths)] += prod(comb(ranks, length) for length in lengths)
    return _of_pairs(ways)


@cache
def breaks(fit: int, ranks: int = 13) -> Distribution[int]:
    """The longer defender's length against a fit, and against two such fits of the same side.

    Given each side's 26 cards, the two sides' cards are split independently, so the breaks of fits
    on opposite sides are independent.
    """
    missing = ranks - fit
    ways: Counter[tuple[int, int]] = Counter()
    for first, second in product(range(missing + 1), repeat=2):
        if first + second <= ranks:
            others = comb(2 * ranks - 2 * missing, ranks - first - second)
            longer = max(first, missing - first), max(second, missing - second)
            ways[longer] += comb(missing, first) * comb(missing, second) * others
    return _of_pairs(ways)


def _of_pairs(weights: Mapping[tuple[T, T], int | Fraction]) -> Distribution[T]:
    total = sum(weights.values())
    joint = {pair: Fraction(weight) / total for pair, weight in sorted(weights.items()) if weight}
    single: dict[T, Fraction] = {}
    for (first, _), chance in joint.items():
        single[first] = single.get(first, 0) + chance
    return Distribution(single, joint)
