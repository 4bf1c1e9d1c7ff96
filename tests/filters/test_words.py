"""Words that are easily misread: each gives the answer that was meant, or is refused with both readings."""

import numpy as np
import polars as pl
import pytest

from dealprints.cards.holdings import ACE, KING
from dealprints.conditions.evaluate import group_values, passing, sum_values
from dealprints.conditions.tree import UNKNOWN
from dealprints.filters.auctions import read_auction, read_bidding
from dealprints.queries.groupings import load_grouping
from dealprints.queries.headline import headline
from dealprints.queries.load import load_filter
from tests.filters.helpers import HOLDINGS, error_of, passed


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("sum ns.hcp >= 20", "n.hcp + s.hcp >= 20"),
        ("SUM ns.hs.hcp > 2 * sum ew.aces", "n.hs.hcp + s.hs.hcp > 2 * e.aces + 2 * w.aces"),
        ("sum ns.h.length = 8:9", "ns.h.fit = 8:9"),
        ("sum s.hs.length >= 8", "s.hs.count >= 8"),
        ("sum nesw.fit >= 17", "ns.fit + ew.fit >= 17"),
        ("sum nes.balanced = 2", "n.balanced + e.balanced + s.balanced = 2"),
        ("any ns.hcp < 5", "n.hcp < 5 or s.hcp < 5"),
        ("define any: hcp > 9; define sum: any and sum hs.length > 6; s.sum", "s.hcp > 9; s.hs.count > 6"),
        ("s.hcp = 15-17", "s.hcp = 15:17"),
        ("s.hcp <> 5 – 9, 12,20-21", "s.hcp <> 5:9,12,20:21"),
        ("s.qt = 1.5-2.5 and n.hcp = 3,5-7", "s.qt = 1.5:2.5 and n.hcp = 3,5:7"),
        ("s.hcp = 17 - 2", "s.hcp = 15"),
        ("s.hcp = 2 - 3 + n.hcp", "s.hcp + 1 = n.hcp"),
        ("s.cccc = 12:1000 and 100 * n.cccc >= 1200", "s.cccc >= 12 and n.cccc >= 12"),
    ],
)
def test_filters_that_mean_the_same(text, same):
    assert 0 < passed(text).sum() < len(HOLDINGS)
    assert np.array_equal(passed(text), passed(same))
    assert not load_filter(text).warnings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("s.cccc >= 1200", "For 1200, write 12."),
        ("2500 <= sum ns.cccc", "For 2500, write 25."),
        ("s.h.quality = 150:300", "write 1.5."),
        ("s.hcp >= 15-17", "cannot follow '>='"),
        ("sum ns.hs.length >= 8", "n.hs.length + s.hs.length. For all: sum n.hs.length + sum s.hs.length"),
        ("sum(ns.hcp) > 20", "no brackets"),
        ("sum ns.shape = 4333", "not a number"),
        ("s.keycards >= 3", "s.h.keycards"),
        ("s.spades >= 5", "s.s.length"),
        ("n.hearts + s.hearts >= 8", "n.h.length"),
        ("auction = 1NT-2C", "1NT-P-2C if the opponents pass, or 1NT-(2C) if they bid"),
        ("bidding = 1M-2M-*", "1M-P-2M-* if the opponents pass, or 1M-(2M)-* if they bid"),
        ("auction = 1S-(1H)", "1H after 1S, which is not legal"),
        ("auction = 1S-P-X", "not legal"),
        ("auction = 1S-P-P-P-2S", "goes on after"),
    ],
)
def test_what_is_refused(text, words):
    assert words in error_of(text, records=True)


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("1NT-P-2C-P-2H", "1NT P 2C P 2H"),
        ("1NT-(2C)", "1NT 2C"),
        ("(1C) 1H 2H", "1C 1H P 2H"),
        ("1H-(1S)-2H-4H", "1H 1S 2H P 4H"),
        ("1NT-P-(2H)", "1NT P P 2H"),
        ("1H-(1S)-P-P-X", "1H 1S P P X"),
        ("(1H)-(2H)-X", "1H P 2H X"),
        ("P-P-1H-1S", "P P 1H 1S"),
    ],
)
def test_an_auction_in_either_form(text, calls):
    assert read_auction(text) == read_bidding(text) == tuple(calls.replace("P", "Pass").split())
    records = pl.DataFrame({"auction": [list(read_auction(text)), ["7NT"]]})
    condition = load_filter(f"(bidding = {text}) or (bidding = 6C,{text})", records=True).condition
    assert passing(condition, HOLDINGS[:2], records=records).tolist() == [True, False]


def values_of(text, **facts):
    grouping = load_grouping(text, records=True)
    values = group_values(grouping, HOLDINGS[:3], **facts).tolist()
    return [None if value == UNKNOWN else grouping.label(value) for value in values]


def test_keycards_are_the_aces_and_one_king():
    expected = ((HOLDINGS[:, 0] & ACE) > 0).sum(axis=1) + ((HOLDINGS[:, 0, 1] & KING) > 0)
    assert np.array_equal(sum_values(load_grouping("n.h.keycards").terms, HOLDINGS), expected)


