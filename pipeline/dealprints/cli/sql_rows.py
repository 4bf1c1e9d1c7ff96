"""Printing a query's result as it arrives. It can have millions of rows."""

import json
import re
import sys
from collections.abc import Iterator

import polars as pl
import pyarrow as pa

from dealprints.cli.rows import RowFormat, print_array, print_table
from dealprints.dataset.sql import Answer, ResultColumn
from dealprints.plumbing.rows import BETWEEN_OBJECTS, Columns, Kind, csv_of_frame, json_object, json_of_frame
from dealprints.plumbing.text import printable
from dealprints.tables.registry import BUILT_IN

_PAGE_ROWS = 50_000
_PLAN_COLUMNS = ["explain_key", "explain_value"]  # what EXPLAIN gives: a drawing
_INTEGER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
_FRACTIONAL = re.compile(r"FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)")
_BIG = re.compile(r"\b(DECIMAL\(\d+, ?\d+\)|U?HUGEINT|BIGNUM)(?=[,)\[])")  # inside another type
_NESTED = re.compile(r"(STRUCT|MAP|UNION)\(.*|JSON|(?!VARCHAR\[\]$).*\]")
_KINDS: dict[str, Kind] = {
    **{column.name: column.kind for table in BUILT_IN.values() for column in table.columns if column.kind},
    **dict.fromkeys(("board", "line"), "label"),  # of an archive
}
_YEAR = re.compile(r"(?<![a-z])(iso)?years?(?![a-z])|season", re.IGNORECASE)


def print_answer(answer: Answer, row_format: RowFormat, digits: int | None) -> None:
    columns = {column.name: _kind(column) for column in answer.columns}
    pages = _pages(answer, [_cell(column, row_format, digits) for column in answer.columns])
    if row_format is RowFormat.CSV:
        for number, page in enumerate(pages):
            sys.stdout.write(csv_of_frame(page, heading=not number).decode())
    elif row_format is RowFormat.JSON:
        nested = [column.name for column in answer.columns if _NESTED.fullmatch(column.type)]
        print_array(_objects(page, columns, nested) for page in pages)
    elif answer.names == _PLAN_COLUMNS:
        print(*map(printable, "".join(next(pages)["explain_value"]).splitlines()), sep="\n")
    else:
        print_table(columns, ([column.to_list() for column in page] for page in pages), row_format, digits)


def _objects(page: pl.DataFrame, columns: Columns, nested: list[str]) -> str:
    """A nested value comes as DuckDB's JSON, since a frame cannot write every kind."""
    if not nested:
        return json_of_frame(page, columns).decode()
    rows = (
        row | {name: json.loads(row[name] or "null") for name in nested} for row in page.iter_rows(named=True)
    )
    return BETWEEN_OBJECTS.join(json_object(columns, row) for row in rows)


def _is_number(column: ResultColumn) -> bool:
    return bool(_INTEGER.fullmatch(column.type) or _FRACTIONAL.fullmatch(column.type))


def _kind(column: ResultColumn) -> Kind:
    """A name means one thing in all tables, so a result's column has the kind of its name."""
    if not _is_number(column) and column.type != "HUGEINT":
        return "text"
    return _KINDS.get(column.name, "label" if _YEAR.search(column.name) else "number")


def _cell(column: ResultColumn, row_format: RowFormat, digits: int | None) -> str:
    """The column, in a type that a frame can hold and the format can show."""
    value, kind = column.sql, column.type
    if digits is not None and not row_format.for_people and _FRACTIONAL.fullmatch(kind):
        return f"round({value}, {digits})"
    if _is_number(column) or kind in ("BOOLEAN", "VARCHAR[]"):
        return value
    if row_format is RowFormat.JSON and _NESTED.fullmatch(kind):
        return f"to_json({value}::{_BIG.sub('VARCHAR', kind)})::VARCHAR"
    if row_format is RowFormat.CSV and kind.endswith("[]"):
        return f"{value}::VARCHAR[]"
    return value if kind == "HUGEINT" else f"{value}::VARCHAR"


def _pages(answer: Answer, cells: list[str]) -> Iterator[pl.DataFrame]:
    """There is always a first page, and most errors show before it. DuckDB's batches may be of any size."""
    reader = answer.select(cells).to_arrow_reader(_PAGE_ROWS)
    batches: list[pa.RecordBatch] = []
    for batch in reader:
        if sum(map(len, batches)) >= _PAGE_ROWS:
            yield answer.frame(pa.Table.from_batches(batches))
            batches = []
        batches.append(batch)
    yield answer.frame(pa.Table.from_batches(batches, reader.schema))
