"""The tables of relays: their capacity, and schemes with their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dealprints.plumbing.files import config_files
from dealprints.tables.columns import AUCTION, DEALS, FILTER, PROBABILITY
from dealprints.tables.declaration import Check, Column, Inputs, Table

if TYPE_CHECKING:
    import polars as pl

_CEILING = Column("ceiling", "text", "The highest bid that may describe a hand.")
_CAPACITY = Column(
    "capacity", "int64", "The most shapes that relays from there can tell apart by the ceiling."
)
_COVERAGE = Column(
    "coverage", "float64", "The share of hands that have the likeliest shape for their auction.", kind="share"
)
_SCHEME = Column(
    "scheme",
    "text",
    "The name of a file in configs/relays, or a method and its room, such as 'golden: 2C to 3H'.",
)


def _columns(table: Table, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {column.name: [row[column.name] for row in rows] for column in table.columns}


def _capacity(_: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.table_rows import capacity_rows

    return _columns(RELAY_CAPACITY, capacity_rows())


def _schemes(inputs: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.table_rows import auction_rows

    return _columns(RELAY_SCHEMES, auction_rows(inputs.files))


def _scores(inputs: Inputs) -> dict[str, list[Any]]:
    from dealprints.relays.table_rows import score_rows

    return _columns(RELAY_SCORES, score_rows(inputs.files))


def _scheme_files() -> list[Path]:
    from dealprints.queries.load import load_filter
    from dealprints.relays.scheme_file import read_scheme

    paths = list(config_files("relays", ".toml").values())
    for scheme in map(read_scheme, paths):
        load_filter(scheme.hands.filter, system=scheme.hands.system)  # which reads the files that it needs
    return paths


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
        _CAPACITY,
        _COVERAGE,
    ),
    _capacity,
    key=("ceiling", "bid"),
    full_deck_only=True,
)

RELAY_SCHEMES = Table(
    "relay_schemes",
    "Each complete auction of each scheme in relay_scores, given the scheme's filter: North's ask, then "
    "South and North in turn. A deal has it when South's shape is in `shapes` and North's in `north_shapes`. "
    "A last 3S, 4C or 4D past the ceiling sets trumps.",
    (
        _SCHEME,
        _METHOD,
        AUCTION,
        Column("shapes", "text", "South's possible shapes, likeliest first, with spaces between."),
        Column("north_shapes", "text", "The same for North; null if North only relays.", nullable=True),
        Column("shows", "text", "What South's last bid shows, in the scheme's words."),
        DEALS,
        PROBABILITY,
    ),
    _schemes,
    key=("scheme", "auction"),
    checks=(Check("each planned scheme's probabilities sum to 1", _plans_are_complete),),
    files=_scheme_files,
    full_deck_only=True,
)

RELAY_SCORES = Table(
    "relay_scores",
    "The scores of the schemes in configs/relays, and of all six methods in each of a few rooms. "
    "A null filter passes all deals.",
    (
        _SCHEME,
        _METHOD,
        Column(
            "room",
            "text",
            "The ask, ceiling and filter in words. Planned schemes with the same room compare fairly.",
        ),
        Column("description", "text", "What the scheme or its method is."),
        Column("ask", "text", "North's first bid."),
        _CEILING,
        replace(FILTER, nullable=True),
        Column("max_length", "int32", "In the scheme's ranges, a longer suit counts as this long."),
        Column("dialogue", "bool", "Whether North describes too; otherwise North only relays."),
        _CAPACITY,
        Column("auctions", "int32", "How many complete auctions it has."),
        _COVERAGE,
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
            kind="share",
        ),
        Column("left_out", "int32", "How many of South's possible shapes can end up with no auction."),
    ),
    _scores,
    key=("scheme",),
    checks=(Check("best-dialogue finds the fit at least as often as dialogue", _best_dialogue_is_best),),
    files=_scheme_files,
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (RELAY_CAPACITY, RELAY_SCHEMES, RELAY_SCORES)
