"""The command `run`, and the same from Python."""

import io
import re
import sys
from math import comb

import pytest

from dealprints.cards.deals import deal_of
from dealprints.plumbing.errors import DealprintsWarning, InputError
from dealprints.script_actions.run import run
from tests.scripts.debian import deals_in

# Each hand has one whole suit, so whoever has the trumps takes every trick.
SOLID = "predeal north SAKQJT98765432 east HAKQJT98765432 south DAKQJT98765432\n"


def body(text, **options):
    return run(text, closing_lines=False, **{"seed": 1, **options})


def test_a_rare_script_gets_all_its_deals_whatever_generate_says():
    output = run("generate 10 produce 7 hcp(north) == 37 action printoneline", seed=5)
    assert [deal_of(deal.tolist()).north.hcp for deal in deals_in(output)] == [37] * 7
    tries = 7 * comb(52, 13) // 4  # the four hands of 37 points differ in their jack
    assert f"Generated {tries} hands\nProduced 7 hands\nInitial random seed 5\nTime needed " in output


def test_flags_win_over_the_script_and_a_seed_repeats(cli, tmp_path, monkeypatch):
    text = "produce 3 seed 9 action printoneline, printpbn"
    (tmp_path / "a.dlr").write_text(text, encoding="utf-16")
    from_file = cli("run", tmp_path / "a.dlr", "-q", "-v").out
    assert len(from_file.splitlines()) == 3
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert cli("run", "-qv", "-m", "-p", 5, "-s", 9).out.splitlines()[:-2] == from_file.splitlines()
    assert cli("run", tmp_path / "a.dlr", "-qv", "-s", 8).out != from_file
    assert len(deals_in(body("action printoneline"))) == 40
    assert cli("run", tmp_path / "none.dlr").status == cli("run", tmp_path / "a.dlr", "-p", -1).status == 2


def test_statistics_alone_are_counted_among_the_deals_of_the_predeal():
    text = """generate 1000000 predeal south SAKQJT, HA condition spades(south) == 5 and hascard(north, 9S)
        action average "aces" aces(north, hearts) + aces(east, hearts) + 2, average 100 * hascard(east, 2S),
        average "both" 100 * (hascard(east, 2S) and hascard(west, 3S)), frequency (spades(north), 1, 2)"""
    passes = 10**6 * comb(38, 7) / comb(46, 7) / 3
    lengths = [round(passes * comb(7, n) * comb(31, 12 - n) / comb(38, 12)) for n in (0, 1)]
    lines = run(text).splitlines()
    assert lines[:3] == ["aces: 2", f"{100 * 13 / 38:g}", f"both: {100 * 13 / 38 * 13 / 37:g}"]
    assert lines[3:6] == ["Frequency :", f"    1\t{lengths[0]:8}", f"    2\t{lengths[1]:8}"]
    assert lines[7:9] == ["Generated 1000000 hands", f"Produced {round(passes)} hands"]


def test_exact_counts_the_statistics_and_still_prints_the_deals():
    text = "gap = spades(north) - hearts(south) produce 3 action printoneline, average gap > 0 ? gap : 0"
    sampled, exact = body(text).splitlines(), body(text, exact=True).splitlines()
    assert exact[:3] == sampled[:3]
    deals = map(deal_of, deals_in(body(text, produce=5000)).tolist())
    gaps = [max(deal.north.shape.spades - deal.south.shape.hearts, 0) for deal in deals]
    assert sampled[3] == f"{sum(gaps[:3]) / 3:g}"
    assert float(exact[3]) == pytest.approx(sum(gaps) / len(gaps), abs=0.06)


def test_what_cannot_be_counted_is_marked():
    text = "generate 4000 rnd(4) == 0 action average hcp(north), frequency (rnd(2), 0, 1)"
    with pytest.warns(DealprintsWarning, match="too costly to count"):
        average, heading, *rows = body(text).splitlines()
    low, high = map(float, re.fullmatch(r"[\d.]+ \(estimated .* interval (\S+) to (\S+)\)", average).groups())
    assert low - 0.02 < 10 < high + 0.02 and 0.1 < high - low < 0.2
    assert "estimated" in heading
    assert [int(row.split()[1]) for row in rows] == pytest.approx([500, 500], abs=25)
    assert re.fullmatch(r"10\n.* \(estimated .*\n", body("action average hcp(north), average rnd(5)"))


def test_a_script_that_no_deal_passes(cli, tmp_path):
    assert (
        body('hcp(north) > 37 action average "a" 1, frequency (1, 1, 1)')
        == "a: -nan\nFrequency :\n    1\t       0\n"
    )
    (tmp_path / "a.dlr").write_text("spades(north) > 7 and\nhcp(east) > 3 and\nspades(south) > 7")
    outcome = cli("run", tmp_path / "a.dlr")
    assert outcome.status and not outcome.out
    assert "spades(south) > 7" in outcome.err and "hcp(east)" not in outcome.err


@pytest.mark.parametrize(
    "action", ["printes(1 / aces(north))", "average 1 / aces(north)", "average 1 / rnd(2)"]
)
def test_a_zero_divisor_in_an_action_stops_the_run(action):
    with pytest.raises(InputError, match="line 1: this divides by zero"):
        body(f"action {action}")
    assert body(f"aces(north) == 1 action {action.replace('rnd(2)', '(1 + rnd(2))')}")


def test_double_dummy_results():
    items = 'tricks(north, spades), " ", dds(south, notrump), " ", par(NS), " ", par(east)'
    assert body(f"{SOLID} vulnerable ns action printes({items})", produce=1) == "13 0 2210 -2210"
    lines = body(f"{SOLID} action evalcontract", produce=2).splitlines()
    assert [lines[0], lines[8]] == ["Not Vulnerable", "Vulnerable"]
    assert lines[5].startswith("s:  260/ 260 ") and lines[5].endswith("1510/1510 ")
    assert lines[14].startswith("n: -700/-700 ")


def test_text_stays_text_in_pbn():
    assert body('title "a\\ {b}\n]" action printpbn', produce=1).startswith('[Event "a\\\\ {b}\\x0a]"]\n')


@pytest.mark.parametrize("name", ["my script.DLR", "lessons/week3.txt"])
def test_a_file_that_is_missing_is_not_read_as_a_script(name):
    with pytest.raises(InputError, match=f"cannot read {name}"):
        run(name)


def test_a_seed_that_was_drawn_is_long_and_on_no_board():
    boards, _, closing = run("produce 2 action printpbn").partition("Generated")
    assert int(re.search(r"seed (\d+)", closing)[1]) > 2**64 and "seed" not in boards
    assert ", seed 7" in body("action printpbn", seed=7)
