import doctest
import re

import pytest

import dealprints
from dealprints.cli.app import COMMANDS
from dealprints.queries.load import load_filter
from tests import manual
from tests.datasets import built

NAMES = [str(page.relative_to(manual.ROOT)) for page in manual.PAGES]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in manual.PAGES)


@pytest.fixture
def folder(tmp_path, full_dataset, monkeypatch):
    manual.furnish(tmp_path, full_dataset)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", manual.PAGES, ids=NAMES)
def test_every_example_gives_what_the_page_shows(page, folder, cli):
    names = {}
    for block in manual.blocks(page):
        if block.title:
            (folder / block.title).write_text(block.text, encoding="utf-8")
        if block.language == "console":
            for command, shown in manual.commands(block):
                output = manual.output_of(command, folder, cli)
                assert manual.shows(shown, output), f"$ {command}\n{output}"
        elif block.language == "pycon":
            example = doctest.DocTestParser().get_doctest(block.text, names, page.name, str(page), 0)
            report = []
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, out=report.append, clear_globs=False).failed, "".join(report)
            names = example.globs
        elif block.language == "sql":
            assert not dealprints.sql(block.text).is_empty(), block.text
        elif block.language == "filter":
            assert load_filter(block.text, records=True).statements, block.text


@pytest.mark.parametrize("page", manual.PAGES, ids=NAMES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_leads_to_every_page():
    readme = (manual.ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in manual.PAGES[2:] if f"docs/{page.name}" not in readme] == []


def test_the_manual_names_every_command_and_public_name():
    assert [name for name in COMMANDS if f"dealprints {name}" not in MANUAL] == []
    python = (manual.ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in dealprints.__all__ if f"`{name}`" not in python] == []


def test_the_reports_in_git_are_those_of_a_build(full_dataset):
    for kept in (manual.ROOT / "outputs" / "reports").glob("*.[ms]*"):
        assert kept.read_bytes() == (full_dataset / "reports" / kept.name).read_bytes(), (
            f"run make all: {kept}"
        )


RELAYS = [f"relay {name}" for name in ("capacity", "plan", "score", "bid")]
SYSTEMS = [f"system {name}" for name in ("tree", "check", "bid", "agree", "match")]


@pytest.mark.parametrize("command", ["", *COMMANDS, *RELAYS, *SYSTEMS])
def test_the_help_ends_with_an_example_that_works(command, cli, folder, tmp_path_factory):
    if command == "verify":  # the full dataset is verified in its own tests
        (folder / "outputs").unlink()
        (folder / "outputs").symlink_to(built(4, tmp_path_factory.getbasetemp()))
    _, example = cli(*command.split(), "--help").out.split("Example:\n")
    assert f"dealprints {command}" in example
    manual.output_of(example.strip(), folder, cli)
