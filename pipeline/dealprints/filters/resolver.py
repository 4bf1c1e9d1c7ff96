"""From a syntax tree to the resolved form: every choice of seat and suit is written out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import lcm
from typing import NamedTuple, cast

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.conditions.arithmetic import add, among, constant, maximum, minimum, times, truth
from dealprints.conditions.ranges import Range, Target, contains
from dealprints.conditions.tree import (
    ALWAYS,
    Condition,
    Linear,
    Statement,
    all_of,
    any_of,
    negation,
    shape_in,
)
from dealprints.filters.lexer import Source
from dealprints.filters.matches import Calls, Place
from dealprints.filters.metrics import Scope
from dealprints.filters.syntax import (
    Alternatives,
    And,
    Attribute,
    Clause,
    Definition,
    Expression,
    Extreme,
    Node,
    Not,
    NumberTest,
    Or,
    Some,
    Use,
    ValueTest,
    choices,
)
from dealprints.plumbing.errors import InputError

_ZERO = Range(Fraction(0), Fraction(0))


class Bindings(NamedTuple):
    """What is settled at a place in the tree."""

    hand: Seat = Seat.SOUTH  # the seat of attributes that have none
    named_suits: Mapping[str, Suit] = {}
    chosen: Mapping[Alternatives, int] = {}

    def seat(self, attribute: Attribute) -> Seat:
        choice = attribute.seat_choice
        return Seat(self.chosen[choice]) if choice else self.hand

    def suits(self, attribute: Attribute) -> tuple[Suit, ...]:
        if isinstance(attribute.suits, str):
            return (self.named_suits[attribute.suits],)
        choice = attribute.suit_choice
        return (cast(Suit, self.chosen[choice]),) if choice else attribute.suits

    def each_way(self, attributes: tuple[Attribute, ...]) -> Iterator[Bindings]:
        made = choices(attributes)
        for options in product(*(choice.options for choice in made)):
            yield self._replace(chosen=dict(zip(made, options, strict=True)))


class Scaled(NamedTuple):
    """The number `whole` / `scale`, which a record has only where it meets `known`."""

    whole: Linear
    scale: int = 1
    known: Condition = ALWAYS


def _no_system() -> Calls:
    raise InputError("there is no bidding system to ask here")


class Resolver:
    """Resolves trees, building each kind of hand once for a seat. `system` is called only for calls."""

    def __init__(
        self,
        system: Callable[[], Calls] = _no_system,
        used: Mapping[Use, Condition] = {},
        records: bool = False,
    ) -> None:
        self._records = records
        self._system = system
        self._used = used
        self._kinds: dict[tuple[Definition, Seat, Suit], Condition] = {}

    def resolve(self, node: Node, bindings: Bindings) -> Condition:
        match node:
            case And(parts):
                return all_of([self.resolve(part, bindings) for part in parts])
            case Or(parts):
                return any_of([self.resolve(part, bindings) for part in parts])
            case Not(part):
                return negation(self.resolve(part, bindings))
            case Use():
                return self._used[node]
            case Some(name, suits, body):
                tied = (bindings._replace(named_suits={**bindings.named_suits, name: suit}) for suit in suits)
                return any_of([self.resolve(body, each) for each in tied])
        ways = [
            self._value_test(node, way) if isinstance(node, ValueTest) else self._number_test(node, way)
            for way in bindings.each_way(node.attributes)
        ]
        return all_of(ways) if node.quantifier == "every" else any_of(ways)

    def place(self, attribute: Attribute, bindings: Bindings) -> Place:
        return Place(bindings.seat(attribute), bindings.suits(attribute), self._system)

    def number(self, expression: Expression, bindings: Bindings) -> Scaled:
        parts = [(factor, self._part(part, bindings)) for factor, part in expression.multiples]
        parts.append((expression.constant, Scaled(constant(1))))
        scale = lcm(*((factor / part.scale).denominator for factor, part in parts))
        whole = add(*(times(part.whole, int(factor * scale / part.scale)) for factor, part in parts))
        return Scaled(whole, scale, all_of(part.known for _, part in parts))

    def _part(self, part: Attribute | Extreme, bindings: Bindings) -> Scaled:
        if isinstance(part, Extreme):
            operands = [self.number(operand, bindings) for operand in part.operands]
            scale, pick = lcm(*(each.scale for each in operands)), maximum if part.name == "max" else minimum
            whole = pick(*(times(each.whole, scale // each.scale) for each in operands))
            return Scaled(whole, scale, all_of(each.known for each in operands))
        if isinstance(part.metric, Definition):
            return Scaled(truth(self._is_kind(part, bindings)))
        metric = part.metric
        known = all_of([metric.known, metric.known_in_record]) if self._records else metric.known
        return Scaled(metric.number(self.place(part, bindings)), metric.parts, known)

    def _number_test(self, node: NumberTest, bindings: Bindings) -> Condition:
        if isinstance(node.right, Expression):
            total, target = node.left + node.right.times(-1), Target(node.operator, (_ZERO,))
        else:
            total, target = node.left, Target(node.operator, node.right)
        total, target = Expression(total.multiples), target.less(total.constant)
        alone = total.lone_attribute
        if alone and alone.metric.yes_or_no and alone.metric.scope in (Scope.HAND, Scope.PER_SUIT):
            holds, wanted = self._is_kind(alone, bindings), target.whole()
            return any_of(
                case for value, case in enumerate((negation(holds), holds)) if contains(wanted, value)
            )
        whole, scale, known = self.number(total, bindings)
        return all_of([known, among(whole, target.whole(Fraction(1, scale)))])

    def _is_kind(self, attribute: Attribute, bindings: Bindings) -> Condition:
        """The hand is of this kind, which is built in or has a `define`."""
        kind, seat = attribute.metric, bindings.seat(attribute)
        if not isinstance(kind, Definition):
            return shape_in(seat, filter(kind.of_shape, all_shapes()))
        suit = bindings.suits(attribute)[0]
        if (kind, seat, suit) not in self._kinds:
            named = {kind.suit_name: suit} if kind.suit_name else {}
            self._kinds[kind, seat, suit] = self.resolve(kind.body, Bindings(seat, named))
        return self._kinds[kind, seat, suit]

    def _value_test(self, node: ValueTest, bindings: Bindings) -> Condition:
        holds = node.metric.test(self.place(node.attribute, bindings), node.values)
        return holds if node.operator == "=" else all_of([node.metric.known, negation(holds)])


class Resolved(NamedTuple):
    clause: Clause
    condition: Condition


def statements(source: Source, resolved: list[Resolved]) -> Iterator[Statement]:
    """A `;` statement must hold unless an earlier `.` statement does."""
    escapes: list[Condition] = []
    texts: list[str] = []
    for clause, condition in resolved:
        text = source.excerpt(clause.start, clause.end)
        if clause.accepts:
            escapes.append(condition)
            texts.append(text)
        else:
            shown = texts if len(texts) <= 3 else [texts[0], "…", texts[-1]]
            whole = ". ".join([*shown, text])
            yield Statement(any_of([*escapes, condition]), whole, source.line_of(clause.start))
