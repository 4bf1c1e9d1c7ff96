"""Copying one file of a dataset to the disk, going on from where an earlier try stopped."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from dealprints.dataset.location import Location
from dealprints.dataset.manifest import FileEntry
from dealprints.errors import DealprintsError

_BLOCK_BYTES = 1 << 18
_SECONDS_OF_SILENCE = 30
_FRUITLESS_TRIES = 3


class _Refused(DealprintsError):
    """Trying again would not help."""


def is_copy_of(path: Path, file: FileEntry) -> bool:
    if not path.is_file() or path.stat().st_size != file.bytes:
        return False
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256


def download(source: Location, file: FileEntry, target: Path, advance: Callable[[int], None]) -> None:
    """Make `target` the whole, checked file. If that fails, what has arrived is kept for the next try."""
    target.touch()
    advance(target.stat().st_size)
    for may_be_stale in (target.stat().st_size > 0, False):
        _fill(source, file, target, advance)
        if is_copy_of(target, file):
            return
        advance(-target.stat().st_size)
        target.write_bytes(b"")
        if not may_be_stale:
            break
    raise DealprintsError(f"{source.shown(file.path)} does not have the checksum that its manifest gives")


def _fill(source: Location, file: FileEntry, target: Path, advance: Callable[[int], None]) -> None:
    fruitless = 0
    with open(target, "ab") as stream:
        while (start := stream.tell()) < file.bytes:
            try:
                for block in _blocks(source, file, start):
                    advance(stream.write(block))
                    stream.flush()
                    if stream.tell() > file.bytes:
                        return
                failure = f"{source.shown(file.path)} ends after {stream.tell():,} of {file.bytes:,} bytes"
            except _Refused:
                raise
            except DealprintsError as error:
                failure = str(error)
            fruitless = fruitless + 1 if stream.tell() == start else 0
            if fruitless == _FRUITLESS_TRIES:
                raise DealprintsError(f"{failure}. Run the same command to go on from there.")
        os.fsync(stream.fileno())


def _blocks(source: Location, file: FileEntry, start: int) -> Iterator[bytes]:
    with source.failing_clearly(f"download {source.shown(file.path)}"):
        try:
            if source.is_web:
                yield from _web_blocks(source.path(file.path), start)
            else:
                with source.fs.open(source.path(file.path), "rb") as stream:
                    stream.seek(start)
                    yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")
        except FileNotFoundError:
            raise _Refused(f"{source.shown(file.path)} is missing, though the manifest lists it") from None


def _web_blocks(url: str, start: int) -> Iterator[bytes]:
    """One streamed request. fsspec would not say whether the server sent the range or the whole file."""
    parts = urlsplit(url)
    user, _, server = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=server, path=quote(parts.path, safe="/%:@+,=")).geturl())
    if user:
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(unquote(user).encode()).decode()}"
        )
    if start:
        request.add_header("Range", f"bytes={start}-")
    try:
        response = urlopen(request, timeout=_SECONDS_OF_SILENCE)
    except HTTPError as error:
        error.close()
        if error.code == 416:  # the file is no longer than what we have
            return
        raise FileNotFoundError if error.code == 404 else error from None
    with closing(response):
        known = 0 if response.status == 206 else start
        while block := response.read1(_BLOCK_BYTES):
            yield block[known:]
            known = max(known - len(block), 0)
