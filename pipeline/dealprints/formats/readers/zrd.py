"""Richard Pavlicek's `.zrd`: 23 bytes for each solved deal, read as one little-endian number.

Two bits a card give its owner, from the spade ace down to the club two. Then four bits a result give the
tricks in notrump, spades, hearts, diamonds and clubs. Seats are counted from West.
"""

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import WHOLE_SUIT
from dealprints.formats.bulk import are_whole

RECORD_BYTES = 23
HEAD_BYTES = 16 * RECORD_BYTES  # enough to know the format by
_CARD_BYTES = 13


def decode(data: bytes) -> tuple[Holdings, NDArray[np.int8]]:
    """Holdings by [deal, seat, suit] and tricks by [deal, declarer, strain], of the whole records in `data`.

    They are indexed by `Seat`, `Suit` and `Strain`. Nothing is checked: a deal may not be whole.
    """
    count = len(data) // RECORD_BYTES
    records = np.frombuffer(data, np.uint8, count * RECORD_BYTES).reshape(count, RECORD_BYTES)
    bits = np.unpackbits(records[:, :_CARD_BYTES], axis=1, bitorder="little").reshape(count, 4, 13, 2)
    ranks = np.zeros((2, count, 4, 16), np.uint8)
    ranks[..., :13] = bits[:, :, ::-1].transpose(3, 0, 1, 2)
    low, high = np.packbits(ranks, bitorder="little").view("<u2").reshape(2, count, 4)
    holdings = np.stack([low & ~high, high & ~low, low & high, (low | high) ^ WHOLE_SUIT], axis=1)
    results = records[:, _CARD_BYTES:]
    tricks = np.stack([results & 15, results >> 4], axis=2).reshape(count, 5, 4).view(np.int8)
    return holdings, np.roll(tricks, (-1, -1), axis=(1, 2)).transpose(0, 2, 1).copy()


def is_zrd(head: bytes) -> bool:
    """By a file's first bytes. Other bytes make a whole deal less than once in 300 records."""
    head = head[:HEAD_BYTES]
    if (
        len(head) < RECORD_BYTES
        or head.isascii()
        or (len(head) < 3 * RECORD_BYTES and len(head) % RECORD_BYTES)
    ):
        return False
    holdings, _ = decode(head)
    return bool(are_whole(holdings).mean() > 0.7)
