"""Bidding systems: reading their files, and what their first calls mean."""

import random
from contextlib import suppress

import numpy as np
import pytest

from dealprints.bidding.system_file import load_system
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import NEVER
from dealprints.plumbing.errors import InputError
from dealprints.queries.load import load_filter
from tests.filters.helpers import HOLDINGS, deals, passed

SMALL = """\
opening = [
  { call = "1NT", when = "hcp >= 15" },  # a { in a comment
  { call = "Pass", when = "flat" },
  { call = "1S", when = "hcp >= 11 and s.length >= 4" },

  { call = "1H", when = "hcp >= 11" },
  { call = "1S", when = "s.length >= 6" },
]
[define]
flat = "shape = 4333"
[response]
"1H:1S" = [{ call = "3NT", when = "opened.length >= 4" }]
1S = [{ call = "2C", when = "hcp >= 8" }]
1NT = [{ call = "2C", when = "hcp >= 6" }]
[[overcall.1H]]
call = "X"
when = '''
  hcp >= 10'''
"""


def opening(hand):
    if hand.hcp >= 15 or hand.shape.pattern == (4, 3, 3, 3):
        return "1NT" if hand.hcp >= 15 else "Pass"
    if hand.hcp >= 11:
        return "1S" if hand.shape.spades >= 4 else "1H"
    return "1S" if hand.shape.spades >= 6 else "Pass"


def response(hand, over):
    if over in ("1H", "1S") and hand.shape[over == "1H"] >= 4:
        return "3NT"
    return "none" if over == "Pass" else "2C" if hand.hcp >= {"1S": 8, "1NT": 6}.get(over, 99) else "Pass"


def overcall(hand, over):
    return "none" if over == "Pass" else "X" if over == "1H" and hand.hcp >= 10 else "Pass"


def bidding(deal, dealer):
    """The opener, and the calls from the opening on."""
    for seat in map(dealer.after, range(4)):
        if (bid := opening(deal[seat])) != "Pass":
            return seat.letter, [bid, overcall(deal[seat.after(1)], bid), response(deal[seat.partner], bid)]
    return "none", []


@pytest.fixture
def write(tmp_path):
    def written(text=SMALL):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return tmp_path / "mine.toml"

    return written


@pytest.mark.parametrize("calls", ["1NT", "1S", "Pass", "1H,Pass", "2C", "3NT,none", "none", "X"])
def test_the_first_rule_that_matches_gives_the_call(write, calls):
    made = {
        "response": [response(deal.south, opening(deal.north)) for deal in deals()],
        "overcall": [overcall(deal.south, opening(deal.east)) for deal in deals()],
        "opening": [opening(deal.south) for deal in deals()],
    }
    for metric in list(made)[: 2 if "none" in calls else 3]:
        expected = [call in calls.split(",") for call in made[metric]]
        assert passed(f"s.{metric} = {calls}", system=write())[:600].tolist() == expected
        assert (~passed(f"s.{metric} <> {calls}", system=write()))[:600].tolist() == expected


@pytest.mark.parametrize("dealer", Seat)
def test_opener_and_auction_start_from_the_dealer(write, dealer):
    def holds(text):
        condition = load_filter(text, system=write()).condition
        return passing(condition, HOLDINGS[:600], dealers=np.full(600, dealer, np.int8)).tolist()

    expected = [bidding(deal, dealer) for deal in deals()]
    for seat in ("N", "E", "S", "W", "none"):
        assert holds(f"opener = {seat}") == [opener == seat for opener, _ in expected]
    for start in (["1S"], ["1H", "X"], ["1H", "Pass", "3NT"], ["1NT", "Pass", "2C"]):
        assert holds(f"auction = {'-'.join(start)}") == [
            calls[: len(start)] == start for _, calls in expected
        ]
    assert holds("auction = P-1NT") == holds(f"auction = 1NT; opener = {dealer.after(1).letter}")
    assert holds("auction = P-P-P-P") == holds("opener = none")


