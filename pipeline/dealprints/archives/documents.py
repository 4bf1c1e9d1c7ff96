"""From the sources that a user names to the files within them: through folders, zips and archives."""

import io
import lzma
import os
import stat
import sys
import zipfile
import zlib
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Literal, cast

from dealprints.archives.folder import Archive, is_archive, open_archive
from dealprints.formats.readers.zrd import HEAD_BYTES, is_zrd
from dealprints.formats.record import NotADealFile
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import note_read

MAX_ZIP_BYTES = 2 << 30  # unpacked, with the zips inside it
MAX_ZIP_ENTRIES = 100_000
MAX_ZIP_DEPTH = 3
MAX_HELD_BYTES = 256 << 20  # a zip or Parquet file inside a zip or from a pipe has to be held in memory
SMALL_FILE_BYTES = 1 << 20
_SMALL_MEMBER_BYTES = 16 << 20

STDIN = "<stdin>"

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_PARQUET_MAGIC = b"PAR1"

# What reading a file, or a member of a damaged zip, can raise.
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_ZIP_ERRORS = (*READ_ERRORS, NotImplementedError, ValueError, OverflowError)


@dataclass(frozen=True)
class Document:
    """A file to read. Its content is its bytes, its path, an open stream, or why it cannot be read."""

    name: str
    content: bytes | Path | BinaryIO | InputError
    source: str  # the name of the file that the user named, if it is this or holds this; else empty
    weight: int = 0  # its bytes on disk, for the progress bar
    kind: Literal["text", "parquet", "zrd"] = "text"
    archive: str = ""  # the archive that it belongs to


def display_name(path: str | os.PathLike[str]) -> str:
    """A path as text that can be stored, whatever bytes its name has."""
    return os.fsencode(path).decode(errors="backslashreplace")


def unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}")


class Finder:
    """Lists the files under named paths, each once however many names it has.

    An archive gives its records or, with `sightings`, every sighting of them.
    """

    def __init__(self, sightings: bool) -> None:
        self.archives: list[Archive] = []
        self._sightings = sightings
        self._seen: set[Hashable] = set()

    def leave_out(self, path: str | os.PathLike[str]) -> None:
        if os.path.isdir(path):
            self._is_new(os.stat(path))

    def files(self, path: str) -> Iterator[Document]:
        name = display_name(path)
        if path == "-":
            if sys.stdin is None:
                raise InputError("standard input is closed")
            if self._first_time(STDIN):
                note_read(sys.stdin.buffer)
                yield Document(STDIN, sys.stdin.buffer, STDIN)
            return
        try:
            status = os.stat(path)
            if not self._is_new(status):
                return
            if not stat.S_ISDIR(status.st_mode):
                note_read(path)
                yield Document(name, Path(path), name, status.st_size)
            elif is_archive(path):
                yield from self._archive(path)
            else:
                yield from self._folder(path, status)
        except (OSError, ValueError) as error:
            raise error if isinstance(error, InputError) else unreadable(name, error) from None

    def _is_new(self, status: os.stat_result) -> bool:
        return not status.st_ino or self._first_time((status.st_dev, status.st_ino))

    def _first_time(self, key: Hashable) -> bool:
        is_first = key not in self._seen
        self._seen.add(key)
        return is_first

    def _archive(self, path: str) -> Iterator[Document]:
        self.archives.append(archive := open_archive(path))
        for file in archive.files("records", "sightings") if self._sightings else archive.files("records"):
            if self._is_new(status := file.stat()):
                name = display_name(file)
                yield Document(name, file, name, status.st_size, "parquet", display_name(path))
        orphans = archive.orphans("replaced") if self._sightings else archive.orphans("sightings", "replaced")
        if len(orphans):
            orphans.write_parquet(content := io.BytesIO())
            yield Document(display_name(path), content.getvalue(), "", kind="parquet")

    def _folder(self, top: str, status: os.stat_result) -> Iterator[Document]:
        waiting = [(path, [status]) for path in _listed(top)]
        while waiting:
            path, above = waiting.pop()
            name = display_name(path)
            try:
                status = os.stat(path)
                if any(os.path.samestat(status, folder) for folder in above):
                    raise InputError(f"{name} is a loop of links, and was not followed")
                if not self._is_new(status):
                    continue
                if stat.S_ISREG(status.st_mode):
                    note_read(path)
                    yield Document(name, Path(path), "", status.st_size)
                elif not stat.S_ISDIR(status.st_mode):  # opening a pipe or a device could block for ever
                    yield Document(name, NotADealFile(f"{name} is not a plain file"), "")
                elif is_archive(path):
                    yield from self._archive(path)
                else:
                    waiting += [(inner, [*above, status]) for inner in _listed(path)]
            except InputError as error:
                yield Document(name, error, "")
            except OSError as error:
                yield Document(name, unreadable(name, error), "")


