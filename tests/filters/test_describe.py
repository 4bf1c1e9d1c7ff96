import pytest

from dealprints.queries.describe import describe

READINGS = {
    "s.hcp = 15:17,20": "South has 15 to 17 or 20 high-card points.",
    "ns.hs.loser = 4": "North or South has exactly 4 losers in spades and hearts together.",
    "s.hs.length = 6": "South has exactly 6 cards in spades or hearts.",
    "every s.hs.length < 5": "South has fewer than 5 cards in each of spades and hearts.",
    "s.h.length <= 1": "South has at most 1 heart.",
    "not nesw.length = 0": "It is not true that some player has no cards in some suit.",
    "n.hcp + s.hcp >= 26": "North and South have at least 26 high-card points between them.",
    "n.hs.length + s.hs.length >= 8": (
        "North and South have at least 8 cards in spades or hearts between them."
    ),
    "every ns.hcp > 2 * ns.longest": (
        "For each of North and South, that player's count of high-card points is more than "
        "2 times that player's number of cards in the longest suit."
    ),
    "s.c.length > 2 * s.d.length - 1": (
        "South's number of clubs is more than 2 times South's number of diamonds minus 1."
    ),
    "s.balanced or s.qt > 2.5 and n.balanced = 0": (
        "South is balanced, or (South has more than 2.5 quick tricks, and North is not balanced)."
    ),
    "s.shape = 54xx,4=4=3=2": "South has the shape 5-4-x-x (in any order) or 4=4=3=2 (from spades to clubs).",
    "s.s.cards <> AKx": "South does not hold at least AKx in spades.",
    "tricks >= 9": "The number of declarer's tricks is at least 9.",
    "": "Every deal passes.",
}


@pytest.mark.parametrize("text", READINGS)
def test_a_statement_in_words(text):
    assert describe(text) == [READINGS[text]]


def test_a_whole_filter_in_words():
    assert describe("define big: hcp >= 20; ew.big. s.opening = 1C:1NT;", system="acol") == [
        "A hand is 'big' if it has at least 20 high-card points.",
        "If East or West is 'big', the deal passes at once.",
        "Otherwise: South would open 1C to 1NT.",
        "Calls are those of the system 'acol'.",
    ]


def test_a_call_that_answers_no_opening():
    assert describe("n.response <> none; w.overcall = none")[:2] == [
        "North has an opening to respond to.",
        "West has no opening to overcall.",
    ]


def test_a_pass_is_no_overcall():
    assert describe("w.overcall = Pass; n.response <> Pass")[:2] == [
        "West would pass the opening.",
        "North would not pass the opening.",
    ]
