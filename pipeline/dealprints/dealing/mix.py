"""Deals a set in which each kind of board has its share: a topic, a value of an expression, or both.

The kinds are shuffled over the boards before any card is dealt, so a board's deal is uniform within its kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from hashlib import shake_256

import numpy as np
from numpy.typing import NDArray

from dealprints.conditions.evaluate import passing_each
from dealprints.conditions.tree import ALWAYS, Condition, Grouping, all_of, is_slow
from dealprints.counting.arrays import Flags, Ints
from dealprints.counting.tallies import conjuncts
from dealprints.dealing.conflicts import impossibility
from dealprints.dealing.cycle import (
    CYCLE,
    Cycle,
    DrawOptions,
    GaveUp,
    filled,
    gave_up,
    note_the_wait,
    numbered,
)
from dealprints.dealing.levels import Level, Value, levels, may_hold
from dealprints.dealing.topics import Topic
from dealprints.double_dummy.contracts import SOLVED_COLUMNS
from dealprints.formats.bulk import POINT_COLUMNS, Boards
from dealprints.plumbing.errors import DealprintsError, warn
from dealprints.plumbing.text import quoted
from dealprints.queries.board_cycle import Setting
from dealprints.sampling.proposal import Branch, Proposal
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

_PILOT_DEALS, _MOST_PILOT_TRIES = 1024, 2 * BATCH  # of a topic, which show the values that are common in it
_MOST_IN_CYCLES = 1024  # boards of a set that is shuffled sixteen at a time


@dataclass(frozen=True, eq=False)
class _Kind:
    """`common` has a proposal for each group of boards on which it is easily picked out of its topic."""

    labels: dict[str, Value]
    topic: Condition
    value: Condition
    common: dict[int, Proposal]
    groups: list[int]  # on which it may be possible


class Mix:
    """Boards on which all topics and expressions mean the same form a group, named by its first."""

    def __init__(
        self,
        topics: Sequence[Topic],
        groupings: Sequence[Grouping],
        boards: Sequence[Setting],
        options: DrawOptions,
    ) -> None:
        self._options, self._proposer = options, Proposer()
        self._is_slow = any(map(is_slow, [*groupings, *(topic.condition for topic in topics)]))
        self._proposal = cache(self._find_proposal)
        cycles = [self._topic_cycle(topic, boards) for topic in topics]
        self._boards = [board for board in boards if any(board in cycle.boards for cycle in cycles)]
        found = [
            levels(topic.condition, groupings, cycle.boards) if groupings else []
            for topic, cycle in zip(topics, cycles, strict=True)
        ]
        asked = [*(topic.condition for topic in topics), *(level.test for some in found for level in some)]
        meanings = [tuple(map(board.settle, asked)) for board in self._boards]
        self._groups = np.array([meanings.index(each) for each in meanings])

        names = [_column(each.text) for each in groupings]
        by_topic = [
            self._kinds_of(topic, cycle, names, some if groupings else [Level((), ALWAYS, cycle.boards)])
            for topic, cycle, some in zip(topics, cycles, found, strict=True)
        ]
        if not all(by_topic):  # which only the narrower question of each value has shown
            raise impossibility(topics[by_topic.index([])].statements, boards)
        self._kinds = [kind for kinds in by_topic for kind in kinds]
        # Topics get their shares, and split them evenly among their values.
        self._counts, self._densities = list[int](), list[float]()
        totals = _apportioned(options.count, [topic.share for topic in topics], f"topics {options.seed}")
        for number, size in enumerate(map(len, by_topic)):
            self._counts += _apportioned(totals[number], [1] * size, f"values {number} {options.seed}")
            self._densities += [float(topics[number].share / size)] * size
        if missing := [kind for kind, count in zip(self._kinds, self._counts, strict=True) if not count]:
            names = [*map(_name, missing[:5]), *["…"] * (len(missing) > 5)]
            message = f"-n is too small: no board is left for {len(missing):,} of {len(self._kinds):,} kinds"
            warn(f"{message} ({'; '.join(names)})")

    def batches(self) -> Iterator[Boards]:
        import polars as pl

        options, count, left, place = self._options, self._options.count, self._counts, 0
        labels = pl.DataFrame([kind.labels for kind in self._kinds])
        stream = cache(self._stream)
        # Where every sixteen boards can have the same shares they do, so that they belong to any longer set.
        in_cycles = count <= _MOST_IN_CYCLES and not any(CYCLE * boards % count for boards in left)
        while size := min(sum(left), CYCLE if in_cycles or self._is_slow else BATCH):
            slots, numbers = numbered(self._boards, options.first_board, np.arange(place, place + size))
            key, place = f"{options.seed} {numbers[0]}", place + size
            kinds = np.repeat(np.arange(len(left)), _apportioned(size, left, key))
            kinds = kinds[_shuffled(size, f"order {key}")]
            kept = self._settle(kinds, self._groups[slots], key)
            kinds, slots, numbers = kinds[kept], slots[kept], numbers[kept]
            sources = CYCLE * kinds + self._groups[slots]
            boards = filled(self._boards, slots, numbers, sources, stream)
            if found := len(boards):
                yield replace(boards, extras=labels[kinds[:found]])
            if found < len(kinds):
                cause = gave_up(
                    stream(int(sources[found])), count - sum(left) + found, count, options.max_tries
                )
                raise GaveUp(f"on the boards for {quoted(_name(self._kinds[kinds[found]]), 200)}: {cause}")
            left = (left - np.bincount(kinds, minlength=len(left))).tolist()

    def _stream(self, source: int) -> DealStream:
        """For one kind on one group of boards."""
        (number, group), options = divmod(source, CYCLE), self._options
        proposal, key = self._proposal(self._kinds[number], group), f"mix {number} {options.seed}"
        assert proposal is not None
        note_the_wait(proposal, self._counts[number], options.max_tries)
        density = self._densities[number] * int(np.count_nonzero(self._groups == group)) / CYCLE
        return DealStream(proposal, key, self._counts[number], options.workers, options.max_tries, density)

    def _topic_cycle(self, topic: Topic, boards: Sequence[Setting]) -> Cycle:
        try:
            return Cycle(topic.statements, boards, self._proposer)
        except DealprintsError as error:
            raise type(error)(f"the topic {quoted(topic.name)}: {error}" if topic.name else error) from None

    def _kinds_of(self, topic: Topic, cycle: Cycle, names: list[str], found: list[Level]) -> list[_Kind]:
        """A kind for each value that some deal of the topic has."""
        groups = [group for group in np.unique(self._groups).tolist() if self._boards[group] in cycle.boards]
        # The board that asks least of the other hands is the likeliest to allow a rare value.
        groups.sort(key=lambda group: len(conjuncts(self._boards[group].settle(topic.condition))))
        kinds = [
            _Kind(
                _labels(topic, dict(zip(names, values, strict=True))),
                topic.condition,
                test,
                common={},
                groups=[group for group in groups if self._boards[group] in boards],
            )
            for values, test, boards in found
        ]
        for group in groups if names and not self._is_slow else ():
            self._find_common(kinds, group, cycle.proposals[self._boards[group]])
        return [
            kind for kind in kinds if kind.common or any(self._fits(kind, group) for group in kind.groups)
        ]

    def _find_common(self, kinds: list[_Kind], group: int, topic: Proposal) -> None:
        """A value that a pilot of its topic has needs no search of its own, until a run is long."""
        board, tries = self._boards[group], min(int(_PILOT_DEALS / topic.rate), _MOST_PILOT_TRIES)
        tests = [board.settle(kind.value) for kind in kinds]
        passes = passing_each(tests, topic.attempt("pilot", range(tries))[0])
        for kind, test, hits in zip(kinds, tests, map(np.count_nonzero, passes), strict=True):
            if hits:
                branches = (
                    Branch(each.sampler, all_of([each.rest, test]), hits / tries) for each in topic.branches
                )
                later = partial(self._proposer.propose, all_of([board.settle(kind.topic), test]))
                kind.common[group] = replace(topic, branches=tuple(branches), later=later)

    def _find_proposal(self, kind: _Kind, group: int) -> Proposal | None:
        """None if no deal of this kind is possible on these boards."""
        if group in kind.common or group not in kind.groups:
            return kind.common.get(group)
        topic, value = map(self._boards[group].settle, (kind.topic, kind.value))
        if value == ALWAYS:
            return self._proposer.propose(topic)
        proposal = self._proposer.propose(all_of([topic, value])) if may_hold(value, topic) else None
        return proposal if proposal and proposal.branches else None

    def _fits(self, kind: _Kind, group: int) -> bool:
        return self._proposal(kind, group) is not None

    def _settle(self, kinds: Ints, groups: Ints, key: str) -> Flags:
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
            partners = partners[_shuffled(len(partners), f"swap {key} {number} {group}")[:swaps]]
            kinds[misfits[:swaps]], kinds[partners] = kinds[partners], number
            kept[misfits[swaps:]] = False
        return kept


def _pairs(kinds: Ints, groups: Ints) -> list[tuple[int, int]]:
    return [divmod(pair, CYCLE) for pair in np.unique(CYCLE * kinds + groups).tolist()]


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
    """A random order from SHAKE256 of the key, whatever the version of numpy."""
    return np.frombuffer(shake_256(key.encode()).digest(8 * size), "<u8").argsort(kind="stable")


def _column(expression: str) -> str:
    """A level's column. A script may define any name, even one that a record's column has."""
    from dealprints.formats.record import RECORD_SCHEMA

    taken = {*RECORD_SCHEMA, *POINT_COLUMNS.values(), *SOLVED_COLUMNS, "topic", "south_seat"}
    return f"level.{expression}" if expression in taken or expression.startswith("_") else expression


def _labels(topic: Topic, values: dict[str, Value]) -> dict[str, Value]:
    return values if topic.name is None else {"topic": topic.name, **values}


def _name(kind: _Kind) -> str:
    return ", ".join(
        str(value) if name == "topic" else f"{name} = {value}" for name, value in kind.labels.items()
    )
