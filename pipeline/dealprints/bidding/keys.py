"""Keys: the auctions that a list of rules is for, written as in players' notes."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from dealprints.cards.calls import BIDS, CALLS, PASS, SPELLINGS, parse_call
from dealprints.cards.holdings import Suit
from dealprints.filters.auctions import every_call, legal_calls
from dealprints.filters.values import bids_between
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, plain, quoted

Names = tuple[tuple[str, Suit], ...]  # the suits that have been given names, sorted

MAX_AUCTIONS = 100_000  # that the wildcards of a key with no `*` stand for
OPENED = "opened"  # the suit of the opening
_MAJORS, _MINORS = (Suit.SPADES, Suit.HEARTS), (Suit.DIAMONDS, Suit.CLUBS)
_STANDS_FOR = {"M": _MAJORS, "oM": _MAJORS, "m": _MINORS, "om": _MINORS, **dict.fromkeys("WXYZ", tuple(Suit))}
_OTHER = {"M": "oM", "oM": "M", "m": "om", "om": "m"}
_SUITS = {suit.letter: suit for suit in Suit}
_WILDCARD = re.compile(r"([1-7?*x])(NT?|[CDHS?*WXYZ]|O?M)", re.IGNORECASE)


class Word(NamedTuple):
    """One call of a key or a rule: any of `calls`, whose suit then has the `name`."""

    calls: tuple[str, ...]
    name: str | None = None

    def named(self, call: str, names: Names) -> Names | None:
        """The names once this call is made; None if the word does not stand for it."""
        if call not in self.calls:
            return None
        return with_name(names, self.name, _SUITS[call[1:]]) if self.name else names

    @property
    def suit_names(self) -> list[str]:
        return [name for name in (self.name, _OTHER.get(self.name or "")) if name]


class Step(NamedTuple):
    word: Word | None  # None is `*`, any run of calls
    ours: bool


class Key(NamedTuple):
    """Every call from the opening on, with the passes that players leave out put back."""

    steps: tuple[Step, ...]

    @property
    def general(self) -> bool:
        return any(step.word is None for step in self.steps)

    @property
    def suit_names(self) -> set[str]:
        names = {name for step in self.steps if step.word for name in step.word.suit_names}
        first = self.steps[0].word if self.steps else None
        return names | {OPENED} if first and all(call[1:] in _SUITS for call in first.calls) else names

    def onward(self, done: int, names: Names, call: str, ours: bool) -> Iterator[tuple[int, Names]]:
        """How far a match of the first `done` steps can have got after one more call."""
        if done == len(self.steps):
            return
        word = self.steps[done].word
        if word is None:
            yield done, names
            yield from self.onward(done + 1, names, call, ours)
        elif ours == self.steps[done].ours and (found := word.named(call, names)) is not None:
            if done == 0 and call[1:] in _SUITS:
                found = tuple(sorted((*found, (OPENED, _SUITS[call[1:]]))))
            yield done + 1, found

    def ends_at(self, done: int) -> bool:
        return all(step.word is None for step in self.steps[done:])

    def auctions(
        self, calls: tuple[str, ...] = (), names: Names = ()
    ) -> Iterator[tuple[tuple[str, ...], Names]]:
        """The legal auctions that a key with no `*` names."""
        if len(calls) == len(self.steps):
            yield calls, names
        elif word := self.steps[len(calls)].word:
            for call in legal_calls(calls) if calls else BIDS:
                if (found := word.named(call, names)) is not None:
                    yield from self.auctions((*calls, call), found)


def with_name(names: Names, name: str, suit: Suit) -> Names | None:
    """A name keeps its suit, and different letters are different suits."""
    known = dict(names)
    if name in known:
        return names if known[name] == suit else None
    if any(suit == taken for other, taken in names if other not in (OPENED, "oM", "om")):
        return None
    known[name] = suit
    if name in _OTHER:
        known[_OTHER[name]] = Suit(suit ^ 1)
    return tuple(sorted(known.items()))


@cache
def read_word(text: str) -> Word:
    """A call, a wildcard, a range such as `3C:3S`, or alternatives such as `1NT/2NT`."""
    text = "".join(plain(text).split())
    if len(parts := re.split("[/,]", text)) > 1:
        words = [read_word(part) for part in parts]
        if len({word.name for word in words}) > 1:
            raise InputError(f"the alternatives of {quoted(text)} must name their suit alike, or not at all")
        return Word(tuple(dict.fromkeys(call for word in words for call in word.calls)), words[0].name)
    if ":" in text:
        return Word(bids_between(*map(parse_call, text.split(":", 1))))
    if text == "?":
        return Word(CALLS)
    found = _WILDCARD.fullmatch(text)
    if compact(text) in SPELLINGS or not found:
        return Word((parse_call(text),))
    level, strain = found.groups()
    name = strain[:-1].lower() + strain[-1] if strain[-1] in "Mm" else strain.upper()
    strains = [suit.letter for suit in _STANDS_FOR.get(name, ())] or ["NT" if name == "N" else name]
    bids = (bid for bid in BIDS if not level.isdigit() or bid[0] == level)
    return Word(
        tuple(bid for bid in bids if strain in "?*" or bid[1:] in strains),
        name if name in _STANDS_FOR else None,
    )


def read_keys(text: str, *, then_our_turn: bool = True) -> tuple[Key, ...]:
    """The auctions of a list, which commas part. Unless `then_our_turn`, each ends with its last call."""
    parts = [part.split("-") for part in re.split(r",(?![^(]*\))", plain(text))]
    if len({len(words) == 1 for words in parts}) > 1:
        raise InputError(
            f"{quoted(text)} can be read in two ways: a comma parts whole auctions, as in 1NT-2D,1NT-2H, "
            "and a slash the calls of one turn, as in 1NT-2D/2H. A lone call needs a list of its own"
        )
    return tuple(_key([word.strip() for word in words], then_our_turn) for words in parts)


def _key(words: list[str], then_our_turn: bool) -> Key:
    for calls in map(str.split, words):
        if calls[1:] and all(compact(call.strip("()")) in SPELLINGS for call in calls):
            raise InputError(f"the calls of an auction are joined by hyphens: write {'-'.join(calls)}")
    steps = [Step(None if word == "*" else read_word(word), ours) for word, ours in every_call(words)]
    if steps[0].word and steps[0].word.calls == (PASS,):
        raise InputError("a key leaves out the first passes: test `position` in the rule instead")
    if any(one.word is other.word is None for one, other in pairwise(steps)):
        raise InputError("one * stands for any run of calls, so two cannot follow each other")
    if prod(len(step.word.calls) if step.word else 0 for step in steps) > MAX_AUCTIONS:
        raise InputError(f"the key stands for more than the limit of {MAX_AUCTIONS:,} auctions: use a *")
    if then_our_turn and steps[-1].word and steps[-1].ours:
        steps.append(Step(Word((PASS,)), ours=False))
    return Key(tuple(steps))
