"""For each cell of the majors, adds up the layouts of the minors that pass with it, by matrix products."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from dealprints.counting import kernels
from dealprints.counting.arrays import Floats, Ints, distinct
from dealprints.counting.layers import Layer
from dealprints.counting.limits import TOO_MANY, Limits, check

_CACHED_CELLS = 12_000_000
PRODUCTS_A_STEP = 14
_STEPS_A_CALL = 25_000


class Matcher:
    """From a verdict, the outer layer leads to some *middle* states, and from each the inner one to labels.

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

    def matches(self, verdict: int, layouts: Floats) -> Iterator[tuple[Floats, Ints]]:
        """Parts of the matching layouts, each with its labels by inner cell of the majors.

        Both tables are by [outer cell, bundle, inner cell]: `layouts` of the minors, the parts of the majors.
        """
        outer_cells, bundles, inner_cells = layouts.shape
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
        (outer_majors, outer_minors), (inner_majors, inner_minors) = (
            self.outer.joint.shape,
            self.inner.joint.shape,
        )
        products = outer_majors * inner_minors * (outer_minors + inner_majors)
        matrices = 2 * self.outer.joint.size + self.inner.joint.size * (1 if self._all_cached else 6)
        steps = bundles * self.minor_cells
        for state in self._middles[verdict]:
            steps += calls * matrices + bundles * products // PRODUCTS_A_STEP
            runs = len(self._run_ends[state])  # with many, labels change at nearly every cell, which is slow
            steps += (
                runs
                * (3 if runs > 64 else 1)
                * (calls * _STEPS_A_CALL + (bundles + links) * self.major_cells)
            )
        return int(steps)

    def _runs(self, state: int) -> list[int]:
        ends = np.empty(self.inner.joint.shape[1], np.int64)
        runs: list[int] = ends[: kernels.find_runs(self.inner.joint, self.inner.after[state], ends)].tolist()
        return runs

    def _make_inner_matrices(self, state: int) -> list[tuple[slice, Floats, Ints]]:
        labels = self.inner.after[state][self.inner.joint]
        runs = map(slice, [0, *self._run_ends[state]], self._run_ends[state])
        return [(run, (labels[:, run] > 0).T.astype(np.float64), labels[:, run].max(axis=1)) for run in runs]
