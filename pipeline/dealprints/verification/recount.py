"""The dealprint tables, all but the specific one, as the verifier expects them."""

from fractions import Fraction
from functools import cached_property
from math import comb

import numpy as np
import polars as pl

from dealprints.verification.claims import share
from dealprints.verification.codes import LENGTHS, SUITS, Array, characters, code_of, codes_of, transposed
from dealprints.verification.deck import Deck

# By code: a point for each card over four or under three in a suit, then 2 for a void or 1 for a singleton.
FREAKNESS = (np.maximum(LENGTHS - 4, 0) + np.maximum(3 - LENGTHS, 0)).sum(axis=1) + np.select(
    [(LENGTHS == 0).any(axis=1), (LENGTHS == 1).any(axis=1)], [2, 1]
)


def big(values: Array) -> pl.Series:
    return pl.Series(values).cast(pl.Int128)


def text_of(*words: Array) -> pl.Series:
    """Rows of ASCII characters, joined by dashes."""
    dash = np.full((len(words[0]), 1), ord("-"), np.uint8)
    joined = np.hstack([part for word in words for part in (dash, word)][1:])
    return pl.Series(joined.view(f"S{joined.shape[1]}")[:, 0]).cast(pl.String)


def pattern_of(shapes: Array) -> Array:
    return code_of(list(np.sort(LENGTHS[shapes]).T[::-1].astype(np.uint16)))


def lengths_of(shapes: Array, prefix: str = "") -> dict[str, Array]:
    return {prefix + suit: LENGTHS[shapes, index] for index, suit in enumerate(SUITS)}


class Recount:
    """Each method gives the table of its name."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck

    def generic_dealprints(self) -> pl.DataFrame:
        classes = self.deck.classes
        hands = codes_of(classes.labels)
        return self._classes.with_columns(
            pl.DataFrame(
                {
                    "generic_id": np.arange(1, len(classes.labels) + 1),
                    "dealprint": text_of(*map(characters, hands)),
                    "suitwise_dealprint": text_of(*map(characters, codes_of(classes.suitwise_labels))),
                    "matrix": text_of(*(characters(hand)[:, :3] for hand in hands[:3])),
                }
                | {
                    f"hand{seat + 1}_suit{suit + 1}": LENGTHS[hand, suit]
                    for seat, hand in enumerate(hands)
                    for suit in range(4)
                }
            )
        ).with_columns(probability=share("deals", self.deck.deals))

    def longest_suit(self) -> pl.DataFrame:
        return self._classes_by("longest_suit")

    def multiplicities(self) -> pl.DataFrame:
        return self._classes_by("p")

    def deal_freakness(self) -> pl.DataFrame:
        return self._classes_by("freakness")

    def most_common(self, threshold: Fraction) -> pl.DataFrame:
        table = self._classes.select("p", "deals", probability=share("deals", self.deck.deals))
        common = table["deals"] > pl.Series([int(threshold * self.deck.deals)], dtype=pl.Int128)
        places = np.flatnonzero(common.to_numpy())
        labels = text_of(*map(characters, codes_of(self.deck.classes.labels[places])))
        return table.filter(common).with_columns(dealprint=labels, generic_id=places + 1)

    def shapes(self) -> pl.DataFrame:
        shapes, ranks = self.deck.shapes, self.deck.ranks
        choices = np.array([comb(ranks, length) for length in range(ranks + 1)])
        return pl.DataFrame(
            {
                "shape": text_of(characters(shapes)),
                "pattern": text_of(characters(pattern_of(shapes))),
                **lengths_of(shapes),
                "hands": choices[LENGTHS[shapes]].prod(axis=1),
            }
        ).with_columns(probability=share("hands", self.deck.hands))

    def patterns(self) -> pl.DataFrame:
        return (
            self.shapes()
            .group_by("pattern")
            .agg(pl.col("hands").sum(), variants=pl.len(), probability_per_variant=pl.first("probability"))
            .with_columns(probability=share("hands", self.deck.hands))
        )

    def partnership_shapes(self) -> pl.DataFrame:
        north, south, deals = self._partnerships
        return pl.DataFrame(
            {
                "north_shape": text_of(characters(north)),
                "south_shape": text_of(characters(south)),
                **lengths_of(north, "north_"),
                **lengths_of(south, "south_"),
                "deals": deals,
            }
        ).with_columns(probability=share("deals", self.deck.deals))

    def fits(self) -> pl.DataFrame:
        """From the classes: a quarter turn swaps the sides, so half of a class has its fits either way."""
        one, other, deals = self._classes.select("longer_fit", "shorter_fit", "deals")
        return (
            pl.concat(
                pl.DataFrame({"ns_fit": ns, "ew_fit": ew, "deals": deals})
                for ns, ew in ((one, other), (other, one))
            )
            .group_by("ns_fit", "ew_fit")
            .agg(pl.col("deals").sum() // 2)
            .with_columns(probability=share("deals", self.deck.deals))
        )

    @cached_property
    def _partnerships(self) -> tuple[Array, Array, pl.Series]:
        """Each suit is cut into North's, South's and the rest; East and West then halve the rest."""
        shapes, ranks = self.deck.shapes, self.deck.ranks
        north, south = (shapes[index] for index in np.indices((len(shapes),) * 2).reshape(2, -1))
        possible = (LENGTHS[north] + LENGTHS[south] <= ranks).all(axis=1)
        north, south = north[possible], south[possible]
        rest = (0x1111 * ranks - north - south).astype(np.uint16)
        spades, hearts, diamonds, clubs = (
            big(self.deck.ways[suit]) for suit in transposed([north, south, rest, np.zeros_like(rest)])
        )
        halvings = pl.Series([comb(2 * ranks, ranks)], dtype=pl.Int128)
        return north, south, spades * hearts * diamonds * clubs * halvings

    @cached_property
    def _classes(self) -> pl.DataFrame:
        classes = self.deck.classes
        hands = codes_of(classes.labels)
        spades, hearts, diamonds, clubs = (big(self.deck.ways[suit]) for suit in codes_of(classes.keys))
        fits = [LENGTHS[hands[seat] + hands[seat + 2]].max(axis=1) for seat in (0, 1)]
        return pl.DataFrame(
            {
                "longer_fit": np.maximum(*fits),
                "shorter_fit": np.minimum(*fits),
                "longest_suit": np.max([LENGTHS.max(axis=1)[hand] for hand in hands], axis=0),
                "freakness": sum(FREAKNESS[hand] for hand in hands),
                "p": classes.sizes,
                "member_deals": spades * hearts * diamonds * clubs,
            }
        ).with_columns(deals=pl.col("member_deals") * pl.col("p"))

    def _classes_by(self, column: str) -> pl.DataFrame:
        return (
            self._classes.group_by(column)
            .agg(pl.col("deals").sum(), dealprints=pl.len())
            .with_columns(probability=share("deals", self.deck.deals))
        )
