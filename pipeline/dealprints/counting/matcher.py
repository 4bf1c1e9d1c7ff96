"""Matches the layouts of the minors to each cell of the majors, with matrix products."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dealprints.counting import kernels
from dealprints.counting.arrays import Flags, Floats, Ints, distinct, distinct_rows
from dealprints.counting.cells import Layer
from dealprints.counting.limits import TOO_MANY, Limits, check

_CACHED_CELLS = 12_000_000
PRODUCTS_A_STEP = 14
_STEPS_A_CALL = 25_000
_WORTH_MERGING = 2_000  # cells of a half
_FEW_LABELS = 8  # which are then matched one by one


@dataclass(frozen=True)
class _Merged:
    """A matrix of zeros and ones without its repeated rows and columns. One of zeros has the place -1."""

    rows: Ints
    columns: Ints
    matrix: Floats

    @classmethod
    def of(cls, passes: Flags) -> "_Merged":
        places = []
        for _ in range(2):
            example, numbers = distinct_rows(np.vstack([np.zeros(passes.shape[1], np.bool_), passes]))
            places.append(numbers[1:] - 1)
            passes = passes[example[1:] - 1].T
        return cls(places[0], places[1], passes.astype(np.float64))


class Matcher:
    """For each cell of the majors, totals the layouts of the minors that pass with it.

    The outer layer leads from a verdict to some *middle* states, and the inner one from each to labels.

    With several labels, the inner cells of the minors are cut into runs such that one cell of the majors
    has one label with a whole run. The products then cost no more than they do for a single label.
    """

    def __init__(self, outer: Layer, inner: Layer, verdicts: Ints, grouped: bool, limits: Limits) -> None:
        self.outer, self.inner = outer, inner
        self.major_cells = outer.joint.shape[0] * inner.joint.shape[0]
        self.minor_cells = outer.joint.shape[1] * inner.joint.shape[1]
        self._middles: dict[int, list[int]] = {
            verdict: [
                state for state in distinct(outer.after[verdict])[0].tolist() if inner.after[state].any()
            ]
            for verdict in verdicts.tolist()
        }
        states = sorted({state for middles in self._middles.values() for state in middles})
        check((40 if grouped else 3) * len(states) * inner.joint.size, limits.steps, TOO_MANY)
        self._run_ends = {state: self._runs(state) if grouped else [inner.joint.shape[1]] for state in states}
        room = max(1, _CACHED_CELLS // inner.joint.size)
        self._all_cached = len(states) <= room
        self._inner_matrices = lru_cache(room)(self._make_inner_matrices)
        self._merges = self.minor_cells > _WORTH_MERGING and inner.after.max() <= _FEW_LABELS
        self._merged_inner = lru_cache(room)(
            lambda state, label: _Merged.of((inner.after[state] == label)[inner.joint])
        )
        self._merged_outer = lru_cache(max(1, _CACHED_CELLS // outer.joint.size))(
            lambda verdict, state: _Merged.of((outer.after[verdict] == state)[outer.joint])
        )

    def matches(self, verdict: int, layouts: Floats) -> Iterator[tuple[Floats, Ints]]:
        """Parts of the matching layouts, each with its labels by inner cell of the majors.

        Both tables are by [outer cell, bundle, inner cell]: `layouts` of the minors, the parts of the majors.
        """
        outer_cells, bundles, inner_cells = layouts.shape
        if self._merges:
            for label in self._labels(self._middles[verdict]):
                labels = np.full(len(self.inner.joint), label, np.int32)
                yield self._merged_matches(verdict, label, layouts), labels
            return
        for state in self._middles[verdict]:
            leads_there = (self.outer.after[verdict] == state).astype(np.float64)[self.outer.joint]
            halfway = layouts
            if leads_there.size > 1:
                halfway = leads_there @ layouts.reshape(outer_cells, -1)
            halfway = halfway.reshape(-1, inner_cells)
            for run, passes, labels in self._inner_matrices(state):
                yield (halfway[:, run] @ passes).reshape(len(leads_there), bundles, -1), labels

    def steps(self, verdict: int, calls: int, bundles: int, links: int) -> int:
        """The cost of matching and totalling so many bundles and links of a verdict."""
        outer_majors, outer_minors = self.outer.joint.shape
        inner_majors, inner_minors = self.inner.joint.shape
        products = outer_majors * inner_minors * (outer_minors + inner_majors)
        products //= 3 if self._merges else 1  # merging has spared more than that wherever it was measured
        matrices = 2 * self.outer.joint.size + self.inner.joint.size * (1 if self._all_cached else 6)
        steps = bundles * self.minor_cells
        for state in self._middles[verdict]:
            steps += calls * matrices + bundles * products // PRODUCTS_A_STEP
            runs = len(self._run_ends[state])  # with many, labels change at nearly every cell, which is slow
            runs = min(runs, len(self._labels([state]))) if self._merges and runs > 1 else runs
            each_run = calls * _STEPS_A_CALL + (bundles + links) * self.major_cells
            steps += runs * (3 if runs > 64 else 1) * each_run
        return int(steps)

    def _labels(self, states: list[int]) -> list[int]:
        return [label for label in distinct(self.inner.after[states])[0].tolist() if label]

    def _merged_matches(self, verdict: int, label: int, layouts: Floats) -> Floats:
        """One state tells few of the cells apart, so those that it treats alike are multiplied once."""
        bundles = layouts.shape[1]
        matches = np.zeros((len(self.outer.joint), bundles, len(self.inner.joint)))
        for state in self._middles[verdict]:
            outer, inner = self._merged_outer(verdict, state), self._merged_inner(state, label)
            if not inner.matrix.size:
                continue
            merged = np.zeros((outer.matrix.shape[1], bundles, inner.matrix.shape[1]))
            kernels.merge_cells(layouts, outer.columns, inner.columns, merged)
            halfway = outer.matrix @ merged.reshape(len(merged), -1)
            matched = halfway.reshape(-1, merged.shape[2]) @ inner.matrix.T
            kernels.spread_cells(matched.reshape(len(halfway), bundles, -1), outer.rows, inner.rows, matches)
        return matches

    def _runs(self, state: int) -> list[int]:
        ends = np.empty(self.inner.joint.shape[1], np.int64)
        runs: list[int] = ends[: kernels.find_runs(self.inner.joint, self.inner.after[state], ends)].tolist()
        return runs

    def _make_inner_matrices(self, state: int) -> list[tuple[slice, Floats, Ints]]:
        labels = self.inner.after[state][self.inner.joint]
        runs = map(slice, [0, *self._run_ends[state]], self._run_ends[state])
        return [(run, (labels[:, run] > 0).T.astype(np.float64), labels[:, run].max(axis=1)) for run in runs]
