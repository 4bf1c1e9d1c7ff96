"""Reading an attribute: `seats.suits.metric`, less whatever its place and its metric leave out."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.filters.lexer import Cursor
from dealprints.filters.metrics import BY_NAME, OUR_VULNERABILITY, Metric, Scope, metric_named
from dealprints.filters.syntax import ALL_SUITS, KEYWORDS, NOTRUMP, Attribute, Definition
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.source import Token
from dealprints.plumbing.text import listed, quoted

_SEATS = {seat.letter.lower(): seat for seat in Seat}
_SUITS = {suit.letter.lower(): suit for suit in Suit}
_SEAT_WORDS = {seat.name.lower(): letter for letter, seat in _SEATS.items()}
_SUIT_WORDS = {
    **{suit.name.lower().removesuffix("s"): letter for letter, suit in _SUITS.items()},
    "major": "hs",
    "minor": "dc",
}
_SIDES = ((Seat.NORTH, Seat.SOUTH), (Seat.EAST, Seat.WEST), tuple(Seat))
_SEATLESS = (Scope.DEAL, Scope.RECORD)
_WITH_SEATS = tuple(name for name, metric in BY_NAME.items() if metric.scope not in _SEATLESS)
_AT_THE_TABLE = {"auction": "bidding", "opener": "opening_seat"}
_SCRIPT_WORDS = ("condition", "action", "produce", "generate", "predeal", "pointcount", "altcount")
_SCRIPT_CALL = re.compile(r"\w\( ?(north|east|south|west)\b")
_JOINTS = ("", ";", ".", "(", ")", "and", "or", "not", "every", "any", ":")  # around a whole condition
EXAMPLE = "A comparison looks like s.hcp >= 12 or n.h.length = 4."


@dataclass
class Context:
    """What may be named at a place in the text."""

    records: bool = False
    in_system: bool = False  # a rule of a bidding system sees one hand and nothing else
    in_hand: bool = False  # attributes have no seats
    definitions: dict[str, Definition] = field(default_factory=dict)
    suit_names: list[str] = field(default_factory=list)  # innermost last
    key_names: tuple[str, ...] = ()  # those of them that a rule's key or call gives
    # What a rule can ask of the auction. A key has an empty part where a suit is written: `partner..bids`.
    auction_words: Mapping[str, Metric] = field(default_factory=dict)
    # The `[define]` names of the system that these seats play. It is read only for a word that is unknown.
    system_names: Callable[[tuple[Seat, ...]], Mapping[str, Definition]] = lambda _: {}
    system_chosen: bool = True  # else the auction of a record must not be taken for the system's

    def suit_named(self, typed: str) -> str | None:
        """Letter case counts only between names that differ in nothing else, and in a key's M and m."""
        alike = [name for name in self.suit_names if name.lower() == typed.lower()]
        if typed[-1:] in ("M", "m"):  # a major is never taken for a minor
            alike = [name for name in alike if name not in self.key_names or name[-1] == typed[-1]]
        return typed if typed in alike else alike[-1] if alike else None


def seats_of(word: str) -> tuple[Seat, ...]:
    """The seats that a lower-case word spells, if it does."""
    seats = {_SEATS[letter] for letter in word if letter in _SEATS}
    return tuple(sorted(seats)) if len(seats) == len(word) else ()


def spells_suit(word: str) -> bool:
    return word.removesuffix("s") in _SUIT_WORDS


def suits_of(word: str) -> tuple[Suit, ...]:
    suits = {_SUITS[letter] for letter in word if letter in _SUITS}
    return tuple(sorted(suits)) if len(suits) == len(word) else ()


