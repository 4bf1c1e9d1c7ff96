"""The syntax tree. The parser has checked all of it, so nothing that reads one needs to fail."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple, cast

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.ranges import Range
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.lexer import Source
from dealprints.filters.metrics import METRICS, Metric, Scope, ValuedMetric

KEYWORDS = frozenset({"and", "or", "not", "define", "every", "some", "in"})
ALL_SUITS = tuple(Suit)
NOTRUMP = (cast(Suit, Strain.NOTRUMP),)  # stands in the place of the suits


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition(Metric):
    """A kind of hand, or of suit, named by `define`, with what each use of it adds towards the limits."""

    body: Node
    size: int
    depth: int
    uses: frozenset[str]  # the names of the built-in metrics in it
    suit_name: str | None = None  # what the body of a kind of suit calls it

    @property
    def reads_auction(self) -> bool:
        return bool(self.uses.difference(metric.name for metric in METRICS))


class Alternatives(NamedTuple):
    """Seats, sides or suits of which a comparison takes any one; equal choices are made once."""

    of: str
    options: tuple[Seat, ...] | tuple[Suit, ...]


@dataclass(frozen=True)
class Attribute:
    seats: tuple[Seat, ...]  # none for the hand of a `define`, and for a metric of the deal or record
    suits: tuple[Suit, ...] | str  # or the name that `some` gave to one
    metric: Metric
    start: int

    @property
    def seat_choice(self) -> Alternatives | None:
        if self.metric.scope is Scope.SIDE:
            return Alternatives("side", tuple(seat for seat in self.seats if seat < Seat.SOUTH))
        return Alternatives("seat", self.seats) if self.seats else None

    @property
    def suit_choice(self) -> Alternatives | None:
        chosen = self.metric.scope in (Scope.PER_SUIT, Scope.AUCTION_SUIT)
        return Alternatives("suit", self.suits) if chosen and isinstance(self.suits, tuple) else None


def choices(attributes: tuple[Attribute, ...]) -> tuple[Alternatives, ...]:
    """The distinct choices that these attributes make, those with one option included."""
    made = (choice for each in attributes for choice in (each.seat_choice, each.suit_choice) if choice)
    return tuple(dict.fromkeys(made))


def open_choices(attributes: tuple[Attribute, ...]) -> tuple[Alternatives, ...]:
    return tuple(choice for choice in choices(attributes) if len(choice.options) > 1)


@dataclass(frozen=True)
class Extreme:
    """`max(...)` or `min(...)`."""

    name: str
    operands: tuple[Expression, ...]


class Multiple(NamedTuple):
    factor: Fraction
    of: Attribute | Extreme


@dataclass(frozen=True)
class Expression:
    multiples: tuple[Multiple, ...] = ()
    constant: Fraction = Fraction(0)

    def __add__(self, other: Expression) -> Expression:
        return Expression(self.multiples + other.multiples, self.constant + other.constant)

    def times(self, factor: Fraction | int) -> Expression:
        scaled = tuple(Multiple(each.factor * factor, each.of) for each in self.multiples)
        return Expression(scaled, self.constant * factor)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """All of them, also those inside `max` and `min`."""
        found: list[Attribute] = []
        for _, part in self.multiples:
            found += (
                [part] if isinstance(part, Attribute) else chain(*(each.attributes for each in part.operands))
            )
        return tuple(found)

    @property
    def is_sum(self) -> bool:
        return all(isinstance(part, Attribute) for _, part in self.multiples)

    @property
    def lone_attribute(self) -> Attribute | None:
        """The attribute, if the expression is nothing more."""
        alone = len(self.multiples) == 1 and self.multiples[0].factor == 1 and not self.constant
        return self.attributes[0] if alone and self.is_sum else None


@dataclass(frozen=True)
class NumberTest:
    """Of numbers. A yes-or-no attribute is 1 or 0, and alone it is compared with 1."""

    left: Expression
    operator: str
    right: Expression | tuple[Range, ...]
    quantifier: str  # every, any, or nothing for any
    start: int
    end: int

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.left.attributes + (self.right.attributes if isinstance(self.right, Expression) else ())


@dataclass(frozen=True)
class ValueTest:
    """Of an attribute with a list of values, each as its metric's `read` gives it."""

    attribute: Attribute
    operator: str
    values: tuple[Any, ...]
    quantifier: str  # every, any, or nothing for any
    start: int
    end: int

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return (self.attribute,)

    @property
    def metric(self) -> ValuedMetric:
        return cast(ValuedMetric, self.attribute.metric)


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class And:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Some:
    name: str
    suits: tuple[Suit, ...]
    body: Node


@dataclass(frozen=True)
class Use:
    """Stands for the filter or script of this name."""

    name: str
    start: int


Node = NumberTest | ValueTest | Not | And | Or | Some | Use


@dataclass(frozen=True)
class Clause:
    """A statement that must hold or, if it `accepts`, one that passes the deal at once."""

    body: Node
    accepts: bool
    start: int
    end: int


@dataclass(frozen=True)
class Parsed:
    source: Source
    statements: tuple[Clause | Definition, ...]
    uses: frozenset[str]  # the names of the built-in metrics that its clauses read
    used: tuple[Use, ...]

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(each for each in self.statements if isinstance(each, Clause))

    @property
    def definitions(self) -> dict[str, Definition]:
        return {each.name.lower(): each for each in self.statements if isinstance(each, Definition)}
