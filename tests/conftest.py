import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from dealprints.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def full_dataset(tmp_path_factory):
    """The one full build that all tests share. Tests only read it."""
    if built := os.environ.get("DEALPRINTS_TEST_DATASET"):
        return type(tmp_path_factory.getbasetemp())(built)
    out = tmp_path_factory.mktemp("full") / "outputs"
    subprocess.run([sys.executable, "-m", "dealprints", "build", "--out", out], check=True)
    return out
