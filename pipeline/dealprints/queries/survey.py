"""What cannot be counted, measured on a sample of deals: double-dummy results above all."""

from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from dealprints.conditions.tree import CaseGrouping, Grouping, cost_of, is_slow, roots_of, without_slow_tests
from dealprints.counting.arrays import Floats, Ints
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import DealprintsError, warn
from dealprints.plumbing.files import PathLike, usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import in_threads
from dealprints.queries.board_cycle import Setting
from dealprints.queries.clusters import Clusters, Sums, sums_by_row
from dealprints.queries.images import Drawn, library_images
from dealprints.queries.question import Question
from dealprints.sampling.estimate import rows_among
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

RowKey = Row | None  # None is the row that pools the rare ones

_STEPS_IN_A_BATCH = 4 * 10**8  # of solving, which is as often as the bar moves
GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly between 0 and 1, however few are taken


@dataclass
class Survey:
    """A row has the sums of its share of the deals that meet the givens, and then those of each mean."""

    given: Sums = field(default_factory=Sums)  # the share of the deals drawn that meet the givens
    rows: dict[RowKey, list[Sums]] = field(default_factory=dict)  # and under (), all the deals that pass
    from_library: bool = False
    stopped: bool = False  # by Ctrl-C

    def passing(self, row: RowKey = ()) -> Sums:
        """The clusters with no deal in the row count too, which only the whole survey knows."""
        whole = self.rows[()][0]
        own = self.rows[row][0] if row in self.rows else Sums()
        return replace(own, samples=whole.samples, count=whole.count, count_by_count=whole.count_by_count)

    def mean(self, row: RowKey, place: int) -> Sums:
        return self.rows[row][1 + place] if row in self.rows else Sums()

    def size(self, row: RowKey) -> int:
        """The deals that meet the givens or, for a row of its own, those that pass in it."""
        return self.rows[row][0].samples if row in self.rows else 0


