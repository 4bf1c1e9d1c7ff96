"""The filters, scripts and systems that a table is made from. The manifest keeps their digests and texts."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from dealprints.library.solved import shipped_file
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import files_read, read_text, shipped
from dealprints.tables.declaration import Table

_ELSEWHERE = "…/"  # a whole path would tell of this machine, and could not be laid out on another


def sources_of(table: Table) -> dict[str, Path]:
    """The files that a table lists, and all that is read in loading them, by name."""
    with files_read() as read:
        listed = table.files()
    return _named([*listed, *filter(None, read.values())])


def texts_of(sources: Mapping[str, Path]) -> dict[str, str]:
    """What `verify` needs to make the table again. Each release has the solved library itself."""
    return {
        name: read_text(path)
        for name, path in sources.items()
        if name == name_of(path) and not name.startswith(_ELSEWHERE) and path != shipped_file()
    }


def name_of(path: Path) -> str:
    """From the current folder, where a shipped config counts as one of `./configs`."""
    for folder in ("configs", "data"):
        if _is_shipped(path, folder):
            return Path(os.path.relpath(path, shipped())).as_posix()
    if path.is_absolute() and not path.is_relative_to(Path.cwd()):
        return f"{_ELSEWHERE}{path.parent.name}/{path.name}"
    return Path(os.path.relpath(path)).as_posix()


def digest_of(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _named(paths: Iterable[Path]) -> dict[str, Path]:
    """Of two files with one name, the user's own has it plain."""
    named: dict[str, Path] = {}
    different = {os.path.abspath(path): path for path in paths}.values()
    for path in sorted(different, key=lambda path: _is_shipped(path, "configs")):
        name = name_of(path)
        while name in named:
            name += "'"
        named[name] = path
    return dict(sorted(named.items()))


def _is_shipped(path: Path, folder: str) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(shipped(folder))
