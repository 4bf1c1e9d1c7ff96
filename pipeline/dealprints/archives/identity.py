"""A record's identity: the digest of its content, and its occurrence among equal records in its file.

Archives keep digests for good, so what goes into one is part of the archive's format and must not change.
"""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

import duckdb
import numpy as np
import polars as pl
from numpy.typing import NDArray

CONTENT = (
    *("deal", "board", "dealer", "vulnerable", "event", "date", "site", "room", "scoring"),
    *("north", "east", "south", "west", "auction", "contract", "declarer", "lead", "tricks", "play"),
)
_HEADER_LINE = re.compile(r"^%(?!\{).*", re.MULTILINE)
_LAYOUT = b' \t\n\v\f\r",;'  # white space, and what a spreadsheet changes
_NEW_ARRIVALS = """
    SELECT min(row) AS row, occurrence
    FROM (SELECT *, row_number() OVER (PARTITION BY digest, file ORDER BY row) AS occurrence FROM arrivals)
    ANTI JOIN stored USING (digest, occurrence)
    GROUP BY digest, occurrence
"""


def digests(records: pl.DataFrame) -> pl.Series:
    """Half of the SHA-256 of the fields and then the record's own text, with a NUL after each field.

    The fields hold what a record inherits, and the text holds the alerts and notes that no field does.
    """
    fields = records.select(CONTENT).with_columns(pl.col("auction", "play").list.join(" "))
    joined = pl.concat_str(pl.all().cast(pl.String).fill_null(""), pl.lit(""), separator="\0")
    contents = fields.select(joined.cast(pl.Binary)).to_series().to_list()
    texts = map(_without_layout, records["raw"].fill_null("").to_list())
    hashes = [sha256(content + text).hexdigest()[:32] for content, text in zip(contents, texts, strict=True)]
    return pl.Series("digest", hashes, pl.String)


def _without_layout(raw: str) -> bytes:
    """What is left is the same however the file was saved, and whatever file was joined on after it."""
    if "%" in raw:
        raw = _HEADER_LINE.sub("", raw)
    return unicodedata.normalize("NFKC", raw).encode().translate(None, _LAYOUT)


class Ledger:
    """Works out which arriving records are new. DuckDB spills their keys to `scratch`, so memory is level."""

    def __init__(self, scratch: str) -> None:
        self._database = duckdb.connect(config={"temp_directory": scratch, "memory_limit": "400MB"})
        self._database.execute("""
            SET enable_progress_bar = false;
            CREATE TABLE arrivals (digest UUID, file UBIGINT, row BIGINT);
            CREATE TABLE stored (digest UUID, occurrence INTEGER)
        """)
        self._arrived = 0

    def arrive(self, digest: pl.Series, files: pl.Series) -> None:
        """Note the next records, and which file each came from."""
        rows = np.arange(self._arrived, self._arrived + len(digest))
        self._insert("arrivals", pl.DataFrame({"digest": digest, "file": files.hash(), "row": rows}))
        self._arrived += len(digest)

    def settle(self, stored: Iterable[pl.DataFrame]) -> NDArray[np.int32]:
        """Each arrival's occurrence, or 0 where an earlier one or a stored record has its identity."""
        for frame in stored:
            self._insert("stored", frame)
        occurrences, new = np.zeros(self._arrived, np.int32), self._database.sql(_NEW_ARRIVALS).fetchnumpy()
        occurrences[new["row"]] = new["occurrence"]
        return occurrences

    def close(self) -> None:
        self._database.close()

    def _insert(self, table: str, frame: pl.DataFrame) -> None:
        self._database.from_arrow(frame.to_arrow()).insert_into(table)
