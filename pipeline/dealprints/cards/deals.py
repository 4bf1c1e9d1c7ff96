"""Hands and whole deals.

In bulk, deals are a C-ordered uint16 array of holdings indexed [deal, seat, suit].
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dealprints.cards.holdings import WHOLE_SUIT, Holding, Suit, holding_text, parse_holding
from dealprints.cards.notation import Dealprint
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import counted, plain, quoted


@dataclass(frozen=True, slots=True, repr=False)
class Hand:
    """Thirteen cards. `str(hand)` is the PBN form, `AKQ2.J54.T9.8763`."""

    _holdings: tuple[Holding, ...]

    def __str__(self) -> str:
        return ".".join(map(holding_text, self._holdings))

    def __repr__(self) -> str:
        return f"<Hand {self}>"

    @property
    def shape(self) -> Shape:
        return Shape(*(holding.bit_count() for holding in self._holdings))

    @property
    def hcp(self) -> int:
        """High-card points: ace 4, king 3, queen 2, jack 1."""
        return sum(map(high_card_points, self._holdings))


@dataclass(frozen=True, slots=True, repr=False)
class Deal:
    """Four hands. `str(deal)` is the PBN form from North, and `deal[seat]` is a hand."""

    north: Hand
    east: Hand
    south: Hand
    west: Hand

    @classmethod
    def parse(cls, text: str) -> "Deal":
        """From the PBN form, starting at any seat, or from `n HAND e HAND s HAND w HAND`.

        One hand may be `-` or left off: it gets the rest.
        """
        given = {seat: hand for seat, hand in _hands_by_seat(plain(text)).items() if hand != "-"}
        if len(given) < 3:
            raise InputError(f"{quoted(text, 80)} is not a deal: give a seat, a colon and four hands")
        unseen = [WHOLE_SUIT] * 4
        seated: dict[Seat, list[Holding]] = {}
        for seat, hand in given.items():
            seated[seat] = holdings = _parse_hand(hand, seat)
            for suit in Suit:
                if twice := holding_text(holdings[suit] & ~unseen[suit]):
                    raise InputError(f"the card {suit.letter}{twice[0]} is in two hands")
                unseen[suit] &= ~holdings[suit]
        return deal_of([seated.get(seat, unseen) for seat in Seat])

    def __getitem__(self, seat: Seat) -> Hand:
        return (self.north, self.east, self.south, self.west)[seat]

    def __str__(self) -> str:
        return f"N:{self.north} {self.east} {self.south} {self.west}"

    def __repr__(self) -> str:
        return f"Deal.parse('{self}')"

    @property
    def dealprint(self) -> Dealprint:
        return Dealprint(self.west.shape, self.north.shape, self.east.shape, self.south.shape)


def high_card_points(holding: Holding) -> int:
    queen_and_jack = holding >> 9 & 3
    return 4 * (holding >> 12 & 1) + 3 * (holding >> 11 & 1) + queen_and_jack


def deal_of(holdings: Sequence[Sequence[Holding]]) -> Deal:
    """The deal with these holdings by [seat][suit], unchecked."""
    return Deal(*(Hand(tuple(hand)) for hand in holdings))


def holdings_of(deal: Deal) -> tuple[tuple[Holding, ...], ...]:
    """A deal's holdings by [seat][suit]."""
    return tuple(deal[seat]._holdings for seat in Seat)


def _hands_by_seat(text: str) -> dict[Seat, str]:
    """Empty unless the text is in one of the two forms, with no seat twice."""
    first, colon, rest = text.partition(":")
    if colon:
        hands = rest.split()
        return {Seat.parse(first).after(turn): hand for turn, hand in enumerate(hands) if len(hands) <= 4}
    words = text.upper().split()
    letters, hands = words[::2], words[1::2]
    if len(set(letters)) == len(letters) == len(hands) and set(letters) <= {seat.letter for seat in Seat}:
        return dict(zip(map(Seat.parse, letters), hands, strict=True))
    return {}


def _parse_hand(text: str, seat: Seat) -> list[Holding]:
    holdings = [parse_holding(suit) for suit in text.split(".")]
    if len(holdings) != 4:
        raise InputError(f"{seat.name.title()}'s hand {quoted(text)} needs four suits, with dots between")
    if (size := sum(holding.bit_count() for holding in holdings)) != 13:
        raise InputError(f"{seat.name.title()}'s hand {quoted(text)} has {counted(size, 'card')}, not 13")
    return holdings
