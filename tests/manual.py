"""Finds the examples in the manual, and runs them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_NEEDS_NO_SHELL = re.compile(r"""dealprints (?:[\w .,:=/+%-]|'[^']*'|"[^"$`\\]*")*(?: # exit \d)?""")


@dataclass
class Block:
    language: str
    title: str | None
    text: str


def blocks(page):
    return [Block(*match.groups()) for match in _BLOCK.finditer(page.read_text(encoding="utf-8"))]


def commands(block):
    """Each command of a console block, with the output that the page shows."""
    return _COMMAND.findall(block.text)


def furnish(folder, dataset):
    """Make a folder look like a clone after `make all`."""
    for name in ("configs", "data"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "outputs").symlink_to(dataset)


def output_of(command, folder, cli):
    """Its stdout or, if it ends in `# exit N` and does fail so, its stderr. `folder` is the current one."""
    if _NEEDS_NO_SHELL.fullmatch(command):  # a process takes longer to start than most examples take
        status, out, err = astuple(cli(*shlex.split(command, comments=True)[1:]))
    else:
        status, out, err = _in_a_shell(command, folder)
    failure = re.search(r"# exit (\d)$", command)
    assert status == (int(failure.group(1)) if failure else 0), f"{command}\n{err}"
    return err if failure else out.replace("\r\n", "\n")


def _in_a_shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout, done.stderr


def shows(shown, output):
    """Whether the lines shown are the output's, where a line `...` stands for any."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else re.escape(line.rstrip()) + r" *\n" for line in shown.splitlines()
    )
    return re.fullmatch(pattern, output) is not None
