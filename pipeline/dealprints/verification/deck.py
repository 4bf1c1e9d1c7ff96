"""What the verifier works out for a deck, from nothing but its number of ranks."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from math import factorial, prod

import numpy as np
import polars as pl

from dealprints.verification.codes import (
    ALL_CODES,
    FREAKNESS,
    LENGTHS,
    Array,
    big,
    class_key,
    codes_of,
    key_of,
    rotated,
    transposed,
)

FULL_DECK = 13
SYMMETRIES = 4 * 24


@dataclass(frozen=True)
class Classes:
    """Every generic dealprint, in the order of the labels."""

    keys: Array  # the class_key of its members
    labels: Array
    suitwise_labels: Array
    sizes: Array


class Deck:
    def __init__(self, ranks: int) -> None:
        self.ranks = ranks
        self.deals = arrangements(*[ranks] * 4)
        self.hands = arrangements(ranks, 3 * ranks)
        self.is_whole: Array = LENGTHS.sum(axis=1) == ranks  # by code: a whole hand, or a whole suit
        self.shapes: Array = ALL_CODES[self.is_whole]
        # By code: the ways to deal a suit so, and 0 for a code that is no whole suit.
        self.ways = np.zeros(len(ALL_CODES), np.uint64)
        self.ways[self.shapes] = [arrangements(*lengths) for lengths in LENGTHS[self.shapes].tolist()]

    @cached_property
    def matrices(self) -> int:
        """How many 3 by 3 matrices have no row or column past `ranks`, and 2 to 3 times `ranks` in all."""
        size = self.ranks + 1
        rows = [row for row in product(range(size), repeat=3) if sum(row) <= self.ranks]
        by_column_sums = np.zeros((size,) * 3, np.int64)
        by_column_sums[0, 0, 0] = 1
        for _ in range(3):
            before, by_column_sums = by_column_sums, np.zeros_like(by_column_sums)
            for a, b, c in rows:
                by_column_sums[a:, b:, c:] += before[: size - a, : size - b, : size - c]
        return int(by_column_sums[np.indices(by_column_sums.shape).sum(axis=0) >= 2 * self.ranks].sum())

    @cached_property
    def classes(self) -> Classes:
        keys = np.concatenate([self._class_keys_from(first) for first in self.shapes])
        pieces = [_label(piece) for piece in np.array_split(keys, len(keys) // 16_384 + 1)]
        labels, suitwise_labels, sizes = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(labels)
        return Classes(keys[order], labels[order], suitwise_labels[order], sizes[order])

    @cached_property
    def class_figures(self) -> pl.DataFrame:
        """A row for each of `classes`."""
        hands = codes_of(self.classes.labels)
        spades, hearts, diamonds, clubs = (big(self.ways[suit]) for suit in codes_of(self.classes.keys))
        fits = [LENGTHS[hands[seat] + hands[seat + 2]].max(axis=1) for seat in (0, 1)]
        return pl.DataFrame(
            {
                "longer_fit": np.maximum(*fits),
                "shorter_fit": np.minimum(*fits),
                "longest_suit": np.max([LENGTHS.max(axis=1)[hand] for hand in hands], axis=0),
                "freakness": sum(FREAKNESS[hand] for hand in hands),
                "p": self.classes.sizes,
                "member_deals": spades * hearts * diamonds * clubs,
            }
        ).with_columns(deals=pl.col("member_deals") * pl.col("p"))

    def _class_keys_from(self, first: np.uint16) -> Array:
        """The class keys that start with this suit: three more suits fall in order and fill every hand."""
        room = self.ranks - LENGTHS[first]
        fitting = self.shapes[(self.shapes <= first) & (LENGTHS[self.shapes] <= room).all(axis=1)]
        second, third = (fitting[index] for index in np.tril_indices(len(fitting)))
        # A digit that goes below zero borrows, and then the digits sum to more than a whole suit.
        rest = 0x1111 * self.ranks - int(first) - second.astype(np.int32) - third
        fourth = rest.astype(np.uint16)
        possible = (rest >= 0) & (rest <= third) & self.is_whole[fourth]
        suits = [np.full(possible.sum(), first), second[possible], third[possible], fourth[possible]]
        keys = key_of(suits)
        found: Array = keys[keys == class_key(suits)]
        return found


def arrangements(*sizes: int) -> int:
    """The ways to share out different cards into parts of these sizes."""
    return factorial(sum(sizes)) // prod(map(factorial, sizes))


def _label(keys: Array) -> tuple[Array, Array, Array]:
    """Each class's label, suitwise label and size, by writing out all 96 images of one member."""
    suits = codes_of(keys)
    none = np.zeros_like(suits[0])
    images, suitwise = [], np.zeros_like(keys)
    for _ in range(4):
        suits = rotated(suits)
        as_clubs = [key_of(transposed([none, none, none, suit])) for suit in suits]
        images += [a << 12 | b << 8 | c << 4 | d for a, b, c, d in permutations(as_clubs)]
    by_turn = np.reshape(images, (4, 24, len(keys)))
    greatest = by_turn.max(axis=1)
    labels = greatest.max(axis=0)
    for image in greatest:
        # Among the turns that put a dominant hand first, the suitwise label is the greatest suit by suit.
        dominant = image >> 48 == labels >> 48
        suitwise = np.maximum(suitwise, key_of(transposed(codes_of(image))) * dominant)
    sizes = SYMMETRIES // (by_turn == labels).sum(axis=(0, 1))
    return labels, key_of(transposed(codes_of(suitwise))), sizes
