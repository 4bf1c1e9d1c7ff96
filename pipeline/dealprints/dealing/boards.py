"""Dealing, as Python and the command line ask for it."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from dealprints.bidding.system import System
from dealprints.bidding.system_file import load_system
from dealprints.cards.deals import Deal, Hand
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import Filter, Grouping, Statement
from dealprints.counting.limits import MAX_TRIES
from dealprints.dealing.cycle import Cycle, DrawOptions, GaveUp
from dealprints.dealing.mix import Mix
from dealprints.dealing.seating import Seating, rotations
from dealprints.dealing.topics import Shares, Topic, agreed, read_topics
from dealprints.filters.presets import parse_presets
from dealprints.formats.bulk import Boards, boards_frame
from dealprints.formats.provenance import Provenance
from dealprints.formats.write import deal_writer
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import FilesRead, PathLike, files_read, usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import in_threads
from dealprints.queries.board_cycle import board_cycle
from dealprints.queries.request import (
    MOST_DEALS,
    MOST_SEED,
    as_list,
    read_filter,
    read_groupings,
    warn_of_unreachable_rules,
    whole_number,
)

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

Draw = Callable[[int], Iterator[Boards]]  # so many boards, as the filter sees the table

MOST_TITLE = 200  # characters
_SOLVED_AT_ONCE = 8  # boards, on each core


@dataclass(frozen=True, slots=True, repr=False)
class Board(Deal):
    """A deal with its board number, dealer and vulnerability.

    In a mixed set `topic` names its filter, and in a rotated one `south_seat` holds that filter's South.
    """

    board: int
    dealer: Seat
    vulnerable: Vulnerability
    topic: str | None = None
    south_seat: Seat = Seat.SOUTH

    def __repr__(self) -> str:
        return (
            f"<Board {self.board}, dealer {self.dealer.letter}, vulnerable {self.vulnerable.label}: {self}>"
        )


@dataclass(frozen=True)
class Lesson:
    """What makes a set of boards a lesson; see `deal`."""

    mix: Shares = ()
    level: str | Iterable[str] = ()
    rotate: bool = False
    first_board: int = 1
    title: str | None = None
    calls: bool = False


@dataclass(frozen=True)
class Order:
    """All that a run of deals follows from, checked."""

    draw: Draw
    seating: Seating
    count: int
    seed: int
    workers: int
    provenance: Provenance
    title: str
    bidder: System | None  # whose first calls are wanted

    def batches(self, solve: bool = False) -> Iterator[Boards]:
        for boards in map(self.seating.seated, self.draw(self.count)):
            if self.bidder:
                import polars as pl

                calls = self.bidder.first_calls(boards.holdings, boards.dealers)
                boards = boards.with_extras(pl.Series("auction", calls, pl.List(pl.String)))
            yield from _solved(boards) if solve else [boards]


class Deals(Iterator[Board]):
    """An iterator of boards. `seed` deals the same ones again."""

    def __init__(self, order: Order, solve: bool, inputs: FilesRead) -> None:
        self._order, self._solve, self._inputs = order, solve, inputs
        self._boards = chain.from_iterable(map(_each_board, order.batches()))

    @property
    def seed(self) -> int:
        return self._order.seed

    def __next__(self) -> Board:
        return next(self._boards)

    def to_frame(self) -> pl.DataFrame:
        """All the boards, however many have been iterated over, with the columns of `--format csv`."""
        import polars as pl

        return pl.concat(map(boards_frame, self._order.batches(self._solve)))

    def write(
        self, path: PathLike | Sequence[PathLike], format: str | None = None, *, show: str | None = None
    ) -> None:
        """Write all the boards to a file or to several, by default in the format of each one's ending.

        `show`, such as "ns", hides the other hands and all that would give them away. Boards that took long
        to find or to solve are kept if dealing gives up or Ctrl-C stops it.
        """
        for name, value in {"format": format, "show": show}.items():
            if not isinstance(value, str | None):
                raise InputError(f"{name} must be text, not {type(value).__name__}")
        for each in as_list(path) or [path]:
            if not isinstance(each, str | os.PathLike):
                raise InputError(f"a file must be named by text or a path, not {type(each).__name__}")
        order, stops = self._order, list[BaseException]()
        with (
            files_read(self._inputs),
            deal_writer(path, format, show=show, provenance=order.provenance, title=order.title) as writer,
            progress("dealing", order.count) as advance,
        ):
            solve = self._solve and writer.takes_results()
            batches = _until_stopped(
                order.batches(solve), (GaveUp, KeyboardInterrupt) if solve else (GaveUp,), stops
            )

            def encode(boards: Boards) -> tuple[int, list[object]]:
                return len(boards), writer.encode(boards)

            # Threads would hold solved boards back, and have next to nothing to do.
            for count, chunk in map(encode, batches) if solve else in_threads(encode, batches, order.workers):
                writer.write(chunk)
                advance(count)
        if stops:
            raise stops[0]

    def __repr__(self) -> str:
        boards = counted(self._order.count, "board")
        return f"<Deals: {boards} from seed {self.seed}; iterate, or call to_frame()>"


def deal(
    filter: PathLike | None = None,
    n: int = 16,
    *,
    seed: int | None = None,
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    dealer: Seat | str | None = None,
    vul: Vulnerability | str | None = None,
    workers: int | None = None,
    max_tries: int = MAX_TRIES,
    mix: Shares = (),
    level: str | Iterable[str] = (),
    rotate: bool = False,
    first_board: int = 1,
    title: str | None = None,
    calls: bool = False,
    solve: bool = False,
) -> Deals:
    """Deal `n` boards that pass a filter (its text, a file or a shipped name), each with equal chance.

    Within a release a `seed` gives the same deals; without one, a new one is taken from the system. A
    `preset` such as "s=AKQ2.J54.T9.8763" places cards. Boards follow the usual cycle from `first_board`,
    unless `dealer` or `vul` is fixed.

    `mix` gives topics their shares or weights, as in `{"lesson-stayman": "25%", "lesson-transfers": 1}`, and
    `level` gives each value of an expression, such as "n.response", an equal share. `rotate` passes the
    filter's South round the table. In `Deals.to_frame` and `Deals.write`, `calls` adds the system's first
    calls, and `solve` the double-dummy tricks and par; `title` heads a file.

    Raises DealprintsError at once if no deal passes and, for a filter that has to be dealt by rejection,
    when `max_tries` tries in a row have failed.
    """
    if solve:
        from dealprints.double_dummy.dds import load_solver

        load_solver()
    lesson = Lesson(mix, level, rotate, first_board, title, calls)
    with files_read() as inputs:
        order = place_order(filter, n, seed, as_list(preset), system, dealer, vul, workers, max_tries, lesson)
    return Deals(order, solve, inputs)


def place_order(
    filter: Filter | PathLike | None,
    count: int,
    seed: int | None,
    presets: list[str],
    system: PathLike,
    dealer: Seat | str | None,
    vul: Vulnerability | str | None,
    workers: int | None,
    max_tries: int,
    lesson: Lesson = Lesson(),
) -> Order:
    options = DrawOptions(
        whole_number("the number of deals", count, 1, MOST_DEALS),
        whole_number("the first board", lesson.first_board, 1, MOST_DEALS),
        secrets.randbits(128) if seed is None else whole_number("the seed", seed, 0, MOST_SEED),
        usable_cores() if workers is None else whole_number("the number of workers", workers, 1, 1024),
        whole_number("the limit on tries", max_tries, 1, MOST_DEALS),
    )
    title = _title(lesson)

    loaded, mixed = read_filter(filter, system, dealing=True), read_topics(lesson.mix, system)
    shared = (*loaded.statements, Statement(parse_presets(presets), " ".join(presets), line=0))
    topics = [replace(topic, statements=(*topic.statements, *shared)) for topic in mixed]
    topics = topics or [Topic(None, Fraction(1), "", shared, loaded)]
    groupings = read_groupings(as_list(lesson.level), system, loaded, *(topic.filter for topic in mixed))
    warn_of_unreachable_rules(system)

    own_dealer, own_side = _set_by_scripts(loaded, mixed, dealer is None, vul is None)
    if not lesson.rotate:  # which takes a script's dealer round the table
        dealer = dealer if own_dealer is None else own_dealer
    cycle = board_cycle(dealer, vul if own_side is None else own_side)
    conditions = [topic.condition for topic in topics]
    seatings = [Seating(cycle)]
    if lesson.rotate:
        seatings = rotations(seatings[0], conditions, own_dealer, turns_side=own_side is not None)
    for seating in seatings:
        try:
            draw = _source(topics, groupings, seating, options)
            break
        except DealprintsError:  # a hand that is too strong to pass, say, may be possible with another dealer
            if seating is seatings[-1]:
                raise

    facts = {
        "Mix": ", ".join(f"{topic.name}={topic.stated or 1}" for topic in mixed),
        **{f"Topic {number}": topic.filter.text.strip() for number, topic in enumerate(mixed, 1)},
        "Level": ", ".join(each.text for each in groupings),
        "Rotate": "yes" * bool(lesson.rotate),
        "First board": str(options.first_board) * (options.first_board > 1),
    }
    provenance = Provenance(
        options.seed,
        loaded.text,
        presets,
        system=None if system == "standard" else os.path.basename(system),
        dealer=None if dealer is None else cycle[0].dealer.letter,
        vulnerable=None if vul is None and own_side is None else cycle[0].vulnerable.label,
        options=[*facts.items(), *[("Boards", str(options.count))] * bool(mixed or groupings)],
    )
    bidder = load_system(system) if lesson.calls else None
    return Order(draw, seating, options.count, options.seed, options.workers, provenance, title, bidder)


def _set_by_scripts(
    loaded: Filter, mixed: list[Topic], free_dealer: bool, free_side: bool
) -> tuple[Seat | None, Vulnerability | None]:
    """The dealer and vulnerability of the script, or else of all the topics, where no option fixes them."""
    dealer, side = loaded.dealer if free_dealer else None, loaded.vulnerable if free_side else None
    if free_dealer and dealer is None:
        dealer = agreed([topic.filter.dealer for topic in mixed], "dealer", "--dealer")
    if free_side and side is None:
        side = agreed([topic.filter.vulnerable for topic in mixed], "vulnerability", "--vul")
    return dealer, side


def _title(lesson: Lesson) -> str:
    if not isinstance(lesson.title, str | None):
        raise InputError(f"a title is text, not {type(lesson.title).__name__}")
    title = " ".join((lesson.title or "").encode(errors="replace").decode().split())
    if len(title) > MOST_TITLE:
        raise InputError(f"the title has {len(title):,} characters, and the limit is {MOST_TITLE}")
    return title


def _source(
    topics: list[Topic], groupings: tuple[Grouping, ...], seating: Seating, options: DrawOptions
) -> Draw:
    if groupings or topics[0].name is not None:
        return Mix(topics, groupings, seating.as_seen(), options).batches
    return partial(Cycle(topics[0].statements, seating.as_seen()).batches, options)


def _until_stopped(
    batches: Iterator[Boards], causes: tuple[type[BaseException], ...], stops: list[BaseException]
) -> Iterator[Boards]:
    """Ends quietly at one of these causes, which joins `stops`. With no board yet, an old file must stay."""
    started = False
    try:
        for boards in batches:
            started = True
            yield boards
    except causes as stop:
        if not started:
            raise
        stops.append(stop)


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


def _each_board(boards: Boards) -> Iterator[Board]:
    extras = {column.name: column.to_list() for column in boards.extra_columns()}
    topics = extras.get("topic", [None] * len(boards))
    seats = map(Seat.parse, extras["south_seat"]) if "south_seat" in extras else [Seat.SOUTH] * len(boards)
    facts = (boards.numbers.tolist(), boards.dealers.tolist(), boards.vulnerabilities.tolist(), topics, seats)
    for hands, number, dealer, vulnerable, topic, seat in zip(boards.holdings, *facts, strict=True):
        north, east, south, west = (Hand(tuple(hand)) for hand in hands.tolist())
        yield Board(north, east, south, west, number, Seat(dealer), Vulnerability(vulnerable), topic, seat)
