"""Which tables a build must make, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from dealprints.dataset.config import BuildConfig
from dealprints.dataset.fingerprints import Fingerprinter, MadeFrom, fingerprint, what_changed
from dealprints.dataset.manifest import Manifest, TableEntry
from dealprints.dataset.staging import staging_folder
from dealprints.dataset.store import Store
from dealprints.errors import InputError, did_you_mean
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.declaration import Table
from dealprints.tables.registry import FULL_DECK, TABLES, tables_of_deck
from dealprints.text import quoted

REPORTS = "reports"


@dataclass(frozen=True)
class Step:
    """A table, or the reports."""

    name: str
    made_from: MadeFrom
    reason: str | None  # why it must be made; None if it is up to date
    entry: TableEntry | None  # as the dataset holds it now

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.name, self.made_from)

    @property
    def folder(self) -> str:
        return staging_folder(self.name, self.fingerprint)


def declaration(name: str, ranks: int) -> Table:
    """The reports are planned as if they were one more table, which reads all the small ones."""
    if name != REPORTS:
        return TABLES[name]
    inputs = tuple(table for table in tables_of_deck(ranks) if table != SPECIFIC.name)
    return Table(REPORTS, "", (), None, inputs=inputs, code=("reports",))


def table_names(given: Sequence[str | Sequence[str]]) -> list[str]:
    """Names as people type them, given one by one or in a list."""
    typed = [name for each in given for name in (each if isinstance(each, list | tuple) else [each])]
    return [str(name).strip().lower().replace("-", "_") for name in typed]


def with_inputs(asked: Sequence[str | Sequence[str]], ranks: int) -> list[str]:
    """The names to build, each after its inputs. Asking for nothing is asking for everything."""
    everything = [*tables_of_deck(ranks), REPORTS]
    ordered: dict[str, None] = {}

    def add(name: str) -> None:
        for needed in declaration(name, ranks).inputs:
            add(needed)
        ordered[name] = None

    known = [_known(name, everything) for name in table_names(asked)]
    for name in sorted(known, key=everything.index) or everything:
        add(name)
    return list(ordered)


def _known(name: str, everything: list[str]) -> str:
    if name in everything:
        return name
    if name in TABLES:
        raise InputError(f"the table {name} exists only for the full deck of {FULL_DECK} ranks")
    hint = did_you_mean(name, everything) or f" The tables are {', '.join(everything[:-1])}."
    raise InputError(f"there is no table named {quoted(name)}.{hint}")


def plan(
    names: list[str], config: BuildConfig, store: Store, manifest: Manifest | None, force: bool
) -> list[Step]:
    fingerprinter = Fingerprinter(config.ranks)
    steps: dict[str, Step] = {}
    for name in names:
        table = declaration(name, config.ranks)
        settings = {key: getattr(config, key) for key in table.settings}
        made_from = fingerprinter.made_from(
            table, settings, {each: steps[each].fingerprint for each in table.inputs}
        )
        entry = (
            None if manifest is None else manifest.reports if name == REPORTS else manifest.tables.get(name)
        )
        steps[name] = Step(name, made_from, _reason(name, made_from, entry, store, force), entry)
    return list(steps.values())


def _reason(
    name: str, made_from: MadeFrom, entry: TableEntry | None, store: Store, force: bool
) -> str | None:
    if entry is None:
        return "not built yet"
    if entry.fingerprint != fingerprint(name, made_from):
        return what_changed(entry.made_from, made_from)
    return "forced" if force else next(filter(None, map(store.fault, entry.files)), None)
