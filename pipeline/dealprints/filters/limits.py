"""The limits of a filter, all far above real use. They are checked as it is read, before any work."""

from fractions import Fraction
from math import prod

from dealprints.filters.syntax import Definition, Expression, Extreme, NumberTest, ValueTest, choices
from dealprints.plumbing.source import Token

MAX_DEPTH = 50  # of brackets, `not`, `some` and uses of `define` inside each other
MAX_USES = 8  # filters, each of which uses the next
MAX_TESTS = 10_000  # once each seat, suit and `define` is written out
MAX_ATTRIBUTES = 100  # in one comparison
MAX_LIST = 1_000
MAX_NUMBER = 1_000_000
MAX_FACTOR = 1_000
NUMBERS = f"A number may reach {MAX_NUMBER:,} and a multiplier {MAX_FACTOR:,}, with three decimal places."


def is_number(number: Fraction) -> bool:
    return abs(number) <= MAX_NUMBER and 1000 % number.denominator == 0


def is_within_limits(product: Expression) -> bool:
    """A multiplier also multiplies what is inside `max` and `min`, which could otherwise overflow."""
    for factor, part in product.multiples:
        inner = (each.times(factor) for each in part.operands) if isinstance(part, Extreme) else ()
        if abs(factor) > MAX_FACTOR or not is_number(factor) or not all(map(is_within_limits, inner)):
            return False
    return is_number(product.constant)


def check_depth(token: Token, depth: int) -> None:
    if depth > MAX_DEPTH:
        cause = f"the filter is nested more deeply than the limit of {MAX_DEPTH}"
        raise token.error(cause, "Brackets, `not`, `some` and each use of a `define` count as a level.")


def check_size(token: Token, tests: int) -> None:
    if tests > MAX_TESTS:
        cause = f"the filter comes to more than the limit of {MAX_TESTS:,} tests"
        raise token.error(cause, "Each choice of seat or suit, and each use of a `define`, counts anew.")


def tests_in(node: NumberTest | ValueTest) -> int:
    """How many tests a comparison comes to once it is written out."""
    ways = prod(len(choice.options) for choice in choices(node.attributes))
    if isinstance(node, ValueTest):
        return ways * max(1, len(node.values) * node.metric.size)
    metrics = (attribute.metric for attribute in node.attributes)
    return ways * max(1, sum(metric.size if isinstance(metric, Definition) else 1 for metric in metrics))
