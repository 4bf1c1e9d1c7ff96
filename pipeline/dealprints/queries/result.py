"""The answer to "how often?", and its rows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from dealprints.cards.counts import total_deals
from dealprints.conditions.tree import Label
from dealprints.plumbing.rows import Columns, as_cell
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
_SAMPLES = ("samples",)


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
    that nothing here, a mean included, is estimated. Where the dealer or the vulnerability matters, the
    counts are those of an average board.

    `samples` is the number of deals that double-dummy results or sampled means rest on, and `from_library`
    says that those were solved beforehand. `question` is what was asked, in plain words.
    """

    deals: int | None
    total: int | None
    probability: Fraction | float
    exact: bool
    low: Fraction | float
    high: Fraction | float
    samples: int | None = field(default=None, kw_only=True)
    from_library: bool = field(default=False, kw_only=True)
    question: str = field(default="", kw_only=True, compare=False)
    _by: tuple[str, ...] = field(default=(), kw_only=True)
    _rows: tuple[tuple[tuple[Label | None, ...], Odds], ...] = field(default=(), kw_only=True)
    _means: tuple[tuple[str, Mean], ...] = field(default=(), kw_only=True)
    _estimated_means: frozenset[str] = field(default=frozenset(), kw_only=True)
    _boards: int = field(default=1, kw_only=True)  # that the counts are of, if their mean is not whole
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
        count, share = pl.Decimal(29 if self._boards == 1 else 30, 0), pl.Float64()
        types = dict(zip(COLUMNS, (count, count, share, pl.Boolean(), share, share), strict=True))
        types |= dict.fromkeys(mean_columns(self), share) | dict.fromkeys(_samples(self), pl.Int64())
        return pl.DataFrame(columns, schema_overrides=types)

    def __str__(self) -> str:
        return f"{self.question}\n{in_words(self)}".lstrip()

    def __repr__(self) -> str:
        return f"<Odds {in_words(self)}>"

    def _repr_html_(self) -> str:
        from html import escape

        table = self.to_frame()._repr_html_() if self._by or self._means else ""
        return f"<p>{escape(self.question)}</p><p>{escape(in_words(self))}</p>{table}"


def in_words(odds: Odds, as_percent: Callable[[Fraction | float], str] = percent) -> str:
    share = f"{as_percent(odds.probability)}, {one_in(odds.probability)}"
    if odds.deals is not None:
        return f"{share}: {counted(odds.deals, 'deal')}{_on_boards(odds)}, exactly"
    low, high = as_percent(odds.low), as_percent(odds.high)
    if low == high:
        low, high = (f"{100 * float(end):#.5g}%" for end in (odds.low, odds.high))
    interval = f"its 95% interval is {low} to {high}"
    if odds.probability in (0, 1):
        return f"{'every' if odds.probability else 'no'} deal passed in an estimate; {interval}"
    return f"about {share}: an estimate; {interval}"


def _on_boards(odds: Odds) -> str:
    return f" on {odds._boards} boards" * (odds._boards > 1)


def basis(odds: Odds) -> Iterator[str]:
    """What the figures rest on, a sentence at a time."""
    if odds.samples is not None:
        yield f"Estimated from {sample_in_words(odds.samples, odds.from_library)}."
    if odds.total and odds.total != total_deals() * odds._boards:
        meet = "meet" if odds.total > 1 else "meets"
        yield f"Among the {counted(odds.total, 'deal')}{_on_boards(odds)} that {meet} the givens."


def sample_in_words(deals: int, from_library: bool) -> str:
    return (
        f"the images of {deals:,} solved deals in the library" if from_library else counted(deals, "new deal")
    )


def column_names(texts: Iterable[str], taken: Collection[str]) -> tuple[str, ...]:
    """Each is named as it was typed, unless a script gave it the name of another column."""
    return tuple(f"by({text})" if text in taken else text for text in texts)


def grouped_by(odds: Odds) -> tuple[str, ...]:
    return column_names(odds._by, (*COLUMNS, *_SAMPLES, "odds"))


def labelled_rows(odds: Odds) -> tuple[tuple[tuple[Label | None, ...], Odds], ...]:
    """The values of each row's `by` expressions, and its own odds and means."""
    return odds._rows if odds._by else (((), odds),)


def means_of(odds: Odds) -> tuple[tuple[str, Mean], ...]:
    return odds._means


def was_stopped(odds: Odds) -> bool:
    return odds._stopped


def mean_columns(odds: Odds) -> tuple[str, ...]:
    return tuple(f"{figure}({text})" for text, _ in odds._means for figure in _figures(odds, text))


def _figures(odds: Odds, text: str) -> tuple[str, ...]:
    return ("mean", "sd", "low", "high") if text in odds._estimated_means else ("mean", "sd")


def columns_of(odds: Odds) -> Columns:
    figures: Columns = dict.fromkeys((*mean_columns(odds), *_samples(odds)), "number")
    return {**dict.fromkeys(grouped_by(odds), "label"), **COLUMNS, **figures}


def _samples(odds: Odds) -> tuple[str, ...]:
    return () if odds.samples is None else _SAMPLES


def rows_of(odds: Odds) -> Iterator[dict[str, Any]]:
    columns = columns_of(odds)
    figures: dict[int, tuple[Any, ...]] = {}  # by identity, since rows with equal counts are one object
    for labels, row in labelled_rows(odds):
        if id(row) not in figures:
            means = (figure for text, mean in row._means for figure in mean[: len(_figures(odds, text))])
            samples = [row.samples] * len(_samples(odds))
            figures[id(row)] = _plain((*(getattr(row, name) for name in COLUMNS), *means, *samples))
        yield dict(zip(columns, _plain(labels) + figures[id(row)], strict=True))


def _plain(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(as_cell, values)) if Fraction in map(type, values) else values
