"""What `compare` and `lead` share: printing figures with their intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dealprints.cli.filter_options import print_words
from dealprints.cli.record_output import conclude
from dealprints.cli.rows import RowFormat, print_rows
from dealprints.plumbing.rows import Kind, Row

if TYPE_CHECKING:
    from dealprints.tricks.comparison import Comparison
    from dealprints.tricks.sample import DealSample

_SHARES = ("makes", "defeats", "matchpoints")


def print_comparison(
    comparison: Comparison, sample: DealSample, row_format: RowFormat, digits: int | None
) -> None:
    """Prints what was found, and then raises whatever stopped the work early."""
    from dealprints.tricks.comparison import FIGURES, columns_of, rows_of

    rows, columns = rows_of(comparison), columns_of(comparison)
    if row_format.for_people:
        names = [name for name in columns if name in FIGURES]
        shown: dict[str, Kind] = {name: kind for name, kind in columns.items() if kind != "number"}
        shown |= dict.fromkeys(names, "text")
        if sample.question.groupings:
            shown["samples"] = "number"
        print_words(comparison.question, row_format)
        print()
        print_rows(
            shown,
            _aligned([{**row, **_cells(row, names, digits)} for row in rows], names),
            row_format,
            digits,
        )
        print()
        print_words(comparison.verdict, row_format)
    else:
        print_rows(columns, rows, row_format, digits)
        conclude(" ".join(comparison.verdict.splitlines()))
    if sample.stop:
        raise sample.stop


def _cells(row: Row, names: list[str], digits: int | None) -> dict[str, tuple[str, str]]:
    """Each figure's value and its interval, as text."""
    cells = {}
    for name in names:
        if row[name] is None:
            cells[name] = "", ""
            continue
        scale, unit = (100, "%") if name in _SHARES else (1, "")
        places = digits if digits is not None else 1 if unit else 0 if name == "score" else 2
        value, low, high = (f"{scale * row[name + end]:z.{places}f}" for end in ("", "_low", "_high"))
        cells[name] = value + unit, "" if row[f"{name}_low"] == row[f"{name}_high"] else f" ({low} to {high})"
    return cells


def _aligned(rows: Sequence[Row], names: list[str]) -> list[Row]:
    widths = {name: max(len(row[name][0]) for row in rows) for name in names}
    return [
        {**row, **{name: row[name][0].rjust(widths[name]) + row[name][1] for name in names}} for row in rows
    ]
