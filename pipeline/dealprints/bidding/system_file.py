"""Reading a bidding system from its TOML file, with each mistake named by its line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from dealprints.bidding.system import ANSWERS, OPENED, Auction, Rule, System, opened_suit
from dealprints.cards.calls import BIDS, DOUBLE, PASS, parse_call
from dealprints.filters.attributes import Context
from dealprints.filters.lexer import Source
from dealprints.filters.lint import cautions
from dealprints.filters.parser import parse_condition, parse_definition
from dealprints.filters.syntax import KEYWORDS, Definition
from dealprints.filters.values import bids_between
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import PathLike, find_config, read_text, shipped
from dealprints.plumbing.text import plain, quoted
from dealprints.plumbing.tomlfile import Key, TomlFile

VERSION = 1
MAX_RULES = 2_000
MAX_RULES_IN_TURN = 200  # that a hand is tried against for one call

_KEYS = ("version", "description", "define", "opening", "response", "overcall")
_RULE = '{ call = "1NT", when = "hcp = 15:17 and balanced" }'
_OPENS_LONG_STRING = re.compile(r""".*=\s*("{3}|'{3})""")
_PIECE = re.compile(r'''(?s:""".*?"""|\'\'\'.*?\'\'\')|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*|[][{}\n]''')


def find_system(name: PathLike) -> Path:
    return find_config(name, "systems", ".toml", "bidding system")


def load_system(name: PathLike = "standard") -> System:
    """The system of this name, or in this file."""
    path = find_system(name)
    return _parsed(read_text(path), path)


@lru_cache(maxsize=16)
def _parsed(text: str, path: Path) -> System:
    reader = _Reader(TomlFile.parse(text, str(path)))
    rules = tuple(reader.rules())
    original = shipped("configs", "systems", path.name)
    is_shipped = original.is_file() and read_text(original) == text
    return System(path.stem, str(path), is_shipped, rules, tuple(reader.warnings))


