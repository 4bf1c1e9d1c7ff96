"""The verifier's own counting, against plain brute force and the published sizes."""

from itertools import permutations, product

import pytest

from dealprints.verification.deck import Deck
from dealprints.verification.published import figures


def members(hands):
    return {
        "".join(str(hand[suit]) for hand in hands[turn:] + hands[:turn] for suit in order)
        for turn in range(4)
        for order in permutations(range(4))
    }


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_classes_are_those_of_brute_force(ranks):
    shapes = [shape for shape in product(range(ranks + 1), repeat=4) if sum(shape) == ranks]
    deals = [
        [*three, rest]
        for three in product(shapes, repeat=3)
        if min(rest := tuple(ranks - sum(suit) for suit in zip(*three, strict=True))) >= 0
    ]
    sizes = {max(each): len(each) for each in map(members, deals)}
    classes = Deck(ranks).classes
    assert [f"{label:016X}" for label in classes.labels] == sorted(sizes)
    assert classes.sizes.tolist() == [sizes[label] for label in sorted(sizes)]


@pytest.mark.parametrize("row", figures("deck-sizes").to_dicts(), ids=lambda row: row["ranks"])
def test_every_deck_has_its_published_size(row):
    deck = Deck(row["ranks"])
    assert (deck.matrices, deck.deals) == (row["specific"], row["deals"])
    if deck.ranks <= 10:
        assert (len(deck.classes.keys), deck.classes.sizes.sum()) == (row["generic"], row["specific"])


def test_the_suitwise_tie_break_changes_852_labels():
    classes = Deck(13).classes
    assert (classes.labels != classes.suitwise_labels).sum() == 852
    assert classes.suitwise_labels[classes.labels == 0x4432_4324_2443_3244] == [0x4432_4243_3424_2344]
