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
from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import Filter, Statement
from dealprints.counting.limits import MAX_TRIES
from dealprints.dealing.cycle import DrawOptions, GaveUp
from dealprints.dealing.order import Order, place_order
from dealprints.dealing.topics import Shares, Topic, read_topics
from dealprints.filters.presets import parse_presets
from dealprints.formats.bulk import Boards, boards_frame
from dealprints.formats.provenance import Provenance
from dealprints.formats.write import DealFormat, FormatName, deal_writer
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import FilesRead, PathLike, files_read, usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import in_threads
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.request import (
    MOST_DEALS,
    MOST_SEED,
    as_list,
    read_filter,
    read_groupings,
    warn_of_unreachable_rules,
)

if TYPE_CHECKING:
    import polars as pl

MOST_TITLE = 200  # characters
_SEED_BITS, _MOST_WORKERS = 128, 1024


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


class Deals(Iterator[Board]):
    """An iterator of boards. `seed` deals the same ones again."""

    def __init__(
        self,
        order: Order,
        provenance: Provenance,
        question: Callable[[], str],
        title: str,
        bidder: System | None,
        solve: bool,
        inputs: FilesRead,
    ) -> None:
        self._order, self._provenance, self._question, self._title = order, provenance, question, title
        self._bidder, self._solve, self._inputs = bidder, solve, inputs
        self._boards = chain.from_iterable(map(_each_board, order.batches()))

    @property
    def seed(self) -> int:
        return self._order.options.seed

    @property
    def question(self) -> str:
        """What the boards are held to, in plain words."""
        return self._question()

    def __next__(self) -> Board:
        return next(self._boards)

    def to_frame(self) -> pl.DataFrame:
        """All the boards, however many have been iterated over, with the columns of `--format csv`."""
        import polars as pl

        return pl.concat(map(boards_frame, self._order.batches(self._bidder, self._solve)))

    def write(
        self,
        path: PathLike | Sequence[PathLike],
        format: FormatName | DealFormat | None = None,
        *,
        show: str | None = None,
    ) -> None:
        """Write all the boards to a file or to several, by default in the format of each one's ending.

        `show`, such as "ns", hides the other hands and all that would give them away. If dealing gives up,
        the boards before that are kept; so are those that `solve` has finished when Ctrl-C stops it.
        """
        for name, value in {"format": format, "show": show}.items():
            if not isinstance(value, str | None):
                raise InputError(f"{name} must be text, not {type(value).__name__}")
        for each in as_list(path) or [path]:
            if not isinstance(each, str | os.PathLike):
                raise InputError(f"a file must be named by text or a path, not {type(each).__name__}")
        options, stops = self._order.options, list[BaseException]()
        with (
            files_read(self._inputs),
            deal_writer(path, format, show=show, provenance=self._provenance, title=self._title) as writer,
            progress("dealing", options.count) as advance,
        ):
            solve = self._solve and writer.takes_results()
            causes = (GaveUp, KeyboardInterrupt) if solve else (GaveUp,)
            batches = _until_stopped(self._order.batches(self._bidder, solve), causes, stops)

            def encode(boards: Boards) -> tuple[int, list[object]]:
                return len(boards), writer.encode(boards)

            # Threads would hold solved boards back, and have next to nothing to do.
            chunks = map(encode, batches) if solve else in_threads(encode, batches, options.workers)
            for count, chunk in chunks:
                writer.write(chunk)
                advance(count)
        if stops:
            raise stops[0]

    def __repr__(self) -> str:
        boards = counted(self._order.options.count, "board")
        return f"<Deals: {boards} from seed {self.seed}; iterate, or call to_frame()>"


