"""Where a relay's auctions should end, for the least mean final bid, when there is room to spare.

This is Huffman's problem with letters of unequal cost and a limit on depth, so it takes an integer program.
Only the choice is made in floating point; the scheme that results is scored exactly.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from dealprints.plumbing.errors import DealprintsError

_TOTAL_WEIGHT = 1e6  # puts the rarest shapes above the solver's tolerance


def auctions_by_step(steps: int, weights: Sequence[int]) -> list[int]:
    """How many auctions end at each step, given their weights in falling order."""
    count, total = len(weights), sum(weights)
    shares = np.array([weight / total * _TOTAL_WEIGHT for weight in weights])
    # Three unknowns a step, as rows that pick them out: the auctions that have ended by then, the relays
    # that it can answer, and the weight of the hands that are still bidding after it.
    ended, relays, bidding = np.eye(3 * steps).reshape(3, steps, -1)
    ending = ended - np.eye(steps, k=-1) @ ended
    # A relay is open from the next step on, and each answer that ends no auction makes another.
    opened = np.eye(steps, k=-1) @ relays + np.eye(steps, k=-2) @ (relays - ending)
    constraints = [
        LinearConstraint(ending, lb=0),
        LinearConstraint(ending - relays, ub=0),
        LinearConstraint(relays - opened, ub=np.arange(steps) == 0),
        LinearConstraint(ended[-1], lb=count),
    ]
    # The weight left is convex in the number ended, so it is the greatest of these lines.
    left = np.cumsum(shares[::-1])[::-1]
    for share, first in zip(*np.unique(shares, return_index=True), strict=True):
        constraints.append(LinearConstraint(bidding + share * ended, lb=left[first] + share * first))
    result = milp(
        bidding.sum(axis=0),
        constraints=constraints,
        integrality=ended.sum(axis=0),
        bounds=Bounds(0, np.repeat([count, count, np.inf], steps)),
        options={"mip_rel_gap": 0},
    )
    if not result.success:
        raise DealprintsError(f"the final bids could not be chosen: {result.message}")
    return [round(number) for number in ending @ result.x]
