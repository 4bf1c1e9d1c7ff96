"""Rows as text: a table or Markdown for people, CSV and JSON for programs.

The caller declares each column's kind. CSV and JSON have a second form for frames, which come by the million.
"""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from dealprints.plumbing.text import inert, percent, printable, screen_width

if TYPE_CHECKING:
    import polars as pl

# text    words, yes or no, or a list of words
# label   a value that names its row, such as a board, a year or a value of --by: no separators
# number  a quantity: thousands separators
# count   deals or hands: a number, but a string in JSON, whose readers round big numbers
# share   from 0 to 1: people see a percentage
Kind = Literal["text", "label", "number", "count", "share"]
Columns = Mapping[str, Kind]
Row = Mapping[str, Any]

BETWEEN_OBJECTS = ",\n "
_LARGEST_IN_JSON = 2**53
# An underscore inside a word, as in a column's name, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|<(?!\d)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_MAY_NEED_CARE = r"^[=+\-@]|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"
_STEERS_A_TERMINAL = re.compile("[\x80-\x9f\u2028-\u202e\u2066-\u2069]")  # polars escapes only ASCII


def columns_of_frame(frame: pl.DataFrame, declared: Columns | None = None) -> dict[str, Kind]:
    """The kinds of a frame's columns: as declared, or else a number or text, as the column's type is."""
    return {
        name: (declared or {}).get(name, "number" if dtype.is_numeric() else "text")
        for name, dtype in frame.schema.items()
    }


def table_lines(
    columns: Columns, pages: Iterable[Sequence[Sequence[Any]]], markdown: bool, digits: int | None = None
) -> Iterator[list[str]]:
    """The lines of one table, a page at a time. A page holds the values of each column.

    The first page starts with the heading and its rule. A later one widens a column if it must.
    """
    widths = dict.fromkeys(columns, 3 if markdown else 0)
    for number, page in enumerate(pages):
        padded = []
        for (name, kind), values in zip(columns.items(), page, strict=True):
            cells = [printable(name), *_cells(values, kind, digits)]
            cells = list(map(without_markup, cells)) if markdown else cells
            measure = len if "".join(cells).isascii() else screen_width
            width = widths[name] = max(widths[name], *map(measure, cells))
            right = kind != "text" and (kind != "label" or any(map(_is_number, values)))
            pad = str.rjust if right else str.ljust
            cells = [pad(cell, width + len(cell) - measure(cell)) for cell in cells]
            cells.insert(1, "-" * (width - 1) + (":" if markdown and right else "-"[:width]))
            padded.append(cells[2:] if number else cells)
        lines = zip(*padded, strict=True)
        yield [f"| {' | '.join(line)} |" if markdown else "  ".join(line).rstrip() for line in lines]


def without_markup(text: str) -> str:
    """Text that Markdown shows as it is, even in a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", text)


def percent_text(probability: Fraction | float, digits: int | None) -> str:
    """A percentage with so many decimal places, if any are asked for. It is 0 or 100 only if it truly is."""
    if digits is None:
        return percent(probability)
    exact, step = 100 * Fraction(str(probability)), Fraction(1, 10**digits)
    if 0 < exact <= step / 2:
        return f"<{_fixed(step, digits)}%"
    if 0 < 100 - exact <= step / 2:
        return f">{_fixed(100 - step, digits)}%"
    return f"{_fixed(exact, digits)}%"


def csv_cell(value: Any, digits: int | None = None) -> Any:
    """What `csv.writer` is given. Neither a spreadsheet nor a terminal will act on its text."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple):
        return csv_cell(" ".join(map(str, value)))
    if isinstance(value, str):  # a quoted cell can hold line breaks
        return inert(value if value.isprintable() else "\n".join(map(printable, value.split("\n"))))
    return _number_for_programs(value, digits)


def json_object(columns: Columns, row: Row, digits: int | None = None) -> str:
    return json.dumps(
        {name: _json_value(row[name], kind, digits) for name, kind in columns.items()}, default=str
    )


