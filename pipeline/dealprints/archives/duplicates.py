"""Deals that were played more than once, other than at the several tables of one board."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.chunks import Chunk, Rows
from dealprints.archives.sources import FIELDS, Reading, Source, no_records
from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat
from dealprints.formats.record import RECORD_SCHEMA
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted


def duplicates(*sources: Source, match: str = "rotated") -> pl.DataFrame:
    """The records of deals that were played more than once, with their `group` numbered from 1.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    `match` is "exact" (the same cards in the same seats), "rotated" (the same but for a turn of the table
    and the order of the suits) or "generic" (the same generic dealprint). One board played at several
    tables is one deal: its records have the same board number, and no other event or date (letter case and
    blanks aside); if all lack both, they come from one file.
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
    found = records_at(chunks, groups["row"].to_numpy().astype(np.intp), columns, groups["group"])
    return found.select("group", *columns)


def records_at(chunks: Sequence[Chunk], rows: Rows, columns: Sequence[str], group: pl.Series) -> pl.DataFrame:
    """These rows, counted through all the chunks, each with its `group` and in the order of those."""
    found = pl.concat(_filled_columns(chunks, rows, columns), how="diagonal")
    found = found.with_columns(group).sort("group", maintain_order=True)
    blank = {name: pl.lit(None, RECORD_SCHEMA[name]) for name in columns if name not in found.columns}
    return found.with_columns(**blank)


def _filled_columns(chunks: Sequence[Chunk], rows: Rows, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """These records without their empty columns, which would take most of the time and memory of a sort."""
    start = 0
    for chunk in chunks:
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        if last > first:
            records = chunk.records(columns, rows[first:last] - start)
            yield records.select(each.name for each in records if each.null_count() < len(records))
        start += len(chunk)


_Codes = NDArray[np.integer[Any]]

_SUIT_BITS = 26
_ROTATED = ["rotated_high", "rotated_low"]
_KEYS = {"exact": ["exact_high", "exact_low"], "rotated": _ROTATED, "generic": ["generic"]}
MATCHES = tuple(_KEYS)


def match_keys(chunk: Chunk, match: str) -> pl.DataFrame:
    """For each record, what `repeat_groups` needs for this kind of match. The cards are coded whole."""
    holdings = chunk.holdings
    facts = chunk.records(["file", "board", "event", "date", *["generic"] * (match == "generic")])
    words = pl.col("event").str.to_lowercase().str.replace_all(r"\s+", "").replace("", None)
    occasion = {"event": words, "date": pl.col("date"), "file": pl.col("file")}
    keys = facts.select(
        pl.col("^generic$"),
        "board",
        **{name: pl.when(each.is_not_null()).then(each.hash()) for name, each in occasion.items()},
    )
    columns = dict(zip(_ROTATED, _least_turn(holdings), strict=True))
    if match == "exact":
        columns |= zip(_KEYS["exact"], _packed(_suit_codes(holdings, Seat.NORTH)), strict=True)
    return keys.with_columns(pl.Series(name, values) for name, values in columns.items())


def repeat_groups(keys: pl.DataFrame, match: str) -> pl.DataFrame:
    """The `row` of each repeated record and its `group`, numbered from 1 in the order first met.

    A group needs two records that cannot be tables of one board. A record with no board number is not
    taken for another table. An `undated` group has no event or date at all, and is
    one only because its records are in several files.
    """

    def differ(*columns: str) -> pl.Expr:
        return pl.any_horizontal(pl.col(columns).min() != pl.col(columns).max()).fill_null(False)

    key = _KEYS[match]
    shared = _shared(keys, key).with_columns(first=pl.col("row").min().over(key))
    plain = differ(*_ROTATED, "board", "event", "date") | (pl.col("board").has_nulls() & (pl.len() > 1))
    undated = differ("file") & (pl.col("event").count() + pl.col("date").count() == 0)
    groups = (
        shared.group_by("first").agg(plain=plain, undated=undated).filter(pl.col("plain") | pl.col("undated"))
    )
    return (
        shared.select("row", "first")
        .join(groups, "first", maintain_order="left")
        .select("row", group=pl.col("first").rank("dense").cast(pl.Int64), undated=~pl.col("plain"))
    )


def first_of_each_deal(keys: pl.DataFrame) -> NDArray[np.bool_]:
    """Which records are the first of their deal. A turned copy is not, since it is no fresh evidence."""
    first = np.ones(len(keys), np.bool_)
    copies = _shared(keys, _ROTATED).filter(~pl.struct(_ROTATED).is_first_distinct())
    first[copies["row"].to_numpy()] = False
    return first


def _shared(keys: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The numbered rows that may share their key with another. Sorting hashes takes little memory."""
    hashes = keys.select(key).hash_rows()
    ordered = np.sort(hashes.to_numpy())
    twice = pl.Series(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
    return keys.with_row_index("row").filter(hashes.is_in(twice.implode()))


def _suit_codes(holdings: Holdings, first: Seat) -> _Codes:
    """By [deal, suit]: two bits a card say how far clockwise from `first` its holder sits."""
    second, third, fourth = (holdings[:, first.after(steps)].astype(np.uint32) for steps in (1, 2, 3))
    return (third | fourth) << 13 | second | fourth


def _packed(codes: _Codes) -> list[_Codes]:
    wide = codes.astype(np.uint64)
    return [wide[:, 0] << _SUIT_BITS | wide[:, 1], wide[:, 2] << _SUIT_BITS | wide[:, 3]]


def _least_turn(holdings: Holdings) -> list[_Codes]:
    """The least code over the 4 rotations and the 24 orders of the suits."""
    turns = (_packed(np.sort(_suit_codes(holdings, seat), axis=1)) for seat in Seat)
    high, low = next(turns)
    for other_high, other_low in turns:
        less = (other_high < high) | ((other_high == high) & (other_low < low))
        high, low = np.where(less, other_high, high), np.where(less, other_low, low)
    return [high, low]
