import json
import shutil
import subprocess
from functools import reduce
from operator import xor
from urllib.parse import quote

import pytest

from tests.formats.making import DEAL, EAST, HANDS, MD, NORTH, RANKS, SOUTH, WEST, read, rows, skips

RBN = f"""% RBN 3.2
T A cover page

D 20210704:1930
E Teams
N north1+south1:west1+east1:O
B 7:1
H W:{WEST}:{NORTH};{EAST}:
A EB:1H!P^12HP:4HXRA
P D10:
R 10+880
{{Prose that quotes {{braces}} and
H W:::: a label}}

N north2+south2:west2+east2:C
A 1NA
C 1N8:W
P SA963:D9
R -90

B 8

A SZ
R P
""".replace("P D10:", "P C10J34:H2J3T")
RBX = (
    f"%{{RBX}}B{{7}}H{{N:{NORTH}:{EAST}:{SOUTH}:}}A{{S?:1DY}}\nC{{2SRM:N}}R{{7}}\nH{{W:{WEST}}}\nC{{1S:N}}\n"
)
OKBRIDGE = """\
Subject: a board

IMP-12      north1      Dlr: East
Board 206   S AKQ2      Vul: N-S
            H J54
west1       D T9        east1
S 543       C 8763      S JT9
H 762                   H AKQ3
D 43        south1      D 8762
C AKQJ2     S 876       C 54
            H T98
            D AKQJ5
            C T9

West     North    East     South
west1    north1   east1    south1

                           1D*
2C       Dbl      Pass     Pass
Pass

Opening lead: SA    Result: Down 2
Score: 300          Points:   1.20

 1  SA  S9  S6  S3
Prose after the record.
"""
BIGDEAL = ",".join(f'"{field}"' for field in [*".".join(HANDS).split("."), "3", "S/-"]) + "\n"
ONE_LINE = f"n {NORTH} e {EAST} s {SOUTH} w {WEST} \n"
GIB = f"{WEST} {NORTH} {EAST} {SOUTH}:{'7A' * 10}\n"
SUITS = ("spades", "hearts", "diamonds", "clubs")


def hand_record(hands=HANDS, **more):
    holdings = {
        f"{seat}_{suit}": " ".join(ranks).replace("T", "10") or "-----"
        for seat, hand in zip(("north", "east", "south", "west"), hands, strict=True)
        for suit, ranks in zip(SUITS, hand.split("."), strict=True)
    }
    return {"points": {"N": 10}, **more, **holdings}


def dlm_board(board, hands=HANDS):
    seats = [
        next(seat for seat, hand in enumerate(hands) if rank in hand.split(".")[suit])
        for suit in range(4)
        for rank in RANKS
    ]
    letters = bytes(97 + 4 * first + second for first, second in zip(seats[::2], seats[1::2], strict=True))
    return f"Duplicates {board:02}=0\nBoard {board:02}={letters.decode()}{reduce(xor, letters, board):03}\n"


ACBL = (
    json.dumps({"hand_records": [hand_record(board=3, dealer="S", vulnerability="N-S")] * 2}, indent=1) + "\n"
)
DLM = "[Document]\nStatus=Show\nDuplicates=0\nFrom board=2\nTo board=3\nChecksum=0\n" + "".join(
    map(dlm_board, range(1, 6))
)
DIGITS = "".join(
    f"{13 * suit + RANKS.index(rank) + 1:02}"
    for hand in HANDS[:3]
    for suit, ranks in enumerate(hand.split("."))
    for rank in ranks
)
SIGNED = "".join("\6{}\3{}\4{}\5{}".format(*hand.split(".")) for hand in HANDS)
MACHINES = {
    "bri": DIGITS + " " * 32 + "\0" * 18,
    "dge": SIGNED + "\0" * 60,
    "dup": f"{DIGITS}{SIGNED}YN1  0 18 ",
    "blank dup": f"{DIGITS}{' ' * 68}YN1  0 18 ",
}


def test_rbn_carries_the_deal_and_each_rooms_names():
    assert rows(
        RBN, "line", "board", "room", "north", "dealer", "vulnerable", "contract", "declarer", "tricks"
    ) == [
        (8, 7, "Open", "north1", "E", "All", "4HXX", "E", 10),
        (15, 7, "Closed", "north2", "W", None, "1NT", "W", None),
        (21, 8, "Open", "north1", None, None, None, None, None),
        (23, 8, "Closed", "north2", "S", "None", "Pass", None, None),
    ]
    assert set(rows(RBN, "deal", "date", "event")) == {(DEAL, "2021-07-04", "Teams")}
    assert rows(RBN, "play")[0] == (["CT", "CJ", "C3", "C4", "H2", "HJ", "H3", "HT"],)


