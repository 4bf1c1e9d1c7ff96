"""Reading one comparison: its arithmetic, its operator, and its numbers or other values."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar, cast

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.ranges import Range
from dealprints.filters import limits
from dealprints.filters.attributes import EXAMPLE, Context, read_attribute, seats_of
from dealprints.filters.lexer import Cursor
from dealprints.filters.metrics import BY_NAME, ValuedMetric
from dealprints.filters.syntax import (
    KEYWORDS,
    Attribute,
    Definition,
    Expression,
    Extreme,
    Multiple,
    NumberTest,
    ValueTest,
    open_choices,
)
from dealprints.filters.values import bids_between
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.source import Token
from dealprints.plumbing.text import quoted

Item = TypeVar("Item")

OPERATORS = ("=", "<>", "<", "<=", ">", ">=")
_TRUTHS = {"yes": 1, "true": 1, "no": 0, "false": 0}
_ONE = Fraction(1)


def read_comparison(cursor: Cursor, context: Context) -> NumberTest | ValueTest:
    start = cursor.peek().start
    quantifier = cursor.take().text if cursor.at(("every",)) or _at_prefix(cursor, "any") else ""
    if quantifier and (cursor.peek().text == "not" or cursor.peek(1).text == "in" or opens_condition(cursor)):
        hint = f"`{quantifier}` stands just before one comparison: {quantifier} s.hs.length < 5."
        raise cursor.unexpected("a comparison", hint)
    left = read_expression(cursor, context)
    alone = left.lone_attribute
    if alone and isinstance(alone.metric, ValuedMetric):
        operator, values = _read_match(cursor, alone.metric)
        return ValueTest(alone, operator, values, quantifier, start, cursor.previous.end)
    right: Expression | tuple[Range, ...]
    if alone and alone.metric.yes_or_no and cursor.peek().text not in OPERATORS:
        operator, right = "=", Expression(constant=_ONE)
    else:
        operator = _read_operator(cursor, alone)
        right = _read_right(cursor, context, alone)
    comparison = NumberTest(left, operator, right, quantifier, start, cursor.previous.end)
    check_numbers(cursor, comparison.attributes)
    _check_points(cursor, comparison)
    if alone and isinstance(alone.metric, Definition) and alone.metric not in context.definitions.values():
        _check_yes_or_no(cursor, comparison)
    return comparison


def _at_prefix(cursor: Cursor, word: str) -> bool:
    """`any` and `sum` are no keywords, since a `define` may have such a name."""
    following = cursor.peek(1)
    return cursor.at((word,)) and following.kind in ("word", "number") and following.text not in KEYWORDS


def _check_yes_or_no(cursor: Cursor, test: NumberTest) -> None:
    """A name of the system may be a slip for a metric, as in `s.long >= 6`."""
    if (test.right.constant if isinstance(test.right, Expression) else max(test.right).high) > 1:
        name = test.attributes[0].metric.name
        hint = did_you_mean(name, BY_NAME).strip() or "Write it with no comparison."
        raise cursor.source.error(test.start, f"the system defines {quoted(name)} as a yes or no", hint)


def _check_points(cursor: Cursor, test: NumberTest) -> None:
    """Refuse a number that is meant in hundredths, as a script has `cccc` and `quality`."""
    if isinstance(test.right, Expression):
        total = test.left + test.right.times(-1)
        number = abs(total.constant)
    else:
        total, number = test.left, min(test.right).low
    factor = max((abs(each.factor) for each in total.multiples), default=0)
    if number >= 100 * factor > 0 and all(each.metric.in_hundredths for each in total.attributes):
        cause = f"a filter counts '{total.attributes[0].metric.name}' in points, and a script in hundredths"
        raise cursor.source.error(test.start, cause, f"For {float(number):g}, write {float(number / 100):g}.")


def opens_condition(cursor: Cursor) -> bool:
    """Whether a bracket opens here that holds a condition, rather than part of a sum."""
    return cursor.peek().text == "(" and cursor.after_bracket().text not in (*OPERATORS, "+", "-", "*")


def check_numbers(cursor: Cursor, attributes: tuple[Attribute, ...]) -> None:
    for attribute in attributes:
        metric = attribute.metric
        if isinstance(metric, ValuedMetric):
            hint = f"It stands alone on the left: {metric.name} = {metric.example}."
            raise cursor.source.error(attribute.start, f"'{metric.name}' is not a number", hint)
    if len(attributes) > limits.MAX_ATTRIBUTES:
        cause = f"the comparison has more than the limit of {limits.MAX_ATTRIBUTES} attributes"
        raise cursor.source.error(
            attributes[limits.MAX_ATTRIBUTES].start, cause, "Write 2 * s.hcp to repeat one."
        )


def read_expression(cursor: Cursor, context: Context, depth: int = 0) -> Expression:
    multiples: list[Multiple] = []
    constant = Fraction(0)
    sign = cursor.accept("+", "-")
    while True:
        part = _read_product(cursor, context, depth)
        part = part.times(-1) if sign and sign.text == "-" else part
        multiples += part.multiples
        constant += part.constant
        sign = cursor.accept("+", "-")
        if sign is None:
            return Expression(tuple(multiples), constant)
        if sign.text == "+" and cursor.peek().text in ("", ";", ".", ",", ")", "and", "or"):
            raise sign.error("nothing follows this '+'", "For 12 or more, write >= 12.")


def _read_product(cursor: Cursor, context: Context, depth: int) -> Expression:
    product = _read_factor(cursor, context, depth)
    while times := cursor.accept("*"):
        other = _read_factor(cursor, context, depth)
        if product.multiples and other.multiples:
            raise times.error("attributes cannot be multiplied together", "Multiply by a number: 2 * s.aces.")
        product = product.times(other.constant) if product.multiples else other.times(product.constant)
        if not limits.is_within_limits(product):
            raise times.error("this product is past the limits", limits.NUMBERS)
    return product


def _read_factor(cursor: Cursor, context: Context, depth: int) -> Expression:
    token = cursor.peek()
    if cursor.peek(token.text in ("+", "-")).kind == "number":
        return Expression(constant=_read_number(cursor))
    if cursor.accept("("):
        limits.check_depth(token, depth + 1)
        inner = read_expression(cursor, context, depth + 1)
        cursor.expect(")", "A bracket in a sum holds only attributes and numbers: (n.hcp + s.hcp) >= 26.")
        return inner
    if token.text == "." and cursor.peek(1).kind == "number":
        raise token.error("a number starts with a digit", "Write 0.5 for a half.")
    if token.kind == "string":
        raise token.error("quotes are out of place here", "Only `player`, `event` and `date` take them.")
    if token.text in ("max", "min") and cursor.peek(1).text == "(":
        return Expression((Multiple(_ONE, _read_extreme(cursor, context, depth + 1)),))
    if _at_prefix(cursor, "sum"):
        return _summed(cursor.take(), read_attribute(cursor, context))
    if token.kind == "word" and cursor.peek(1).text == "(" and token.text not in KEYWORDS:
        hint = f"{EXAMPLE} A script for `dealer` is read from a file that ends in .dlr."
        hint = "Write it with no brackets: sum ns.hcp >= 25." if token.text == "sum" else hint
        raise token.error("filters have no functions but max and min", hint)
    return Expression((Multiple(_ONE, read_attribute(cursor, context)),))


def _summed(word: Token, attribute: Attribute) -> Expression:
    """The attribute for each of its seats, or each of its suits, added up."""
    several = open_choices((attribute,))
    if len(several) > 1:
        seats = [seat.letter for seat in attribute.seats]
        rest = f"{''.join(sorted(Suit(suit).letter for suit in several[1].options))}.{attribute.metric.name}"
        in_one, in_all = (" + ".join(f"{how}{seat}.{rest}" for seat in seats).lower() for how in ("", "sum "))
        raise word.error(
            "this can be added up in two ways", f"For any one suit, write {in_one}. For all: {in_all}."
        )
    parts = [attribute]
    if several and several[0].of == "suit":
        parts = [replace(attribute, suits=(suit,)) for suit in cast(tuple[Suit, ...], several[0].options)]
    elif several:
        of_side = several[0].of == "side"
        seats_summed = cast(tuple[Seat, ...], several[0].options)
        parts = [replace(attribute, seats=(seat, seat.partner)[: 1 + of_side]) for seat in seats_summed]
    return Expression(tuple(Multiple(_ONE, part) for part in parts))


def _read_extreme(cursor: Cursor, context: Context, depth: int) -> Extreme:
    name, hint = cursor.take(), "Write it like this: max(s.h.length, s.s.length) >= 5."
    limits.check_depth(cursor.take(), depth)
    operands = [read_expression(cursor, context, depth)]
    while cursor.accept(","):
        operands.append(read_expression(cursor, context, depth))
    cursor.expect(")", hint)
    if len(operands) < 2:
        raise name.error(f"'{name.text}' needs two numbers or more", hint)
    return Extreme(name.text, tuple(operands))


def _read_number(cursor: Cursor) -> Fraction:
    sign = cursor.accept("+", "-")
    token = cursor.peek()
    if token.kind != "number":
        raise cursor.unexpected("a number", "A list holds numbers and ranges: 15:17,20:21.")
    if len(token.text) > 30 or not limits.is_number(number := Fraction(token.text)):
        raise token.error("this number is past the limits", limits.NUMBERS)
    cursor.take()
    return -number if sign and sign.text == "-" else number


def _read_operator(cursor: Cursor, alone: Attribute | None) -> str:
    if cursor.peek().text not in OPERATORS:
        hint = EXAMPLE
        if alone:
            typed = cursor.source.excerpt(alone.start, cursor.previous.end)[:60]
            hint = f"Compare it, as in {typed} = {alone.metric.example}."
        raise cursor.unexpected("=, <>, <, <=, > or >=", hint)
    return cursor.take().text


def _read_right(cursor: Cursor, context: Context, alone: Attribute | None) -> Expression | tuple[Range, ...]:
    operator, first = cursor.previous, cursor.peek()
    if alone and alone.metric.yes_or_no and first.text in _TRUTHS and first.text not in context.definitions:
        return Expression(constant=Fraction(_TRUTHS[cursor.take().text]))
    signed = first.text in ("+", "-")
    listed = cursor.peek(signed).kind == "number" and cursor.at((":", ","), signed + 1)
    if not (listed or _at_dashed_range(cursor)):
        return read_expression(cursor, context)
    ranges = tuple(_read_list(cursor, lambda: _read_range(cursor)))
    if operator.text not in ("=", "<>"):
        cause = f"a list or range cannot follow '{operator.text}'"
        raise operator.error(cause, "Use = for in the list and <> for not in it.")
    return ranges


def _at_dashed_range(cursor: Cursor) -> bool:
    """`15-17` is a range, but `17 - 2` and `15 - 17 + n.hcp` are sums."""
    low, dash, high = cursor.peek(), cursor.peek(1), cursor.peek(2)
    numbers = (low.kind, dash.text, high.kind) == ("number", "-", "number")
    return numbers and float(low.text) <= float(high.text) and not cursor.at(("+", "-", "*"), 3)


def _read_range(cursor: Cursor) -> Range:
    first = cursor.peek()
    low = _read_number(cursor)
    high = _read_number(cursor) if cursor.accept(":", "-") else low
    if low > high:
        raise first.error("this range runs backward", f"Write {float(high):g}:{float(low):g}.")
    return Range(low, high)


def _read_list(cursor: Cursor, read_item: Callable[[], Item]) -> list[Item]:
    items = [read_item()]
    while comma := cursor.accept(","):
        if len(items) == limits.MAX_LIST:
            cause = f"the list is longer than the limit of {limits.MAX_LIST:,} values"
            raise comma.error(cause, "Use ranges, or x for any length.")
        if _attribute_follows(cursor):
            raise comma.error("a comma joins values, not conditions", "Write `;` or `and`.")
        items.append(read_item())
    return items


def _read_match(cursor: Cursor, metric: ValuedMetric) -> tuple[str, tuple[Any, ...]]:
    hint = f"Write it like this: {metric.name} = {metric.example}"
    if cursor.peek().text not in ("=", "<>"):
        raise cursor.unexpected("= or <>", hint)
    operator = cursor.take().text

    def read_item() -> tuple[Any, ...]:
        first = cursor.peek()
        ends = [_value_text(cursor, hint, metric.marks)]
        if metric.takes_ranges and cursor.accept(":"):
            ends.append(_value_text(cursor, hint))
        try:
            values = tuple(map(metric.read, ends))
            return bids_between(*values) if len(values) == 2 else values
        except InputError as error:
            raise first.error(str(error), hint) from None

    return operator, tuple(dict.fromkeys(value for item in _read_list(cursor, read_item) for value in item))


def _value_text(cursor: Cursor, hint: str, marks: tuple[str, ...] = ()) -> str:
    """The tokens up to the end of a value, which may hold spaces: `A K x`, `1NT - P`."""
    first = cursor.peek()
    if not _in_value(first, marks):
        raise cursor.unexpected("a value", hint)
    last = cursor.take()
    opened = last.text == "("
    while last.kind != "string" and (token := cursor.peek()).kind != "string":
        gap = cursor.source.text[last.end : token.start]
        if not _in_value(token, (*marks, ")") if opened else marks):
            break
        if gap and (_attribute_follows(cursor) or ("\n" in gap and last.text != "-")):
            break
        last = cursor.take()
        opened = last.text == "(" or (opened and last.text != ")")
    return cursor.source.excerpt(first.start, last.end) if first is not last else first.typed


def _in_value(token: Token, marks: tuple[str, ...]) -> bool:
    return token.text in ("-", "=", *marks) or (
        token.kind in ("word", "number", "string") and token.text not in KEYWORDS
    )


def _attribute_follows(cursor: Cursor) -> bool:
    seats, period, word = cursor.peek(), cursor.peek(1), cursor.peek(2)
    return (
        bool(seats_of(seats.text)) and period.text == "." and word.kind == "word" and word.start == period.end
    )
