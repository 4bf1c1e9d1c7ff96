"""What must hold of any filter, tried on random ones."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import dealprints
from dealprints.cards.counts import total_deals
from dealprints.cards.deals import holdings_of
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape
from dealprints.conditions.evaluate import passing as evaluate
from dealprints.conditions.tree import (
    FitTerm,
    HoldingTerm,
    ShapeIn,
    ShapeTerm,
    Within,
    negation,
    substituted,
)
from dealprints.counting.count import BlockCount, count_deals
from dealprints.counting.folding import folded
from dealprints.counting.limits import COUNTING
from dealprints.counting.plan import make_plan
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.counting.endings import ending
from tests.filters.generators import HAND_METRICS, LENGTH_METRICS, random_filter
from tests.filters.plain import passes

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")


# Sums in twentieths are seldom affordable beside others.
HAND_METRICS = tuple(name for name in HAND_METRICS if name not in ("cccc", "quality"))
CARD_METRICS = (*HAND_METRICS, "dealprint", "generic")


def countable_filter(seed):
    rng = random.Random(seed)
    if seed % 5 == 4:
        return random_filter(rng, metrics=LENGTH_METRICS, most_metrics=1, statements=2, depth=1)
    seats = rng.choice(["s", "ns", "ew"])
    return random_filter(rng, seats=seats, metrics=HAND_METRICS, most_metrics=2, statements=2, depth=1)


def dividing_filter(rng, deals):
    """Most filters are settled by the preset cards alone, and would test little."""
    holdings = np.array([holdings_of(deal) for deal in deals], np.uint16)
    while True:
        text = random_filter(rng, metrics=CARD_METRICS, most_metrics=3)
        if 0.05 < evaluate(load_filter(text).condition, holdings).mean() < 0.95:
            return text


def moved(condition, turn, suits):
    """The same question with the table turned and suit k renamed suits[k]."""

    def original(shape):
        return Shape(*(shape[suit] for suit in suits))

    def move_term(term):
        seat = term.seat.after(turn)
        if isinstance(term, HoldingTerm):
            return replace(term, seat=seat, suit=suits[term.suit])
        if isinstance(term, FitTerm):
            return FitTerm(Seat(seat % 2), tuple(suits[suit] for suit in term.suits))
        return ShapeTerm(seat, f"{term.name} {suits}", lambda shape: term.value(original(shape)))

    def move(atom):
        if isinstance(atom, Within):
            return Within(tuple((times, move_term(term)) for times, term in atom.terms), atom.ranges)
        shapes = (Shape(*(shape[suits.index(suit)] for suit in Suit)) for shape in atom.shapes)
        return ShapeIn(atom.seat.after(turn), frozenset(shapes))

    return substituted(condition, move)


@pytest.mark.parametrize("seed", range(40))
def test_a_filter_and_its_opposite_share_all_deals(seed):
    condition = load_filter(countable_filter(seed)).condition
    assert count_deals(condition) + count_deals(negation(condition)) == total_deals()


@pytest.mark.parametrize("seed", range(40, 70))
def test_turning_the_table_and_swapping_suits_changes_nothing(seed):
    condition, rng = load_filter(countable_filter(seed)).condition, random.Random(seed)
    other = moved(condition, rng.randrange(4), rng.sample(list(Suit), 4))
    assert count_deals(other) == count_deals(condition)


@pytest.mark.parametrize("seed", range(70, 90))
def test_rows_sum_to_the_whole_and_each_is_a_count_of_its_own(seed):
    rng = random.Random(seed)
    text = random_filter(rng, seats="ns", metrics=HAND_METRICS, most_metrics=1, statements=2, depth=1)
    by = rng.choice(["s.hcp", "n.hcp - s.hcp", "s.shape", "ns.fit", "s.qt", "n.hs.losers"])
    grouped = dealprints.odds(text, by=by)
    rows = grouped.to_frame().select(by, "deals").rows()
    assert sum(int(deals) for _, deals in rows) == grouped.deals == dealprints.odds(text).deals
    for value, deals in rng.sample(rows, min(len(rows), 1)):
        assert dealprints.odds(f"{by} = {value}", given=text).deals == int(deals)


@pytest.mark.parametrize("seed", range(80))
def test_with_most_cards_preset_the_count_is_that_of_a_listing(seed):
    rng = random.Random(seed)
    presets, deals = ending(rng)
    text = dividing_filter(rng, deals)
    condition = load_filter(text).condition
    passing = [deal for deal in deals if passes(condition, deal)]
    assert 0 < len(passing) < len(deals)
    odds = dealprints.odds(text, preset=presets, by="e.hcp")
    assert (odds.deals, odds.total) == (len(passing), len(deals)), text
    assert dict(odds.to_frame().select("e.hcp", "deals").rows()) == Counter(d.east.hcp for d in passing)


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("every nesw.hcp = 8:12; every nesw.longest <= 5", []),
        ("every nesw.hcp = 8:12; every nesw.semibalanced", ["s.shape"]),
        ("every nesw.hcp = 8:12; nesw.length = 0", ["n.hcp + s.hcp"]),
        ("nesw.controls >= 6 or s.hs.length >= 6", []),
        ("n.c13 + s.c13 >= 20; n.c13 <= 30", ["s.c13"]),
    ],
)
def test_both_ways_of_totalling_agree(text, by):
    plan = make_plan(load_filter(text).condition, [load_grouping(each) for each in by], COUNTING)
    totals = BlockCount(plan).totals(2)
    assert totals and folded(plan, COUNTING).totals(2) == totals


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("s.hcp >= 12; s.playingtricks >= 6; s.newlosers <= 7; s.freakness < 6; s.cards = AK", "s.shape"),
        ("s.hcp >= 12; s.playingtricks >= 6; n.hcp >= 10; n.playingtricks >= 5; ns.hs.fit >= 8", "s.hcp"),
        ("s.hcp + n.hcp >= 25; s.hcp - n.hcp >= 3; s.losers + n.losers <= 14; s.s.cards = AK", "ns.fit"),
        ("define notrump: hcp = 15:17 and balanced; nesw.notrump", "s.balanced"),
        ("generic = 4432-4324-2443-3244; s.hcp >= 12; n.hcp >= 10; e.hcp < 8", "s.shape"),
        ("s.opening = 1H", "n.response"),
    ],
)
def test_the_reach_is_exact_and_agrees_with_a_simulation(text, by):
    counted = dealprints.odds(text, by=by)
    simulated = dealprints.odds(text, simulate=100_000)
    assert counted.exact and not simulated.exact
    assert abs(simulated.probability - counted.probability) < simulated.high - simulated.low
