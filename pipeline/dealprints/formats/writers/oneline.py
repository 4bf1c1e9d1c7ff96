"""One deal a line, as the `dealer` program prints it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import Boards, holdings_from_text
from dealprints.formats.template import PickedWords, fill, holding_words
from dealprints.formats.writers.base import Seats, Writer

if TYPE_CHECKING:
    import polars as pl


class FormatWriter(Writer):
    holds = frozenset()

    def encode_boards(self, boards: Boards) -> bytes:
        return _lines(boards.holdings, self.show)

    def encode_records(self, records: pl.DataFrame) -> bytes:
        holdings = holdings_from_text(records["deal"])
        if not self.hides:
            return _lines(holdings, self.show)
        return b"".join(self.each_shown(records, holdings, lambda *some: _lines(*some).splitlines(True)))


def _lines(holdings: Holdings, show: Seats) -> bytes:
    # Every letter and space rides on a holding, so that a deal is 16 words and no more.
    suits = []
    for seat in show:
        end = "\n" if seat == show[-1] else " "
        marks = [(f"{seat.letter.lower()} ", ""), (".", ""), (".", ""), (".", end)]
        suits += [
            PickedWords(holding_words(*mark), holdings[:, seat, suit]) for suit, mark in enumerate(marks)
        ]
    return fill("{suits}", len(holdings), {"suits": suits})
