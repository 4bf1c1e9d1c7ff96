"""What is rebuilt and why, and what a build refuses to touch."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import dealprints
from dealprints import DealprintsError, InputError, build
from dealprints.dataset import lock
from dealprints.dataset.location import open_location
from dealprints.tables.registry import TABLES
from tests.building.helpers import BOTH, TEN, contents, edit_manifest, globbed, listed, reasons
from tests.datasets import flip_byte

PART = "specific_dealprints/part-000.parquet"


def test_a_second_build_touches_nothing(out):
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    assert set(build(TEN, out=out, ranks=4)["action"]) == {"up to date"}
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_a_table_brings_its_inputs_and_later_ones_join_it(tmp_path):
    assert build("Fits", out=tmp_path, ranks=4)["table"].to_list() == ["shapes", "partnership_shapes", "fits"]
    assert reasons(build("patterns", "shapes", out=tmp_path, ranks=4)) == {"patterns": "not built yet"}
    assert list(listed(tmp_path)) == ["shapes", "patterns", "partnership_shapes", "fits"]


def test_bytes_do_not_depend_on_the_workers(tmp_path, unbroken):
    build(BOTH, out=tmp_path, ranks=9, workers=5)
    assert contents(tmp_path) == unbroken


def test_a_dry_run_writes_nothing(tmp_path):
    assert set(build(out=tmp_path / "new", ranks=4, dry_run=True)["action"]) == {"would build"}
    assert not (tmp_path / "new").exists()


def test_force_rebuilds_the_same_bytes(out):
    before = contents(out)
    assert reasons(build(TEN, out=out, ranks=4, force=True)) == dict.fromkeys(TEN, "forced")
    assert contents(out) == before


@pytest.mark.parametrize(("harm", "word"), [(flip_byte, "damaged"), (Path.unlink, "missing")])
@pytest.mark.parametrize("path", [PART, "generic_dealprints.parquet", "fits.parquet"])
def test_a_damaged_file_rebuilds_its_table_alone(out, path, harm, word):
    before = contents(out)
    harm(out / path)
    expected = {Path(path).parts[0].removesuffix(".parquet"): f"{path} is {word}"}
    assert reasons(build(TEN, out=out, ranks=4, dry_run=True)) == expected
    assert reasons(build(TEN, out=out, ranks=4)) == expected
    assert contents(out) == before


@pytest.mark.parametrize("harm", [flip_byte, Path.unlink, lambda path: path.write_text("{")])
@pytest.mark.parametrize("path", ["manifest.json", "SHA256SUMS", "catalog.sql", "datapackage.json"])
def test_a_damaged_description_is_restored(out, path, harm):
    before = listed(out), contents(out)
    harm(out / path)
    build(TEN, out=out, ranks=4)
    assert (listed(out), contents(out)) == before


def test_a_changed_setting_rebuilds_what_uses_it(out, tmp_path):
    (tmp_path / "mine.toml").write_text("ranks = 4\nworkers = 3\nmost_common_above = 0.04\n")
    result = build(TEN, out=out, config=tmp_path / "mine.toml")
    assert reasons(result) == {"most_common": "most_common_above changed from 0.001 to 0.04"}
    generic = pl.read_parquet(out / "generic_dealprints.parquet").filter(pl.col("probability") > 0.04)
    assert 0 < generic.height == pl.read_parquet(out / "most_common.parquet").height
    assert json.loads((out / "manifest.json").read_text())["config"] == {
        "ranks": 4,
        "most_common_above": 0.04,
    }


def test_a_table_may_be_empty(out, tmp_path):
    (tmp_path / "mine.toml").write_text("ranks = 4\nmost_common_above = 1\n")
    build(out=out, config=tmp_path / "mine.toml")
    assert pl.read_parquet(out / "most_common.parquet").shape == (0, 5)


@pytest.mark.parametrize(
    ("source", "stale"),
    [
        ("dataset/encoders/parquet/thrift.py", TEN[:1]),
        ("enumeration/kernels.py", TEN[:6]),
        ("tables/shape_tables.py", TEN[6:]),
        ("dataset/lock.py", ()),
    ],
)
def test_changed_code_rebuilds_what_depends_on_it(out, tmp_path, monkeypatch, source, stale):
    package = tmp_path / "copy" / "dealprints"
    shutil.copytree(Path(dealprints.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    with open(package / source, "a") as file:
        file.write("# changed\n")
    monkeypatch.setattr("dealprints.dataset.builder.plan._PACKAGE", package)
    assert tuple(reasons(build(TEN, out=out, ranks=4, dry_run=True))) == stale


def test_a_changed_file_rebuilds_its_table_and_those_that_read_it(out, tmp_path, monkeypatch):
    source = tmp_path / "mine.txt"
    monkeypatch.setitem(
        TABLES, "partnership_shapes", replace(TABLES["partnership_shapes"], files=lambda: [source])
    )
    for text, change in (("one", "is new"), ("two", "changed")):
        source.write_text(text)
        assert reasons(build(TEN, out=out, ranks=4)) == {
            "partnership_shapes": f"…/{tmp_path.name}/mine.txt {change}",
            "fits": "its input partnership_shapes changed",
        }


def test_reports_replace_those_of_a_fresh_clone(tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/longest_suit.md").write_text("from git")
    build(out=tmp_path, ranks=3)
    made = contents(tmp_path)
    assert "from git" not in (tmp_path / "reports/longest_suit.md").read_text()
    assert not reasons(build(out=tmp_path, ranks=3))
    (tmp_path / "reports/index.html").unlink()
    assert reasons(build(out=tmp_path, ranks=3)) == {"reports": "reports/index.html is missing"}
    assert contents(tmp_path) == made


def test_sha256sum_accepts_the_checksums(out):
    if not shutil.which("sha256sum"):
        pytest.skip("sha256sum is absent")
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=out, check=True)


@pytest.mark.parametrize("keep_manifest", [True, False])
def test_another_deck_is_refused_unless_forced_and_users_files_stay(tmp_path, keep_manifest):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    build(*BOTH, "shapes", out=out, ranks=7)
    build(BOTH, out=fresh, ranks=3)
    if not keep_manifest:
        (out / "manifest.json").unlink()
    for path in ("notes.txt", "specific_dealprints/notes.txt", "specific_dealprints/more/x", ".staging/mine"):
        for folder in (out, fresh):
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text("mine")
    with pytest.raises(InputError, match="holds a dataset of 7 ranks"):
        build(BOTH, out=out, ranks=3)
    build(BOTH, out=out, ranks=3, force=True)
    assert contents(out) == contents(fresh)


@pytest.mark.parametrize(
    "path", ["shapes.parquet", PART, "specific_dealprints", "manifest.json", "SHA256SUMS"]
)
def test_a_file_that_no_build_wrote_is_never_replaced(tmp_path, path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("mine")
    with pytest.raises(InputError, match=f"{path} is in the way"):
        build(TEN, out=tmp_path, ranks=2, force=True)
    assert list(contents(tmp_path)) == [path]


def test_a_newer_format_is_refused(out):
    edit_manifest(out, format_version=3)
    with pytest.raises(InputError, match="newer"):
        build(TEN, out=out, ranks=4, force=True)


def test_a_folder_that_another_build_holds_is_refused(out):
    with lock.locked(open_location(out)), pytest.raises(DealprintsError, match="another build is writing"):
        build(TEN, out=out, ranks=4)
    build(TEN, out=out, ranks=4)


def test_a_table_that_fails_its_check_is_not_published(out, monkeypatch):
    table, before = TABLES["fits"], globbed(out)
    monkeypatch.setitem(TABLES, "fits", replace(table, make=lambda inputs: table.make(inputs).tail(-1)))
    with pytest.raises(DealprintsError, match="fits failed its check that the deals sum"):
        build("fits", out=out, ranks=4, force=True)
    assert globbed(out) == listed(out) == before


def test_a_lost_chunk_fails_the_total(tmp_path, monkeypatch):
    monkeypatch.setattr("dealprints.dataset.encoders.specific.chunk_rows", lambda ranks: [range(1, 10_147)])
    with pytest.raises(DealprintsError, match="specific_dealprints failed its check"):
        build(BOTH, out=tmp_path, ranks=4)
    assert not globbed(tmp_path)
