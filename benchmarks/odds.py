"""Times `odds` as a whole command, beside the time that dealer would need for three right digits.

That takes a 95% interval of half a unit in the third digit. The number of deals follows from the odds, and
dealer's speed on the same condition is measured. Scripts named as arguments are timed too, against start-up.
"""

import sys
from math import floor, log10

from measuring import DEALPRINTS, best_of, print_table, run
from peers import (
    BALANCED,
    DEALER,
    FLAT,
    MAJORS,
    NO_DEALER,
    NOTRUMP,
    SEATS,
    STAYMAN,
    Case,
    dealer_seconds,
    points,
)

import dealprints

# A case, what it is broken down by, and the target in seconds.
CASES = (
    (NOTRUMP, "s.shape", 2),
    (
        Case(
            "one hand: points, losers, controls, a card",
            "s.hcp >= 16; s.losers <= 5; s.controls >= 6; s.s.length >= 5; s.s.cards = A",
            "hcp(south) >= 16 and losers(south) <= 5 and controls(south) >= 6 and spades(south) >= 5"
            " and hascard(south, AS)",
        ),
        "s.hcp",
        2,
    ),
    (STAYMAN, "n.hcp", 3),
    (MAJORS, "n.distribution", 3),
    (
        Case(
            "two hands: points, losers, a fit",
            "n.hcp + s.hcp >= 25; s.hcp - n.hcp >= 3; n.losers + s.losers <= 13; ns.s.fit >= 8",
            "hcp(north) + hcp(south) >= 25 and hcp(south) - hcp(north) >= 3"
            " and losers(north) + losers(south) <= 13 and spades(north) + spades(south) >= 8",
        ),
        "n.hcp + s.hcp",
        3,
    ),
    (FLAT, "ns.fit", 5),
    (
        Case("every hand 7-13", "every nesw.hcp = 7:13", " and ".join(points(seat, 7, 13) for seat in SEATS)),
        "s.distribution",
        5,
    ),
    (
        Case(
            "anyone 15-17 balanced",
            "define notrump: hcp = 15:17 and balanced; nesw.notrump",
            " or ".join(f"({points(seat, 15, 17)} and {BALANCED.replace('south', seat)})" for seat in SEATS),
        ),
        "s.hcp",
        5,
    ),
)
DEALER_TRIES = 1_000_000
# Arguments of `odds`, and the target as a multiple of a trivial question's CPU time.
HEAVY = (
    (("--by", "s.opening", "--by", "n.response"), 8),
    (("opener = s; auction = 1H-P-2H", "--dealer", "s"), 12),
    *(((script,), 12) for script in sys.argv[1:]),
)


def dealer_needs(case: Case, probability: float) -> str:
    half_unit = 10 ** (floor(log10(probability)) - 2) / 2
    tries = 1.96**2 * probability * (1 - probability) / half_unit**2
    seconds = tries / DEALER_TRIES * dealer_seconds(case, DEALER_TRIES, "average 1")
    if seconds < 600:
        return f"{seconds:.1f} s"
    return f"{seconds / 3600:.1f} hours" if seconds < 200_000 else f"{seconds / 86400:.0f} days"


def row(case: Case, by: str, target: int) -> list[str]:
    odds = dealprints.odds(case.filter)
    assert odds.exact
    plain = best_of(3, [DEALPRINTS, "odds", case.filter])
    grouped = best_of(2, [DEALPRINTS, "odds", case.filter, "--by", by])
    return [
        case.name,
        f"{plain.wall:.1f} s",
        f"{target} s",
        f"`{by}`: {grouped.wall:.1f} s",
        f"{max(plain.peak_mb, grouped.peak_mb):.0f} MB",
        dealer_needs(case, float(odds.probability)) if DEALER else "",
    ]


def shapes_row(seats: str) -> list[str]:
    groupings = [word for seat in seats for word in ("--by", f"{seat}.shape")]
    timed = best_of(1, [DEALPRINTS, "odds", *groupings, "--format", "csv"])
    return [f"{len(seats)} hands", f"{timed.wall:.1f} s", "15 s"]


def heavy_rows() -> list[list[str]]:
    trivial = min(run([DEALPRINTS, "odds", "s.hcp >= 12"]).cpu for _ in range(3))
    timed = ((" ".join(words), run([DEALPRINTS, "odds", *words]).cpu, target) for words, target in HEAVY)
    return [[f"`{name}`", f"{cpu:.1f} s", f"{cpu / trivial:.1f}", str(target)] for name, cpu, target in timed]


def main() -> None:
    if not DEALER:
        print(NO_DEALER)
    header = ("Filter", "Exact", "Target", "With `--by`", "Peak memory", "dealer, three digits")
    print_table(header, (row(*case) for case in CASES))
    print()
    print_table(("Rows by the shapes of", "Exact", "Target"), map(shapes_row, ("nes", "nesw")))
    print()
    print_table(("`odds`", "CPU", "Times a trivial one", "Target"), heavy_rows())


if __name__ == "__main__":
    main()
