"""A script read back in words, by its own names."""

from collections.abc import Iterable, Iterator

from dealprints.cards.holdings import RANKS, Suit, holding_text
from dealprints.cards.seats import Seat
from dealprints.plumbing.text import printable
from dealprints.scripts.load import Script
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
    Program,
    Score,
    Unary,
    is_test,
)
from dealprints.scripts.vocabulary import MEASURES

_AMOUNTS = {
    "==": "exactly", "!=": "other than", "<": "fewer than",
    "<=": "at most", ">": "more than", ">=": "at least",
}  # fmt: skip
_DENIED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def describe(script: Script) -> list[str]:
    """A sentence for each setting and each part of the condition, then for each name that those use."""
    return _sentences(script.program, _heading(script.program), script.program.conjuncts())


def describe_condition(script: Script) -> list[str]:
    """Only what it asks of the cards, with each part of the condition that is a name written out."""
    parts = script.program.conjuncts()
    return _sentences(
        script.program,
        (),
        [script.program.definitions[part.name] if isinstance(part, Name) else part for part in parts],
    )


def _sentences(program: Program, heading: Iterable[str], parts: list[Node]) -> list[str]:
    words = _Wording(program)
    lines = [*heading, *_settings(program), *(f"{words.test(part)}." for part in parts)]
    for name in reversed(program.names_used(*parts)):
        body = program.definitions[name]
        meaning = f"means that {words.test(body)}" if name in words.tests else f"is {words.number(body)}"
        lines.append(f"`{name}` {meaning}.")
    return [line[0].upper() + line[1:] for line in lines]


def _heading(program: Program) -> Iterator[str]:
    if program.title:
        yield f'The title is "{printable(program.title)}".'
    if program.dealer is not None:
        yield f"The dealer is {_seat(program.dealer)}."
    if program.vulnerable is not None:
        yield f"The vulnerability is {program.vulnerable.label}."


def _settings(program: Program) -> Iterator[str]:
    for seat in Seat:
        cards = [
            suit.letter + holding_text(held) for suit in Suit if (held := program.cards.get((seat, suit)))
        ]
        lengths = [
            f"exactly {length} {_suit(suit)}"
            for (holder, suit), length in program.lengths.items()
            if holder == seat
        ]
        if cards or lengths:
            yield f"It is given that {_seat(seat)} holds {', '.join(cards + lengths)}."
    for count, weights in program.weights.items():
        worth = [f"{rank} {weight}" for rank, weight in zip(RANKS[::-1], weights, strict=False) if weight]
        yield f"The points of `{count}` are {', '.join(worth) or 'all 0'}."


def _seat(seat: Seat) -> str:
    return seat.name.title()


def _suit(suit: Suit | None) -> str:
    return "notrump" if suit is None else suit.name.lower()


def _in(suit: Suit | None) -> str:
    return "" if suit is None else f" in {_suit(suit)}"


