"""What an auction says about the contract. Calls are in their standard spelling."""

from collections.abc import Sequence
from typing import NamedTuple

from dealprints.cards.calls import DOUBLE, PASS, REDOUBLE

_DOUBLINGS = (DOUBLE, REDOUBLE)


class Settled(NamedTuple):
    contract: str
    turn: int | None  # the declarer, in places after the dealer; None when passed out


def is_finished(calls: Sequence[str]) -> bool:
    return len(calls) > 3 and calls[-1] == calls[-2] == calls[-3] == PASS


def settled(calls: Sequence[str]) -> Settled | None:
    """The contract and declarer, if the auction is finished."""
    if not is_finished(calls):
        return None
    doubling = ""
    for last in range(len(calls) - 4, -1, -1):
        bid = calls[last]
        if bid in _DOUBLINGS:
            doubling = doubling or bid
        elif bid != PASS:
            first = last % 2
            while calls[first][1:] != bid[1:]:  # the first of that side to name the strain
                first += 2
            return Settled(bid + doubling, first % 4)
    return None if doubling else Settled(PASS, None)
