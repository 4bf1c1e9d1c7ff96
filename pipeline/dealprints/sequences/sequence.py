"""An auction as one condition on each of North's and South's hands, and the deals that lead to it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from random import Random
from typing import TypeVar

from dealprints.bidding.position import Option, Position
from dealprints.cards.calls import PASS
from dealprints.cards.deals import Hand
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import ALWAYS, CaseGrouping, Condition, all_of, any_of, negation
from dealprints.counting.count import count_rows
from dealprints.counting.hand_tables import draw_hand, hand_table
from dealprints.counting.hands import (
    ANY_HAND,
    NO_HAND,
    HandValue,
    both,
    either,
    hands_meeting,
    weighted_sum,
    without,
)
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.counting.pairs import HandPairs
from dealprints.plumbing.errors import InputError

Key = TypeVar("Key", bound=Hashable)

OUR_SEATS = (Seat.NORTH, Seat.SOUTH)
_TRIES_FOR_AN_EXAMPLE = 200


@dataclass(frozen=True, eq=False)
class Sequence:
    """East and West make their calls whatever they hold, but for what `theirs` asks of them."""

    at: Position
    before: Sequence | None = None
    theirs: Condition = ALWAYS

    def after(self, call: str) -> Sequence:
        return Sequence(self.at.after(call), self, self.theirs)

    @property
    def is_our_turn(self) -> bool:
        return self.at.seat in OUR_SEATS

    @property
    def turns(self) -> list[tuple[str, bool]]:
        """Each call, and whether it is ours."""
        return [(call, self.at.dealer.after(turn) in OUR_SEATS) for turn, call in enumerate(self.at.calls)]

    @property
    def text(self) -> str:
        return notes_text(self.turns)

    @cached_property
    def tests(self) -> list[tuple[Option | None, Condition]]:
        """The player's options in order, then None for the hands that match none, and pass."""
        return [*((option, option.condition) for option in self.at.options), (None, ALWAYS)]

    def split(self, tests: Iterable[tuple[Key | None, Condition]]) -> dict[Key, int]:
        """The deals that get here, by the key of the first test that the player's hand meets.

        A key of None is not counted, and a key with no deals is left out.
        """
        tests = list(tests)
        try:
            if self.theirs == ALWAYS:
                return self._split_apart(tests)
        except TooCostly:  # the general method cuts fine sums into layers, and may yet do
            pass
        return self._split_by_rule(tests)

    def example(self, seat: Seat, condition: Condition = ALWAYS) -> Hand | None:
        """A hand of the seat that gets here opposite some hand of partner's, and meets the condition."""
        random, no_cards = Random(self.text), (0, 0, 0, 0)
        try:
            own = hand_table(both(self._hands[seat], hands_meeting(condition)), COUNTING)
            partners = hand_table(self._hands[seat.partner], COUNTING)
        except TooCostly:
            return None
        for _ in range(_TRIES_FOR_AN_EXAMPLE):
            # Either hand may leave no room for the other, so each is drawn first in turn.
            if (hand := draw_hand(own, no_cards, random)) and draw_hand(partners, hand, random):
                return Hand(hand)
            if (other := draw_hand(partners, no_cards, random)) and (hand := draw_hand(own, other, random)):
                return Hand(hand)
        return None

    @cached_property
    def _hands(self) -> dict[Seat, HandValue]:
        if self.before is None:
            return dict.fromkeys(OUR_SEATS, ANY_HAND)
        if not self.before.is_our_turn:
            return self.before._hands
        return self.before._hands | {self.before.at.seat: self.before._making(self.at.calls[-1])}

    def _making(self, call: str) -> HandValue:
        """No general rule makes a bid of the auction's own lists, so those are not worked out for one."""
        is_own = call != PASS and any(call == own for _, own in self.at.own_rules)
        by_call = self._hands_by_own_call if is_own else self._hands_by_call
        return reduce(either, (hands for made, hands in by_call if made == call), NO_HAND)

    @cached_property
    def _hands_by_own_call(self) -> list[tuple[str, HandValue]]:
        return list(self._taken((option.call, option.condition) for option in self.at.own_options))

    @cached_property
    def _hands_by_call(self) -> list[tuple[str, HandValue]]:
        return list(self._taken((option.call if option else PASS, test) for option, test in self.tests))

    def _taken(self, tests: Iterable[tuple[Key, Condition]]) -> Iterator[tuple[Key, HandValue]]:
        """The player's hands that each test is the first to take, if there may be any."""
        left = self._hands[self.at.seat]
        for key, test in tests:
            if left != NO_HAND and (taken := both(left, hands_meeting(test))) != NO_HAND:
                yield key, taken
                left = without(left, hands_meeting(test))

    def _split_apart(self, tests: list[tuple[Key | None, Condition]]) -> dict[Key, int]:
        taken = [(key, hands) for key, hands in self._taken(tests) if key is not None]
        keys = list(dict.fromkeys(key for key, _ in taken))
        labels = weighted_sum((keys.index(key) + 1, hands) for key, hands in taken)
        counts = _deals(self._hands[self.at.seat.partner], labels) if keys else {}
        return {keys[label - 1]: deals for label, deals in counts.items()}

    def _split_by_rule(self, tests: list[tuple[Key | None, Condition]]) -> dict[Key, int]:
        tests = [*tests, (None, ALWAYS)]
        keys = list(dict.fromkeys(key for key, _ in tests))
        cases = tuple(("", first_taken_by(key, tests)) for key in keys)
        reached = all_of([self.theirs, *(self.at.conditions[seat] for seat in OUR_SEATS)])
        try:
            rows = count_rows(reached, [CaseGrouping("", cases)])
        except TooCostly as refusal:
            calls = f"the calls after {self.text}" if self.at.calls else "the openings"
            raise InputError(
                f"{calls} cannot be counted exactly, as {refusal}. "
                'For an estimate of one sequence, use dealprints odds "auction = 1H-(1S)-X" or the like.'
            ) from None
        return {key: deals for (place,), deals in rows.items() if (key := keys[place]) is not None}


def first_taken_by(key: Key | None, tests: list[tuple[Key | None, Condition]]) -> Condition:
    """The first test that the hand meets has this key."""
    return any_of(
        all_of([test, negation(any_of(earlier for other, earlier in tests[:place] if other != key))])
        for place, (own, test) in enumerate(tests)
        if own == key
    )


def notes_text(turns: list[tuple[str, bool]]) -> str:
    """Every call up to the last that says anything. The opponents' are in brackets, but for their passes."""
    shown = turns[:-1] if turns[-1:] == [(PASS, False)] else turns
    return "-".join("P" if call == PASS else call if ours else f"({call})" for call, ours in shown)


@lru_cache(maxsize=1 << 11)
def _deals(partners: HandValue, labels: HandValue) -> dict[int, int]:
    """Remembered, since systems that extend one another share most of their sequences."""
    return HandPairs(partners, labels, COUNTING).deals()
