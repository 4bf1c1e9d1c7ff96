"""What PBN and LIN share: a record's text depends on those before it, and every record needs a number."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dealprints.formats.writers.base import Record, Writer
from dealprints.formats.writers.captions import is_label, labels
from dealprints.plumbing.progress import note

if TYPE_CHECKING:
    import polars as pl


class InOrderWriter(Writer):
    """Records become text only as they are written, which is in order and on one thread."""

    _records = _unnumbered = 0
    _labels: tuple[str, ...] = ()

    @abstractmethod
    def text_of(self, records: pl.DataFrame) -> Iterator[str]: ...

    def encode_records(self, records: pl.DataFrame) -> pl.DataFrame:
        return records

    def write(self, chunk: bytes | pl.DataFrame) -> None:
        if not isinstance(chunk, bytes):
            self._labels = tuple(filter(is_label, chunk.columns))
            chunk = "".join(self.text_of(chunk)).encode()
        super().write(chunk)

    def labels(self, record: Record) -> dict[str, str]:
        return labels({name: record[name] for name in self._labels})

    def board_number(self, record: Record) -> int:
        """Its own, or else its place in the file: other programs stop at a board with none. Ask once."""
        self._records += 1
        self._unnumbered += record["board"] is None
        return self._records if record["board"] is None else int(record["board"])

    def finish(self) -> None:
        super().finish()
        if self._unnumbered:
            note(f"note: records with no board number ({self._unnumbered:,}) are numbered by their place")
