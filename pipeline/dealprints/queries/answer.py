"""Answers a question: by counting where that is affordable, else from a sample."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache

from dealprints.cards.counts import total_deals
from dealprints.conditions.tree import (
    ALWAYS,
    DEALS_TO_SOLVE,
    NEVER,
    Label,
    is_slow,
    without_slow_tests,
)
from dealprints.counting.count import count_deals, count_rows
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import InputError, warn
from dealprints.queries.board_cycle import Setting
from dealprints.queries.means import exact_mean, sample_mean
from dealprints.queries.question import Question
from dealprints.queries.result import Mean, Odds
from dealprints.queries.spreads import Spread, spread_in, spreads
from dealprints.queries.survey import Survey, survey
from dealprints.sampling.estimate import Estimate, Interval, estimate_odds, simulate_odds, wilson
from dealprints.sampling.rejection import Proposer

_Labels = tuple[Label | None, ...]  # all None in the row that pools the rare ones

_DEALS_FOR_A_MEAN = 50_000  # which give it to a hundredth of its standard deviation


def answer(question: Question, *, seed: int = 0, solve: int = DEALS_TO_SOLVE, estimate: bool = True) -> Odds:
    """The odds, rows and means. Without `estimate`, odds that cannot be counted raise TooCostly."""
    return on_first_board(question, seed, solve, None, estimate)[0]


def on_first_board(
    question: Question, seed: int, solve: int, simulate: int | None, estimate: bool = True
) -> tuple[Odds, Setting | None]:
    """The odds on the first board that has any, and that board if the choice matters."""
    choices, impossible = question.by_board(), None
    for settled in choices:
        if simulate is not None:
            found = _simulated(settled, simulate, seed)
        elif estimate and any(map(is_slow, (settled.passing, *settled.groupings))):
            found = _solved(settled, seed, solve)
        else:
            found = _counted(settled, seed, estimate)
            found = found and _with_means(found, settled, seed, solve)
        if found and found.high > 0 and settled.condition != NEVER:
            return found, settled.boards[0] if len(choices) > 1 else None
        impossible = impossible or found
    if impossible is None:
        raise InputError("no deal meets the givens, so there is nothing to take the odds among")
    return impossible, None


def _counted(question: Question, seed: int, estimate: bool = True) -> Odds | None:
    total = None
    try:
        total = total_deals() if question.given == ALWAYS else count_deals(question.given)
        if not total:
            return None
        counts = count_rows(question.passing, question.groupings)
    except TooCostly:
        if not estimate:
            raise
        return _estimated(question, total, seed)
    alike = {deals: _exact(deals, total) for deals in set(counts.values())}  # few, where the rows are many
    rows = {row: alike[deals] for row, deals in counts.items()}
    return _with_rows(_exact(sum(counts.values()), total), question, rows)


def _estimated(question: Question, total: int | None, seed: int) -> Odds | None:
    proposer = Proposer()
    givens = proposer.propose(question.given)
    if not givens.branches:
        return None
    estimate = estimate_odds(proposer, givens, total, question.passing, question.groupings, seed)
    if estimate is None:
        return _with_rows(_exact(0, total), question, {})
    return _from_estimate(estimate, question, total)


def _simulated(question: Question, deals: int, seed: int) -> Odds | None:
    givens = Proposer().propose(question.given)
    if not givens.branches:
        return None
    estimate = simulate_odds(givens, question.condition, question.groupings, deals, seed)
    found = _from_estimate(estimate, question, givens.deals if givens.is_direct else None)
    return _with_means(found, question, seed, deals, simulated=deals)


def _solved(question: Question, seed: int, solve: int) -> Odds | None:
    """The odds of all that needs no solver, times the share of such deals that pass when they are solved."""
    cheap = Question(without_slow_tests(question.condition), without_slow_tests(question.given))
    base = _counted(cheap, seed)
    if base is None or base.high == 0:
        return base and _with_means(_with_rows(base, question, {}), question, seed, solve)
    asked = (*question.groupings, *question.means)
    sample = survey(question.given, question.condition, asked, solve, f"solve {seed}")
    tries, factor = sample.drawn, Interval(float(base.probability), float(base.low), float(base.high))
    if is_slow(question.given):
        alone = (
            sample
            if cheap.condition == ALWAYS
            else survey(question.given, ALWAYS, (), solve, f"givens {seed}")
        )
        if not alone.given:
            raise InputError(f"no deal of the {alone.drawn:,} solved met the givens: raise -n")
        if alone is sample:
            tries = sample.given
        else:
            factor = _product(factor, _inverse(wilson(alone.given, alone.drawn)))
    hits: Counter[Row] = Counter()
    for values, deals in sample.rows.items():
        hits[values[: len(question.groupings)]] += deals

    def within(deals: int) -> Odds:
        return _inexact(
            _product(wilson(deals, tries), factor), None if is_slow(question.given) else base.total
        )

    whole = within(hits.total()) if is_slow(question.passing) else replace(base, exact=False)
    found = _with_rows(whole, question, {row: within(hits[row]) for row in sorted(hits)})
    return _with_means(found, question, seed, solve, sample=sample)


def _inverse(share: Interval) -> Interval:
    return Interval(1 / share.value, 1 / share.high, 1 / share.low)


def _product(one: Interval, other: Interval) -> Interval:
    """Of two independent estimates."""
    if one.value == 0 or other.value == 0:
        return Interval(0.0, 0.0, one.high * other.high).times(1)
    return one.over(_inverse(other))


def _exact(deals: int, total: int | None) -> Odds:
    probability = Fraction(deals, total or 1)
    return Odds(deals, total, probability, True, probability, probability)


def _inexact(interval: Interval, total: int | None) -> Odds:
    return Odds(None, total, interval.value, False, interval.low, interval.high)


def _from_estimate(estimate: Estimate, question: Question, total: int | None) -> Odds:
    rows = {row: _inexact(each, total) for row, each in estimate.rows.items()}
    found = _with_rows(_inexact(estimate.whole, total), question, rows)
    if not question.groupings or estimate.rest is None:
        return found
    warn("the last row pools the values that were too rare to estimate, and any that were not seen")
    return replace(found, _rows=(*found._rows, ((None,) * len(found._by), _inexact(estimate.rest, total))))


def _with_rows(whole: Odds, question: Question, rows: Mapping[Row, Odds]) -> Odds:
    if not question.groupings:
        return whole
    columns = zip(question.groupings, zip(*rows, strict=True), strict=False)
    labels = zip(*(map(cache(grouping.label), values) for grouping, values in columns), strict=True)
    labelled = tuple(zip(labels, rows.values(), strict=True))
    return replace(whole, _by=tuple(grouping.text for grouping in question.groupings), _rows=labelled)


def _labels(question: Question, row: Row) -> _Labels:
    return tuple(grouping.label(value) for grouping, value in zip(question.groupings, row, strict=False))


def _with_means(
    found: Odds,
    question: Question,
    seed: int,
    solve: int,
    sample: Survey | None = None,
    simulated: int | None = None,
) -> Odds:
    """A `sample` is by the groupings and then the means."""
    if not question.means:
        return _noting(found, sample)
    width = len(question.groupings)
    wanted = [(*question.groupings, each) for each in question.means]
    if sample:
        tallied = [spread_in(sample, [*range(width), width + place]) for place in range(len(wanted))]
    elif found.probability:
        deals = solve if question.is_slow else min(simulated or _DEALS_FOR_A_MEAN, _DEALS_FOR_A_MEAN)
        limits = None if simulated else COUNTING
        tallied = spreads(question.passing, wanted, deals=deals, seed=seed, limits=limits)
    else:
        tallied = [Spread(Counter(), Survey() if found.high else None)] * len(wanted)
    sampled = [each for each, spread in zip(question.means, tallied, strict=True) if spread.sample]
    sample = sample or next((spread.sample for spread in tallied if spread.sample), None)
    pooled: _Labels = (None,) * width
    shown = {labels for labels, _ in found._rows}
    means: dict[_Labels, list[tuple[str, Mean]]] = {labels: [] for labels in (*shown, ())}
    for each, spread in zip(question.means, tallied, strict=True):
        values: dict[_Labels, Counter[int]] = defaultdict(Counter)
        for row, deals in spread.deals.items():
            labels = _labels(question, row)
            for key in {labels if labels in shown else pooled, ()}:
                values[key][row[-1]] += deals
        for key, figures in means.items():
            figures.append((each.text, (sample_mean if spread.sample else exact_mean)(each, values[key])))

    def amended(part: Odds, labels: _Labels) -> Odds:
        return replace(part, exact=part.exact and not sampled, _means=tuple(means[labels]))

    return replace(
        amended(_noting(found, sample), ()),
        _rows=tuple((labels, amended(row, labels)) for labels, row in found._rows),
        _estimated_means=frozenset(each.text for each in sampled),
    )


def _noting(found: Odds, sample: Survey | None) -> Odds:
    return replace(found, _surveyed=sample.drawn, _stopped=sample.stopped) if sample else found