def _listed(folder: str) -> list[str]:
    """Last first, for a stack."""
    return [os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True)]


def opened(document: Document) -> Iterator[Document]:
    """The document told apart by its first bytes: text, Parquet, `.zrd`, or each member of a zip."""
    if document.kind != "text" or isinstance(document.content, InputError):
        yield document
        return
    try:
        content = _loaded(document.name, document.content)
        yield from _told_apart(replace(document, content=content), _Allowance(document.name), depth=0)
    except InputError as error:
        yield replace(document, content=error)
    except _ZIP_ERRORS as error:
        yield replace(document, content=unreadable(document.name, error))


def _loaded(name: str, content: bytes | Path | BinaryIO) -> bytes | Path | BinaryIO:
    """A small file's bytes, a large one's path, or a stream that is text as far as its first bytes say."""
    if isinstance(content, Path):
        status = content.stat()
        if stat.S_ISREG(status.st_mode):
            return content.read_bytes() if status.st_size <= SMALL_FILE_BYTES else content
        content = open(content, "rb")  # noqa: SIM115  # its reader closes it
    if isinstance(content, bytes):
        return content
    if not hasattr(content, "peek"):
        return content.read()
    if not content.peek(4).startswith((*_ZIP_MAGIC, _PARQUET_MAGIC)):
        return content
    if len(data := content.read(MAX_HELD_BYTES + 1)) > MAX_HELD_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_HELD_BYTES >> 20} MiB: save it as a file first")
    return data


@dataclass
class _Allowance:
    """What one zip and all the zips inside it have used of the limits."""

    name: str
    entries: int = 0
    size: int = 0

    def spend(self, members: list[zipfile.ZipInfo], depth: int) -> None:
        # zipfile never gives more of a member than its stated size, so a false size gains nothing.
        self.entries += len(members)
        self.size += sum(member.file_size for member in members)
        for passed, limit in (
            (depth > MAX_ZIP_DEPTH, f"{MAX_ZIP_DEPTH} zips within each other"),
            (self.entries > MAX_ZIP_ENTRIES, f"{MAX_ZIP_ENTRIES:,} entries"),
            (self.size > MAX_ZIP_BYTES, f"{MAX_ZIP_BYTES >> 30} GiB unpacked"),
        ):
            if passed:
                raise _OverLimit(f"{self.name} is past a zip's limit of {limit}: unpack it first")


class _OverLimit(InputError):
    pass


def _told_apart(document: Document, allowance: _Allowance, depth: int) -> Iterator[Document]:
    content = document.content
    if not isinstance(content, bytes | Path):
        is_solved = hasattr(content, "peek") and is_zrd(content.peek(HEAD_BYTES))
        yield replace(document, kind="zrd") if is_solved else document
        return
    with _stream(content) as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith(_ZIP_MAGIC):
        with zipfile.ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content) as folder:
            yield from _members(document, folder, allowance, depth + 1)
    else:
        yield replace(
            document, kind="parquet" if head.startswith(_PARQUET_MAGIC) else "zrd" if is_zrd(head) else "text"
        )


def stream_of(document: Document) -> AbstractContextManager[BinaryIO]:
    content = document.content
    assert not isinstance(content, InputError)
    if isinstance(content, bytes | Path):
        return _stream(content)
    return nullcontext(content) if document.name == STDIN else content


def _stream(content: bytes | Path) -> BinaryIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def _members(
    outer: Document, folder: zipfile.ZipFile, allowance: _Allowance, depth: int
) -> Iterator[Document]:
    allowance.spend(folder.infolist(), depth)
    members = [member for member in folder.infolist() if not member.filename.endswith("/")]
    packed = sum(member.compress_size for member in members) or 1
    times_named: dict[str, int] = {}
    for member in members:
        name = f"{outer.name}/{member.filename}"
        times_named[name] = times_named.get(name, 0) + 1
        name += f" ({times_named[name]})" if times_named[name] > 1 else ""
        inner = Document(name, b"", outer.source, outer.weight * member.compress_size // packed)
        try:
            yield from _told_apart(replace(inner, content=_member(name, folder, member)), allowance, depth)
        except _OverLimit:
            raise
        except InputError as error:
            yield replace(inner, content=error)
        except _ZIP_ERRORS as error:
            yield replace(inner, content=unreadable(name, error))


def _member(name: str, folder: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | Path | BinaryIO:
    if member.flag_bits & 1:
        raise InputError(f"cannot read {name}: it has a password")
    stream = cast(BinaryIO, folder.open(member))
    if member.file_size > _SMALL_MEMBER_BYTES:
        return _loaded(name, stream)
    with stream:
        return stream.read(member.file_size + 1)
