"""The tree, against known counts, plain filters and deals that are bid."""

import random
import re
from collections import Counter

import numpy as np
import pytest

import dealprints
from dealprints.bidding.bidder import bid_deals
from dealprints.bidding.system_file import load_system
from dealprints.cards.counts import total_deals
from dealprints.cards.holdings import parse_holding
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import all_of
from dealprints.queries.load import load_filter
from dealprints.sequences.tree import each_branch, grow_tree, system_tree
from tests.counting.test_methods import by_plan
from tests.filters.generators import random_holdings
from tests.sequences.systems import NOTRUMP, random_system, written

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

DEALS = random_holdings(5, 20_000)
KNOWN = dict(line.split("\t") for line in NOTRUMP.with_suffix(".tsv").read_text().splitlines()[1:])


def counts(*arguments, **options):
    rows = system_tree(*arguments, **options).select("auction", "deals").rows()
    return {auction: int(deals) for auction, deals in rows}


def assert_as_bid(system, tree, depth, vulnerable=Vulnerability.NONE):
    boards = (np.full(len(DEALS), each, np.int8) for each in (Seat.SOUTH, vulnerable))
    bid = Counter(
        "-".join(calls[: end + 1]).replace("Pass", "P")
        for calls in bid_deals(load_system(system, "silent"), DEALS, *boards).lists()
        for end in range(0, min(len(calls), 2 * depth), 2)
    )
    assert set(bid) <= set(tree)
    for auction, deals in tree.items():
        expected = len(DEALS) * deals / total_deals()
        assert abs(bid[auction] - expected) < 4.5 * expected**0.5 + 4, auction


def test_the_whole_tree_of_a_small_system(cli):
    rows = cli("system", "tree", NOTRUMP, "--depth", 20, "--format", "json").rows
    assert {row["auction"]: row["deals"] for row in rows} == KNOWN
    for row in rows:
        parent = int(KNOWN.get("-".join(row["auction"].split("-")[:-2]), total_deals()))
        assert row["share"] == int(row["deals"]) / parent
        assert row["probability"] == int(row["deals"]) / total_deals()


def test_a_meaning_is_that_of_the_rules_that_some_deal_reaches():
    meanings = dict(system_tree(NOTRUMP).select("auction", "meaning").rows())
    assert (meanings["1S"], meanings["P-P-1S"]) == ("five spades", "five spades; light, in third seat")
    assert max(auction.count("-") for auction in meanings) == 2


@pytest.mark.parametrize("auction", ["1NT-P-2C", "1NT-2C", "1n p 2♣ pass", "1NT-(P)-2C"])
def test_it_starts_from_an_auction_however_that_is_written(auction):
    following = [f"1NT-P-2C-P-{call}" for call in ("2D", "2H", "2S", "P")]
    assert counts(NOTRUMP, auction, depth=1) == {each: int(KNOWN[each]) for each in following}


def test_only_what_is_above_a_probability_is_followed():
    found = counts(NOTRUMP, depth=20, above=0.01)
    assert "1NT-P-2C-P-P" in found and "1NT-P-2C-P-2H-P-P" not in found


@pytest.mark.parametrize("seed", range(6))
def test_a_random_system_agrees_with_the_plan_and_with_deals_that_are_bid(seed, tmp_path):
    rng = random.Random(seed)
    system, vulnerable = random_system(rng, tmp_path), Vulnerability(seed % 2)
    branches = list(each_branch(grow_tree(system, "", 3, 0, vulnerable).branches))
    assert len(branches) > 6
    assert_as_bid(system, {each.sequence.text: each.deals for each in branches}, 3, vulnerable)
    for branch in branches:
        assert not branch.children or sum(each.deals for each in branch.children) == branch.deals
    branch = rng.choice([each for each in branches if len(each.sequence.at.calls) == 3])
    hands = branch.sequence.at.conditions
    assert by_plan(all_of([hands[Seat.NORTH], hands[Seat.SOUTH]])) == {(): branch.deals}


