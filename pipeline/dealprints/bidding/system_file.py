"""Reading a bidding system from its TOML file, with each mistake named by its line."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from dealprints.bidding.keys import OPENED, Key, read_keys, read_word
from dealprints.bidding.rules import Rule, Rulebook, RuleList, SystemFile
from dealprints.bidding.system import System
from dealprints.bidding.words import WORDS
from dealprints.cards.calls import BIDS
from dealprints.cards.holdings import Suit
from dealprints.conditions.tree import ArithmeticTerm, AuctionTerm, ChoiceTerm, contents
from dealprints.filters.attributes import Context
from dealprints.filters.auctions import legal_calls
from dealprints.filters.lexer import Source
from dealprints.filters.lint import cautions
from dealprints.filters.parser import parse_condition, parse_definition
from dealprints.filters.resolver import Bindings, Resolver
from dealprints.filters.syntax import KEYWORDS, Definition, Node
from dealprints.plumbing.errors import InputError, did_you_mean, warn
from dealprints.plumbing.files import PathLike, find_config, read_text, shipped
from dealprints.plumbing.text import quoted
from dealprints.plumbing.tomlfile import Key as TomlKey
from dealprints.plumbing.tomlfile import TomlFile

VERSION = 1
MAX_RULES = 10_000
MAX_RULES_IN_LIST = 200
MAX_EXTENDED = 8

_TOP = ("version", "description", "extends", "replace", "define", "opening", "response", "overcall", "after")
_PARTS = ("call", "when", "meaning", "forcing")
_RULE = '{ call = "1NT", when = "hcp = 15:17 and balanced" }'
_OPENS_LONG_STRING = re.compile(r""".*=\s*("{3}|'{3})""")
_PIECE = re.compile(r'''(?s:""".*?"""|\'\'\'.*?\'\'\')|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*|[][{}\n]''')


def find_system(name: PathLike) -> Path:
    return find_config(name, "systems", ".toml", "bidding system")


def load_system(name: PathLike = "standard", opponents: PathLike | None = None) -> System:
    """The system of this name, or in this file, for both sides unless East-West play `opponents`."""
    north_south = _load(find_system(name))
    return _system(north_south, north_south if opponents is None else _load(find_system(opponents)))


def warned_system(name: PathLike, opponents: PathLike | None = None) -> System:
    """As `load_system`, and it emits the files' warnings."""
    system = load_system(name, opponents)
    for message in system.warnings:
        warn(message)
    return system


_system = lru_cache(maxsize=16)(System)


def _load(path: Path, extending: tuple[str, ...] = ()) -> Rulebook:
    """Every file is read each time, so that a change is seen; only the work on its text is kept."""
    file = _toml(read_text(path), str(path))
    name = file.string("extends")
    if name is None:
        return _rulebook(file.text, path, None)
    extending = (*extending, os.path.realpath(path))
    with file.at("extends"):
        base = _extended(name, path)
        if os.path.realpath(base) in extending:
            raise InputError(f"this makes a loop: {base.name} is, or extends, {path.name}")
        if len(extending) > MAX_EXTENDED:
            raise InputError(f"systems extend each other more deeply than the limit of {MAX_EXTENDED}")
    return _rulebook(file.text, path, _load(base, extending))


def _extended(name: str, path: Path) -> Path:
    """A file looks beside itself first. One that extends its own name means the shipped system."""
    near = (path.parent / (os.path.expanduser(name) + end) for end in ("", ".toml"))
    base = next((each for each in near if os.path.isfile(each)), None) or find_system(name)
    original = shipped("configs", "systems", base.name)
    return original if base.samefile(path) and original.is_file() else base


@lru_cache(maxsize=16)
def _toml(text: str, name: str) -> TomlFile:
    file = TomlFile.parse(text, name)
    file.version(VERSION, "system")
    file.check_keys(_TOP)
    return file


@lru_cache(maxsize=16)
def _rulebook(text: str, path: Path, base: Rulebook | None) -> Rulebook:
    original = shipped("configs", "systems", path.name)
    # Not `read_text`, which would record the original as a source of whatever is being built.
    is_original = original.is_file() and original.read_text(encoding="utf-8") == text
    trusted = is_original and (not base or base.files[0].shipped)
    reader = _Reader(_toml(text, str(path)), base.files[0] if base else None, trusted)
    return Rulebook(reader.read(path.stem), base)


