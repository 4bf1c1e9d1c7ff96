"""The reduction of specific dealprints to generic ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.counts import multinomial
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.enumeration.kernels import (
    Packed,
    describe_classes,
    fill_codes,
    fill_ids,
    fill_index,
    fill_labels,
)
from dealprints.enumeration.specific import dealprints_with_west, pack_shapes


@dataclass(frozen=True, repr=False)
class Classes:
    """A deck's generic dealprints: all that the second pass needs from the first."""

    ranks: int
    labels: Packed  # ascending
    combinations: list[int]  # the few different values, ascending
    combination_codes: NDArray[np.uint16]  # each class's place in `combinations`
    offsets: NDArray[np.uint32]  # these two find a label's number: see `fill_index`
    index: Packed

    def ids_of(self, dealprints: Packed) -> NDArray[np.int32]:
        """The number, from 1, of each dealprint's class."""
        ids = np.empty(len(dealprints), np.int32)
        fill_ids(labels_of(dealprints), self.offsets, self.index, ids)
        return ids

    def codes_of(self, ids: NDArray[np.int32]) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
        """The place in `combinations` for each of these classes, and how often each place comes."""
        codes, counts = np.empty(len(ids), np.uint16), np.zeros(len(self.combinations), np.int64)
        fill_codes(ids, self.combination_codes, codes, counts)
        return codes, counts


def find_classes(ranks: int) -> Classes:
    """A label starts with a shape in falling order, so only those Wests are enumerated."""
    shapes = all_shapes(ranks)
    patterns = [shape for shape in shapes if shape == shape.pattern]
    candidates = map(dealprints_with_west, patterns)
    labels = np.concatenate([each[labels_of(each) == each] for each in candidates])

    offsets = np.zeros((3, 16**3), np.uint32)
    for hand, choices in enumerate((patterns, shapes, shapes)):
        offsets[hand, pack_shapes(choices) >> 4] = np.arange(len(choices)) * len(shapes) ** (2 - hand)
    index = np.zeros(len(patterns) * len(shapes) ** 2 // 32 + 1, np.uint64)
    fill_index(labels, offsets, index)
    return Classes(ranks, labels, *_combinations(labels, patterns), offsets, index)


def labels_of(dealprints: Packed) -> Packed:
    labels = np.empty_like(dealprints)
    fill_labels(dealprints, labels)
    return labels


def sizes_and_suitwise(labels: Packed) -> tuple[NDArray[np.int16], Packed]:
    sizes, suitwise = np.empty(len(labels), np.int16), np.empty_like(labels)
    describe_classes(labels, sizes, suitwise)
    return sizes, suitwise


def hands_of(dealprints: Packed) -> NDArray[np.uint16]:
    """The packed shapes of the four hands, a hand to a row."""
    return dealprints.astype("<u8", copy=False).view("<u2").reshape(-1, 4).T[::-1]


def _combinations(labels: Packed, patterns: list[Shape]) -> tuple[list[int], NDArray[np.uint16]]:
    """Combinations are ranks!^4 over the factorials of all 16 lengths, so the hands' patterns decide them."""
    shapes = all_shapes(sum(patterns[0]))
    number_of = np.zeros(16**4, np.int32)
    number_of[pack_shapes(shapes)] = [patterns.index(shape.pattern) for shape in shapes]
    first, *others = (number_of.take(hand) for hand in hands_of(labels))
    low, high = np.minimum.reduce(others), np.maximum.reduce(others)
    grid = (len(patterns),) * 4
    keys = np.ravel_multi_index((first, low, sum(others) - low - high, high), grid)
    code_of_key = np.zeros(len(patterns) ** 4, np.uint16)
    code_of_key[keys] = 1
    met = np.flatnonzero(code_of_key == 1)

    orders = np.array([multinomial(pattern) for pattern in patterns], object)
    values = orders[np.array(np.unravel_index(met, grid))].prod(axis=0).tolist()
    codes = {value: code for code, value in enumerate(sorted(set(values)))}
    code_of_key[met] = [codes[value] for value in values]
    return list(codes), code_of_key[keys]
