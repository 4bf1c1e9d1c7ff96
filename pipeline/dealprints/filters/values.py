"""The values that are not numbers, read and put in words: holdings, shapes, calls, seats and text."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, product
from typing import NamedTuple

from dealprints.cards.calls import BIDS, DOUBLE, PASS, REDOUBLE, SPELLINGS, parse_bid, parse_call
from dealprints.cards.holdings import RANKS, SMALL_CARDS, Holding, holding_text, parse_ranks
from dealprints.cards.notation import Dealprint
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import LENGTH_DIGITS, LENGTH_NAMES, Shape, all_shapes
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, listed, plain, quoted

NONE = "none"  # the response or overcall when there is no opening; the opener of a deal passed out
OUR_VULNERABILITIES = ("none", "us", "them", "all")

_LENGTHS: dict[str, int | None] = {"X": None, **LENGTH_NAMES}


class HeldCards(NamedTuple):
    """Named cards of one suit, and a number of other cards, nine or lower."""

    named: Holding
    small: int

    def __str__(self) -> str:
        return holding_text(self.named) + "x" * self.small or "-"

    @property
    def size(self) -> int:
        return self.named.bit_count() + self.small

    def among(self, holding: Holding) -> bool:
        others = holding & SMALL_CARDS & ~self.named
        return holding & self.named == self.named and others.bit_count() >= self.small

    def exactly(self, holding: Holding) -> bool:
        return holding.bit_count() == self.size and self.among(holding)


class Lengths(NamedTuple):
    """Four lengths, of which None is any; `ordered` if they run from spades to clubs."""

    lengths: tuple[int | None, ...]
    ordered: bool

    def __str__(self) -> str:
        return "-="[self.ordered].join("x" if length is None else str(length) for length in self.lengths)

    @property
    def shapes(self) -> frozenset[Shape]:
        return _shapes(self)

    def among(self, shapes: Iterable[Shape]) -> list[Shape]:
        found = list(shapes)
        for suit, length in enumerate(self.lengths):
            if length is not None and self.ordered:
                found = [shape for shape in found if shape[suit] == length]
            elif length is not None:
                times = self.lengths.count(length)
                found = [shape for shape in found if shape.count(length) >= times]
        return found


@lru_cache(maxsize=2048)
def _shapes(wanted: Lengths) -> frozenset[Shape]:
    return frozenset(wanted.among(all_shapes()))


@cache
def side_shapes() -> tuple[Shape, ...]:
    """The ways in which a side's 26 cards can fall into suits."""
    lengths = product(range(14), repeat=3)
    return tuple(Shape(s, h, d, 26 - s - h - d) for s, h, d in lengths if 13 <= s + h + d <= 26)


def read_cards(text: str) -> HeldCards:
    cards = HeldCards(*parse_ranks(text))
    if cards.small > (spare := (SMALL_CARDS & ~cards.named).bit_count()):
        raise InputError(f"{quoted(text)} has too many x's: only {spare} other cards are nine or lower")
    return cards


def read_distribution(text: str, cards: int = 13) -> Lengths:
    word = compact(text)
    parts = re.split("[-=]", word) if "-" in word or "=" in word else list(word)
    if len(parts) != 4 or not all(part in _LENGTHS for part in parts):
        raise InputError(f"{quoted(text)} is not a shape: give four lengths")
    lengths = tuple(_LENGTHS[part] for part in parts)
    _check_total(lengths, f"the shape {quoted(text)}", "cards", cards)
    return Lengths(lengths, ordered=True)


def read_combined(text: str) -> Lengths:
    """The lengths of a side's 26 cards."""
    return read_distribution(text, 26)._replace(ordered="=" in text)


def read_shape(text: str) -> Lengths:
    if "=" in text and "-" in plain(text):
        raise InputError(f"{quoted(text)} mixes '-', for any order of the suits, with '=', for a fixed one")
    return read_distribution(text)._replace(ordered="=" in text)


def read_dealprint(text: str) -> tuple[Lengths, ...]:
    """The distributions of West, North, East and South."""
    digits = compact(text).replace("-", "")
    if len(digits) != 16:
        raise InputError(f"{quoted(text)} is not a dealprint: give four shapes")
    hands = tuple(read_distribution(digits[start : start + 4]) for start in range(0, 16, 4))
    for suit, name in enumerate(Shape._fields):
        _check_total(tuple(hand.lengths[suit] for hand in hands), f"the dealprint {quoted(text)}", name)
    return hands


