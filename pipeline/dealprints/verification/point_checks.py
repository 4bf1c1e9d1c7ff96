"""The tables of high cards as the verifier expects them: it places the 16 honours, then the small cards."""

from itertools import product
from math import comb, prod

import numpy as np
import polars as pl

from dealprints.verification.claims import TableCheck, adds_up, all_of, recomputed, share
from dealprints.verification.codes import LENGTHS, POINTS, SEATS, SUITS, big
from dealprints.verification.dealprint_checks import shapes
from dealprints.verification.deck import Deck, arrangements

_CONTROLS = (2, 1, 0, 0)
_SMALL_CARDS = 9  # in a suit
_MEASURES = ("hcp", "controls", "losers")


def _hand_strength(deck: Deck) -> pl.DataFrame:
    lengths = shapes(deck).select("shape", "pattern", *SUITS)
    by_pattern = pl.concat(
        _strength_of([int(digit, 16) for digit in pattern]).with_columns(pattern=pl.lit(pattern))
        for pattern in lengths["pattern"].unique()
    )
    return lengths.join(by_pattern, on="pattern").with_columns(probability=share("hands", deck.hands))


def _strength_of(lengths: list[int]) -> pl.DataFrame:
    """The hands of one shape by points, controls and losers, over every choice of honours in each suit."""
    measures, hands = np.zeros((1, 3), np.int64), np.ones(1, np.int64)
    for length in lengths:
        held = np.array(
            [each for each in product((0, 1), repeat=4) if 0 <= length - sum(each) <= _SMALL_CARDS]
        )
        losers = (1 - held[:, : min(length, 3)]).sum(axis=1)
        in_suit = np.stack([held @ POINTS, held @ _CONTROLS, losers], axis=1)
        measures = (measures[:, None] + in_suit).reshape(-1, 3)
        hands = np.outer(hands, [comb(_SMALL_CARDS, length - count) for count in held.sum(axis=1)]).ravel()
    frame = pl.DataFrame({**dict(zip(_MEASURES, measures.T, strict=True)), "hands": hands})
    return frame.group_by(_MEASURES).sum()


def _hand_hcp(deck: Deck) -> pl.DataFrame:
    hands: dict[int, int] = {}
    for held in product(range(5), repeat=4):  # how many aces, kings, queens and jacks
        if sum(held) <= deck.ranks:
            ways = prod(comb(4, count) for count in held) * comb(4 * _SMALL_CARDS, deck.ranks - sum(held))
            points = int(np.dot(held, POINTS))
            hands[points] = hands.get(points, 0) + ways
    frame = pl.DataFrame({"hcp": list(hands), "hands": list(hands.values())})
    return frame.with_columns(probability=share("hands", deck.hands))


def _deal_hcp(deck: Deck) -> pl.DataFrame:
    """Over the 35^4 ways to share out four aces, kings, queens and jacks by number."""
    shares = LENGTHS[LENGTHS.sum(axis=1) == 4].astype(np.int64)
    orders = [arrangements(*counts) for counts in shares.tolist()]
    as_number = shares @ (1 << 8 * np.arange(4))  # a byte a seat, so that one sum adds all four
    points, honours, ways = np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1, np.int64)
    for value in POINTS:
        points = np.add.outer(points, value * as_number).ravel()
        honours = np.add.outer(honours, as_number).ravel()
        ways = np.outer(ways, orders).ravel()
    kinds = np.unique(honours)
    fillings = pl.Series([_fillings(kind, deck) for kind in kinds.tolist()], dtype=pl.Int128)
    return (
        pl.DataFrame(
            {"points": points, "deals": fillings.gather(np.searchsorted(kinds, honours)) * big(ways)}
        )
        .group_by("points")
        .sum()
        .filter(pl.col("deals") > 0)
        .select(
            *(
                (pl.col("points") // 256**index % 256).alias(f"{seat}_hcp")
                for index, seat in enumerate(SEATS)
            ),
            "deals",
            probability=share("deals", deck.deals),
        )
    )


def _fillings(honours: int, deck: Deck) -> int:
    """The ways to fill the hands with small cards, given a byte for each seat's number of honours."""
    room = [deck.ranks - count for count in honours.to_bytes(4)]
    return arrangements(*room) if min(room) >= 0 else 0


CHECKS: dict[str, TableCheck] = {
    "hand_strength": all_of(recomputed(_hand_strength, "shape", *_MEASURES), adds_up),
    "hand_hcp": all_of(recomputed(_hand_hcp, "hcp"), adds_up),
    "deal_hcp": all_of(recomputed(_deal_hcp, *(f"{seat}_hcp" for seat in SEATS)), adds_up),
}
