"""Deals a set in which each kind of board has its share: a topic, a value of an expression, or both.

The kinds are shuffled over the boards before any card is dealt, so a board's deal is uniform within its kind.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from hashlib import shake_256

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import Grouping, Statement, all_of, is_slow
from dealprints.counting.arrays import Flags, Ints
from dealprints.counting.tallies import conjuncts
from dealprints.dealing.conflicts import impossibility
from dealprints.dealing.cycle import Cycle, GaveUp, gave_up
from dealprints.dealing.shortcut import FEW_BOARDS, PlainProposer
from dealprints.dealing.topics import Level, Topic, Value, levels, may_hold
from dealprints.formats.bulk import Boards
from dealprints.plumbing.errors import DealprintsError, DealprintsWarning
from dealprints.plumbing.text import quoted
from dealprints.queries.request import Setting
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

_STOCK = 1024  # deals of a topic that are sorted by value before any value is drawn by itself
_STOCK_TRIES = 300  # rejections in a row that end the stock early, since such a topic is slow to deal
_NO_DEALS: Holdings = np.empty((0, 4, 4), np.uint16)


@dataclass(frozen=True)
class Run:
    """How many deals, and what they are drawn with."""

    count: int
    seed: int
    workers: int
    max_tries: int


@dataclass(frozen=True, eq=False)
class _Kind:
    """`stock` has its deals, by group of boards, among some of its topic: common values need no more."""

    labels: dict[str, Value]
    statements: tuple[Statement, ...]
    stock: dict[int, Holdings]
    cycle: Cycle | None = None  # its topic's, if it is all of that


class Mix:
    """Boards on which all topics and expressions mean the same form a group, named by its first."""

    def __init__(
        self,
        topics: Sequence[Topic],
        groupings: Sequence[Grouping],
        boards: Sequence[Setting],
        sampler: int | None,
        run: Run,
    ) -> None:
        self._sampler, self._run, self._proposer = sampler, run, Proposer()
        slow = any(map(is_slow, [*groupings, *(topic.condition for topic in topics)]))
        self._step = 16 if slow else BATCH  # boards that need the solver are given as they come
        if run.count <= FEW_BOARDS and not (groupings or slow or sampler == 1):
            self._sampler, self._proposer = 2, PlainProposer()
        self._cycle_of = cache(self._make_cycle)
        cycles = [self._topic_cycle(topic, boards) for topic in topics]
        self._boards = [board for board in boards if any(board in cycle.boards for cycle in cycles)]
        found = [
            levels(topic.condition, groupings, cycle.boards) if groupings else []
            for topic, cycle in zip(topics, cycles, strict=True)
        ]
        asked = [*(topic.condition for topic in topics), *(level.test for some in found for level in some)]
        meanings = [tuple(map(board.settle, asked)) for board in self._boards]
        self._groups = np.array([meanings.index(each) for each in meanings])

        names = [each.text for each in groupings]
        by_topic = [
            self._levelled(topic, cycle, names, some, f"{number} {run.seed}")
            if groupings
            else [_Kind(_labels(topic, {}), topic.statements, {}, cycle)]
            for number, (topic, cycle, some) in enumerate(zip(topics, cycles, found, strict=True))
        ]
        if not all(by_topic):  # which only the narrower question of each value has shown
            raise impossibility(topics[by_topic.index([])].statements, boards)
        self._kinds = [kind for kinds in by_topic for kind in kinds]
        self._shares, self._sizes = [topic.share for topic in topics], list(map(len, by_topic))
        if missing := [
            kind for kind, count in zip(self._kinds, self._counts(run.count), strict=True) if not count
        ]:
            names = [*map(_name, missing[:5]), *["…"] * (len(missing) > 5)]
            message = f"-n is too small: no board is left for {len(missing):,} of {len(self._kinds):,} kinds"
            warnings.warn(f"{message} ({'; '.join(names)})", DealprintsWarning, stacklevel=4)

    def batches(self, count: int) -> Iterator[Boards]:
        import polars as pl

        run, left, place = self._run, self._counts(count), 0
        facts = np.array(
            [(board.number, board.dealer, board.vulnerable) for board in self._boards], np.int8
        ).T
        labels = pl.DataFrame([kind.labels for kind in self._kinds])
        supplies = [self._supply(number, deals) for number, deals in enumerate(left)]
        while size := min(sum(left), self._step):
            key = f"order {run.seed} {place}"
            kinds = np.repeat(np.arange(len(left)), _apportioned(size, left, key))[_shuffled(size, key)]
            turns, slots = np.divmod(np.arange(place, place + size), len(self._boards))
            kept = self._settle(kinds, self._groups[slots])
            kinds, turns, slots, place = kinds[kept], turns[kept], slots[kept], place + size
            holdings, filled = _drawn(supplies, kinds, self._groups[slots])
            numbers, dealers, vulnerabilities = facts.take(slots, axis=1)
            if filled:
                yield Boards(holdings, 16 * turns + numbers, dealers, vulnerabilities, labels[kinds])[:filled]
            if filled < len(kinds):
                stream = supplies[kinds[filled]].stream(int(self._groups[slots[filled]]))
                cause = gave_up(stream, count - sum(left) + filled, count, run.max_tries)
                raise GaveUp(f"on the boards for {quoted(_name(self._kinds[kinds[filled]]), 200)}: {cause}")
            left = (left - np.bincount(kinds, minlength=len(left))).tolist()

    def _counts(self, count: int) -> list[int]:
        """The boards of each kind: topics get their shares, and split them evenly among their values."""
        by_topic = _apportioned(count, self._shares, f"topics {self._run.seed}")
        return [
            boards
            for number, (share, size) in enumerate(zip(by_topic, self._sizes, strict=True))
            for boards in _apportioned(share, [1] * size, f"values {number} {self._run.seed}")
        ]

    def _topic_cycle(self, topic: Topic, boards: Sequence[Setting]) -> Cycle:
        try:
            return Cycle(topic.statements, boards, self._sampler, proposer=self._proposer)
        except DealprintsError as error:
            raise type(error)(f"the topic {quoted(topic.name)}: {error}" if topic.name else error) from None

    def _levelled(
        self, topic: Topic, cycle: Cycle, names: list[str], found: list[Level], key: str
    ) -> list[_Kind]:
        """A kind for each value that some deal of the topic has."""
        size = _STOCK if self._step == BATCH else 0
        groups = [group for group in np.unique(self._groups).tolist() if self._boards[group] in cycle.boards]
        streams = cycle.streams(f"stock {key}", 1, 1, _STOCK_TRIES)
        stock = {group: streams[self._boards[group]].take(size) for group in groups}
        kinds = [
            _Kind(
                _labels(topic, dict(zip(names, values, strict=True))),
                (*topic.statements, Statement(test, " ".join(names), line=0)),
                {
                    g: deals[passing(self._boards[g].settle(test), deals)]
                    for g, deals in stock.items()
                    if self._boards[g] in boards
                },
            )
            for values, test, boards in found
        ]
        # The board that asks least of the other hands is the likeliest to allow a rare value.
        groups.sort(key=lambda group: len(conjuncts(self._boards[group].settle(topic.condition))))
        return [
            kind
            for kind in kinds
            if any(map(len, kind.stock.values())) or any(self._fits(kind, group) for group in groups)
        ]

    def _make_cycle(self, kind: _Kind, group: int) -> Cycle:
        board = self._boards[group]
        return Cycle(kind.statements, [board], self._sampler, explain=False, proposer=self._proposer)

    def _fits(self, kind: _Kind, group: int) -> bool:
        """Whether some deal of this kind is possible on these boards."""
        if kind.cycle:
            return self._boards[group] in kind.cycle.boards
        if group not in kind.stock or len(kind.stock[group]):
            return group in kind.stock
        *topic, value = (self._boards[group].settle(each.condition) for each in kind.statements)
        return may_hold(value, all_of(topic)) and bool(self._cycle_of(kind, group).boards)

    def _settle(self, kinds: Ints, groups: Ints) -> Flags:
        """Swap kinds away from boards that cannot have them. The boards that no swap helps are left out."""
        kept = np.ones(len(kinds), np.bool_)
        for number, group in _pairs(kinds, groups):
            if self._fits(kind := self._kinds[number], group):
                continue
            misfits = np.flatnonzero((kinds == number) & (groups == group))
            homes = [other for other in np.unique(groups).tolist() if self._fits(kind, other)]
            there = np.isin(groups, homes) & kept
            guests = [other for other in np.unique(kinds[there]) if self._fits(self._kinds[other], group)]
            partners = np.flatnonzero(there & np.isin(kinds, guests))
            swaps = min(len(misfits), len(partners))
            partners = partners[_shuffled(len(partners), f"swap {self._run.seed} {number} {group}")[:swaps]]
            kinds[misfits[:swaps]], kinds[partners] = kinds[partners], number
            kept[misfits[swaps:]] = False
        return kept

    def _supply(self, number: int, deals: int) -> _Supply:
        kind, run = self._kinds[number], self._run

        def stream(group: int) -> DealStream:
            cycle, key = kind.cycle or self._cycle_of(kind, group), f"mix {number} {group} {run.seed}"
            wanted = -(-deals * len(cycle.boards) // len(self._boards))
            return cycle.streams(key, wanted, run.workers, run.max_tries)[self._boards[group]]

        return _Supply(dict(kind.stock), cache(stream))


@dataclass
class _Supply:
    """The deals of one kind: its stock first, and then a stream of its own."""

    stock: dict[int, Holdings]
    stream: Callable[[int], DealStream]

    def take(self, group: int, deals: int) -> Holdings:
        taken, self.stock[group] = np.split(self.stock.get(group, _NO_DEALS), [deals])
        if len(taken) == deals:
            return taken
        return np.concatenate([taken, self.stream(group).take(deals - len(taken))])


def _drawn(supplies: list[_Supply], kinds: Ints, groups: Ints) -> tuple[Holdings, int]:
    """A deal for each board, and how many boards come before the first whose supply ran dry."""
    holdings, filled = np.empty((len(kinds), 4, 4), np.uint16), len(kinds)
    for number, group in _pairs(kinds, groups):
        places = np.flatnonzero(((kinds == number) & (groups == group))[:filled])
        deals = supplies[number].take(group, len(places))
        holdings[places[: len(deals)]] = deals
        if len(deals) < len(places):
            filled = int(places[len(deals)])
    return holdings, filled


def _pairs(kinds: Ints, groups: Ints) -> list[tuple[int, int]]:
    return [divmod(pair, 16) for pair in np.unique(16 * kinds + groups).tolist()]


def _apportioned(total: int, shares: Sequence[Fraction | int], key: str) -> list[int]:
    """Whole numbers nearest to these shares: the largest remainders round up, and ties draw lots."""
    whole = sum(shares)
    parts = [divmod(total * share, whole) for share in shares]
    counts = [int(part) for part, _ in parts]
    claims = sorted(_shuffled(len(shares), f"lots {key}").tolist(), key=lambda place: -parts[place][1])
    for place in claims[: total - sum(counts)]:
        counts[place] += 1
    return counts


def _shuffled(size: int, key: str) -> NDArray[np.intp]:
    """A random order that follows from the key alone, whatever the version of numpy."""
    return np.frombuffer(shake_256(key.encode()).digest(8 * size), "<u8").argsort(kind="stable")


def _labels(topic: Topic, values: dict[str, Value]) -> dict[str, Value]:
    return values if topic.name is None else {"topic": topic.name, **values}


def _name(kind: _Kind) -> str:
    return ", ".join(
        str(value) if name == "topic" else f"{name} = {value}" for name, value in kind.labels.items()
    )
