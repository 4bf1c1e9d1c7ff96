"""`make clean`: removes what a build or a release is proven to have written, and nothing else.

python -m dealprints.dataset.clean DATASET RELEASE
"""

import sys
from contextlib import suppress
from pathlib import Path

from dealprints.dataset.catalog import CATALOG, CHECKSUMS, DATAPACKAGE
from dealprints.dataset.commit import sweep
from dealprints.dataset.location import open_location
from dealprints.dataset.lock import locked
from dealprints.dataset.manifest import MANIFEST, REPORTS
from dealprints.dataset.proof import contents_of
from dealprints.dataset.release import remove_release
from dealprints.dataset.store import open_store
from dealprints.plumbing.errors import DealprintsError
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.registry import TABLES


def remove_dataset(folder: Path) -> None:
    """The reports stay, as git holds them, but for the page."""
    if not folder.is_dir():
        return
    store = open_store(open_location(folder))
    with locked(store.location):
        held = contents_of(store)
        # Each list of files goes after the files that it proves, so a stopped run can be repeated.
        proofs = [CATALOG, CHECKSUMS, DATAPACKAGE, MANIFEST]
        for path in [*held.ours.difference(proofs), *filter(held.ours.__contains__, proofs)]:
            store.remove(path)
        sweep(store, [*TABLES, REPORTS, *(held.manifest.tables if held.manifest else ())])
        store.prune(SPECIFIC.name)


if __name__ == "__main__":
    dataset, release = map(Path, sys.argv[1:])
    try:
        remove_dataset(dataset)
        remove_release(release)
    except (DealprintsError, OSError) as error:
        sys.exit(f"error: {error}")
    with suppress(OSError):
        release.rmdir()
