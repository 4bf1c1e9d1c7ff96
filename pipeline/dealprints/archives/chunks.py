"""A run of records whose cards are at hand, and whose other fields are fetched only when wanted."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import holdings_from_text
from dealprints.plumbing.files import usable_cores

Rows = NDArray[np.intp]

THREADS = min(usable_cores(), 4)  # each holds a chunk in memory


class Chunk(ABC):
    """`origin` names the file that occurrences are counted in, unless each record's `file` does."""

    origin: str | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def holdings(self) -> Holdings: ...

    @abstractmethod
    def records(self, columns: Sequence[str], rows: Rows | None = None) -> pl.DataFrame:
        """These columns of `RECORD_SCHEMA`, for all records or for some, given in rising order."""

    def compact(self) -> "Chunk":
        """The same records in a form that is cheap to keep or to send to another process."""
        return self


class FrameChunk(Chunk):
    """Records read from text."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return len(self._frame)

    @property
    def holdings(self) -> Holdings:
        return holdings_from_text(self._frame["deal"])

    def records(self, columns: Sequence[str], rows: Rows | None = None) -> pl.DataFrame:
        frame = self._frame.select(columns)
        return frame if rows is None else frame[rows]

    def compact(self) -> Chunk:
        return PackedChunk(self._frame)


class PackedChunk(Chunk):
    """Records read from text, compressed in memory."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._size = len(frame)
        self._data = frame.write_ipc(None, compression="lz4").getvalue()

    def __len__(self) -> int:
        return self._size

    @property
    def holdings(self) -> Holdings:
        return holdings_from_text(self.records(["deal"]).to_series())

    def records(self, columns: Sequence[str], rows: Rows | None = None) -> pl.DataFrame:
        frame = pl.read_ipc(io.BytesIO(self._data), columns=list(columns)).select(columns)
        return frame if rows is None else frame[rows]
