"""Importing deal files into an archive."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

import polars as pl

from dealprints.archives.sources import Reading, Source
from dealprints.archives.storing import add_records
from dealprints.errors import InputError
from dealprints.files import PathLike
from dealprints.formats.record import RECORD_SCHEMA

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
