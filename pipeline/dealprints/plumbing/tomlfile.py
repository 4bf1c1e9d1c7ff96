"""TOML files that people type, with errors that name the line."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, read_text
from dealprints.plumbing.text import plain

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
        """Parse the text as it is or, failing that, with a word processor's quotes and spaces undone."""
        for attempt in (text, plain(text)):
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


def _keys(dotted: str) -> tuple[Key, ...]:
    return tuple(name.strip("\"'") for name in re.findall(_NAME, dotted))
