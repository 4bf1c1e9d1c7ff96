"""The table of each bidding system's sequences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dealprints.cards.calls import BIDS, PASS
from dealprints.cards.counts import total_deals
from dealprints.tables.columns import AUCTION, CALL, DEALS, PROBABILITY, SYSTEM
from dealprints.tables.declaration import Check, Column, Inputs, Parts, Row, Table
from dealprints.tables.filter_tables import system_files

if TYPE_CHECKING:
    import polars as pl

# A part has some first calls of every system, since systems that extend one another share their counts.
_FIRST_CALLS = (BIDS[:2], BIDS[2:5], BIDS[5:], (PASS,))
_SIMULATED_DEALS = 20_000


def _make_part(inputs: Inputs, parts: range) -> Iterator[Row]:
    from dealprints.sequences.tree import MOST_DEPTH, each_branch, first_turn, grown

    above = inputs.settings["auctions_above"]
    for path in inputs.files:
        for first in grown(first_turn(path), None, 1, above):
            if any(first.call in _FIRST_CALLS[part] for part in parts):
                for branch in (first, *each_branch(grown(first.sequence, first.deals, MOST_DEPTH, above))):
                    auction = branch.sequence.text
                    figures = branch.deals, branch.probability, branch.share
                    yield path.stem, auction, _parent(auction), branch.call, branch.meaning, *figures


def _parent(auction: str) -> str | None:
    return "-".join(auction.split("-")[:-2]) or None


def _simulate(inputs: Inputs) -> Iterator[Row]:
    """By the bidder, which shares nothing with the counter."""
    import numpy as np

    from dealprints.bidding.bidder import bid_deals
    from dealprints.bidding.system_file import load_system
    from dealprints.cards.seats import Seat, Vulnerability
    from dealprints.tables.simulation import shuffled

    deals = shuffled(_SIMULATED_DEALS)
    boards = [np.full(len(deals), each, np.int8) for each in (Seat.SOUTH, Vulnerability.NONE)]
    # A sequence too rare to be followed is dealt so often with a chance under 1e-10.
    surely_followed = 2 * inputs.settings["auctions_above"] * len(deals) + 36
    for path in inputs.files:
        hits: Counter[str] = Counter()
        for calls in bid_deals(load_system(path, "silent"), deals, *boards).lists():
            hits.update("-".join(calls[: end + 1]).replace(PASS, "P") for end in range(0, len(calls), 2))
        for auction, some in hits.items():
            if not (parent := _parent(auction)) or hits[parent] > surely_followed:
                yield path.stem, auction, some, len(deals)


def _children_add_up(frame: pl.DataFrame, _: int) -> bool:
    deals: dict[tuple[str, str | None], int] = {(system, None): total_deals() for system in frame["system"]}
    sums: Counter[tuple[str, str | None]] = Counter()
    for system, auction, parent, some in frame.select("system", "auction", "parent", "deals").iter_rows():
        deals[system, auction] = int(some)
        sums[system, parent] += int(some)
    return all(deals.get(parent) == total for parent, total in sums.items())


AUCTIONS = Table(
    name="auctions",
    meaning="How often North and South bid each sequence, in each system of configs/systems. South deals, "
    "nobody is vulnerable, and the opponents always pass. A sequence above the setting `auctions_above` has "
    "a row for every next call. Add up only rows with one `parent`.",
    columns=(
        SYSTEM,
        AUCTION,
        Column(
            "parent", "text", "The auction up to partner's last call. Null for a first call.", nullable=True
        ),
        CALL,
        Column("meaning", "text", "What the system says that the last call shows, if it does."),
        DEALS,
        PROBABILITY,
        Column("share", "float64", "The row's share of its parent's deals, from 0 to 1.", kind="share"),
    ),
    make=None,
    parts=Parts(_make_part, count=len(_FIRST_CALLS)),
    key=("system", "auction"),
    checks=(Check("the calls after each auction add up to it", _children_add_up),),
    settings=("auctions_above",),
    files=system_files,
    simulate=_simulate,
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (AUCTIONS,)