def read_attribute(cursor: Cursor, context: Context) -> Attribute:
    first, before = cursor.peek(), cursor.previous
    if context.auction_words and (word := _read_auction_word(cursor, context)):
        return word
    seats = () if context.in_hand or cursor.peek(1).text != "." else seats_of(first.text)
    if seats:
        cursor.take()
        cursor.take()
    suits_token = cursor.peek()
    suits = _read_suits(cursor, context) if seats or context.in_hand else None
    if cursor.peek().kind != "word" or cursor.peek().text in KEYWORDS:
        raise cursor.unexpected("a metric" if seats or suits else "an attribute or a number", EXAMPLE)
    name = cursor.peek().text
    metric = context.definitions.get(name) or metric_named(name)
    if metric is None and (seats or context.in_hand) and not _at_dotted(cursor):
        # A system may call a kind of hand `spades`, but in a sum or a comparison that is meant as a length.
        alone = (before is first or before.text in _JOINTS) and cursor.peek(1).text in _JOINTS
        metric = context.system_names(seats).get(name) if alone or not spells_suit(name) else None
    if metric is None:
        raise _unknown(cursor, context, first.text if seats else "")
    if metric is BY_NAME["vul"] and context.in_system:
        metric = OUR_VULNERABILITY
    if metric.trumps and not suits:
        hint = f"Write {'' if context.in_hand else 's.'}h.{metric.name} for hearts"
        raise suits_token.error(
            f"'{metric.name}' needs its trumps", hint + ", or nt for notrump" * metric.solved + "."
        )
    if suits is NOTRUMP and not (metric.trumps and metric.solved):
        raise suits_token.error(f"{quoted(name)} has no value at notrump", "Name a suit, or leave it out.")
    if suits and not metric.takes_suits:
        hint = (
            "Here attributes have no seats, so `s.` means spades." if context.in_hand else "Leave them out."
        )
        raise suits_token.error(f"{quoted(name)} is not a metric of suits", hint)
    _check_place(cursor, context, first, seats, metric)
    cursor.take()
    return Attribute(seats, suits or ALL_SUITS, metric, first.start)


def _at_dotted(cursor: Cursor) -> bool:
    """Whether the word here goes on with a period and another word."""
    period, word = cursor.peek(1), cursor.peek(2)
    return period.text == "." and word.start == period.end and word.kind == "word"


def _read_auction_word(cursor: Cursor, context: Context) -> Attribute | None:
    """Such as `position`, `X.level` or `partner.min.h.length`, unless a `[define]` has taken the name."""
    words, parts = context.auction_words, [cursor.peek()]
    while cursor.at((".",), 2 * len(parts) - 1) and cursor.peek(2 * len(parts)).kind == "word":
        parts.append(cursor.peek(2 * len(parts)))
    *start, last = texts = [part.text for part in parts]
    of_player = bool(start) and any(key.startswith(f"{start[0]}.") for key in words)
    if last in context.definitions and not of_player:
        return None
    suits, metric = None, words.get(".".join(texts))
    if metric is None and start:
        suits = context.suit_named(parts[-2].typed) or suits_of(start[-1])
        suits = suits or (NOTRUMP if start[-1] in ("n", "nt", "notrump") else None)
        metric = words.get(".".join([*start[:-1], "", last])) if suits else None
    if metric is None and (of_player or (not start and f".{last}" in words)):
        typed, known = ".".join(texts), (re.sub(r"(^|\.)\.", r"\1h.", key) for key in words)
        hint = (
            did_you_mean(typed, known).strip()
            or "Write it like this: partner.min.hcp, or partner.min.h.length."
        )
        raise parts[0].error(f"{quoted(typed)} is nothing that a rule can ask of the auction", hint)
    if metric is None:
        return None
    cursor.index += 2 * len(parts) - 1
    return Attribute((), suits or ALL_SUITS, metric, parts[0].start)


def _read_suits(cursor: Cursor, context: Context) -> tuple[Suit, ...] | str | None:
    token = cursor.peek()
    if cursor.peek(1).text != ".":
        return None
    if token.text in context.definitions and not metric_named(cursor.peek(2).text):
        return None  # a kind of hand whose name spells suits, then the period that ends a statement
    suits = context.suit_named(token.typed) or suits_of(token.text)
    if not suits and (
        token.text in ("nt", "notrump") or (token.text, cursor.peek(2).text) == ("n", "ddtricks")
    ):
        suits = NOTRUMP
    if suits:
        cursor.take()
        cursor.take()
    return suits or None


