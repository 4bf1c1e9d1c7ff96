"""Passing deals per CPU-second, start-up included, written as `oneline`, beside dealer and endplay.

The peers shuffle and reject, and would need hours for a fair sample of the rare filters. So their rate is
the deals that they examine in a CPU-second, times the filter's exact odds.
"""

import sys

from measuring import DEALPRINTS, best_of, print_table, run
from peers import DEALER, FLAT, MAJORS, NO_DEALER, NOTRUMP, STAYMAN, Case, dealer_seconds

import dealprints

# A case, how many deals, and the target: so many times dealer's rate or, for the last, deals a second.
CASES = (
    (Case("none", "", ""), 10_000_000, "3 times"),
    (NOTRUMP, 5_000_000, "10 times"),
    (STAYMAN, 5_000_000, "30 times"),
    (MAJORS, 5_000_000, "30,000 times"),
    (FLAT, 2_000_000, "200,000 a second"),
)
GOOD_SUITS = """
define a: s.length >= 4 and s.top5 >= 3; define b: h.length >= 4 and h.top5 >= 3;
define f: d.length >= 4 and d.top5 >= 3; define g: c.length >= 4 and c.top5 >= 3;
s.hcp = 15:17; s.balanced; n.hcp >= 11; n.a or n.b or n.f or n.g; w.hcp >= 11; w.a + w.b + w.f + w.g = 2;
"""
ONE_LARGE_OR = """
define good: some X in shdc: X.length >= 5 and X.top5 >= 3;
define quiet: hcp < 8 and every shdc.top4 < 2 or balanced and hcp < 12;
e.hcp = 12:14; s.quiet; w.hcp < 6; some X in shdc: e.X.length >= 5 and w.X.length < 3;
n.good and n.hcp = 8:17 and w.c.cards = 32 and e.d.cards = 2 or n.hcp >= 20 and n.balanced
    or n.shape = 4441 and n.hcp >= 12 and w.c.cards = 2;
"""
# Filters that need the search, and how many deals to time in bulk.
SEARCHED = (
    (Case("three hands with good suits", GOOD_SUITS, ""), 500_000),
    (Case("four hands and one large `or`", ONE_LARGE_OR, ""), 500_000),
    *(
        (Case(f"`{text}`", text, ""), 0)
        for text in ("every nesw.losers <= 2", "every nesw.opening = 3C:3S", "every nesw.points >= 14")
    ),
)
DEALER_TRIES, ENDPLAY_TRIES = 2_000_000, 50_000
ENDPLAY = """
import sys
from endplay.dealer import generate_deals
tries = int(sys.argv[1])
for deal in generate_deals(*filter(None, sys.argv[2:]), produce=tries, max_attempts=tries):
    print(deal.to_pbn())
"""


def ours(case: Case, deals: int) -> list[object]:
    return [DEALPRINTS, "deal", case.filter, "-n", deals, "--seed", 1, "--format", "oneline"]


def row(case: Case, deals: int, target: str) -> list[str]:
    sixteen, bulk = best_of(3, ours(case, 16)), run(ours(case, deals))
    rate, odds = deals / bulk.cpu, float(dealprints.odds(case.filter).probability)
    endplay = odds * ENDPLAY_TRIES / run([sys.executable, "-c", ENDPLAY, ENDPLAY_TRIES, case.condition]).cpu
    dealer = odds * DEALER_TRIES / dealer_seconds(case, DEALER_TRIES, "printoneline") if DEALER else None
    beside = [figure(dealer), figure(endplay), figure(rate / dealer)] if dealer else ["", figure(endplay), ""]
    return [case.name, f"{deals:,}", figure(round(rate, -3)), *beside, target, f"{sixteen.wall:.1f} s"]


def searched_row(case: Case, deals: int) -> list[str]:
    rate = figure(round(deals / run(ours(case, deals)).cpu, -3)) if deals else ""
    return [case.name, f"{run(ours(case, 16)).wall:.1f} s", rate, "30,000 a second" if deals else "15 s"]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def main() -> None:
    if not DEALER:
        print(NO_DEALER)
    header = ("Filter", "Deals", "dealprints", "dealer", "endplay", "Times dealer", "Target", "16 boards")
    print_table(header, (row(*case) for case in CASES))
    print()
    print_table(("Filter", "16 boards", "In bulk", "Target"), (searched_row(*case) for case in SEARCHED))
    print()
    runs = ((deals, run(ours(STAYMAN, deals))) for deals in (1_000_000, 10_000_000))
    print_table(
        ("Stayman deals", "Wall time", "CPU time", "Peak memory"),
        ((f"{n:,}", f"{each.wall:.1f} s", f"{each.cpu:.1f} s", f"{each.peak_mb:.0f} MB") for n, each in runs),
    )


if __name__ == "__main__":
    main()
