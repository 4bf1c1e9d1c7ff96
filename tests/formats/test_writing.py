import csv
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import polars as pl
import pyarrow.parquet as pq
import pytest

from dealprints.formats.bulk import boards_frame
from dealprints.formats.provenance import Provenance
from dealprints.formats.write import DealFormat, format_for, open_writer
from dealprints.plumbing.errors import InputError
from tests.formats.making import (
    DEAL,
    HANDS,
    READ_BACK,
    frame_of,
    random_boards,
    random_records,
    read,
    written,
)

PROVENANCE = Provenance(seed=2**100, filter="s.hcp > 3; # {<b>\n[Deal]", system="acol")
READABLE = ["pbn", "lin", "csv", "json"]
MACHINES = ["dup", "bri", "dge", "dlm"]
HOSTILE = [
    "=SUM(A1)",
    '"]',
    "a|b",
    "a,b",
    "<b>",
    "\x1b[31mred",
    "#",
    "##x",
    "{;%",
    "C:\\x1b\\",
    "&#60;",
    "é♠\u202e",
]
ENDPLAY_VULNERABLE = {"none": "None", "ns": "NS", "ew": "EW", "both": "All"}


def endplay_boards(deal_format, batch, **options):
    lin, pbn = (pytest.importorskip(f"endplay.parsers.{name}") for name in ("lin", "pbn"))
    return {"pbn": pbn, "lin": lin}[deal_format].loads(written(deal_format, batch, **options).decode())


@pytest.mark.parametrize("deal_format", ["pbn", "lin"])
def test_endplay_reads_our_boards(deal_format):
    boards = random_boards(20)
    theirs = endplay_boards(deal_format, boards, provenance=PROVENANCE)
    found = [(b.board_num, ENDPLAY_VULNERABLE[b.vul.name], b.deal.to_pbn()) for b in theirs]
    assert found == boards_frame(boards).select("board", "vulnerable", "deal").rows()
    if deal_format == "lin":  # endplay keeps a PBN game's dealer only with an auction
        assert [b.dealer.abbr for b in theirs] == boards_frame(boards)["dealer"].to_list()


@pytest.mark.parametrize("deal_format", ["pbn", "lin"])
def test_endplay_reads_our_auctions_and_play(deal_format):
    records = [record for record in random_records(60, whole_play=True) if "play" in record]
    for record, board in zip(records, endplay_boards(deal_format, frame_of(records)), strict=True):
        assert [card.suit.name[0].upper() + card.rank.abbr for card in board.play] == record["play"]
        assert (board.dealer.abbr, len(board.auction)) == (record["dealer"], len(record["auction"]))
        assert board.contract.declarer.abbr == record["declarer"]
        assert 6 + board.contract.level + board.contract.result == record["tricks"]


@pytest.mark.parametrize("deal_format", READABLE)
def test_records_read_back_the_same(deal_format):
    whole = next(record for record in random_records(9, whole_play=True) if "play" in record)
    sparse = [
        {"deal": DEAL},
        {"deal": DEAL, "contract": "4SX", "declarer": "N", "tricks": 0, "lead": "HA", "play": ["HA"]},
        {
            "deal": DEAL,
            "event": "Pairs",
            "site": "Hall",
            "date": "2021-07",
            "room": "Closed",
            "scoring": "MP",
        },
        {"deal": DEAL, "auction": ["1NT", "X"], "dealer": "W", "date": "2021"},
        {"deal": DEAL, "auction": ["1S", "Pass", "Pass", "Pass"], "contract": "1S", "board": 0},
        {"deal": DEAL, "contract": "1S", "lead": "HA"},
        whole | {"tricks": None},
    ]
    frame = frame_of([*random_records(300), *sparse]).with_columns(pl.lit("x").alias("dealprint"))
    batch = read(written(deal_format, frame[:100], frame[:0], frame[100:]))
    assert (batch.skipped, batch.warnings) == ([], [])
    assert batch.records.select(READ_BACK).to_dicts() == frame.select(READ_BACK).to_dicts()


@pytest.mark.parametrize("deal_format", [*READABLE, "oneline"])
def test_boards_read_back_the_same(deal_format):
    boards = random_boards(40, first=9990)
    columns = ["deal"] if deal_format == "oneline" else ["board", "dealer", "vulnerable", "deal", "generic"]
    records = read(written(deal_format, boards, provenance=PROVENANCE)).records
    assert records.select(columns).equals(boards_frame(boards).select(columns))


@pytest.mark.parametrize("deal_format", ["pbn", "diagram", "oneline"])
@pytest.mark.parametrize("show", [None, "ns", "e"])
def test_boards_and_their_frame_are_written_alike(deal_format, show):
    boards = random_boards(20)
    assert written(deal_format, boards, show=show) == written(deal_format, boards_frame(boards), show=show)


@pytest.mark.parametrize("deal_format", ["pbn", "lin", "json"])
def test_hostile_names_read_back_as_text(deal_format):
    frame = frame_of(
        {"deal": DEAL, "north": name, "event": name, "dealprint": ""} for name in [*HOSTILE, "a\nb"]
    )
    assert (
        read(written(deal_format, frame))
        .records.select("north", "event")
        .equals(frame.select("north", "event"))
    )


