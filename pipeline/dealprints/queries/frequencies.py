"""Counts that tables ask for: a system's openings, and the points of all four hands at once."""

from collections import Counter
from itertools import product

import numpy as np

from dealprints.bidding.system_file import load_system
from dealprints.cards.counts import multinomial
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import ALWAYS, CaseGrouping
from dealprints.counting.count import count_rows
from dealprints.counting.limits import TooCostly
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike


def deals_by_opening(name: PathLike) -> dict[str, int]:
    """The deals on which one seat would make each call, Pass included."""
    system = load_system(name)
    cases = system.cases("opening", Seat.SOUTH)
    try:
        counts = count_rows(ALWAYS, [CaseGrouping("opening", cases)])
    except TooCostly as refusal:
        raise InputError(f"{system.file}: the openings are too costly to count exactly: {refusal}") from None
    return {cases[case][0]: deals for (case,), deals in counts.items()}


def deals_by_points() -> dict[tuple[int, ...], int]:
    """The deals in which the four seats, in any fixed order, have these high-card points; sorted."""
    shares = np.array([share for share in product(range(5), repeat=4) if sum(share) == 4])
    ways = np.array([multinomial(share) for share in shares.tolist()])
    # A state packs each seat's points (a digit in base 41) and its number of honours (base 17).
    point_digits, honour_digits = 17**4 * 41 ** np.arange(3, -1, -1), 17 ** np.arange(4)
    states, weights = np.zeros(1, np.int64), np.ones(1, np.int64)
    for points in (1, 2, 3, 4):
        steps = shares @ (points * point_digits + honour_digits)
        states, places = np.unique(np.add.outer(states, steps).ravel(), return_inverse=True)
        weights = np.bincount(places, np.outer(weights, ways).ravel()).astype(np.int64)  # at most 4^16

    point_codes, honour_codes = np.divmod(states, 17**4)
    spot_ways = {code: _spot_ways(code) for code in np.unique(honour_codes).tolist()}
    deals: Counter[int] = Counter()
    for code, honours, weight in zip(
        point_codes.tolist(), honour_codes.tolist(), weights.tolist(), strict=True
    ):
        deals[code] += weight * spot_ways[honours]
    return {
        tuple(code // 41**seat % 41 for seat in (3, 2, 1, 0)): count for code, count in deals.items() if count
    }


def _spot_ways(honour_code: int) -> int:
    room = [13 - honour_code // 17**seat % 17 for seat in range(4)]
    return multinomial(room) if min(room) >= 0 else 0
