"""A value of one hand as a matrix: a class of its majors and a class of its minors give its label."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from dealprints.cards.holdings import Holding, Suit
from dealprints.conditions.holding_tables import HOLDINGS, LENGTHS, HoldingTable
from dealprints.counting import pair_kernels
from dealprints.counting.arrays import Flags, Floats, Ints, distinct, distinct_tuples, starts_of
from dealprints.counting.hands import GRID, Branch, HandTally, HandValue, Verdict, flags_of, points_table
from dealprints.counting.limits import TOO_MANY, Limits, check
from dealprints.counting.pair_kernels import POINT_BITS
from dealprints.counting.structs import Diagram, HalfTypes, HandHalf
from dealprints.counting.tallies import SHAPE_BY_LENGTHS, SHAPES

_CODE_BITS = 62
_BLOCKS = 14


@dataclass(frozen=True, eq=False)
class Kinds:
    """The holdings of a suit that agree in length and in these tables, numbered from the shortest."""

    tables: frozenset[HoldingTable]
    of_holding: Ints
    example: Ints


class HandTable(NamedTuple):
    """The labels are by [class of the majors, place of the minors' class in its block]. 0 is no hand."""

    majors: HandHalf
    minors: HandHalf
    labels: Ints
    kinds: tuple[Kinds, ...]  # by suit


@lru_cache(maxsize=128)
def hand_table(value: HandValue, limits: Limits) -> HandTable:
    """The values are the labels, so they are small and none is negative."""
    read = (verdict.tallies for verdict, _ in value if isinstance(verdict, Branch))
    fields = _fields(sorted(frozenset[HandTally]().union(*read), key=lambda tally: tally.name))
    diagram, bits_read = _diagram(value, fields)
    kinds = tuple(
        _kinds(frozenset([points_table(), *(each.tables[suit] for each in fields)])) for suit in Suit
    )
    codes = [
        sum((each.tables[suit].values[own.example] << field.shift for each, field in fields.items()), 0)
        + points_table().values[own.example]
        for suit, own in enumerate(kinds)
    ]
    majors, minors = (_Half(suit, kinds, codes, diagram, bits_read, limits) for suit in (0, 2))
    sizes = np.diff(majors.types.block_start) * np.diff(minors.types.block_start)
    check(sizes.max(), limits.cells, TOO_MANY)
    check(20 * sizes.sum(), limits.steps, TOO_MANY)
    blocks = [
        pair_kernels.label_block(diagram, majors.types, minors.types, block, SHAPE_BY_LENGTHS)
        for block in range(_BLOCKS)
    ]
    tops, lefts = (np.cumsum([0, *(block.shape[side] for block in blocks)]) for side in (0, 1))
    labels = np.zeros((tops[-1], np.diff(lefts).max()), np.int32)
    for top, block in zip(tops, blocks, strict=False):
        labels[top : top + len(block), : block.shape[1]] = block
    return HandTable(majors.classes(tops), minors.classes(lefts), labels, kinds)


def draw_hand(table: HandTable, taken: tuple[Holding, ...], random: Random) -> tuple[Holding, ...] | None:
    """Any hand that has a label and none of the cards taken, each as likely. None if there is none."""

    def pick(weights: Ints | Floats | Flags) -> int:
        running = np.cumsum(weights, dtype=np.float64)
        return int(np.searchsorted(running, random.random() * running[-1], side="right"))

    if not table.labels.size:
        return None
    free = [HOLDINGS & cards == 0 for cards in taken]
    sizes = [np.bincount(kinds.of_holding, each) for kinds, each in zip(table.kinds, free, strict=True)]
    halves = table.majors, table.minors
    pairs = [sizes[2 * k][half.first] * sizes[2 * k + 1][half.second] for k, half in enumerate(halves)]
    majors, minors = (
        np.add.reduceat(each, half.start[:-1]) for each, half in zip(pairs, halves, strict=True)
    )
    rows, columns = np.nonzero(table.labels)
    columns += np.repeat(table.minors.block_start[:-1], np.diff(table.majors.block_start))[rows]
    weights = majors[rows] * minors[columns]
    if not weights.any():
        return None
    place, chosen = pick(weights), []
    for half, each, own in zip(halves, pairs, (rows[place], columns[place]), strict=True):
        pair = half.start[own] + pick(each[half.start[own] : half.start[own + 1]])
        chosen += [half.first[pair], half.second[pair]]
    return tuple(pick(free[suit] & (table.kinds[suit].of_holding == chosen[suit])) for suit in Suit)


class _Field(NamedTuple):
    """A tally's place in a code. It has room for the whole total, so codes add up as their tallies do."""

    shift: int
    mask: int


def _fields(tallies: list[HandTally]) -> dict[HandTally, _Field]:
    fields, shift = {}, POINT_BITS
    for tally in tallies:
        bits = sum(table.bounds[1] for table in tally.tables).bit_length()
        fields[tally] = _Field(shift, (1 << bits) - 1)
        shift += bits
    check(shift, _CODE_BITS, "different sums")
    return fields


def _diagram(value: HandValue, fields: dict[HandTally, _Field]) -> tuple[Diagram, Ints]:
    """Also, for each shape, the bits of a code that can change its label."""
    branches: dict[Branch, tuple[int, list[int]]] = {}

    def state(verdict: Verdict) -> int:
        if not isinstance(verdict, Branch):
            return verdict
        if verdict not in branches:
            children = list(map(state, verdict.children))
            branches[verdict] = ~len(branches), children
        return branches[verdict][0]

    start, bits_read = np.zeros(GRID, np.int32), np.zeros(len(SHAPES), np.int64)
    for verdict, squares in value:
        if verdict != 0:
            flags = flags_of(squares)
            start[flags] = state(verdict)
            if isinstance(verdict, Branch):
                bits = sum(fields[tally].mask << fields[tally].shift for tally in verdict.tallies)
                bits_read[flags.any(axis=0)] |= bits
    bits_read[(start != start[0]).any(axis=0)] |= (1 << POINT_BITS) - 1
    lists = [children for _, children in branches.values()]
    columns = (
        [fields[branch.tally].shift for branch in branches],
        [fields[branch.tally].mask for branch in branches],
        np.cumsum([0, *map(len, lists)]),
        [child for children in lists for child in children],
    )
    return Diagram(start.T.copy(), *(np.array(each, np.int64) for each in columns)), bits_read


@lru_cache(maxsize=256)
def _kinds(tables: frozenset[HoldingTable]) -> Kinds:
    values = [table.values for table in sorted(tables, key=lambda table: table.name)]
    example, of_holding = distinct_tuples([LENGTHS, *values], len(HOLDINGS))
    return Kinds(tables, of_holding, example)


class _Half:
    """The pairs of kinds in two suits that may have a label, merged into types by what can change it."""

    def __init__(
        self,
        suit: int,
        kinds: tuple[Kinds, ...],
        codes: list[Ints],
        diagram: Diagram,
        bits_read: Ints,
        limits: Limits,
    ) -> None:
        by_lengths = SHAPES[:, suit], SHAPES[:, suit + 1]
        bits, most_points = np.zeros((14, 14), np.int64), np.full((14, 14), -1)
        np.bitwise_or.at(bits, by_lengths, bits_read)
        labelled = np.where(diagram.start != 0, np.arange(GRID[0]), -1)
        np.maximum.at(most_points, by_lengths, labelled.max(axis=1))

        one, other = (LENGTHS[each.example] for each in kinds[suit : suit + 2])
        check(len(one) * len(other), limits.cells // 4, "cases in two suits")
        sums = np.add.outer(codes[suit], codes[suit + 1])
        self._first, self._second = np.nonzero(sums % (1 << POINT_BITS) <= most_points[one][:, other])
        one, other = one[self._first], other[self._second]
        code = sums[self._first, self._second] & bits[one, other]
        block, lengths = (13 - one - other, one) if suit else (one + other, (one * 14 + other) * 14)
        example, self._type = distinct_tuples([block, one, distinct(code)[1]], len(code))
        self._block = block[example]
        self.types = HalfTypes(
            starts_of(self._block, _BLOCKS), lengths[example], code[example], np.full(len(example), -1)
        )

    def classes(self, block_start: Ints) -> HandHalf:
        """Once the types have their numbers."""
        numbers = self.types.number
        of_pair = np.where(numbers < 0, -1, numbers + block_start[self._block])[self._type]
        kept = np.flatnonzero(of_pair >= 0)
        kept = kept[np.argsort(of_pair[kept], kind="stable")]
        return HandHalf(block_start, starts_of(of_pair[kept]), self._first[kept], self._second[kept])
