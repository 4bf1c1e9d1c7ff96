"""Bringing a dataset of format 1 to today's, in the commit of an ordinary build.

Every table that it holds is made again. One that cannot be, for want of its declaration, keeps its rows.
"""

from dataclasses import replace
from functools import partial

from dealprints.dataset.commit import stage_once, staging_folder
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.manifest import REPORTS, Manifest, TableEntry
from dealprints.dataset.proof import obstacles
from dealprints.dataset.store import Store, table_path
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.progress import note
from dealprints.tables.registry import BUILT_IN, TABLES


def to_make_again(old: Manifest) -> list[str]:
    return [*(name for name in old.tables if name in TABLES), *[REPORTS] * bool(old.reports)]


def carried_over(store: Store, old: Manifest) -> dict[str, TableEntry]:
    """The user's other tables, staged with page checksums. One whose name is now ours gets another."""
    carried = {}
    for name, entry in old.tables.items():
        is_taken = name in BUILT_IN and entry.declaration is not None
        if (name in TABLES and not is_taken) or len(entry.files) > 1 or store.fault(entry.files[0]):
            continue
        kept = f"own_{name}" if is_taken else name
        if is_taken:
            if store.exists(table_path(kept)):
                raise InputError(obstacles([store.location.shown(table_path(kept))]))
            note(f"{name} is now the name of a shipped table, so yours is kept as {kept}")
        else:
            note(f"{name} has no file in configs/tables, so it keeps its rows and is not counted again")
        folder = staging_folder(kept, entry.files[0].sha256[:16])
        receipt = stage_once(store, folder, table_path(kept), partial(_written_again, store, entry))
        carried[kept] = replace(entry, files=(receipt.file,))
    return carried


def _written_again(store: Store, entry: TableEntry) -> Encoded:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from dealprints.dataset.encoders.schemas import write_parquet

    rows = pq.ParquetFile(pa.BufferReader(store.location.read_bytes(entry.files[0].path))).read()
    return Encoded(write_parquet(rows.schema, [rows]), entry.rows)
