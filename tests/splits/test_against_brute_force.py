"""Deals out real cards, and plays out every choice that the defenders have."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import pytest

from dealprints import InputError, split

ORDER = "AKQJT98765432"
SMALL = "5432"


def written(cards):
    return "".join("x" if card in SMALL else card for card in ORDER if card in cards) or "-"


def orders_of_play(hand):
    """Small cards in any order, then each run of touching cards from the lowest up, in any order."""
    named = "".join(card if card in hand and card not in SMALL else " " for card in ORDER)
    groups = [[card for card in hand if card in SMALL], *reversed(named.split())]
    return [sum(parts, ()) for parts in product(*map(permutations, groups))]


@cache
def sights(hand, rounds):
    """What is seen of this hand after so many rounds, with its chance."""
    orders = orders_of_play(hand)
    seen = Counter(written(order[:rounds]) + (",out" if rounds > len(hand) else "") for order in orders)
    return {text: Fraction(count, len(orders)) for text, count in seen.items()}


def every_history(missing, left_places, right_places):
    """For each pair of things that can be seen, the weight of each pair of original holdings."""
    unknown = [*missing, *range(left_places + right_places - len(missing))]
    lefts = Counter(frozenset(hand) & frozenset(missing) for hand in combinations(unknown, left_places))
    histories = defaultdict(Counter)
    for left, count in lefts.items():
        right = frozenset(missing) - left
        for left_rounds, right_rounds in product(range(len(left) + 2), range(len(right) + 2)):
            for (one, p), (other, q) in product(
                sights(left, left_rounds).items(), sights(right, right_rounds).items()
            ):
                histories[one, other][written(left), written(right)] += count * p * q
    return histories


@pytest.mark.parametrize("vacant", [(6, 6), (3, 7), (5, 1), (0, 6)])
@pytest.mark.parametrize(
    "missing", ["K", "5432", "Q432", "QJ32", "KJ32", "QJT2", "AKJT3", "KJT92", "AQT432", "AKQJT"]
)
def test_every_history_of_play(missing, vacant):
    for seen, weights in every_history(missing, *vacant).items():
        answer = split(missing, vacant=vacant, seen=seen)
        expected = {holdings: weight / weights.total() for holdings, weight in weights.items()}
        assert {(layout.left, layout.right): layout.probability for layout in answer.layouts} == expected, (
            seen
        )


@pytest.mark.parametrize("missing", ["QJ2", "KJ2", "AKJ"])
def test_every_other_history_is_refused(missing):
    possible = every_history(missing, 2, 3)
    plays = {
        written(cards) + out
        for size in range(4)
        for cards in combinations(missing, size)
        for out in ("", ",out")
    }
    impossible = set(product(plays, plays)) - set(possible)
    assert len(impossible) > 100
    for seen in sorted(impossible):
        with pytest.raises(InputError):
            split(missing, vacant=(2, 3), seen=seen)
