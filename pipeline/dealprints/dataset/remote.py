"""A remote dataset as a filesystem for DuckDB, which would otherwise download an extension to read it."""

import threading
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from dealprints.dataset.location import Location
from dealprints.dataset.manifest import Manifest
from dealprints.errors import DealprintsError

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
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.failure: DealprintsError | None = None  # DuckDB turns an exception into text of its own

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        path = self._strip_protocol(path)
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
        location, file = self._location, self._files[path]
        copy = self._scratch / file.sha256
        with self._turns[path]:
            if copy.exists():
                with open(copy, "rb") as local:
                    local.seek(start)
                    return local.read(end - start)
        with location.failing_clearly(f"read {location.shown(path)}"):
            try:
                data: bytes = location.fs.cat_file(location.path(path), start=start, end=end)
            except FileNotFoundError:
                raise DealprintsError(f"{location.shown(path)} is missing") from None
        if len(data) == end - start:
            return data
        if len(data) != file.bytes:
            raise DealprintsError(f"{location.shown(path)} does not have the size that the manifest gives")
        with self._turns[path]:  # a plain web server sends the whole file whatever is asked, so keep it
            copy.write_bytes(data)
        return data[start:end]
