"""Imports that are killed, run out of disk, or run side by side."""

import errno
import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

from dealprints import DealprintsError, find, import_deals
from dealprints.archives.folder import MARKER
from tests.archives.making import deals, pbn, saved

DEALS = deals(300)

WRITERS = tuple(f"{os.sep}{name}.py" for name in ("folder", "importer", "files"))

# Kills itself just before or after one kind of call to the system.
DYING = """
import os, signal, sys
import dealprints
name, when = sys.argv[1:3]
real = getattr(os, name)
def dying(*arguments):
    if when == "after":
        real(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(os, name, dying)
dealprints.import_deals(sys.argv[3], into=sys.argv[4])
"""


@pytest.fixture
def old(tmp_path):
    return saved(tmp_path / "old.pbn", pbn(DEALS[:100]))


@pytest.fixture
def grown(tmp_path):
    return saved(tmp_path / "grown.pbn", pbn(DEALS))


def held(archive):
    """The deals that any reader of `*.parquet` sees."""
    return sorted(deal for path in archive.glob("*.parquet") for deal in pl.read_parquet(path)["deal"])


def assert_recovers(archive, grown):
    import_deals(grown, into=archive)
    assert held(archive) == sorted(DEALS)
    assert not list(archive.glob(".import*"))


def states_during_import(tmp_path, archive, source):
    """Before each line of the modules that write, a copy of the archive is what a kill there would leave."""
    states = {}

    def contents(folder):
        for entry in list(os.scandir(folder)):
            yield entry.path, entry.is_file() and entry.stat().st_size > 0
            if entry.is_dir():
                yield from contents(entry)

    def watch(frame, event, argument):
        if not frame.f_code.co_filename.endswith(WRITERS):
            return None
        if archive.exists():
            state = frozenset(contents(archive))
            if state not in states:
                states[state] = shutil.copytree(archive, tmp_path / f"killed{len(states)}")
        return watch

    tracer = sys.gettrace()
    sys.settrace(watch)
    try:
        import_deals(source, into=archive)
    finally:
        sys.settrace(tracer)
    assert len(states) >= 6
    return list(states.values())


@pytest.mark.parametrize("before", [0, 100])
def test_a_kill_at_any_line_leaves_the_import_whole_or_absent(tmp_path, old, grown, before):
    archive = tmp_path / "archive"
    if before:
        import_deals(old, into=archive)
    states = states_during_import(tmp_path, archive, grown)
    assert {len(held(killed)) for killed in states} == {before, len(DEALS)}
    for killed in states[::2]:
        assert_recovers(killed, grown)


def test_a_kill_at_any_line_leaves_a_migration_whole_or_absent(tmp_path):
    def seen(archive):
        return tuple(find("", archive).select("file", "line", "declarer").rows())

    made = Path(__file__).parent / "version1_annotated"
    archive = shutil.copytree(made / "archive", tmp_path / "archive")
    before = seen(archive)
    states = states_during_import(tmp_path, archive, made / "undo.lin")
    after = seen(archive)
    assert {seen(killed) for killed in states} == {before, after} and before != after
    for killed in states[::3]:
        import_deals(made / "undo.lin", into=killed)
        assert seen(killed) == after
        assert not [path for path in killed.iterdir() if path.is_dir()]


@pytest.mark.parametrize(("call", "when", "count"), [("fsync", "before", 100), ("rename", "after", 300)])
def test_a_killed_process_leaves_no_lock_and_its_draft_is_cleared(tmp_path, old, grown, call, when, count):
    archive = tmp_path / "archive"
    import_deals(old, into=archive)
    process = subprocess.run([sys.executable, "-c", DYING, call, when, grown, archive])
    assert process.returncode == -signal.SIGKILL
    assert held(archive) == sorted(DEALS[:count])
    assert_recovers(archive, grown)


def test_a_disk_that_fills_at_any_size_stores_nothing(tmp_path, old, grown):
    archive = tmp_path / "archive"
    import_deals(old, into=archive)
    names = sorted(os.listdir(archive))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in itertools.count(0, 4000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            import_deals(grown, into=archive)
            break
        except DealprintsError as error:
            message = str(error)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "Nothing was stored" in message
        assert sorted(os.listdir(archive)) == names
    assert room > 20_000
    assert held(archive) == sorted(DEALS)


@pytest.mark.parametrize("call", ["fsync", "rename"])
def test_a_disk_that_is_found_full_only_at_the_commit(cli, tmp_path, old, grown, monkeypatch, call):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    archive = tmp_path / "archive"
    import_deals(old, into=archive)
    monkeypatch.setattr(os, call, full)
    outcome = cli("import", grown, "--into", archive)
    assert outcome.status == 1
    assert "No space left" in outcome.err
    assert sorted(os.listdir(archive)) == [next(archive.glob("*.parquet")).name, MARKER]


def test_overlapping_imports_side_by_side_store_each_record_once(tmp_path):
    files = [saved(tmp_path / f"{n}.pbn", pbn(DEALS[n : n + 150], first=n + 1)) for n in (0, 50, 100, 150)]
    for attempt in range(5):
        archive = tmp_path / f"archive{attempt}"
        with ThreadPoolExecutor(4) as pool:
            imports = [pool.submit(import_deals, file, into=archive) for file in files]
        assert sum(each.result().added for each in imports) == len(DEALS)
        assert held(archive) == sorted(DEALS)


def test_an_import_that_waits_for_input_holds_nobody_up_and_doubles_nothing(tmp_path, old, grown):
    archive = tmp_path / "archive"
    command = [sys.executable, "-m", "dealprints", "import", "-", "--into", archive]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as waiting:
        waiting.stdin.write(b"\n" * (1 << 17))  # more than a pipe holds, so the import has begun
        waiting.stdin.flush()
        assert import_deals(old, into=archive).added == 100
        assert len(list(archive.glob(".import*.tmp"))) == 1
        out, _ = waiting.communicate(grown.read_bytes())
    assert out.startswith(b"Added 200 records")
    assert held(archive) == sorted(DEALS)
