"""From what the user gave (text, a file or a name) to a filter, or to what `--by` makes rows of."""

import os
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import lcm
from pathlib import Path

from dealprints.bidding.system import System
from dealprints.bidding.system_file import find_system, load_system
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.linear import whole_sum
from dealprints.conditions.tree import (
    CaseGrouping,
    Condition,
    Filter,
    Grouping,
    NumberGrouping,
    all_of,
    any_of,
    negation,
    shape_in,
)
from dealprints.filters.attributes import Context, seats_of
from dealprints.filters.comparisons import OPERATORS, check_numbers, read_expression
from dealprints.filters.lexer import Cursor, Source
from dealprints.filters.limits import MAX_USES
from dealprints.filters.lint import cautions, dealing_hints, idle_periods
from dealprints.filters.metrics import BY_NAME, CALL_METRICS, SYSTEM_METRICS, Scope, metric_named
from dealprints.filters.parser import parse
from dealprints.filters.resolver import (
    Bindings,
    Resolved,
    Resolver,
    by_combined,
    dealer_in,
    holding_cases,
    statements,
)
from dealprints.filters.syntax import KEYWORDS, Attribute, Definition, Expression, Parsed, Use, open_choices
from dealprints.filters.values import NONE
from dealprints.plumbing.errors import DealprintsWarning, InputError
from dealprints.plumbing.files import PathLike, config_files, find_config, read_text
from dealprints.plumbing.text import quoted

_FOLDER, _SUFFIX, _SCRIPT_SUFFIX = "filters", ".filter", ".dlr"


def load_filter(
    source: Filter | PathLike | None, *, system: PathLike = "standard", records: bool = False
) -> Filter:
    """The filter with this text, in this file or script, or of this shipped name; None passes every deal.

    `records` allows the fields of a played deal. Warnings are kept in the result: see `warn_about`.
    """
    find_system(system)
    return source if isinstance(source, Filter) else _Loader(system, records).load(source)


class _Loader:
    """Reads a filter, and each that it uses once."""

    def __init__(self, system: PathLike, records: bool) -> None:
        self._system = system
        self._records = records
        self._open: list[Path] = []
        self._loaded: dict[Path, Filter] = {}

    def load(self, source: PathLike | None) -> Filter:
        if path := script_path(source):
            from dealprints.scripts.load import load_script

            return load_script(path).filter
        parsed = load_parsed(source, records=self._records)
        bidding = load_system(self._system) if parsed.uses.intersection(SYSTEM_METRICS) else None
        used = self.used_by(parsed)
        conditions = {use: each.condition for use, each in used.items()}
        resolver = Resolver(bidding, conditions, tabulate=True)
        resolved = _resolved(parsed, resolver)
        found = list(statements(parsed.source, resolved))
        if resolver.tabulated:
            older = statements(parsed.source, _resolved(parsed, Resolver(bidding, conditions)))
            found = [replace(new, released=old.condition) for new, old in zip(found, older, strict=True)]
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
        return Filter(
            parsed.source.text,
            tuple(found),
            tuple(dict.fromkeys(remarks)),
            tuple(dealing_hints(parsed)),
            file=parsed.source.file,
            used=tuple(map(str, self._loaded)),
            dealer=next((each.dealer for each in required if each.dealer is not None), None),
            vulnerable=next((each.vulnerable for each in required if each.vulnerable is not None), None),
        )

    def used_by(self, parsed: Parsed) -> dict[Use, Filter]:
        self._open.append(Path(os.path.realpath(parsed.source.file or "")))
        used = {}
        for use in parsed.used:
            path = used_path(parsed.source, use)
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


def _resolved(parsed: Parsed, resolver: Resolver) -> list[Resolved]:
    return [Resolved(clause, resolver.resolve(clause.body, Bindings())) for clause in parsed.clauses]


def used_path(source: Source, use: Use) -> Path:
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


