import json
from statistics import mean
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import dealprints
from dealprints import Deal, InputError
from dealprints.double_dummy import dds, solver
from dealprints.double_dummy.contracts import SOLVED_COLUMNS
from dealprints.double_dummy.scoring import imps, score
from dealprints.formats.bulk import holdings_from_text
from dealprints.queries.clusters import Sums
from dealprints.tricks.contracts import compare
from dealprints.tricks.leads import lead
from dealprints.tricks.solutions import solve
from tests.queries.libraries import write_library

SUIT = "AKQJT98765432"
LOPSIDED = f"N:{SUIT}... .{SUIT}.. ...{SUIT} ..{SUIT}."
TURNED = "E" + LOPSIDED[1:]
GAME = "s.hcp = 15:17; s.balanced; n.hcp = 9:10"
WEST = "w=KQJ52.Q83.94.T62"
# South has eleven tricks, and two red losers that dummy may be able to discard.
CASH_OUT = ("s=AKQJT987654.2.2.", "w=.AKQ.A543.765432")


def presets(deal):
    return [f"{seat}={hand}" for seat, hand in zip("nesw", deal[2:].split(), strict=True)]


@pytest.fixture
def ctrl_c_after(monkeypatch):
    """Interrupts the solver, as the signal would, once so many deals are done."""

    def arrange(deals):
        ask = solver._ask

        def interrupted(holdings, questions, answers, _):
            left = iter(range(deals - 1, -1, -1))

            def advance(_):
                if not next(left):
                    raise KeyboardInterrupt

            return ask(holdings, questions, answers, advance)

        monkeypatch.setattr(solver, "_ask", interrupted)

    return arrange


def test_solve_takes_typed_deals_and_files_in_order(cli, tmp_path):
    (tmp_path / "a.pbn").write_text(f'[Board "7"]\n[Dealer "S"]\n[Vulnerable "All"]\n[Deal "{TURNED}"]\n')
    outcome = cli("solve", LOPSIDED.lower(), tmp_path / "a.pbn", f'[Deal "{TURNED}"]', "--format", "json")
    found = [
        (row["line"], row["board"], row["n_s"], row["par"], row["par_contracts"]) for row in outcome.rows
    ]
    assert [each[1:] for each in found] == [
        (None, 13, 1510, "7S NS"),
        (7, 0, -2210, "7S EW"),
        (None, 0, -1510, "7S EW"),
    ]
    assert [bool(line) for line, *_ in found] == [False, True, False]
    assert "nobody as vulnerable on 2 deals" in outcome.err
    assert cli("solve", tmp_path / "a.pbn", "--vul", "ns", "--format", "json").rows[0]["par"] == -1510
    for form in ("diagram", "table"):
        assert "7S NS" in cli("solve", LOPSIDED, "--format", form).out


def test_a_deal_may_be_typed_without_quotes(cli):
    assert cli("solve", *LOPSIDED.split()).out == cli("solve", LOPSIDED).out


def test_solve_in_python_takes_deals_boards_and_frames():
    dealt = dealprints.deal(n=2, seed=1, preset=presets(LOPSIDED))
    for source in (dealt, dealt.to_frame(), list(dealt)):
        assert solve(source).select("board", "par").rows() == [(1, 1510), (2, 2210)]
    frame = solve(Deal.parse(LOPSIDED), [TURNED], vul="ew")
    assert (tuple(frame.columns[-22:]), frame["par"].to_list()) == (SOLVED_COLUMNS, [1510, -2210])


def test_a_recorded_auction_keeps_its_dealer():
    records = pl.DataFrame({"deal": [LOPSIDED] * 2, "dealer": ["N", "N"], "auction": [["7S"], None]})
    assert solve(records, dealer="w")["dealer"].to_list() == ["N", "W"]


