import random
import statistics
from fractions import Fraction

import polars as pl
import pytest

import dealprints
from tests.counting.endings import ending


@pytest.mark.parametrize("seed", range(6))
def test_means_are_those_of_a_listing(seed):
    presets, deals = ending(random.Random(seed), free=(3, 2, 2, 1))
    least = statistics.median_low(deal.north.hcp for deal in deals)
    means = {
        "s.hcp - 0.5": lambda d: d.south.hcp - Fraction(1, 2),
        "max(e.hcp, w.hcp)": lambda d: max(d.east.hcp, d.west.hcp),
    }
    odds = dealprints.odds(f"n.hcp >= {least}", preset=presets, by="s.s.length", mean=means)
    passing = [deal for deal in deals if deal.north.hcp >= least]
    assert odds.exact
    for text, value in means.items():
        assert odds.mean[text] == statistics.mean(Fraction(value(deal)) for deal in passing)
        for length, mean, sd in odds.to_frame().select("s.s.length", f"mean({text})", f"sd({text})").rows():
            values = [float(value(deal)) for deal in passing if deal.south.shape.spades == length]
            assert (mean, sd) == pytest.approx((statistics.mean(values), statistics.pstdev(values)))


def test_the_points_of_a_hand_and_a_yes_or_no():
    odds = dealprints.odds(mean=["s.hcp", "s.balanced"])
    assert odds.mean == {"s.hcp": 10, "s.balanced": dealprints.odds("s.balanced").probability}
    assert odds.sd["s.hcp"] ** 2 == pytest.approx(290 / 17)
    assert odds.to_frame().columns[6:] == ["mean(s.hcp)", "sd(s.hcp)", "mean(s.balanced)", "sd(s.balanced)"]


def test_a_sampled_mean_says_so_and_its_interval_holds_the_count():
    sampled = dealprints.odds("s.hcp >= 15", mean="n.hcp", simulate=40_000)
    low, high = sampled.to_frame().select("low(n.hcp)", "high(n.hcp)").row(0)
    assert not sampled.exact and high - low < 0.1
    assert low < dealprints.odds("s.hcp >= 15", mean="n.hcp").mean["n.hcp"] < high


def test_a_sampled_mean_is_over_every_board_though_the_filter_reads_none():
    found = dealprints.odds("s.hcp >= 12", mean="vulnerable = ns", simulate=2000)
    assert found.mean["vulnerable = ns"] == pytest.approx(1 / 4, abs=0.01)


def test_no_deals_have_no_mean_and_a_shape_is_no_number(cli):
    assert dealprints.odds("s.hcp > 37", mean="s.aces").mean == {"s.aces": None}
    for text in ("s.shape", "ns.combined"):
        assert "is not a number" in cli("odds", "--mean", text).err


def test_rows_go_to_a_file(cli, tmp_path):
    outputs = ("-o", tmp_path / "a.parquet", "-o", tmp_path / "a.csv")
    assert cli("odds", "--by", "s.aces", "--mean", "s.hcp", *outputs).out == ""
    expected = dealprints.odds(by="s.aces", mean="s.hcp").to_frame()
    assert pl.read_parquet(tmp_path / "a.parquet").equals(expected)
    assert pl.read_csv(tmp_path / "a.csv", schema=expected.schema).equals(expected)
    assert cli("odds", "-o", tmp_path / "a.xlsx").status == 2
    assert cli("odds", "s.hpc", "-o", tmp_path / "a.csv").status == 2
    assert len(pl.read_csv(tmp_path / "a.csv", schema=expected.schema)) == 5


def test_the_rows_never_replace_a_filter_that_they_came_from(cli, tmp_path):
    (mine := tmp_path / "mine.txt").write_text("s.balanced")
    for arguments in ([mine], ["--given", mine]):
        assert "would be lost" in cli("odds", *arguments, "-o", mine).err
    assert mine.read_text() == "s.balanced"


def test_a_script_is_a_filter_whose_predeal_is_a_given(tmp_path):
    script = tmp_path / "mine.dlr"
    script.write_text("predeal south SAK\nboth = hcp(north) + hcp(south)\ncondition both >= 25\n")
    ours = dealprints.odds("n.hcp + s.hcp >= 25", preset="s=AK", mean="n.hcp + s.hcp")
    theirs = dealprints.odds(script, mean=["both", "n.hcp + s.hcp"])
    assert (theirs.deals, theirs.total) == (ours.deals, ours.total)
    assert set(theirs.mean.values()) == set(ours.mean.values())
    assert dealprints.odds(given=script).total == ours.deals
