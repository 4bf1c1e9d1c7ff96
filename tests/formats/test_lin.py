import random
import re
from urllib.parse import quote

import pytest

from dealprints.formats.readers import lin
from tests.formats.making import (
    DEAL,
    HANDS,
    MD,
    READ_BACK,
    frame_of,
    lettered,
    random_records,
    read,
    rows,
    skips,
    written,
)

THREE_HANDS = MD.rpartition(",")[0]
ADDRESS = "https://example.com/tools/handviewer.html?"
SEATED = "&".join(f"{seat}={lettered(hand)}" for seat, hand in zip("nesw", HANDS, strict=True))


@pytest.mark.parametrize(
    "hands",
    [
        MD,
        THREE_HANDS,
        THREE_HANDS + ",",
        MD.lower(),
        MD.replace("T", "10"),
        MD.replace("S876HT98", "H89TS678"),
        "," + MD.partition(",")[2],
    ],
)
def test_spellings_of_one_deal(hands):
    assert rows(f"md|2{hands}|", "deal", "dealer", "vulnerable", "board") == [(DEAL, "W", None, None)]


def test_chat_is_no_key_and_a_stray_bar_loses_nothing():
    text = (
        f'% md|1|\npn|s,w,n,e|md|1{MD}|nt|md|mb|1N!|an|qx|nt|a|b c|mb|D|nt|x\n[Deal "N:A"]|mb|r|mb|ppp|mc|9|'
    )
    assert rows(text, "line", "north", "contract", "declarer", "tricks") == [(2, "n", "1NTXX", "S", 9)]


def test_hand_records_start_at_pn_or_md():
    text = (
        f"pn|a,b,c,d|md|1{MD}|sv|B|\nmd|2{MD}|ah|Board 2|mc|3\npn|e,f,g,h|md|3{MD[:-1]}|\npn|i,j,k,l|md|{MD}|"
    )
    assert read(text).records.select("south", "dealer", "vulnerable", "board", "tricks").rows() == [
        ("a", "S", "All", None, None),
        (None, "W", None, 2, 3),
        ("i", None, None, None, None),
    ]
    assert skips(text) == [(3, "wrong-hand-size")]


def test_tricks_are_counted_only_from_a_whole_play():
    records = [record for record in random_records(200) if "play" in record]
    text = re.sub(r"mc\|\d+\|", "", written("lin", frame_of(records)).decode())
    assert rows(text, "tricks") == [(r["tricks"] if len(r["play"]) == 52 else None,) for r in records]


@pytest.mark.parametrize("width", [1, 2, 7, 72])
def test_line_breaks_mean_nothing(width):
    frame = frame_of(random_records(30))
    text = written("lin", frame).decode().replace("\n", "")
    broken = "\n".join(text[start : start + width] for start in range(0, len(text), width))
    assert rows(broken, *READ_BACK) == frame.select(READ_BACK).rows()


def test_a_vugraph_match():
    text = (
        "vg|Teams, final,Segment 1,I,5,7,team1,0,team2,0|\nrs|3NW+1,4HSx-2,,,PASS,2SN=|\n"
        f"pn|s1,w1,n1,e1,s2,w2,n2,e2|pg||\nqx|c5|md|1{MD}|\nqx|o7,BOARD 7|sv|e|md|1{MD}|\n"
        f"qx|c7|md|1{MD}|mb|1S|mb|p|mb|p|mb|p|\nqx|o8|pg||"
    )
    assert read(text).records.select(
        "board", "room", "east", "contract", "declarer", "tricks", "event"
    ).rows() == [
        (5, "Closed", "e2", "4HX", "S", 8, "Teams, final"),
        (7, "Open", "e1", "Pass", None, None, "Teams, final"),
        (7, "Closed", "e2", "1S", "S", 8, "Teams, final"),
    ]
    assert skips(text) == [(7, "missing-hands")]


@pytest.mark.parametrize(
    "layout", ["pn|{}|qx|o1|md|1{}|", "qx|o1|pn|{}|md|1{}|", "qx|o1|md|1{1}|pn|{0}|pg||"]
)
def test_each_table_keeps_its_own_names(layout):
    text = layout.format("a,b,c,d", MD) + layout.format("e,f,g,h", MD)
    assert rows(text, "south") == [("a",), ("e",)]


