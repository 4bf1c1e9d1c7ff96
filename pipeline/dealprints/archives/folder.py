"""The archive on disk: `_archive.json` gives the format version, and each import is one Parquet file.

An import is written under a hidden name and then renamed, so a reader sees all of it or none, and needs no
lock. Importers hold a lock on the folder only while they start and while they commit.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dealprints.formats.write import ARCHIVE_MARKER
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, read_text, replacing
from dealprints.plumbing.locks import WINDOWS_LOCK_FILE, claim, folder_lock, remove_unclaimed

VERSION = 1
MARKER = ARCHIVE_MARKER
VERSION_KEY = b"dealprints.archive_version"  # each Parquet file says it too, in case it is copied alone
_IMPORT_FILE = re.compile(r"[^._].*\.parquet")


def is_archive(path: PathLike) -> bool:
    return os.path.isfile(os.path.join(path, MARKER))


def archive_files(path: PathLike) -> list[Path]:
    """The Parquet files of the finished imports, oldest first. There may be none. Checks the version."""
    if not is_archive(path):
        cause = "is not an archive" if os.path.exists(path) else "does not exist"
        raise InputError(f"{path} {cause}. Make one with: dealprints import FILES --into {path}")
    _check_version(Path(path))
    return sorted(file for file in Path(path).iterdir() if _IMPORT_FILE.fullmatch(file.name))


def _check_version(folder: Path) -> None:
    try:
        marker = json.loads(read_text(folder / MARKER))
    except (json.JSONDecodeError, RecursionError):
        marker = None
    version = marker.get("version") if isinstance(marker, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{folder / MARKER} is damaged: it does not give the archive's format version")
    refuse_newer(folder, version)


def refuse_newer(name: PathLike, version: int) -> None:
    if version > VERSION:
        raise InputError(
            f"{name} has archive format version {version}, and this release knows only up to "
            f"version {VERSION}. It was left alone: upgrade dealprints to use it"
        )


class Transaction:
    """One import's hold on an archive."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        self._cleanup = cleanup

    def draft(self) -> BinaryIO:
        """A hidden file that is deleted unless committed. Call it under the folder's lock.

        The claim on it ends with this process, which tells later imports that it was abandoned.
        """
        path = self.folder / f".import-{os.urandom(8).hex()}.tmp"
        self._cleanup.callback(path.unlink, missing_ok=True)
        file = open(path, "x+b")  # noqa: SIM115
        self._cleanup.callback(_abandon, file)
        claim(file)
        return file

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other import starts or commits meanwhile."""
        with _locked(self.folder):
            yield

    def commit(self, draft: BinaryIO) -> None:
        """Make a draft part of the archive. Call it under the folder's lock."""
        draft.flush()
        os.fsync(draft.fileno())
        draft.close()  # Windows renames no open file
        numbers = [re.match(r"\d*", file.name, re.ASCII) for file in archive_files(self.folder)]
        number = 1 + max((int(match[0] or 0) for match in numbers if match), default=0)
        # The random part keeps a file from being overwritten even where locks do not work.
        os.rename(draft.name, self.folder / f"{number:06}-{os.urandom(4).hex()}.parquet")
        with suppress(OSError):  # Windows and some file systems cannot sync a folder
            descriptor = os.open(self.folder, os.O_RDONLY)
            self._cleanup.callback(os.close, descriptor)
            os.fsync(descriptor)


@contextmanager
def transaction(path: PathLike) -> Iterator[tuple[Transaction, BinaryIO]]:
    """Open or create an archive, with a first draft. One created here is removed if the import fails."""
    folder, existed, created = Path(path), os.path.exists(path), False
    try:
        with ExitStack() as cleanup:
            with _locked(folder):
                created = _prepare(folder)
                held = Transaction(folder, cleanup)
                draft = held.draft()
            yield held, draft
    except BaseException:
        if folder.is_dir() and (created or not existed):
            _remove_if_empty(folder, keep_folder=existed)
        raise


def _abandon(file: BinaryIO) -> None:
    with suppress(OSError):  # closing tries again to write what a full disk refused
        file.close()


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
        _check_version(folder)
        for draft in folder.glob(".import-*.tmp"):
            with suppress(OSError):
                remove_unclaimed(draft)
        return False
    if any(not name.startswith(".") and name != "lost+found" for name in os.listdir(folder)):
        raise InputError(f"{folder} holds other files and is not an archive: name a new or empty folder")
    with replacing(folder / MARKER, updating=True) as file:
        file.write(json.dumps({"format": "dealprints archive", "version": VERSION}).encode() + b"\n")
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
