"""The table of auctions, and its verification."""

import polars as pl
import pytest

from dealprints.sequences.tree import system_tree
from dealprints.verification.auction_checks import CHECKS
from dealprints.verification.claims import Dataset
from dealprints.verification.deck import Deck
from dealprints.verification.storage import exact_frame


@pytest.fixture(scope="module")
def table(full_dataset):
    return pl.read_parquet(full_dataset / "auctions.parquet")


def problems(table):
    dataset = Dataset(Deck(13), {}, lambda _: None, lambda *_: iter(()))
    return [claim.text for claim in CHECKS["auctions"](exact_frame(table), dataset) if claim.problem]


def test_the_table_holds_each_systems_tree(table):
    assert table.filter(system="standard").height >= 1000
    stored = table.filter(system="acol", parent="1NT").select("auction", "meaning", "deals")
    assert stored.rows() == system_tree("acol", "1NT", depth=1).select(stored.columns).rows()


def test_wrong_sums_are_found(table):
    assert problems(table) == []
    assert problems(table.filter(pl.col("auction") != "1NT-P-2C")) != []
    assert problems(table.with_columns(pl.col("share").reverse())) != []
    assert problems(table.with_columns(pl.col("call").reverse())) != []