@pytest.mark.parametrize(
    "link",
    [
        f"{ADDRESS}{SEATED}&d=e&v=b&b=7&sn=o'k%201&a=1d!(5d)d{{hard}}r2nppp&c=9&p=d2",
        f'<a href="{ADDRESS}{SEATED.upper()}&SN=o\'k 1&A=1DDR2NPPP&C=9&D=E&V=B&B=7&P=D2">x</a> &c=2'.replace(
            "&", "&amp;"
        ),
        f"See [this]({ADDRESS}{SEATED}&sn=o%27k%201&a=1ddr2nppp&p=d2&d=e&v=b&b=7&c=9). Well?",
        f"{ADDRESS}bbo=y&lin="
        + quote(f"pn|o'k 1,,,|md|4{MD}|ah|Board 7|sv|b|mb|1D|mb|d|mb|r|mb|2N|mb|p|mb|p|mb|p|pc|D2|mc|9|"),
    ],
)
def test_links(link):
    columns = ("line", "deal", "board", "vulnerable", "south", "contract", "declarer", "tricks", "lead")
    assert rows(f"Some prose.\n{link}\n", *columns) == [(2, DEAL, 7, "All", "o'k 1", "2NT", "N", 9, "D2")]


def test_an_ampersand_in_a_links_chat_does_not_cut_the_auction_short():
    text = f"{ADDRESS}lin=md|{MD}|mb|1S|an|long & strong|mb|p|mb|p|mb|p|&bbo=y\n"
    assert rows(text, "contract") == [("1S",)]


def test_only_a_raw_space_ends_a_links_last_value():
    assert rows(f"{ADDRESS}{SEATED}&a=1s%20p%20p%20p", "contract") == [("1S",)]


def test_each_link_of_a_line_is_a_record():
    text = f"{ADDRESS}{SEATED}&b=1 and '{ADDRESS}{SEATED}&a=1sp?&nn=x' or {ADDRESS}n=SAKQ"
    assert read(text).records.select("board", "north", "auction").rows() == [
        (1, None, None),
        (None, "x", ["1S", "Pass"]),
    ]
    assert skips(text) == [(1, "missing-hands")]


def test_alerts_chat_teams_and_round_are_kept():
    text = f"vg|Cup,Final,I,1,8,Reds,3,Blues,0|\nqx|o1|md|1{MD}|"
    text += "mb|1N!|an|12-14|mb|p|mb|2C!|mb|p|an|weak|nt|Well!|"
    assert rows(text, "alerts", "notes", "round", "home_team", "visit_team") == [
        (["12-14", None, "", "weak"], "Well!", "Final", "Reds", "Blues")
    ]
    assert rows(f"{ADDRESS}{SEATED}&a=1n(12-14)p2c!{{Well!}}", "alerts", "notes") == [
        (["12-14", None, ""], "Well!")
    ]


def test_a_list_of_results_that_contradicts_a_record_gets_a_warning():
    batch = read(f"vg|Cup,,I,1,1,,0,,0|rs|1NS+1,|qx|o1|md|1{MD}|mb|1N|mb|p|mb|p|mb|p|mc|7|")
    assert (batch.records["tricks"].item(), batch.warnings[0].kind) == (7, "contradictory-results")


@pytest.mark.parametrize(
    "tag",
    [
        """<A href="{id}" onclick="hv_popuplin('{lin}');return false;">""",
        """<a onclick="hv_popuplin('{lin}')"\n href="{id}">""",
        """<a href="{address}lin={lin}" onclick="hv_popuplin('{lin}');">""",
    ],
)
def test_a_saved_page_of_hands_gives_each_deal_once(tag):
    coded = "pn|o'k (1),b,c,d|" + quote(f"st||md|1{MD}|ah|Board 4|")
    row = tag.format(id=f"{ADDRESS}bbo=y&myhand=M-1-1", address=ADDRESS, lin=coded)
    assert rows(f"{row}Movie</a>\n" * 2, "deal", "board", "south") == [(DEAL, 4, "o'k (1)")] * 2


def test_a_link_may_hold_several_boards():
    assert rows(f"{ADDRESS}lin=qx|o1|md|1{MD}|qx|o2|md|2{MD}|", "line", "board") == [(1, 1), (1, 2)]


def test_the_acbls_links_with_voids_and_an_open_remark():
    hands = "n=c-----d-----sakqj1098765432h-----&e=hakqj1098765432&s=dakqj1098765432"
    link = f'<a href="{ADDRESS}{hands}&p={{&lt;p&gt;Results&lt;/p&gt;">'
    assert read(link).records.select("dealprint", "play", "notes").rows() == [
        ("000D-D000-0D00-00D0", None, None)
    ]


