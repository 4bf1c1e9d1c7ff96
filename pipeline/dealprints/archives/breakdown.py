"""`find --by`: the records found, counted by the values of expressions or fields, with how declarer did."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import polars as pl

from dealprints.archives.found import BOARD_FIELDS, SOUTH_SEAT, Found, board_codes, seat_column, turned
from dealprints.archives.sources import FIELDS
from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import group_values, record_fields
from dealprints.conditions.tree import UNKNOWN, Filter, Grouping, is_slow
from dealprints.formats.record import RECORD_SCHEMA
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.rows import Columns
from dealprints.queries.groupings import load_grouping

_PLAYERS = [seat.name.lower() for seat in Seat]
# What each field that is not simply a column is made from, and how.
_MADE_FIELDS = {
    "bidding": (["auction"], pl.col("auction").list.join("-").str.replace(f"^({PASS}-)+", "")),
    "player": (_PLAYERS, pl.concat_list(_PLAYERS)),
    SOUTH_SEAT: ([], pl.col(SOUTH_SEAT)),
}
_SUMS = ("count", "results", "made", "taken")


class Breakdown:
    """Under rotation, expressions and fields are read with the seat that passed as South."""

    def __init__(self, by: Sequence[str], filter: Filter, system: PathLike) -> None:
        if not all(isinstance(text, str) for text in by):
            raise InputError("`by` takes the text of expressions or the names of fields")
        self._keys = {text: _key(text, filter, system) for text in map(str.strip, by)}
        self.slow = any(is_slow(key) for key in self._keys.values() if not isinstance(key, str))
        columns = {"contract", "tricks", *BOARD_FIELDS}
        for key in self._keys.values():
            if isinstance(key, str):
                columns.update(_MADE_FIELDS[key][0] if key in _MADE_FIELDS else [key])
            else:
                columns.update(record_fields(key))
        self._columns = sorted(columns.union(_PLAYERS) if columns.intersection(_PLAYERS) else columns)
        self.kinds: Columns = {**dict.fromkeys(self._keys, "label"), "share": "share", "makes": "share"}
        self._names = [f"key {place}" for place in range(len(self._keys))]

    def table(self, parts: Sequence[tuple[int, pl.DataFrame]]) -> pl.DataFrame:
        """A row for each combination of values, in their order. Unknown ones come last."""
        nothing = self._sums(np.zeros((0, 4, 4), np.uint16), RECORD_SCHEMA.to_frame(), Seat.SOUTH)
        sums = pl.concat([nothing, *(part for _, part in parts)]).group_by(self._names).agg(pl.sum(*_SUMS))
        order = [
            pl.col(name).str.replace("NT", "Z") if key == "contract" else pl.col(name)
            for name, key in zip(self._names, self._keys.values(), strict=True)
        ]
        sums = sums.sort(order, nulls_last=True)
        results = pl.col("results").replace(0, None)
        return sums.select(
            *(
                _labelled(sums[name], key).alias(text)
                for name, (text, key) in zip(self._names, self._keys.items(), strict=True)
            ),
            "count",
            share=pl.col("count") / sum(found for found, _ in parts),
            results="results",
            makes=pl.col("made") / results,
            mean_tricks=pl.col("taken") / results,
        )

    def part(self, found: Found) -> tuple[int, pl.DataFrame]:
        """The number of records in a batch, and their sums."""
        holdings, records = found.chunk.holdings[found.rows], found.chunk.records(self._columns, found.rows)
        by_seat = ((Seat(seat), found.seats == seat) for seat in np.unique(found.seats).tolist())
        sums = [self._sums(holdings[rows], records.filter(rows), seat) for seat, rows in by_seat]
        return len(records), pl.concat(sums)

    def _sums(self, holdings: Holdings, records: pl.DataFrame, south: Seat) -> pl.DataFrame:
        holdings, records = turned(holdings, records, (south - Seat.SOUTH) % 4)
        records = records.with_columns(seat_column(np.full(len(records), south, np.int8)))
        keys = {
            name: _field(key) if isinstance(key, str) else _values(key, holdings, records)
            for name, key in zip(self._names, self._keys.values(), strict=True)
        }
        over = pl.col("tricks") - 6 - pl.col("contract").str.head(1).cast(pl.Int32, strict=False)
        frame = records.select(over=over, taken=pl.when(over.is_not_null()).then("tricks"), **keys)
        for name, kind in frame.schema.items():
            if kind == pl.List:  # a record counts for each of its players
                frame = frame.with_columns(pl.col(name).list.unique()).explode(name)
        sums = pl.len(), pl.col("over").count(), (pl.col("over") >= 0).sum(), pl.col("taken").sum()
        return frame.group_by(self._names).agg(
            each.cast(pl.Int64).alias(name) for name, each in zip(_SUMS, sums, strict=True)
        )


def _key(text: str, filter: Filter, system: PathLike) -> str | Grouping:
    """A field's name, or else an expression."""
    fields = (*FIELDS, *_MADE_FIELDS)
    if text.lower() in fields:
        return text.lower()
    try:
        return load_grouping(text, system=system, filter_source=filter, records=True)
    except InputError:
        if text.isidentifier() and (hint := did_you_mean(text, fields)):
            raise InputError(f"there is no field '{text}' to count by.{hint}") from None
        raise


def _field(name: str) -> pl.Expr:
    if name in _MADE_FIELDS:
        return _MADE_FIELDS[name][1]
    return pl.col(name).list.join(" ") if RECORD_SCHEMA[name] == pl.List else pl.col(name)


def _values(grouping: Grouping, holdings: Holdings, records: pl.DataFrame) -> pl.Series:
    values = group_values(grouping, holdings, records=records, **board_codes(records))
    return pl.Series(values).replace(UNKNOWN, None)


def _labelled(values: pl.Series, key: str | Grouping) -> pl.Series:
    if isinstance(key, str):
        return values
    labels = [None if value is None else key.label(value) for value in values]
    return pl.Series([float(label) if isinstance(label, Fraction) else label for label in labels])
