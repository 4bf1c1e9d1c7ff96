"""What a folder holds before a build, and which of its files the build may replace."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass

from dealprints.dataset.catalog import CATALOG, CHECKSUMS, DATAPACKAGE
from dealprints.dataset.encoded import MARK
from dealprints.dataset.manifest import (
    MANIFEST,
    DamagedManifestError,
    Manifest,
    NoManifestError,
    read_manifest,
)
from dealprints.dataset.staging import public_path
from dealprints.dataset.store import STAGING, Store
from dealprints.errors import InputError
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import TABLES

_MARK = re.compile(MARK.format(r"(\d\d?)").encode())
_FOOTER_BYTES = 1 << 16
_PART = re.compile(rf"{SPECIFIC.name}/part-\d+\.parquet")


def table_path(name: str) -> str:
    return f"{name}.parquet"


def part_path(number: int) -> str:
    return f"{SPECIFIC.name}/part-{number:03}.parquet"


@dataclass(frozen=True)
class Holdings:
    manifest: Manifest | None
    strays: dict[str, int]  # files that a build wrote but no manifest lists, each with its deck's ranks

    @property
    def decks(self) -> set[int]:
        return {self.manifest.ranks} if self.manifest else set(self.strays.values())


def survey(store: Store, names: Collection[str]) -> Holdings:
    """Refuses if someone else's file has a name that building these tables would take."""
    try:
        manifest = read_manifest(store.location)
    except (NoManifestError, DamagedManifestError):
        manifest = None
    listed = {*map(public_path, manifest.paths), *manifest.retired} if manifest else set()
    strays = {}
    for path, name in _table_files(store).items():
        if path in listed:
            continue
        if mark := _MARK.search(store.tail(path, _FOOTER_BYTES)):
            strays[path] = int(mark[1])
        elif name in names:
            raise _in_the_way(store, path)
    if not (manifest or strays or store.exists(STAGING)):
        for path in filter(store.exists, (MANIFEST, CHECKSUMS, CATALOG, DATAPACKAGE)):
            raise _in_the_way(store, path)
    folder = store.location.path(SPECIFIC.name)
    if (
        store.location.is_local
        and SPECIFIC.name in names
        and (os.path.islink(folder) or os.path.isfile(folder))
    ):
        raise _in_the_way(store, SPECIFIC.name)
    return Holdings(manifest, strays)


def _table_files(store: Store) -> dict[str, str]:
    """The files that have a table's name, each with its table."""
    singles = {table_path(name): name for name in TABLES if name != SPECIFIC.name}
    parts = filter(_PART.fullmatch, store.files_under(SPECIFIC.name))
    return dict.fromkeys(parts, SPECIFIC.name) | {
        path: singles[path] for path in filter(store.exists, singles)
    }


def _in_the_way(store: Store, path: str) -> InputError:
    return InputError(
        f"{store.location.shown(path)} is in the way, and no build wrote it. Move it, or use another --out."
    )
