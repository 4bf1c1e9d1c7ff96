from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealprints.cards.notation import Dealprint
from dealprints.cards.numbering import dealprint_of, number_of, total_dealprints
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.plumbing.errors import InputError
from tests.cards.strategies import dealprints

TOTAL = 37_478_624

# From Richard Pavlicek's "Dealprints and Matrices".
PUBLISHED = [
    (1, "000D-00D0-0D00-D000", 1),
    (2_097_153, "0355-3721-5125-5242", 867262910614016716800),
    (11_534_337, "201A-6151-2542-3730", 1147173162187852800),
    (18_874_369, "3253-2452-2326-6412", 25295168226242154240000),
    (25_165_825, "4441-4234-3352-2416", 52698267138004488000000),
    (35_651_585, "8221-3514-0058-2650", 645284903730667200),
    (TOTAL, "D000-0D00-00D0-000D", 1),
]


def in_order(shapes):
    """The dealprints, by trying every shape in every seat."""
    for west in shapes:
        for north in shapes:
            if all(w + n <= 13 for w, n in zip(west, north, strict=True)):
                for east in shapes:
                    south = Shape(*(13 - sum(lengths) for lengths in zip(west, north, east, strict=True)))
                    if min(south) >= 0:
                        yield Dealprint(west, north, east, south)


def test_total():
    assert total_dealprints() == TOTAL


@pytest.mark.parametrize(("number", "text", "combinations"), PUBLISHED)
def test_published_rows(number, text, combinations):
    assert str(dealprint_of(number)) == text
    assert number_of(Dealprint.parse(text)) == number
    assert Dealprint.parse(text).combinations == combinations


def test_both_ends_against_a_plain_listing():
    for place, dealprint in islice(enumerate(in_order(all_shapes())), 0, 8000, 37):
        assert dealprint_of(1 + place) == dealprint
    for place, dealprint in islice(enumerate(in_order(all_shapes()[::-1])), 0, 8000, 37):
        assert number_of(dealprint) == TOTAL - place


@given(st.integers(1, TOTAL - 1))
def test_numbers_round_trip_and_ascend(number):
    dealprint = dealprint_of(number)
    assert number_of(dealprint) == number
    assert str(dealprint) < str(dealprint_of(number + 1))


@given(dealprints())
def test_dealprints_round_trip(dealprint):
    assert dealprint_of(number_of(dealprint)) == dealprint


@pytest.mark.parametrize("number", [0, -1, TOTAL + 1, 10**50])
def test_numbers_out_of_range(number):
    with pytest.raises(InputError, match="from 1 to 37,478,624"):
        dealprint_of(number)
