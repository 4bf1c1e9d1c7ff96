"""The deals that `compare` and `lead` solve, and the estimates that they draw from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import BoardIn, Filter, contents
from dealprints.counting.limits import MAX_TRIES
from dealprints.dealing.boards import place_order
from dealprints.dealing.cycle import GaveUp
from dealprints.double_dummy.dds import load_solver
from dealprints.double_dummy.solver import Advance, Interrupted
from dealprints.formats.bulk import Boards
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.queries.load import load_filter
from dealprints.queries.request import as_list
from dealprints.sampling.estimate import Z_95, Interval, wilson

if TYPE_CHECKING:
    import polars as pl

_VULNERABLE = ("nobody", "North-South", "East-West", "both sides")


class Sample:
    """The boards that `deal` gives for the same arguments.

    Unless `vul` or the filter speaks of vulnerability, nobody is vulnerable. `stop` is what ended the work
    early, if anything did: Ctrl-C, or a filter too rare to go on dealing.
    """

    def __init__(
        self,
        filter: Filter | PathLike | None,
        count: int,
        seed: int | None,
        preset: str | Iterable[str],
        system: PathLike,
        dealer: Seat | str | None,
        vul: Vulnerability | str | None,
    ) -> None:
        load_solver()
        loaded = load_filter(filter, system=system)
        tests = (part for part in contents(loaded.condition) if isinstance(part, BoardIn))
        if vul is None and loaded.vulnerable is None and not any(test.vulnerabilities for test in tests):
            vul = Vulnerability.NONE
        self.order = place_order(loaded, count, seed, as_list(preset), system, dealer, vul, None, MAX_TRIES)
        self.stop: BaseException | None = None
        self._vulnerabilities: set[int] = set()
        self._advance: Advance = None

    def first(self, count: int) -> Boards:
        return next(replace(self.order, count=count).batches())

    @contextmanager
    def batches(self, results: list[Any]) -> Iterator[Iterator[Boards]]:
        """Work that is stopped once it has some `results` ends quietly."""

        def each() -> Iterator[Boards]:
            for boards in self.order.batches():
                yield boards
                if self.stop:
                    raise self.stop

        try:
            with progress("Solving", self.order.count) as self._advance:
                yield each()
        except (KeyboardInterrupt, GaveUp) as stop:
            if not any(map(len, results)):
                raise
            self.stop = stop

    def solved(self, boards: Boards, solve: Callable[[Advance], NDArray[Any]]) -> NDArray[Any]:
        """The solver's answers, which after Ctrl-C cover only the first boards."""
        try:
            answers = solve(self._advance)
        except Interrupted as stop:
            answers, self.stop = stop.solved, KeyboardInterrupt()
        self._vulnerabilities.update(boards.vulnerabilities[: len(answers)].tolist())
        return answers

    def described(self, deals: int) -> str:
        vulnerable = " or ".join(_VULNERABLE[each] for each in sorted(self._vulnerabilities))
        count = f"{deals:,} of " * (deals < self.order.count) + counted(self.order.count, "deal")
        return f"Estimates from {count} played double dummy, with {vulnerable} vulnerable"


def share(hits: NDArray[np.bool_]) -> Interval:
    return wilson(int(hits.sum()), len(hits))


def mean(values: NDArray[Any], possible: NDArray[Any] | Sequence[NDArray[Any]]) -> Interval:
    """The mean with a 95% interval, for values that lie within the range of those that are `possible`.

    Swings are rare and large, and the usual interval is far too narrow for a sample that misses them. So
    each end is the normal one for the sample with one more deal, the worst for that end. Where no swing was
    seen, this is the rule of three.
    """
    least, most = float(np.min(possible)), float(np.max(possible))

    def end(extreme: float, sign: int) -> float:
        more = np.append(values, extreme)
        return float(np.clip(more.mean() + sign * Z_95 * more.std(ddof=1) / sqrt(len(more)), least, most))

    return Interval(float(values.mean()), end(least, -1), end(most, 1))


def row_of(name: str, label: str, figures: Mapping[str, Interval | None]) -> dict[str, Any]:
    """Each figure as three columns: `imps`, `imps_low` and `imps_high`."""
    row: dict[str, Any] = {name: label}
    for figure, interval in figures.items():
        for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
            row[figure + suffix] = interval and getattr(interval, part)
    return row


@dataclass(frozen=True, repr=False)
class Comparison:
    """Contracts or leads, tried on the same `deals` from one `seed`. `verdict` says which is best."""

    deals: int
    seed: int
    verdict: str
    _rows: tuple[dict[str, Any], ...] = field(kw_only=True)

    def to_frame(self) -> pl.DataFrame:
        """A row for each contract or card. A figure's 95% interval is in its `_low` and `_high` columns."""
        import polars as pl

        label, *figures = self._rows[0]
        return pl.DataFrame(self._rows, schema={label: pl.String, **dict.fromkeys(figures, pl.Float64)})

    def __str__(self) -> str:
        return self.verdict

    def __repr__(self) -> str:
        return f"<Comparison: {' '.join(self.verdict.splitlines())}>"

    def _repr_html_(self) -> str:
        from html import escape

        lines = "<br>".join(map(escape, self.verdict.splitlines()))
        return f"{self.to_frame()._repr_html_()}<p>{lines}</p>"


def rows_of(comparison: Comparison) -> tuple[dict[str, Any], ...]:
    return comparison._rows
