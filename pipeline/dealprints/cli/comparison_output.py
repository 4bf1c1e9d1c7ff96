"""What `compare` and `lead` share: their options, and printing figures with their intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from dealprints.cli.record_output import conclude
from dealprints.cli.rows import RowFormat, print_rows
from dealprints.plumbing.rows import Row

if TYPE_CHECKING:
    from dealprints.tricks.sample import Comparison, Sample

DealsOption = Annotated[int, typer.Option("-n", metavar="N", help="How many deals to solve.")]
SeedOption = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same deals.")]

_SHARES = ("makes", "defeats", "matchpoints")


def print_comparison(
    comparison: Comparison, sample: Sample, row_format: RowFormat, digits: int | None
) -> None:
    """Prints what was found, and then raises whatever stopped the work early."""
    from dealprints.tricks.sample import rows_of

    rows = rows_of(comparison)
    label, *figures = rows[0]
    if row_format.for_people:
        names = figures[::3]
        cells = [{label: row[label], **_cells(row, names, digits)} for row in rows]
        print_rows(dict.fromkeys([label, *names], "text"), _aligned(cells, names), row_format)
        print()
        print(*str(comparison).splitlines(), sep="\n\n" if row_format is RowFormat.MARKDOWN else "\n")
    else:
        print_rows({label: "text", **dict.fromkeys(figures, "number")}, rows, row_format, digits)
        conclude(" ".join(str(comparison).splitlines()))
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
