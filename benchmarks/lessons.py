"""The CPU time of sixteen boards, as a multiple of a trivial `odds`, which is nearly all start-up.

The target for one lesson is 1.7.

No peer is timed: `dealer` knows no bidding system, and mixes or levels only by dice tuned by hand.
"""

from measuring import DEALPRINTS, print_table, run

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


def cpu(*arguments: object) -> float:
    return min(run([DEALPRINTS, *arguments]).cpu for _ in range(2))


def row(options: str, start_up: float) -> list[str]:
    times = (cpu("deal", *options.split(), "--seed", 1, "--format", each) for each in ("pbn", "html"))
    return [f"`{options}`", *(f"{seconds:.2f} s, {seconds / start_up:.1f} times" for seconds in times)]


if __name__ == "__main__":
    trivial = cpu("odds", "s.hcp >= 12")
    print_table(("Set", "PBN", "Handout"), (row(options, trivial) for options in SETS))