def test_compare_is_the_plain_average_over_the_deals_of_its_seed():
    dealt = dealprints.deal(GAME, 20, seed=3, vul="ns").to_frame()
    holdings = holdings_from_text(dealt["deal"])
    notrump, clubs = solver.tricks(holdings, 2, 4).tolist(), solver.tricks(holdings, 3, 3).tolist()
    levels = [3 if points >= 16 else 2 for points in dealt["south_hcp"]]
    expected = {
        "3NT S": [score(3, 4, taken, True) for taken in notrump],
        "3NT S if s.hcp >= 16 else 2NT S": [
            score(a, 4, b, True) for a, b in zip(levels, notrump, strict=True)
        ],
        "2CX W": [-score(2, 3, taken, False, 1) for taken in clubs],
        "Pass": [0] * 20,
    }
    assert len({tuple(each) for each in expected.values()}) == 4
    rows = compare(GAME, expected, 20, seed=3, vul="ns").to_frame().to_dicts()
    for row, (contract, points) in zip(rows, expected.items(), strict=True):
        gains = np.subtract(points, expected["3NT S"])
        assert (row["contract"], row["score"], row["imps"]) == (contract, mean(points), imps(gains).mean())
        assert row["matchpoints"] == (gains > 0).mean() + (gains == 0).mean() / 2
        assert row["score_low"] <= row["score"] <= row["score_high"]
    assert [row["tricks"] for row in rows] == [mean(notrump), mean(notrump), mean(clubs), None]
    assert rows[1]["makes"] == mean(taken >= level + 6 for level, taken in zip(levels, notrump, strict=True))


def test_the_verdict_says_what_the_sample_can_tell():
    def verdict(contracts, n, filter=None):
        return compare(filter, contracts, n, preset=presets(LOPSIDED)).verdict

    assert "Against 6S N, 7S N is better at IMPs (+11.00" in verdict(["6S N", "7S N"], 40)
    assert "Against 7H E, 7S N is worse at IMPs" in verdict(["7H E", "7S N"], 40)
    assert "Scores are East-West's" in verdict(["7H E", "7S N"], 40)
    assert "cannot tell 7S N from 6S N" in compare(None, ["6S N", "7S N"], 2, preset=f"n={SUIT}").verdict
    assert "always score the same" in compare(None, ["6S N", "6sn"], 2, preset=f"n={SUIT}").verdict
    assert "with East-West vulnerable" in verdict("6S N", 2, "vulnerable = ew")


def test_a_script_s_vulnerability_is_used(tmp_path):
    (tmp_path / "red.dlr").write_text("vulnerable all\ncondition hcp(north) > 0\n")
    found = compare(tmp_path / "red.dlr", "7S N", 2, preset=presets(LOPSIDED))
    assert found.to_frame()["score"].item() == 2210


def test_conditions_are_tried_in_order_and_know_the_filter_s_kinds_of_hand():
    plan = "1S N IF s.freak and n.c.length > 0 Else 2S N if n.freak else 3S N if n.freak else pass"
    frame = compare("define freak: longest > 8; n.freak", plan, 3, preset=presets(LOPSIDED)).to_frame()
    assert frame["score"].item() == 260
    frame = compare(None, "7S N if dealer = n else Pass", 4, preset=presets(LOPSIDED)).to_frame()
    assert frame.select("score", "makes").row(0) == (1510 / 4, 1)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library") / "mine.parquet", 2500)


def test_rows_say_which_hands_should_bid_game(library):
    """In that library, notrump takes a third of the side's points."""
    found = compare("n.hcp + s.hcp = 24:29", ["2NT S", "3NT S"], by="n.hcp + s.hcp", library=library)
    game = found.to_frame().filter(contract="3NT S")
    assert game.select("n.hcp + s.hcp", "imps").rows() == [(n, -5 if n < 27 else 6) for n in range(24, 30)]
    assert (
        found.from_library
        and game["samples"].sum() == found.deals
        and game["samples"].is_sorted(descending=True)
    )
    assert "3NT S is better where n.hcp + s.hcp is 27, 28 or 29; worse where" in found.verdict


def test_the_longer_major_and_minor(library):
    """In that library, a suit takes the side's trumps, and one fewer unless declarer has the ace."""
    for plan, suits in {"4M S": "sh", "5m e": "dc"}.items():
        seat, partner = ("s", "n") if plan[-1] == "S" else ("e", "w")
        first, second = (f"{seat}.{suit}.length + {partner}.{suit}.length" for suit in suits)
        spelled = f"{plan[0]}{suits[0]} {seat} if {first} >= {second} else {plan[0]}{suits[1]} {seat}"
        short, long, fixed = (
            compare(None, [plan, spelled, f"{plan[0]}{suits[0]} {seat}"], library=library)
            .to_frame()
            .to_dicts()
        )
        assert short["score"] == long["score"] > fixed["score"] and short["tricks"] > fixed["tricks"] + 0.5
    assert short["contract"] == "5m E"


