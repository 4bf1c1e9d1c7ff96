"""What differs between Linux, macOS and Windows. Every test here runs on each of them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dealprints
from dealprints.archives import jobs, workers
from dealprints.archives.folder import MARKER, transaction
from dealprints.plumbing.locks import folder_lock
from tests.archives.making import deals, pbn, saved

DEALS = deals(60)
COMMAND = [sys.executable, "-m", "dealprints"]
HOLDER = """
import sys
from dealprints.plumbing.locks import folder_lock
with folder_lock(sys.argv[1]):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_lock_stops_a_build_and_ends_with_its_process(cli, tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        refused = cli("build", "--ranks", 2, "--out", tmp_path)
        assert refused.status == 1 and "another build is writing" in refused.err
        holder.kill()
    with folder_lock(tmp_path):
        pass
    assert os.listdir(tmp_path) == []


def test_a_build_replaces_another_and_is_fetched_and_queried(cli, tmp_path):
    out, copy = tmp_path / "é [1]", tmp_path / "copy"
    for ranks in (3, 2):
        assert cli("build", "--ranks", ranks, "--out", out, "--force").status == 0
    assert cli("fetch", out, "--out", copy).status == 0
    for folder in (out, copy):
        assert "checks passed" in cli("verify", "--out", folder).out
        total = dealprints.sql("SELECT sum(combinations) FROM specific_dealprints", out=folder).item()
        assert total == 28 * 15 * 6  # eight cards, two to each hand
    assert b"\r" not in (out / "SHA256SUMS").read_bytes() + (out / "manifest.json").read_bytes()


def test_wildcards_are_expanded_where_no_shell_has(cli, tmp_path):
    folder = tmp_path / "[2024] é"
    saved(folder / "b.pbn", pbn(DEALS[20:40]).replace("\n", "\r\n"))
    saved(folder / "a.pbn", pbn(DEALS[:20]))
    saved(folder / "c.txt", pbn(DEALS[40:]))
    assert dealprints.find("s.hcp >= 0", folder / "*.pbn")["deal"].to_list() == DEALS[:40]
    missing = cli("find", "s.hcp >= 0", folder / "*.lin")
    assert missing.status == 2 and "*.lin" in missing.err
    overwriting = cli("find", "s.hcp >= 20", folder / "?.pbn", "-o", folder / "a.pbn")
    assert overwriting.status == 2 and "is also an input" in overwriting.err


def test_imports_side_by_side_store_each_record_once_and_leave_nothing_else(tmp_path):
    archive = tmp_path / "archive é"
    files = [saved(tmp_path / f"{n}.pbn", pbn(DEALS[n : n + 30], first=n + 1)) for n in (0, 10, 20, 30)]
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda file: dealprints.import_deals(file, into=archive).added, files)) == 60
    assert sorted(dealprints.find("s.hcp >= 0", archive)["deal"]) == sorted(DEALS)
    assert set(archive.iterdir()) == {
        archive / MARKER,
        *archive.glob("*.parquet"),
        *archive.glob("_*.sightings"),
    }


def test_an_import_clears_abandoned_drafts_alone_and_a_failed_one_leaves_no_folder(cli, tmp_path):
    archive = tmp_path / "archive"
    assert cli("import", saved(tmp_path / "letter", "Dear partner,"), "--into", archive).status == 2
    assert not archive.exists()
    with transaction(archive) as held:
        abandoned = saved(archive / ".import-0.tmp", "x")
        dealprints.import_deals(saved(tmp_path / "a.pbn", pbn(DEALS)), into=archive)
        assert held.scratch("").exists() and not abandoned.exists()


def test_a_worker_process_reads_as_this_one_does(tmp_path, monkeypatch):
    answers, result_of = [], workers.result_of
    monkeypatch.setattr(workers, "result_of", lambda future: answers.append(1) or result_of(future))
    monkeypatch.setattr(workers, "_workers_for", lambda size: 1)
    monkeypatch.setattr(jobs, "_JOB_BYTES", 1000)
    for start in range(0, 60, 10):
        saved(tmp_path / f"{start}.pbn", pbn(DEALS[start : start + 10]))
    assert dealprints.find("s.hcp >= 0", tmp_path)["deal"].to_list() == DEALS
    assert answers


def test_redirected_output_is_utf_8_with_lf_line_ends(tmp_path):
    source = saved(tmp_path / "a.pbn", pbn(DEALS[:1], site="♠é"))
    done = subprocess.run([*COMMAND, "find", "s.hcp >= 0", source, "--by", "site"], capture_output=True)
    assert "♠é".encode() in done.stdout and b"\r" not in done.stdout + done.stderr
    done = subprocess.run([*COMMAND, "sql", "--help"], capture_output=True, check=True)
    assert b"\r" not in done.stdout
    done = subprocess.run([*COMMAND, "show", "♠é"], capture_output=True)
    assert done.returncode == 2 and "♠é".encode() in done.stderr


def test_a_closed_pipe_ends_quietly():
    command = [*COMMAND, "deal", "-n", "100000", "--seed", "1", "--format", "oneline"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 0
