"""What the writers share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import SOLVED_COLUMNS
from dealprints.formats.bulk import POINT_COLUMNS, Boards, boards_frame, holdings_from_text
from dealprints.formats.provenance import Provenance
from dealprints.formats.template import PickedWords, Words
from dealprints.plumbing.errors import warn

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
Record = dict[str, Any]
Seats = tuple[Seat, ...]

TURN = "_turn"  # a column that no file gets: the places clockwise that the shown seats have moved

_RESULTS = "double-dummy results"
_OF_ALL_HANDS = ("dealprint", "generic", "play", "notes", "raw", "doubts", "topic", *SOLVED_COLUMNS)
_NEVER_MISSED = frozenset(
    {"deal", "file", "line", "raw", "doubts", "dealprint", "generic", TURN, *POINT_COLUMNS.values()}
)


class Writer(ABC):
    """Turns batches into chunks, on any thread, and writes the chunks in order.

    Where some hands are hidden, nothing that tells of them reaches a format: not the seed or the filter, no
    column that is worked out from all four hands, and no label of a dealt board. On rotated boards the shown
    seats are the filter's.
    """

    holds: frozenset[str] | None = None  # the columns that the format keeps, and "title"; None is all

    def __init__(self, stream: BinaryIO, show: Seats, provenance: Provenance | None, title: str = "") -> None:
        self.stream = stream
        self.show = show
        self.hides = len(show) < len(Seat)
        self.facts = provenance.facts() if provenance and not self.hides else {}
        self.title = title
        self.started = False
        self.lost: set[str] = set()
        if title and self.holds is not None and "title" not in self.holds:
            self.cannot_hold("title")

    def encode(self, batch: Boards | pl.DataFrame) -> Any:
        """A chunk for `write`. Threads may call this side by side."""
        if not isinstance(batch, Boards):
            records = self._visible(batch)
            self._note_losses(records)
            return self.encode_records(records)
        if batch.extras is None:
            return self.encode_boards(batch)
        extras = self._visible_extras(batch.extras, batch.dealers.tolist()) if self.hides else batch.extras
        self._note_losses(extras)
        return self.encode_records(self._visible(boards_frame(replace(batch, extras=extras))))

    def encode_boards(self, boards: Boards) -> Any:
        """Boards with no extras, for which a format may have a faster way."""
        return self.encode_records(self._visible(boards_frame(boards)))

    @abstractmethod
    def encode_records(self, records: pl.DataFrame) -> Any: ...

    def each_shown(
        self, records: pl.DataFrame, holdings: Holdings, render: Callable[[Holdings, Seats], Iterable[T]]
    ) -> Iterable[T]:
        """For each record, what `render` makes of its cards and the seats that it shows."""
        if TURN not in records.columns:
            return render(holdings, self.show)
        turns, made = records[TURN].to_numpy(), {}
        for turn in np.unique(turns).tolist():
            made[turn] = iter(render(holdings[turns == turn], _turned(self.show, turn)))
        return [next(made[turn]) for turn in turns.tolist()]

    def takes_results(self) -> bool:
        """Whether the format has a place for solved results. If not, it says that it leaves them out."""
        if self.holds is not None and self.holds.isdisjoint(SOLVED_COLUMNS):
            self.cannot_hold(_RESULTS)
            return False
        return True

    def cannot_hold(self, *what: str) -> None:
        """Name something that the file leaves out, so that the user is told."""
        self.lost.update(what)

    def opening(self) -> str:
        return ""

    def closing(self) -> str:
        return ""

    def write(self, chunk: Any) -> None:
        if not self.started:
            self.started = True
            self.stream.write(self.opening().encode())
        self.stream.write(chunk)

    def finish(self) -> None:
        self.stream.write(("" if self.started else self.opening()).encode() + self.closing().encode())

    def abandon(self) -> None:  # noqa: B027
        """Let go of the stream after a failure."""

    def _visible(self, records: pl.DataFrame) -> pl.DataFrame:
        if not self.hides:
            return records
        import polars as pl

        records = records.drop(_OF_ALL_HANDS, strict=False)
        if TURN not in records.columns:
            return records.drop((POINT_COLUMNS[seat] for seat in Seat if seat not in self.show), strict=False)
        return records.with_columns(
            pl.when(pl.col(TURN).is_in([(seat - shown) % 4 for shown in self.show])).then(name)
            for seat, name in POINT_COLUMNS.items()
            if name in records.columns
        )

    def _visible_extras(self, extras: pl.DataFrame, dealers: list[int]) -> pl.DataFrame:
        """Of dealt boards' extras: how the seats have turned, and the calls before the shown hands speak."""
        import polars as pl

        visible = [turns_of(extras)] if "south_seat" in extras.columns else []
        if "auction" in extras.columns:
            turns = visible[0].to_list() if visible else [0] * len(dealers)
            boards = zip(extras["auction"].to_list(), dealers, turns, strict=True)
            heard = pl.Series(
                [_heard(calls, dealer, _turned(self.show, turn)) for calls, dealer, turn in boards]
            )
            visible += [
                extras[name].list.head(pl.lit(heard))
                for name in ("auction", "alerts")
                if name in extras.columns
            ]
        return pl.DataFrame(visible)

    def _note_losses(self, frame: pl.DataFrame) -> None:
        if self.holds is None:
            return
        for column in frame:
            if column.name not in self.holds | _NEVER_MISSED and column.null_count() < len(column):
                self.cannot_hold(_RESULTS if column.name in SOLVED_COLUMNS else column.name)


def turns_of(records: pl.DataFrame) -> pl.Series:
    """The column that makes the shown seats follow `south_seat`."""
    turns = {Seat.SOUTH.after(turn).letter: turn for turn in range(4)}
    return records["south_seat"].replace_strict(turns, default=0).alias(TURN)


def _turned(seats: Seats, turn: int) -> Seats:
    return tuple(sorted(seat.after(turn) for seat in seats))


def _heard(calls: list[str], dealer: int, show: Seats) -> int:
    """How many calls come before the last of the shown hands has its first turn, from the opening on."""
    opening = next((turn for turn, call in enumerate(calls) if call != PASS), 0)
    return max(turn for turn in range(opening, opening + 4) if (dealer + turn) % 4 in show)


def may_show_results(show: Seats) -> bool:
    """Whether double-dummy results may stand beside these hands. If not, the user is told why."""
    if hides := len(show) < len(Seat):
        warn("double-dummy results would give the hidden hands away, so they are left out")
    return not hides


def records_of(frame: pl.DataFrame) -> tuple[list[Record], Holdings]:
    """Each row with every column of a record, null where the frame has none, and the cards."""
    from dealprints.formats.record import RECORD_SCHEMA

    absent = dict.fromkeys(RECORD_SCHEMA)
    rows = [absent | row for row in frame.iter_rows(named=True)]
    return rows, holdings_from_text(frame["deal"])


def players(record: Record, seats: Iterable[Seat] = Seat) -> list[str]:
    return [record[seat.name.lower()] or "" for seat in seats]


def board_choices(
    boards: Boards, dealers: Iterable[str], vulnerabilities: Iterable[str]
) -> dict[str, PickedWords]:
    """The template fields `dealer` and `vulnerable`, in a format's own words."""
    return {
        "dealer": PickedWords(Words.of(dealers), boards.dealers),
        "vulnerable": PickedWords(Words.of(vulnerabilities), boards.vulnerabilities),
    }
