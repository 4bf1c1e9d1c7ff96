"""The whole pipeline against a tally of real deals, card by card."""

from collections import Counter
from functools import cache
from itertools import combinations, permutations
from math import comb

import polars as pl
import pytest

pytestmark = pytest.mark.parametrize("ranks", [1, 2, 3])


@cache
def shape_of(cards):
    return tuple(sum(card % 4 == suit for card in cards) for suit in range(4))


@cache
def dealt(ranks):
    """How many deals have each four shapes."""

    def deals(cards):
        if not cards:
            yield ()
            return
        for hand in combinations(cards, ranks):
            for others in deals([card for card in cards if card not in hand]):
                yield (shape_of(hand), *others)

    return Counter(deals(range(4 * ranks)))


def text(*shapes):
    return "-".join("".join(map(str, shape)) for shape in shapes)


@cache
def label(hands):
    turns = (hands[turn:] + hands[:turn] for turn in range(4))
    return max(
        tuple(tuple(hand[suit] for suit in order) for hand in turned)
        for turned in turns
        for order in permutations(range(4))
    )


def longest(hands):
    return max(map(max, hands))


def freakness(hands):
    def of_hand(hand):
        cards = sum(length - 4 if length > 4 else 3 - length if length < 3 else 0 for length in hand)
        return cards + (2 if 0 in hand else 1 if 1 in hand else 0)

    return sum(map(of_hand, hands))


def fits(hands):
    return tuple(max(map(sum, zip(*side, strict=True))) for side in (hands[1::2], hands[::2]))


def tally(ranks, key):
    counts = Counter()
    for hands, deals in dealt(ranks).items():
        counts[key(hands)] += deals
    return counts


def sizes(ranks):
    return Counter(map(label, dealt(ranks)))


@pytest.fixture
def table(built_deck, ranks):
    def read(name):
        return pl.read_parquet(
            built_deck(ranks) / (name if name.startswith("specific") else f"{name}.parquet")
        )

    return read


def test_specific_dealprints(table, ranks):
    labels, total = sorted(sizes(ranks)), dealt(ranks).total()
    assert table("specific_dealprints").rows() == [
        (number, text(*hands), *sum(hands, ()), deals, deals / total, labels.index(label(hands)) + 1)
        for number, (hands, deals) in enumerate(sorted(dealt(ranks).items()), 1)
    ]


def test_generic_dealprints(table, ranks):
    deals, total = tally(ranks, label), dealt(ranks).total()
    assert table("generic_dealprints").drop("suitwise_dealprint").rows() == [
        (
            *(number, text(*hands), text(*(hand[:3] for hand in hands[:3])), *sum(hands, ())),
            *(
                longest(hands),
                freakness(hands),
                size,
                dealt(ranks)[hands],
                deals[hands],
                deals[hands] / total,
                *sorted(fits(hands), reverse=True),
            ),
        )
        for number, (hands, size) in enumerate(sorted(sizes(ranks).items()), 1)
    ]


def test_summaries_of_classes(table, ranks):
    size_of, total = sizes(ranks), dealt(ranks).total()
    for name, key in (
        ("longest_suit", longest),
        ("deal_freakness", freakness),
        ("multiplicities", lambda hands: size_of[label(hands)]),
    ):
        classes = Counter(map(key, size_of))
        expected = [
            (value, classes[value], deals, deals / total) for value, deals in tally(ranks, key).items()
        ]
        assert table(name).rows() == sorted(expected, reverse=name == "multiplicities")


def test_most_common(table, ranks):
    total = dealt(ranks).total()
    rows = [
        (text(*hands), sizes(ranks)[hands], deals, deals / total, sorted(sizes(ranks)).index(hands) + 1)
        for hands, deals in tally(ranks, label).items()
    ]
    common = [row for row in rows if row[2] * 1000 > total]
    assert table("most_common").rows() == sorted(common, key=lambda row: (-row[2], row[0]))


def test_shapes_and_patterns(table, ranks):
    hands, total = Counter(map(shape_of, combinations(range(4 * ranks), ranks))), comb(4 * ranks, ranks)
    pattern = {shape: text(sorted(shape, reverse=True)) for shape in hands}
    assert table("shapes").rows() == [
        (text(shape), pattern[shape], *shape, count, count / total) for shape, count in sorted(hands.items())
    ]
    variants, each = Counter(pattern.values()), {pattern[shape]: count for shape, count in hands.items()}
    expected, so_far = [], 0
    for name in sorted(each, key=each.get, reverse=True):
        count, so_far = variants[name] * each[name], so_far + variants[name]
        expected.append((name, variants[name], count, count / total, each[name] / total, so_far))
    assert table("patterns").rows() == expected


def test_partnerships_and_fits(table, ranks):
    total = dealt(ranks).total()
    assert table("partnership_shapes").rows() == [
        (text(north), text(south), *north, *south, deals, deals / total)
        for (north, south), deals in sorted(tally(ranks, lambda hands: hands[1::2]).items())
    ]
    assert table("fits").rows() == [
        (*fit, deals, deals / total) for fit, deals in sorted(tally(ranks, fits).items())
    ]
