"""North's and South's cards in one suit, and the ways that the rest can lie."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import comb, prod
from typing import NamedTuple

from dealprints.cards.holdings import (
    CARD_NAMES,
    TEN,
    WHOLE_SUIT,
    Holding,
    cards_in,
    holding_text,
    parse_one_suit,
)
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted

EIGHT = TEN >> 2
EVEN = (13, 13)  # vacant places when nothing is known of the other suits


class OurCards(NamedTuple):
    """Declarer's two hands."""

    north: Holding
    south: Holding
    small: Holding = 0  # those of them that are written x

    @property
    def missing(self) -> Holding:
        return WHOLE_SUIT ^ self.north ^ self.south

    @property
    def rounds(self) -> int:
        """The most tricks that the suit can yield."""
        return max(self.north.bit_count(), self.south.bit_count())

    def text(self, holding: Holding) -> str:
        return _written(holding, self.small)


def parse_cards(north: str, south: str) -> OurCards:
    """Two holdings as typed. Each x is the lowest card left, and the longer hand has the higher ones."""
    (north_named, north_small), (south_named, south_small) = parse_one_suit(north), parse_one_suit(south)
    if twice := north_named & south_named:
        raise InputError(
            f"the {CARD_NAMES[cards_in(twice)[0]]} is in both hands, {quoted(north)} and {quoted(south)}"
        )
    count = (north_named | south_named).bit_count() + north_small + south_small
    if not 1 <= count <= 13:
        raise InputError(
            f"North and South hold from 1 to 13 cards of a suit, but {quoted(north)} and {quoted(south)} "
            f"are {count}"
        )
    return with_small_cards(north_named, north_small, south_named, south_small)


def with_small_cards(north: Holding, north_small: int, south: Holding, south_small: int) -> OurCards:
    hands, taken = [north, south], north | south
    order = [1] * south_small + [0] * north_small
    if south.bit_count() + south_small > north.bit_count() + north_small:
        order.reverse()
    for hand in order:
        lowest = ~taken & (taken + 1)
        hands[hand] |= lowest
        taken |= lowest
    return OurCards(hands[0], hands[1], (taken ^ north ^ south) & (EIGHT - 1))


@lru_cache(maxsize=1 << 14)
def runs_of(missing: Holding, ours: Holding) -> tuple[Holding, ...]:
    """The missing cards from the top, in runs that no card of declarer's parts."""
    runs = [0]
    for card in cards_in(missing | ours):
        if card & missing:
            runs[-1] |= card
        elif runs[-1]:
            runs.append(0)
    return tuple(run for run in runs if run)


class WestHolding(NamedTuple):
    """A layout: how many cards of each run West has. West is shown with the higher ones."""

    west: Holding
    weight: int  # of the ways to fill West's vacant places


def layouts_of(missing: Holding, vacant: tuple[int, int]) -> Iterator[WestHolding]:
    """Every layout, in the kernels' order. The weights sum to comb(west + east, west)."""
    runs = [cards_in(run) for run in runs_of(missing, WHOLE_SUIT ^ missing)]
    others = sum(vacant) - missing.bit_count()
    for shares in product(*(range(len(run) + 1) for run in runs)):
        ways = prod(comb(len(run), share) for run, share in zip(runs, shares, strict=True))
        places = vacant[0] - sum(shares)
        west = sum(sum(run[:share]) for run, share in zip(runs, shares, strict=True))
        yield WestHolding(west, ways * comb(others, places) if places >= 0 else 0)


def defenders_text(holding: Holding, missing: Holding) -> str:
    """A defender's cards, with x for those of the lowest run unless all of these are honours."""
    lowest = runs_of(missing, WHOLE_SUIT ^ missing)[-1] if missing else 0
    return _written(holding, lowest if lowest & (TEN - 1) else 0)


@lru_cache(maxsize=1 << 14)
def _written(holding: Holding, small: Holding) -> str:
    return holding_text(holding & ~small) + "x" * (holding & small).bit_count() or "-"
