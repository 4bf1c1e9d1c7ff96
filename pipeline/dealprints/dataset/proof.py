"""What a folder holds, and which of it we wrote. Nothing is replaced or removed without proof of that.

The proof is in the file itself, or in a list of files that has proof of its own. What lies beside a file
proves nothing: people copy a table into a folder of their own work.
"""

import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dealprints.dataset.catalog import CARD, CATALOG, CHECKSUMS, DATAPACKAGE, descriptions
from dealprints.dataset.encoders.encoded import MARK
from dealprints.dataset.manifest import (
    MANIFEST,
    REPORTS,
    DamagedManifestError,
    FileEntry,
    Manifest,
    NoManifestError,
    read_manifest,
)
from dealprints.dataset.store import Store, public_path, table_path
from dealprints.plumbing.errors import InputError
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import TABLES

PAGE = "index.html"
REPORT_PAGE = f"{REPORTS}/{PAGE}"
DESCRIPTIONS = (MANIFEST, CHECKSUMS, CATALOG, DATAPACKAGE)

_MARK = re.compile(MARK.format(r"(\d\d?)").encode())
_PART = re.compile(rf"{SPECIFIC.name}/part-\d+\.parquet")
_FOOTER_BYTES = 1 << 16
_PARQUET = b"PAR1"
_PAGE_TITLE = b"<title>Dealprints: every bridge deal, counted</title>"
_MANIFEST_START = re.compile(rb'\{\n "format_version": [12],\n "config": \{\n')
_CATALOG = re.compile(
    rb"-- The dealprints dataset, \d+ ranks\. Run this in the dataset's folder\.\n"
    rb"""(?:\nCREATE OR REPLACE VIEW "\w+" AS SELECT \* FROM read_parquet\(\[\n"""
    rb"""(?: +'[^'\n]+',?\n)+\]\);\n)*"""
)
_PACKAGE_KEYS = ["$schema", "name", "title", "description", "version", "keywords", "sources", "resources"]
_PACKAGE_TITLE = "Dealprints: exact counts of contract bridge deals"
_CHECKSUM = re.compile(r"([0-9a-f]{64})  ([\w./+-]+)\n")
_WHEEL = re.compile(r"dealprints-[\w.+-]+\.whl")


@dataclass(frozen=True)
class Contents:
    manifest: Manifest | None
    strays: dict[str, int]  # files that a build wrote but no manifest lists, each with its deck's ranks
    ours: frozenset[str]  # the tables' files, the page and the describing files that are proven ours
    foreign: dict[str, str | None]  # others' files by those names, each with the table that wants it, or None

    @property
    def decks(self) -> set[int]:
        return {self.manifest.ranks} if self.manifest else set(self.strays.values())


def contents_of(store: Store) -> Contents:
    """Whose each file is that has one of our names. Any commit wants a listed or a describing one."""
    try:
        manifest = read_manifest(store.location) if store.size(MANIFEST) else None
    except (NoManifestError, DamagedManifestError):
        manifest = None
    entries = {public_path(file.path): file for file in manifest.files} if manifest else {}
    listed = {*map(public_path, manifest.paths), *manifest.retired} if manifest else set()
    tables = {*filter(store.exists, listed), *(unlisted := _table_files(store))}
    tables = {path for path in tables if not path.startswith(f"{REPORTS}/")}
    strays = {path: ranks for path in sorted(tables - listed) if (ranks := _marked_ranks(store, path))}
    ours = {path for path in tables & listed if _is_our_table(store, path, entries.get(path))}
    ours |= {*strays, *_our_descriptions(store, manifest), *[REPORT_PAGE] * is_our_page(store, REPORT_PAGE)}
    present = {*tables, *filter(store.exists, (*DESCRIPTIONS, REPORT_PAGE))}
    wanted_by = {**unlisted, REPORT_PAGE: REPORTS}
    foreign = {path: None if path in listed else wanted_by.get(path) for path in sorted(present - ours)}
    return Contents(manifest, strays, frozenset(ours), foreign)


def survey(store: Store, names: Collection[str]) -> Contents:
    """Refuses if someone else's file has a name that building these tables would take."""
    held = contents_of(store)
    in_the_way = [path for path, name in held.foreign.items() if name is None or name in names]
    folder = store.location.path(SPECIFIC.name)
    if (
        store.location.is_local
        and SPECIFIC.name in names
        and (os.path.islink(folder) or os.path.isfile(folder))
    ):
        in_the_way.append(SPECIFIC.name)
    if in_the_way:
        raise InputError(obstacles([*map(store.location.shown, in_the_way)]))
    return held


