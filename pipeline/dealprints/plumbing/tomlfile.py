"""TOML files that people type, with errors that name the line; and whole numbers, there or anywhere."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import PathLike, read_text
from dealprints.plumbing.text import listed, plain, quoted

Key = str | int

_NAME = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_DOTTED = rf"{_NAME}(?:[ \t]*\.[ \t]*{_NAME})*"
_HEADER = re.compile(rf"\s*(\[\[?)\s*({_DOTTED})\s*\]")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED})\s*=")

# What has usually gone wrong, by how the parser's complaint starts.
_ADVICE = {
    ("Cannot overwrite", "Cannot declare", "Duplicate"): "This name is given twice.",
    ("Expected '='", "Invalid statement"): "Write name = value, and quote a name with spaces or commas.",
    ("Invalid value", "Expected newline"): 'Put text in "quotes", and one setting on a line.',
    ("Unclosed array",): "Is a comma missing just before this, or a closing ]?",
    ("Unclosed inline table",): 'Inside { }, put text in "quotes" and commas between the parts.',
    ("Illegal character '\\n'", "Unterminated string"): "A closing quote is missing.",
}


@dataclass(frozen=True)
class TomlFile:
    name: str
    text: str
    data: dict[str, Any]

    @classmethod
    def read(cls, path: PathLike) -> "TomlFile":
        return cls.parse(read_text(path), str(path))

    @classmethod
    def parse(cls, text: str, name: str) -> "TomlFile":
        """As it is or, failing that, with a word processor's spaces undone, and then its quotes."""
        for attempt in (text, re.sub(r"[^\S\t\n]", " ", text), plain(text)):
            try:
                return cls(name, attempt, tomllib.loads(attempt))
            except (ValueError, RecursionError) as error:
                failure = "values are nested too deeply" if isinstance(error, RecursionError) else str(error)
        cause, _, place = failure.partition(" (at ")
        line = re.match(r"line (\d+)", place)
        number = line.group(1) if line else text.rstrip().count("\n") + 1
        advice = next((f". {words}" for starts, words in _ADVICE.items() if cause.startswith(starts)), "")
        raise InputError(f"{name}:{number}: this is not valid TOML: {cause}{advice}")

    def lines(self) -> dict[tuple[Key, ...], int]:
        """The line of each table and key, by its path; an `[[array]]` table's path holds its index."""
        found: dict[tuple[Key, ...], int] = {}
        arrays: dict[tuple[Key, ...], int] = {}
        table: tuple[Key, ...] = ()
        in_long_string = False
        for number, line in enumerate(self.text.split("\n"), 1):
            if in_long_string:
                pass
            elif header := _HEADER.match(line):
                table = _keys(header.group(2))
                found.setdefault(table, number)
                if header.group(1) == "[[":
                    arrays[table] = arrays.get(table, -1) + 1
                    table = (*table, arrays[table])
                    found[table] = number
            elif assignment := _ASSIGNMENT.match(line):
                found.setdefault(table + _keys(assignment.group(1)), number)
            in_long_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
        return found

    def line_of(self, *path: Key) -> int:
        """The line of a key, or of the nearest thing around it that has a line of its own."""
        lines = self.lines()
        return next((lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in lines), 1)

    def error(self, cause: str, *path: Key) -> InputError:
        return InputError(f"{self.name}:{self.line_of(*path)}: {cause}")

    @contextmanager
    def at(self, *path: Key) -> Iterator[None]:
        """An `InputError` of the block gets this key's file and line."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error), *path) from None

    def get(self, *path: Key) -> Any:
        """The value at a path, or None."""
        value: Any = self.data
        for key in path:
            try:
                value = None if isinstance(value, str) else value[key]
            except (LookupError, TypeError):
                return None
        return value

    def check_keys(self, known: Collection[str], *path: Key) -> None:
        """Refuses any other key in the table at this path, or at the top."""
        for key in self.table(*path):
            if key not in known:
                hint = did_you_mean(key, known) or f" The keys are {listed(known, 'and')}."
                raise self.error(f"unknown key {quoted(key)}.{hint}", *path, key)

    def table(self, *path: Key) -> dict[str, Any]:
        """The table at this path, which is empty if it is not there."""
        value = self.get(*path)
        if not isinstance(value, dict | None):
            name = ".".join(key for key in path if isinstance(key, str))
            raise self.error(f"{quoted(name)} must be a table, headed [{name}], not {_shown(value)}", *path)
        return value or {}

    def string(self, *path: Key) -> str | None:
        value = self.get(*path)
        if not isinstance(value, str | None):
            raise self.error(f'{path[-1]} must be text, in "quotes", not {_shown(value)}', *path)
        return value

    def version(self, newest: int, what: str) -> int:
        """The file's format version, 1 if it gives none. Ask first, since a newer file may have new keys."""
        value = self.data.get("version", 1)
        if str(value) not in map(str, range(1, newest + 1)):
            advice = ": upgrade dealprints" if type(value) is int and value > newest else ""
            cause = f"the {what} has format version {quoted(str(value))[1:-1]}"
            raise self.error(
                f"{cause}, and this release reads {listed(range(1, newest + 1), 'and')}{advice}", "version"
            )
        return int(value)


def whole_number(value: object, name: str, least: int, most: int | None = None) -> int:
    """An integer of Python's or numpy's within these bounds. True is not 1."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is not None and number >= least and (most is None or number <= most):
        return number
    bounds = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{name} must be a whole number {bounds}, not {_shown(value)}")


def _shown(value: object) -> str:
    return f"the text {quoted(value)}" if isinstance(value, str) else quoted(str(value).lower())[1:-1]


def _keys(dotted: str) -> tuple[Key, ...]:
    return tuple(name.strip("\"'") for name in re.findall(_NAME, dotted))