def test_the_short_cut_gives_what_the_long_way_does(monkeypatch):
    rng = random.Random(5)
    text = written("lin", frame_of(random_records(400))).decode()
    pairs = re.findall(r"[^|]*\|[^|]*\|", re.sub(r"qx\|o\d*[0-4]\|", "", text))
    for _ in range(300):
        place = rng.randrange(len(pairs))
        pairs[place : place + rng.randrange(2)] = [
            rng.choice(["\n", "st||", "nt|a|", "pn|a,b|", rng.choice(pairs)])
        ]
    text = "".join(pairs)
    assert len(lin._TIDY_RECORD.findall(text)) > 100
    quick = read(text)
    monkeypatch.setattr(lin, "_TIDY_RECORD", re.compile("(?!)"))
    plain = read(text)
    assert quick.records.to_dicts() == plain.records.to_dicts()
    assert (quick.skipped, quick.warnings) == (plain.skipped, plain.warnings)


@pytest.mark.parametrize("line_end", ["\n", " \n", "\t\n  "])
def test_a_record_may_be_wrapped_anywhere_with_spaces_at_the_break(line_end):
    head, tail = f"md|3{MD}|", "sv|b|mb|1N|mb|p|mb|p|mb|p|pc|SJ|pc|S6|mc|8|"
    text = "\n".join(head + tail[:at] + line_end + tail[at:] for at in range(len(tail)))
    assert rows(text, "vulnerable", "contract", "play", "tricks") == [("All", "1NT", ["SJ", "S6"], 8)] * len(
        tail
    )


@pytest.mark.parametrize(
    ("pairs", "calls"),
    [
        ("mb|1N|mb|2D|an|majors|ub||mb|p|mb|3N|mb|ppp|", "1NT Pass 3NT Pass Pass Pass"),
        ("mb|1Np2cp2dppp|UB|6|mb|3Nppp|", "1NT Pass 3NT Pass Pass Pass"),
        ("mb|1cpppp|ub|99|mb|1Np3Nppp|", "1NT Pass 3NT Pass Pass Pass"),
    ],
)
def test_calls_that_are_taken_back(pairs, calls):
    assert rows(f"md|1{MD}|{pairs}", "auction", "declarer", "alerts", "notes") == [
        (calls.split(), "S", None, None)
    ]


def test_a_finished_play_that_is_wound_back_for_discussion_stands():
    text = f"md|1{MD}|mb|1Nppp|pc|S5|pc|SA|mc|9|up|52|pc|CA|"
    assert rows(text, "play", "tricks") == [(["S5", "SA"], 9)]
    assert rows(text + "ub|4|mb|1Dppp|", "play", "tricks") == [(["CA"], None)]


def test_an_alert_before_an_undo_stays():
    assert rows(f"md|1{MD}|mb|1N|an|15-17|mb|2D!|ub||mb|p|", "alerts") == [(["15-17", None],)]


@pytest.mark.parametrize(
    ("pairs", "cards"),
    [
        ("pc|CA|up|1|pc|S5|pc|SA|", "S5 SA"),
        ("pc|S5|pc|SA|pc|S9|pc|S6|up|3|pc|S2|", "S5 S2"),
        ("pc|S5|pc|SA|pc|S9|pc|S6|jp|2|", "S5 SA"),
        ("pc|s|pc|s|pc|s|pc|s|pc|h|pc|H|", "S3 S2 S9 S6 H3 H8"),
        ("pc|ca|pc|sc|pc|c|", "CA S2 C4 C9"),
        ("pc|ca|pc|ca|pc|c|", None),
        ("pc|caccc|pc|sss|up||", "CA C3 C4 C9 S3 S2"),
    ],
)
def test_cards_that_are_taken_back_or_given_by_their_suit(pairs, cards):
    batch = read(f"md|1{MD}|mb|1Nppp|{pairs}")
    assert batch.records.select("play", "tricks").rows() == [(cards and cards.split(), None)]
    assert bool(batch.warnings) == (cards is None)


def test_either_seat_names_its_side_as_vulnerable():
    text = "".join(f"md|1{MD}|sv|{seat}|\n" for seat in "nseW")
    assert rows(text, "vulnerable") == [("NS",), ("NS",), ("EW",), ("EW",)]
