"""Times double-dummy work beside endplay, on the same deals, and fails if their answers differ.

`--lists FILE...` instead checks the tables, leads and par in the `hands/` lists of github.com/dds-bridge/dds.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from measuring import DEALPRINTS, print_table, run

import dealprints
from dealprints.cards.deals import holdings_of
from dealprints.double_dummy import solver
from dealprints.double_dummy.dds import load_solver
from dealprints.double_dummy.par import par_contracts, par_scores
from dealprints.library.solved import shipped_deals

DEALS = {"whole tables": 80, "trick counts": 600, "all leads": 200}
NOTRUMP = "s.opening = 1NT"
RARE = "dealer = s; auction = 2NT-P-3D; opener = s; n.h.length = 6; n.hcp >= 12"
SOUTH, NOTRUMPS = 2, 4


def as_holdings(deals: list[str]) -> Any:
    return np.array([holdings_of(dealprints.Deal.parse(deal)) for deal in deals], np.uint16)


def ours(work: str, deals: list[str]) -> Any:
    holdings = as_holdings(deals)
    if work == "whole tables":
        return solver.tables(holdings).tolist()
    if work == "trick counts":
        return solver.tricks(holdings, SOUTH, NOTRUMPS).tolist()
    return [sorted(after[after >= 0].tolist()) for after in solver.leads(holdings, SOUTH, NOTRUMPS)]


def endplays(work: str, deals: list[str]) -> Any:
    """By its batch calls, which are its fastest, in batches as large as they take."""
    from endplay.dds import calc_all_tables
    from endplay.dds.solve import SolveMode, solve_all_boards
    from endplay.types import Deal, Denom, Player

    boards = [Deal(deal, first=Player.west, trump=Denom.nt) for deal in deals]
    size = 40 if work == "whole tables" else 200
    batches = [boards[start : start + size] for start in range(0, len(boards), size)]
    if work == "whole tables":
        tables = [table for batch in batches for table in calc_all_tables(batch)]
        return [[[table[strain, seat] for strain in Denom] for seat in Player] for table in tables]
    mode = SolveMode.OptimalOne if work == "trick counts" else SolveMode.Default
    found = [[13 - n for _, n in board] for batch in batches for board in solve_all_boards(batch, mode)]
    return [min(each) if work == "trick counts" else sorted(each) for each in found]


def child(who: str, work: str, cores: int, deals: list[str]) -> None:
    """Times the solving alone, in a process that is held to so many cores."""
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:cores])
    if who == "endplay":
        from endplay._dds import SetMaxThreads

        SetMaxThreads(cores)
    else:
        load_solver()
    wall, cpu = time.perf_counter(), time.process_time()
    answers = (endplays if who == "endplay" else ours)(work, deals)
    print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, answers]))


def timed(who: str, work: str, cores: int, deals: list[str]) -> Any:
    order = json.dumps([who, work, cores, deals])
    return json.loads(subprocess.check_output([sys.executable, __file__, "--child"], input=order, text=True))


def dealt(filter: str | None, count: int) -> list[str]:
    return dealprints.deal(filter, count, seed=1).to_frame()["deal"].to_list()


def met(holds: bool) -> str:
    return "yes" if holds else "no"


def solver_rows(scale: float) -> Iterator[tuple[str, ...]]:
    for work, count in DEALS.items():
        deals = dealt(None, max(2, round(count * scale)))
        one, two = (timed("dealprints", work, cores, deals) for cores in (1, 2))
        peer = timed("endplay", work, 2, deals)
        if not one[2] == two[2] == peer[2]:
            sys.exit(f"{work}: the answers differ")
        rates = (f"{len(deals) / each[1]:.1f}" for each in (two, peer))
        gain = one[0] / two[0]
        yield work, *rates, f"{gain:.2f}", met(two[1] <= peer[1] and gain >= 1.7)


def command_rows(scale: float) -> Iterator[tuple[str, ...]]:
    count = max(2, round(2000 * scale))
    odds = run([DEALPRINTS, "odds", "s.makes = 3NT", "--given", NOTRUMP, "-n", count])
    gain = timed("endplay", "trick counts", 2, dealt(f"{NOTRUMP}; opener = s", count))[1] / odds.cpu
    work = f"`odds` of 3NT on {count:,} deals, start-up included"
    yield work, f"{gain:.2f} times endplay's trick counts, by CPU time", "1.5 times", met(gain >= 1.5)

    count = max(2, round(500 * scale))
    compare = [DEALPRINTS, "compare", RARE, "--contract", "4H S", "--contract", "3NT S", "-n"]
    few, many = run([*compare, count]), run([*compare, 10 * count])
    rarity = round(1 / dealprints.odds(RARE, dealer="s").probability)
    work = f"{count:,} deals of a 1-in-{rarity:,} auction, dealt and compared"
    yield work, f"{few.wall:.1f} s ({few.cpu:.1f} s of CPU)", "30 s", met(few.wall <= 30)
    memory = f"{many.peak_mb:.0f} MB, after {few.peak_mb:.0f} MB"
    yield (
        "ten times the deals",
        memory,
        "the same, under 1 GB",
        met(many.peak_mb < min(1000, 1.25 * few.peak_mb)),
    )


def zrd_of_our_library() -> bytes:
    holdings, tricks = shipped_deals(range(1 << 20))
    held = holdings[..., np.newaxis] >> np.arange(12, -1, -1) & 1
    owners = ((held.argmax(axis=1) + 1) % 4).reshape(-1, 13, 4) @ [1, 4, 16, 64]
    results = np.roll(tricks, (1, 1), axis=(1, 2)).transpose(0, 2, 1).reshape(-1, 10, 2) @ [1, 16]
    return np.hstack([owners, results]).astype(np.uint8).tobytes()


def library_rows(scale: float) -> Iterator[tuple[str, ...]]:
    asked = [DEALPRINTS, "odds", "s.makes = 3NT", "--given", "notrump-game"]
    trivial, ours = (min(run(each).cpu for _ in range(3)) for each in ([*asked[:2], "s.hcp >= 12"], asked))
    found = dealprints.odds("s.makes = 3NT", given="notrump-game")
    reach = 100 * max(found.high - found.probability, found.probability - found.low)
    measured = f"within {reach:.1f} points, in {ours / trivial:.1f} times a trivial `odds`"
    yield (
        "3NT from the library",
        measured,
        "1.5 points, 2.5 times",
        met(reach <= 1.5 and ours <= 2.5 * trivial),
    )

    records = zrd_of_our_library()
    copies = max(1, round(23e7 * scale / len(records)))
    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder, "large.zrd"), "wb") as file:
            file.writelines([records] * copies)
        large = run([*asked, "--by", "n.tens", "--library", path])
    work = f"the same by tens, from a `.zrd` of {copies * len(records) // 23:,} deals (ours, repeated)"
    yield work, f"{large.cpu:.0f} s of CPU, {large.peak_mb:.0f} MB", "under 1 GB", met(large.peak_mb < 1000)


def check_list(path: Path) -> None:
    text = path.read_text(encoding="ascii")
    boards = re.findall(r'^PBN (\d) (\d) (\d) (\d) "(.*)"', text, re.MULTILINE)
    holdings = as_holdings([board[4] for board in boards])
    dealers, vulnerable, strains, leaders = np.array([board[:4] for board in boards], int).T

    def numbers(tag: str) -> list[list[int]]:
        return [[int(word) for word in line.split()] for line in re.findall(rf"\n{tag} (.*)", text)]

    tables = solver.tables(holdings)
    same = {"tables": (tables.transpose(0, 2, 1).reshape(-1, 20) == numbers("TABLE")).all(axis=1).tolist()}
    facts = tables, dealers, np.array([0, 3, 1, 2])[vulnerable]
    found = zip(par_scores(*facts), par_contracts(*facts), strict=True)
    listed = [re.findall(r'"(.*?)"', line) for line in re.findall(r"\nPAR2 (.*)", text)]
    same["pars"] = [
        (par, {re.sub("[TX]", "", each).replace(" ", "-") for each in text.split(", ")} - {"Pass"})
        == (int(score), {each.replace("*", "") for each in contracts} - {"pass"})
        for (par, text), (score, *contracts) in zip(found, listed, strict=True)
    ]
    same["leads"] = []
    for deal, strain, leader, (_, *rest) in zip(holdings, strains, leaders, numbers("FUT"), strict=True):
        suits, ranks, _, tricks = np.reshape(rest, (4, -1))
        after = solver.leads(deal[np.newaxis], (leader - 1) % 4, strain)[0]
        same["leads"].append(bool((after[suits, ranks - 2] == 13 - tricks).all()))
    print(
        f"{path.name}:",
        ", ".join(f"{sum(each)} of {len(each)} {name}" for name, each in same.items()),
        "agree",
    )
    if not all(map(all, same.values())):
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual numbers of deals")
    parser.add_argument("--lists", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--library", action="store_true", help="time only the answers from a library")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        child(*json.load(sys.stdin))
    elif options.lists:
        for path in options.lists:
            check_list(path)
    elif options.library:
        print_table(("Work", "Measured", "Target", "Met"), library_rows(options.scale))
    else:
        header = ("Work", "Deals a CPU-second", "endplay", "2 cores over 1", "As fast, and 1.7 times")
        print_table(header, solver_rows(options.scale))
        print()
        print_table(
            ("Work", "Measured", "Target", "Met"),
            chain(command_rows(options.scale), library_rows(options.scale)),
        )


if __name__ == "__main__":
    main()
