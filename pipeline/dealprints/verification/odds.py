"""Cross-checks of the tables that come from users' filters and systems, which a dataset does not carry."""

from collections.abc import Iterator

import polars as pl

from dealprints.verification.claims import Claim, close, each_row, share, unique
from dealprints.verification.deck import Deck

BIDS = [f"{level}{strain}" for level in range(1, 8) for strain in ("C", "D", "H", "S", "NT")]


def filter_odds(table: pl.DataFrame, deck: Deck) -> Iterator[Claim]:
    deals, total, probability, low, high = map(pl.col, ("deals", "total", "probability", "low", "high"))
    yield unique(table, ["name"])
    yield each_row("each total is the deck's", table, total == pl.lit(deck.deals, pl.Int128), ["name"])
    counted = deals.is_between(0, total) & close(probability, share("deals", deck.deals))
    counted &= (low == probability) & (high == probability)
    estimated = deals.is_null() & (low >= 0) & probability.is_between(low, high) & (low < high) & (high <= 1)
    yield each_row(
        "an exact probability is its deals' share, and an estimate lies in its interval",
        table,
        pl.when("exact").then(counted).otherwise(estimated),
        ["name"],
    )


def opening_frequencies(table: pl.DataFrame, deck: Deck) -> Iterator[Claim]:
    key, hands = ["system", "call"], pl.col("hands")
    yield unique(table, key)
    yield each_row("each call is an opening bid or Pass", table, pl.col("call").is_in([*BIDS, "Pass"]), key)
    whole = (hands >= 0) & (hands.sum().over("system") == deck.hands)
    yield each_row("each system's hands sum to the deck's total", table, whole, ["system"])
    is_share = close(pl.col("probability"), share("hands", deck.hands))
    yield each_row("the probability is the row's share of all hands", table, is_share, key)
