"""Which tables a build must make, and why. A table is up to date while all it is made from stays the same."""

import ast
import hashlib
import inspect
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dealprints
from dealprints.dataset.builder.config import BuildConfig
from dealprints.dataset.commit import staging_folder
from dealprints.dataset.manifest import (
    DECLARATION,
    FORMAT_VERSION,
    REPORTS,
    Manifest,
    TableEntry,
    table_names,
)
from dealprints.dataset.sources import digest_of, sources_of, texts_of
from dealprints.dataset.store import Store
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.text import quoted
from dealprints.tables.declaration import Table
from dealprints.tables.odds_files import forget_tables
from dealprints.tables.registry import DECLARED_IN, FULL_DECK, TABLES, check_table_files, tables_of_deck

MadeFrom = dict[str, dict[str, Any]]  # by kind ("config", "code", "files", "inputs", ...), then by name

_PACKAGE = Path(__file__).parents[2]


@dataclass(frozen=True)
class Step:
    """A table, or the reports."""

    name: str
    made_from: MadeFrom
    reason: str | None  # why it must be made; None if it is up to date
    entry: TableEntry | None  # as the dataset holds it now
    sources: Mapping[str, str] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.name, self.made_from)

    @property
    def folder(self) -> str:
        return staging_folder(self.name, self.fingerprint)


def declaration(name: str, ranks: int) -> Table:
    """The reports are planned as if they were one more table, made from all the others."""
    if name != REPORTS:
        return TABLES[name]
    return Table(REPORTS, "", (), None, inputs=tuple(tables_of_deck(ranks)), code=("reports",))


def with_inputs(asked: Sequence[str | Sequence[str]], ranks: int) -> list[str]:
    """The names to build, each after its inputs. Asking for nothing is asking for everything."""
    if ranks == FULL_DECK:
        forget_tables()
        check_table_files()
    everything = [*tables_of_deck(ranks), REPORTS]
    every_name = [*TABLES, REPORTS]
    ordered: dict[str, None] = {}

    def add(name: str) -> None:
        for needed in declaration(name, ranks).inputs:
            add(needed)
        ordered[name] = None

    known = [_known(name, every_name, ranks) for name in table_names(asked)]
    for name in sorted(known, key=every_name.index) or everything:
        add(name)
    return list(ordered)


def _known(name: str, every_name: list[str], ranks: int) -> str:
    if name not in every_name:
        hint = did_you_mean(name, every_name) or f" The tables are {', '.join(every_name[:-1])}."
        raise InputError(f"there is no table named {quoted(name)}.{hint}")
    if ranks != FULL_DECK and declaration(name, ranks).full_deck_only:
        raise InputError(f"the table {name} exists only for the full deck of {FULL_DECK} ranks")
    return name


def plan(
    names: list[str], config: BuildConfig, store: Store, manifest: Manifest | None, force: bool
) -> list[Step]:
    fingerprinter = Fingerprinter(config.ranks)
    steps: dict[str, Step] = {}
    for name in names:
        table = declaration(name, config.ranks)
        settings = {key: getattr(config, key) for key in table.settings}
        sources, inputs = sources_of(table), {each: steps[each].fingerprint for each in table.inputs}
        made_from = fingerprinter.made_from(table, settings, inputs, sources)
        entry = (
            None if manifest is None else manifest.reports if name == REPORTS else manifest.tables.get(name)
        )
        if entry and manifest and manifest.format_version < FORMAT_VERSION:
            reason: str | None = f"it is in format {manifest.format_version}"
        else:
            reason = _reason(name, made_from, entry, store, force)
        steps[name] = Step(name, made_from, reason, entry, texts_of(sources) if reason else {})
    return list(steps.values())


def _reason(
    name: str, made_from: MadeFrom, entry: TableEntry | None, store: Store, force: bool
) -> str | None:
    if entry is None:
        return "not built yet"
    if entry.fingerprint != fingerprint(name, made_from):
        return what_changed(entry.made_from, made_from)
    return "forced" if force else next(filter(None, map(store.fault, entry.files)), None)


