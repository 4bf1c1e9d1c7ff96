"""Exact combinatorics."""

from collections.abc import Iterable
from math import comb


def multinomial(parts: Iterable[int]) -> int:
    """The ways to cut distinct things into parts of these sizes."""
    ways, total = 1, 0
    for part in parts:
        total += part
        ways *= comb(total, part)
    return ways


def total_deals(ranks: int = 13) -> int:
    """All deals of a deck with this many cards in a suit: 52!/(13!)^4 for the full one."""
    return multinomial([ranks] * 4)


def total_hands(ranks: int = 13) -> int:
    return comb(4 * ranks, ranks)
