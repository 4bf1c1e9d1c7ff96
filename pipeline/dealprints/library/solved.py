"""The shipped library. A board's cards follow from its number, so the file holds only the tricks."""

from __future__ import annotations

from hashlib import shake_256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dealprints.plumbing.files import note_read, shipped

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from dealprints.cards.arrays import Holdings

_BYTES = 10  # of a board: four bits for each declarer from North and, within that, each `Strain`


class Solved(NamedTuple):
    holdings: Holdings
    tricks: NDArray[np.int8]  # by [deal, declarer, strain]


def shipped_file() -> Path:
    return shipped("data", "solved-tricks.bin")


def shipped_size() -> int:
    """The file is absent while `make library` makes it afresh."""
    return shipped_file().stat().st_size // _BYTES if shipped_file().exists() else 0


def shipped_deals(rows: range) -> Solved:
    """Those of these rows that the file has. Row 0 is board 1."""
    import numpy as np

    rows = range(rows.start, min(rows.stop, shipped_size()))
    packed = np.empty(0, np.uint8)
    if rows:
        note_read(shipped_file())
        packed = np.fromfile(shipped_file(), np.uint8, len(rows) * _BYTES, offset=rows.start * _BYTES)
    tricks = np.stack([packed >> 4, packed & 15], axis=1).astype(np.int8)
    return Solved(shuffled(rows), tricks.reshape(-1, 4, 5))


def packed(tricks: NDArray[np.int8]) -> bytes:
    """As the file has them."""
    first, second = tricks.reshape(-1, 2).astype("u1").T
    return bytes(first << 4 | second)


def shuffled(rows: range) -> Holdings:
    """Each card draws 64 bits from SHAKE-256 of the board's number. The lowest 13 go to North, and so on.

    So a board is the same in a library of any size, whatever becomes of our sampler.
    """
    import numpy as np

    bits = b"".join([shake_256(b"solved_deals %d" % (row + 1)).digest(52 * 8) for row in rows])
    draws = np.frombuffer(bits, ">u8").reshape(-1, 52).astype(np.uint64)  # the cards run from the spade two
    highest = np.sort(draws, axis=1)[:, 12::13]
    dealt = np.zeros((len(rows), 4, 4, 16), np.bool_)  # the cards of each seat and those before it
    dealt[..., :13] = (draws[:, np.newaxis] <= highest[..., np.newaxis]).reshape(-1, 4, 4, 13)
    so_far = np.packbits(dealt.ravel(), bitorder="little").view("<u2").reshape(-1, 4, 4)
    holdings: Holdings = np.diff(so_far, axis=1, prepend=np.uint16(0))
    return holdings
