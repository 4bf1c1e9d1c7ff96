"""`sql`: DuckDB, with a view of each table and of an archive."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb

from dealprints.dataset.interrupts import on_ctrl_c
from dealprints.dataset.location import Location, open_location
from dealprints.dataset.manifest import (
    FORMAT_VERSION,
    FileEntry,
    Manifest,
    NoManifestError,
    TableEntry,
    read_manifest,
)
from dealprints.dataset.store import Store, open_store
from dealprints.plumbing.errors import DealprintsError, InputError, did_you_mean, warn
from dealprints.plumbing.files import PathLike, usable_cores
from dealprints.plumbing.text import plain, quoted
from dealprints.plumbing.threads import in_threads, refuse_forked_child
from dealprints.tables.dealprint_tables import SPECIFIC

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

    from dealprints.dataset.remote import RemoteFiles

Parameters = Sequence[Any] | Mapping[str, Any]

_DEFAULT_OUT = "outputs"
_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,  # else a table's name could mean one of our own variables
}
_QUOTED_OR_NOT = re.compile(r"""('[^']*'|"[^"]*"|--.*)|[^'"-]+""")
_MAY_READ_ANY_TABLE = re.compile(
    r"\b(show|pragma|information_schema|duckdb_|pg_|sqlite_|query)", re.IGNORECASE
)
_BY_TEXT = {"query", "query_table"}
_MISSING_TABLE = re.compile(r"Table with name (.+?) does not exist")
_CANNOT_FINISH = (
    duckdb.IOException,
    duckdb.OutOfMemoryException,
    duckdb.InternalError,
    duckdb.FatalException,
)
_WITHOUT_ROWS = (duckdb.StatementType.CREATE, duckdb.StatementType.DROP, duckdb.StatementType.SET)
_NOT_FOR_POLARS = re.compile(r"\b(UHUGEINT|BIGNUM|BIT|UNION|INTERVAL|VARIANT|GEOMETRY)\b")


def sql(
    query: str,
    params: Parameters | None = None,
    *,
    frames: Mapping[str, Any] | None = None,
    out: PathLike = "outputs",
    archive: PathLike | None = None,
) -> pl.DataFrame:
    """Run a query in DuckDB's SQL, with a view of each table of the dataset in the folder or URL `out`.

    `params` is a list of values for each `?`, or a dict for each `$name`. `frames` adds your own polars,
    pandas or Arrow tables, by name. `archive` adds an archive's records as the view `deals`. With either,
    no dataset is needed. Of several statements, the last takes the parameters and gives the result.
    Counts of deals come back exactly, as decimals. The whole result is held in memory.
    """
    refuse_forked_child()
    import polars as pl

    with answering(query, out, archive, params, frames or {}) as answer:
        if answer is None:
            return pl.DataFrame()
        cells = [
            f"{each.sql}::VARCHAR" if _NOT_FOR_POLARS.search(each.type) else each.sql
            for each in answer.columns
        ]
        return answer.frame(answer.select(cells).to_arrow_table())


@dataclass(frozen=True)
class ResultColumn:
    name: str
    type: str  # as SQL spells it
    sql: str  # an expression for its value


