"""Fills the boards of the cycle with deals, each held to the filter with its own dealer and vulnerability."""

from collections.abc import Iterator, Sequence

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.tree import ALWAYS, NEVER, Condition, Statement, all_of
from dealprints.counting.arrays import Ints
from dealprints.dealing.conflicts import impossibility
from dealprints.formats.bulk import Boards
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.progress import note
from dealprints.plumbing.text import counted
from dealprints.queries.request import Setting
from dealprints.sampling.proposal import stage_end
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

_SOLVED_BOARDS = 16  # at a time, so that they are written soon after they are found
_LONG_WAIT = 10  # seconds


class GaveUp(DealprintsError):
    """Too many tries in a row were rejected. The boards before that are good."""


class Cycle:
    """The boards that some deal can fill. Those on which the filter means the same share a stream."""

    def __init__(
        self,
        statements: Sequence[Statement],
        boards: Sequence[Setting],
        sampler: int | None = None,
        *,
        explain: bool = True,
        proposer: Proposer | None = None,
    ) -> None:
        """Without a `sampler` version, it is 1 where that deals well and else 2: `version` says which.

        If no deal passes, this raises an error that names the cause; without `explain`, `boards` is empty.
        """
        proposer, proposals = proposer or Proposer(), None
        if sampler != 2:
            slots = _slots([each.released or each.condition for each in statements], boards)
            proposals = proposer.propose_as_released(list(slots), forced=sampler == 1)
        self.version = 2 if proposals is None else 1
        if proposals is None:
            slots = _slots([each.condition for each in statements], boards)
            proposals = [proposer.propose(each) for each in slots]
        self._proposals = [each for each in zip(proposals, slots.values(), strict=True) if each[0].branches]
        self.boards = sorted((board for _, some in self._proposals for board in some), key=lambda b: b.number)
        if explain and not self.boards:
            raise impossibility(statements, boards)

    def streams(self, key: str, wanted: int, workers: int, max_tries: int) -> dict[Setting, DealStream]:
        """Each board's stream under this key, sized for `wanted` deals in all. None starts before a take."""
        rounds = -(-wanted // max(len(self.boards), 1))
        if self.boards:
            self._note_the_wait(wanted, max_tries)
        streams: dict[Setting, DealStream] = {}
        for proposal, some in self._proposals:
            stream = DealStream(proposal, f"{key} {some[0].number}", rounds * len(some), workers, max_tries)
            streams.update(dict.fromkeys(some, stream))
        return streams

    def batches(
        self, count: int, seed: int, workers: int, max_tries: int, key: str = "deal"
    ) -> Iterator[Boards]:
        by_board = self.streams(f"{key} {seed}", count, workers, max_tries)
        streams = list(dict.fromkeys(by_board.values()))
        stream_of = {board: streams.index(stream) for board, stream in by_board.items()}
        facts = np.array([(b.number, b.dealer, b.vulnerable, stream_of[b]) for b in self.boards], np.int8).T
        step = _SOLVED_BOARDS if any(proposal.slow != ALWAYS for proposal, _ in self._proposals) else BATCH
        for start in range(0, count, step):
            turns, slots = np.divmod(np.arange(start, min(start + step, count)), len(self.boards))
            numbers, dealers, vulnerabilities, sources = facts.take(slots, axis=1)
            holdings = _interleaved(streams, sources)
            filled = len(holdings)
            if filled:
                yield Boards(
                    holdings, (16 * turns + numbers)[:filled], dealers[:filled], vulnerabilities[:filled]
                )
            if filled < len(slots):
                raise gave_up(streams[sources[filled]], start + filled, count, max_tries)

    def _note_the_wait(self, count: int, max_tries: int) -> None:
        """Say so if the first deals will be slow to come."""
        proposal = min((each for each, _ in self._proposals), key=lambda each: each.rate)
        if not proposal.rate or proposal.is_direct:
            return
        deals = min(count, stage_end(0)) if proposal.later else count
        seconds = deals / proposal.rate * proposal.batch_steps(BATCH) / BATCH / 1e9
        if seconds > _LONG_WAIT:
            tries = float(f"{1 / proposal.rate:.1g}")
            advice = f" That needs a --max-tries above {max_tries:,}." if 3 * tries > max_tries else ""
            note(
                f"Only a part of this filter can be dealt directly, and roughly 1 try in {tries:,.0f} is "
                f"kept: expect about {_duration(seconds)} of one core for {counted(deals, 'deal')}.{advice}"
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


def _duration(seconds: float) -> str:
    units = (("years", 365 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
    name, size = next(unit for unit in units if seconds >= 2 * unit[1])
    return f"{seconds / size:,.0f} {name}"


def _slots(conditions: list[Condition], boards: Sequence[Setting]) -> dict[Condition, list[Setting]]:
    """The boards by what the conditions mean on them, but none on which they plainly fail."""
    condition = all_of(conditions)
    slots: dict[Condition, list[Setting]] = {}
    for board in boards:
        slots.setdefault(board.settle(condition), []).append(board)
    slots.pop(NEVER, None)
    return slots


def _interleaved(streams: list[DealStream], sources: Ints) -> Holdings:
    """A deal from each source in turn, as far as the first that has run dry."""
    if len(streams) == 1:
        return streams[0].take(len(sources))
    holdings, filled = np.empty((len(sources), 4, 4), np.uint16), len(sources)
    for number, stream in enumerate(streams):
        places = np.flatnonzero(sources[:filled] == number)
        deals = stream.take(len(places))
        holdings[places[: len(deals)]] = deals
        if len(deals) < len(places):
            filled = int(places[len(deals)])
    return holdings[:filled]
