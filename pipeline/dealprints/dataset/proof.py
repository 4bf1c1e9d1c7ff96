"""Proof that we wrote a file. Nothing is replaced or removed without it, whatever the file is called.

The proof is in the file itself, or in a list of files that has proof of its own. What lies beside a file
proves nothing: people copy a table into a folder of their own work.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from dealprints.dataset.catalog import CARD, CATALOG, CHECKSUMS, DATAPACKAGE, descriptions
from dealprints.dataset.encoders.encoded import MARK
from dealprints.dataset.manifest import MANIFEST, FileEntry, Manifest
from dealprints.dataset.store import Store, public_path

PAGE = "index.html"
DESCRIPTIONS = (MANIFEST, CHECKSUMS, CATALOG, DATAPACKAGE)

_MARK = re.compile(MARK.format(r"(\d\d?)").encode())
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


def marked_ranks(store: Store, path: str) -> int | None:
    """The deck that a table's footer names, or None if the file is no table of ours."""
    mark = _MARK.search(store.tail(path, _FOOTER_BYTES))
    return int(mark[1]) if mark else None


def is_our_table(store: Store, path: str, listed: FileEntry | None) -> bool:
    """It has our mark, or is a listed file that was damaged in place, emptied or cut short."""
    if listed and store.size(path) in (listed.bytes, 0):
        return True
    if marked_ranks(store, path):
        return True
    return bool(listed) and store.head(path, 4) == _PARQUET != store.tail(path, 4)


def is_our_page(store: Store, path: str) -> bool:
    return _PAGE_TITLE in store.head(path, 4096)


def our_descriptions(store: Store, manifest: Manifest | None) -> set[str]:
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
