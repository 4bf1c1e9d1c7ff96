import json
import shutil
import unicodedata
from hashlib import sha256
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest

import dealprints
from dealprints import DealprintsWarning, InputError, import_deals
from dealprints.archives.folder import MARKER, VERSION_KEY
from tests.archives.making import deals, game, pbn, saved

VERSION_1 = Path(__file__).parent / "version1"
DEALS = deals(40)


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


def stored(archive):
    return pl.read_parquet(archive / "*.parquet")


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_records_are_stored_with_their_own_text_for_any_engine(tmp_path, archive):
    text = game(DEALS[0], "1NT Pass 3NT AP", board=7, dealer="S", result=9, note="1:a note")
    done = import_deals(saved(tmp_path / "a.pbn", text), into=archive)
    assert (done.read, done.added, done.skipped) == (1, 1, 0)
    query = f"select board, deal, contract, tricks, len(auction), raw from '{archive}/*.parquet'"
    [(*fields, raw)] = duckdb.sql(query).fetchall()
    assert fields == [7, DEALS[0], "3NT", 9, 6]
    assert "1:a note" in raw


def test_the_same_content_adds_nothing_whatever_its_name_or_encoding(tmp_path, archive):
    text = pbn(DEALS, event="Café pairs")
    import_deals(saved(tmp_path / "a.pbn", text), into=archive)
    before = snapshot(archive)
    copies = [
        tmp_path / "a.pbn",
        saved(tmp_path / "b", ("\n\n" + text).replace("\n", "\r\n").encode("utf-16")),
    ]
    assert import_deals(copies[0], archive, into=archive).added == 0
    assert snapshot(archive) == before
    assert import_deals(copies, into=archive).added == 0


def test_a_grown_file_adds_its_new_records_and_a_changed_record_joins_the_old_one(tmp_path, archive):
    path = tmp_path / "a.pbn"
    import_deals(saved(path, pbn(DEALS[:10])), into=archive)
    assert import_deals(saved(path, pbn(DEALS[:15])), into=archive).added == 5
    assert import_deals(saved(path, game(DEALS[0], board=16)), into=archive).added == 1
    assert stored(archive)["deal"].to_list() == [*DEALS[:15], DEALS[0]]


@pytest.mark.parametrize("remark", ['[Note "1:weak"]', "{ Bien joué }"])
def test_an_added_remark_is_kept(tmp_path, archive, remark):
    text = game(DEALS[0], board=1)
    import_deals(saved(tmp_path / "a.pbn", text), into=archive)
    edited = f"{text.strip()}\n{remark}\n"
    assert import_deals(saved(tmp_path / "a.pbn", edited), into=archive).replaced == 1
    assert remark in stored(archive)["raw"][-1]
    resaved = [edited.replace("\n", " \r\n").encode("latin-1"), unicodedata.normalize("NFD", edited)]
    for copy in resaved:
        assert import_deals(saved(tmp_path / "b.pbn", copy), into=archive).added == 0


@pytest.mark.parametrize(
    "form",
    [
        '% PBN 2.1\n% EXPORT\n[Site "{0}"]\n[Deal "N:{1}"]\n',
        '[Table "{0}"]\n[Deal "N:{1}"]\n',
        "% RBN\nH N:{2}\n",
        "% a comment\nst||pn|{0},,,|md|1{3}|\n",
    ],
)
def test_a_file_joined_on_leaves_the_record_before_it_the_same(tmp_path, archive, form):
    text = ""
    for number, deal in enumerate(DEALS[:2]):
        hands = deal[2:].split()
        lettered = ",".join("S{}H{}D{}C{}".format(*hand.split(".")) for hand in hands)
        text += form.format(number, " ".join(hands), ":".join(hands), lettered)
        assert import_deals(saved(tmp_path / "joined", text), into=archive).added == 1


def test_a_trip_through_a_spreadsheet_adds_nothing(tmp_path, archive):
    cells = [*DEALS[0][2:].replace(" ", ".").split("."), "1", "N/-"]
    assert import_deals(saved(tmp_path / "a", ",".join(f'"{cell}"' for cell in cells)), into=archive).added
    assert not import_deals(saved(tmp_path / "b", ";".join(cells)), into=archive).added


