"""What the writers share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO

from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import SOLVED_COLUMNS
from dealprints.formats.bulk import POINT_COLUMNS, Boards, boards_frame, holdings_from_text
from dealprints.formats.provenance import Provenance
from dealprints.formats.template import PickedWords, Words
from dealprints.plumbing.errors import warn

if TYPE_CHECKING:
    import polars as pl

Record = dict[str, Any]

_RESULTS = "double-dummy results"
_OF_ALL_HANDS = ("dealprint", "generic", "play", "notes", "raw", *SOLVED_COLUMNS)
_NEVER_MISSED = frozenset({"deal", "file", "line", "raw", "dealprint", "generic", *POINT_COLUMNS.values()})


class Writer(ABC):
    """Turns batches into chunks, on any thread, and writes the chunks in order.

    Where some hands are hidden, nothing that tells of them reaches a format: not the seed or the filter, no
    column that is worked out from all four hands, and no label of a dealt board.
    """

    holds: frozenset[str] | None = None  # the columns that the format keeps, and "title"; None is all

    def __init__(
        self, stream: BinaryIO, show: tuple[Seat, ...], provenance: Provenance | None, title: str = ""
    ) -> None:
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
        extras = self._calls_heard(batch.extras, batch.dealers.tolist()) if self.hides else batch.extras
        self._note_losses(extras)
        return self.encode_records(self._visible(boards_frame(replace(batch, extras=extras))))

    def encode_boards(self, boards: Boards) -> Any:
        """Boards with no extras, for which a format may have a faster way."""
        return self.encode_records(self._visible(boards_frame(boards)))

    @abstractmethod
    def encode_records(self, records: pl.DataFrame) -> Any: ...

    def takes_results(self) -> bool:
        """Whether solving is of any use. Ask only if it was wanted: the user is told why not."""
        if not may_show_results(self.show):
            return False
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
        points = [name for seat, name in POINT_COLUMNS.items() if seat not in self.show]
        return records.drop(*_OF_ALL_HANDS, *points, strict=False)

    def _calls_heard(self, extras: pl.DataFrame, dealers: list[int]) -> pl.DataFrame:
        """Of dealt boards' extras, only the calls that the last shown hand to speak would have heard."""
        import polars as pl

        if "auction" not in extras.columns:
            return pl.DataFrame()
        heard = []
        for dealer, calls in zip(dealers, extras["auction"].to_list(), strict=True):
            turns = [turn for turn in range(len(calls)) if Seat(dealer).after(turn) in self.show]
            heard.append(calls[: max(turns, default=len(calls))])
        return pl.DataFrame({"auction": heard}, {"auction": pl.List(pl.String)})

    def _note_losses(self, frame: pl.DataFrame) -> None:
        if self.holds is None:
            return
        for column in frame:
            if column.name not in self.holds | _NEVER_MISSED and column.null_count() < len(column):
                self.cannot_hold(_RESULTS if column.name in SOLVED_COLUMNS else column.name)


def may_show_results(show: tuple[Seat, ...]) -> bool:
    """Whether double-dummy results may stand beside these hands. If not, the user is told why."""
    if hides := len(show) < len(Seat):
        warn("double-dummy results would give the hidden hands away, so they are left out")
    return not hides


def records_of(frame: pl.DataFrame) -> tuple[list[Record], Holdings]:
    """Each row with every column of a record, null where the frame has none, and the cards."""
    from dealprints.formats.record import RECORD_SCHEMA

    absent = dict.fromkeys(RECORD_SCHEMA)
    rows = [absent | row for row in frame.drop("raw", strict=False).iter_rows(named=True)]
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
