"""Where finished files wait for the commit, and from where a stopped build goes on."""

import hashlib
import json
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace

from dealprints.dataset.encoded import Encoded
from dealprints.dataset.manifest import FileEntry
from dealprints.dataset.store import SCRATCH, STAGING, Store

# Neither is ".parquet", so that no glob over the dataset's folder meets half of a table.
_STAGED, _RECEIPT = ".staged", ".receipt"


@dataclass(frozen=True)
class Receipt:
    """All that a worker sends back about a file."""

    file: FileEntry
    deals: int | None = None
    resumed: bool = False


def staging_folder(name: str, fingerprint: str) -> str:
    return f"{STAGING}/{name}-{fingerprint}"


def is_staged(path: str) -> bool:
    return path.startswith(f"{STAGING}/") and path.endswith(_STAGED) and path.count("/") >= 2


def public_path(path: str) -> str:
    """The name under which a staged file is to appear."""
    return path.split("/", 2)[2].removesuffix(_STAGED) if is_staged(path) else path


def stage(store: Store, folder: str, path: str, encoded: Encoded) -> Receipt:
    staged = f"{folder}/{path}{_STAGED}"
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
        folder = "/".join(path.split("/")[:2])
        unwanted = folder.removeprefix(f"{STAGING}/").rpartition("-")[0] in names and folder not in keep
        if (unwanted and path.endswith((_STAGED, _RECEIPT))) or (folder == SCRATCH and path.endswith(".tmp")):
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