def script_path(source: PathLike | None) -> str | None:
    """The file, if the source names a dealer script."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    names_one = os.path.exists(name) or not re.search(r"[;=<>\n]|\buse\s", name, re.IGNORECASE)
    return name if name.lower().endswith(_SCRIPT_SUFFIX) and names_one else None


def load_grouping(
    text: str,
    *,
    system: PathLike = "standard",
    filter_source: Filter | PathLike | None = None,
    records: bool = False,
) -> Grouping:
    """What `--by` makes rows of, with any warnings. It may use the names of the filter or script."""
    find_system(system)
    if isinstance(filter_source, Filter):
        filter_source = filter_source.script or filter_source.text
    path = script_path(filter_source)
    parsed = load_parsed(None if path else filter_source, records=True)

    def bidding() -> System:
        loaded = load_system(system)
        if not parsed.uses.intersection(SYSTEM_METRICS):  # else they are among the filter's own
            for message in loaded.warnings:
                warnings.warn(message, DealprintsWarning, stacklevel=2)
        return loaded

    try:
        return read_grouping(
            text, Context(records, definitions=parsed.definitions), bidding, _Loader(system, records)
        )
    except InputError:
        if not path or re.search(r"\b[nesw]+\.[a-z]", text, re.IGNORECASE):  # which no script has
            raise
    from dealprints.scripts.load import load_script

    return load_script(path).grouping(text)


def warn_about(filter: Filter, *, dealing: bool = False) -> None:
    """Emit a filter's warnings and, for someone who deals from it, its hints."""
    for message in filter.warnings + (filter.dealing_hints if dealing else ()):
        warnings.warn(message, DealprintsWarning, stacklevel=3)


def load_parsed(source: PathLike | None, *, records: bool) -> Parsed:
    if not isinstance(source, str | os.PathLike | None):
        raise InputError(f"a filter is text, a path or a shipped name, not {type(source).__name__}")
    if isinstance(source, os.PathLike) or (source and _names_a_file(source)):
        return _parsed_file(source, records)
    text = Source.pasted(source or "")
    try:
        return parse(text, records=records)
    except InputError:
        if not _looks_like_a_name(text.text.strip()):
            raise
    return _parsed_file(text.text.strip(), records)


def _parsed_file(name: PathLike, records: bool) -> Parsed:
    if os.path.isdir(name) and not _names_a_file(os.fspath(name)):
        raise InputError(
            f"{quoted(os.fspath(name), 200)} is a folder, where a filter's text, file or name belongs"
        )
    path = find_config(name, _FOLDER, _SUFFIX, "filter")
    return parse(Source.pasted(read_text(path), str(path)), records=records)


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
    in_language = word in (*KEYWORDS, "use") or metric_named(word) or (period and seats_of(word))
    return not in_language and bool(re.fullmatch(r"\w[\w .-]*", text))


SystemLoader = Callable[[], System]  # called only if the rows depend on calls

_EXAMPLES = "Group by one value, such as s.hcp, n.hcp + s.hcp, s.shape or s.opening."
_ONE_OF = {
    "seat": "Name one seat, as in s.hcp, or add them: n.hcp + s.hcp.",
    "suit": "Name one suit, as in s.h.length, or use s.longest or s.hs.count.",
    "side": "Name one side: ns.fit.",
}


