"""The options and the printing that every command with rows shares. `plumbing/rows.py` spells the cells."""

from __future__ import annotations

import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.rows import (
    BETWEEN_OBJECTS,
    Columns,
    Row,
    columns_of_frame,
    csv_cell,
    json_object,
    table_lines,
)
from dealprints.plumbing.text import listed, quoted

if TYPE_CHECKING:
    import polars as pl

_MOST_DIGITS = 20


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"

    @property
    def for_people(self) -> bool:
        return self in (RowFormat.TABLE, RowFormat.MARKDOWN)


_ENDINGS = {
    ".csv": RowFormat.CSV,
    ".json": RowFormat.JSON,
    ".md": RowFormat.MARKDOWN,
    ".txt": RowFormat.TABLE,
}

_FORMAT = typer.Option(
    "--format", case_sensitive=False, help="A table or markdown for people, or csv or json."
)
FormatOption = Annotated[RowFormat, _FORMAT]
FormatOrEndingOption = Annotated[RowFormat | None, _FORMAT]
DigitsOption = Annotated[
    int | None,
    typer.Option(
        "--digits", metavar="N", min=0, max=_MOST_DIGITS, help="Decimal places of percentages and fractions."
    ),
]


def row_formats(
    outputs: Sequence[str] | None, chosen: RowFormat | None, *own_endings: str
) -> dict[str, RowFormat | None]:
    """Each output's format: the one chosen, or else by its ending. None is for a command's `own_endings`."""
    known, formats = {**_ENDINGS, **dict.fromkeys(own_endings)}, {}
    for name in outputs or ["-"]:
        ending = ".txt" if name == "-" else os.path.splitext(name)[1].lower()
        if not (chosen or ending in known):
            raise InputError(
                f"the ending of {quoted(name, 200)} names no format for rows: give --format, "
                f"or end it in {listed(known)}"
            )
        formats[name] = chosen or known[ending]
    return formats


def print_rows(
    columns: Columns, rows: Iterable[Row], row_format: RowFormat, digits: int | None = None
) -> None:
    """Print these columns of the rows. CSV and JSON stream; a table is held until its widths are known."""
    if row_format is RowFormat.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row[name], digits) for name in columns] for row in rows)
    elif row_format is RowFormat.JSON:
        print_array(json_object(columns, row, digits) for row in rows)
    else:
        rows = list(rows)
        print_table(columns, [[[row[name] for row in rows] for name in columns]], row_format, digits)


def print_frame(frame: pl.DataFrame, declared: Columns, row_format: RowFormat, digits: int | None) -> None:
    """Print a whole frame. A column that is not declared is a number or text, as its type is."""
    columns = columns_of_frame(frame, declared)
    if row_format.for_people:
        print_table(columns, [[column.to_list() for column in frame]], row_format, digits)
    else:
        print_rows(columns, frame.iter_rows(named=True), row_format, digits)


def print_table(
    columns: Columns, pages: Iterable[Sequence[Sequence[Any]]], row_format: RowFormat, digits: int | None
) -> None:
    for lines in table_lines(columns, pages, row_format is RowFormat.MARKDOWN, digits):
        print("\n".join(lines))


def print_array(objects: Iterable[str]) -> None:
    """A JSON array, which opens only once its first object has come without an error."""
    opening = "["
    for text in filter(None, objects):
        sys.stdout.write(opening + text)
        opening = BETWEEN_OBJECTS
    print("[]" if opening == "[" else "]")


@contextmanager
def printing_to(stream: BinaryIO) -> Iterator[None]:
    """What the block prints goes to the stream, as UTF-8, once the block has ended well."""
    with redirect_stdout(io.StringIO()) as text:
        yield
    stream.write(text.getvalue().encode())
