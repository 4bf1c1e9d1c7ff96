"""The tables against the figures in `data/published`."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial

import polars as pl

from dealprints.plumbing.files import shipped
from dealprints.verification.claims import Claim, equal, same_rows
from dealprints.verification.deck import Deck

_PUBLISHED_THRESHOLD = Fraction(1, 1000)
_TEXT_COLUMNS = ("dealprint", "pattern", "filter", "printed_percent", "printed_probability", "probability")

_as_published = partial(same_rows, method="published")


def figures(name: str) -> pl.DataFrame:
    """Counts as exact integers; anything rounded stays text, which keeps its number of places."""
    with open(shipped("data", "published", f"{name}.tsv"), encoding="utf-8", newline="") as file:
        table = pl.DataFrame(list(csv.DictReader(file, delimiter="\t")))
    return table.with_columns(pl.exclude(_TEXT_COLUMNS).cast(pl.Int128))


def deck_size(column: str, rows: int, deck: Deck) -> Claim:
    expected = figures("deck-sizes").row(deck.ranks - 1, named=True)[column]
    return replace(equal("the number of rows is as published", rows, expected), method="published")


def specific_rows(samples: pl.DataFrame) -> Claim:
    expected = figures("specific-rows")
    return _as_published(f"the {expected.height} published rows are there", samples, expected, ["id"])


def longest_suit(table: pl.DataFrame) -> Iterator[Claim]:
    yield from _counts_and_shares(table, figures("longest-suit"), "longest_suit")


def most_common(table: pl.DataFrame, threshold: Fraction, deck: Deck) -> Iterator[Claim]:
    """A table with another threshold than the published one is compared as far as both go."""
    common = pl.col("deals").cast(pl.Float64) > float(max(threshold, _PUBLISHED_THRESHOLD) * deck.deals)
    expected = figures("most-common-generic").filter(common)
    if expected.height:
        yield from _counts_and_shares(table.filter(common), expected, "dealprint")


def patterns(table: pl.DataFrame) -> Iterator[Claim]:
    expected = figures("relay-patterns")
    head = table.head(expected.height)
    # The last published row ties with the next, so either may stand in its place.
    text = "the head of the table is as published"
    yield _as_published(
        text, head, expected.select("cumulative_variants"), ["cumulative_variants"], in_order=True
    )
    rows = table.filter(pl.col("pattern").is_in(expected["pattern"].to_list()))
    yield from _counts_and_shares(rows, expected.drop("cumulative_variants"), "pattern")


def filter_odds(table: pl.DataFrame) -> Iterator[Claim]:
    """Only where a row has the very text of a published filter."""
    published = {_bare(text): deals for text, deals in figures("odds").select("filter", "deals").rows()}
    known = table.drop_nulls("deals").with_columns(pl.col("filter").map_elements(_bare, pl.String))
    known = known.filter(pl.col("filter").is_in(list(published)))
    if known.height:
        expected = known.select(
            "name", deals=pl.col("filter").replace_strict(published, return_dtype=pl.Int128)
        )
        yield _as_published(f"the {known.height} published counts agree", known, expected, ["name"])


def _bare(text: str) -> str:
    return re.sub(r"#.*|\s", "", text)


def _counts_and_shares(table: pl.DataFrame, expected: pl.DataFrame, key: str) -> Iterator[Claim]:
    (printed,) = (column for column in expected.columns if column.startswith("printed_"))
    yield _as_published("the published counts agree", table, expected.drop(printed), [key])
    scale = 100 if printed == "printed_percent" else 1
    shares = dict(table.select(key, "probability").rows())
    problems = (
        f"for {key} {name}, {shares.get(name)} does not print as {text}"
        for name, text in expected.select(key, printed).rows()
        if not _prints_as(shares.get(name), scale, Decimal(text))
    )
    yield Claim(
        "the published probabilities agree to one unit in the last place", next(problems, None), "published"
    )


def _prints_as(probability: float | None, scale: int, printed: Decimal) -> bool:
    unit = 10.0 ** int(printed.as_tuple().exponent)
    return probability is not None and abs(probability * scale - float(printed)) <= unit
