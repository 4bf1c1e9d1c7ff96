"""The sections on one hand."""

from fractions import Fraction
from itertools import accumulate

import polars as pl

from dealprints.cards.calls import CALLS
from dealprints.cards.counts import total_hands
from dealprints.plumbing.text import percent
from dealprints.reports.charts import Series, bar_chart, column_chart
from dealprints.reports.sections import (
    Field,
    Figure,
    Listing,
    Section,
    chances,
    counts,
    exact_counts,
    percentages,
    systems_in,
    with_symbols,
)

_MOST_CHARTED = 12
_MOST_SYSTEMS_CHARTED = 3  # the style sheet has a colour for each


def patterns(table: pl.DataFrame, ranks: int) -> Section:
    table = table.sort("hands", "pattern", descending=[True, False])
    charted = table.head(_MOST_CHARTED)
    return Section(
        "patterns",
        "Hand patterns",
        [
            f"A hand has one of {table['variants'].sum():,} shapes. With the lengths put in falling order, "
            f"they make {table.height} patterns. The commonest is `{table['pattern'][0]}`, which "
            f"{percent(table['probability'][0])} of hands have.",
            Figure(
                bar_chart(
                    "Share of hands, for the commonest patterns",
                    charted["pattern"].to_list(),
                    Series("", charted["probability"].to_list()),
                )
            ),
            Listing(
                "Every pattern",
                [
                    Field("Pattern", table["pattern"].to_list(), "code"),
                    counts("Shapes", table["variants"]),
                    exact_counts("Hands", table["hands"]),
                    *chances(table["hands"], total_hands(ranks)),
                    percentages("Each shape", table["probability_per_variant"]),
                ],
                folded=True,
            ),
        ],
    )


def points(table: pl.DataFrame, ranks: int) -> Section:
    table, total = table.sort("hcp"), total_hands(ranks)
    at_least = [Fraction(hands, total) for hands in accumulate(table["hands"].reverse())][::-1]
    usual = table.row(table["hands"].arg_max() or 0, named=True)
    seen = table.head(sum(share > 1e-5 for share in at_least))  # the rest would not show in a chart
    return Section(
        "points",
        "Points",
        [
            f"With ace 4, king 3, queen 2 and jack 1, a hand holds from 0 to {table['hcp'][-1]} high-card "
            f"points. The likeliest count is {usual['hcp']}, in {percent(usual['probability'])} of hands.",
            Figure(
                column_chart(
                    "Share of hands, by high-card points",
                    seen["hcp"].to_list(),
                    Series("", seen["probability"].to_list()),
                )
            ),
            Listing(
                "Exact counts",
                [
                    counts("Points", table["hcp"]),
                    exact_counts("Hands", table["hands"]),
                    *chances(table["hands"], total),
                    percentages("This or more", at_least),
                ],
                folded=True,
            ),
        ],
    )


def openings(table: pl.DataFrame, _: int) -> Section:
    share = {
        (system, call): value for system, call, value in table["system", "call", "probability"].iter_rows()
    }
    systems = systems_in(table)
    calls = [call for call in CALLS if any((system, call) in share for system in systems)]
    bids = [call for call in calls if call[0] in "12"]
    labels = list(map(with_symbols, bids))
    opened = (f"{percent(1 - share.get((system, 'Pass'), 0))} in `{system}`" for system in systems)
    series = [Series(system, [share.get((system, bid), 0) for bid in bids]) for system in systems]
    return Section(
        "openings",
        "Opening bids",
        [
            "What a hand would open, given the chance, by the rules of each bidding system. "
            f"The share of hands that open is {', '.join(opened)}.",
            Figure(
                bar_chart("Share of hands, by opening bid up to 2NT", labels, *series[:_MOST_SYSTEMS_CHARTED])
            ),
            Listing(
                "Every call",
                [
                    Field("Call", list(map(with_symbols, calls)), "text"),
                    *(
                        percentages(system, [share.get((system, call)) for call in calls])
                        for system in systems
                    ),
                ],
                folded=True,
            ),
        ],
    )
