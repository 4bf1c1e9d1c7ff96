"""The table of bidding sequences: its sums, a recount, and deals that the systems bid."""

from collections.abc import Iterator

import polars as pl

from dealprints.verification.claims import Claim, Dataset, TableCheck, close, each_row, share, unique

_KEY = ("system", "auction")


def _auctions(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    yield unique(table, _KEY)
    calls = pl.col("auction").str.split("-")
    yield each_row(
        "each auction is its parent, an opponent's pass and its call",
        table,
        pl.concat_str("parent", pl.col("call").replace("Pass", "P"), separator="-P-", ignore_nulls=True)
        == pl.col("auction"),
        _KEY,
    )
    parents = table.select("system", parent="auction", before="deals").unique(["system", "parent"])
    rows = table.join(parents, on=["system", "parent"], how="left", maintain_order="left").with_columns(
        before=pl.when(calls.list.len() > 1).then("before").otherwise(pl.lit(dataset.deck.deals, pl.Int128))
    )
    siblings = pl.col("deals").sum().over("system", "parent")
    yield each_row("the calls after each auction add up to it", rows, siblings == pl.col("before"), _KEY)
    yield each_row(
        "each probability and share is as the deals give it",
        rows,
        close(pl.col("probability"), share("deals", dataset.deck.deals))
        & close(pl.col("share"), pl.col("deals").cast(pl.Float64) / pl.col("before").cast(pl.Float64)),
        _KEY,
    )
    yield from dataset.recounted("auctions", table, _KEY)


CHECKS: dict[str, TableCheck] = {"auctions": _auctions}
