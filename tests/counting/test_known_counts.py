"""Counts against figures that were found in other ways."""

import csv
from fractions import Fraction
from math import comb

import pytest

import dealprints
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import on_board
from dealprints.counting.count import check_countable
from dealprints.plumbing.files import shipped
from dealprints.queries.frequencies import deals_by_points
from dealprints.queries.load import load_filter

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

TOTAL = 53_644_737_765_488_792_839_237_440_000
with shipped("data", "published", "odds.tsv").open(encoding="utf-8") as file:
    PUBLISHED = [(row["filter"], int(row["deals"])) for row in csv.DictReader(file, delimiter="\t")]

CONTESTED = "s.hcp = 15:17; s.balanced; w.hcp = 5:10; w.s.length = 6; n.hcp >= 10; n.h.length >= 5;"
SEPARATELY_COUNTED = [
    ("n.hcp + s.hcp >= 26; ns.hs.fit >= 8", 3267809004172187798810480000),
    (CONTESTED, 5358676918413595682497032),
    (CONTESTED + "e.hcp = 4:9; e.s.length >= 3", 1792594260964431299457936),
    (
        "s.hcp = 11:15; s.losers = 0:6; s.s.length >= 5; n.hcp = 8:12; n.controls >= 4; n.s.length >= 3",
        115924023729512883553284000,
    ),
    ("s.hcp >= 12 or not s.balanced and s.rule20 >= 20; n.hcp = 6:9", 8583329726221299059558704800),
]


@pytest.mark.parametrize(("text", "deals"), PUBLISHED + SEPARATELY_COUNTED)
def test_to_the_last_digit(text, deals):
    odds = dealprints.odds(text)
    assert (odds.exact, odds.deals, odds.total) == (True, deals, TOTAL)
    assert odds.probability == odds.low == odds.high == Fraction(deals, TOTAL)


@pytest.mark.parametrize(
    ("text", "probability"),
    [
        ("s.aces = 4", Fraction(comb(48, 9), comb(52, 13))),
        ("every nesw.aces = 1", Fraction(13**4, comb(52, 4))),
        ("every nesw.longest = 13", Fraction(24, TOTAL)),
        ("s.s.suit = AKxxx", Fraction(comb(8, 3) * comb(39, 8), comb(52, 13))),
        ("n.s.cards = A; s.s.cards = K", Fraction(13 * 13, 52 * 51)),
        ("e.s.length + w.s.length = 0", Fraction(comb(26, 13), comb(52, 13))),
        ("e.aces + w.aces = 4; n.s.cards = K", Fraction(comb(26, 4), comb(52, 4)) * Fraction(13, 48)),
        ("generic = 4432-3334-4333-2344", Fraction(112422969894409574400000000, TOTAL)),
    ],
)
def test_against_a_formula(text, probability):
    assert dealprints.odds(text).probability == probability


@pytest.fixture(scope="module")
def by_ranks():
    return deals_by_points()


def test_three_hands_points_by_suits_equal_the_count_by_ranks(by_ranks):
    rows = dealprints.odds(by=["w.hcp", "n.hcp", "e.hcp"]).to_frame()
    by_suits = {(w, n, e, 40 - w - n - e): int(deals) for w, n, e, deals, *_ in rows.iter_rows()}
    assert by_suits == by_ranks


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("not nesw.hcp >= 12", lambda points: max(points) < 12),
        ("nesw.hcp >= 20; n.hcp > e.hcp", lambda points: max(points) >= 20 and points[0] > points[1]),
    ],
)
def test_four_hands_points_equal_the_count_by_ranks(by_ranks, text, holds):
    assert dealprints.odds(text).deals == sum(deals for points, deals in by_ranks.items() if holds(points))


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("nesw.h.length >= 8", "greatest(north_hearts, east_hearts, south_hearts, west_hearts) >= 8"),
        (
            "ew.s.fit >= 9; n.hs.length >= 5",
            "east_spades + west_spades >= 9 AND greatest(north_spades, north_hearts) >= 5",
        ),
        (
            "n.s.length > e.h.length; s.d.length - w.c.length = 2 or w.s.length = 0",
            "north_spades > east_hearts AND (south_diamonds - west_clubs = 2 OR west_spades = 0)",
        ),
        ("dealprint = 4432-xxxx-4x3x-xxx1", "dealprint LIKE '4432-____-4_3_-___1'"),
    ],
)
def test_lengths_equal_a_sum_over_the_dealprint_table(full_dataset, text, where):
    query = f"SELECT sum(combinations) FROM specific_dealprints WHERE {where}"
    assert dealprints.odds(text).deals == int(dealprints.sql(query, out=full_dataset).item())


def test_three_busy_hands_count_the_same_with_cells_merged_or_not(monkeypatch):
    text = "s.hcp = 12:14 and s.losers <= 7 or s.hcp >= 18; n.hcp = 6:9; w.hcp < 12; every nsw.shape = 4333"
    merged = dealprints.odds(text, by="s.hcp >= 14").to_frame()
    monkeypatch.setattr("dealprints.counting.matcher._WORTH_MERGING", 10**9)
    assert merged.height == 2 and dealprints.odds(text, by="s.hcp >= 14").to_frame().equals(merged)


@pytest.mark.parametrize("auction", ["1H-P-2H", "1NT-P-2C", "1S-P-1NT"])
def test_the_first_three_calls_of_the_shipped_system_can_be_counted(auction):
    condition = load_filter(f"opener = s; auction = {auction}").condition
    assert check_countable(on_board(condition, Seat.SOUTH, Vulnerability.NONE))