def test_rbn_prose_left_open_is_reported():
    hands = f"H N:{NORTH}:{EAST}:{SOUTH}:\n"
    assert skips(f"{hands}{{open\n\n{hands}") == [(4, "unclosed-comment")]


def test_the_header_of_a_joined_rbn_file_ends_a_record():
    hands = f"H N:{NORTH}:{EAST}:{SOUTH}:\n"
    assert rows(f"{hands}% RBN\nE second\n{hands}", "event") == [(None,), ("second",)]


def test_rbx():
    assert read(RBX).records.select("line", "deal", "auction", "contract", "tricks").rows() == [
        (1, DEAL, ["1D"], None, None),
        (2, DEAL, None, "2SXX", 7),
    ]
    assert skips(RBX) == [(3, "missing-hands"), (4, "missing-hands")]


@pytest.mark.parametrize("margin", ["", "    ", "> "])
def test_okbridge_goes_by_columns(margin):
    text = "".join(f"{margin}{line}\n" for line in OKBRIDGE.splitlines()) * 2
    columns = ("deal", "board", "event", "vulnerable", "east", "contract", "declarer", "tricks", "lead")
    assert rows(text, *columns) == [(DEAL, 206, "IMP-12", "NS", "east1", "2CX", "W", 6, "SA")] * 2
    auction, play, raw = rows(text, "auction", "play", "raw")[0]
    assert (auction[:2], play) == (["Pass", "1D"], ["SA", "S9", "S6", "S3"])
    assert raw.endswith("S6  S3")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_bigdeal_after_a_spreadsheet(separator):
    row = BIGDEAL.replace('"', "").replace(",", separator)
    text = f"Our boards\n{BIGDEAL}{separator * 17}\n\n{row}{row.replace('J54' + separator, '')}"
    assert read(text).records.select("line", "deal", "board", "dealer", "vulnerable").rows() == [
        (line, DEAL, 3, "S", "None") for line in (2, 5)
    ]
    assert skips(text) == [(6, "wrong-hand-size")]


def test_dealer_layouts_in_one_file():
    compact = f"n {NORTH}\ne {EAST}\ns {SOUTH}\nw {WEST}\n12\n"
    summary = "Frequency :\n    8\t       1\nGenerated 3 hands\n"
    text = f"{ONE_LINE}{summary}{compact}n {NORTH} s {SOUTH}\n{ONE_LINE[:-1]}14"
    assert read(text).records.select("line", "deal", "board").rows() == [
        (line, DEAL, None) for line in (1, 5, 11)
    ]
    assert skips(text) == [(10, "missing-hands")]


@pytest.mark.parametrize("predeal", ["", "predeal north SAKQJT987654\npredeal south HAKQJT98765"])
def test_every_layout_of_the_real_dealer_gives_the_same_deals(predeal):
    program = shutil.which("dealer") or shutil.which("dealer", path="/usr/games")
    if not program:
        pytest.skip("the dealer program is not installed")
    found = []
    for action in ("printoneline", "printcompact", "printall", "printpbn"):
        script = f'{predeal}\nproduce 60\naction {action}, frequency "points" (hcp(north), 5, 9)\n'
        output = subprocess.run([program, "-s", "1"], input=script.encode(), capture_output=True, check=True)
        found.append(rows(output.stdout, "deal"))
    assert len(found[0]) == 60
    assert found == [found[0]] * 4


def test_our_csv_with_bad_rows():
    text = (
        f'Title\nDeal;dealprint;board\n{DEAL};;1\n;;\n{DEAL[:-1]};;2\n{DEAL};;3;4\n{DEAL};"open\n{DEAL};;5\n'
    )
    assert read(text).records["board"].to_list() == [1]
    assert skips(text) == [(5, "wrong-hand-size"), (6, "bad-row"), (7, "bad-row")]


def test_our_json_laid_out_again_or_cut_short():
    text = json.dumps([{"deal": DEAL, "dealprint": "", "north": "}\ud800", "auction": ["1S"]}] * 2, indent=1)
    assert rows(text, "line", "north", "auction") == [(2, "}?", ["1S"]), (10, "}?", ["1S"])]
    assert skips(text[:-20]) == [(10, "bad-row")]


def test_rbn_keeps_teams_alerts_and_prose():
    text = f"K Reds:Blues\nS Final\nH N:{NORTH}:{EAST}:{SOUTH}:\nA NZ:1C*P!1D^1A\n1 hearts\n{{Well bid}}\n"
    assert rows(text, "home_team", "visit_team", "round", "alerts", "notes") == [
        ("Reds", "Blues", "Final", ["", None, "hearts", None, None, None], "Well bid")
    ]


