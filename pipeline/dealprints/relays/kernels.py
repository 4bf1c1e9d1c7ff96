"""The inner loops of `best-dialogue`.

A count of deals needs 96 bits, so it is two int64 limbs on the last axis: high * 2**LOW_BITS + low. Every
count is a sum over distinct pairs of shapes, fewer than 2**19, so neither limb overflows or needs a carry.
"""

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

LOW_BITS = 40

# A move is a cut's number, or one of these.
NO_CUT = -1  # every hand makes the cheapest bid
FEWER_STEPS = -2  # one step less does as well


@kernel
def add_doubtful_deals(
    lost: NDArray[np.int64],
    deals: NDArray[np.int64],
    south_in: NDArray[np.bool_],
    south_doubts: NDArray[np.bool_],
    north_doubts: NDArray[np.bool_],
    north_cell: NDArray[np.int64],
    north_halves: NDArray[np.int64],
) -> None:
    """Add to lost[South's box, North's box] the deals within both on which each hand doubts the fit.

    `deals` is by kinds of hands, `south_in` by own box and kind, and the doubts by kind and partner's box.
    """
    within = np.zeros((lost.shape[1], 2), np.int64)
    for box in range(lost.shape[0]):
        for south in range(deals.shape[0]):
            if not south_in[box, south]:
                continue
            for north in range(deals.shape[1]):
                within[north_cell[north], 0] = within[north_cell[north], 1] = 0
            for north in range(deals.shape[1]):
                if north_doubts[north, box]:
                    within[north_cell[north], 0] += deals[south, north, 0]
                    within[north_cell[north], 1] += deals[south, north, 1]
            for other in range(lost.shape[1]):  # smaller boxes come first
                one, two = north_halves[other, 0], north_halves[other, 1]
                if one:
                    within[other, 0] = within[one, 0] + within[two, 0]
                    within[other, 1] = within[one, 1] + within[two, 1]
                if south_doubts[south, other]:
                    lost[box, other, 0] += within[other, 0]
                    lost[box, other, 1] += within[other, 1]


@kernel
def find_best_moves(
    best: NDArray[np.int64],
    moves: NDArray[np.int8],
    places: NDArray[np.int64],
    lost: NDArray[np.int64],
    partner_lost: NDArray[np.int64],
    unsure: NDArray[np.int32],
    parts: NDArray[np.int64],
    stride: int,
) -> None:
    """Fill `best` with the least loss at each of `places`, given what each seat loses with a step less.

    A place is a pair of boxes, and moves by `stride` from one own box to the next. `unsure` maps a place to
    the one left when partner has set trumps. `parts` holds, for each box, both sides of each cut in turn.
    """
    for index in range(len(places)):
        place = places[index]
        box = place // stride % len(parts)
        empty = place - box * stride
        best_high, best_low = lost[place, 0], lost[place, 1]
        for move in range(NO_CUT, parts.shape[1]):
            cheap, rest = (box, 0) if move == NO_CUT else (parts[box, move], parts[box, move ^ 1])
            if move == NO_CUT or (cheap and rest):
                replied, kept = unsure[empty + cheap * stride], empty + rest * stride
                high, low = partner_lost[replied, 0] + lost[kept, 0], partner_lost[replied, 1] + lost[kept, 1]
                if high - best_high + ((low - best_low) >> LOW_BITS) < 0:
                    best_high, best_low, moves[place] = high, low, move
                    if not high | low:
                        break
        best[index, 0], best[index, 1] = best_high, best_low