def read_grouping(text: str, context: Context, system: SystemLoader, loader: _Loader) -> Grouping:
    source = Source.pasted(text)
    if any(token.text in (*OPERATORS, *KEYWORDS) for token in source.tokens()) or text.lower().split()[
        :1
    ] == ["use"]:
        return _by_truth(text, source, context, system, loader)
    cursor = Cursor(source)
    expression = read_expression(cursor, context)
    cursor.accept(";")
    if cursor.peek().kind != "end":
        raise cursor.unexpected("the end", _EXAMPLES)
    for attribute in expression.attributes:
        for choice in open_choices((attribute,)):
            cause = f"this has a value for each of its {choice.of}s, and a row needs one"
            raise source.error(attribute.start, cause, _ONE_OF[choice.of])
    alone = expression.lone_attribute
    if alone and alone.metric.yes_or_no:
        return _by_truth(text, source, context, system, loader)
    if alone and alone.metric is BY_NAME["combined"]:
        return by_combined(text, alone.seats[0])
    if alone and alone.metric.read:
        return CaseGrouping(text, _cases(source, alone, system))
    check_numbers(cursor, expression.attributes, alone=False)
    return _by_number(text, source, expression, system)


def _by_truth(text: str, source: Source, context: Context, system: SystemLoader, loader: _Loader) -> Grouping:
    parsed = parse(source, records=context.records, definitions=context.definitions)
    if len(parsed.clauses) != 1:
        raise source.error(0, "a row needs one value or one condition", _EXAMPLES)
    body, bidding = parsed.clauses[0].body, system() if parsed.uses.intersection(SYSTEM_METRICS) else None
    for remark in cautions(source, body, bidding):
        warnings.warn(remark, DealprintsWarning, stacklevel=2)
    used = {use: each.condition for use, each in loader.used_by(parsed).items()}
    condition = Resolver(bidding, used, tabulate=True).resolve(body, Bindings())
    return CaseGrouping(text, ((False, negation(condition)), (True, condition)))


def _by_number(text: str, source: Source, expression: Expression, system: SystemLoader) -> Grouping:
    only_way, metrics = (
        next(Bindings().each_way(expression.attributes)),
        [each.metric for each in expression.attributes],
    )
    kinds = [metric for metric in metrics if isinstance(metric, Definition)]
    if kinds or not expression.is_sum or any(metric.scope is Scope.RECORD for metric in metrics):
        calls = any(kind.uses.intersection(SYSTEM_METRICS) for kind in kinds)
        number, scale, known = Resolver(system() if calls else None).number(expression, only_way)
        return NumberGrouping(text, number.terms, number.constant, scale, known)
    unit, terms = whole_sum(only_way.factors(expression))
    if not terms:
        raise source.error(0, "this is the same on every deal", _EXAMPLES)
    scale = lcm(unit.denominator, Fraction(expression.constant).denominator)
    scaled = tuple((int(coefficient * unit * scale), term) for coefficient, term in terms)
    return NumberGrouping(text, scaled, int(expression.constant * scale), scale)


def _cases(source: Source, attribute: Attribute, system: SystemLoader) -> tuple[tuple[str, Condition], ...]:
    name = attribute.metric.name
    if name in CALL_METRICS:
        return system().cases(name, attribute.seats[0])
    if name == "opener":
        opener = system().opener
        return tuple(
            (label, any_of(all_of([dealer_in([dealer]), opener(dealer, seat)]) for dealer in Seat))
            for label, seat in (*((seat.letter, seat) for seat in Seat), (NONE, None))
        )
    if name == "suit":
        only_way = next(Bindings().each_way((attribute,)))
        return holding_cases(only_way.seat(attribute), only_way.suits(attribute)[0])
    if name in ("dealer", "vulnerable"):
        hint = "Odds are those of one board: choose it with --dealer and --vul."
        raise source.error(attribute.start, f"rows cannot be made by '{name}'", hint)
    if name not in ("shape", "distribution"):
        example = attribute.metric.example.partition(",")[0]
        hint = f"Compare it, for a row of yes and one of no: {source.excerpt(0, 60)} = {example}"
        raise source.error(attribute.start, f"rows cannot be made by '{name}'", hint)
    groups: dict[Shape, list[Shape]] = {}
    for shape in all_shapes():
        groups.setdefault(shape.pattern if name == "shape" else shape, []).append(shape)
    return tuple((str(label), shape_in(attribute.seats[0], groups[label])) for label in sorted(groups))
