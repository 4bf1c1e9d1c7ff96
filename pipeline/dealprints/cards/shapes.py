"""A hand's lengths in the four suits."""

from functools import cache
from math import comb, prod
from typing import NamedTuple

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, counted, quoted

LENGTH_DIGITS = "0123456789ABCDEF"
LENGTH_NAMES = {name: length for length in range(14) for name in (str(length), LENGTH_DIGITS[length])}

# Patterns: lengths in falling order.
BALANCED = frozenset({(4, 3, 3, 3), (4, 4, 3, 2), (5, 3, 3, 2)})
SEMIBALANCED = BALANCED | {(5, 4, 2, 2), (6, 3, 2, 2)}


class Shape(NamedTuple):
    """The lengths in spades, hearts, diamonds and clubs. As text, lengths 10 to 13 are A to D."""

    spades: int
    hearts: int
    diamonds: int
    clubs: int

    @classmethod
    def parse(cls, text: str) -> "Shape":
        """From `5431`, `5-4-3-1` or `5=4=3=1`, always in the order of the suits."""
        word = compact(text)
        parts = word.replace("=", "-").split("-") if "-" in word or "=" in word else list(word)
        if len(parts) != 4 or not all(part in LENGTH_NAMES for part in parts):
            raise InputError(f"{quoted(text)} is not a shape: give four lengths, such as 5431")
        shape = cls(*(LENGTH_NAMES[part] for part in parts))
        if sum(shape) != 13:
            raise InputError(f"the shape {quoted(text)} has {counted(sum(shape), 'card')}, not 13")
        return shape

    def __str__(self) -> str:
        return "".join(LENGTH_DIGITS[length] for length in self)

    @property
    def pattern(self) -> "Shape":
        """The same lengths in falling order."""
        return Shape(*sorted(self, reverse=True))

    @property
    def hands(self) -> int:
        """How many hands have this shape."""
        return prod(comb(sum(self), length) for length in self)

    @property
    def freakness(self) -> int:
        """1 for each card over four or under three in a suit; 2 more for a void, else 1 for a singleton."""
        return sum(max(length - 4, 3 - length, 0) for length in self) + max(2 - min(self), 0)


@cache
def all_shapes(ranks: int = 13) -> tuple[Shape, ...]:
    """Every shape, in ascending order."""
    return tuple(
        Shape(spades, hearts, diamonds, ranks - spades - hearts - diamonds)
        for spades in range(ranks + 1)
        for hearts in range(ranks + 1 - spades)
        for diamonds in range(ranks + 1 - spades - hearts)
    )
