"""The answer to "how often?"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dealprints.text import one_in, percent

if TYPE_CHECKING:
    import polars as pl

COLUMNS = ("deals", "total", "probability", "exact", "low", "high")

Label = str | bool | int | Fraction


@dataclass(frozen=True, repr=False)
class Odds:
    """How often deals pass a filter.

    When `exact`, `deals` of the `total` that meet the givens pass, and `probability`, `low` and `high` are
    all that Fraction. Otherwise `deals` is None, `probability` is an estimate, and `low` and `high` bound
    its 95% interval; `total` is None too if the givens could not be counted.
    """

    deals: int | None
    total: int | None
    probability: Fraction | float
    exact: bool
    low: Fraction | float
    high: Fraction | float
    _by: tuple[str, ...] = field(default=(), kw_only=True)
    _rows: tuple[tuple[tuple[Label, ...], Odds], ...] = field(default=(), kw_only=True)

    def to_frame(self) -> pl.DataFrame:
        """A row for each value of the `by` expressions, in columns named as they were typed; or one row."""
        import polars as pl

        rows = list(rows_of(self))
        columns = {name: [row[name] for row in rows] for name in columns_of(self)}
        for name in ("deals", "total"):
            columns[name] = [None if count is None else Decimal(count) for count in columns[name]]
        count, share = pl.Decimal(29, 0), pl.Float64()
        types = dict(zip(COLUMNS, (count, count, share, pl.Boolean(), share, share), strict=True))
        return pl.DataFrame(columns, schema_overrides=types)

    def __str__(self) -> str:
        if self.exact:
            return f"{percent(self.probability)}, {one_in(self.probability)}: {self.deals:,} deals, exactly"
        low, high = percent(self.low), percent(self.high)
        if low == high:
            low, high = (f"{100 * float(end):#.5g}%" for end in (self.low, self.high))
        interval = f"its 95% interval is {low} to {high}"
        if self.probability in (0, 1):
            return f"{'every' if self.probability else 'no'} deal passed in an estimate; {interval}"
        return f"about {percent(self.probability)}, {one_in(self.probability)}: an estimate; {interval}"

    def __repr__(self) -> str:
        return f"<Odds {self}>"

    def _repr_html_(self) -> str:
        from html import escape

        return f"<p>{escape(str(self))}</p>{self.to_frame()._repr_html_() if self._by else ''}"


def grouped_by(odds: Odds) -> tuple[str, ...]:
    return odds._by


def columns_of(odds: Odds) -> tuple[str, ...]:
    return (*odds._by, *COLUMNS)


def rows_of(odds: Odds) -> Iterator[dict[str, Any]]:
    columns = columns_of(odds)
    for labels, row in odds._rows if odds._by else (((), odds),):
        values = (float(label) if type(label) is Fraction else label for label in labels)
        figures = row.deals, row.total, float(row.probability), row.exact, float(row.low), float(row.high)
        yield dict(zip(columns, (*values, *figures), strict=True))
