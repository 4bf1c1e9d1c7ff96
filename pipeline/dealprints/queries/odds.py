"""The odds of a filter: counted where that is affordable, else estimated."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from dealprints.bidding.system_file import load_system
from dealprints.cards.counts import total_deals
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import (
    ALWAYS,
    DEALS_TO_SOLVE,
    NEVER,
    CaseGrouping,
    Condition,
    Grouping,
    Label,
    all_of,
    is_slow,
    sum_on_board,
    without_slow_tests,
)
from dealprints.counting.count import count_deals, count_rows
from dealprints.counting.limits import TooCostly
from dealprints.counting.rule import Row
from dealprints.counting.tallies import conjuncts
from dealprints.filters.presets import parse_presets
from dealprints.plumbing.errors import DealprintsWarning, InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import listed
from dealprints.queries.means import check_number, exact_mean, sample_mean
from dealprints.queries.request import (
    MOST_DEALS,
    MOST_SEED,
    Setting,
    as_list,
    board_cycle,
    read_filter,
    read_groupings,
    warn_of_unreachable_rules,
    whole_number,
)
from dealprints.queries.result import Mean, Odds
from dealprints.queries.survey import Survey, survey
from dealprints.sampling.estimate import Estimate, Interval, estimate_odds, simulate_odds, wilson
from dealprints.sampling.rejection import Proposer

_Labels = tuple[Label | None, ...]  # all None in the row that pools the rare ones

_ROUGH = 1.5  # the ratio of an interval's ends
_DEALS_FOR_A_MEAN = 50_000  # which give it to a hundredth of its standard deviation


@dataclass(frozen=True)
class Question:
    condition: Condition
    given: Condition = ALWAYS
    groupings: tuple[Grouping, ...] = ()
    means: tuple[Grouping, ...] = ()

    def on(self, board: Setting) -> "Question":
        def settle(each: Grouping) -> Grouping:
            if isinstance(each, CaseGrouping):
                return replace(each, cases=tuple((label, board.settle(case)) for label, case in each.cases))
            return replace(each, terms=sum_on_board(each.terms, board.dealer, board.vulnerable))

        groupings, means = tuple(map(settle, self.groupings)), tuple(map(settle, self.means))
        return Question(board.settle(self.condition), board.settle(self.given), groupings, means)

    @property
    def passing(self) -> Condition:
        return all_of([self.given, self.condition])

    @property
    def is_slow(self) -> bool:
        return any(map(is_slow, (self.condition, self.given, *self.groupings, *self.means)))


def odds(
    filter: PathLike | None = None,
    *,
    given: PathLike | None = None,
    by: str | Iterable[str] = (),
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    dealer: Seat | str | None = None,
    vul: Vulnerability | str | None = None,
    simulate: int | None = None,
    seed: int = 0,
    mean: str | Iterable[str] = (),
    n: int = DEALS_TO_SOLVE,
) -> Odds:
    """How often a deal passes a filter: its text, a file, a dealer script or a shipped name.

    The odds are among the deals that pass the filter `given` and hold each `preset`, such as
    "s=AKQ2.J54.T9.8763". Each expression in `by`, such as "s.hcp", breaks them down into rows, and each in
    `mean` is averaged over the passing deals: see `Odds`. All is exact unless counting would cost too much,
    `simulate` asks for so many random deals instead, or double-dummy results are asked for, which `n` deals
    are solved to estimate. An estimate is the same for the same `seed`. Where the dealer or the
    vulnerability matters and `dealer` or `vul` is not given, the first board that the filter allows is used.
    """
    seed = whole_number("the seed", seed, 0, MOST_SEED)
    n = whole_number("the number of deals to solve", n, 1, MOST_DEALS)
    if simulate is not None:
        simulate = whole_number("the number of deals to simulate", simulate, 1, MOST_DEALS)
    loaded, givens = read_filter(filter, system), read_filter(given, system)
    question = Question(
        loaded.condition,
        all_of([givens.condition, loaded.predeal, parse_presets(as_list(preset))]),
        read_groupings(as_list(by), system, loaded, givens),
        read_groupings(as_list(mean), system, loaded, givens),
    )
    for each in question.means:
        check_number(each)
    if simulate is not None and question.is_slow:
        raise InputError("double-dummy results are always estimated: give -n in place of --simulate")
    warn_of_unreachable_rules(system)
    cycle = board_cycle(dealer, vul, loaded, givens)
    found, board = _on_first_board(question, cycle, simulate, seed, n)
    if board:
        _warn_of_board(board, _opener(question.on(board), board, system) if dealer is None else None)
    if simulate is None and not question.is_slow and found.high > _ROUGH * found.low:
        message = "the filter is both too costly to count and very rare, so this estimate is a rough one"
        warnings.warn(message, DealprintsWarning, stacklevel=2)
    return found


def odds_on_first_board(condition: Condition) -> Odds:
    return _on_first_board(Question(condition), board_cycle(None, None), None, 0, DEALS_TO_SOLVE)[0]


def answer(question: Question, seed: int = 0, solve: int = DEALS_TO_SOLVE) -> Odds | None:
    """The odds, rows and means of a question settled on one board. None if no deal meets the givens."""
    if any(map(is_slow, (question.passing, *question.groupings))):
        return _solved(question, seed, solve)
    found = _counted(question, seed)
    return found and _with_means(found, question, seed, solve)


def _on_first_board(
    question: Question, cycle: list[Setting], simulate: int | None, seed: int, solve: int
) -> tuple[Odds, Setting | None]:
    """The odds on the first board that has any, and that board if the choice matters."""
    boards: dict[Question, Setting] = {}
    for board in cycle:
        boards.setdefault(question.on(board), board)
    impossible = None
    for settled, board in boards.items():
        found = answer(settled, seed, solve) if simulate is None else _simulated(settled, simulate, seed)
        if found and found.high > 0 and settled.condition != NEVER:
            return found, board if len(boards) > 1 else None
        impossible = impossible or found
    if impossible is None:
        raise InputError("no deal meets the givens, so there is nothing to take the odds among")
    return impossible, None


def _counted(question: Question, seed: int) -> Odds | None:
    total = None
    try:
        total = total_deals() if question.given == ALWAYS else count_deals(question.given)
        if not total:
            return None
        counts = count_rows(question.passing, question.groupings)
    except TooCostly:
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
    message = "the last row pools the values that were too rare to estimate, and any that were not seen"
    warnings.warn(message, DealprintsWarning, stacklevel=2)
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
    """Each mean is counted if it can be. The others share a `sample` by the groupings and then the means."""
    if not question.means:
        return _noting(found, sample)
    width = len(question.groupings)
    counted: dict[Grouping, Mapping[Row, int]] = {}
    for each in question.means if simulated is None and not is_slow(question.passing) else ():
        with suppress(TooCostly):
            counted[each] = count_rows(question.passing, [*question.groupings, each]) if found.high else {}
    sampled = [each for each in question.means if each not in counted]
    if sample is None and sampled:
        deals = solve if question.is_slow else min(simulated or _DEALS_FOR_A_MEAN, _DEALS_FOR_A_MEAN)
        asked = (*question.groupings, *question.means)
        sample = (
            survey(ALWAYS, question.passing, asked, deals, f"mean {seed}") if found.probability else Survey()
        )
    pooled: _Labels = (None,) * width
    shown = {labels for labels, _ in found._rows}
    means: dict[_Labels, list[tuple[str, Mean]]] = {labels: [] for labels in (*shown, ())}
    for place, each in enumerate(question.means):
        rows = counted.get(each, sample.rows if sample else {})
        spread: dict[_Labels, Counter[int]] = defaultdict(Counter)
        for row, deals in rows.items():
            labels = _labels(question, row)
            for key in {labels if labels in shown else pooled, ()}:
                spread[key][row[width if each in counted else width + place]] += deals
        for key, figures in means.items():
            figures.append((each.text, (exact_mean if each in counted else sample_mean)(each, spread[key])))

    def amended(part: Odds, labels: _Labels) -> Odds:
        return replace(part, exact=part.exact and not sampled, _means=tuple(means[labels]))

    return replace(
        amended(_noting(found, sample), ()),
        _rows=tuple((labels, amended(row, labels)) for labels, row in found._rows),
        _estimated_means=frozenset(each.text for each in sampled),
    )


def _noting(found: Odds, sample: Survey | None) -> Odds:
    return replace(found, _surveyed=sample.drawn, _stopped=sample.stopped) if sample else found


def _opener(question: Question, board: Setting, system: PathLike) -> Seat | None:
    """The seat that the question makes open after the dealer has passed, if it does."""
    asked, bidding = set(conjuncts(question.passing)), load_system(system)
    later = (board.dealer.after(turn) for turn in (1, 2, 3))
    return next((seat for seat in later if asked >= set(conjuncts(bidding.opener(board.dealer, seat)))), None)


def _warn_of_board(board: Setting, opener: Seat | None) -> None:
    message = (
        f"these are the odds on board {board.number} (dealer {board.dealer.name.title()}, vulnerable "
        f"{board.vulnerable.label}), the first that the filter allows. "
    )
    if opener is None:
        message += "Choose with --dealer and --vul."
    else:
        seats = [board.dealer.after(turn).name.title() for turn in range((opener - board.dealer) % 4)]
        passed = f"{listed(seats, 'and')} {'are passed hands' if seats[1:] else 'is a passed hand'}"
        message += (
            f"There {passed}, too weak to open. For {opener.name.title()} to open in first seat, "
            f"add --dealer {opener.letter.lower()}."
        )
    warnings.warn(message, DealprintsWarning, stacklevel=3)
