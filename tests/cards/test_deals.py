import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealprints import Deal, InputError
from dealprints.cards.deals import deal_of, holdings_of
from dealprints.cards.holdings import (
    ACE,
    KING,
    TEN,
    WHOLE_SUIT,
    Suit,
    holding_text,
    parse_holding,
    parse_ranks,
)
from dealprints.cards.seats import Seat
from tests.cards.strategies import deals

DEAL = "N:AKQ2.J54.T9.8763 J97.AKT2.8432.Q5 T63.Q9.AKQJ7.AK2 854.8763.65.JT94"


@given(st.integers(0, WHOLE_SUIT))
def test_holdings_round_trip(holding):
    assert parse_holding(holding_text(holding)) == holding


def test_ranks_as_people_type_them():
    assert parse_ranks("k A 10 x X") == (ACE | KING | TEN, 2)
    assert parse_ranks("—") == parse_ranks("") == (0, 0)


def test_suits_run_from_spades_down():
    assert [suit.letter + suit.symbol for suit in Suit] == ["S♠", "H♥", "D♦", "C♣"]


def test_a_hand_knows_its_shape_and_points():
    deal = Deal.parse(DEAL)
    assert [deal[seat].hcp for seat in Seat] == [10, 10, 19, 1]
    assert str(deal.south.shape) == "3253"
    assert str(deal.west) == "854.8763.65.JT94"


@given(deals(), st.sampled_from(Seat), st.integers(0, 4))
def test_a_deal_reads_back_from_any_seat_with_any_hand_left_out(deal, first, left_out):
    hands = ["-" if turn == left_out else str(deal[first.after(turn)]) for turn in range(4)]
    assert Deal.parse(f"{first.letter}:{' '.join(hands)}") == deal


@given(deals())
def test_every_deal_has_forty_points_and_round_trips(deal):
    assert sum(deal[seat].hcp for seat in Seat) == 40
    assert deal_of(holdings_of(deal)) == Deal.parse(str(deal)) == deal


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DEAL.replace("J97", "A97"), "SA is in two hands"),
        (DEAL.replace("J97", "J9"), "East's hand .* has 12 cards"),
        (DEAL.replace("J97.", "J97"), "four suits"),
        (DEAL.replace("J97", "J99"), "the 9 is named twice"),
        (DEAL.replace("J97", "J9x"), "name each one"),
        (DEAL.replace("J97", "J9Z"), "'Z' .* is not a card"),
        (DEAL.replace("N:", "Q:"), "not a seat"),
        (DEAL[:35], "four hands"),
        (DEAL + " -", "four hands"),
    ],
)
def test_bad_deals_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Deal.parse(text)