@pytest.mark.parametrize("board", MACHINES.values(), ids=MACHINES)
def test_a_dealing_machines_boards_follow_the_cycle(board):
    assert rows(board * 5 + "\r\n\x1a", "deal", "board", "dealer", "vulnerable") == [
        (DEAL, *cycle) for cycle in zip(range(1, 6), "NESWN", ("None", "NS", "EW", "All", "NS"), strict=True)
    ]
    damaged = read("xx" + board[2:] + board + board[:30])
    assert damaged.records["board"].to_list() == [2]
    assert [problem.line for problem in damaged.skipped] == [1, 3]


def test_a_dup_is_numbered_from_its_first_board():
    late = MACHINES["dup"].replace("YN1  0 18 ", "YN17 0 18 ")
    assert rows(late * 4 + MACHINES["dup"], "board") == [(17,), (18,), (17,), (18,), (1,)]


def test_dlm_drops_its_filler_and_checks_its_sums():
    assert rows(DLM, "deal", "board", "dealer", "vulnerable") == [(DEAL, 2, "E", "NS"), (DEAL, 3, "S", "EW")]
    assert skips(DLM.replace("Board 02=a", "Board 02=b")) == [(10, "bad-checksum")]
    widened = read(DLM.replace("To board=3", "To board=6"))
    assert [problem.kind for problem in widened.skipped + widened.warnings] == [
        "missing-hands",
        "wrong-checksum",
    ]


def test_an_acbl_page():
    voids = ("AKQJT98765432...", ".AKQJT98765432..", "..AKQJT98765432.", "...AKQJT98765432")
    records = [hand_record(voids, board_number=1, dealer="north", vulnerability="Both"), hand_record(board=2)]
    data = json.dumps({"name": 'a "{', "sessions": [{"hand_records": records}]})
    page = f"<style>p {{ margin: 0 }}</style>\n<script>\nvar data = {data};\n</script>"
    assert read(page).records.select("line", "board", "dealer", "vulnerable", "deal").rows() == [
        (3, 1, "N", "All", f"N:{' '.join(voids)}"),
        (3, 2, None, None, DEAL),
    ]
    assert skips(page[:-100]) == [(3, "bad-row")]


def test_lines_of_deals():
    text = f'NUMBER 2\nPBN 0 2 0 0 "{DEAL}"\nTABLE 5 8 5 8\n{DEAL}\n{GIB}{DEAL[:-1]}\n{DEAL[2:]}\n'
    assert read(text).records.select("line", "deal", "dealer").rows() == [(n, DEAL, None) for n in (2, 4, 5)]
    assert skips(text) == [(6, "wrong-hand-size"), (7, "bad-row")]


def test_links_to_any_host():
    record = f"pn|Sue,Walt,Nora,Ed|md|3{MD}|ah|Board 9|"
    hands = "&amp;".join(map("=".join, zip(("north", "east", "south", "west"), HANDS, strict=True)))
    text = (
        f"Why? See https://play.example.org/hand?lin={record.replace(' ', '%20')}\n"
        f"https://solver.example.org/d.htm?x=1&lin={quote(record)}\n"
        f'<a href="https://solver.example.org/d.htm?board=4&amp;dealer=W&amp;vul=All&amp;{hands}">4</a>\n'
    )
    assert rows(text, "deal", "board", "north", "dealer") == [
        *[(DEAL, 9, "Nora", "N")] * 2,
        (DEAL, 4, None, "W"),
    ]


def test_the_lines_of_andrews_deal():
    voids = "N:.AKQJ5432.T9.876 AKQJT9.T98.8765. 8765.76.AKQJ.T95 432..432.AKQJ432"
    text = "".join(deal[2:].replace(" ", "|").replace(".", " ") + "\n" for deal in (DEAL, voids))
    assert rows(text, "deal") == rows(text.replace("\n ", "\n"), "deal") == [(DEAL,), (voids,)]
    assert skips(text + text.replace("AKQ2", "AKQ")) == [(3, "wrong-hand-size")]
    assert skips(text + text.replace("AKQ2", "AKQ?")) == [(3, "bad-rank")]


@pytest.mark.parametrize("first", ["utf-8", "cp1252"])
def test_files_of_two_encodings_may_be_joined(first):
    games = [
        f'[North "{name}"]\n[Deal "{DEAL}"]\n\n'.encode(encoding)
        for name, encoding in (("Müller Łukasz ♠", "utf-8"), ("Müller JOSÉ’s", "cp1252"))
    ]
    joined = b"".join(games if first == "utf-8" else games[::-1])
    assert set(rows(joined, "north")) == {("Müller Łukasz ♠",), ("Müller JOSÉ’s",)}
