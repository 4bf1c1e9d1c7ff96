"""Summaries of the generic dealprints."""

from __future__ import annotations

from fractions import Fraction
from math import floor
from typing import TYPE_CHECKING

from dealprints.cards.counts import total_deals
from dealprints.tables.columns import DEALPRINT, DEALS, FREAKNESS, GENERIC_ID, LONGEST_SUIT, PROBABILITY, P
from dealprints.tables.dealprint_tables import GENERIC
from dealprints.tables.declaration import ALL_DEALS, Check, Column, Inputs, Table, shares

if TYPE_CHECKING:
    import polars as pl


def _tally(name: str, meaning: str, by: Column, descending: bool = False) -> Table:
    """A table of the classes and deals that have each value of one column."""

    def make(inputs: Inputs) -> pl.DataFrame:
        import polars as pl

        groups = inputs.tables[GENERIC.name].group_by(by.name)
        tally = groups.agg(dealprints=pl.len(), deals=pl.sum("deals")).sort(by.name, descending=descending)
        return tally.with_columns(probability=pl.Series(shares(tally["deals"], total_deals(inputs.ranks))))

    columns = (by, Column("dealprints", "int64", "How many generic dealprints."), DEALS, PROBABILITY)
    return Table(name, meaning, columns, make, key=(by.name,), checks=(ALL_DEALS,), inputs=(GENERIC.name,))


def _most_common(inputs: Inputs) -> pl.DataFrame:
    import polars as pl

    least = floor(Fraction(str(inputs.settings["most_common_above"])) * total_deals(inputs.ranks))
    common = inputs.tables[GENERIC.name].filter(pl.col("deals").cast(pl.Int128) > pl.lit(least, pl.Int128))
    return common.sort("deals", "generic_id", descending=[True, False])


TABLES = (
    _tally("longest_suit", "How long the longest suit of a deal is.", LONGEST_SUIT),
    _tally("multiplicities", "How many classes there are of each size.", P, descending=True),
    Table(
        "most_common",
        "The generic dealprints above a share of all deals (0.1% unless configured), the most common first.",
        (DEALPRINT, P, DEALS, PROBABILITY, GENERIC_ID),
        _most_common,
        key=("dealprint",),
        checks=(
            Check(
                "the rows are in falling order of deals",
                lambda frame, _: frame["deals"].is_sorted(descending=True),
            ),
        ),
        inputs=(GENERIC.name,),
        settings=("most_common_above",),
    ),
    _tally("deal_freakness", "How wild the four hands of a deal are together.", FREAKNESS),
)
