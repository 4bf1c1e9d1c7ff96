"""Step 5: joins the majors to the minors by their tallies.

What a half adds to some tallies is a vector, and vectors that the rule never tells apart share a *cell*.
Testing every cell of one half against every cell of the other costs their product, so the tallies may be
cut into two *layers* (say points, then losers) that are tested in turn; a half's cell is then a cell of each.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from dealprints.counting.arrays import Ints, distinct, distinct_rows, distinct_tuples, first_of
from dealprints.counting.limits import Limits, TooCostly, check
from dealprints.counting.rule import Rule
from dealprints.counting.structs import Cells
from dealprints.counting.suit_tables import Suits, stand_ins

NO_CELL = -(1 << 30)  # stays negative when a cell of the other layer is added

_CHEAP_ENOUGH = 100_000  # pairs of cells for which a cut is not worth looking for


@dataclass(frozen=True)
class Layer:
    """From a state, two cells lead to the state after[state, joint[cell of majors, cell of minors]]."""

    majors: Cells
    minors: Cells
    joint: Ints
    after: Ints


@dataclass(frozen=True)
class _Vectors:
    cells: Cells
    values: list[Ints]  # for each tally of the layer, by vector
    count: int


def make_layers(rule: Rule, suits: Suits, limits: Limits) -> tuple[Layer, Layer]:
    """The outer and the inner layer, cut where that costs least. With no cut, the outer one is empty."""
    count = len(rule.tally_steps)
    best: tuple[float, range, range, list[_Vectors], list[_Vectors]] | None = None
    for cut, branches in zip(range(max(count, 1)), _branches(rule), strict=False):
        outer, inner = range(cut), range(cut, count)
        with suppress(TooCostly):
            vectors = _both_halves(rule, suits, outer, limits), _both_halves(rule, suits, inner, limits)
            cost = branches * _products(*vectors)
            if best is None or cost < best[0]:
                best = cost, outer, inner, *vectors
            if cost < _CHEAP_ENOUGH:
                break
    if best is None:
        raise TooCostly("it has too many combinations of sums")
    _, outer, inner, outer_vectors, inner_vectors = best
    first = _layer(rule, suits, outer, outer_vectors, limits)
    return first, _layer(rule, suits, inner, inner_vectors, limits)


def _branches(rule: Rule) -> Iterator[float]:
    """For each place to cut the tallies, the mean number of states there, over the first 16 verdicts."""
    reached: list[Ints] = [np.array([verdict]) for verdict in range(1, min(_states(rule, 0), 17))]
    yield 1
    for step in rule.tally_steps:
        reached = [distinct(step.table[states])[0] for states in reached]
        yield sum(int(np.count_nonzero(states)) for states in reached) / len(reached)


def _products(outer: list[_Vectors], inner: list[_Vectors]) -> int:
    """Roughly, the multiplications for one bundle and one state at the cut."""
    outer_majors, outer_minors, inner_majors, inner_minors = (half.count for half in (*outer, *inner))
    return outer_majors * (inner_minors * (outer_minors + inner_majors) + 100 * inner_majors)


def _both_halves(rule: Rule, suits: Suits, tallies: range, limits: Limits) -> list[_Vectors]:
    majors, minors = (_vectors(rule, suits, tallies, half, limits) for half in (0, 2))
    check(majors.count * minors.count * len(tallies), 2 * limits.cells, "combinations of sums")
    return [majors, minors]


def _states(rule: Rule, tally: int) -> int:
    return len(rule.tally_steps[tally].table if tally < len(rule.tally_steps) else rule.label_codes)


def _vectors(rule: Rule, suits: Suits, tallies: range, half: int, limits: Limits) -> _Vectors:
    """The vectors that the suits `half` and `half + 1` can add to these tallies, but none that must fail."""
    first, second = (table.tallies[tallies.start : tallies.stop] for table in suits.tables[half : half + 2])
    first_example, first_place = distinct_tuples(list(first), first.shape[1])
    second_example, second_place = distinct_tuples(list(second), second.shape[1])
    size = len(first_example) * len(second_example)
    check(size * len(tallies), limits.cells // 4, "combinations of sums")
    hopeful = np.ones(size, np.bool_)
    totals = []
    for one, other, tally in zip(first[:, first_example], second[:, second_example], tallies, strict=True):
        symbols, spread = suits.symbols[tally], int(suits.spreads[tally, half : half + 2].sum())
        totals.append(stand_ins(symbols, spread)[np.add.outer(one, other).ravel()])
        rest = len(symbols) - spread
        hopeful &= np.array([symbols[part : part + rest].any() for part in range(spread + 1)])[totals[-1]]
    # Sorting first by what groupings read keeps the cells with one label together.
    order = sorted(range(len(tallies)), key=lambda k: not rule.tally_steps[tallies[k]].grouped)
    totals = [each[hopeful] for each in totals]
    example, places = distinct_tuples([totals[k] for k in order], int(hopeful.sum()))
    table = np.full(size, -1, np.int32)
    table[hopeful] = places
    cells = Cells(first_place, second_place, table.reshape(len(first_example), len(second_example)))
    return _Vectors(cells, [each[example] for each in totals], len(example))


def _layer(rule: Rule, suits: Suits, tallies: range, halves: list[_Vectors], limits: Limits) -> Layer:
    majors, minors = halves
    joint: Ints = np.zeros((majors.count, minors.count), np.int32)
    after: Ints = np.arange(_states(rule, tallies.start), dtype=np.int32)[:, None]
    for one, other, tally in zip(majors.values, minors.values, tallies, strict=True):
        step = rule.tally_steps[tally]
        symbols = suits.symbols[tally]
        width = int(step.symbols.max()) + 1
        check(after.shape[1] * width, 2**31 - 1, "combinations of sums")
        codes, joint = distinct(
            joint * width + symbols[np.add.outer(one.astype(np.int16), other.astype(np.int16))]
        )
        check(len(after) * len(codes), limits.cells, "combinations of sums")
        earlier, symbol = np.divmod(codes, width)
        after = step.table[after[:, earlier], first_of(step.symbols)[symbol]]
        example, places = distinct_rows(after.T)
        after, joint = after[:, example], places[joint]

    passing = np.take(after.any(axis=0), joint)
    kept_majors, major_cells = _merged(majors.cells, joint, np.flatnonzero(passing.any(axis=1)))
    kept_minors, minor_cells = _merged(
        minors.cells, joint[kept_majors].T, np.flatnonzero(passing.any(axis=0))
    )
    used, joint = distinct(np.ascontiguousarray(joint[kept_majors][:, kept_minors]))
    return Layer(major_cells, minor_cells, joint, np.ascontiguousarray(after[:, used], np.int32))


def _merged(cells: Cells, rows: Ints, vectors: Ints) -> tuple[Ints, Cells]:
    """Gives vectors with equal rows one cell. Returns an example of each cell, and the new look-up."""
    example, places = distinct_rows(rows[vectors])
    cell_of = np.full(len(rows) + 1, NO_CELL, np.int32)
    cell_of[vectors] = places
    return vectors[example], cells._replace(table=cell_of[cells.table])
