"""Object stores and clusters, with real servers on loopback."""

import os
import socket
import sys
import uuid
from functools import partial

import pytest

from dealprints import DealprintsError, InputError, build, verify
from dealprints.dataset import location, lock
from dealprints.dataset.builder import runners
from dealprints.dataset.location import open_location
from dealprints.dataset.store import Store
from tests.building.helpers import BOTH, STALLING_BUILD, TEN, contents, listed, reasons
from tests.servers import (
    LOOPBACK,
    S3_KEY,
    S3_SECRET,
    dask_cluster,
    running,
    s3_url,  # noqa: F401
    use_s3_endpoint,
    wait_until,
)
from tests.web import serving_ftp, upload

# ruff: noqa: F811


@pytest.fixture
def closed_port():
    """Ours, so that no other server can take it, but nothing listens."""
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        yield held.getsockname()[1]


def test_s3_gets_the_same_bytes_and_rebuilds_only_damage(s3_url, built_deck):
    build(TEN, out=s3_url, ranks=4)
    place = open_location(s3_url)
    place.fs.pipe_file(place.path("fits.parquet"), place.read_bytes("fits.parquet")[:-10])
    assert reasons(build(TEN, out=s3_url, ranks=4)) == {"fits": "fits.parquet is damaged"}
    assert contents(s3_url) == contents(built_deck(4))


def test_an_unlisted_table_on_s3_is_known_by_its_footer(s3_url, out):
    (out / "manifest.json").unlink()
    upload(out, s3_url)
    assert reasons(build("fits", out=s3_url, ranks=4))["fits"] == "not built yet"
    place = open_location(s3_url)
    place.fs.pipe_file(place.path("shapes.parquet"), b"my own")
    with pytest.raises(InputError, match=r"shapes\.parquet is in the way"):
        build("shapes", out=s3_url, ranks=4)


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_store_that_cannot_commit_is_refused_before_any_work(dry_run):
    with serving_ftp() as (url, commands), pytest.raises(InputError, match="cannot copy a file"):
        build("shapes", out=f"{url}/data", ranks=2, dry_run=dry_run)
    assert "USER" in commands and not {"MKD", "STOR"} & set(commands)


def test_on_an_object_store_the_manifest_is_always_whole(monkeypatch):
    url, fresh = (f"memory://{uuid.uuid4().hex}" for _ in range(2))
    build(BOTH, out=url, ranks=7)
    build(BOTH, out=fresh, ranks=3)
    either, seen = (listed(url), listed(fresh)), []

    def watched(change):
        def call(*arguments):
            change(*arguments)
            seen.append(either.index(listed(url)))

        return call

    for name in ("write", "place", "remove"):
        monkeypatch.setattr(Store, name, watched(getattr(Store, name)))
    build(BOTH, out=url, ranks=3, force=True, workers=1)
    assert seen == sorted(seen) and set(seen) == {0, 1}
    assert contents(url) == contents(fresh)


def test_a_live_lease_refuses_a_second_build(s3_url):
    with (
        lock.locked(open_location(s3_url)),
        pytest.raises(DealprintsError, match="another build is writing"),
    ):
        build("shapes", out=s3_url, ranks=2)
    assert not contents(s3_url)


def test_a_killed_builds_lease_expires_and_its_chunks_are_kept(s3_url, unbroken, monkeypatch, cli):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 1.0)
    place = open_location(s3_url)
    with running([*STALLING_BUILD, *BOTH, "--out", s3_url, "--ranks", 9, "--workers", 1]):
        wait_until(lambda: any(path.endswith(".receipt") for path in place.fs.find(place.root)), "a chunk")
    assert lock.LEASE in contents(s3_url)
    assert not any(path.endswith((".parquet", ".json")) for path in contents(s3_url))
    assert "Resumed" in cli("build", *BOTH, "--out", s3_url, "--ranks", 9).err
    assert contents(s3_url) == unbroken


def test_a_build_that_lost_its_lease_publishes_nothing(monkeypatch):
    url, write = f"memory://{uuid.uuid4().hex}", Store.write

    def overtaken(store, *arguments):
        write(store, lock.LEASE, b"another build")
        write(store, *arguments)

    monkeypatch.setattr(Store, "write", overtaken)
    with pytest.raises(DealprintsError, match="taken over"):
        build("shapes", out=url, ranks=2)
    assert "manifest.json" not in contents(url)
    assert lock.LEASE in contents(url)