class _Reader:
    """The conditions of a shipped file are read when first needed; a user's are all checked at once."""

    def __init__(self, file: TomlFile, base: SystemFile | None, trusted: bool) -> None:
        self._file, self._base, self._trusted = file, base, trusted
        self._lines = file.lines()
        self._text_lines = file.text.split("\n")
        self._definitions = cache(self._read_definitions)
        self._resolver = Resolver()
        self._count = 0
        self._warnings: list[str] = []

    def read(self, name: str) -> SystemFile:
        file = self._file
        if "opening" not in file.data and not self._base:
            cause = f"the system has no openings: put opening = [{_RULE}] above the first [table]"
            raise file.error(cause, *next((path for path in self._lines if path[-1] == "opening"), ()))
        if not self._trusted:
            self._definitions()
        paths = sorted(
            ((table, key) for table in ("response", "overcall", "after") for key in file.table(table)),
            key=lambda path: self._line(*path),
        )
        lists = [RuleList(Key(()), self._rules(("opening",), (Key(()),)))] if "opening" in file.data else []
        for path in paths:
            keys = self._keys(*path)
            rules = self._rules(path, keys)
            lists += (RuleList(key, rules) for key in keys)
        return SystemFile(
            name=name,
            file=file.name,
            shipped=self._trusted,
            description=str(file.get("description") or ""),
            lists=tuple(lists),
            replaced=self._replaced(),
            definitions=self._definitions,
            warnings=tuple(self._warnings),
        )

    def _read_definitions(self) -> Mapping[str, Definition]:
        known = dict(self._base.definitions()) if self._base else {}
        own: set[str] = set()
        for written, text in self._file.table("define").items():
            line = self._line("define", written, *list(text if isinstance(text, dict) else ())[:1])
            found = re.fullmatch(r"(?:([WXYZ])\.)?(\w*[^\W\d]\w*)", written)
            if not found or found[2].lower() in (*KEYWORDS, OPENED, *own):
                raise self._error(line, f"{quoted(written)} cannot name a kind of hand: use one new word")
            suit, name = found.groups()
            if isinstance(text, dict):
                raise self._error(line, 'a name with a period needs quotes, as in "X.good" = "X.top3 >= 2"')
            try:
                source = self._source(text, line)
                definition = parse_definition(name, source, self._context(known, []), suit_name=suit)
            except InputError:
                self._check_not_top("define", written)
                raise
            known[name.lower()] = definition
            own.add(name.lower())
            self._warnings += () if self._trusted else cautions(source, definition.body)
        return known

    def _check_not_top(self, table: str, key: str) -> None:
        if key in _TOP:
            raise self._error(self._line(table, key), f"`{key}` must stand above the first [table]") from None

    def _keys(self, table: str, text: str) -> tuple[Key, ...]:
        self._check_not_top(table, text)
        if table in ("response", "overcall"):
            try:
                keys = read_keys(f"({text})" if table == "overcall" else text.replace(",", "/"))
                word = read_word(text)
                if set(word.calls) <= set(BIDS):
                    return keys
            except InputError:
                pass
            cause = f'{quoted(text)} is not an opening: write 1NT, or in quotes "1H,1S" or "3C:3S"'
            raise self._error(self._line(table, text), f"{cause}. Longer auctions go under [after]")
        with self._file.at(table, text):
            keys = read_keys(text)
            for key in () if self._trusted else keys:
                if not key.general and not any(legal_calls(calls) for calls, _ in key.auctions()):
                    raise InputError(f"{quoted(text)} is not a legal auction after which it is our turn")
            return keys

    def _replaced(self) -> tuple[Key, ...]:
        entries = self._file.data.get("replace", [])
        with self._file.at("replace"):
            if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
                raise InputError('give a list of calls or auctions in quotes: replace = ["2D", "1NT-2S"]')
            if entries and not self._base:
                raise InputError('there is nothing to replace: name a system with extends = "standard"')
            keys = [(entry, key) for entry in entries for key in read_keys(entry, then_our_turn=False)]
            for entry, key in keys:
                if key.general or not key.steps[-1].ours or not any(key.auctions()):
                    raise InputError(f"{quoted(entry)} is not a legal auction that ends with a call of ours")
        return tuple(key for _, key in keys)

    def _rules(self, path: tuple[str, ...], keys: tuple[Key, ...]) -> tuple[Rule, ...]:
        entries, start = self._file.get(*path), self._line(*path)
        if not isinstance(entries, list):
            raise self._error(start, f"give a list of rules in square brackets: [{_RULE}]")
        if len({key.general for key in keys}) > 1:
            raise self._error(start, "auctions with a * need a list of their own")
        names = set.intersection(*(key.suit_names for key in keys))
        inline, rules = self._inline_lines(start), []
        for index, entry in enumerate(entries):
            line = self._lines.get((*path, index)) or next(inline, start)
            self._check_entry(entry, index, line)
            call_line, when_line = (self._lines.get((*path, index, part), line) for part in ("call", "when"))
            try:
                word = read_word(call := str(entry["call"]))
            except InputError as error:
                raise self._error(call_line, str(error)) from None
            suit_names = sorted(names.union(word.suit_names))
            rule = Rule(
                *(self._file.name, line, path[-1], keys[0].general),
                call=word.calls[0] if len(word.calls) == 1 else call,
                word=word,
                when=self._source(entry["when"], when_line) if "when" in entry else None,
                parse=partial(self._condition, suit_names),
                meaning=" ".join(entry.get("meaning", "").split()),
                forcing=entry.get("forcing", False),
            )
            if not self._trusted:
                self._check_call(rule, path[0], keys, call_line)
                self._check_condition(rule, suit_names)
            rules.append(rule)
        return tuple(rules)

    def _check_entry(self, entry: Any, index: int, line: int) -> None:
        self._count += 1
        if index == MAX_RULES_IN_LIST or self._count > MAX_RULES:
            limit = f"{MAX_RULES:,} rules, {MAX_RULES_IN_LIST} of them in one list"
            raise self._error(line, f"the system is past the limit of {limit}")
        for part in entry if isinstance(entry, dict) else ():
            if part not in _PARTS:
                hint = did_you_mean(part, _PARTS) or f" Use {', '.join(_PARTS)}."
                raise self._error(line, f"{quoted(part)} is not a part of a rule.{hint}")
        if not isinstance(entry, dict) or "call" not in entry:
            raise self._error(line, f"a rule has a call and mostly a condition: {_RULE}")
        if not isinstance(entry.get("meaning", ""), str):
            raise self._error(line, 'a meaning is text in quotes, such as "Stayman"')
        if not isinstance(entry.get("forcing", False), bool):
            raise self._error(line, "write forcing = true or forcing = false, with no quotes")

    def _check_call(self, rule: Rule, table: str, keys: tuple[Key, ...], line: int) -> None:
        if not rule.word.name and len({call.lstrip("1234567") for call in rule.word.calls}) > 1:
            cause = (
                "a rule makes one call. Write 2H, 2M or 2X for such a suit, or ?H for the lowest in hearts"
            )
            raise self._error(line, f"{quoted(rule.call)} is no call: {cause}")
        if rule.general:
            return
        for calls, names in (each for key in keys for each in key.auctions()):
            if not set(legal_calls(calls)).isdisjoint(
                call for each in rule.choices(names) for call in each.calls
            ):
                return
        bids = [call for calls, _ in islice(keys[0].auctions(), 1) for call in calls if call in BIDS]
        cause = f"{rule.call} is not a legal {'call here' if table == 'after' else table}"
        raise self._error(
            line, f"{cause}: it is no higher than {bids[-1]}" if bids and rule.call in BIDS else cause
        )

    def _check_condition(self, rule: Rule, names: list[str]) -> None:
        if rule.when is None or rule.body is None:
            return
        self._warnings += cautions(rule.when, rule.body)
        if {"max", "min"} & rule.mentions or rule.mentions & set(self._definitions()):
            condition = self._resolver.resolve(
                rule.body, Bindings(named_suits=dict.fromkeys(names, Suit.SPADES))
            )
            nested = (part for part in contents(condition) if isinstance(part, ArithmeticTerm | ChoiceTerm))
            if any(isinstance(part, AuctionTerm) for part in contents(*nested)):
                cause = "what the auction has shown cannot stand inside max(), min() or a name that is added"
                raise self._error(rule.line, f"{cause}: join comparisons with `and` or `or`")

    def _condition(self, suit_names: list[str], source: Source) -> Node:
        return parse_condition(source, self._context(self._definitions(), suit_names))

    def _context(self, definitions: Mapping[str, Definition], suit_names: list[str]) -> Context:
        return Context(
            in_system=True,
            in_hand=True,
            definitions=dict(definitions),
            suit_names=list(suit_names),
            key_names=tuple(suit_names),
            auction_words=WORDS,
        )

    def _source(self, text: Any, line: int) -> Source:
        if not isinstance(text, str):
            raise self._error(line, 'a condition is text in quotes, such as "hcp >= 12"')
        # TOML drops the line end that directly follows the opening quotes of a long string.
        below = bool(_OPENS_LONG_STRING.fullmatch(self._text_lines[line - 1]))
        return Source.pasted(text, self._file.name, line + below)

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

    def _line(self, *path: TomlKey) -> int:
        return self._lines.get(path) or self._file.line_of(*path)

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._file.name}:{line}: {cause}")
