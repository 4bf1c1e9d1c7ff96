"""Every table: the `TABLES` of each module here named `*_tables`, then those of configs/tables."""

import re
from collections import UserDict
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import config_files, shipped
from dealprints.tables.declaration import Table
from dealprints.tables.odds_files import declared_table, is_same_question

FULL_DECK = 13

# A build and a manifest list the tables of these first, and then the rest by module.
_FIRST = ("dealprint_tables", "class_tables", "shape_tables", "filter_tables", "split_tables")
_found = {path.stem for path in Path(__file__).parent.glob("[a-z]*_tables.py")}
_declared = [
    (module, table)
    for module in (*_FIRST, *sorted(_found.difference(_FIRST)))
    for table in import_module(f"dealprints.tables.{module}").TABLES
]

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
# The reports, an archive's main view in SQL, and the files that Windows cannot have.
_RESERVED = re.compile(r"reports|deals|con|prn|aux|nul|(com|lpt)\d")

SUBJECTS = {
    "One hand": (
        *("patterns", "shapes", "hand_hcp", "hand_strength", "hand_honours", "hand_quicktricks"),
        "hand_freakness",
    ),
    "A partnership": (
        *("partnership_hcp", "partnership_patterns", "partnership_strength", "partnership_honours"),
        *("partnership_losers", "partnership_shapes", "pattern_pairs"),
    ),
    "One suit": ("suit_splits", "suit_combinations", "suit_holdings", "suit_residues"),
    "The whole deal": ("fits", "deal_hcp", "longest_suit", "deal_shortness", "deal_freakness", "filter_odds"),
    "Dealprints": ("specific_dealprints", "generic_dealprints", "most_common", "multiplicities"),
    "Tricks and scores": (
        *("solved_deals", "tricks_by_strength", "total_tricks", "card_values", "evaluators"),
        *("contract_scores", "imp_scale"),
    ),
    "Bidding": ("opening_frequencies", "auctions", "relay_capacity", "relay_schemes", "relay_scores"),
}


def by_subject(names: Iterable[str]) -> dict[str, list[str]]:
    """These tables in the order of reading, with the user's own last."""
    left = dict.fromkeys(names)
    groups = {subject: [name for name in members if name in left] for subject, members in SUBJECTS.items()}
    groups["Other tables"] = [
        name for name in left if not any(name in members for members in groups.values())
    ]
    return {subject: members for subject, members in groups.items() if members}


def is_shipped(name: str) -> bool:
    return name in BUILT_IN or _shipped_file(name).exists()


def _shipped_file(name: str) -> Path:
    return shipped("configs", "tables", f"{name}.toml")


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
        path = self._files()[name]
        return declared_table(name, _shipped_file(name) if is_shipped(name) else path)


TABLES = _Registry({table.name: table for _, table in _declared})
BUILT_IN = TABLES.data  # those that Python declares
DECLARED_IN: dict[str, str] = {table.name: f"tables.{module}" for module, table in _declared}


def tables_of_deck(ranks: int) -> list[str]:
    """The names of the tables that a build of everything makes."""
    if ranks == FULL_DECK:
        return list(TABLES)
    return [name for name, table in BUILT_IN.items() if not table.full_deck_only]


def check_table_files() -> None:
    """Refuses a file whose name no table can have. A shipped table's name means the same in every dataset."""
    seen = {*BUILT_IN}
    for name, path in _table_files():
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{path}: a table's name is a letter, then letters, digits or _. Rename the file."
            )
        ours = _shipped_file(name)  # a copy of it may be from a release that named its columns otherwise
        if name in seen or _RESERVED.fullmatch(name) or (ours.exists() and not is_same_question(ours, path)):
            raise InputError(f"{path}: the name {name} is taken. Rename the file.")
        seen.add(name)
