"""What filters mean, against conditions written out in Python."""

from itertools import product
from types import SimpleNamespace

import pytest

from dealprints.cards.notation import class_members
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import ALWAYS, NEVER
from dealprints.queries.load import load_filter
from tests.filters.helpers import deals, passed
from tests.filters.plain import passes

MAJORS = (0, 1)


def hand(cards):
    suits = str(cards).split(".")
    lengths = [len(suit) for suit in suits]
    pattern = "".join(sorted((f"{length:X}" for length in lengths), reverse=True))
    return SimpleNamespace(
        suits=suits,
        lengths=lengths,
        pattern=pattern,
        balanced=pattern in ("4333", "4432", "5332"),
        hcp=sum(" JQKA".index(card) for card in str(cards) if card in "JQKA"),
        aces=str(cards).count("A"),
    )


def notrump(h):
    return 12 <= h.hcp <= 17 and h.balanced


def fit(one, other, suits=range(4)):
    return max(one.lengths[suit] + other.lengths[suit] for suit in suits)


NOTRUMP = "define notrump: hcp = 12:17 and balanced;"
# fmt: off
MEANINGS = {
    "s.hcp >= 12; n.hcp >= 6;": lambda n, e, s, w: s.hcp >= 12 and n.hcp >= 6,
    "ns.hcp = 15:17,20:21": lambda n, e, s, w: any(h.hcp in (15, 16, 17, 20, 21) for h in (n, s)),
    "ns.hcp <> 5:15": lambda n, e, s, w: any(not 5 <= h.hcp <= 15 for h in (n, s)),
    "not ns.hcp >= 15": lambda n, e, s, w: n.hcp < 15 and s.hcp < 15,
    "s.hs.length = 5": lambda n, e, s, w: 5 in s.lengths[:2],
    "s.length = 6": lambda n, e, s, w: 6 in s.lengths,
    "s.hs.count = 6": lambda n, e, s, w: sum(s.lengths[:2]) == 6,
    "s.c.length - s.d.length > 0": lambda n, e, s, w: s.lengths[3] > s.lengths[2],
    "n.hs.length + s.sh.length >= 8": lambda n, e, s, w: fit(n, s, MAJORS) >= 8,
    "s.hs.length + s.dc.length >= 9": lambda n, e, s, w: max(s.lengths[:2]) + max(s.lengths[2:]) >= 9,
    "ns.hcp + sn.s.length >= 18": lambda n, e, s, w: any(h.hcp + h.lengths[0] >= 18 for h in (n, s)),
    "ns.hcp > ew.hcp + 8": lambda n, e, s, w: max(n.hcp, s.hcp) > min(e.hcp, w.hcp) + 8,
    "ns.hcp >= 13 and ns.balanced": lambda n, e, s, w: max(n.hcp, s.hcp) >= 13 and (n.balanced or s.balanced),
    "every s.hs.length < 5": lambda n, e, s, w: max(s.lengths[:2]) < 5,
    "every ns.hs.length >= 3": lambda n, e, s, w: min(n.lengths[:2] + s.lengths[:2]) >= 3,
    "every ew.balanced": lambda n, e, s, w: e.balanced and w.balanced,
    "not every ns.hcp > 7": lambda n, e, s, w: min(n.hcp, s.hcp) <= 7,
    "12 <= s.hcp": lambda n, e, s, w: s.hcp >= 12,
    "s.hcp > 11.5": lambda n, e, s, w: s.hcp >= 12,
    "s.hcp * -1 + -2 < -13": lambda n, e, s, w: s.hcp >= 12,
    "-s.hcp < -11": lambda n, e, s, w: s.hcp >= 12,
    "n.hcp - s.hcp = -2:2": lambda n, e, s, w: abs(n.hcp - s.hcp) <= 2,
    "2 * s.aces + 1 == n.aces * 3 - 2": lambda n, e, s, w: 2 * s.aces + 1 == 3 * n.aces - 2,
    "0.5 * (n.hcp + s.hcp) != 10": lambda n, e, s, w: n.hcp + s.hcp != 20,
    "(n.hcp + s.hcp) >= 25": lambda n, e, s, w: n.hcp + s.hcp >= 25,
    "s.balanced or s.hcp > 12 and not n.balanced":
        lambda n, e, s, w: s.balanced or (s.hcp > 12 and not n.balanced),
    "(s.balanced or s.hcp > 12) and n.balanced": lambda n, e, s, w: (s.balanced or s.hcp > 12) and n.balanced,
    "not s.balanced and n.balanced": lambda n, e, s, w: not s.balanced and n.balanced,
    "s.balanced = 0; n.balanced = yes": lambda n, e, s, w: not s.balanced and n.balanced,
    "n.balanced + s.balanced = 1": lambda n, e, s, w: n.balanced != s.balanced,
    "s.hcp >= 10; s.hcp >= 15. s.s.length >= 5;":
        lambda n, e, s, w: s.hcp >= 10 and (s.hcp >= 15 or s.lengths[0] >= 5),
    "s.balanced.n.hcp>9;e.hcp>12.w.hcp>9":
        lambda n, e, s, w: s.balanced or (n.hcp > 9 and (e.hcp > 12 or w.hcp > 9)),
    "s.hcp > 9; s.balanced.": lambda n, e, s, w: s.hcp > 9,
    f"{NOTRUMP} ns.notrump": lambda n, e, s, w: notrump(n) or notrump(s),
    f"{NOTRUMP} n.notrump + s.notrump + e.aces = 2": lambda n, e, s, w: notrump(n) + notrump(s) + e.aces == 2,
    f"{NOTRUMP} define both: notrump and s.length >= 4; e.both":
        lambda n, e, s, w: notrump(e) and e.lengths[0] >= 4,
    "define balanced: balanced or shape = 5422; s.balanced":
        lambda n, e, s, w: s.balanced or s.pattern == "5422",
    "define opening: hcp >= 12; define tricks: aces = 1; s.opening; n.tricks + e.tricks = 1":
        lambda n, e, s, w: s.hcp >= 12 and (n.aces == 1) != (e.aces == 1),
    "define c: hcp > 12; s.c. s.c.length = 3": lambda n, e, s, w: s.hcp > 12 or s.lengths[3] == 3,
    "some X in hs: s.X.length >= 5 and s.X.aces = 1":
        lambda n, e, s, w: any(s.lengths[x] >= 5 and "A" in s.suits[x] for x in MAJORS),
    "(some X in hs: s.X.length >= 5) and s.balanced or n.hcp > 15":
        lambda n, e, s, w: (max(s.lengths[:2]) >= 5 and s.balanced) or n.hcp > 15,
    "not some X in hs: s.X.length >= 5 or n.X.length >= 5":
        lambda n, e, s, w: max(s.lengths[:2] + n.lengths[:2]) < 5,
    "some M in hs: some m in dc: s.M.length > s.m.length + 2":
        lambda n, e, s, w: max(s.lengths[:2]) > min(s.lengths[2:]) + 2,
    "s.shape = 5431,55xx": lambda n, e, s, w: s.pattern == "5431" or s.pattern.startswith("55"),
    "s.pattern = 4-x-x-x": lambda n, e, s, w: 4 in s.lengths,
    "s.shape = 4=4=3=2": lambda n, e, s, w: s.lengths == [4, 4, 3, 2],
    "s.distribution <> 4xxx,x3xx": lambda n, e, s, w: s.lengths[0] != 4 and s.lengths[1] != 3,
    "s.semibalanced": lambda n, e, s, w: s.balanced or s.pattern in ("5422", "6322"),
    "s.dc.cards = AK,QJ": lambda n, e, s, w: any("AK" in suit or "QJ" in suit for suit in s.suits[2:]),
    "nesw.suit = K": lambda n, e, s, w: any("K" in h.suits for h in (n, e, s, w)),
    "ns.fit >= 9": lambda n, e, s, w: fit(n, s) >= 9,
    "ew.hs.fit = 8": lambda n, e, s, w: fit(e, w, MAJORS) == 8,
    "ns.fit + ew.fit >= 18": lambda n, e, s, w: fit(n, s) + fit(e, w) >= 18,
    "nesw.d.fit >= 9": lambda n, e, s, w: fit(n, s, [2]) >= 9 or fit(e, w, [2]) >= 9,
    "dealprint = 4xxx-xxxx-x3xx-xxxx": lambda n, e, s, w: w.lengths[0] == 4 and e.lengths[1] == 3,
}
# fmt: on