def csv_of_frame(frame: pl.DataFrame, *, heading: bool = True, trusted: Iterable[str] = ()) -> bytes:
    """Lines of CSV, with cells as `csv_cell` has them. The `trusted` columns hold text that we made."""
    import polars as pl

    frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" "))
    for column in frame.select(pl.col(pl.String)).drop(trusted, strict=False):
        if len(suspects := column.filter(column.str.contains(_MAY_NEED_CARE)).unique()):
            frame = frame.with_columns(column.replace({text: csv_cell(text) for text in suspects}))
    text = io.BytesIO()
    # A lone null is written as "", since readers skip a blank line.
    frame.rename(csv_cell).write_csv(text, include_header=heading, null_value='""' * (frame.width == 1))
    return text.getvalue()


def json_of_frame(frame: pl.DataFrame, columns: Columns | None = None) -> bytes:
    """The rows as `json_object` has them, with `BETWEEN_OBJECTS` between them."""
    import polars as pl

    columns = columns_of_frame(frame, columns)
    counts = [name for name, kind in columns.items() if kind == "count" and frame[name].dtype.is_integer()]
    frame = frame.with_columns(pl.col(name).cast(pl.String) for name in counts)
    wide = frame.select(
        ~pl.col(pl.Int64, pl.UInt64, pl.Int128)
        .cast(pl.Int128)
        .is_between(-_LARGEST_IN_JSON, _LARGEST_IN_JSON)
    )
    if any(column.any() for column in wide):  # numbers and strings in one column, which no frame can hold
        return BETWEEN_OBJECTS.join(json_object(columns, row) for row in frame.iter_rows(named=True)).encode()
    text = io.BytesIO()
    frame.write_ndjson(text)
    rows = text.getvalue()[:-1].replace(b"\n", BETWEEN_OBJECTS.encode())
    if rows.isascii():
        return rows
    return _STEERS_A_TERMINAL.sub(lambda found: f"\\u{ord(found[0]):04x}", rows.decode()).encode()


def _cells(values: Sequence[Any], kind: Kind, digits: int | None) -> list[str]:
    """A long column repeats its values. Only these types are spelled alike whenever they are equal."""
    if len(types := set(map(type, values)) - {type(None)}) != 1 or not types <= {str, int, float}:
        return [_for_people(value, kind, digits) for value in values]
    spelled = {value: _for_people(value, kind, digits) for value in set(values)}
    return list(map(spelled.__getitem__, values))


def as_cell(value: Any) -> Any:
    """As a frame holds it, where a fraction is a float."""
    return float(value) if type(value) is Fraction else value


def _for_people(value: Any, kind: Kind, digits: int | None) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else printable(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return " ".join(_for_people(item, kind, digits) for item in value)
    if kind == "share" and isinstance(value, float | Fraction) and 0 <= value <= 1:
        return percent_text(value, digits)
    if digits is not None and _is_fractional(value):
        return _fixed(Fraction(str(value)), digits)
    if isinstance(value, float | Fraction):
        return format(float(value), "z,.0f" if 1e5 <= abs(float(value)) < 1e15 else "z,.6g")
    if isinstance(value, Decimal):
        return f"{value:,f}"
    if isinstance(value, int) and kind != "label":
        return f"{value:,}"
    return printable(str(value))


def _json_value(value: Any, kind: Kind, digits: int | None) -> Any:
    if isinstance(value, list | tuple):
        return [_json_value(item, kind, digits) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if type(value) is int and (kind == "count" or abs(value) > _LARGEST_IN_JSON):
        return str(value)
    return _number_for_programs(value, digits)


def _number_for_programs(value: Any, digits: int | None) -> Any:
    if isinstance(value, Decimal):
        if digits is not None and _is_fractional(value):
            return _fixed(Fraction(value), min(digits, -int(value.as_tuple().exponent))).replace(",", "")
        return f"{value:f}"
    if isinstance(value, float | Fraction):
        return float(value) if digits is None else round(float(value), digits)
    return value


def _fixed(value: Fraction, digits: int) -> str:
    return f"{Decimal(f'{round(value * 10**digits)}e-{digits}'):,f}"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | Fraction) and not isinstance(value, bool)


def _is_fractional(value: Any) -> bool:
    """Whether it is of a type that has decimal places, even if they happen to be zeros."""
    if isinstance(value, Decimal):
        return value.is_finite() and int(value.as_tuple().exponent) < 0
    return isinstance(value, Fraction) or (isinstance(value, float) and math.isfinite(value))