class _Reader:
    def __init__(self, file: TomlFile) -> None:
        self._file = file
        self._lines = file.lines()
        self._text_lines = file.text.split("\n")
        self._definitions: dict[str, Definition] = {}
        self._tried: dict[Auction, int] = {}
        self._count = 0
        self.warnings: list[str] = []

    def rules(self) -> Iterator[Rule]:
        data = self._file.data
        self._check_top(data)
        for name, text in self._table("define").items():
            self._define(name, text)
        yield from self._section(("opening",), ((),), data["opening"])
        for section in ANSWERS:
            for key, entries in self._table(section).items():
                yield from self._section((section, key), self._openings(section, key), entries)

    def _check_top(self, data: dict[str, Any]) -> None:
        version = data.get("version", VERSION)
        if str(version) != str(VERSION):
            cause = f"the system has version {quoted(str(version))}, and this release reads version {VERSION}"
            raise self._file.error(cause, "version")
        for key in data:
            if key not in _KEYS:
                hint = did_you_mean(key, _KEYS) or f" Use {', '.join(_KEYS)}."
                raise self._file.error(f"{quoted(key)} is not a part of a system.{hint}", key)
        if "opening" not in data:
            cause = f"the system has no openings: put opening = [{_RULE}] above the first [table]"
            raise self._file.error(cause, *next((path for path in self._lines if path[-1] == "opening"), ()))

    def _table(self, key: str) -> dict[str, Any]:
        table = self._file.data.get(key, {})
        if not isinstance(table, dict):
            raise self._file.error(f"'{key}' must be a table, headed [{key}]", key)
        return table

    def _define(self, name: str, text: Any) -> None:
        line = self._line("define", name)
        if not re.fullmatch(r"\w*[^\W\d]\w*", name) or name.lower() in (
            *KEYWORDS,
            OPENED,
            *self._definitions,
        ):
            raise self._error(line, f"{quoted(name)} cannot name a kind of hand: use one new word")
        source = self._source(text, line)
        definition = self._definitions[name.lower()] = parse_definition(name, source, self._context())
        self.warnings += cautions(source, definition.body)

    def _openings(self, section: str, key: str) -> tuple[Auction, ...]:
        try:
            ranges = [[parse_call(end) for end in item.split(":", 1)] for item in plain(key).split(",")]
            bids = dict.fromkeys(bid for ends in ranges for bid in bids_between(ends[0], ends[-1]))
            return tuple((bid, *ANSWERS[section]) for bid in bids)
        except InputError:
            cause = f'{quoted(key)} is not an opening: write 1NT, or in quotes "1H,1S" or "3C:3S"'
            raise self._error(self._line(section, key), cause) from None

    def _section(self, path: tuple[str, ...], after: tuple[Auction, ...], entries: Any) -> Iterator[Rule]:
        if not isinstance(entries, list):
            raise self._error(self._line(*path), f"give a list of rules in square brackets: [{_RULE}]")
        inline = self._inline_lines(self._line(*path))
        for index, entry in enumerate(entries):
            line = self._lines.get((*path, index)) or next(inline, self._line(*path))
            self._check_entry(entry, line)
            self._check_limits(after, line)
            call = self._call(entry["call"], path[0], after, self._lines.get((*path, index, "call"), line))
            source = self._source(entry["when"], self._lines.get((*path, index, "when"), line))
            suited = all(opened_suit(auction) is not None for auction in after)
            body = parse_condition(source, self._context(suited))
            self.warnings += cautions(source, body)
            yield Rule(after, call, body, line)

    def _check_entry(self, entry: Any, line: int) -> None:
        if isinstance(entry, dict):
            for key in entry:
                if key not in ("call", "when"):
                    hint = did_you_mean(key, ("call", "when")) or " A rule has a call and a when."
                    raise self._error(line, f"{quoted(key)} is not a part of a rule.{hint}")
        if not isinstance(entry, dict) or len(entry) != 2:
            raise self._error(line, f"a rule has a call and a condition: {_RULE}")

    def _check_limits(self, after: tuple[Auction, ...], line: int) -> None:
        self._count += 1
        for auction in after:
            tried = self._tried[auction] = self._tried.get(auction, 0) + 1
            if tried > MAX_RULES_IN_TURN or self._count > MAX_RULES:
                limit = f"{MAX_RULES:,} rules, {MAX_RULES_IN_TURN} of them for one turn to call"
                raise self._error(line, f"the system is past the limit of {limit}")

    def _call(self, text: Any, section: str, after: tuple[Auction, ...], line: int) -> str:
        try:
            call = parse_call(str(text))
        except InputError as error:
            raise self._error(line, str(error)) from None
        if call not in (*BIDS, PASS) and (call, section) != (DOUBLE, "overcall"):
            raise self._error(line, f"{call} is not a legal {section}")
        for opening, *_ in filter(None, after):
            if call in BIDS and BIDS.index(call) <= BIDS.index(opening):
                raise self._error(line, f"{call} is not a legal {section}: it is no higher than {opening}")
        return call

    def _source(self, text: Any, line: int) -> Source:
        if not isinstance(text, str):
            raise self._error(line, 'a condition is text in quotes, such as "hcp >= 12"')
        # TOML drops the line end that directly follows the opening quotes of a long string.
        below = bool(_OPENS_LONG_STRING.fullmatch(self._text_lines[line - 1]))
        return Source.pasted(text, self._file.name, line + below)

    def _context(self, suited: bool = False) -> Context:
        return Context(
            in_system=True, in_hand=True, definitions=self._definitions, suit_names=[OPENED] * suited
        )

    def _inline_lines(self, line: int) -> Iterator[int]:
        """The line of each `{` in the list that starts on this line."""
        depth = 0
        for piece in _PIECE.finditer(self._file.text.split("\n", line - 1)[-1]):
            mark = piece.group()
            if mark == "{" and depth == 1:
                yield line
            line += mark.count("\n")
            depth += (mark in ("[", "{")) - (mark in ("]", "}"))
            if mark == "]" and depth == 0:
                return

    def _line(self, *path: Key) -> int:
        return self._lines.get(path) or self._file.line_of(*path)

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._file.name}:{line}: {cause}")
