"""The bids between an ask and a ceiling, and how many shapes they can carry."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from dealprints.cards.calls import BIDS, parse_bid
from dealprints.cards.counts import total_hands
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.plumbing.errors import InputError

Bid = int  # a place in BIDS
Auction = tuple[Bid, ...]  # the bids after the ask: South's, North's, South's…

DEFAULT_CEILING = "3H"
SETS_MINOR = BIDS.index("3S")
SETS_MAJOR = {Suit.HEARTS: BIDS.index("4C"), Suit.SPADES: BIDS.index("4D")}
_TRUMPS = {SETS_MINOR: "a minor", **{bid: suit.name.lower() for suit, bid in SETS_MAJOR.items()}}


@dataclass(frozen=True)
class Room:
    """North asks; the description must end by the ceiling."""

    ask: Bid
    ceiling: Bid

    def __post_init__(self) -> None:
        if self.ask >= self.ceiling:
            raise InputError(
                f"the ask {BIDS[self.ask]} leaves no room for an answer: "
                f"it must be below the ceiling, {BIDS[self.ceiling]}"
            )

    @classmethod
    def parse(cls, ask: str, ceiling: str) -> "Room":
        return cls(parse_bid(ask), parse_bid(ceiling))

    @property
    def steps(self) -> int:
        return self.ceiling - self.ask

    def trumps_set_by(self, bid: Bid) -> str | None:
        """3S, 4C and 4D set trumps where they lie past the ceiling; up to it they are ordinary bids."""
        return _TRUMPS.get(bid) if bid > self.ceiling else None

    def next_bid(self, auction: Auction) -> Bid:
        return (auction[-1] if auction else self.ask) + 1

    def spell(self, auction: Auction) -> str:
        return " ".join(BIDS[bid] for bid in (self.ask, *auction))


def bidder(auction: Auction) -> Seat:
    """Who made the last bid; before any answer that is North, who asked."""
    return Seat.SOUTH if len(auction) % 2 else Seat.NORTH


def bid_capacity(bid: Bid, ceiling: Bid) -> int:
    """How many shapes a describing bid can stand for: those of the next relay, and at least one."""
    return max(1, ask_capacity(bid + 1, ceiling))


@cache
def ask_capacity(ask: Bid, ceiling: Bid) -> int:
    """How many complete auctions can follow an ask."""
    return sum(bid_capacity(answer, ceiling) for answer in range(ask + 1, ceiling + 1))


@cache
def coverage(shapes: int) -> Fraction:
    """The share of all hands that have one of so many likeliest shapes."""
    counts = sorted((shape.hands for shape in all_shapes()), reverse=True)
    return Fraction(sum(counts[:shapes]), total_hands())


def capacities(ceiling: Bid) -> list[dict[str, str | int | Fraction]]:
    """A row for each bid up to the ceiling."""
    by_bid = {BIDS[bid]: bid_capacity(bid, ceiling) for bid in range(ceiling + 1)}
    return [{"bid": bid, "capacity": shapes, "coverage": coverage(shapes)} for bid, shapes in by_bid.items()]
