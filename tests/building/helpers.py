import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path

from dealprints.dataset.location import open_location
from dealprints.dataset.manifest import read_manifest
from dealprints.plumbing.files import shipped

BOTH = ("specific_dealprints", "generic_dealprints")
TEN = (
    *BOTH,
    *("longest_suit", "multiplicities", "most_common", "deal_freakness"),
    *("shapes", "patterns", "partnership_shapes", "fits"),
)
BUILD = (sys.executable, "-m", "dealprints", "build")
_STALLING = """
import itertools, threading
from dealprints.cli import main
from dealprints.dataset.encoders import specific
encode, calls = specific.encode_chunk, itertools.count()
specific.encode_chunk = lambda *given: encode(*given) if next(calls) < 2 else threading.Event().wait()
main()
"""
STALLING_BUILD = (sys.executable, "-c", _STALLING, "build")  # which never gets past two chunks


def contents(out):
    """The digest of every file in a folder or under a URL, hidden ones included."""
    location = open_location(out)
    return {
        path[len(location.root) + 1 :]: hashlib.sha256(location.fs.cat_file(path)).hexdigest()
        for path in location.fs.find(location.root)
    }


def listed(out):
    """What a reader who goes by the manifest gets: the digests of each table's files, checked."""
    location, tables = open_location(out), {}
    for name, table in read_manifest(location).tables.items():
        tables[name] = [hashlib.sha256(location.read_bytes(file.path)).hexdigest() for file in table.files]
        assert tables[name] == [file.sha256 for file in table.files]
    return tables


def globbed(out):
    """What a reader who ignores the manifest gets."""
    tables = {}
    for path in sorted([*Path(out).glob("*.parquet"), *Path(out).glob("[!.]*/*.parquet")]):
        name = path.relative_to(out).parts[0].removesuffix(".parquet")
        tables.setdefault(name, []).append(hashlib.sha256(path.read_bytes()).hexdigest())
    return tables


def reasons(frame):
    """Why each table was, or would be, built."""
    return {row["table"]: row["reason"] for row in frame.to_dicts() if row["action"] != "up to date"}


def run_build(*arguments, **options):
    return subprocess.run([*BUILD, *map(str, arguments)], capture_output=True, text=True, **options)


def edit_manifest(out, **changes):
    path = Path(out, "manifest.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def published(name):
    return list(
        csv.DictReader(shipped("data", "published", f"{name}.tsv").read_text().splitlines(), delimiter="\t")
    )
