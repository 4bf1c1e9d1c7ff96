"""Printing rows as a table for people, Markdown, CSV or JSON."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache, partial
from typing import Annotated, Any, BinaryIO, TypeVar

import typer

from dealprints.plumbing.text import inert, percent, printable, screen_width

Row = Mapping[str, Any]
T = TypeVar("T")

# JSON readers round big numbers, so these counts are strings there, as is any DECIMAL.
COUNT_COLUMNS = frozenset({"deals", "hands", "total", "combinations", "generic_deals"})
PERCENT_COLUMNS = frozenset(
    {"probability", "probability_per_variant", "low", "high", "each", "coverage", "fit_known"}
)
_LABEL_COLUMNS = frozenset({"id", "generic_id", "line", "board", "group"})
_YEAR_COLUMN = re.compile(r"(?<![a-z])(iso)?years?(?![a-z])", re.IGNORECASE)
_YEARS = range(1900, 2100)
# An underscore inside a word, as in a column's name, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|<(?!\d)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_MOST_DIGITS = 20
_SIMPLE = frozenset({str, int, float, bool})


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"

    @property
    def for_people(self) -> bool:
        return self in (RowFormat.TABLE, RowFormat.MARKDOWN)


ROW_ENDINGS = {
    ".csv": RowFormat.CSV,
    ".json": RowFormat.JSON,
    ".md": RowFormat.MARKDOWN,
    ".txt": RowFormat.TABLE,
}

FormatOption = Annotated[
    RowFormat,
    typer.Option("--format", case_sensitive=False, help="A table or markdown for people, or csv or json."),
]
DigitsOption = Annotated[
    int | None,
    typer.Option(
        "--digits", metavar="N", min=0, max=_MOST_DIGITS, help="Decimal places of percentages and fractions."
    ),
]


def print_rows(
    columns: Sequence[str],
    rows: Iterable[Row],
    row_format: RowFormat,
    digits: int | None = None,
    *,
    percents: Collection[str] = (),
) -> None:
    """Print to stdout. CSV and JSON stream; a table is held until its widths are known.

    People see the columns in `percents` as percentages, like those in `PERCENT_COLUMNS`.
    """
    if row_format is RowFormat.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(_for_csv(column) for column in columns)
        cell = _remembered(lambda value: _for_csv(_rounded(value, digits)))
        writer.writerows([cell(row[column]) for column in columns] for row in rows)
    elif row_format is RowFormat.JSON:

        def member(column: str, value: Any) -> str:
            return json.dumps({column: _for_json(column, _rounded(value, digits))}, default=str)[1:-1]

        members, opening = {column: _remembered(partial(member, column)) for column in columns}, "["
        for row in rows:
            sys.stdout.write(f"{opening}{{{', '.join([text(row[name]) for name, text in members.items()])}}}")
            opening = ",\n "
        print("[]" if opening == "[" else "]")
    else:
        print("\n".join(table_lines(columns, list(rows), row_format, digits, percents)))


@contextmanager
def printing_to(stream: BinaryIO) -> Iterator[None]:
    """What the block prints goes to the stream, as UTF-8, once the block has ended well."""
    with redirect_stdout(io.StringIO()) as text:
        yield
    stream.write(text.getvalue().encode())


def table_lines(
    columns: Sequence[str],
    rows: Sequence[Row],
    row_format: RowFormat,
    digits: int | None,
    percents: Collection[str] = (),
) -> list[str]:
    """The heading, its rule, and a line for each row."""
    markdown, padded = row_format is RowFormat.MARKDOWN, []
    for column in columns:
        values = [row[column] for row in rows]
        is_percent, is_label = column in PERCENT_COLUMNS or column in percents, _is_label(column, values)
        text = _remembered(partial(_for_people, digits=digits, is_percent=is_percent, is_label=is_label))
        cells = [printable(column), *map(text, values)]
        shown = {cell: _MARKUP.sub(r"\\\g<0>", cell) if markdown else cell for cell in set(cells)}
        width = max(3 if markdown else 0, *map(screen_width, shown.values()))
        right = any(map(_is_number, {type(each): each for each in values}.values()))
        for cell, escaped in shown.items():
            gap = " " * (width - screen_width(escaped))
            shown[cell] = gap + escaped if right else escaped + gap
        padded.append(list(map(shown.__getitem__, cells)))
        padded[-1].insert(1, "-" * (width - 1) + ":" if markdown and right else "-" * width)
    lines = zip(*padded, strict=True)
    return [f"| {' | '.join(line)} |" if markdown else "  ".join(line).rstrip() for line in lines]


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


def spelled_out(text: str) -> str:
    """For CSV: control characters as escapes, but for the line breaks, which a quoted cell can hold."""
    return "\n".join(line if line.isprintable() else printable(line) for line in text.split("\n"))


def _remembered(spell: Callable[[Any], T]) -> Callable[[Any], T]:
    """A long table repeats its values. Only these kinds are spelled alike whenever they are equal."""
    recall = lru_cache(1 << 17, typed=True)(spell)
    return lambda value: recall(value) if value and type(value) in _SIMPLE else spell(value)


def _fixed(value: Fraction, digits: int) -> str:
    return f"{Decimal(f'{round(value * 10**digits)}e-{digits}'):,f}"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | Fraction) and not isinstance(value, bool)


def _is_fractional(value: Any) -> bool:
    """Whether it is of a kind that has decimal places, even if they happen to be zeros."""
    if isinstance(value, Decimal):
        return value.is_finite() and int(value.as_tuple().exponent) < 0
    return isinstance(value, Fraction) or (isinstance(value, float) and math.isfinite(value))


def _is_label(column: str, values: Sequence[Any]) -> bool:
    """Whether a column's whole numbers name things rather than count them. Years may go by any name."""
    if column in _LABEL_COLUMNS or _YEAR_COLUMN.search(column):
        return True
    could_be_years = all(each is None or (type(each) is int and each in _YEARS) for each in values)
    return could_be_years and not re.search(r"count|sum|rows|bytes|records|boards|deals|hands|total", column)


def _rounded(value: Any, digits: int | None) -> Any:
    if digits is None or not _is_fractional(value):
        return value
    if isinstance(value, Decimal):
        places = min(digits, -int(value.as_tuple().exponent))
        return Decimal(_fixed(Fraction(value), places).replace(",", ""))
    return round(value, digits)


def _for_people(value: Any, digits: int | None, is_percent: bool, is_label: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return " ".join(_for_people(item, digits, is_percent, is_label) for item in value)
    if is_percent and isinstance(value, float | Fraction) and 0 <= value <= 1:
        return percent_text(value, digits)
    if digits is not None and _is_fractional(value):
        return _fixed(Fraction(str(value)), digits)
    if isinstance(value, float | Fraction):
        return format(float(value), ",.0f" if 1e5 <= abs(float(value)) < 1e15 else ",.6g")
    if isinstance(value, Decimal):
        return f"{value:,f}"
    if isinstance(value, int) and not is_label:
        return f"{value:,}"
    return printable(str(value))


def _for_csv(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple):
        return _for_csv(" ".join(map(str, value)))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Fraction):
        return float(value)
    return inert(spelled_out(value)) if isinstance(value, str) else value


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
