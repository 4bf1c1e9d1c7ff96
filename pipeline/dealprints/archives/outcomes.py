"""Columns that follow from a record's own: how the bidding was opened, and the score."""

from functools import cache
from itertools import product

import polars as pl

from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat, Vulnerability, dealer_of, vulnerability_of
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.scoring import score

# Each with the columns that it is made from.
OUTCOMES = {
    "opening_bid": ("auction",),
    "opening_seat": ("auction", "dealer"),
    "opening_position": ("auction",),
    "score": ("contract", "declarer", "tricks", "vulnerable", "board"),
}
CONTRACTS = {
    f"{level}{strain.label}{'X' * doubled}": (level, strain, doubled)
    for level, strain, doubled in product(range(1, 8), Strain, range(3))
}
BOARD_CYCLE = range(16)  # by the remainder of a board's number
SEATS = [seat.letter for seat in Seat]
VULNERABILITIES = [side.label for side in Vulnerability]


@cache
def declarers_scores() -> list[int]:
    """For each of `CONTRACTS`, not vulnerable and then vulnerable, by the tricks taken."""
    return [
        score(level, strain, tricks, vulnerable, doubled)
        for (level, strain, doubled), vulnerable, tricks in product(
            CONTRACTS.values(), (False, True), range(14)
        )
    ]


def vulnerable_or_by_board() -> pl.Expr:
    return pl.col("vulnerable").fill_null(_by_board([vulnerability_of(n).label for n in BOARD_CYCLE]))


def dealer_or_by_board() -> pl.Expr:
    return pl.col("dealer").fill_null(_by_board([dealer_of(n).letter for n in BOARD_CYCLE]))


def _by_board(values: list[str]) -> pl.Expr:
    """Programs write board 0 for a deal that has no number."""
    return pl.lit(pl.Series(values)).gather(pl.when(pl.col("board") > 0).then(pl.col("board") % len(values)))


def outcome(name: str) -> pl.Expr:
    if name == "score":
        return _north_south_score().alias(name)
    calls = [pl.col("auction").list.get(turn, null_on_oob=True) for turn in range(4)]
    if name == "opening_bid":
        return pl.coalesce(pl.when(call != PASS).then(call) for call in calls).alias(name)
    passes = pl.coalesce(
        pl.when(call != PASS).then(pl.lit(turn, pl.Int32)) for turn, call in enumerate(calls)
    )
    if name == "opening_position":
        return (passes + 1).alias(name)
    return pl.lit(pl.Series(SEATS)).gather((place_in("dealer", SEATS) + passes) % 4).alias(name)


def _north_south_score() -> pl.Expr:
    side = place_in("declarer", SEATS) % 2
    vulnerable = place_in(vulnerable_or_by_board(), VULNERABILITIES) // (side + 1) % 2
    place = (place_in("contract", list(CONTRACTS)) * 2 + vulnerable) * 14 + pl.col("tricks")
    scores = pl.lit(pl.Series(declarers_scores(), dtype=pl.Int32)).gather(place) * (1 - 2 * side)
    return pl.when(pl.col("contract") == PASS).then(0).otherwise(scores)


def place_in(column: str | pl.Expr, values: list[str]) -> pl.Expr:
    column = pl.col(column) if isinstance(column, str) else column
    return column.cast(pl.Enum(values), strict=False).to_physical().cast(pl.Int32)
