"""The ways of counting that go round the plan's limits, each against another way."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import dealprints
from dealprints.cards.counts import multinomial, total_deals
from dealprints.conditions.tree import ArithmeticTerm, ChoiceTerm, Linear, NumberGrouping, Within, all_of
from dealprints.counting.count import _PlanCount, _SpotCount, count_deals, count_rows
from dealprints.counting.lengths import length_count
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.counting.plan import make_plan
from dealprints.counting.spots import spot_cases
from dealprints.filters.presets import parse_presets
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.counting.endings import ending

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")


def read(text):
    return load_filter(text).condition


def by_plan(condition, groupings=()):
    return _PlanCount(make_plan(condition, groupings, COUNTING), COUNTING).rows(1)


@pytest.mark.parametrize("seed", range(8))
def test_spots_in_the_pool_count_as_reading_their_seats_does(seed):
    rng = random.Random(seed)
    spots = rng.sample(
        [f"{seat}.{suit}.cards = {rank}" for seat in "ew" for suit in "hc" for rank in "23"], 4
    )
    tests = ["s.aces >= 2", "s.h.length >= 5", "s.c.cards = 3", "s.kings + e.s.aces = 2", "n.balanced"]
    a, b, c = rng.sample(tests, 3)
    condition = read(
        "{} and ({} or not {}) or {} and {} and {} or not {}".format(a, *spots[:2], b, *spots[2:], c)
    )
    groupings = [load_grouping("s.c.length")] * (seed % 2)
    rows = _SpotCount(spot_cases(condition, groupings), groupings, COUNTING).rows(1)
    assert rows == by_plan(condition, groupings)
    assert 0 < sum(rows.values()) < total_deals()


def test_spots_inside_arithmetic_stay_in_the_pool_too():
    condition = read("max(s.aces, 2 * e.c.top5) + min(s.h.length, 3 * w.h.jacks + s.kings) = 5")
    rows = _SpotCount(spot_cases(condition, []), [], COUNTING).rows(1)
    assert rows == by_plan(condition, []) and 0 < rows[()] < total_deals()


def test_spots_beside_two_busy_hands_are_exact():
    hands = "s.hcp = 12:15; s.losers <= 7; s.length >= 5; n.hcp >= 6; n.losers <= 9;"
    odds = dealprints.odds(hands + "n.hcp >= 11 or w.c.cards = 2 and not e.d.cards = 2")
    weak = dealprints.odds(hands + "n.hcp < 11; not ns.c.cards = 2", by="ns.d.cards = 2").to_frame()
    deals = dict(zip(weak["ns.d.cards = 2"], map(int, weak["deals"]), strict=True))
    lucky = deals[True] * Fraction(13, 26) + deals[False] * Fraction(13 * 12, 26 * 25)
    assert odds.exact and odds.deals == dealprints.odds(hands + "n.hcp >= 11").deals + lucky


@pytest.mark.parametrize(
    ("text", "by"),
    [
        (
            "n.longest >= 9; ns.fit >= 12 or e.balanced and not w.balanced",
            ["s.shape", "n.h.length - e.c.length"],
        ),
        ("n.shape = 7xxx; w.s.cards = AKx; e.h.suit = Qxx; s.voids + e.voids = 1", ["ew.fit"]),
        ("n.shape = 8xxx; e.shape = 8xxx or w.length = 0", []),
    ],
)
def test_the_sum_over_dealprints_agrees_with_the_plan(text, by):
    condition, groupings = read(text), [load_grouping(each) for each in by]
    assert length_count(condition, groupings, COUNTING).rows(2) == by_plan(condition, groupings)


def test_rows_by_four_shapes_are_exact():
    groupings = [load_grouping(f"{seat}.shape") for seat in "nesw"]
    rows = count_rows(read("n.shape = 4333"), groupings)
    assert sum(rows.values()) == count_deals(read("n.shape = 4333"))
    flat = [tuple(3 + (suit == long) for suit in range(4)) for long in range(4)]
    suits = [list(zip(*hands, strict=True)) for hands in product(flat, repeat=4)]
    every = sum(prod(map(multinomial, each)) for each in suits if all(sum(suit) == 13 for suit in each))
    assert rows[(next(iter(rows))[0],) * 4] == every


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("dealprints.counting.lengths._MOST_ROWS", 1000)
    with pytest.raises(TooCostly, match="rows"):
        count_rows(read(""), [load_grouping(f"{seat}.distribution") for seat in "nes"])


@pytest.mark.parametrize("operator", ["*", "/", "%", "max", "min"])
def test_arithmetic_and_choices_count_as_a_listing_does(operator):
    presets, deals = ending(random.Random(3), free=(2, 2, 2, 1))
    points, spades = (Linear(read(f"{each} > 1").terms, -3) for each in ("s.hcp", "n.s.length"))
    fewest = min(deal.east.hcp for deal in deals)
    test = read(f"e.hcp > {fewest}")
    terms = ((2, ArithmeticTerm(operator, (points, spades))), (-1, ChoiceTerm(test, points, spades)))

    def value(deal):
        a, b = deal.south.hcp - 3, deal.north.shape[0] - 3
        quotient = int(a / b) if b else 0
        results = {
            "*": a * b,
            "/": quotient,
            "%": (a - quotient * b) * (b != 0),
            "max": max(a, b),
            "min": min(a, b),
        }
        return 2 * results[operator] - (a if deal.east.hcp > fewest else b)

    listed = Counter((value(deal),) for deal in deals)
    given, (lowest,) = parse_presets(presets), min(listed)
    assert len(listed) > 2 and count_rows(given, [NumberGrouping("", terms)]) == listed
    assert count_deals(all_of([given, Within(terms, ((lowest, lowest),))])) == listed[lowest,]
