"""A remote dataset as a filesystem for DuckDB, which would otherwise download an extension to read it."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from dealprints.dataset.location import Location, joined
from dealprints.dataset.manifest import FileEntry, Manifest
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import replacing

PROTOCOL = "dataset"


class RemoteFiles(AbstractFileSystem):  # type: ignore[misc]
    """`dataset://PATH` is a file of the manifest. DuckDB never sees the address, nor a secret in it."""

    protocol = PROTOCOL
    cachable = False

    def __init__(self, location: Location, manifest: Manifest, scratch: Path) -> None:
        super().__init__()
        self._location = location
        self._files = {file.path: file for file in manifest.files}
        self._scratch = scratch
        self._has_ranges = True
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.failure: DealprintsError | None = None  # DuckDB turns an exception into text of its own

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        path = path.removeprefix(f"{PROTOCOL}://")
        if path not in self._files:
            raise FileNotFoundError(path)
        return {"name": path, "size": self._files[path].bytes, "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> AbstractBufferedFile:
        return AbstractBufferedFile(self, path, mode, cache_type="none")

    def cat_file(self, path: str, start: int, end: int) -> bytes:
        try:
            return self._read(path, start, min(end, self._files[path].bytes))
        except DealprintsError as failure:
            self.failure = failure
            raise

    def download(self, file: FileEntry) -> Path:
        """A checked copy of the whole file, from which it is read thereafter."""
        location, copy = self._location, self._scratch / file.sha256
        with self._turns[file.sha256]:
            if not copy.exists():
                with self._reading(file.path):
                    data = joined(location.blocks(file.path), file.bytes)
                if data is None or len(data) != file.bytes:
                    raise self._of_another_size(file.path)
                if hashlib.sha256(data).hexdigest() != file.sha256:
                    cause = "it does not have the checksum that the manifest gives"
                    raise DealprintsError(f"{location.shown(file.path)} is damaged: {cause}")
                with replacing(copy) as stream:
                    stream.write(data)
        return copy

    def _read(self, path: str, start: int, end: int) -> bytes:
        file = self._files[path]
        if self._has_ranges and not (self._scratch / file.sha256).exists():
            with self._reading(path):
                data = self._range(path, start, end)
            if self._has_ranges:
                if data is None or len(data) != end - start:
                    raise self._of_another_size(path)
                return data
        with open(self.download(file), "rb") as local:
            local.seek(start)
            return local.read(end - start)

    def _range(self, path: str, start: int, end: int) -> bytes | None:
        from dealprints.dataset.web import NoRangesError

        location = self._location
        if not location.is_web:
            return bytes(location.fs.cat_file(location.path(path), start=start, end=end))
        try:
            return joined(location.fs.blocks(location.path(path), start, end), end - start)
        except NoRangesError:  # a plain web server sends the whole file whatever is asked
            self._has_ranges = False
            return None

    @contextmanager
    def _reading(self, path: str) -> Iterator[None]:
        with self._location.failing_clearly(f"read {self._location.shown(path)}"):
            try:
                yield
            except FileNotFoundError:
                raise DealprintsError(f"{self._location.shown(path)} is missing") from None

    def _of_another_size(self, path: str) -> DealprintsError:
        return DealprintsError(f"{self._location.shown(path)} does not have the size that the manifest gives")
