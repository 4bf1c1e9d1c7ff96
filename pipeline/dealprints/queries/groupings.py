"""From the text of a `--by` or `--mean` to the rows that it makes."""

import re
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from dealprints.conditions.tree import CaseGrouping, Filter, Grouping, NumberGrouping, negation
from dealprints.filters.attributes import Context, spells_suit
from dealprints.filters.comparisons import OPERATORS, check_numbers, read_expression
from dealprints.filters.lexer import Cursor, Source
from dealprints.filters.lint import cautions
from dealprints.filters.metrics import ValuedMetric, metric_named
from dealprints.filters.parser import parse
from dealprints.filters.resolver import Bindings
from dealprints.filters.syntax import KEYWORDS, Expression, Parsed, open_choices
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import quoted
from dealprints.queries.load import LoadedFilter, Loader, load_filter

if TYPE_CHECKING:
    from dealprints.scripts.load import Script

_ATTRIBUTE = re.compile(r"\b[nesw]+\.[a-z]", re.IGNORECASE)  # which no script has
_BARE_WORD = re.compile(r"(?<![\w.])\w+\b(?!\.)")
_EXAMPLES = "Group by one value, such as s.hcp, n.hcp + s.hcp, s.shape or s.opening."
_ONE_OF = {
    "seat": "Name one seat, as in s.hcp, or add them: sum ns.hcp.",
    "suit": "Name one suit, as in s.h.length, or use s.longest or s.hs.count.",
    "side": "Name one side: ns.fit.",
}


def load_grouping(
    text: str,
    *,
    system: PathLike | None = "standard",
    opponents: PathLike | None = None,
    filter_source: Filter | PathLike | Sequence[Filter] | None = None,
    records: bool = False,
) -> Grouping:
    """What `--by` makes rows of. It may use the names of the filters or scripts, tried in turn."""
    several = isinstance(filter_source, list | tuple)
    sources = cast(Sequence[Filter | PathLike | None], filter_source if several else [filter_source])
    filters = [load_filter(each, system=system, opponents=opponents, records=True) for each in sources]
    loader = Loader(system, opponents, records)
    match asked := read_grouping(text, filters, loader):
        case Parsed():
            grouping = _by_truth(asked, loader)
        case Expression():
            grouping = _by_expression(Source.pasted(text), asked, loader)
        case _:
            grouping = asked()
    if loader.has_system and not any(each.loader.has_system for each in filters):
        for message in loader.system.warnings:
            warn(message)
    return replace(grouping, text=text)


def read_grouping(
    text: str, filters: Sequence[LoadedFilter], loader: Loader
) -> Parsed | Expression | Callable[[], Grouping]:
    """A condition or an expression of ours or else, for one of a script's, what makes its rows."""
    scripts = [each for each in filters if not isinstance(each.written, Parsed)]
    names = [name for name in _BARE_WORD.findall(text) if any(each.defines(name) for each in scripts)]
    hidden = next(filter(metric_named, names), None)
    if hidden and _ATTRIBUTE.search(text):
        raise InputError(
            f"{quoted(hidden)} is the script's own name, so write all of {quoted(text)} as a script does"
        )
    errors = []
    if not hidden:
        kinds = ChainMap(*(each.written.definitions for each in filters if isinstance(each.written, Parsed)))
        try:
            return _read(Source.pasted(text), replace(loader.context, definitions=dict(kinds)))
        except InputError as error:
            errors.append(error)
    for each in [] if _ATTRIBUTE.search(text) else scripts:
        try:
            return cast("Script", each.written).read_grouping(text)
        except InputError as error:
            errors.append(error)
    raise errors[-1]


def _read(source: Source, context: Context) -> Parsed | Expression:
    cursor = Cursor(source)
    words = (*OPERATORS, *KEYWORDS)
    if not (cursor.at(("use", "any")) or any(token.text in words for token in cursor.tokens)):
        # `--mean s.spades` is meant as a length, whatever a system calls so.
        unmistakable = not any(spells_suit(token.text) for token in cursor.tokens)
        expression = _expression(
            cursor, context if unmistakable else replace(context, system_names=lambda _: {})
        )
        if not (expression.lone_attribute and expression.lone_attribute.metric.yes_or_no):
            return expression
    parsed = parse(source, context)
    if len(parsed.clauses) != 1:
        raise source.error(0, "a row needs one value or one condition", _EXAMPLES)
    return parsed


def _expression(cursor: Cursor, context: Context) -> Expression:
    expression = read_expression(cursor, context)
    cursor.accept(";")
    if cursor.peek().kind != "end":
        raise cursor.unexpected("the end", _EXAMPLES)
    for attribute in expression.attributes:
        for choice in open_choices((attribute,)):
            cause = f"this has a value for each of its {choice.of}s, and a row needs one"
            raise cursor.source.error(attribute.start, cause, _ONE_OF[choice.of])
    alone = expression.lone_attribute
    if not (alone and isinstance(alone.metric, ValuedMetric)):
        check_numbers(cursor, expression.attributes)
    return expression


def _by_truth(parsed: Parsed, loader: Loader) -> Grouping:
    body = parsed.clauses[0].body
    condition = loader.resolver(loader.used_by(parsed)).resolve(body, Bindings())
    for remark in cautions(parsed.source, body, loader.system if loader.has_system else None):
        warn(remark)
    return CaseGrouping("", ((False, negation(condition)), (True, condition)))


def _by_expression(source: Source, expression: Expression, loader: Loader) -> Grouping:
    resolver, only_way = loader.resolver({}), next(Bindings().each_way(expression.attributes))
    alone = expression.lone_attribute
    if alone and isinstance(metric := alone.metric, ValuedMetric):
        if metric.rows:
            return metric.rows(resolver.place(alone, only_way))
        example = metric.example.partition(",")[0]
        hint = f"Compare it, for a row of yes and one of no: {source.excerpt(0, 60)} = {example}"
        raise source.error(alone.start, f"rows cannot be made by '{metric.name}'", hint)
    whole, scale, known = resolver.number(expression, only_way)
    if not whole.terms:
        raise source.error(0, "this is the same on every deal", _EXAMPLES)
    return NumberGrouping("", whole.terms, whole.constant, scale, known)
