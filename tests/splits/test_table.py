from fractions import Fraction
from math import comb

import polars as pl
import pytest

import dealprints
from dealprints.tables.declaration import Inputs
from dealprints.tables.split_tables import SUIT_SPLITS


@pytest.fixture(scope="module")
def table():
    return SUIT_SPLITS.make(Inputs(13, {}, {}, ()))


def by_left_cards(table, missing, left, right):
    rows = table.filter(missing=missing, left_vacant=left, right_vacant=right)
    return {
        cards: Fraction(*ratio)
        for cards, *ratio in rows["left_cards", "numerator", "denominator"].iter_rows()
    }


def test_every_row_by_choosing_places_for_the_cards(table):
    expected = [
        (
            missing,
            left,
            right,
            cards,
            missing - cards,
            comb(missing, cards),
            *chance.as_integer_ratio(),
            float(chance),
        )
        for missing in range(1, 14)
        for left in range(14)
        for right in range(max(missing - left, 0), 14)
        for cards in range(missing + 1)
        if (chance := Fraction(comb(left, cards) * comb(right, missing - cards), comb(left + right, missing)))
    ]
    assert table.rows() == expected


def test_its_check_can_fail(table):
    (check,) = SUIT_SPLITS.checks
    assert check.holds(table, 13)
    assert not check.holds(table[1:], 13)
    assert not check.holds(table[:-1], 13)


@pytest.mark.parametrize(("west_spades", "east_spades"), [(6, 2), (0, 5), (9, 4)])
def test_against_sums_over_the_dealprints(table, full_dataset, west_spades, east_spades):
    """Once every spade is placed, the hearts lie by the places that are left."""
    deals = (
        pl.scan_parquet(full_dataset / "specific_dealprints/*.parquet")
        .filter(west_spades=west_spades, east_spades=east_spades)
        .group_by("west_hearts", missing=pl.col("west_hearts") + pl.col("east_hearts"))
        .agg(pl.sum("combinations"))
        .collect()
    )
    for missing in range(1, 14):
        counts = {cards: int(count) for cards, _, count in deals.filter(missing=missing).iter_rows()}
        expected = {cards: Fraction(count, sum(counts.values())) for cards, count in counts.items()}
        assert by_left_cards(table, missing, 13 - west_spades, 13 - east_spades) == expected


@pytest.mark.parametrize(("known", "places"), [("", (13, 13)), ("w.s.length = 6; e.s.length = 2;", (7, 11))])
def test_against_odds_with_a_given(table, known, places):
    given = f"n.h.length = 5; s.h.length = 4; {known}"
    odds = {cards: dealprints.odds(f"w.h.length = {cards};", given=given).probability for cards in range(5)}
    assert by_left_cards(table, 4, *places) == odds
