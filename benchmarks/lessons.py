"""The time to a handout of sixteen boards, start-up included. The target is 3 s for each.

No peer is timed: `dealer` knows no bidding system, and mixes or levels only by dice tuned by hand.
"""

from measuring import DEALPRINTS, best_of, print_table

from dealprints.plumbing.files import config_files

MIX = "--mix lesson-stayman=2 --mix lesson-transfers=1"
SETS = (
    *(name for name in config_files("filters", ".filter") if name.startswith("lesson-")),
    "--mix stayman=2 --mix transfers=1",
    MIX,
    f"{MIX} --mix lesson-weak-two=1 --rotate --calls",
    "strong-notrump --level n.response",
    "lesson-notrump --level n.response",
)


def row(options: str) -> list[str]:
    best = best_of(2, [DEALPRINTS, "deal", *options.split(), "--seed", 1, "--format", "html"])
    return [f"`{options}`", f"{best.wall:.1f} s", f"{best.cpu:.1f} s"]


if __name__ == "__main__":
    print_table(("Set", "Wall time", "CPU time"), map(row, SETS))
