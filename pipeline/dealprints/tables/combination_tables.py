"""The table of suit combinations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dealprints.tables.columns import DENOMINATOR, NUMERATOR, PROBABILITY, TRICKS
from dealprints.tables.declaration import Check, Column, Inputs, Parts, Table

if TYPE_CHECKING:
    import polars as pl

_PARTS = 4  # few, since each works out its own memo of the smaller positions


def _make_part(_: Inputs, parts: range) -> pl.DataFrame:
    import polars as pl

    from dealprints.combinations.catalogue import holdings, rows

    start, stop = (len(holdings()) * part // _PARTS for part in (parts.start, parts.stop))
    names = [column.name for column in SUIT_COMBINATIONS.columns]
    return pl.DataFrame(dict(zip(names, zip(*rows(holdings()[start:stop]), strict=True), strict=True)))


def _falls_with_tricks(frame: pl.DataFrame, _: int) -> bool:
    return bool(((frame["probability"].diff() <= 0) | (frame["tricks"] == 1)).all())


SUIT_COMBINATIONS = Table(
    name="suit_combinations",
    meaning="The best chance of at least so many `tricks` from one suit against the best defence, and the "
    "line that gives it, for every pair of holdings in which the ace to the eight are named. Each defender "
    "has 13 vacant places.",
    columns=(
        Column(
            "north_holding",
            "text",
            "The longer holding or, of two as long, the one with the highest card: AQ8xx.",
        ),
        Column(
            "south_holding", "text", "The other holding. An x is one of the lowest cards, and - is a void."
        ),
        Column("cards", "int32", "How many cards of the suit the two hands hold together."),
        TRICKS,
        NUMERATOR,
        DENOMINATOR,
        PROBABILITY,
        Column("lead", "text", "A best first card and its hand. Null if no line makes it.", nullable=True),
        Column(
            "line",
            "text",
            "A best line: a sentence, and under it an indented list of cases. Null if no line makes it.",
            nullable=True,
        ),
    ),
    make=None,
    parts=Parts(_make_part, count=_PARTS),
    key=("north_holding", "south_holding", "tricks"),
    checks=(Check("more tricks are never likelier", _falls_with_tricks),),
    code=("combinations",),
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (SUIT_COMBINATIONS,)
