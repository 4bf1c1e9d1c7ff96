"""How a bidding system starts the auction on dealt boards."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.bidding.system import System
from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import CALLS, PASS
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing
from dealprints.formats.bulk import Boards


def first_calls(system: System, boards: Boards) -> pl.Series:
    """The column `auction`: any passes, the opening, the next call and, if that is a pass, the response."""
    rows = np.arange(len(boards))

    def hands(turns: int | NDArray[np.intp]) -> Holdings:
        """Deals in which every seat has the hand of the player so many turns after the dealer."""
        return np.repeat(boards.holdings[rows, (boards.dealers + turns) % 4][:, None], 4, axis=1)

    would_open = np.array([_calls(system, "opening", None, hands(turn)) for turn in range(4)])
    passes = (would_open != PASS).argmax(axis=0)
    openings = would_open[passes, rows]
    answers = {"overcall": hands(passes + 1), "response": hands(passes + 2)}
    auctions = [[PASS] * 4] * len(boards)
    for opening in set(openings) - {PASS}:
        some = np.flatnonzero(openings == opening)
        calls = (_calls(system, section, opening, deals[some]) for section, deals in answers.items())
        for row, overcall, response in zip(some, *calls, strict=True):
            auctions[row] = [PASS] * passes[row] + [opening, overcall] + [response] * (overcall == PASS)
    return pl.Series("auction", auctions, pl.List(pl.String))


def _calls(system: System, section: str, over: str | None, deals: Holdings) -> NDArray[np.object_]:
    calls = np.full(len(deals), PASS, object)
    for call in set(system.possible(section, over)).intersection(CALLS) - {PASS}:
        calls[passing(system.called(section, over, Seat.SOUTH, [call]), deals)] = call
    return calls