def obstacles(paths: Sequence[str], otherwise: str = "or use another --out") -> str:
    first, *others = paths
    also = f" So {'are' if others[1:] else 'is'} {', '.join(others[:5])}." if others else ""
    them = "them" if others else "it"
    return f"{first} is in the way: dealprints did not write it as it is.{also} Move {them}, {otherwise}."


def _table_files(store: Store) -> dict[str, str]:
    """The files that have a table's name, each with its table."""
    singles = {table_path(name): name for name in TABLES if name != SPECIFIC.name}
    parts = filter(_PART.fullmatch, store.files_under(SPECIFIC.name))
    return dict.fromkeys(parts, SPECIFIC.name) | {
        path: singles[path] for path in filter(store.exists, singles)
    }


def _marked_ranks(store: Store, path: str) -> int | None:
    """The deck that a table's footer names, or None if the file is no table of ours."""
    mark = _MARK.search(store.tail(path, _FOOTER_BYTES))
    return int(mark[1]) if mark else None


def _is_our_table(store: Store, path: str, listed: FileEntry | None) -> bool:
    """It has our mark, or is a listed file that was damaged in place, emptied or cut short."""
    if listed and store.size(path) in (listed.bytes, 0):
        return True
    if _marked_ranks(store, path):
        return True
    return bool(listed) and store.head(path, 4) == _PARQUET != store.tail(path, 4)


def is_our_page(store: Store, path: str) -> bool:
    return _PAGE_TITLE in store.head(path, 4096)


def _our_descriptions(store: Store, manifest: Manifest | None) -> set[str]:
    """Which of `DESCRIPTIONS` are there, and ours. One that somebody has added to is theirs."""
    texts = {name: _content(store, name) for name in DESCRIPTIONS}
    proofs = {
        MANIFEST: manifest is not None or bool(_MANIFEST_START.match(texts[MANIFEST] or b"")),
        CHECKSUMS: bool(our_checksums(store, manifest)),
        CATALOG: bool(_CATALOG.fullmatch(texts[CATALOG] or b"")),
        DATAPACKAGE: _packaged_files(texts[DATAPACKAGE]) is not None,
    }
    expected = descriptions(manifest) if manifest else {}
    return {
        name
        for name, text in texts.items()
        if text is not None
        and (proofs[name] or (any(proofs.values()) and _is_damaged(text, expected.get(name, "").encode())))
    }


def our_checksums(store: Store, manifest: Manifest | None) -> dict[str, str]:
    """What SHA256SUMS lists, if it lists exactly a dataset or a release of ours; else nothing.

    Anyone's `sha256sum` writes the same form, so it must agree with the manifest or, where a commit was
    stopped between the two, with the data package.
    """
    text = (_content(store, CHECKSUMS) or b"").decode("latin-1")
    if _CHECKSUM.sub("", text):
        return {}
    listed = {public_path(path): checksum for checksum, path in _CHECKSUM.findall(text)}
    candidates = [_packaged_files(_content(store, DATAPACKAGE))]
    candidates += [{public_path(file.path): file.sha256 for file in manifest.files}] if manifest else []
    return listed if any(tables and _lists_only(listed, tables) for tables in candidates) else {}


def _lists_only(listed: Mapping[str, str], tables: Mapping[str, str]) -> bool:
    if not tables.items() <= listed.items():
        return False
    others = {name for name in listed if name not in tables and not _WHEEL.fullmatch(name)}
    sheets = {f"{path.removesuffix('.parquet').partition('-')[0]}.csv" for path in tables}
    return len(listed) == len(tables) or others - {PAGE, CARD, *sheets} == {MANIFEST, CATALOG, DATAPACKAGE}


def _packaged_files(text: bytes | None) -> dict[str, str] | None:
    """The checksum of each file of our data package, or None if the text is anything else."""
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        package = json.loads(text or b"")
        if list(package) == _PACKAGE_KEYS and package["title"] == _PACKAGE_TITLE:
            resources = package["resources"]
            return {public_path(each["path"]): each["hash"].removeprefix("sha256:") for each in resources}
    return None


def _is_damaged(text: bytes, expected: bytes) -> bool:
    """Whether it is our file with one byte changed, or is blank. Replacing either loses nobody's work."""
    if len(text) == len(expected) and sum(a != b for a, b in zip(text, expected, strict=True)) <= 1:
        return True
    return not re.search(rb"[\w\x80-\xff]", text)


def _content(store: Store, path: str) -> bytes | None:
    return None if store.size(path) is None else store.location.read_bytes(path)
