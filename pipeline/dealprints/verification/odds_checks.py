"""The shipped tables of configs/tables, each counted again by a formula or suit by suit.

The build counts them with the engine, from their filters. Nothing here reads a filter.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import product
from math import comb, prod
from typing import Any

import numpy as np
import polars as pl

from dealprints.verification.claims import Claim, Dataset, TableCheck, same_table, share
from dealprints.verification.codes import FREAKNESS, LENGTHS, POINTS, SUITS
from dealprints.verification.dealprint_checks import partnership_shapes, shapes
from dealprints.verification.deck import Deck, arrangements

_HONOURS = ("aces", "kings", "queens", "jacks", "tens")
_HALVINGS = comb(26, 13)  # of a side's cards between its two hands
_DEALS_A_HAND = comb(39, 13) * _HALVINGS
_DEALS_A_SIDE = _HALVINGS**2

Counts = Mapping[tuple[Any, ...], int]


def _frame(columns: Sequence[str], counts: Counts, each: int = 1) -> pl.DataFrame:
    counts = {row: ways for row, ways in counts.items() if ways}
    deals = pl.Series([ways * each for ways in counts.values()], dtype=pl.Int128)
    return pl.DataFrame(list(counts), schema=list(columns), orient="row").with_columns(deals=deals)


def _choose(cards: int, taken: int) -> int:
    return comb(cards, taken) if taken >= 0 else 0


def _text(lengths: Sequence[int]) -> str:
    return "".join(f"{length:X}" for length in sorted(lengths, reverse=True))


def _honours(ranks: int, cards: int) -> Counts:
    """The ways to hold so many cards, by how many there are of each of the top ranks."""
    return {
        held: prod(comb(4, count) for count in held) * _choose(52 - 4 * ranks, cards - sum(held))
        for held in product(range(5), repeat=ranks)
    }


def _four_suits(suit: Counts, seats: int, measures: Sequence[str], each: int = 1) -> pl.DataFrame:
    """Sums over four suits. A key of `suit` is so many seats' lengths, then its part of each measure."""
    lengths = [f"length_{seat}" for seat in range(seats)]
    one = _frame([*lengths, *measures], suit)

    def added(pairs: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        sums = [pl.col(name) + pl.col(f"{name}_right") for name in columns]
        return pairs.group_by(sums).agg((pl.col("deals") * pl.col("deals_right")).sum())

    two = added(one.join(one, how="cross"), [*lengths, *measures])
    four = added(two.join(two.with_columns(-pl.col(lengths) + 13), on=lengths), measures)
    return four.with_columns(pl.col("deals") * pl.lit(each, pl.Int128))


def hand_honours(_: Deck) -> pl.DataFrame:
    return _frame(_HONOURS, _honours(5, 13), _DEALS_A_HAND)


def partnership_honours(_: Deck) -> pl.DataFrame:
    return _frame(_HONOURS[:4], _honours(4, 26), _DEALS_A_SIDE)


def partnership_hcp(_: Deck) -> pl.DataFrame:
    sides: Counter[tuple[int]] = Counter()
    for held, ways in _honours(4, 26).items():
        sides[int(np.dot(held, POINTS)),] += ways
    return _frame(["hcp"], sides, _DEALS_A_SIDE)


def hand_quicktricks(_: Deck) -> pl.DataFrame:
    suit: Counter[tuple[int, float]] = Counter()
    for ace, king, queen, others in product((0, 1), (0, 1), (0, 1), range(11)):
        length = ace + king + queen + others
        guarded_king = 1.0 if queen else 0.5 if length > 1 else 0.0
        tricks = (2.0 if king else 1.5 if queen else 1.0) if ace else king * guarded_king
        suit[length, tricks] += comb(10, others)
    return _four_suits(suit, 1, ["quicktricks"], _DEALS_A_HAND)


def hand_freakness(deck: Deck) -> pl.DataFrame:
    hands: Counter[tuple[int]] = Counter()
    for shape in deck.shapes:
        hands[int(FREAKNESS[shape]),] += prod(comb(13, length) for length in LENGTHS[shape].tolist())
    return _frame(["freakness"], hands, _DEALS_A_HAND)


def suit_holdings(_: Deck) -> pl.DataFrame:
    hands = {}
    for honours, small in product(product(*(("", honour) for honour in "AKQJT")), range(9)):
        holding = "".join(honours) + "x" * small
        hands[len(holding), holding or "-"] = comb(8, small) * comb(39, 13 - len(holding))
    return _frame(["length", "holding"], hands, _DEALS_A_HAND)


def suit_residues(deck: Deck) -> pl.DataFrame:
    deals = {
        tuple(lengths): arrangements(*lengths) * arrangements(*(13 - length for length in lengths))
        for lengths in LENGTHS[deck.shapes].tolist()
    }
    return _frame([f"{seat}_length" for seat in ("south", "west", "north", "east")], deals)


@cache
def _side_shapes() -> list[tuple[int, ...]]:
    return [lengths for lengths in product(range(14), repeat=4) if sum(lengths) == 26]


def partnership_patterns(_: Deck) -> pl.DataFrame:
    sides: Counter[tuple[str]] = Counter()
    for lengths in _side_shapes():
        sides[_text(lengths),] += prod(comb(13, length) for length in lengths)
    return _frame(["side_pattern"], sides, _DEALS_A_SIDE)


def partnership_strength(_: Deck) -> pl.DataFrame:
    """A suit of some length is a polynomial in its points, and a side is the product of four."""
    suit = np.zeros((14, 11), np.int64)
    for held, small in product(product((0, 1), repeat=4), range(10)):
        suit[sum(held) + small, np.dot(held, POINTS)] += comb(9, small)
    sides = {
        (*lengths, _text(lengths), max(lengths), points): ways
        for lengths in _side_shapes()
        for points, ways in enumerate(reduce(np.convolve, suit[list(lengths)]).tolist())
    }
    return _frame([*SUITS, "side_pattern", "fit", "hcp"], sides, _DEALS_A_SIDE)


def partnership_losers(_: Deck) -> pl.DataFrame:
    suit: Counter[tuple[int, ...]] = Counter()
    for holders, north, south in product(product("NS-", repeat=3), range(11), range(11)):  # of A, K and Q
        if north + south <= 10:
            lengths = {"N": north + holders.count("N"), "S": south + holders.count("S")}
            losers = [sum(holder != seat for holder in holders[:length]) for seat, length in lengths.items()]
            suit[*lengths.values(), *losers] += arrangements(north, south, 10 - north - south)
    return _four_suits(suit, 2, ["north_losers", "south_losers"], _HALVINGS)


def pattern_pairs(deck: Deck) -> pl.DataFrame:
    patterns = dict(shapes(deck).select("shape", "pattern").iter_rows())
    pairs = {
        f"{seat}_pattern": pl.col(f"{seat}_shape").replace_strict(patterns) for seat in ("north", "south")
    }
    return partnership_shapes(deck).with_columns(**pairs).group_by(list(pairs)).agg(pl.sum("deals"))


def deal_shortness(deck: Deck) -> pl.DataFrame:
    suit = {
        (*lengths, lengths.count(0), lengths.count(1)): arrangements(*lengths)
        for lengths in LENGTHS[deck.shapes].tolist()
    }
    return _four_suits(suit, 4, ["voids", "singletons"])


def _recounted(
    count: Callable[[Deck], pl.DataFrame], table: pl.DataFrame, dataset: Dataset
) -> Iterator[Claim]:
    expected = count(dataset.deck)
    key = [name for name in expected.columns if name != "deals"]
    expected = expected.with_columns(probability=share("deals", dataset.deck.deals))
    yield same_table(table, expected, key)


CHECKS: dict[str, TableCheck] = {
    count.__name__: partial(_recounted, count)
    for count in (
        *(deal_shortness, hand_freakness, hand_honours, hand_quicktricks),
        *(partnership_hcp, partnership_honours, partnership_losers, partnership_patterns),
        *(partnership_strength, pattern_pairs, suit_holdings, suit_residues),
    )
}
