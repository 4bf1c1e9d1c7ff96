from collections import Counter
from itertools import combinations, product
from math import comb, factorial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealprints.cards.counts import multinomial, total_deals, total_hands
from dealprints.cards.notation import Dealprint, class_members
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.plumbing.errors import InputError
from tests.cards.strategies import dealprints


def test_totals():
    assert total_deals() == factorial(52) // factorial(13) ** 4 == 53_644_737_765_488_792_839_237_440_000
    assert total_hands() == 635_013_559_600
    assert multinomial([1, 4, 4, 2]) == 34_650  # the anagrams of MISSISSIPPI


def test_the_shapes_hold_every_hand():
    shapes = all_shapes()
    assert len(shapes) == 560
    assert list(map(str, shapes)) == sorted(set(map(str, shapes)))
    assert len({shape.pattern for shape in shapes}) == 39
    assert sum(shape.hands for shape in shapes) == total_hands()


def test_hands_of_a_shape_against_every_hand_of_a_small_deck():
    hands = Counter(
        Shape(*(sum(card // 4 == suit for card in hand) for suit in range(4)))
        for hand in combinations(range(16), 4)
    )
    assert hands == {shape: shape.hands for shape in all_shapes(4)}


@pytest.mark.parametrize("text", ["A111", "a111", "10-1-1-1", "10=1=1=1", " A 1 1 1 ", "A–1–1–1"])
def test_spellings_of_a_shape(text):
    assert Shape.parse(text) == (10, 1, 1, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("543", "four lengths"), ("5432", "14 cards"), ("54x1", "four lengths"), ("", "four lengths")],
)
def test_bad_shapes(text, cause):
    with pytest.raises(InputError, match=cause):
        Shape.parse(text)


@pytest.mark.parametrize(
    ("shape", "score"), [("4333", 0), ("4432", 1), ("4441", 3), ("5440", 6), ("D000", 20)]
)
def test_freakness(shape, score):
    assert Shape.parse(shape).freakness == score


@pytest.mark.parametrize(
    ("specific", "label"),
    [("6232-5242-1723-1246", "7321-2641-2236-2245"), ("6043-1741-1417-5242", "7411-4171-2425-0436")],
)
def test_published_labels(specific, label):
    assert str(Dealprint.parse(specific).generic) == label


@given(dealprints())
def test_text_round_trips(dealprint):
    assert Dealprint.parse(str(dealprint)) == dealprint


@given(dealprints(), dealprints())
def test_dealprints_sort_as_their_text(one, other):
    assert (one < other) == (str(one) < str(other))


@given(dealprints())
def test_combinations_by_dealing_a_hand_at_a_time(dealprint):
    ways, undealt = 1, [13] * 4
    for shape, suit in product(dealprint, range(4)):
        ways *= comb(undealt[suit], shape[suit])
        undealt[suit] -= shape[suit]
    assert dealprint.combinations == ways


@settings(max_examples=20)
@given(dealprints())
def test_all_members_of_a_class_get_one_label(dealprint):
    members = class_members(dealprint)
    assert dealprint in members
    assert len(members) in (96, 48, 24, 16)
    assert {str(member.generic) for member in members} == {max(map(str, members))}
    assert {member.combinations for member in members} == {dealprint.combinations}


@given(dealprints(), st.integers(0, 3), st.permutations(range(4)))
def test_turning_the_table_and_renaming_suits_keeps_the_label(dealprint, turn, order):
    shapes = ["".join(shape[suit] for suit in order) for shape in str(dealprint).split("-")]
    assert Dealprint.parse("-".join(shapes[turn:] + shapes[:turn])).generic == dealprint.generic


def test_a_mirror_image_is_another_class():
    assert Dealprint.parse("6232-5242-1723-1246").generic != Dealprint.parse("6232-1246-1723-5242").generic
