"""The parts of the page that answer a reader's own question, and the picture that explains a dealprint."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from math import comb

import polars as pl

from dealprints.cards.deals import Deal
from dealprints.cards.holdings import Suit
from dealprints.cards.lookup import show
from dealprints.plumbing.text import percent
from dealprints.reports.jinja import render
from dealprints.reports.sections import Figure, Section, Tables, systems_in, with_symbols

_EXAMPLE = Deal.parse("N:AQ4.K9.QJ63.T852 K973.J52..AQJ764 T8.AT7.AK9854.K3 J652.Q8643.T72.9")
_DEFENCES = comb(26, 13)


def suit_combinations(table: pl.DataFrame, _: int) -> Section:
    holdings = table.select("north_holding", "south_holding").n_unique()
    return Section(
        "suit_combinations",
        "Suit combinations",
        [
            f"Type the two holdings: all {holdings:,} are here, with the cards named down to the eight. You "
            "have all the entries that you need, and the defenders make no mistakes.",
            Figure(render("combinations.html", catalogue=_packed(_catalogue(table)), defences=_DEFENCES)),
            "If second hand beats the card that you meant to play, cover it as cheaply as you can, unless "
            "told to duck. Skip a step whose card has gone, and when the steps run out, play from the top. A "
            "case takes the place of the rest of its line.",
        ],
    )


def _catalogue(table: pl.DataFrame) -> dict[str, object]:
    """Each holding lists its answers, which many holdings share."""
    ways = pl.col("numerator") * (_DEFENCES // pl.col("denominator"))
    rows = table.filter(pl.col("numerator") > 0).with_columns(
        ways=ways,
        place=pl.col("line").rank("dense") - 1,
        holding=pl.format("{} {}", "north_holding", "south_holding"),
    )
    answers = rows.select("ways", "place").unique(maintain_order=True).with_row_index("answer")
    numbered = rows.join(answers, on=["ways", "place"], maintain_order="left")
    return {
        "lines": rows["line"].unique().sort().to_list(),
        "answers": answers.drop("answer").rows(),
        "holdings": dict(numbered.group_by("holding", maintain_order=True).agg("answer").rows()),
    }


def auctions(table: pl.DataFrame, _: int) -> Section:
    columns = ("parent", "auction", "meaning", "share", "probability")
    trees = {
        system: [
            (parent or "", auction, with_symbols(meaning), percent(share), percent(chance))
            for parent, auction, meaning, share, chance in table.filter(system=system)[columns].rows()
        ]
        for system in systems_in(table)
    }
    return Section(
        "auctions",
        "Auctions",
        [
            "Choose a call to see what partner bids next, and exactly how often. South deals, nobody is "
            "vulnerable, and the opponents pass whatever they hold.",
            Figure(render("auctions.html", systems=trees, trees=_packed(trees))),
        ],
    )


def _packed(data: object) -> str:
    """As JSON, in gzip and base64."""
    return b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)).decode()


def points_between(tables: Tables) -> Figure:
    """The chance of a range of points, for one hand and, if that table is built, for a side."""
    choices = (("hand_hcp", "hands", "one hand"), ("partnership_hcp", "deals", "a side"))
    counts = {
        label: {hcp: str(int(count)) for hcp, count in tables[name].sort("hcp").select("hcp", unit).rows()}
        for name, unit, label in choices
        if name in tables
    }
    return Figure(render("points.html", counts=counts, data=json.dumps(counts)))


def dealprints(rows: Mapping[str, int], ranks: int) -> Section:
    found = show(_EXAMPLE)
    hands = {
        seat: [
            (suit.symbol, cards)
            for suit, cards in zip(Suit, str(getattr(_EXAMPLE, seat)).split("."), strict=True)
        ]
        for seat in _EXAMPLE.dealprint._fields
    }
    blocks: list[str | Figure] = [
        "Count each hand's spades, hearts, diamonds and clubs, and write the four shapes down in the order "
        "West, North, East, South. That is the deal's dealprint: how the suits lie, whatever the cards.",
        Figure(render("deal.html", hands=hands, shapes=found.dealprint.split("-"))),
        "Lengths of 10 to 13 are written A to D. South and the clubs are forced, so the dealprint's matrix "
        f"leaves them out: `{found.matrix}`.",
        "Turning the table or renaming the suits changes nothing about the odds. Specific dealprints that "
        "differ in no other way make one generic dealprint, and P is how many they are. Its label is the "
        f"greatest of them, which starts with the dominant hand, longest suit first: `{found.generic}`.",
    ]
    if "generic_dealprints" in rows:
        blocks.append(
            f"With {ranks} cards to a suit there are {rows['specific_dealprints']:,} specific dealprints, "
            f"and {rows['generic_dealprints']:,} generic ones."
        )
    return Section("dealprints", "What a dealprint is", blocks)


def dealprint_lookup() -> Section:
    return Section("lookup", "Look one up", [Figure(render("lookup.html", deal=_EXAMPLE))])