class Fingerprinter:
    """Reads each source file once, so it is made anew for each build."""

    def __init__(self, ranks: int) -> None:
        self._ranks = ranks
        self._modules: dict[str, tuple[bytes, list[str]]] = {}
        self._compressor = version("pyarrow")

    def made_from(
        self,
        table: Table,
        settings: Mapping[str, Any],
        inputs: Mapping[str, str],
        sources: Mapping[str, Path],
    ) -> MadeFrom:
        """`inputs` are the fingerprints of the tables that this one reads."""
        return {
            "config": {"ranks": self._ranks, **settings},
            "code": {"dealprints": self.code_of(table), "pyarrow": self._compressor},
            "files": {name: digest_of(path) for name, path in sources.items()},
            "inputs": dict(inputs),
            **({"parts": {"version": table.parts.version}} if table.parts else {}),
            **({DECLARATION: dict(table.declared)} if table.declared else {}),
        }

    def code_of(self, table: Table) -> str:
        """A digest of the table's modules and subpackages, and of all that they import from this package."""
        modules = [*table.code, *([DECLARED_IN[table.name]] if table.name in DECLARED_IN else [])]
        modules += ["dataset.encoders.derived"] if table.make or table.parts else []
        reached, waiting = set(), list(modules)
        while waiting:
            if (name := waiting.pop()) not in reached:
                reached.add(name)
                waiting += self._module(name)[1]
        return _digest(b"".join(self._module(name)[0] for name in sorted(reached)))

    def _module(self, name: str) -> tuple[bytes, list[str]]:
        if name not in self._modules:
            sources = {path: path.read_bytes().replace(b"\r\n", b"\n") for path in _sources(name)}
            imports = [each for path, source in sources.items() for each in imports_of(path, source)]
            self._modules[name] = hashlib.sha256(b"".join(sources.values())).digest(), imports
        return self._modules[name]


def fingerprint(name: str, made_from: MadeFrom) -> str:
    return _digest(json.dumps([name, made_from], sort_keys=True).encode())


def what_changed(before: Mapping[str, Any], now: MadeFrom) -> str:
    """The first difference between two tables' makings, for a person."""
    for kind, parts in now.items():
        earlier = before.get(kind, {})
        for name in {**parts, **earlier}:
            old, new = earlier.get(name), parts.get(name)
            if old == new:
                continue
            if kind == "config" or name == "pyarrow":
                return f"{name} changed from {old} to {new}"
            if kind == DECLARATION:
                return f"its {'columns' if name == 'by' else name} changed"
            if kind in ("code", "parts"):
                return "its code changed"
            change = "is new" if old is None else "is gone" if new is None else "changed"
            return f"{'its input ' if kind == 'inputs' else ''}{name} {change}"
    return "its fingerprint changed"


def _sources(name: str) -> list[Path]:
    """A module's file, or every file of a subpackage, templates included."""
    path = _PACKAGE.joinpath(*name.split("."))
    if not path.is_dir():
        return [path.with_suffix(".py")]
    files = (file for file in path.rglob("[!.]*[!~]") if file.is_file() and file.parent.name != "__pycache__")
    return sorted(files, key=lambda file: file.parts)  # Windows would ignore case


@lru_cache(maxsize=1024)  # parsing is most of a fingerprint's time, and a worker takes one for each table
def imports_of(path: Path, source: bytes) -> list[str]:
    """The modules of this package that a source file imports anywhere in it, named as in `_sources`."""
    package = path.relative_to(_PACKAGE.parent).parts[:-1]
    names: list[list[str]] = []
    for node in _statements(ast.parse(source).body) if path.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            names += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = [*base, *(node.module.split(".") if node.module else ())]
            names += [[*module, alias.name] for alias in node.names]
    return [_module_of(rest) for first, *rest in names if first == _PACKAGE.name]


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """As `ast.walk`, but several times sooner, since no import stands inside an expression."""
    for node in body:
        yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, block, ()))


def _module_of(parts: list[str]) -> str:
    """The module that a dotted name is, or is found in. A public name is found where it is defined."""
    if parts and parts[0] in dealprints.__all__:
        return str(inspect.unwrap(getattr(dealprints, parts[0])).__module__).removeprefix("dealprints.")
    if _PACKAGE.joinpath(*parts, "__init__.py").is_file():
        return ".".join([*parts, "__init__"])
    if _PACKAGE.joinpath(*parts).with_suffix(".py").is_file():
        return ".".join(parts)
    return _module_of(parts[:-1])


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
