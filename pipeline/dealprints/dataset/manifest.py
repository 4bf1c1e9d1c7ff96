"""manifest.json: which files make up the dataset. Writing it is what commits a build."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from dealprints.dataset.location import Location, TooLongError
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.text import decode, quoted

T = TypeVar("T")

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
REPORTS = "reports"  # built and fetched by this name, as if they were a table
MAX_RANKS = 15
MAX_DESCRIPTION_BYTES = 1 << 23  # of the manifest, and of each file that is made from it
DECLARATION = "declaration"  # in `made_from`, for a table of configs/tables

_TABLE_NAME = re.compile(r"[a-z][a-z0-9_]*")
# No step of a path can be empty, "." or "..", nor hold anything that a glob, a URL or Windows would read.
_STEP = r"\.?[A-Za-z0-9_][A-Za-z0-9_.-]*"
_PATH = re.compile(rf"{_STEP}(?:/{_STEP})*")
_SHA256 = re.compile(r"[0-9a-f]{64}")


class NoManifestError(InputError):
    """The place holds no dataset."""


class DamagedManifestError(DealprintsError):
    """The file is there, but is not a manifest."""


@dataclass(frozen=True)
class FileEntry:
    path: str  # inside the dataset's folder, with forward slashes
    rows: int
    bytes: int
    sha256: str


@dataclass(frozen=True)
class TableEntry:
    rows: int
    fingerprint: str
    files: tuple[FileEntry, ...]
    # What the fingerprint was taken of, so that a later build can say what changed.
    made_from: Mapping[str, Any] = field(default_factory=dict)
    # The text of its filters, scripts and systems by name, so that `verify` can make it again anywhere.
    sources: Mapping[str, str] = field(default_factory=dict)

    @property
    def declaration(self) -> Mapping[str, Any] | None:
        """The keys of the table's TOML file, and `columns`, each a list of a `Column`'s fields."""
        return self.made_from.get(DECLARATION)


@dataclass(frozen=True)
class Manifest:
    config: Mapping[str, Any]
    tables: Mapping[str, TableEntry]
    reports: TableEntry | None = None
    # Files of the dataset before this one, which an unfinished commit has yet to remove.
    retired: tuple[str, ...] = ()
    format_version: int = FORMAT_VERSION

    @property
    def ranks(self) -> int:
        return int(self.config["ranks"])

    @property
    def files(self) -> list[FileEntry]:
        """The files of every table."""
        return [file for table in self.tables.values() for file in table.files]

    @property
    def paths(self) -> list[str]:
        """Of the tables and of the reports."""
        return [file.path for file in (*self.files, *(self.reports.files if self.reports else ()))]

    def to_json(self) -> str:
        parts = {key: value for key, value in asdict(self).items() if value or key == "tables"}
        for entry in (*parts["tables"].values(), *filter(None, [parts.get("reports")])):
            if not entry["sources"]:
                del entry["sources"]
        return json.dumps({"format_version": self.format_version, **parts}, indent=1) + "\n"


def table_names(given: Sequence[str | Sequence[str]]) -> list[str]:
    """Names as people type them, given one by one or in a list."""
    typed = [name for each in given for name in (each if isinstance(each, list | tuple) else [each])]
    return [str(name).strip().lower().replace("-", "_") for name in typed]


def read_manifest(location: Location) -> Manifest:
    try:
        data = location.read_bytes(MANIFEST, MAX_DESCRIPTION_BYTES)
    except TooLongError as error:
        raise DamagedManifestError(f"{error}, so it is not a dataset's manifest") from None
    if data is None:
        if location.is_local and (folder := _dataset_above(location.root)):
            raise NoManifestError(f"{location.name} is only a part of a dataset. Name its folder: {folder}")
        option = "" if location.name == "outputs" or location.is_web else f" --out {location.name}"
        raise NoManifestError(
            f"there is no dataset in {location.name} (it has no {MANIFEST}). "
            f"Build one with: dealprints build{option}"
        )
    return parse_manifest(data, location.shown(MANIFEST))


def _dataset_above(path: str) -> str | None:
    """The folder of the dataset whose manifest names this file or folder, or is this file."""
    for folder in Path(path).parents[:2]:
        with suppress(OSError, DealprintsError):
            listed = parse_manifest((folder / MANIFEST).read_bytes(), MANIFEST).paths
            if any((folder / each).is_relative_to(path) for each in (MANIFEST, *listed)):
                return str(folder)
    return None


def parse_manifest(data: bytes, name: str) -> Manifest:
    """A manifest from the bytes of the file that messages call `name`."""
    try:
        document = json.loads(decode(data))
        version = _field(document, "format_version", int)
        if version <= FORMAT_VERSION:
            return _manifest(document)
    except (ValueError, RecursionError) as error:
        raise DamagedManifestError(f"{name} is damaged, or is not a dataset's manifest: {error}") from None
    raise InputError(
        f"{name} has format version {version}, which is newer than this program knows "
        f"(version {FORMAT_VERSION}). Upgrade dealprints to use it."
    )


def _manifest(document: dict[str, Any]) -> Manifest:
    if document["format_version"] < 1:
        raise ValueError("'format_version' must be 1 or more")
    config = _field(document, "config", dict)
    if not 1 <= _field(config, "ranks", int) <= MAX_RANKS:
        raise ValueError(f"'ranks' must be from 1 to {MAX_RANKS}")
    tables = _field(document, "tables", dict)
    for name in tables:
        if not _TABLE_NAME.fullmatch(name):
            raise ValueError(f"{quoted(name)} cannot be a table's name")
    return Manifest(
        config,
        {name: _table(entry) for name, entry in tables.items()},
        _table(document["reports"]) if "reports" in document else None,
        tuple(map(_path, _field(document, "retired", list))) if "retired" in document else (),
        document["format_version"],
    )


def _table(entry: Any) -> TableEntry:
    files = tuple(map(_file, _field(entry, "files", list)))
    if not files:
        raise ValueError("a table has no files")
    made_from = _field(entry, "made_from", dict) if "made_from" in entry else {}
    if DECLARATION in made_from:
        _check_declaration(made_from[DECLARATION])
    for kind in made_from.keys() & {"config", "code", "files", "inputs", "parts"}:
        _field(made_from, kind, dict)
    sources = _field(entry, "sources", dict) if "sources" in entry else {}
    texts = {name: _field(sources, name, str) for name in sources}
    return TableEntry(_field(entry, "rows", int), _field(entry, "fingerprint", str), files, made_from, texts)


def _check_declaration(declaration: Any) -> None:
    _field(declaration, "description", str)
    _field(declaration, "by", dict)
    for column in _field(declaration, "columns", list):
        if not isinstance(column, list) or list(map(type, column)) not in ([str] * 3, [*[str] * 3, bool]):
            raise ValueError(f"a column cannot be {quoted(json.dumps(column))}")


def _file(entry: Any) -> FileEntry:
    path, sha256 = _path(_field(entry, "path", str)), _field(entry, "sha256", str)
    if not _SHA256.fullmatch(sha256):
        raise ValueError(f"the checksum of {path} is not 64 hexadecimal digits")
    return FileEntry(path, _field(entry, "rows", int), _field(entry, "bytes", int), sha256)


def _path(path: Any) -> str:
    if not isinstance(path, str) or not _PATH.fullmatch(path):
        raise ValueError(f"the file name {quoted(str(path))} is not a plain path inside the folder")
    return path


def _field(holder: Any, key: str, kind: type[T]) -> T:
    if not isinstance(holder, dict) or key not in holder:
        raise ValueError(f"'{key}' is missing")
    value = holder[key]
    if type(value) is not kind or (isinstance(value, int) and value < 0):
        raise ValueError(f"'{key}' cannot be {quoted(json.dumps(value))}")
    return value
