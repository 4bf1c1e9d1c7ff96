"""Tables that come from filters and systems are made again from what the dataset carries, and simulated."""

import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import dealprints
from dealprints.verification.remade import _held_against
from tests.datasets import copy_tables, describe, manifest_of, rewrite


def swapped(column, one, other):
    """Two rows exchange their names, so that every total and every row's own columns still agree."""
    return lambda frame: frame.with_columns(pl.col(column).replace({one: other, other: one}))


def failures(cli, folder):
    outcome = cli("verify", "--out", folder)
    assert outcome.status == 1
    return [line for line in outcome.out.splitlines() if line.startswith("FAILED")]


def test_two_rows_swapped_under_fresh_hashes(cli, full_dataset, tmp_path):
    copy_tables(full_dataset, tmp_path, ["filter_odds", "opening_frequencies"])
    rewrite(tmp_path, "filter_odds", swapped("name", "misfit", "stayman"))
    rewrite(tmp_path, "opening_frequencies", swapped("call", "1NT", "Pass"))
    failed = failures(cli, tmp_path)
    assert len(failed) == 4 and all("recounts it" in line for line in failed[::2])
    assert all("a simulation of 200,000 deals" in line for line in failed[1::2])


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    """A table from a script above its folder, which includes another. Only the dataset is left of them."""
    root = tmp_path_factory.mktemp("users")
    (root / "work/configs/tables").mkdir(parents=True)
    (root / "strong.dlr").write_text('#include "least.dlr"\ncondition hcp(south) >= least\n')
    (root / "least.dlr").write_text("least = 16\n")
    (root / "work/configs/tables/mine.toml").write_text(
        'description = "Mine."\nfilter = "../strong.dlr"\n[by]\nhcp = "s.hcp"\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root / "work")
        dealprints.build("mine")
    kept = shutil.copytree(root / "work/outputs", tmp_path_factory.mktemp("kept") / "outputs")
    shutil.rmtree(root)
    return kept


def test_a_users_table_needs_no_file_of_theirs(users):
    checks = dealprints.verify(users).filter(table="mine")
    assert set(checks["result"]) == {"ok"} and {"recount", "simulation"} <= set(checks["method"])


def test_rows_too_rare_for_a_simulation_are_recounted(cli, users, tmp_path):
    rewrite(copy_tables(users, tmp_path, ["mine"]), "mine", swapped("hcp", 36, 37))
    (failed,) = failures(cli, tmp_path)
    assert "for hcp 36, deals is" in failed


@pytest.mark.parametrize("sources", [{}, {"ROOT/escaped": "text"}])
def test_without_its_sources_a_table_is_not_called_checked(cli, users, tmp_path, sources):
    manifest = manifest_of(copy_tables(users, tmp_path, ["mine"]))
    sources = {name.replace("ROOT", str(tmp_path)): text for name, text in sources.items()}
    describe(tmp_path, replace(manifest, tables={"mine": replace(manifest.tables["mine"], sources=sources)}))
    assert "but mine could not be checked in full" in cli("verify", "--out", tmp_path).out
    assert not Path(tmp_path, "escaped").exists()


@pytest.mark.parametrize(
    ("stated", "hits", "holds"),
    [
        (0.5, 50_400, True),
        (0.5, 51_500, False),
        (1e-9, 1, True),
        (1e-9, 9, False),
        (None, 1, False),
        (1.0, 100_000, True),
    ],
)
def test_how_far_a_simulation_may_stray(stated, hits, holds):
    table = pl.DataFrame({"row": ["a" if stated else "b"], "probability": [stated or 1.0]})
    simulated = pl.DataFrame({"row": ["a"], "_hits": [hits], "_tries": [100_000]})
    assert (_held_against(simulated, table, ["row"]).problem is None) == holds
