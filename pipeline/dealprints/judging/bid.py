"""Deals of any source, with the auction that a system gives them."""

from dataclasses import replace
from functools import partial

import polars as pl

from dealprints.archives.found import board_codes
from dealprints.archives.outcomes import dealer_or_by_board, vulnerable_or_by_board
from dealprints.archives.search import RecordSearch, every_record
from dealprints.archives.sources import Reading, Source
from dealprints.bidding.bidder import bid_deals
from dealprints.bidding.system import System
from dealprints.bidding.system_file import warned_system
from dealprints.cards.arrays import Holdings
from dealprints.plumbing.files import PathLike

# What happened at the table, which would be misread beside another auction.
_OF_THE_TABLE = (
    *("north", "east", "south", "west", "home_team", "visit_team", "room"),
    *("lead", "play", "tricks", "notes", "doubts"),
)


def system_bid(
    system: PathLike, *sources: Source, opponents: PathLike | None = None, limit: int | None = None
) -> pl.DataFrame:
    """The records of the sources, with the system's `auction`, `alerts`, `contract` and `declarer`.

    All four hands play the system, unless East-West play `opponents`. The sources and `limit` are those of
    `find`. The players, their play and their result are left out. A record with no dealer or vulnerability
    takes that of its board's number, or of board 1.
    """
    return bidding_by(system, opponents).to_frame(Reading(sources), limit)


def bidding_by(system: PathLike, opponents: PathLike | None) -> RecordSearch:
    return replace(every_record(), rewrite=partial(_rebid, warned_system(system, opponents)))


def with_boards(records: pl.DataFrame) -> pl.DataFrame:
    """Every record with a dealer and a vulnerability: those of board 1 if it has no number either."""
    return records.with_columns(
        dealer_or_by_board().fill_null("N"), vulnerable_or_by_board().fill_null("None")
    )


def _rebid(system: System, records: pl.DataFrame, holdings: Holdings) -> pl.DataFrame:
    records = with_boards(records)
    auctions = bid_deals(system, holdings, **board_codes(records))
    gone = (pl.lit(None, kind).alias(name) for name, kind in records.schema.items() if name in _OF_THE_TABLE)
    return records.with_columns(*(column for column in auctions.columns() if column.name in records), *gone)
