"""Importing deal files into an archive: all the records that are new, or none."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dealprints.archives.documents import display_name
from dealprints.archives.folder import VERSION, VERSION_KEY, archive_files, transaction
from dealprints.archives.identity import Ledger, digests
from dealprints.archives.parquet import REPEATED_COLUMNS, ParquetSource
from dealprints.archives.sources import Reading, Source
from dealprints.formats.record import LATER_COLUMNS, RECORD_SCHEMA
from dealprints.plumbing.errors import DealprintsError, InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.threads import in_threads

_ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Imported:
    """What an import did. Of the records `read`, those not `added` were in the archive already."""

    read: int
    added: int
    skipped: int  # bad records
    passed_over: int  # files of other kinds, in folders and zips
    unreadable: int  # files


def import_deals(*sources: Source, into: PathLike, strict: bool = False) -> Imported:
    """Add the sources' new records to the archive `into`, a folder that is made if need be.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    Either every new record is stored or none is. Bad records and unreadable files are skipped with a
    warning; with `strict` they raise `InputError`, and nothing is stored.
    """
    return import_reading(Reading(sources, leave_out=_checked(into)), into, strict)


def import_reading(reading: Reading, into: PathLike, strict: bool) -> Imported:
    with closing(_frames(reading, strict)) as frames:
        added = add_records(_checked(into), frames)
    return Imported(reading.read, added, reading.skipped, reading.passed_over, reading.unreadable)


def _checked(into: PathLike) -> PathLike:
    if not isinstance(into, str | os.PathLike) or os.fspath(into) in ("", "-"):
        raise InputError(f"an archive is named by the path of its folder, not {into!r}")
    return into


def _frames(reading: Reading, strict: bool) -> Generator[pl.DataFrame, None, None]:
    with closing(reading.chunks("Importing")) as chunks:
        for chunk in chunks:
            origin = pl.col("file") if chunk.origin is None else pl.lit(chunk.origin)
            yield from (
                chunk.records(RECORD_SCHEMA.names()).with_columns(origin=origin).iter_slices(_ROWS_AT_ONCE)
            )
    if strict and (reading.skipped or reading.unreadable):
        raise InputError(f"{reading.summary()}. A strict import takes all or nothing, so nothing was stored")


ARCHIVE_SCHEMA = pl.Schema({**RECORD_SCHEMA, "digest": pl.String(), "occurrence": pl.Int32()})

# A row group ends at whichever comes first. It is the unit of every later read, and so of memory.
_GROUP_ROWS = 1 << 16
_GROUP_BYTES = 16 << 20


def add_records(folder: PathLike, frames: Iterable[pl.DataFrame]) -> int:
    """Store the records that the archive lacks, in one commit, and say how many they were.

    Besides a record's columns, each frame has `origin`: occurrences are counted within one of these.
    """
    try:
        with (
            transaction(folder) as (held, draft),
            tempfile.TemporaryDirectory(prefix="dealprints-") as scratch,
            closing(Ledger(scratch)) as ledger,
        ):
            columns, left_out = _columns_of(held.folder), set[str]()
            _write(draft, _narrowed(_identified(frames, ledger), columns, left_out), columns)
            with held.alone():
                occurrences = ledger.settle(_stored_identities(held.folder))
                added = int(np.count_nonzero(occurrences))
                if added and (occurrences != 1).any():  # the draft took every record for a first
                    whole, draft = draft, held.draft()
                    _write(draft, _row_groups(_renumbered(whole, occurrences)), columns)
                if added:
                    held.commit(draft)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DealprintsError(f"cannot import into {folder}: {cause}. Nothing was stored") from None
    if added and left_out:
        warn(
            f"{folder} was begun by an earlier release, and has no place for {', '.join(sorted(left_out))} "
            "but each record's `raw` text. To have these columns, import into a new archive"
        )
    return added


def _columns_of(folder: Path) -> list[str]:
    """All files of an archive have the same columns, so that any engine can read them as one table."""
    for path in archive_files(folder)[:1]:
        stored = ParquetSource(display_name(path), path, origin="").columns
        return [name for name in ARCHIVE_SCHEMA if name in stored or name not in LATER_COLUMNS]
    return ARCHIVE_SCHEMA.names()


def _narrowed(
    groups: Iterable[pl.DataFrame], columns: list[str], left_out: set[str]
) -> Iterator[pl.DataFrame]:
    for group in groups:
        left_out.update(name for name in LATER_COLUMNS if name not in columns and group[name].count())
        yield group.select(columns)


def _identified(frames: Iterable[pl.DataFrame], ledger: Ledger) -> Iterator[pl.DataFrame]:
    def identified(group: pl.DataFrame) -> pl.DataFrame:
        digest = digests(group)
        ledger.arrive(digest, group["origin"])
        return group.with_columns(digest, occurrence=pl.lit(1, pl.Int32))

    return in_threads(identified, _row_groups(frames), threads=1)


def _stored_identities(folder: Path) -> Iterator[pl.DataFrame]:
    for path in archive_files(folder):
        source = ParquetSource(display_name(path), path, origin="")
        if not source.columns >= {"digest", "occurrence"}:
            raise InputError(f"{source.name} was not written by `import`: move it out of the archive")
        for group in range(source.groups):
            yield source.read(group, ["digest", "occurrence"])


def _renumbered(draft: BinaryIO, occurrences: NDArray[np.int32]) -> Iterator[pl.DataFrame]:
    with pa.OSFile(os.fsencode(draft.name)) as stream:
        file = pq.ParquetFile(stream)
        start = 0
        for group in range(file.num_row_groups):
            numbers = occurrences[start : start + file.metadata.row_group(group).num_rows]
            start += len(numbers)
            if numbers.any():
                frame = pl.DataFrame(file.read_row_group(group))
                yield frame.with_columns(pl.Series("occurrence", numbers)).filter(numbers > 0)


def _write(draft: BinaryIO, groups: Iterable[pl.DataFrame], columns: list[str]) -> None:
    schema = _arrow(ARCHIVE_SCHEMA.to_frame().select(columns)).schema.with_metadata(
        {VERSION_KEY: str(VERSION)}
    )
    options = {
        "compression": "zstd",
        "use_dictionary": REPEATED_COLUMNS,
        "write_statistics": ["board", "date"],
    }
    with (
        pa.OSFile(os.fsencode(draft.name), "w") as stream,  # writes without the GIL, unlike `draft`
        pq.ParquetWriter(stream, schema, write_page_checksum=True, **options) as writer,
    ):

        def write(group: pl.DataFrame) -> None:
            writer.write_table(_arrow(group))

        for _ in in_threads(write, groups, threads=1):
            pass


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
