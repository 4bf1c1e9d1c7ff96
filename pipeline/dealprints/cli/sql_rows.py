"""Printing a query's result as it arrives, by the rules of `rows.py`.

A result can have millions of rows, so DuckDB writes each line of CSV or JSON, many times faster than Python.
"""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from dealprints.cli.rows import COUNT_COLUMNS, RowFormat, print_rows, spelled_out, table_lines
from dealprints.dataset.sql import Answer, ResultColumn
from dealprints.plumbing.text import printable

_PAGE_ROWS = 10_000
_PLAN_COLUMNS = ["explain_key", "explain_value"]  # what EXPLAIN gives: a drawing
_INTEGER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
_FLOAT = re.compile(r"FLOAT|DOUBLE")
_BIG = re.compile(r"DECIMAL\(\d+, ?\d+\)|\bU?HUGEINT\b|\bBIGNUM\b")
_NUMBER = re.compile(rf"{_INTEGER.pattern}|{_FLOAT.pattern}|{_BIG.pattern}")


def print_answer(answer: Answer, row_format: RowFormat, digits: int | None) -> None:
    if row_format.for_people:
        _print_table(answer, row_format, digits)
    else:
        (_print_csv if row_format is RowFormat.CSV else _print_json)(answer, digits)


def _pages(answer: Answer, expressions: list[str]) -> Iterator[list[tuple[Any, ...]]]:
    """There is always a first page, and most errors show before it. Only DuckDB's Arrow reader streams."""
    batches = answer.select(expressions).to_arrow_reader(_PAGE_ROWS)
    pages = (list(zip(*(column.to_pylist() for column in batch.columns), strict=True)) for batch in batches)
    yield next(pages, [])
    yield from pages


def _print_table(answer: Answer, row_format: RowFormat, digits: int | None) -> None:
    """A table is held until its widths are known, so a long one is printed a page at a time."""
    cells = [_for_people(column.sql, column.type) for column in answer.columns]
    for number, page in enumerate(_pages(answer, cells)):
        if answer.names == _PLAN_COLUMNS:
            lines = [printable(line) for _, plan in page for line in str(plan).splitlines()]
        else:
            rows = [dict(zip(answer.names, row, strict=True)) for row in page]
            lines = table_lines(answer.names, rows, row_format, digits)
        if number:  # Markdown needs no aligning, so it stays one table
            lines = lines[2:] if row_format is RowFormat.MARKDOWN else ["", *lines]
        print(*lines, sep="\n")


def _print_csv(answer: Answer, digits: int | None) -> None:
    cells = ", ',', ".join(_for_csv(_rounded(column, digits), column.type) for column in answer.columns)
    # A lone null is written as "", since readers skip a blank line.
    line = f"""coalesce(nullif(concat({cells}), ''), '""') || chr(10)"""
    for number, page in enumerate(_pages(answer, [line])):
        if not number:
            print_rows(answer.names, [], RowFormat.CSV)
        sys.stdout.write(spelled_out("".join(text for (text,) in page)))


def _print_json(answer: Answer, digits: int | None) -> None:
    members = ", ', ', ".join(
        f"{_literal(json.dumps(column.name) + ': ')}, "
        f"coalesce({_for_json(_rounded(column, digits), column.type, column.name)}::VARCHAR, 'null')"
        for column in answer.columns
    )
    for number, page in enumerate(_pages(answer, [f"concat('{{', {members}, '}}')"])):
        sys.stdout.write((",\n " if number else "[") + ",\n ".join(text for (text,) in page))
    print("]")


def _rounded(column: ResultColumn, digits: int | None) -> str:
    has_places = _NUMBER.fullmatch(column.type) and column.type.startswith(("FLOAT", "DOUBLE", "DECIMAL"))
    return f"round({column.sql}, {digits})" if has_places and digits is not None else column.sql


def _for_people(value: str, kind: str) -> str:
    fits_arrow = _NUMBER.fullmatch(kind) and kind not in ("UHUGEINT", "BIGNUM")
    return value if fits_arrow or kind in ("BOOLEAN", "VARCHAR[]") else f"{value}::VARCHAR"


def _for_csv(value: str, kind: str) -> str:
    if _NUMBER.fullmatch(kind):
        return value
    text = f"array_to_string({value}, ' ')" if kind.endswith("[]") else f"{value}::VARCHAR"
    text = rf"regexp_replace({text}, '(?s)^([-=+@].)', '''\1')"
    return rf"""if(regexp_matches({text}, '[,"\n]'), '"' || replace({text}, '"', '""') || '"', {text})"""


def _for_json(value: str, kind: str, name: str) -> str:
    as_text = f"to_json({value}::VARCHAR)"
    if _INTEGER.fullmatch(kind):
        is_safe = f"{value}::HUGEINT BETWEEN -{2**53} AND {2**53}"
        return as_text if name in COUNT_COLUMNS else f"if({is_safe}, {value}::VARCHAR, {as_text}::VARCHAR)"
    if _FLOAT.fullmatch(kind):
        return f"if(isfinite({value}), {value}, NULL)"
    return f"to_json({value}::{_BIG.sub('VARCHAR', kind)})" if _BIG.search(kind) else f"to_json({value})"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
