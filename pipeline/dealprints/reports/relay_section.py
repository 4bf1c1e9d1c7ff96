"""The section on relays."""

import polars as pl

from dealprints.cards.calls import BIDS
from dealprints.plumbing.text import percent
from dealprints.queries.describe import describe
from dealprints.queries.load import load_filter
from dealprints.reports.charts import Series, bar_chart
from dealprints.reports.sections import (
    Block,
    Field,
    Figure,
    Listing,
    Section,
    counts,
    percentages,
    with_symbols,
)

_USUAL_ASK, _USUAL_CEILING = "2C", "3H"
_LOWEST_LISTED = "1H"


def relays(capacity: pl.DataFrame, scores: pl.DataFrame) -> Section:
    planned = scores.filter(pl.col("method").is_not_null())
    rooms = planned.partition_by("room", maintain_order=True)
    usual = next((room for room in rooms if room["ask"][0] == _USUAL_ASK), rooms[0])
    blocks: list[Block] = [
        "In a relay the asker always makes the cheapest bid, and partner describes a shape. The description "
        "must end by a ceiling, so that trumps can still be set below game. A describing bid can stand for "
        "as many shapes as all the answers to the next relay together, which makes the capacities Fibonacci "
        "numbers.",
        "There is seldom room for all 560 shapes, so a scheme must choose how to spend it. Coverage is the "
        "chance that the likeliest shape for the final auction is the true one. Bits is the information "
        "passed about that shape. Steps is the mean distance from the ask to the last bid. Fit known is the "
        "chance that by the end one partner is sure whether the two hold eight cards in a major.",
        *_relay_against_dialogue(usual),
        _fit_by_room([room for room in rooms if room["filter"][0] is None]),
        _capacity(capacity),
        _methods(usual),
        *(
            _scores(f"The methods at equal room: {_name(room)}", room, "method", _hands(room))
            for room in rooms
        ),
    ]
    if not (files := scores.filter(pl.col("method").is_null())).is_empty():
        blocks.append(_scores("Real conventions, each in a room of its own", files, "scheme"))
    return Section("relays", "Relays", blocks)


def _name(room: pl.DataFrame) -> str:
    known = "" if room["filter"][0] is None else ", with partner's hand limited"
    return with_symbols(f"{room['ask'][0]} to {room['ceiling'][0]}{known}")


def _hands(room: pl.DataFrame) -> str:
    """What is known before the ask, in words."""
    return "" if room["filter"][0] is None else " ".join(describe(load_filter(room["filter"][0])))


def _capacity(table: pl.DataFrame) -> Listing:
    usual = table.filter(pl.col("bid").is_in(BIDS[BIDS.index(_LOWEST_LISTED) :]), ceiling=_USUAL_CEILING)
    return Listing(
        with_symbols(f"Capacity under a ceiling of {_USUAL_CEILING}"),
        [
            Field("Bid", list(map(with_symbols, usual["bid"])), "text"),
            counts("Shapes", usual["capacity"]),
            percentages("Coverage", usual["coverage"]),
        ],
        folded=True,
        note="Coverage is the share of all hands that have one of so many likeliest shapes.",
    )


def _relay_against_dialogue(room: pl.DataFrame) -> list[Block]:
    relay, dialogue = room.filter(dialogue=False), room.filter(dialogue=True)
    best = [
        {score: percent(max(kind[score])) for score in ("coverage", "fit_known")}
        for kind in (relay, dialogue)
    ]
    series = Series("coverage", room["coverage"].to_list()), Series("fit known", room["fit_known"].to_list())
    return [
        f"With the room {_name(room)}, the best relay settles the major-suit fit in "
        f"{best[0]['fit_known']} of deals, and the best dialogue, in which both partners describe, in "
        f"{best[1]['fit_known']}. For the exact shape, the best relay has a coverage of "
        f"{best[0]['coverage']}, and the best dialogue {best[1]['coverage']}.",
        Figure(bar_chart(f"The methods at equal room: {_name(room)}", room["method"].to_list(), *series)),
    ]


def _fit_by_room(rooms: list[pl.DataFrame]) -> Listing:
    return Listing(
        "Fit known, as the room grows",
        [
            Field("Method", rooms[0]["method"].to_list(), "code"),
            *(percentages(_name(room), room["fit_known"]) for room in rooms),
        ],
        note="Read along a relay's row until it matches a dialogue: the extra bids are the room that it "
        "wastes.",
    )


def _methods(room: pl.DataFrame) -> Listing:
    fields = [
        Field("Method", room["method"].to_list(), "code"),
        Field("Rule", room["description"].to_list(), "text"),
    ]
    return Listing("How each method spends the room", fields, folded=True)


def _scores(caption: str, table: pl.DataFrame, name: str, note: str = "") -> Listing:
    return Listing(
        caption,
        [
            Field(name.title(), table[name].to_list(), "code"),
            *([Field("Room", list(map(_name, table.iter_slices(1))), "text")] if name == "scheme" else []),
            counts("Auctions", table["auctions"]),
            percentages("Coverage", table["coverage"]),
            Field(
                "Bits", [f"{bits:.2f} of {most:.2f}" for bits, most in table["bits", "max_bits"].iter_rows()]
            ),
            Field("Steps", [f"{steps:.2f}" for steps in table["mean_final_bid"]]),
            percentages("Fit known", table["fit_known"]),
        ],
        folded=True,
        note=note,
    )
