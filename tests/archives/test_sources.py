import io
import os
import random
import subprocess
import sys
import zipfile
from itertools import chain

import polars as pl
import pytest

import dealprints
from dealprints import DealprintsError, DealprintsWarning, InputError
from dealprints.archives import documents, jobs, workers
from dealprints.archives.sources import Reading
from dealprints.formats import lines
from tests.archives.making import deals, game, pbn, saved
from tests.formats.making import MD, read_records

DEALS = deals(60)
ANY = "s.hcp >= 0"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as folder:
        for name, data in members:
            folder.writestr(name, data)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content, row_group_size=4)
    return content.getvalue()


def read(*sources):
    return dealprints.find(ANY, *sources)


@pytest.fixture
def mixed(tmp_path):
    """A folder with every kind of source, whose deals come in the order of `DEALS`."""
    folder = tmp_path / "club"
    saved(folder / "a", pbn(DEALS[:10]))
    saved(folder / "b" / "inner.txt", pbn(DEALS[10:20]))
    inner = zipped([("y.pbn", pbn(DEALS[25:30])), ("z.parquet", parquet(deal=DEALS[30:40]))])
    saved(folder / "c.dat", zipped([("x.pbn", pbn(DEALS[20:25])), ("in.zip", inner), ("readme", "hello")]))
    saved(folder / "d.parquet", parquet(deal=DEALS[40:50]))
    dealprints.import_deals(saved(tmp_path / "e.pbn", pbn(DEALS[50:])), into=folder / "e")
    saved(folder / "photo.jpg", bytes(range(256)))
    saved(folder / "scores.parquet", parquet(score=[1]))
    saved(folder / "empty", "")
    os.mkfifo(folder / "pipe")
    return folder


def test_a_folder_is_read_by_content_and_other_files_are_counted(cli, mixed):
    outcome = cli("find", ANY, mixed, "--format", "json")
    assert [row["deal"] for row in outcome.rows] == DEALS
    assert outcome.rows[25]["file"] == f"{mixed}/c.dat/in.zip/y.pbn"
    assert outcome.err == "60 records read, 0 skipped, 5 other files passed over; 60 found\n"


@pytest.fixture
def small_jobs(monkeypatch):
    """Files are cut into many parts. Returns a way to set the number of workers."""
    monkeypatch.setattr(jobs, "_JOB_BYTES", 20_000)
    monkeypatch.setattr(jobs, "SMALL_FILE_BYTES", 500)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 20_000)
    return lambda count: monkeypatch.setattr(workers, "_workers_for", lambda size: count)


