"""What the writers of tables share: CSV, JSON and Parquet take boards and records as the same frame."""

from abc import abstractmethod
from typing import Any

import numpy as np
import polars as pl

from dealprints.formats.bulk import Boards, deal_texts, holdings_from_text
from dealprints.formats.writers.base import TURN, Writer


class FrameWriter(Writer):
    has_title = False

    @abstractmethod
    def encode_frame(self, frame: pl.DataFrame) -> Any: ...

    def encode_records(self, records: pl.DataFrame) -> Any:
        if self.hides:
            deals = self.each_shown(records, holdings_from_text(records["deal"]), deal_texts)
            records = records.with_columns(pl.Series("deal", deals, pl.String)).drop(TURN, strict=False)
        return self.encode_frame(records)

    def finish(self) -> None:
        if self.title and not self.has_title:
            self.cannot_hold("title")
        if not self.started:  # a table with no rows still has its columns
            none = np.zeros(0, np.int8)
            self.write(self.encode(Boards(np.zeros((0, 4, 4), np.uint16), none, none, none)))
        super().finish()
