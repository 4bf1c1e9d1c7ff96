"""The exact chance of each way that a suit can lie, by vacant places and by how the defenders play."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb, lcm

from dealprints.cards.holdings import Holding
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import counted
from dealprints.splits.evidence import Defender, Evidence, SuitCards


@dataclass(frozen=True, slots=True)
class Lie:
    """The two original holdings."""

    left: SuitCards
    right: SuitCards
    ways: int  # to share the small cards out like this
    weight: int  # in proportion to its probability


def weigh(known: Evidence) -> list[Lie]:
    """Every lie that is still possible, from the longest and strongest left hand down."""
    missing, left, right = known.missing, known.left, known.right
    possible = [
        (held, choices)
        for held in _left_holdings(known)
        if (choices := _choices(left, held) * _choices(right, missing - held))
    ]
    if not possible:
        raise InputError(f"the suit cannot lie like that: {_obstacle(known)}")
    # By Bayes' rule, a lie's weight is the ways to fill the other places, over the plays that it allowed.
    others = left.vacant + right.vacant - len(missing)
    scale = lcm(*(choices for _, choices in possible))
    lies = []
    for held, choices in possible:
        ways = comb(missing.small, held.small)
        lies.append(
            Lie(held, missing - held, ways, ways * comb(others, left.vacant - len(held)) * scale // choices)
        )
    return sorted(lies, key=lambda lie: (len(lie.left), lie.left.named), reverse=True)


def chance_on_left(lies: list[Lie], card: Holding) -> Fraction:
    return Fraction(sum(lie.weight for lie in lies if lie.left.named & card), sum(lie.weight for lie in lies))


def _left_holdings(known: Evidence) -> Iterator[SuitCards]:
    """What the left hand has played, with each part of what is still unseen."""
    played, unseen = known.left.played, known.unseen
    part = unseen.named
    while True:
        for small in range(unseen.small + 1):
            yield SuitCards(played.named | part, played.small + small)
        if not part:
            return
        part = (part - 1) & unseen.named


def _choices(hand: Defender, held: SuitCards) -> int:
    """How many equally likely sets of cards this holding could have played, the one seen among them, or 0.

    Small cards go first. Then the runs of touching cards go from the lowest up, each in a random order.
    """
    played = hand.played
    if len(held) > hand.vacant or (hand.showed_out and held != played):
        return 0
    if played.named and played.small < held.small:
        return 0
    kept, to_play = held.named, played.named
    while to_play:
        run = kept & ~(kept + (kept & -kept))  # the carry clears just the lowest run of bits
        if to_play & ~run == 0:
            return comb(run.bit_count(), to_play.bit_count())
        if to_play & run != run:
            return 0
        kept, to_play = kept & ~run, to_play & ~run
    return 1


def _obstacle(known: Evidence) -> str:
    left, right, unseen = known.left, known.right, known.unseen
    if left.showed_out and right.showed_out:
        return f"both hands showed out, but {unseen} has not been seen"
    for out, other in ((left, right), (right, left)):
        if out.showed_out and (rest := len(known.missing) - len(out.played)) > other.vacant:
            places = counted(other.vacant, "vacant place")
            return f"the {out.side} hand showed out, which leaves {counted(rest, 'card')} for {places}"
    return (
        f"wherever the unseen {unseen} may be, a hand has played a high card before a lower one, "
        "and a defender is taken to play small cards first"
    )
