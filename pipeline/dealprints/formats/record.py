"""The record that every reader gives and every writer takes: one deal at one table."""

from dataclasses import dataclass

import polars as pl

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import printable

PLAYERS = ("north", "east", "south", "west")

# Null stands wherever the file does not say.
RECORD_SCHEMA = pl.Schema(
    {
        "file": pl.String(),
        "line": pl.Int64(),  # where the deal starts, from 1
        "board": pl.Int64(),
        "deal": pl.String(),  # PBN from North, ranks descending
        "dealer": pl.String(),  # N, E, S or W
        "vulnerable": pl.String(),  # None, NS, EW or All
        "event": pl.String(),
        "date": pl.String(),  # ISO text, which may stop at the year or the month
        "north": pl.String(),
        "east": pl.String(),
        "south": pl.String(),
        "west": pl.String(),
        "auction": pl.List(pl.String()),  # from the dealer on: 1C to 7NT, Pass, X, XX
        "contract": pl.String(),  # 3NT, 4SX, 6CXX or Pass
        "declarer": pl.String(),
        "lead": pl.String(),  # such as HK
        "tricks": pl.Int32(),  # declarer's
        "dealprint": pl.String(),
        "generic": pl.String(),
        "site": pl.String(),
        "room": pl.String(),  # Open, Closed, or the file's own word
        "scoring": pl.String(),
        "play": pl.List(pl.String()),  # in the order played
        # One item for each call: null, its explanation, or the empty string for an alert with no words.
        "alerts": pl.List(pl.String()),
        "notes": pl.String(),  # commentary and chat, a line each
        "home_team": pl.String(),
        "visit_team": pl.String(),
        "round": pl.String(),
        "doubts": pl.String(),  # what the reading warned of, with semicolons between
        "topic": pl.String(),  # of a dealt board
        "south_seat": pl.String(),  # the seat that holds what a filter or lesson calls South
        "raw": pl.String(),  # the record's own text
    }
)


class NotADealFile(InputError):
    """The content is of no format that we read."""


class NoRecords(NotADealFile):
    """The file is what a writer leaves when it is given no records."""


class DealsNotRead(InputError):
    """The file seems to hold deals, and gives none."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A skipped record or a warning. `cause` is for people, and `kind` a fixed label such as `bad-rank`.

    The kind of a warning starts with `bad-` if a field was left empty.
    """

    file: str
    line: int
    cause: str
    kind: str

    def __str__(self) -> str:
        return f"{printable(self.file)}:{self.line}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Batch:
    """Records in `RECORD_SCHEMA`, with the records skipped and the warnings on the way."""

    records: pl.DataFrame
    skipped: list[Problem]
    warnings: list[Problem]
