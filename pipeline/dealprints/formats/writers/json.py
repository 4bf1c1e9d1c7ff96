"""A JSON array with one object a line."""

import polars as pl

from dealprints.formats.writers.frames import FrameWriter
from dealprints.plumbing.rows import BETWEEN_OBJECTS, json_of_frame


class FormatWriter(FrameWriter):
    has_rows = False

    def opening(self) -> str:
        return "["

    def closing(self) -> str:
        return "]\n"

    def encode_frame(self, frame: pl.DataFrame) -> bytes:
        return json_of_frame(frame)

    def write(self, chunk: bytes) -> None:
        super().write(BETWEEN_OBJECTS.encode() if chunk and self.has_rows else b"")
        super().write(chunk)
        self.has_rows |= bool(chunk)
