"""From a syntax tree to the resolved form: every choice of seat and suit is written out."""

from __future__ import annotations

import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import chain, combinations, product
from math import lcm
from typing import Any, NamedTuple, Protocol, cast

from dealprints.cards.calls import CALLS
from dealprints.cards.holdings import SMALL_CARDS, TEN, Holding, Suit
from dealprints.cards.notation import Dealprint, class_members
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.linear import Range, Target, contains, within
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    BoardIn,
    Condition,
    FitTerm,
    HoldingTerm,
    Linear,
    NumberGrouping,
    ParTerm,
    RecordTest,
    ShapeTerm,
    Statement,
    Term,
    TricksTerm,
    Within,
    all_of,
    any_of,
    negation,
    shape_in,
)
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.lexer import Source
from dealprints.filters.metrics import BY_NAME, CALL_METRICS, Metric, Scope
from dealprints.filters.syntax import (
    ALL_SUITS,
    And,
    Attribute,
    Choice,
    Clause,
    Comparison,
    Definition,
    Expression,
    Extreme,
    Match,
    Node,
    Not,
    Or,
    Some,
    Use,
    choices,
)
from dealprints.filters.values import Cards, Lengths, calls_matching, first_passes, side_shapes
from dealprints.plumbing.text import plain

_ZERO = Range(Fraction(0), Fraction(0))


class Bindings(NamedTuple):
    """What is settled at a place in the tree."""

    hand: Seat = Seat.SOUTH  # the seat of attributes that have none
    named_suits: Mapping[str, Suit] = {}
    chosen: Mapping[Choice, int] = {}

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

    def factors(self, expression: Expression) -> dict[Term, Fraction]:
        """The terms of the attributes that are sums of terms, with equal ones merged."""
        factors: dict[Term, Fraction] = defaultdict(Fraction)
        for factor, part in expression.multiples:
            if isinstance(part, Attribute):
                for unit, term in terms_of(part.metric, self.seat(part), self.suits(part)):
                    factors[term] += factor * unit
        return factors


class Calls(Protocol):
    """What resolving asks of a bidding system, whose own rules are resolved here too."""

    def calls(self, section: str, seat: Seat, calls: Collection[str]) -> Condition: ...
    def opener(self, dealer: Seat, seat: Seat | None) -> Condition: ...
    def auction(self, dealer: Seat, calls: tuple[str, ...]) -> Condition: ...


