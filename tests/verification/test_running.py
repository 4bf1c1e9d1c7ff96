import ast
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import dealprints
from dealprints.tables.registry import TABLES, tables_of_deck
from tests.datasets import built, copy_tables, describe, flip_byte, manifest_of
from tests.web import serving, upload

VERSION_1 = Path(__file__).parent / "version_1"


def tables_with(result, checks):
    return set(checks.filter(result=result)["table"]) & set(TABLES)


def test_the_full_dataset_passes_with_the_published_figures(full_dataset):
    checks = dealprints.verify(full_dataset)
    assert set(checks["result"]) == {"ok"}
    for name in tables_of_deck(13):
        assert {"recount", "simulation"} & set(checks.filter(table=name)["method"]), name
    published = {table for table, check in checks.select("table", "check").rows() if "published" in check}
    assert published >= {
        "specific_dealprints",
        "generic_dealprints",
        "longest_suit",
        "most_common",
        "patterns",
    }


@pytest.mark.parametrize("ranks", [1, 2, 4, 7])
def test_other_decks_pass(tmp_path_factory, ranks):
    checks = dealprints.verify(built(ranks, tmp_path_factory.getbasetemp()))
    assert set(checks["result"]) == {"ok"}
    assert tables_with("ok", checks) == set(tables_of_deck(ranks))


@pytest.mark.parametrize("threshold", [0, 0.01, 1])
def test_most_common_is_held_to_its_configured_threshold(tmp_path, threshold):
    (tmp_path / "build.toml").write_text(f"ranks = 4\nmost_common_above = {threshold}\n")
    dealprints.build("most_common", out=tmp_path / "out", config=tmp_path / "build.toml")
    assert "most_common" in tables_with("ok", dealprints.verify(tmp_path / "out"))


def test_the_command_prints_a_line_a_check(cli, dataset):
    outcome, rows = cli("verify", "--out", dataset), cli("verify", "--out", dataset, "--format", "json").rows
    assert outcome.status == 0
    assert outcome.out.splitlines() == [
        *(f"ok      {row['table']}: {row['check']}" for row in rows),
        "Recounted: 10 tables.",
        f"All {len(rows)} checks passed.",
    ]


@pytest.mark.parametrize("name", ["specific_dealprints", "longest_suit"])
def test_one_table_needs_no_other_and_the_rest_are_said_to_be_absent(dataset, tmp_path, name):
    checks = dealprints.verify(copy_tables(dataset, tmp_path / "one", [name]))
    assert tables_with("ok", checks) == {name}
    assert tables_with("absent", checks) == set(tables_of_deck(5)) - {name}


def test_an_unknown_table_has_its_checksum_checked(dataset):
    manifest = manifest_of(dataset)
    describe(dataset, replace(manifest, tables={"mine": manifest.tables["fits"]}))
    assert dealprints.verify(dataset).filter(table="mine")["result"].to_list() == ["ok", "unchecked"]


def test_a_table_whose_input_was_built_again_is_told_to_follow(tmp_path, monkeypatch):
    monkeypatch.setattr("dealprints.verification.tables.recounted", lambda *_: iter(()))
    monkeypatch.setattr("dealprints.verification.solved_checks._SAMPLE", 1)
    for deals, table in ((3, "total_tricks"), (4, "solved_deals")):
        (tmp_path / "few.toml").write_text(f"solved_deals = {deals}")
        dealprints.build(table, out=tmp_path / "out", config=tmp_path / "few.toml")
    with pytest.raises(dealprints.DealprintsError, match="from an earlier solved_deals: build it again"):
        dealprints.verify(tmp_path / "out")


def test_the_describing_files_of_an_unfinished_build_are_not_called_checked(dataset):
    (dataset / "catalog.sql").write_text("FROM '.staging/fits-0/fits.parquet.staged'")
    assert dealprints.verify(dataset).filter(result="unchecked")["table"].to_list() == ["catalog.sql"]


def test_python_raises_with_every_failure(dataset):
    flip_byte(dataset / "fits.parquet")
    (dataset / "shapes.parquet").unlink()
    with pytest.raises(dealprints.DealprintsError, match=r"(?s)2 checks failed.*is missing.*SHA-256"):
        dealprints.verify(dataset)


def test_without_a_dataset_it_says_how_to_build_one(cli, tmp_path):
    outcome = cli("verify", "--out", tmp_path)
    assert outcome.status == 2 and "dealprints build" in outcome.err


def test_over_http(dataset):
    with serving(dataset, knows_ranges=False) as site:
        assert dealprints.verify(site.url).equals(dealprints.verify(dataset))
        assert len(site.requests) == len(manifest_of(dataset).files)
        (dataset / "fits.parquet").unlink()
        with pytest.raises(dealprints.DealprintsError, match=r"fits\.parquet is missing"):
            dealprints.verify(site.url)


def test_on_s3(dataset, s3_url):
    upload(dataset, s3_url)
    assert dealprints.verify(s3_url).equals(dealprints.verify(dataset))
    shutil.copy(dataset / "fits.parquet", dataset / "specific_dealprints")
    upload(dataset, s3_url)
    with pytest.raises(dealprints.DealprintsError, match="is not in the manifest"):
        dealprints.verify(s3_url)


@pytest.mark.filterwarnings("ignore:.*is in format 1")
def test_a_dataset_of_version_1_can_still_be_checked_queried_and_fetched(tmp_path):
    assert set(dealprints.verify(VERSION_1)["result"]) == {"ok"}
    dealprints.fetch(VERSION_1, out=tmp_path)
    assert dealprints.sql("SELECT sum(combinations) FROM specific_dealprints", out=tmp_path).item() == 2520


def test_a_newer_version_is_refused(cli, dataset, tmp_path):
    (dataset / "manifest.json").write_text(json.dumps({"format_version": 3, "tables": "changed"}))
    for arguments in (
        ["verify", "--out", dataset],
        ["sql", "SELECT 1", "--out", dataset],
        ["fetch", dataset, "--out", tmp_path / "copy"],
    ):
        outcome = cli(*arguments)
        assert outcome.status == 2 and "version 3" in outcome.err and "Upgrade" in outcome.err


def test_the_verifier_shares_no_code_with_the_generator():
    imported = {
        node.module
        for path in (Path(dealprints.__file__).parent / "verification").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dealprints")
    }
    outside = {name.removeprefix("dealprints.") for name in imported if "verification" not in name}
    outside = {name for name in outside if not name.startswith("plumbing.")}
    assert outside == {
        "dataset.format_1",
        "dataset.location",
        "dataset.manifest",
        "double_dummy.dds",
    }  # the last loads the solver