def test_with_no_contract_the_side_s_best_are_ranked():
    frame = compare(n=3, preset=[f"e=.{SUIT}", f"w=..{SUIT}"]).to_frame()
    assert frame.select("contract", "score").rows()[:3] == [("7H W", 1510), ("7D W", 1440), ("6H W", 1010)]
    assert "North-South's" in compare(n=1, preset=[f"e=.{SUIT}", f"n={SUIT}"]).verdict


def test_with_every_card_known_there_is_one_deal_and_no_interval(cli):
    options = [word for hand in presets(LOPSIDED)[:3] for word in ("--preset", hand)]
    out = cli("compare", *options, "--contract", "6S N", "--contract", "7S N").out
    assert "one deal" in out and " to " not in out.partition("contract ")[2] and "+11.00 IMPs" in out
    found = lead(None, "7NT N", preset=presets(LOPSIDED))
    assert found.deals == 1 and found.to_frame().select("defeats_low", "tricks_high").unique().rows() == [
        (1, 0)
    ]


def test_the_deals_are_written_with_their_swings(cli, library, tmp_path):
    contracts = ("--contract", "3NT S", "--contract", "2NT S if s.hcp > 15 else Pass", "--format", "json")
    rows = cli("compare", GAME, *contracts, "-n", 6, "-o", tmp_path / "new.csv").rows
    written = pl.read_csv(tmp_path / "new.csv")
    assert written["deal"].equals(dealprints.deal(GAME, 6, seed=0).to_frame()["deal"])
    for row in rows:
        for figure in ("tricks", "score", "imps"):
            assert written[f"{figure}({row['contract']})"].mean() == pytest.approx(row[figure])
    rows = cli(
        "compare", "s.hcp >= 15", *contracts, "--library", library, "-o", tmp_path / "old.parquet"
    ).rows
    written = pl.read_parquet(tmp_path / "old.parquet")
    assert len(written) == rows[0]["samples"] and written["south_hcp"].min() == 15
    assert np.average(written["score(3NT S)"], weights=written["weight"]) == pytest.approx(
        rows[0]["score"], abs=3
    )
    assert len(dealprints.find("s.hcp >= 15", tmp_path / "old.parquet")) == len(written)


def test_each_board_comes_as_often_as_deals_pass_on_it(library):
    filter, plan = "dealer = n or s.h.length <= 2", "7S N if dealer = n else Pass"
    share = 1 / (1 + 3 * dealprints.odds("s.h.length <= 2", preset=f"n={SUIT}").probability)
    score = compare(filter, plan, 200, preset=f"n={SUIT}").to_frame()["score"].item()
    assert share > 0.7 and score == pytest.approx(1510 * share, rel=0.02)
    rows = compare(filter, "1NT S", by="dealer = n", library=library).to_frame()
    assert rows["samples"].to_list()[1] == 2500 > rows["samples"].to_list()[0]


def test_intervals_cover_the_truth_though_swings_are_rare():
    rng = np.random.default_rng(0)
    for chances in ([0.02, 0.28, 0.7, 0], [0.002, 0, 0.998, 0], [0.45, 0, 0.1, 0.45]):
        values = np.array([-12, 1, 0, 10])
        found = [
            Sums.of(np.ones(100), rng.choice(values, 100, p=chances)).mean(min(values), max(values))
            for _ in range(500)
        ]
        assert np.mean([each.low <= values @ chances <= each.high for each in found]) >= 0.94
    usual = 2 * 1.96 * np.sqrt(values**2 @ chances - (values @ chances) ** 2) / 10
    assert mean(each.high - each.low for each in found) < 1.1 * usual


def test_leads_are_listed_in_the_order_of_their_imps():
    frame = lead("s.hcp=15:17; s.balanced", "3NT S", 20, preset="w=KJT52.Q83.94.T62").to_frame()
    assert frame["imps"].is_sorted(descending=True)


