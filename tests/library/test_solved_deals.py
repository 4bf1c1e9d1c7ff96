import shutil
import sys
import time
from dataclasses import replace
from importlib import import_module

import numpy as np
import polars as pl
import pytest

from dealprints import build, verify
from dealprints.dataset.builder import library
from dealprints.double_dummy import dds, solver
from dealprints.double_dummy.columns import tables_frame
from dealprints.double_dummy.contracts import RESULT_COLUMNS
from dealprints.formats.bulk import deal_texts
from dealprints.library import solved
from dealprints.plumbing.errors import InputError
from dealprints.tables import solved_tables
from dealprints.tables.registry import TABLES
from dealprints.verification import solved_checks
from tests.servers import dask_cluster, running

DEALS = 4
BUILD_BY_SINGLE_DEALS = """
import dataclasses, pathlib, sys, dealprints, dealprints.library.solved
dealprints.library.solved.shipped_file = lambda: pathlib.Path(sys.argv[1], "absent")
from dealprints.tables.registry import TABLES
table = TABLES["solved_deals"]
TABLES["solved_deals"] = dataclasses.replace(table, parts=dataclasses.replace(table.parts, size=1))
dealprints.build("solved_deals", out=sys.argv[1], config=sys.argv[2], workers=1)
"""


def config(folder, deals):
    (folder / "build.toml").write_text(f"solved_deals = {deals}")
    return folder / "build.toml"


def read(out):
    return pl.read_parquet(out / "solved_deals.parquet")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    build("solved_deals", out=folder / "out", config=config(folder, DEALS))
    return folder / "out"


@pytest.fixture
def newly_solved(monkeypatch):
    deals, tables = [], solver.tables
    monkeypatch.setattr(
        solver, "tables", lambda holdings: deals.extend(deal_texts(holdings)) or tables(holdings)
    )
    return deals


@pytest.fixture
def no_library(monkeypatch, tmp_path):
    path = tmp_path / "tricks.bin"
    for module in (solved, library):
        monkeypatch.setattr(module, "shipped_file", lambda: path)
    return path


@pytest.fixture
def one_deal_a_part(monkeypatch):
    table = solved_tables.SOLVED_DEALS
    monkeypatch.setitem(TABLES, "solved_deals", replace(table, parts=replace(table.parts, size=1)))


def test_the_table_passes_its_checks(built):
    findings = verify(built).filter(table="solved_deals")
    assert set(findings["result"]) == {"ok"}
    assert f"{DEALS} of the deals, solved again, give the same tricks" in findings["check"]


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (pl.col("deal").reverse(), "its number gives"),
        (pl.col("ns_fit") + 1, "its number gives"),
        (pl.col("n_nt") + 14, "from 0 to 13"),
        (pl.col("ew_fit_tricks") - 1, "side's fit"),
        (-pl.col("par"), "best bidding"),
        (pl.col("par_contracts").reverse(), "scores par"),
    ],
)
def test_a_wrong_column_is_found(built, change, check):
    claims = solved_checks.solved_deals(read(built).with_columns(change), None)
    assert check in next(claim for claim in claims if claim.problem).text


def test_a_wrong_result_that_fits_the_other_columns_is_found(built):
    table = read(built).head(1)
    lowest = min(RESULT_COLUMNS, key=lambda name: (not name.endswith("nt"), table[name].item()))
    claims = list(solved_checks.solved_deals(table.with_columns(pl.col(lowest) + 1), None))
    assert [claim.problem is not None for claim in claims[-3:]] == [False, True, True]


def test_par_is_that_of_minimax():
    rng = np.random.default_rng(5)
    north_south = rng.binomial(13, rng.uniform(0.25, 0.75, (3000, 1, 1)), (3000, 1, 5))
    tables = np.concatenate([north_south, 13 - north_south] * 2, axis=1) - (rng.random((3000, 4, 5)) < 0.2)
    dealers, sides = rng.integers(4, size=(2, 3000))
    table = tables_frame(tables.clip(0).astype(np.int8), dealers, sides).with_columns(
        dealer=pl.Series(list("NESW")).gather(dealers),
        vulnerable=pl.Series(["None", "NS", "EW", "All"]).gather(sides),
    )
    assert 500 < table["par_contracts"].str.contains("X").sum() < 2500
    assert solved_checks._par(table).to_list() == table["par"].to_list()
    assert all(map(solved_checks._contracts_give_par, table.iter_rows(named=True)))


def test_the_shuffle_is_fair():
    holdings = solved.shuffled(range(20_000))
    held = (holdings[..., np.newaxis] >> np.arange(13) & 1).mean(axis=0)
    assert np.abs(held - 0.25).max() < 4.5 * np.sqrt(0.25 * 0.75 / 20_000)
    assert (holdings == 0).any(axis=(1, 2)).mean() == pytest.approx(0.1838, abs=0.01)  # somebody has a void


def test_the_library_needs_no_solver(built, tmp_path, monkeypatch):
    def absent():
        raise InputError("no solver")

    monkeypatch.setattr(dds, "_solver", None)
    monkeypatch.setattr(dds, "library_path", absent)
    build("solved_deals", out=tmp_path / "out", config=config(tmp_path, DEALS))
    assert read(tmp_path / "out").equals(read(built))
    assert verify(tmp_path / "out").filter(result="unchecked")["problem"].to_list() == ["no solver"]


def test_the_library_is_made_again_and_grows_but_never_shrinks(tmp_path, newly_solved, request):
    shipped = solved.shipped_file().read_bytes()
    path = request.getfixturevalue("no_library")
    for deals, held in (2, 2), (3, 3), (1, 3):
        library.make_library(deals, tmp_path / f"work-{deals}")
        assert path.read_bytes() == shipped[: 10 * held]
    assert len(newly_solved) == 3


def test_a_larger_number_keeps_the_deals_solved(built, tmp_path, newly_solved, no_library):
    shutil.copytree(built, tmp_path / "out")
    build("solved_deals", out=tmp_path / "out", config=config(tmp_path, DEALS + 1))
    assert read(tmp_path / "out").head(DEALS).equals(read(built))
    assert newly_solved == [read(tmp_path / "out")["deal"][-1]]


def test_parts_survive_a_kill(built, tmp_path, newly_solved, one_deal_a_part, no_library):
    out = tmp_path / "out"
    with running([sys.executable, "-c", BUILD_BY_SINGLE_DEALS, out, config(tmp_path, DEALS)]) as process:
        while not list(out.glob(".staging/*/*.receipt")):
            assert process.poll() is None
            time.sleep(0.01)
    build("solved_deals", out=out, config=config(tmp_path, DEALS))
    assert len(newly_solved) < DEALS
    assert read(out).equals(read(built))


def test_a_cluster_solves_the_boards_past_the_library(tmp_path, one_deal_a_part):
    from distributed import Client

    more = config(tmp_path, solved.shipped_size() + DEALS)
    with dask_cluster(tmp_path / "dask") as cluster:
        build("solved_deals", out=tmp_path / "out", config=more, scheduler=cluster.address)
        with Client(cluster.address) as client:
            searches = client.run(
                lambda: import_module("dealprints.double_dummy.solver")._answer.cache_info().misses
            )
    assert sum(searches.values()) == 5 * DEALS
    new, results = read(tmp_path / "out").tail(DEALS), list(RESULT_COLUMNS)
    assert pl.DataFrame(map(solved_checks._solved, new.iter_rows(named=True)))[results].equals(new[results])
