"""The compass diagram, for a terminal."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import Boards, hand_points
from dealprints.formats.template import Field, PickedWords, Words, fill, holding_words, number
from dealprints.formats.writers import captions
from dealprints.formats.writers.base import Record, Seats, Writer, board_choices, players, records_of
from dealprints.plumbing.text import printable

if TYPE_CHECKING:
    import polars as pl

_COLUMN = 16  # a suit symbol, a space, 13 cards and a space


class FormatWriter(Writer):
    def opening(self) -> str:
        return self.title and f"{printable(self.title)}\n\n"

    def encode_boards(self, boards: Boards) -> bytes:
        fields = board_choices(boards, captions.SEAT_NAMES.values(), captions.VULNERABLE_NAMES.values())
        template = "Board {board}, dealer {dealer}, vulnerable {vulnerable}\n" + _compass(self.show) + "\n"
        return fill(
            template,
            len(boards),
            {"board": number(boards.numbers), **fields, **_hands(boards.holdings, self.show)},
        )

    def encode_records(self, records: pl.DataFrame) -> bytes:
        rows, holdings = records_of(records)
        compasses = self.each_shown(records, holdings, _compasses)
        return "".join(map(_record_text, rows, compasses)).encode()


def _hands(holdings: Holdings, show: Seats) -> dict[str, Field]:
    points = hand_points(holdings)
    fields: dict[str, Field] = {}
    for seat in show:
        width = _COLUMN if seat is Seat.WEST and Seat.EAST in show else 0
        titles = Words.of(f"{seat.name.title()}, {hcp} HCP".ljust(width) for hcp in range(38))
        fields[seat.letter] = PickedWords(titles, points[:, seat])
        ranks = holding_words(void="-", width=max(width - 2, 0))
        fields |= {seat.letter + suit.letter: PickedWords(ranks, holdings[:, seat, suit]) for suit in Suit}
    return fields


def _compasses(holdings: Holdings, show: Seats) -> list[str]:
    return fill(_compass(show) + "\f", len(holdings), _hands(holdings, show)).decode().split("\f")[:-1]


@cache
def _compass(show: Seats) -> str:
    """The template of the hands: `{N}` is North's title and `{NS}` North's spades."""
    lines = []
    for band in ([None, Seat.NORTH], [Seat.WEST, None, Seat.EAST], [None, Seat.SOUTH]):
        columns = [
            _hand_lines(seat) if seat is not None and seat in show else [" " * _COLUMN] * 5 for seat in band
        ]
        lines += ["".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    return "".join(f"{line}\n" for line in lines if line)


def _hand_lines(seat: Seat) -> list[str]:
    return [f"{{{seat.letter}}}", *(f"{suit.symbol} {{{seat.letter}{suit.letter}}}" for suit in Suit)]


def _record_text(record: Record, compass: str) -> str:
    facts = [
        "Deal" if record["board"] is None else f"Board {record['board']}",
        record["dealer"] and f"dealer {captions.SEAT_NAMES[record['dealer']]}",
        record["vulnerable"] and f"vulnerable {captions.VULNERABLE_NAMES[record['vulnerable']]}",
    ]
    above = [captions.origin(record), ", ".join(filter(None, facts))]
    below = [*_bidding(record), captions.outcome(record), *_tricks(record), captions.extras(record)]
    return f"{_lines(above)}{compass}{_lines(below)}\n"


def _bidding(record: Record) -> list[str]:
    names = [printable(name) for name in players(record, captions.FROM_WEST)]
    if record["auction"] and not record["dealer"]:
        return [*_bidding(record | {"auction": None}), f"Auction: {' '.join(record['auction'])}"]
    rows = [names] * any(names) + captions.auction_rows(record)
    width = max(8, *(len(name) + 2 for name in names))
    rows = [[seat.name.title() for seat in captions.FROM_WEST]] * bool(rows) + rows
    return ["".join(cell.ljust(width) for cell in row).rstrip() for row in rows]


def _tricks(record: Record) -> list[str]:
    if not (table := captions.tricks_table(record)):
        return []
    rows = [["Tricks", "NT", *(suit.symbol for suit in Suit)]]
    rows += [[seat.name.title(), *map(str, tricks)] for seat, tricks in table.items()]
    return [
        *(f"{name:6}" + "".join(f"{cell:>4}" for cell in cells) for name, *cells in rows),
        captions.par(record),
    ]


def _lines(texts: list[str]) -> str:
    return "".join(f"{printable(text)}\n" for text in texts if text)
