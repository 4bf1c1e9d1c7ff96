"""Deals that were played more than once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from dealprints.archives.matching import MATCHES, match_keys, repeat_groups
from dealprints.archives.sources import FIELDS, Reading, Source, no_records
from dealprints.errors import InputError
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
        keys.append(match_keys(chunk, [kind]))
        chunks.append(chunk.compact())
    if not chunks:
        return no_records(columns).select(pl.lit(None, pl.Int64).alias("group"), *columns)
    groups = repeat_groups(pl.concat(keys), kind)
    rows = groups["row"].to_numpy().astype(np.intp)
    found, start = [no_records(columns)], 0
    for chunk in chunks:
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        if last > first:
            found.append(chunk.records(columns, rows[first:last] - start))
        start += len(chunk)
    return pl.concat(found).insert_column(0, groups["group"]).sort("group", maintain_order=True)
