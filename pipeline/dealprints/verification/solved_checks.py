"""The table of solved deals: each row is dealt and bid again, and a sample is solved again.

Only the loaded library is shared with the generator. It is asked through its call for PBN text, and left to
find the number of tricks by its own search.
"""

import ctypes
import re
import warnings
from collections.abc import Iterator
from hashlib import shake_256
from typing import Any

import numpy as np
import polars as pl

from dealprints.double_dummy.dds import load_solver
from dealprints.plumbing.errors import DealprintsWarning, InputError
from dealprints.plumbing.threads import in_threads
from dealprints.verification.claims import Claim, Dataset, TableCheck, each_row, same_rows

_SAMPLE = 16
_KEY = ("board",)
_STRAINS = ("c", "d", "h", "s", "nt")
_RESULTS = [f"{seat}_{strain}" for seat in "nesw" for strain in _STRAINS]
_CYCLE = "None NS EW All NS EW All None EW All None NS All None NS EW"
_PAR_CONTRACT = re.compile(r"([1-7])([CDHS]|NT)(X?) (NS|EW|[NESW])([+-]\d+)?")


def solved_deals(table: pl.DataFrame, _: Dataset) -> Iterator[Claim]:
    dealt = pl.DataFrame(_dealt(board) for board in range(1, table.height + 1))
    cards = same_rows("each board is the deal that its number gives", table, dealt, _KEY, in_order=True)
    yield cards
    in_range = pl.all_horizontal(pl.col(_RESULTS).is_between(0, 13))
    yield (results := each_row("each result is from 0 to 13 tricks", table, in_range, _KEY))
    if cards.problem or results.problem:
        return  # the rest reads both, and the solver must be given only legal deals
    rows = pl.DataFrame(map(_fit_tricks, table.iter_rows(named=True)))
    yield same_rows("the tricks in each side's fit are among the twenty results", table, rows, _KEY)
    bid = table.select("board", par=_par(table))
    yield same_rows("par is the result of the best bidding by both sides", table, bid, _KEY)
    fair = pl.Series(map(_contracts_give_par, table.iter_rows(named=True)))
    yield each_row("each par contract scores par", table, pl.lit(fair), _KEY)
    try:
        threads = load_solver().threads
    except InputError as error:
        warnings.warn(f"solved_deals was not solved again: {error}", DealprintsWarning, stacklevel=2)
        return
    sample = table[np.unique(np.linspace(0, table.height - 1, _SAMPLE).astype(int))]
    again = pl.DataFrame(in_threads(_solved, sample.iter_rows(named=True), threads))
    yield same_rows(f"{sample.height} of the deals, solved again, give the same tricks", sample, again, _KEY)


