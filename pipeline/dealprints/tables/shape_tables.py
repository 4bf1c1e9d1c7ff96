"""The shapes of one hand and of a partnership, and the fits that they make."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate
from math import comb
from typing import TYPE_CHECKING, Any

from dealprints.cards.counts import multinomial, total_deals, total_hands
from dealprints.cards.shapes import all_shapes
from dealprints.tables.columns import (
    DEALS,
    EW_FIT,
    HANDS,
    LENGTHS,
    NS_FIT,
    PATTERN,
    PROBABILITY,
    SHAPE,
    SUITS,
    seat_lengths,
)
from dealprints.tables.declaration import ALL_DEALS, ALL_HANDS, Column, Inputs, Table, shares

if TYPE_CHECKING:
    import polars as pl

_PARTNERS = ("north", "south")


def _shapes(inputs: Inputs) -> dict[str, list[Any]]:
    shapes = all_shapes(inputs.ranks)
    hands = [shape.hands for shape in shapes]
    return {
        "shape": [str(shape) for shape in shapes],
        "pattern": [str(shape.pattern) for shape in shapes],
        **{suit: [getattr(shape, suit) for shape in shapes] for suit in SUITS},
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
        shapes.select(pl.col("shape").alias(f"{seat}_shape"), pl.col(*SUITS).name.prefix(f"{seat}_"))
        for seat in _PARTNERS
    )
    held = [(pl.col(f"north_{suit}"), pl.col(f"south_{suit}")) for suit in SUITS]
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

    together = [pl.col(f"north_{suit}") + pl.col(f"south_{suit}") for suit in SUITS]
    groups = inputs.tables["partnership_shapes"].group_by(
        ns_fit=pl.max_horizontal(together), ew_fit=inputs.ranks - pl.min_horizontal(together)
    )
    fits = groups.agg(pl.sum("deals")).sort("ns_fit", "ew_fit")
    return fits.with_columns(probability=pl.Series(shares(fits["deals"], total_deals(inputs.ranks))))


TABLES = (
    Table(
        "shapes",
        "Every shape that one hand can have, in ascending order.",
        (SHAPE, PATTERN, *LENGTHS, HANDS, PROBABILITY),
        _shapes,
        key=("shape",),
        checks=(ALL_HANDS,),
    ),
    Table(
        "patterns",
        "Every pattern of one hand, in falling order of probability per variant.",
        (
            PATTERN,
            Column("variants", "int32", "How many shapes have the pattern."),
            HANDS,
            PROBABILITY,
            Column(
                "probability_per_variant",
                "float64",
                "The share of all hands that has any one variant.",
                kind="share",
            ),
            Column("cumulative_variants", "int32", "The running total of `variants`."),
        ),
        _patterns,
        key=("pattern",),
        checks=(ALL_HANDS,),
    ),
    Table(
        "partnership_shapes",
        "Every pair of shapes that North and South can hold together.",
        (
            *(Column(f"{seat}_shape", "text", f"{seat.title()}'s shape.") for seat in _PARTNERS),
            *(column for seat in _PARTNERS for column in seat_lengths(seat)),
            DEALS,
            PROBABILITY,
        ),
        _partnership_shapes,
        key=("north_shape", "south_shape"),
        checks=(ALL_DEALS,),
        inputs=("shapes",),
    ),
    Table(
        "fits",
        "The best fits of the two sides, taken together.",
        (NS_FIT, EW_FIT, DEALS, PROBABILITY),
        _fits,
        key=("ns_fit", "ew_fit"),
        checks=(ALL_DEALS,),
        inputs=("partnership_shapes",),
    ),
)
