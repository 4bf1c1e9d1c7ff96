"""`find --by` and `--mean`: the records found, counted by expressions or fields, with how declarer did."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from dealprints.archives.chunks import FrameChunk
from dealprints.archives.found import (
    BOARD_FIELDS,
    Found,
    as_asked,
    asks_par,
    board_codes,
    seat_column,
    turned,
)
from dealprints.archives.outcomes import OUTCOMES
from dealprints.archives.sources import FIELDS
from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import group_values, record_fields
from dealprints.conditions.tree import UNKNOWN, Grouping, cell_of, is_slow
from dealprints.filters.metrics import BY_NAME
from dealprints.formats.record import PLAYERS, RECORD_SCHEMA
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.rows import Columns
from dealprints.queries.load import LoadedFilter
from dealprints.queries.means import check_number

# What each field that is not simply a column is made from, and how.
_MADE_FIELDS = {
    "bidding": (["auction"], pl.col("auction").list.join("-").str.replace(f"^({PASS}-)+", "")),
    "player": (PLAYERS, pl.concat_list(PLAYERS)),
}
_FIGURES = ("count", "share", "results", "makes", "mean_tricks")
_IN_BIDDING_ORDER = ("contract", "opening_bid")


class Breakdown:
    """Under rotation, expressions and fields are read with the seat that passed as South."""

    def __init__(
        self,
        by: Sequence[str],
        means: Sequence[str],
        filter: LoadedFilter,
        grouping: Callable[[str], Grouping],
        rotates: bool,
    ) -> None:
        if not all(isinstance(text, str) for text in (*by, *means)):
            raise InputError("`by` and `mean` take the text of expressions or the names of fields")
        keys = {text: _key(text, filter, grouping) for text in map(str.strip, by)}
        self._keys = {f"script.{text}" if text in _FIGURES else text: key for text, key in keys.items()}
        self._means = {text: grouping(text) for text in map(str.strip, means)}
        for mean in self._means.values():
            check_number(mean)
        groupings = {text: key for text, key in (keys | self._means).items() if not isinstance(key, str)}
        self.expressions = list(groupings)
        self.slow = any(map(is_slow, groupings.values()))
        self._rotates = rotates
        columns = {"contract", "tricks", *BOARD_FIELDS}
        for key in (*self._keys.values(), *self._means.values()):
            if isinstance(key, str):
                columns.update(_MADE_FIELDS[key][0] if key in _MADE_FIELDS else [key])
            else:
                columns.update(record_fields(key), ["board"] * asks_par(key))
        self._columns = sorted(columns.union(PLAYERS) if columns.intersection(PLAYERS) else columns)
        self.kinds: Columns = {**dict.fromkeys(self._keys, "label"), "share": "share", "makes": "share"}
        self._names = [f"key {place}" for place in range(len(self._keys))]

    def table(self, parts: Sequence[tuple[int, pl.DataFrame]]) -> pl.DataFrame:
        """A row for each combination of values, in their order. Unknown ones come last."""
        no_deals = FrameChunk(RECORD_SCHEMA.to_frame())
        nothing = self._sums(no_deals.holdings, no_deals.records(self._columns), Seat.SOUTH)
        sums = self._added_up(pl.concat([nothing, *(part for _, part in parts)]))
        order = [
            pl.col(name).str.replace("NT", "Z") if key in _IN_BIDDING_ORDER else pl.col(name)
            for name, key in zip(self._names, self._keys.values(), strict=True)
        ]
        sums = sums.sort(order, nulls_last=True) if order else sums
        results, means = pl.col("results").replace(0, None), {}
        for place, text in enumerate(self._means):
            size, total, squares = (pl.col(f"{name} {place}") for name in ("size", "total", "squares"))
            means[f"mean({text})"] = pl.when(size > 0).then(total / size)
            variance = ((squares - total**2 / size) / (size - 1)).clip(0)
            means[f"sd({text})"] = pl.when(size > 1).then(variance.sqrt())
        return sums.select(
            *(
                _labelled(sums[name], key).alias(text)
                for name, (text, key) in zip(self._names, self._keys.items(), strict=True)
            ),
            "count",
            share=(pl.col("count") / sum(found for found, _ in parts)).fill_nan(None),
            results="results",
            makes=pl.col("made") / results,
            mean_tricks=pl.col("taken") / results,
            **means,
        )

    def part(self, found: Found) -> tuple[int, pl.DataFrame]:
        """The number of records in a batch, and their sums."""
        holdings, records = found.chunk.holdings[found.rows], found.chunk.records(self._columns, found.rows)
        by_seat = ((Seat(seat), found.seats == seat) for seat in np.unique(found.seats).tolist())
        sums = [self._sums(holdings[rows], records.filter(rows), seat) for seat, rows in by_seat]
        return len(records), pl.concat(sums)

    def _sums(self, holdings: Holdings, real: pl.DataFrame, south: Seat) -> pl.DataFrame:
        steps = (south - Seat.SOUTH) % 4

        def values(grouping: Grouping) -> pl.Series:
            cards, fields = turned(holdings, as_asked(grouping, real), steps)
            return pl.Series(group_values(grouping, cards, records=fields, **board_codes(fields))).replace(
                UNKNOWN, None
            )

        _, records = turned(holdings, real, steps)
        if self._rotates:
            records = records.with_columns(seat_column(np.full(len(records), south, np.int8)))
        keys = {
            name: _field(key) if isinstance(key, str) else values(key)
            for name, key in zip(self._names, self._keys.values(), strict=True)
        }
        over = pl.col("tricks") - 6 - pl.col("contract").str.head(1).cast(pl.Int32, strict=False)
        counts = {
            "count": pl.repeat(1, pl.len()),
            "results": over.is_not_null(),
            "made": over >= 0,
            "taken": pl.when(over.is_not_null()).then("tricks"),
        }
        sums: dict[str, pl.Expr | pl.Series] = {name: each.cast(pl.Int64) for name, each in counts.items()}
        for place, mean in enumerate(self._means.values()):
            codes = values(mean)
            numbers = {code: float(mean.label(code)) for code in codes.drop_nulls().unique()}
            number = codes.replace_strict(numbers, default=None, return_dtype=pl.Float64).cast(pl.Float64)
            sums |= {f"size {place}": number.is_not_null().cast(pl.Int64), f"total {place}": number}
            sums[f"squares {place}"] = number**2
        frame = records.select(**keys, **sums)
        for name, kind in frame.schema.items():
            if kind == pl.List:  # a record counts for each of its players
                frame = frame.with_columns(pl.col(name).list.unique()).explode(name)
        return self._added_up(frame)

    def _added_up(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.group_by(self._names).sum() if self._names else frame.sum()


def _key(text: str, filter: LoadedFilter, grouping: Callable[[str], Grouping]) -> str | Grouping:
    """A field's name, or else an expression. A script's own names come first."""
    fields = (*FIELDS, *OUTCOMES, *_MADE_FIELDS)
    if text.lower() in fields and not filter.defines(text):
        return text.lower()
    try:
        return grouping(text)
    except InputError:
        if text.isidentifier() and text.lower() not in BY_NAME and (hint := did_you_mean(text, fields)):
            raise InputError(f"there is no field '{text}' to count by.{hint}") from None
        raise


def _field(name: str) -> pl.Expr:
    if name in _MADE_FIELDS:
        return _MADE_FIELDS[name][1]
    return pl.col(name).list.join(" ") if RECORD_SCHEMA.get(name) == pl.List else pl.col(name)


def _labelled(values: pl.Series, key: str | Grouping) -> pl.Series:
    if isinstance(key, str):
        return values
    return pl.Series([None if value is None else cell_of(key, value) for value in values])
