"""The answer to "how often?", and its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from dealprints.conditions.tree import Label
from dealprints.plumbing.rows import Columns
from dealprints.plumbing.text import counted, one_in, percent

if TYPE_CHECKING:
    import polars as pl

COLUMNS: Columns = {
    "deals": "count",
    "total": "count",
    "probability": "share",
    "exact": "text",
    "low": "share",
    "high": "share",
}


class Mean(NamedTuple):
    """Exact if the value is a Fraction. What too few deals leave unknown is None."""

    value: Fraction | float | None = None
    sd: float | None = None
    low: float | None = None  # of the 95% interval
    high: float | None = None


@dataclass(frozen=True, repr=False)
class Odds:
    """How often deals pass a filter.

    Where they are counted, `deals` of the `total` that meet the givens pass, and `probability`, `low` and
    `high` are all that Fraction. Otherwise `deals` is None, `probability` is an estimate, and `low` and
    `high` bound its 95% interval; `total` is None too if the givens could not be counted. `exact` says
    that nothing here, a mean included, is estimated.
    """

    deals: int | None
    total: int | None
    probability: Fraction | float
    exact: bool
    low: Fraction | float
    high: Fraction | float
    _by: tuple[str, ...] = field(default=(), kw_only=True)
    _rows: tuple[tuple[tuple[Label | None, ...], Odds], ...] = field(default=(), kw_only=True)
    _means: tuple[tuple[str, Mean], ...] = field(default=(), kw_only=True)
    _estimated_means: frozenset[str] = field(default=frozenset(), kw_only=True)
    _surveyed: int = field(default=0, kw_only=True)  # deals, for double-dummy results or for means
    _stopped: bool = field(default=False, kw_only=True)  # by Ctrl-C

    @property
    def mean(self) -> Mapping[str, Fraction | float | None]:
        """The mean of each `mean` expression among the passing deals: a Fraction where it is exact."""
        return {text: mean.value for text, mean in self._means}

    @property
    def sd(self) -> Mapping[str, float | None]:
        """The standard deviation of each `mean` expression."""
        return {text: mean.sd for text, mean in self._means}

    def to_frame(self) -> pl.DataFrame:
        """A row for each value of the `by` expressions, in columns named as they were typed; or one row."""
        import polars as pl

        rows = list(rows_of(self))
        columns = {name: [row[name] for row in rows] for name in columns_of(self)}
        for name in ("deals", "total"):
            columns[name] = [None if count is None else Decimal(count) for count in columns[name]]
        count, share = pl.Decimal(29, 0), pl.Float64()
        types = dict(zip(COLUMNS, (count, count, share, pl.Boolean(), share, share), strict=True))
        return pl.DataFrame(columns, schema_overrides=types | dict.fromkeys(mean_columns(self), share))

    def __str__(self) -> str:
        return in_words(self)

    def __repr__(self) -> str:
        return f"<Odds {self}>"

    def _repr_html_(self) -> str:
        from html import escape

        table = self.to_frame()._repr_html_() if self._by or self._means else ""
        return f"<p>{escape(str(self))}</p>{table}"


def in_words(odds: Odds, as_percent: Callable[[Fraction | float], str] = percent) -> str:
    share = f"{as_percent(odds.probability)}, {one_in(odds.probability)}"
    if odds.deals is not None:
        return f"{share}: {counted(odds.deals, 'deal')}, exactly"
    low, high = as_percent(odds.low), as_percent(odds.high)
    if low == high:
        low, high = (f"{100 * float(end):#.5g}%" for end in (odds.low, odds.high))
    interval = f"its 95% interval is {low} to {high}"
    if odds.probability in (0, 1):
        return f"{'every' if odds.probability else 'no'} deal passed in an estimate; {interval}"
    return f"about {share}: an estimate; {interval}"


def grouped_by(odds: Odds) -> tuple[str, ...]:
    return odds._by


def labelled_rows(odds: Odds) -> tuple[tuple[tuple[Label | None, ...], Odds], ...]:
    """The values of each row's `by` expressions, and its own odds and means."""
    return odds._rows if odds._by else (((), odds),)


def means_of(odds: Odds) -> tuple[tuple[str, Mean], ...]:
    return odds._means


def surveyed(odds: Odds) -> int:
    return odds._surveyed


def was_stopped(odds: Odds) -> bool:
    return odds._stopped


def mean_columns(odds: Odds) -> tuple[str, ...]:
    return tuple(f"{figure}({text})" for text, _ in odds._means for figure in _figures(odds, text))


def _figures(odds: Odds, text: str) -> tuple[str, ...]:
    return ("mean", "sd", "low", "high") if text in odds._estimated_means else ("mean", "sd")


def columns_of(odds: Odds) -> Columns:
    return {**dict.fromkeys(odds._by, "label"), **COLUMNS, **dict.fromkeys(mean_columns(odds), "number")}


def rows_of(odds: Odds) -> Iterator[dict[str, Any]]:
    columns = columns_of(odds)
    figures: dict[int, tuple[Any, ...]] = {}  # by identity, since rows with equal counts are one object
    for labels, row in labelled_rows(odds):
        if id(row) not in figures:
            means = (figure for text, mean in row._means for figure in mean[: len(_figures(odds, text))])
            figures[id(row)] = _plain(
                (row.deals, row.total, row.probability, row.exact, row.low, row.high, *means)
            )
        yield dict(zip(columns, _plain(labels) + figures[id(row)], strict=True))


def _plain(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if Fraction not in map(type, values):
        return values
    return tuple(float(each) if type(each) is Fraction else each for each in values)
