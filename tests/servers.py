"""Real servers on loopback. Import a fixture to use it: `from tests.servers import s3_url`."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

LOOPBACK = "127.0.0.1"
S3_KEY, S3_SECRET = "testkey", "not-a-real-secret"

_TOOLS = Path(__file__).parents[1] / ".tools" / "bin"
_ENDPOINT = pytest.StashKey[str]()


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)
        ]


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


@contextmanager
def running(command, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def use_s3_endpoint(monkeypatch, endpoint):
    """Point this process and its children at one S3 server, and away from the user's own settings."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_S3"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": S3_KEY,
        "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": LOOPBACK,
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def s3_url(request, monkeypatch):
    """A fresh `s3://bucket/prefix` on SeaweedFS, with the environment set. Anyone may read the bucket."""
    stash = request.config.stash
    if _ENDPOINT not in stash:
        stack = ExitStack()
        request.config.add_cleanup(stack.close)
        stash[_ENDPOINT] = stack.enter_context(_seaweedfs())
    use_s3_endpoint(monkeypatch, stash[_ENDPOINT])
    monkeypatch.setattr("dealprints.dataset.location.SECONDS_TO_ANSWER", 90)  # it shares a busy machine
    return f"s3://bucket/{uuid.uuid4().hex}"


@contextmanager
def _seaweedfs():
    weed = shutil.which("weed") or shutil.which("weed", path=_TOOLS)
    if weed is None:
        pytest.skip("SeaweedFS is absent: micromamba create -p .tools -c conda-forge seaweedfs")
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    credentials = [{"accessKey": S3_KEY, "secretKey": S3_SECRET}]
    identities = [
        {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read", "List"]},
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": identities}))
        options = {
            **ports,
            "dir": folder,
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "s3.config": f"{folder}/s3.json",
            "s3.port.iceberg": 0,
            "filer.localSocket": f"{folder}/filer.sock",
            "s3.localSocket": f"{folder}/s3.sock",
        }
        command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        with running(command, cwd=folder) as server:
            _wait_for_port(server, ports["s3.port"])
            endpoint = f"http://{LOOPBACK}:{ports['s3.port']}"
            _make_bucket(endpoint)
            yield endpoint


def _make_bucket(endpoint):
    from s3fs import S3FileSystem

    with pytest.MonkeyPatch.context() as monkeypatch:
        use_s3_endpoint(monkeypatch, endpoint)
        s3 = S3FileSystem(skip_instance_cache=True)
        s3.mkdir("bucket")
        # SeaweedFS takes one write and holds the next until it is 15 s old. No test's lease must wait so.
        for name in ("first", "second"):
            s3.pipe_file(f"bucket/{name}", b"ready")


def _wait_for_port(process, port):
    def listening():
        assert process.poll() is None, f"{process.args} ended early"
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    wait_until(listening, f"port {port}")


@dataclass
class Cluster:
    address: str
    workers: list


@contextmanager
def dask_cluster(folder, workers=2):
    """`dask scheduler` and `dask worker` processes. A killed worker stays dead."""
    from distributed import Client

    (port,) = free_ports(1)
    address, dask = f"tcp://{LOOPBACK}:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
    with ExitStack() as stack:
        _wait_for_port(stack.enter_context(running([*dask, "scheduler", "--port", port, *local])), port)
        worker = [
            *dask,
            "worker",
            address,
            *local,
            "--nthreads",
            1,
            "--no-nanny",
            "--local-directory",
            folder,
        ]
        cluster = Cluster(address, [stack.enter_context(running(worker)) for _ in range(workers)])
        if workers:
            with Client(address, timeout=60) as client:
                client.wait_for_workers(workers, timeout=90)
        yield cluster
