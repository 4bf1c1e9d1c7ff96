"""Counts what depends on lengths alone as a plain sum over the 37 million dealprints.

That takes some seconds, however the lengths interlock. Tests of one holding that must hold, such as presets,
only change the number of ways in which a suit can have its four lengths.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.holding_tables import LENGTHS, table_of
from dealprints.conditions.tree import (
    ALWAYS,
    AllOf,
    AnyOf,
    Condition,
    Grouping,
    HoldingTerm,
    NoneOf,
    all_of,
    contents,
    seats_read,
    shape_in,
)
from dealprints.counting import kernels
from dealprints.counting.arrays import Flags, Floats, Ints, Words, distinct_signed
from dealprints.counting.limits import Limits, check
from dealprints.counting.rule import Row, check_terms
from dealprints.counting.suit_tables import layouts_among
from dealprints.counting.tallies import (
    SHAPE_BY_LENGTHS,
    SHAPES,
    HoldingTests,
    all_roots,
    conjuncts,
    rejoined,
    seats_of,
)
from dealprints.plumbing.threads import in_threads

_STEPS = 6 * 10**9
_MOST_ROWS = 2 * 10**6  # the four patterns make 731,951
_LIMB = 32  # bits: float64 then holds the sum of a limb over North's 560 shapes

# A hand of each shape, as one word. Four of them are no deal, but have the lengths of one.
_HANDS = ((1 << SHAPES) - 1).astype(np.uint16).view(np.uint64).ravel()


@dataclass(frozen=True)
class _Rows:
    columns: list[Ints]  # by grouping
    limbs: Floats  # of each row's deals, by [limb, row], lowest first


class LengthCount:
    def __init__(self, condition: Condition, groupings: Sequence[Grouping], ways: Floats) -> None:
        self._ways, self._groupings = ways, groupings
        self._shapes: Flags = np.ones((4, len(SHAPES)), np.bool_)
        rest = []
        for part in conjuncts(condition):
            if len(seats := seats_read(part)) == 1:
                self._shapes[min(seats)] &= passing(part, _alike())
            else:
                rest.append(_by_shapes(part, {}))
        self._rest = all_of(rest)
        self._tables = [
            (min(seats), group_values(each, _alike())) if len(seats := seats_of(each)) == 1 else None
            for each in groupings
        ]

    def rows(self, threads: int) -> dict[Row, int]:
        """Raises TooCostly once there are too many rows."""
        found: list[_Rows] = []
        for some in in_threads(self._with_north, np.flatnonzero(self._shapes[0]).tolist(), threads):
            found.append(some)
            if sum(each.limbs.shape[1] for each in found[1:]) > _MOST_ROWS:
                found = [_merged(found)]
        if not found:
            return {}
        rows = _merged(found)
        names = list(zip(*(column.tolist() for column in rows.columns), strict=True)) or [()]
        limbs = zip(*rows.limbs.astype(np.int64).tolist(), strict=True)
        counts = (low + (middle << _LIMB) + (high << 2 * _LIMB) for low, middle, high in limbs)
        return dict(zip(names, counts, strict=False))

    def _with_north(self, north: int) -> _Rows:
        shapes, ways = np.empty((len(SHAPES) ** 2, 4), np.int16), np.empty((2, len(SHAPES) ** 2))
        size = kernels.list_dealprints(
            north, SHAPES, SHAPE_BY_LENGTHS, self._shapes, self._ways, shapes, ways
        )
        shapes, ways = shapes[:size], ways[:, :size]
        if self._rest != ALWAYS:
            kept = np.flatnonzero(passing(self._rest, _holdings(shapes)))
            shapes, ways = shapes.take(kept, axis=0), ways.take(kept, axis=1)
        columns = [
            table[1].take(shapes[:, table[0]]) if table else group_values(grouping, _holdings(shapes))
            for grouping, table in zip(self._groupings, self._tables, strict=True)
        ]
        example, places = distinct_signed(columns, len(shapes))
        totals: Words = np.zeros((len(example), 2), np.uint64)
        kernels.add_products_by_place(ways[0], ways[1], places, totals)
        limbs = np.array([totals[:, 1] % 2**_LIMB, totals[:, 1] >> _LIMB, totals[:, 0]], np.float64)
        return _Rows([column[example] for column in columns], limbs)


def length_count(condition: Condition, groupings: Sequence[Grouping], limits: Limits) -> LengthCount | None:
    """None if the question reads more than lengths, or the limits leave no time for it."""
    check_terms(condition, groupings)
    parts = conjuncts(condition)
    on_lengths = [part for part in parts if _reads_only_lengths(part, ())]
    allowed, rest = HoldingTests().separate(all_of(part for part in parts if part not in on_lengths))
    if limits.steps < _STEPS or rest != ALWAYS or not _reads_only_lengths(ALWAYS, groupings):
        return None
    ways = np.zeros((4, 14**3))
    for suit in Suit:
        _, holdings, weights = layouts_among([allowed.get((seat, suit)) for seat in Seat], set(), limits)
        ways[suit] = np.bincount([14 * 14, 14, 1] @ LENGTHS[holdings[:3]], weights, minlength=14**3)
    return LengthCount(all_of(on_lengths), groupings, ways)


def _reads_only_lengths(condition: Condition, groupings: Sequence[Grouping]) -> bool:
    parts = contents(*all_roots(condition, *groupings))
    return all(table_of(part).by_length is not None for part in parts if isinstance(part, HoldingTerm))


def _holdings(shapes: Ints) -> Holdings:
    """From shapes by [deal, seat]."""
    holdings: Holdings = _HANDS.take(shapes).view(np.uint16).reshape(-1, 4, 4)
    return holdings


@cache
def _alike() -> Holdings:
    """Each shape in all four seats, which turns what is asked of one seat into a table."""
    return _holdings(np.repeat(np.arange(len(SHAPES))[:, None], 4, axis=1))


def _by_shapes(condition: Condition, done: dict[Condition, Condition]) -> Condition:
    """The condition with each part that reads one seat made into a single look-up."""
    if condition not in done:
        done[condition] = condition
        if len(seats := seats_read(condition)) == 1:
            numbers = np.flatnonzero(passing(condition, _alike()))
            done[condition] = shape_in(min(seats), (all_shapes()[number] for number in numbers))
        elif isinstance(condition, AllOf | AnyOf | NoneOf):
            done[condition] = rejoined(condition, [_by_shapes(part, done) for part in condition.parts])
    return done[condition]


def _merged(parts: list[_Rows]) -> _Rows:
    columns = [np.concatenate(each) for each in zip(*(part.columns for part in parts), strict=True)]
    limbs = np.concatenate([part.limbs for part in parts], axis=1)
    example, places = distinct_signed(columns, limbs.shape[1])
    check(len(example), _MOST_ROWS, "rows")
    return _Rows(
        [column[example] for column in columns], np.array([np.bincount(places, each) for each in limbs])
    )
