"""Every table: the `TABLES` of each module here named `*_tables`, then those of configs/tables."""

import re
from collections import UserDict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import config_files, read_text, shipped
from dealprints.tables.declaration import Table
from dealprints.tables.odds_files import declared_table

FULL_DECK = 13

# The order of reading starts with these, and goes on by name.
_FIRST = ("dealprint_tables", "class_tables", "shape_tables", "filter_tables", "split_tables")
_found = {path.stem for path in Path(__file__).parent.glob("[a-z]*_tables.py")}
_declared = [
    (module, table)
    for module in (*(name for name in _FIRST if name in _found), *sorted(_found.difference(_FIRST)))
    for table in import_module(f"dealprints.tables.{module}").TABLES
]

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
# The reports, an archive's view in SQL, and the files that Windows cannot have.
_RESERVED = re.compile(r"reports|deals|con|prn|aux|nul|(com|lpt)\d")


def _table_files() -> list[tuple[str, Path]]:
    """As in a command, capitals and dashes in a name do not matter."""
    return [(stem.lower().replace("-", "_"), path) for stem, path in config_files("tables", ".toml").items()]


class _Registry(UserDict[str, Table]):
    """A file is read only when its table is looked up, so a mistake in it stops nothing else."""

    def _files(self) -> dict[str, Path]:
        usable = (each for each in _table_files() if _NAME.fullmatch(each[0]))
        return {
            name: path for name, path in usable if name not in self.data and not _RESERVED.fullmatch(name)
        }

    def __iter__(self) -> Iterator[str]:
        return iter([*self.data, *self._files()])

    def __len__(self) -> int:
        return len(self.data) + len(self._files())

    def __contains__(self, name: object) -> bool:
        return name in self.data or name in self._files()

    def __missing__(self, name: str) -> Table:
        return declared_table(name, self._files()[name])


TABLES = _Registry({table.name: table for _, table in _declared})
BUILT_IN = TABLES.data  # those that Python declares
DECLARED_IN: dict[str, str] = {table.name: f"tables.{module}" for module, table in _declared}


def tables_of_deck(ranks: int) -> list[str]:
    """The names of the tables that a build of everything makes."""
    always = {name: table for name, table in BUILT_IN.items() if not table.only_when_named}
    if ranks != FULL_DECK:
        return [name for name, table in always.items() if not table.full_deck_only]
    return [name for name in TABLES if name in always or name not in BUILT_IN]


def check_table_files() -> None:
    """Refuses a file whose name no table can have. A shipped table's name means the same in every dataset."""
    seen = {*BUILT_IN}
    for name, path in _table_files():
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{path}: a table's name is a letter, then letters, digits or _. Rename the file."
            )
        ours = shipped("configs", "tables", f"{name}.toml")
        if (
            name in seen
            or _RESERVED.fullmatch(name)
            or (ours.exists() and read_text(ours) != read_text(path))
        ):
            raise InputError(f"{path}: the name {name} is taken. Rename the file.")
        seen.add(name)
