"""Specific dealprints, their text and their generic classes."""

from itertools import permutations
from math import prod
from typing import NamedTuple

from dealprints.cards.counts import multinomial
from dealprints.cards.shapes import Shape
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted


class Dealprint(NamedTuple):
    """The four shapes of a deal, written from West: `4531-3244-4306-2362`. They sort as their text does."""

    west: Shape
    north: Shape
    east: Shape
    south: Shape

    @classmethod
    def parse(cls, text: str) -> "Dealprint":
        """From the four shapes, with or without hyphens."""
        digits = compact(text).replace("-", "")
        if len(digits) != 16:
            raise InputError(f"{quoted(text)} is not a dealprint such as 4531-3244-4306-2362")
        dealprint = cls(*(Shape.parse(digits[start : start + 4]) for start in range(0, 16, 4)))
        for suit, lengths in zip(Shape._fields, zip(*dealprint, strict=True), strict=True):
            if sum(lengths) != 13:
                raise InputError(f"the dealprint {quoted(text)} has {sum(lengths)} {suit}, not 13")
        return dealprint

    def __str__(self) -> str:
        return "-".join(map(str, self))

    @property
    def matrix(self) -> str:
        """The text without South and clubs, which are forced."""
        return "-".join(str(shape)[:3] for shape in self[:3])

    @property
    def combinations(self) -> int:
        """How many deals have this dealprint."""
        return prod(multinomial(lengths) for lengths in zip(*self, strict=True))

    @property
    def generic(self) -> "Dealprint":
        """The label of this dealprint's class: its greatest member."""
        return max(class_members(self))


def class_members(dealprint: Dealprint) -> set[Dealprint]:
    """The dealprint under the 4 rotations of the table and the 24 orders of the suits; P is their number."""
    members: set[Dealprint] = set()
    for order in permutations(range(4)):
        shapes = [Shape(*(shape[suit] for suit in order)) for shape in dealprint]
        members.update(Dealprint(*shapes[turn:], *shapes[:turn]) for turn in range(4))
    return members
