"""A table of odds that a TOML file in configs/tables declares: read, checked and counted."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import find_config, read_text
from dealprints.plumbing.text import quoted
from dealprints.plumbing.tomlfile import TomlFile
from dealprints.tables.declaration import ALL_DEALS, DEALS, PROBABILITY, Column, ColumnType, Inputs, Table

if TYPE_CHECKING:
    from dealprints.conditions.tree import Grouping

_TEXTS = ("description", "filter", "given", "system", "dealer", "vul")
_SECTIONS = ("by", "meanings")
_COLUMN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_MOST_COLUMNS = 8
_EXAMPLE = 'Under a line [by], give each column a name and an expression: points = "s.hcp"'
_SHARE_OF_GIVENS = Column(
    "probability", "float64", "The row's share of the deals that meet the givens, from 0 to 1."
)


def declared_table(name: str, path: Path) -> Table:
    return _table(name, str(path), read_text(path))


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
            self._check_question()
            columns = [
                Column(name, _type_of(self._grouping(name)), self._meanings.get(name, f"`{expression}`."))
                for name, expression in self._by.items()
            ]
        columns += [DEALS, _SHARE_OF_GIVENS if "given" in self._texts else PROBABILITY]
        return Table(
            self._name,
            " ".join(self._texts["description"].split()),
            tuple(columns),
            self._count,
            key=tuple(self._by),
            checks=() if self._texts.keys() & {"filter", "given"} else (ALL_DEALS,),
            code=("tables.odds_files",),
            files=self._files_read,
            full_deck_only=True,
            declared={
                **self._texts,
                "by": self._by,
                "columns": [[column.name, column.type, column.meaning] for column in columns],
            },
        )

    def _check_keys(self) -> None:
        file, known = self._file, (*_TEXTS, *_SECTIONS)
        for key, value in file.data.items():
            if key not in known:
                hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
                raise file.error(f"unknown key {quoted(key)}.{hint}", key)
            if key in _TEXTS and not (isinstance(value, str) and value.strip()):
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

    def _check_question(self) -> None:
        from dealprints.bidding.system_file import find_system
        from dealprints.cards.seats import Seat, Vulnerability
        from dealprints.queries.load import load_filter

        for key, read in {"system": find_system, "dealer": Seat.parse, "vul": Vulnerability.parse}.items():
            if key in self._texts:
                with self._reading(key):
                    read(self._texts[key])
        for key in ("filter", "given"):
            with self._reading(key):
                load_filter(self._texts.get(key), system=self._system)

    def _grouping(self, name: str) -> Grouping:
        """It may use what the filter defines or, failing that, what the givens do."""
        from dealprints.queries.load import load_grouping

        text, system = self._by[name], self._system
        if "given" in self._texts and "filter" in self._texts:
            with suppress(InputError):
                return load_grouping(text, system=system, filter_source=self._texts["filter"])
        with self._reading("by", name):
            source = self._texts.get("given", self._texts.get("filter"))
            return load_grouping(text, system=system, filter_source=source)

    @contextmanager
    def _reading(self, *key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._file.error(f"in {key[-1]}, {error}", *key) from None

    def _files_read(self) -> list[Path]:
        from dealprints.bidding.system_file import find_system
        from dealprints.queries.load import load_filter

        files = [find_system(self._system)]
        conditions = [text for text in self._by.values() if re.search(r"\buse\b", text, re.IGNORECASE)]
        for text in filter(None, (self._texts.get("filter"), self._texts.get("given"), *conditions)):
            with suppress(InputError):  # most texts name no file
                files.append(find_config(text, "filters", ".filter", "filter"))
            with suppress(InputError):  # a column may need what the filter defines
                files += map(Path, load_filter(text, system=self._system).used)
        return files

    def _count(self, _: Inputs) -> dict[str, list[Any]]:
        from dealprints.counting.count import count_deals, count_rows
        from dealprints.counting.limits import TooCostly
        from dealprints.queries.odds import Question
        from dealprints.queries.request import board_cycle, read_filter

        passing, given = (read_filter(self._texts.get(key), self._system) for key in ("filter", "given"))
        asked = Question(passing.condition, given.condition, tuple(map(self._grouping, self._by)))
        script = passing if passing.script else given
        boards = board_cycle(
            self._texts.get("dealer", script.dealer), self._texts.get("vul", script.vulnerable)
        )
        question, *others = {asked.on(board) for board in boards}
        if others:
            raise self._refusal('it depends on the board. Choose one, as with dealer = "n" and vul = "none"')
        try:
            if not (total := count_deals(question.given)):
                raise self._refusal("no deal meets its givens", "given")
            counts = count_rows(question.passing, question.groupings)
        except TooCostly as reason:
            advice = "A table holds only exact counts; `dealprints odds` can give an estimate"
            raise self._refusal(f"it cannot be counted exactly, since {reason}. {advice}") from None
        if not counts:
            raise self._refusal("no deal passes its filter", "filter")
        columns: dict[str, list[Any]] = {}
        for name, grouping, values in zip(
            self._by, question.groupings, zip(*counts, strict=True), strict=True
        ):
            labels = {value: grouping.label(value) for value in set(values)}
            plain = {value: float(each) if type(each) is Fraction else each for value, each in labels.items()}
            if any(type(each) is int and abs(each) >= 2**31 for each in plain.values()):
                raise self._refusal(f"the values of {name} are too large for a column", "by", name)
            columns[name] = [plain[value] for value in values]
        deals = list(counts.values())
        return {**columns, "deals": deals, "probability": [each / total for each in deals]}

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
