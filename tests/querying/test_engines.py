"""The files open in other people's engines, with the same values and an exact total."""

import json
import socket
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.datasets import DEALS, built, manifest_of


def arrow_rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def duckdb_query(path, columns):
    with duckdb.connect() as connection:
        return connection.sql(f"SELECT {columns} FROM '{path}'").fetchall()


def datafusion_query(path, columns):
    from datafusion import SessionContext

    context = SessionContext()
    context.register_parquet("t", path)
    return arrow_rows(context.sql(f"SELECT {columns} FROM t"))


def chdb_query(path, columns):
    chdb = pytest.importorskip("chdb")
    return arrow_rows(chdb.query(f"SELECT {columns} FROM file('{path}', Parquet)", "ArrowTable"))


def frame_rows(frame):
    return list(frame.itertuples(index=False, name=None))


def sql_total(query):
    return lambda folder: query(folder / "*.parquet", "sum(combinations)")[0][0]


TOTALS = {
    "duckdb": sql_total(duckdb_query),
    "datafusion": sql_total(datafusion_query),
    "chdb": sql_total(chdb_query),
    "polars": lambda folder: pl.scan_parquet(folder).select(pl.sum("combinations")).collect().item(),
    "pyarrow": lambda folder: pc.sum(pq.read_table(folder, columns=["combinations"])[0]).as_py(),
    "pandas": lambda folder: (
        pd.read_parquet(folder, columns=["combinations"], dtype_backend="pyarrow").sum().item()
    ),
}
ROWS = {
    "datafusion": lambda path: datafusion_query(path, "*"),
    "chdb": lambda path: chdb_query(path, "*"),
    "polars": lambda path: pl.read_parquet(path).rows(),
    "pyarrow": lambda path: arrow_rows(pq.read_table(path)),
    "pandas": lambda path: frame_rows(pd.read_parquet(path)),
}


@pytest.mark.parametrize("engine", TOTALS)
def test_each_engine_gets_the_decks_total_exactly(full_dataset, engine):
    total = TOTALS[engine](full_dataset / "specific_dealprints")
    assert isinstance(total, Decimal) and int(total) == DEALS


@pytest.mark.parametrize("engine", ROWS)
def test_each_engine_reads_every_cell_as_duckdb_does(dataset, engine):
    for file in manifest_of(dataset).files:
        assert sorted(ROWS[engine](dataset / file.path)) == sorted(duckdb_query(dataset / file.path, "*"))


@pytest.fixture
def frictionless(monkeypatch):
    import frictionless

    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("validation went online"))
    return frictionless


def test_the_data_package_is_valid(frictionless, full_dataset):
    descriptor = json.loads((full_dataset / "datapackage.json").read_text())
    report = frictionless.Package.validate_descriptor(descriptor)
    assert report.valid, report.flatten(["message"])
    descriptor["resources"][0]["schema"]["fields"][0]["type"] = "no such type"
    assert not frictionless.Package.validate_descriptor(descriptor).valid


def test_the_data_package_describes_the_rows(frictionless, tmp_path_factory):
    package = built(2, tmp_path_factory.getbasetemp()) / "datapackage.json"
    report = frictionless.validate(package)
    assert report.valid and len(report.tasks) == 10, report.flatten(["message"])
