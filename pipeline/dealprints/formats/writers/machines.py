"""What the files for dealing machines share.

They hold the cards of boards in a row and nothing else, so a board's place fixes its dealer and
vulnerability. Cards are numbered from 1: spade ace down to spade two, then hearts, diamonds and clubs.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat, Vulnerability, dealer_of, vulnerability_of
from dealprints.formats.bulk import Boards, hand_field, holdings_from_text
from dealprints.formats.provenance import Provenance
from dealprints.formats.template import fill
from dealprints.formats.writers.base import Writer
from dealprints.plumbing.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_SUIT_MARKS = "\x06\x03\x04\x05"  # the suit symbols of DOS


class Heading(NamedTuple):
    """What a board says of itself, where it does."""

    number: int | None
    dealer: str | None
    vulnerable: str | None


class MachineWriter(Writer):
    holds = frozenset({"board", "dealer", "vulnerable"})
    name: str
    last_board: int | None = None  # the highest number that the format can state; None if it states none

    def __init__(
        self, stream: BinaryIO, show: tuple[Seat, ...], provenance: Provenance | None, title: str = ""
    ) -> None:
        super().__init__(stream, show, provenance, title)
        if self.hides:
            raise InputError(f"a dealing machine needs all four hands, so {self.name} cannot take --show")
        self._is_dealt = provenance is not None
        self.numbers = range(1, 1)  # of the boards so far
        self._last: tuple[int | None, bytes] | None = None

    @abstractmethod
    def add(self, holdings: Holdings) -> None:
        """Take the next boards, which have been checked."""

    def encode_boards(self, boards: Boards) -> tuple[Holdings, list[Heading]]:
        facts = (boards.numbers.tolist(), boards.dealers.tolist(), boards.vulnerabilities.tolist())
        return boards.holdings, [
            Heading(number, Seat(dealer).letter, Vulnerability(side).label)
            for number, dealer, side in zip(*facts, strict=True)
        ]

    def encode_records(self, records: pl.DataFrame) -> tuple[Holdings, list[Heading]]:
        facts = (
            records[name].to_list() if name in records.columns else [None] * len(records)
            for name in ("board", "dealer", "vulnerable")
        )
        return holdings_from_text(records["deal"]), list(map(Heading, *facts))

    def write(self, chunk: tuple[Holdings, list[Heading]]) -> None:
        holdings, headings = chunk
        kept = []
        for row, heading in enumerate(headings):
            before, self._last = self._last, (heading.number, holdings[row].tobytes())
            if heading.number is not None and before == self._last:
                self.cannot_hold("a board's other tables")
                continue
            kept.append(row)
            first = heading.number
            if not self.numbers and first and self.last_board and first <= self.last_board:
                self.numbers = range(first, first)
            self._check(heading, self.numbers.stop)
            self.numbers = range(self.numbers.start, self.numbers.stop + 1)
        if kept:
            self.add(holdings[kept])

    def _check(self, heading: Heading, number: int) -> None:
        if self.last_board and number > self.last_board:
            raise InputError(
                f"a {self.name} file has no board after {self.last_board}: write fewer, or use PBN"
            )
        usual = Heading(number, dealer_of(number).letter, vulnerability_of(number).label)
        if heading.dealer not in (None, usual.dealer) or heading.vulnerable not in (None, usual.vulnerable):
            advice = (
                ", or deal with no --dealer or --vul, and a filter that every board can pass. If a script "
                "names its dealer, add --rotate."
            )
            raise self._refusal(_named(heading), _named(usual), advice if self._is_dealt else ".")
        if heading.number not in (None, number) and self._is_dealt:
            advice = "." if self.last_board else ", DUP or DLM."
            raise self._refusal(f"board {heading.number}", f"board {number}", advice)
        if heading.number not in (None, number):
            self.cannot_hold("board numbers")

    def _refusal(self, board: str, changed: str, advice: str) -> InputError:
        span = f"up to {self.last_board}" if self.last_board else "from 1"
        return InputError(
            f"a {self.name} file would change {board} into {changed}, since it holds boards in a row "
            f"{span}, in the usual cycle. Use PBN{advice}"
        )


def _named(heading: Heading) -> str:
    facts = f"dealer {heading.dealer or 'unknown'}, vulnerable {heading.vulnerable or 'unknown'}"
    return f"{'a deal' if heading.number is None else f'board {heading.number}'} ({facts})"


def owners(holdings: Holdings) -> NDArray[np.intp]:
    """The seat that holds each card, by [deal, card number - 1]."""
    held = holdings[..., None] >> np.arange(12, -1, -1, dtype=np.uint16) & 1
    seats: NDArray[np.intp] = held.argmax(axis=1)
    return seats.reshape(-1, 52)


def card_digits(holdings: Holdings) -> NDArray[np.uint8]:
    """78 bytes a deal: two digits for each card of North, East and South."""
    cards = np.argsort(owners(holdings), axis=1, kind="stable")[:, :39] + 1
    return np.asarray(np.stack(np.divmod(cards, 10), axis=2) + ord("0"), np.uint8).reshape(-1, 78)


def marked_hands(holdings: Holdings) -> NDArray[np.uint8]:
    """68 bytes a deal: the four hands, with a mark before each suit."""
    hands = {seat.letter: hand_field(holdings, seat, _SUIT_MARKS) for seat in Seat}
    return np.frombuffer(fill("{N}{E}{S}{W}", len(holdings), hands), np.uint8).reshape(-1, 68)


def each_ended(rows: NDArray[np.uint8], ending: bytes) -> bytes:
    return np.hstack([rows, np.tile(np.frombuffer(ending, np.uint8), (len(rows), 1))]).tobytes()
