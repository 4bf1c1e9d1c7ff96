"""The table of suit combinations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dealprints.tables.columns import DENOMINATOR, NUMERATOR, PROBABILITY, TRICKS
from dealprints.tables.declaration import Check, Column, Inputs, Parts, Rows, Table

if TYPE_CHECKING:
    import polars as pl

_PARTS = 4  # few, since each works out its own memo of the smaller positions


def _make_part(_: Inputs, parts: range) -> Rows:
    from dealprints.combinations.catalogue import holdings, rows

    start, stop = (len(holdings()) * part // _PARTS for part in (parts.start, parts.stop))
    return rows(holdings()[start:stop])


def _falls_with_tricks(frame: pl.DataFrame, _: int) -> bool:
    return bool(((frame["probability"].diff() <= 0) | (frame["tricks"] == 1)).all())


SUIT_COMBINATIONS = Table(
    name="suit_combinations",
    meaning="The best chance of at least so many `tricks` from one suit against the best defence, for all "
    "holdings with the ace to the eight named. Each defender has 13 vacant places.",
    columns=(
        Column(
            "north_holding",
            "text",
            "The longer holding or, of two as long, the one with the highest card: AQ8xx.",
        ),
        Column(
            "south_holding", "text", "The other holding. An x is one of the lowest cards, and - is a void."
        ),
        Column("cards", "int32", "How many cards the two holdings have."),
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
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (SUIT_COMBINATIONS,)
