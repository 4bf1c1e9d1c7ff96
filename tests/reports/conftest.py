import shutil

import polars as pl
import pytest

from dealprints.reports.render import render_reports
from tests.web import running_firefox


@pytest.fixture(scope="session")
def full_tables(full_dataset):
    return {path.stem: pl.read_parquet(path) for path in sorted(full_dataset.glob("*.parquet"))}


@pytest.fixture(scope="session")
def full_reports(full_tables, full_dataset):
    files = {}
    for path in sorted(
        [*full_dataset.glob("*.parquet"), *full_dataset.glob("specific_dealprints/*.parquet")]
    ):
        name = path.relative_to(full_dataset)
        files.setdefault(name.parent.name or name.stem, []).append((name.as_posix(), path.stat().st_size))
    return {name: data.decode() for name, data in render_reports(full_tables, 13, files).items()}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not program:
        pytest.skip("firefox is not on PATH")
    with running_firefox(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab
