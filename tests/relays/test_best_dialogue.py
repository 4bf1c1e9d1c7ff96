import random
from fractions import Fraction

import pytest

import dealprints
from dealprints.relays.auctions import bid_all_deals
from dealprints.relays.methods import find_method
from dealprints.relays.rooms import Room
from dealprints.relays.score import score
from tests.relays.plain import BIDS, HEARTS, SHAPES, SPADES, least_doubt, odds_from, pairs_of

SETTABLE = {"3H": (HEARTS, SPADES), "3NT": (HEARTS, SPADES), "4C": (SPADES,), "4H": ()}


def fit_known(method, pairs, ceiling, steps, cap):
    odds, top = odds_from(pairs), BIDS.index(ceiling)
    scheme = find_method(method).plan(Room(top - steps, top), odds, cap)
    return score(bid_all_deals(scheme, odds)).fit_known


def some_pairs(rng):
    """A few shapes a side, long suits among them; some pairs are ruled out, as by a filter on both hands."""
    sides = [rng.choices(SHAPES, [shape.hands**0.3 for shape in SHAPES], k=10) for _ in "SN"]
    kept = rng.choice([1, 0.7])
    return {pair: deals for pair, deals in pairs_of(*sides).items() if rng.random() < kept}


@pytest.mark.parametrize("seed", range(40))
def test_no_dialogue_does_better(seed):
    rng = random.Random(seed)
    pairs, ceiling = some_pairs(rng), rng.choice(list(SETTABLE))
    steps, cap = rng.randint(1, 4), rng.choice([5, 7, 13, 13])
    best = 1 - Fraction(least_doubt(pairs, steps, SETTABLE[ceiling], cap), sum(pairs.values()))
    assert fit_known("best-dialogue", pairs, ceiling, steps, cap) == best
    assert fit_known("dialogue", pairs, ceiling, steps, cap) <= best


@pytest.mark.parametrize("seed", range(10))
def test_a_difference_of_one_deal_decides(seed):
    """These weights are all equal in floating point, and lie on both sides of a carry between the limbs."""
    rng = random.Random(seed)
    pairs = {pair: 2**88 + rng.randint(-3, 3) for pair in some_pairs(rng)}
    best = 1 - Fraction(least_doubt(pairs, 3, (), 13), sum(pairs.values()))
    assert fit_known("best-dialogue", pairs, "4H", 3, 13) == best


def test_on_all_deals_it_beats_dialogue_and_grows_with_room():
    def known(method):
        plans = [dealprints.relay_plan(ask, method=method) for ask in ("3D", "2S", "2C")]
        return [dealprints.relay_score(plan).fit_known for plan in plans]

    best = known("best-dialogue")
    assert best == sorted(best)
    assert all(ours >= theirs for ours, theirs in zip(best, known("dialogue"), strict=True))
    assert best[-1] == 1
