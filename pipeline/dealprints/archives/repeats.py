"""Deals that were played more than once."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from dealprints.archives.chunks import Chunk, Rows
from dealprints.archives.matching import MATCHES, match_keys, repeat_groups
from dealprints.archives.sources import FIELDS, Reading, Source, no_records
from dealprints.errors import InputError
from dealprints.formats.record import RECORD_SCHEMA
from dealprints.text import quoted


def duplicates(*sources: Source, match: str = "rotated") -> pl.DataFrame:
    """The records of deals that were played more than once, with their `group` numbered from 1.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    `match` is "exact" (the same cards in the same seats), "rotated" (the same but for a turn of the table
    and the order of the suits) or "generic" (the same generic dealprint). One board played at several
    tables is one deal: it has the same board, event and date, or, lacking those two, the same file.
    """
    return repeated_records(Reading(sources), match, FIELDS)


def repeated_records(reading: Reading, match: str, columns: Sequence[str]) -> pl.DataFrame:
    kind = str(match).strip().lower()
    if kind not in MATCHES:
        raise InputError(f"{quoted(str(match))} is not a kind of match: use {', '.join(MATCHES)}")
    chunks, keys = [], []
    for chunk in reading.chunks("Looking for duplicates"):
        keys.append(match_keys(chunk, kind))
        chunks.append(chunk.compact())
    groups = repeat_groups(pl.concat(keys), kind) if keys else pl.DataFrame()
    if groups.is_empty():
        return no_records(columns).insert_column(0, pl.Series("group", dtype=pl.Int64))
    found = pl.concat(
        _filled_columns(chunks, groups["row"].to_numpy().astype(np.intp), columns), how="diagonal"
    )
    found = found.with_columns(groups["group"]).sort("group", maintain_order=True)
    blank = {name: pl.lit(None, RECORD_SCHEMA[name]) for name in columns if name not in found.columns}
    return found.with_columns(**blank).select("group", *columns)


def _filled_columns(chunks: list[Chunk], rows: Rows, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """These records, less the columns that are empty: sorting them would take most of the time and memory."""
    start = 0
    for chunk in chunks:
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        if last > first:
            records = chunk.records(columns, rows[first:last] - start)
            yield records.select(each.name for each in records if each.null_count() < len(records))
        start += len(chunk)
