import csv
from fractions import Fraction

import polars as pl
import pytest

import dealprints
from dealprints.bidding.system_file import load_system
from dealprints.counting.count import count_deals

TOTAL = "53644737765488792839237440000"


def test_json_has_counts_as_text(cli):
    (row,) = cli("odds", "s.aces = 4", "--format", "json").rows
    share = pytest.approx(11 / 4165)
    deals = str(int(TOTAL) * 11 // 4165)
    assert row == {
        "deals": deals,
        "total": TOTAL,
        "probability": share,
        "exact": True,
        "low": share,
        "high": share,
    }


def test_rows_are_in_columns_named_as_typed(cli):
    out = cli("odds", "s.qt >= 7.5", "--by", "S.QT", "--by", "s.balanced", "--format", "csv").out
    rows = list(csv.reader(out.splitlines()))
    assert rows[0] == ["S.QT", "s.balanced", "deals", "total", "probability", "exact", "low", "high"]
    assert [row[:2] for row in rows[1:]] == [
        ["7.5", "false"],
        ["7.5", "true"],
        ["8.0", "false"],
        ["8.0", "true"],
    ]


def test_an_impossible_filter_has_probability_zero(cli):
    assert cli("odds", "s.hcp = 38", "--format", "json").rows[0]["deals"] == "0"
    assert cli("odds", "s.hcp = 38", "--by", "n.hcp", "--format", "json").rows == []
    assert "never" in cli("odds", "s.hcp = 38", "--by", "n.hcp").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--given", "s.hcp = 38"], "no deal meets the givens"),
        (["--given", "s.hcp = 38", "--simulate", "10"], "no deal meets the givens"),
        (["--given", "s.aces = 0", "--preset", "s=A"], "no deal meets the givens"),
        (["--simulate", "0"], "from 1 to"),
        (["--seed", "-1"], "the seed"),
        (["--dealer", "x"], "'x' is not a seat"),
        (["--preset", "s=A", "--preset", "n=A"], "SA is given twice"),
        (["--by", "ns.hcp"], "ns.hcp"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    outcome = cli("odds", "s.hcp > 3", *arguments)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err


def test_rows_may_use_what_the_givens_define():
    rows = dealprints.odds(given="define flat: balanced; s.flat", by="n.flat").to_frame()
    assert (
        rows["deals"].to_list()
        == dealprints.odds(given="s.balanced", by="n.balanced").to_frame()["deals"].to_list()
    )


def test_a_preset_x_is_a_given_rather_than_a_chosen_card():
    by_preset = dealprints.odds("s.s.length >= 5", preset="s=Axx")
    assert by_preset == dealprints.odds("s.s.length >= 5", given="s.s.cards = Axx")
    assert by_preset.probability < dealprints.odds("s.s.length >= 5", preset="s=A32").probability


def test_an_answer_for_people_starts_with_the_question(cli):
    arguments = ("odds", "ns.hcp >= 20", "--given", "dealer = e", "--preset", "s=AK")
    asked = dealprints.odds("ns.hcp >= 20", given="dealer = e", preset="s=AK").question
    assert "North or South" in asked and "Given" in asked and "Dealer East" in asked
    for more in ((), ("--by", "s.aces")):
        assert cli(*arguments, *more).out.startswith(asked)
    assert cli(*arguments, "--format", "markdown").out.startswith(asked.splitlines()[0])
    assert cli(*arguments, "--format", "csv").out.startswith("deals,")


@pytest.mark.parametrize("name", ["deals", "low", "odds", "samples", "deal", "notes"])
def test_a_script_s_name_may_be_that_of_a_column(cli, tmp_path, name):
    (script := tmp_path / "mine.dlr").write_text(f"{name} = aces(south)\ncondition {name} >= 3\n")
    rows = cli("odds", script, "--by", name, "--mean", name, "--format", "json").rows
    assert [row[name if name in ("deal", "notes") else f"by({name})"] for row in rows] == [3, 4]
    assert rows[1]["probability"] == pytest.approx(11 / 4165) and rows[1][f"mean({name})"] == 4
    assert "1 in 379" in cli("odds", script, "--by", name).out
    assert len(dealprints.odds(script, by=name).to_frame().columns) == 7


def test_a_rule_that_no_hand_reaches_is_named_by_its_line(cli, tmp_path):
    path = tmp_path / "club.toml"
    path.write_text(
        'opening = [\n{call = "1C", when = "hcp >= 12"},\n{call = "1NT", when = "hcp = 15:17"},\n]'
    )
    for command in ("odds", "deal", "explain"):
        outcome = cli(command, "s.opening = 1C", "--system", path)
        assert outcome.status == 0 and outcome.err.count("no hand reaches") == 1
        assert f"{path}:3: no hand reaches this rule for 1NT" in outcome.err


@pytest.mark.parametrize("name", ["standard", "acol"])
def test_some_hand_reaches_each_shipped_rule(name):
    assert [rule.line for rule in load_system(name).first_rules() if not count_deals(rule.condition)] == []


def test_explain_knows_a_filter_that_only_find_can_use(cli):
    assert "only `find`" in cli("explain", "contract = 3NT").out
    assert cli("odds", "contract = 3NT").status == 2


def test_the_tables_agree_with_odds(full_dataset):
    def table(name):
        return pl.read_parquet(full_dataset / f"{name}.parquet")

    stayman = table("filter_odds").filter(name="stayman")
    assert int(stayman["deals"].item()) == 621627396465373176773008800
    notrump = table("opening_frequencies").filter(system="acol", call="1NT")["hands"].item()
    assert Fraction(notrump, 635013559600) == dealprints.odds("s.opening = 1NT", system="acol").probability
    assert table("hand_hcp").filter(hcp=37)["hands"].item() == 4
