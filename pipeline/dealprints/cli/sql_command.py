import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealprints.cli.rows import FormatOption, Row, RowFormat, print_rows
from dealprints.text import decode

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

EXAMPLE = 'dealprints sql "SELECT * FROM longest_suit"'

_PAGE_ROWS = 10_000
_BIG_TYPES = ("hugeint", "uhugeint", "bignum")
_NESTED_TYPES = ("list", "array", "struct", "map", "union", "variant")


def command(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="DuckDB SQL, or - to read it from stdin. Try: SHOW TABLES")
    ],
    out: Annotated[str, typer.Option(metavar="DIR|URL", help="Where the dataset is.")] = "outputs",
    archive: Annotated[
        str | None, typer.Option(metavar="DIR", help="An archive of real deals, shown as the view `deals`.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Query the dataset with SQL: there is a view of each table."""
    from dealprints.dataset.querying import answer, distinct_names

    with answer(decode(sys.stdin.buffer.read()) if query == "-" else query, out, archive) as result:
        if result is None:
            return
        columns = distinct_names(result.columns)
        rows = _rows(columns, result)
        page = list(islice(rows, _PAGE_ROWS))  # most errors show now, before anything is printed
        if row_format is not RowFormat.TABLE:
            print_rows(columns, (row for part in (page, rows) for row in part), row_format)
            return
        # A table is held until its widths are known, so a long one is printed a page at a time.
        print_rows(columns, page, row_format)
        while page := list(islice(rows, _PAGE_ROWS)):
            print()
            print_rows(columns, page, row_format)


def _rows(columns: list[str], result: "DuckDBPyRelation") -> Iterator[Row]:
    kinds = {column: kind.id for column, kind in zip(columns, result.types, strict=True)}
    big = [column for column in columns if kinds[column] in _BIG_TYPES]
    nested = [column for column in columns if kinds[column] in _NESTED_TYPES]
    while batch := result.fetchmany(_PAGE_ROWS):
        for values in batch:
            row = dict(zip(columns, values, strict=True))
            for column in big:  # as a DECIMAL, so that in JSON the whole column is strings
                row[column] = None if row[column] is None else Decimal(row[column])
            for column in nested:
                row[column] = _fit_for_json(row[column])
            yield row


def _fit_for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _fit_for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_fit_for_json(item) for item in value]
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value
