"""From a script's expressions to conditions and numbers. Each name is compiled once, and shared."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from dealprints.cards.holdings import ACE, Holding, Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions import arithmetic
from dealprints.conditions.arithmetic import add, among, bounds, choose, compare, constant, of_holding, times
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    Condition,
    Linear,
    ParTerm,
    RandomTerm,
    all_of,
    any_of,
    negation,
    shape_in,
)
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.scoring import imps
from dealprints.filters.matches import tricks
from dealprints.filters.metrics import of_hand
from dealprints.filters.valuation import weighted
from dealprints.plumbing.source import Token
from dealprints.scripts.syntax import (
    COMPARISONS,
    Chain,
    HasCard,
    HasShape,
    Measure,
    Name,
    Node,
    Number,
    Program,
    Score,
    Unary,
    walk,
)
from dealprints.scripts.vocabulary import MEASURES

MAX_DEPTH = 120  # of operators inside each other, through names too
MAX_REPEATS = 20_000  # parts compiled anew because they hold a `rnd`
MAX_VALUE = UNBOUNDED // 4

Faults = Mapping[Token, Condition]  # for each division that may be by zero, the deals on which it is

_PRODUCTS = {"*": arithmetic.multiply, "/": arithmetic.divide, "%": arithmetic.remainder}
_SIGNS = {"==": "=", "!=": "<>"}


class Value(NamedTuple):
    """What an expression comes to. A test stays a condition until it is needed as a number."""

    result: Linear | Condition
    faults: Faults

    @property
    def number(self) -> Linear:
        return self.result if isinstance(self.result, Linear) else arithmetic.truth(self.result)

    @property
    def test(self) -> Condition:
        return compare(self.result, "<>", constant(0)) if isinstance(self.result, Linear) else self.result


class Compiler:
    def __init__(self, program: Program, name: str) -> None:
        """Its `name` and its text keep a script's `rnd` independent of another's."""
        self._owner = sha256(f"{name}\n{program.text}".encode(errors="replace")).hexdigest()
        self.warnings: list[str] = []
        self._program = program
        self._names: dict[str, Value] = {}
        self._random: set[str] = set()  # names that are drawn afresh at each use
        self._draws = self._repeats = self._depth = 0
        for each, body in program.definitions.items():
            if any(map(self._is_random, walk(body))):
                self._random.add(each)

    def compile(self, *nodes: Node) -> list[Value]:
        self._depth = self._repeats = 0
        for name in self._program.names_used(*nodes):
            if name not in self._names and name not in self._random:
                self._names[name] = self._value(self._program.definitions[name])
        return [self._value(node) for node in nodes]

    def predeal(self) -> Condition:
        cards = (_holds(*place, holding) for place, holding in self._program.cards.items())
        lengths = (
            among(of_holding(*place, int.bit_count), ((length, length),))
            for place, length in self._program.lengths.items()
        )
        return all_of([*cards, *lengths])

    def _is_random(self, node: Node) -> bool:
        if isinstance(node, Name):
            return node.name in self._random
        return isinstance(node, Unary) and node.function == "rnd"

    def _value(self, node: Node) -> Value:
        if isinstance(node, Name) and node.name not in self._random:
            return self._names[node.name]
        self._depth += 1
        self._check_depth(node.first, self._depth)
        if isinstance(node, Name):
            body = self._program.definitions[node.name]
            self._repeats += body.span.stop - body.span.start
            if self._repeats > MAX_REPEATS:
                cause = f"the names that use `rnd` come to more than the limit of {MAX_REPEATS:,} words"
                raise node.first.error(cause, "Each use of such a name is drawn afresh, so each counts anew.")
            value = self._value(body)
        else:
            value = self._combined(node, [self._value(operand) for operand in node.operands])
        self._depth -= 1
        self._check(node.first, value.result, *value.faults.values())
        return value

    def _combined(self, node: Node, operands: list[Value]) -> Value:
        faults = _joined(each.faults for each in operands)
        match node:
            case Number():
                return Value(constant(node.value), {})
            case Measure():
                return Value(self._measure(node), {})
            case HasCard():
                return Value(_holds(node.seat, node.suit, node.card), {})
            case HasShape():
                return Value(shape_in(node.seat, node.shapes), {})
            case Unary(function="not"):
                return Value(negation(operands[0].test), faults)
            case Unary(function="rnd"):
                return Value(self._draw(operands[0].number), faults)
            case Unary():
                return Value(self._imps(node.first, operands[0].number), faults)
            case Score():
                return Value(_score(node, operands[0].number), faults)
            case Chain(operator="and" | "or"):
                tests = [each.test for each in operands]
                going_on = tests if node.operator == "and" else [negation(test) for test in tests]
                faults = faults_in_turn(operands, going_on)
                return Value(all_of(tests) if node.operator == "and" else any_of(tests), faults)
            case Chain(operator="+" | "-"):
                signs = [1, *(1 if operator.text == "+" else -1 for operator in node.operators)]
                return Value(add(*map(times, (each.number for each in operands), signs)), faults)
            case Chain():
                return self._from_the_left(node, operands, faults)
        return self._choice(node, operands)

    def _from_the_left(self, node: Chain, operands: list[Value], faults: Faults) -> Value:
        value, divisions = operands[0], {}
        for operator, operand in zip(node.operators, operands[1:], strict=True):
            left, sign, right = value.number, operator.text, operand.number
            if sign in COMPARISONS:
                value = Value(compare(left, _SIGNS.get(sign, sign), right), {})
            else:
                value = Value(_PRODUCTS[sign](left, right), {})
            if sign in ("/", "%"):
                divisions[operator] = among(right, ((0, 0),))
            self._check(operator, value.result)
        return Value(value.result, _joined([faults, divisions]))

    def _choice(self, node: Node, operands: list[Value]) -> Value:
        tests = [each.test for each in operands[:-1:2]]
        failed = [negation(test) for test in tests]
        value, faults = operands[-1], [_reached(operands[-1], failed, len(tests))]
        for place, test in reversed(list(enumerate(tests))):
            arm = operands[2 * place + 1]
            value = Value(choose(test, arm.number, value.number), {})
            self._check(node.operands[2 * place].first, value.result)
            faults.append(_reached(operands[2 * place], failed, place))
            faults.append(_reached(arm, [test, *failed], place + 1))
        return Value(value.result, _joined(faults))

    def _measure(self, node: Measure) -> Linear:
        program, function, seat = self._program, node.function, node.seat
        if function == "trick":
            return tricks(seat, Strain.NOTRUMP if node.suit is None else node.suit)
        if function == "par":
            vulnerable = program.vulnerable if node.vulnerable is None else node.vulnerable
            par = ParTerm(vulnerable or Vulnerability.NONE, program.dealer or Seat.NORTH)
            return times(arithmetic.single(par), 1 if seat in (Seat.NORTH, Seat.SOUTH) else -1)
        suits, metric = tuple(Suit) if node.suit is None else (node.suit,), MEASURES[function]
        if function in program.weights:
            return add(*(of_holding(seat, suit, weighted(*program.weights[function])) for suit in suits))
        return times(of_hand(metric, seat, suits), 100 // metric.parts if metric.in_hundredths else 1)

    def _draw(self, below: Linear) -> Linear:
        self._draws += 1
        return arithmetic.single(RandomTerm(f"rnd {self._draws} of {self._owner}", below))

    def _imps(self, token: Token, difference: Linear) -> Linear:
        if _may_reach(difference, 411, 420) or _may_reach(difference, 1191, 1290):
            message = "IMPs are as in the laws. Debian's dealer gives one more for 420 and for 1200 to 1290."
            self.warnings.append(token.warning(message))
        return _stepwise(difference, _imp_steps())

    def _check(self, token: Token, *results: Linear | Condition) -> None:
        for result in results:
            if not isinstance(result, Linear):
                self._check_depth(token, arithmetic.depth(result))
                continue
            self._check_depth(token, arithmetic.depth(*(term for _, term in result.terms)))
            low, high = bounds(result)
            if max(-low, high, *(abs(factor) for factor, _ in result.terms)) > MAX_VALUE:
                raise token.error("this can grow too large", f"A value may reach {MAX_VALUE:,}.")
            if low < -(2**31) or high >= 2**31:
                message = "this may pass 32 bits. It keeps its true value here, where dealer wraps around."
                self.warnings.append(token.warning(message))

    def _check_depth(self, token: Token, depth: int) -> None:
        if depth > MAX_DEPTH:
            cause = f"through its names, this is nested more deeply than the limit of {MAX_DEPTH}"
            raise token.error(cause, "Use fewer names that each build on the one before.")


def faults_in_turn(values: Sequence[Value], going_on: Sequence[Condition]) -> Faults:
    """The faults of operands of which each is worked out only if those before it let the work go on."""
    return _joined(_reached(value, going_on, place) for place, value in enumerate(values))


def _joined(some: Iterable[Faults]) -> Faults:
    joined: dict[Token, Condition] = {}
    for faults in some:
        for token, deals in faults.items():
            if deals != NEVER:
                joined[token] = any_of([joined.get(token, NEVER), deals])
    return joined


def _reached(value: Value, guards: Sequence[Condition], count: int) -> Faults:
    """The faults of an operand that is worked out only where the first so many guards hold."""
    guard = all_of(guards[:count]) if value.faults else ALWAYS
    return {token: all_of([guard, deals]) for token, deals in value.faults.items()}


def _holds(seat: Seat, suit: Suit, cards: Holding) -> Condition:
    held = of_holding(seat, suit, weighted(*(int(bool(cards & ACE >> place)) for place in range(13))))
    return among(held, ((cards.bit_count(), UNBOUNDED),))


def _score(node: Score, taken: Linear) -> Linear:
    """The score runs in a straight line over the overtricks, the first three undertricks, and the rest."""
    needed = node.contract.level + 6

    def line(start: int) -> Linear:
        first, second = map(node.contract.score, (start, start + 1))
        return add(times(add(taken, constant(-start)), second - first), constant(first))

    down = choose(among(taken, ((needed - 3, UNBOUNDED),)), line(needed - 3), line(needed - 5))
    return choose(among(taken, ((needed, UNBOUNDED),)), line(needed), down)


@cache
def _imp_steps() -> list[tuple[int, int]]:
    """The least difference for each number of IMPs. One between two lines of the scale gets the higher."""
    least = {int(imps(points)): points - 9 for points in range(4000, 0, -10)}
    losses = [(1 - least[count + 1], -count) for count in range(23, -1, -1)]
    return [(-UNBOUNDED, -24), *losses, *((least[count], count) for count in range(1, 25))]


def _stepwise(number: Linear, steps: list[tuple[int, int]]) -> Linear:
    """The value of the last step whose start the number reaches, found by halving."""
    if len(steps) == 1:
        return constant(steps[0][1])
    middle = len(steps) // 2
    high = among(number, ((steps[middle][0], UNBOUNDED),))
    if high in (ALWAYS, NEVER):
        return _stepwise(number, steps[middle:] if high == ALWAYS else steps[:middle])
    return choose(high, _stepwise(number, steps[middle:]), _stepwise(number, steps[:middle]))


def _may_reach(number: Linear, least: int, most: int) -> bool:
    """Whether its size may lie in this range."""
    low, high = bounds(number)
    return (low <= most and high >= least) or (low <= -least and high >= -most)
