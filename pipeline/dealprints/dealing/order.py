"""Batches of boards: drawn as the filter sees the table, then seated, bid and solved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from dealprints.bidding.system import System
from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import Filter, Grouping
from dealprints.dealing.cycle import Cycle, DrawOptions
from dealprints.dealing.mix import Mix
from dealprints.dealing.seating import Seating, rotations
from dealprints.dealing.topics import Topic
from dealprints.formats.bulk import Boards
from dealprints.plumbing.errors import DealprintsError, warn
from dealprints.plumbing.files import usable_cores
from dealprints.queries.board_cycle import board_cycle

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

_SOLVED_AT_ONCE = 8  # boards, on each core


@dataclass(frozen=True)
class Order:
    """All that a set of boards follows from, checked."""

    options: DrawOptions
    seating: Seating
    draw: Callable[[], Iterator[Boards]]  # as the filter sees the table

    def batches(self, bidder: System | None = None, solve: bool = False) -> Iterator[Boards]:
        for seen in self.draw():
            boards = self.seating.seated(seen)
            if bidder:
                boards = boards.with_extras(*_auctions(bidder, seen, boards.dealers))
            yield from _solved(boards) if solve else [boards]


def place_order(
    filter: Filter,
    topics: Sequence[Topic],
    levels: Sequence[Grouping],
    dealer: Seat | SeatName | None,
    vul: Vulnerability | VulnerabilityName | None,
    rotate: bool,
    options: DrawOptions,
) -> Order:
    """Where no option fixes the dealer or the vulnerability, the script does, or else all the topics."""
    own_dealer = _scripted(filter, topics, "dealer") if dealer is None else None
    own_side = _scripted(filter, topics, "vulnerable") if vul is None else None
    if own_dealer is not None and not rotate:  # which takes a script's dealer round the table
        dealer = own_dealer
    seatings = [Seating(board_cycle(dealer, vul if own_side is None else own_side))]
    if rotate:
        conditions = [topic.condition for topic in topics]
        seatings = rotations(seatings[0], conditions, own_dealer, turns_side=own_side is not None)

    def order(seating: Seating) -> Order:
        if levels or topics[0].name is not None:
            return Order(options, seating, Mix(topics, levels, seating.as_seen(), options).batches)
        cycle = Cycle(topics[0].statements, seating.as_seen())
        return Order(options, seating, partial(cycle.batches, options))

    for seating in seatings[:-1]:
        with suppress(DealprintsError):  # a hand too strong to pass may be possible with another dealer
            return order(seating)
    return order(seatings[-1])


def _scripted(filter: Filter, topics: Sequence[Topic], setting: Literal["dealer", "vulnerable"]) -> Any:
    """What the filter's script sets or, failing that, every topic's."""
    if (own := getattr(filter, setting)) is not None:
        return own
    if len(settings := {getattr(topic.filter, setting) for topic in topics}) == 1:
        return settings.pop()
    what, flag = ("dealer", "--dealer") if setting == "dealer" else ("vulnerability", "--vul")
    warn(f"the topics do not all set the same {what}, so it follows the usual cycle; {flag} fixes one")
    return None


def _auctions(system: System, seen: Boards, dealers: NDArray[np.int8]) -> list[pl.Series]:
    """The filter's pair bids by its own system wherever it sits. `dealers` are those at the real table."""
    from dealprints.bidding.bidder import bid_deals

    auctions = bid_deals(system, seen.holdings, seen.dealers, seen.vulnerabilities)
    return replace(auctions, dealers=dealers).columns()


def _solved(boards: Boards) -> Iterator[Boards]:
    """A few at a time, so that they are printed as they come. Ctrl-C first gives those that are done."""
    from dealprints.double_dummy.columns import tables_frame
    from dealprints.double_dummy.solver import Interrupted, tables

    def with_results(some: Boards, tricks: NDArray[np.int8]) -> Boards:
        return some.with_extras(*tables_frame(tricks, some.dealers, some.vulnerabilities))

    size = _SOLVED_AT_ONCE * usable_cores()
    for some in (boards[start : start + size] for start in range(0, len(boards), size)):
        try:
            yield with_results(some, tables(some.holdings))
        except Interrupted as stop:
            if len(stop.solved):
                yield with_results(some[: len(stop.solved)], stop.solved)
            raise