def test_the_tricks_of_a_fit_are_the_better_declarers_in_the_higher_longest_suit():
    holdings = HOLDINGS[:500]
    tricks = np.random.default_rng(1).integers(0, 14, (500, 4, 5))
    trumps = np.bitwise_count(holdings[:, 1] | holdings[:, 3]).argmax(axis=1)
    expected = tricks[np.arange(500), 1::2, trumps].max(axis=1)
    assert np.array_equal(group_values(load_grouping("ew.fittricks"), holdings, tricks=tricks), expected)


def test_what_the_players_opened_and_scored():
    columns = {
        "opening_bid": ["1H", None, "2C"],
        "opening_seat": ["S", None, "W"],
        "opening_position": [3, None, 1],
        "score": [-50, 0, None],
    }
    records = pl.DataFrame(columns)
    assert {name: values_of(name, records=records) for name in columns} == columns
    assert values_of("0 - score + opening_position", records=records) == [53, None, None]
    for text, expected in {
        "opening_bid = 1C:1S; opening_seat = ns; opening_position = 3-4": [True, False, False],
        "opening_bid <> 1H": [False, False, True],
        "score <> -50": [False, True, False],
    }.items():
        assert (
            passing(load_filter(text, records=True).condition, HOLDINGS[:3], records=records).tolist()
            == expected
        )


def test_with_no_system_chosen_the_words_for_its_auction_are_refused(tmp_path):
    assert "`bidding`" in error_of("auction = 1NT-P-3NT", system=None, records=True)
    (tmp_path / "inner.filter").write_text("opener = s")
    assert "`opening_seat`" in error_of(f'use "{tmp_path / "inner.filter"}"', system=None, records=True)
    assert load_filter("s.opening = 1NT", system=None, records=True).statements


@pytest.mark.parametrize(
    ("text", "options", "lines"),
    [
        ("ns.hcp >= 20", {}, ["North or South has at least 20 high-card points."]),
        (
            "auction = 1NT-(2C)",
            {},
            [
                "The system's bidding starts 1NT-(2C) after any passes.",
                "Calls are those of the system 'standard'.",
            ],
        ),
        ("sum ns.hcp >= 20", {}, ["North and South have at least 20 high-card points between them."]),
        (
            "s.shape = 54xx; s.points > 12",
            {},
            [
                "South has the shape 5-4-x-x (in any order). "
                "South has more than 12 high-card plus length points."
            ],
        ),
        (
            None,
            {"presets": ["s=AKQ2..-", "n=JT9.xxx.AKQ.xxxx"], "by": ["n.hcp", "e.points", "ew.hcp > 9"]},
            [
                "Any deal.",
                "Given: North holds JT9.xxx.AKQ.xxxx. "
                "South holds AKQ2 in spades and a void in diamonds, and any 9 other cards.",
                "`e.points`: East's count of high-card plus length points.",
                "`ew.hcp > 9`: whether East or West has more than 9 high-card points.",
            ],
        ),
        (
            "use strong-notrump",
            {"given": "n.hcp < 3", "by": ["e.opening"], "board": "Dealer South"},
            [
                "South has 15 to 17 high-card points. South is balanced.",
                "Given: North has fewer than 3 high-card points.",
                "Dealer South. Calls are those of the system 'standard'.",
            ],
        ),
    ],
)
def test_the_question_in_plain_words(text, options, lines):
    given = load_filter(options.get("given"))
    assert headline(load_filter(text), **{**options, "given": given}).split("\n") == lines


def test_a_long_question_is_cut_and_says_so(tmp_path):
    (tmp_path / "long.dlr").write_text(" and ".join(f"hcp(north) != {points}" for points in range(37)))
    for source in (tmp_path / "long.dlr", " or ".join(f"n.hcp = {points}" for points in range(37))):
        words = headline(load_filter(source))
        assert "North has" in words and len(words) < 400 and "dealprints explain" in words


def test_a_record_with_no_vulnerability_has_no_par():
    facts = {"dealers": np.zeros(3, np.int8), "vulnerabilities": np.array([0, -1, 3], np.int8)}
    all_tricks = np.zeros((3, 4, 5), np.int8)
    all_tricks[:, ::2] = 13
    assert values_of("par", tricks=all_tricks, **facts) == [1520, None, 2220]


def test_a_systems_names_work_in_filters_and_each_side_has_its_own(tmp_path):
    names = """sound = "hcp >= {}"
        spades = "s.length = longest"
        light = "position = 3"
        "X.good" = "X.top3 >= 2"
        """
    for file, least in (("ours.toml", 13), ("theirs.toml", 8)):
        rule = 'opening = [{ call = "1C", when = "sound or light" }]'
        (tmp_path / file).write_text(f"{rule}\n[define]\n{names.format(least)}")
    systems = {"system": tmp_path / "ours.toml", "opponents": tmp_path / "theirs.toml"}
    ours = passed("s.sound and not e.sound; n.hs.good; s.spades", **systems)
    assert ours.any()
    assert np.array_equal(
        ours, passed("s.hcp >= 13; e.hcp < 8; n.h.top3 > 1 or n.s.top3 > 1; s.s.length = s.longest")
    )
    assert np.array_equal(passed("define sound: hcp > 3; s.sound", **systems), passed("s.hcp > 3"))
    assert "reads the auction" in error_of("s.light", **systems)
    assert "yes or no" in error_of("s.sound >= 6", **systems)
    assert "s.s.length" in error_of("s.spades = 1", **systems)
    assert headline(load_filter("s.sound", **systems)).endswith("system 'ours', and East-West by 'theirs'.")
