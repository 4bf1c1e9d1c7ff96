"""The deals on which `compare` and `lead` try things: new ones, or the images of a library's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import Grouping, Statement, seats_read, without_slow_tests
from dealprints.counting.count import count_deals
from dealprints.counting.limits import MAX_TRIES, TRIALS, TooCostly
from dealprints.dealing.cycle import CYCLE, Cycle, DrawOptions, GaveUp
from dealprints.double_dummy.dds import load_solver
from dealprints.double_dummy.solver import Advance, Interrupted
from dealprints.filters.presets import parse_presets
from dealprints.filters.syntax import Parsed
from dealprints.plumbing.files import PathLike, usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.answer import answer
from dealprints.queries.board_cycle import VULNERABLE, Setting, boards_in_words, meanings
from dealprints.queries.clusters import Sums
from dealprints.queries.headline import headline
from dealprints.queries.images import Drawn, check_library, library_images, library_suffices
from dealprints.queries.load import LoadedFilter, load_filter
from dealprints.queries.question import Question, read_question
from dealprints.queries.request import MOST_DEALS, MOST_SEED, as_list
from dealprints.queries.result import sample_in_words
from dealprints.sampling.estimate import Interval, exactly

SolvedBatch = tuple[Drawn, NDArray[Any]]  # with what the solver says of each deal

_DEALS = 500  # to solve, unless -n says otherwise


class DealSample:
    """Deals that pass a filter, on the boards that it allows, each board as often as deals pass on it.

    Unless `vul` or the filter speaks of vulnerability, nobody is vulnerable. `stop` is what ended the work
    early, if anything did: Ctrl-C, or a filter too rare to go on dealing.
    """

    def __init__(
        self,
        filter: PathLike | None,
        n: int | None,
        *,
        seed: int | None,
        preset: str | Iterable[str],
        system: PathLike,
        opponents: PathLike | None,
        dealer: Seat | SeatName | None,
        vul: Vulnerability | VulnerabilityName | None,
        by: str | Iterable[str] = (),
        library: PathLike | None = None,
    ) -> None:
        check_library(library, seed, n)
        self.count = _DEALS if n is None else whole_number(n, "the number of deals", 1, MOST_DEALS)
        self.seed = 0 if seed is None else whole_number(seed, "the seed", 0, MOST_SEED)
        self._fresh, self._library, self._presets = (
            n is not None or seed is not None,
            library,
            as_list(preset),
        )
        self.filter = load_filter(filter, system=system, opponents=opponents)
        self.systems = system, opponents
        self.known = parse_presets(self._presets)
        if vul is None and self.filter.vulnerable is None and not _names_vulnerability(self.filter):
            vul = Vulnerability.NONE
        self.question = read_question(
            self.filter,
            by=by,
            preset=self._presets,
            system=system,
            opponents=opponents,
            dealer=dealer,
            vul=vul,
        ).where_allowed()
        self.from_library = False
        self.stop: BaseException | None = None

    @cached_property
    def is_one_deal(self) -> bool:
        """Whether every card is known."""
        cheap = without_slow_tests(self.question.passing)
        with suppress(TooCostly):
            each_board = meanings(cheap, self.question.boards) if len(seats_read(cheap)) > 2 else ()
            return max((count_deals(each, TRIALS) for each in each_board), default=0) == 1
        return False

    def images(self, choices: Sequence[Grouping]) -> Callable[[], Iterator[Drawn]] | None:
        """What reads the library, if that is to be used. `choices` is what else may depend on the board."""
        question = replace(self.question, means=tuple(choices))
        firsts: dict[tuple[Question, Vulnerability], Setting] = {}
        boards = Counter(
            firsts.setdefault((question.on(each), each.vulnerable), each) for each in question.boards
        )
        if self._fresh or self.is_one_deal or not library_suffices(question.passing, boards, self._library):
            return None
        self.from_library = True
        return lambda: library_images(question.passing, boards, self._library)

    def solved(self, solve: Callable[[Drawn, Advance], NDArray[Any]]) -> list[SolvedBatch]:
        """New deals. Work that is stopped once it has some results ends quietly."""
        load_solver()
        found: list[SolvedBatch] = []
        count = len(self._shares) if self.is_one_deal else self.count
        try:
            with progress("Solving", count) as advance:
                for drawn in self.dealt(count):
                    try:
                        found.append((drawn, solve(drawn, advance)))
                    except Interrupted as stop:
                        found += [(drawn[: len(stop.solved)], stop.solved)] * bool(len(stop.solved))
                        raise KeyboardInterrupt from None
        except (KeyboardInterrupt, GaveUp) as stop:
            if not found:
                raise
            self.stop = stop
        return found

    def dealt(self, count: int) -> Iterator[Drawn]:
        """The boards that `deal` gives, but only their share of those on which deals pass less often."""
        shares = np.zeros(CYCLE)
        shares[[board.number - 1 for board in self._shares]] = list(self._shares.values())
        spare = ceil((count + CYCLE) / shares.sum()) * len(self._shares)
        spare = count if min(self._shares.values()) == 1 else spare
        options = DrawOptions(spare, 1, self.seed, usable_cores(), MAX_TRIES)
        for boards in self._cycle.batches(options):
            rounds, places = np.divmod(boards.numbers - 1, CYCLE)
            kept = np.floor((rounds + 1) * shares[places] + 0.5) > np.floor(rounds * shares[places] + 0.5)
            facts = boards.dealers, boards.vulnerabilities, boards.numbers - 1, np.ones(len(boards))
            if len(drawn := Drawn(boards.holdings, *facts)[kept][:count]):
                yield drawn
            if not (count := count - len(drawn)):
                return

    @cached_property
    def _cycle(self) -> Cycle:
        presets = Statement(self.known, " ".join(self._presets), line=0)
        return Cycle([*self.filter.statements, presets], list(self._shares))

    @cached_property
    def _shares(self) -> dict[Setting, float]:
        """How often a deal passes on each board, against the likeliest."""
        kinds = Question(self.question.passing, boards=self.question.boards).by_board()
        odds = [float(answer(each).probability) for each in kinds] if len(kinds) > 1 else [1.0]
        shares = {board: share for each, share in zip(kinds, odds, strict=True) for board in each.boards}
        found = {board: shares[board] / max(odds) for board in self.question.boards if shares[board]}
        return found or dict.fromkeys(self.question.boards, 1.0)  # dealing will say why none passes

    def share(self, sums: Sums) -> Interval | None:
        return None if not sums.samples else exactly(sums.value) if self.is_one_deal else sums.share()

    def mean(self, sums: Sums, possible: NDArray[Any]) -> Interval | None:
        """Of values that lie within the range of those that are `possible`."""
        if not sums.samples:
            return None
        return (
            exactly(sums.value)
            if self.is_one_deal
            else sums.mean(float(possible.min()), float(possible.max()))
        )

    def size(self, sums: Sums) -> int:
        return 1 if self.is_one_deal else sums.samples

    def headline(self, choices: Sequence[Grouping] = ()) -> str:
        question = replace(self.question, means=tuple(choices))
        board = boards_in_words(question.boards, question.parts, vulnerability=True)
        by = [each.text for each in question.groupings]
        return headline(self.filter, presets=self._presets, by=by, board=board)

    def described(self, deals: int) -> str:
        sides = " or ".join(
            VULNERABLE[each] for each in sorted({each.vulnerable for each in self.question.boards})
        )
        if self.is_one_deal:
            return f"Every card is known, so this is one deal, played double dummy with {sides} vulnerable"
        source = sample_in_words(deals, self.from_library)
        if deals < self.count and not self.from_library:
            source = f"{deals:,} of {counted(self.count, 'deal')}"
        return f"Estimates from {source}, played double dummy with {sides} vulnerable"


def _names_vulnerability(filter: LoadedFilter) -> bool:
    """In its own words, and not only through the rules of a system."""
    own = isinstance(filter.written, Parsed) and "vulnerable" in filter.written.uses
    return own or any(map(_names_vulnerability, filter.parts.values()))
