"""`fetch`: downloading a release or a dataset, and committing it as a build would."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dealprints.dataset.catalog import described
from dealprints.dataset.commit import finish_commit, publish, stage, staging_folder, sweep
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.format_1 import RENAMED
from dealprints.dataset.location import Location, open_location
from dealprints.dataset.lock import locked
from dealprints.dataset.manifest import (
    MANIFEST,
    REPORTS,
    FileEntry,
    Manifest,
    NoManifestError,
    TableEntry,
    read_manifest,
    table_names,
)
from dealprints.dataset.proof import PAGE, REPORT_PAGE, Contents, contents_of, obstacles, survey
from dealprints.dataset.store import STAGED, Store, open_store, part_path, table_path
from dealprints.plumbing.errors import DealprintsError, InputError, did_you_mean, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import note, progress
from dealprints.plumbing.text import counted, quoted
from dealprints.plumbing.threads import refuse_forked_child
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import BUILT_IN

if TYPE_CHECKING:
    import polars as pl

_GO_ON = "Run the same command to go on from there."


def fetch(url: PathLike, *tables: str | Sequence[str], out: PathLike = "outputs") -> pl.DataFrame:
    """Download the named tables of a release or a dataset or, with no names, all of them.

    Each file is checked against its SHA-256 checksum before any table appears. What is already there is
    kept, and a download that was stopped goes on from where it was. The folder gets the page
    `reports/index.html`, of the tables that it has.

    Args:
        url: The address of the folder that holds manifest.json: on the web, on S3 or on a disk.
        tables: Names of tables, or one list of them.
        out: The folder to download into.

    Returns:
        A row for each table: `table`, `action` ("fetched" or "up to date"), `rows` and `bytes`.
    """
    refuse_forked_child()
    import polars as pl

    source, offered = _open_source(url)
    wanted = {name: offered.tables[name] for name in _chosen(table_names(tables), offered, source)}
    store = open_store(open_location(out))
    if not store.location.is_local:
        raise InputError(
            f"cannot download into {store.location.name}: --out must be a folder on this machine"
        )
    with locked(store.location) as confirm_lock:
        held = _contents(store, wanted, offered)
        lacking = {name: entry for name, entry in wanted.items() if not _is_held(store, held, name, entry)}
        with progress("Downloading", sum(map(_bytes, lacking.values()))) as advance:
            made = {name: _stage(source, store, name, entry, advance) for name, entry in lacking.items()}
        confirm_lock()
        manifest = publish(store, held, made, offered.ranks, offered.format_version)
        if made or REPORT_PAGE not in held.ours:
            _add_page(store, manifest)
        sweep(store, [*wanted, REPORTS])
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
        if name == REPORTS or (len(entry.files) > 1 and name != SPECIFIC.name):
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


def _contents(store: Store, wanted: dict[str, TableEntry], offered: Manifest) -> Contents:
    held, ranks = survey(store, wanted), offered.ranks
    if others := held.decks - {ranks}:
        raise InputError(
            f"{store.location.name} holds a dataset of {counted(min(others), 'rank')}, "
            f"and this one is of {ranks}. Choose another --out."
        )
    own = held.manifest
    if own and own.format_version != offered.format_version and own.tables.keys() - wanted.keys():
        remedy = "Upgrade yours with `dealprints build`, or choose" if own.format_version == 1 else "Choose"
        raise InputError(
            f"{store.location.name} holds other tables in format {own.format_version}, and these are in "
            f"format {offered.format_version}. {remedy} another --out."
        )
    if held.manifest:
        held = replace(held, manifest=finish_commit(store, held.manifest))
    ours = {*held.ours, *(held.manifest.paths if held.manifest else ())}
    for name, entry in wanted.items():
        for path in _local_paths(name, entry):  # the survey knows only this release's tables
            if path not in ours and store.exists(path):
                raise InputError(obstacles([store.location.shown(path)]))
    return held


def _is_held(store: Store, held: Contents, name: str, entry: TableEntry) -> bool:
    own = held.manifest.tables.get(name) if held.manifest else None
    return own is not None and _content(own) == _content(entry) and not any(map(store.fault, own.files))


def _stage(
    source: Location, store: Store, name: str, entry: TableEntry, advance: Callable[[int], None]
) -> TableEntry:
    folder, staged = staging_folder(name, _content(entry)), []
    for file, path in zip(entry.files, _local_paths(name, entry), strict=True):
        staged.append(replace(file, path=f"{folder}/{path}{STAGED}"))
        with store.location.failing_clearly(f"write {store.location.shown(path)}"):
            if not store.fault(replace(file, path=path)):
                store.place(path, staged[-1].path)
            _download(source, file, store, staged[-1], advance)
    return replace(entry, files=tuple(staged))


def _add_page(store: Store, manifest: Manifest) -> None:
    """Made here, so that it shows and links to just the tables that the folder has."""
    import polars as pl

    from dealprints.reports.render import render_reports

    held = contents_of(store)
    if REPORT_PAGE in held.foreign:
        note(f"{store.location.shown(REPORT_PAGE)} is not ours, so it is left as it is")
        return
    sound = {
        name: entry
        for name, entry in manifest.tables.items()
        if name == SPECIFIC.name or not store.fault(entry.files[0])
    }
    files = {name: [(file.path, file.bytes) for file in entry.files] for name, entry in sound.items()}
    declared = [table for name in sound if (table := described(name, manifest))]
    try:
        tables = {
            name: pl.read_parquet(store.location.read_bytes(entry.files[0].path) or b"").rename(
                RENAMED.get(name, {}) if manifest.format_version == 1 else {}
            )
            for name, entry in sound.items()
            if name != SPECIFIC.name
        }
        own = [name for name, entry in sound.items() if entry.declaration and name in BUILT_IN]
        page = render_reports(tables, manifest.ranks, files, declared, own)[PAGE]
    except (pl.exceptions.PolarsError, LookupError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        warn(f"the tables get no page, as they are not as a build leaves them: {cause}")
        return
    file = stage(store, staging_folder(REPORTS, "0"), REPORT_PAGE, Encoded(page, 0)).file
    others = [
        each for each in (manifest.reports.files if manifest.reports else ()) if each.path != REPORT_PAGE
    ]
    reports = TableEntry(0, "fetched", (*others, file))
    publish(store, held, {REPORTS: reports}, manifest.ranks, manifest.format_version)


def _content(entry: TableEntry) -> str:
    return hashlib.sha256("".join(file.sha256 for file in entry.files).encode()).hexdigest()[:16]


def _bytes(entry: TableEntry) -> int:
    return sum(file.bytes for file in entry.files)


def _download(
    source: Location, file: FileEntry, store: Store, staged: FileEntry, advance: Callable[[int], None]
) -> None:
    """If that fails, what has arrived is kept for the next try."""
    target = Path(store.location.path(staged.path))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch()
    advance(target.stat().st_size)
    for may_be_stale in (target.stat().st_size > 0, False):
        _fill(source, file, target, advance)
        if not store.fault(staged):
            return
        advance(-target.stat().st_size)
        target.write_bytes(b"")
        if not may_be_stale:
            break
    raise DealprintsError(f"{source.shown(file.path)} does not have the checksum that its manifest gives")


def _fill(source: Location, file: FileEntry, target: Path, advance: Callable[[int], None]) -> None:
    """Asks again as long as that brings more: a reply that gives no length can be cut unnoticed."""
    with open(target, "ab") as stream:
        while (start := stream.tell()) < file.bytes:
            with closing(_blocks(source, file, start)) as blocks:
                for block in blocks:
                    advance(stream.write(block))
                    stream.flush()
                    if stream.tell() > file.bytes:
                        return
            if stream.tell() == start:
                raise DealprintsError(
                    f"{source.shown(file.path)} ends after {start:,} of {file.bytes:,} bytes. {_GO_ON}"
                )
        os.fsync(stream.fileno())


def _blocks(source: Location, file: FileEntry, start: int) -> Generator[bytes, None, None]:
    try:
        with source.failing_clearly(f"download {source.shown(file.path)}"), suppress(FileNotFoundError):
            yield from source.blocks(file.path, start)
            return
    except DealprintsError as error:
        raise DealprintsError(f"{error}. {_GO_ON}") from None
    raise DealprintsError(f"{source.shown(file.path)} is missing, though the manifest lists it")
