"""Functions of a few variables as minimal automata, and how two are combined.

Minimal automata are canonical: a variable that cannot change the result drops out, and two values that ask
the same of the rest lead to the same state. That is what keeps the tables of a count small.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dealprints.counting.arrays import Ints, distinct, distinct_rows
from dealprints.counting.limits import Limits, check

Operation = Callable[[Ints, Ints], Any]

_STEPS_A_TABLE, _STEPS_A_ROW = 2000, 30  # fixed overheads, in steps


@dataclass(frozen=True)
class Automaton:
    """Starts in state 0, and reads each variable by tables[level][state, symbol]. Gives values[state]."""

    tables: dict[int, Ints]  # by the variable's level, rising
    values: Ints

    def mapped(self, change: Callable[[Ints], Any]) -> "Automaton":
        return minimal(self.tables, change(self.values))


def constant(value: int) -> Automaton:
    return Automaton({}, np.array([value], np.int64))


def lookup(level: int, values: Ints) -> Automaton:
    """The function of one variable with these values, by symbol."""
    return minimal({level: np.arange(len(values))[None, :]}, values)


def minimal(tables: dict[int, Ints], values: Any) -> Automaton:
    values = np.asarray(values, np.int64)
    lowest = values.min()
    check(int(values.max()) - int(lowest), 2**63 - 1, "values of one number")
    kept, renumbered = distinct(values - lowest)
    merged = {}
    for level in reversed(tables):
        table = renumbered[tables[level]]
        if (table == table[:, :1]).all():
            renumbered = table[:, 0]
        else:
            first, renumbered = distinct_rows(table)
            merged[level] = table[first]
    return Automaton(dict(reversed(merged.items())), kept + lowest)


def with_failing_state(automaton: Automaton) -> tuple[Automaton, int]:
    """Renumbers the states so that 0 is a dead end at every level. Also returns the new start state."""
    values, renumbered = distinct(np.append(automaton.values, 0))
    tables = {}
    for level in reversed(automaton.tables):
        table = renumbered[automaton.tables[level]]
        table = np.vstack([np.zeros_like(table[0]), table])
        first, places = distinct_rows(table)
        tables[level], renumbered = table[first], places[1:]
    return Automaton(dict(reversed(tables.items())), values), int(renumbered[0])


class Combiner:
    """Combines automata, within a budget for all of its work."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._spent = 0

    def fold(self, operation: Operation, parts: Sequence[Automaton], unit: int) -> Automaton:
        if len(parts) <= 1:
            return parts[0] if parts else constant(unit)
        middle = len(parts) // 2
        halves = self.fold(operation, parts[:middle], unit), self.fold(operation, parts[middle:], unit)
        return self.combine(operation, *halves)

    def combine(self, operation: Operation, one: Automaton, other: Automaton) -> Automaton:
        """Run the two side by side, and apply the operation to their values."""
        left: Ints = np.zeros(1, np.int64)
        right = left
        tables = {}
        for level in sorted(one.tables | other.tables):
            symbols = (one if level in one.tables else other).tables[level].shape[1]
            self._spent += len(left) * (symbols + _STEPS_A_ROW) + _STEPS_A_TABLE
            check(self._spent, self._limits.rule_steps, "interlocking conditions")
            lefts = one.tables[level][left] if level in one.tables else left[:, None]
            rights = other.tables[level][right] if level in other.tables else right[:, None]
            width = int(rights.max()) + 1
            pairs, tables[level] = distinct(lefts.astype(np.int64) * width + rights)
            left, right = np.divmod(pairs, width)
        return minimal(tables, operation(one.values[left], other.values[right]))
