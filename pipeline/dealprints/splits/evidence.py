"""A question about a suit as it is typed, checked and put into one form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from dealprints.cards.holdings import (
    CARD_NAMES,
    SMALL_CARDS,
    TEN,
    Holding,
    cards_in,
    holding_text,
    parse_one_suit,
    vacant_places,
)
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, counted, quoted

SIDES = ("left", "right")


@dataclass(frozen=True, slots=True)
class SuitCards:
    """Cards of one suit: those that are told apart, and a number of small ones that are not."""

    named: Holding
    small: int

    def __len__(self) -> int:
        return self.named.bit_count() + self.small

    def __str__(self) -> str:
        return holding_text(self.named) + "x" * self.small or "-"

    def __sub__(self, other: "SuitCards") -> "SuitCards":
        return SuitCards(self.named & ~other.named, self.small - other.small)


@dataclass(frozen=True, slots=True)
class Defender:
    """What is known of one hidden hand."""

    side: str
    vacant: int  # before any card of the suit was played
    played: SuitCards
    showed_out: bool


@dataclass(frozen=True, slots=True)
class Evidence:
    """The missing cards, and what is known of the two hands that hold them."""

    missing: SuitCards
    by_number: bool  # asked with a number of cards, so answered with numbers
    left: Defender
    right: Defender

    @property
    def unseen(self) -> SuitCards:
        return self.missing - self.left.played - self.right.played

    @property
    def has_play(self) -> bool:
        return any(hand.played or hand.showed_out for hand in (self.left, self.right))


def parse_evidence(missing: int | str, vacant: Sequence[int], seen: Sequence[str]) -> Evidence:
    typed, by_number = _parse_missing(missing)
    vacant = vacant_places(vacant)
    if not (
        isinstance(seen, tuple | list) and len(seen) == 2 and all(isinstance(each, str) for each in seen)
    ):
        raise InputError(
            "the cards seen are two texts, such as 'x' and 'Jx': the left hand's, then the right's"
        )
    if len(typed) > sum(vacant):
        raise InputError(
            f"{counted(len(typed), 'card')} cannot lie in {counted(sum(vacant), 'vacant place')}"
        )

    named = _told_apart(typed.named)
    plays = [_parse_play(text) for text in seen]
    _check_seen(typed, named, plays[0][0], plays[1][0])
    hands = []
    for side, places, (played, showed_out) in zip(SIDES, vacant, plays, strict=True):
        if len(played) > places:
            raise InputError(
                f"the {side} hand cannot have played {counted(len(played), 'card')}: "
                f"it had {counted(places, 'vacant place')}"
            )
        hands.append(Defender(side, places, _blurred(played, named), showed_out))
    return Evidence(_blurred(typed, named), by_number, *hands)


def _parse_missing(missing: int | str) -> tuple[SuitCards, bool]:
    """The cards as typed. One or two digits are a number of cards; a longer row, such as 8532, names them."""
    if isinstance(missing, bool) or not isinstance(missing, Integral | str):
        raise InputError("give the missing cards as a whole number, or as text such as 'Qxxx'")
    if not isinstance(missing, str):
        cards, by_number = SuitCards(0, int(missing)), True
    elif re.fullmatch("-?[0-9]{1,2}", compact(missing)):
        cards, by_number = SuitCards(0, int(compact(missing))), True
    else:
        cards, by_number = SuitCards(*parse_one_suit(missing)), False
    if not 1 <= cards.named.bit_count() + cards.small <= 13:
        raise InputError(
            "a suit has 13 cards, so from 1 to 13 can be missing: give their number, or cards as in Qxxx"
        )
    return cards, by_number


def _parse_play(text: str) -> tuple[SuitCards, bool]:
    """The cards that a hand has played, and whether it then showed out."""
    cards, *after_out = re.split("(?i)out", text, maxsplit=1)
    if "".join(after_out).strip():
        raise InputError(f"nothing can follow 'out' in {quoted(text)}: write the cards first, as in x,out")
    return SuitCards(*parse_one_suit(cards)), bool(after_out)


def _told_apart(typed: Holding) -> Holding:
    """The honours, and the cards that continue an unbroken run down from the ten."""
    named, card = typed & ~SMALL_CARDS, TEN
    while typed & card:
        named |= card
        card >>= 1
    return named


def _blurred(cards: SuitCards, named: Holding) -> SuitCards:
    return SuitCards(cards.named & named, cards.small + (cards.named & ~named).bit_count())


def _check_seen(missing: SuitCards, named: Holding, left: SuitCards, right: SuitCards) -> None:
    if twice := cards_in(left.named & right.named):
        raise InputError(f"the {CARD_NAMES[twice[0]]} is named twice: both hands cannot have played it")
    strangers = (left.named | right.named) & ~missing.named
    # A spot card that was not listed may be one of the x's.
    if strangers & ~SMALL_CARDS or (strangers and not missing.small):
        name = CARD_NAMES[cards_in(strangers)[0]]
        raise InputError(f"the {name} was seen, but it is not among the missing cards ({missing})")
    small_seen = _blurred(left, named).small + _blurred(right, named).small
    if small_seen > (small := _blurred(missing, named).small):
        raise InputError(f"more small cards were seen ({small_seen}) than were missing ({small})")
    if strangers.bit_count() > missing.small:
        raise InputError(
            f"the cards seen ({holding_text(strangers)}) cannot all be among the missing ({missing})"
        )
