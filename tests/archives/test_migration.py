"""Archives of format 1, as the two releases that wrote it left them."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import dealprints
from dealprints import import_deals
from tests.archives.making import deals, pbn, saved

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

FIRST, CUT, ANNOTATED = (Path(__file__).parent / f"version1{name}" for name in ("", "_cut", "_annotated"))
NEW = deals(2, seed=5)


@pytest.mark.parametrize(("made", "records"), [(FIRST, 3), (ANNOTATED, 6)])
def test_an_old_archive_opens_whole_and_migrates_with_nothing_lost(tmp_path, made, records):
    archive = shutil.copytree(made / "archive", tmp_path / "archive")
    old = pl.read_parquet(archive / "*.parquet").drop("digest", "occurrence")
    assert dealprints.find("", archive).select(old.drop("raw").columns).equals(old.drop("raw"))
    assert dealprints.sql("FROM deals", archive=archive).select(old.columns).equals(old)
    assert "format 1 kept no skips" in dealprints.audit(archive).summary

    assert import_deals(saved(tmp_path / "new.pbn", pbn(NEW, round="Final")), into=archive).added == 2
    assert json.loads((archive / "_archive.json").read_text())["version"] == 2
    assert pl.read_parquet(archive / "*.parquet")["round"].to_list()[records:] == ["Final"] * 2
    seen = dealprints.sql("FROM sightings WHERE NOT contains(file, 'new.pbn')", archive=archive)
    assert seen.select(old.columns).sort("file", "line").equals(old.sort("file", "line"))
    assert "format 1 kept no skips" in dealprints.audit(archive).summary


@pytest.mark.parametrize("at_once", [True, False])
def test_importing_the_sources_again_mends_what_was_misread(tmp_path, at_once):
    archive = shutil.copytree(ANNOTATED / "archive", tmp_path / "archive")
    assert dealprints.find("vul = ew", archive)["declarer"].to_list() == ["E"]
    if not at_once:
        import_deals(saved(tmp_path / "none.lin", ""), into=archive)
        assert "by the auction it is S" in dealprints.find("board = 2", archive)["doubts"].item()
    sources = [ANNOTATED / name for name in ("first.pbn", "second.pbn", "undo.lin")]
    done = import_deals(sources, into=archive)
    assert (done.added, done.replaced) == (0, 1)
    assert dealprints.find("vul = ew", archive)["declarer"].to_list() == ["S"]
    result = dealprints.audit(archive)
    assert (result.records, result.skipped, result.repeated_deals) == (7, 1, 0)


def test_the_first_release_knows_its_records(tmp_path):
    archive = shutil.copytree(FIRST / "archive", tmp_path / "archive")
    assert import_deals(FIRST / "source.pbn", into=archive).added == 0
    assert dealprints.audit(archive).records == 3


def test_a_game_that_the_first_release_cut_in_two_becomes_one_record(tmp_path):
    archive = shutil.copytree(CUT / "archive", tmp_path / "archive")
    assert dealprints.find("", archive).select("north", "tricks").rows() == [("north1", None), (None, 9)]
    import_deals(CUT / "source.pbn", into=archive)
    assert dealprints.find("", archive).select("north", "tricks").rows() == [("north1", 9)]
    assert dealprints.audit(archive).records == 1
