"""The tables of tricks, against published figures. Each bound is three standard errors and the rounding."""

from math import sqrt

import numpy as np
import polars as pl
import pytest

from dealprints import build, odds, sql
from dealprints.tricks import worth
from dealprints.verification import trick_checks
from dealprints.verification.claims import Dataset

TABLES = list(trick_checks.CHECKS)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    build(TABLES, out=(folder := tmp_path_factory.mktemp("worth")))
    return folder


@pytest.fixture(scope="module")
def tables(out):
    return {name: pl.read_parquet(out / f"{name}.parquet") for name in (*TABLES, "solved_deals")}


def near(published, sd, deals, rounding=0.005):
    return pytest.approx(published, abs=3 * sd / sqrt(deals) + rounding)


def weighted(table, figure):
    return table.select((figure * pl.col("samples")).sum() / pl.sum("samples")).item()


def test_ginsberg_s_total_tricks(tables):
    table, deals = tables["total_tricks"], len(tables["solved_deals"])
    assert weighted(table, pl.col("mean_tricks") - pl.col("trumps")) == near(-0.05, 1.05, deals, 0.01)
    assert weighted(table, pl.col("law_rate")) == near(0.40, 0.5, deals)
    for trumps, excess in enumerate((-0.15, -0.14, 0.10, 0.02, -0.01, -0.22, -0.50, -0.89), 14):
        row = table.row(by_predicate=pl.col("trumps") == trumps, named=True)
        assert row["mean_tricks"] - trumps == near(excess, 1.3, row["samples"], 0.02)


def test_andrews_s_mean_tricks(tables):
    sides = worth.Sides.of(tables["solved_deals"])
    assert sides.tricks[..., :4].max(axis=2).mean() == near(8.42, 1, len(sides.fit), 0.02)
    assert sides.played_in["notrump"].mean() == near(6.06, 1, len(sides.fit), 0.02)


def test_no_evaluator_beats_andrews_s_best_count(tables):
    best = dict(tables["evaluators"].group_by("played_in").agg(pl.min("rms_error_high")).iter_rows())
    assert 0.99 < best["suit"] < 1.2 and 1.26 < best["notrump"] < 1.45


@pytest.fixture(scope="module")
def bower():
    given = "sum ns.hcp = 24:26; every ns.hcp = 9:16; every ns.semibalanced; ns.hs.fit <= 7"
    return odds(given=given, by="sum ns.hcp", mean="s.makes = 3NT").to_frame()


@pytest.mark.parametrize(("points", "published"), [(24, 0.41), (25, 0.59), (26, 0.75)])
def test_bower_s_notrump_games(points, published, bower):
    row = bower.row(by_predicate=pl.col("sum ns.hcp") == points, named=True)
    assert row["mean(s.makes = 3NT)"] == near(published, 0.5, row["samples"], 0.02)


def test_honours_and_shortages_rank_as_players_know(tables):
    suit = dict(tables["card_values"].filter(played_in="suit")["feature", "tricks_added"].iter_rows())
    assert suit["ace"] > suit["king"] > suit["queen"] > suit["jack"] > suit["ten"] > 0
    assert suit["void"] > suit["singleton"] > suit["doubleton"] > 0


def test_a_regression_s_intervals_cover_when_the_two_sides_err_alike():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(400):
        x = rng.normal(size=(300, 1)) * [1, -1]
        (_, slope), (_, error) = worth._regression(2 * x + rng.normal(size=(300, 1)) * [1, -1], x)
        covered += abs(slope - 2) < 1.96 * error
    assert 0.92 < covered / 400 < 0.98


def test_scores_and_imps_join(out):
    query = """
        SELECT a.declarer_score, b.declarer_score AS other, imps
        FROM contract_scores a JOIN contract_scores b USING (declarer_vulnerable, tricks)
        JOIN imp_scale ON a.declarer_score - b.declarer_score BETWEEN difference_from AND difference_to
        WHERE a.contract = '4SX' AND b.contract = '2NT' AND declarer_vulnerable AND tricks IN (7, 11)
        ORDER BY tricks"""
    assert sql(query, out=out).rows() == [(-800, -100, -12), (990, 210, 13)]


@pytest.mark.parametrize("name", TABLES)
def test_the_verifier_agrees_and_finds_two_rows_swapped(name, tables):
    def problems(table):
        dataset = Dataset(None, {}, tables.get, lambda *_: iter(()))
        return [claim.problem for claim in trick_checks.CHECKS[name](table, dataset) if claim.problem]

    table = tables[name]
    figures = (
        table.columns[table.columns.index("samples") + 1 :] if "samples" in table else table.columns[-1:]
    )
    assert problems(table) == []
    assert problems(table.with_columns(pl.col(figures).gather([-1, *range(1, len(table) - 1), 0])))


def test_a_few_deals_give_no_regression(tmp_path):
    (tmp_path / "few.toml").write_text("solved_deals = 3")
    build(TABLES, out=tmp_path / "out", config=tmp_path / "few.toml")
    assert pl.read_parquet(tmp_path / "out" / "card_values.parquet")["tricks_added"].null_count() == 18
