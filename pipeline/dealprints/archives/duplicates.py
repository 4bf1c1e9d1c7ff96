"""Deals that were played more than once, other than at the several tables of one board."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.chunks import Chunk, Rows
from dealprints.archives.identity import MOST_DAYS_APART, TABLE_COLUMNS, day, table, wording
from dealprints.archives.sources import FIELDS, Reading, Source, no_records
from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import CARDS
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import dealprint_columns
from dealprints.formats.record import PLAYERS, RECORD_SCHEMA
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted

MatchKind = Literal["exact", "rotated", "generic"]

_Codes = NDArray[np.integer[Any]]

_SUIT_BITS = 26
_ROTATED = ["rotated_high", "rotated_low"]
_KEYS = {"exact": ["exact_high", "exact_low"], "rotated": _ROTATED, "generic": ["generic"]}
_FACTS = (*TABLE_COLUMNS, "file", "board", "event", "date", "room", "lead", "tricks")
_FAR_APART = 4  # other records between two of one deal


def duplicates(*sources: Source, match: MatchKind = "rotated") -> pl.DataFrame:
    """The records of deals that were played more than once, with their `group` numbered from 1.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    `match` is "exact" (the same cards in the same seats), "rotated" (the same but for a turn of the table
    and the order of the suits) or "generic" (the same generic dealprint). One board played at several
    tables is one deal: its records have the same board number, and no other event or date (letter case and
    blanks aside); if all lack both, they come from one file. One table's result in two collections is no
    repeat either. An archive stands for the files that it was made from.
    """
    return repeated_records(Reading(sources, sightings=True), match, FIELDS)


def repeated_records(reading: Reading, match: str, columns: Sequence[str]) -> pl.DataFrame:
    kind = str(match).strip().lower()
    if kind not in _KEYS:
        raise InputError(f"{quoted(str(match))} is not a kind of match: use {', '.join(_KEYS)}")
    chunks, keys = [], []
    for chunk in reading.chunks("Looking for duplicates"):
        keys.append(match_keys(chunk.holdings, kind))
        chunks.append(chunk.compact())
    groups = repeat_groups(chunks, pl.concat(keys), kind) if keys else pl.DataFrame()
    if groups.is_empty():
        return no_records(columns).insert_column(0, pl.Series("group", dtype=pl.Int64))
    found = records_at(chunks, groups["row"].to_numpy().astype(np.intp), columns, groups["group"])
    return found.select("group", *columns)


def records_at(chunks: Sequence[Chunk], rows: Rows, columns: Sequence[str], group: pl.Series) -> pl.DataFrame:
    """These rows, counted through all the chunks, each with its `group` and in the order of those."""
    # Empty columns would take most of the time and memory of the sort.
    filled = (
        records.select(each.name for each in records if each.null_count() < len(records))
        for records in _picked(chunks, rows, columns)
    )
    found = pl.concat(filled, how="diagonal")
    found = found.with_columns(group).sort("group", maintain_order=True)
    blank = {name: pl.lit(None, RECORD_SCHEMA[name]) for name in columns if name not in found.columns}
    return found.with_columns(**blank)


def _picked(chunks: Sequence[Chunk], rows: Rows, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    start = 0
    for chunk in chunks:
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        if last > first:
            yield chunk.records(columns, rows[first:last] - start)
        start += len(chunk)


def match_keys(holdings: Holdings, match: str) -> pl.DataFrame:
    """For each deal, what `repeat_groups` needs for this kind of match. The cards are coded whole."""
    columns: dict[str, Any] = dict(zip(_ROTATED, _least_turn(holdings), strict=True))
    if match == "exact":
        columns |= zip(_KEYS["exact"], _packed(_suit_codes(holdings, Seat.NORTH)), strict=True)
    elif match == "generic":
        columns["generic"] = dealprint_columns(holdings)[1]
    return pl.DataFrame(columns)


def repeat_groups(chunks: Sequence[Chunk], keys: pl.DataFrame, match: str) -> pl.DataFrame:
    """The `row` of each repeated record and its `group`, numbered from 1 in the order first met.

    A group needs two records that cannot be tables of one board. A record with no board number is not
    taken for another table. An `undated` group has no event or date at all, and is one only because its
    records are in several files.
    """
    key = _KEYS[match]
    shared = _shared(keys, key).with_columns(first=pl.col("row").min().over(key))
    if shared.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "group": pl.Int64, "undated": pl.Boolean})
    shared = shared.hstack(pl.concat(map(_occasions, _picked(chunks, shared["row"].to_numpy(), _FACTS))))
    shared = shared.with_columns(far_apart=pl.col("first").is_in(_far_apart(shared, chunks).implode()))
    plain = (
        _differ(*_ROTATED, "board", "event", "year", "month", "day")
        | (pl.col("board").has_nulls() & _differ("occasion"))
        | pl.col("far_apart").any()
    )
    undated = _differ("file") & (pl.col("event").count() + pl.col("year").count() == 0)
    groups = _joined_by_tables(shared).group_by(key="first").agg(plain=plain, undated=undated)
    return (
        shared.select("row", key="first")
        .join(groups.filter(pl.col("plain") | pl.col("undated")), "key", maintain_order="left")
        .select("row", group=pl.col("key").rank("dense").cast(pl.Int64), undated=~pl.col("plain"))
    )


def _differ(*columns: str) -> pl.Expr:
    """Within a group, among the values that are given."""
    return pl.any_horizontal(pl.col(columns).min() != pl.col(columns).max()).fill_null(False)


def _occasions(records: pl.DataFrame) -> pl.DataFrame:
    """When and where each was played, in few bytes."""
    date = pl.col("date").str
    told_by = (*PLAYERS, "room", "auction", "contract", "tricks")
    return records.select(
        "board",
        wording("event"),
        day(),
        table(),
        "tricks",
        lead=pl.col("lead").cast(pl.Enum(CARDS)).to_physical(),
        year=date.head(4).cast(pl.Int16, strict=False),
        month=date.slice(5, 2).cast(pl.Int8, strict=False),
        file=pl.col("file").hash(),
        is_bare=pl.all_horizontal(pl.col("date", *told_by).is_null()),
    )


def _joined_by_tables(shared: pl.DataFrame) -> pl.DataFrame:
    """Where two collections share a table's result, their tables of that deal get the first's wording."""
    is_one = ~_differ("lead", "tricks") & (
        pl.col("day").max() - pl.col("day").min() <= MOST_DAYS_APART
    ).fill_null(True)
    place, occasion = pl.int_range(pl.len()), pl.col("occasion")
    worded = ["board", "event", "year", "month", "day"]
    shared = shared.with_columns(
        occasion=place,
        table=pl.when(is_one.over("table")).then("table"),
        alone=pl.when(pl.col("board").is_null())
        .then(place.cast(pl.UInt64))
        .when(pl.col("event").is_null() & pl.col("year").is_null())
        .then("file"),
    )
    by_wording = occasion.min().over("first", *worded, "alone")
    by_table = pl.when(pl.col("table").is_null()).then(occasion).otherwise(occasion.min().over("table"))
    # A third collection may share a table with the second alone.
    for step in (by_wording, by_table, by_wording, by_table, by_wording):
        shared = shared.with_columns(occasion=step)
    return shared.with_columns(pl.col(*worded, "file").gather(occasion))


def _far_apart(shared: pl.DataFrame, chunks: Sequence[Chunk]) -> pl.Series:
    """The deals that come again much later in one file, with nothing to tell two tables by."""
    bare = shared.filter("is_bare").filter(pl.len().over("first", "file") > 1)
    if bare.is_empty():
        return bare["first"]
    # An archive keeps a file's records apart from its further sightings, so their lines give the order.
    places = pl.concat(
        chunk.records(["file", "line"]).with_columns(pl.col("file").hash()) for chunk in chunks
    )
    order = places.select(pl.col("line").rank("ordinal").over("file")).to_series()
    between = pl.col("order").max() - pl.col("order").min() + 1 - pl.len()
    spans = bare.with_columns(order=order.gather(bare["row"])).group_by("first", "file").agg(between=between)
    return spans.filter(pl.col("between") >= _FAR_APART)["first"]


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
