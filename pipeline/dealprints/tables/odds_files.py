"""A table of odds that a TOML file in configs/tables declares: read, checked and counted.

Its rows are always exact counts. Only a mean that needs tricks is an estimate, from solved deals.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import read_text
from dealprints.plumbing.rows import as_cell
from dealprints.plumbing.tomlfile import TomlFile
from dealprints.tables.columns import DEALS, PROBABILITY, SAMPLES
from dealprints.tables.declaration import ALL_DEALS, Column, ColumnType, Inputs, Row, Table

if TYPE_CHECKING:
    from dealprints.conditions.tree import Grouping
    from dealprints.queries.question import Question

_TEXTS = ("description", "system", "opponents", "dealer", "vul", "filter", "given")
_SECTIONS = ("by", "mean", "meanings")
_COLUMN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_MOST_COLUMNS = 8
_AMONG_GIVENS = replace(
    PROBABILITY, meaning="The row's share of the deals that meet the givens, from 0 to 1."
)
_ENDS = ("low", "high")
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


def forget_tables() -> None:
    """Before a build, since a column's type may follow from a filter's file that has changed."""
    _table.cache_clear()


@lru_cache(maxsize=256)
def _table(name: str, path: str, text: str) -> Table:
    return _OddsFile(name, TomlFile.parse(text, path)).table()


class _OddsFile:
    def __init__(self, name: str, file: TomlFile) -> None:
        self._name, self._file = name, file
        self._check_keys()
        self._texts: dict[str, str] = {key: file.data[key] for key in _TEXTS if key in file.data}
        self._by, self._mean, self._meanings = map(self._section, _SECTIONS)
        self._check_columns()

    def table(self) -> Table:
        from dealprints.conditions.tree import ALWAYS, is_slow

        with warnings.catch_warnings(action="ignore"):  # they come when it is counted
            question = self._question()
        columns = [
            Column(name, _type_of(grouping), self._meanings.get(name, f"`{self._by[name]}`."))
            for name, grouping in zip(self._by, question.groupings, strict=True)
        ]
        columns += [DEALS, PROBABILITY if question.given == ALWAYS else _AMONG_GIVENS]
        columns += [SAMPLES] * question.is_slow
        for (name, text), mean in zip(self._mean.items(), question.means, strict=True):
            meaning = self._meanings.get(name, f"The mean of `{text}`.")
            columns.append(Column(name, "float64", meaning, nullable=is_slow(mean)))
            for end in _ENDS if is_slow(mean) else ():
                columns.append(
                    Column(f"{name}_{end}", "float64", f"The {end} end of {name}'s 95% interval.", True)
                )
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
                **({"mean": self._mean} if self._mean else {}),
                "columns": [
                    [each.name, each.type, each.meaning, *[True] * each.nullable] for each in columns
                ],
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
        if len(self._mean) > _MOST_COLUMNS:
            raise self._file.error(f"a table can have up to {_MOST_COLUMNS} means", "mean")
        taken = {DEALS.name, PROBABILITY.name, *[SAMPLES.name] * bool(self._mean)}
        wanted = [(name, "by", name) for name in self._by]
        wanted += [(name + end, "mean", name) for name in self._mean for end in ("", "_low", "_high")]
        for column, *path in wanted:
            if column.lower() in taken:  # SQL does not tell capitals apart
                raise self._file.error(f"the table already has a column named {column.lower()}", *path)
            taken.add(column.lower())
        for name in self._meanings:
            if name not in (named := [*self._by, *self._mean]):
                cause = f"there is no column {name} under [by] or [mean].{did_you_mean(name, named)}"
                raise self._file.error(cause, "meanings", name)

    def _question(self) -> Question:
        from dealprints.queries.question import read_question

        asked: dict[str, Any] = {key: text for key, text in self._texts.items() if key != "description"}
        try:
            question = read_question(**asked, by=list(self._by.values()), mean=list(self._mean.values()))
        except InputError as error:
            raise self._placed(error, asked) from None
        groupings, means = _by_column(self._by, question.groupings), _by_column(self._mean, question.means)
        return replace(question, groupings=groupings, means=means)

    def _placed(self, error: InputError, asked: dict[str, Any]) -> InputError:
        """The error at the line of the first key that cannot be read with those before it."""
        from dealprints.queries.question import read_question

        tries: dict[tuple[str, ...], dict[str, Any]] = {
            (key,): dict([*asked.items()][:end]) for end, key in enumerate(asked, 1)
        }
        for section, texts in {"by": self._by, "mean": self._mean}.items():
            tries |= {(section, name): {**asked, section: text} for name, text in texts.items()}
        for path, arguments in tries.items():
            try:
                read_question(**arguments)
            except InputError as own:
                return self._file.error(f"in {path[-1]}, {own}", *path)
        return self._file.error(str(error))

    def _load(self) -> list[Path]:
        """It lists only the solved library, since whatever is read here counts too."""
        from dealprints.library.solved import shipped_file

        with warnings.catch_warnings(action="ignore"):
            return [shipped_file()] if self._question().is_slow else []

    def _count(self, _: Inputs) -> dict[str, list[Any]]:
        from dealprints.conditions.tree import is_slow
        from dealprints.counting.limits import TooCostly
        from dealprints.queries.answer import answer
        from dealprints.queries.result import labelled_rows, means_of

        question = self._question()
        # A mean can be over all boards, but an average board's deals need not be a whole number.
        if len(replace(question.where_allowed(), means=()).by_board()) > 1:
            raise self._refusal('it depends on the board. Choose one, as with dealer = "n" and vul = "none"')
        try:
            rows = labelled_rows(answer(question, estimate=False))
        except TooCostly as reason:
            advice = (
                "A table's rows are exact counts, and tricks go under [mean]; `dealprints odds` can estimate"
            )
            raise self._refusal(f"it cannot be counted exactly, since {reason}. {advice}") from None
        except InputError as error:
            raise self._refusal(str(error), "given") from None
        if not rows:
            raise self._refusal("no deal passes its filter", "filter")
        columns: dict[str, list[Any]] = {}
        for name, labels in zip(self._by, zip(*(labels for labels, _ in rows), strict=True), strict=True):
            if any(type(each) is int and abs(each) >= 2**31 for each in set(labels)):
                raise self._refusal(f"the values of {name} are too large for a column", "by", name)
            columns[name] = list(map(as_cell, labels))
        for place, (name, mean) in enumerate(zip(self._mean, question.means, strict=True)):
            means = [means_of(row)[place][1] for _, row in rows]
            if not is_slow(mean) and any(type(each.value) is not Fraction for each in means):
                raise self._refusal(f"the mean {name} is too costly to count exactly", "mean", name)
            columns[name] = [None if each.value is None else float(each.value) for each in means]
            if is_slow(mean):
                columns |= {f"{name}_{end}": [getattr(each, end) for each in means] for end in _ENDS}
        return {
            **({"samples": [row.samples or 0 for _, row in rows]} if question.is_slow else {}),
            **columns,
            "deals": [row.deals for _, row in rows],
            "probability": [float(row.probability) for _, row in rows],
        }

    def _simulate(self, _: Inputs) -> Iterator[Row]:
        from dealprints.tables.simulation import simulated

        return simulated(self._question())

    def _refusal(self, reason: str, *key: str) -> InputError:
        return self._file.error(f"the table {self._name} is refused: {reason}", *(key or ("by",)))


def _by_column(texts: Mapping[str, str], groupings: tuple[Grouping, ...]) -> tuple[Grouping, ...]:
    """A question has each expression once, though two columns may share it."""
    by_text = dict(zip(dict.fromkeys(texts.values()), groupings, strict=True))
    return tuple(by_text[text] for text in texts.values())


def _type_of(grouping: Grouping) -> ColumnType:
    from dealprints.conditions.tree import CaseGrouping

    if isinstance(grouping, CaseGrouping):
        kinds: dict[type, ColumnType] = {bool: "bool", int: "int32", str: "text"}
        return kinds.get(type(grouping.cases[0][0]), "float64")
    if grouping.name_of:
        return "text"
    return "int32" if grouping.scale == 1 else "float64"
