"""The sections on what the cards are worth."""

import polars as pl

from dealprints.plumbing.text import listed
from dealprints.reports.charts import Series, bar_chart, column_chart, svg_chart
from dealprints.reports.sections import Block, Field, Figure, Listing, Section, counts

_FITS = (7, 8, 9)  # the style sheet has a colour for each
_POINTS = (18, 30)
_FEWEST_CHARTED = 30  # deals
_TOO_FEW = "This dataset has too few solved deals to say."
_GAME = "How many points does game need?"
_LAW = "Does the Law hold?"


def game(table: pl.DataFrame, _: int) -> Section:
    table = table.filter(pl.col("hcp").is_between(*_POINTS), pl.col("fit").is_in(_FITS)).sort("hcp", "fit")
    table = table.filter(
        pl.col("samples").min().over("hcp") >= _FEWEST_CHARTED, pl.len().over("hcp") == len(_FITS)
    )
    by_fit = {fit: table.filter(fit=fit) for fit in _FITS}
    needs = [
        f"{rows.filter(pl.col('game_rate') >= 0.5)['hcp'][0]} points with a fit of {fit} cards"
        for fit, rows in by_fit.items()
        if (rows["game_rate"] >= 0.5).any()
    ]
    if not needs:
        return Section("game", _GAME, [_TOO_FEW])
    series = (Series(f"{fit}-card fit", rows["game_rate"].to_list()) for fit, rows in by_fit.items())
    text = (
        f"Some game makes on half the deals or more from {listed(needs, 'and')}. These are estimates "
        "from deals solved double dummy, with the best strain and declarer, which bidders do not always find."
    )
    chart = column_chart(
        "How often a game makes, by the side's points", by_fit[_FITS[0]]["hcp"].to_list(), *series
    )
    fields = [
        *(counts(title, table[name]) for title, name in {"Points": "hcp", "Fit": "fit"}.items()),
        _estimates("Tricks in the suit", table, "suit_tricks"),
        _estimates("At notrump", table, "notrump_tricks"),
        _estimates("Game", table, "game_rate"),
        counts("Deals", table["samples"]),
    ]
    blocks: list[Block] = [text, Figure(chart), Listing("With 95% intervals", fields, folded=True)]
    return Section("game", _GAME, blocks)


def game_plot(table: pl.DataFrame) -> str:
    rows = table.filter(pl.col("hcp").is_between(*_POINTS), fit=8).sort("hcp")
    subtitle = "By a side's points, with an eight-card fit: an estimate"
    return svg_chart(
        "How often a game makes, double dummy",
        subtitle,
        *rows["hcp", "game_rate"].to_dict(as_series=False).values(),
    )


def law(table: pl.DataFrame, _: int) -> Section:
    exact = table.select(pl.col("law_rate").dot("samples") / pl.sum("samples")).item()
    table, deals = table.filter(pl.col("samples") >= _FEWEST_CHARTED).sort("trumps"), table["samples"].sum()
    if table.is_empty():
        return Section("law", _LAW, [_TOO_FEW])
    last = table.row(-1, named=True)
    text = (
        "The Law of Total Tricks says that the two sides' tricks, each in its best fit, add up to their "
        f"trumps. That is exactly so on about {exact:.0%} of {deals:,} deals, solved double dummy. "
        f"With {last['trumps']} trumps there are {last['mean_tricks']:.1f} tricks on average."
    )
    chart = bar_chart(
        "Mean total tricks, by total trumps",
        table["trumps"].to_list(),
        Series("The Law", table["trumps"].to_list()),
        Series("Double dummy", table["mean_tricks"].to_list()),
        number="{:.1f}".format,
    )
    fields = [
        counts("Trumps", table["trumps"]),
        _estimates("Tricks", table, "mean_tricks"),
        _estimates("The Law is exact", table, "law_rate"),
        counts("Deals", table["samples"]),
    ]
    return Section("law", _LAW, [text, Figure(chart), Listing("With 95% intervals", fields, folded=True)])


def card_values(table: pl.DataFrame, _: int) -> Section:
    suit, notrump = (table.drop_nulls().filter(played_in=each) for each in ("suit", "notrump"))
    fields = [
        Field("One more", suit["feature"].to_list(), "text"),
        _estimates("In the side's longest suit", suit, "tricks_added"),
        _estimates("At notrump", notrump, "tricks_added"),
    ]
    text = "What one more of each adds to a side's double-dummy tricks, with all else equal, by regression."
    note = "At notrump, a trump stands for a card of the longest suit."
    blocks: list[Block] = (
        [text, Listing("Tricks, with 95% intervals", fields, note=note)] if len(suit) else [_TOO_FEW]
    )
    return Section("card_values", "What a card is worth", blocks)


def _estimates(title: str, table: pl.DataFrame, name: str) -> Field:
    shown = ("{:.0%}" if name.endswith("_rate") else "{:.2f}").format
    rows = table[name, f"{name}_low", f"{name}_high"].iter_rows()
    return Field(title, [f"{shown(value)} ({shown(low)} to {shown(high)})" for value, low, high in rows])