def read_generic(text: str) -> Dealprint:
    if "X" in compact(text):
        raise InputError(f"{quoted(text)} leaves a length open, and a class is named by a whole dealprint")
    return Dealprint.parse(text)


def _check_total(lengths: tuple[int | None, ...], subject: str, things: str, wanted: int = 13) -> None:
    total, open_ = sum(length or 0 for length in lengths), lengths.count(None)
    if not total <= wanted <= total + 13 * open_:
        bound = "" if not open_ else "at least " if total > wanted else "at most "
        raise InputError(
            f"{subject} has {bound}{total + 13 * open_ * (total < wanted)} {things}, not {wanted}"
        )


def read_bid(text: str) -> str:
    """A contract that is played; a double changes nothing about its tricks."""
    if (contract := read_contract(text)) == PASS:
        raise InputError("a deal that is passed out has no contract to make")
    return contract.rstrip(DOUBLE)


def read_opening(text: str) -> str:
    return BIDS[parse_bid(text)]


def read_answer(text: str) -> str:
    return NONE if compact(text) == "NONE" else parse_call(text)


def bids_between(low: str, high: str) -> tuple[str, ...]:
    if low not in BIDS or high not in BIDS:
        raise InputError("a range of calls runs from one bid to another")
    if BIDS.index(low) > BIDS.index(high):
        raise InputError(f"the range {low}:{high} runs backward")
    return BIDS[BIDS.index(low) : BIDS.index(high) + 1]


def read_seats(text: str) -> tuple[Seat, ...]:
    """One seat by its name, or any number by their letters."""
    letters = compact(text).replace("-", "")
    return tuple(map(Seat.parse, letters if letters and set(letters) <= set("NESW") else [text]))


def read_opener(text: str) -> tuple[Seat, ...]:
    """No seats stand for a deal that is passed out."""
    return () if compact(text) == "NONE" else read_seats(text)


def read_our_vulnerability(text: str) -> int:
    """As the player whose turn it is sees it: its place in `OUR_VULNERABILITIES`."""
    word = compact(text).lower().replace("both", "all")
    if word not in OUR_VULNERABILITIES:
        raise InputError(f"{quoted(text)} is no vulnerability in a rule: use {listed(OUR_VULNERABILITIES)}")
    return OUR_VULNERABILITIES.index(word)


def read_contract(text: str) -> str:
    word = compact(text)
    bid = word.rstrip(DOUBLE)
    call, doubling = SPELLINGS.get(bid), word[len(bid) :]
    if not ((call in BIDS and doubling in ("", DOUBLE, REDOUBLE)) or (call == PASS and not doubling)):
        raise InputError(f"{quoted(text)} is not a contract")
    return f"{call}{doubling}"


def read_lead(text: str) -> str:
    """A card as `HK`, whichever of suit and rank is typed first, or a suit alone."""
    word = compact(text).replace("10", "T")
    for card in (word, word[::-1]):
        if re.fullmatch(f"[SHDC][{RANKS}]?", card):
            return card
    raise InputError(f"{quoted(text)} is not a card or a suit")


def read_quoted(text: str) -> str:
    if not re.fullmatch(r""""[^"]*"|'[^']*'""", plain(text)):
        raise InputError(f"{quoted(text)} needs quotes round it")
    return text[1:-1]


def show_shapes(shapes: tuple[Lengths, ...]) -> str:
    groups = [[each for each in shapes if each.ordered == ordered] for ordered in (False, True)]
    notes = ("in any order", "from spades to clubs")
    return " or ".join(
        f"{listed(group)} ({note})" for group, note in zip(groups, notes, strict=True) if group
    )


def show_dealprints(dealprints: tuple[tuple[Lengths, ...], ...]) -> str:
    def digits(hand: Lengths) -> str:
        return "".join("x" if length is None else LENGTH_DIGITS[length] for length in hand.lengths)

    return listed("-".join(map(digits, hands)) for hands in dealprints) + " (West, North, East, South)"


def show_calls(calls: tuple[str, ...]) -> str:
    """With a long run of bids as its two ends."""
    if len(calls) > 4 and calls[0] in BIDS and calls == BIDS[BIDS.index(calls[0]) :][: len(calls)]:
        return f"{calls[0]} to {calls[-1]}"
    return listed("nothing (there being no opening)" if call == NONE else call for call in calls)


def show_seats(groups: tuple[tuple[Seat, ...], ...]) -> str:
    return listed(chain(*([seat.name.title() for seat in seats] or ["nobody"] for seats in groups)))


def show_quoted(texts: tuple[str, ...]) -> str:
    return listed(f'"{text}"' for text in texts)
