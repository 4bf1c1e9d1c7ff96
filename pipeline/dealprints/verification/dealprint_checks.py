"""The tables that a deck of any size has, all but the specific dealprints."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb

import numpy as np
import polars as pl

from dealprints.dataset.format_1 import ADDED_SINCE
from dealprints.verification import published
from dealprints.verification.claims import (
    Claim,
    Dataset,
    TableCheck,
    adds_up,
    all_of,
    each_row,
    equal,
    recomputed,
    same_rows,
    same_table,
    share,
)
from dealprints.verification.codes import (
    LENGTHS,
    SUITS,
    Array,
    big,
    characters,
    code_of,
    codes_of,
    transposed,
)
from dealprints.verification.deck import FULL_DECK, Deck
from dealprints.verification.storage import Damage


def shapes(deck: Deck) -> pl.DataFrame:
    choices = np.array([comb(deck.ranks, length) for length in range(deck.ranks + 1)])
    patterns = code_of(list(np.sort(LENGTHS[deck.shapes]).T[::-1].astype(np.uint16)))
    return pl.DataFrame(
        {
            "shape": _text_of(characters(deck.shapes)),
            "pattern": _text_of(characters(patterns)),
            **_lengths_of(deck.shapes),
            "hands": choices[LENGTHS[deck.shapes]].prod(axis=1),
        }
    ).with_columns(probability=share("hands", deck.hands))


def partnership_shapes(deck: Deck) -> pl.DataFrame:
    """Each suit is cut into North's, South's and the rest; East and West then halve the rest."""
    north, south = (deck.shapes[index] for index in np.indices((len(deck.shapes),) * 2).reshape(2, -1))
    possible = (LENGTHS[north] + LENGTHS[south] <= deck.ranks).all(axis=1)
    north, south = north[possible], south[possible]
    rest = (0x1111 * deck.ranks - north - south).astype(np.uint16)
    spades, hearts, diamonds, clubs = (
        big(deck.ways[suit]) for suit in transposed([north, south, rest, np.zeros_like(rest)])
    )
    halvings = pl.Series([comb(2 * deck.ranks, deck.ranks)], dtype=pl.Int128)
    return pl.DataFrame(
        {
            "north_shape": _text_of(characters(north)),
            "south_shape": _text_of(characters(south)),
            **_lengths_of(north, "north_"),
            **_lengths_of(south, "south_"),
            "deals": spades * hearts * diamonds * clubs * halvings,
        }
    ).with_columns(probability=share("deals", deck.deals))


def _fits(deck: Deck) -> pl.DataFrame:
    """From the classes: a quarter turn swaps the sides, so half of a class has its fits either way."""
    one, other, deals = deck.class_figures.select("longer_fit", "shorter_fit", "deals")
    return (
        pl.concat(
            pl.DataFrame({"ns_fit": ns, "ew_fit": ew, "deals": deals})
            for ns, ew in ((one, other), (other, one))
        )
        .group_by("ns_fit", "ew_fit")
        .agg(pl.col("deals").sum() // 2)
        .with_columns(probability=share("deals", deck.deals))
    )


def _classes_by(column: str) -> TableCheck:
    def tally(deck: Deck) -> pl.DataFrame:
        sums = deck.class_figures.group_by(column).agg(pl.sum("deals"), dealprints=pl.len())
        return sums.with_columns(probability=share("deals", deck.deals))

    return all_of(recomputed(tally, column), adds_up)


def _generic(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    deck = dataset.deck
    hands = codes_of(deck.classes.labels)
    expected = deck.class_figures.with_row_index("generic_id", 1).with_columns(
        dealprint=_text_of(*map(characters, hands)),
        suitwise_dealprint=_text_of(*map(characters, codes_of(deck.classes.suitwise_labels))),
        matrix=_text_of(*(characters(hand)[:, :3] for hand in hands[:3])),
        probability=share("deals", deck.deals),
        **{
            f"hand{seat + 1}_suit{suit + 1}": pl.Series(LENGTHS[hand, suit])
            for seat, hand in enumerate(hands)
            for suit in range(4)
        },
    )
    expected = _as_stored("generic_dealprints", expected, dataset)
    for text, columns in {
        "every class is there, in order, labelled by its greatest member": ["dealprint"],
        "each class's P is as recomputed": ["p"],
        "each class's deals, and a member's, are as recomputed": ["member_deals", "deals"],
    }.items():
        yield same_rows(text, table, expected.select("generic_id", *columns), ["generic_id"], in_order=True)
        expected = expected.drop(columns)
    yield same_rows("every other cell is as recomputed", table, expected, ["generic_id"], in_order=True)
    members = int(table["p"].cast(pl.Int128).sum())
    yield equal("the values of P sum to the count by matrices", members, deck.matrices)
    yield published.deck_size("generic", table.height, deck)


def _longest_suit(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    yield from _classes_by("longest_suit")(table, dataset)
    if dataset.deck.ranks == FULL_DECK:
        yield from published.longest_suit(table)


def _most_common(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    deck = dataset.deck
    try:
        threshold = Fraction(str(dataset.config["most_common_above"]))
    except (KeyError, ValueError):
        raise Damage("the manifest's config gives no number for most_common_above") from None
    classes = deck.class_figures.select("p", "deals", probability=share("deals", deck.deals))
    common = classes["deals"] > pl.Series([int(threshold * deck.deals)], dtype=pl.Int128)
    places = np.flatnonzero(common.to_numpy())
    labels = _text_of(*map(characters, codes_of(deck.classes.labels[places])))
    expected = classes.filter(common).with_columns(dealprint=labels, generic_id=places + 1)
    yield same_table(table, _as_stored("most_common", expected, dataset), ["dealprint"])
    yield each_row("the most common come first", table, _never_rises("deals"), ["dealprint"])
    if deck.ranks == FULL_DECK:
        yield from published.most_common(table, threshold, deck)


def _patterns(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    deck, key = dataset.deck, ["pattern"]
    expected = (
        shapes(deck)
        .group_by("pattern")
        .agg(pl.sum("hands"), variants=pl.len(), probability_per_variant=pl.first("probability"))
        .with_columns(probability=share("hands", deck.hands))
    )
    yield same_table(table.drop("cumulative_variants"), expected, key)
    yield each_row(
        "the likeliest per variant come first", table, _never_rises("probability_per_variant"), key
    )
    added_up = pl.col("cumulative_variants") == pl.col("variants").cum_sum()
    yield each_row("cumulative_variants adds up the variants", table, added_up, key)
    if deck.ranks == FULL_DECK:
        yield from published.patterns(table)


def _as_stored(name: str, expected: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    return expected.drop(ADDED_SINCE[name]) if dataset.format_version == 1 else expected


def _never_rises(column: str) -> pl.Expr:
    return (pl.col(column) <= pl.col(column).shift()).fill_null(True)


def _text_of(*words: Array) -> pl.Series:
    """Rows of ASCII characters, joined by dashes."""
    dash = np.full((len(words[0]), 1), ord("-"), np.uint8)
    joined = np.hstack([part for word in words for part in (dash, word)][1:])
    return pl.Series(joined.view(f"S{joined.shape[1]}")[:, 0]).cast(pl.String)


def _lengths_of(codes: Array, prefix: str = "") -> dict[str, Array]:
    return {prefix + suit: LENGTHS[codes, index] for index, suit in enumerate(SUITS)}


CHECKS: dict[str, TableCheck] = {
    "generic_dealprints": all_of(_generic, adds_up),
    "longest_suit": _longest_suit,
    "multiplicities": _classes_by("p"),
    "most_common": _most_common,
    "deal_freakness": _classes_by("freakness"),
    "shapes": all_of(recomputed(shapes, "shape"), adds_up),
    "patterns": all_of(_patterns, adds_up),
    "partnership_shapes": all_of(recomputed(partnership_shapes, "north_shape", "south_shape"), adds_up),
    "fits": all_of(recomputed(_fits, "ns_fit", "ew_fit"), adds_up),
}
