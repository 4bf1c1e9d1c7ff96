"""Fills the boards of the cycle with deals, each held to the filter with its own dealer and vulnerability.

Board n has deal n - 1 of its stream, whichever other boards are dealt.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dealprints.conditions.tree import ALWAYS, Statement, all_of
from dealprints.counting.arrays import Ints
from dealprints.dealing.conflicts import impossibility
from dealprints.formats.bulk import Boards
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.progress import duration, note
from dealprints.plumbing.text import counted
from dealprints.queries.board_cycle import Setting
from dealprints.sampling.proposal import Proposal, stage_end
from dealprints.sampling.rejection import DEALS_AT_ONCE, DealStream, Proposer
from dealprints.sampling.sampler import BATCH

CYCLE = 16  # boards. Those that need the solver are dealt so many at a time, to be written as they come.
_LONG_WAIT = 10  # seconds


class GaveUp(DealprintsError):
    """Too many tries in a row were rejected. The boards before that are good."""


@dataclass(frozen=True)
class DrawOptions:
    """Which boards are wanted, and what they are drawn with."""

    count: int
    first_board: int
    seed: int
    workers: int
    max_tries: int


class Cycle:
    """The boards that some deal can fill. Those on which the filter means the same share a proposal."""

    def __init__(
        self, statements: Sequence[Statement], boards: Sequence[Setting], proposer: Proposer | None = None
    ) -> None:
        """If no deal passes, an error names the cause."""
        proposer, condition = proposer or Proposer(), all_of(each.condition for each in statements)
        proposals = {board: proposer.propose(board.settle(condition)) for board in boards}
        self.proposals = {board: proposal for board, proposal in proposals.items() if proposal.branches}
        self.boards = list(self.proposals)
        if not self.boards:
            raise impossibility(statements, boards)

    def streams(self, key: str, wanted: int, workers: int, max_tries: int) -> dict[Setting, DealStream]:
        """Each board's stream under this key, sized for `wanted` deals in all."""
        proposals = list(self.proposals.values())
        note_the_wait(min(proposals, key=lambda each: each.rate), wanted, max_tries)
        streams = {
            proposal: DealStream(proposal, key, wanted, workers, max_tries, proposals.count(proposal) / CYCLE)
            for proposal in proposals
        }
        return {board: streams[proposal] for board, proposal in self.proposals.items()}

    def batches(self, options: DrawOptions) -> Iterator[Boards]:
        count, key = options.count, f"deal {options.seed}"
        by_board = list(self.streams(key, count, options.workers, options.max_tries).values())
        sources = np.array([by_board.index(stream) for stream in by_board])
        slow = any(proposal.slow != ALWAYS for proposal in self.proposals.values())
        step = CYCLE if slow else DEALS_AT_ONCE
        for start in range(0, count, step):
            places = np.arange(start, min(start + step, count))
            slots, numbers = numbered(self.boards, options.first_board, places)
            boards = filled(self.boards, slots, numbers, sources[slots], by_board.__getitem__)
            yield from (boards[first : first + BATCH] for first in range(0, len(boards), BATCH))
            if len(boards) < len(slots):
                raise gave_up(by_board[slots[len(boards)]], start + len(boards), count, options.max_tries)


def numbered(cycle: Sequence[Setting], first_board: int, places: Ints) -> tuple[Ints, Ints]:
    """For places in a set that has only these boards of each sixteen: each one's slot and number."""
    numbers = np.array([board.number for board in cycle])
    rounds, before = divmod(first_board - 1, CYCLE)
    later, slots = np.divmod(places + np.count_nonzero(numbers <= before), len(cycle))
    return slots, CYCLE * (rounds + later) + numbers[slots]


def filled(
    cycle: Sequence[Setting], slots: Ints, numbers: Ints, sources: Ints, stream: Callable[[int], DealStream]
) -> Boards:
    """Each board with the deal of its source's stream, as far as the first for which that gave up."""
    holdings, size = np.empty((len(slots), 4, 4), np.uint16), len(slots)
    for source in np.flatnonzero(np.bincount(sources)).tolist():
        places = np.flatnonzero(sources[:size] == source)
        deals = stream(source).at(numbers[places] - 1)
        holdings[places[: len(deals)]] = deals
        if len(deals) < len(places):
            size = int(places[len(deals)])
    facts = np.array([(board.dealer, board.vulnerable) for board in cycle], np.int8).T
    return Boards(holdings, numbers, *facts.take(slots, axis=1))[:size]


def note_the_wait(proposal: Proposal, count: int, max_tries: int) -> None:
    """Say so if the first deals will be slow to come."""
    deals = min(count, stage_end(0)) if proposal.later else count
    seconds = deals / proposal.rate * proposal.batch_steps(BATCH) / BATCH / 1e9
    if seconds > _LONG_WAIT and not proposal.is_direct:
        tries = float(f"{1 / proposal.rate:.1g}")
        advice = f" That needs a --max-tries above {max_tries:,}." if 3 * tries > max_tries else ""
        note(
            f"Only a part of this filter can be dealt directly, and roughly 1 try in {tries:,.0f} is "
            f"kept: expect about {duration(seconds)} of one core for {counted(deals, 'deal')}.{advice}"
        )


def gave_up(stream: DealStream, found: int, count: int, max_tries: int) -> GaveUp:
    """The error for a stream that ran dry."""
    so_far = f"with {found:,} of {counted(count, 'deal')} found"
    if stream.gave_up_solving:
        return GaveUp(
            f"gave up after solving {counted(stream.gave_up_solving, 'deal')} in a row that failed, "
            f"{so_far}. Add conditions on the cards that make the tricks likelier, or raise --max-tries."
        )
    tries = "1 try" if max_tries == 1 else f"{max_tries:,} tries in a row"
    return GaveUp(
        f"gave up after {tries}, {so_far}. The filter is too costly to deal directly, "
        "and very rare or impossible: simplify it, or raise --max-tries."
    )
