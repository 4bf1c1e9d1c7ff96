"""One auction so far, and the calls that can come next as conditions on the player's hand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import gcd
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dealprints.bidding.rules import UNOPENED, Choice, InForce, Rule, Rulebook, choices_of
from dealprints.bidding.words import COLUMNS, SEEN_BY, Fact
from dealprints.cards.calls import CALLS, PASS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.ranges import contains
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    AllOf,
    AnyOf,
    AuctionTerm,
    Condition,
    NoneOf,
    Within,
    all_of,
    any_of,
    atoms,
    negation,
)
from dealprints.filters.auctions import legal_calls

if TYPE_CHECKING:
    from dealprints.bidding.batch import Positions


class Option(NamedTuple):
    """A rule at one position."""

    rule: Rule
    call: str
    condition: Condition


def auction_text(calls: Iterable[str]) -> str:
    return "-".join("P" if call == PASS else call for call in calls)


@dataclass(frozen=True, eq=False)
class Position:
    books: tuple[Rulebook, Rulebook] = field(repr=False)  # of North-South and East-West
    dealer: Seat
    vulnerable: Vulnerability
    calls: tuple[str, ...] = ()  # from the dealer on
    before: Position | None = field(default=None, repr=False)
    _places: tuple[int, ...] = field(default=(UNOPENED, UNOPENED), repr=False)

    @property
    def seat(self) -> Seat:
        """Whose turn it is."""
        return self.dealer.after(len(self.calls))

    @cached_property
    def legal(self) -> tuple[str, ...]:
        return legal_calls(self.calls)

    @property
    def over(self) -> bool:
        return not self.legal

    def after(self, *calls: str) -> Position:
        """The position after some legal calls, which the system need not make."""
        at = self
        for call in calls:
            places = (
                book.after(at._places[side], call, side == at.seat % 2) for side, book in enumerate(at.books)
            )
            at = Position(at.books, at.dealer, at.vulnerable, (*at.calls, call), at, tuple(places))
        return at

    @cached_property
    def options(self) -> tuple[Option, ...]:
        """The rules in the order tried, less those that the auction rules out."""
        own = self.own_options
        if (own and own[-1].condition == ALWAYS) or not self._lists(general=True):
            return own
        return own + self._options(self._choices(general=True, among=self._batch.reached))

    @cached_property
    def own_options(self) -> tuple[Option, ...]:
        """Those of the auction's own lists. They come first, and cost far less than the general ones."""
        return self._options(self._choices(general=False))

    @cached_property
    def own_rules(self) -> list[tuple[Rule, str]]:
        """The rules of the auction's own lists, with their calls, whatever the board and the hands."""
        return [(choice.rule, call) for choice, call in self._choices(general=False)]

    @property
    def named(self) -> tuple[str, ...]:
        """Pass, and the calls that there is a rule for."""
        calls = {PASS, *(option.call for option in self.options)}
        return tuple(call for call in self.legal if call in calls)

    def made(self, calls: Collection[str]) -> Condition:
        """A rule for one of the calls matches, and no earlier rule for any other call does."""
        return _made(self.options, frozenset(calls))

    @cached_property
    def conditions(self) -> dict[Seat, Condition]:
        """What each hand has done to get here."""
        if self.before is None:
            return dict.fromkeys(Seat, ALWAYS)
        earlier, seat = self.before.conditions, self.before.seat
        return earlier | {seat: all_of([earlier[seat], self.before.made(self.calls[-1:])])}

    @property
    def forced(self) -> bool:
        return bool(self._batch.forced[0])

    @property
    def hole(self) -> Condition:
        """The hands that ought to have a rule here, and have none."""
        own = self._lists(general=False)
        if not (any(PASS in rule.word.calls for each in own for rule in each.rules) or self.forced):
            return NEVER
        return negation(any_of(option.condition for option in (self.own_options if own else self.options)))

    @property
    def is_closed(self) -> bool:
        """Whether it has no hole on any board, as some rule takes every hand that ought to have one."""
        if self._lists(general=False):
            return any(rule.when is None for rule, _ in self.own_rules)
        asked = (choice.rule.when for choice, _ in self._choices(general=True))
        return any(when is None or when.text.strip().lower() == "forced" for when in asked)

    @property
    def _book(self) -> Rulebook:
        return self.books[self.seat % 2]

    def _lists(self, general: bool) -> list[InForce]:
        lists = self._book.in_force(self._places[self.seat % 2]) if self.legal else ()
        return [each for each in lists if each.rules[0].general == general]

    def _choices(
        self, general: bool, among: Collection[Choice] | None = None
    ) -> Iterator[tuple[Choice, str]]:
        """A general rule may not make a call that the auction's own lists give a meaning, other than Pass."""
        listed = {call for _, call in self.own_rules if call != PASS} if general else set()
        for rules in self._lists(general):
            for choice in choices_of(rules):
                if among is None or choice in among:
                    call = next((call for call in choice.calls if call in self.legal), None)
                    if call and call not in rules.dropped and call not in listed:
                        yield choice, call

    def _options(self, choices: Iterable[tuple[Choice, str]]) -> tuple[Option, ...]:
        found = []
        for choice, call in choices:
            condition = _settled(self._book.condition(choice, self.seat), self._fact)
            if condition != NEVER:
                found.append(Option(choice.rule, call, condition))
            if condition == ALWAYS:
                break
        return tuple(found)

    def _fact(self, fact: Fact) -> int:
        if fact[0] in ("position", "vul"):  # which need no kernel
            return len(self.calls) % 4 + 1 if fact[0] == "position" else self._vul(self.seat)
        return int(self._batch.facts[0][0, COLUMNS[fact]])

    @cached_property
    def _batch(self) -> Positions:
        side = self.dealer % 2
        return _alone(self.books[side], self.books[1 - side], self._vul(self.dealer), self.calls)

    def _vul(self, seat: Seat) -> int:
        return int(SEEN_BY[seat, self.vulnerable])


