from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest

from dealprints.archives.fairness import expectations
from dealprints.cards.shapes import Shape

RANKS = 3


@pytest.fixture(scope="module")
def small_deck():
    """How many of the 369,600 deals of a 12-card deck have each set of four shapes."""

    def lengths(cards):
        return tuple(sum(card // RANKS == suit for card in cards) for suit in range(4))

    def dealt(cards):
        if not cards:
            return Counter({(): 1})
        if cards not in known:
            known[cards] = Counter()
            for hand in combinations(cards, RANKS):
                for rest, ways in dealt(cards - set(hand)).items():
                    known[cards][lengths(hand), *rest] += ways
        return known[cards]

    known = {}
    return dealt(frozenset(range(4 * RANKS)))


def shares(ways):
    return {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}


def fits(shapes, side):
    return [mine + partners for mine, partners in zip(shapes[side], shapes[side + 2], strict=True)]


def test_two_hands_patterns_match_a_count_of_every_deal_of_a_small_deck(small_deck):
    assert small_deck.total() == 369_600
    for seats in ((0, 1), (0, 2)):
        ways = Counter()
        for shapes, deals in small_deck.items():
            ways[tuple(Shape(*shapes[seat]).pattern for seat in seats)] += deals
        assert expectations.patterns(RANKS).joint == shares(ways)


def test_both_sides_best_fits_match_the_small_deck(small_deck):
    ways = Counter()
    for shapes, deals in small_deck.items():
        ways[max(fits(shapes, 0)), max(fits(shapes, 1))] += deals
    assert expectations.best_fits(RANKS).joint == shares(ways)


def test_the_breaks_of_two_fits_match_the_small_deck(small_deck):
    ways = Counter()
    for shapes, deals in small_deck.items():
        for suits in permutations([suit for suit in range(4) if fits(shapes, 0)[suit] == 1], 2):
            ways[tuple(max(shapes[1][suit], shapes[3][suit]) for suit in suits)] += deals
    assert expectations.breaks(1, RANKS).joint == shares(ways)


def test_the_familiar_figures():
    assert expectations.patterns().single[Shape(4, 4, 3, 2)] == Fraction(136_852_887_600, 635_013_559_600)
    assert expectations.points(13).single[0] == Fraction(2_310_789_600, 635_013_559_600)
    assert float(expectations.points(13).single[10]) == pytest.approx(0.094051, abs=1e-6)
    assert float(expectations.points(26).single[20]) == pytest.approx(0.0822, abs=1e-4)
    assert float(expectations.best_fits().single[8]) == pytest.approx(0.45745, abs=1e-5)
    assert float(expectations.patterns().by(max).single[5]) == pytest.approx(0.44340, abs=1e-5)
    assert expectations.breaks(8).single == {3: Fraction(78, 115), 4: Fraction(13, 46), 5: Fraction(9, 230)}
    assert expectations.breaks(9).single == {
        2: Fraction(234, 575),
        3: Fraction(286, 575),
        4: Fraction(11, 115),
    }


@pytest.mark.parametrize("cards", [13, 26])
def test_points_sum_to_one_and_have_their_share_of_the_forty(cards):
    fair = expectations.points(cards).single
    assert sum(fair.values()) == 1
    assert sum(points * chance for points, chance in fair.items()) == Fraction(40 * cards, 52)
