"""The shapes of one hand and of a partnership, and the fits that they make."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate
from math import comb
from typing import TYPE_CHECKING, Any

from dealprints.cards.counts import multinomial, total_deals, total_hands
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.tables.declaration import (
    ALL_DEALS,
    ALL_HANDS,
    DEALS,
    HANDS,
    PROBABILITY,
    Column,
    Inputs,
    Table,
)
from dealprints.tables.shares import shares

if TYPE_CHECKING:
    import polars as pl

_SUITS = Shape._fields
_PARTNERS = ("north", "south")
_PATTERN = Column("pattern", "text", "The hand's lengths in falling order, as in 5431; 10 to 13 are A to D.")
_SHARE_OF_HANDS = Column("probability", "float64", "The row's share of all hands, from 0 to 1.")


def _shapes(inputs: Inputs) -> dict[str, list[Any]]:
    shapes = all_shapes(inputs.ranks)
    hands = [shape.hands for shape in shapes]
    return {
        "shape": [str(shape) for shape in shapes],
        "pattern": [str(shape.pattern) for shape in shapes],
        **{suit: [getattr(shape, suit) for shape in shapes] for suit in _SUITS},
        "hands": hands,
        "probability": shares(hands, total_hands(inputs.ranks)),
    }


def _patterns(inputs: Inputs) -> dict[str, list[Any]]:
    variants = Counter(shape.pattern for shape in all_shapes(inputs.ranks))
    patterns = sorted(variants, key=lambda pattern: (-pattern.hands, pattern))
    hands = [pattern.hands * variants[pattern] for pattern in patterns]
    return {
        "pattern": [str(pattern) for pattern in patterns],
        "variants": [variants[pattern] for pattern in patterns],
        "hands": hands,
        "probability": shares(hands, total_hands(inputs.ranks)),
        "probability_per_variant": shares((each.hands for each in patterns), total_hands(inputs.ranks)),
        "cumulative_variants": list(accumulate(variants[pattern] for pattern in patterns)),
    }


def _partnership_shapes(inputs: Inputs) -> pl.DataFrame:
    """North takes his cards, South takes his from the rest, and the opponents share what is left."""
    import polars as pl

    ranks = inputs.ranks
    shapes = inputs.tables["shapes"]
    north, south = (
        shapes.select(pl.col("shape").alias(seat), pl.col(*_SUITS).name.prefix(f"{seat}_"))
        for seat in _PARTNERS
    )
    held = [(pl.col(f"north_{suit}"), pl.col(f"south_{suit}")) for suit in _SUITS]
    pairs = north.join(south, how="cross", maintain_order="left_right").filter(
        n + s <= ranks for n, s in held
    )

    sizes = range(ranks + 1)
    ways = pl.lit(
        pl.Series([comb(ranks, n) * comb(ranks - n, s) for n in sizes for s in sizes], dtype=pl.Int128)
    )
    deals = pl.lit(multinomial([ranks, ranks]), pl.Int128)
    for n, s in held:
        deals = deals * ways.gather(n * len(sizes) + s)
    pairs = pairs.with_columns(deals=deals)
    return pairs.with_columns(probability=pl.Series(shares(pairs["deals"], total_deals(ranks))))


def _fits(inputs: Inputs) -> pl.DataFrame:
    import polars as pl

    together = [pl.col(f"north_{suit}") + pl.col(f"south_{suit}") for suit in _SUITS]
    groups = inputs.tables["partnership_shapes"].group_by(
        ns_fit=pl.max_horizontal(together), ew_fit=inputs.ranks - pl.min_horizontal(together)
    )
    fits = groups.agg(pl.sum("deals")).sort("ns_fit", "ew_fit")
    return fits.with_columns(probability=pl.Series(shares(fits["deals"], total_deals(inputs.ranks))))


TABLES = (
    Table(
        "shapes",
        "Every shape that one hand can have, in ascending order.",
        (
            Column("shape", "text", "The lengths in spades, hearts, diamonds and clubs, as in 3541."),
            _PATTERN,
            *(Column(suit, "int16", f"How many {suit} the hand holds.") for suit in _SUITS),
            HANDS,
            _SHARE_OF_HANDS,
        ),
        _shapes,
        key=("shape",),
        checks=(ALL_HANDS,),
    ),
    Table(
        "patterns",
        "Every pattern of one hand, in falling order of probability per variant.",
        (
            _PATTERN,
            Column("variants", "int16", "How many shapes have the pattern."),
            HANDS,
            _SHARE_OF_HANDS,
            Column("probability_per_variant", "float64", "The share of all hands that has any one variant."),
            Column("cumulative_variants", "int16", "The variants of this row and of all rows above it."),
        ),
        _patterns,
        key=("pattern",),
        checks=(ALL_HANDS,),
    ),
    Table(
        "partnership_shapes",
        "Every pair of shapes that North and South can hold together.",
        (
            *(Column(seat, "text", f"{seat.title()}'s shape.") for seat in _PARTNERS),
            *(
                Column(f"{seat}_{suit}", "int16", f"How many {suit} {seat.title()} holds.")
                for seat in _PARTNERS
                for suit in _SUITS
            ),
            DEALS,
            PROBABILITY,
        ),
        _partnership_shapes,
        key=_PARTNERS,
        checks=(ALL_DEALS,),
        inputs=("shapes",),
    ),
    Table(
        "fits",
        "The best fits of the two sides, taken together.",
        (
            Column("ns_fit", "int16", "The length of North and South's longest combined suit."),
            Column("ew_fit", "int16", "The length of East and West's longest combined suit."),
            DEALS,
            PROBABILITY,
        ),
        _fits,
        key=("ns_fit", "ew_fit"),
        checks=(ALL_DEALS,),
        inputs=("partnership_shapes",),
    ),
)
