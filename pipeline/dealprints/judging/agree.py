"""How often real players made the call that a system makes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from dealprints.archives.chunks import Chunk
from dealprints.archives.found import board_codes
from dealprints.archives.sources import Reading, Source
from dealprints.bidding.bidder import NONE, bid_deals
from dealprints.bidding.position import auction_text
from dealprints.bidding.system import System
from dealprints.bidding.system_file import warned_system
from dealprints.cards.calls import CALLS
from dealprints.judging.bid import with_boards
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike

_DIFFERENCES_TOLD = 3
_SCHEMA = {
    "auction": pl.String,
    "count": pl.Int64,
    "agreed": pl.Int64,
    "share": pl.Float64,
    "instead": pl.String,
}


def system_agree(system: PathLike, *sources: Source) -> pl.DataFrame:
    """A row for each position in the sources' auctions, commonest first.

    `auction` is the calls so far, and `count` how many players had to call there. Of them `agreed`, a
    `share`, made the system's call with their hand. `instead` gives the commonest differences:
    `1NT for 1C (12)` where twelve players bid 1NT and the system 1C.
    The sources are those of `find`.
    """
    return agreement(system, Reading(sources))


def agreement(system: PathLike, reading: Reading) -> pl.DataFrame:
    loaded = warned_system(system)
    positions: dict[bytes, Counter[tuple[int, int]]] = defaultdict(Counter)
    for chunk in reading.chunks("Bidding"):
        for position, made, ours in _turns(loaded, chunk):
            positions[position][made, ours] += 1
    if not positions:
        raise InputError(f"no record has both an auction and its dealer ({reading.summary()})")
    rows = [_row(position, calls) for position, calls in sorted(positions.items())]
    return pl.DataFrame(rows, _SCHEMA, orient="row").sort("count", descending=True, maintain_order=True)


def _turns(system: System, chunk: Chunk) -> Iterator[tuple[bytes, int, int]]:
    """Each position, with the player's call and the system's; all as places in CALLS."""
    records = chunk.records(["board", "dealer", "vulnerable", "auction"])
    usable = (records["dealer"].is_not_null() & (records["auction"].list.len() > 0)).fill_null(False)
    records = with_boards(records.filter(usable))
    auctions = [bytes(map(CALLS.index, calls)) for calls in records["auction"].to_list()]
    width = max(map(len, auctions), default=0)
    made = np.frombuffer(b"".join(calls.ljust(width, b"\xff") for calls in auctions), np.int8)
    holdings = chunk.holdings[usable.to_numpy()]
    ours = bid_deals(system, holdings, made=made.reshape(len(auctions), width), **board_codes(records))
    for calls, own in zip(auctions, ours.calls.tolist(), strict=True):
        yield from ((calls[:turn], calls[turn], call) for turn, call in enumerate(own) if call != NONE)


def _row(position: bytes, calls: Counter[tuple[int, int]]) -> tuple[str, int, int, float, str]:
    differences = [(pair, times) for pair, times in calls.most_common() if pair[0] != pair[1]]
    agreed = calls.total() - sum(times for _, times in differences)
    told = (
        f"{CALLS[made]} for {CALLS[ours]} ({times})"
        for (made, ours), times in differences[:_DIFFERENCES_TOLD]
    )
    text = auction_text(CALLS[call] for call in position)
    return text, calls.total(), agreed, agreed / calls.total(), ", ".join(told)