class Answer:
    """The last statement's result, yet to be fetched."""

    def __init__(self, relation: duckdb.DuckDBPyRelation) -> None:
        self._relation = relation
        self.names: list[str] = []
        self.columns: list[ResultColumn] = []
        for place, (given, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
            # A join often gives one name twice; the second `id` becomes `id_1`.
            choices = chain([given], (f"{given}_{repeat}" for repeat in count(1)))
            self.names.append(next(name for name in choices if name not in self.names))
            self.columns.append(ResultColumn(self.names[-1], str(kind), f"#{place}"))

    def select(self, expressions: list[str]) -> duckdb.DuckDBPyRelation:
        return self._relation.project(
            ", ".join(f"{each} AS c{place}" for place, each in enumerate(expressions))
        )

    def frame(self, selected: pa.Table) -> pl.DataFrame:
        import polars as pl

        frame = pl.DataFrame(selected.rename_columns(self.names))
        # A HUGEINT arrives as a decimal of 38 digits. Where it has 39, only the integer beneath is right.
        huge = (frame[each.name].to_physical() for each in self.columns if each.type == "HUGEINT")
        return frame.with_columns(each for each in huge if not each.is_between(1 - 10**38, 10**38 - 1).all())


@contextmanager
def answering(
    query: str,
    out: PathLike,
    archive: PathLike | None,
    params: Parameters | None = None,
    frames: Mapping[str, Any] = {},
    *,
    as_program: bool = False,
) -> Iterator[Answer | None]:
    """Runs a query. DuckDB's errors, also those in fetching the result, become ours.

    The program ends on SIGTERM and SIGHUP as on Ctrl-C; a caller in Python may mean otherwise by them.
    """
    if not isinstance(query, str):
        raise InputError(f"the query must be text, not {type(query).__name__}")
    if not isinstance(params, list | tuple | Mapping | None):
        raise InputError(
            f"params must be a list for each ?, or a dict for each $name, not {type(params).__name__}"
        )
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="dealprints-"))
        connection = stack.enter_context(duckdb.connect(config={**_SETTINGS, "temp_directory": scratch}))
        # DuckDB looks for a signal only between its tasks, and one task can run for hours.
        stack.enter_context(on_ctrl_c(connection.interrupt, or_when_told_to_end=as_program))
        session = _Session(connection, Path(scratch))
        try:
            query = _as_meant(query)
            session.show(query, out, archive, frames)
            yield session.run(query, params)
        except (duckdb.Error, RuntimeError, OSError) as error:
            if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
                connection.interrupt()
                raise KeyboardInterrupt from None
            if not isinstance(error, duckdb.Error):
                raise
            raise session.explain(error) from None


def _as_meant(query: str) -> str:
    """Undoes a word processor's quotes, spaces and dashes, but not inside plain quotes."""
    query = query.encode(errors="replace").decode()
    return _QUOTED_OR_NOT.sub(lambda part: part[1] or plain(part[0]), query)


def _words(query: str) -> set[str]:
    return set(re.findall(r"\w+", query.lower()))


