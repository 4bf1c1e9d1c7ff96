"""From text to a syntax tree, by recursive descent.

    filter      = { "define" NAME ":" condition ";" | condition (";" | ".") }
    condition   = conjunction { "or" conjunction }
    conjunction = unit { "and" unit }
    unit        = "not" unit | "some" NAME "in" SUITS ":" condition | "(" condition ")"
                | "use" NAME | comparison
    comparison  = ["every" | "any"] ( sum OPERATOR (sum | ranges) | attribute [("=" | "<>") values] )

The parser is written by hand because the metric decides how to read on (`5-4-3-1` is a shape or a sum,
`s.` a seat or spades), and because each mistake gets a hint of its own.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dealprints.filters import limits
from dealprints.filters.attributes import Context, suits_of
from dealprints.filters.comparisons import OPERATORS, opens_condition, read_comparison
from dealprints.filters.lexer import Cursor, Source
from dealprints.filters.metrics import Scope, metric_named
from dealprints.filters.syntax import KEYWORDS, And, Clause, Definition, Node, Not, Or, Parsed, Some, Use
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.source import Token
from dealprints.plumbing.text import plain, quoted

_NAME = re.compile(r"[\w./\\~-]*\w")  # a last period ends the statement
_DEFINE = "Write it like this: define notrump: hcp = 15:17 and balanced;"
_SOME = "Write it like this: some X in hs: s.X.length = 6 and s.X.top3 >= 2"


def parse(source: Source, context: Context) -> Parsed:
    parser = _Parser(source, replace(context, definitions=dict(context.definitions)))
    statements = tuple(parser.statements())
    return Parsed(source, statements, frozenset(parser.uses), tuple(parser.used))


def parse_condition(source: Source, context: Context) -> Node:
    """One condition that is the whole text, perhaps with a `;`."""
    parser = _Parser(source, context)
    body = parser.condition()
    parser.finish()
    return body


def parse_definition(name: str, source: Source, context: Context, suit_name: str | None = None) -> Definition:
    """A kind of hand or, with the name that the text has for it, of suit."""
    parser = _Parser(source, replace(context, suit_names=[suit_name] if suit_name else []))
    definition = parser.definition(name, suit_name)
    parser.finish()
    return definition


class _Parser:
    def __init__(self, source: Source, context: Context) -> None:
        self.cursor = Cursor(source)
        self.context = context
        self.uses: set[str] = set()
        self.used: list[Use] = []
        self._tests = 0
        self._copies = 1  # how many times the enclosing `some`s repeat what is read here
        self._depth = self._deepest = 0

    def statements(self) -> Iterator[Clause | Definition]:
        cursor, accepting = self.cursor, 0
        while (first := cursor.peek()).kind != "end":
            if cursor.accept(";"):
                continue
            if cursor.accept("define"):
                yield self._define()
                continue
            body, end = self.condition(), cursor.previous.end
            if cursor.peek().text not in (";", ".", ""):
                raise self._unfinished("';' or '.'")
            accepts = cursor.take().text == "."
            accepting += accepts
            self._count(first, 0 if accepts else accepting)  # each earlier `.` is an alternative to this one
            yield Clause(body, accepts, first.start, end)

    def finish(self) -> None:
        self.cursor.accept(";")
        if self.cursor.peek().kind != "end":
            raise self.cursor.unexpected("the end", "Join conditions with `and` or `or`.")

    def _define(self) -> Definition:
        cursor = self.cursor
        name = self._name(_DEFINE)
        if name.text in self.context.definitions:
            raise name.error(f"{quoted(name.typed)} is defined twice", "Give it another name.")
        cursor.expect(":", _DEFINE)
        definition = self.context.definitions[name.text] = self.definition(name.typed)
        if cursor.peek().text == ".":
            raise cursor.unexpected("';'", "A `define` passes no deal, so it ends in `;`.")
        if cursor.peek().text not in (";", ""):
            raise self._unfinished("';'")
        return definition

    def definition(self, name: str, suit_name: str | None = None) -> Definition:
        outer = self.uses, self._tests, self.context.in_hand
        self.uses, self._tests, self._deepest, self.context.in_hand = set(), 0, 0, True
        body = self.condition()
        definition = Definition(
            name,
            Scope.PER_SUIT if suit_name else Scope.HAND,
            words=name,
            takes_suits=bool(suit_name),
            suit_name=suit_name,
            yes_or_no=True,
            body=body,
            size=self._tests,
            depth=self._deepest,
            uses=frozenset(self.uses),
        )
        self.uses, self._tests, self.context.in_hand = outer
        return definition

    def condition(self) -> Node:
        parts = [self._conjunction()]
        while self.cursor.accept("or"):
            parts.append(self._conjunction())
        return parts[0] if len(parts) == 1 else Or(tuple(parts))

    def _conjunction(self) -> Node:
        parts = [self._unit()]
        while self.cursor.accept("and"):
            parts.append(self._unit())
        return parts[0] if len(parts) == 1 else And(tuple(parts))

    def _unit(self) -> Node:
        cursor = self.cursor
        if cursor.peek().text == "use" and not (self.context.in_hand and "use" in self.context.definitions):
            return self._use()  # it is no keyword, so a kind of hand may have this name
        if cursor.peek().text not in ("not", "some") and not opens_condition(cursor):
            return self._comparison()
        first = cursor.take()
        with self._nested(first):
            if first.text == "not":
                return Not(self._unit())
            if first.text == "some":
                return self._some()
            body = self.condition()
        if cursor.peek().text in ("", ";", "."):
            raise first.error("this bracket is never closed", "Add `)` before the statement ends.")
        if not cursor.accept(")"):
            raise self._unfinished("')'")
        return body

    def _use(self) -> Use:
        cursor, hint = self.cursor, 'Write use stayman, or use "my lessons/first.dlr".'
        word, first = cursor.take(), cursor.peek()
        if self.context.in_hand:
            raise word.error("`use` is about a whole deal", "It cannot stand in a `define` or a system.")
        bare = _NAME.match(plain(cursor.source.text), first.start)
        if first.kind == "string":
            name = cursor.take().typed[1:-1]
        elif bare and bare[0].lower() not in KEYWORDS:
            name = bare[0]
            while cursor.peek().kind != "end" and cursor.peek().start < bare.end():
                cursor.take()
        else:
            raise cursor.unexpected("the name of a filter or script", hint)
        self._count(word, self._copies)
        self.used.append(Use(name, first.start))
        return self.used[-1]

    def _some(self) -> Some:
        cursor = self.cursor
        token = self._name(_SOME)
        name = token.typed
        if suits_of(token.text) or metric_named(token.text) or token.text in self.context.definitions:
            raise token.error(f"{quoted(name)} already has a meaning", "Call the suit X or trumps, say.")
        cursor.expect("in", _SOME)
        suits = suits_of(cursor.peek().text)
        if not suits:
            raise cursor.unexpected("letters of shdc", _SOME)
        cursor.take()
        cursor.expect(":", _SOME)
        self.context.suit_names.append(name)
        self._copies *= len(suits)
        body = self.condition()
        self._copies //= len(suits)
        self.context.suit_names.pop()
        return Some(name, suits, body)

    def _comparison(self) -> Node:
        first = self.cursor.peek()
        node = read_comparison(self.cursor, self.context)
        for attribute in node.attributes:
            metric = attribute.metric
            if isinstance(metric, Definition):
                self._reach(first, self._depth + metric.depth + 1)
            self.uses |= metric.uses if isinstance(metric, Definition) else {metric.name}
        self._count(first, self._copies * limits.tests_in(node))
        return node

    def _name(self, hint: str) -> Token:
        if self.cursor.peek().kind != "word" or self.cursor.peek().text in KEYWORDS:
            raise self.cursor.unexpected("a name", hint)
        return self.cursor.take()

    def _unfinished(self, wanted: str) -> InputError:
        """The error for text that follows a whole condition."""
        found = self.cursor.peek().text
        if found in OPERATORS:
            hint = "Comparisons cannot be chained: write s.hcp = 15:17, or join two with `and`."
        elif found in (":", ","):
            hint = "A list or range holds only numbers and follows = or <>; conditions are joined by `and`."
        elif found == ")":
            hint = "No bracket is open here."
        else:
            hint = "End each statement with `;`, or join conditions with `and` or `or`."
        return self.cursor.unexpected(wanted, hint)

    @contextmanager
    def _nested(self, token: Token) -> Iterator[None]:
        self._depth += 1
        self._reach(token, self._depth)
        yield
        self._depth -= 1

    def _reach(self, token: Token, depth: int) -> None:
        limits.check_depth(token, depth)
        self._deepest = max(self._deepest, depth)

    def _count(self, token: Token, tests: int) -> None:
        self._tests += tests
        limits.check_size(token, self._tests)
