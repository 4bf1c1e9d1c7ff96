"""Finding, reading and safely replacing the user's files."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from dealprints.plumbing.errors import DealprintsError, InputError, did_you_mean
from dealprints.plumbing.text import decode, quoted

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 20

FilesRead = dict[tuple[int, int], Path | None]  # by device and inode; standard input has no path
_records: ContextVar[tuple[FilesRead, ...]] = ContextVar("files read", default=())


def shipped(*parts: str) -> Path:
    """A path under the shipped `configs` or `data`: inside an installed wheel, or at a clone's root."""
    package = Path(__file__).parents[1]
    root = package / "shipped"
    return (root if (root / "configs").is_dir() else package.parents[1]).joinpath(*parts)


def config_files(folder: str, suffix: str) -> dict[str, Path]:
    """The configs of one kind by name, sorted; those under `./configs` hide shipped ones of that name."""
    found = {
        path.stem: path
        for root in (shipped("configs", folder), Path("configs", folder))
        for path in root.glob(f"*{suffix}")
        if not path.name.startswith(".")
    }
    return dict(sorted(found.items()))


def find_config(name: PathLike, folder: str, suffix: str, kind: str) -> Path:
    """Look a name up as a path, then under `./configs/<folder>`, then among the shipped files."""
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    text = os.fspath(name)
    known = config_files(folder, suffix)
    for stem, path in known.items():
        if text.lower().removesuffix(suffix) == stem.lower():
            return path
    hint = did_you_mean(text, known) or f" Known names: {', '.join(known)}."
    raise InputError(f"there is no file or {kind} named {quoted(text, 200)}.{hint}")


def matching_paths(name: str) -> list[str]:
    """What `*.pbn` stands for, as the shells of Windows leave that to us. Any other name is itself."""
    if os.path.lexists(name) or not re.search(r"[*?]", name) or "\0" in name:
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]


@contextmanager
def files_read(earlier: FilesRead | None = None) -> Iterator[FilesRead]:
    """Records each file that is read within, after any `earlier` ones. `replacing` refuses them all."""
    record = dict(earlier or {})
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def note_read(file: PathLike | BinaryIO) -> None:
    """For a file or an open stream that is read other than by `read_text`."""
    path = Path(file) if isinstance(file, str | os.PathLike) else None
    with suppress(OSError, ValueError):  # a stream may have no file, and whoever opens a path says why not
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
        for record in _records.get():
            record.setdefault((status.st_dev, status.st_ino), path)


def refuse_if_read(path: PathLike) -> None:
    if os.path.isfile(path):
        status = os.stat(path)
        if any((status.st_dev, status.st_ino) in record for record in _records.get()):
            raise InputError(f"cannot write {path}: it is also an input, and would be lost")


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """A small text file in any usual encoding, with LF line ends."""
    note_read(path)
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    return decode(data)


@contextmanager
def replacing(path: PathLike, *, updating: bool = False) -> Iterator[BinaryIO]:
    """Write under a temporary name, then rename, so that a failure leaves the old file whole.

    A file that was read, before or meanwhile, is refused, unless we are `updating` a file of our own.
    """
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
        with _named_on_failure(path), open(path, "wb") as stream:
            yield stream
        return
    if not updating:
        refuse_if_read(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        file = open(temporary, "xb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        with _named_on_failure(path):
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not updating:
                refuse_if_read(path)
            if target.exists() and sys.platform != "win32":  # where a read-only copy could not be removed
                shutil.copymode(target, temporary)
            os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _named_on_failure(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has had enough
        raise
    except OSError as error:
        raise DealprintsError(f"cannot write {path}: {error.strerror or error}") from None


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
