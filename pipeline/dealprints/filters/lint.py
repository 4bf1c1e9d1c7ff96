"""Warnings about filters that are valid, but probably do not mean what their authors meant."""

from __future__ import annotations

from collections.abc import Iterator

from dealprints.cards.holdings import Suit
from dealprints.conditions.tree import (
    NEVER,
    AllOf,
    AnyOf,
    Condition,
    ShapeIn,
    Within,
    all_of,
    any_of,
    atoms,
)
from dealprints.filters.lexer import Source
from dealprints.filters.matches import Calls
from dealprints.filters.metrics import BY_NAME, Scope
from dealprints.filters.resolver import Resolved
from dealprints.filters.syntax import (
    And,
    Expression,
    Node,
    Not,
    NumberTest,
    Or,
    Parsed,
    Some,
    Use,
    ValueTest,
    open_choices,
)
from dealprints.filters.values import Lengths

_MOST_FOR_ONE_OF_TWO = 21  # points; whoever asks a side for more means its sum
_MOST_IN_A_SUIT = 10
_FIT = 8  # cards; whoever asks a side for so many in a suit means its two hands together


def cautions(source: Source, body: Node, system: Calls | None = None) -> Iterator[str]:
    for node, negated in _comparisons(body, False):
        text = source.excerpt(node.start, node.end)
        remarks = [] if negated or node.quantifier else [*_any_read_as_all(node, _shortened(text))]
        if isinstance(node, NumberTest):
            remarks += [*_points_misread(node), *_fit_misread(node)]
        else:
            remarks += [*_odd_values(node), *(_calls_never_made(node, system) if system else ())]
        yield from (caution(source, node.start, node.end, remark) for remark in remarks)


def dealing_hints(parsed: Parsed) -> Iterator[str]:
    if "opening" in parsed.uses and not parsed.uses & {"opener", "auction"}:
        yield (
            "`opening` is what a hand would open given the chance, and someone else may open first. "
            "To rule that out, add `opener = s` (or whichever seat), or use `auction = 1NT-P-2C`."
        )


def caution(source: Source, start: int, end: int, remark: str) -> str:
    return f"{source.place(start)}: `{_shortened(source.excerpt(start, end))}` {remark}"


def _shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:80]}…"


def _comparisons(node: Node, negated: bool) -> Iterator[tuple[NumberTest | ValueTest, bool]]:
    """Each comparison, and whether it stands under a `not`."""
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from _comparisons(part, negated)
    elif isinstance(node, Not):
        yield from _comparisons(node.part, not negated)
    elif isinstance(node, Some):
        yield from _comparisons(node.body, negated)
    elif not isinstance(node, Use):
        yield node, negated


def _any_read_as_all(node: NumberTest | ValueTest, text: str) -> Iterator[str]:
    several = open_choices(node.attributes)
    mirrored = (
        isinstance(node, NumberTest) and ">" in node.operator and not open_choices(node.left.attributes)
    )
    if several and (node.operator in ("<", "<=", "<>") or mirrored):
        things = " and ".join(dict.fromkeys(f"{choice.of}s" for choice in several))
        yield f"holds if any one of its {things} does. For all of them, write `every {text}`."


def _points_misread(node: NumberTest) -> Iterator[str]:
    if isinstance(node.right, Expression):
        sides = [(node.left, node.right), (node.right, node.left)]
        pairs = [(one.lone_attribute, other.constant) for one, other in sides if not other.multiples]
    else:
        pairs = [(node.left.lone_attribute, max(high for _, high in node.right))]
    for attribute, number in pairs:
        if attribute is None or attribute.metric not in (BY_NAME["hcp"], BY_NAME["points"]):
            continue
        name = attribute.metric.name
        if len(attribute.seats) == 2 and not node.quantifier and number > _MOST_FOR_ONE_OF_TWO:
            seats = [seat.letter.lower() for seat in attribute.seats]
            ways = f"`sum {''.join(seats)}.{name}` or `{' + '.join(f'{seat}.{name}' for seat in seats)}`"
            yield f"asks it of one hand or the other, not of their sum. For the sum, write {ways}."
        if not attribute.seats and attribute.suits == (Suit.SPADES,) and number > _MOST_IN_A_SUIT:
            yield f"counts spades alone, since attributes have no seats here. For the hand, write `{name}`."


