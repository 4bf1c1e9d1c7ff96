"""Arithmetic, against the same sums done with Python's own numbers on each deal."""

import operator
import random
from math import trunc

from dealprints.cards.deals import high_card_points
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions import arithmetic as ar
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import TableTerm, all_of
from dealprints.counting.count import count_deals
from tests.filters.helpers import HOLDINGS

DEALS = HOLDINGS[:300]
SIGNS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
OPERATIONS = [
    (ar.add, operator.add),
    (ar.subtract, operator.sub),
    (ar.multiply, operator.mul),
    (ar.divide, lambda a, b: trunc(a / b) if b else 0),
    (ar.remainder, lambda a, b: a - b * trunc(a / b) if b else 0),
    (ar.maximum, max),
    (ar.minimum, min),
]


def length(seat, suit):
    return ar.of_holding(seat, suit, int.bit_count)


def points(seat, suit):
    return ar.of_holding(seat, suit, high_card_points)


def values(number):
    return (sum_values(number.terms, DEALS) + number.constant).tolist()


def drawn_number(rng, depth):
    """A number, and its value on each deal."""
    if not depth or rng.random() < 0.15:
        if rng.random() < 0.3:
            value = rng.randint(-4, 6)
            return ar.constant(value), [value] * len(DEALS)
        seat, suit = Seat(rng.choice([0, 0, 0, 2])), Suit(rng.choice([0, 0, 1]))
        metric = rng.choice([int.bit_count, int.bit_count, high_card_points])
        return ar.of_holding(seat, suit, metric), list(map(metric, DEALS[:, seat, suit].tolist()))
    (left, lefts), (right, rights) = drawn_number(rng, depth - 1), drawn_number(rng, depth - 1)
    if rng.random() < 0.35:
        other, others = rng.choice([(right, rights), drawn_number(rng, depth - 1)])
        sign = rng.choice(list(SIGNS))
        chosen = [a if SIGNS[sign](a, c) else b for a, b, c in zip(lefts, rights, others, strict=True)]
        return ar.choose(ar.compare(left, sign, other), left, right), chosen
    ours, plain = rng.choice(OPERATIONS)
    return ours(left, right), list(map(plain, lefts, rights))


def test_numbers_bounds_and_comparisons_are_those_of_plain_arithmetic():
    rng, nested = random.Random(1), 0
    for _ in range(300):
        number, expected = drawn_number(rng, 3)
        assert values(number) == expected
        low, high = ar.bounds(number)
        assert low <= min(expected) and max(expected) <= high
        sign, bound = rng.choice(list(SIGNS)), rng.choice(expected)
        condition = ar.compare(number, sign, ar.constant(bound))
        assert passing(condition, DEALS).tolist() == [SIGNS[sign](value, bound) for value in expected]
        nested += not all(isinstance(term, TableTerm) for _, term in number.terms) and len(set(expected)) > 2
    assert nested > 80


def test_a_sum_of_tests_across_hands_is_counted_like_its_cases():
    one, other = (
        ar.compare(points(Seat.NORTH, suit), ">", length(Seat.SOUTH, suit)) for suit in list(Suit)[:2]
    )
    total = ar.add(ar.truth(one), ar.truth(other))
    assert count_deals(ar.compare(total, "=", ar.constant(2))) == count_deals(all_of([one, other])) > 0
