"""The commit. Whenever it is stopped, manifest.json lists one whole dataset: the old one or the new.

First a manifest is written that lists the new files where they are staged. Then they also get their public
names, and a second manifest lists those. A build that finds the first kind of manifest finishes the job.
"""

from collections.abc import Mapping
from dataclasses import replace

from dealprints.dataset.catalog import descriptions
from dealprints.dataset.manifest import MANIFEST, Manifest, TableEntry
from dealprints.dataset.ownership import Holdings
from dealprints.dataset.planning import REPORTS
from dealprints.dataset.staging import is_staged, public_path
from dealprints.dataset.store import Store
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import TABLES


def publish(store: Store, held: Holdings, made: Mapping[str, TableEntry], ranks: int) -> Manifest:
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
    manifest = Manifest(dict(sorted(config.items())), tables, reports)

    # A stray part would double rows for a reader who globs the folder.
    strays = [path for path, deck in held.strays.items() if deck != ranks or path.split("/")[0] in made]
    unwanted = {*(earlier.paths if earlier else ()), *strays}.difference(map(public_path, manifest.paths))
    manifest = replace(manifest, retired=tuple(sorted(unwanted)))
    describe(store, manifest)
    return finish_commit(store, manifest)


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
    finished = Manifest(manifest.config, tables, manifest.reports and _made_public(manifest.reports))
    describe(store, finished)
    return finished


def describe(store: Store, manifest: Manifest) -> None:
    """Write whichever describing files differ, the manifest last."""
    for path, text in {**descriptions(manifest), MANIFEST: manifest.to_json()}.items():
        if store.location.read_bytes(path) != text.encode():
            store.write(path, text.encode())


def _made_public(entry: TableEntry) -> TableEntry:
    return replace(entry, files=tuple(replace(file, path=public_path(file.path)) for file in entry.files))