def deal(
    filter: PathLike | None = None,
    n: int = 16,
    *,
    seed: int | None = None,
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    opponents: PathLike | None = None,
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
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
    filter's South round the table. In `Deals.to_frame` and `Deals.write`, `calls` adds the auction, with
    East-West playing `opponents` if given, and `solve` the double-dummy tricks and par; `title` heads a file.

    Raises DealprintsError at once if no deal passes and, for a filter that has to be dealt by rejection,
    when `max_tries` tries in a row have failed.
    """
    if solve:
        from dealprints.double_dummy.dds import load_solver

        load_solver()
    options = DrawOptions(
        whole_number(n, "the number of deals", 1, MOST_DEALS),
        whole_number(first_board, "the first board", 1, MOST_DEALS),
        secrets.randbits(_SEED_BITS) if seed is None else whole_number(seed, "the seed", 0, MOST_SEED),
        usable_cores()
        if workers is None
        else whole_number(workers, "the number of workers", 1, _MOST_WORKERS),
        whole_number(max_tries, "the limit on tries", 1, MOST_DEALS),
    )
    title, presets = _checked_title(title), as_list(preset)
    with files_read() as inputs:
        loaded = read_filter(filter, system, opponents=opponents, dealing=True)
        mixed = read_topics(mix, partial(read_filter, system=system, opponents=opponents, dealing=True))
        filters = [loaded, *(topic.filter for topic in mixed)]
        levels = read_groupings(as_list(level), system, *filters, opponents=opponents)
        bidder = load_system(system, opponents) if calls else None
        warn_of_unreachable_rules(system, opponents)
    shared = (*loaded.statements, Statement(parse_presets(presets), " ".join(presets), line=0))
    topics = [replace(topic, statements=(*topic.statements, *shared)) for topic in mixed]
    topics = topics or [Topic(None, Fraction(1), "", shared, loaded)]
    order = place_order(loaded, topics, levels, dealer, vul, rotate, options)

    first, second = order.seating.cycle[:2]
    facts = {
        "Opponents": os.path.basename(opponents or ""),
        "Mix": ", ".join(f"{topic.name}={topic.stated or 1}" for topic in mixed),
        **{f"Topic {number}": topic.filter.text.strip() for number, topic in enumerate(mixed, 1)},
        "Level": ", ".join(each.text for each in levels),
        "Rotate": "yes" * bool(rotate),
        "First board": str(options.first_board) * (options.first_board > 1),
        "Boards": str(options.count) * bool(mixed or levels),
    }
    provenance = Provenance(
        options.seed,
        loaded.text,
        presets,
        system=None if system == "standard" else os.path.basename(system),
        dealer=first.dealer.letter if first.dealer == second.dealer else None,
        vulnerable=first.vulnerable.label if first.vulnerable == second.vulnerable else None,
        options=list(facts.items()),
    )
    return Deals(order, provenance, partial(_in_words, loaded, mixed, presets), title, bidder, solve, inputs)


def _in_words(filter: Filter, mixed: list[Topic], presets: list[str]) -> str:
    from dealprints.queries.headline import headline

    shared = [headline(filter, presets=presets)] if filter.statements or presets or not mixed else []
    return "\n".join([*shared, *(f"{topic.name}: {headline(topic.filter)}" for topic in mixed)])


def _checked_title(typed: str | None) -> str:
    title = " ".join((typed or "").encode(errors="replace").decode().split())
    if len(title) > MOST_TITLE:
        raise InputError(f"the title has {len(title):,} characters, and the limit is {MOST_TITLE}")
    return title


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


def _each_board(boards: Boards) -> Iterator[Board]:
    extras = {column.name: column.to_list() for column in boards.extra_columns()}
    topics = extras.get("topic", [None] * len(boards))
    seats = map(Seat.parse, extras["south_seat"]) if "south_seat" in extras else [Seat.SOUTH] * len(boards)
    facts = (boards.numbers.tolist(), boards.dealers.tolist(), boards.vulnerabilities.tolist(), topics, seats)
    for hands, number, dealer, vulnerable, topic, seat in zip(boards.holdings, *facts, strict=True):
        north, east, south, west = (Hand(tuple(hand)) for hand in hands.tolist())
        yield Board(north, east, south, west, number, Seat(dealer), Vulnerability(vulnerable), topic, seat)