@lru_cache(maxsize=1 << 12)
def _alone(dealing: Rulebook, other: Rulebook, vul: int, calls: tuple[str, ...]) -> Positions:
    """A batch of one position, which is the same whoever deals."""
    from dealprints.bidding.batch import Positions

    if not calls:
        return Positions.first(dealing, other, np.array([vul]))
    before = _alone(dealing, other, vul, calls[:-1])
    return before.after(np.array([0]), np.array([CALLS.index(calls[-1])]))


@lru_cache(maxsize=1 << 14)
def _facts_in(condition: Condition) -> tuple[Fact, ...]:
    terms = (term for atom in atoms(condition) if isinstance(atom, Within) for _, term in atom.terms)
    return tuple({(term.name, term.suit): None for term in terms if isinstance(term, AuctionTerm)})


def _settled(condition: Condition, fact: Callable[[Fact], int]) -> Condition:
    """The condition on the cards that is left once the auction's numbers are filled in."""
    facts = _facts_in(condition)
    return _filled_in(condition, tuple(map(fact, facts))) if facts else condition


@lru_cache(maxsize=1 << 16)
def _filled_in(condition: Condition, values: tuple[int, ...]) -> Condition:
    known = dict(zip(_facts_in(condition), values, strict=True))
    if isinstance(condition, Within):
        terms = ((times, term) for times, term in condition.terms if isinstance(term, AuctionTerm))
        return _of_cards(condition, sum(times * known[term.name, term.suit] for times, term in terms))
    assert isinstance(condition, AllOf | AnyOf | NoneOf)
    parts = []
    for part in condition.parts:
        parts.append(_settled(part, known.__getitem__))
        if parts[-1] is (NEVER if isinstance(condition, AllOf) else ALWAYS):
            break
    if isinstance(condition, NoneOf):
        return negation(any_of(parts))
    return all_of(parts) if isinstance(condition, AllOf) else any_of(parts)


def _of_cards(test: Within, known: int) -> Condition:
    """The test, once the auction's terms in it are known to add up to so much."""
    cards = [(times, term) for times, term in test.terms if not isinstance(term, AuctionTerm)]
    if not cards:
        return ALWAYS if contains(test.ranges, known) else NEVER
    unit = gcd(*(times for times, _ in cards))
    ranges = (
        (
            low if low == -UNBOUNDED else -((known - low) // unit),
            high if high == UNBOUNDED else (high - known) // unit,
        )
        for low, high in test.ranges
    )
    kept = tuple((low, high) for low, high in ranges if low <= high)
    return Within(tuple((times // unit, term) for times, term in cards), kept) if kept else NEVER


@lru_cache(maxsize=1 << 12)
def _made(options: tuple[Option, ...], calls: frozenset[str]) -> Condition:
    ways: list[Condition] = []
    others: list[Condition] = []
    for option in options:
        if option.call in calls:
            ways.append(all_of([option.condition, negation(any_of(others))]))
        else:
            others.append(option.condition)
    return any_of([*ways, negation(any_of(others)) if PASS in calls else NEVER])
