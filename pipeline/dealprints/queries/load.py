"""From what the user gave (text, a file or a name) to a filter."""

import os
import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, cast

from dealprints.bidding.system import System
from dealprints.bidding.system_file import find_system, load_system
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import Filter
from dealprints.filters.attributes import Context, seats_of
from dealprints.filters.lexer import Source
from dealprints.filters.limits import MAX_USES
from dealprints.filters.lint import cautions, dealing_hints, idle_periods
from dealprints.filters.metrics import SYSTEM_METRICS, metric_named
from dealprints.filters.parser import parse
from dealprints.filters.resolver import Bindings, Resolved, Resolver, statements
from dealprints.filters.syntax import KEYWORDS, Definition, Parsed, Use
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike, config_files, find_config, read_text
from dealprints.plumbing.text import plain, quoted

if TYPE_CHECKING:
    from dealprints.scripts.load import Script

_FOLDER, _SUFFIX, _SCRIPT_SUFFIX = "filters", ".filter", ".dlr"


@dataclass(frozen=True, kw_only=True)
class LoadedFilter(Filter):
    """A filter with how it was written, for its names and its words. A pipe can be read only once."""

    written: "Parsed | Script" = field(compare=False, repr=False)
    parts: Mapping[Use, "LoadedFilter"] = field(compare=False, repr=False)  # those that it uses
    loader: "Loader" = field(compare=False, repr=False)

    def defines(self, name: str) -> bool:
        """Whether it is a script with such a name, which then comes before any of ours."""
        return not isinstance(self.written, Parsed) and name in self.written.program.definitions


def load_filter(
    source: Filter | PathLike | None,
    *,
    system: PathLike | None = "standard",
    opponents: PathLike | None = None,
    records: bool = False,
) -> LoadedFilter:
    """The filter with this text, in this file or script, or of this shipped name; None passes every deal.

    `records` allows the fields of a played deal, and a `system` of None refuses the words that would be taken
    for them. Warnings are kept in the result: see `warn_about`.
    """
    loader = Loader(system, opponents, records)
    return cast(LoadedFilter, source) if isinstance(source, Filter) else loader.load(source)


def warn_about(filter: Filter, *, dealing: bool = False) -> None:
    """Emit a filter's warnings and, for someone who deals from it, its hints."""
    for message in filter.warnings + (filter.dealing_hints if dealing else ()):
        warn(message)


class Loader:
    """Reads a filter, and each that it uses once."""

    def __init__(self, system: PathLike | None, opponents: PathLike | None, records: bool) -> None:
        self.options = system, opponents
        self.context = Context(records, system_names=self._system_names, system_chosen=system is not None)
        self._ours = find_system("standard" if system is None else system)
        self._theirs = None if opponents is None else find_system(opponents)
        self.names = self._ours.stem, (self._theirs or self._ours).stem  # of the two sides' systems
        self._system: System | None = None
        self._open: list[Path] = []
        self._loaded: dict[Path, LoadedFilter] = {}

    @property
    def system(self) -> System:
        self._system = self._system or load_system(self._ours, self._theirs)
        return self._system

    @property
    def has_system(self) -> bool:
        """Whether anything that was read has needed it."""
        return self._system is not None

    def _system_names(self, seats: tuple[Seat, ...]) -> Mapping[str, Definition]:
        ours = self.system.definitions
        if self._theirs and seats and {Seat.EAST, Seat.WEST}.issuperset(seats):
            return ChainMap(load_system(self._theirs).definitions, ours)  # type: ignore[arg-type]
        return ours

    def resolver(self, parts: Mapping[Use, Filter]) -> Resolver:
        return Resolver(
            lambda: self.system, {use: each.condition for use, each in parts.items()}, self.context.records
        )

    def load(self, source: PathLike | None) -> LoadedFilter:
        if path := _script_path(source):
            from dealprints.scripts.load import load_script

            script = load_script(path)
            facts = {each.name: getattr(script.filter, each.name) for each in fields(Filter)}
            return LoadedFilter(**facts, written=script, parts={}, loader=self)
        parsed = _parsed(source, self.context)
        bidding = self.system if parsed.uses.intersection(SYSTEM_METRICS) else None
        used = self.used_by(parsed)
        resolver = self.resolver(used)
        resolved = [Resolved(clause, resolver.resolve(clause.body, Bindings())) for clause in parsed.clauses]
        remarks = [
            remark for each in parsed.statements for remark in cautions(parsed.source, each.body, bidding)
        ]
        remarks += [*idle_periods(parsed.source, resolved), *(bidding.warnings if bidding else ())]
        remarks += [remark for each in used.values() for remark in each.warnings]
        if parsed.source.file and not parsed.clauses:
            remarks.append(
                f"{parsed.source.place(0)}: the file asks nothing of a deal, so every deal passes."
            )
        required = [used[clause.body] for clause in parsed.clauses if isinstance(clause.body, Use)]
        return LoadedFilter(
            parsed.source.text,
            tuple(statements(parsed.source, resolved)),
            tuple(dict.fromkeys(remarks)),
            tuple(dealing_hints(parsed)),
            file=parsed.source.file,
            used=tuple(map(str, self._loaded)),
            dealer=next((each.dealer for each in required if each.dealer is not None), None),
            vulnerable=next((each.vulnerable for each in required if each.vulnerable is not None), None),
            written=parsed,
            parts=used,
            loader=self,
        )

    def used_by(self, parsed: Parsed) -> dict[Use, LoadedFilter]:
        self._open.append(Path(os.path.realpath(parsed.source.file or "")))
        used = {}
        for use in parsed.used:
            path = _used_path(parsed.source, use)
            if (real := Path(os.path.realpath(path))) in self._open:
                loop = " uses ".join(each.name for each in (*self._open[self._open.index(real) :], real))
                raise parsed.source.error(
                    use.start, f"this makes a loop: {loop}", "Take one `use` out of it."
                )
            if len(self._open) > MAX_USES:
                cause = f"filters use each other more deeply than the limit of {MAX_USES}"
                raise parsed.source.error(use.start, cause, "Write some of them out in place.")
            if real not in self._loaded:
                self._loaded[real] = self.load(path)
            used[use] = self._loaded[real]
        self._open.pop()
        return used


