import csv
import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import dealprints
from dealprints.dataset.clean import remove_dataset
from dealprints.dataset.release import gather_release, remove_release
from tests.datasets import DEALS, DEALS_OF_FIVE_RANKS, copy_tables, flip_byte, manifest_of
from tests.web import serving

ROOT = Path(__file__).parents[2]


def run_module(name, *arguments):
    subprocess.run([sys.executable, "-m", f"dealprints.dataset.{name}", *arguments], check=True)


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def write_page(dataset):
    write(dataset, "reports/index.html")
    (dataset / "reports/index.html").write_text("<title>Dealprints: every bridge deal, counted</title>")


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_release_is_flat_and_lists_every_files_checksum(dataset, tmp_path):
    write_page(dataset)
    write(tmp_path, "dealprints-1.0.0-py3-none-any.whl")
    release = tmp_path / "dist"
    run_module("release", dataset, release, *tmp_path.glob("*.whl"))
    listed = dict(line.split()[::-1] for line in (release / "SHA256SUMS").read_text().splitlines())
    assert listed == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in release.iterdir()
        if path.name != "SHA256SUMS"
    }
    assert set(listed) > {
        *("specific_dealprints-part-000.parquet", "fits.parquet", "fits.csv", "index.html"),
        *("dealprints-1.0.0-py3-none-any.whl", "manifest.json", "catalog.sql", "datapackage.json"),
    }


def test_the_pages_links_lead_to_the_releases_files_and_cleaning_knows_it(tmp_path):
    dealprints.build(out=tmp_path / "out", ranks=2)
    names = gather_release(tmp_path / "out", tmp_path / "dist")
    page = (tmp_path / "dist/index.html").read_text(encoding="utf-8")
    links = set(re.findall(r'<a href="([^#"][^"]*)"', page))
    assert {"patterns.parquet", "patterns.csv"} <= links <= set(names)
    run_module("clean", tmp_path / "out", tmp_path / "dist")
    assert not (tmp_path / "dist").exists() and not (tmp_path / "out/reports/index.html").exists()


def test_a_served_release_can_be_checked_queried_and_fetched(dataset, tmp_path):
    gather_release(dataset, tmp_path / "dist")
    total = "SELECT sum(combinations) FROM specific_dealprints"
    with serving(tmp_path / "dist") as site:
        dealprints.fetch(site.url, out=tmp_path / "out")
        for place in (site.url, tmp_path / "out"):
            assert set(dealprints.verify(place)["result"]) == {"ok"}
            assert dealprints.sql(total, out=place).item() == DEALS_OF_FIVE_RANKS
    assert files(tmp_path / "out") == {*files(dataset), "reports/index.html"}


def test_the_card_gives_the_viewer_every_table_and_says_how_to_cite(dataset, tmp_path):
    gather_release(dataset, tmp_path / "dist")
    _, front, text = (tmp_path / "dist/README.md").read_text(encoding="utf-8").split("---\n", 2)
    card = yaml.safe_load(front)
    assert {each["config_name"]: each["data_files"] for each in card["configs"]} == {
        name: [{"split": "train", "path": [file.path for file in entry.files]}]
        for name, entry in manifest_of(tmp_path / "dist").tables.items()
    }
    digest = hashlib.sha256((tmp_path / "dist/manifest.json").read_bytes()).hexdigest()
    assert f"dealprints, version {dealprints.__version__}, manifest.json SHA-256 `{digest}`" in text
    assert "license" not in card and "http" not in text


def test_csv_is_exact_and_only_for_small_tables(full_dataset, tmp_path):
    source = copy_tables(full_dataset, tmp_path / "source", ["fits", "partnership_shapes"])
    assert [name for name in gather_release(source, tmp_path / "dist") if name.endswith(".csv")] == [
        "fits.csv"
    ]
    with open(tmp_path / "dist" / "fits.csv") as file:
        assert sum(int(row["deals"]) for row in csv.DictReader(file)) == DEALS


def test_a_new_release_replaces_the_old_unless_the_dataset_is_damaged(dataset, tmp_path):
    release = tmp_path / "dist"
    write(release, "notes.txt")
    before = {*gather_release(dataset, release), "notes.txt"}
    flip_byte(dataset / "shapes.parquet")
    with pytest.raises(dealprints.DealprintsError, match=r"shapes\.parquet is damaged"):
        gather_release(dataset, release)
    assert files(release) == before
    after = gather_release(copy_tables(dataset, tmp_path / "one", ["fits"]), release)
    assert files(release) == {*after, "notes.txt"} and "shapes.csv" not in after


def test_cleaning_removes_what_was_built_and_nothing_else(dataset, tmp_path):
    own = {
        "club/_archive.json",
        "club/000001.parquet",
        "mine.parquet",
        "specific_dealprints/a.pbn",
        "reports/a.md",
    }
    write(dataset, *own)
    write_page(dataset)
    gather_release(dataset, tmp_path / "dist")
    for _ in range(2):
        remove_dataset(dataset)
        remove_release(tmp_path / "dist")
        assert files(dataset) == own and not files(tmp_path / "dist")


def test_the_workflows_pass_actionlint():
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=ROOT / ".tools" / "bin")
    if actionlint is None:
        pytest.skip("actionlint is absent: micromamba create -p .tools -c conda-forge actionlint")
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    subprocess.run([actionlint, *workflows], check=True, cwd=ROOT)
