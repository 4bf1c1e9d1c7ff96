"""Shares and means, with 95% intervals, from deals that come in clusters: the images of one solved deal.

The images of a deal are far from independent, so the cluster is the unit. Each figure is a ratio of two sums
over clusters, with the usual variance of a ratio estimator (Cochran, Sampling Techniques, 1977). A deal that
stands alone is a cluster of one, and then the intervals are Wilson's and Student's.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealprints.counting.arrays import Floats, Ints, distinct_tuples
from dealprints.sampling.estimate import Z_95, Interval, wilson

_FEW_HITS = 3.5
_ROUNDING = 1e-12  # of a sum of squares


@dataclass(frozen=True)
class Sums:
    """Sums over clusters, each of which has a count of deals and their total value. They add up."""

    samples: int = 0  # clusters that have any deals
    count: float = 0
    total: float = 0
    count_by_count: float = 0
    count_by_total: float = 0
    total_by_total: float = 0
    squares: float = 0  # of the deals' own values

    @classmethod
    def of(cls, counts: ArrayLike, totals: ArrayLike, squares: ArrayLike = 0) -> Sums:
        """From an entry for each cluster."""
        counts = np.asarray(counts)
        return sums_by_row(np.zeros(len(counts), np.intp), 1, counts, totals, squares)[0]

    @classmethod
    def by_deal(cls, sources: Ints, values: NDArray[Any], weights: NDArray[Any] | None = None) -> Sums:
        """From an entry for each image: the solved deal that it is an image of, and its value."""
        return Clusters(sources, np.zeros(len(sources), np.intp), 1, weights).sums(values)[0]

    def __add__(self, other: Sums) -> Sums:
        return Sums(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def value(self) -> float:
        return self.total / self.count

    @property
    def sd(self) -> float | None:
        """Of the deals' values. One cluster cannot show it."""
        if self.samples < 2:
            return None
        spread = _less(self.squares, self.total * self.value) / self.count
        return sqrt(spread * self.samples / (self.samples - 1))

    def share(self) -> Interval:
        """Of a yes or no: Wilson's interval, for as many independent deals as would be as precise."""
        share, size = self.value, self._clusters
        if 0 < share < 1:  # else nothing shows how far a deal's images agree, so take it that they all do
            size = 1 / max(self._variance / (share * (1 - share)), 1 / size**2)
        ends = wilson(share * size, size)
        return Interval(share, _low_end(ends.low, share, size), 1 - _low_end(1 - ends.high, 1 - share, size))

    def mean(self, least: float | None = None, most: float | None = None) -> Interval:
        """With Student's interval, which has no width if all the deals agree; or for values in bounds.

        Swings are rare and large, and the usual interval is far too narrow for a sample that misses them. So
        with bounds each end is the normal one for the sample with one more cluster, the worst for that end.
        Where no swing was seen, this is the rule of three.
        """
        if least is None or most is None:
            from scipy.special import stdtrit

            error = max(self._error, (self.sd or 0) / self._clusters)
            reach = float(stdtrit(max(self._clusters - 1, 1), 0.975)) * error
            return Interval(self.value, self.value - reach, self.value + reach)
        size = self.count / self._clusters
        low, high = (self + Sums.of([size], [size * extreme]) for extreme in (least, most))
        ends = max(low.value - Z_95 * low._error, least), min(high.value + Z_95 * high._error, most)
        return Interval(self.value, *map(float, ends))

    @property
    def _clusters(self) -> float:
        """Kish's effective number. A few may agree by luck, so no error is less than one of them can make."""
        return self.count**2 / self.count_by_count

    @property
    def _variance(self) -> float:
        squares = self.total_by_total + self.value**2 * self.count_by_count
        return _less(squares, 2 * self.value * self.count_by_total) / self.count**2

    @property
    def _error(self) -> float:
        return sqrt(self._variance * self.samples / max(self.samples - 1, 1))


def _low_end(wilsons: float, share: float, size: float) -> float:
    """After a lucky hit or two Wilson's is too high, so there it is Poisson's."""
    if not 0 < share * size < _FEW_HITS:
        return wilsons
    from scipy.special import gammaincinv

    return min(wilsons, float(gammaincinv(share * size, 0.025)) / size)


def _less(squares: float, part: float) -> float:
    return squares - part if squares - part > _ROUNDING * squares else 0.0


def sums_by_row(
    rows: Ints, size: int, counts: ArrayLike, totals: ArrayLike, squares: ArrayLike
) -> list[Sums]:
    """For each of so many rows, from an entry for each cluster in each row."""
    count, total, square = (
        np.broadcast_to(each, len(rows)).astype(float) for each in (counts, totals, squares)
    )
    parts = count, total, count * count, count * total, total * total, square
    columns = [
        np.bincount(rows[count > 0], minlength=size),
        *(np.bincount(rows, each, size) for each in parts),
    ]
    return list(map(Sums, *(column.tolist() for column in columns)))


class Clusters:
    """A batch of deals, each in one of `size` rows. All the images of a solved deal must be in one batch."""

    def __init__(self, sources: Ints, rows: Ints, size: int, weights: NDArray[Any] | None) -> None:
        first = sources.min() if len(sources) else 0
        firsts, self._places = distinct_tuples([rows, sources - first], len(rows))
        self.sources, self.rows, self._size = sources[firsts], rows[firsts], size
        self._weights = np.ones(len(rows)) if weights is None else weights
        self.counts = self._added(self._weights)

    def sums(self, values: NDArray[Any], among: NDArray[np.bool_] | None = None) -> list[Sums]:
        """For each row, of the values of all its deals or of some."""
        weights = self._weights if among is None else self._weights * among
        counts, weighted = self.counts if among is None else self._added(weights), weights * values
        return sums_by_row(
            self.rows, self._size, counts, self._added(weighted), self._added(weighted * values)
        )

    def _added(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self._places, values, len(self.rows)).astype(float)
