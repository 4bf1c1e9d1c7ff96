"""The archive on disk. `_archive.json` gives the format version, and lists the imports.

Each import has a Parquet file of records, so `*.parquet` holds every record once. Beside it, where there are
any, stand its further sightings, the readings that were replaced, and its skips: Parquet too, under names
that no engine takes for part of the table.

An import stages its files in a hidden folder. One rename commits them, so a reader sees all or none, and
needs no lock. Importers hold a lock on the folder only while they start, and while they match and commit.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from dealprints.formats.record import RECORD_SCHEMA
from dealprints.formats.write import ARCHIVE_MARKER
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, note_read, read_text, replacing
from dealprints.plumbing.locks import WINDOWS_LOCK_FILE, claim, folder_lock, remove_unclaimed

VERSION = 2
MARKER = ARCHIVE_MARKER
VERSION_KEY = b"dealprints.archive_version"  # each Parquet file says it too, in case it is copied alone

Kind = Literal["records", "sightings", "replaced", "skipped"]
ROW_KINDS: tuple[Kind, ...] = ("records", "sightings", "replaced")

ARCHIVE_SCHEMA: pl.Schema = pl.Schema(
    {
        **RECORD_SCHEMA,
        "digest": pl.String(),
        "occurrence": pl.Int32(),
        "origin": pl.String(),  # a hash of the full path of the file that was imported
        "release": pl.String(),  # that read it; null before format 2
    }
)
SIDE_SCHEMA = pl.Schema({**ARCHIVE_SCHEMA, "record": pl.String()})  # its digest, a dash and its occurrence
SKIP_SCHEMA = pl.Schema(
    {
        "file": pl.String(),
        "line": pl.Int64(),
        "kind": pl.String(),
        "cause": pl.String(),
        "origin": pl.String(),
    }
)
UNREADABLE = "unreadable"  # the kind of skip that is a whole file
FORGOTTEN = "forgotten"  # and the one that stands for all those of an import in format 1
FORGOTTEN_SKIPS = ("", None, FORGOTTEN, "archive format 1 kept no skips", "")

_IMPORT_FILE = re.compile(r"([^._].*)\.parquet")
_SIDE_FILE = re.compile(r"_(.*)\.(?:sightings|replaced|skipped)")
_COMMITTED = "_committed"  # a folder of files that count in place of those of the same name
_LONGEST_MARKER = 1 << 26


def file_name(name: str, kind: Kind) -> str:
    return f"{name}.parquet" if kind == "records" else f"_{name}.{kind}"


def is_archive(path: PathLike) -> bool:
    return os.path.isfile(os.path.join(path, MARKER))


@dataclass(frozen=True)
class Archive:
    """The finished imports, at one moment."""

    folder: Path
    imports: list[str]  # oldest first
    version: int
    has_undone: bool  # whether an import's file has been deleted
    paths: dict[str, Path]

    def files_by_import(self, kind: Kind) -> dict[str, Path]:
        names = {name: file_name(name, kind) for name in self.imports}
        return {name: self.paths[file] for name, file in names.items() if file in self.paths}

    def files(self, *kinds: Kind) -> list[Path]:
        return [path for kind in kinds for path in self.files_by_import(kind).values()]

    def skips(self, *imports: str) -> pl.DataFrame:
        """Of these imports, or of all."""
        files = self.files_by_import("skipped")
        return pl.concat([SKIP_SCHEMA.to_frame(), *(_read(files[name]) for name in imports or files)])

    def orphans(self, *kinds: Kind) -> pl.DataFrame:
        """Rows of these kinds that stand for a record whose own import was undone, until the next import."""
        if not self.has_undone or not (sides := self.files("sightings", "replaced")):
            return ARCHIVE_SCHEMA.to_frame()
        keys = ["digest", "occurrence"]
        name = pl.format("{}-{}", *keys)
        held = pl.concat(_read(path, keys).select(name) for path in self.files("records")).to_series()
        rows = pl.concat(
            _read(path)
            .filter(~pl.col("record").is_in(held.implode()))
            .with_columns(kind=pl.lit(path.suffix[1:]))
            for path in sides
        )
        firsts = rows.filter(pl.col("record").is_first_distinct() & pl.col("kind").is_in(kinds))
        return firsts.select(ARCHIVE_SCHEMA.names())

    def next_import(self) -> str:
        """The random part keeps a file from being overwritten even where locks do not work."""
        numbers = (re.match(r"\d*", name, re.ASCII) for name in self.imports)
        number = 1 + max((int(match[0] or 0) for match in numbers if match), default=0)
        return f"{number:06}-{os.urandom(4).hex()}"


def open_archive(path: PathLike) -> Archive:
    """Checks the version. There may be no imports."""
    if not is_archive(path):
        cause = "is not an archive" if os.path.exists(path) else "does not exist"
        raise InputError(f"{path} {cause}. Make one with: dealprints import FILES --into {path}")
    folder = Path(path)
    committed = {file.name: file for file in folder.glob(f"{_COMMITTED}/*")}
    paths = {file.name: file for file in folder.iterdir()} | committed
    version, listed = _read_marker(paths[MARKER])
    imports = sorted(match[1] for name in paths if (match := _IMPORT_FILE.fullmatch(name)))
    for file in paths.values():
        note_read(file)
    return Archive(folder, imports, version, not set(listed) <= set(imports), paths)


def _read_marker(path: Path) -> tuple[int, list[str]]:
    try:
        marker = json.loads(read_text(path, _LONGEST_MARKER))
    except (json.JSONDecodeError, RecursionError):
        marker = None
    version = marker.get("version") if isinstance(marker, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: it does not give the archive's format version")
    refuse_newer(path.parent, version)
    if not isinstance(imports := marker.get("imports", []), list):
        raise InputError(f"{path} is damaged: it does not list the imports")
    return version, list(map(str, imports))


def _marker(imports: list[str]) -> bytes:
    return (
        json.dumps({"format": "dealprints archive", "version": VERSION, "imports": imports}).encode() + b"\n"
    )


def _read(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    try:
        with path.open("rb") as file:
            return pl.read_parquet(file, columns=columns)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"cannot read the Parquet file {path}: {error}") from None


def refuse_newer(name: PathLike, version: int) -> None:
    if version > VERSION:
        raise InputError(
            f"{name} has archive format version {version}, and this release knows only up to "
            f"version {VERSION}. It was left alone: upgrade dealprints to use it"
        )


class Transaction:
    """One import's hold on an archive. Make it under the folder's lock.

    The claim on its file ends with this process, which tells later imports that its folder was abandoned.
    """

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        claimed = folder / f".import-{os.urandom(8).hex()}.tmp"
        cleanup.callback(claimed.unlink, missing_ok=True)
        claim(cleanup.enter_context(open(claimed, "x+b")))  # noqa: SIM115
        self._scratch = claimed.with_suffix(".files")
        cleanup.callback(shutil.rmtree, self._scratch, ignore_errors=True)
        self._staging = self._scratch / _COMMITTED
        self._staging.mkdir(parents=True)

    def scratch(self, name: str) -> Path:
        return self._scratch / name

    def staged(self, name: str) -> Path:
        """Where to write a file that the commit is to put in the archive."""
        return self._staging / name

    @contextmanager
    def alone(self) -> Iterator[Archive]:
        """No other import starts or commits meanwhile."""
        with _locked(self.folder):
            open_archive(self.folder)  # a newer release may have been here
            _move_in(self.folder)
            yield open_archive(self.folder)

    def commit(self, archive: Archive, own: str | None) -> None:
        """Make the staged files part of the archive, with `own` as a new import. Call it while `alone`."""
        names = set(os.listdir(self._staging))
        if not names and not archive.has_undone and archive.version == VERSION:
            return
        imports = [*archive.imports, own] if own else archive.imports
        self.staged(MARKER).write_bytes(_marker(imports))
        for name in (*names, MARKER):
            with self.staged(name).open("r+b") as file:
                os.fsync(file.fileno())
        if own and names.isdisjoint(archive.paths) and archive.version == VERSION and not archive.has_undone:
            self._add(file_name(own, "records"), names)
        else:
            _sync(self._staging)
            os.rename(self._staging, self.folder / _COMMITTED)
        _sync(self.folder)
        with suppress(OSError):  # it is stored, and the next import will finish this
            if self._staging.exists():
                os.replace(self.staged(MARKER), self.folder / MARKER)
            _move_in(self.folder)
            for name in archive.paths:
                if (side := _SIDE_FILE.fullmatch(name)) and side[1] not in imports:
                    (self.folder / name).unlink()

    def _add(self, records: str, names: set[str]) -> None:
        """Where no file is replaced, that of the records comes last: until then the others do not count."""
        with ExitStack() as undo:
            for name in names - {records}:
                os.replace(self.staged(name), self.folder / name)
                undo.callback((self.folder / name).unlink)
            os.rename(self.staged(records), self.folder / records)
            undo.pop_all()


def _move_in(folder: Path) -> None:
    """The marker goes first, so that an earlier release never meets a file of a later format unwarned."""
    if (committed := folder / _COMMITTED).is_dir():
        for name in sorted(os.listdir(committed), key=lambda name: name != MARKER):
            os.replace(committed / name, folder / name)
        _sync(folder)
        committed.rmdir()


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Windows and some file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def transaction(path: PathLike) -> Iterator[Transaction]:
    """Open or create an archive. One created here is removed if the import fails."""
    folder, existed, created = Path(path), os.path.exists(path), False
    try:
        with ExitStack() as cleanup:
            with _locked(folder):
                created = _prepare(folder)
                held = Transaction(folder, cleanup)
            yield held
    except BaseException:
        if folder.is_dir() and (created or not existed):
            _remove_if_empty(folder, keep_folder=existed)
        raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    while True:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            if not folder.is_dir() and (os.path.lexists(folder) or not folder.parent.is_dir()):
                raise InputError(
                    f"{folder} cannot be an archive, which is a folder: a file is there"
                ) from None
        with ExitStack() as stack:
            try:
                stack.enter_context(folder_lock(folder))
            except FileNotFoundError:  # a failed first import removed the folder while we waited
                continue
            yield
            return


def _prepare(folder: Path) -> bool:
    """Check the version and clear away killed imports' drafts, or create the archive. True if created."""
    if is_archive(folder):
        open_archive(folder)
        for draft in folder.glob(".import-*.tmp"):
            with suppress(OSError):
                remove_unclaimed(draft)
        for scratch in folder.glob(".import-*.files"):
            if not scratch.with_suffix(".tmp").exists():
                shutil.rmtree(scratch, ignore_errors=True)
        return False
    if any(not name.startswith(".") and name != "lost+found" for name in os.listdir(folder)):
        raise InputError(f"{folder} holds other files and is not an archive: name a new or empty folder")
    with replacing(folder / MARKER, updating=True) as file:
        file.write(_marker([]))
    return True


def _remove_if_empty(folder: Path, keep_folder: bool) -> None:
    with suppress(OSError, InputError), _locked(folder):
        if set(os.listdir(folder)) <= {MARKER, WINDOWS_LOCK_FILE}:
            (folder / MARKER).unlink(missing_ok=True)
            if not keep_folder:
                folder.rmdir()
    if sys.platform == "win32" and not keep_folder:  # the lock's file was in the way
        with suppress(OSError):
            folder.rmdir()
