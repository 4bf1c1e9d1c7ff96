"""Ways to number the distinct things in an array. All are exact, and give the same order on any machine."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Words = NDArray[np.uint64]


def distinct(codes: Ints) -> tuple[Ints, Ints]:
    """The distinct codes (none negative) in rising order, and each code's place among them."""
    top = int(codes.max(initial=0))
    if top > 8 * codes.size + 4096:
        values, places = np.unique(codes, return_inverse=True)
        return values.astype(np.int64), places.reshape(codes.shape).astype(np.int32)
    present = np.zeros(top + 1, np.bool_)
    present[codes] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - np.int32(1))[codes]


def first_of(places: Ints) -> Ints:
    """Where each of the numbers 0, 1, 2 … first stands."""
    first = np.empty(int(places.max(initial=-1)) + 1, np.int64)
    np.put(first, places[::-1], np.arange(len(places))[::-1])
    return first


def distinct_tuples(columns: list[Ints], size: int) -> tuple[Ints, Ints]:
    """Number the tuples across columns (none negative) in rising order: one index of each, and places."""
    codes: Ints = np.zeros(size, np.int64)
    bound = 1
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if bound * width > 4 * size + 4096:
            values, codes = distinct(codes)
            bound = len(values)
        codes = codes.astype(np.int64) * width + column
        bound *= width
    places = distinct(codes)[1]
    return first_of(places), places


def distinct_signed(columns: list[Ints], size: int) -> tuple[Ints, Ints]:
    """As `distinct_tuples`, for columns of any sign."""
    return distinct_tuples([column - column.min(initial=0) for column in columns], size)


def distinct_rows(table: Ints | Flags) -> tuple[Ints, Ints]:
    """Number a table's rows in order of appearance: the first index of each, and places."""
    seen: dict[bytes, int] = {}
    rows = np.ascontiguousarray(table)
    places = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows], np.int32)
    return first_of(places), places


def column_symbols(table: Ints) -> Ints:
    """Equal columns share a number, and a column of zeros has 0."""
    return distinct_rows(np.vstack([np.zeros_like(table[:, 0]), table.T]))[1][1:]


def distinct_runs(items: Ints, starts: Ints, kinds: Ints) -> tuple[Ints, Ints]:
    """Number the runs items[starts[i]:starts[i + 1]], none empty; equal runs of one kind share a number."""
    sizes = np.diff(starts)
    if not len(sizes):
        return sizes, sizes
    mixed = (items.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    digests = (np.add.reduceat(mixed, starts[:-1]) >> np.uint64(1)).astype(np.int64)
    first, places = distinct_tuples([distinct(digests)[1], sizes, kinds], len(sizes))
    # Digests can collide, so each run is compared with the first of its digest, and kept apart if it differs.
    twins = first[places]
    differs = np.logical_or.reduceat(items != items[spans(starts[twins], sizes)], starts[:-1])
    return distinct(np.where(differs, np.arange(len(sizes)), twins))


def groups_of(values: Ints) -> list[Ints]:
    """The indices of each distinct value, for the values in rising order."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1)


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The indices start, start + 1 … of each span, one span after another."""
    ends = np.cumsum(sizes)
    indices: Ints = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - (ends - sizes), sizes)
    return indices


def chosen_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Where the chosen runs start once they stand alone, and the indices of their items."""
    sizes = starts[chosen + 1] - starts[chosen]
    return np.concatenate([[0], np.cumsum(sizes)]), spans(starts[chosen], sizes)


def running_totals(counts: Iterable[int]) -> Words:
    """Each in 128 bits, as a high and a low word."""
    return np.array([divmod(total, 1 << 64) for total in accumulate(counts)], np.uint64)


def starts_of(places: Ints, count: int = 0) -> Ints:
    """Where each number (at least `count`) starts once `places` is sorted, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(np.bincount(places, minlength=count))]).astype(np.int64)
