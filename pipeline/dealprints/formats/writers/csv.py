"""CSV with a header row. A list is its items with spaces between."""

import polars as pl

from dealprints.formats.writers.frames import FrameWriter
from dealprints.plumbing.rows import csv_of_frame

_OUR_OWN_TEXT = frozenset({"deal", "dealer", "vulnerable", "dealprint", "generic"})


class FormatWriter(FrameWriter):
    def encode_frame(self, frame: pl.DataFrame) -> bytes:
        if "alerts" in frame.columns:  # free text with gaps, so it stands as a JSON array
            array = pl.struct("alerts").struct.json_encode().str.strip_prefix('{"alerts":').str.head(-1)
            frame = frame.with_columns(pl.when(pl.col("alerts").is_not_null()).then(array).alias("alerts"))
        return csv_of_frame(frame, trusted=_OUR_OWN_TEXT)

    def write(self, chunk: bytes) -> None:
        super().write(memoryview(chunk)[chunk.index(b"\n") + 1 :] if self.started else chunk)
