import pytest

from dealprints.cards.calls import BIDS, CALLS, parse_bid, parse_call
from dealprints.cards.seats import Seat, Vulnerability, dealer_of, vulnerability_of
from dealprints.plumbing.errors import InputError


def test_seats_run_clockwise():
    assert [Seat.parse(text) for text in ("n", " East", "SOUTH", "w")] == list(Seat)
    assert Seat.WEST.after(1) is Seat.EAST.after(-1) is Seat.SOUTH.partner is Seat.NORTH


@pytest.mark.parametrize("first", [1, 17, 33])
def test_the_cycle_of_boards_is_that_of_the_laws(first):
    boards = range(first, first + 16)
    assert "".join(dealer_of(board).letter for board in boards) == "NESW" * 4
    assert " ".join(vulnerability_of(board).label for board in boards) == (
        "None NS EW All NS EW All None EW All None NS All None NS EW"
    )


@pytest.mark.parametrize(
    ("text", "label"), [("love", "None"), ("-", "None"), ("n-s", "NS"), ("E/W", "EW"), ("Both", "All")]
)
def test_spellings_of_vulnerability(text, label):
    assert Vulnerability.parse(text).label == label


@pytest.mark.parametrize(
    ("text", "call"),
    [("1n", "1NT"), ("3 nt", "3NT"), ("4♠", "4S"), ("p", "Pass"), ("dbl", "X"), ("xx", "XX")],
)
def test_spellings_of_calls(text, call):
    assert parse_call(text) == call


def test_bids_rise():
    assert len(BIDS) == 35
    assert parse_bid("1C") == 0 < parse_bid("1S") < parse_bid("1N") < parse_bid("2C") < parse_bid("7NT") == 34
    assert [parse_call(call) for call in CALLS] == list(CALLS)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (Seat.parse, ""),
        (Seat.parse, "ns"),
        (Vulnerability.parse, "us"),
        (parse_call, "8C"),
        (parse_bid, "Pass"),
    ],
)
def test_bad_names(parse, text):
    with pytest.raises(InputError, match="is not a"):
        parse(text)
