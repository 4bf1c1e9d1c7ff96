"""A system's lists of rules, and which of them apply as the auction goes on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from threading import Lock
from typing import NamedTuple

from dealprints.bidding.keys import Key, Names, Word, with_name
from dealprints.cards.calls import PASS
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import ALWAYS, Condition
from dealprints.filters.lexer import Source
from dealprints.filters.resolver import Bindings, Resolver
from dealprints.filters.syntax import Definition, Node


@dataclass(frozen=True, eq=False)
class Rule:
    """As it is written. `parse` waits until the rule is needed, since most questions need few."""

    file: str
    line: int
    key: str
    general: bool  # its key has a `*`
    call: str
    word: Word = field(repr=False)
    when: Source | None = field(repr=False)
    parse: Callable[[Source], Node] = field(repr=False)
    meaning: str = ""
    forcing: bool = False

    @cached_property
    def body(self) -> Node | None:
        return self.parse(self.when) if self.when else None

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The words of its condition, in lower case."""
        return frozenset(re.findall(r"\w+", self.when.text.lower() if self.when else ""))

    def choices(self, names: Names) -> Iterator[Choice]:
        """A call in a suit that the key has not named stands for each in turn, from spades down."""
        if not self.word.name:
            yield Choice(self, self.word.calls, names)
        for suit in Suit if self.word.name else ():
            calls = tuple(call for call in self.word.calls if call[1:] == suit.letter)
            if calls and (found := with_name(names, str(self.word.name), suit)) is not None:
                yield Choice(self, calls, found)


class Choice(NamedTuple):
    """A rule with its suits settled. It makes the first of `calls` that is legal."""

    rule: Rule
    calls: tuple[str, ...]
    names: Names


@dataclass(frozen=True, eq=False)
class RuleList:
    key: Key
    rules: tuple[Rule, ...]


@dataclass(frozen=True, eq=False)
class SystemFile:
    name: str
    file: str
    shipped: bool  # it comes with the package, whose tests have checked it
    description: str
    lists: tuple[RuleList, ...]  # the openings have an empty key
    replaced: tuple[Key, ...]
    definitions: Callable[[], Mapping[str, Definition]]
    warnings: tuple[str, ...]  # about conditions that are likely to be misread


class InForce(NamedTuple):
    """A list whose key matches, less its rules for calls that an extending file replaces."""

    rules: tuple[Rule, ...]
    names: Names
    dropped: frozenset[str]


@lru_cache(maxsize=1 << 12)
def choices_of(rules: InForce) -> tuple[Choice, ...]:
    return tuple(choice for rule in rules.rules for choice in rule.choices(rules.names))


class _Pattern(NamedTuple):
    key: Key
    layer: int  # 0 for the system's own file, 1 for the one that it extends, and so on
    rules: tuple[Rule, ...] | None  # None for an entry of `replace`


_Match = tuple[int, int, Names]  # a pattern, how many of its steps the auction has matched, and its names

UNOPENED = 0


class Rulebook:
    """The rules of one side: a file, then those that it extends.

    All that the keys make of an auction is a numbered *place*, so that matching is done once for the many
    auctions that no key tells apart.
    """

    files: tuple[SystemFile, ...]
    _resolver: Resolver
    _conditions: dict[tuple[Rule, Names, Seat], Condition]

    def __init__(self, own: SystemFile, base: Rulebook | None) -> None:
        files = self.files = (own, *(base.files if base else ()))
        self.rules = tuple(
            dict.fromkeys(rule for file in files for each in file.lists for rule in each.rules)
        )
        patterns = [
            *(
                _Pattern(each.key, layer, each.rules)
                for layer, file in enumerate(files)
                for each in file.lists
            ),
            *(_Pattern(key, layer, None) for layer, file in enumerate(files) for key in file.replaced),
        ]
        self._patterns = sorted(patterns, key=lambda pattern: pattern.key.general)
        self._places: list[tuple[_Match, ...]] = [tuple((each, 0, ()) for each in range(len(patterns)))]
        self._numbers: dict[tuple[_Match, ...], int] = {}
        self._next: dict[tuple[int, str, bool], int] = {}
        self._in_force: dict[int, tuple[InForce, ...]] = {}
        self._numbering = Lock()  # the build makes several tables at once
        self._resolver, self._conditions = (base._resolver, base._conditions) if base else (Resolver(), {})

    def after(self, place: int, call: str, ours: bool) -> int:
        if place == UNOPENED and call == PASS:
            return UNOPENED
        if (place, call, ours) not in self._next:
            matches = self._matches_after(place, call, ours)
            with self._numbering:
                if matches not in self._numbers:
                    self._numbers[matches] = len(self._places)
                    self._places.append(matches)
            self._next[place, call, ours] = self._numbers[matches]
        return self._next[place, call, ours]

    def in_force(self, place: int) -> tuple[InForce, ...]:
        """The lists for our turn: the auction's own in the order written, then the general ones."""
        if place not in self._in_force:
            matches = [(self._patterns[number], done, names) for number, done, names in self._places[place]]
            replaced = [
                (pattern.layer, call)
                for pattern, done, names in matches
                if pattern.rules is None and done == len(pattern.key.steps) - 1
                if (word := pattern.key.steps[done].word)
                for call in word.calls
                if word.named(call, names) is not None
            ]
            found = (
                InForce(rules, names, frozenset(call for by, call in replaced if by < layer))
                for (key, layer, rules), done, names in matches
                if rules and key.ends_at(done) and not (key.general and place == UNOPENED)
            )
            self._in_force[place] = tuple(dict.fromkeys(found))
        return self._in_force[place]

    def condition(self, choice: Choice, seat: Seat) -> Condition:
        """What the rule asks of this seat's hand, and of the auction."""
        rule = choice.rule
        if rule.when is None:
            return ALWAYS
        names = tuple(each for each in choice.names if each[0].lower() in rule.mentions)
        key = (rule, names, seat)
        if key not in self._conditions:
            assert rule.body is not None
            self._conditions[key] = self._resolver.resolve(rule.body, Bindings(seat, dict(names)))
        return self._conditions[key]

    def _matches_after(self, place: int, call: str, ours: bool) -> tuple[_Match, ...]:
        matches = {
            (number, *onward)
            for number, done, names in self._places[place]
            for onward in self._patterns[number].key.onward(done, names, call, ours)
        }
        ended = (self._patterns[number] for number, done, _ in matches if self._is_replaced(number, done))
        last = min((pattern.layer for pattern in ended), default=len(self.files))
        kept = (each for each in matches if (own := self._patterns[each[0]]).layer <= last or own.key.general)
        return tuple(sorted(kept))

    def _is_replaced(self, number: int, done: int) -> bool:
        return self._patterns[number].rules is None and done == len(self._patterns[number].key.steps)
