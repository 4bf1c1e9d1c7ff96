"""`fetch`: downloading a release or a dataset, and committing it as a build would."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dealprints.dataset.downloading import download, is_copy_of
from dealprints.dataset.location import Location, open_location
from dealprints.dataset.locking import locked
from dealprints.dataset.manifest import MANIFEST, Manifest, NoManifestError, TableEntry, read_manifest
from dealprints.dataset.ownership import Holdings, part_path, survey, table_path
from dealprints.dataset.planning import REPORTS, table_names
from dealprints.dataset.publishing import finish_commit, publish
from dealprints.dataset.staging import staging_folder, sweep
from dealprints.dataset.store import Store, open_store
from dealprints.errors import InputError, did_you_mean
from dealprints.files import PathLike
from dealprints.progress import progress
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.text import quoted

if TYPE_CHECKING:
    import polars as pl


def fetch(url: PathLike, *tables: str | Sequence[str], out: PathLike = "outputs") -> pl.DataFrame:
    """Download the named tables of a release or a dataset or, with no names, all of them.

    Each file is checked against its SHA-256 checksum before any table appears. What is already there is
    kept, and a download that was stopped goes on from where it was.

    Args:
        url: The address of the folder that holds manifest.json: on the web, on S3 or on a disk.
        tables: Names of tables, or one list of them.
        out: The folder to download into.

    Returns:
        A row for each table: `table`, `action` ("fetched" or "up to date"), `rows` and `bytes`.
    """
    import polars as pl

    source, offered = _open_source(url)
    wanted = {name: offered.tables[name] for name in _chosen(table_names(tables), offered, source)}
    store = open_store(open_location(out))
    if not store.location.is_local:
        raise InputError(
            f"cannot download into {store.location.name}: --out must be a folder on this machine"
        )
    with locked(store.location) as confirm_lock:
        held = _holdings(store, wanted, offered.ranks)
        lacking = {name: entry for name, entry in wanted.items() if not _is_held(store, held, name, entry)}
        with progress("Downloading", sum(map(_bytes, lacking.values()))) as advance:
            made = {name: _stage(source, store, name, entry, advance) for name, entry in lacking.items()}
        confirm_lock()
        publish(store, held, made, offered.ranks)
        sweep(store, list(wanted))
    rows = [
        (name, "fetched" if name in made else "up to date", entry.rows, _bytes(entry))
        for name, entry in wanted.items()
    ]
    return pl.DataFrame(rows, schema=["table", "action", "rows", "bytes"], orient="row")


def _open_source(url: PathLike) -> tuple[Location, Manifest]:
    folder, mark, query = str(url).strip().partition("?")
    source = open_location(folder.removesuffix(f"/{MANIFEST}") + mark + query)
    try:
        offered = read_manifest(source)
    except NoManifestError:
        raise InputError(f"there is no dataset at {source.name}: it has no {MANIFEST}") from None
    if not offered.tables:
        raise InputError(f"the dataset at {source.name} has no tables")
    for name, entry in offered.tables.items():
        is_split = len(entry.files) > 1 and name != SPECIFIC.name
        if name == REPORTS or is_split or not isinstance(entry.made_from.get("config", {}), dict):
            raise InputError(f"{source.shown(MANIFEST)} describes {name} in a way that no build does")
    return source, offered


def _chosen(names: list[str], offered: Manifest, source: Location) -> list[str]:
    for name in names:
        if name not in offered.tables:
            hint = did_you_mean(name, offered.tables) or f" Its tables are {', '.join(offered.tables)}."
            raise InputError(f"{source.name} has no table named {quoted(name)}.{hint}")
    return names or list(offered.tables)


def _local_paths(name: str, entry: TableEntry) -> list[str]:
    """The names that a build would give. The source's own file names are never used on this side."""
    return list(map(part_path, range(len(entry.files)))) if name == SPECIFIC.name else [table_path(name)]


def _holdings(store: Store, wanted: dict[str, TableEntry], ranks: int) -> Holdings:
    held = survey(store, wanted)
    if others := held.decks - {ranks}:
        raise InputError(
            f"{store.location.name} holds a dataset of {min(others)} ranks, and this one is of {ranks}. "
            "Choose another --out."
        )
    if held.manifest:
        held = replace(held, manifest=finish_commit(store, held.manifest))
    ours = {*held.strays, *(held.manifest.paths if held.manifest else ())}
    for name, entry in wanted.items():
        for path in _local_paths(name, entry):  # the survey knows only this release's tables
            if path not in ours and store.exists(path):
                raise InputError(
                    f"{store.location.shown(path)} is in the way. Move it, or choose another --out."
                )
    return held


def _is_held(store: Store, held: Holdings, name: str, entry: TableEntry) -> bool:
    own = held.manifest.tables.get(name) if held.manifest else None
    return own is not None and _content(own) == _content(entry) and not any(map(store.fault, own.files))


def _stage(
    source: Location, store: Store, name: str, entry: TableEntry, advance: Callable[[int], None]
) -> TableEntry:
    folder, staged = staging_folder(name, _content(entry)), []
    for file, path in zip(entry.files, _local_paths(name, entry), strict=True):
        staged.append(replace(file, path=f"{folder}/{path}.staged"))
        target = Path(store.location.path(staged[-1].path))
        if is_copy_of(Path(store.location.path(path)), file):
            store.place(path, staged[-1].path)
        target.parent.mkdir(parents=True, exist_ok=True)
        download(source, file, target, advance)
    return replace(entry, files=tuple(staged))


def _content(entry: TableEntry) -> str:
    return hashlib.sha256("".join(file.sha256 for file in entry.files).encode()).hexdigest()[:16]


def _bytes(entry: TableEntry) -> int:
    return sum(file.bytes for file in entry.files)
