"""Double-dummy tricks for many deals at once, on every usable core.

Deals are uint16 holdings by [deal, seat, suit]; an ending with hands of one size will do as well. Any thread
may call. `advance(1)` is called for each deal done, and on Ctrl-C `Interrupted` carries the results so far.
Recent answers are remembered, so a board that was played at twenty tables is solved once.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.holdings import WHOLE_SUIT
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.dds import Position, Searcher, load_solver
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.threads import ThreadPool, result_of

Tricks = NDArray[np.int8]
Advance = Callable[[int], None] | None
Hands = Sequence[Sequence[int]]

UNSOLVED = -1

# What one random deal costs on one core, roughly, for telling people how long they will wait.
SECONDS_FOR_MAKES, SECONDS_FOR_TRICKS, SECONDS_FOR_TABLE = 0.018, 0.03, 0.25

_AHEAD = 64  # deals queued for each thread: one may take a hundred times as long as the next
_REMEMBERED = 1 << 14


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `solved` is what the call would have returned for the first `len(solved)` deals."""

    def __init__(self, solved: NDArray[Any]) -> None:
        super().__init__()
        self.solved = solved


class _Task(NamedTuple):
    """`search(searcher, hands, strain, detail)` gives the part of a deal's answer that is at `place`."""

    search: Callable[[Searcher, Hands, Strain, Any], Any]
    strain: Strain
    detail: Any
    place: tuple[Any, ...] = ()


def tricks(holdings: NDArray[np.uint16], declarer: int, strain: int, advance: Advance = None) -> Tricks:
    """The tricks that this declarer takes on each deal."""
    tasks = [_Task(_search_tricks, Strain(strain), Seat(declarer))]
    return _ask(holdings, lambda _: tasks, np.empty(len(holdings), np.int8), advance)


def makes(
    holdings: NDArray[np.uint16], declarer: int, strain: int, at_least: int, advance: Advance = None
) -> NDArray[np.bool_]:
    """Whether this declarer takes `at_least` tricks. One search, where `tricks` needs two or more."""
    tasks = [_Task(_search_target, Strain(strain), (Seat(declarer), int(at_least)))]
    return _ask(holdings, lambda _: tasks, np.empty(len(holdings), np.bool_), advance)


def tables(
    holdings: NDArray[np.uint16], advance: Advance = None, wanted: NDArray[np.bool_] | None = None
) -> Tricks:
    """Tricks by [deal, declarer, strain]. `wanted`, of that shape, leaves the other results `UNSOLVED`."""
    answers = np.full((len(holdings), 4, 5), UNSOLVED, np.int8)
    marks = np.broadcast_to(True if wanted is None else wanted, answers.shape)

    def tasks(deal: int) -> Iterable[_Task]:
        for strain in Strain:
            if seats := tuple(seat for seat in Seat if marks[deal, seat, strain]):
                yield _Task(_search_declarers, strain, seats, (seats, strain))

    return _ask(holdings, tasks, answers, advance)


def leads(holdings: NDArray[np.uint16], declarer: int, strain: int, advance: Advance = None) -> Tricks:
    """Declarer's tricks after each opening lead, by [deal, suit, rank]; `UNSOLVED` for a card not held."""
    tasks = [_Task(_search_leads, Strain(strain), Seat(declarer))]
    return _ask(holdings, lambda _: tasks, np.empty((len(holdings), 4, 13), np.int8), advance)


def check_deals(holdings: NDArray[np.uint16]) -> None:
    """Refuse what is not four hands of one size with no card twice."""
    if holdings.shape[1:] != (4, 4) or holdings.dtype != np.uint16:
        raise InputError("deals to solve must be uint16 holdings by deal, seat and suit")
    sizes = np.bitwise_count(holdings).sum(axis=2)
    cards = np.bitwise_or.reduce(holdings, axis=1)
    faults = {
        "it has a rank above the ace": (cards > WHOLE_SUIT).any(axis=1),
        "a card is in two hands": np.bitwise_count(cards).sum(axis=1) != sizes.sum(axis=1),
        "its hands differ in size": (sizes != sizes[:, :1]).any(axis=1),
        "it has no cards": sizes[:, 0] == 0,
    }
    for cause, marks in faults.items():
        if marks.any():
            raise InputError(f"deal {marks.argmax() + 1} cannot be solved: {cause}")


def _ask(
    holdings: NDArray[np.uint16],
    tasks: Callable[[int], Iterable[_Task]],
    answers: NDArray[Any],
    advance: Advance,
) -> NDArray[Any]:
    """Fills `answers` in the order of the deals, so that stopping early does not favour the easy ones."""
    check_deals(holdings)
    threads, done = load_solver().threads, 0
    started: deque[list[tuple[_Task, Future[Any]]]] = deque()
    try:
        with ThreadPool(threads) as pool:
            submit = lru_cache(_AHEAD * threads)(partial(pool.submit, _answer))  # a repeat may be queued
            while done < len(holdings):
                for deal in range(done + len(started), min(done + _AHEAD * threads, len(holdings))):
                    started.append([(each, submit(holdings[deal].tobytes(), each)) for each in tasks(deal)])
                for task, future in started.popleft():
                    answers[done, *task.place] = result_of(future)  # a contrived deal can take minutes
                done += 1
                if advance:
                    advance(1)
    except KeyboardInterrupt:
        raise Interrupted(answers[:done]) from None
    return answers


@lru_cache(_REMEMBERED)
def _answer(deal: bytes, task: _Task) -> Any:
    hands = np.frombuffer(deal, np.uint16).reshape(4, 4).tolist()
    with load_solver().searcher() as searcher:
        return task.search(searcher, hands, task.strain, task.detail)


def _search_target(searcher: Searcher, hands: Hands, strain: Strain, goal: tuple[Seat, int]) -> bool:
    (declarer, at_least), left = goal, _tricks_left(hands)
    if not 0 < at_least <= left:
        return at_least <= 0
    return not searcher.reaches(Position.of(hands, strain, declarer.after(1)), left - at_least + 1)


def _search_tricks(searcher: Searcher, hands: Hands, strain: Strain, declarer: Seat) -> int:
    return _tricks_left(hands) - searcher.most_tricks(Position.of(hands, strain, declarer.after(1)))


def _search_declarers(searcher: Searcher, hands: Hands, strain: Strain, seats: Sequence[Seat]) -> list[int]:
    """The later searches reuse the first one's transposition table, and try targets near its answer."""
    first, *others = seats
    found = {first: _search_tricks(searcher, hands, strain, first)}
    for seat in others:
        least, most = 0, _tricks_left(hands)
        target = found.get(seat.partner, most - found[first])
        while least < most:
            target = min(max(target, least + 1), most)
            if _search_target(searcher, hands, strain, (seat, target)):
                least = target
            else:
                most = target - 1
        found[seat] = least
    return list(found.values())


def _search_leads(searcher: Searcher, hands: Hands, strain: Strain, declarer: Seat) -> Tricks:
    after = np.full((4, 13), UNSOLVED, np.int8)
    for suit, equals, defenders in searcher.each_lead(Position.of(hands, strain, declarer.after(1))):
        after[suit, [rank for rank in range(13) if equals >> rank & 1]] = _tricks_left(hands) - defenders
    return after


def _tricks_left(hands: Hands) -> int:
    return sum(holding.bit_count() for holding in hands[0])
