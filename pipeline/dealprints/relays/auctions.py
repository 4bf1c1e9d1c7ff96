"""Bidding every possible pair of shapes by a scheme: its complete auctions, its gaps and its overlaps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from dealprints.cards.seats import Seat
from dealprints.plumbing.errors import InputError
from dealprints.relays.odds import EVERY_SHAPE, Deals, ShapeOdds, Shapes, likeliest_first, shape_odds
from dealprints.relays.rooms import Auction, bidder
from dealprints.relays.schemes import Scheme, refuse

Shown = Mapping[Seat, Shapes]  # the shapes that each hand may still have


@dataclass(frozen=True)
class Stage:
    """The deals that reach a point of the bidding."""

    auction: Auction
    shown: Shown
    south: Deals

    @property
    def deals(self) -> int:
        return sum(self.south.values())


@dataclass
class Bidding:
    scheme: Scheme
    odds: ShapeOdds
    stages: dict[Auction, Stage] = field(default_factory=dict)  # each bid that some deal makes, in order
    endings: list[Stage] = field(default_factory=list)  # the complete auctions
    gaps: list[Stage] = field(default_factory=list)  # where the hand whose turn it is has no bid
    unused: list[Auction] = field(default_factory=list)  # bids that contradict the same hand's earlier ones

    def deals_of(self, seat: Seat, stage: Stage) -> Deals:
        if seat is Seat.SOUTH:
            return stage.south
        return self.odds.deals(seat, stage.shown[seat], stage.shown[seat.partner])

    def gap_message(self, gap: Stage, shapes: str) -> str:
        bids, name = self.scheme.room.spell(gap.auction), bidder(gap.auction).partner.name.title()
        return f"{self.scheme.place(gap.auction)}: after {bids}, {name} has no bid with {shapes}"

    def warnings(self) -> Iterator[str]:
        for gap in self.gaps:
            yield self.gap_message(gap, some_shapes(self.deals_of(bidder(gap.auction).partner, gap)))
        for auction in self.unused:
            bids = self.scheme.room.spell(auction)
            yield f"{self.scheme.place(auction)}: no hand can bid {bids}, given its earlier bids"


def some_shapes(deals: Deals, most: int = 8) -> str:
    names = [str(shape) for shape in likeliest_first(deals)]
    return " ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def odds_of(scheme: Scheme) -> ShapeOdds:
    """The odds under the scheme's own filter."""
    try:
        return shape_odds(scheme.hands.filter, scheme.hands.system)
    except InputError as error:
        raise scheme.hands_error(error) from None


def bid_all_deals(scheme: Scheme, odds: ShapeOdds) -> Bidding:
    """Follow every auction. A scheme that gives a possible hand two of them is refused."""
    bidding = Bidding(scheme, odds)
    start = Stage((), {Seat.SOUTH: EVERY_SHAPE, Seat.NORTH: EVERY_SHAPE}, odds.south)
    refuse(_follow(bidding, start))
    return bidding


def _follow(bidding: Bidding, stage: Stage) -> Iterator[str]:
    """Record a stage and all that follow it, yielding a message for each overlap."""
    scheme, seat = bidding.scheme, bidder(stage.auction).partner
    bidding.stages[stage.auction] = stage
    replies = scheme.replies(stage.auction)
    if not replies:
        bidding.endings.append(stage)
        return
    choices = _choices(scheme, stage.auction, stage.shown[seat])
    yield from _overlaps(bidding, stage, choices)
    for reply, shapes in choices.items():
        if not shapes:
            bidding.unused.append(reply)
        elif (following := _narrowed(bidding, stage, reply, shapes)).south:
            yield from _follow(bidding, following)
    rest = _narrowed(bidding, stage, stage.auction, stage.shown[seat].difference(*choices.values()))
    if rest.south:
        # Nobody has to set trumps: where that is all there is to do, other hands' description simply ends.
        may_end = all(scheme.room.trumps_set_by(reply[-1]) for reply in replies)
        (bidding.endings if may_end else bidding.gaps).append(rest)


def _choices(scheme: Scheme, auction: Auction, shapes: Shapes) -> dict[Auction, Shapes]:
    """Which of these shapes make each reply."""
    meant = {reply: scheme.shapes(reply) for reply in scheme.replies(auction)}
    others = shapes.difference(*filter(None, meant.values()))
    return {reply: others if fitting is None else shapes & fitting for reply, fitting in meant.items()}


def _narrowed(bidding: Bidding, stage: Stage, auction: Auction, shapes: Shapes) -> Stage:
    """The deals of a stage on which the hand whose turn it is has one of these shapes."""
    seat = bidder(stage.auction).partner
    if seat is Seat.SOUTH:
        south: Deals = {shape: deals for shape, deals in stage.south.items() if shape in shapes}
    else:
        south = bidding.odds.deals(Seat.SOUTH, stage.south, shapes) if shapes else {}
    return Stage(auction, {**stage.shown, seat: shapes}, south)


def _overlaps(bidding: Bidding, stage: Stage, choices: Mapping[Auction, Shapes]) -> Iterator[str]:
    scheme, seat = bidding.scheme, bidder(stage.auction).partner

    def entries(reply: Auction, shapes: Shapes) -> list[tuple[Auction, Shapes]]:
        sources = scheme.sources(reply)
        parts = [(source, shapes & (scheme.shapes(source) or shapes)) for source in sources]
        return [(source, part) for source, part in parts if part] if sources else [(reply, shapes)]

    for one, other in combinations(choices, 2):
        if both := choices[one] & choices[other]:
            possible = bidding.odds.deals(seat, both, stage.shown[seat.partner])
            for first, some in entries(one, frozenset(possible)) if possible else ():
                for second, shapes in entries(other, some):
                    line = scheme.place(first).rpartition(":")[2]
                    yield (
                        f"{scheme.place(second)}: {seat.name.title()} has two auctions with "
                        f"{some_shapes({shape: possible[shape] for shape in shapes})}: "
                        f"{scheme.room.spell(second)}, and {scheme.room.spell(first)} on line {line}"
                    )
