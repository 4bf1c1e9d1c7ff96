"""The command `run`, and the same from Python."""

import io
import re
import sys
from math import comb

import pytest

import dealprints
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


@pytest.mark.parametrize(("tries", "produce"), [(100_000, 100_000), (100_000, 10**12), (2_000_000, 50_000)])
def test_generate_ends_a_run_of_statistics(tries, produce):
    text = f"generate {tries} produce {produce} hcp(north) >= 20 action frequency (hcp(north), 20, 21)"
    output, share = run(text, seed=1), float(dealprints.odds("n.hcp >= 20").probability)
    counts = [int(count) for count in re.findall(r"\t *(\d+)", output)]
    assert f"Generated {tries} hands\nProduced {sum(counts)} hands" in output
    assert sum(counts) == pytest.approx(tries * share, abs=4 * (tries * share) ** 0.5)
    assert counts[0] == pytest.approx(tries * 0.006435, abs=4 * (tries * 0.006435) ** 0.5)


def test_generate_ends_a_run_that_asks_for_as_many_deals_unless_the_user_insists():
    text = "predeal north SAKQ generate 900 produce 900 hascard(south, AH) action printoneline"
    deals = deals_in(body(text))
    assert 190 < len(deals) < 290 and (deals[:, 0, 0] >> 10 == 7).all() and (deals[:, 2, 1] >> 12).all()
    assert len(deals_in(body(text, produce=900))) == 900
    assert "Produced 0 hands" in run("generate 10 hcp(north) > 30 action printall")
    ended_by_produce = run("generate 100000000 produce 400 hcp(north) >= 20 action average 1", seed=1)
    assert "Produced 400 hands" in ended_by_produce
    assert int(re.search(r"Generated (\d+)", ended_by_produce)[1]) == pytest.approx(400 / 0.01448, rel=0.2)


def test_a_decimal_factor_of_whole_numbers_is_not_averaged():
    with pytest.raises(InputError, match="read as 50"):
        body("action average 0.5 * hcp(north)")


def test_the_reports_and_layouts_of_dealerv2():
    items = '"it\'s", hcp(north) - 11, east, NS, trix(north)'
    north, east, south = "n AKQJT98765432... ", "e .AKQJT98765432.. ", "s ..AKQJT98765432. "
    for name in ("action csvrpt", "printrpt"):
        assert (
            body(f"{SOLID} {name}({items})", produce=1) == f" 'it''s',-1,{east},{north}{south},0,13,0,13,0\n"
        )
    lines = body("predeal north SAK, H5 south SQJT98765432 startboard 17 printns", produce=1).splitlines()
    assert lines[:2] == ["  17. South              North", "     Q J T 9 8 7 6 5 4 3 2 A K "]
    assert re.findall(r'Board "(\d+)"[^D]*Dealer "(.)"', body("startboard 6 printpbn", produce=2)) == [
        ("6", "E"),
        ("7", "S"),
    ]


def test_pages_of_hands_are_numbered_from_the_first_board():
    assert re.findall(r"(\d+)\.", body("startboard 17 print(north)", produce=5)) == list(
        map(str, range(17, 22))
    )


def test_curly_quotes_make_a_string_or_are_part_of_one():
    assert body('printes(“a”, " “strong” 1NT")', produce=1) == "a “strong” 1NT"


def test_buckets_add_up_the_rows_of_a_frequency():
    text = 'produce 500 frequency (hcp(north) - 9, -3, 5), bktfreq "b" (hcp(north) - 9, -3, 4, 3)'
    single, buckets = (
        [line.split() for line in part.splitlines()[1:]] for part in body(text).split("Frequency")[1:]
    )
    sums = [[single[row][0], str(sum(int(count) for _, count in single[row : row + 3]))] for row in (1, 4, 7)]
    assert buckets == [single[0], *sums, single[-1]]


def test_doubled_scores_and_single_contracts():
    scores = {
        "nv, z3N, 10": 430,
        "nv, x4Hx, 10": 590,
        "vul, z1Cxx, 8": 630,
        "nv, z4Sx, 7": -500,
        "nv, z7Nx, 0": -3500,
        "vul, z3Hxx, 7": -1000,
    }
    items = ', " ", '.join(f"score({each})" for each in scores)
    assert body(f"printes({items})", produce=1).split() == list(map(str, scores.values()))
    text = f'{SOLID} printes(tricks(south, 1), " ", par(NS, both), \\n) evalcontract(NS, z2Dx, vul)'
    tricks, contract, missed = (" ".join(line.split()) for line in body(text, produce=1).splitlines())
    assert tricks == "13 2210"
    assert contract == "Contract 2Dx V by NS Average Result = 1180.00, Made pct= 100.00, Fail pct= 0.00"
    assert re.findall(r"[\d.]+", missed) == ["100.00", "100.00", "10.00", "18.00"]


def test_each_script_has_its_own_dice_and_its_own_names(tmp_path):
    for name in ("a.dlr", "b.dlr"):
        (tmp_path / name).write_text("opener = hcp(south) >= 20 par = spades(north) rnd(2) == 0")
    both = dealprints.odds(tmp_path / "a.dlr", given=tmp_path / "b.dlr", simulate=2000)
    assert both.probability == pytest.approx(0.5, abs=0.05)
    (tmp_path / "b.dlr").write_text("opener = hcp(south) >= 20 par = spades(north) 1")
    assert dealprints.odds(tmp_path / "b.dlr", mean="par").mean["par"] == 3.25
    assert dealprints.odds(tmp_path / "b.dlr", by="opener").to_frame()["opener"].to_list() == [False, True]
    for mixed in ("par = 3", "s.hcp + par", "par > 0.5"):
        with pytest.raises(InputError):
            dealprints.odds("s.hcp > 3", given=tmp_path / "b.dlr", by=mixed)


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


def test_an_estimate_that_finds_no_deal_is_marked_too():
    text = "predeal north SAKQJT98765432 generate 2 tricks(north, spades) < 13 action average 1"
    with pytest.warns(DealprintsWarning, match="is an estimate"):
        assert body(text) == "-nan\n"


def test_a_zero_divisor_in_a_mean_gets_a_warning(tmp_path):
    (tmp_path / "a.dlr").write_text("1")
    with pytest.warns(DealprintsWarning, match="counts as 0"):
        dealprints.odds(tmp_path / "a.dlr", mean="12 / spades(north)")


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