def test_lead_finds_the_only_cards_that_defeat_a_slam():
    found = lead(
        "n.h.length > 0; n.d.length > 0; e.h.length > 0; e.d.length > 0", "6S S", 30, preset=CASH_OUT
    )
    frame = found.to_frame()
    assert frame["card"].head(4).to_list() == ["HA", "HK", "HQ", "DA"]
    assert frame["defeats"].head(4).to_list() == [1] * 4
    assert frame["tricks"].head(4).to_list() == [11] * 4
    clubs = frame.filter(pl.col("card").str.starts_with("C"))
    assert len(clubs) == 6 and clubs["defeats"].max() < 0.9
    assert clubs["imps"].to_list() == pytest.approx((-14 * (1 - clubs["defeats"])).to_list())
    assert "At IMPs, HA/HK/HQ did best, but the sample cannot tell it from DA" in found.verdict


@pytest.mark.parametrize(
    "command", [("compare", "--contract", "1NT S"), ("lead", "--preset", WEST)], ids=lambda each: each[0]
)
def test_ctrl_c_prints_the_answer_so_far(cli, ctrl_c_after, command):
    arguments = (*command, GAME, "--contract", "3NT S", "--format", "json")
    whole = cli(*arguments, "-n", 3).rows
    ctrl_c_after(3)
    outcome = cli(*arguments, "-n", 8)
    assert (outcome.status, json.loads(outcome.out)) == (130, whole)
    assert "3 of 8 deals" in outcome.err


def test_ctrl_c_leaves_a_whole_file_of_the_deals_solved(cli, ctrl_c_after, tmp_path):
    ctrl_c_after(2)
    assert cli("solve", LOPSIDED, TURNED, LOPSIDED, "-o", tmp_path / "out.json").status == 130
    assert [row["par"] for row in json.loads((tmp_path / "out.json").read_text())] == [1510, -1510]
    with pytest.raises(KeyboardInterrupt):
        compare(None, "7S N", 5, preset=presets(LOPSIDED))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("solve", LOPSIDED.replace("N:A", "N:")), "North's hand"),
        (("solve", "N:AQ4.KJ3.Q762.K85", "T98.A542.JT.QJ93"), "four hands"),
        (("solve", "missing.pbn"), "missing.pbn"),
        (("compare", "--contract", "3NT"), "needs its declarer"),
        (("compare", "--contract", "4M"), '"4M S"'),
        (("compare", "--contract", "3NT S", "-o", "swings.xlsx"), "names no format"),
        (("compare", "--contract", "3NT S if s.hcp > 15"), "needs its `else`"),
        (("compare", "--contract", "3NT S if s.hcp else 2NT S"), "comes a condition"),
        (("compare", "--contract", "3NT S if s.hpc > 3 else 2NT S"), "in the contract"),
        (("compare", "--contract", "3NT S", "-n", 0), "number of deals"),
        (("lead", "--contract", "3NT S", "-n", 1), "--preset w="),
        (("lead", "--contract", "3NT N", "--preset", WEST), "East leads"),
        (("lead", "--contract", "3NT S", "--preset", "w=KQJxx.Qxx.xx.Txx"), "with no x"),
        (("lead", "--contract", "3NT S if s.hcp > 15 else 2NT S"), "no `if`"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_python_callers_get_our_errors():
    for call in (lambda: compare(None, []), lambda: compare(None, [3]), lambda: lead(None, None), solve):
        with pytest.raises(InputError):
            call()


def test_without_the_solver_the_error_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr(dds, "_solver", None)
    monkeypatch.setattr(dds, "find_spec", lambda _: None)
    monkeypatch.setattr(dds.ctypes.util, "find_library", lambda _: None)
    for arguments in (
        ("solve", LOPSIDED),
        ("compare", "--contract", "3NT S", "-n", 9),
        ("lead", "--contract", "3NT S", "--preset", WEST),
    ):
        outcome = cli(*arguments)
        assert (outcome.status, outcome.out) == (2, "")
        assert "pip install endplay" in outcome.err
    monkeypatch.setattr(dds, "sys", SimpleNamespace(version_info=(3, 14)))
    assert "apt install libdds0" in cli("solve", LOPSIDED).err
