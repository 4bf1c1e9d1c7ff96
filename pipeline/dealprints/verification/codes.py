"""The verifier's own notation. Four lengths are one 16-bit code, a hexadecimal digit each.

A hand's code reads like its shape, spades first. A suit's code is its length in each seat, West first.
Four codes side by side make a 64-bit key, which sorts as the text of its digits does.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]

SEATS = ("west", "north", "east", "south")
SUITS = ("spades", "hearts", "diamonds", "clubs")
BIDS = [f"{level}{strain}" for level in range(1, 8) for strain in ("C", "D", "H", "S", "NT")]
POINTS = (4, 3, 2, 1)  # of the ace, king, queen and jack

ALL_CODES = np.arange(1 << 16, dtype=np.uint16)
LENGTHS = np.stack([ALL_CODES >> shift & 15 for shift in (12, 8, 4, 0)], axis=1).astype(np.int16)
# By code: a point for each card over four or under three in a suit, then 2 for a void or 1 for a singleton.
FREAKNESS = (np.maximum(LENGTHS - 4, 0) + np.maximum(3 - LENGTHS, 0)).sum(axis=1) + np.select(
    [(LENGTHS == 0).any(axis=1), (LENGTHS == 1).any(axis=1)], [2, 1]
)


def big(values: Array) -> pl.Series:
    return pl.Series(values).cast(pl.Int128)


def code_of(lengths: Sequence[Array]) -> Array:
    first, second, third, fourth = lengths
    code: Array = first << 12 | second << 8 | third << 4 | fourth
    return code


def key_of(codes: Sequence[Array]) -> Array:
    return np.stack(codes[::-1], axis=1).astype("<u2", copy=False).view("<u8")[:, 0]


def codes_of(keys: Array) -> list[Array]:
    return [(keys >> shift).astype(np.uint16) for shift in (48, 32, 16, 0)]


def transposed(codes: Sequence[Array]) -> list[Array]:
    """The suits' codes from the hands', or the hands' from the suits'."""
    return [code_of([code >> shift & 15 for code in codes]) for shift in (12, 8, 4, 0)]


def rotated(suits: Sequence[Array]) -> list[Array]:
    """The suits' codes once everyone has moved one seat."""
    return [suit << 4 | suit >> 12 for suit in suits]


def class_key(suits: Sequence[Array]) -> Array:
    """A key that just the members of one generic dealprint share: the greatest, read suit by suit."""
    greatest = np.zeros(len(suits[0]), np.uint64)
    for _ in SEATS:
        suits = rotated(suits)
        for high, low in ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2)):  # sorts any four values
            suits[high], suits[low] = np.maximum(suits[high], suits[low]), np.minimum(suits[high], suits[low])
        np.maximum(greatest, key_of(suits), out=greatest)
    return greatest


def characters(codes: Array) -> Array:
    """The four ASCII characters of each code."""
    return np.frombuffer(b"0123456789ABCDEF", np.uint8)[LENGTHS[codes]]
