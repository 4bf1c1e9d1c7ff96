"""The tables of relays: their capacity, and schemes with their scores."""

from collections.abc import Mapping, Sequence
from math import isclose
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.files import config_files
from dealprints.tables.declaration import Check, Column, Inputs, Table

if TYPE_CHECKING:
    import polars as pl

_CODE = ("relays", "counting", "filters")
_CEILING = Column("ceiling", "text", "The highest bid that may describe a hand.")
_SCHEME = Column(
    "scheme",
    "text",
    "The name of a file in configs/relays, or a method and its room, such as 'golden: 2C to 3H'.",
)


def _columns(table: Table, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {column.name: [row[column.name] for row in rows] for column in table.columns}


def _capacity(_: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.survey import capacity_rows

    return _columns(RELAY_CAPACITY, capacity_rows())


def _schemes(_: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.survey import auction_rows

    return _columns(RELAY_SCHEMES, auction_rows(_scheme_files()))


def _scores(_: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.survey import score_rows

    return _columns(RELAY_SCORES, score_rows(_scheme_files()))


def _scheme_files() -> list[Path]:
    return list(config_files("relays", ".toml").values())


def _sources() -> list[Path]:
    """A scheme's filter may call on a bidding system, or be the name of a filter file."""
    return [
        *_scheme_files(),
        *config_files("filters", "").values(),
        *config_files("systems", "").values(),
    ]


def _plans_are_complete(frame: "pl.DataFrame", _: int) -> bool:
    totals = frame.drop_nulls("method").select("scheme", "probability").group_by("scheme").sum()
    return all(isclose(total, 1) for total in totals["probability"])


def _best_dialogue_is_best(frame: "pl.DataFrame", _: int) -> bool:
    rooms = frame.drop_nulls("method").partition_by("room")
    scores = [dict(room.select("method", "fit_known").iter_rows()) for room in rooms]
    return all(score["best-dialogue"] >= score["dialogue"] for score in scores)


_METHOD = Column(
    "method",
    "text",
    "How it was planned: simple, probability, binary, golden, dialogue or best-dialogue. Null for a file.",
    nullable=True,
)

RELAY_CAPACITY = Table(
    "relay_capacity",
    "How many shapes a describing bid can stand for, for each ceiling and each bid up to it.",
    (
        _CEILING,
        Column("bid", "text", "The describing bid."),
        Column("capacity", "int64", "How many shapes further relays can tell apart by the ceiling."),
        Column("coverage", "float64", "The share of all hands that have one of so many likeliest shapes."),
    ),
    _capacity,
    key=("ceiling", "bid"),
    code=("relays",),
    full_deck_only=True,
)

RELAY_SCHEMES = Table(
    "relay_schemes",
    "Each complete auction of each scheme in relay_scores. A deal has that auction when South's shape is "
    "in `shapes` and North's in `north_shapes`.",
    (
        _SCHEME,
        _METHOD,
        Column(
            "auction",
            "text",
            "The bids, with spaces between: North's ask, then South and North in turn. A last 3S, 4C or 4D "
            "may lie past the ceiling, where it sets trumps.",
        ),
        Column("shapes", "text", "South's possible shapes, likeliest first, with spaces between."),
        Column("north_shapes", "text", "The same for North; null if North only relays.", nullable=True),
        Column("shows", "text", "What South's last bid shows, in the scheme's words."),
        Column("deals", "deals", "How many deals pass the scheme's filter and have this auction, exactly."),
        Column("probability", "float64", "Their share of the deals that pass the filter, from 0 to 1."),
    ),
    _schemes,
    key=("scheme", "auction"),
    checks=(Check("each planned scheme's probabilities sum to 1", _plans_are_complete),),
    code=_CODE,
    files=_sources,
    full_deck_only=True,
)

RELAY_SCORES = Table(
    "relay_scores",
    "The scores of the schemes in configs/relays, and of all six methods in each of a few rooms.",
    (
        _SCHEME,
        _METHOD,
        Column(
            "room",
            "text",
            "The ask, ceiling and filter in words. Planned schemes with the same room compare fairly.",
        ),
        Column("description", "text", "What the scheme or its method is, in a sentence."),
        Column("ask", "text", "North's first bid."),
        _CEILING,
        Column("filter", "text", "The filter that the deals pass; null for all deals.", nullable=True),
        Column("max_length", "int16", "In the scheme's ranges, a longer suit counts as this long."),
        Column("dialogue", "bool", "Whether North describes too; otherwise North only relays."),
        Column("capacity", "int64", "The most shapes that a relay can tell apart in this room."),
        Column("auctions", "int32", "How many complete auctions the scheme has."),
        Column(
            "coverage",
            "float64",
            "The chance that South's likeliest shape, given the auction, is the true one.",
        ),
        Column("bits", "float64", "The mutual information of the auction and South's shape, in bits."),
        Column("max_bits", "float64", "The entropy of South's shape, which `bits` cannot pass."),
        Column("both_bits", "float64", "The entropy of the auction: what it tells of the two shapes."),
        Column(
            "mean_final_bid",
            "float64",
            "The mean steps from the ask to the last bid, not counting one that sets trumps.",
        ),
        Column(
            "fit_known",
            "float64",
            "The chance that a partner is sure by the end whether they have eight cards in a major: the "
            "answer is the same for each shape of the other's that the auction, the filter and their own "
            "shape allow.",
        ),
        Column("left_out", "int32", "How many of South's possible shapes can end up with no auction."),
    ),
    _scores,
    key=("scheme",),
    checks=(Check("best-dialogue finds the fit at least as often as dialogue", _best_dialogue_is_best),),
    code=_CODE,
    files=_sources,
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (RELAY_CAPACITY, RELAY_SCHEMES, RELAY_SCORES)
