"""Reading a dataset's files, and checking them against its manifest."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from dealprints.dataset.location import Location, TooLongError
from dealprints.dataset.manifest import MAX_DESCRIPTION_BYTES, FileEntry, Manifest, TableEntry
from dealprints.plumbing.text import counted, decode, quoted
from dealprints.verification.claims import Claim

# A build's commit names the new files here first, and a build that is stopped can leave it so.
_STAGING = ".staging/"
_AGREES = "it agrees with the manifest"


class Damage(Exception):
    """A file is not what the manifest says, so its rows are not worth checking."""

    check = "the files have the manifest's sizes, checksums and rows"


class Unreadable(Damage):
    check = "the files hold this table's columns"


def read_file(location: Location, file: FileEntry) -> bytes:
    """Reads the file once, so the rows that are checked come from the very bytes that were hashed."""
    try:
        data = location.read_bytes(file.path, file.bytes)
    except TooLongError:
        raise Damage(f"{file.path} has more than its {file.bytes:,} bytes") from None
    if data is None:
        raise Damage(f"{file.path} is missing")
    if len(data) != file.bytes:
        raise Damage(f"{file.path} has {counted(len(data), 'byte')}, not {file.bytes:,}")
    if hashlib.sha256(data).hexdigest() != file.sha256:
        raise Damage(f"{file.path} has another SHA-256 checksum")
    with reading(file.path):
        rows = pq.read_metadata(pa.BufferReader(data)).num_rows
    if rows != file.rows:
        raise Damage(f"{file.path} has {counted(rows, 'row')}, not {file.rows:,}")
    return data


@contextmanager
def reading(name: str) -> Iterator[None]:
    """A file can match its checksum and still not be Parquet, or have other columns or types."""
    try:
        yield
    except (
        pa.ArrowException,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        OSError,
        KeyError,
        TypeError,
    ) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise Unreadable(f"in {name}, {cause}") from None


def read_table(location: Location, entry: TableEntry) -> pl.DataFrame:
    """A table that fits in memory."""
    parts = []
    for file in entry.files:
        with reading(file.path):
            parts.append(exact_frame(pl.read_parquet(read_file(location, file))))
    return pl.concat(parts)


def exact_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Whole decimals become integers, which polars multiplies and compares without rounding."""
    whole = [name for name, kind in frame.schema.items() if isinstance(kind, pl.Decimal) and not kind.scale]
    return frame.with_columns(pl.col(whole).cast(pl.Int128), pl.col(pl.Categorical).cast(pl.String))


def check_listing(location: Location, name: str, entry: TableEntry) -> None:
    """Someone who reads `NAME/*.parquet` must get the same rows, in the same order, as the manifest gives."""
    paths = [file.path for file in entry.files]
    if paths != sorted(set(paths)):
        raise Damage("the manifest does not list the files once each, in the order of their names")
    if (rows := sum(file.rows for file in entry.files)) != entry.rows:
        raise Damage(f"the manifest gives {counted(entry.rows, 'row')}, but {rows:,} for the files")
    if location.is_web or paths[0].startswith(_STAGING):  # a web server cannot list a folder
        return
    with location.failing_clearly(f"list {location.shown(name)}"):
        found = (
            location.fs.ls(location.path(name), detail=False)
            if location.fs.isdir(location.path(name))
            else []
        )
    for path in sorted(f"{name}/{each.rpartition('/')[2]}" for each in found):
        if re.fullmatch(r"\w+/[^.].*\.parquet", path) and path not in paths:
            raise Damage(f"{quoted(path)} is not in the manifest, and a reader of the folder would count it")


def describing_files(location: Location, manifest: Manifest) -> Iterator[tuple[str, Claim | None]]:
    """What the files for other programs say of the tables' files; None for one that is absent."""
    sums = {(file.path, file.sha256) for file in manifest.files}
    readers: dict[str, tuple[Callable[[str], Iterable[tuple[str, ...]]], set[tuple[str, ...]]]] = {
        "SHA256SUMS": (_in_checksums, set(sums)),
        "datapackage.json": (_in_datapackage, set(sums)),
        "catalog.sql": (_in_catalog, {(path,) for path, _ in sums}),
    }
    for name, (read, expected) in readers.items():
        try:
            data = location.read_bytes(name, MAX_DESCRIPTION_BYTES)
        except TooLongError as error:
            yield name, Claim(_AGREES, str(error), "checksum")
            continue
        if data is None:
            yield name, None
            continue
        text = decode(data)
        if _STAGING in text or any(path.startswith(_STAGING) for path, _ in sums):
            yield name, Claim(_AGREES, "a build has yet to finish here", "checksum", checked=False)
            continue
        try:
            differing = sorted(expected ^ {each for each in read(text) if each[0].endswith(".parquet")})
            problem = f"they differ on {quoted(differing[0][0], 100)}" if differing else None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            problem = "it cannot be read"
        yield name, Claim(_AGREES, problem, "checksum")


def _in_checksums(text: str) -> Iterable[tuple[str, ...]]:
    return [(path, sha256) for sha256, path in re.findall(r"^(\w+) [ *](.+)$", text, re.MULTILINE)]


def _in_datapackage(text: str) -> Iterable[tuple[str, ...]]:
    return [(each["path"], each["hash"].removeprefix("sha256:")) for each in json.loads(text)["resources"]]


def _in_catalog(text: str) -> Iterable[tuple[str, ...]]:
    return [(path,) for path in re.findall(r"'([^'\s]+\.parquet)'", text)]
