"""The table of solved deals: each row is dealt and bid again, and a sample is solved again.

The tricks seed the sample, so a changed table meets another. Only the loaded solver is shared with the
generator. It is asked through its call for PBN text, and left to find the number of tricks by its own search.
"""

import ctypes
import random
import re
from collections.abc import Iterator
from functools import cache
from hashlib import shake_256
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.double_dummy.dds import load_solver
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import shipped
from dealprints.plumbing.threads import in_threads
from dealprints.verification.claims import Claim, Dataset, TableCheck, each_row, same_rows

_SAMPLE = 16
_BLOCK = 1 << 14
_KEY = ("board",)
_STRAINS = ("c", "d", "h", "s", "nt")
_RESULTS = [f"{seat}_{strain}" for seat in "nesw" for strain in _STRAINS]
_CYCLE = "None NS EW All NS EW All None EW All None NS All None NS EW"
_PAR_CONTRACT = re.compile(r"([1-7])([CDHS]|NT)(X?) (NS|EW|[NESW])([+-]\d+)?")


def solved_deals(table: pl.DataFrame, _: Dataset) -> Iterator[Claim]:
    blocks = range(0, table.height, _BLOCK)
    dealt = pl.concat(_dealt(np.arange(start, min(start + _BLOCK, table.height)) + 1) for start in blocks)
    cards = same_rows("each board is the deal that its number gives", table, dealt, _KEY, in_order=True)
    yield cards
    in_range = pl.all_horizontal(pl.col(_RESULTS).is_between(0, 13))
    yield (results := each_row("each result is from 0 to 13 tricks", table, in_range, _KEY))
    if cards.problem or results.problem:
        return  # the rest reads both, and the solver must be given only legal deals
    fits = table.select("board", *map(_fit_tricks, ("ns", "ew")))
    yield same_rows("the tricks in each side's fit are among the twenty results", table, fits, _KEY)
    bid = table.select("board", par=_par(table))
    yield same_rows("par is the result of the best bidding by both sides", table, bid, _KEY)
    rows = table.select(*_RESULTS, "vulnerable", "par", "par_contracts").iter_rows(named=True)
    yield each_row(
        "each par contract scores par", table, pl.lit(pl.Series(map(_contracts_give_par, rows))), _KEY
    )
    if (library := _library(table.height)).height:
        listed = table.head(library.height)
        yield same_rows("the tricks are the library's", listed, library, _KEY, in_order=True)
    try:
        threads = load_solver().threads
    except InputError as error:
        yield Claim("a sample is solved again", str(error), "recount", checked=False)
        return
    seed = shake_256(table.select(_RESULTS).to_numpy().astype(np.uint8).tobytes()).digest(8)
    sample = table[sorted(random.Random(seed).sample(range(table.height), min(_SAMPLE, table.height)))]
    again = pl.DataFrame(in_threads(_solved, sample.iter_rows(named=True), threads))
    yield same_rows(f"{sample.height} of the deals, solved again, give the same tricks", sample, again, _KEY)


def _library(most: int) -> pl.DataFrame:
    path = shipped("data", "solved-tricks.bin")
    digits = np.array(list(path.read_bytes()[: 10 * most].hex().encode() if path.exists() else b""), np.int32)
    names = [f"{seat}_{strain}" for seat in "nesw" for strain in ("s", "h", "d", "c", "nt")]
    tricks = np.where(digits >= ord("a"), digits - ord("a") + 10, digits - ord("0")).reshape(-1, 20)
    return pl.DataFrame(tricks, names, orient="row").with_row_index("board", 1)