def _used_path(source: Source, use: Use) -> Path:
    """A file looks beside itself first, and text in the current folder last. The ending may be left out."""
    folder = os.path.dirname(source.file or "")
    near = (os.path.join(folder, os.path.expanduser(use.name) + end) for end in ("", _SUFFIX, _SCRIPT_SUFFIX))
    beside = next(filter(os.path.isfile, near), None)
    try:
        return Path(beside) if beside and source.file else find_config(use.name, _FOLDER, _SUFFIX, "filter")
    except InputError as error:
        if beside:
            return Path(beside)
        cause, _, hint = str(error).rpartition("'. ")
        raise source.error(use.start, f"{cause}'", hint) from None


def _script_path(source: PathLike | None) -> str | None:
    """The file, if the source names a dealer script."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    names_one = os.path.exists(name) or not re.search(r"[;=<>\n]|\buse\s", name, re.IGNORECASE)
    return name if name.lower().endswith(_SCRIPT_SUFFIX) and names_one else None


def _parsed(source: PathLike | None, context: Context) -> Parsed:
    if not isinstance(source, str | os.PathLike | None):
        raise InputError(f"a filter is text, a path or a shipped name, not {type(source).__name__}")
    if isinstance(source, os.PathLike) or (source and _names_a_file(source)):
        return _parsed_file(source, context)
    text = Source.pasted(source or "")
    try:
        return parse(text, context)
    except InputError:
        name = text.text.strip()
        name = name if _names_a_file(name) else plain(name)  # a word processor makes dashes of hyphens
        if not _looks_like_a_name(name):
            raise
    return _parsed_file(name, context)


def _parsed_file(name: PathLike, context: Context) -> Parsed:
    if os.path.isdir(name) and not _names_a_file(os.fspath(name)):
        raise InputError(
            f"{quoted(os.fspath(name), 200)} is a folder, where a filter's text, file or name belongs"
        )
    path = find_config(name, _FOLDER, _SUFFIX, "filter")
    return parse(Source.pasted(read_text(path), str(path)), context)


def _names_a_file(text: str) -> bool:
    if os.path.exists(text) and not os.path.isdir(text):
        return True
    stem = text.lower().removesuffix(_SUFFIX)
    return bool(re.fullmatch(r"[\w-]+", stem)) and stem in map(str.lower, config_files(_FOLDER, _SUFFIX))


def _looks_like_a_name(text: str) -> bool:
    """Whether text that does not parse was more likely meant as a name or a path."""
    if len(text) > 1000 or re.search(r"[=<>≠≤≥;\n]", text):
        return False
    if not text.lower().startswith("use ") and re.search(r"[/\\]|\.(fil|flt|txt)\w*$", text, re.IGNORECASE):
        return True
    word, period, _ = re.split(r"[\s(]", text.lower())[0].partition(".")
    in_language = (
        word in (*KEYWORDS, "use", "any", "sum") or metric_named(word) or (period and seats_of(word))
    )
    return not in_language and bool(re.fullmatch(r"\w[\w .-]*", text))
