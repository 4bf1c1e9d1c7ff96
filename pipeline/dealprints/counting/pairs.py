"""Counts two hands apart, where no sum reads both, as in a partnership's bidding.

A `Rule` over both hands has a state for each pair of their states. Here each hand has its own small table,
and they meet only in the number of ways in which two suits can give each a class.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache, reduce

import numpy as np

from dealprints.cards.counts import multinomial
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import (
    AllOf,
    AnyOf,
    CaseGrouping,
    Condition,
    Grouping,
    NoneOf,
    NumberGrouping,
    all_of,
    any_of,
    atoms,
    seats_read,
)
from dealprints.counting import pair_kernels
from dealprints.counting.arrays import Floats
from dealprints.counting.hand_tables import Kinds, hand_table
from dealprints.counting.hands import (
    ANY_HAND,
    NO_HAND,
    HandValue,
    both,
    combine,
    either,
    hand_value,
    hands_meeting,
    weighted_sum,
    without,
)
from dealprints.counting.limits import TOO_MANY, Limits, TooCostly, check
from dealprints.counting.rule import Row, check_terms
from dealprints.counting.suit_tables import layouts_among
from dealprints.counting.tallies import seats_of

_POOL_WAYS = multinomial([13, 13])
_MOST_CASES = 48  # of the first hand: each is a count of its own
_PRODUCTS_A_STEP = 4


class HandPairs:
    """The deals in which one hand is in a set, by the label of another. Raises TooCostly past the limits."""

    def __init__(self, hands: HandValue, labels: HandValue, limits: Limits) -> None:
        self._one, self._other = one, other = hand_table(hands, limits), hand_table(labels, limits)
        self._suits = [_suit_ways(*kinds, limits) for kinds in zip(one.kinds, other.kinds, strict=True)]
        self.steps = len(one.labels) * other.labels.size + one.labels.size * len(other.minors.start)
        for own, theirs in ((one.majors, other.majors), (one.minors, other.minors)):
            check(len(own.start) * len(theirs.start), limits.cells, TOO_MANY)
            self.steps += (len(own.first) // _PRODUCTS_A_STEP + len(own.start)) * len(theirs.first)
        check(self.steps, limits.steps, TOO_MANY)

    def deals(self) -> dict[int, int]:
        """For each label but 0 that has any."""
        one, other = self._one, self._other
        ways = []
        for suit, own, theirs in ((0, one.majors, other.majors), (2, one.minors, other.minors)):
            ways.append(np.empty((len(own.start) - 1, len(theirs.start) - 1)))
            pair_kernels.fill_ways(own, theirs, self._suits[suit], self._suits[suit + 1], ways[-1])
        totals = np.zeros((other.labels.max(initial=0) + 1, 2), np.int64)
        pair_kernels.add_pairs(one[:3], other[:3], ways[0], ways[1], totals)
        pairs = ((high << pair_kernels.LOW_BITS) + low for high, low in totals.tolist())
        return {label: count * _POOL_WAYS for label, count in enumerate(pairs) if label and count}


@lru_cache(maxsize=256)
def _suit_ways(one: Kinds, other: Kinds, limits: Limits) -> Floats:
    """The ways to give two hands each pair of kinds."""
    _, holdings, weights = layouts_among([None, None], {*one.tables, *other.tables}, limits)
    ways = np.zeros((len(one.example), len(other.example)))
    np.add.at(ways, (one.of_holding[holdings[0]], other.of_holding[holdings[1]]), weights)
    return ways


class PairCount:
    """One hand is cut into the cases that the question tells apart, and each case labels the other."""

    def __init__(self, condition: Condition, groupings: Sequence[Grouping], limits: Limits) -> None:
        check_terms(condition, groupings)
        tests = [condition]
        tests += (case for each in groupings if isinstance(each, CaseGrouping) for _, case in each.cases)
        read = [seats_read(atom) for atom in atoms(AllOf(tuple(tests)))]
        read += (seats_of(each) for each in groupings if isinstance(each, NumberGrouping))
        seats = sorted(frozenset[Seat]().union(*read))
        if len(seats) > 2 or any(len(each) > 1 for each in read):
            raise TooCostly("it does not read two hands apart")
        numbered = {seat for each in groupings if isinstance(each, NumberGrouping) for seat in seats_of(each)}
        # An unread seat has a single case.
        firsts = [seat for seat in Seat if (seat in seats) == (len(seats) == 2) and seat not in numbered]
        cuts = [_Cut(seat, tests) for seat in firsts]
        cut = min((each for each in cuts if each.cases), key=lambda each: len(each.cases), default=None)
        if cut is None:
            raise TooCostly(f"it has too many {TOO_MANY}")
        self._cases: list[tuple[HandPairs, list[Row]]] = []
        for hands in cut.cases:
            labels, rows = cut.labels(hands, condition, groupings)
            self._cases.append((HandPairs(hands, labels, limits), rows))
            check(sum(pairs.steps for pairs, _ in self._cases), limits.steps, TOO_MANY)

    def rows(self, threads: int) -> dict[Row, int]:
        found: Counter[Row] = Counter()
        for pairs, rows in self._cases:
            found.update({rows[label - 1]: deals for label, deals in pairs.deals().items()})
        return found


class _Cut:
    """The first seat's hands, in cases within which each test of it alone is settled. None if too many."""

    def __init__(self, seat: Seat, tests: list[Condition]) -> None:
        self._seat = frozenset([seat])
        self._parts = cache(self._regrouped)
        own: dict[Condition, None] = {}
        seen: set[Condition] = set()
        waiting = list(tests)
        while waiting:
            if (part := waiting.pop()) not in seen and seat in seats_read(part):
                seen.add(part)
                if seats_read(part) == self._seat:
                    own[part] = None
                else:
                    waiting += self._parts(part)
        self.cases = [ANY_HAND]
        for test in own:
            hands = hands_meeting(test)
            halves = (half(case, hands) for case in self.cases for half in (both, without))
            self.cases = [half for half in halves if half != NO_HAND]
            if len(self.cases) > _MOST_CASES:
                self.cases = []
                break

    def labels(
        self, case: HandValue, condition: Condition, groupings: Sequence[Grouping]
    ) -> tuple[HandValue, list[Row]]:
        """What the other hand makes of the deal: 0 if it fails, else the place of its row, from 1."""

        @cache
        def meeting(test: Condition) -> HandValue:
            if self._seat.isdisjoint(seats_read(test)):
                return hands_meeting(test)
            if seats_read(test) == self._seat:
                return NO_HAND if both(case, hands_meeting(test)) == NO_HAND else ANY_HAND
            parts = map(meeting, self._parts(test))
            if isinstance(test, AnyOf):
                return reduce(either, parts)
            return reduce(without if isinstance(test, NoneOf) else both, parts, ANY_HAND)

        labels, rows = meeting(condition), [tuple[int, ...]()]
        for each in groupings:
            if isinstance(each, NumberGrouping):
                labels, rows = _refined(labels, rows, hand_value(each.terms))
            else:
                numbers = weighted_sum(enumerate(meeting(test) for _, test in each.cases))
                labels, rows = _refined(labels, rows, numbers)
        return labels, rows

    def _regrouped(self, test: Condition) -> list[Condition]:
        """The parts of a test of both hands, with those of the first seat alone joined into one."""
        assert isinstance(test, AllOf | AnyOf | NoneOf)
        own = [part for part in test.parts if seats_read(part) == self._seat]
        others = [part for part in test.parts if seats_read(part) != self._seat]
        return [(all_of if isinstance(test, AllOf) else any_of)(own), *others]


def _refined(labels: HandValue, rows: list[Row], values: HandValue) -> tuple[HandValue, list[Row]]:
    """Adds a column to the rows."""
    numbers: dict[Row, int] = {}

    def number(label: int, value: int) -> int:
        return label and numbers.setdefault((*rows[label - 1], value), len(numbers) + 1)

    return combine(number, labels, values), list(numbers)
