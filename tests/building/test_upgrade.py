"""`format_1/` holds a user's declarations, and the dataset that release 8b0d5b6 built from them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import dealprints
from dealprints.dataset.release import gather_release
from dealprints.tables.registry import TABLES
from tests.building.helpers import contents, reasons
from tests.datasets import manifest_of, rewrite, with_cell

OLD = Path(__file__).parent / "format_1"
FIRST_RELEASE = Path(__file__).parents[1] / "verification" / "version_1"
pytestmark = pytest.mark.filterwarnings("ignore:.*is in format 1")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It has the dataset, but none of its declarations."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(TABLES, "total_tricks", replace(TABLES["shapes"], name="total_tricks"))  # a quick one
    return shutil.copytree(OLD / "dataset", tmp_path / "outputs")


def test_it_opens_as_it_is(folder):
    with pytest.warns(dealprints.DealprintsWarning, match="format 1"):
        share = dealprints.sql("SELECT probability FROM partnership_patterns WHERE pattern = '8765'").item()
    assert f"{share:.2%}" == "23.60%"
    assert dealprints.sql("SELECT count(*) FROM my_aces").item() == 3


def test_verify_recounts_what_it_can_and_names_the_rest(cli, folder):
    outcome = cli("verify")
    assert outcome.status == 0 and "All " not in outcome.out
    assert outcome.out.endswith("but opening_frequencies and strong could not be checked in full.\n")


def test_a_wrong_cell_in_it_is_found(folder):
    rewrite(folder, "partnership_patterns", lambda frame: with_cell(frame, "pattern", 3, lambda _: "D"))
    with pytest.raises(dealprints.DealprintsError, match="failed, in partnership_patterns"):
        dealprints.verify()


def test_any_build_upgrades_it_whole_and_keeps_the_users_tables(folder):
    assert reasons(dealprints.build("shapes", dry_run=True))["patterns"] == "it is in format 1"
    assert contents(folder) == contents(OLD / "dataset")
    dealprints.build("shapes")
    assert manifest_of(folder).format_version == 2
    assert dealprints.sql("SELECT side_pattern FROM partnership_patterns").height == 104
    assert pl.read_parquet_schema(folder / "patterns.parquet")["variants"] == pl.Int32
    for then, now in {"my_aces": "my_aces", "strong": "strong", "total_tricks": "own_total_tricks"}.items():
        assert dealprints.sql(f"FROM {now}").equals(pl.read_parquet(OLD / "dataset" / f"{then}.parquet"))
    assert not (folder / ".staging").exists() and not reasons(dealprints.build("shapes"))


def test_its_declarations_are_built_again(folder):
    shutil.copytree(OLD, ".", dirs_exist_ok=True)
    with pytest.raises(dealprints.InputError, match="the name total_tricks is taken"):
        dealprints.build("shapes")
    Path("configs/tables/total_tricks.toml").rename("configs/tables/quick.toml")
    assert {"my_aces", "strong", "quick"} <= set(reasons(dealprints.build("quick")))
    assert dealprints.sql("FROM my_aces").equals(pl.read_parquet(OLD / "dataset/my_aces.parquet"))
    assert f"{dealprints.sql('SELECT probability FROM strong WHERE flat').item():.2%}" == "20.35%"
    assert "side_pattern" in dealprints.sql("FROM partnership_patterns")


def test_the_dealprints_of_the_first_release_are_upgraded(tmp_path):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "old")
    dealprints.build("fits", out=folder, ranks=2)
    dealprints.build(list(manifest_of(FIRST_RELEASE).tables), out=tmp_path / "new", ranks=2)
    assert contents(folder) == contents(tmp_path / "new")


def test_it_is_released_and_fetched_in_its_own_format(folder, tmp_path):
    gather_release(folder, tmp_path / "dist")
    dealprints.fetch("dist", out="copy")
    assert manifest_of("copy").format_version == 1 and Path("copy/reports/index.html").exists()
    for resource in json.loads(Path("copy/datapackage.json").read_text())["resources"]:
        stored = pl.read_parquet_schema(Path("copy", resource["path"]))
        assert [field["name"] for field in resource["schema"]["fields"]] == list(stored)


def test_two_formats_never_share_a_folder(folder):
    dealprints.build("shapes", out="new")
    for source, out in ((folder, "new"), ("new", folder)):
        with pytest.raises(dealprints.InputError, match="holds other tables in format"):
            dealprints.fetch(source, out=out)
