"""François Dellacherie's shapes, as DealerV2 and Dealer3 take them: `shape{north, 5+M4m(xx) - 5440}`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import permutations, product
from typing import NamedTuple

from dealprints.cards.holdings import Suit
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted
from dealprints.scripts.syntax import Chain, Name, Node, Number, Pattern

LETTERS = {
    **{suit.letter.lower(): (suit,) for suit in Suit},
    "M": (Suit.SPADES, Suit.HEARTS),
    "m": (Suit.DIAMONDS, Suit.CLUBS),
}

_LENGTH = r"([0-9x]|\[(?:[0-9](?:-[0-9])?)+\])([+-]?)([shdcMm]?)([+-]?)"
_PATTERN = re.compile(rf"(?P<placed>(?:{_LENGTH})*)(?:\((?P<free>(?:{_LENGTH})+)\))?")
# Only a sign between spaces joins two patterns: `5+4+xx` is one, and so is `xxxx:h+s>9`.
_JOINT = re.compile(r"\s+([+-])\s+(?=[0-9x(\[])")
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "and": lambda one, other: one and other, "or": lambda one, other: one or other,
}  # fmt: skip


class _Length(NamedTuple):
    allowed: frozenset[int]
    letter: str  # of `LETTERS`, or nothing


def read_shapes(text: str, parse: Callable[[str], Node]) -> Iterator[tuple[Pattern, frozenset[Shape]]]:
    """Each pattern of the list, with its shapes. `parse` reads a condition on the `LETTERS`."""
    pieces = _JOINT.split(text.strip())
    for sign, piece in zip(["+", *pieces[1::2]], pieces[::2], strict=True):
        pattern, colon, condition = piece.partition(":")
        test = parse(condition.replace(",", " and ")) if colon else None
        shapes = (
            shape
            for lengths, named in _placings(pattern.strip())
            for shape in all_shapes()
            if all(shape[suit] in allowed for suit, allowed in lengths.items())
            and (test is None or _value(test, {letter: shape[suit] for letter, suit in named.items()}))
        )
        yield Pattern(sign == "+", False, " ".join(piece.split())), frozenset(shapes)


def _placings(text: str) -> Iterator[tuple[dict[Suit, frozenset[int]], dict[str, Suit]]]:
    """Each way to give the lengths their suits, and the suit that each letter then stands for.

    Lengths with no letter take the suits that are left: in order, or if they are in brackets in any order.
    """
    found = _PATTERN.fullmatch(text)
    placed, free = (_lengths(found[part] or "" if found else "") for part in ("placed", "free"))
    if len(placed + free) != 4 or any(length.letter for length in free):
        raise InputError(f"{quoted(text)} is not a shape of four lengths")
    lettered = [length for length in placed if length.letter]
    in_order = [length for length in placed if not length.letter]
    ways = [way for way in product(*(LETTERS[each.letter] for each in lettered)) if len(set(way)) == len(way)]
    if not ways:
        raise InputError(f"{quoted(text)} names a suit twice")
    for suits, shuffled in product(ways, dict.fromkeys(permutations(free))):
        places = zip(
            (*suits, *(suit for suit in Suit if suit not in suits)),
            (*lettered, *in_order, *shuffled),
            strict=True,
        )
        named = {length.letter: suit for length, suit in zip(lettered, suits, strict=True)}
        yield (
            {suit: length.allowed for suit, length in places},
            named | {suit.letter.lower(): suit for suit in Suit},
        )


def _lengths(text: str) -> list[_Length]:
    lengths = []
    for digits, before, letter, after in re.findall(_LENGTH, text):
        ranges = [(int(low), int(high or low)) for low, high in re.findall(r"([0-9])(?:-([0-9]))?", digits)]
        allowed = (
            length
            for low, high in ranges or [(0, 13)]
            for length in range(
                0 if "-" in before + after else low, 14 if "+" in before + after else high + 1
            )
        )
        lengths.append(_Length(frozenset(allowed), letter))
    return lengths


def _value(node: Node, lengths: Mapping[str, int]) -> int:
    match node:
        case Number():
            return node.value
        case Name() if node.name in lengths:
            return lengths[node.name]
        case Name():
            raise InputError(f"the condition has {node.name}, which its shape does not give a suit")
        case Chain() if all(sign.text in _OPERATIONS for sign in node.operators):
            value, *others = (_value(operand, lengths) for operand in node.operands)
            for sign, other in zip(node.operators, others, strict=True):
                value = _OPERATIONS[sign.text](value, other)
            return value
    raise InputError(f"{quoted(node.text)} is more than sums, products and comparisons of lengths")
