"""The inner loops of the enumeration.

A shape is packed as four hexadecimal digits and a dealprint as sixteen, West's spades highest, so that
the numbers sort as the text does. Read as a 4 x 4 grid, a row is a hand and a column is a suit.
"""

import numpy as np
from numpy import int32, int64, uint64
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

Packed = NDArray[np.uint64]


@kernel
def fill_dealprints(wests: Packed, shapes: Packed, ranks: int, skip: int, out: Packed) -> int:
    """Fill `out` with these Wests' dealprints in order, after the first `skip`. Returns how many it met."""
    met = 0
    for west in wests:
        for north in shapes:
            spades, hearts = _left(west, north, ranks, 12), _left(west, north, ranks, 8)
            diamonds, clubs = _left(west, north, ranks, 4), _left(west, north, ranks, 0)
            if min(spades, hearts, diamonds, clubs) < 0:
                continue
            left = spades << 12 | hearts << 8 | diamonds << 4 | clubs
            pair = uint64(west << uint64(48) | north << uint64(32))
            for s in range(spades + 1):
                for h in range(min(hearts, ranks - s) + 1):
                    minors = ranks - s - h
                    for d in range(max(0, minors - clubs), min(diamonds, minors) + 1):
                        if met >= skip:
                            if met - skip == len(out):
                                return met
                            east = s << 12 | h << 8 | d << 4 | minors - d
                            out[uint64(met - skip)] = pair | uint64(east << 16 | left - east)
                        met += 1
    return met


@kernel
def _left(west: uint64, north: uint64, ranks: int, shift: int) -> int:
    """The cards of one suit that West and North leave."""
    return ranks - (int(int64(west)) >> shift & 15) - (int(int64(north)) >> shift & 15)


@kernel
def _transposed(grid: uint64) -> uint64:
    """Rows become columns: swap across the diagonal of each 2 x 2 block, then swap the blocks."""
    moved = (grid ^ grid >> uint64(12)) & uint64(0x0000F0F00000F0F0)
    grid ^= moved ^ moved << uint64(12)
    moved = (grid ^ grid >> uint64(24)) & uint64(0x00000000FF00FF00)
    return grid ^ moved ^ moved << uint64(24)


@kernel
def _turned(by_suit: uint64) -> uint64:
    """The table turned by one seat."""
    return by_suit << uint64(4) & uint64(0xFFF0FFF0FFF0FFF0) | by_suit >> uint64(12) & uint64(
        0x000F000F000F000F
    )


@kernel
def _sorted_suits(by_suit: uint64) -> uint64:
    """The greatest of the 24 orders of the suits, read by suit or by hand: the columns in falling order."""
    a, b = np.uint16(by_suit >> uint64(48)), np.uint16(by_suit >> uint64(32))
    c, d = np.uint16(by_suit >> uint64(16)), np.uint16(by_suit)
    a, b = max(a, b), min(a, b)
    c, d = max(c, d), min(c, d)
    a, c = max(a, c), min(a, c)
    b, d = max(b, d), min(b, d)
    b, c = max(b, c), min(b, c)
    return uint64(a) << uint64(48) | uint64(b) << uint64(32) | uint64(c) << uint64(16) | uint64(d)


@kernel
def fill_labels(dealprints: Packed, out: Packed) -> None:
    """The greatest member of each dealprint's class."""
    for row in range(len(dealprints)):
        by_suit, label = _transposed(dealprints[row]), uint64(0)
        for _ in range(4):
            label = max(label, _transposed(_sorted_suits(by_suit)))
            by_suit = _turned(by_suit)
        out[row] = label


@kernel
def describe_classes(labels: Packed, sizes: NDArray[np.int16], suitwise: Packed) -> None:
    """Each class's size, which is 96 over the symmetries that fix its label, and its suitwise label."""
    for row, label in enumerate(labels):
        by_suit, best, fixing_turns = _transposed(label), uint64(0), 0
        for _ in range(4):
            ordered = _sorted_suits(by_suit)
            member = _transposed(ordered)
            if member >> uint64(48) == label >> uint64(48):
                best = max(best, ordered)
            fixing_turns += member == label
            by_suit = _turned(by_suit)
        fixing_orders, equal_suits = 1, 1
        for shift in (0, 16, 32):
            same = (by_suit ^ by_suit >> uint64(16)) >> uint64(shift) & uint64(0xFFFF) == 0
            equal_suits = equal_suits + 1 if same else 1
            fixing_orders *= equal_suits
        sizes[row] = 96 // (fixing_turns * fixing_orders)
        suitwise[row] = _transposed(best)


@kernel
def _place(label: uint64, offsets: NDArray[np.uint32]) -> uint64:
    """A label's place among all triples of a pattern and two shapes. Three digits tell a shape."""
    first, second = offsets[0, label >> uint64(52)], offsets[1, label >> uint64(36) & uint64(0xFFF)]
    return uint64(first + second + offsets[2, label >> uint64(20) & uint64(0xFFF)])


@kernel
def fill_index(labels: Packed, offsets: NDArray[np.uint32], index: Packed) -> None:
    """A word for every 32 places: a bit for each label, and above those the count of earlier labels."""
    for earlier, label in enumerate(labels):
        place = _place(label, offsets)
        word = index[place >> uint64(5)] or uint64(earlier) << uint64(32)
        index[place >> uint64(5)] = word | uint64(1) << (place & uint64(31))


@kernel
def fill_ids(labels: Packed, offsets: NDArray[np.uint32], index: Packed, out: NDArray[np.int32]) -> None:
    """Each label's number, from 1, without a search or a branch."""
    for row in range(len(labels)):
        place = _place(labels[row], offsets)
        word = index[place >> uint64(5)]
        up_to_here = word & (uint64(2) << (place & uint64(31))) - uint64(1)
        out[row] = int32((word >> uint64(32)) + _bits_set(up_to_here))


@kernel
def _bits_set(word: uint64) -> uint64:
    """LLVM knows this idiom, and emits one instruction for it."""
    word -= word >> uint64(1) & uint64(0x5555555555555555)
    word = (word & uint64(0x3333333333333333)) + (word >> uint64(2) & uint64(0x3333333333333333))
    word = word + (word >> uint64(4)) & uint64(0x0F0F0F0F0F0F0F0F)
    return word * uint64(0x0101010101010101) >> uint64(56)


@kernel
def fill_codes(
    ids: NDArray[np.int32],
    class_codes: NDArray[np.uint16],
    out: NDArray[np.uint16],
    counts: NDArray[np.int64],
) -> None:
    """The code of each row's class, and how often each code comes."""
    for row in range(len(ids)):
        out[row] = class_codes[np.uint32(ids[row] - 1)]
    for code in out:
        counts[code] += 1
