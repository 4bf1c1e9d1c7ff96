"""Reads a filter back, and says whether it can be counted."""

from dataclasses import dataclass

from dealprints.conditions.evaluate import one_search, record_fields
from dealprints.conditions.tree import (
    DEALS_TO_SOLVE,
    NEVER,
    Condition,
    ParTerm,
    Term,
    TricksTerm,
    contents,
    is_slow,
)
from dealprints.counting.count import check_countable
from dealprints.counting.limits import TooCostly
from dealprints.plumbing.files import PathLike, usable_cores
from dealprints.plumbing.progress import duration
from dealprints.plumbing.text import counted
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.board_cycle import Setting, board_cycle, meanings
from dealprints.queries.describe import describe
from dealprints.queries.images import FEWEST_SOLVED
from dealprints.queries.load import load_filter, warn_about
from dealprints.queries.request import MOST_DEALS, warn_of_unreachable_rules


@dataclass(frozen=True, repr=False)
class Explanation:
    """`text` is the filter in plain words, and `exact` whether `odds` counts it rather than estimates."""

    text: str
    exact: bool

    def __repr__(self) -> str:
        return self.text


def explain(
    filter: PathLike | None = None,
    *,
    system: PathLike = "standard",
    opponents: PathLike | None = None,
    n: int = DEALS_TO_SOLVE,
) -> Explanation:
    """A filter (its text, a file, a dealer script or a shipped name) in plain words.

    If it asks for double-dummy results, the text says how long solving `n` deals will take.
    """
    n = whole_number(n, "the number of deals to solve", 1, MOST_DEALS)
    loaded = load_filter(filter, system=system, opponents=opponents, records=True)
    warn_about(loaded)
    warn_of_unreachable_rules(system, opponents)
    exact, remark = _countable(loaded.condition, board_cycle(None, None, loaded))
    if is_slow(loaded.condition) and not record_fields(loaded.condition):
        remark = _time_to_solve(loaded.condition, n)
    return Explanation("\n".join([*describe(loaded), remark]), exact)


def _countable(condition: Condition, boards: list[Setting]) -> tuple[bool, str]:
    if record_fields(condition):
        return False, "It asks about a played deal's record, so it has no odds: only `find` can use it."
    try:
        if sum(each != NEVER and check_countable(each) for each in meanings(condition, boards)):
            return True, "It can be counted exactly."
    except TooCostly as refusal:
        return False, f"It is too costly to count exactly, since {refusal}: `odds` gives an estimate."
    return True, "It can be counted exactly: no deal passes it."


def _time_to_solve(condition: Condition, deals: int) -> str:
    from dealprints.double_dummy.solver import SECONDS_FOR_MAKES, SECONDS_FOR_TABLE, SECONDS_FOR_TRICKS

    costs: dict[Condition | Term, float] = {}
    for part in contents(condition):
        if isinstance(part, ParTerm):
            costs[ParTerm()] = SECONDS_FOR_TABLE
        elif isinstance(part, TricksTerm):
            costs.setdefault(part, SECONDS_FOR_TRICKS)
        elif asked := one_search(part):
            costs[asked[0]] = SECONDS_FOR_MAKES
    seconds, cores = deals * min(sum(costs.values()), SECONDS_FOR_TABLE) / usable_cores(), usable_cores()
    return (
        "It asks for double-dummy results, so `odds` gives an estimate: at once, if "
        f"{FEWEST_SOLVED} deals of the library pass the rest of it. Solving {counted(deals, 'new deal')} "
        f"(-n) takes about {duration(seconds)} on {counted(cores, 'core')}."
    )
