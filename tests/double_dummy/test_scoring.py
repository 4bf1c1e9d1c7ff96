"""Expected values are from the Laws of Duplicate Bridge, 77 and 78B, and the usual scoring card."""

import ctypes
import re
from itertools import pairwise

import numpy as np
import pytest

from dealprints import InputError, Seat, Vulnerability
from dealprints.double_dummy.contracts import Contract, Strain
from dealprints.double_dummy.dds import library_path
from dealprints.double_dummy.par import par_contracts, par_scores
from dealprints.double_dummy.scoring import imps, is_vulnerable, matchpoints, score, scores
from dealprints.library.solved import shipped_deals

# Just made: undoubled, doubled and redoubled when not vulnerable, and then the same when vulnerable.
MADE = """
    1C 70 140 230 70 140 230            1H 80 160 520 80 160 720            1N 90 180 560 90 180 760
    2D 90 180 560 90 180 760            2S 110 470 640 110 670 840          2N 120 490 680 120 690 880
    3C 110 470 640 110 670 840          3H 140 530 760 140 730 960          3N 400 550 800 600 750 1000
    4D 130 510 720 130 710 920          4S 420 590 880 620 790 1080         4N 430 610 920 630 810 1120
    5C 400 550 800 600 750 1000         5H 450 650 1000 650 850 1200        5N 460 670 1040 660 870 1240
    6D 920 1090 1380 1370 1540 1830     6S 980 1210 1620 1430 1660 2070     6N 990 1230 1660 1440 1680 2110
    7C 1440 1630 1960 2140 2330 2660    7H 1510 1770 2240 2210 2470 2940    7N 1520 1790 2280 2220 2490 2980
"""
DOWN = {
    1: (50, 100, 200, 100, 200, 400),
    2: (100, 300, 600, 200, 500, 1000),
    3: (150, 500, 1000, 300, 800, 1600),
    4: (200, 800, 1600, 400, 1100, 2200),
    5: (250, 1100, 2200, 500, 1400, 2800),
    13: (650, 3500, 7000, 1300, 3800, 7600),
}
# The greatest difference that is worth 0, 1, ... 23 IMPs.
IMP_BANDS = (
    *(10, 40, 80, 120, 160, 210, 260, 310, 360, 420, 490, 590),
    *(740, 890, 1090, 1290, 1490, 1740, 1990, 2240, 2490, 2990, 3490, 3990),
)


def six_ways(level, strain, tricks):
    return tuple(score(level, strain, tricks, vul, doubled) for vul in (False, True) for doubled in range(3))


@pytest.mark.parametrize("row", np.reshape(MADE.split(), (-1, 7)).tolist(), ids=lambda row: row[0])
def test_contracts_that_just_make(row):
    level, strain, *_ = Contract.parse(f"{row[0]} S")
    assert six_ways(level, strain, level + 6) == tuple(map(int, row[1:]))


def test_overtricks_and_undertricks():
    assert six_ways(3, Strain.NOTRUMP, 11) == (460, 750, 1200, 660, 1150, 1800)
    assert six_ways(2, Strain.CLUBS, 9) == (110, 280, 760, 110, 380, 1160)
    assert six_ways(1, Strain.SPADES, 13) == (260, 760, 1720, 260, 1360, 3120)
    for down, penalties in DOWN.items():
        assert six_ways(7, Strain.HEARTS, 13 - down) == tuple(-penalty for penalty in penalties)


def test_the_imp_scale_at_both_ends_of_each_band():
    for worth, (below, top) in enumerate(pairwise((-10, *IMP_BANDS, 15_200))):
        assert imps([below + 10, top, -below - 10, -top]).tolist() == [worth, worth, -worth, -worth]
    assert matchpoints([-10, 0, 10]).tolist() == [0, 0.5, 1]


def test_each_side_has_its_own_vulnerability():
    contract = Contract.parse("4H W")
    assert scores(contract, [10] * 4, is_vulnerable(Seat.WEST, list(Vulnerability))).tolist() == [
        420,
        420,
        620,
        620,
    ]
    assert is_vulnerable(Seat.SOUTH, list(Vulnerability)).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3nn", "3NT N"),
        ("4♠x by West", "4SX W"),
        ("4S S", "4S S"),
        ("6c n xx", "6CXX N"),
        ("5D*-e", "5DX E"),
        ("3NT", None),
        ("4S", None),
        ("8C S", None),
        ("4HXXX S", None),
        ("4HX S X", None),
    ],
)
def test_contracts_as_typed(typed, meant):
    if meant:
        assert str(Contract.parse(typed)) == meant
    else:
        with pytest.raises(InputError, match="contract"):
            Contract.parse(typed)


def par_of(dealer, vul, **tricks):
    table = np.full((1, 4, 5), 4, np.int8)
    for name, taken in tricks.items():
        seats, strain = name.split("_")
        table[0, [Seat.parse(seat) for seat in seats], Strain.parse(strain)] = taken
    board = Seat.parse(dealer), Vulnerability.parse(vul)
    return par_scores(table, *board).item(), *par_contracts(table, *board)


def test_par_follows_vulnerability_dealer_and_declarer():
    assert par_of("n", "none") == (0, "Pass")
    assert par_of("n", "none", ns_h=10, ew_s=8) == (300, "4SX EW-2")
    assert par_of("n", "ew", ns_h=10, ew_s=8) == (420, "4H NS")
    assert par_of("n", "ns", ns_h=10, ew_s=7) == (500, "4SX EW-3")
    assert par_of("n", "all", w_nt=10) == (-630, "3NT W+1")
    assert par_of("n", "none", nesw_nt=7) == (90, "1NT NS")
    assert par_of("e", "none", nesw_nt=7) == (-90, "1NT EW")


class DealerPar(ctypes.Structure):
    _fields_ = (("number", ctypes.c_int), ("score", ctypes.c_int), ("contracts", ctypes.c_char * 10 * 10))


def test_par_is_that_of_dds():
    pytest.importorskip("endplay")
    tables = shipped_deals(range(1000)).tricks.repeat(16, axis=0)
    dealers, sides = np.divmod(np.arange(len(tables)) % 16, 4)
    library, expected = ctypes.CDLL(library_path()), []
    for table, dealer, side in zip(tables, dealers.tolist(), sides.tolist(), strict=True):
        found = DealerPar()
        library.DealerPar(
            (ctypes.c_int * 20)(*table.T.ravel()), ctypes.byref(found), dealer, (0, 2, 3, 1)[side]
        )
        texts = (
            re.sub(r"(\d.)\*?-", r"\1 ", each.value.decode()) for each in found.contracts[: found.number]
        )
        expected.append((found.score, ", ".join(texts).replace("pass", "Pass")))
    contracts = par_contracts(tables, dealers, sides)
    assert sum("X" in each for each in contracts) > 1000 and sum("," in each for each in contracts) > 1000
    ours = zip(par_scores(tables, dealers, sides), contracts, strict=True)
    assert [(score, re.sub("[TX]", "", text)) for score, text in ours] == expected
