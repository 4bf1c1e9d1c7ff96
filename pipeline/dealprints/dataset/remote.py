"""A remote dataset as a filesystem for DuckDB, which would otherwise download an extension to read it."""

import threading
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from dealprints.dataset.location import Location, joined
from dealprints.dataset.manifest import Manifest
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

    def _read(self, path: str, start: int, end: int) -> bytes:
        location = self._location
        with location.failing_clearly(f"read {location.shown(path)}"):
            try:
                data = (
                    self._from_web(path, start, end)
                    if location.is_web
                    else self._from_store(path, start, end)
                )
            except FileNotFoundError:
                raise DealprintsError(f"{location.shown(path)} is missing") from None
        if data is None or len(data) != end - start:
            raise DealprintsError(f"{location.shown(path)} does not have the size that the manifest gives")
        return data

    def _from_store(self, path: str, start: int, end: int) -> bytes:
        return bytes(self._location.fs.cat_file(self._location.path(path), start=start, end=end))

    def _from_web(self, path: str, start: int, end: int) -> bytes | None:
        """A plain web server sends the whole file whatever is asked, so then that is kept."""
        from dealprints.dataset.web import NoRangesError

        location, file = self._location, self._files[path]
        if self._has_ranges:
            try:
                return joined(location.fs.blocks(location.path(path), start, end), end - start)
            except NoRangesError:
                self._has_ranges = False
        copy = self._scratch / file.sha256
        with self._turns[file.sha256]:
            if not copy.exists():
                data = joined(location.blocks(path), file.bytes)
                if data is None or len(data) != file.bytes:
                    return None
                with replacing(copy) as stream:
                    stream.write(data)
        with open(copy, "rb") as local:
            local.seek(start)
            return local.read(end - start)
