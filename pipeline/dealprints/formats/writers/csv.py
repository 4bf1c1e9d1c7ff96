"""CSV with a header row. A list is its items with spaces between."""

import io

import polars as pl

from dealprints.formats.writers.frames import FrameWriter
from dealprints.plumbing.text import inert, printable

_OUR_OWN_TEXT = frozenset({"deal", "dealer", "vulnerable", "dealprint", "generic"})
_MAY_NEED_CARE = r"^[=+\-@]|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"


class FormatWriter(FrameWriter):
    def encode_frame(self, frame: pl.DataFrame) -> bytes:
        if "alerts" in frame.columns:  # free text with gaps, so it stands as a JSON array
            array = pl.struct("alerts").struct.json_encode().str.strip_prefix('{"alerts":').str.head(-1)
            frame = frame.with_columns(pl.when(pl.col("alerts").is_not_null()).then(array).alias("alerts"))
        frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" "))
        free_text = [
            column for column in frame if column.dtype == pl.String and column.name not in _OUR_OWN_TEXT
        ]
        text = io.BytesIO()
        frame.with_columns(map(_harmless, free_text)).rename(lambda name: inert(printable(name))).write_csv(
            text
        )
        return text.getvalue()

    def write(self, chunk: bytes) -> None:
        super().write(memoryview(chunk)[chunk.index(b"\n") + 1 :] if self.started else chunk)


def _harmless(column: pl.Series) -> pl.Series:
    """Text that neither a spreadsheet nor a terminal will act on."""
    suspects = column.filter(column.str.contains(_MAY_NEED_CARE)).unique()
    safe = {text: inert("\n".join(map(printable, text.split("\n")))) for text in suspects}
    return column.replace(safe) if safe else column