def survey(
    question: Question,
    boards: Mapping[Setting, float],
    deals: int,
    key: str,
    shown: Collection[Row] | None = None,
) -> Survey:
    """On so many new deals that pass all that needs no solver, in these proportions on the boards.

    Rows that are not `shown` are pooled.
    """
    if question.is_slow:
        from dealprints.double_dummy.dds import load_solver

        load_solver()
    asked = (question.passing, *question.groupings, *question.means)
    cost = sum(max(map(cost_of, roots_of(each))) for each in asked)
    size = max(1, _STEPS_IN_A_BATCH // cost) if question.is_slow else BATCH
    batches = _new_deals(question, boards, deals, key, size)
    return _surveyed(question, batches, shown, "solving" if question.is_slow else "sampling", deals)


def survey_library(
    question: Question, library: PathLike | None, shown: Collection[Row] | None = None
) -> Survey:
    """On the images that pass all that needs no solver or, where the givens need it, that may meet those."""
    cheap = without_slow_tests(question.given if is_slow(question.given) else question.passing)
    batches = library_images(cheap, question.kinds_of_board(), library)
    return replace(_surveyed(question, batches, shown, "solved deals", None), from_library=True)


def _new_deals(
    question: Question, boards: Mapping[Setting, float], deals: int, key: str, size: int
) -> Generator[Drawn, None, None]:
    proposer, cheap = Proposer(), without_slow_tests(question.passing)
    # The weights may come from a simpler question, which tells fewer boards apart than this one does.
    weights = {
        kind.boards[0]: weight
        for kind in question.by_board()
        if (weight := sum(boards.get(board, 0) for board in kind.boards))
    }
    shares, streams = np.array(list(weights.values())) / sum(weights.values()), []
    for board, share in zip(weights, shares, strict=True):
        proposal = proposer.propose(board.settle(cheap))
        streams.append(DealStream(proposal, f"{key} {board.number}", int(deals * share) + 1, usable_cores()))
    dealers, sides = np.array([(board.dealer, board.vulnerable) for board in weights], np.int8).T
    for start in range(0, deals, size):
        numbers = np.arange(start, min(start + size, deals))
        chosen = np.searchsorted(np.cumsum(shares)[:-1], (0.5 + numbers * GOLDEN) % 1)
        holdings = np.empty((len(numbers), 4, 4), np.uint16)
        for place, stream in enumerate(streams):
            wanted = np.count_nonzero(chosen == place)
            if len(found := stream.take(int(wanted))) < wanted:
                raise DealprintsError(
                    "too few deals were found: the filter is too costly to count and too rare"
                )
            holdings[chosen == place] = found
        yield Drawn(holdings, dealers[chosen], sides[chosen], numbers, np.ones(len(numbers)))


def _surveyed(
    question: Question, batches: Iterable[Drawn], shown: Collection[Row] | None, work: str, deals: int | None
) -> Survey:
    """Takes the deals in their order, so that stopping early does not favour those solved quickly."""
    found = Survey()
    try:
        with (
            progress(work, deals) as advance,
            closing(in_threads(partial(_tallied, question, shown), batches, usable_cores())) as results,
        ):
            for part in results:
                rows = {row: _added(found.rows.get(row), sums) for row, sums in part.rows.items()}
                found = Survey(found.given + part.given, found.rows | rows)
                advance(part.given.samples)
    except KeyboardInterrupt:
        if not found.given.samples:
            raise
        found.stopped = True
        done = f"{found.given.samples:,} of " * bool(deals) + counted(deals or found.given.samples, "deal")
        warn(f"stopped after {done}: this is the answer so far")
    return found


def _added(earlier: list[Sums] | None, sums: list[Sums]) -> list[Sums]:
    return sums if earlier is None else [one + other for one, other in zip(earlier, sums, strict=True)]


def _tallied(question: Question, shown: Collection[Row] | None, drawn: Drawn) -> Survey:
    first = drawn.sources.min() if len(drawn) else 0

    def by_source(some: Drawn) -> Floats:
        size = drawn.sources.max(initial=first) - first + 1
        return np.bincount(some.sources - first, some.weights, size).astype(float)

    met = drawn[drawn.meeting(question.given)] if is_slow(question.given) else drawn
    passed = met[met.meeting(question.condition)] if is_slow(question.passing) else met
    among, values = by_source(met), [_numbers(each, passed) for each in question.means]
    rows: dict[RowKey, list[Sums]] = {}
    for groupings in (question.groupings, ()) if question.groupings else ((),):
        keys, places = rows_in(passed, groupings, shown if groupings else None)
        clusters = Clusters(passed.sources, places, len(keys), passed.weights)
        shares = sums_by_row(clusters.rows, len(keys), among[clusters.sources - first], clusters.counts, 0)
        rows |= zip(keys, map(list, zip(shares, *map(clusters.sums, values), strict=True)), strict=True)
    rows[()][0] = Sums.of(among, by_source(passed))
    return Survey(Sums.of(by_source(drawn), among), rows)


def rows_in(
    drawn: Drawn, groupings: Sequence[Grouping], shown: Collection[Row] | None = None
) -> tuple[list[RowKey], Ints]:
    """The rows that these deals are in, and each deal's place among them."""
    if not groupings:
        return [()], np.zeros(len(drawn), np.intp)
    rows, places = rows_among([drawn.values(each) for each in groupings], len(drawn))
    if shown is None:
        return list(rows), places
    keys = {row: place for place, row in enumerate([None, *(row for row in rows if row in shown)])}
    return list(keys), np.array([keys.get(row, 0) for row in rows], np.intp)[places]


def _numbers(grouping: Grouping, drawn: Drawn) -> Floats:
    values = drawn.values(grouping)
    if isinstance(grouping, CaseGrouping):
        return np.array([label for label, _ in grouping.cases], float)[values]
    return (values + grouping.offset) / grouping.scale
