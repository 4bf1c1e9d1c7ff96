"""One deal a line, as the `dealer` program prints it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import Boards, holdings_from_text
from dealprints.formats.template import PickedWords, fill, holding_words
from dealprints.formats.writers.base import Writer

if TYPE_CHECKING:
    import polars as pl


class FormatWriter(Writer):
    holds = frozenset()

    def encode_boards(self, boards: Boards) -> bytes:
        return self._lines(boards.holdings)

    def encode_records(self, records: pl.DataFrame) -> bytes:
        return self._lines(holdings_from_text(records["deal"]))

    def _lines(self, holdings: Holdings) -> bytes:
        # Every letter and space rides on a holding, so that a deal is 16 words and no more.
        suits = []
        for seat in self.show:
            end = "\n" if seat == self.show[-1] else " "
            marks = [(f"{seat.letter.lower()} ", ""), (".", ""), (".", ""), (".", end)]
            suits += [
                PickedWords(holding_words(*mark), holdings[:, seat, suit]) for suit, mark in enumerate(marks)
            ]
        return fill("{suits}", len(holdings), {"suits": suits})
