"""No command replaces a file that it read, or leaves half of one behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.archives.making import deals, pbn, saved

PROGRAM = [sys.executable, "-m", "dealprints"]


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club").mkdir()
    for day in ("monday", "tuesday"):
        saved(tmp_path / "club" / f"{day}.pbn", pbn(deals(5)))
    saved(tmp_path / "page.html", pbn(deals(5)))
    os.symlink("club/monday.pbn", "link.pbn")
    (tmp_path / "base.txt").write_text("s.hcp >= 12;")
    (tmp_path / "top.filter").write_text('use "base.txt"; s.balanced;')
    (tmp_path / "included.txt").write_text("condition hcp(south) >= 12\n")
    (tmp_path / "top.dlr").write_text('#include "included.txt"\n')
    (tmp_path / "mine.txt").write_text('opening = [{ call = "1NT", when = "hcp >= 12" }]')
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "find s.hcp>=0 club -o club/monday.pbn",
        "find s.hcp>=0 club --limit 1 -o club/tuesday.pbn",
        "find s.hcp>=0 club -o link.pbn",
        "find s.hcp>=0 club -o new.pbn -o club/monday.pbn",
        "find top.filter club --format pbn -o base.txt",
        "similar 4432-3334-4333-2344 club -o club/monday.pbn",
        "audit club page.html -o page.html",
        "solve club/monday.pbn -o link.pbn",
        "deal top.filter --format pbn -o base.txt",
        "deal top.dlr --format pbn -o included.txt",
        "deal --mix base.txt --mix stayman --format pbn -o base.txt",
        "deal s.opening=1NT --system mine.txt --format pbn -o mine.txt",
        "odds top.filter --format csv -o base.txt",
        "relay plan --ask 2C --hands base.txt -o base.txt",
    ],
)
def test_an_input_is_refused_as_the_output(command, club, cli):
    before, outcome = contents(club), cli(*command.split())
    assert (outcome.status, "also an input" in outcome.err) == (2, True), outcome.err
    assert contents(club) == before


def test_standard_input_is_an_input(club):
    before = contents(club)
    with open("club/monday.pbn", "rb") as source:
        done = subprocess.run([*PROGRAM, "find", "s.hcp >= 17", "-", "-o", "link.pbn"], stdin=source)
    assert done.returncode == 2 and contents(club) == before


def test_what_one_command_read_the_next_may_replace(club, cli):
    assert cli("find", "s.hcp >= 0", "link.pbn", "--count").status == 0
    assert cli("deal", "-o", "link.pbn").status == 0


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_old_file_and_no_other(sent, tmp_path):
    (tmp_path / "boards.pbn").write_text("old")
    command = [*PROGRAM, "deal", "-n", "1000000000", "-o", "boards.pbn"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL)
    ) as process:
        while len(os.listdir(tmp_path)) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(sent)
    assert process.returncode == 128 + sent
    assert contents(tmp_path) == {tmp_path / "boards.pbn": b"old"}
