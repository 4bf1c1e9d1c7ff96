from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealprints.cards.notation import Dealprint, class_members
from dealprints.cards.shapes import all_shapes
from dealprints.enumeration.classes import find_classes, labels_of, sizes_and_suitwise
from dealprints.enumeration.specific import count_dealprints, dealprints_at
from dealprints.enumeration.spelling import characters_of, front_coded, lengths_of, text_of
from tests.building.helpers import published

rows = st.integers(0, 37_478_624 - 1)


def packed(*dealprints):
    return np.array([int(str(each).replace("-", ""), 16) for each in dealprints], np.uint64)


def at(row):
    return Dealprint.parse(text_of(dealprints_at(range(row, row + 1), 13)[0]))


@pytest.fixture(scope="module")
def classes():
    return find_classes(13)


@pytest.mark.parametrize("deck", published("deck-sizes"), ids=lambda deck: deck["ranks"])
def test_every_deck_has_the_published_counts(deck):
    ranks = int(deck["ranks"])
    classes = find_classes(ranks)
    sizes, _ = sizes_and_suitwise(classes.labels)
    assert count_dealprints(ranks) == sizes.sum(dtype=np.int64) == int(deck["specific"])
    assert len(classes.labels) == int(deck["generic"])
    members = np.bincount(classes.combination_codes, sizes).astype(np.int64).tolist()
    assert sum(map(int.__mul__, members, classes.combinations)) == int(deck["deals"])


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_the_enumeration_is_every_four_shapes_that_fit_in_order(ranks):
    fitting = [
        "-".join(map(str, hands))
        for hands in product(all_shapes(ranks), repeat=4)
        if all(sum(suit) == ranks for suit in zip(*hands, strict=True))
    ]
    assert list(map(text_of, dealprints_at(range(count_dealprints(ranks)), ranks))) == fitting


@given(st.integers(0, 40_176), st.integers(0, 40_176))
def test_any_stretch_is_a_slice_of_the_whole(one, other):
    start, stop = sorted((one, other))
    assert np.array_equal(dealprints_at(range(start, stop), 5), dealprints_at(range(40_176), 5)[start:stop])


@given(rows)
def test_all_members_of_a_class_get_its_label_and_number(classes, row):
    members = class_members(at(row))
    label = packed(max(members))
    assert set(labels_of(packed(*members))) == set(label)
    (number,) = set(classes.ids_of(packed(*members)))
    assert classes.labels[number - 1] == label[0]
    assert sizes_and_suitwise(label)[0][0] == len(members)
    assert classes.combinations[classes.combination_codes[number - 1]] == at(row).combinations


def suitwise_by_definition(label):
    def by_suit(member):
        return list(zip(*member, strict=True))

    led = [member for member in class_members(label) if member.west == label.west]
    return max(led, key=by_suit)


def test_852_suitwise_labels_differ_and_each_is_as_defined(classes):
    _, suitwise = sizes_and_suitwise(classes.labels)
    differing = np.flatnonzero(suitwise != classes.labels)
    assert len(differing) == 852
    found = {
        text_of(classes.labels[row]): text_of(suitwise[row]) for row in (*differing, *range(0, 393_197, 999))
    }
    assert found["4432-4324-2443-3244"] == "4432-4243-3424-2344"
    for label, other in found.items():
        assert str(suitwise_by_definition(Dealprint.parse(label))) == other


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=40, unique=True).map(sorted))
def test_spelling_agrees_with_python(numbers):
    dealprints, texts = np.array(numbers, np.uint64), list(map(text_of, numbers))
    assert [bytes(row).decode() for row in characters_of(dealprints)] == texts
    assert lengths_of(dealprints).T.tolist() == [[int(digit, 16) for digit in f"{n:016x}"] for n in numbers]
    shared, endings = front_coded(dealprints)
    assert bytes(endings).decode() == "".join(text[size:] for text, size in zip(texts, shared, strict=True))
    assert all(
        text[:size] == last[:size] for text, last, size in zip(texts, ["", *texts], shared, strict=False)
    )