def test_equal_records_are_numbered_within_their_file(tmp_path, archive):
    record = game(DEALS[0], board=1)
    files = [saved(tmp_path / f"{times}.pbn", record * times) for times in (2, 1, 3)]
    assert import_deals(files[:2], into=archive).added == 2
    assert import_deals(files, into=archive).added == 1
    assert stored(archive)["occurrence"].to_list() == [1, 2, 3]
    assert import_deals(archive, into=tmp_path / "copy").added == 3


def test_the_digest_is_of_the_fields_alone(tmp_path, archive):
    text = game(DEALS[0], "Pass 1C", board=3, dealer="E", event="Café")
    import_deals(saved(tmp_path / "a.pbn", text), into=archive)
    fields = [DEALS[0], "3", "E", "", "Café", *[""] * 8, "Pass 1C", *[""] * 11]
    content = "\0".join(fields)
    assert stored(archive)["digest"].item() == sha256(content.encode()).hexdigest()[:32]


@pytest.mark.parametrize(
    "command", [["import", "{}", "--into"], ["find", "s.hcp > 0"], ["duplicates"], ["audit"]]
)
def test_a_newer_archive_is_refused_and_left_alone(cli, archive, command):
    shutil.copytree(VERSION_1 / "archive", archive)
    saved(archive / MARKER, json.dumps({"version": 3}))
    saved(archive / ".import-of-a-later-release.tmp", "x")
    before = snapshot(archive)
    outcome = cli(*(word.format(VERSION_1 / "source.pbn") for word in command), archive)
    assert outcome.status == 2
    assert "version 3" in outcome.err
    assert snapshot(archive) == before


def test_a_newer_file_is_refused_even_away_from_its_archive(tmp_path):
    table = pq.read_table(next(VERSION_1.glob("archive/*.parquet")))
    pq.write_table(table.replace_schema_metadata({VERSION_KEY: "3"}), tmp_path / "later.parquet")
    with pytest.raises(InputError, match="version 3"):
        dealprints.duplicates(tmp_path / "later.parquet")


@pytest.mark.parametrize("damaged", [MARKER, "*.parquet"])
def test_damage_is_named_and_stops_an_import(tmp_path, archive, damaged):
    shutil.copytree(VERSION_1 / "archive", archive)
    [path] = archive.glob(damaged)
    saved(path, path.read_bytes()[:20])
    with pytest.raises(InputError, match=path.name):
        import_deals(saved(tmp_path / "a.pbn", pbn(DEALS)), into=archive)
    with pytest.raises(InputError, match=path.name):
        dealprints.duplicates(archive)


def test_a_file_or_a_folder_of_other_things_is_not_made_an_archive(tmp_path):
    source = saved(tmp_path / "a.pbn", pbn(DEALS))
    for into in (tmp_path, source, source / "below"):
        with pytest.raises(InputError, match="archive"):
            import_deals(source, into=into)
    assert list(tmp_path.iterdir()) == [source]


def test_an_archive_inside_the_folder_is_not_imported_into_itself(tmp_path, archive):
    saved(tmp_path / "a.pbn", pbn(DEALS))
    import_deals(tmp_path, into=archive)
    again = import_deals(tmp_path, into=archive)
    assert (again.read, again.added, again.passed_over) == (len(DEALS), 0, 0)


def test_bad_records_are_reported_and_strict_stores_nothing(cli, tmp_path, archive):
    source = saved(tmp_path / "a.pbn", pbn([DEALS[0], DEALS[1].replace("A", "K", 1), DEALS[2]]))
    strict = cli("import", source, "--into", archive, "--strict")
    assert strict.status == 2
    assert not archive.exists()
    outcome = cli("import", source, "--into", archive)
    assert outcome.out == f"Added 2 records to {archive}.\n"
    for err in (strict.err, outcome.err):
        assert err.startswith(f"{source}:5: ")
        assert "2 records read, 1 skipped" in err.splitlines()[-1]
    with pytest.warns(DealprintsWarning, match="a.pbn:5: "):
        assert import_deals(source, into=archive).skipped == 1


def test_no_other_command_writes_into_an_archive(cli, archive):
    shutil.copytree(VERSION_1 / "archive", archive)
    before = snapshot(archive)
    assert cli("find", "s.hcp > 0", archive, "-o", archive / "found.parquet").status == 2
    assert snapshot(archive) == before
