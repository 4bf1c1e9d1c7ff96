"""Whether one deal meets a condition, in the plainest way. Faster code is tested against this."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from dealprints.cards.deals import Deal, holdings_of
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import (
    AllOf,
    AnyOf,
    ArithmeticTerm,
    BoardIn,
    ChoiceTerm,
    Condition,
    HoldingTerm,
    NoneOf,
    RecordTerm,
    RecordTest,
    ShapeIn,
    ShapeTerm,
    Term,
    Within,
)


def passes(
    condition: Condition,
    deal: Deal,
    *,
    dealer: Seat | None = None,
    vulnerable: Vulnerability | None = None,
    record: Mapping[str, Any] | None = None,
) -> bool:
    """A test of a dealer, a vulnerability or a field that is not given is false."""

    @cache  # conditions share parts
    def holds(part: Condition) -> bool:
        match part:
            case AllOf():
                return all(map(holds, part.parts))
            case AnyOf():
                return any(map(holds, part.parts))
            case NoneOf():
                return not any(map(holds, part.parts))
            case Within(terms, ranges):
                total = sum(coefficient * term_value(term, deal, record) for coefficient, term in terms)
                return any(low <= total <= high for low, high in ranges)
            case ShapeIn(seat, shapes):
                return deal[seat].shape in shapes
            case BoardIn(dealers, vulnerabilities):
                return (dealers is None or dealer in dealers) and (
                    vulnerabilities is None or vulnerable in vulnerabilities
                )
            case RecordTest():
                found = (record or {}).get(part.field)
                return found is not None and part.passes(found)

    return holds(condition)


_OPERATIONS = {
    "*": lambda a, b: a * b,
    "/": lambda a, b: int(Fraction(a, b)) if b else 0,
    "%": lambda a, b: a - b * int(Fraction(a, b)) if b else 0,
    "max": max,
    "min": min,
}


def number_value(number, deal):
    return number.constant + sum(times * term_value(term, deal) for times, term in number.terms)


def term_value(term: Term, deal: Deal, record=None) -> int:
    if isinstance(term, RecordTerm):
        return (record or {}).get(term.field) or 0
    if isinstance(term, HoldingTerm):
        return term.value(holdings_of(deal)[term.seat][term.suit])
    if isinstance(term, ShapeTerm):
        return term.value(deal[term.seat].shape)
    if isinstance(term, ChoiceTerm):
        return number_value(term.yes if passes(term.test, deal) else term.no, deal)
    if isinstance(term, ArithmeticTerm):
        return reduce(_OPERATIONS[term.operator], (number_value(each, deal) for each in term.operands))
    return max(deal[term.seat].shape[suit] + deal[term.seat.partner].shape[suit] for suit in term.suits)