def inheriting(count):
    """PBN whose records rest on text far above them, with a comment that spans parts; then LIN."""
    rng, games = random.Random(2), []
    for board, deal in enumerate(deals(count), 1):
        site = f"hall {board}" if board % 700 == 1 else "#"
        games += [game(deal, board=board, site=site, contract="1S"), '[Contract "2S"]\n\n'][
            : rng.randint(1, 2)
        ]
    games[len(games) // 2] += "{" + "remark\n\n" * 6000 + "}\n\n"
    games[900] += '%HRTitleEvent "late"\n' + game("N:AK.. .. .. ..")
    return "".join(games) + "vg|Cup,,I,1,1,,0,,0|\n" + f"qx|o1|md|1{MD}|\n" * 1500


def test_workers_and_parts_give_the_same_records_in_the_same_order(mixed, small_jobs, monkeypatch):
    content = inheriting(2000).encode()
    saved(mixed / "large", content)
    with pytest.warns(DealprintsWarning, match="large:"):
        small_jobs(1)
        shared = read(mixed)
    with pytest.warns(DealprintsWarning, match="large:"):
        small_jobs(0)
        assert read(mixed).equals(shared)
    whole = pl.concat(batch.records for batch in read_records(io.BytesIO(content), f"{mixed}/large"))
    assert shared.slice(len(DEALS)).equals(whole.drop("raw"))


def test_most_parts_are_read_once_and_a_wrong_guess_is_read_again(tmp_path, small_jobs, monkeypatch):
    text = "".join(game(deal, board=n, site="##early" * (n == 1500)) for n, deal in enumerate(deals(4000), 1))
    document = documents.Document("a", saved(tmp_path / "a", text), "a")
    waiting, frames, readings = [], [], []
    read_with = jobs.TextSlice.read_with
    monkeypatch.setattr(jobs.TextSlice, "read_with", lambda *given: readings.append(1) or read_with(*given))
    for parts, job in enumerate(chain(jobs.jobs_of([document]), [None] * 3), -2):  # noqa: B007
        if job:
            waiting.append((job, job.work.read_ahead()))
        if waiting and (not job or len(waiting) > 3):
            job, ahead = waiting.pop(0)
            frames += [each.chunk.records(["site"]) for each in job.finish(ahead) if each.chunk]
    assert pl.concat(frames)["site"].to_list() == [None] * 1499 + ["early"] * 2501
    assert parts < len(readings) <= parts + 3


def test_workers_do_not_run_the_users_script_again(tmp_path):
    saved(tmp_path / "a.pbn", pbn(DEALS))
    saved(tmp_path / "multiprocessing.py", "print('imported from the folder')")
    script = """import dealprints, dealprints.archives.workers as workers
workers._workers_for = lambda size: 1
print(len(dealprints.find("", "a.pbn")))"""
    command = [sys.executable, saved(tmp_path / "scripts" / "mine.py", script)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("60\n", "")


def test_a_worker_that_dies_is_an_error(mixed, small_jobs, monkeypatch):
    small_jobs(2)
    monkeypatch.setattr(workers, "_start_worker", sys.exit)
    with pytest.raises(DealprintsError, match="stopped"):
        read(mixed)


def test_a_file_that_seems_to_hold_deals_is_named_and_fails_a_strict_import(cli, tmp_path):
    folder, archive = tmp_path / "club", tmp_path / "archive"
    saved(folder / "good.pbn", pbn(DEALS))
    saved(folder / "letter", "Dear partner,")
    assert "letter" not in cli("import", folder, "--into", archive, "--strict").err
    verbose = cli("import", folder, "--into", archive, "--strict", "--verbose")
    assert (verbose.status, "letter" in verbose.err) == (0, True)
    saved(folder / "seatless", "\n".join(deal[2:] for deal in DEALS))
    plain = cli("import", folder, "--into", archive)
    assert (plain.status, "seatless seems to hold deals" in plain.err) == (0, True)
    assert plain.err.endswith("60 records read, 0 skipped, 1 file unreadable, 1 other file passed over\n")
    assert cli("import", folder, "--into", archive, "--strict").status == 2


def test_many_problems_of_one_kind_are_summed_up_but_no_file_goes_unnamed(cli, tmp_path):
    saved(tmp_path / "a", pbn(DEALS, date="soon") + game("N:AK.. .. .. ..") * 150)
    saved(tmp_path / "b", game("N:AK.. .. .. .."))
    said = cli("find", ANY, tmp_path, "--count").err
    assert said.count("is not a date") == 6
    assert all(
        words in said for words in ("warning: 55 more in 1 file", "50 more skipped in 1 file", "/b:1:")
    )
    assert said.endswith("60 records read, 151 skipped, 60 bad fields left empty; 60 found\n")
    assert len(cli("find", ANY, tmp_path, "--count", "--verbose").err.splitlines()) == 60 + 151 + 1


def test_a_file_with_two_names_is_read_once(tmp_path):
    path = saved(tmp_path / "a.pbn", pbn(DEALS))
    (tmp_path / "link").symlink_to(path)
    assert len(read(path, path, tmp_path)) == len(DEALS)


def test_loops_and_unreadable_files_are_reported_and_the_rest_is_read(cli, tmp_path):
    folder = tmp_path / "club"
    saved(folder / "z" / "good.pbn", pbn(DEALS))
    (folder / "z" / "again").symlink_to(folder)
    (folder / "self").symlink_to(folder / "self")
    (folder / "gone").symlink_to(folder / "nowhere")
    saved(folder / "cut.zip", zipped([("a.pbn", pbn(DEALS))])[:300])
    saved(folder / "cut.parquet", parquet(deal=DEALS)[:300])
    outcome = cli("find", ANY, folder, "--count")
    assert (outcome.status, outcome.out) == (0, "60\n")
    for name in ("again", "self", "gone", "cut.zip", "cut.parquet"):
        assert f"/{name}" in outcome.err
    assert "5 files unreadable" in outcome.err
    assert cli("import", folder, "--into", tmp_path / "archive", "--strict").status == 2


def test_a_damaged_member_of_a_zip_costs_only_itself(tmp_path):
    content = bytearray(zipped([("a.pbn", pbn(DEALS[:30])), ("b.pbn", pbn(DEALS[30:]))]))
    content[200] ^= 0xFF
    with pytest.warns(DealprintsWarning, match="cannot read .*a.pbn"):
        assert read(saved(tmp_path / "a.zip", bytes(content)))["deal"].to_list() == DEALS[30:]


@pytest.mark.parametrize(
    "content",
    [b"", b"Dear partner,\n", zipped([("a", "b")]), parquet(x=[1])],
)
def test_a_named_file_with_no_deal_is_an_error_and_nothing_is_stored(cli, tmp_path, content):
    good, bad = saved(tmp_path / "good.pbn", pbn(DEALS)), saved(tmp_path / "letter", content)
    outcome = cli("import", good, bad, "--into", tmp_path / "archive")
    assert outcome.status == 2
    assert "letter" in outcome.err.splitlines()[-1]
    assert not (tmp_path / "archive").exists()


@pytest.mark.parametrize("sources", [(), ("no-such-file",), (7,), ("a\0b",), (pl.DataFrame({"x": [1]}),)])
def test_what_is_no_source_is_an_input_error(sources):
    with pytest.raises(InputError):
        Reading(sources)


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("MAX_ZIP_BYTES", 1000, "unpacked"), ("MAX_ZIP_ENTRIES", 2, "entries"), ("MAX_ZIP_DEPTH", 1, "within")],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, words):
    path = saved(tmp_path / "a.zip", zipped([("in.zip", zipped([("a", pbn(DEALS)), ("b", "")]))]))
    assert len(read(path)) == len(DEALS)
    monkeypatch.setattr(documents, limit, value)
    with pytest.raises(InputError, match=words):
        read(path)


