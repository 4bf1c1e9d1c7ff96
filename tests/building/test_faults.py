"""Builds that are stopped. Each leaves whole tables only, and the next one ends as an unbroken one would."""

import errno
import os
import resource
import shutil
import signal
import subprocess
from itertools import count

import pytest

from dealprints import DealprintsError, build
from dealprints.dataset import store
from tests.building.helpers import BOTH, STALLING_BUILD, contents, globbed, listed, run_build
from tests.servers import running, wait_until

TABLES = (*BOTH, "shapes")
CHANGES = ("replace", "rename", "link", "unlink", "rmdir", "mkdir", "fsync")


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """Folders with three chunks and with one."""
    folders = {ranks: tmp_path_factory.mktemp(f"deck{ranks}") for ranks in (7, 3)}
    for ranks, folder in folders.items():
        build(TABLES, out=folder, ranks=ranks)
    return folders


def before_each_change(monkeypatch, action):
    """Calls `action` before each change that the build makes to the disk."""
    busy = []

    def watched(function):
        def call(*arguments, **options):
            if not busy:
                busy.append(True)
                try:
                    action()
                finally:
                    busy.clear()
            return function(*arguments, **options)

        return call

    for name in CHANGES:
        monkeypatch.setattr(os, name, watched(getattr(os, name)))


def assert_whole(out, old, new, may_be_absent=()):
    """`old` and `new` are what `listed` gives before and after the build."""
    if old or (out / "manifest.json").exists():
        assert listed(out) in (old, new)
    seen = globbed(out)
    assert set(old) - set(may_be_absent) <= set(seen)
    assert all(files in (old.get(name), new[name]) for name, files in seen.items())


@pytest.mark.parametrize(("before", "after", "exchange"), [(None, 7, True), (7, 3, True), (7, 3, False)])
def test_a_kill_before_any_change_to_the_disk(decks, tmp_path, monkeypatch, before, after, exchange):
    """A kill leaves the disk just as it is, so a copy of the folder at each moment stands for one."""
    out, moments = tmp_path / "out", {}
    shutil.copytree(decks[before], out) if before else out.mkdir()
    (out / "specific_dealprints").mkdir(exist_ok=True)
    (out / "specific_dealprints/mine.txt").write_text("mine")
    if not exchange:
        monkeypatch.setattr(store, "_exchange", lambda *_: False)

    def keep_a_copy():
        state = frozenset((path, path.is_file() and path.stat().st_ino) for path in out.rglob("*"))
        if state not in moments:
            moments[state] = shutil.copytree(out, tmp_path / str(len(moments)), copy_function=os.link)

    with monkeypatch.context() as patch:
        before_each_change(patch, keep_a_copy)
        build(TABLES, out=out, ranks=after, force=True, workers=1)
    old, new, finished = listed(decks[before]) if before else {}, listed(decks[after]), contents(out)
    assert finished.items() > contents(decks[after]).items()
    assert len(moments) > 40
    for moment in moments.values():
        assert_whole(moment, old, new, may_be_absent=() if exchange else BOTH[:1])
        build(TABLES, out=moment, ranks=after, force=bool(before))
        assert contents(moment) == finished


def test_a_full_disk_at_each_write(decks, tmp_path, monkeypatch):
    old, new, fsync = listed(decks[7]), listed(decks[3]), os.fsync
    for room in count():
        out, writes = shutil.copytree(decks[7], tmp_path / str(room), copy_function=os.link), count()

        def filling(file, room=room, writes=writes):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(file)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            try:
                build(TABLES, out=out, ranks=3, force=True, workers=1)
                break
            except DealprintsError as error:
                assert "No space left on device" in str(error)
        assert_whole(out, old, new)
        build(TABLES, out=out, ranks=3, force=True)
        assert contents(out) == contents(decks[3])
    assert room > 10


def test_a_real_limit_on_file_size(decks, tmp_path):
    out = shutil.copytree(decks[3], tmp_path / "out")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    done = run_build(*BOTH, "--out", out, "--ranks", 7, "--force", preexec_fn=limit)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert listed(out) == globbed(out) == listed(decks[3])


def finished_chunks(out):
    return sorted(out.glob(".staging/specific*/*/*.receipt"))


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_real_signal_and_resuming(decks, unbroken, tmp_path, stop, status):
    out = shutil.copytree(decks[3], tmp_path / "out")
    command = [*STALLING_BUILD, *BOTH, "--out", out, "--ranks", 9, "--workers", 1, "--force"]

    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with running(command, stderr=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        wait_until(lambda: len(finished_chunks(out)) >= 2, "two chunks")
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert listed(out) == globbed(out) == listed(decks[3])

    kept, spoiled, *_ = (receipt.with_suffix(".staged") for receipt in finished_chunks(out))
    written = kept.stat().st_mtime_ns
    spoiled.write_bytes(b"cut short")
    build(BOTH, out=out, ranks=9, force=True)
    assert contents(out) == unbroken
    assert (out / "specific_dealprints" / kept.stem).stat().st_mtime_ns == written


def test_a_disk_without_hard_links_or_locks(decks, tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))

    monkeypatch.setattr(os, "link", unsupported)
    monkeypatch.setattr("fcntl.flock", unsupported)
    build(TABLES, out=tmp_path, ranks=3)
    assert contents(tmp_path) == contents(decks[3])
