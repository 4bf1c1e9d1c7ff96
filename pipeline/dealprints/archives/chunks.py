"""A run of records whose cards are at hand, and whose other fields are fetched only when wanted."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.folder import ARCHIVE_SCHEMA
from dealprints.archives.outcomes import OUTCOMES, outcome
from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import deal_texts, dealprint_columns, holdings_from_text
from dealprints.formats.checks import CHECKED_TOGETHER, doubts_of
from dealprints.plumbing.files import usable_cores

Rows = NDArray[np.intp]

THREADS = min(usable_cores(), 4)  # each holds a chunk in memory


class Chunk(ABC):
    """`origin` names the file that occurrences are counted in, unless each record's `file` does."""

    origin: str | None = None
    is_archived = False  # if so, it also has the columns of an archive

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def holdings(self) -> Holdings: ...

    def records(self, columns: Sequence[str], rows: Rows | None = None) -> pl.DataFrame:
        """These columns of `RECORD_SCHEMA` and `OUTCOMES`, for all records or for some, in rising order."""
        if OUTCOMES.keys().isdisjoint(columns):
            return self._fields(columns, rows)
        needed = {each for name in columns for each in OUTCOMES.get(name, [name])}
        return self._fields(sorted(needed), rows).select(
            outcome(name) if name in OUTCOMES else name for name in columns
        )

    @abstractmethod
    def _fields(self, columns: Sequence[str], rows: Rows | None) -> pl.DataFrame: ...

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

    def _fields(self, columns: Sequence[str], rows: Rows | None) -> pl.DataFrame:
        frame = self._frame.select(columns)
        return frame if rows is None else frame[rows]

    def compact(self) -> Chunk:
        return PackedChunk(self._frame)


class NumberedChunk(Chunk):
    """Deals from rows of a binary file, whose numbers stand for lines. `kept` are the rows that were good."""

    def __init__(self, name: str, first_row: int, holdings: Holdings, kept: Rows | None) -> None:
        self.origin = self._name = name
        self._first_row, self._holdings, self._kept = first_row, holdings, kept

    def __len__(self) -> int:
        return len(self._holdings)

    @property
    def holdings(self) -> Holdings:
        return self._holdings

    def _stored(self, columns: Sequence[str], rows: Rows | None) -> dict[str, pl.Series]:
        """Those of the columns that the file holds."""
        return {}

    def _fields(self, columns: Sequence[str], rows: Rows | None) -> pl.DataFrame:
        holdings = self._holdings if rows is None else self._holdings[rows]
        in_file = rows if self._kept is None else self._kept if rows is None else self._kept[rows]
        found = {"deal": deal_texts(holdings)} if "deal" in columns else {}
        if "dealprint" in columns or "generic" in columns:
            found["dealprint"], found["generic"] = dealprint_columns(holdings)
        found |= self._stored([name for name in columns if name not in found], in_file)
        if "file" in columns and "file" not in found:
            found["file"] = pl.repeat(self._name, len(holdings), eager=True)
        if "line" in columns and "line" not in found:
            numbers = np.arange(len(holdings)) if in_file is None else in_file
            found["line"] = pl.Series(self._first_row + numbers)
        if "doubts" in columns and "doubts" not in found:
            has_all = set(CHECKED_TOGETHER) <= set(columns)
            fields = (
                _framed(CHECKED_TOGETHER, found, len(holdings))
                if has_all
                else self._fields(CHECKED_TOGETHER, rows)
            )
            found["doubts"] = doubts_of(fields, holdings)
        return _framed(columns, found, len(holdings))


def _framed(columns: Sequence[str], found: dict[str, pl.Series], size: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            name: found[name] if name in found else pl.Series(dtype=ARCHIVE_SCHEMA[name]).clear(size)
            for name in columns
        }
    )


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

    def _fields(self, columns: Sequence[str], rows: Rows | None) -> pl.DataFrame:
        frame = pl.read_ipc(io.BytesIO(self._data), columns=list(columns)).select(columns)
        return frame if rows is None else frame[rows]