@pytest.fixture(scope="module")
def hands():
    return [[hand(deal[seat]) for seat in Seat] for deal in deals()]


@pytest.mark.parametrize("text", MEANINGS)
def test_meaning(text, hands):
    expected = [bool(MEANINGS[text](*four)) for four in hands]
    assert any(expected) and not all(expected)
    condition = load_filter(text).condition
    assert [passes(condition, deal) for deal in deals()] == expected
    assert passed(text)[: len(expected)].tolist() == expected


@pytest.mark.parametrize(
    "text", [None, "", " \n", "# nothing", "s.hcp >= 22.", "define a: hcp > 3;", "1 < 2"]
)
def test_filters_that_pass_everything(text):
    assert load_filter(text).condition == ALWAYS


@pytest.mark.parametrize("text", ["s.hcp = 10.5", "s.hcp - s.hcp > 0", "2 * s.aces = 3", "s.balanced = 2"])
def test_filters_that_arithmetic_rules_out(text):
    assert load_filter(text).condition == NEVER


def test_a_period_between_digits_is_a_decimal_point():
    assert len(load_filter("s.qt >= 2.5; s.hcp > 3").statements) == 2
    assert len(load_filter("s.qt >= 2. 5 < s.hcp").statements) == 1


def test_statements_keep_their_text_and_line():
    statements = load_filter("s.hcp >= 10;  # first\ns.hcp >= 22.\ns.s.length\n  >= 5;").statements
    assert [(each.text, each.line) for each in statements] == [
        ("s.hcp >= 10", 1),
        ("s.hcp >= 22. s.s.length >= 5", 3),
    ]


