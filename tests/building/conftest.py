import shutil

import pytest

from dealprints import build
from tests.building.helpers import BOTH, contents
from tests.datasets import built


@pytest.fixture(scope="session")
def built_deck(tmp_path_factory):
    return lambda ranks: built(ranks, tmp_path_factory.getbasetemp())


@pytest.fixture
def out(built_deck, tmp_path):
    """A dataset of 4 ranks to change."""
    return shutil.copytree(built_deck(4), tmp_path / "out")


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The files of an undisturbed build of 9 ranks, which has 16 chunks."""
    folder = tmp_path_factory.mktemp("unbroken")
    build(BOTH, out=folder, ranks=9, workers=1)
    return contents(folder)
