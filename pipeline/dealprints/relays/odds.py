"""The exact odds of South's and North's shapes, which are not independent: the hands share each suit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import repeat
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dealprints.cards.counts import multinomial
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, shipped
from dealprints.plumbing.text import quoted

if TYPE_CHECKING:
    from dealprints.relays.counts import Boards

Shapes = frozenset[Shape]
Deals = Mapping[Shape, int]  # how many deals, by one hand's shape; never zero
Pairs = Mapping[Shape, Deals]  # by one hand's shape, then by its partner's

EVERY_SHAPE: Shapes = frozenset(all_shapes())
MAJORS = (Suit.HEARTS, Suit.SPADES)
DEFAULT_SYSTEM = "standard"
FIT = 8  # cards of one major in the two hands

_DEALS_OF_A_HAND = multinomial([13] * 3)


@cache
def at_least(length: int, suit: Suit) -> Shapes:
    return frozenset(shape for shape in all_shapes() if shape[suit] >= length)


def likeliest_first(deals: Deals) -> list[Shape]:
    return sorted(deals, key=lambda shape: (deals[shape], shape), reverse=True)


class Hands(NamedTuple):
    """A scheme's filter, as its text or its file, and the bidding system that makes the calls in it."""

    filter: str | None = None
    system: str = DEFAULT_SYSTEM

    def __str__(self) -> str:
        """On one line, without its comments."""
        if self.filter is None:
            return ""
        from dealprints.filters.lexer import Source

        text = Source(self.filter).excerpt(0, len(self.filter))
        return text if self.system == DEFAULT_SYSTEM else f"{text} (system {self.system})"


@dataclass(frozen=True, eq=False)
class ShapeOdds:
    """The deals that pass a filter. Most of a relay needs South's shapes alone, so pairs wait until asked."""

    hands: Hands
    south: Deals
    count_pairs: Callable[[], Pairs]
    boards: int = 1  # that the counts are added up over

    @cached_property
    def total(self) -> int:
        return sum(self.south.values())

    @cached_property
    def pairs(self) -> Mapping[Seat, Pairs]:
        """For each seat, the deals by its shape and then its partner's."""
        by_south = self.count_pairs()
        by_north: dict[Shape, dict[Shape, int]] = {}
        for south, row in by_south.items():
            for north, deals in row.items():
                by_north.setdefault(north, {})[south] = deals
        return {Seat.SOUTH: by_south, Seat.NORTH: by_north}

    def possible(self, seat: Seat) -> Shapes:
        return frozenset(self.south if seat is Seat.SOUTH else self.pairs[seat])

    def deals(self, seat: Seat, own: Iterable[Shape], partner: Shapes) -> Deals:
        """The deals of each of a seat's own shapes opposite any of these, where there are some."""
        if seat is Seat.SOUTH and len(partner) == len(EVERY_SHAPE):
            return {shape: self.south[shape] for shape in own if shape in self.south}
        rows = self.pairs[seat]
        sums = {shape: deals_among(rows[shape], partner) for shape in own if shape in rows}
        return {shape: deals for shape, deals in sums.items() if deals}

    def can_meet(self, seat: Seat, own: Shapes, partner: Shapes) -> bool:
        """Whether any deal has one of these shapes opposite one of those."""
        rows = self.pairs[seat]
        return any(not rows[shape].keys().isdisjoint(partner) for shape in own if shape in rows)

    @cached_property
    def partners(self) -> Mapping[Seat, Mapping[Shape, tuple[Shapes, Shapes]]]:
        """For each seat and shape, the shapes that can sit opposite with a major fit, and without one."""
        return {
            seat: {shape: _by_fit(shape, frozenset(row)) for shape, row in rows.items()}
            for seat, rows in self.pairs.items()
        }

    def _in_doubt(self, seat: Seat, own: Shapes, partner: Shapes) -> Shapes:
        """The own shapes that may or may not have a major fit, knowing that partner has one of these."""
        partners = self.partners[seat]
        return frozenset(
            shape for shape in own if shape in partners and not any(map(partner.isdisjoint, partners[shape]))
        )

    def _doubters(self, seat: Seat, own: Shapes, partner: Shapes) -> tuple[Shapes, Shapes]:
        doubters = self._in_doubt(seat, own, partner)
        return doubters, doubters and self._in_doubt(seat.partner, partner, own)

    def is_settled(self, seat: Seat, own: Shapes, partner: Shapes) -> bool:
        """Whether on every deal with these shapes one hand or the other is sure."""
        return not self.can_meet(seat, *self._doubters(seat, own, partner))

    def fit_unknown(self, south: Shapes, north: Shapes) -> int:
        """The deals with these shapes on which both hands are in doubt."""
        return sum(self.deals(Seat.SOUTH, *self._doubters(Seat.SOUTH, south, north)).values())


