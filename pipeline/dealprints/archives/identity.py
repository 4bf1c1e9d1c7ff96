"""A record's identity: the digest of its content, and its occurrence among equal records in its file.

Archives keep digests for good, so what goes into one is part of the archive's format and must not change.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

CONTENT = (
    *("deal", "board", "dealer", "vulnerable", "event", "date", "site", "room", "scoring"),
    *("north", "east", "south", "west", "auction", "contract", "declarer", "lead", "tricks", "play"),
)
_HEADER_LINE = re.compile(r"^%(?!\{).*", re.MULTILINE)
_LAYOUT = b' \t\n\v\f\r",;'  # white space, and what a spreadsheet changes
_KEYS_AT_ONCE = 1 << 19
_KEY = np.dtype([("high", "u8"), ("low", "u8"), ("tag", "u8"), ("row", "i8")])
_SIEVE_BITS = 24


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
    """Works out which arriving records are new. Their keys wait on disk, so that memory stays level."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._keys = _KeysOnDisk(scratch)
        self._sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)  # rules out most stored records cheaply
        self.arrived = 0

    def arrive(self, digest: pl.Series, files: pl.Series) -> None:
        """Note the next records, and which file each came from."""
        keys = _keys(digest, tags=files.hash())
        keys["row"] = np.arange(self.arrived, self.arrived + len(keys))
        self._sieve[keys["low"] >> (64 - _SIEVE_BITS)] = True
        self._keys.add(keys)
        self.arrived += len(keys)

    def settle(self, stored: Iterable[pl.DataFrame]) -> NDArray[np.int32]:
        """Each arrival's occurrence, or 0 where an earlier one or a stored record has its identity."""
        for frame in stored:
            keys = _keys(frame["digest"], tags=frame["occurrence"])
            self._keys.add(keys[self._sieve[keys["low"] >> (64 - _SIEVE_BITS)]])
        occurrences = np.zeros(self.arrived, np.int32)
        for keys in self._keys.parts():
            new = _new(pl.DataFrame({name: keys[name] for name in ("high", "low", "tag", "row")}))
            occurrences[new["row"].to_numpy()] = new["occurrence"].to_numpy()
        return occurrences


def _keys(digest: pl.Series, tags: pl.Series) -> NDArray[Any]:
    """The tag is an arrival's file, or a stored record's occurrence. Stored records have row -1."""
    halves = digest.str.decode("hex").bin.reinterpret(dtype=pl.Array(pl.UInt64, 2)).to_numpy()
    keys = np.empty(len(digest), _KEY)
    keys["high"], keys["low"], keys["tag"], keys["row"] = halves[:, 0], halves[:, 1], tags.to_numpy(), -1
    return keys


def _new(keys: pl.DataFrame) -> pl.DataFrame:
    identity = ["high", "low", "occurrence"]
    stored = keys.filter(pl.col("row") < 0).with_columns(occurrence=pl.col("tag").cast(pl.Int64))
    return (
        keys.filter(pl.col("row") >= 0)
        .sort("high", "low", "tag", "row")
        .with_row_index("place")
        .with_columns(first=pl.when(_starts("high", "low", "tag")).then("place").forward_fill())
        .with_columns(occurrence=(pl.col("place") - pl.col("first") + 1).cast(pl.Int64))
        .group_by(identity)
        .agg(pl.col("row").min())
        .join(stored, on=identity, how="anti")
    )


def _starts(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(column).ne_missing(pl.col(column).shift()) for column in columns)


class _KeysOnDisk:
    """Keys in runs, each sorted by one byte of the digest, so that equal digests are read back together."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._waiting: list[NDArray[Any]] = []
        self._runs: list[NDArray[np.intp]] = []  # where each of the 256 bytes starts, and the run's end
        self._written = self._size = 0

    def add(self, keys: NDArray[Any]) -> None:
        self._waiting.append(keys)
        self._size += len(keys)
        if self._size - self._written >= _KEYS_AT_ONCE:
            self._write_run()

    def parts(self) -> Iterator[NDArray[Any]]:
        if not self._size:
            return
        self._write_run()
        step = max(256 * _KEYS_AT_ONCE // self._size, 1)
        for first in range(0, 256, step):
            yield np.concatenate([self._read(run[first], run[min(first + step, 256)]) for run in self._runs])

    def _write_run(self) -> None:
        keys = np.concatenate([np.empty(0, _KEY), *self._waiting])
        byte = keys["high"].astype(np.uint8)
        self._scratch.write(keys[np.argsort(byte, kind="stable")].tobytes())
        self._runs.append(self._written + np.cumsum([0, *np.bincount(byte, minlength=256)]))
        self._waiting, self._written = [], self._size

    def _read(self, start: int, stop: int) -> NDArray[Any]:
        self._scratch.seek(start * _KEY.itemsize)
        return np.frombuffer(self._scratch.read((stop - start) * _KEY.itemsize), _KEY)
