"""A table of odds that a TOML file in configs/tables declares: read, checked and counted."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import read_text
from dealprints.plumbing.tomlfile import TomlFile
from dealprints.tables.columns import DEALS, PROBABILITY
from dealprints.tables.declaration import ALL_DEALS, Column, ColumnType, Inputs, Rows, Table

if TYPE_CHECKING:
    from dealprints.conditions.tree import Grouping
    from dealprints.queries.question import Question

_TEXTS = ("description", "system", "dealer", "vul", "filter", "given")
_SECTIONS = ("by", "meanings")
_COLUMN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_MOST_COLUMNS = 8
_EXAMPLE = 'Under a line [by], give each column a name and an expression: points = "s.hcp"'


def declared_table(name: str, path: Path) -> Table:
    return _table(name, str(path), read_text(path))


def stored_table(name: str, declared: Mapping[str, Any]) -> Table:
    """From what a manifest keeps of its file."""
    return _OddsFile(
        name, TomlFile(name, "", {key: declared[key] for key in declared if key != "columns"})
    ).table()


def is_same_question(one: Path, other: Path) -> bool:
    """Whether two files declare the same table, but for its words."""

    def asked(file: TomlFile) -> list[object]:
        return [*map(file.get, _TEXTS[1:]), *([*file.table(section).values()] for section in ("by", "mean"))]

    return one == other or asked(TomlFile.read(one)) == asked(TomlFile.read(other))


@lru_cache(maxsize=256)
def _table(name: str, path: str, text: str) -> Table:
    return _OddsFile(name, TomlFile.parse(text, path)).table()


class _OddsFile:
    def __init__(self, name: str, file: TomlFile) -> None:
        self._name, self._file = name, file
        self._check_keys()
        self._texts: dict[str, str] = {key: file.data[key] for key in _TEXTS if key in file.data}
        self._system = self._texts.get("system", "standard")
        self._by, self._meanings = map(self._section, _SECTIONS)
        self._check_columns()

    def table(self) -> Table:
        with warnings.catch_warnings():  # they come when it is counted
            warnings.simplefilter("ignore")
            question = self._question()
        columns = [
            Column(name, _type_of(grouping), self._meanings.get(name, f"`{self._by[name]}`."))
            for name, grouping in zip(self._by, question.groupings, strict=True)
        ]
        columns += [DEALS, PROBABILITY]
        return Table(
            self._name,
            " ".join(self._texts["description"].split()),
            tuple(columns),
            self._count,
            key=tuple(self._by),
            checks=() if self._texts.keys() & {"filter", "given"} else (ALL_DEALS,),
            code=("tables.odds_files",),
            files=self._load,
            simulate=self._simulate,
            full_deck_only=True,
            declared={
                **self._texts,
                "by": self._by,
                "columns": [[column.name, column.type, column.meaning] for column in columns],
            },
        )

    def _check_keys(self) -> None:
        file = self._file
        file.check_keys((*_TEXTS, *_SECTIONS))
        for key in _TEXTS:
            if (text := file.string(key)) is not None and not text.strip():
                raise file.error(f'{key} must be some text, in "quotes"', key)
        for section in _SECTIONS:
            entries = file.data.get(section)
            for key in ("description", "filter", "given") if isinstance(entries, dict) else ():
                if key in file.data[section]:
                    raise file.error(f"{key} must come before the line [{section}]", section, key)
        if "description" not in file.data:
            raise file.error('a table needs a description, as in: description = "One hand\'s points."')

    def _section(self, section: str) -> dict[str, str]:
        entries = self._file.data.get(section, {})
        if not isinstance(entries, dict):
            raise self._file.error(f"{section} must be a TOML table. {_EXAMPLE}", section)
        for name, text in entries.items():
            if isinstance(text, dict) or not _COLUMN_NAME.fullmatch(name):
                cause = "a column's name is a letter, then letters, digits or _, as in south_hcp"
                raise self._file.error(
                    cause, section, name, *(list(text)[:1] if isinstance(text, dict) else ())
                )
            if not isinstance(text, str):
                raise self._file.error(f'the value of {name} must be text, in "quotes"', section, name)
        return dict(entries)

    def _check_columns(self) -> None:
        if not 1 <= len(self._by) <= _MOST_COLUMNS:
            raise self._file.error(f"a table needs from 1 to {_MOST_COLUMNS} columns. {_EXAMPLE}", "by")
        taken = {DEALS.name, PROBABILITY.name}
        for name in self._by:
            if name.lower() in taken:  # SQL does not tell capitals apart
                raise self._file.error(f"the table already has a column named {name.lower()}", "by", name)
            taken.add(name.lower())
        for name in self._meanings:
            if name not in self._by:
                cause = f"there is no column {name} under [by].{did_you_mean(name, self._by)}"
                raise self._file.error(cause, "meanings", name)

    def _question(self) -> Question:
        from dealprints.queries.question import read_question

        asked: dict[str, Any] = {key: text for key, text in self._texts.items() if key != "description"}
        try:
            return read_question(**asked, by=list(self._by.values()))
        except InputError as error:
            raise self._placed(error, asked) from None

    def _placed(self, error: InputError, asked: dict[str, Any]) -> InputError:
        """The error at the line of the first key that cannot be read with those before it."""
        from dealprints.queries.question import read_question

        tries = {(key,): dict([*asked.items()][:end]) for end, key in enumerate(asked, 1)}
        for path, arguments in (
            tries | {("by", name): {**asked, "by": text} for name, text in self._by.items()}
        ).items():
            try:
                read_question(**arguments)
            except InputError as own:
                return self._file.error(f"in {path[-1]}, {own}", *path)
        return self._file.error(str(error))

    def _load(self) -> list[Path]:
        """It lists no file, since whatever is read here counts."""
        with warnings.catch_warnings(action="ignore"):
            self._question()
        return []

    def _count(self, _: Inputs) -> dict[str, list[Any]]:
        from dealprints.counting.limits import TooCostly
        from dealprints.queries.answer import answer
        from dealprints.queries.result import labelled_rows

        question = self._question()
        if len(question.by_board()) > 1:
            raise self._refusal('it depends on the board. Choose one, as with dealer = "n" and vul = "none"')
        try:
            rows = labelled_rows(answer(question, estimate=False))
        except TooCostly as reason:
            advice = "A table holds only exact counts; `dealprints odds` can give an estimate"
            raise self._refusal(f"it cannot be counted exactly, since {reason}. {advice}") from None
        except InputError as error:
            raise self._refusal(str(error), "given") from None
        if not rows:
            raise self._refusal("no deal passes its filter", "filter")
        columns: dict[str, list[Any]] = {}
        for name, labels in zip(self._by, zip(*(labels for labels, _ in rows), strict=True), strict=True):
            if any(type(each) is int and abs(each) >= 2**31 for each in set(labels)):
                raise self._refusal(f"the values of {name} are too large for a column", "by", name)
            columns[name] = [float(each) if type(each) is Fraction else each for each in labels]
        return {
            **columns,
            "deals": [row.deals for _, row in rows],
            "probability": [float(row.probability) for _, row in rows],
        }

    def _simulate(self, _: Inputs) -> Rows:
        from dealprints.tables.simulation import simulated

        return simulated(list(self._by), [((), self._question())])

    def _refusal(self, reason: str, *key: str) -> InputError:
        return self._file.error(f"the table {self._name} is refused: {reason}", *(key or ("by",)))


def _type_of(grouping: Grouping) -> ColumnType:
    from dealprints.conditions.tree import CaseGrouping

    if isinstance(grouping, CaseGrouping):
        kinds: dict[type, ColumnType] = {bool: "bool", int: "int32", str: "text"}
        return kinds.get(type(grouping.cases[0][0]), "float64")
    if grouping.name_of:
        return "text"
    return "int32" if grouping.scale == 1 else "float64"
