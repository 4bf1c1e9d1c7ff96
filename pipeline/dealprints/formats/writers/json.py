"""A JSON array with one object a line."""

import io
import re

import polars as pl

from dealprints.formats.writers.frames import FrameWriter

_BETWEEN = b",\n "
_STEERS_A_TERMINAL = re.compile("[\x80-\x9f\u2028-\u202e\u2066-\u2069]")  # polars escapes only ASCII


class FormatWriter(FrameWriter):
    has_rows = False

    def opening(self) -> str:
        return "["

    def closing(self) -> str:
        return "]\n"

    def encode_frame(self, frame: pl.DataFrame) -> bytes:
        text = io.BytesIO()
        frame.write_ndjson(text)
        rows = text.getvalue()[:-1].replace(b"\n", _BETWEEN)
        if rows.isascii():
            return rows
        return _STEERS_A_TERMINAL.sub(lambda found: f"\\u{ord(found[0]):04x}", rows.decode()).encode()

    def write(self, chunk: bytes) -> None:
        super().write(_BETWEEN if chunk and self.has_rows else b"")
        super().write(chunk)
        self.has_rows |= bool(chunk)
