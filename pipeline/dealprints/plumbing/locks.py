"""Locks between processes. Each ends with its process, so none goes stale."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dealprints.plumbing.files import PathLike

WINDOWS_LOCK_FILE = ".dealprints.lock"  # Windows cannot lock a folder. The file goes with the lock.
_SECONDS_BETWEEN_TRIES = 0.01


@contextmanager
def folder_lock(folder: PathLike, *, wait: bool = True) -> Iterator[None]:
    """Raises BlockingIOError if another has it and we may not wait, and FileNotFoundError if it is gone."""
    import filelock

    if sys.platform == "win32":
        lock = filelock.FileLock(Path(folder, WINDOWS_LOCK_FILE))
        try:
            lock.acquire(blocking=wait, poll_interval=_SECONDS_BETWEEN_TRIES)
        except filelock.Timeout:
            raise _taken(folder) from None
        try:
            yield
        finally:
            lock.release()
    else:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            if not filelock.lock_descriptor(descriptor, blocking=wait, poll_interval=_SECONDS_BETWEEN_TRIES):
                raise _taken(folder)
            if not os.path.samestat(os.fstat(descriptor), os.stat(folder)):  # made anew while we waited
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), folder)
            yield
        finally:
            os.close(descriptor)


def _taken(folder: PathLike) -> BlockingIOError:
    return BlockingIOError(errno.EAGAIN, "another process has locked it", folder)


def claim(file: BinaryIO) -> None:
    """Keep `remove_unclaimed` from this file until it is closed."""
    import filelock

    if sys.platform != "win32":  # which removes no open file, and where a lock would bar our own writes
        filelock.lock_descriptor(file.fileno())


def remove_unclaimed(path: Path) -> None:
    """May raise OSError for a file that is claimed."""
    import filelock

    if sys.platform == "win32":
        path.unlink()
    else:
        with open(path, "r+b") as file:
            if filelock.lock_descriptor(file.fileno(), blocking=False):
                path.unlink()
