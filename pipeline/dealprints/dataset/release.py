"""`make dist`: what a release carries, in one flat folder that is itself a dataset.

python -m dealprints.dataset.release DATASET FOLDER [WHEEL...]
"""

import hashlib
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from dealprints.dataset.catalog import CARD, CHECKSUMS, DATAPACKAGE, dataset_card, descriptions
from dealprints.dataset.location import open_location
from dealprints.dataset.manifest import MANIFEST, FileEntry, Manifest, read_manifest
from dealprints.dataset.proof import PAGE, REPORT_PAGE, contents_of, is_our_page, obstacles, our_checksums
from dealprints.dataset.store import open_store, public_path
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.rows import csv_of_frame
from dealprints.reports.downloads import for_release

_MOST_CSV_ROWS = 50_000


def gather_release(dataset: Path, folder: Path, wheels: Sequence[Path] = ()) -> list[str]:
    """Replace the release in `folder`, leaving other files alone. Returns the names of its files."""
    manifest = read_manifest(open_location(dataset))
    if folder.resolve() == dataset.resolve():
        raise InputError("a release needs a folder of its own")
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".", dir=folder)
    with scratch:
        draft = Path(scratch.name)
        _write_tables(dataset, manifest, draft)
        for wheel in wheels:
            _copy(wheel, draft, wheel.name)
        if is_our_page(open_store(open_location(dataset)), REPORT_PAGE):
            sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
            _write(draft, PAGE, for_release((dataset / REPORT_PAGE).read_bytes(), sizes))
        names = sorted(os.listdir(draft))
        checksums = "".join(f"{_sha256(draft / name)}  {name}\n" for name in names)
        _write(draft, CHECKSUMS, checksums.encode())
        names.insert(0, CHECKSUMS)
        ours = _release_files(folder)
        present = [name for name in names if os.path.lexists(folder / name) and name not in ours]
        if foreign := [str(folder / name) for name in present if not _same(folder / name, draft / name)]:
            raise InputError(obstacles(foreign, "or gather the release in another folder"))
        remove_release(folder)
        for name in sorted(names, key=_proof_first):
            with _writing(folder / name):
                os.replace(draft / name, folder / name)
    return names


def remove_release(folder: Path) -> None:
    for name in sorted(_release_files(folder), key=_proof_first, reverse=True):
        (folder / name).unlink()


def _release_files(folder: Path) -> set[str]:
    """Those that prove themselves ours, and those that our own checksums list and that are unchanged."""
    store = open_store(open_location(folder))
    held = contents_of(store)
    listed = our_checksums(store, held.manifest)
    if listed and MANIFEST not in listed:
        return set()  # a dataset that was built here is no release
    unchanged = {name for name in listed if store.size(name) and _sha256(folder / name) == listed[name]}
    proven = {name for name in held.ours.difference(held.strays) if "/" not in name}
    return {*unchanged, *proven, *[PAGE] * bool(held.manifest and is_our_page(store, PAGE))}


def _proof_first(name: str) -> int:
    """The files of a stopped run are known to the next, and a reader finds no manifest before its tables."""
    return {DATAPACKAGE: 0, CHECKSUMS: 1, MANIFEST: 3}.get(name, 2)


def _same(path: Path, other: Path) -> bool:
    return path.is_file() and _sha256(path) == _sha256(other)


def _write_tables(dataset: Path, manifest: Manifest, draft: Path) -> None:
    tables = {}
    for name, entry in manifest.tables.items():
        tables[name] = replace(entry, files=tuple(_copied(dataset, file, draft) for file in entry.files))
        if entry.rows <= _MOST_CSV_ROWS:
            # Given a path, polars maps the file, and Windows cannot rename a file that is mapped.
            frame = pl.concat(
                pl.read_parquet((draft / file.path).read_bytes()) for file in tables[name].files
            )
            _write(draft, f"{name}.csv", csv_of_frame(frame))
    flat = Manifest(manifest.config, tables, format_version=manifest.format_version)
    for name, text in {**descriptions(flat), CARD: dataset_card(flat), MANIFEST: flat.to_json()}.items():
        if name != CHECKSUMS:
            _write(draft, name, text.encode())


def _copied(dataset: Path, file: FileEntry, draft: Path) -> FileEntry:
    """A release page has no folders, so a slash in the name becomes a dash."""
    name = public_path(file.path).replace("/", "-")
    _copy(dataset / file.path, draft, name)
    if _sha256(draft / name) != file.sha256:
        raise DealprintsError(f"{dataset / file.path} is damaged: build again")
    return replace(file, path=name)


def _copy(source: Path, draft: Path, name: str) -> None:
    with open_location(draft).failing_clearly(f"read {source}"):
        data = source.read_bytes()
    _write(draft, name, data)


def _write(draft: Path, name: str, data: bytes) -> None:
    with _writing(draft.parent / name):
        (draft / name).write_bytes(data)


def _writing(path: Path) -> AbstractContextManager[None]:
    return open_location(path).failing_clearly(f"write {path}")


def _sha256(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if __name__ == "__main__":
    dataset, folder, *wheels = map(Path, sys.argv[1:])
    try:
        print(f"{folder} holds a release of {len(gather_release(dataset, folder, wheels))} files.")
    except (DealprintsError, OSError) as error:
        sys.exit(f"error: {error}")
