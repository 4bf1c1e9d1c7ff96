"""What `compare` and `lead` find."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.rows import Columns, Kind
from dealprints.sampling.estimate import Interval

if TYPE_CHECKING:
    import polars as pl

FIGURES = ("makes", "defeats", "tricks", "score", "imps", "matchpoints")
ENDS = ("", "_low", "_high")


@dataclass(frozen=True, repr=False)
class Comparison:
    """Contracts or leads, tried on the same `deals`. `verdict` says which is best.

    The deals are new ones from one `seed` or, `from_library`, solved deals that have an image that passes.
    `question` is the filter in plain words.
    """

    deals: int
    seed: int
    verdict: str
    question: str = field(kw_only=True)
    from_library: bool = field(default=False, kw_only=True)
    _rows: tuple[dict[str, Any], ...] = field(kw_only=True)

    def to_frame(self) -> pl.DataFrame:
        """A row for each contract or card. A figure's 95% interval is in its `_low` and `_high` columns."""
        import polars as pl

        figures = [name for name, kind in columns_of(self).items() if kind == "number" and name != "samples"]
        return pl.DataFrame(self._rows, schema_overrides=dict.fromkeys(figures, pl.Float64))

    def __str__(self) -> str:
        return f"{self.question}\n{self.verdict}"

    def __repr__(self) -> str:
        return f"<Comparison: {' '.join(self.verdict.splitlines())}>"

    def _repr_html_(self) -> str:
        from html import escape

        question, verdict = (
            "<br>".join(map(escape, each.splitlines())) for each in (self.question, self.verdict)
        )
        return f"<p>{question}</p>{self.to_frame()._repr_html_()}<p>{verdict}</p>"


def figure_columns(figures: Mapping[str, Interval | None]) -> dict[str, float | None]:
    """Each figure as three columns: `imps`, `imps_low` and `imps_high`."""
    return {
        figure + end: getattr(interval, end[1:] or "value", None)
        for figure, interval in figures.items()
        for end in ENDS
    }


def rows_of(comparison: Comparison) -> tuple[dict[str, Any], ...]:
    return comparison._rows


def columns_of(comparison: Comparison) -> Columns:
    return {name: KINDS.get(name, "label") for name in comparison._rows[0]}


KINDS: dict[str, Kind] = {
    **dict.fromkeys(("contract", "card"), "text"),
    **dict.fromkeys((*(figure + end for figure in FIGURES for end in ENDS), "samples"), "number"),
}
