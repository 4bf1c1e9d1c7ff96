"""Staging files, and the commit that makes a dataset of them.

Whenever a commit is stopped, manifest.json lists one whole dataset: the old one or the new.

First a manifest is written that lists the new files where they are staged. Then they also get their public
names, and a second manifest lists those. A build that finds the first kind of manifest finishes the job.
"""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import count

from dealprints.dataset.catalog import descriptions
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.manifest import FORMAT_VERSION, MANIFEST, REPORTS, FileEntry, Manifest, TableEntry
from dealprints.dataset.proof import REPORT_PAGE, Contents
from dealprints.dataset.store import SCRATCH, STAGED, STAGING, Store, is_staged, public_path
from dealprints.plumbing.progress import note
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import TABLES

_RECEIPT = ".receipt"
_STAGED_FILE = re.compile(rf"({STAGING}/(\w+)-[0-9a-f]+)/.+(?:\{STAGED}|\{_RECEIPT})")
_SCRAP = re.compile(rf"{SCRATCH}/[0-9a-f]{{16}}\.tmp")


@dataclass(frozen=True)
class Receipt:
    """All that a worker sends back about a file."""

    file: FileEntry
    deals: int | None = None
    resumed: bool = False


def staging_folder(name: str, fingerprint: str) -> str:
    return f"{STAGING}/{name}-{fingerprint}"


def stage(store: Store, folder: str, path: str, encoded: Encoded) -> Receipt:
    staged = f"{folder}/{path}{STAGED}"
    store.write(staged, encoded.data)
    file = FileEntry(staged, encoded.rows, len(encoded.data), hashlib.sha256(encoded.data).hexdigest())
    return Receipt(file, encoded.deals)


def stage_once(store: Store, folder: str, path: str, encode: Callable[[], Encoded]) -> Receipt:
    """Stage a file and then its receipt, unless an earlier build did and the file is still whole."""
    name = f"{folder}/{path}{_RECEIPT}"
    if (receipt := _parse_receipt(store.location.read_bytes(name))) and not store.fault(receipt.file):
        return replace(receipt, resumed=True)
    receipt = stage(store, folder, path, encode())
    fields = [asdict(receipt.file), receipt.deals]
    store.write(name, json.dumps([*fields, _seal(fields)]).encode())
    return receipt


def sweep(store: Store, names: Collection[str], keep: Collection[str] = ()) -> None:
    """Remove what these tables have staged, apart from the folders to keep, and any scrap of a write."""
    for path in store.files_under(STAGING):
        staged = _STAGED_FILE.fullmatch(path)
        if (staged and staged[2] in names and staged[1] not in keep) or _SCRAP.fullmatch(path):
            store.remove(path)
    store.prune(STAGING)


def _parse_receipt(data: bytes | None) -> Receipt | None:
    try:
        file, deals, seal = json.loads(data or b"")
        return Receipt(FileEntry(**file), deals) if seal == _seal([file, deals]) else None
    except (ValueError, TypeError):
        return None


def _seal(fields: object) -> str:
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def publish(
    store: Store,
    held: Contents,
    made: Mapping[str, TableEntry],
    ranks: int,
    format_version: int = FORMAT_VERSION,
) -> Manifest:
    """Add newly staged tables to what the folder holds of the same deck."""
    earlier = held.manifest
    entries = dict(made)
    if earlier and earlier.ranks == ranks:
        entries = {**earlier.tables, **({REPORTS: earlier.reports} if earlier.reports else {}), **made}
    reports = entries.pop(REPORTS, None)
    tables = {name: entries[name] for name in (*TABLES, *entries) if name in entries}
    config = {"ranks": ranks}
    for entry in tables.values():
        config = {**entry.made_from.get("config", {}), **config}
    manifest = Manifest(dict(sorted(config.items())), tables, reports, format_version=format_version)

    # A stray part would double rows for a reader who globs the folder.
    strays = [path for path, deck in held.strays.items() if deck != ranks or path.split("/")[0] in made]
    unwanted = {*(earlier.paths if earlier else ()), *strays}.difference(map(public_path, manifest.paths))
    manifest = replace(manifest, retired=tuple(sorted(unwanted)))
    _copy_foreign_reports(store, earlier.reports if earlier else None, made.get(REPORTS), unwanted)
    describe(store, manifest)
    return finish_commit(store, manifest)


def _copy_foreign_reports(
    store: Store, old: TableEntry | None, new: TableEntry | None, unwanted: Collection[str]
) -> None:
    """A clone has reports from git, which nothing proves ours. They stop no build, so a copy is kept."""
    known = {(public_path(file.path), file.sha256) for entry in (old, new) if entry for file in entry.files}
    for path in sorted({*unwanted, *(public_path(file.path) for file in (new.files if new else ()))}):
        is_report = path.startswith(f"{REPORTS}/") and path != REPORT_PAGE
        data = store.location.read_bytes(path) if is_report else None
        if data and (path, hashlib.sha256(data).hexdigest()) not in known:
            copies = (f"{path}.{number}.old" for number in count(1))
            copy = next(name for name in copies if not store.exists(name))
            store.write(copy, data)
            note(f"{store.location.shown(path)} is not as a build left it: it is kept as {copy}")


def finish_commit(store: Store, manifest: Manifest) -> Manifest:
    """Give staged files their public names, and leave the describing files true. Safe to repeat."""
    for name, entry in (*manifest.tables.items(), (REPORTS, manifest.reports)):
        staged = (
            {public_path(file.path): file.path for file in entry.files if is_staged(file.path)}
            if entry
            else {}
        )
        if not staged or not all(map(store.exists, staged.values())):
            continue  # if they were deleted, the plan finds the table damaged
        if name == SPECIFIC.name:
            store.place_folder(name, staged, manifest.retired)
        else:
            for path, source in staged.items():
                store.place(source, path)
    for path in manifest.retired:
        store.remove(path)
    store.prune(*{path.split("/")[0] for path in manifest.retired})
    tables = {name: _made_public(entry) for name, entry in manifest.tables.items()}
    finished = replace(
        manifest, tables=tables, reports=manifest.reports and _made_public(manifest.reports), retired=()
    )
    describe(store, finished)
    return finished


def describe(store: Store, manifest: Manifest) -> None:
    """Write whichever describing files differ, the manifest last."""
    for path, text in {**descriptions(manifest), MANIFEST: manifest.to_json()}.items():
        if store.location.read_bytes(path) != text.encode():
            store.write(path, text.encode())


def _made_public(entry: TableEntry) -> TableEntry:
    return replace(entry, files=tuple(replace(file, path=public_path(file.path)) for file in entry.files))
