"""Replacing a whole folder in one step, which `os.rename` does only if the old one is empty."""

import ctypes
import os

_WORKING_FOLDER = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def swap_folders(new: str, public: str, aside: str) -> None:
    """Afterwards `public` is the new folder, and the old one, if any, has the name that `new` had."""
    if not os.path.lexists(public):
        os.rename(new, public)
    elif not _exchange(os.fsencode(new), os.fsencode(public)):
        # Where the filesystem cannot exchange, the table is absent for an instant, but never partial.
        os.rename(public, aside)
        os.rename(new, public)
        os.rename(aside, new)


def _exchange(one: bytes, other: bytes) -> bool:
    libc = ctypes.CDLL(None)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_WORKING_FOLDER, one, _WORKING_FOLDER, other, _EXCHANGE) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(one, other, _EXCHANGE) == 0
