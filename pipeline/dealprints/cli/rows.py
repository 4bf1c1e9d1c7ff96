"""Printing rows as a table for people, CSV or JSON."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Annotated, Any

import typer

from dealprints.text import inert, percent, printable, screen_width

Row = Mapping[str, Any]

# JSON readers round big numbers, so these counts are strings there, as is any DECIMAL.
COUNT_COLUMNS = frozenset({"deals", "hands", "total", "combinations", "generic_deals"})
PERCENT_COLUMNS = frozenset(
    {"probability", "probability_per_variant", "low", "high", "each", "coverage", "fit_known"}
)
_LABEL_COLUMNS = frozenset({"id", "generic_id", "line", "board", "group"})


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[
    RowFormat, typer.Option("--format", case_sensitive=False, help="A table for people, or csv or json.")
]


def print_rows(columns: Sequence[str], rows: Iterable[Row], row_format: RowFormat) -> None:
    """Print to stdout. CSV and JSON stream; a table is held until its widths are known."""
    if row_format is RowFormat.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(inert, columns))
        writer.writerows([_for_csv(row[column]) for column in columns] for row in rows)
    elif row_format is RowFormat.JSON:
        opening = "["
        for row in rows:
            values = {column: _for_json(column, row[column]) for column in columns}
            sys.stdout.write(opening + json.dumps(values, default=str))
            opening = ",\n "
        print("[]" if opening == "[" else "]")
    else:
        _print_table(columns, list(rows))


def _print_table(columns: Sequence[str], rows: list[Row]) -> None:
    padded = []
    for column in columns:
        cells = [printable(column), *(_for_people(column, row[column]) for row in rows)]
        width = max(map(screen_width, cells))
        cells.insert(1, "-" * width)
        right = any(_is_number(row[column]) for row in rows)
        gaps = [" " * (width - screen_width(cell)) for cell in cells]
        padded.append([gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    for line in zip(*padded, strict=True):
        print("  ".join(line).rstrip())


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | Fraction) and not isinstance(value, bool)


def _for_people(column: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return " ".join(_for_people(column, item) for item in value)
    if isinstance(value, float | Fraction):
        if column in PERCENT_COLUMNS and 0 <= value <= 1:
            return percent(value)
        return format(float(value), ",.0f" if 1e5 <= abs(float(value)) < 1e15 else ",.6g")
    if isinstance(value, Decimal):
        return f"{value:,f}"
    if isinstance(value, int) and column not in _LABEL_COLUMNS:
        return f"{value:,}"
    return printable(str(value))


def _for_csv(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple):
        return inert(" ".join(map(str, value)))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Fraction):
        return float(value)
    return inert(value) if isinstance(value, str) else value


def _for_json(column: str, value: Any) -> Any:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, list | tuple):
        return [_for_json(column, item) for item in value]
    if type(value) is int and (column in COUNT_COLUMNS or abs(value) > 2**53):
        return str(value)
    return value