def _check_place(
    cursor: Cursor, context: Context, first: Token, seats: tuple[Seat, ...], metric: Metric
) -> None:
    name, seatless = metric.name, metric.scope in _SEATLESS
    if context.in_system and (seatless or metric.of_system or metric.solved or metric.scope is Scope.SIDE):
        cause, hint = f"a system cannot use '{name}'", "A rule sees one hand, and the auction so far."
    elif metric.scope is Scope.RECORD and not context.records:
        cause = f"'{name}' comes from the record of a played deal, so only `find` can use it"
        hint = "For what the bidding system would call, use `opening`, `response`, `overcall` or `auction`."
    elif metric.of_system and seatless and not context.system_chosen:
        cause = f"'{name}' is what a bidding system would do with the cards, not what the players did"
        hint = f"For the players, write `{_AT_THE_TABLE[name]}`. For a system, add --system standard."
    elif isinstance(metric, Definition) and metric.reads_auction and not context.in_system:
        cause, hint = (
            f"{quoted(name)} reads the auction, so only a rule can use it",
            "Use `auction` for the calls.",
        )
    elif metric.scope is Scope.SIDE and seats not in _SIDES:
        cause, hint = f"'{name}' belongs to a side", f"Write ns.{name} or ew.{name}, outside any `define`."
    elif seatless and seats:
        cause, hint = f"'{name}' takes no seats", f"Write {name} = {metric.example}."
    elif not (seatless or seats or context.in_hand):
        cause, hint = (
            f"{quoted(name)} needs a seat",
            f"Write s.{name[:60]} for South; seats are n, e, s and w.",
        )
    else:
        return
    raise first.error(cause, hint)


def _unknown(cursor: Cursor, context: Context, seated: str) -> InputError:
    """The error for a word that is no metric, by what it seems meant to be."""
    token, seats = cursor.peek(), "" if context.in_hand else f"{seated or 's'}."
    word, shown = token.text, quoted(token.typed)
    prefix = _at_dotted(cursor)
    suits = _SUIT_WORDS.get(word.removesuffix("s")) or (word if suits_of(word) else None)
    if not seated and (word in _SCRIPT_WORDS or _SCRIPT_CALL.search(cursor.source.text)):
        cause = f"{shown} is not a metric"
        hint = "This looks like a script for `dealer`: save it under a name that ends in .dlr, or use `run`."
    elif word == "any":
        cause, hint = "'any' is out of place", "It stands just before a comparison: any ns.hcp >= 15."
    elif word[0].isdigit() and not seated:
        cause, hint = f"{shown} is not a number", "Write digits alone, and * to multiply: 2 * s.aces."
    elif context.in_hand and prefix and (seats_of(word) or word in _SEAT_WORDS):
        cause, hint = "attributes have no seats here", "Write hcp >= 12, or s.length >= 5 for five spades."
    elif not (seated or context.in_hand) and (prefix or word in _SEAT_WORDS or seats_of(word)):
        cause = f"{shown} is not a seat and a metric" if seats_of(word) else f"{shown} is not a seat"
        hint = f"Seats are letters of nesw, each once, before a period: {_SEAT_WORDS.get(word, 's')}.hcp."
    elif prefix and metric_named(cursor.peek(2).text) and (seated or context.in_hand):
        cause = f"{shown} is not a suit"
        hint = f"Suits are letters of shdc, each once, or a name from `some`: {seats}{suits or 'h'}.length."
        if context.key_names:
            hint += f" The key and the call name {listed(context.key_names, 'and')}."
    elif context.in_system and word == "seat":
        cause, hint = f"{shown} is not a metric", "For third seat, write position = 3."
    elif suits or context.suit_named(token.typed):
        cause, hint = (
            f"{shown} is not a metric",
            f"For a length, write {seats}{suits or word[:60]}.length.",
        )
    else:
        known = _WITH_SEATS if seated else (*BY_NAME, *KEYWORDS)
        nearest = did_you_mean(word, [*context.definitions, *known, *context.auction_words])
        cause = f"{shown} is not a metric"
        hint = nearest.strip() or "Use one such as hcp, length or shape, or `define` the name before this."
    return token.error(cause, hint)