@pytest.mark.parametrize("deal_format", [known for known in DealFormat if known.is_text])
def test_no_format_lets_a_name_steer_a_terminal(deal_format):
    text = written(deal_format, frame_of([{"deal": DEAL, "west": "\x1b[2J\x9b1m", "event": "\x07"}])).decode()
    assert not {"\x1b", "\x07", "\x9b"} & set(text)


def test_csv_holds_no_formula():
    data = written("csv", frame_of([{"deal": DEAL, "north": "=SUM(A1)", "south": 'a,"b'}]))
    (row,) = csv.DictReader(io.StringIO(data.decode()))
    assert (row["north"], row["south"]) == ("'=SUM(A1)", 'a,"b')
    assert read(data).records["north"].item() == "=SUM(A1)"


def test_html_holds_names_and_the_filter_as_text():
    class Page(HTMLParser):
        text, tags = "", frozenset()

        def handle_starttag(self, tag, attrs):
            self.tags |= {tag}

        def handle_data(self, data):
            self.text += data

    page, name = Page(), "<script>x</script>"
    frame = frame_of([{"deal": DEAL, "north": name, "event": name}]).with_columns(south_seat=pl.lit("E"))
    page.feed(written("html", frame, provenance=PROVENANCE).decode())
    assert page.tags.isdisjoint({"script", "link", "img"})
    assert page.text.count(name) == 2
    assert all(text in page.text for text in (PROVENANCE.filter, str(2**100), "south seat: E"))


def test_the_diagram_of_a_record():
    record = {"deal": DEAL, "board": 3, "dealer": "S", "vulnerable": "EW", "south": "south1", "file": "a.pbn"}
    record |= {"auction": ["3D", "Pass", "Pass", "Pass"], "contract": "3D", "declarer": "S", "tricks": 8}
    assert written("diagram", frame_of([record | {"line": 9, "lead": "CA"}])).decode().splitlines() == [
        "a.pbn:9",
        "Board 3, dealer South, vulnerable E-W",
        "                North, 10 HCP",
        "                ♠ AKQ2",
        "                ♥ J54",
        "                ♦ T9",
        "                ♣ 8763",
        "West, 10 HCP                    East, 10 HCP",
        "♠ 543                           ♠ JT9",
        "♥ 762                           ♥ AKQ3",
        "♦ 43                            ♦ 8762",
        "♣ AKQJ2                         ♣ 54",
        "                South, 10 HCP",
        "                ♠ 876",
        "                ♥ T98",
        "                ♦ AKQJ5",
        "                ♣ T9",
        "West    North   East    South",
        "                        south1",
        "                        3D",
        "Pass    Pass    Pass",
        "3D by South, lead CA, 8 tricks (down 1)",
        "",
    ]


@pytest.mark.parametrize("deal_format", [known for known in DealFormat if known not in MACHINES])
def test_show_hides_the_other_hands(deal_format):
    data = written(deal_format, frame_of([{"deal": DEAL, "raw": HANDS[3]}]), show="N-S")
    text = str(pl.read_parquet(data).rows()) if deal_format == "parquet" else data.decode().replace(" ", "")
    assert "AKQJ5" in text
    assert "AKQJ2" not in text
    assert "AKQ3" not in text


def test_no_batches_still_make_a_valid_file():
    columns = boards_frame(random_boards(1)).columns
    assert json.loads(written("json")) == []
    assert pl.read_csv(written("csv")).columns == pl.read_parquet(written("parquet")).columns == columns
    assert written("html").endswith(b"</html>\n")
    assert pytest.importorskip("endplay.parsers.pbn").loads(written("pbn").decode()) == []


def test_parquet_keeps_extra_columns_and_the_provenance():
    frame = frame_of(random_records(5)).with_columns(south_seat=pl.lit("E"))
    data = written("parquet", frame[:0], frame, provenance=PROVENANCE)
    assert pl.read_parquet(data).equals(frame)
    assert pq.read_schema(io.BytesIO(data)).metadata[b"dealprints.seed"] == str(2**100).encode()


@pytest.mark.parametrize("deal_format", ["oneline", "pbn", "csv", "json"])
def test_threads_may_encode_side_by_side(deal_format):
    batches, stream = [random_boards(1500, seed) for seed in range(6)], io.BytesIO()
    with open_writer(stream, deal_format) as writer, ThreadPoolExecutor(3) as pool:
        for chunk in pool.map(writer.encode, batches):
            writer.write(chunk)
    assert stream.getvalue() == written(deal_format, *batches)


def test_formats_by_name_and_ending():
    assert (format_for("a/b.PBN"), format_for("x.htm"), DealFormat.parse(" Lin")) == ("pbn", "html", "lin")
    with pytest.raises(InputError, match="give --format"):
        format_for("deals.docx")
    with pytest.raises(InputError, match="Did you mean 'oneline'"):
        DealFormat.parse("online")
    with pytest.raises(InputError, match="not a seat"):
        written("pbn", show="nx")


def test_plain_dealing_loads_no_polars():
    script = """
import io, sys
from dealprints.formats.write import open_writer
assert "numpy" not in sys.modules
import numpy as np
from dealprints.formats.bulk import Boards
one = np.ones(1, np.int8)
for name in ("oneline", "diagram", "pbn", "lin"):
    with open_writer(io.BytesIO(), name) as writer:
        writer.write(writer.encode(Boards(np.eye(4, dtype=np.uint16)[None] * 8191, one, one, one)))
assert not {"polars", "numba", "pyarrow"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
