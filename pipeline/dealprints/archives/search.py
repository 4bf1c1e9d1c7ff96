"""The records that pass a filter, or that share a generic dealprint."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from dealprints.archives.breakdown import Breakdown
from dealprints.archives.chunks import THREADS, Chunk, FrameChunk, PackedChunk
from dealprints.archives.found import (
    BOARD_FIELDS,
    SOUTH_SEAT,
    Found,
    Seats,
    as_asked,
    asks_par,
    board_codes,
    scoring_codes,
    seat_column,
    turned,
)
from dealprints.archives.sources import FIELDS, Reading, Source, no_records
from dealprints.cards.arrays import Holdings
from dealprints.cards.deals import Deal
from dealprints.cards.lookup import resolve
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing, record_fields
from dealprints.conditions.tree import Condition, is_slow, reads_board, without_slow_tests
from dealprints.double_dummy.columns import solved_frame
from dealprints.double_dummy.contracts import SOLVED_COLUMNS
from dealprints.double_dummy.dds import load_solver
from dealprints.double_dummy.solver import Interrupted
from dealprints.formats.bulk import dealprint_columns
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import progress
from dealprints.plumbing.threads import in_threads
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.groupings import load_grouping
from dealprints.queries.headline import headline
from dealprints.queries.load import load_filter, warn_about
from dealprints.queries.request import as_list

T = TypeVar("T")

_FAILS = -1
_AFTER_SOUTH_SEAT = FIELDS[FIELDS.index("play") + 1 :]  # people's scripts cut the older columns by position
_DEALS_FOR_A_THREAD = 12  # solved at a time: enough to keep it busy


def find(
    filter: PathLike,
    *sources: Source,
    system: PathLike | None = None,
    opponents: PathLike | None = None,
    rotate: bool = False,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    solve: bool = False,
    mean: str | Sequence[str] = (),
) -> pl.DataFrame:
    """The records that pass a filter (its text, its file or a shipped name), in the order read.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    With `rotate` the filter is tried from all four seats, clockwise from South, and the column `south_seat`
    gives the first that served as its South. `limit` stops the search after so many records. `solve` adds
    the double-dummy results: `n_nt` to `w_c`, `par` and `par_contracts`.

    With `by`, one or more expressions or record fields, there is instead a row for each of their values: the
    `count` of records and their `share`, how many of them have `results`, the share of those in which the
    contract `makes`, and declarer's `mean_tricks`. Each `mean` expression adds its mean and standard
    deviation, over the records that have a value for it.

    `auction` and `opener` are what a bidding `system` would do, and so need one. What the players did is
    `bidding`, `opening_bid` and `opening_seat`.
    """
    search, breakdown = by_filter(
        filter, system, opponents, rotate=rotate, by=as_list(by or ()), mean=as_list(mean or ()), solve=solve
    )
    if breakdown:
        return breakdown.table(list(search.each(breakdown.part, Reading(sources), limit)))
    return search.to_frame(Reading(sources), limit)


def similar(what: str | int | Deal, *sources: Source, limit: int | None = None) -> pl.DataFrame:
    """The records that have the generic dealprint of `what`: a dealprint, a matrix, a number or a deal.

    The sources and `limit` are those of `find`.
    """
    return by_generic(what).to_frame(Reading(sources), limit)


@dataclass(frozen=True)
class RecordSearch:
    """`sieve` is a quick test that every record found passes. Only those that pass it are ever solved."""

    south_seats: Callable[[Chunk], Seats]
    sieve: Callable[[Chunk], Seats]
    rotates: bool = False
    slow: bool = False  # whether deals are solved, to test them or for the output
    solves: bool = False  # whether the records get their double-dummy results
    question: Callable[[], str] | None = None  # in plain words
    rewrite: Callable[[pl.DataFrame, Holdings], pl.DataFrame] | None = None  # gets every field

    def to_frame(self, reading: Reading, limit: int | None) -> pl.DataFrame:
        # If polars drew the frames itself, a warning would point at polars.
        return pl.concat(list(self.frames(reading, FIELDS, limit)) or [self.no_records(FIELDS)], rechunk=True)

    def frames(
        self, reading: Reading, columns: Sequence[str], limit: int | None
    ) -> Generator[pl.DataFrame, None, None]:
        """The records found, a few at a time."""

        def records(found: Found) -> pl.DataFrame:
            frame = found.chunk.records(FIELDS if self.rewrite else columns, found.rows)
            if self.rewrite:
                frame = self.rewrite(frame, found.chunk.holdings[found.rows]).select(
                    n for n in columns if n != "raw"
                )
            frame = self._marked(frame, found.seats)
            if not self.solves:
                return frame
            boards = scoring_codes(found.chunk.records([*BOARD_FIELDS, "board"], found.rows))
            return frame.hstack(solved_frame(found.chunk.holdings[found.rows], **boards))

        return self.each(records, reading, limit)

    def no_records(self, columns: Sequence[str]) -> pl.DataFrame:
        kinds = {name: pl.String if name == "par_contracts" else pl.Int32 for name in SOLVED_COLUMNS}
        frame = self._marked(no_records(columns), np.zeros(0, np.int8))
        return frame.hstack(pl.DataFrame(schema=kinds)) if self.solves else frame

    def each(
        self, work: Callable[[Found], T], reading: Reading, limit: int | None
    ) -> Generator[T, None, None]:
        """What `work` makes of each batch of records found, in order. Ctrl-C first gives those solved."""
        limit = None if limit is None else whole_number(limit, "the limit", 0)
        stop: Interrupted | None = None

        def search(chunk: Chunk) -> list[T]:
            nonlocal limit, stop
            seats = self.south_seats(chunk)
            rows = np.flatnonzero(seats != _FAILS)[:limit]
            limit = limit and limit - len(rows)
            try:
                return [work(Found(chunk, rows, seats[rows]))] if len(rows) else []
            except Interrupted as interrupted:
                if not (self.solves and len(interrupted.solved)):
                    raise
                stop, rows = interrupted, rows[: len(interrupted.solved)]
                return [work(Found(chunk, rows, seats[rows]))]  # at once, as the solver remembers them

        with (
            closing(reading.chunks("Searching")) as read,
            closing(self._to_solve(read, counted=limit is None) if self.slow else read) as chunks,
        ):
            side_by_side = limit is None and not self.slow  # the solver has threads of its own
            for results in in_threads(search, chunks, THREADS) if side_by_side else map(search, chunks):
                yield from results
                if stop:
                    raise stop
                if limit == 0:
                    break

    def _to_solve(self, chunks: Iterable[Chunk], counted: bool) -> Generator[Chunk, None, None]:
        """The records that pass the sieve, in small chunks. To be `counted` they are all read first."""
        batches: Iterable[Chunk] = self._sieved(chunks)
        total, size = None, _DEALS_FOR_A_THREAD * load_solver().threads
        if counted:
            total = sum(map(len, batches := list(batches)))
        with progress("Solving", total) as advance:
            for batch in batches:
                for frame in batch.records([*FIELDS, "raw"]).iter_slices(size):
                    yield FrameChunk(frame)
                    advance(len(frame))

    def _sieved(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if len(rows := np.flatnonzero(self.sieve(chunk) != _FAILS)):
                yield PackedChunk(chunk.records([*FIELDS, "raw"], rows))

    def _marked(self, records: pl.DataFrame, seats: Seats) -> pl.DataFrame:
        if not self.rotates:
            return records
        marked = records.with_columns(seat_column(seats))
        return marked.select(
            sorted(marked.columns, key=lambda name: name in _AFTER_SOUTH_SEAT and name != SOUTH_SEAT)
        )


def every_record() -> RecordSearch:
    def south_seats(chunk: Chunk) -> Seats:
        return np.full(len(chunk), Seat.SOUTH, np.int8)

    return RecordSearch(south_seats, south_seats)


def by_generic(what: str | int | Deal) -> RecordSearch:
    label = str(resolve(what).generic)

    def south_seats(chunk: Chunk) -> Seats:
        same = (dealprint_columns(chunk.holdings)[1] == label).to_numpy()
        return np.where(same, np.int8(Seat.SOUTH), np.int8(_FAILS))

    return RecordSearch(south_seats, south_seats)


def by_filter(
    filter: PathLike,
    system: PathLike | None,
    opponents: PathLike | None,
    *,
    rotate: bool,
    by: Sequence[str],
    mean: Sequence[str],
    solve: bool,
) -> tuple[RecordSearch, Breakdown | None]:
    if (by or mean) and solve:
        raise InputError(
            "--solve adds to records, but --by and --mean only sum them up: try --by s.nt.ddtricks"
        )
    loaded = load_filter(filter, system=system, opponents=opponents, records=True)
    warn_about(loaded)
    condition, breakdown = loaded.condition, None
    if by or mean:
        grouping = partial(
            load_grouping, system=system, opponents=opponents, filter_source=loaded, records=True
        )
        breakdown = Breakdown(by, mean, loaded, grouping, rotate)
    if slow := solve or is_slow(condition) or bool(breakdown and breakdown.slow):
        load_solver()
    tests = [_test(each, condition, rotate) for each in (condition, without_slow_tests(condition))]
    seats = "Any seat may be South" if rotate else ""
    question = partial(headline, loaded, by=breakdown.expressions if breakdown else (), board=seats)
    return RecordSearch(tests[0], tests[1], rotate, slow, solve, question), breakdown


def _test(condition: Condition, whole: Condition, rotate: bool) -> Callable[[Chunk], Seats]:
    """The condition may be only a part of the `whole` filter, and then reads the records as that does."""
    columns = sorted(
        record_fields(condition).union(BOARD_FIELDS * reads_board(whole), ["board"] * asks_par(whole))
    )

    def south_seats(chunk: Chunk) -> Seats:
        holdings, records = chunk.holdings, as_asked(whole, chunk.records(columns))
        passes = passing(condition, holdings, records=records, **board_codes(records))
        seats = np.where(passes, np.int8(Seat.SOUTH), np.int8(_FAILS))
        for steps in (1, 2, 3) if rotate else ():
            rows = np.flatnonzero(seats == _FAILS)
            cards, fields = turned(holdings.take(rows, axis=0), records[rows] if columns else records, steps)
            passes = passing(condition, cards, records=fields, **board_codes(fields))
            seats[rows[passes]] = Seat.SOUTH.after(steps)
        return seats

    return south_seats
