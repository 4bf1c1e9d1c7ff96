"""Whole auctions: keys, `extends`, what players have shown, and the bidder against two other methods."""

import random
from fractions import Fraction

import numpy as np
import pytest

import dealprints
from dealprints.bidding.bidder import bid_deals
from dealprints.bidding.system_file import load_system
from dealprints.cards.calls import CALLS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing
from dealprints.counting.count import count_rows
from dealprints.filters.auctions import legal_calls
from dealprints.formats.auctions import settled
from dealprints.queries import shares
from tests.bidding.helpers import DEALERS, VULNERABILITIES, call_of
from tests.filters.helpers import HOLDINGS, deals

HAND = "AQ32.KJ4.Q32.432"  # 12 points


@pytest.fixture
def write(tmp_path):
    def written(text, name="mine"):
        (tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
        return tmp_path / f"{name}.toml"

    return written


def after(key, *rules):
    return f'opening = []\n[after]\n"{key}" = [{", ".join(rules)}]\n'


@pytest.mark.parametrize(
    ("key", "matched", "missed"),
    [
        ("1NT-2C", ["1NT-P-2C-P", "P-P-P-1NT-P-2C-P"], ["1NT-P-2C", "1NT-P-2C-X", "1NT-(2C)"]),
        ("1NT-P-2C", ["1NT-P-2C-P"], ["1NT-P"]),
        ("1nt - (p) - 2♣ - (P)", ["1NT-P-2C-P"], ["1NT-P"]),
        ("1H-(1S)", ["P-1H-(1S)"], ["1H-P-1S", "1H-P-1S-P"]),
        ("(1C)-1H", ["(1C)-1H-P"], ["1C-P-1H-P", "1C-P-1H"]),
        ("(1C)-P", ["1C-P-P"], ["1C-P", "1C"]),
        ("1H-(1S)-P", ["1H-1S-P-P"], ["1H-1S-P-2S"]),
        ("(1m)-(1M)", ["1C-P-1S", "1D-P-1H"], ["1C-P-1D", "1H-P-1S"]),
        ("1M-2M", ["1H-P-2H-P", "1S-P-2S-P"], ["1S-P-2H-P", "1D-P-2D-P"]),
        ("1M-2oM", ["1S-P-2H-P"], ["1S-P-2S-P"]),
        ("1X-2Y", ["1S-P-2C-P"], ["1S-P-2S-P", "1S-P-2NT-P"]),
        ("1?-?H", ["1NT-P-4H-P", "1H-P-2H-P"], ["2C-P-2H-P"]),
        ("1C:1H-(?)", ["1D-X", "1H-P", "1C-(2S)"], ["1S-P"]),
        ("1NT-2D/2H,2NT-3D", ["1NT-P-2H-P", "2NT-P-3D-P"], ["2NT-P-3H-P"]),
        ("*-4NT", ["4NT-P", "1S-X-4NT-P", "1S-P-3S-P-4NT-P"], ["1S-P-4NT", "1S-P-4NT-P-5C-P"]),
        ("1NT-*", ["1NT-P", "1NT-P-2C-X"], ["1NT", "2NT-P"]),
    ],
)
def test_a_key_names_these_auctions(write, key, matched, missed):
    path = write(after(key, '{ call = "7NT" }'))
    calls = [call_of(path, HAND, auction) for auction in matched + missed]
    assert calls == ["7NT"] * len(matched) + ["Pass"] * len(missed)


@pytest.mark.parametrize(
    ("key", "call", "when", "auction", "made"),
    [
        ("1M", "2M", "M.length = 3 and oM.length = 4", "1H-P", "2H"),
        ("1M", "2M", "M.length = 3", "1S-P", "Pass"),
        ("1X", "?Y", "Y.length = 3", "1H-P", "2D"),
        ("(1?)", "?M", "M.length = 4", "1NT", "2S"),
        ("1C:1S-2NT", "3NT", "opened.stoppers = 1", "1D-P-2NT-P", "3NT"),
        ("1C:1S-2NT", "3NT", "opened.stoppers = 1", "1C-P-2NT-P", "Pass"),
        ("*", "X", "", "1C-P", "Pass"),
        ("*", "X", "", "1C-P-P", "X"),
        ("*", "XX", "", "1C-X", "XX"),
        ("*", "?NT", "position = 4 and passes = 2 and level = 3 and not ours", "3H-P-P", "3NT"),
        ("*", "?X", "X.last and doubled and ours and X.level = 3 and X.rank = 2", "2D-X", "3D"),
        ("*", "?X", "lho.X.bids = 2 and partner.bids = 1 and me.bids = 0", "1D-X-P-P-2D-P-P", "3D"),
    ],
)
def test_a_rule_reads_names_and_the_auction(write, key, call, when, auction, made):
    path = write(after(key, f'{{ call = "{call}", when = "{when or "hcp >= 0"}" }}'))
    assert call_of(path, HAND, auction) == made


def test_position_and_vulnerability(write):
    path = write('opening = [{ call = "1S", when = "position = 3 and vul = them,none" }]')
    calls = {vul.name: call_of(path, HAND, "P-P", vul) for vul in Vulnerability}
    assert calls == {"NONE": "1S", "NS": "Pass", "EW": "1S", "ALL": "Pass"}
    assert call_of(path, HAND, "P") == "Pass"
    boards = [("e", "ns"), ("e", "ew"), ("s", "ns")]
    odds = [dealprints.odds("w.opening = 1S", system=path, dealer=seat, vul=vul) for seat, vul in boards]
    assert [each.probability for each in odds] == [1, 0, 0]


BASE = """
opening = [{ call = "2X", when = "X.length >= 3" }]
[define]
fair = "hcp >= 10"
[after]
"2X" = [{ call = "2NT" }]
"2X-2NT" = [{ call = "3X" }]
"*" = [{ call = "2NT" }, { call = "3NT" }]
"""


def test_a_file_is_tried_before_the_one_that_it_extends(write):
    write(BASE, "base")
    path = write('extends = "base"\n[after]\n2S = [{ call = "4S", when = "fair" }]')
    assert [call_of(path, hand, "2S-P") for hand in (HAND, "5432.432.432.432")] == ["4S", "2NT"]
    assert call_of(path, HAND) == "2S"


def test_replace_drops_a_call_and_what_follows_but_not_the_general_rules(write):
    write(BASE, "base")
    path = write('extends = "base"\nreplace = ["2S", "2D-2NT"]')
    calls = [
        call_of(path, HAND, auction) for auction in ("", "2S-P-2NT-P", "2H-P-2NT-P", "2D-P", "2D-P-2NT-P")
    ]
    assert calls == ["2H", "3NT", "3H", "3NT", "3NT"]


def test_a_change_to_the_extended_file_is_seen(write):
    write(BASE, "base")
    path = write('extends = "base"')
    assert call_of(path, HAND) == "2S"
    write(BASE.replace('"2X", when', '"1X", when'), "base")
    assert call_of(path, HAND) == "1S"


def test_a_general_rule_leaves_a_listed_call_its_meaning(write):
    path = write(
        after("1NT", '{ call = "2C", when = "hcp = 0" }') + '"*" = [{ call = "2C" }, { call = "2H" }]'
    )
    assert [call_of(path, HAND, auction) for auction in ("1NT-P", "1S-P")] == ["2H", "2C"]


@pytest.mark.parametrize("word", ["hcp", "points", "distpoints", "h.length"])
def test_what_partner_has_shown_is_what_the_counter_finds(write, word):
    openings = (
        'opening = [{ call = "1NT", when = "hcp = 15:17 and balanced" },'
        '{ call = "1S", when = "rule20 = 20:27 and s.length >= max(h.length, 5) and hcp <> 13" }]'
    )
    spread = dealprints.odds("s.opening = 1S", system=write(openings), by=f"s.{word}").to_frame()
    values, weights = spread[:, 0].to_list(), list(map(int, spread["deals"]))
    mean = Fraction(sum(map(int.__mul__, values, weights)), sum(weights))
    when = (
        f"partner.min.{word} = {min(values)} and partner.max.{word} = {max(values)} "
        f"and partner.mean.{word} = {float(round(mean, 1))}"
    )
    assert (
        call_of(write(f'{openings}\n[after]\n"*" = [{{ call = "7NT", when = "{when}" }}]'), HAND, "1S-P")
        == "7NT"
    )


def test_a_test_of_honours_shows_what_it_must(write):
    path = write(
        'opening = [{ call = "1S", when = "s.top3 = 3" }]\n'
        '[after]\n1S = [{ call = "2S", when = "partner.min.hcp = 9 and partner.min.s.length = 3" }]'
    )
    assert call_of(path, HAND, "1S-P") == "2S"


def test_meanings_and_holes(write):
    path = write(
        'opening = [{ call = "1C", when = "hcp >= 16", meaning = "strong", forcing = true },'
        '{ call = "1C", when = "position = 3 and hcp >= 14", meaning = "light" }]\n'
        '[after]\n1C = [{ call = "1D", when = "hcp <= 7" }]\n"*" = [{ call = "1NT" }]'
    )
    auctions, alerts, *_ = bid_deals(
        load_system(path, "silent"), HOLDINGS, DEALERS * 0, VULNERABILITIES
    ).columns()
    expected = [deal.north.hcp >= 16 and deal.south.hcp > 7 for deal in deals()]
    opened = load_system(path, "silent").start(Seat.NORTH, Vulnerability.NONE).after("1C", "Pass")
    in_hole = passing(opened.conditions[Seat.NORTH], HOLDINGS) & passing(opened.hole, HOLDINGS)
    assert in_hole[:600].tolist() == expected
    first = expected.index(True)
    assert [each[first][:3].to_list() for each in (auctions, alerts)] == [
        ["1C", "Pass", "1NT"],
        ["strong", None, None],
    ]


def random_lists(rng):
    """For each auction so far, as players note it: calls, each with least points and a least length."""
    lists, waiting = {}, [()]
    while waiting and len(lists) < 40:
        calls = waiting.pop(0)
        legal = legal_calls(calls)
        chosen = rng.sample([*legal[:4], legal[-1]] if calls else legal[1:5], 3) if len(legal) > 5 else []
        lists[calls] = [
            (call, rng.randrange(4, 13), rng.randrange(4), rng.randrange(2, 5)) for call in chosen
        ]
        waiting += [(*calls, call) for call in dict.fromkeys([*chosen, *["Pass"] * bool(calls)])]
    return lists


def as_toml(lists):
    def key(calls):
        return "-".join(
            call if (len(calls) - turn) % 2 == 0 else f"({call})" for turn, call in enumerate(calls)
        )

    def rules(calls):
        return ", ".join(
            f'{{ call = "{call}", when = "hcp >= {points} and {"shdc"[suit]}.length >= {length}" }}'
            for call, points, suit, length in lists[calls]
        )

    later = (f'"{key(calls)}" = [{rules(calls)}]' for calls in lists if calls and lists[calls])
    return "\n".join([f"opening = [{rules(())}]", "[after]", *later])


def bid_by_hand(sides, deal, dealer):
    calls = []
    while legal_calls(calls):
        seat = dealer.after(len(calls))
        opened = next((turn for turn, call in enumerate(calls) if call != "Pass"), len(calls))
        rules, hand = sides[seat % 2].get(tuple(calls[opened:]), []), deal[seat]
        made = (
            call for call, points, suit, length in rules if hand.hcp >= points and hand.shape[suit] >= length
        )
        calls.append(next(made, "Pass"))
    return calls


@pytest.mark.parametrize("seed", range(4))
def test_random_systems_bid_as_by_hand(write, seed):
    rng = random.Random(seed)
    sides = [random_lists(rng), random_lists(rng)] if seed % 2 else [random_lists(rng)] * 2
    system = load_system(write(as_toml(sides[0])), write(as_toml(sides[1]), "theirs"))
    expected = [
        bid_by_hand(sides, deal, Seat(dealer)) for deal, dealer in zip(deals(), DEALERS, strict=False)
    ]
    assert bid_deals(system, HOLDINGS[:600], DEALERS[:600], VULNERABILITIES[:600]).lists() == expected
    assert len(set(map(tuple, expected))) > 30


def test_the_bidder_makes_the_calls_that_the_conditions_ask_for():
    system = load_system("standard", "strong-club")
    auctions = bid_deals(system, HOLDINGS, DEALERS, VULNERABILITIES)
    lists = auctions.lists()
    for deal in range(0, 16 * 17, 17):
        at = system.start(Seat(DEALERS[deal]), Vulnerability(VULNERABILITIES[deal])).after(*lists[deal])
        board = np.flatnonzero(np.arange(len(HOLDINGS)) % 16 == deal % 16)
        meets = np.all([passing(each, HOLDINGS[board]) for each in at.conditions.values()], axis=0)
        assert at.over and meets.tolist() == [lists[other] == lists[deal] for other in board]


def test_auctions_are_legal_and_give_their_contracts():
    auctions, _, contracts, declarers = bid_deals(
        load_system(), HOLDINGS[:2000], DEALERS[:2000], VULNERABILITIES[:2000]
    ).columns()
    for calls, dealer, *result in zip(auctions.to_list(), DEALERS, contracts, declarers, strict=False):
        assert all(call in legal_calls(calls[:turn]) for turn, call in enumerate(calls)) and not legal_calls(
            calls
        )
        contract, turn = settled(calls)
        assert result == [contract, None if turn is None else Seat(dealer).after(turn).letter]


def test_the_longest_auction_ends(write):
    rules = ", ".join(f'{{ call = "{call}", when = "passes = 2" }}' for call in ("X", "XX", *CALLS[1:36]))
    path = write(f'opening = [{{ call = "1C", when = "position = 4" }}]\n[after]\n"*" = [{rules}]')
    auctions = bid_deals(load_system(path), HOLDINGS[:1], DEALERS[:1], VULNERABILITIES[:1])
    assert auctions.calls.shape == (1, 319) and auctions.columns()[2].to_list() == ["7NTXX"]


def test_no_deals_give_no_auctions():
    columns = bid_deals(load_system(), HOLDINGS[:0], DEALERS[:0], VULNERABILITIES[:0]).columns()
    assert list(map(len, columns)) == [0] * 4


def test_an_auction_is_counted_once_and_averaged_over_the_dealers(write, monkeypatch):
    path = write('opening = [{ call = "1S", when = "s.length >= 5" }]\n')
    asked = []
    monkeypatch.setattr(shares, "count_rows", lambda *each: asked.append(each) or count_rows(*each))
    odds = dealprints.odds("auction = 1S-P-P", system=path)
    assert len(asked) == 1
    assert odds.probability == dealprints.odds("nesw.s.length >= 5").probability
    by_dealer = [dealprints.odds("opener = s", system=path, dealer=seat).probability for seat in "nesw"]
    assert dealprints.odds("opener = s", system=path).probability == sum(by_dealer) / 4