def _dealt(board: int) -> dict[str, Any]:
    bits = shake_256(b"solved_deals %d" % board).digest(52 * 8)
    deck = sorted(range(52), key=lambda card: bits[8 * card : 8 * card + 8])
    hands = [["", "", "", ""] for _ in range(4)]
    for card in reversed(range(52)):
        hands[deck.index(card) // 13][card // 13] += "23456789TJQKA"[card % 13]
    north, east, south, west = shapes = [[len(suit) for suit in hand] for hand in hands]
    turns = [(shapes * 2)[first : first + 4] for first in range(4)]
    return {
        "board": board,
        "dealer": "WNES"[board % 4],
        "vulnerable": _CYCLE.split()[(board - 1) % 16],
        "deal": "N:" + " ".join(map(".".join, hands)),
        "dealprint": _dealprint([west, north, east, south]),
        "generic": max(
            _dealprint(zip(*sorted(zip(*turn, strict=True), reverse=True), strict=True)) for turn in turns
        ),
        **{
            f"{seat}_hcp": sum("JQKA".find(rank) + 1 for rank in "".join(hand))
            for seat, hand in zip(("north", "east", "south", "west"), hands, strict=True)
        },
        "ns_fit": max(map(sum, zip(north, south, strict=True))),
        "ew_fit": max(map(sum, zip(east, west, strict=True))),
    }


def _dealprint(shapes: Any) -> str:
    return "-".join("".join(f"{length:X}" for length in shape) for shape in shapes)


def _fit_tricks(row: dict[str, Any]) -> dict[str, int]:
    hands = dict(zip("nesw", (hand.split(".") for hand in row["deal"][2:].split()), strict=True))
    found = {"board": row["board"]}
    for one, other in ("ns", "ew"):
        found[f"{one}{other}_fit_tricks"] = max(
            (len(hands[one][place] + hands[other][place]), row[f"{seat}_{suit}"])
            for place, suit in enumerate("shdc")
            for seat in (one, other)
        )[1]
    return found


def _score(level: int, strain: str, tricks: int, vulnerable: bool) -> int:
    """Declarer's, when a contract is doubled only if it fails."""
    if tricks < level + 6:
        undertricks = [200, 300, 300] if vulnerable else [100, 200, 200]
        return -sum((undertricks + [300] * 10)[: level + 6 - tricks])
    odd_tricks = [20] * 7 if strain in "cd" else [40 if strain == "nt" else 30] + [30] * 6
    bonus = 50 if sum(odd_tricks[:level]) < 100 else 300 + 200 * vulnerable
    return sum(odd_tricks[: tricks - 6]) + bonus + max(level - 5, 0) * (500 + 250 * vulnerable)


def _par(table: pl.DataFrame) -> pl.Series:
    """Minimax from 7NT down: a side that has bid gets its score, unless the others gain by bidding on."""
    vulnerable = [table["vulnerable"].is_in([side, "All"]).to_numpy().astype(int) for side in ("NS", "EW")]
    best = np.full((2, table.height), -10_000)  # what each side gets from its best bid so far
    for level in range(7, 0, -1):
        for strain in reversed(_STRAINS):
            scores = np.array([[_score(level, strain, n, vul) for n in range(14)] for vul in (False, True)])
            left_to_play = [
                scores[
                    vulnerable[side], np.maximum(*(table[f"{seat}_{strain}"].to_numpy() for seat in seats))
                ]
                for side, seats in enumerate(("ns", "ew"))
            ]
            best = np.maximum(best, np.minimum(left_to_play, -best[::-1]))
    # Where both sides gain by opening, the first to speak does so; where neither does, all pass.
    north_south_first = table["dealer"].is_in(["N", "S"]).to_numpy()
    ns, ew = best[0], -best[1]
    return pl.Series(
        np.where(north_south_first, np.maximum(ns, np.minimum(ew, 0)), np.minimum(ew, np.maximum(ns, 0)))
    )


def _contracts_give_par(row: dict[str, Any]) -> bool:
    if row["par_contracts"] == "Pass":
        return bool(row["par"] == 0)
    for text in str(row["par_contracts"]).split(", "):
        if not (match := _PAR_CONTRACT.fullmatch(text)):
            return False
        level, strain, over = int(match[1]), match[2].lower(), int(match[5] or 0)
        for seat in match[4]:
            tricks, side = row[f"{seat.lower()}_{strain}"], "NS" if seat in "NS" else "EW"
            score = _score(level, strain, tricks, row["vulnerable"] in (side, "All"))
            if (tricks - level - 6, tricks < level + 6) != (over, bool(match[3])):
                return False
            if (score if side == "NS" else -score) != row["par"]:
                return False
    return True


class _DealAsText(ctypes.Structure):
    _fields_ = (("numbers", ctypes.c_int * 8), ("cards", ctypes.c_char * 80))  # trumps, leader, and no trick


def _solved(row: dict[str, Any]) -> dict[str, int | None]:
    found, results = (ctypes.c_int * 54)(), {"board": row["board"]}
    best_score = 2 + 3 * 13  # its place among the answer's numbers
    with load_solver().searcher() as searcher:
        for trumps, strain in enumerate(("s", "h", "d", "c", "nt")):
            for leader, declarer in enumerate("wnes"):
                deal = _DealAsText((trumps, leader), row["deal"].encode())
                code = searcher.library.SolveBoardPBN(deal, -1, 1, 1, found, searcher.index)
                results[f"{declarer}_{strain}"] = 13 - found[best_score] if code == 1 else None
    return results


CHECKS: dict[str, TableCheck] = {"solved_deals": solved_deals}
