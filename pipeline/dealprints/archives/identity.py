"""What a record is known by: its fields, never its text.

Archives keep digests, so what goes into one is part of the archive's format.
"""

import os
from hashlib import sha256

import polars as pl

from dealprints.formats.record import PLAYERS

CONTENT = (
    *("deal", "board", "dealer", "vulnerable", "event", "date", "site", "room", "scoring", *PLAYERS),
    *("auction", "contract", "declarer", "lead", "tricks", "play"),
    *("alerts", "notes", "home_team", "visit_team", "round", "topic"),
)
TABLE_COLUMNS = ("deal", *PLAYERS, "auction", "contract", "declarer")
# Collections date a match by its own day, or by the first or last day of the tournament.
MOST_DAYS_APART = 14


def digests(records: pl.DataFrame) -> pl.Series:
    """Half of the SHA-256 of the fields, with a NUL between each two."""
    fields = records.select(CONTENT).with_columns(
        pl.col("auction", "play").list.join(" "),
        pl.col("alerts").list.eval(pl.element().fill_null("\x1e")).list.join("\x1f"),
    )
    joined = pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator="\0")
    contents = fields.select(joined.cast(pl.Binary)).to_series().to_list()
    return pl.Series("digest", [sha256(content).hexdigest()[:32] for content in contents], pl.String)


def origin_of(name: str) -> str:
    """The same for a file by whatever path it is named."""
    path = os.path.normcase(os.path.realpath(name.replace("\0", "")))
    return sha256(path.encode(errors="replace")).hexdigest()[:16]


def wording(column: str) -> pl.Expr:
    """A hash of free text that ignores letter case, blanks and punctuation. It lasts for this run only."""
    words = pl.col(column).str.to_lowercase().str.replace_all(r"\W+", "")
    return pl.when(words != "").then(words.hash()).alias(column)


def table() -> pl.Expr:
    """A hash of the deal, four different players and their bidding, or null: what a table is known by.

    Two records with one `table` are one result unless their leads, tricks or `day`s say otherwise.
    """
    players = [wording(name) for name in PLAYERS]
    named = pl.all_horizontal(one != other for at, one in enumerate(players) for other in players[:at])
    bidding = pl.col("auction").list.join(" "), "contract", "declarer"
    known = named & pl.col("contract").is_not_null()
    return pl.when(known).then(pl.struct("deal", *players, *bidding).hash()).alias("table")


def day() -> pl.Expr:
    """A whole date as a number of days."""
    return pl.col("date").str.to_date("%Y-%m-%d", strict=False).to_physical().alias("day")