def test_rules_know_their_lines_and_exclude_earlier_ones(write):
    system = load_system(write())
    rules = list(system.first_rules())
    assert (system.name, system.shipped) == ("mine", False)
    assert [rule.line for rule in rules] == [2, 3, 4, 6, 7, 12, 13, 14, 15]
    assert (passing(rules[1].condition, HOLDINGS) == passed("s.shape = 4333; s.hcp < 15")).all()
    unopened = load_system(write(SMALL.replace('1NT = [{ call = "2C"', '1D = [{ call = "2C"')))
    assert list(unopened.first_rules())[7].condition == NEVER


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("hcp >= 11 and", "hpc >= 11 and", 4, "Did you mean 'hcp'?"),
        ('"1H", when', '"1Q", when', 6, "'1Q' is not a call"),
        ('"1H", when', '"X", when', 6, "not a legal opening"),
        ('"1H", when', '"1H", wehn', 6, "Did you mean 'when'?"),
        (', when = "s.length >= 6"', ", forcing = 1", 7, "forcing = true"),
        ('"s.length >= 6"', "6", 7, "text in quotes"),
        ('"s.length >= 6"', '"n.hcp > 6"', 7, "no seats here"),
        ('"s.length >= 6"', '"opening = 1S"', 7, "cannot use 'opening'"),
        ('"s.length >= 6"', '"dealer = n"', 7, "cannot use 'dealer'"),
        ("4333", "4334", 10, "14 cards"),
        ("flat =", "not =", 10, "cannot name"),
        ("[response]", "[responses]", 11, "Did you mean 'response'?"),
        ('"1H:1S"', '"1S:1H"', 12, "not an opening"),
        ('"2C", when = "hcp >= 8"', '"1H", when = "hcp >= 8"', 13, "no higher than 1S"),
        ("hcp >= 6", "opened.length > 2", 14, "'opened' is not a suit"),
        ('call = "X"', 'call = "XX"', 16, "not a legal overcall"),
        ("hcp >= 10", "hcp >> 10", 18, "found '>'"),
        ('call = "1S", when = "s.length >= 6"', 'when = "hcp > 6"', 7, "a rule has a call"),
        ('"1S", when = "s.length', '"1?", when = "s.length', 7, "a rule makes one call"),
        ('"s.length >= 6"', '"partner.least.hcp > 6"', 7, "partner."),
        ('"s.length >= 6"', '"max(hcp, partner.min.hcp) + aces > 6"', 7, "cannot stand inside"),
        ("opening = [", 'extends = "standart"\nopening = [', 1, "Did you mean 'standard'?"),
        ("opening = [", 'extends = "mine"\nopening = [', 1, "a loop"),
        ("opening = [", 'replace = ["2D"]\nopening = [', 1, "nothing to replace"),
        ("opening = [", 'extends = "acol"\nreplace = ["(2D)"]\nopening = [', 2, "a call of ours"),
        ("[define]", '[after]\n"1S-1H" = []\n[define]', 10, "not a legal auction"),
        ("[define]", '[after]\n"P-1H" = []\n[define]', 10, "leaves out the first passes"),
        ("[define]", '[after]\n"1NT-2D,2H" = []\n[define]', 10, "two ways"),
        ("[define]", '[after]\n"1NT-(2S" = []\n[define]', 10, "not a call"),
        ("[define]", '[after]\n"1NT-2C" = [{ call = "X" }]\n[define]', 10, "not a legal call here"),
        ("[define]", '[after]\nextends = "acol"\n[define]', 10, "must stand above"),
        ("[define]", '[after]\n"?-?-?-?-1C" = []\n[define]', 10, "limit of 100,000"),
        ("[define]", '[define]\nextends = "acol"', 10, "must stand above"),
        ("[define]", '[define]\nreplace = ["2D"]', 10, "must stand above"),
        ("[response]", '[response]\nextends = "acol"', 12, "must stand above"),
        ("[define]", '[after]\n"1NT (2C) X" = []\n[define]', 10, "write 1NT-(2C)-X"),
        ('"1S", when = "s.length', '"1M", when = "m.length', 7, "name M and oM"),
        ('"1S", when = "s.length', '"1m", when = "oM.length', 7, "name m and om"),
        ('"s.length >= 6"', '"seat = 3"', 7, "position = 3"),
        ("flat =", "X.flat =", 10, "needs quotes"),
        ('"flat" },', '"flat" }', 4, "not valid TOML"),
        ("opening = [", "version = 2\nopening = [", 1, "this release reads"),
        ("opening = [", "opening = [" + '{ call = "1C", when = "hcp = 3" },' * 200, 2, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_by_its_line(write, right, wrong, line, cause):
    path = write(SMALL.replace(right, wrong))
    with pytest.raises(InputError) as caught:
        load_system(path)
    assert str(caught.value).startswith(f"{path}:{line}: ") and cause in str(caught.value)


def test_a_rule_that_is_easily_misread_gets_a_warning(write):
    path = write(SMALL.replace("s.length >= 6", "hs.length < 4"))
    (warning,) = load_filter("s.opening = 1S", system=path).warnings
    assert warning.startswith(f"{path}:7: ") and "every hs.length < 4" in warning


def test_a_file_from_a_word_processor(write):
    expected = load_system(write()).cases("response", Seat.SOUTH)
    typed = "\ufeff" + SMALL.replace('= "', "=\u00a0“").replace('" }', "” }").replace(">=", "≥").replace(
        "1S", "1s"
    )
    assert load_system(write(typed.replace("\n", "\r\n"))).cases("response", Seat.SOUTH) == expected


def test_a_damaged_file_gives_a_system_or_an_error(write):
    rng = random.Random(1)
    loaded = 0
    for _ in range(300):
        cut = rng.randrange(len(SMALL))
        text = (
            SMALL[:cut]
            + rng.choice(["", *"[]{}\"'=,.\n#1", "[[", "x = 1\n"])
            + SMALL[cut + rng.randrange(9) :]
        )
        with suppress(InputError):
            loaded += bool(list(load_system(write(text)).first_rules()))
    assert 0 < loaded < 300
