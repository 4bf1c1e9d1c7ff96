"""Records from Parquet: an archive's files, and those that `deal` and `find` write."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from dealprints.archives.chunks import THREADS, Chunk, NumberedChunk, Rows
from dealprints.archives.folder import ARCHIVE_SCHEMA, VERSION_KEY, refuse_newer
from dealprints.cards.arrays import Holdings
from dealprints.cards.deals import Deal, holdings_of
from dealprints.formats.bulk import holdings_from_text
from dealprints.formats.record import NotADealFile, Problem
from dealprints.plumbing.errors import DealprintsError, InputError, warn
from dealprints.plumbing.threads import in_threads

# The columns that an archive stores as dictionaries, by their paths in Parquet.
REPEATED_COLUMNS = [
    f"{name}.list.element" if kind == pl.List else name
    for name, kind in ARCHIVE_SCHEMA.items()
    if name not in ("line", "deal", "dealprint", "generic", "notes", "raw", "digest")
]

_DEALS_AT_ONCE = 1 << 16  # small row groups are taken together, since cards are read quicker in bulk
_DAMAGE = (
    pa.ArrowException,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    OSError,
    UnicodeError,
    KeyError,
)
_CARD = "[SHDC][2-9TJQKA]"
_BID = "[1-7](?:C|D|H|S|NT)"

# Writers trust these fields, so a file that is not an archive's is checked against them.
_FORMS = {
    "dealer": "[NESW]",
    "declarer": "[NESW]",
    "south_seat": "[NESW]",
    "vulnerable": "None|NS|EW|All",
    "date": r"[0-9]{4}(?:-[0-9]{2}){0,2}",
    "contract": f"Pass|{_BID}X{{0,2}}",
    "lead": _CARD,
    "tricks": "[0-9]|1[0-3]",
    "board": "[0-9]+",
    "auction": f"Pass|XX?|{_BID}",
    "play": _CARD,
}


class ParquetSource:
    """One Parquet file of deals, by its path or its bytes. An archive's file must keep its listed `size`."""

    def __init__(self, name: str, content: Path | bytes, size: int | None = None) -> None:
        self.name, self._content, self._size = name, content, size
        with self._damage_reported(), self._open() as stream:
            self._metadata = pq.read_metadata(stream)
            self._schema = self._metadata.schema.to_arrow_schema()
            self.columns = set(self._schema.names)
            sizes = [self._metadata.row_group(group).num_rows for group in range(self.groups)]
            self.starts = [0, *accumulate(sizes)]
            version = (self._metadata.metadata or {}).get(VERSION_KEY, b"")
        self.rows = self.starts[-1]
        self.version = int(version[:9]) if version.isdigit() else 0  # of the archive format
        refuse_newer(name, self.version)
        if "deal" not in self.columns:
            raise NotADealFile(f"{name} is a Parquet file with no column `deal`")

    @property
    def groups(self) -> int:
        return int(self._metadata.num_row_groups)

    def chunks(self) -> Iterator[tuple[Chunk, list[Problem]]]:
        """Each row group, with the rows of it that were skipped."""
        runs = groupby(range(self.groups), lambda group: self.starts[group] // _DEALS_AT_ONCE)
        for chunks in in_threads(self._chunks, (list(groups) for _, groups in runs), THREADS):
            yield from chunks

    def read(self, group: int, columns: Sequence[str], rows: Rows | None = None) -> pl.DataFrame:
        # When few rows are wanted, it is far quicker to pick them out before spelling their values.
        repeated = [path for path in REPEATED_COLUMNS if path.partition(".")[0] in self.columns]
        coded = repeated if self.version and rows is not None else None
        with self._damage_reported(), self._open() as stream:
            file = pq.ParquetFile(
                stream, metadata=self._metadata, read_dictionary=coded, page_checksum_verification=True
            )
            table = file.read_row_group(group, columns, use_threads=False)
            if rows is not None:  # given a numpy array, pyarrow would spend half a second loading pandas
                table = table.take(pl.Series(rows).to_arrow())
                table = table.cast(pa.schema(map(self._schema.field, table.column_names)))
            table.validate(full=True)  # polars would panic at text that is not UTF-8
            return pl.DataFrame([pl.Series(name, table[name]) for name in columns])

    def _chunks(self, groups: list[int]) -> list[tuple[Chunk, list[Problem]]]:
        deals = {group: self._deals(group) for group in groups}
        try:
            holdings = holdings_from_text(pl.concat(deals.values()))
        except InputError:
            return [self._chunk_row_by_row(group, deals[group]) for group in groups]
        parts = np.split(holdings, np.cumsum([len(each) for each in deals.values()])[:-1])
        return [
            (_RowGroup(self, group, self.starts[group] + 1, part, None), [])
            for group, part in zip(groups, parts, strict=True)
        ]

    def _deals(self, group: int) -> pl.Series:
        deals = self.read(group, ["deal"]).to_series()
        if deals.dtype not in (pl.String, pl.Categorical, pl.Enum):
            raise NotADealFile(f"{self.name} is a Parquet file whose column `deal` is not text")
        return deals.cast(pl.String)

    def _chunk_row_by_row(self, group: int, deals: pl.Series) -> tuple[Chunk, list[Problem]]:
        good, skipped, first_row = {}, [], self.starts[group] + 1
        for row, text in enumerate(deals):
            try:
                good[row] = holdings_of(Deal.parse(text or ""))
            except InputError as error:
                skipped.append(Problem(self.name, first_row + row, str(error), "bad-deal"))
        holdings = np.array(list(good.values()), np.uint16).reshape(-1, 4, 4)
        return _RowGroup(self, group, first_row, holdings, np.array(list(good), np.intp)), skipped

    def _open(self) -> pa.NativeFile:
        if isinstance(self._content, bytes):
            return pa.BufferReader(self._content)
        stream = pa.OSFile(os.fsencode(self._content))
        if self._size not in (None, stream.size()):
            stream.close()
            raise DealprintsError(f"an import changed {self.name} while it was being read: try again")
        return stream

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot read the Parquet file {self.name}: {cause}") from None


class _RowGroup(NumberedChunk):
    def __init__(
        self, source: ParquetSource, group: int, first_row: int, holdings: Holdings, kept: Rows | None
    ) -> None:
        super().__init__(source.name, first_row, holdings, kept)
        self._source, self._group, self.is_archived = source, group, source.version > 0

    def _stored(self, columns: Sequence[str], rows: Rows | None) -> dict[str, pl.Series]:
        stored = [name for name in columns if name in self._source.columns]
        return (
            {each.name: self._checked(each) for each in self._source.read(self._group, stored, rows)}
            if stored
            else {}
        )

    def _checked(self, column: pl.Series) -> pl.Series:
        """The column in its usual type and form. Any other value is left empty, with a warning."""
        kind = ARCHIVE_SCHEMA[column.name]
        if self.is_archived and column.dtype == kind:
            return column
        try:
            good = column.cast(kind, strict=False)
        except pl.exceptions.PolarsError:
            good = pl.Series(column.name, dtype=kind).clear(len(column))
        if form := _FORMS.get(column.name):
            value = pl.element() if kind == pl.List else pl.first()
            fits = value.cast(pl.String).str.contains(f"^(?:{form})$").fill_null(False)
            fits = pl.first().list.eval(fits).list.all() if kind == pl.List else fits
            good = good.to_frame().select(pl.when(fits).then(pl.first())).to_series()
        if good.null_count() > column.null_count():
            warn(f"{self._source.name}: values in the column `{column.name}` are not valid: left empty")
        return good
