"""What the writers of tables share: CSV, JSON and Parquet take boards and records as the same frame."""

from abc import abstractmethod
from typing import Any

import numpy as np
import polars as pl

from dealprints.cards.seats import Seat
from dealprints.formats.bulk import Boards, boards_frame, deal_texts, holdings_from_text
from dealprints.formats.writers.base import Writer


class FrameWriter(Writer):
    @abstractmethod
    def encode_frame(self, frame: pl.DataFrame) -> Any: ...

    def encode_boards(self, boards: Boards) -> Any:
        return self.encode_records(boards_frame(boards))

    def encode_records(self, records: pl.DataFrame) -> Any:
        if len(self.show) < 4:
            hidden = [f"{seat.name.lower()}_hcp" for seat in Seat if seat not in self.show]
            records = records.drop("dealprint", "generic", "play", "raw", *hidden, strict=False)
            records = records.with_columns(deal_texts(holdings_from_text(records["deal"]), self.show))
        return self.encode_frame(records)

    def finish(self) -> None:
        if not self.started:  # a table with no rows still has its columns
            none = np.zeros(0, np.int8)
            self.write(self.encode(Boards(np.zeros((0, 4, 4), np.uint16), none, none, none)))
        super().finish()