class Resolver:
    """Resolves trees, building each kind of hand once for a seat. Only calls need the system.

    With `tabulate`, a kind of hand that reads one holding or one shape is a single term of a sum. Without,
    the sum is taken case by case, which is the form that version 1 of the sampler draws from.
    """

    def __init__(
        self, system: Calls | None = None, used: Mapping[Use, Condition] = {}, tabulate: bool = False
    ) -> None:
        self._system = system
        self._used = used
        self._tabulate = tabulate
        self.tabulated = False  # whether that has made a difference
        self._kinds: dict[tuple[Definition, Seat], Condition] = {}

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
            self._match(node, way) if isinstance(node, Match) else self._comparison(node, way)
            for way in bindings.each_way(node.attributes)
        ]
        return all_of(ways) if node.every else any_of(ways)

    def _comparison(self, node: Comparison, bindings: Bindings) -> Condition:
        if isinstance(node.right, Expression):
            total, target = node.left + node.right.times(-1), Target(node.operator, (_ZERO,))
        else:
            total, target = node.left, Target(node.operator, node.right)
        target = target.less(total.constant)
        if not total.is_sum:
            from dealprints.conditions.arithmetic import among

            number, scale, known = self.number(Expression(total.multiples), bindings)
            return all_of([known, among(number, target.whole(Fraction(1, scale)))])
        if len(total.multiples) == 1:
            factor, attribute = total.multiples[0].factor, total.attributes[0]
            metric, ranges = attribute.metric, target.whole(factor or Fraction(1))
            if factor and metric.scope is Scope.RECORD:
                return RecordTest(metric.name, f"in {ranges}", partial(contains, ranges))
            if factor and metric.yes_or_no and metric.of_shape:
                shapes = (shape for shape in all_shapes() if contains(ranges, metric.of_shape(shape)))
                return shape_in(bindings.seat(attribute), shapes)
        return self._case_by_case(total, target, bindings)

    def _case_by_case(self, total: Expression, target: Target, bindings: Bindings) -> Condition:
        """Kinds of hand and a record's tricks are no terms, so each of their values is a case of its own."""
        factors = bindings.factors(total)
        cases = []
        for (factor, _), attribute in zip(total.multiples, total.attributes, strict=True):
            found = self._cases(attribute.metric, bindings.seat(attribute))
            if (
                self._tabulate
                and len(found) == 2
                and len(total.multiples) > 1
                and (table := _table(found[0][1]))
            ):
                self.tabulated, target = True, target.less(factor * table.constant)
                for times, term in table.terms:
                    factors[term] += factor * times
            elif found:
                cases.append([(factor * value, condition) for value, condition in found])
        return any_of(
            all_of(
                [*(holds for _, holds in case), within(factors, target.less(sum(value for value, _ in case)))]
            )
            for case in product(*cases)
        )

    def number(self, expression: Expression, bindings: Bindings) -> tuple[Linear, int, Condition]:
        """A whole number, the scale that it is to be divided by, and the records for which it is known."""
        from dealprints.conditions import arithmetic

        parts = [(factor, arithmetic.single(term)) for term, factor in bindings.factors(expression).items()]
        known: list[Condition] = []
        for factor, part in expression.multiples:
            if isinstance(part, Extreme):
                operands = [self.number(operand, bindings) for operand in part.operands]
                scale = lcm(*(own for _, own, _ in operands))
                pick = arithmetic.maximum if part.name == "max" else arithmetic.minimum
                parts.append(
                    (
                        factor / scale,
                        pick(*(arithmetic.times(each, scale // own) for each, own, _ in operands)),
                    )
                )
                known += (each for _, _, each in operands)
            elif cases := self._cases(part.metric, bindings.seat(part)):
                parts += ((factor * value, arithmetic.truth(holds)) for value, holds in cases if value)
                known += [any_of(holds for _, holds in cases)] if part.metric.scope is Scope.RECORD else []
        parts.append((expression.constant, arithmetic.constant(1)))
        scale = lcm(*(factor.denominator for factor, _ in parts))
        total = arithmetic.add(*(arithmetic.times(number, int(factor * scale)) for factor, number in parts))
        return total, scale, all_of(known)

    def _cases(self, metric: Metric, seat: Seat) -> list[tuple[int, Condition]]:
        if isinstance(metric, Definition):
            if (metric, seat) not in self._kinds:
                self._kinds[metric, seat] = self.resolve(metric.body, Bindings(seat))
            return [(1, self._kinds[metric, seat]), (0, negation(self._kinds[metric, seat]))]
        if metric.name == "tricks":
            return [(tricks, RecordTest("tricks", f"is {tricks}", tricks.__eq__)) for tricks in range(14)]
        return []

    def _match(self, node: Match, bindings: Bindings) -> Condition:
        metric, negated = node.attribute.metric, node.operator == "<>"
        if metric.scope is Scope.RECORD:
            return record_matches(metric.name, node.values, negated)
        if metric.name == "dealer":
            return dealer_in(chain(*node.values), negated)
        if metric.name == "vulnerable":
            return vulnerability_in(node.values, negated)
        if metric.name in ("opener", "auction"):
            return any_of(
                all_of([dealer_in([dealer]), _unless(negated, self._bidding(node, dealer))])
                for dealer in Seat
            )
        return _unless(negated, self._cards_match(node, bindings))

    def _bidding(self, node: Match, dealer: Seat) -> Condition:
        assert self._system is not None
        if node.attribute.metric.name == "auction":
            return any_of(self._system.auction(dealer, calls) for calls in node.values)
        return any_of(self._system.opener(dealer, seat) for seats in node.values for seat in seats or [None])

    def _cards_match(self, node: Match, bindings: Bindings) -> Condition:
        name, seat = node.attribute.metric.name, bindings.seat(node.attribute)
        if name in CALL_METRICS:
            assert self._system is not None
            return self._system.calls(name, seat, node.values)
        if name in ("cards", "suit"):
            return holds(seat, bindings.suits(node.attribute)[0], node.values, exactly=name == "suit")
        if name == "makes":
            return makes(seat, node.values)
        if name == "combined":
            return combined_in(seat, node.values)
        if name in ("shape", "distribution"):
            return shape_in(seat, chain(*(lengths.shapes for lengths in node.values)))
        return generic_in(node.values) if name == "generic" else dealprint_in(node.values)


def _table(kind: Condition) -> Linear | None:
    """1 for this kind of hand and else 0, if that is a function of one holding or of one shape."""
    from dealprints.conditions.arithmetic import is_plain, truth

    return number if is_plain(number := truth(kind)) else None


def _unless(negated: bool, condition: Condition) -> Condition:
    return negation(condition) if negated else condition


def terms_of(metric: Metric, seat: Seat, suits: tuple[Suit, ...]) -> Iterator[tuple[Fraction, Term]]:
    """The terms that add up to a metric of one hand, or of its side, in these suits."""
    if metric.scope is Scope.SIDE:
        if len(suits) > 1:
            yield Fraction(1), FitTerm(seat, suits)
        else:
            for partner in (seat, seat.partner):
                yield from terms_of(BY_NAME["length"], partner, suits)
    if metric.solved:
        yield Fraction(1), ParTerm() if metric.scope is Scope.DEAL else _tricks(seat, Strain(suits[0]))
    unit = Fraction(1, metric.parts)
    if metric.in_suit:
        yield from ((unit, HoldingTerm(seat, suit, metric.name, metric.in_suit)) for suit in suits)
    if metric.of_shape:
        yield unit, ShapeTerm(seat, metric.name, metric.of_shape)
    for name in metric.plus:
        yield from terms_of(BY_NAME[name], seat, suits if metric.scope is Scope.SUMMED else ALL_SUITS)


_FROM_WEST = (Seat.WEST, Seat.NORTH, Seat.EAST, Seat.SOUTH)


def holds(seat: Seat, suit: Suit, wanted: tuple[Cards, ...], *, exactly: bool = False) -> Condition:
    """The seat holds one of these combinations in the suit: at least, or exactly."""
    tests = [cards.exactly if exactly else cards.among for cards in wanted]
    if any(cards.size == 0 for cards in wanted) and not exactly:
        return ALWAYS

    def value(holding: Holding) -> int:
        return int(any(test(holding) for test in tests))

    name = f"{'suit' if exactly else 'cards'} {','.join(map(str, wanted))}"
    return Within(((1, HoldingTerm(seat, suit, name, value)),), ((1, 1),))


def _tricks(declarer: Seat, strain: Strain) -> TricksTerm:
    return TricksTerm(declarer, None if strain is Strain.NOTRUMP else Suit(strain))


def makes(declarer: Seat, bids: Iterable[str]) -> Condition:
    """Only the lowest bid in each strain need be tried."""
    levels = {Strain.parse(bid[1:]): int(bid[0]) for bid in sorted(bids, reverse=True)}
    return any_of(
        Within(((1, _tricks(declarer, strain)),), ((level + 6, UNBOUNDED),))
        for strain, level in sorted(levels.items(), reverse=True)
    )


def combined_in(seat: Seat, wanted: Iterable[Lengths]) -> Condition:
    """The lengths of the side's first three suits, as the digits of one sum, are those of a wanted shape."""
    places = dict(zip(Suit, (14 * 14, 14, 1), strict=False))
    factors = {
        term: Fraction(place)
        for suit, place in places.items()
        for _, term in terms_of(BY_NAME["fit"], seat, (suit,))
    }
    shapes = {shape for each in wanted for shape in each.among(side_shapes())}
    codes = (Fraction(sum(place * shape[suit] for suit, place in places.items())) for shape in shapes)
    return within(factors, Target("=", tuple(Range(code, code) for code in codes)))


def by_combined(text: str, seat: Seat) -> NumberGrouping:
    """Rows by the side's pattern a >= b >= c >= d, coded as 196a + 14b + c.

    That is a sum of fits: the best of four suits is a, the best of each three add up to 3a + b, and the best
    of each two to 3a + 2b + c.
    """
    weights = {4: 157, 3: 12, 2: 1}
    terms = tuple(
        (weight, FitTerm(seat, suits))
        for size, weight in weights.items()
        for suits in combinations(Suit, size)
    )
    return NumberGrouping(text, terms, name_of=_pattern_of)


def _pattern_of(code: int) -> str:
    longest, second, third = code // 196, code // 14 % 14, code % 14
    return str(Shape(longest, second, third, 26 - longest - second - third))


def holding_cases(seat: Seat, suit: Suit) -> tuple[tuple[str, Condition], ...]:
    """Each holding as honours and x's, from the void up, with the condition that the seat has just that."""

    def number(holding: Holding) -> int:
        return holding // TEN * 9 + (holding & SMALL_CARDS).bit_count()

    terms = ((1, HoldingTerm(seat, suit, "honours and x's", number)),)
    numbered = enumerate(Cards(honours * TEN, small) for honours in range(32) for small in range(9))
    return tuple(
        (str(cards), Within(terms, ((place, place),)))
        for place, cards in sorted(numbered, key=lambda each: (each[1].size, each[1].named))
    )


def dealprint_in(dealprints: Iterable[tuple[Lengths, ...]]) -> Condition:
    return any_of(
        all_of(shape_in(seat, hand.shapes) for seat, hand in zip(_FROM_WEST, hands, strict=True))
        for hands in dealprints
    )


def generic_in(dealprints: Iterable[Dealprint]) -> Condition:
    members = sorted({member for dealprint in dealprints for member in class_members(dealprint)})
    return any_of(all_of(map(shape_in, _FROM_WEST, ([shape] for shape in member))) for member in members)


def dealer_in(seats: Iterable[Seat], negated: bool = False) -> Condition:
    dealers = frozenset(Seat).difference(seats) if negated else frozenset(seats)
    return BoardIn(dealers=dealers) if dealers else NEVER


def vulnerability_in(listed: Iterable[Vulnerability], negated: bool) -> Condition:
    allowed = frozenset(Vulnerability).difference(listed) if negated else frozenset(listed)
    return BoardIn(vulnerabilities=allowed) if allowed else NEVER


def record_matches(name: str, values: tuple[Any, ...], negated: bool) -> Condition:
    """A record's field has one of the values or, if negated, is known and has none of them."""
    fields, fits = _RECORD_FIELDS[name]

    def passes(found: Any) -> bool:
        return any(map(partial(fits, found), values))

    matching = any_of(RecordTest(field, f"{name} in {values!r}", passes) for field in fields)
    known = any_of(RecordTest(field, "known", lambda found: len(found) > 0) for field in fields)
    return all_of([known, negation(matching)]) if negated else matching


def _starts_with(auction: list[str], calls: tuple[str, ...]) -> bool:
    """First passes are skipped, unless the calls themselves begin with some."""
    start = 0 if first_passes(calls) or calls[0] == "*" else first_passes(auction)
    return _pattern(calls).match("".join(map(_LETTERS.__getitem__, auction[start:]))) is not None


_LETTERS = {call: chr(0x100 + place) for place, call in enumerate(CALLS)}


@cache
def _pattern(calls: tuple[str, ...]) -> re.Pattern[str]:
    """With a letter for each call, the wildcards are those of file names."""
    parts = (
        call if call == "*" else f"[{''.join(map(_LETTERS.__getitem__, calls_matching(call)))}]"
        for call in calls
    )
    return re.compile(fnmatch.translate("".join(parts) + "*"))


def _has_part(text: str, part: str) -> bool:
    return _folded(part) in _folded(text)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", plain(text)).casefold().split())


# For each metric, the fields that it reads and whether what is found there fits one value.
_RECORD_FIELDS: dict[str, tuple[tuple[str, ...], Callable[[Any, Any], bool]]] = {
    "contract": (("contract",), lambda found, contract: contract in (found, found.rstrip("X"))),
    "declarer": (("declarer",), lambda found, seats: any(found == seat.letter for seat in seats)),
    "lead": (("lead",), str.startswith),
    "bidding": (("auction",), _starts_with),
    "player": (("north", "east", "south", "west"), _has_part),
    "event": (("event",), _has_part),
    "date": (("date",), _has_part),
}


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
