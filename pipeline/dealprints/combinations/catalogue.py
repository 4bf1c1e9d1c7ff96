"""Every holding in which the cards from the ace to the eight are named, and the rest are x."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from math import comb, gcd
from typing import Any

from dealprints.cards.holdings import cards_in
from dealprints.combinations.holding import EIGHT, EVEN, OurCards, with_small_cards
from dealprints.combinations.solver import Solver
from dealprints.plumbing.errors import DealprintsError

_NAMED = cards_in(~(EIGHT - 1))
_SMALL = 13 - len(_NAMED)


@cache
def holdings() -> list[OurCards]:
    """North is the longer hand, or has the highest card. By the cards held, North's length, and rank."""
    found = []
    for owners in product(range(3), repeat=len(_NAMED)):
        north, south = (
            sum(card for card, owner in zip(_NAMED, owners, strict=True) if owner == hand) for hand in (0, 1)
        )
        for north_small in range(_SMALL + 1):
            for south_small in range(_SMALL + 1 - north_small):
                cards = with_small_cards(north, north_small, south, south_small)
                if (cards.north.bit_count(), cards.north) > (cards.south.bit_count(), cards.south):
                    found.append(cards)
    return sorted(found, key=lambda c: (-c.missing.bit_count(), c.rounds, -c.north, -c.south))


def rows(some: Iterable[OurCards]) -> Iterable[tuple[Any, ...]]:
    """The rows of `suit_combinations` for these holdings."""
    solver, total = Solver(EVEN), comb(sum(EVEN), EVEN[0])
    for cards in some:
        north, south, held = cards.text(cards.north), cards.text(cards.south), 13 - cards.missing.bit_count()
        for goal, found in enumerate(solver.for_goals(cards, range(1, cards.rounds + 1)), 1):
            if found.worth != found.bound:
                raise DealprintsError(f"{north} opposite {south} was not solved for {goal} tricks")
            common = gcd(found.worth, total)
            chance = found.worth // common, total // common, found.worth / total
            yield north, south, held, goal, *chance, found.lead, found.words
