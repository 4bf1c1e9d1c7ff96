"""The rows of the relay tables: the schemes in files, and every method in a few rooms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from dealprints.cards.calls import BIDS
from dealprints.relays import display
from dealprints.relays.auctions import Bidding, bid_all_deals, odds_of
from dealprints.relays.methods import METHODS
from dealprints.relays.odds import shape_odds
from dealprints.relays.rooms import DEFAULT_CEILING, Room, ask_capacity, capacities
from dealprints.relays.scheme_file import read_scheme
from dealprints.relays.schemes import Scheme
from dealprints.relays.score import score

# Each room's ask and filter; all have the default ceiling.
ROOMS = (("2H", None), ("2C", None), ("1C", None), ("2C", "s.hcp = 15:17; s.balanced;"))

Row = dict[str, Any]

_PLANNING = Lock()  # a build may make both tables at once, in threads


def capacity_rows() -> list[Row]:
    rows = [{"ceiling": name, **row} for ceiling, name in enumerate(BIDS) for row in capacities(ceiling)]
    return [{**row, "coverage": float(row["coverage"])} for row in rows]


def auction_rows(files: Sequence[Path]) -> list[Row]:
    return [
        {
            **labels,
            **row,
            "shapes": " ".join(row["shapes"]),
            "north_shapes": row["north_shapes"] and " ".join(row["north_shapes"]),
            "deals": _whole(row["deals"], bidding.scheme),
            "probability": float(row["probability"]),
        }
        for labels, bidding in _all_schemes(files)
        for row in display.auction_rows(bidding)
    ]


def _whole(deals: Fraction, scheme: Scheme) -> int:
    if deals.denominator > 1:
        cause = "an average board has no whole number of deals. Add `dealer = s; vul = none` or the like"
        raise scheme.hands_error(cause)
    return int(deals)


def score_rows(files: Sequence[Path]) -> list[Row]:
    return [{**_score_row(bidding), **labels} for labels, bidding in _all_schemes(files)]


def _score_row(bidding: Bidding) -> Row:
    scheme, room, scores = bidding.scheme, bidding.scheme.room, score(bidding)
    return {
        **vars(scores),
        **{name: float(getattr(scores, name)) for name in ("coverage", "mean_final_bid", "fit_known")},
        "left_out": len(scores.left_out),
        "room": _room_in_words(scheme),
        "description": scheme.description,
        "ask": BIDS[room.ask],
        "ceiling": BIDS[room.ceiling],
        "filter": scheme.hands.filter,
        "max_length": scheme.max_length,
        "dialogue": scheme.dialogue,
        "capacity": ask_capacity(room.ask, room.ceiling),
    }


def _room_in_words(scheme: Scheme) -> str:
    bids = f"{BIDS[scheme.room.ask]} to {BIDS[scheme.room.ceiling]}"
    return f"{bids} with {scheme.hands}" if scheme.hands.filter else bids


def _all_schemes(files: Sequence[Path]) -> Iterator[tuple[Row, Bidding]]:
    for scheme in map(read_scheme, files):
        yield {"scheme": scheme.name, "method": None}, bid_all_deals(scheme, odds_of(scheme))
    with _PLANNING:
        planned = _planned()
    for bidding in planned:
        method = bidding.scheme.name
        yield {"scheme": f"{method}: {_room_in_words(bidding.scheme)}", "method": method}, bidding


@lru_cache(maxsize=1)
def _planned() -> list[Bidding]:
    """Kept, since two tables are made from them."""
    rooms = [(Room.parse(ask, DEFAULT_CEILING), shape_odds(hands)) for ask, hands in ROOMS]
    return [bid_all_deals(method.plan(room, odds), odds) for room, odds in rooms for method in METHODS]
