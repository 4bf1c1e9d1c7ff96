"""The question in plain words, with which every answer for people starts."""

import os
import re
from collections.abc import Iterable, Iterator
from textwrap import shorten

from dealprints.conditions.tree import Filter
from dealprints.filters.metrics import BY_NAME
from dealprints.filters.presets import presets_in_words
from dealprints.filters.syntax import Clause, Expression, Parsed, Use
from dealprints.plumbing.text import printable
from dealprints.queries.describe import in_words, number_in_words, sentences, system_in_words
from dealprints.queries.groupings import read_grouping
from dealprints.queries.load import LoadedFilter, Loader, load_filter

_MOST_CHARACTERS = 320  # of a filter's words: four lines on a narrow screen


def headline(
    filter: Filter,
    *,
    given: Filter | None = None,
    presets: Iterable[str] = (),
    by: Iterable[str] = (),
    board: str = "",
) -> str:
    """A line for the filter, one for what is given, and one for the `board` and any system that is used.

    `by` are the expressions of rows and means. Those that are easily misread get a line too.
    """
    asked, known = load_filter(filter), load_filter(given)
    loader = Loader(*asked.loader.options, records=True)
    lines = [_brief(asked) or "Any deal."]
    if givens := " ".join([*presets_in_words(presets), _brief(known)]).strip():
        lines.append(f"Given: {givens}")
    uses_system = asked.loader.has_system or known.loader.has_system
    for text in dict.fromkeys(by):
        match read_grouping(text, [asked, known], loader):
            case Parsed() as parsed:
                uses_system |= any(BY_NAME[name].of_system for name in parsed.uses)
                loader.used_by(parsed)
                if not re.fullmatch(r"\w\.\w+", text):  # as plain as `s.balanced`
                    lines.append(_cut(f"`{text}`: whether {in_words(parsed.clauses[0].body)}."))
            case Expression() as expression:
                metrics = [attribute.metric for attribute in expression.attributes]
                uses_system |= any(metric.of_system for metric in metrics)
                if BY_NAME["points"] in metrics:
                    lines.append(_cut(f"`{text}`: {number_in_words(expression)}."))
    setting = [f"{board.removesuffix('.')}."] if board else []
    setting += [system_in_words(loader)] if uses_system or loader.has_system else []
    return "\n".join(map(printable, lines + [" ".join(setting)] * bool(setting)))


def _brief(loaded: LoadedFilter) -> str:
    """As many whole sentences as there is room for."""
    shown, *rest = dict.fromkeys(_sentences(loaded)) or [""]
    while rest and len(shown) + len(rest[0]) < _MOST_CHARACTERS:
        shown += f" {rest.pop(0)}"
    whole = not rest and len(shown) <= _MOST_CHARACTERS
    return shown if whole else f"{_cut(shown)} (And more: `dealprints explain` has it all.)"


def _cut(text: str) -> str:
    return shorten(text, _MOST_CHARACTERS, placeholder=" …")


def _sentences(loaded: LoadedFilter) -> Iterator[str]:
    """What is asked, with a filter that it requires written out in place; then what its names mean."""
    if not isinstance(written := loaded.written, Parsed):
        from dealprints.scripts.describe import describe_condition

        yield f"The deal passes the script '{os.path.basename(loaded.script or '')}'."
        yield from describe_condition(written)
        return
    meanings, parts = [], dict(loaded.parts)
    in_turn = any(clause.accepts for clause in written.clauses)
    for statement, sentence in sentences(written):
        if not isinstance(statement, Clause):
            meanings.append(sentence)
        elif isinstance(statement.body, Use) and not in_turn and not _has_escapes(parts[statement.body]):
            yield from _sentences(parts.pop(statement.body))
        else:
            yield sentence
    if in_turn and all(clause.accepts for clause in written.clauses):
        yield "So does every other deal."
    yield from meanings
    for use, part in parts.items():
        yield f"'{use.name}' asks this: {_brief(part)}"


def _has_escapes(loaded: LoadedFilter) -> bool:
    return isinstance(loaded.written, Parsed) and any(clause.accepts for clause in loaded.written.clauses)
