"""Holes, dead rules and overlaps, each against a plain filter."""

import pytest

import dealprints
from dealprints.sequences.check import system_check
from tests.sequences.systems import NOTRUMP, written

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")


def found(folder, text, **options):
    rows = system_check(written(folder, text), **options).rows()
    return {row[:3]: row[3] for row in rows}


def odds(text):
    return float(dealprints.odds(text).probability)


def test_the_three_faults_of_a_small_system(cli):
    hole, *dead = system_check(NOTRUMP).rows()
    assert dead == [("dead", "1NT-P-2C-P-2D", "2S", 0, None), ("dead", "1S-P-2NT-P-4NT", "7NT", 0, None)]
    assert hole[:3] == ("hole", "1NT-P-2C", "Pass")
    first, third = 46068412117848800031928800, 44039337392953288671818400
    assert hole[3] == (first + third) / dealprints.odds().total
    assert (
        dealprints.odds("s.hcp = 15:17; s.distribution = 5332,5323,5233", preset=f"s={hole[4]}").probability
        == 1
    )
    outcome = cli("system", "check", NOTRUMP)
    assert outcome.status == 1 and "notrump.toml:23" in outcome.out


@pytest.mark.parametrize("name", ["standard", "acol", "strong-club", "flannery", "multi", "silent"])
def test_a_shipped_system_is_sound(cli, name):
    outcome = cli("system", "check", name)
    assert (outcome.status, outcome.out) == (0, "No hole and no dead rule.\n")


def test_a_list_with_a_pass_must_take_every_hand(tmp_path):
    rules = '{ call = "1C", when = "hcp >= 13 and position = 2" }, '
    rules += '{ call = "Pass", when = "hcp <= 12 or position <> 2" }'
    assert found(tmp_path, f"opening = [{rules}]") == {}
    holes = found(tmp_path, f"opening = [{rules.replace('12', '11')}]")
    assert holes == {("hole", "", "Pass"): odds("s.hcp = 12")}


def test_a_forcing_call_needs_an_answer_unless_an_opponent_bids(tmp_path):
    text = """opening = [{ call = "2C", when = "hcp >= 22 and position = 1", forcing = true }]
    [after]
    "2C-(2S)" = [{ call = "X", when = "hcp >= 5" }]"""
    assert found(tmp_path, text) == {("hole", "2C", "Pass"): odds("s.hcp >= 22")}


def test_a_rule_is_alive_if_any_position_vulnerability_or_suit_reaches_it(tmp_path):
    text = """opening = [
      { call = "1S", when = "s.length >= 9 and position = 4 and vul = them" },
      { call = "1H", when = "h.length >= 5" },
      { call = "2H", when = "h.length >= 6" },
    ]
    [after]
    "1M" = [{ call = "4M", when = "M.length >= 5" }, { call = "7NT", when = "M.length >= 9 or hcp > 37" }]
    "1S" = [{ call = "2C", when = "s.length >= 5" }]
    "1C" = [{ call = "1D" }]
    "1H-(X)" = [{ call = "XX", when = "hcp >= 10" }, { call = "2NT", when = "hcp >= 12" }]"""
    dead = {("", "2H"), ("1M", "7NT"), ("1S", "2C"), ("1C", "1D"), ("1H-(X)", "2NT")}
    assert set(found(tmp_path, text)) == {("dead", *each) for each in dead}


def test_overlaps_are_listed_when_asked_for_and_are_no_failure(cli, tmp_path):
    text = """opening = [
      { call = "1NT", when = "hcp = 15:17 and balanced and position = 1" },
      { call = "1S", when = "hcp >= 12 and s.length >= 5" },
      { call = "1S", when = "hcp >= 10 and s.length >= 6" },
    ]"""
    assert found(tmp_path, text) == {}
    both = odds("s.hcp = 15:17; s.balanced; s.s.length = 5")
    assert found(tmp_path, text, overlaps=True) == {("overlap", "", "1NT"): both}
    assert cli("system", "check", tmp_path / "mine.toml", "--overlaps").status == 0


def test_overriding_a_rule_of_the_system_extended_is_no_fault(tmp_path):
    (tmp_path / "base.toml").write_text('opening = [{ call = "1NT", when = "hcp = 15:17" }]')
    assert found(tmp_path, 'extends = "base"\nopening = [{ call = "1C", when = "hcp >= 15" }]') == {}


def test_an_example_leaves_partner_the_cards_that_were_shown(tmp_path):
    text = """opening = [
      { call = "2C", when = "queens = 4 and jacks = 4 and position = 1", forcing = true },
    ]"""
    ((*_, example),) = system_check(written(tmp_path, text)).rows()
    assert not set("QJ") & set(example)
