"""`compare`: contracts against each other, on the same deals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import ALWAYS, Grouping, cell_of, seats_read, without_slow_tests
from dealprints.double_dummy.scoring import imps, matchpoints
from dealprints.double_dummy.solver import UNSOLVED, Advance, tables
from dealprints.formats.bulk import Boards
from dealprints.formats.write import deal_writer
from dealprints.plumbing.files import PathLike, files_read
from dealprints.plumbing.progress import progress
from dealprints.queries.clusters import Clusters, Sums
from dealprints.queries.groupings import load_grouping
from dealprints.queries.images import Drawn
from dealprints.queries.request import as_list
from dealprints.queries.result import column_names
from dealprints.queries.survey import RowKey, rows_in
from dealprints.tricks.comparison import KINDS, Comparison, figure_columns
from dealprints.tricks.plans import TRICKS, ContractPlan, Outcomes, plans_of_side, read_plans
from dealprints.tricks.sample import DealSample, SolvedBatch
from dealprints.tricks.verdicts import Figures, against_first, by_rows, ranking

_SIDES = ("North-South", "East-West")
_RANKED = 10  # contracts that are listed, when none is given

_Totals = dict[tuple[RowKey, int, str], Sums]  # by row, plan and figure


def compare(
    filter: PathLike | None = None,
    contracts: str | Iterable[str] | None = None,
    n: int | None = None,
    *,
    seed: int | None = None,
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    opponents: PathLike | None = None,
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
    by: str | Iterable[str] = (),
    library: PathLike | None = None,
    output: PathLike | Iterable[PathLike] | None = None,
) -> Comparison:
    """Play each contract double dummy on the same deals that pass a filter; with none, rank a side's best.

    A contract is such as "3NT S", "4SX W", "4M S" (the longer major) or "Pass", and may depend on the deal:
    "3NT S if s.hcp >= 16 else 2NT S". The frame has `contract`, `makes` (a share), `tricks` and `score`
    (means), and `imps` and `matchpoints` (from 0 to 1) against the first contract, for each value of the
    `by` expressions. Scores are for the side that declares that one. Nobody is vulnerable unless `vul` or
    the filter says so. `output` names files for the deals with their swings.

    With neither `n` nor `seed`, the deals come from the `library` as for `odds`. Otherwise `n` (500) are
    solved. The other arguments are those of `deal`.
    """
    with files_read():
        sample = DealSample(
            filter, n, seed=seed, preset=preset, system=system, opponents=opponents, dealer=dealer, vul=vul,
            by=by, library=library,
        )  # fmt: skip
        comparison = compare_contracts(contracts, sample, output)
    if sample.stop:
        raise sample.stop
    return comparison


def compare_contracts(
    contracts: str | Iterable[str] | None, sample: DealSample, output: PathLike | Iterable[PathLike] | None
) -> Comparison:
    """Of the deals that were solved before any `sample.stop`."""
    system, opponents = sample.systems
    read = cache(partial(load_grouping, system=system, opponents=opponents, filter_source=sample.filter))
    if contracts is None:
        side = _side_known(sample)
        candidates = plans_of_side(side, read)
        plans = [plan for pair in candidates for plan in pair]
    else:
        plans = read_plans(as_list(contracts), read)
        side = next((each.declarer % 2 for plan in plans for each in plan.contracts if each), 0)
    with ExitStack() as stack:
        writer = None if output is None else stack.enter_context(deal_writer(output, None))
        batches = _solved_deals(plans, sample)
        if contracts is None:
            plans = _best(candidates, side, batches())
        totals: _Totals = defaultdict(Sums)
        try:
            with progress("solved deals", None) as advance:
                for drawn, tricks in batches():
                    outcomes = [plan.outcomes(drawn, tricks, side) for plan in plans]
                    more = _totals(drawn, outcomes, sample.question.groupings)
                    if writer:
                        writer.write(writer.encode(_swings(drawn, plans, outcomes, sample)))
                    totals.update({key: totals[key] + sums for key, sums in more.items()})
                    advance(more[(), 0, "score"].samples)
        except KeyboardInterrupt as stop:
            if not totals[(), 0, "score"].samples:
                raise
            sample.stop = stop
    return _comparison(plans, side, totals, sample, ranked=contracts is None)


def _side_known(sample: DealSample) -> int:
    """East-West if only their cards are preset or, with no presets, asked about."""
    known = without_slow_tests(sample.question.passing) if sample.known == ALWAYS else sample.known
    return int({seat % 2 for seat in seats_read(known)} == {1})


def _solved_deals(plans: Sequence[ContractPlan], sample: DealSample) -> Callable[[], Iterator[SolvedBatch]]:
    """A new deal is solved only for the declarers and strains that it is played in."""

    def solve(drawn: Drawn, advance: Advance) -> NDArray[np.int8]:
        wanted = np.zeros((len(drawn), 4, 5), np.bool_)
        for contract, deals in (each for plan in plans for each in plan.played(drawn)):
            wanted[deals, contract.declarer, contract.strain] = True
        return tables(drawn.holdings, advance, wanted)

    if images := sample.images([plan.choice for plan in plans]):
        return lambda: ((drawn, drawn.tricks) for drawn in images() if drawn.tricks is not None)
    return sample.solved(solve).__iter__


def _best(
    candidates: Sequence[Sequence[ContractPlan]], side: int, batches: Iterable[SolvedBatch]
) -> list[ContractPlan]:
    """By total score, each with its better declarer. `4M` is left out if it is always the same suit."""
    points: dict[ContractPlan, float] = defaultdict(float)
    suits: dict[ContractPlan, set[object]] = defaultdict(set)
    for drawn, tricks in batches:
        for plan in (plan for pair in candidates for plan in pair):
            points[plan] += float(plan.outcomes(drawn, tricks, side).score @ drawn.weights)
            if len(suits[plan]) < len(plan.contracts):
                suits[plan].update(each for each, deals in plan.played(drawn) if drawn.weights[deals].size)
    plans = (max(pair, key=points.__getitem__) for pair in candidates)
    distinct = (plan for plan in plans if len(suits[plan]) == len(plan.contracts))
    return sorted(distinct, key=lambda plan: -points[plan])[:_RANKED]


def _totals(drawn: Drawn, outcomes: Sequence[Outcomes], groupings: Sequence[Grouping]) -> _Totals:
    totals: _Totals = {}
    for asked in (groupings, ()) if groupings else ((),):
        rows, places = rows_in(drawn, asked)
        clusters = Clusters(drawn.sources, places, len(rows), drawn.weights)
        for number, (tricks, makes, score) in enumerate(outcomes):
            played, gains = tricks != UNSOLVED, score - outcomes[0].score
            figures = {
                "makes": clusters.sums(makes, played),
                "tricks": clusters.sums(tricks, played),
                "score": clusters.sums(score),
                "imps": clusters.sums(imps(gains)),
                "matchpoints": clusters.sums(matchpoints(gains)),
            }
            for figure, sums in figures.items():
                totals.update(((row, number, figure), each) for row, each in zip(rows, sums, strict=True))
    return totals


def _comparison(
    plans: Sequence[ContractPlan], side: int, totals: _Totals, sample: DealSample, ranked: bool
) -> Comparison:
    def figures(row: RowKey, number: int) -> Figures:
        plan = plans[number]
        swings = plan.possible_swings(plans[0], side) if number else np.zeros(1)
        possible = {
            "tricks": TRICKS,
            "score": plan.possible_scores(side),
            "imps": imps(swings),
            "matchpoints": matchpoints(swings),
        }
        means = {name: sample.mean(totals[row, number, name], values) for name, values in possible.items()}
        return {"makes": sample.share(totals[row, number, "makes"]), **means}

    groupings = sample.question.groupings
    keys = sorted({row for row, _, _ in totals if row})
    found = {row: [figures(row, number) for number in range(len(plans))] for row in [(), *keys]}
    names = column_names((each.text for each in groupings), KINDS)
    labels = {row: dict(zip(names, map(cell_of, groupings, row), strict=False)) for row in found}
    rows = tuple(
        {**labels[row], "contract": plan.label, **figure_columns(each)}
        | {"samples": sample.size(totals[row, 0, "score"])}
        for row in keys or [()]
        for plan, each in zip(plans, found[row], strict=True)
    )
    deals = sample.size(totals[(), 0, "score"])
    lines = [
        f"{sample.described(deals)}. Scores are {_SIDES[side]}'s.",
        *(ranking if ranked else against_first)(plans, found[()], sample.is_one_deal),
        *by_rows(plans, [(labels[row], found[row]) for row in keys]),
    ]
    question = sample.headline([plan.choice for plan in plans])
    return Comparison(
        deals, sample.seed, "\n".join(lines), question=question, from_library=sample.from_library, _rows=rows
    )


def _swings(
    drawn: Drawn, plans: Sequence[ContractPlan], outcomes: Sequence[Outcomes], sample: DealSample
) -> Boards:
    """A solved deal is written once, as one of its passing images, with the number of those as its weight."""
    import polars as pl

    order = np.random.default_rng(0).exponential(1 / drawn.weights).argsort()
    chosen = order[np.unique(drawn.sources[order], return_index=True)[1]][: 1 if sample.is_one_deal else None]
    some, groupings = drawn[chosen], sample.question.groupings
    columns = [
        pl.Series(f"by({each.text})", [cell_of(each, value) for value in some.values(each).tolist()])
        for each in groupings
    ]
    for label, (tricks, _, score) in dict(zip((plan.label for plan in plans), outcomes, strict=True)).items():
        values: dict[str, NDArray[Any]] = {
            "tricks": tricks,
            "score": score,
            "imps": imps(score - outcomes[0].score),
        }
        for name, each in values.items():
            column = pl.Series(f"{name}({label})", each[chosen], pl.Int32)
            columns.append(column.replace(UNSOLVED, None) if name == "tricks" else column)
    if sample.from_library:
        weights = np.bincount(np.searchsorted(some.sources, drawn.sources), drawn.weights, len(some))
        columns.append(pl.Series("weight", weights / len(sample.question.boards)))
    return Boards(
        np.ascontiguousarray(some.holdings), some.sources + 1, some.dealers, some.vulnerabilities
    ).with_extras(*columns)
