"""The tables that come from users' filters and systems: cross-checked, and then counted again."""

from collections.abc import Iterator, Mapping
from math import fsum
from typing import Any

import polars as pl

from dealprints.verification import published
from dealprints.verification.claims import Claim, Dataset, TableCheck, close, each_row, equal, share, unique
from dealprints.verification.codes import BIDS
from dealprints.verification.deck import Deck


def _filter_odds(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    deck = dataset.deck
    deals, total, probability, low, high = map(pl.col, ("deals", "total", "probability", "low", "high"))
    yield unique(table, ["name"])
    yield each_row("each total is the deck's", table, total == pl.lit(deck.deals, pl.Int128), ["name"])
    counted = deals.is_between(0, total) & close(probability, share("deals", deck.deals))
    counted |= deals.is_null()  # an average over boards
    counted &= (low == probability) & (high == probability)
    estimated = deals.is_null() & (low >= 0) & probability.is_between(low, high) & (low < high) & (high <= 1)
    yield each_row(
        "an exact probability is its deals' share, and an estimate lies in its interval",
        table,
        pl.when("exact").then(counted).otherwise(estimated),
        ["name"],
    )
    yield from published.filter_odds(table)
    yield from dataset.recounted("filter_odds", table, ["name"])


def declared(table: pl.DataFrame, declaration: Mapping[str, Any], deck: Deck) -> Iterator[Claim]:
    """Any table of configs/tables. With a filter, only its rows tell the givens' total."""
    key, deals = list(declaration["by"]), pl.col("deals")
    names = [name for name, *_ in declaration["columns"]]
    yield Claim("it has the declared columns", None if table.columns == names else "it has others")
    yield unique(table, key)
    yield each_row("each row has its values", table, pl.all_horizontal(pl.col(key).is_not_null()), key)
    yield each_row("each row has some deals", table, deals > 0, key)
    found = int(table["deals"].sum())
    total: float = deck.deals
    if declaration.keys() & {"filter", "given"}:  # a filter's predeal is a given too
        shares = 1.0 if "filter" not in declaration else min(1.0, fsum(table["probability"].drop_nulls()))
        total = min(found / shares, total) if shares > 0 else total
        yield Claim(
            "the deals are no more than the deck's", None if found <= deck.deals else f"found {found:,}"
        )
    else:
        yield equal("the deals sum to the deck's total", found, deck.deals)
    is_share = close(pl.col("probability"), deals.cast(pl.Float64) / float(total))
    yield each_row("each probability is its deals' share", table, is_share, key)


def _opening_frequencies(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    deck, key, hands = dataset.deck, ["system", "call"], pl.col("hands")
    yield unique(table, key)
    yield each_row("each call is an opening bid or Pass", table, pl.col("call").is_in([*BIDS, "Pass"]), key)
    whole = (hands >= 0) & (hands.sum().over("system") == deck.hands)
    yield each_row("each system's hands sum to the deck's total", table, whole, ["system"])
    is_share = close(pl.col("probability"), share("hands", deck.hands))
    yield each_row("the probability is the row's share of all hands", table, is_share, key)
    yield from dataset.recounted("opening_frequencies", table, key)


CHECKS: dict[str, TableCheck] = {"filter_odds": _filter_odds, "opening_frequencies": _opening_frequencies}
