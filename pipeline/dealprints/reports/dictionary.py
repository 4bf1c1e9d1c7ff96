"""The data dictionary, for the page and for the manual. After a build, running this prints the latter."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from dealprints.plumbing.text import counted
from dealprints.reports.downloads import Files, size_text
from dealprints.reports.jinja import render
from dealprints.reports.markdown import as_markdown
from dealprints.reports.sections import Figure, Section
from dealprints.tables.declaration import Column, Table, decimal_digits
from dealprints.tables.registry import FULL_DECK, TABLES, by_subject

COMMAND = "python -m dealprints.reports.dictionary > docs/data-dictionary.md"

_OPENING = (
    "`specific_dealprints` is a folder of Parquet files, in order of `id` by file name. Each other table "
    "is one file. A column's name has one meaning and one type in all of them. A table's key is in bold. "
    "`_low` and `_high` bound an estimate's 95% interval."
)
# Neighbouring columns whose meanings differ only in these words get one line.
_VARYING = re.compile(
    r"\b(north|east|south|west|left|right|spades|hearts|diamonds|clubs|notrump"
    r"|aces|kings|queens|jacks|tens|numerator|denominator|(hand|suit) \d)\b",
    re.IGNORECASE,
)


def data_dictionary(declared: Sequence[Table], rows: Mapping[str, int], files: Files, ranks: int) -> Section:
    """The page's one list of the tables, each with its files."""
    tables = {table.name: table for table in declared}
    html = render(
        "dictionary.html",
        subjects={subject: [tables[name] for name in names] for subject, names in by_subject(tables).items()},
        entries={name: list(_entries(table.columns, ranks)) for name, table in tables.items()},
        rows=rows,
        files=files,
        size=size_text,
    )
    return Section("data_dictionary", "Data dictionary", [_OPENING, Figure(html)])


def dictionary_page(rows: Mapping[str, int]) -> str:
    """For the tables that have rows here. A column that several have is explained once."""
    tables = {name: TABLES[name] for name in rows}
    uses = Counter((column.name, column.meaning) for table in tables.values() for column in table.columns)
    shared = {
        column.name: replace(column, nullable=False)
        for table in tables.values()
        for column in table.columns
        if uses[column.name, column.meaning] > 1
    }
    any_deck = ", ".join(f"`{name}`" for name, table in tables.items() if not table.full_deck_only)
    opening = f"{_OPENING} A deck of other than {FULL_DECK} ranks has only {any_deck}."
    parts = [f"<!-- Made by: {COMMAND} -->", as_markdown(Section("", "Data dictionary", [opening])).rstrip()]
    for subject, names in by_subject(tables).items():
        parts.append(f"## {subject}")
        for table in map(tables.__getitem__, names):
            parts += [f"### {table.name}", f"{counted(rows[table.name], 'row')}. {table.meaning}"]
            parts.append(_lines(table.columns, table.key, shared))
    parts += ["## Columns of several tables", _lines(shared.values())]
    return "\n\n".join(parts) + "\n"


def _lines(columns: Iterable[Column], key: Collection[str] = (), explained: Collection[str] = ()) -> str:
    def names(run: Iterable[Column]) -> str:
        return ", ".join(f"**`{each.name}`**" if each.name in key else f"`{each.name}`" for each in run)

    lines = []
    for is_explained, run in groupby(columns, lambda column: column.name in explained):
        if is_explained:
            lines.append(f"- {names(run)}")
        else:
            lines += [
                f"- {names(alike)} ({kind}): {meaning}" for alike, kind, meaning in _entries(run, FULL_DECK)
            ]
    return "\n".join(lines)


def _entries(columns: Iterable[Column], ranks: int) -> Iterator[tuple[list[Column], str, str]]:
    """Columns that are alike, their type and their meaning."""

    def likeness(column: Column) -> tuple[str, str]:
        kind = f"decimal({decimal_digits(ranks)},0)" if column.type == "deals" else column.type
        return kind + " or null" * column.nullable, _VARYING.sub("", column.meaning)

    named = {column.name: column for column in columns}
    intervals = {
        name: [named[f"{name}_low"], named[f"{name}_high"]]
        for name in named
        if {f"{name}_low", f"{name}_high"} <= named.keys()
    }
    ends = {end for interval in intervals.values() for end in interval}
    for (kind, _), run in groupby((each for each in named.values() if each not in ends), likeness):
        alike = list(run)
        meaning = alike[0].meaning + " Likewise the rest." * (len({each.meaning for each in alike}) > 1)
        yield [column for each in alike for column in (each, *intervals.get(each.name, ()))], kind, meaning


if __name__ == "__main__":
    stored = json.loads(Path("outputs/manifest.json").read_bytes())["tables"]
    print(dictionary_page({name: entry["rows"] for name, entry in stored.items()}), end="")