def test_keys_in_a_url_are_used_and_never_shown(s3_url, cli, monkeypatch, built_deck):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    assert open_location(s3_url).fs.anon

    def with_secret(secret):
        return cli("build", *TEN, "--ranks", 4, "--out", s3_url.replace("//", f"//{S3_KEY}:{secret}@"))

    wrong, right = with_secret("wrong-secret"), with_secret(S3_SECRET)
    assert (wrong.status, right.status) == (1, 0), right.err
    assert "-secret" not in wrong.out + wrong.err + right.out + right.err
    assert contents(s3_url) == contents(built_deck(4))  # read without credentials, and holding none


def test_a_store_has_a_deadline_only_for_its_first_answer(monkeypatch):
    """One that is slow while the tables are made has not gone."""
    probes = []
    monkeypatch.setattr(location, "_check_answers", probes.append)
    build(TEN, out=f"memory://{uuid.uuid4().hex}", ranks=2)
    assert len(probes) == 1


def test_an_unreachable_store_is_named(cli, monkeypatch, closed_port):
    monkeypatch.setattr(location, "SECONDS_TO_ANSWER", 0.5)
    use_s3_endpoint(monkeypatch, f"http://{LOOPBACK}:{closed_port}")
    outcome = cli("build", "--out", "s3://key:hush@bucket/folder")
    assert outcome.status == 1
    assert f"cannot reach s3://bucket/folder at http://{LOOPBACK}:{closed_port}" in outcome.err
    assert "hush" not in outcome.err


def test_a_silent_server_is_given_up(monkeypatch):
    monkeypatch.setattr(location, "SECONDS_TO_ANSWER", 0.5)
    with (
        socket.create_server((LOOPBACK, 0)) as silent,
        pytest.raises(DealprintsError, match="does not answer"),
    ):
        verify(f"http://{LOOPBACK}:{silent.getsockname()[1]}/data")


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    for module in ("botocore.session", "distributed"):
        monkeypatch.setitem(sys.modules, module, None)
    use_s3_endpoint(monkeypatch, f"http://{LOOPBACK}:0")
    with pytest.raises(InputError, match="pip install s3fs"):
        build(out="s3://bucket/folder")
    with pytest.raises(InputError, match="pip install distributed"):
        build(out=tmp_path, ranks=2, scheduler=f"{LOOPBACK}:0")


def test_an_unreachable_scheduler_is_named(cli, tmp_path, closed_port, monkeypatch):
    monkeypatch.setattr(runners, "SECONDS_TO_ANSWER", 1.5)
    outcome = cli("build", "--ranks", 2, "--out", tmp_path, "--scheduler", f"tcp://{LOOPBACK}:{closed_port}")
    assert outcome.status == 1
    assert outcome.err == f"error: cannot reach the dask scheduler at tcp://{LOOPBACK}:{closed_port}\n"


def test_a_cluster(s3_url, unbroken, tmp_path, monkeypatch):
    """One story, since a cluster takes long to start: it ends with no workers."""
    from distributed import Client

    def die_once():
        from dealprints.dataset.encoders import specific

        def encode(*given, encode=specific.encode_chunk):
            try:
                os.mkdir(tmp_path / "died")
            except FileExistsError:
                return encode(*given)
            os._exit(1)

        specific.encode_chunk = encode

    monkeypatch.setattr(runners, "SECONDS_TO_ANSWER", 90)
    with dask_cluster(tmp_path / "dask") as cluster:
        on_cluster = partial(build, scheduler=cluster.address)
        on_cluster(out=tmp_path / "cluster", ranks=3)
        build(out=tmp_path / "threads", ranks=3)
        assert contents(tmp_path / "cluster") == contents(tmp_path / "threads")

        with Client(cluster.address, timeout=90) as client:
            client.run(die_once)
        on_cluster(BOTH, out=s3_url, ranks=9)
        assert (tmp_path / "died").exists() and contents(s3_url) == unbroken

        with pytest.raises(DealprintsError, match="a place that every machine shares"):
            on_cluster("shapes", out=f"memory://{os.getpid()}", ranks=3)

        with monkeypatch.context() as patch:
            patch.setattr("dealprints.dataset.builder.plan.version", lambda _: "0.1")
            for first_check in (Client.run, lambda *_: {}):  # which misses a worker that joins late
                patch.setattr(Client, "run", first_check)
                with pytest.raises(DealprintsError, match="same version"):
                    on_cluster("shapes", out=tmp_path / "other", ranks=3)
        assert not contents(tmp_path / "other")

        with Client(cluster.address, timeout=90) as client:
            for worker in cluster.workers:
                worker.kill()
            wait_until(lambda: not client.nthreads(), "the workers' end")
        monkeypatch.setattr(runners, "SECONDS_WITHOUT_WORKERS", 0.5)
        with pytest.raises(DealprintsError, match="has no workers"):
            on_cluster(out=tmp_path / "none", ranks=2)
