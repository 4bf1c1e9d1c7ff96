import json
import subprocess
import sys

import duckdb
import pytest

from dealprints import DealprintsError
from dealprints.dataset.location import hide_secrets, open_location, without_secrets
from dealprints.dataset.manifest import parse_manifest, read_manifest
from tests.building.helpers import edit_manifest

FILE = {"path": "a.parquet", "rows": 0, "bytes": 0, "sha256": "0" * 64}


def test_a_manifest_reads_back_as_it_was_written(out):
    assert read_manifest(open_location(f"file://{out}")).to_json() == (out / "manifest.json").read_text()


@pytest.mark.parametrize(
    "path", ["../x", "/etc/x", "a/../../x", "a\\b", "C:x", "", "a//b", "a/*", "a'b", "a\n"]
)
def test_a_path_cannot_leave_the_folder(out, path):
    text = (out / "manifest.json").read_text().replace('"fits.parquet"', json.dumps(path))
    with pytest.raises(DealprintsError, match="not a plain path"):
        parse_manifest(text.encode(), "manifest.json")


@pytest.mark.parametrize(
    "changes",
    [
        {"format_version": "1"},
        {"config": {"ranks": 99}},
        {"tables": []},
        {"tables": {"a": {}}},
        {"retired": [".."]},
        {"tables": {"a": {"rows": 0, "fingerprint": "", "files": [FILE], "made_from": {"inputs": 1}}}},
    ],
)
def test_a_malformed_manifest_is_named(out, changes):
    edit_manifest(out, **changes)
    with pytest.raises(DealprintsError, match=r"manifest\.json is damaged"):
        read_manifest(open_location(out))


def test_the_catalog_makes_a_view_of_each_table(out, monkeypatch):
    monkeypatch.chdir(out)
    connection = duckdb.connect()
    connection.execute((out / "catalog.sql").read_text())
    for name, table in read_manifest(open_location(out)).tables.items():
        assert connection.sql(f"SELECT count(*) FROM {name}").fetchall() == [(table.rows,)]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("s3://KEY:hush/hush+1@bucket/folder", "s3://bucket/folder"),
        ("s3://KEY:12/hush@bucket/folder", "s3://bucket/folder"),
        ("https://user:hush@hush@host:8080/data?token=hush", "https://host:8080/data"),
        ("https://host:8080/data@v1", "https://host:8080/data@v1"),
    ],
)
def test_secrets_are_taken_from_names_and_messages(url, shown):
    assert without_secrets(url) == shown
    assert "hush" not in hide_secrets(f"cannot get {url}/manifest.json", url)


def test_reading_a_dataset_loads_nothing_of_the_generator():
    code = (
        "import sys, dealprints.dataset.catalog, dealprints.dataset.manifest;"
        "print({'numba', 'dask', 'polars', 'dealprints.enumeration'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
