"""The public functions of relays."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dealprints.cards.calls import parse_bid
from dealprints.cards.shapes import Shape
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.relays import display
from dealprints.relays.auctions import Bidding, bid_all_deals, odds_of
from dealprints.relays.methods import MethodName, find_method
from dealprints.relays.odds import DEFAULT_SYSTEM, check_system, shape_odds
from dealprints.relays.rooms import DEFAULT_CEILING, Room, capacities
from dealprints.relays.scheme_file import read_scheme, write_scheme
from dealprints.relays.schemes import Scheme, first_few
from dealprints.relays.score import RelayScore, score

if TYPE_CHECKING:
    import polars as pl


class RelayPlan:
    """A scheme made by `relay_plan`. It prints as a tree; `relay_score` and `relay_bid` take it as it is."""

    def __init__(self, bidding: Bidding) -> None:
        self._bidding = bidding

    def to_frame(self) -> pl.DataFrame:
        """A row for each complete auction: `auction`, `shapes` (South's), `probability` and, in a dialogue,
        `north_shapes`."""
        return _frame(plan_rows(self))

    def save(self, path: PathLike) -> None:
        """Write the scheme as a TOML file."""
        if not isinstance(path, str | os.PathLike):  # a number would be taken for an open file
            raise InputError(f"the path must be text, not {type(path).__name__}")
        write_scheme(self._bidding.scheme, path)

    def __repr__(self) -> str:
        return display.tree(self._bidding)


def relay_capacity(*, ceiling: str = DEFAULT_CEILING) -> pl.DataFrame:
    """For each `bid` up to the ceiling, how many shapes it can stand for (`capacity`), and the share of all
    hands that so many likeliest shapes make up (`coverage`)."""
    return _frame(capacities(parse_bid(ceiling)))


def relay_plan(
    ask: str,
    *,
    ceiling: str = DEFAULT_CEILING,
    method: MethodName = "probability",
    hands: PathLike | None = None,
    system: PathLike = DEFAULT_SYSTEM,
    max_length: int | None = None,
) -> RelayPlan:
    """Make a scheme for South's answers to North's `ask`, such as `"2C"`.

    `hands` is a filter that weighs the shapes, and `system` makes any calls in it. Suits longer than
    `max_length` count as that long: by default 7 for binary and dialogue, and 13 for the other methods.
    """
    room = Room.parse(ask, ceiling)
    planner = find_method(method)
    odds = shape_odds(hands, check_system(system))
    return RelayPlan(bid_all_deals(planner.plan(room, odds, max_length), odds))


def relay_score(
    scheme: RelayPlan | PathLike, *, hands: PathLike | None = None, system: PathLike | None = None
) -> RelayScore:
    """Score a plan, a scheme file or a shipped scheme. `hands` and `system` replace the scheme's own.

    An illegal bid or two auctions for one hand is an error. Hands with no auction give a warning.
    """
    loaded = _load(scheme)
    if system is not None:
        loaded = replace(loaded, hands=loaded.hands._replace(system=check_system(system)))
    odds = odds_of(loaded) if hands is None else shape_odds(hands, loaded.hands.system)
    bidding = bid_all_deals(loaded, odds)
    for message in first_few(bidding.warnings()):
        warn(message)
    return score(bidding)


def relay_bid(scheme: RelayPlan | PathLike, south: str, north: str | None = None) -> pl.DataFrame:
    """The auction for South's shape, such as `"5431"`: a row for each call, with `seat`, `call` and `shows`.

    A dialogue needs North's shape too; without it the auction stops, with a warning, at North's turn.
    """
    return _frame(bid_rows(scheme, south, north))


def plan_rows(plan: RelayPlan) -> list[dict[str, Any]]:
    bidding = plan._bidding
    columns = ["auction", "shapes", "probability", *(["north_shapes"] if bidding.scheme.dialogue else [])]
    return [{column: row[column] for column in columns} for row in display.auction_rows(bidding)]


def bid_rows(scheme: RelayPlan | PathLike, south: str, north: str | None) -> list[dict[str, Any]]:
    shapes = Shape.parse(south), None if north is None else Shape.parse(north)
    loaded = _load(scheme)
    return display.bid_one_deal(bid_all_deals(loaded, odds_of(loaded)), *shapes)


def _load(scheme: RelayPlan | PathLike) -> Scheme:
    return scheme._bidding.scheme if isinstance(scheme, RelayPlan) else read_scheme(scheme)


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    import polars as pl

    shares = ("coverage", "probability")
    return pl.DataFrame(
        {name: [float(row[name]) if name in shares else row[name] for row in rows] for name in rows[0]}
    )
