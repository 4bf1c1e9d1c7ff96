"""Times the catalogue of suit combinations beside the plain method, and single holdings as whole commands.

With --all, which takes many minutes, the plain method does the whole catalogue too, and every holding that
there is, spot cards and all, is solved to name the hardest.
"""

import random
import sys
import time
from itertools import product

from measuring import DEALPRINTS, best_of, print_table

from dealprints.combinations.catalogue import holdings, rows
from dealprints.combinations.holding import EVEN, OurCards
from dealprints.combinations.solver import Solver
from dealprints.verification.combination_checks import best_ways

CATALOGUE_TARGET, SPEEDUP_TARGET = 20, 15  # CPU-seconds; times the plain method
TARGETS = {"AJxx K9xx": 1.5, "KJ9xxx -": 1.5, "KT86 Q4": 10, "KQ85 T73": 10, "KJ9753 -": 10}  # seconds
PLAIN_SAMPLE = 1000


def catalogue() -> None:
    list(rows(holdings()[:1]))  # compiles
    start = time.process_time()
    list(rows(holdings()))
    ours, start = time.process_time() - start, time.process_time()
    # A sample fills much of the memo that the rest would share, so its time is not scaled up.
    some = holdings() if "--all" in sys.argv else random.Random(1).sample(holdings(), PLAIN_SAMPLE)
    for cards in some:
        for goal in range(1, cards.rounds + 1):
            best_ways(cards.text(cards.north), cards.text(cards.south), goal)
    plain, count = time.process_time() - start, len(some)
    print_table(
        ("Method", "Holdings", "CPU-seconds", "Target"),
        [
            ("the catalogue, with its lines", len(holdings()), f"{ours:.1f}", CATALOGUE_TARGET),
            ("plain Python, chances only", count, f"{plain:.1f}", f"{SPEEDUP_TARGET} times as long for all"),
        ],
    )


def commands() -> None:
    walls = {holding: best_of(3, [DEALPRINTS, "suit", *holding.split()]).wall for holding in TARGETS}
    print_table(
        ("Command", "Measured", "Target", "Met"),
        (
            (
                f"`suit {holding}`",
                f"{wall:.2f} s",
                f"{TARGETS[holding]} s",
                "yes" if wall <= TARGETS[holding] else "no",
            )
            for holding, wall in walls.items()
        ),
    )


def every_holding() -> None:
    """One of each position: of declarer's touching cards, North has the higher."""
    timed = []
    for owners in map("".join, product("NS?", repeat=13)):
        if "SN" not in owners and owners.count("N") >= max(owners.count("S"), 1):
            cards = OurCards(
                *(sum(1 << 12 - place for place, o in enumerate(owners) if o == hand) for hand in "NS")
            )
            start = time.process_time()
            goals, average = Solver(EVEN).for_all(cards)
            exact = all(line.worth == line.bound for line in [*goals, average])
            timed.append(
                (time.process_time() - start, cards.text(cards.north), cards.text(cards.south), exact)
            )
    print(f"{sum(not exact for *_, exact in timed)} of {len(timed):,} holdings end in bounds. The slowest:\n")
    slowest = sorted(timed, reverse=True)[:10]
    print_table(
        ("CPU-seconds", "North", "South", "Exact"), ((f"{each[0]:.2f}", *each[1:]) for each in slowest)
    )


if __name__ == "__main__":
    for part in (catalogue, commands, *[every_holding] * ("--all" in sys.argv)):
        part()
        print()
