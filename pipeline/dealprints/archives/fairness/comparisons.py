"""Observed against expected counts for a set of distinct deals, each with its test."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import sqrt
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.fairness import expectations
from dealprints.archives.fairness.expectations import Distribution, T
from dealprints.archives.fairness.significance import (
    Average,
    Sample,
    average,
    binomial_test,
    chi_square_test,
    pooled,
)
from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import Condition, on_board, reads_board
from dealprints.formats.bulk import hand_points
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import percent
from dealprints.queries.answer import answer
from dealprints.queries.load import load_filter, warn_about
from dealprints.queries.question import Question

FREAKNESS = "freakness"
FREAKNESS_MEANING = (
    "Freakness measures how wild a hand's shape is: 1 for each card over four or under three in a suit, "
    "and 2 more for a void, or else 1 for a singleton. It runs from 0 (4333) to 20."
)
_PASSES = "passes"
_MOST_NAME_CHARACTERS = 200


@dataclass(frozen=True)
class Cell:
    """One outcome, or neighbouring rare ones together."""

    value: str
    observed: int
    probability: Fraction | float  # a float is an estimate


@dataclass(frozen=True)
class FairnessTest:
    name: str
    unit: str  # what is counted, in the plural
    cells: tuple[Cell, ...]
    p_value: float | None  # None where there is too little to test
    average: Average | None = None  # given where the test is of the mean
    note: str = ""
    topic: str = ""  # shared by comparisons that have the same cells and expected counts
    outcome: str = "{}"  # how a cell's value reads after the unit
    means: tuple[float, float] | None = None  # observed and expected, where the outcomes are numbers

    @property
    def size(self) -> int:
        return sum(cell.observed for cell in self.cells)

    @property
    def p_text(self) -> str:
        """The p-value for people. The approximations say nothing more exact about a tiny one."""
        if self.p_value is None:
            return ""
        return "< 0.0001" if self.p_value < 0.0001 else f"{self.p_value:#.2g}"

    def expected(self, cell: Cell) -> float:
        return float(cell.probability * self.size)

    @property
    def misfit(self) -> str:
        """Which way the counts are off, and by how much: the mean, and the cells furthest over and under."""

        def residual(cell: Cell) -> float:
            return (cell.observed - self.expected(cell)) / sqrt(max(self.expected(cell), 1e-9))

        parts = []
        if self.means and abs(self.means[0] - self.means[1]) >= 0.005:
            observed, expected = self.means
            way = "high" if observed > expected else "low"
            parts.append(f"The mean is {way}: {observed:.2f}, against {expected:.2f} expected.")
        extremes = max(self.cells, key=residual), min(self.cells, key=residual)
        for cell in self.cells[:1] if self.cells[0].value == _PASSES else extremes:
            due = self.expected(cell)
            way = "many" if cell.observed > due else "few"
            change = f" ({cell.observed / due - 1:+,.0%})" if due >= 1 else ""
            parts.append(
                f"Too {way} {self.unit} {self.outcome.format(cell.value)}: "
                f"{cell.observed:,}, against {due:,.1f} expected{change}."
            )
        return " ".join(parts)


def compare_with_fair_dealing(holdings: Holdings) -> list[FairnessTest]:
    """Every standard comparison, for holdings indexed [deal, seat, suit]."""
    lengths = np.bitwise_count(holdings)
    return [*_shapes(lengths), *_points(holdings), *_fits(lengths)]


def _shapes(lengths: NDArray[np.uint8]) -> list[FairnessTest]:
    wide = lengths.astype(np.uint16)
    by_code = _counted((wide[..., 0] * 14 + wide[..., 1]) * 14 + wide[..., 2])
    patterns: Counter[Shape] = Counter()
    longest: Counter[int] = Counter()
    freakness: Counter[int] = Counter()
    for shape in all_shapes():
        if hands := by_code.get((shape.spades * 14 + shape.hearts) * 14 + shape.diamonds):
            patterns[shape.pattern] += hands
            longest[max(shape)] += hands
            freakness[shape.freakness] += hands
    pairs = 12 * len(lengths)
    by_pattern, by_longest, by_freakness = _shape_distributions()
    return [
        _compare("hand patterns", "hands", patterns, by_pattern, pairs, _pattern_label, outcome="are {}"),
        _compare("longest suit", "hands", longest, by_longest, pairs, outcome="have a longest suit of {}"),
        _compare_freakness(freakness, by_freakness, pairs),
    ]


@cache
def _shape_distributions() -> tuple[Distribution[Shape], Distribution[int], Distribution[int]]:
    fair = expectations.patterns()
    commonest_first = dict(sorted(fair.single.items(), key=lambda item: -item[1]))
    return Distribution(commonest_first, fair.joint), fair.by(max), fair.by(lambda shape: shape.freakness)


def _compare_freakness(observed: Mapping[int, int], fair: Distribution[int], pairs: int) -> FairnessTest:
    """Flat or wild dealing moves the mean, and a test of that alone needs far fewer deals to see it."""
    comparison = _compare(FREAKNESS, "hands", observed, fair, pairs, outcome="have freakness {}")
    if comparison.p_value is None:
        return comparison
    mean = average(_sample(observed, fair, pairs), list(fair.single))
    note = (
        f"{FREAKNESS_MEANING} "
        f"The test is of its mean: {mean.observed:.3f}, against {mean.expected:.3f} expected."
    )
    return replace(comparison, p_value=mean.p_value, average=mean, note=note)


def _points(holdings: Holdings) -> list[FairnessTest]:
    points = hand_points(holdings)
    seats = [
        _compare(
            f"points, {seat.name.title()}",
            "deals",
            _counted(points[:, seat]),
            expectations.points(13),
            outcome="give {} points",
        )
        for seat in Seat
    ]
    together = _counted(points[:, Seat.NORTH] + points[:, Seat.SOUTH])
    side = _compare(
        "points, North-South", "deals", together, expectations.points(26), outcome="give {} points"
    )
    seats = [replace(each, topic="points by seat") for each in seats]
    return [*seats, replace(side, note="East-West hold the rest of the 40, so this tests them too.")]


def _fits(lengths: NDArray[np.uint8]) -> list[FairnessTest]:
    fits = lengths[:, :2] + lengths[:, 2:]  # [deal, side, suit]
    longer_defender = np.maximum(lengths[:, :2], lengths[:, 2:])[:, ::-1]
    best = _counted(fits.max(axis=2))
    found = [
        _compare(
            "best fit",
            "sides",
            best,
            expectations.best_fits(),
            2 * len(lengths),
            outcome="have a best fit of {}",
        )
    ]
    for fit, word in ((8, "eight"), (9, "nine")):
        held = fits == fit
        pairs = sum(count * (count - 1) * sides for count, sides in _counted(held.sum(axis=2)).items())
        observed, fair = _counted(longer_defender[held]), expectations.breaks(fit)
        found.append(
            _compare(
                f"{word}-card breaks",
                "fits",
                observed,
                fair,
                pairs,
                _break_label(13 - fit),
                outcome="break {}",
            )
        )
    return found


def _counted(values: NDArray[np.integer[Any]]) -> dict[int, int]:
    return dict(enumerate(np.bincount(values.ravel()).tolist()))


def _range_label(values: Sequence[Any]) -> str:
    return str(values[0]) if len(values) == 1 else f"{values[0]} to {values[-1]}"


def _pattern_label(patterns: Sequence[Shape]) -> str:
    if len(patterns) > 3:
        return f"{patterns[0]} and {len(patterns) - 1} rarer"
    return " or ".join(map(str, patterns))


def _break_label(missing: int) -> Callable[[Sequence[int]], str]:
    return lambda longer: " or ".join(f"{length}-{missing - length}" for length in longer)


def _compare(
    name: str,
    unit: str,
    observed: Mapping[T, int],
    fair: Distribution[T],
    pairs: int = 0,
    label: Callable[[Sequence[T]], str] = _range_label,
    *,
    outcome: str,
) -> FairnessTest:
    sample, outcomes = _sample(observed, fair, pairs), list(fair.single)
    runs = pooled(sample.expected.tolist())
    cells = tuple(
        Cell(label(run), sum(observed.get(each, 0) for each in run), sum(fair.single[each] for each in run))
        for run in (outcomes[run.start : run.stop] for run in runs)
    )
    if len(runs) < 2:
        return FairnessTest(name, unit, cells, None)
    means = None
    if label is _range_label:
        values = np.array(outcomes, np.float64)
        means = float(np.average(values, weights=sample.observed)), float(values @ sample.single)
    return FairnessTest(name, unit, cells, chi_square_test(sample, runs), outcome=outcome, means=means)


def _sample(observed: Mapping[T, int], fair: Distribution[T], pairs: int) -> Sample:
    counts = np.array([observed.get(outcome, 0) for outcome in fair.single], dtype=np.int64)
    return Sample(counts, np.array(list(fair.single.values()), dtype=np.float64), fair.joint_matrix, pairs)


class FilterCheck:
    def __init__(self, filter: PathLike, system: PathLike) -> None:
        loaded = load_filter(filter, system=system)
        warn_about(loaded)
        self._name = " ".join(["filter", *os.fspath(filter or "").split()])[:_MOST_NAME_CHARACTERS]
        self._condition = loaded.condition
        self.needs_board = reads_board(loaded.condition)

    def compare(self, holdings: Holdings, boards: pl.DataFrame | None) -> FairnessTest:
        """Where chances differ by board the count spreads less than a binomial one, so the test is safe."""
        passed, tried = 0, Counter[Condition]()
        for condition, deals in self._by_board(holdings, boards):
            passed += int(np.count_nonzero(passing(condition, deals)))
            tried[condition] += len(deals)
        total = len(holdings)
        odds = [(deals, answer(Question(condition))) for condition, deals in tried.items()]
        chance = sum(deals * each.probability for deals, each in odds) / total
        low = float(sum(deals * each.low for deals, each in odds) / total)
        high = float(sum(deals * each.high for deals, each in odds) / total)
        note = ""
        if not all(each.exact for _, each in odds):
            note = f"The odds are an estimate, {percent(low)} to {percent(high)}; the test allows for that."
        # Doubling a 95% interval makes it miss far less often than the audit may err.
        p_value = binomial_test(passed, total, max(2 * low - chance, 0), min(2 * high - chance, 1))
        cells = Cell(_PASSES, passed, chance), Cell("fails", total - passed, 1 - chance)
        return FairnessTest(self._name, "deals", cells, p_value, note=note, outcome="pass")

    def _by_board(
        self, holdings: Holdings, boards: pl.DataFrame | None
    ) -> Iterator[tuple[Condition, Holdings]]:
        if boards is None or not self.needs_board:
            yield self._condition, holdings
            return
        groups = boards.with_row_index("row").group_by("dealer", "vulnerable", maintain_order=True)
        for (dealer, vulnerable), group in groups:
            seat = Seat.parse(dealer) if dealer else None
            side = Vulnerability.parse(vulnerable) if vulnerable else None
            yield on_board(self._condition, seat, side), holdings[group["row"].to_numpy()]
