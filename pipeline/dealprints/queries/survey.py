"""What cannot be counted, measured on a sample of deals: double-dummy results above all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import (
    Condition,
    Grouping,
    all_of,
    cost_of,
    is_slow,
    roots_of,
    without_slow_tests,
)
from dealprints.counting.limits import MAX_TRIES
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import DealprintsError, warn
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import in_threads
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.sampler import BATCH

_STEPS_IN_A_BATCH = 4 * 10**8  # of solving, which is as often as the bar moves


@dataclass
class Survey:
    drawn: int = 0  # deals that meet all that needs no solver
    given: int = 0  # of those, the deals that meet the givens
    rows: Counter[Row] = field(default_factory=Counter)  # of those, the deals that pass, by their values
    stopped: bool = False  # by Ctrl-C


def survey(
    given: Condition, condition: Condition, groupings: Sequence[Grouping], deals: int, key: str
) -> Survey:
    """Tests so many deals, in their order, so that stopping early does not favour those solved quickly."""
    asked = (all_of([given, condition]), *groupings)
    slow = any(map(is_slow, asked))
    if slow:
        from dealprints.double_dummy.dds import load_solver

        load_solver()
    cost = sum(max(map(cost_of, roots_of(each))) for each in asked)
    size = max(1, _STEPS_IN_A_BATCH // cost) if slow else BATCH
    proposal = Proposer().propose(without_slow_tests(all_of([given, condition])))
    stream, found = DealStream(proposal, key, deals, usable_cores(), MAX_TRIES), Survey()

    def batches() -> Iterator[Holdings]:
        for start in range(0, deals if proposal.branches else 0, size):
            wanted = min(size, deals - start)
            if len(holdings := stream.take(wanted)) < wanted:
                raise DealprintsError(
                    "too few deals were found: the filter is too costly to count and too rare"
                )
            yield holdings

    def test(holdings: Holdings) -> tuple[int, int, list[Row]]:
        met = holdings[passing(given, holdings)]
        passed = met[passing(condition, met)]
        columns = [group_values(each, passed).tolist() for each in groupings]
        return len(holdings), len(met), list(zip(*columns, strict=True)) if columns else [()] * len(passed)

    try:
        with (
            progress("solving" if slow else "sampling", deals) as advance,
            closing(in_threads(test, batches(), usable_cores())) as results,
        ):
            for drawn, met, rows in results:
                found = Survey(found.drawn + drawn, found.given + met, found.rows + Counter(rows))
                advance(drawn)
    except KeyboardInterrupt:
        if not found.drawn:
            raise
        found.stopped = True
        warn(f"stopped after {found.drawn:,} of {counted(deals, 'deal')}: this is the answer so far")
    return found
