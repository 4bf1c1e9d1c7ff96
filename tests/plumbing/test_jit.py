"""The kernel cache, in processes of its own."""

import os
import pty
import subprocess
import sys

import pytest

KERNELS = """
import sys
import numpy as np
from dealprints.plumbing.jit import kernel
from dealprints.plumbing.progress import show_progress

show_progress(True)

@kernel
def doubled(values):
    return values + values

for name in sys.argv[1:]:
    result = doubled(np.arange(3, dtype=name))
    assert result.dtype == name and result.tolist() == [0, 2, 4]
print(len(doubled.stats.cache_misses), "numba.np.linalg" in sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}

    def process(*types, stderr=None):
        command = [sys.executable, tmp_path / "kernels.py", *types]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True)

    return process


def compilations(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return int(output.split()[0])


def test_processes_that_race_leave_a_cache_that_loads_without_the_compiler(start):
    types = ("int32", "int64", "float64")
    assert [compilations(process) for process in [start(name) for name in types]] == [1, 1, 1]
    assert start(*types).communicate()[0] == "0 False\n"
    assert compilations(start("int32", "int16")) == 1


def said_on_a_terminal(start, *types):
    screen, terminal = pty.openpty()
    compilations(start(*types, stderr=terminal))
    os.write(terminal, b"end\n")
    os.close(terminal)
    with open(screen) as lines:
        return list(iter(lines.readline, "end\n"))


def test_a_person_is_told_once_why_the_first_run_is_slow(start):
    (line,) = said_on_a_terminal(start, "int32", "int64")
    assert line.startswith("Compiling for this machine")
    assert said_on_a_terminal(start, "int32", "int64") == []
    assert start("int16", stderr=subprocess.PIPE).communicate()[1] == ""


def test_a_person_is_told_how_to_keep_the_code_where_no_folder_can(start, tmp_path):
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (line,) = said_on_a_terminal(start, "int32", "int64")
    assert "NUMBA_CACHE_DIR" in line


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_mends_itself(start, tmp_path, suffix):
    compilations(start("int32"))
    (path,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    assert [compilations(start("int32")) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(("blocked", "expected"), [(["__pycache__"], 0), (["__pycache__", "home"], 1)])
def test_an_install_that_cannot_be_written(start, tmp_path, blocked, expected):
    """A file in the place of a folder stops root too, as permissions would not."""
    for name in blocked:
        (tmp_path / name).touch()
    assert [compilations(start("int32")) for _ in range(2)] == [1, expected]


def test_a_change_to_a_kernel_reaches_its_callers_in_other_files(tmp_path):
    head = "from dealprints.plumbing.jit import kernel\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import one\nprint(kernel(lambda: one() + 1)())")
    for value in (1, 20):
        (tmp_path / "inner.py").write_text(f"{head}one = kernel(lambda: {value})")
        assert int(subprocess.check_output([sys.executable, tmp_path / "outer.py"])) == value + 1
