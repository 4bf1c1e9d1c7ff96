"""`compare`: contracts against each other, on the same deals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import ALWAYS, CaseGrouping, Condition, Filter
from dealprints.double_dummy.contracts import Contract
from dealprints.double_dummy.scoring import imps, is_vulnerable, matchpoints, scores
from dealprints.double_dummy.solver import UNSOLVED, tables
from dealprints.formats.bulk import Boards
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import compact, plain, quoted
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from dealprints.queries.request import as_list
from dealprints.sampling.estimate import Interval
from dealprints.tricks.sample import Comparison, Sample, mean, row_of, share

_MOST_CONTRACTS = 40
_SIDES = ("North-South", "East-West")
_TRICKS = np.arange(14)
_OUTCOME = np.dtype([("tricks", np.int8), ("makes", np.bool_), ("score", np.int16)])


@dataclass(frozen=True)
class Plan:
    """On each deal, the contract of the first condition that holds. A contract of None is a pass-out."""

    label: str
    conditions: tuple[Condition, ...]
    contracts: tuple[Contract | None, ...]

    def choices(self, boards: Boards) -> NDArray[np.intp]:
        chosen = np.full(len(boards), -1)
        for number, condition in enumerate(self.conditions):
            rest = np.flatnonzero(chosen < 0)
            dealers, vulnerabilities = boards.dealers[rest], boards.vulnerabilities[rest]
            holds = passing(
                condition, boards.holdings[rest], dealers=dealers, vulnerabilities=vulnerabilities
            )
            chosen[rest[holds]] = number
        return chosen


def compare(
    filter: PathLike | None,
    contracts: str | Iterable[str],
    n: int = 500,
    *,
    seed: int = 0,
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    dealer: Seat | str | None = None,
    vul: Vulnerability | str | None = None,
) -> Comparison:
    """Play each contract double dummy on the same `n` deals that pass a filter.

    A contract is such as "3NT S", "4SX W" or "Pass", and may depend on the deal:
    "3NT S if s.hcp >= 16 else 2NT S". The frame has `contract`, `makes` (a share), `tricks` and `score`
    (means), and `imps` and `matchpoints` (from 0 to 1) against the first contract. Scores are for the side
    that declares that one. Nobody is vulnerable unless `vul` or the filter says so. The other arguments are
    those of `deal`.
    """
    loaded = load_filter(filter, system=system)
    plans = read_plans(as_list(contracts), loaded, system)
    sample = Sample(loaded, n, seed, preset, system, dealer, vul)
    comparison = compare_plans(plans, sample)
    if sample.stop:
        raise sample.stop
    return comparison


def read_plans(texts: Sequence[str], filter: Filter, system: PathLike) -> list[Plan]:
    """Conditions may use the kinds of hand that the filter defines."""
    if not 1 <= len(texts) <= _MOST_CONTRACTS:
        raise InputError(f'give from 1 to {_MOST_CONTRACTS} contracts, such as "3NT S", not {len(texts)}')
    return [_read_plan(text, filter, system) for text in texts]


def _read_plan(text: str, filter: Filter, system: PathLike) -> Plan:
    if not isinstance(text, str):
        raise InputError(f'a contract is text such as "3NT S", not {type(text).__name__}')
    branches = [re.split(r"(?i)\bif\b", branch) for branch in re.split(r"(?i)\belse\b", plain(text))]
    if [len(branch) for branch in branches] != [2] * (len(branches) - 1) + [1]:
        example = '"3NT S if s.hcp >= 16 else 2NT S"'
        raise InputError(f"in the contract {quoted(text)}, each `if` needs its `else`, as in {example}")
    contracts = [None if compact(name) in ("P", "PASS") else Contract.parse(name) for name, *_ in branches]
    tests = [" ".join(test.split()) for _, test in branches[:-1]]
    names = [str(contract or "Pass") for contract in contracts]
    label = "".join(f"{name} if {test} else " for name, test in zip(names, tests, strict=False)) + names[-1]
    try:
        conditions = [_read_condition(test, filter, system) for test in tests]
    except InputError as error:
        raise InputError(f"in the contract {quoted(text)}: {error}") from None
    return Plan(label, (*conditions, ALWAYS), tuple(contracts))


def _read_condition(text: str, filter: Filter, system: PathLike) -> Condition:
    grouping = load_grouping(text, system=system, filter_source=filter) if text else None
    if isinstance(grouping, CaseGrouping):
        for label, condition in grouping.cases:
            if label is True:
                return condition
    raise InputError(f"after `if` comes a condition such as s.hcp >= 16, not {quoted(text)}")


def compare_plans(plans: Sequence[Plan], sample: Sample) -> Comparison:
    """Of the deals that were solved before any `sample.stop`."""
    side = next((each.declarer % 2 for plan in plans for each in plan.contracts if each), 0)
    batches: list[NDArray[Any]] = []
    with sample.batches(batches) as dealt:
        batches.extend(_outcomes(plans, side, boards, sample) for boards in dealt)
    outcomes = np.concatenate(batches).T
    rows, lines = [], [f"{sample.described(outcomes.shape[1])}. Scores are {_SIDES[side]}'s."]
    for number, (plan, results) in enumerate(zip(plans, outcomes, strict=True)):
        played = results[results["tricks"] != UNSOLVED]
        gains = results["score"].astype(np.int64) - outcomes[0]["score"]
        swings = _possible_swings(plan, plans[0], side) if number else np.zeros(1)
        at_imps, at_pairs = mean(imps(gains), imps(swings)), mean(matchpoints(gains), matchpoints(swings))
        figures = {
            "makes": share(played["makes"]) if len(played) else None,
            "tricks": mean(played["tricks"], _TRICKS) if len(played) else None,
            "score": mean(results["score"], [_possible_scores(each, side) for each in plan.contracts]),
            "imps": at_imps,
            "matchpoints": at_pairs,
        }
        rows.append(row_of("contract", plan.label, figures))
        if number:
            lines.append(_verdict(plan, plans[0], at_imps, at_pairs))
    if len(plans) == 1:
        lines.append(_alone(rows[0]))
    return Comparison(outcomes.shape[1], sample.order.seed, "\n".join(lines), _rows=tuple(rows))


def _outcomes(plans: Sequence[Plan], side: int, boards: Boards, sample: Sample) -> NDArray[Any]:
    """By [deal, plan]. A deal is solved only for the declarers and strains that it is played in."""
    played = [
        (column, contract, choices == number)
        for column, (plan, choices) in enumerate((plan, plan.choices(boards)) for plan in plans)
        for number, contract in enumerate(plan.contracts)
        if contract
    ]
    wanted = np.zeros((len(boards), 4, 5), np.bool_)
    for _, contract, marks in played:
        wanted[marks, contract.declarer, contract.strain] = True
    solved = sample.solved(boards, partial(tables, boards.holdings, wanted=wanted))
    outcomes = np.full((len(solved), len(plans)), np.array((UNSOLVED, False, 0), _OUTCOME))
    for column, contract, marks in played:
        deals = np.flatnonzero(marks[: len(solved)])
        taken = solved[deals, contract.declarer, contract.strain]
        vulnerable = is_vulnerable(contract.declarer, boards.vulnerabilities[deals])
        outcomes["tricks"][deals, column] = taken
        outcomes["makes"][deals, column] = taken >= contract.tricks_needed
        outcomes["score"][deals, column] = _sign(contract, side) * scores(contract, taken, vulnerable)
    return outcomes


def _sign(contract: Contract, side: int) -> int:
    return 1 if contract.declarer % 2 == side else -1


def _possible_scores(contract: Contract | None, side: int) -> NDArray[np.int64]:
    """By [vulnerable, tricks]."""
    if contract is None:
        return np.zeros((2, len(_TRICKS)), np.int64)
    return _sign(contract, side) * scores(contract, _TRICKS, [[False], [True]])


def _possible_swings(plan: Plan, first: Plan, side: int) -> NDArray[np.int64]:
    """All that one plan could gain on the other. With one declarer and strain, both take the same tricks."""
    swings = []
    for ours, theirs in product(plan.contracts, first.contracts):
        gained, lost = _possible_scores(ours, side), _possible_scores(theirs, side)
        same_play = ours and theirs and (ours.declarer, ours.strain) == (theirs.declarer, theirs.strain)
        swings.append((gained - lost if same_play else np.subtract.outer(gained, lost)).ravel())
    return np.concatenate(swings)


def _verdict(plan: Plan, first: Plan, at_imps: Interval, at_pairs: Interval) -> str:
    ours, theirs = (f"'{each.label}'" if len(each.contracts) > 1 else each.label for each in (plan, first))
    if at_imps.low == at_imps.high == 0 and at_pairs.low == at_pairs.high:
        return f"{ours} and {theirs} always score the same."
    figure = f"{at_imps.value:+.2f} IMPs a board", f"{at_pairs.value:.1%}"
    findings = [
        "is better" if interval.low > even else "is worse" if interval.high < even else None
        for interval, even in ((at_imps, 0), (at_pairs, 0.5))
    ]
    if not any(findings):
        return f"The sample cannot tell {ours} from {theirs}, at IMPs or at matchpoints: more deals might."
    clauses = [
        f"{finding} at {form} ({amount})"
        for finding, form, amount in zip(findings, ("IMPs", "matchpoints"), figure, strict=True)
        if finding
    ]
    doubt = "" if all(findings) else f"; at {'matchpoints' if findings[0] else 'IMPs'} the sample cannot tell"
    return f"Against {theirs}, {ours} {' and '.join(clauses)}{doubt}."


def _alone(row: dict[str, Any]) -> str:
    if row["makes"] is None:
        return "Every deal of the sample is passed out."
    ends = f"{row['makes_low']:.1%} to {row['makes_high']:.1%}"
    when = " that it is played" if "Pass" in row["contract"] else ""
    return f"{row['contract']} makes {row['makes']:.1%} of the time{when}; the 95% interval is {ends}."
