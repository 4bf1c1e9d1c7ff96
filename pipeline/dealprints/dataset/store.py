"""The few things that a build does to files, on an object store and on a disk."""

import ctypes
import hashlib
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from dealprints.dataset.location import Location, TooLongError
from dealprints.dataset.manifest import FileEntry
from dealprints.tables.dealprint_tables import SPECIFIC

STAGING = ".staging"
SCRATCH = f"{STAGING}/scratch"
STAGED = ".staged"  # not ".parquet", so that no glob over the dataset's folder meets half of a table


def table_path(name: str) -> str:
    return f"{name}.parquet"


def part_path(number: int) -> str:
    return f"{SPECIFIC.name}/part-{number:03}.parquet"


def is_staged(path: str) -> bool:
    return path.startswith(f"{STAGING}/") and path.endswith(STAGED) and path.count("/") >= 2


def public_path(path: str) -> str:
    """The name under which a staged file is to appear."""
    return path.split("/", 2)[2].removesuffix(STAGED) if is_staged(path) else path


class Store:
    """An object store: a file is written whole or not at all, but there are no folders and no renames."""

    def __init__(self, location: Location) -> None:
        self.location, self._fs = location, location.fs

    @contextmanager
    def _doing(self, verb: str, path: str) -> Iterator[str]:
        with self.location.failing_clearly(f"{verb} {self.location.shown(path)}"):
            yield self.location.path(path)

    def can_place(self) -> bool:
        """A commit copies files within the store, which FTP, SFTP and others cannot. This writes nothing."""
        if self.location.protocol in ("file", "s3"):
            return True
        absent = self.location.path(f"{SCRATCH}/{os.urandom(8).hex()}")
        try:
            self._fs.cp_file(absent, f"{absent}.tmp")
        except Exception as error:  # each library has its own for a missing file
            return not isinstance(error, NotImplementedError)
        return True

    def exists(self, path: str) -> bool:
        with self._doing("read", path) as full:
            return bool(self._fs.exists(full))

    def files_under(self, folder: str) -> list[str]:
        with self._doing("list", folder) as full:
            full = Path(full).as_posix() if self.location.is_local else full  # as `find` spells it
            return sorted(folder + name[len(full) :] for name in self._fs.find(full) if name != full)

    def size(self, path: str) -> int | None:
        """None if there is no such file."""
        with self._doing("read", path) as full:
            return int(self._fs.size(full)) if self._fs.isfile(full) else None

    def head(self, path: str, size: int) -> bytes:
        end = self.size(path) or 0
        return self._read(path, 0, min(size, end))

    def tail(self, path: str, size: int) -> bytes:
        end = self.size(path) or 0
        return self._read(path, max(end - size, 0), end)

    def _read(self, path: str, start: int, end: int) -> bytes:
        with self._doing("read", path) as full:
            return bytes(self._fs.cat_file(full, start=start, end=end)) if end else b""

    def fault(self, file: FileEntry) -> str | None:
        """What is wrong with a file, if it is not as its entry says."""
        try:
            data = self.location.read_bytes(file.path, file.bytes)
        except TooLongError:
            return f"{file.path} is damaged"
        if data is None:
            return f"{file.path} is missing"
        return None if hashlib.sha256(data).hexdigest() == file.sha256 else f"{file.path} is damaged"

    def write(self, path: str, data: bytes) -> None:
        with self._doing("write", path) as full:
            self._make_folder_for(full)
            self._fs.pipe_file(full, data)

    def remove(self, path: str) -> None:
        with self._doing("remove", path) as full, suppress(FileNotFoundError):
            self._fs.rm_file(full)

    def place(self, staged: str, path: str) -> None:
        """Make a staged file appear under its public name as well."""
        with self._doing("write", path) as full:
            self._make_folder_for(full)
            self._fs.cp_file(self.location.path(staged), full)

    def place_folder(self, folder: str, staged: Mapping[str, str], retired: Collection[str]) -> None:
        """The same for all the files of a table; `staged` is by public name."""
        for path, source in staged.items():
            self.place(source, path)

    def prune(self, *folders: str) -> None:
        """Remove these folders, if they are empty."""

    def _make_folder_for(self, full: str) -> None:
        if self.location.protocol != "s3":  # where it would make a bucket
            self._fs.makedirs(full.rpartition("/")[0], exist_ok=True)


class DiskStore(Store):
    """A file is written aside and renamed, and a folder of files appears in one step."""

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.location.path(path))  # a link to nothing is somebody's too

    def write(self, path: str, data: bytes) -> None:
        with self._renamed_to(path) as scratch, open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def place(self, staged: str, path: str) -> None:
        with self._renamed_to(path) as scratch:
            _link_or_copy(self.location.path(staged), scratch)

    def place_folder(self, folder: str, staged: Mapping[str, str], retired: Collection[str]) -> None:
        ours = {os.path.basename(path) for path in (*staged, *retired) if os.path.dirname(path) == folder}
        spare = self.location.path(f"{STAGING}/{folder}.swap")
        with self._doing("write", folder) as public:
            for leftover in (spare, f"{spare}.old"):
                _empty_into(leftover, public, ours)
            os.mkdir(spare)
            for path, source in staged.items():
                _link_or_copy(self.location.path(source), os.path.join(spare, os.path.basename(path)))
            swap_folders(spare, public, aside=f"{spare}.old")
            _empty_into(spare, public, ours)

    def prune(self, *folders: str) -> None:
        for folder in folders:
            for path, _, _ in os.walk(self.location.path(folder), topdown=False):
                with suppress(OSError):
                    os.rmdir(path)

    @contextmanager
    def _renamed_to(self, path: str) -> Iterator[str]:
        scratch = self.location.path(f"{SCRATCH}/{os.urandom(8).hex()}.tmp")
        with self._doing("write", path) as full:
            try:
                self._make_folder_for(scratch)
                yield scratch
                self._make_folder_for(full)
                os.replace(scratch, full)
            finally:
                with suppress(OSError):
                    os.unlink(scratch)


def open_store(location: Location) -> Store:
    return DiskStore(location) if location.is_local else Store(location)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every filesystem has hard links
        shutil.copyfile(source, target)


def _empty_into(spare: str, public: str, ours: Collection[str]) -> None:
    """Remove a swapped-out folder: our files go, and anything that a user kept there goes back."""
    if not os.path.isdir(spare):
        return
    for name in os.listdir(spare):
        if name in ours:
            os.unlink(os.path.join(spare, name))
        else:
            os.makedirs(public, exist_ok=True)
            os.rename(os.path.join(spare, name), os.path.join(public, name))
    os.rmdir(spare)


_WORKING_FOLDER = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def swap_folders(new: str, public: str, aside: str) -> None:
    """Afterwards `public` is the new folder, and the old one, if any, has the name that `new` had."""
    if not os.path.lexists(public):
        os.rename(new, public)
    elif not _exchange(os.fsencode(new), os.fsencode(public)):
        # Where the filesystem cannot exchange, the table is absent for an instant, but never partial.
        os.rename(public, aside)  # Windows refuses while a file in it is open, and then nothing has changed
        os.rename(new, public)
        os.rename(aside, new)


def _exchange(one: bytes, other: bytes) -> bool:
    if sys.platform == "win32":
        return False
    libc = ctypes.CDLL(None)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_WORKING_FOLDER, one, _WORKING_FOLDER, other, _EXCHANGE) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(one, other, _EXCHANGE) == 0