def test_generic_matches_the_whole_class_and_no_more():
    member = min(class_members(deals()[0].dealprint))
    expected = [deal.dealprint.generic == member.generic for deal in deals()[:100]]
    assert passed(f"generic = {member}")[:100].tolist() == expected
    assert passed(f"dealprint = {deals()[0].dealprint}")[0]


def test_dealer_and_vulnerability():
    condition = load_filter("dealer <> n,e; vulnerable = ns,both").condition
    for dealer, vulnerable in product([*Seat, None], [*Vulnerability, None]):
        expected = dealer in (Seat.SOUTH, Seat.WEST) and vulnerable in (Vulnerability.NS, Vulnerability.ALL)
        assert passes(condition, deals()[0], dealer=dealer, vulnerable=vulnerable) == expected


RECORD = {
    "board": 7, "contract": "3NTX", "declarer": "S", "tricks": 9, "lead": "HT", "date": "2024-05-17",
    "auction": ["Pass", "1NT", "Pass", "2C"], "north": "Nörth 1", "west": "O'West", "event": "Club #2 Pairs",
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("board = 1:8", True), ("board - 7 > 0", False), ("tricks >= 9", True), ("tricks <> 9", False)],
        *[("contract = 3N", True), ("contract = 3NTX", True), ("contract = 3NTXX", False)],
        *[("contract <> 3NT", False), ("contract = 3C:4C", True), ("contract <> Pass", True)],
        *[("declarer = ns", True), ("declarer = east", False), ("lead = ♥10", True), ("lead = TH", True)],
        *[("lead = H", True), ("lead = HK,S", False), ("bidding = 1NT-P-2C", True), ("bidding = 1N", True)],
        *[("bidding = P-1NT", True), ("bidding = P-P", False), ("bidding = 1NT-P-2C-P", False)],
        *[('player = "NÖRTH"', True), ("player = “o’west”", True), ('player <> "1"', False)],
        *[('player <> "south"', True), ('event = "#2 pairs"', True), ('date = "2024-05"', True)],
        *[("tricks + s.count = 22", True), ("tricks > s.count", False)],
    ],
)
def test_record_fields_and_their_absence(text, expected):
    condition = load_filter(text, records=True).condition
    assert passes(condition, deals()[0], record=RECORD) == expected
    assert not passes(condition, deals()[0], record={"auction": []})
    assert passes(load_filter(f"not {text}", records=True).condition, deals()[0], record={})
