"""`system bid`, `agree` and `match`."""

import numpy as np
import polars as pl
import pytest

import dealprints
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import Contract
from dealprints.double_dummy.scoring import imps, score
from dealprints.formats.bulk import deal_texts
from dealprints.judging.agree import system_agree
from dealprints.judging.bid import system_bid
from dealprints.judging.match import system_match
from dealprints.library.solved import shipped_deals
from dealprints.plumbing.errors import InputError

STAYMAN = "N:AQ32.KJ4.AQ2.432 T98.T98.T98.T987 KJ54.AQ3.K43.J65 76.7652.J765.AKQ"
PLAYED = f"""[Board "5"]
[North "Someone"]
[Dealer "N"]
[Vulnerable "NS"]
[Deal "{STAYMAN}"]
[Declarer "N"]
[Contract "3NT"]
[Result "9"]
[Auction "N"]
1NT Pass 3NT Pass Pass Pass
"""


@pytest.fixture
def played(tmp_path):
    (tmp_path / "played.pbn").write_text(PLAYED)
    return tmp_path / "played.pbn"


def test_a_record_gets_the_systems_auction_and_loses_the_players(played):
    record = system_bid("standard", played).row(0, named=True)
    assert record["auction"] == ["1NT", "Pass", "2C", "Pass", "2S", "Pass", "4S", "Pass", "Pass", "Pass"]
    assert (record["contract"], record["declarer"], record["alerts"][1:3]) == ("4S", "N", [None, "Stayman"])
    assert (record["board"], record["north"], record["tricks"]) == (5, None, None)


def test_the_opponents_may_play_another_system():
    deals = dealprints.deal(n=30, seed=1)
    declarers = system_bid("silent", deals, opponents="acol")["declarer"]
    assert set(declarers.drop_nulls()) == {"E", "W"}


def test_a_deal_with_no_dealer_takes_that_of_its_board():
    records = system_bid("standard", pl.DataFrame({"deal": [STAYMAN] * 3, "board": [None, 3, 0]}))
    assert records.select("dealer", "vulnerable").rows() == [("N", "None"), ("S", "EW"), ("N", "None")]
    assert [calls[0] for calls in records["auction"]] == ["1NT", "1C", "1NT"]


@pytest.mark.parametrize("ending", ["pbn", "lin"])
def test_a_system_agrees_with_its_own_written_auctions(cli, tmp_path, ending):
    deals, bid = tmp_path / "deals.pbn", tmp_path / f"bid.{ending}"
    dealprints.deal(n=40, seed=2).write(deals)
    assert cli("system", "bid", "acol", deals, "-o", bid).status == 0
    rows = cli("system", "agree", "acol", bid, "--format", "json").rows
    assert rows[0] == {"auction": "", "count": 40, "agreed": 40, "share": 1, "instead": ""}
    assert all(row["share"] == 1 for row in rows) and system_agree("standard", bid)["share"][0] < 1


def test_agree_follows_the_players_past_a_difference(played):
    rows = system_agree("standard", played).select("auction", "agreed", "instead").rows()
    assert rows[2:5] == [("1NT-P", 0, "3NT for 2C (1)"), ("1NT-P-3NT", 1, ""), ("1NT-P-3NT-P", 1, "")]


def test_agree_needs_auctions():
    with pytest.raises(InputError, match="no record has both an auction"):
        system_agree("standard", dealprints.deal(n=2, seed=1))


def test_a_match_is_even_with_itself_and_turns_round():
    assert system_match("acol", "acol", n=300).select("boards", "imps", "imps_high").rows() == [(300, 0, 0)]
    ours, theirs = system_match("standard", "acol", n=600), system_match("acol", "standard", n=600)
    assert ours["imps"].to_list() == (-theirs["imps"]).to_list()
    assert ours["a_call"].to_list() == theirs["b_call"].to_list()
    assert ours["imps"][0] == pytest.approx(ours["imps"][1:].sum()) and ours["imps"][0]


def test_a_match_is_scored_as_by_hand(tmp_path):
    """One team bids 3NT as dealer, and the other passes. Over all images each seat declares as often."""
    (tmp_path / "bold.toml").write_text('opening = [{ call = "3NT", when = "position = 1" }]')
    holdings, tricks = shipped_deals(range(20))
    columns = {
        f"{seat.letter.lower()}_{strain}": tricks[:, seat, place].astype(np.int32)
        for seat in Seat
        for place, strain in enumerate(("s", "h", "d", "c", "nt"))
    }
    pl.DataFrame({"deal": deal_texts(holdings), **columns}).write_parquet(tmp_path / "few.parquet")
    rows = system_match(
        tmp_path / "bold.toml", "silent", dealer="e", vul="ew", library=tmp_path / "few.parquet"
    )
    strain = Contract.parse("3NT E").strain
    by_deal = np.mean(
        [[imps(score(3, strain, taken, True)) for taken in deal] for deal in tricks[:, :, strain].tolist()], 1
    )
    reach = 2.093 * by_deal.std(ddof=1) / 20**0.5  # Student's t for 19 degrees of freedom
    assert rows.row(1)[:5] == ("opening", "3NT", "Pass", 20 * 96, 20)
    assert rows.row(0)[5:] == pytest.approx(by_deal.mean() + np.array([0, -reach, reach]), abs=1e-3)


def test_a_filter_picks_the_boards(cli):
    rows = system_match("flannery", "standard", "dealer = s; s.opening = 2D; s.hcp >= 12", n=100)
    assert rows.row(1)[:4] == ("opening", "2D", "1H", 100)
    outcome = cli("system", "match", "standard", "silent", "ns.hcp >= 15; dealer = s", "-n", 200)
    asked, boards, result, *_ = outcome.out.splitlines()
    assert asked.startswith("North or South has at least 15 high-card points.")
    assert boards == "Dealer South, averaged over the four vulnerabilities."
    assert result.startswith("standard against silent: +") and "double dummy" in outcome.err
    assert "too few" in cli("system", "match", "standard", "acol", "s.hcp = 38", "-n", 200).err
