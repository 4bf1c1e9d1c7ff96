"""From the text of a `--by` or `--mean` to the rows that it makes."""

import re
from dataclasses import replace

from dealprints.conditions.tree import CaseGrouping, Filter, Grouping, NumberGrouping, negation, reads_board
from dealprints.filters.attributes import Context
from dealprints.filters.comparisons import OPERATORS, check_numbers, read_expression
from dealprints.filters.lexer import Cursor, Source
from dealprints.filters.lint import cautions
from dealprints.filters.metrics import SYSTEM_METRICS, ValuedMetric
from dealprints.filters.parser import parse
from dealprints.filters.resolver import Bindings
from dealprints.filters.syntax import KEYWORDS, Attribute, Expression, Parsed, open_choices
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.queries.load import Loader, load_filter

_EXAMPLES = "Group by one value, such as s.hcp, n.hcp + s.hcp, s.shape or s.opening."
_ONE_OF = {
    "seat": "Name one seat, as in s.hcp, or add them: n.hcp + s.hcp.",
    "suit": "Name one suit, as in s.h.length, or use s.longest or s.hs.count.",
    "side": "Name one side: ns.fit.",
}


def load_grouping(
    text: str,
    *,
    system: PathLike = "standard",
    filter_source: Filter | PathLike | None = None,
    records: bool = False,
) -> Grouping:
    """What `--by` makes rows of. It may use the names of the filter or script."""
    written, loader = load_filter(filter_source, system=system, records=True).written, Loader(system, records)
    context = Context(records, definitions=written.definitions if isinstance(written, Parsed) else {})
    try:
        grouping = _grouping(Source.pasted(text), context, loader)
    except InputError:
        if isinstance(written, Parsed) or re.search(r"\b[nesw]+\.[a-z]", text, re.IGNORECASE):
            raise  # no script has such an attribute
        return written.grouping(text)
    told = isinstance(written, Parsed) and written.uses.intersection(SYSTEM_METRICS)
    for message in loader.system.warnings if loader.has_system and not told else ():
        warn(message)
    return replace(grouping, text=text)


def _grouping(source: Source, context: Context, loader: Loader) -> Grouping:
    cursor = Cursor(source)
    if cursor.at(("use",)) or any(token.text in (*OPERATORS, *KEYWORDS) for token in cursor.tokens):
        return _by_truth(source, context, loader)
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
        return _by_truth(source, context, loader)
    if alone and isinstance(alone.metric, ValuedMetric):
        return _by_value(source, alone, alone.metric, loader)
    check_numbers(cursor, expression.attributes)
    return _by_number(source, expression, loader)


def _by_truth(source: Source, context: Context, loader: Loader) -> Grouping:
    parsed = parse(source, records=context.records, definitions=context.definitions)
    if len(parsed.clauses) != 1:
        raise source.error(0, "a row needs one value or one condition", _EXAMPLES)
    body = parsed.clauses[0].body
    condition = loader.resolver(loader.used_by(parsed)).resolve(body, Bindings())
    for remark in cautions(source, body, loader.system if loader.has_system else None):
        warn(remark)
    return CaseGrouping("", ((False, negation(condition)), (True, condition)))


def _by_number(source: Source, expression: Expression, loader: Loader) -> Grouping:
    only_way = next(Bindings().each_way(expression.attributes))
    whole, scale, known = loader.resolver({}).number(expression, only_way)
    if not whole.terms:
        raise source.error(0, "this is the same on every deal", _EXAMPLES)
    return NumberGrouping("", whole.terms, whole.constant, scale, known)


def _by_value(source: Source, attribute: Attribute, metric: ValuedMetric, loader: Loader) -> Grouping:
    if metric.rows:
        return metric.rows(loader.resolver({}).place(attribute, next(Bindings().each_way((attribute,)))))
    example = metric.example.partition(",")[0]
    hint = f"Compare it, for a row of yes and one of no: {source.excerpt(0, 60)} = {example}"
    if reads_board(metric.known) and not metric.of_system:
        hint = "Choose the board with --dealer and --vul."
    raise source.error(attribute.start, f"rows cannot be made by '{metric.name}'", hint)