def test_a_large_member_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_SMALL_MEMBER_BYTES", 10)
    path = saved(tmp_path / "a.zip", zipped([("a", pbn(DEALS[:9])), ("b", parquet(deal=DEALS[9:]))]))
    assert read(path)["deal"].to_list() == DEALS


@pytest.mark.parametrize("content", [pbn(DEALS).encode(), zipped([("a", pbn(DEALS))]), parquet(deal=DEALS)])
def test_standard_input_may_be_text_a_zip_or_parquet(content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert read("-")["deal"].to_list() == DEALS


def test_a_named_pipe_is_read():
    with subprocess.Popen(["printf", "%s", pbn(DEALS)], stdout=subprocess.PIPE) as writer:
        assert read(f"/dev/fd/{writer.stdout.fileno()}")["deal"].to_list() == DEALS


def test_a_file_name_that_is_not_utf8_can_be_stored(tmp_path):
    saved(tmp_path / "club" / os.fsdecode(b"caf\xe9.pbn"), pbn(DEALS[:30]))
    saved(tmp_path / "club" / os.fsdecode(b"caf\xe9.parquet"), parquet(deal=DEALS[30:]))
    archive = tmp_path / os.fsdecode(b"archiv\xe9")
    assert [dealprints.import_deals(tmp_path / "club", into=archive).added for _ in range(2)] == [
        len(DEALS),
        0,
    ]


def test_foreign_parquet_is_checked_row_by_row(tmp_path):
    from_west = "W:" + " ".join(DEALS[2][2:].split()[seat] for seat in (3, 0, 1, 2))
    content = parquet(
        deal=[DEALS[0], "N:AK", from_west, None, DEALS[4]],
        dealer=["N", "E", '"]', "W", "S"],
        auction=[["1NT"], None, ["8NT"], None, ["Pass"]],
        generic=["wrong"] * 5,
    )
    with pytest.warns(DealprintsWarning) as caught:
        found = read(saved(tmp_path / "a.parquet", content))
    assert found.select("line", "deal", "dealer", "auction").rows() == [
        (1, DEALS[0], "N", ["1NT"]),
        (3, DEALS[2], None, None),
        (5, DEALS[4], "S", ["Pass"]),
    ]
    assert found["generic"][0] == str(dealprints.Deal.parse(DEALS[0]).dealprint.generic)
    said = "\n".join(str(warning.message) for warning in caught)
    assert all(words in said for words in ("a.parquet:2", "a.parquet:4", "`dealer`", "`auction`"))


def test_a_named_file_of_bad_records_is_an_error_only_by_itself(cli, tmp_path):
    good, bad = saved(tmp_path / "good.pbn", pbn(DEALS)), saved(tmp_path / "bad", game("N:AK.. .. .. .."))
    assert cli("find", ANY, bad).status == 2
    assert cli("find", ANY, bad, good, "--count").out == "60\n"


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
@pytest.mark.parametrize("kind", ["zip", "parquet"])
def test_a_damaged_container_gives_records_or_a_clear_error(tmp_path, kind):
    whole = (
        zipped([("a", zipped([("b", pbn(DEALS[:2]))]))])
        if kind == "zip"
        else parquet(deal=DEALS[:2], board=[1, 2])
    )
    rng, refused = random.Random(1), 0
    for _ in range(150):
        content = bytearray(whole)
        content[rng.randrange(4, len(whole))] = rng.randrange(256)
        try:
            assert len(read(saved(tmp_path / "damaged", bytes(content)))) > 0
        except InputError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 10


def test_a_warning_points_at_the_callers_line(tmp_path):
    with pytest.warns(DealprintsWarning) as caught:
        read(saved(tmp_path / "a.pbn", pbn([DEALS[0], "N:AK"])))
    assert [warning.filename for warning in caught] == [__file__]


def test_the_columns_of_another_librarys_frame_are_not_taken_for_paths():
    class Frame(dict):
        columns = ("deal",)

    with pytest.raises(InputError, match="a path or a polars frame"):
        read(Frame(deal=DEALS))


def test_no_records_can_be_solved(tmp_path):
    assert dealprints.solve(tmp_path).select("deal", "par").is_empty()


def test_a_frame_is_a_source_and_so_is_what_deal_returns():
    assert read(dealprints.deal(n=3, seed=1))["board"].to_list() == [1, 2, 3]
    assert read(pl.DataFrame({"deal": DEALS}))["deal"].to_list() == DEALS


def zrd(deal):
    owners = {
        13 * suit + "AKQJT98765432".index(rank): (seat + 1) % 4
        for seat, hand in enumerate(deal[2:].split())
        for suit, ranks in enumerate(hand.split("."))
        for rank in ranks
    }
    return sum(owner << 2 * card for card, owner in owners.items()).to_bytes(13, "little") + b"\x76" * 10


def test_solved_deals_in_a_zrd_are_read_a_block_at_a_time(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_ZRD_BYTES_AT_ONCE", 23 * 7)
    content = b"".join(map(zrd, DEALS))
    assert read(saved(tmp_path / "library", content))["deal"].to_list() == DEALS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert read("-")["line"].to_list() == list(range(1, 61))
    outcome = cli(
        "find", ANY, saved(tmp_path / "torn", content[:230] + bytes(23) + content[253:-5]), "--count"
    )
    assert outcome.out == "58\n" and "torn:11: " in outcome.err and "torn:60: " in outcome.err


@pytest.mark.parametrize(
    "ending", ["pbn", "lin", "oneline", "csv", "json", "parquet", "bri", "dge", "dup", "dlm"]
)
def test_an_output_with_no_records_can_be_read_back(cli, tmp_path, ending):
    source, none = saved(tmp_path / "a.pbn", pbn(DEALS)), tmp_path / "out" / f"none.{ending}"
    none.parent.mkdir()
    assert cli("find", "s.hcp > 36", source, "-o", none).status == 0
    for each in (none, none.parent):
        outcome = cli("find", ANY, each, "--count")
        assert (outcome.out, outcome.err) == ("0\n", "0 records read, 0 skipped; 0 found\n")


@pytest.mark.parametrize("ending", ["pbn", "lin", "csv", "json", "parquet"])
def test_the_topic_and_the_seat_that_passed_are_read_back(cli, tmp_path, ending):
    source = saved(tmp_path / "a.pbn", pbn(DEALS, topic="Stayman"))
    cli("find", "s.hcp >= 15", source, "--rotate", "-o", tmp_path / f"out.{ending}")
    wanted = dealprints.find("s.hcp >= 15", source, rotate=True).select("topic", "south_seat")
    assert wanted["south_seat"].n_unique() == 4 and set(wanted["topic"]) == {"Stayman"}
    assert read(tmp_path / f"out.{ending}").select("topic", "south_seat").equals(wanted)


def test_no_source_is_replaced_however_it_was_reached(cli, tmp_path, monkeypatch):
    path = saved(tmp_path / "club" / "z.pbn", pbn(DEALS))
    saved(tmp_path / "club" / "a.pbn", pbn(DEALS))
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        for source in (path, path.parent, "-"):
            outcome = cli("find", ANY, source, "--limit", 1, "-o", path)
            assert outcome.status == 2 and "also an input" in outcome.err
    assert path.read_text() == pbn(DEALS)
