import gc
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dealprints.cli.app import run as run_command
from dealprints.plumbing.locks import folder_lock

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# As the program does for itself: searches for garbage and idle BLAS threads only waste time.
gc.set_threshold(200_000)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Runs a command in this process: `cli("split", 4, "--format", "json").rows`."""

    def run(*arguments):
        capfd.readouterr()
        status = 0
        try:
            run_command([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def full_dataset(tmp_path_factory):
    """The one full build that all tests share. Tests only read it."""
    if built := os.environ.get("DEALPRINTS_TEST_DATASET"):
        return Path(built)
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    with folder_lock(folder):  # whoever comes second finds it up to date
        subprocess.run([sys.executable, "-m", "dealprints", "build"], cwd=folder, check=True)
    return folder / "outputs"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
