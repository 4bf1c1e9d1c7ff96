"""The table of suit splits."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING

from dealprints.tables.columns import DENOMINATOR, NUMERATOR, PROBABILITY
from dealprints.tables.declaration import Check, Column, Inputs, Table

if TYPE_CHECKING:
    import polars as pl

_QUESTION = ("missing", "left_vacant", "right_vacant")


def _questions() -> list[tuple[int, int, int]]:
    everything = product(range(1, 14), range(14), range(14))
    return [(missing, left, right) for missing, left, right in everything if missing <= left + right]


def _make_suit_splits(_: Inputs) -> pl.DataFrame:
    import polars as pl

    from dealprints.splits.layouts import split

    rows = [
        (
            *(missing, left, right, layout.left, layout.right, layout.ways),
            *(*layout.probability.as_integer_ratio(), float(layout.probability)),
        )
        for missing, left, right in _questions()
        for layout in reversed(split(missing, vacant=(left, right)).layouts)
    ]
    return pl.DataFrame(rows, schema=[column.name for column in SUIT_SPLITS.columns], orient="row")


def _each_sums_to_one(frame: pl.DataFrame, _: int) -> bool:
    sums: defaultdict[tuple[int, ...], Fraction] = defaultdict(Fraction)
    for *question, numerator, denominator in frame.select(*_QUESTION, "numerator", "denominator").iter_rows():
        sums[tuple(question)] += Fraction(numerator, denominator)
    return sums == dict.fromkeys(_questions(), 1)


SUIT_SPLITS = Table(
    name="suit_splits",
    meaning="Each way that 1 to 13 missing cards can split between two hidden hands, given their number and "
    "the vacant places.",
    columns=(
        Column("missing", "int32", "How many cards of the suit are hidden."),
        Column("left_vacant", "int32", "The left hand's vacant places: its unknown cards."),
        Column("right_vacant", "int32", "The right hand's vacant places: its unknown cards."),
        Column("left_cards", "int32", "How many of the missing cards the left hand holds."),
        Column("right_cards", "int32", "How many of the missing cards the right hand holds."),
        Column("ways", "int32", "The ways to choose the left hand's cards from the missing ones."),
        NUMERATOR,
        DENOMINATOR,
        PROBABILITY,
    ),
    make=_make_suit_splits,
    key=(*_QUESTION, "left_cards"),
    checks=(
        Check(
            "for each number of cards and pair of places, the fractions sum to exactly 1", _each_sums_to_one
        ),
    ),
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (SUIT_SPLITS,)
