"""The sections on whole deals."""

from fractions import Fraction

import polars as pl

from dealprints.cards.counts import total_deals
from dealprints.plumbing.text import counted, one_in, percent
from dealprints.reports.charts import Series, bar_chart, column_chart, svg_chart
from dealprints.reports.sections import (
    Field,
    Figure,
    Listing,
    Section,
    chances,
    counts,
    exact_counts,
    percentages,
)

LONGEST_SUIT_PLOT = "longest_suit.svg"

_MOST_CHARTED, _MOST_LISTED = 12, 100


def longest_suit(table: pl.DataFrame, ranks: int) -> Section:
    usual = table.row(table["deals"].arg_max() or 0, named=True)
    return Section(
        "longest_suit",
        "Longest suit",
        [
            "Take the longest suit in any of the four hands of a deal. Most often it has "
            f"{counted(usual['longest_suit'], 'card')}: in {percent(usual['probability'])} of deals. "
            "The chance that someone holds a whole suit is "
            f"{one_in(Fraction(int(table['deals'][-1]), total_deals(ranks)))}.",
            Figure(
                bar_chart("Share of deals, by the longest suit", _lengths(table), _shares(table)),
                LONGEST_SUIT_PLOT,
            ),
            Listing(
                "Exact counts",
                [
                    counts("Longest suit", table["longest_suit"]),
                    *_sizes(table),
                    Field("Probability", [f"{100 * share:.4f}%" for share in table["probability"]]),
                    chances(table["deals"], total_deals(ranks))[1],
                ],
            ),
        ],
    )


def longest_suit_plot(table: pl.DataFrame, ranks: int) -> str:
    subtitle = f"Share of all {total_deals(ranks):,} deals, counted exactly"
    return svg_chart("The longest suit in a deal", subtitle, _lengths(table), table["probability"].to_list())


def multiplicities(table: pl.DataFrame, ranks: int) -> Section:
    specific = (table["p"].cast(pl.Int64) * table["dealprints"]).alias("specific")
    return Section(
        "multiplicities",
        "Multiplicities",
        [
            "Turning the table (4 ways) and reordering the suits (24 ways) gives 96 versions of a dealprint. "
            "When it is symmetrical some of them are the same, and its class is smaller. P is the size of "
            f"the class. The {table['dealprints'].sum():,} classes hold {specific.sum():,} specific "
            "dealprints.",
            Figure(bar_chart("Share of deals, by P", [f"P = {p}" for p in table["p"]], _shares(table))),
            _tally(counts("P", table["p"]), table, ranks),
        ],
    )


def most_common(table: pl.DataFrame, ranks: int) -> Section:
    title = "Most common dealprints"
    if table.is_empty():
        return Section("most_common", title, ["No generic dealprint is as common as the build asked for."])
    charted, listed = table.head(_MOST_CHARTED), table.head(_MOST_LISTED)
    together = Fraction(int(listed["deals"].sum()), total_deals(ranks))
    return Section(
        "most_common",
        title,
        [
            f"No generic dealprint turns up more often than `{table['dealprint'][0]}`, which is "
            f"{one_in(table['probability'][0])} deals. The {listed.height} listed here make up "
            f"{percent(together)} of all deals.",
            Figure(
                bar_chart(
                    "Share of deals, for the commonest", charted["dealprint"].to_list(), _shares(charted)
                )
            ),
            Listing(
                "Exact counts",
                [
                    Field("Generic dealprint", listed["dealprint"].to_list(), "code"),
                    counts("P", listed["p"]),
                    exact_counts("Deals", listed["deals"]),
                    *chances(listed["deals"], total_deals(ranks)),
                ],
                folded=True,
            ),
        ],
    )


def fits(table: pl.DataFrame, ranks: int) -> Section:
    total = total_deals(ranks)
    one_side = table.group_by("ns_fit").agg(pl.sum("deals")).sort("ns_fit")
    shares = [int(deals) / total for deals in one_side["deals"]]
    lengths = one_side["ns_fit"].to_list()
    both = {(ns, ew): share for ns, ew, share in table.select("ns_fit", "ew_fit", "probability").iter_rows()}
    text = "A side's fit is its longest suit in the two hands together."
    if eight := sum(int(deals) for fit, deals in one_side.iter_rows() if fit >= 8):
        text += f" A side has eight cards or more in some suit in {percent(Fraction(eight, total))} of deals."
    return Section(
        "fits",
        "Fits",
        [
            text + " The longer one side's fit is, the longer the other's tends to be.",
            Figure(
                bar_chart(
                    "Share of deals, by one side's fit",
                    [counted(each, "card") for each in lengths],
                    Series("", shares),
                )
            ),
            Listing(
                "Both sides' fits together",
                [
                    counts("NS fit", lengths),
                    *(percentages(f"EW {ew}", [both.get((ns, ew)) for ns in lengths]) for ew in lengths),
                ],
                folded=True,
            ),
        ],
    )


def freakness(table: pl.DataFrame, ranks: int) -> Section:
    scores = sum(score * int(deals) for score, deals in table["freakness", "deals"].iter_rows())
    # The chart stops where fewer than 1 deal in 10,000 is wilder.
    seen = table.filter(pl.col("probability").reverse().cum_sum().reverse() >= 1e-4)
    return Section(
        "freakness",
        "Freakness",
        [
            "A hand scores 1 for each card over four or under three in a suit, and 2 more for any void, else "
            "1 for any singleton. A deal's freakness is the sum of its four hands. It averages "
            f"{scores / total_deals(ranks):.2f}, and can reach {table['freakness'][-1]}.",
            Figure(column_chart("Share of deals, by freakness", seen["freakness"].to_list(), _shares(seen))),
            _tally(counts("Freakness", table["freakness"]), table, ranks),
        ],
    )


def _tally(first: Field, table: pl.DataFrame, ranks: int) -> Listing:
    fields = [first, *_sizes(table), *chances(table["deals"], total_deals(ranks))]
    return Listing("Exact counts", fields, folded=True)


def _sizes(table: pl.DataFrame) -> list[Field]:
    return [exact_counts("Generic dealprints", table["dealprints"]), exact_counts("Deals", table["deals"])]


def _shares(table: pl.DataFrame) -> Series:
    return Series("", table["probability"].to_list())


def _lengths(table: pl.DataFrame) -> list[str]:
    return [counted(length, "card") for length in table["longest_suit"]]
