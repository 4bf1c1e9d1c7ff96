"""A specific dealprint's number and back, without listing the dealprints.

They are numbered from 1 in ascending order. So a number is 1 plus, for each seat from West, the ways
to finish the deal after giving that seat a smaller shape than it has.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from dealprints.cards.notation import Dealprint
from dealprints.cards.shapes import Shape
from dealprints.plumbing.errors import InputError

_DECK = (13, 13, 13, 13)


def total_dealprints() -> int:
    return _endings(_DECK)


def number_of(dealprint: Dealprint) -> int:
    number, undealt = 1, _DECK
    for shape in dealprint:
        number += sum(_endings_after(undealt, other) for other in _shapes_within(undealt) if other < shape)
        undealt = _without(undealt, shape)
    return number


def dealprint_of(number: int) -> Dealprint:
    if not 1 <= number <= total_dealprints():
        raise InputError(f"no dealprint has that number: they run from 1 to {total_dealprints():,}")
    earlier, undealt, shapes = number - 1, _DECK, []
    while any(undealt):
        for shape in _shapes_within(undealt):
            if earlier < (endings := _endings_after(undealt, shape)):
                break
            earlier -= endings
        shapes.append(shape)
        undealt = _without(undealt, shape)
    return Dealprint(*shapes)


def _endings_after(undealt: Sequence[int], shape: Shape) -> int:
    """The ways to give the later seats their shapes, once the next seat has taken this one."""
    return _endings(tuple(sorted(_without(undealt, shape))))  # the count ignores the order of the suits


@cache
def _endings(undealt: tuple[int, ...]) -> int:
    if sum(undealt) <= 13:
        return 1
    if sum(undealt) == 26:  # the next hand forces the last
        spades, hearts, diamonds, clubs = undealt
        return sum(
            _pairs(spades, hearts, majors) * _pairs(diamonds, clubs, 13 - majors) for majors in range(14)
        )
    return sum(_endings_after(undealt, shape) for shape in _shapes_within(undealt))


def _pairs(first: int, second: int, cards: int) -> int:
    """The pairs of lengths, within these two limits, that add up to so many cards."""
    return max(min(first, cards) - max(cards - second, 0) + 1, 0)


def _shapes_within(undealt: Sequence[int]) -> Iterator[Shape]:
    """The shapes that can be taken from these cards, in ascending order."""
    for spades in range(undealt[0] + 1):
        for hearts in range(min(undealt[1], 13 - spades) + 1):
            minors = 13 - spades - hearts
            for diamonds in range(max(minors - undealt[3], 0), min(undealt[2], minors) + 1):
                yield Shape(spades, hearts, diamonds, minors - diamonds)


def _without(undealt: Sequence[int], shape: Shape) -> tuple[int, int, int, int]:
    return undealt[0] - shape[0], undealt[1] - shape[1], undealt[2] - shape[2], undealt[3] - shape[3]
