"""Importing deal files into an archive: everything that is new, or nothing."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from dealprints import __version__
from dealprints.archives.chunks import Chunk
from dealprints.archives.documents import display_name
from dealprints.archives.folder import (
    ARCHIVE_SCHEMA,
    FORGOTTEN_SKIPS,
    ROW_KINDS,
    SIDE_SCHEMA,
    SKIP_SCHEMA,
    VERSION,
    VERSION_KEY,
    Archive,
    Kind,
    Transaction,
    file_name,
    transaction,
)
from dealprints.archives.identity import digests, origin_of
from dealprints.archives.matching import ArchiveFile, Matching, matched
from dealprints.archives.parquet import REPEATED_COLUMNS, ParquetSource
from dealprints.archives.sources import Reading, Source
from dealprints.formats.record import RECORD_SCHEMA
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import note
from dealprints.plumbing.threads import in_threads

# A row group ends at whichever comes first. It is the unit of every later read, and so of memory.
_GROUP_ROWS = 1 << 16
_GROUP_BYTES = 16 << 20
_SAME_SKIP = ["origin", "line", "kind"]


@dataclass(frozen=True)
class Imported:
    """What an import did. Of the records `read`, those not `added` were in the archive already."""

    read: int
    added: int
    skipped: int  # bad records
    passed_over: int  # files of other kinds, in folders and zips
    unreadable: int  # files
    replaced: int  # records of the archive that were read more fully this time


def import_deals(*sources: Source, into: PathLike, strict: bool = False) -> Imported:
    """Add the sources' new records to the archive `into`, a folder that is made if need be.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    Either every new record is stored or none is. Bad records and unreadable files are skipped with a
    warning; with `strict` they raise `InputError`, and nothing is stored.
    """
    return import_reading(Reading(sources, leave_out=_checked(into), sightings=True), into, strict)


def import_reading(reading: Reading, into: PathLike, strict: bool) -> Imported:
    try:
        with transaction(_checked(into)) as held:
            with closing(_chunks(reading, strict)) as chunks:
                draft = _drafted(chunks, held.scratch("draft"), str(into))
            with held.alone() as archive:
                added, replaced = _Update(held, archive).store(draft, reading)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DealprintsError(f"cannot import into {into}: {cause}. Nothing was stored") from None
    return Imported(reading.read, added, reading.skipped, reading.passed_over, reading.unreadable, replaced)


def _checked(into: PathLike) -> PathLike:
    if not isinstance(into, str | os.PathLike) or os.fspath(into) in ("", "-"):
        raise InputError(f"an archive is named by the path of its folder, not {into!r}")
    return into


def _chunks(reading: Reading, strict: bool) -> Generator[Chunk, None, None]:
    yield from reading.chunks("Importing")
    if strict and reading.skipped + reading.unreadable > reading.remembered:
        raise InputError(f"{reading.summary()}. A strict import takes all or nothing, so nothing was stored")


def _drafted(chunks: Iterable[Chunk], path: Path, name: str) -> ParquetSource:
    """The rows as they would be stored if each were a new record, which most are."""
    stream = os.urandom(8).hex()  # standard input and frames are another file each time

    def origins(names: pl.Series) -> pl.Series:
        known = {name: origin_of(name + stream * name.startswith("<")) for name in names.unique()}
        return names.replace_strict(known, return_dtype=pl.String)

    def frames() -> Iterator[pl.DataFrame]:
        for chunk in chunks:
            if chunk.is_archived:
                frame = chunk.records([*RECORD_SCHEMA, "occurrence", "origin", "release"])
                if frame["origin"].has_nulls():
                    frame = frame.with_columns(origin=origins(frame["file"].fill_null("")))
            else:
                frame = chunk.records(RECORD_SCHEMA.names())
                names = pl.col("file") if chunk.origin is None else pl.repeat(chunk.origin, pl.len())
                frame = frame.with_columns(
                    occurrence=pl.lit(1, pl.Int32),
                    origin=origins(frame.select(names).to_series()),
                    release=pl.lit(__version__),
                )
            yield from frame.iter_slices(_GROUP_ROWS)

    with _writer(path, ARCHIVE_SCHEMA) as write:
        groups = in_threads(lambda group: group.with_columns(digests(group)), _row_groups(frames()), 1)
        for _ in in_threads(write, groups, threads=1):
            pass
    return ParquetSource(name, path)


class _Update:
    """Stages the files that an import adds or changes, and commits them. The archive is locked meanwhile."""

    def __init__(self, held: Transaction, archive: Archive) -> None:
        self._held, self._archive = held, archive
        self._files: list[tuple[str, ArchiveFile]] = []  # each with the name of its import
        self._migrated: list[str] = []

    def store(self, draft: ParquetSource, reading: Reading) -> tuple[int, int]:
        """How many records were added, and how many replaced."""
        own = self._archive.next_import()
        self._gather()
        self._files.append((own, ArchiveFile(draft, "records", arriving=True)))
        with matched([file for _, file in self._files], after_undo=self._archive.has_undone) as matching:
            dropped, no_records, replaced = matching.counts()
            has_skips = self._stage_skips(own, reading, matching)
            is_wanted = has_skips or dropped < draft.rows
            changed = {self._files[place][0] for place in matching.changed_files()}
            for name in dict.fromkeys(name for name, _ in self._files):
                if name == own and not is_wanted:
                    continue
                if name in changed:
                    self._rewrite(name, matching)
                elif name == own or name in self._migrated:
                    os.replace(
                        self._held.scratch("draft" if name == own else name), self._staged(name, "records")
                    )
        self._held.commit(self._archive, own if is_wanted else None)
        if self._migrated:
            note(f"note: {self._archive.folder} now has format {VERSION}, which earlier releases cannot read")
        return draft.rows - no_records - replaced, replaced

    def _gather(self) -> None:
        """The archive's files. Those of format 1 are drafted anew, and arrive before the import's own."""
        arriving = []
        for kind in ROW_KINDS:
            for name, path in self._archive.files_by_import(kind).items():
                source = ParquetSource(display_name(path), path)
                if not source.columns >= {"digest", "occurrence"} or not source.version:
                    raise InputError(f"{source.name} was not written by `import`: move it out of the archive")
                if source.version == VERSION:
                    self._files.append((name, ArchiveFile(source, kind, arriving=False)))
                    continue
                draft = _drafted(
                    (chunk for chunk, _ in source.chunks()), self._held.scratch(name), source.name
                )
                if draft.rows != source.rows:
                    raise InputError(f"{source.name} is damaged: some of its deals cannot be read")
                arriving.append((name, ArchiveFile(draft, "records", arriving=True)))
                self._migrated.append(name)
                self._write_skips(name, pl.DataFrame([FORGOTTEN_SKIPS], SKIP_SCHEMA, orient="row"))
        self._files += arriving

    def _rewrite(self, name: str, matching: Matching) -> None:
        """A row stays with its own import, in the file for its kind."""
        own = {place: file for place, (each, file) in enumerate(self._files) if each == name}
        with ExitStack() as stack:
            writers: dict[Kind, Callable[[pl.DataFrame], None]] = {}

            def writer(kind: Kind) -> Callable[[pl.DataFrame], None]:
                if kind not in writers:
                    schema = ARCHIVE_SCHEMA if kind == "records" else SIDE_SCHEMA
                    writers[kind] = stack.enter_context(_writer(self._staged(name, kind), schema))
                return writers[kind]

            for place, (source, kind, _) in own.items():
                writer(kind)
                for group in range(source.groups):
                    changes = matching.changes(place, *source.starts[group : group + 2])
                    if changes["kind"].null_count() < source.starts[group + 1] - source.starts[group]:
                        rows = _changed(source.read(group, sorted(source.columns)), kind, changes)
                        for (new_kind,), part in rows.partition_by("kind", as_dict=True).items():
                            writer(new_kind)(part)

    def _stage_skips(self, own: str, reading: Reading, matching: Matching) -> bool:
        """Whether the import has skips that the archive lacks. Those of a file that was mended go."""
        origins = {name: origin_of(name) for name in {each.file for each in reading.losses}}
        rows = [
            (each.file, each.line or None, each.kind, each.cause, origins[each.file])
            for each in reading.losses
        ]
        skips = new = pl.DataFrame(rows, SKIP_SCHEMA, orient="row")
        if len(stored := self._archive.skips()):
            mended = set(stored["origin"]) & {origin_of(name) for name in reading.files if name[:1] != "<"}
            # A file that has none of its old deals any more is another one of the same name.
            mended -= self._stored_origins() - matching.origins_read_again() if mended else set()
            for name in self._archive.files_by_import("skipped"):
                old = self._archive.skips(name)
                gone = old.filter(pl.col("origin").is_in(mended)).join(
                    skips, _SAME_SKIP, "anti", nulls_equal=True
                )
                if len(gone):
                    self._write_skips(name, old.join(gone, _SAME_SKIP, "anti", nulls_equal=True))
            for key in (_SAME_SKIP, ["file", "line", "cause"]):
                new = new.join(stored, key, "anti", nulls_equal=True)
        if len(new):
            self._write_skips(own, new)
        return len(new) > 0

    def _stored_origins(self) -> set[str]:
        sources = (file.source for _, file in self._files[:-1])
        return {
            origin
            for source in sources
            for group in range(source.groups)
            for origin in source.read(group, ["origin"]).to_series().unique()
        }

    def _write_skips(self, name: str, skips: pl.DataFrame) -> None:
        with _writer(self._staged(name, "skipped"), SKIP_SCHEMA) as write:
            write(skips)

    def _staged(self, name: str, kind: Kind) -> Path:
        return self._held.staged(file_name(name, kind))


def _changed(rows: pl.DataFrame, kind: Kind, changes: pl.DataFrame) -> pl.DataFrame:
    """The rows that are kept, each with its `kind` and the `record` that it is a sighting of."""
    rows = rows.with_columns(
        kind=pl.lit(kind), record=pl.col("record") if kind != "records" else pl.lit(None, pl.String)
    )
    columns = (rows[name].scatter(changes["row"], changes[name]) for name in ("kind", "occurrence", "record"))
    return rows.with_columns(columns).drop_nulls("kind")


@contextmanager
def _writer(path: Path, schema: pl.Schema) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Each frame becomes a row group."""
    arrow = _arrow(schema.to_frame()).schema.with_metadata({VERSION_KEY: str(VERSION)})
    statistics = [name for name in ("board", "date") if name in schema]
    options = {"compression": "zstd", "use_dictionary": REPEATED_COLUMNS, "write_statistics": statistics}
    with (
        pa.OSFile(os.fsencode(path), "w") as stream,  # writes without the GIL, unlike Python's files
        pq.ParquetWriter(stream, arrow, write_page_checksum=True, **options) as writer,
    ):
        yield lambda frame: writer.write_table(_arrow(frame.select(schema.names())))


def _row_groups(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    rows, size = 0, 0.0
    for frame in frames:
        waiting.append(frame)
        rows, size = rows + len(frame), size + frame.estimated_size()
        if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield pl.concat(waiting)
            waiting, rows, size = [], 0, 0
    if rows:
        yield pl.concat(waiting)


def _arrow(frame: pl.DataFrame) -> pa.Table:
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())
