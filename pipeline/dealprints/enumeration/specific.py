"""The specific dealprints of a deck, any stretch of them at a time."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

import numpy as np

from dealprints.cards.shapes import Shape, all_shapes
from dealprints.enumeration.kernels import Packed, fill_dealprints

_ALL = 2**62


def pack_shapes(shapes: Iterable[Shape]) -> Packed:
    return np.array([int(str(shape), 16) for shape in shapes], np.uint64)


@cache
def _shapes(ranks: int) -> Packed:
    return pack_shapes(all_shapes(ranks))


@cache
def _count_with_west(pattern: Shape) -> int:
    ranks = sum(pattern)
    return fill_dealprints(pack_shapes([pattern]), _shapes(ranks), ranks, _ALL, np.empty(0, np.uint64))


@cache
def _first_rows(ranks: int) -> list[int]:
    """The row at which each of West's shapes starts, and then the end."""
    return [0, *accumulate(_count_with_west(shape.pattern) for shape in all_shapes(ranks))]


def count_dealprints(ranks: int) -> int:
    return _first_rows(ranks)[-1]


def dealprints_at(rows: range, ranks: int) -> Packed:
    """The dealprints in a stretch of rows, counted from 0."""
    west = bisect_right(_first_rows(ranks), rows.start) - 1
    out = np.empty(len(rows), np.uint64)
    fill_dealprints(_shapes(ranks)[west:], _shapes(ranks), ranks, rows.start - _first_rows(ranks)[west], out)
    return out


def dealprints_with_west(shape: Shape) -> Packed:
    ranks = sum(shape)
    west = all_shapes(ranks).index(shape)
    return dealprints_at(range(*_first_rows(ranks)[west : west + 2]), ranks)
