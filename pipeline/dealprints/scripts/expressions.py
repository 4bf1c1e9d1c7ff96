"""Reads the expressions of a script."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from dealprints.cards.holdings import Suit, parse_holding
from dealprints.cards.shapes import Shape
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.values import read_distribution
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.source import Cursor, Source, Token
from dealprints.plumbing.text import listed, plain, quoted
from dealprints.scripts import vocabulary as words
from dealprints.scripts.brace_shapes import LETTERS, read_shapes
from dealprints.scripts.lexer import Lexer
from dealprints.scripts.syntax import (
    LEVEL_OF,
    LEVELS,
    Chain,
    Conditional,
    HasCard,
    HasShape,
    Measure,
    Name,
    Node,
    Number,
    Pattern,
    Score,
    ScoredContract,
    Unary,
)

MAX_NESTING = 60  # of brackets, calls, `not` and the middles of `?:`
MAX_NUMBER = 2**31 - 1
SUIT_LETTERS = {suit.letter: suit for suit in Suit}

Value = TypeVar("Value")
SomeNode = TypeVar("SomeNode", bound=Node)

_EXAMPLE = "An expression is like hcp(north) >= 12 and spades(north) >= 5."
_USAGE = {
    "hascard": "hascard(north, AS): the rank comes first, and a ten is T",
    "shape": "shape(north, any 4333 + 54xx - xxx0)",
    "quality": "quality(north, spades)",
    "rnd": "rnd(100)",
    "imp": "imps(450)",
    "score": "score(nv, x3N, 9) or score(vul, x4Hx, 10)",
    "trick": "tricks(south, notrumps)",
    "dds": "dds(south, spades)",
    "par": "par(NS), or par(NS, both) with who is vulnerable",
}
_HABITS = {
    "=": "To compare, write ==. A single = gives a name to an expression.",
    "<>": "Write !=.",
    "=>": "Write >=.",
    "=<": "Write <=.",
    "≥": "Write >=.",
    "≤": "Write <=.",
    "≠": "Write !=.",
    "&": "Write && or `and`.",
    "|": "Write || or `or`.",
    ";": "A statement needs nothing at its end.",
    "'": 'A string stands in double quotes: "like this".',
    "`": "This looks like the JavaScript around a script: keep only what is between the backticks.",
    **dict.fromkeys("[]{}", "Only round brackets group."),
}


class ExpressionReader(Cursor):
    """A place among tokens. `definitions` are the names that may be used so far."""

    HABITS = _HABITS

    def __init__(self, tokens: list[Token], definitions: Mapping[str, Node]) -> None:
        super().__init__(tokens)
        self._definitions = definitions
        self._nesting = 0

    def of_kind(self, kind: str, hint: str) -> Token:
        if self.peek().kind != kind:
            raise self.unexpected(f"a {kind}", hint)
        return self.take()

    def one_of(self, meanings: Mapping[str, Value], hint: str) -> Value:
        if not self.at(meanings):
            raise self.unexpected(listed(meanings), hint)
        return meanings[self.take().text]

    def unexpected(self, wanted: str, hint: str) -> InputError:
        token = self.peek()
        if token.kind != "string" and token.text not in self._definitions:
            if token.text in words.V2_UNSUPPORTED or re.fullmatch(r"\$[0-9]", token.text):
                return _unsupported(token, token.text)
            if token.kind == "name" and token.text.lower() in words.KEYWORDS:
                hint = f"Case matters: write {token.text.lower()}."
        return super().unexpected(wanted, hint)

    def at_number(self) -> bool:
        return self.peek(self.at(("-",))).kind in ("number", "decimal")

    def number(self, hint: str, most: int = MAX_NUMBER) -> int:
        """A literal with its sign. A decimal is so many hundredths."""
        if not self.at_number():
            raise self.unexpected("a number", hint)
        sign, token = -1 if self.accept("-") else 1, self.take()
        whole, _, fraction = token.text.partition(".")
        if len(fraction) > 2:
            raise token.error("this has more than two decimal places", "A decimal is read as hundredths.")
        digits = (whole + fraction.ljust(2, "0") if token.kind == "decimal" else whole).lstrip("0") or "0"
        if len(digits) > len(str(most)) or int(digits) > most + (sign < 0):
            raise token.error("this number is too large", f"It may reach {most:,}.")
        return sign * int(digits)

    def whole_number(self, hint: str, most: int = MAX_NUMBER) -> int:
        if self.peek(self.at(("-",))).kind == "decimal":
            raise self.unexpected("a whole number", hint)
        return self.number(hint, most)

    def is_vulnerable(self, hint: str) -> bool:
        return self.one_of({"nv": False, "vul": True}, hint)

    def contract(self, hint: str) -> ScoredContract:
        """Not vulnerable. Only x3N is `dealer`'s own; z3N and x4Hx may be names elsewhere."""
        found = re.fullmatch("[xz]([1-7])([CDHSN])(x{0,2})", self.peek().typed)
        if not found:
            raise self.unexpected("a contract", hint)
        self.take()
        return ScoredContract(int(found[1]), Strain.parse(found[2]), len(found[3]), False)

    def expression(self) -> Node:
        start = self.index
        self._go_deeper()
        operands = [self._chain(0)]
        while self.accept("?"):
            operands.append(self.expression())
            self.expect(":", "A choice is written test ? value : other value.")
            operands.append(self._chain(0))
        self._nesting -= 1
        return operands[0] if len(operands) == 1 else self._node(Conditional, start, operands)

    def _go_deeper(self) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            cause = f"the expression is nested more deeply than the limit of {MAX_NESTING}"
            raise self.peek().error(cause, "Give a name to an inner part.")

    def _node(self, kind: type[SomeNode], start: int, operands: list[Node], *facts: Any) -> SomeNode:
        return kind(self.tokens, slice(start, self.index), tuple(operands), *facts)

    def _chain(self, loosest: int) -> Node:
        start, node = self.index, self._operand()
        while self.at(LEVEL_OF) and (level := LEVEL_OF[self.peek().text]) >= loosest:
            operands, operators = [node], []
            while operator := self.accept(*LEVELS[level]):
                operators.append(operator)
                self._go_deeper()
                operands.append(self._chain(level + 1))
                self._nesting -= 1
            node = self._node(Chain, start, operands, tuple(operators))
        return node

    def _operand(self) -> Node:
        start, token = self.index, self.peek()
        if self.at_number():
            return self._node(Number, start, [], self.number(_EXAMPLE), self.previous.kind == "decimal")
        if self.accept("not"):
            self._go_deeper()
            operand = self._operand()
            self._nesting -= 1
            return self._node(Unary, start, [operand], "not")
        if self.accept("("):
            inner = self.expression()
            self.expect(")", f"The bracket opened on line {token.line} is still open.")
            return replace(inner, span=slice(start, self.index))
        if token.kind == "name" and token.text in self._definitions:
            return self._node(Name, start, [], self.take().text)
        if self.at(("shape",)) and self.peek(1).kind == "braces":
            return self._brace_shape()
        if self.at(words.FUNCTIONS) or (token.text in words.V2_FUNCTIONS and self.at(("(",), 1)):
            return self._call()
        if token.kind == "name" and token.text not in words.V2_UNSUPPORTED:
            raise self._unknown(token)
        hint = "A minus sign may precede only digits: write 0 - x." if self.at(("-",)) else _EXAMPLE
        if token.kind in ("card", "holding", "contract", "shape"):
            hint = f"{token.text} is a {token.kind} in this language, so it cannot be a name."
        raise self.unexpected("an expression", hint)

    def _unknown(self, token: Token) -> InputError:
        name, following = token.text, self.tokens[self.index + 1 :]
        later = (one for one, other in pairwise(following) if (one.text, other.text) == (name, "="))
        if definition := next(later, None):
            hint = f"It is defined on line {definition.line}: move that above its first use."
        elif name == "Import":
            hint = 'Nothing is fetched: save that file beside the script, and write #include "its name".'
        elif name.lower() in words.KEYWORDS:
            hint = f"Case matters: write {name.lower()}."
        else:
            near = did_you_mean(name, [*self._definitions, *words.KEYWORDS, *words.V2_FUNCTIONS])
            hint = near.strip() or "Define it before its first use: name = expression."
        return token.error(f"{quoted(name)} is not defined", hint)

    def _call(self) -> Node:
        start, token = self.index, self.take()
        function = token.text
        node: Node
        hint = f"Write it like this: {_USAGE.get(function, f'{token.typed}(north)')}."
        self.expect("(", hint)
        if function in ("rnd", "imp"):
            node = self._node(Unary, start, [self.expression()], function)
        elif function == "score":
            vulnerable = self.is_vulnerable(hint)
            self.expect(",", hint)
            contract = self.contract(hint)._replace(vulnerable=vulnerable)
            self.expect(",", hint)
            node = self._node(Score, start, [self.expression()], contract)
        else:
            node = self._of_seat(start, "trick" if function == "dds" else function, hint)
        self.expect(")", hint)
        return replace(node, span=slice(start, self.index))

    def _of_seat(self, start: int, function: str, hint: str) -> Node:
        seat = self.one_of(words.SIDES | words.SEATS if function == "par" else words.SEATS, hint)
        if function in words.SUITS:
            return self._node(Measure, start, [], "length", seat, words.SUITS[function])
        needs_more = function in ("hascard", "shape", "quality", "trick")
        if function == "par" and self.accept(","):
            vulnerable = self.one_of(words.VULNERABILITIES, hint)
            return self._node(Measure, start, [], function, seat, None, vulnerable)
        if function in ("cccc", "par") or not (needs_more or self.at((",",))):
            return self._node(Measure, start, [], function, seat, None)
        self.expect(",", hint)
        if function == "hascard":
            rank, suit = self.of_kind("card", hint).text[:1], SUIT_LETTERS[self.previous.text[1]]
            return self._node(HasCard, start, [], seat, suit, parse_holding(rank))
        if function == "shape":
            return self._node(HasShape, start, [], seat, *self._shapes(hint))
        named = self.one_of(words.TRUMPS, hint) if function == "trick" else self.one_of(words.SUITS, hint)
        return self._node(Measure, start, [], function, seat, named)

    def _brace_shape(self) -> Node:
        start, _, token = self.index, self.take(), self.take()
        if parameter := re.search(r"\$[0-9]", token.typed):
            raise _unsupported(token, parameter[0])
        hint = (
            "Write it like this: shape{north, 5+M4m(xx) - 5440}, with spaces round a sign between two shapes."
        )
        name, _, text = plain(token.typed[1:-1]).partition(",")
        if name.strip() not in words.SEATS:
            raise token.error(f"{quoted(name.strip())} is not a seat", hint)
        shapes: frozenset[Shape] = frozenset()
        try:
            patterns = list(read_shapes(text, _condition_on_lengths))
        except InputError as error:
            raise token.error(str(error), hint) from None
        for pattern, matching in patterns:
            shapes = shapes | matching if pattern.added else shapes - matching
        written = tuple(pattern for pattern, _ in patterns)
        return self._node(HasShape, start, [], words.SEATS[name.strip()], shapes, written)

    def _shapes(self, hint: str) -> tuple[frozenset[Shape], tuple[Pattern, ...]]:
        shapes: set[Shape] = set()
        patterns: list[Pattern] = []
        while not patterns or not self.at((")",)):
            sign = self.accept("+", "-", ",")
            added, any_order, token = not sign or sign.text != "-", bool(self.accept("any")), self.peek()
            if token.kind not in ("shape", "number") or len(token.text) != 4:
                raise self.unexpected("four lengths, each a digit or x", hint)
            try:
                matching = read_distribution(self.take().text)._replace(ordered=not any_order).shapes
            except InputError as error:
                raise token.error(str(error), "A hand has 13; x is any length.") from None
            shapes = shapes | matching if added else shapes - matching
            patterns.append(Pattern(added, any_order, token.text))
        return frozenset(shapes), tuple(patterns)


def _condition_on_lengths(text: str) -> Node:
    with suppress(InputError):
        tokens = Lexer(Source(text)).tokens
        reader = ExpressionReader(tokens, dict.fromkeys(LETTERS, Node(tokens, slice(0), ())))
        node = reader.expression()
        if reader.peek().kind == "end":
            return node
    raise InputError(f"{quoted(text.strip())} is not a condition on the lengths s, h, d and c")


def _unsupported(token: Token, word: str) -> InputError:
    hint = words.V2_UNSUPPORTED.get(word, "Write its value in its place.")
    return token.error(f"'{word}' belongs to DealerV2, and is not supported", hint)
