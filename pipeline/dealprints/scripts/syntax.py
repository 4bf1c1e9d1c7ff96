"""A script as it was written: its expressions, its actions and its settings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dealprints.cards.holdings import Holding, Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.scoring import score
from dealprints.plumbing.source import Token
from dealprints.scripts.lexer import spelled

# The operators that join two sides, from the loosest.
LEVELS = (("or",), ("and",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
LEVEL_OF = {operator: level for level, operators in enumerate(LEVELS) for operator in operators}
COMPARISONS = (*LEVELS[2], *LEVELS[3])


@dataclass(frozen=True, eq=False)
class Node:
    """An expression. `span` is its place among `tokens`, with any brackets around it."""

    tokens: list[Token] = field(repr=False)
    span: slice
    operands: tuple[Node, ...]

    @property
    def first(self) -> Token:
        return self.tokens[int(self.span.start)]

    @property
    def text(self) -> str:
        return spelled(self.tokens[self.span])


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: int
    decimal: bool = False  # as it was written; its value is in hundredths


@dataclass(frozen=True, eq=False)
class Name(Node):
    name: str


@dataclass(frozen=True, eq=False)
class Measure(Node):
    """A function of a seat, such as `hcp`, `length`, `trick` or `par`. No suit is all four, or notrump."""

    function: str
    seat: Seat
    suit: Suit | None
    vulnerable: Vulnerability | None = None  # for `par`, in place of the script's


@dataclass(frozen=True, eq=False)
class HasCard(Node):
    seat: Seat
    suit: Suit
    card: Holding


class Pattern(NamedTuple):
    added: bool
    any_order: bool
    text: str


@dataclass(frozen=True, eq=False)
class HasShape(Node):
    seat: Seat
    shapes: frozenset[Shape]
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True, eq=False)
class Unary(Node):
    """`not`, `rnd` or `imp` of one operand."""

    function: str


class ScoredContract(NamedTuple):
    """A contract, and whether its declarer is vulnerable."""

    level: int
    strain: Strain
    doubled: int
    vulnerable: bool

    def __str__(self) -> str:
        return f"{self.level}{self.strain.label[0]}{'x' * self.doubled}"

    def score(self, tricks: int) -> int:
        return score(self.level, self.strain, tricks, self.vulnerable, self.doubled)


@dataclass(frozen=True, eq=False)
class Score(Node):
    """Declarer's score for as many tricks as the operand."""

    contract: ScoredContract


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """Operands with operators of one level between them, grouped from the left."""

    operators: tuple[Token, ...]

    @property
    def operator(self) -> str:
        return self.operators[0].text


class Conditional(Node):
    """`a ? b : c ? d : e`: the operands are tests and their values by turns, then the value if none holds."""


@dataclass(frozen=True)
class Action:
    """`items` are its expressions, strings and hands. `ranges` hold the least value of a frequency's rows."""

    name: str
    items: tuple[Node | str | Seat, ...] = ()
    label: str | None = None
    ranges: tuple[range, ...] = ()
    seats: tuple[Seat, ...] = ()
    contract: ScoredContract | None = None

    @property
    def expressions(self) -> list[Node]:
        return [item for item in self.items if isinstance(item, Node)]


@dataclass
class Program:
    """All that a script says. Where a statement is repeated, this has the one that counts."""

    text: str
    definitions: dict[str, Node] = field(default_factory=dict)
    condition: Node | None = None
    actions: tuple[Action, ...] = (Action("printall"),)
    generate: int | None = None
    produce: int | None = None
    seed: int | None = None
    first_board: int = 1
    title: str | None = None
    dealer: Seat | None = None
    vulnerable: Vulnerability | None = None
    cards: dict[tuple[Seat, Suit], Holding] = field(default_factory=dict)  # predealt
    lengths: dict[tuple[Seat, Suit], int] = field(default_factory=dict)  # predealt
    predeals: list[list[Token]] = field(default_factory=list)
    weights: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of the point counts that it changes
    decimal_counts: set[str] = field(default_factory=set)  # those of them that it gives decimals
    warnings: list[str] = field(default_factory=list)

    def names_used(self, *roots: Node) -> list[str]:
        """Those that the expressions need, through other names too, in the order defined."""
        used = {node.name for root in roots for node in walk(root) if isinstance(node, Name)}
        for name, body in reversed(self.definitions.items()):
            if name in used:
                used.update(node.name for node in walk(body) if isinstance(node, Name))
        return [name for name in self.definitions if name in used]

    def nodes_used(self, *roots: Node) -> Iterator[Node]:
        for root in (*(self.definitions[name] for name in self.names_used(*roots)), *roots):
            yield from walk(root)

    def conjuncts(self) -> list[Node]:
        """The parts of the condition between its outermost `and`s."""
        node = self.condition
        while isinstance(node, Name):
            node = self.definitions[node.name]
        if node is None:
            return []
        return list(node.operands) if isinstance(node, Chain) and node.operator == "and" else [node]


def walk(root: Node) -> Iterator[Node]:
    """The expression and all its parts as written, without going into names."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.operands)


def is_test(node: Node) -> bool:
    """Whether it is written as something that holds or not, rather than as a number."""
    if isinstance(node, Chain):
        return node.operator in ("or", "and", *COMPARISONS)
    return isinstance(node, HasCard | HasShape) or (isinstance(node, Unary) and node.function == "not")
