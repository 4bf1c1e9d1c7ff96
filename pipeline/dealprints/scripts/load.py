"""From a file or text in the dealer language to a script, whose condition is a filter like any other."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from dealprints.conditions.tree import (
    ALWAYS,
    CaseGrouping,
    Condition,
    Filter,
    Grouping,
    Linear,
    NumberGrouping,
    Statement,
    all_of,
    any_of,
    negation,
)
from dealprints.plumbing.errors import warn
from dealprints.plumbing.files import PathLike, read_text
from dealprints.plumbing.source import Source
from dealprints.scripts.compiler import Compiler, Value, faults_in_turn
from dealprints.scripts.lexer import spelled
from dealprints.scripts.lint import traps, zero_divisors
from dealprints.scripts.parser import parse, parse_expression
from dealprints.scripts.syntax import Node
from dealprints.scripts.units import Units

SUFFIX = ".dlr"
_MOST_WARNINGS = 20


class Script:
    """A script that has been read and checked."""

    def __init__(self, source: Source) -> None:
        self.program = program = parse(source)
        self._compiler = Compiler(program, os.path.basename(source.file or ""))
        self._units = Units(program)
        predeal, parts = self._compiler.predeal(), program.conjuncts()
        values, doubts = self.values(*parts)
        tests = [value.test for value in values]
        statements = list(map(_statement, parts, tests, values))
        remarks = [*program.warnings, *traps(program), *doubts]
        outcome = "They do not pass; dealer would stop."
        remarks += zero_divisors(program, faults_in_turn(values, tests), predeal, outcome)
        if program.predeals:
            text = " ".join(map(spelled, program.predeals))
            statements.insert(0, Statement(predeal, text, program.predeals[0][0].line))
        self.filter = Filter(
            program.text,
            tuple(statements),
            tuple(_first_few(remarks)),
            script=source.file,
            predeal=predeal,
            dealer=program.dealer,
            vulnerable=program.vulnerable,
        )

    def values(self, *nodes: Node) -> tuple[list[Value], list[str]]:
        """What some of its expressions come to, and any new warnings about them."""
        known = len(self._compiler.warnings)
        values = self._compiler.compile(*nodes)
        doubts = self._units.check(*nodes)
        for value in values:
            for token, deals in value.faults.items():
                if deals == ALWAYS:
                    raise token.error("this divides by zero on every deal", "Change the divisor.")
        return values, list(_first_few([*doubts, *self._compiler.warnings[known:]]))

    def read_grouping(self, text: str) -> Callable[[], Grouping]:
        """What makes rows by one more expression, which may use the script's names."""
        return partial(self._grouping, text, parse_expression(text, self.program))

    def _grouping(self, text: str, node: Node) -> Grouping:
        (value,), doubts = self.values(node)
        outcome = "If such a deal passes, the quotient counts as 0."
        for message in (*doubts, *zero_divisors(self.program, value.faults, self.filter.predeal, outcome)):
            warn(message)
        if isinstance(value.result, Linear):
            return NumberGrouping(text, *value.result)
        return CaseGrouping(text, ((False, negation(value.result)), (True, value.result)))


def load_script(path: PathLike) -> Script:
    return Script(Source.pasted(read_text(path), os.fspath(path)))


def _statement(part: Node, test: Condition, value: Value) -> Statement:
    return Statement(all_of([test, negation(any_of(value.faults.values()))]), part.text, part.first.line)


def _first_few(remarks: list[str]) -> Iterator[str]:
    distinct = list(dict.fromkeys(remarks))
    yield from distinct[:_MOST_WARNINGS]
    if len(distinct) > _MOST_WARNINGS:
        yield f"there are {len(distinct) - _MOST_WARNINGS:,} more warnings."
