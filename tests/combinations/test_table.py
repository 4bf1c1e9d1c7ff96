from types import SimpleNamespace

import polars as pl
import pytest

from dealprints.combinations.lines import suit
from dealprints.verification import combination_checks


@pytest.fixture(scope="module")
def table(full_dataset):
    return pl.read_parquet(full_dataset / "suit_combinations.parquet")


def test_every_holding_is_there(table):
    assert (table.height, table.select("north_holding", "south_holding").n_unique()) == (178_226, 30_619)
    row = table.filter(north_holding="AQ8xx", south_holding="xxxx", tricks=4).row(0, named=True)
    assert (row["cards"], row["numerator"] * 10_400_600) == (9, 7_465_822 * row["denominator"])


def test_the_table_and_the_command_give_the_same_lines(table):
    uncertain = table.filter(pl.col("probability").is_between(0.05, 0.95)).sample(60, seed=1)
    for north, south, tricks, *stored in uncertain[
        "north_holding", "south_holding", "tricks", "probability", "lead", "line"
    ].rows():
        line = suit(north, south, tricks=tricks).lines[tricks]
        assert [float(line.value), line.lead, line.line] == stored


FINESSE = (pl.col("north_holding") == "AQ") & (pl.col("south_holding") == "xx") & (pl.col("tricks") == 2)


def changed(where, **values):
    return lambda table: table.with_columns(
        **{name: pl.when(where).then(pl.lit(value)).otherwise(name) for name, value in values.items()}
    )


@pytest.mark.parametrize(
    ("damage", "claim"),
    [
        (lambda table: table.filter(~FINESSE), "each holding has a row"),
        (changed(FINESSE, probability=0.51), "each probability is its fraction"),
        (changed(FINESSE, lead="Q from South"), "a lead from the hand that holds it"),
        (changed(FINESSE, line=None), "has a line"),
        (changed(FINESSE, line="Cash the ace, then lead low to the queen."), "the words of each line"),
        (
            changed(pl.col("north_holding") == "AK", numerator=0, probability=0.0),
            "a better card never lowers",
        ),
        (changed(pl.col("probability") > 0, numerator=1, denominator=1, probability=1.0), "solved again"),
    ],
)
def test_verify_notices_damage(table, damage, claim, monkeypatch):
    monkeypatch.setattr(combination_checks, "_SAMPLE", 5)
    # Format 1's words are not replayed, which spares the other cases some seconds.
    dataset = SimpleNamespace(format_version=2 if "words" in claim else 1)
    few = table.filter(pl.col("cards") <= 4) if "words" in claim else table
    claims = combination_checks.check_suit_combinations(damage(few), dataset)
    assert next(each for each in claims if claim in each.text).problem
