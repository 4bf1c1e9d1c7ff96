"""The auction of one pair of shapes."""

import warnings

from dealprints.cards.calls import BIDS
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape
from dealprints.errors import DealprintsWarning, InputError
from dealprints.relays.bidding import Bidding
from dealprints.relays.display import shows
from dealprints.relays.odds import ShapeOdds
from dealprints.relays.rooms import Auction, bidder
from dealprints.text import quoted


def bid_one_deal(bidding: Bidding, south: Shape, north: Shape | None) -> list[dict[str, str]]:
    """A row for each call, the ask first."""
    _check_possible(bidding.odds, south, north)
    scheme, auction = bidding.scheme, _auction(bidding, south, north)
    if max(*south, *(north or ())) > scheme.max_length:
        message = f"in this scheme's ranges, {scheme.max_length} cards means {scheme.max_length} or more"
        warnings.warn(message, DealprintsWarning, stacklevel=4)
    return [
        {"seat": bidder(auction[:end]).letter, "call": BIDS[bid], "shows": shows(bidding, auction[:end])}
        for end, bid in enumerate((scheme.room.ask, *auction))
    ]


def _check_possible(odds: ShapeOdds, south: Shape, north: Shape | None) -> None:
    for suit in Suit:
        if north and (cards := south[suit] + north[suit]) > 13:
            raise InputError(f"{south} and {north} have {cards} {suit.name.lower()} between them, of 13")
    if south not in odds.south or (north and north not in odds.pairs[Seat.SOUTH][south]):
        hands = f"South {south}" + (f" and North {north}" if north else "")
        text = quoted(str(odds.hands), 200)
        raise InputError(f"no deal with {hands} passes the scheme's filter, {text}")


def _auction(bidding: Bidding, south: Shape, north: Shape | None) -> Auction:
    scheme = bidding.scheme
    auction: Auction = ()
    while replies := [reply for reply in scheme.replies(auction) if reply in bidding.stages]:
        seat = bidder(auction).partner
        shape = south if seat is Seat.SOUTH else north
        if shape is None:  # North's bid can still be told if all of North's shapes make it
            before = bidding.stages[auction].shown[seat]
            made = [reply for reply in replies if bidding.stages[reply].shown[seat] == before]
            if not made:
                message = f"the bid after {scheme.room.spell(auction)} depends on North: give both shapes"
                warnings.warn(message, DealprintsWarning, stacklevel=5)
                return auction
        else:
            made = [reply for reply in replies if shape in bidding.stages[reply].shown[seat]]
        if not made:
            break
        auction = made[0]
    for gap in bidding.gaps:
        if gap.auction == auction:
            shape = south if bidder(auction) is Seat.NORTH else north
            raise InputError(bidding.gap_message(gap, str(shape or "any shape")))
    return auction
