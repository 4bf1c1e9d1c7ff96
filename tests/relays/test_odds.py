import pytest

import dealprints
from dealprints.cards.counts import total_deals
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape
from dealprints.queries.load import load_filter
from dealprints.relays import table_rows
from dealprints.relays.counts import boards_of, shape_counts
from dealprints.relays.odds import shape_odds
from tests.relays.plain import SHAPES, deals_with


def flat(odds):
    return {(s, n): deals for s, row in odds.pairs[Seat.SOUTH].items() for n, deals in row.items()}


def test_the_two_hands_share_each_suit():
    pairs = flat(shape_odds())
    assert sum(pairs.values()) == total_deals()
    assert (Shape(7, 2, 2, 2), Shape(7, 2, 2, 2)) not in pairs
    for south in SHAPES[::37]:
        assert all(pairs.get((south, north), 0) == deals_with(south, north) for north in SHAPES)


def test_pairs_derived_from_south_are_those_that_the_counter_gives():
    text = "s.hcp = 15:17; s.balanced;"
    assert flat(shape_odds(text)) == shape_counts(boards_of(load_filter(text)), [Seat.SOUTH, Seat.NORTH])


@pytest.mark.parametrize("text", ["s.balanced; n.s.length = 5;", "s.balanced; ns.hs.fit >= 9;"])
def test_a_filter_may_speak_of_north(text):
    odds = shape_odds(text)
    passes = (
        (lambda s, n: n[0] == 5) if "length" in text else (lambda s, n: max(s[0] + n[0], s[1] + n[1]) > 8)
    )
    expected = {(s, n): deals_with(s, n) for s in odds.south for n in SHAPES if passes(s, n)}
    assert flat(odds) == {pair: deals for pair, deals in expected.items() if deals}
    assert len(odds.south) == 28


BY_BOARD = "dealer = n and s.distribution = 4333 or vul = ns,all and s.distribution = 5332,4333"


@pytest.mark.parametrize("more", ["", "; n.s.length = 8"])
def test_the_boards_that_a_filter_allows_are_weighed_as_odds_does(more):
    rows = dealprints.relay_plan("2C", hands=BY_BOARD + more, method="simple").to_frame()
    flat_share = dealprints.odds("s.distribution = 4333", given=BY_BOARD + more).probability
    assert rows["shapes", "probability"].rows() == [
        (["4333"], float(flat_share)),
        (["5332"], float(1 - flat_share)),
    ]


def test_a_table_has_the_deals_of_the_average_board(tmp_path, monkeypatch):
    monkeypatch.setattr(table_rows, "_planned", list)
    (tmp_path / "mine.toml").write_text(f'ask = "2C"\nhands = "{BY_BOARD}"\n[bids]\n2D = "any"')
    (row,) = table_rows.auction_rows([tmp_path / "mine.toml"])
    assert row["deals"] == dealprints.odds(BY_BOARD).probability * total_deals()


def test_a_filter_that_nothing_passes():
    with pytest.raises(dealprints.InputError, match="no hand passes the filter"):
        dealprints.relay_plan("2C", hands="s.s.length = 7; s.h.length = 7;")
