"""The kernel that reads stored deals back by the million."""

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

_NORTH, _COLON, _SPACE, _DOT = b"N: ."


@kernel
def scan_deals(text: NDArray[np.uint8], rank_bits: NDArray[np.uint16], holdings: NDArray[np.uint16]) -> None:
    """Each hand is 16 bytes, so any stray byte leaves it short of 13 cards, which the caller checks."""
    for deal in range(len(text)):
        for seat in range(4):
            start = 2 + 17 * seat
            if text[deal, 0] != _NORTH or text[deal, start - 1] != (_SPACE if seat else _COLON):
                continue
            hand, dots = np.uint64(0), 0
            for place in range(16):
                byte = text[deal, np.uint64(start + place)]
                hand |= np.uint64(rank_bits[byte]) << np.uint64(16 * dots & 63)
                dots += byte == _DOT
            if dots == 3:
                for suit in range(4):
                    holdings[deal, seat, suit] = hand >> np.uint64(16 * suit) & np.uint64(0xFFFF)
