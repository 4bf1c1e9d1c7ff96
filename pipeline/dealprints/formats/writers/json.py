"""A JSON array with one object a line."""

import io

import polars as pl

from dealprints.formats.writers.frames import FrameWriter

_BETWEEN = b",\n "


class FormatWriter(FrameWriter):
    has_rows = False

    def opening(self) -> str:
        return "["

    def closing(self) -> str:
        return "]\n"

    def encode_frame(self, frame: pl.DataFrame) -> bytes:
        text = io.BytesIO()
        frame.write_ndjson(text)
        return text.getvalue()[:-1].replace(b"\n", _BETWEEN)

    def write(self, chunk: bytes) -> None:
        super().write(_BETWEEN if chunk and self.has_rows else b"")
        super().write(chunk)
        self.has_rows |= bool(chunk)
