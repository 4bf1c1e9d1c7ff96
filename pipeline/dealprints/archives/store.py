"""The archive on disk: `_archive.json` gives the format version, and each import is one Parquet file."""

import json
import os
import re
from pathlib import Path

from dealprints.errors import InputError
from dealprints.files import PathLike, read_text

VERSION = 1
MARKER = "_archive.json"
_FORMAT = "dealprints archive"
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
    if version > VERSION:
        raise InputError(
            f"the archive {folder} has format version {version}, and this release knows only up to "
            f"version {VERSION}. It was left alone: upgrade dealprints to use it"
        )
