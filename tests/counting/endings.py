"""Deals with most cards preset, so that the rest can be listed one by one."""

from itertools import permutations

from dealprints.cards.deals import Deal

RANKS = "AKQJT98765432"


def ending(rng, free=(2, 2, 1, 1)):
    """Presets that leave so many cards of each hand open, and every deal that they allow."""
    cards = [(suit, rank) for suit in range(4) for rank in RANKS]
    rng.shuffle(cards)
    free = rng.sample(free, 4)
    fixed = [cards[13 * seat + free[seat] : 13 * seat + 13] for seat in range(4)]
    loose = [card for seat in range(4) for card in cards[13 * seat : 13 * seat + free[seat]]]
    deals = []
    for owners in sorted(set(permutations(seat for seat in range(4) for _ in range(free[seat])))):
        hands = [
            fixed[seat] + [card for card, owner in zip(loose, owners, strict=True) if owner == seat]
            for seat in range(4)
        ]
        deals.append(Deal.parse("N:" + " ".join(map(_text, hands))))
    return [f"{seat}={_text(hand)}" for seat, hand in zip("nesw", fixed, strict=True)], deals


def _text(hand):
    return ".".join("".join(rank for rank in RANKS if (suit, rank) in hand) for suit in range(4))