def test_a_sequence_is_the_filter_that_spells_it_out():
    text = (
        """s.hcp = 18:21; s.s.length >= 5; n.hcp >= 13; n.s.length >= 4; n.s.keycards = 2,5; n.s.cards = Q"""
    )
    assert counts(NOTRUMP, "1S-2NT-4NT", depth=1)["1S-P-2NT-P-4NT-P-5S"] == dealprints.odds(text).deals


def test_a_shipped_system_agrees_with_deals_that_are_bid():
    tree = counts("standard", "1H", depth=3)
    assert len(tree) > 100
    boards = (np.full(len(DEALS), each, np.int8) for each in (Seat.SOUTH, Vulnerability.NONE))
    auctions = bid_deals(load_system("standard", "silent"), DEALS, *boards).lists()
    bid = Counter(
        "-".join(calls[:7]).replace("Pass", "P") for calls in auctions if calls[0] == "1H" and calls[7:]
    )
    for auction, hits in bid.items():
        expected = len(DEALS) * tree[auction] / total_deals()
        assert abs(hits - expected) < 4.5 * expected**0.5 + 4, auction


def test_an_opponent_who_bids_has_the_cards_for_it(tmp_path):
    system = written(
        tmp_path,
        """opening = [{ call = "1H", when = "h.length >= 6" }]
        [after]
        "(1H)" = [{ call = "1S", when = "s.length >= 6" }]
        "1H-(1S)" = [{ call = "X", when = "s.length >= 4" }]""",
    )
    doubled = dealprints.odds("s.h.length >= 6; w.s.length >= 6; n.s.length >= 4").deals
    assert counts(system, "1H-(1S)", depth=1)["1H-(1S)-X"] == doubled
    assert (
        counts(system, "(1H)", depth=1)["(1H)-1S"]
        == dealprints.odds("e.h.length >= 6; s.s.length >= 6").deals
    )


def test_a_fine_sum_is_counted_too(tmp_path):
    system = written(tmp_path, 'opening = [{ call = "1C", when = "cccc >= 12.5 and hcp >= 10" }]')
    assert counts(system, depth=1)["1C"] == dealprints.odds("s.cccc >= 12.5; s.hcp >= 10").deals


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["1NT-P-2D-P-2H"], "no deal is bid 1NT-P-2D by notrump"),
        (["1NT-P-1C"], "not legal"),
        (["1NT-P-P"], "the auction is over"),
        (["--depth", 0], "the depth"),
        (["--above", 5], "from 0 to 1"),
        (["--vul", "we"], "not a vulnerability"),
        (["-o", "notes.doc"], ".html"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    outcome = cli("system", "tree", NOTRUMP, *arguments)
    assert outcome.status == 2 and message in outcome.err and not outcome.out


def test_the_notes_fold_and_give_a_fitting_hand_for_each_call(cli, tmp_path):
    system = written(tmp_path, NOTRUMP.read_text().replace("Stayman", "<script>Stayman"))
    outputs = "-o", tmp_path / "notes.html", "-o", tmp_path / "rows.csv"
    assert cli("system", "tree", system, "--depth", 3, *outputs).status == 0
    assert (tmp_path / "rows.csv").read_text().startswith("auction,meaning,deals")
    page = (tmp_path / "notes.html").read_text(encoding="utf-8")
    assert "<script>" not in page and page.count("<details>") == page.count("</details>") > 5
    shown = dict(re.findall(r'class="call" title="(.*?)">.*?class="hand">(.*?)\n', page, re.DOTALL))
    assert list(shown) == list(counts(system, depth=3))
    for auction, text in {
        "1NT": "s.hcp = 15:17; s.balanced",
        "1NT-P-2C-P-P": "s.hcp = 15:17; s.s.length = 5",
        "P-P-1S-P-2S": "s.hcp = 6:9; s.s.length >= 3",
    }.items():
        suits = re.sub("<.*?>|[♠♥♦♣–]", "", shown[auction]).split(" ")[:4]
        hand = [parse_holding(suit) for suit in suits]
        assert passing(load_filter(text).condition, np.array([[hand] * 4], np.uint16)).all()
