"""The resolved form of a filter, free of any syntax. Counting, dealing and searching read only this.

Every seat and suit is definite here, and every number whole. Conditions are immutable and hashable, and
may share parts (a bidding system's do, heavily), so whatever walks one should remember what it has seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from dealprints.cards.holdings import Holding, Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.double_dummy.contracts import Strain
from dealprints.plumbing.rows import as_cell

UNBOUNDED = 1 << 40  # the far end of a range that has none
UNKNOWN = -(1 << 62)  # a grouping's value for a deal whose record lacks what it asks

Label = str | bool | int | Fraction


@dataclass(frozen=True)
class HoldingTerm:
    """A whole number that depends on one seat's cards in one suit. Equal names mean equal functions."""

    seat: Seat
    suit: Suit
    name: str
    value: Callable[[Holding], int] = field(compare=False, repr=False)


@dataclass(frozen=True)
class ShapeTerm:
    """A whole number that depends on one seat's shape. Equal names mean equal functions."""

    seat: Seat
    name: str
    value: Callable[[Shape], int] = field(compare=False, repr=False)


@dataclass(frozen=True)
class FitTerm:
    """The longest combined length of a seat (North or East) and its partner, among these suits."""

    seat: Seat
    suits: tuple[Suit, ...]


class Linear(NamedTuple):
    """A whole number: a sum of terms and a constant."""

    terms: Sum
    constant: int = 0


class _Shared:
    """A dataclass that may share its parts. Its hash is kept, since hashing afresh takes exponential time."""

    @cached_property
    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, each.name) for each in fields(self))  # type: ignore[arg-type]

    @cached_property
    def _hash(self) -> int:
        return hash((type(self).__name__, self._fields))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, _Shared) or type(other) is not type(self):
            return self is other
        if self._hash != other._hash or self._fields != other._fields:
            return False
        other.__dict__["_fields"] = self._fields  # or comparing two equal copies would take exponential time
        return True


@dataclass(frozen=True, eq=False)
class ArithmeticTerm(_Shared):
    """The operator applied from left to right. `/` and `%` cut toward zero, and give 0 for a divisor of 0."""

    operator: Literal["*", "/", "%", "max", "min"]
    operands: tuple[Linear, ...]


@dataclass(frozen=True, eq=False)
class ChoiceTerm(_Shared):
    """One number where the test holds, and another where it does not."""

    test: Condition
    yes: Linear
    no: Linear


@dataclass(frozen=True, eq=False)
class RandomTerm(_Shared):
    """Uniform from 0 to `below` - 1. It is a hash of the deal and the name, so names are independent."""

    name: str
    below: Linear


@dataclass(frozen=True)
class TricksTerm:
    """The tricks that a declarer takes double dummy."""

    declarer: Seat
    strain: Strain


@dataclass(frozen=True)
class ParTerm:
    """North-South's par score. What is None here is as on the board."""

    vulnerable: Vulnerability | None = None
    dealer: Seat | None = None


@dataclass(frozen=True)
class RecordTerm:
    """A number in an imported record, from `low` to `high`. It is 0 where the record lacks the field."""

    field: str
    low: int
    high: int


@dataclass(frozen=True)
class AuctionTerm:
    """A whole number that the auction so far settles, such as the least points that partner has shown.

    Only the rules of a system hold one, and it is filled in before they are counted or tested.
    """

    name: str
    suit: Suit | None = None


TableTerm = HoldingTerm | ShapeTerm | FitTerm  # those that counting knows
SolvedTerm = TricksTerm | ParTerm
NestedTerm = ArithmeticTerm | ChoiceTerm
Term = TableTerm | NestedTerm | RandomTerm | RecordTerm | AuctionTerm | SolvedTerm
Sum = tuple[tuple[int, Term], ...]  # coefficients and terms


@dataclass(frozen=True)
class Within:
    """The sum lies in one of these ranges, ends included."""

    terms: Sum
    ranges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class ShapeIn:
    seat: Seat
    shapes: frozenset[Shape]


@dataclass(frozen=True)
class BoardIn:
    """The board's dealer and vulnerability are among these; None asks nothing of that one."""

    dealers: frozenset[Seat] | None = None
    vulnerabilities: frozenset[Vulnerability] | None = None


@dataclass(frozen=True)
class RecordTest:
    """A field of an imported record passes a test, which is false where the record lacks the field."""

    field: str
    name: str  # equal names mean equal tests
    passes: Callable[[Any], bool] = field(compare=False, repr=False)  # type: ignore[operator]


@dataclass(frozen=True, eq=False)
class _Compound(_Shared):
    parts: tuple[Condition, ...]


class AllOf(_Compound):
    """Every part holds."""


class AnyOf(_Compound):
    """At least one part holds."""


class NoneOf(_Compound):
    """No part holds."""


Atom = Within | ShapeIn | BoardIn | RecordTest
Condition = Atom | AllOf | AnyOf | NoneOf