def _dealt(boards: NDArray[np.int64]) -> pl.DataFrame:
    bits = b"".join(shake_256(b"solved_deals %d" % board).digest(52 * 8) for board in boards.tolist())
    deck = np.frombuffer(bits, ">u8").reshape(-1, 52).astype(np.uint64).argsort(axis=1, kind="stable")
    holding, rank = np.arange(52) // 13 * 4 + deck // 13, deck % 13
    # Each card and each dot or space gets its place in the text from its holding and its rank.
    marks = np.broadcast_to(16 * np.arange(15) + 15, (len(boards), 15))
    places = np.sort(np.hstack([16 * holding + 12 - rank, marks]), axis=1)
    letters = "".join(f"AKQJT98765432??{'. '[each % 4 == 3]}" for each in range(16))
    lengths = np.stack([(holding == each).sum(axis=1) for each in range(16)], axis=1).reshape(-1, 4, 4)
    points = np.maximum(rank - 8, 0).reshape(-1, 4, 13).sum(axis=2)
    turns = (np.roll(lengths, turn, axis=1) for turn in range(4))
    return pl.DataFrame(
        {
            "board": boards,
            "dealer": pl.Series(list("WNES")).gather(boards % 4),
            "vulnerable": pl.Series(_CYCLE.split()).gather((boards - 1) % 16),
            "deal": "N:" + _spelled(letters, places),
            "dealprint": _dealprints(np.roll(lengths, 1, axis=1)),
            "generic": pl.select(pl.max_horizontal(_dealprints(_sorted_suits(each)) for each in turns)),
            **{f"{seat}_hcp": points[:, n] for n, seat in enumerate(("north", "east", "south", "west"))},
            "ns_fit": lengths[:, 0::2].sum(axis=1).max(axis=1),
            "ew_fit": lengths[:, 1::2].sum(axis=1).max(axis=1),
        }
    )


def _spelled(letters: str, codes: NDArray[Any]) -> pl.Series:
    text = np.frombuffer(letters.encode(), np.uint8)[codes]
    return pl.Series(np.ascontiguousarray(text).view(f"S{codes.shape[1]}").ravel()).cast(pl.String)


def _dealprints(lengths: NDArray[Any]) -> pl.Series:
    dashed = np.pad(lengths, ((0, 0), (0, 0), (0, 1)), constant_values=14)
    return _spelled("0123456789ABCD-", dashed.reshape(-1, 20)[:, :19])


def _sorted_suits(lengths: NDArray[Any]) -> NDArray[Any]:
    order = np.argsort(-(lengths * 14 ** np.arange(3, -1, -1)[:, np.newaxis]).sum(axis=1), axis=1)
    return np.take_along_axis(lengths, order[:, np.newaxis], axis=2)


def length(seat: str, suit: str) -> pl.Expr:
    """From a solved deal's dealprint."""
    place = 5 * "wnes".index(seat) + "shdc".index(suit)
    return pl.col("dealprint").str.slice(place, 1).str.to_integer(base=16)


def _fit_tricks(side: str) -> pl.Expr:
    one, other = side[0], side[1]
    return pl.max_horizontal(
        pl.when(length(one, suit) + length(other, suit) == pl.col(f"{side}_fit")).then(f"{seat}_{suit}")
        for suit in "shdc"
        for seat in side
    ).alias(f"{side}_fit_tricks")


def duplicate_score(level: int, strain: str, doublings: int, tricks: int, vulnerable: bool) -> int:
    """Declarer's, by Law 77."""
    times = 1 << doublings
    if tricks < level + 6:
        doubled = [200] + [300] * 12 if vulnerable else [100, 200, 200] + [300] * 10
        each = [points * times // 2 for points in doubled] if doublings else [50 + 50 * vulnerable] * 13
        return -sum(each[: level + 6 - tricks])
    odd_tricks = [20] * 7 if strain in "cd" else [40 if strain == "nt" else 30] + [30] * 6
    bid, over = sum(odd_tricks[:level]) * times, odd_tricks[level : tricks - 6]
    bonus = (50 if bid < 100 else 300 + 200 * vulnerable) + max(level - 5, 0) * (500 + 250 * vulnerable)
    overtricks = len(over) * (50 + 50 * vulnerable) * times if doublings else sum(over)
    return bid + bonus + overtricks + 50 * doublings


@cache
def _score(level: int, strain: str, tricks: int, vulnerable: bool) -> int:
    """When a contract is doubled only if it fails."""
    return duplicate_score(level, strain, int(tricks < level + 6), tricks, vulnerable)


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
