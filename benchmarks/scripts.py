"""`run` beside dealer on the same scripts: 16 boards, and passing deals per CPU-second in bulk.

    python benchmarks/scripts.py [--deals N] [SCRIPT.dlr ...]

Start-up is included, and both print `printoneline`. dealer would need hours for the bulk of a rare script, so
its figures are its time for one try, times the tries that the script's odds call for.
"""

import argparse
import tempfile
import warnings
from pathlib import Path
from statistics import median

from measuring import DEALPRINTS, best_of, print_table, run
from peers import BALANCED, DEALER, MAJORS, NO_DEALER, STAYMAN, points

import dealprints

TARGET = 100  # times dealer's rate, at the median; and 30,000 a second on any script
DEALER_TRIES = 2_000_000
SUITS = ("spades", "hearts", "diamonds", "clubs")


def over_suits(form: str, joint: str) -> str:
    return f" {joint} ".join(f"({form.format(suit=suit)})" for suit in SUITS)


SCRIPTS = {
    "Stayman": STAYMAN.condition,
    "5-5 majors opposite 2NT": MAJORS.condition,
    "splinter, by support points": f"""
        support = hcp(north) + {over_suits("{suit}(north) < 3 ? 3 - {suit}(north) : 0", "+")}
        wasted = {over_suits("{suit}(north) < 3 and hcp(north, {suit}) > 0", "+")}
        spades(south) >= 5 and {points("south", 12, 19)} and spades(north) >= 4
        and shape(north, any 1xxx + any 0xxx) and support - wasted >= 13 and support - wasted <= 16""",
    "transfers, thinned by spot cards": f"""
        longer = spades(north) > hearts(north) ? spades(north) : hearts(north)
        seldom = hascard(west, 2C) and hascard(east, 2D)
        {points("south", 15, 17)} and {BALANCED} and longer >= 5
        and (longer == 5 ? seldom : hcp(north) >= 8 or hascard(west, 3C))""",
    "weak two, doubled and raised": f"""
        {points("west", 6, 10)} and hearts(west) == 6 and top5(west, hearts) >= 3
        and hcp(north) >= 13 and shape(north, 4144 + 4243 + 4234 + 4153 + 4135)
        and hearts(east) >= 3 and losers(south) <= 8""",
    "slam on four Cs": f"""
        cccc(south) >= 2000 and cccc(north) >= 1200 and aces(north) + aces(south) == 3
        and ({over_suits("{suit}(north) + {suit}(south) >= 9", "or")})""",
}


def measured(text: str, deals: int) -> tuple[list[str], float | None]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.dlr")
        script.write_text(f"{text}\naction printoneline\n", encoding="utf-8")
        with warnings.catch_warnings(action="ignore"):  # that our action hides the script's own
            odds = float(dealprints.odds(script).probability)
        sixteen = best_of(2, [DEALPRINTS, "run", script, "-s", 1, "-p", 16])
        rate = deals / run([DEALPRINTS, "run", script, "-s", 1, "-p", deals]).cpu
        cells = [f"1 in {1 / odds:,.0f}", f"{sixteen.wall:.1f} s", f"{rate:,.0f}"]
        if not DEALER:
            return [*cells, "", "", ""], None
        seconds = run([DEALER, "-s", 1, "-g", DEALER_TRIES, "-p", DEALER_TRIES, script]).cpu
    theirs = odds * DEALER_TRIES / seconds
    return [*cells, f"{16 / theirs:.2g} s", f"{theirs:,.0f}", f"{rate / theirs:,.0f}"], rate / theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", type=Path, help="in place of the built-in ones")
    parser.add_argument("--deals", type=int, default=300_000)
    options = parser.parse_args()
    scripts = {path.stem: path.read_text(encoding="utf-8") for path in options.scripts} or SCRIPTS
    if not DEALER:
        print(NO_DEALER)
    ratios = []

    def row(name: str) -> list[str]:
        cells, ratio = measured(scripts[name], options.deals)
        ratios.extend([ratio] if ratio else [])
        return [name, *cells]

    header = (
        "Script",
        "Odds",
        "16 boards",
        "Deals a second",
        "dealer: 16 boards",
        "Deals a second",
        "Times dealer",
    )
    print_table(header, map(row, scripts))
    if ratios:
        print(f"\nMedian: {median(ratios):,.0f} times dealer's rate. Target: {TARGET}.")


if __name__ == "__main__":
    main()
