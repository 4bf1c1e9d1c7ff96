"""The data dictionary, for the page and for the manual. After a build, running this prints the latter."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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
    "A column's name has one meaning and one type in all tables. Keys are in bold. Where alike columns share "
    "a line, the first is explained. An estimate `X` is a float64 or null, with its 95% interval in `X_low` "
    "and `X_high`."
)
_MOST_NAMED = 8  # of alike columns in the manual, which gives a longer run by its ends
# Neighbouring columns whose meanings differ only within these groups of words get one line.
_VARYING = re.compile(
    r"\b(?:(north|east|south|west|left|right)|(spades|hearts|diamonds|clubs|notrump)"
    r"|(aces|kings|queens|jacks|tens)|(voids|singletons)|(numerator|denominator)|(low|high)"
    r"|((?:hand|suit) \d))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """Columns that are alike."""

    names: tuple[str, ...]
    type: str
    meaning: str  # of the first

    @property
    def likeness(self) -> str:
        return _VARYING.sub(lambda word: f"<{word.lastindex}>", self.meaning)


def data_dictionary(declared: Sequence[Table], rows: Mapping[str, int], files: Files, ranks: int) -> Section:
    """The page's one list of the tables, each with its files."""
    tables = {table.name: table for table in declared}
    html = render(
        "dictionary.html",
        subjects={subject: [tables[name] for name in names] for subject, names in by_subject(tables).items()},
        entries={name: _entries(table, ranks) for name, table in tables.items()},
        rows=rows,
        files=files,
        size=size_text,
    )
    return Section("data_dictionary", "Data dictionary", [_OPENING, Figure(html)])


def dictionary_page(rows: Mapping[str, int]) -> str:
    """For the tables that have rows here. Columns that several have are explained once."""
    tables = {name: TABLES[name] for name in rows}
    entries = {name: _entries(table, FULL_DECK) for name, table in tables.items()}
    shared = _shared(entries.values())
    any_deck = ", ".join(f"`{name}`" for name, table in tables.items() if not table.full_deck_only)
    opening = (
        f"{_OPENING} Columns are int32 unless marked, and those of several tables are explained at the end. "
        f"A deck of other than {FULL_DECK} ranks has only {any_deck}."
    )
    parts = [f"<!-- Made by: {COMMAND} -->", as_markdown(Section("", "Data dictionary", [opening])).rstrip()]
    for subject, names in by_subject(tables).items():
        parts.append(f"## {subject}")
        for name in names:
            key = tables[name].key
            lines = [_line(entry, key) for entry in entries[name] if entry.likeness not in shared]
            if common := [_names(entry, key) for entry in entries[name] if entry.likeness in shared]:
                lines.append(f"- {', '.join(common)}")
            parts += [
                f"### {name}",
                f"{counted(rows[name], 'row')}. {tables[name].meaning}",
                "\n".join(lines),
            ]
    parts += ["## Columns of several tables", "\n".join(_line(entry, ()) for entry in shared.values())]
    return "\n\n".join(parts) + "\n"


def _shared(by_table: Iterable[list[Entry]]) -> dict[str, Entry]:
    """The entries that several tables have, each with all its names, by their likeness."""
    uses: defaultdict[str, list[Entry]] = defaultdict(list)
    for entries in by_table:
        for likeness, entry in {entry.likeness: entry for entry in entries}.items():
            uses[likeness].append(entry)
    return {
        likeness: replace(alike[0], names=tuple(dict.fromkeys(name for each in alike for name in each.names)))
        for likeness, alike in uses.items()
        if len(alike) > 1
    }


def _line(entry: Entry, key: Collection[str]) -> str:
    return f"- {_names(entry, key)}{'' if entry.type == 'int32' else f' ({entry.type})'}: {entry.meaning}"


def _names(entry: Entry, key: Collection[str]) -> str:
    names = [f"**`{name}`**" if name in key else f"`{name}`" for name in entry.names]
    return ", ".join(names) if len(names) <= _MOST_NAMED else f"{names[0]} to {names[-1]}"


def _entries(table: Table, ranks: int) -> list[Entry]:
    names = {column.name for column in table.columns}
    estimates = {name for name in names if {f"{name}_low", f"{name}_high"} <= names}
    ends = {f"{name}_{end}" for name in estimates for end in ("low", "high")}

    def entry(column: Column) -> Entry:
        kind = f"decimal({decimal_digits(ranks)},0)" if column.type == "deals" else column.type
        kind = "estimate" if column.name in estimates else kind + " or null" * column.nullable
        return Entry((column.name,), kind, column.meaning)

    singles = (entry(column) for column in table.columns if column.name not in ends)
    runs = (list(run) for _, run in groupby(singles, lambda each: (each.type, each.likeness)))
    return [replace(run[0], names=tuple(each.names[0] for each in run)) for run in runs]


if __name__ == "__main__":
    stored = json.loads(Path("outputs/manifest.json").read_bytes())["tables"]
    print(dictionary_page({name: entry["rows"] for name, entry in stored.items()}), end="")
