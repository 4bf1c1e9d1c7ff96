"""The bodies of Parquet's data pages, before compression."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import int64, uint64
from numpy.typing import NDArray

from dealprints.dataset.encoders.parquet.thrift import varint
from dealprints.plumbing.jit import kernel

Bytes = NDArray[np.uint8]

_BLOCK, _MINIBLOCK = 128, 32
_SHORTEST_WORTHWHILE_RUN = 64


def delta_packed(values: NDArray[np.int32]) -> Bytes:
    """DELTA_BINARY_PACKED, for values that are not negative."""
    header = b"".join(map(varint, (_BLOCK, _BLOCK // _MINIBLOCK, len(values), 2 * int(values[0]))))
    out = np.empty(len(header) + (len(values) // _BLOCK + 1) * (4 * _BLOCK + 16), np.uint8)
    out[: len(header)] = list(header)
    return out[: _fill_blocks(values, np.empty(_BLOCK, np.int32), out, len(header))]


def small_codes(codes: Bytes) -> Bytes:
    """RLE_DICTIONARY, for codes below 16: as runs if they are long, else two to a byte."""
    runs = _count_runs(codes)
    if runs * _SHORTEST_WORTHWHILE_RUN <= len(codes):
        out = np.full(1 + 6 * runs, 4, np.uint8)
        return out[: _fill_runs(codes, out, 1)]
    out, packed = _bit_packed_run(len(codes), 4)
    _fill_halves(codes, packed)
    return out


def wide_codes(codes: NDArray[np.uint16], renumbered: NDArray[np.uint16]) -> Bytes:
    """RLE_DICTIONARY, of `renumbered[codes]`. Two whole bytes each compress better than the fewest bits."""
    out, packed = _bit_packed_run(len(codes), 16)
    _fill_pairs(codes, renumbered, packed)
    return out


def _bit_packed_run(count: int, width: int) -> tuple[Bytes, Bytes]:
    """A page of one bit-packed run, and the part of it that the values are to fill."""
    groups = -(-count // 8)
    header = bytes([width]) + varint(groups << 1 | 1)
    out = np.zeros(len(header) + groups * width, np.uint8)
    out[: len(header)] = list(header)
    return out, out[len(header) :]


@kernel
def _put_varint(number: int, out: Bytes, end: int) -> int:
    while number > 127:
        out[end] = number & 127 | 128
        number >>= 7
        end += 1
    out[end] = number
    return end + 1


@kernel
def _fill_blocks(values: NDArray[np.int32], deltas: NDArray[np.int32], out: Bytes, end: int) -> int:
    """A block is its least delta, each miniblock's width in bits, and then each delta's excess, packed."""
    for start in range(0, len(values) - 1, _BLOCK):
        count, least = min(_BLOCK, len(values) - 1 - start), np.int32(2**31 - 1)
        for place in range(count):
            deltas[place] = values[uint64(start + place + 1)] - values[uint64(start + place)]
            least = min(least, deltas[place])
        for place in range(count, _BLOCK):
            deltas[place] = least
        widths = _put_varint(int(int64(least) << 1 ^ int64(least) >> 63), out, end)
        end = widths + _BLOCK // _MINIBLOCK
        for mini in range(_BLOCK // _MINIBLOCK):
            first, bits = uint64(mini * _MINIBLOCK), np.uint32(0)
            for place in range(_MINIBLOCK):
                bits = np.uint32(bits | np.uint32(deltas[first + uint64(place)] - least))
            width = 32 - int64(leading_zeros(bits))
            out[widths + mini] = width
            if width <= 8:  # eight deltas then fit in a word, and fill `width` bytes of it
                for eight in range(_MINIBLOCK // 8 if width else 0):
                    word = uint64(0)
                    for place in range(8):
                        excess = np.uint32(deltas[first + uint64(8 * eight + place)] - least)
                        word |= uint64(excess) << uint64(place * width & 63)
                    for byte in range(8):
                        out[uint64(end + byte)] = word >> uint64(8 * byte)
                    end += int(width)
                continue
            pending, filled = uint64(0), int64(0)
            for place in range(_MINIBLOCK):
                pending |= uint64(np.uint32(deltas[first + uint64(place)] - least)) << uint64(filled)
                filled += width
                # Four bytes are always stored, and kept once they are full: this needs no branch.
                for byte in range(4):
                    out[uint64(end + byte)] = pending >> uint64(8 * byte)
                pending >>= uint64(filled & 32)
                end += int(filled & 32) >> 3
                filled &= 31
    return end


@kernel
def _count_runs(codes: Bytes) -> int:
    runs = np.int32(1)
    for row in range(len(codes) - 1):
        runs = np.int32(runs + (codes[row] != codes[row + 1]))
    return int(runs)


@kernel
def _fill_runs(codes: Bytes, out: Bytes, end: int) -> int:
    start = 0
    while start < len(codes):
        code, stop = codes[start], start + 1
        while stop + 32 <= len(codes):  # by strides, which compile to vector comparisons
            differences = np.uint8(0)
            for step in range(32):
                differences = np.uint8(differences | codes[uint64(stop + step)] ^ code)
            if differences:
                break
            stop += 32
        while stop < len(codes) and codes[uint64(stop)] == code:
            stop += 1
        end = _put_varint(stop - start << 1, out, end)
        out[end] = code
        start, end = stop, end + 1
    return end


@kernel
def _fill_halves(codes: Bytes, out: Bytes) -> None:
    for place in range(len(codes) // 2):
        out[place] = codes[uint64(2 * place)] | codes[uint64(2 * place + 1)] << 4
    if len(codes) % 2:
        out[len(codes) // 2] = codes[-1]


@kernel
def _fill_pairs(codes: NDArray[np.uint16], renumbered: NDArray[np.uint16], out: Bytes) -> None:
    for row in range(len(codes)):
        code = renumbered[codes[row]]
        out[uint64(2 * row)], out[uint64(2 * row + 1)] = code & 255, code >> 8
