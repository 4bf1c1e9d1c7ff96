import polars as pl
import pytest

from dealprints.relays.methods import METHODS
from dealprints.tables.relay_tables import RELAY_SCHEMES, RELAY_SCORES, TABLES


@pytest.fixture(scope="module")
def frames(full_dataset):
    return {table.name: pl.read_parquet(full_dataset / f"{table.name}.parquet") for table in TABLES}


def test_the_checks_can_fail(frames):
    assert not RELAY_SCHEMES.checks[0].holds(frames["relay_schemes"][:-1], 13)
    assert not RELAY_SCORES.checks[0].holds(frames["relay_scores"].with_columns(-pl.col("fit_known")), 13)


def test_each_room_has_all_six_methods_beside_the_shipped_schemes(frames):
    scores = frames["relay_scores"]
    for room in scores.drop_nulls("method").partition_by("room"):
        assert room["method"].to_list() == [method.name for method in METHODS]
        assert room.select("ask", "ceiling", "filter").n_unique() == 1
    assert "romex" in scores["scheme"]
    counted = dict(frames["relay_schemes"]["scheme"].value_counts().iter_rows())
    assert counted == dict(scores.select("scheme", "auctions").iter_rows())