def _fit_misread(node: NumberTest) -> Iterator[str]:
    attribute, right = node.left.lone_attribute, node.right
    if not attribute or attribute.metric is not BY_NAME["length"] or node.quantifier or "<" in node.operator:
        return
    least = right.constant + (node.operator == ">") if isinstance(right, Expression) else min(right).low
    if least >= _FIT and len(attribute.seats) == 2 and attribute.seats[0].partner in attribute.seats:
        suits = attribute.suits
        letters = suits if isinstance(suits, str) else "".join(suit.letter.lower() for suit in suits)
        side = "".join(seat.letter.lower() for seat in attribute.seats)
        fit = f"{side}.fit" if letters == "shdc" else f"{side}.{letters}.fit"
        yield f"asks it of one hand or the other, not of their sum. For the sum, write `{fit}`."


def _odd_values(node: ValueTest) -> Iterator[str]:
    name = node.attribute.metric.name
    if name == "shape" and (lengths := next(filter(_looks_ordered, node.values), None)):
        ordered = lengths._replace(ordered=True)
        yield f"takes {lengths} in any order. For that order, use `distribution` or `{ordered}`."
    if name == "cards" and any(cards.size == 0 for cards in node.values):
        yield "asks for at least no cards, which any hand has. For a void, write `suit = -`."


def _looks_ordered(value: Lengths) -> bool:
    lengths = [-1 if length is None else length for length in value.lengths]
    return not value.ordered and lengths != sorted(lengths, reverse=True)


def _calls_never_made(node: ValueTest, system: Calls) -> Iterator[str]:
    metric = node.metric
    is_call = metric.of_system and metric.scope is Scope.HAND
    if is_call and set(node.values).isdisjoint(system.possible(metric.name)):
        yield f"names no {metric.name} that the system '{system.name}' makes."
    if metric is BY_NAME["auction"]:
        for call in filter(None, map(system.unmade, node.values)):
            yield f"has the call {call}, which the system '{system.name}' never makes there."


_MOST_COMPARED = 60  # statements, and tests in them; past this only a `.` with no `;` after it is noticed


def idle_periods(source: Source, resolved: list[Resolved]) -> Iterator[str]:
    """A warning for each `.` statement that plainly changes nothing."""
    last_demand = max((place for place, each in enumerate(resolved) if not each.clause.accepts), default=-1)
    tests = atoms(AllOf(tuple(each.condition for each in resolved)))
    small = max(len(resolved), sum(1 for _ in tests)) <= _MOST_COMPARED
    for place, (clause, _) in enumerate(resolved):
        reason = None
        if clause.accepts and place > last_demand:
            reason = "a deal that reaches the end passes anyway. To require it, end it with `;`"
        elif clause.accepts and small:
            reason = _why_idle(resolved, place)
        if reason:
            yield caution(source, clause.start, clause.end, f"ends in `.` and changes nothing: {reason}.")


def _why_idle(resolved: list[Resolved], place: int) -> str | None:
    before, after = resolved[:place], resolved[place + 1 :]
    known = all_of(
        [resolved[place].condition, *(each.condition for each in before if not each.clause.accepts)]
    )
    facts = known.parts if isinstance(known, AllOf) else (known,)
    passed = any_of(each.condition for each in before if each.clause.accepts)
    if (
        known == NEVER
        or _follows(passed, facts)
        or any(_clash(one, other) for one in facts for other in facts)
    ):
        return "it holds for no deal that gets this far"
    if all(_follows(each.condition, facts) for each in after if not each.clause.accepts):
        return "a deal that meets it meets the later statements too"
    return None


def _follows(goal: Condition, facts: tuple[Condition, ...]) -> bool:
    if any(_narrower(fact, goal) for fact in facts):
        return True
    if isinstance(goal, AllOf | AnyOf):
        return (all if isinstance(goal, AllOf) else any)(_follows(part, facts) for part in goal.parts)
    return False


def _narrower(one: Condition, other: Condition) -> bool:
    if isinstance(one, Within) and isinstance(other, Within) and one.terms == other.terms:
        return all(
            any(start <= low and high <= end for start, end in other.ranges) for low, high in one.ranges
        )
    if isinstance(one, ShapeIn) and isinstance(other, ShapeIn) and one.seat == other.seat:
        return one.shapes <= other.shapes
    if isinstance(one, AnyOf) and isinstance(other, AnyOf):
        return set(one.parts) <= set(other.parts)
    return one == other


def _clash(one: Condition, other: Condition) -> bool:
    if isinstance(one, Within) and isinstance(other, Within) and one.terms == other.terms:
        return all(high < start or end < low for low, high in one.ranges for start, end in other.ranges)
    if isinstance(one, ShapeIn) and isinstance(other, ShapeIn) and one.seat == other.seat:
        return one.shapes.isdisjoint(other.shapes)
    return False
