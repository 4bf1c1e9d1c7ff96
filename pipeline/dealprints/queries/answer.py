"""Answers a question: by counting where that is affordable, else from a sample of new or solved deals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from operator import call

from dealprints.conditions.tree import ALWAYS, DEALS_TO_SOLVE, Grouping, Label, is_slow, without_slow_tests
from dealprints.counting.limits import TooCostly
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.queries.clusters import Sums
from dealprints.queries.images import check_library, library_suffices
from dealprints.queries.means import estimated_mean, exact_mean
from dealprints.queries.question import Question
from dealprints.queries.result import Mean, Odds
from dealprints.queries.shares import Counting, OnBoards
from dealprints.queries.survey import RowKey, Survey, survey, survey_library
from dealprints.sampling.estimate import Estimate, Interval, wilson

_Rows = dict[RowKey, Odds]  # with the whole under ()

_DEALS_FOR_A_MEAN = 50_000  # which give it to a hundredth of its standard deviation


def answer(
    question: Question,
    *,
    seed: int | None = None,
    solve: int | None = None,
    library: PathLike | None = None,
    simulate: int | None = None,
    estimate: bool = True,
) -> Odds:
    """The odds, rows and means, averaged over the boards that the question allows.

    With no `seed` and no number of deals to `solve`, double-dummy results come from the library if enough of
    its deals pass. Without `estimate`, odds that cannot be counted raise TooCostly; means may be estimated.
    """
    check_library(library, seed, solve)
    fresh = seed is not None or solve is not None
    work = _Work(question.where_allowed(), seed or 0, solve or DEALS_TO_SOLVE, library, fresh, simulate)
    return work.odds(estimate)


@dataclass
class _Work:
    question: Question
    seed: int
    solve: int
    library: PathLike | None
    fresh: bool  # whether the library is not to be used
    simulate: int | None
    counting: Counting = field(default_factory=Counting)

    def odds(self, estimate: bool) -> Odds:
        question = self.question
        bare, found = replace(question, means=()), None
        try:
            found = self.counting.counted(bare) if self.simulate is None else None
        except TooCostly:
            if not estimate:
                raise
        if found is None and bare.is_slow:
            (rows, sample), counted = self._solved(), {}
        else:
            found = found or self.counting.estimated(bare, self.seed, self.simulate)
            rows, counted = _rows_of(found), self._counted_means(found)
            rest = replace(question, means=tuple(each for each in question.means if each not in counted))
            shown = [row for row in rows if row] if None in rows else None
            sample = self._sample(rest, found, shown) if rest.means else None
        if question.means or sample:
            rows = _with_means(rows, question, counted, sample)
        whole = rows.pop(())
        if None in rows:
            warn("the last row pools the values that were too rare to estimate, and any that were not seen")
        labels = [cache(each.label) for each in question.groupings]

        def labelled(row: RowKey) -> tuple[Label | None, ...]:
            return tuple(map(call, labels, row)) if row else (None,) * len(labels)

        return replace(
            whole,
            _by=tuple(each.text for each in question.groupings),
            _rows=tuple((labelled(row), odds) for row, odds in rows.items()),
        )

    def _counted_means(self, found: OnBoards) -> dict[Grouping, Mapping[Row, int]]:
        """Those that can be, by the groupings and then their own values."""
        counted: dict[Grouping, Mapping[Row, int]] = {}
        for each in self.question.means if self.simulate is None else ():
            asked = replace(self.question, groupings=(*self.question.groupings, each), means=())
            with suppress(TooCostly):
                counted[each] = self.counting.rows_on_boards(asked) if found.rows else {}
        return counted

    def _sample(self, question: Question, found: OnBoards, shown: list[Row] | None = None) -> Survey:
        """`found` is of the deals that pass all that needs no solver."""
        if question.is_slow and not self.fresh and found.rows:
            cheap = without_slow_tests(question.passing)
            if library_suffices(cheap, question.kinds_of_board(), self.library):
                return survey_library(question, self.library, shown)
        if not found.passing:
            return Survey()
        deals = self.solve if question.is_slow else min(self.simulate or _DEALS_FOR_A_MEAN, _DEALS_FOR_A_MEAN)
        return survey(question, found.passing, deals, f"survey {self.seed}", shown)

    def _solved(self) -> tuple[_Rows, Survey | None]:
        """The odds of all that needs no solver, times the share of such deals that pass once solved."""
        question = self.question
        found = self.counting.found(question.without_slow_tests(), self.seed)
        base = _rows_of(found)[()]
        if not base.probability:
            return {(): base}, Survey() if base.high else None
        sample = self._sample(question, found)
        chance, total = self._chance(sample, base), None if is_slow(question.given) else base.total
        rows: _Rows = {
            row: _inexact(chance(sample.passing(row)), total) for row in sorted(filter(None, sample.rows))
        }
        whole = replace(base, exact=False)
        if is_slow(question.passing):
            whole = _inexact(chance(sample.passing()), total)
        return {(): replace(whole, _boards=found.boards if total else 1), **rows}, sample

    def _chance(self, sample: Survey, base: Odds) -> Callable[[Sums], Interval]:
        """The odds of a row, from its share of the sample."""
        question, factor = self.question, Interval(float(base.probability), float(base.low), float(base.high))
        if not is_slow(question.given):
            return lambda sums: _product(sums.share(), factor).capped()
        if sample.from_library or without_slow_tests(question.condition) == ALWAYS:
            _check_givens_met(sample)
            return Sums.share
        # The sample was narrowed by the condition, so the chance of the givens takes one of its own.
        alone = Question(ALWAYS, question.given, boards=question.boards)
        cheap = self.counting.found(Question(without_slow_tests(alone.given), boards=alone.boards), self.seed)
        givens = survey(alone, cheap.passing, sample.given.samples, f"givens {self.seed}")
        _check_givens_met(givens)
        sample.stopped |= givens.stopped
        factor = factor.over(givens.given.share())
        return lambda sums: _product(wilson(sums.total, sample.given.count), factor).capped()


def _check_givens_met(sample: Survey) -> None:
    if not sample.given.total:
        advice = "" if sample.from_library else ": raise -n"
        raise InputError(f"no deal of the {sample.given.samples:,} solved met the givens{advice}")


def _product(one: Interval, other: Interval) -> Interval:
    """Of two independent estimates."""
    if one.value == 0 or other.value == 0:
        return Interval(0.0, 0.0, one.high * other.high)
    return one.over(Interval(1 / other.value, 1 / other.high, 1 / other.low))


def _rows_of(found: OnBoards) -> _Rows:
    rows: _Rows
    if isinstance(estimate := found.rows, Estimate):
        rows = {row: _inexact(each, found.total) for row, each in estimate.rows.items()}
        rows |= {None: _inexact(estimate.rest, found.total)} if estimate.rest else {}
        whole = _inexact(estimate.whole, found.total)
    else:
        alike = {deals: _exact(deals, found.total) for deals in set(estimate.values())}  # few, for many rows
        rows = {row: alike[deals] for row, deals in estimate.items()}
        whole = _exact(sum(estimate.values()), found.total)
    return rows | {(): replace(whole, _boards=found.boards)}


def _exact(deals: int, total: int | None) -> Odds:
    probability = Fraction(deals, total or 1)
    return Odds(deals, total, probability, True, probability, probability)


def _inexact(interval: Interval, total: int | None) -> Odds:
    return Odds(None, total, interval.value, False, interval.low, interval.high)


def _with_means(
    rows: _Rows, question: Question, counted: Mapping[Grouping, Mapping[Row, int]], sample: Survey | None
) -> _Rows:
    """The means that were not counted are in the sample, in their order."""
    sampled = [each for each in question.means if each not in counted] if sample else []
    means: dict[RowKey, list[tuple[str, Mean]]] = {key: [] for key in rows}
    for each in question.means:
        values: dict[RowKey, Counter[int]] = defaultdict(Counter)
        for (*row, value), deals in counted.get(each, {}).items():
            for key in {tuple(row) if tuple(row) in rows else None, ()}:
                values[key][value] += deals
        for key, figures in means.items():
            if sample and each in sampled:
                mean = estimated_mean(each, sample.mean(key, sampled.index(each)))
            else:
                mean = exact_mean(each, values[key])
            figures.append((each.text, mean))
    rows = {key: replace(odds, _means=tuple(means[key])) for key, odds in rows.items()}
    if sample:
        for key, odds in rows.items():
            rows[key] = replace(odds, exact=False, samples=sample.size(key), from_library=sample.from_library)
        rows[()] = replace(
            rows[()], _estimated_means=frozenset(each.text for each in sampled), _stopped=sample.stopped
        )
    return rows