def deals_among(deals: Deals, shapes: Shapes) -> int:
    return sum(map(deals.get, shapes, repeat(0)))


def _by_fit(shape: Shape, partners: Shapes) -> tuple[Shapes, Shapes]:
    other = partners.difference(*(at_least(FIT - shape[suit], suit) for suit in MAJORS))
    return partners - other, other


def check_system(name: PathLike) -> str:
    if name != DEFAULT_SYSTEM:  # which most schemes have, and need not load the filter language for
        from dealprints.bidding.system_file import find_system

        find_system(name)
    return os.fspath(name)


def shape_odds(hands: PathLike | None = None, system: str = DEFAULT_SYSTEM) -> ShapeOdds:
    """The odds under a filter (its text, file or name), or of all deals."""
    if hands is None:
        return _all_deals()
    from dealprints.queries.load import load_filter, warn_about
    from dealprints.relays.counts import boards_of

    loaded = load_filter(hands, system=system)
    warn_about(loaded)
    # A script's text is no filter, and a file that uses those beside it means nothing elsewhere.
    uses_own = not all(Path(each).is_relative_to(shipped("configs").resolve()) for each in loaded.used)
    file = loaded.script or (loaded.file if uses_own else None)
    return _passing(Hands(file or loaded.text, system), boards_of(loaded))


@cache
def _all_deals() -> ShapeOdds:
    south = {shape: shape.hands * _DEALS_OF_A_HAND for shape in all_shapes()}
    return ShapeOdds(Hands(), south, lambda: _opposite_any_hand(south))


@lru_cache(maxsize=2)
def _passing(hands: Hands, boards: Boards) -> ShapeOdds:
    from dealprints.relays.counts import reads_south_alone, shape_counts

    def count_pairs() -> Pairs:
        if reads_south_alone(boards):
            return _opposite_any_hand(south)
        pairs: dict[Shape, dict[Shape, int]] = {}
        for (own, north), deals in shape_counts(boards, [Seat.SOUTH, Seat.NORTH]).items():
            pairs.setdefault(own, {})[north] = deals
        return pairs

    south = {shapes[0]: deals for shapes, deals in shape_counts(boards, [Seat.SOUTH]).items()}
    if not south:
        raise InputError(f"no hand passes the filter {quoted(str(hands), 200)}")
    return ShapeOdds(hands, south, count_pairs, sum(times for _, times in boards))


def _opposite_any_hand(south: Deals) -> Pairs:
    """North draws from what South leaves of each suit; East and West then share the other 26 cards."""
    pairs = {}
    for shape, deals in south.items():
        spades, hearts, diamonds, clubs = ([comb(13 - held, n) for n in range(14)] for held in shape)
        each = deals // comb(39, 13)
        pairs[shape] = {
            north: each * hands
            for north in all_shapes()
            if (hands := spades[north[0]] * hearts[north[1]] * diamonds[north[2]] * clubs[north[3]])
        }
    return pairs