ALWAYS: Condition = AllOf(())
NEVER: Condition = AnyOf(())


def all_of(parts: Iterable[Condition]) -> Condition:
    return _joined(AllOf, parts, NEVER)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _joined(AnyOf, parts, ALWAYS)


def negation(condition: Condition) -> Condition:
    if isinstance(condition, NoneOf):
        return any_of(condition.parts)
    if condition in (ALWAYS, NEVER):
        return NEVER if condition == ALWAYS else ALWAYS
    return NoneOf(condition.parts if isinstance(condition, AnyOf) else (condition,))


def _joined(kind: type[AllOf | AnyOf], parts: Iterable[Condition], decisive: Condition) -> Condition:
    flat: dict[Condition, None] = {}
    for part in parts:
        flat.update(dict.fromkeys(part.parts if isinstance(part, kind) else (part,)))
    if decisive in flat:
        return decisive
    return next(iter(flat)) if len(flat) == 1 else kind(tuple(flat))


def atoms(condition: Condition) -> Iterator[Atom]:
    """Each distinct atom once, in the order written."""
    seen: set[Condition] = set()
    waiting = [condition]
    while waiting:
        part = waiting.pop()
        if part not in seen:
            seen.add(part)
            if isinstance(part, _Compound):
                waiting.extend(reversed(part.parts))
            else:
                yield part


def contents(*roots: Condition | Term) -> Iterator[Condition | Term]:
    """Each distinct condition and term once, also those inside terms."""
    seen: set[Condition | Term] = set()
    waiting = list(roots)
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            yield part
            match part:
                case _Compound(parts):
                    waiting += parts
                case Within(terms):
                    waiting += (term for _, term in terms)
                case ArithmeticTerm(_, operands):
                    waiting += (term for operand in operands for _, term in operand.terms)
                case ChoiceTerm(test, yes, no):
                    waiting += (test, *(term for _, term in yes.terms + no.terms))
                case RandomTerm(_, below):
                    waiting += (term for _, term in below.terms)


@lru_cache(maxsize=1 << 14)
def seats_read(condition: Condition) -> frozenset[Seat]:
    if isinstance(condition, _Compound):
        return frozenset().union(*map(seats_read, condition.parts))
    seats: set[Seat] = set()
    for part in contents(condition):
        if isinstance(part, ShapeIn | HoldingTerm | ShapeTerm):
            seats.add(part.seat)
        elif isinstance(part, FitTerm):
            seats.update((part.seat, part.seat.partner))
        elif isinstance(part, SolvedTerm):
            seats.update(Seat)
    return frozenset(seats)


@lru_cache(maxsize=1024)
def reads_board(root: Condition | Term) -> bool:
    return any(
        isinstance(part, BoardIn) or (isinstance(part, ParTerm) and None in (part.vulnerable, part.dealer))
        for part in contents(root)
    )


# Nanoseconds of one core for one deal. Table look-ups are left out: they cost less than drawing the deal.
_COSTS = {ArithmeticTerm: 5, ChoiceTerm: 5, RandomTerm: 20, TricksTerm: 30_000_000, ParTerm: 250_000_000}
SLOW = 1_000_000  # a test that costs as much is made last, and only on deals that need it
DEALS_TO_SOLVE = 1000  # for an estimate, unless -n says otherwise


@lru_cache(maxsize=4096)
def cost_of(root: Condition | Term) -> int:
    """Roughly the nanoseconds that testing one deal takes, at most."""
    return sum(_COSTS.get(type(part), 0) for part in contents(root))


def substituted(condition: Condition, by: Callable[[Atom], Condition]) -> Condition:
    """The condition with each atom replaced, and whatever that settles folded away."""
    done: dict[Condition, Condition] = {}

    def visit(part: Condition) -> Condition:
        if part not in done:
            if isinstance(part, AllOf):
                done[part] = all_of(map(visit, part.parts))
            elif isinstance(part, AnyOf):
                done[part] = any_of(map(visit, part.parts))
            elif isinstance(part, NoneOf):
                done[part] = negation(any_of(map(visit, part.parts)))
            else:
                done[part] = by(part)
        return done[part]

    return visit(condition)


def turned(condition: Condition) -> Condition | None:
    """What it asks of each seat, asked of the next. None unless it only adds up holdings and shapes."""
    plain = (_Compound, Within, ShapeIn, HoldingTerm, ShapeTerm)
    if not all(isinstance(part, plain) for part in contents(condition)):
        return None

    def turn(part: Any) -> Any:
        if isinstance(part, Within):
            return Within(tuple((times, turn(term)) for times, term in part.terms), part.ranges)
        return replace(part, seat=part.seat.after(1))

    return substituted(condition, turn)


