"""Packed dealprints as lengths and as text."""

from functools import cache

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import uint64
from numpy.typing import NDArray

from dealprints.cards.shapes import LENGTH_DIGITS
from dealprints.enumeration.kernels import Packed
from dealprints.plumbing.jit import kernel

Bytes = NDArray[np.uint8]

TEXT_LENGTH = 19
_HYPHEN = ord("-")


def text_of(dealprint: int) -> str:
    digits = f"{dealprint:016X}"
    return "-".join(digits[start : start + 4] for start in range(0, 16, 4))


def lengths_of(dealprints: Packed) -> Bytes:
    """The 16 lengths in the order of the text, each to a row."""
    lengths = np.empty((16, len(dealprints)), np.uint8)
    _fill_lengths(dealprints, np.empty(len(dealprints), np.uint16), lengths)
    return lengths


def characters_of(dealprints: Packed) -> Bytes:
    """The text of each dealprint, to a row."""
    characters = np.empty(len(dealprints) * TEXT_LENGTH, np.uint8)
    _fill_endings(dealprints, np.zeros(len(dealprints), np.int32), _shape_texts(), characters)
    return characters.reshape(-1, TEXT_LENGTH)


def front_coded(dealprints: Packed) -> tuple[NDArray[np.int32], Bytes]:
    """How many characters each text shares with the one before it, and the rest of each, end to end."""
    shared = np.zeros(len(dealprints), np.int32)
    endings = np.empty(len(dealprints) * TEXT_LENGTH - _fill_shared(dealprints, shared), np.uint8)
    _fill_endings(dealprints, shared, _shape_texts(), endings)
    return shared, endings


@cache
def _shape_texts() -> NDArray[np.uint32]:
    """The four characters of each packed shape, the first in the lowest byte."""
    digits, shapes = np.array(list(LENGTH_DIGITS.encode()), np.uint32), np.arange(16**4)
    texts = [digits[shapes >> 4 * (3 - suit) & 15] << 8 * suit for suit in range(4)]
    return np.asarray(sum(texts), np.uint32)


@kernel
def _fill_lengths(dealprints: Packed, shapes: NDArray[np.uint16], out: Bytes) -> None:
    for hand in range(4):
        for row in range(len(shapes)):
            shapes[row] = dealprints[row] >> uint64(48 - 16 * hand)
        for suit in range(4):
            lengths = out[4 * hand + suit]
            for row in range(len(shapes)):
                lengths[row] = shapes[row] >> 12 - 4 * suit & 15


@kernel
def _fill_shared(dealprints: Packed, out: NDArray[np.int32]) -> int:
    total = 0
    for row in range(len(dealprints) - 1):
        digits = np.int64(leading_zeros(dealprints[row] ^ dealprints[row + 1] | uint64(1))) >> 2
        characters = digits + (digits >> 2)  # a hyphen follows every fourth digit
        out[row + 1] = characters
        total += int(characters)
    return total


@kernel
def _fill_endings(
    dealprints: Packed, shared: NDArray[np.int32], texts: NDArray[np.uint32], out: Bytes
) -> None:
    """Writes whole texts from the last to the first, so that each covers what the next one shares."""
    end = len(out)
    for row in range(len(dealprints) - 1, -1, -1):
        dealprint, start = dealprints[uint64(row)], uint64(end - TEXT_LENGTH)
        for hand in range(4):
            text = texts[dealprint >> uint64(48 - 16 * hand) & uint64(0xFFFF)]
            for suit in range(4):
                out[start + uint64(5 * hand + suit)] = text >> 8 * suit
            if hand < 3:
                out[start + uint64(5 * hand + 4)] = _HYPHEN
        end -= TEXT_LENGTH - shared[uint64(row)]
