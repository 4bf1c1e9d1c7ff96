"""Times a system's tree and check as whole commands, beside one plain filter for each sequence."""

import time

from measuring import DEALPRINTS, print_table, run

import dealprints
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import all_of
from dealprints.counting.count import cheapest_count
from dealprints.counting.limits import COUNTING
from dealprints.counting.plan import make_plan
from dealprints.sequences.tree import each_branch, grow_tree

SYSTEMS = ("standard", "acol", "strong-club")
ABOVE = 0.002
SAMPLED = 10  # sequences that are counted one by one


def by_plan(system: str) -> float:
    """The CPU-seconds for one sequence, by the counter's general method."""
    branches = list(each_branch(grow_tree(system, "", 20, ABOVE, "none").branches))
    start = time.process_time()
    for branch in branches[:: -(-len(branches) // SAMPLED)]:
        hands = branch.sequence.at.conditions
        plan = make_plan(all_of([hands[Seat.NORTH], hands[Seat.SOUTH]]), (), COUNTING)
        assert sum(cheapest_count(plan, COUNTING).totals(1).values()) * plan.pool_ways == branch.deals
    return (time.process_time() - start) / SAMPLED


def row(system: str) -> list[str]:
    sequences = dealprints.system_tree(system, depth=20, above=ABOVE).height
    tree = run([DEALPRINTS, "system", "tree", system, "--depth", 20, "--above", ABOVE])
    check = run([DEALPRINTS, "system", "check", system])
    figures = 1000 * tree.cpu / sequences, 1000 * by_plan(system), check.cpu
    return [system, f"{sequences:,}", *(f"{seconds:.1f} s" for seconds in figures)]


if __name__ == "__main__":
    print_table(
        ("System", "Sequences", "CPU for 1,000 (target 60 s)", "One by one", "`check`"), map(row, SYSTEMS)
    )
