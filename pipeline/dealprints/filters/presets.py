"""Presets, such as `s=AKQ2.J54.T9.8763`: cards that a hand is known to hold."""

import re
from collections.abc import Iterable, Iterator

from dealprints.cards.holdings import SMALL_CARDS, Suit, holding_text
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import Condition, all_of
from dealprints.filters.matches import holds
from dealprints.filters.values import HeldCards, read_cards
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import counted, listed, quoted

_FORM = "write a seat and its spades, hearts, diamonds and clubs, such as s=AKQ2.J54.T9.8763 or n=AKxx..Q"


_SYMBOLS = dict(zip("♠♤♥♡♦♢♣♧", [suit for suit in Suit for _ in range(2)], strict=True))


def parse_presets(presets: Iterable[str]) -> Condition:
    """Each hand holds at least its preset cards, where an x is another card, nine or lower.

    A `-` is a void, a suit left empty or off the end is open, and several presets of one seat add up.
    """
    return all_of(holds(*place, (cards,), exactly=not cards.size) for place, cards in _held(presets).items())


def presets_in_words(presets: Iterable[str]) -> Iterator[str]:
    """A sentence for each hand, which says how many of its cards are left open."""
    held = _held(presets)
    for seat in Seat:
        suits = {suit: cards for (holder, suit), cards in held.items() if holder == seat}
        left = 13 - sum(cards.size for cards in suits.values())
        named = [
            f"{cards if cards.size else 'a void'} in {suit.name.lower()}" for suit, cards in suits.items()
        ]
        if suits and left:
            yield f"{seat.name.title()} holds {listed(named, 'and')}, and any {counted(left, 'other card')}."
        elif suits:
            yield f"{seat.name.title()} holds {'.'.join(str(suits.get(suit, '-')) for suit in Suit)}."


def _held(presets: Iterable[str]) -> dict[tuple[Seat, Suit], HeldCards]:
    """For each suit that is not left open. No cards are a void."""
    held = {(seat, suit): HeldCards(0, 0) for seat in Seat for suit in Suit}
    voids = set()
    for preset in [presets] if isinstance(presets, str) else presets:
        try:
            seat, hand = _read(preset)
            for suit, text in hand.items():
                cards, known = read_cards(text), held[seat, suit]
                _check_free(held, suit, cards)
                held[seat, suit] = HeldCards(known.named | cards.named, known.small + cards.small)
                voids.update([(seat, suit)] if text.strip() and not cards.size else [])
                if (seat, suit) in voids and held[seat, suit].size:
                    raise InputError(
                        f"{seat.name.title()} is given both {suit.name.lower()} and a void in them"
                    )
            _check_totals(held, seat)
        except InputError as error:
            raise InputError(f"the preset {quoted(preset)}: {error}") from None
    return {place: cards for place, cards in held.items() if cards.size or place in voids}


def _read(preset: str) -> tuple[Seat, dict[Suit, str]]:
    parts = re.split("[=:]", preset)
    if len(parts) != 2 or not parts[1].strip():
        raise InputError(_FORM)
    seat = Seat.parse(parts[0])
    before, *marked = re.split(f"([{''.join(_SYMBOLS)}])", parts[1])
    if marked:  # ♠AKQ2 ♥J54
        texts = {
            _SYMBOLS[symbol]: text.strip(" .,")
            for symbol, text in zip(marked[::2], marked[1::2], strict=True)
        }
        valid = not before.strip() and len(texts) == len(marked) // 2
    else:
        holdings = before.split(".") if "." in before else before.split()
        texts, valid = dict(zip(Suit, holdings, strict=False)), len(holdings) <= 4
        valid = valid and ("." in before or len(holdings) in (1, 4))
    if not valid:
        raise InputError(_FORM)
    return seat, texts


def _check_free(held: dict[tuple[Seat, Suit], HeldCards], suit: Suit, cards: HeldCards) -> None:
    for seat in Seat:
        if twice := holding_text(held[seat, suit].named & cards.named):
            raise InputError(
                f"the card {suit.letter}{twice[0]} is given twice: {seat.name.title()} already has it"
            )


def _check_totals(held: dict[tuple[Seat, Suit], HeldCards], seat: Seat) -> None:
    if (size := sum(held[seat, suit].size for suit in Suit)) > 13:
        raise InputError(f"{seat.name.title()} would have {size} cards, and a hand has 13")
    for suit in Suit:
        small = sum(
            (held[each, suit].named & SMALL_CARDS).bit_count() + held[each, suit].small for each in Seat
        )
        if small > SMALL_CARDS.bit_count():
            cause = f"the presets ask for {small} {suit.name.lower()} that are nine or lower, and there are 8"
            raise InputError(f"too many x's: {cause}")