class _Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._connection = connection
        self._scratch = scratch
        self._remote: RemoteFiles | None = None
        self._views: list[str] = []
        self._no_dataset: NoManifestError | None = None

    def show(self, query: str, out: PathLike, archive: PathLike | None, frames: Mapping[str, Any]) -> None:
        self._connection.execute("SET enable_progress_bar = false")  # it would be drawn on stdout
        location = open_location(out)
        try:
            self._show_dataset(location, read_manifest(location), query)
        except NoManifestError as absence:
            if (archive is None and not frames) or location.name != _DEFAULT_OUT:
                raise
            self._no_dataset = absence
        if archive is not None:
            from dealprints.archives.views import VIEWS, create_views

            for name in set(VIEWS).intersection(self._views, _words(query)):
                raise InputError(
                    f"both the dataset and the archive have a table {name}: rename the dataset's"
                )
            self._views += create_views(self._connection, archive)
        for name, frame in frames.items():
            self._show_frame(name, frame)

    def run(self, query: str, params: Parameters | None) -> Answer | None:
        statements = self._connection.extract_statements(query)
        if not statements:
            raise InputError("the query is empty. To list the tables, try: SHOW TABLES")
        if any(statement.type == duckdb.StatementType.LOAD for statement in statements):
            raise InputError(
                "extensions cannot be installed or loaded here: use DuckDB itself, with catalog.sql"
            )
        relation = self._connection.sql(query, params=params)
        return None if relation is None or statements[-1].type in _WITHOUT_ROWS else Answer(relation)

    def _show_dataset(self, location: Location, manifest: Manifest, query: str) -> None:
        """Making a view opens its files, so only those that the query may need are made."""
        self._views += manifest.tables
        if manifest.format_version < FORMAT_VERSION:
            warn(f"{location.name} is in format 1, with older column names. `dealprints build` upgrades it.")
        if location.is_local:
            root = glob.escape(location.root) + "/"
        else:
            from dealprints.dataset.remote import PROTOCOL, RemoteFiles

            self._remote = RemoteFiles(location, manifest, self._scratch)
            self._connection.register_filesystem(self._remote)
            root = f"{PROTOCOL}://"
        words = _words(query)
        for name, table in manifest.tables.items():
            if name not in words and not _MAY_READ_ANY_TABLE.search(query):
                continue
            # Listing the tables reads no row, but `query_table` can read one that is not named.
            fault = self._fault(location, name, table, is_read=name in words or bool(words & _BY_TEXT))
            try:
                if not fault:
                    self._show(name, [root + file.path for file in table.files])
            except duckdb.Error as error:
                fault = str(self._remote_failure() or _first_line(error))
            if fault:
                raise DealprintsError(
                    f"cannot read the table {name}: {fault}\n"
                    f"Check the dataset with: dealprints verify --out {location.name}"
                )

    def _fault(self, location: Location, name: str, table: TableEntry, is_read: bool) -> str | None:
        """DuckDB checks no checksum, and would meet a missing or cut file only after printing some rows."""
        if self._remote is None:
            faults = in_threads(
                partial(_local_fault, open_store(location), is_read), table.files, usable_cores()
            )
            return next(filter(None, list(faults)), None)
        if is_read and name != SPECIFIC.name:  # of which a query fetches only the pages that it needs
            try:
                for file in table.files:
                    self._remote.download(file)
            except DealprintsError as failure:
                return str(failure)
        return None

    def _show_frame(self, name: str, frame: Any) -> None:
        if str(name).lower() in map(str.lower, self._views):
            raise InputError(f"there is a table named {quoted(name)} already: give your frame another name")
        try:
            self._connection.register(name, frame)
        except (duckdb.InvalidInputException, TypeError):
            kind = type(frame).__name__
            raise InputError(
                f"the frame {quoted(str(name))} is a {kind}: give a polars, pandas or Arrow table"
            ) from None
        self._views.append(name)

    def _show(self, name: str, paths: list[str]) -> None:
        # A folder named like `a=b` would otherwise add a column.
        self._connection.read_parquet(paths, hive_partitioning=False).create_view(name)

    def _remote_failure(self) -> DealprintsError | None:
        return self._remote.failure if self._remote else None

    def explain(self, error: duckdb.Error) -> DealprintsError:
        if failure := self._remote_failure():
            return failure
        message = str(error).strip()
        if missing := _MISSING_TABLE.search(message):
            return InputError(f"there is no table named {quoted(missing[1])}.{self._table_hint(missing[1])}")
        if "INSTALL " in message:  # DuckDB's advice, which cannot be followed here
            return InputError(f"{_first_line(error)}\nExtensions are not loaded here. For a URL, use --out.")
        if "Overflow" in message:
            message += "\nExact numbers hold 38 digits. Use probability, or cast first: deals::DOUBLE"
        cannot_finish = isinstance(error, _CANNOT_FINISH) and "No files found" not in message
        return DealprintsError(message) if cannot_finish else InputError(message)

    def _table_hint(self, name: str) -> str:
        from dealprints.archives.views import VIEWS
        from dealprints.tables.registry import TABLES

        name = name.lower()
        if name in VIEWS:
            return " For the records of an archive, add --archive DIR."
        if name in TABLES and self._no_dataset:
            return f" It is a table of the dataset, but {self._no_dataset}"
        if name in TABLES:
            return (
                f" This dataset does not have it: build or fetch {name} first, as in: dealprints build {name}"
            )
        return did_you_mean(name, self._views) or f" The tables are: {', '.join(self._views)}."


def _local_fault(store: Store, is_read: bool, file: FileEntry) -> str | None:
    return store.fault(file) if is_read or store.size(file.path) != file.bytes else None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
