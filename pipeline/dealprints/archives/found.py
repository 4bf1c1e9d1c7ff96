"""Records that a search found, and how they read from the seat that passed as South."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.chunks import Chunk, Rows
from dealprints.archives.outcomes import (
    SEATS,
    VULNERABILITIES,
    dealer_or_by_board,
    place_in,
    vulnerable_or_by_board,
)
from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import Condition, Grouping, ParTerm, contents, roots_of

Seats = NDArray[np.int8]  # for each record, the seat that passes as South, or -1

SOUTH_SEAT = "south_seat"
BOARD_FIELDS = ("dealer", "vulnerable")


@dataclass(frozen=True)
class Found:
    """Some rows of a chunk, each with the seat that passed as South."""

    chunk: Chunk
    rows: Rows
    seats: Seats


def turned(holdings: Holdings, records: pl.DataFrame, steps: int) -> tuple[Holdings, pl.DataFrame]:
    """The deals and records as they read once the seat so many places after South is called South."""
    if not steps:
        return holdings, records
    seats = {seat.after(steps).letter: seat.letter for seat in Seat}
    names = {seat.after(steps).name.lower(): seat.name.lower() for seat in Seat}
    sides = {"NS": "EW", "EW": "NS"} if steps % 2 else {"NS": "NS"}
    return np.roll(holdings, -steps, axis=1), records.rename(names, strict=False).with_columns(
        pl.col("^(dealer|declarer|opening_seat)$").replace(seats),
        pl.col("^vulnerable$").replace(sides),
        pl.col("^score$") * (-1) ** steps,
    )


def seat_column(seats: Seats) -> pl.Series:
    return pl.Series(SOUTH_SEAT, SEATS).gather(seats)


def board_codes(records: pl.DataFrame) -> dict[str, Any]:
    """The arguments `dealers` and `vulnerabilities`, with -1 for unknown; none if the records lack them."""
    if not set(BOARD_FIELDS) <= set(records.columns):
        return {}
    codes = records.select(place_in("dealer", SEATS), place_in("vulnerable", VULNERABILITIES))
    dealers, vulnerabilities = (column.fill_null(-1).cast(pl.Int8).to_numpy() for column in codes)
    return {"dealers": dealers, "vulnerabilities": vulnerabilities}


def as_asked(asked: Condition | Grouping, records: pl.DataFrame) -> pl.DataFrame:
    """The records as a question reads them. For par, a board's number stands for what it does not state."""
    return (
        records.with_columns(dealer_or_by_board(), vulnerable_or_by_board()) if asks_par(asked) else records
    )


def asks_par(asked: Condition | Grouping) -> bool:
    return any(isinstance(part, ParTerm) for part in contents(*roots_of(asked)))


def scoring_codes(records: pl.DataFrame) -> dict[str, Any]:
    """As `board_codes`, but what a record does not state is taken from its `board`."""
    return board_codes(records.select(dealer_or_by_board(), vulnerable_or_by_board()))