class _Wording:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.tests: set[str] = set()  # the names that hold or not, rather than being numbers
        for name, body in program.definitions.items():
            if self._is_test(body):
                self.tests.add(name)

    def _is_test(self, node: Node) -> bool:
        return node.name in self.tests if isinstance(node, Name) else is_test(node)

    def test(self, node: Node, holds: bool = True) -> str:
        """A clause that says that the expression holds, or that it does not."""
        match node:
            case Unary(function="not"):
                return self.test(node.operands[0], not holds)
            case Name() if node.name in self.tests:
                return f"`{node.name}` {'holds' if holds else 'does not hold'}"
            case HasCard():
                card = node.suit.letter + holding_text(node.card)
                return f"{_seat(node.seat)} {'holds' if holds else 'lacks'} the {card}"
            case HasShape():
                return f"{_seat(node.seat)}'s shape is {'' if holds else 'not '}{_patterns(node)}"
            case Chain(operator="and" | "or"):
                clauses = f" {node.operator} ".join(map(self._clause, node.operands))
                return clauses if holds else f"it is not so that ({clauses})"
            case Chain() if is_test(node):
                return self._comparison(node, holds)
        return f"{self.number(node, 0)} is {'not ' if holds else ''}0"

    def _clause(self, node: Node) -> str:
        joins = isinstance(node, Chain) and node.operator in ("and", "or")
        return f"({self.test(node)})" if joins else self.test(node)

    def _comparison(self, node: Chain, holds: bool) -> str:
        *earlier, last = (operator.text for operator in node.operators)
        left, right, amount = node.operands[0], node.operands[-1], _AMOUNTS[last if holds else _DENIED[last]]
        if (
            not earlier
            and isinstance(left, Measure)
            and isinstance(right, Number)
            and (unit := self._unit(left))
        ):
            return f"{_seat(left.seat)} has {amount} {right.value} {unit}"
        subject = self.number(left, 0)
        for operator, operand in zip(earlier, node.operands[1:], strict=False):
            subject = f"(1 if {subject} is {_AMOUNTS[operator]} {self.number(operand, 0)}, else 0)"
        return f"{subject} is {amount.replace('fewer', 'less')} {self.number(right, 0)}"

    def _unit(self, node: Measure) -> str | None:
        """What a measure of one hand counts."""
        function = node.function
        if function not in MEASURES or MEASURES[function].in_hundredths:
            return None
        if function == "length":
            return _suit(node.suit)
        unit = MEASURES[function].words
        return (f"points of `{function}`" if function in self._program.weights else unit) + _in(node.suit)

    def number(self, node: Node, level: int = -1) -> str:
        """A phrase for the value, in brackets unless it binds more tightly than operators of this level."""
        if self._is_test(node):
            phrase = f"1 if {self.test(node)}, else 0"
        elif isinstance(node, Conditional):
            *arms, last = node.operands
            cases = (
                f"{self.number(value, 0)} if {self.test(test)}"
                for test, value in zip(arms[::2], arms[1::2], strict=True)
            )
            phrase = ", else ".join([*cases, self.number(last, 0)])
        elif isinstance(node, Chain):
            own = LEVEL_OF[node.operator]
            signs = ["", *(f" {operator.text} " for operator in node.operators)]
            phrase = "".join(
                sign + self.number(each, own) for sign, each in zip(signs, node.operands, strict=True)
            )
            return phrase if own > level else f"({phrase})"
        else:
            return self._simple(node)
        return phrase if level < 0 else f"({phrase})"

    def _simple(self, node: Node) -> str:
        inner = [self.number(operand, len(LEVELS)) for operand in node.operands]
        match node:
            case Number():
                return str(node.value)
            case Name():
                return f"`{node.name}`"
            case Measure(function="trick"):
                return f"{_seat(node.seat)}'s double-dummy tricks in {_suit(node.suit)}"
            case Measure(function="par"):
                return f"the par score of {_seat(node.seat)}'s side"
            case Measure() if MEASURES[node.function].in_hundredths:
                return f"{_seat(node.seat)}'s {MEASURES[node.function].words}{_in(node.suit)} (in hundredths)"
            case Measure():
                return f"the number of {_seat(node.seat)}'s {self._unit(node)}"
            case Score():
                side = "vulnerable" if node.contract.vulnerable else "not vulnerable"
                return f"the score of {node.contract} ({side}) with {inner[0]} tricks"
            case Unary(function="rnd"):
                return f"a fresh random number below {inner[0]}"
        return f"the IMPs for {inner[0]}"


def _patterns(node: HasShape) -> str:
    text, adding = "", True
    for added, any_order, pattern in node.patterns:
        joint = " or " if added == adding else ", or else " if added else ", but not "
        start = joint if text else "" if added else "nothing, less "
        text, adding = f"{text}{start}{'any ' * any_order}{pattern}", added
    return f"({text})" if len(node.patterns) > 1 else text