def on_board(condition: Condition, dealer: Seat | None, vulnerable: Vulnerability | None) -> Condition:
    """The condition on a board with this dealer and vulnerability. A test of an unknown one is false."""

    def settle(atom: Atom) -> Condition:
        if isinstance(atom, Within):
            terms = sum_on_board(atom.terms, dealer, vulnerable)
            return atom if terms is atom.terms else Within(terms, atom.ranges)
        if not isinstance(atom, BoardIn):
            return atom
        holds = (atom.dealers is None or dealer in atom.dealers) and (
            atom.vulnerabilities is None or vulnerable in atom.vulnerabilities
        )
        return ALWAYS if holds else NEVER

    return substituted(condition, settle)


def sum_on_board(terms: Sum, dealer: Seat | None, vulnerable: Vulnerability | None) -> Sum:
    if all(isinstance(term, TableTerm) for _, term in terms):
        return terms
    return tuple((times, _term_on_board(term, dealer, vulnerable)) for times, term in terms)


@lru_cache(maxsize=4096)
def _term_on_board(term: Term, dealer: Seat | None, vulnerable: Vulnerability | None) -> Term:
    def settle(number: Linear) -> Linear:
        return Linear(sum_on_board(number.terms, dealer, vulnerable), number.constant)

    match term if reads_board(term) else None:
        case ArithmeticTerm(operator, operands):
            return ArithmeticTerm(operator, tuple(map(settle, operands)))
        case ChoiceTerm(test, yes, no):
            return ChoiceTerm(on_board(test, dealer, vulnerable), settle(yes), settle(no))
        case RandomTerm(name, below):
            return RandomTerm(name, settle(below))
        case ParTerm(own, opener):
            return ParTerm(vulnerable if own is None else own, dealer if opener is None else opener)
    return term


@dataclass(frozen=True)
class Statement:
    """A part of a filter that must hold, with the text and line that it came from."""

    condition: Condition
    text: str
    line: int


@dataclass(frozen=True)
class Filter:
    """A deal passes when it meets every statement."""

    text: str
    statements: tuple[Statement, ...]
    warnings: tuple[str, ...] = ()
    dealing_hints: tuple[str, ...] = ()  # warnings that only matter to someone who deals from it
    file: str | None = None
    used: tuple[str, ...] = ()  # the other files that it read
    # Only a script has these, but `use` hands the last two on. The predeal is among the statements too.
    script: str | None = None  # the file
    predeal: Condition = ALWAYS
    dealer: Seat | None = None
    vulnerable: Vulnerability | None = None

    @cached_property
    def condition(self) -> Condition:
        return all_of(statement.condition for statement in self.statements)


@dataclass(frozen=True)
class NumberGrouping:
    """Rows by the value of (sum + offset) / scale."""

    text: str
    terms: Sum
    offset: int = 0
    scale: int = 1
    known: Condition = ALWAYS  # the records that have the fields in the sum
    name_of: Callable[[int], str] | None = None  # where the sum is only a code, such as that of a pattern

    def label(self, value: int) -> str | int | Fraction:
        if self.name_of:
            return self.name_of(value)
        return value + self.offset if self.scale == 1 else Fraction(value + self.offset, self.scale)


@dataclass(frozen=True)
class CaseGrouping:
    """Rows by which of these labelled conditions holds; on any deal exactly one does."""

    text: str
    cases: tuple[tuple[str | bool, Condition], ...]

    def label(self, value: int) -> str | bool:
        return self.cases[value][0]


Grouping = NumberGrouping | CaseGrouping


def cell_of(grouping: Grouping, value: int) -> Any:
    """A value's label, as a frame holds it."""
    return as_cell(grouping.label(value))


def roots_of(asked: Condition | Grouping) -> list[Condition | Term]:
    """The conditions and terms that it is made of, for `contents`."""
    if isinstance(asked, NumberGrouping):
        return [asked.known, *(term for _, term in asked.terms)]
    return [case for _, case in asked.cases] if isinstance(asked, CaseGrouping) else [asked]


def is_slow(asked: Condition | Grouping) -> bool:
    """Whether it needs the double-dummy solver."""
    return any(isinstance(part, SolvedTerm) for part in contents(*roots_of(asked)))


def without_slow_tests(condition: Condition) -> Condition:
    """What any deal that passes must meet, as far as can be told with no solver."""

    @cache
    def bound(part: Condition, upper: bool) -> Condition:
        if cost_of(part) < SLOW:
            return part
        if isinstance(part, NoneOf):
            return negation(any_of(bound(each, not upper) for each in part.parts))
        if isinstance(part, AllOf | AnyOf):
            return (all_of if isinstance(part, AllOf) else any_of)(bound(each, upper) for each in part.parts)
        return ALWAYS if upper else NEVER

    return bound(condition, True)


def shape_in(seat: Seat, shapes: Iterable[Shape]) -> Condition:
    distinct = frozenset(shapes)
    if len(distinct) in (0, len(all_shapes())):
        return ALWAYS if distinct else NEVER
    return ShapeIn(seat, distinct)
