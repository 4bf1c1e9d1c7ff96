"""Suits, and a hand's cards in one suit.

A holding is a 13-bit mask: bit 0 is the two and bit 12 the ace.
"""

import re
from enum import IntEnum

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted
from dealprints.plumbing.tomlfile import whole_number

Holding = int

RANKS = "23456789TJQKA"
CARDS = tuple(suit + rank for suit in "SHDC" for rank in RANKS)
WHOLE_SUIT: Holding = (1 << 13) - 1
TEN, JACK, QUEEN, KING, ACE = (1 << rank for rank in range(8, 13))
SMALL_CARDS: Holding = TEN - 1  # what an x may be: the nine or lower

_RANK_NAMES = "two three four five six seven eight nine ten jack queen king ace"
CARD_NAMES = {1 << rank: name for rank, name in reversed(list(enumerate(_RANK_NAMES.split())))}


class Suit(IntEnum):
    """A suit; the values run from spades down and index arrays."""

    SPADES = 0
    HEARTS = 1
    DIAMONDS = 2
    CLUBS = 3

    @property
    def letter(self) -> str:
        return self.name[0]

    @property
    def symbol(self) -> str:
        return "♠♥♦♣"[self]


def cards_in(holding: Holding) -> list[Holding]:
    """The single cards, from the highest down."""
    return [card for card in CARD_NAMES if holding & card]


def holding_text(holding: Holding) -> str:
    """The ranks from the ace down; a void is the empty string."""
    return "".join(RANKS[rank] for rank in range(12, -1, -1) if holding >> rank & 1)


def parse_ranks(text: str) -> tuple[Holding, int]:
    """The named cards and the number of x's in text such as `KQ10xx`; `-` is a void."""
    holding, small = 0, 0
    ranks = compact(text).replace("10", "T")
    for rank in "" if ranks == "-" else ranks:
        if rank == "X":
            small += 1
        elif rank not in RANKS:
            raise InputError(f"{quoted(rank)} in {quoted(text)} is not a card: use AKQJT98765432")
        elif holding >> RANKS.index(rank) & 1:
            raise InputError(f"the {rank} is named twice in {quoted(text)}")
        else:
            holding |= 1 << RANKS.index(rank)
    return holding, small


def parse_one_suit(text: str) -> tuple[Holding, int]:
    """As `parse_ranks`, where only one suit is in question: people write it in front, and commas between."""
    cards = re.sub("^[SHDC]:?(?=.)|,", "", compact(text))
    return parse_ranks("-" if cards == "VOID" else cards)


def vacant_places(pair: object) -> tuple[int, int]:
    """The unknown cards of each of two hidden hands."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError("the vacant places are two whole numbers, one for each hidden hand")
    first, second = (whole_number(places, "a hand's vacant places", 0, 13) for places in pair)
    return first, second


def parse_holding(text: str) -> Holding:
    """A holding whose every card is named."""
    holding, small = parse_ranks(text)
    if small:
        raise InputError(f"'x' in {quoted(text)} is not a card: name each one")
    return holding
