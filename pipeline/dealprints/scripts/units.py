"""Keeps whole numbers apart from hundredths, in which `cccc`, `quality`, `ltc` and decimals count.

DealerV2 reads 0.5 as 50, so it takes `hcp(north) + 0.5 * tens(north)` for fifty points a ten. Where a decimal
meets whole numbers that is an error, as any decimal is in `dealer`. Where only a function does, both programs
run the script, so it gets a warning.
"""

from typing import NamedTuple

from dealprints.plumbing.text import quoted
from dealprints.scripts.syntax import (
    COMPARISONS,
    Chain,
    Conditional,
    Measure,
    Name,
    Node,
    Number,
    Program,
    Unary,
)
from dealprints.scripts.vocabulary import MEASURES

_LEAST_HUNDREDTHS = 50  # half a loser: a smaller number is taken to be meant whole
_LEAST_SCALE = 10  # a larger factor may be meant to change the unit


class _Unit(NamedTuple):
    """A value is 100 ** `power` times what is meant. None is a power that cannot be told."""

    power: int | None = 0
    cause: Node | None = None  # the decimal or, failing that, the function that counts in hundredths
    literal: int | None = None


class Units:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._names: dict[str, _Unit] = {}
        self._warnings: list[str] = []

    def check(self, *nodes: Node) -> list[str]:
        """Any new warnings about these expressions."""
        self._warnings = []
        for name in self._program.names_used(*nodes):
            if name not in self._names:
                self._names[name] = self._unit(self._program.definitions[name])
        for node in nodes:
            if self._has_stray_decimal(node):
                self._clash(node, self._unit(node).cause)
        return self._warnings

    def _has_stray_decimal(self, node: Node) -> bool:
        """Whether it is shown as it is, and only decimal factors make it hundredths, as in `0.5 * tens`."""
        unit = self._unit(node)
        measures = [part for part in self._program.nodes_used(node) if isinstance(part, Measure)]
        scaled = unit.power not in (0, None) and isinstance(unit.cause, Number)
        return scaled and bool(measures) and all(self._unit(each).power == 0 for each in measures)

    def _unit(self, node: Node) -> _Unit:
        units = [self._unit(operand) for operand in node.operands]
        match node:
            case Number():
                return _Unit(1, node) if node.decimal else _Unit(None, literal=node.value)
            case Name():
                return self._names[node.name]
            case Measure(function=function) if function in self._program.weights:
                large = any(abs(weight) >= _LEAST_HUNDREDTHS for weight in self._program.weights[function])
                return (
                    _Unit(1, node)
                    if function in self._program.decimal_counts
                    else _Unit(None if large else 0)
                )
            case Measure(function=function) if function in MEASURES and MEASURES[function].in_hundredths:
                return _Unit(1, node)
            case Unary(function="rnd"):
                return _Unit(None)
            case Conditional():
                return self._alike(node, [*units[1::2], units[-1]])
            case Chain(operator="+" | "-"):
                return self._alike(node, units)
            case Chain() if node.operator in COMPARISONS:
                self._alike(
                    node,
                    [
                        _Unit() if 0 < abs(each.literal or 0) < _LEAST_HUNDREDTHS else each
                        for each in units[:2]
                    ],
                )
            case Chain(operator="*" | "/" | "%"):
                return _product(node, units)
        return _Unit()

    def _alike(self, node: Node, units: list[_Unit]) -> _Unit:
        known = [unit for unit in units if unit.power is not None]
        cause = _cause(known)
        if len({unit.power for unit in known}) > 1:
            self._clash(node, cause)
            return _Unit(None)
        return _Unit(known[0].power, cause) if known else _Unit(None)

    def _clash(self, node: Node, cause: Node | None) -> None:
        if isinstance(cause, Number):
            hint = "Keep to whole numbers, as dealer does: 2 * hcp(north) + tens(north) >= 30."
            raise cause.first.error(f"{cause.text} would be read as {cause.value}, among whole numbers", hint)
        if cause:
            message = (
                f"{quoted(cause.text)} counts in hundredths, and the rest of {quoted(node.text)} does not."
            )
            self._warnings.append(node.first.warning(f"{message} For 12, write 1200."))


def _product(node: Chain, units: list[_Unit]) -> _Unit:
    power = 0
    for sign, unit in zip(["*", *(each.text for each in node.operators)], units, strict=True):
        own = unit.power
        if unit.literal is not None:
            own = 1 if abs(unit.literal) == 100 else 0 if abs(unit.literal) < _LEAST_SCALE else None
        if own is None or sign == "%":
            return _Unit(None)
        power += own if sign == "*" else -own
    return (
        _Unit(None)
        if all(unit.literal is not None for unit in units)
        else _Unit(power, _cause(units) if power else None)
    )


def _cause(units: list[_Unit]) -> Node | None:
    causes = [unit.cause for unit in units if unit.cause]
    return next((cause for cause in causes if isinstance(cause, Number)), causes[0] if causes else None)
