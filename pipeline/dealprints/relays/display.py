"""Auctions as rows, as a tree for people, and for one pair of shapes."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from dealprints.cards.calls import BIDS
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.text import percent, printable, quoted
from dealprints.relays.auctions import Bidding, Stage, some_shapes
from dealprints.relays.meanings import NO_CAP
from dealprints.relays.odds import EVERY_SHAPE, ShapeOdds, likeliest_first
from dealprints.relays.rooms import Auction, bidder

_LONG_LIST = re.compile(r"(?:\w{4},? ){12,}\w{4}")  # of shapes, which is cut short


def shows(bidding: Bidding, auction: Auction) -> str:
    """What the last bid shows, in a few words."""
    scheme, seat = bidding.scheme, bidder(auction)
    meaning = scheme.meanings.get(auction)
    if not auction:
        return "starts the dialogue" if scheme.dialogue else "asks for the shape"
    trumps = scheme.room.trumps_set_by(auction[-1])
    if seat is Seat.NORTH and not scheme.dialogue and not trumps:
        return "relay"
    if meaning is not None and meaning.shapes is not None and not _LONG_LIST.fullmatch(meaning.text):
        words = meaning.text
    else:
        words = some_shapes(bidding.deals_of(seat, bidding.stages[auction]), 6)
    return f"{words}; sets {trumps}" if trumps else words


def auction_rows(bidding: Bidding) -> list[dict[str, Any]]:
    """A row for each complete auction. `north_shapes` is None where North has only relayed."""
    return [_auction_row(bidding, ending) for ending in bidding.endings]


def _auction_row(bidding: Bidding, ending: Stage) -> dict[str, Any]:
    def names(seat: Seat) -> list[str]:
        return [str(shape) for shape in likeliest_first(bidding.deals_of(seat, ending))]

    north_shows = bidding.scheme.dialogue or ending.shown[Seat.NORTH] != EVERY_SHAPE
    souths_last = ending.auction if bidder(ending.auction) is Seat.SOUTH else ending.auction[:-1]
    return {
        "auction": bidding.scheme.room.spell(ending.auction),
        "shapes": names(Seat.SOUTH),
        "probability": Fraction(ending.deals, bidding.odds.total),
        "north_shapes": names(Seat.NORTH) if north_shows else None,
        "shows": shows(bidding, souths_last),
        "deals": Fraction(ending.deals, bidding.odds.boards),
    }


def tree(bidding: Bidding) -> str:
    """Each describing bid with its chance and meaning, indented under the one before."""
    scheme = bidding.scheme
    ask, ceiling = BIDS[scheme.room.ask], BIDS[scheme.room.ceiling]
    who = "both describe" if scheme.dialogue else "South describes"
    heading = f"North bids {ask}; {who} up to {ceiling}."
    hands = f"Hands: {scheme.hands}" if scheme.hands.filter else ""
    cap = scheme.max_length
    note = "" if cap == NO_CAP else f"In a range of lengths, {cap} means {cap} or more."
    branches = list(_branches(bidding))
    width = max((len(bids) for bids, _ in branches), default=0)
    lines = []
    for bids, stage in branches:
        chance = percent(Fraction(stage.deals, bidding.odds.total))
        lines.append(f"{bids:{width}}  {chance:>9}  {shows(bidding, stage.auction)}")
    return "\n".join(map(printable, [*filter(None, (heading, hands, note)), "", *lines]))


def _branches(bidding: Bidding) -> Iterator[tuple[str, Stage]]:
    """A relay stands in brackets before each answer to it; in a dialogue a letter says who bids."""
    scheme = bidding.scheme
    for auction, stage in bidding.stages.items():
        if not auction:
            continue
        bid, seat, depth = BIDS[auction[-1]], bidder(auction), len(auction) - 1
        if scheme.dialogue:
            yield f"{'  ' * depth}{seat.letter} {bid}", stage
        elif seat is Seat.SOUTH:
            relay = f"({BIDS[auction[-2]]}) " if depth else ""
            yield f"{'  ' * (depth // 2)}{relay}{bid}", stage
        elif scheme.room.trumps_set_by(auction[-1]):
            yield f"{'  ' * (depth // 2 + 1)}({bid})", stage


def bid_one_deal(bidding: Bidding, south: Shape, north: Shape | None) -> list[dict[str, str]]:
    """A row for each call, the ask first."""
    _check_possible(bidding.odds, south, north)
    scheme, auction = bidding.scheme, _auction(bidding, south, north)
    if max(*south, *(north or ())) > scheme.max_length:
        warn(f"in this scheme's ranges, {scheme.max_length} cards means {scheme.max_length} or more")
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
                warn(f"the bid after {scheme.room.spell(auction)} depends on North: give both shapes")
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
