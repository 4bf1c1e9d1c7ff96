"""Pins what programs may depend on. Taking from surface.txt needs an upgrade step in the changelog."""

import ast
import dataclasses
import enum
import inspect
import subprocess
import sys
from pathlib import Path

import typer.main

import dealprints
from dealprints.cli.app import make_app


def signature(function):
    found = inspect.signature(function)
    parameters = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(found.replace(parameters=parameters, return_annotation=found.empty))


def members(kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{member.name}={member.value}" for member in kind)
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    ours = [base for base in kind.__mro__ if base.__module__.startswith("dealprints")]
    for name in sorted({*names, *(name for base in ours for name in vars(base))}):
        member = getattr(kind, name, None)
        if not name.startswith("_") and not isinstance(member, enum.Enum):
            yield f"{name}{signature(member)}" if callable(member) else name


def library():
    for name in dealprints.__all__:
        public = getattr(dealprints, name)
        yield (
            f"{name}: {' '.join(members(public))}".strip()
            if inspect.isclass(public)
            else name + signature(public)
        )


def commands(command, words):
    options = [
        "|".join([*each.opts, *each.secondary_opts])
        if each.param_type_name == "option"
        else each.name.upper()
        for each in command.params
    ]
    yield " ".join([*words, *options])
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, [*words, name])


def surface():
    return [*library(), *commands(typer.main.get_command(make_app()), ["dealprints"])]


def test_the_public_surface_is_as_pinned():
    assert surface() == Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()


def test_every_public_name_is_documented():
    assert [name for name in dealprints.__all__ if not getattr(dealprints, name).__doc__] == []


def test_type_checkers_see_the_same_names():
    stub = ast.parse(Path(dealprints.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    homes = {
        name.name: node.module
        for node in stub.body
        if isinstance(node, ast.ImportFrom)
        for name in node.names
    }
    assert homes == {
        name: inspect.unwrap(getattr(dealprints, name)).__module__ for name in dealprints.__all__
    }
    assert ast.literal_eval(stub.body[-1].value) == dealprints.__all__


def test_help_loads_nothing_heavy():
    script = "import sys; from dealprints.cli.app import make_app; make_app(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"dask", "duckdb", "numba", "numpy", "polars", "pyarrow", "scipy"}.isdisjoint(loaded)
