"""How fast and how well the shipped systems bid.

Give the path of `src/tests/test_sayc.py` in a checkout of eseidel/saycbridge to try its textbook hands too.
"""

import ast
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import DEALPRINTS, print_table, run

from dealprints.bidding.bidder import NONE, bid_deals
from dealprints.bidding.system_file import load_system
from dealprints.cards.calls import CALLS, PASS, parse_call
from dealprints.cards.holdings import parse_ranks
from dealprints.cards.seats import dealer_of, vulnerability_of
from dealprints.double_dummy.par import par_scores
from dealprints.double_dummy.scoring import imps
from dealprints.judging.match import north_south_scores
from dealprints.library.solved import shipped_deals, shipped_size
from dealprints.queries.clusters import Sums

SYSTEMS = ("standard", "acol", "strong-club", "flannery", "multi", "silent")
TUNED_ON = 4_000  # the first boards of the library
DEALS = 50_000


def from_par(name: str) -> str:
    rows = range(TUNED_ON, shipped_size())
    holdings, tricks = shipped_deals(rows)
    boards = [np.array([of(row + 1) for row in rows], np.int8) for of in (dealer_of, vulnerability_of)]
    scores = north_south_scores(bid_deals(load_system(name), holdings, *boards), tricks, boards[1])
    mean = Sums.by_deal(np.array(rows), np.abs(imps(scores - par_scores(tricks, *boards)))).mean()
    return f"{mean.value:.2f} ({mean.low:.2f} to {mean.high:.2f}) on {len(rows):,} boards"


def textbook_calls(path: Path) -> str:
    """Among the auctions in which only one side bids, that call included.

    The file's suits run from clubs.
    """
    assignment = next(node for node in ast.parse(path.read_text()).body if isinstance(node, ast.Assign))
    hands, auctions = [], []
    for hand, call, *rest in (
        case for cases in ast.literal_eval(assignment.value).values() for case in cases
    ):
        calls = [parse_call(each) for each in (*(rest[0].split() if rest else ()), call)]
        if {PASS} in (set(calls[::2]) | {PASS}, set(calls[1::2]) | {PASS}):
            hands.append([[parse_ranks(suit or "-")[0] for suit in hand.split(".")[::-1]]] * 4)
            auctions.append([CALLS.index(each) for each in calls])
    last = np.arange(len(auctions)), np.array([len(calls) - 1 for calls in auctions])
    made = np.array([calls + [NONE] * (last[1].max() + 1 - len(calls)) for calls in auctions], np.int8)
    boards = np.zeros(len(made), np.int8)
    agreed = (
        bid_deals(load_system(), np.array(hands, np.uint16), boards, boards, made).calls[last] == made[last]
    )
    return f"{agreed.sum()} of {len(agreed)} ({agreed.mean():.1%})"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deals, bid = Path(folder, "deals.parquet"), Path(folder, "bid.parquet")
        run([DEALPRINTS, "deal", "-n", DEALS, "--seed", 1, "-o", deals])
        speed = DEALS / run([DEALPRINTS, "system", "bid", "standard", deals, "-o", bid]).cpu
        with Path(folder, "match.json").open("w+") as output:
            command = [DEALPRINTS, "system", "match", "standard", "strong-club", "--format", "json"]
            match = run(command, stdout=output)
            output.seek(0)
            whole = json.load(output)[0]
    result = (
        f"±{whole['imps_high'] - whole['imps']:.3f} IMPs in {match.cpu:.0f} CPU-s, {match.peak_mb:.0f} MB"
    )
    rows = [
        (f"`system bid` of {DEALS:,} deals", f"{speed:,.0f} a CPU-second", "5,000"),
        ("`system match` of 100,000 boards", result, "±0.05 in 60 s"),
        *((f"`{name}`, IMPs from par", from_par(name), "5.3" * (name == "standard")) for name in SYSTEMS),
        *(("`standard`, textbook calls", textbook_calls(Path(path)), "75%") for path in sys.argv[1:]),
    ]
    print_table(("Work", "Measured", "Target"), rows)


if __name__ == "__main__":
    main()
