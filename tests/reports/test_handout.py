"""The handout in Chromium and Firefox, and what hidden hands leave out of every format."""

import io
import re

import polars as pl
import pyarrow.parquet as pq
import pytest

import dealprints
from dealprints.formats.write import DealFormat
from tests.formats.making import frame_of, written
from tests.web import sheets_in

TITLE = 'Week 3: "majors" </style> & \\more'
SPILLING = """() => [...document.querySelectorAll(".hand p")].filter(line => {
    const text = document.createRange();
    text.selectNodeContents(line);
    const box = text.getBoundingClientRect(), board = line.closest(".board").getBoundingClientRect();
    return box.height > 25 || box.right > board.right || box.right > line.getBoundingClientRect().right + 1;
}).map(line => line.textContent)"""


@pytest.fixture
def page(browser):
    with browser.new_page(offline=True) as page:
        yield page


def sheets(page, paper):
    return sheets_in(page.pdf(format=paper))


@pytest.fixture(params=["page", "firefox"])
def either(request):
    return request.getfixturevalue(request.param)


def test_six_boards_go_to_a_sheet_and_the_key_has_its_own(either, tmp_path):
    deals = dealprints.deal(n=12, seed=1, mix=["stayman", "weak-two"], title=TITLE)
    deals.write(tmp_path / "set.html")
    either.goto((tmp_path / "set.html").as_uri())
    assert either.evaluate("() => document.title") == either.inner_text("h1") == TITLE
    key = [tuple(row.split("\t")) for row in either.inner_text(".key table").strip().splitlines()]
    assert key[1:] == [(str(board.board), board.topic) for board in deals]
    assert "stayman" not in either.inner_text("main")
    assert sheets(either, "A4") == sheets(either, "Letter") == 3


def test_four_boards_with_their_auctions_go_to_a_sheet_and_no_sheet_is_left_over(either, tmp_path):
    deals = dealprints.deal("lesson-stayman", seed=1, calls=True, title=TITLE)
    deals.write(tmp_path / "set.html")
    either.goto((tmp_path / "set.html").as_uri())
    assert "stayman" in either.inner_text(".meanings").lower() and "Seed" in either.inner_text("footer")
    assert sheets(either, "A4") == sheets(either, "Letter") == 4


def test_a_long_suit_stays_on_one_line(page):
    deals = dealprints.deal("s.longest = e.longest; w.longest = e.longest", 7, seed=1, level="e.longest >= 9")
    freak = "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
    page.set_content(written("html", frame_of([{"deal": str(deal)} for deal in [*deals, freak]])).decode())
    for media, width in (("screen", 1280), ("print", 703)):  # A4 within its margins
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(SPILLING) == []


@pytest.mark.parametrize(
    "deal_format", [each for each in DealFormat if each.is_text and each != "dlm"] + ["parquet"]
)
def test_hidden_hands_give_nothing_away(cli, tmp_path, deal_format):
    def file(*options):
        arguments = ["--preset", "n=AKQ2.J54.T9.8763", "-n", 2, "--show", "n", "--format", deal_format]
        assert cli("deal", *options, *arguments, "-o", tmp_path / "out").status == 0
        data = (tmp_path / "out").read_bytes()
        if deal_format == "parquet":
            return pl.read_parquet(data).to_dicts(), pq.read_schema(io.BytesIO(data)).metadata
        return data

    # Whatever else is asked, North sees the same.
    secrets = ["--mix", "s.hcp = 20", "--mix", "e.hcp = 20", "--level", "w.balanced", "--preset", "s=JT9"]
    assert file("s.aces = 1", *secrets, "--solve", "--seed", 1) == file("s.aces = 0", "--level", "e.balanced")


@pytest.mark.parametrize("deal_format", ["diagram", "pbn", "lin", "oneline", "csv", "json", "html"])
def test_the_shown_hands_of_a_rotated_set_are_those_of_the_lesson(tmp_path, deal_format):
    deals = dealprints.deal("s.hcp >= 20", 4, seed=1, rotate=True)
    deals.write(tmp_path / "turned", deal_format, show="s")
    expected = []
    for board in deals:  # the same board by itself, with the seat named as it really is
        frame = deals.to_frame().filter(board=board.board).drop("south_seat")
        assert board[board.south_seat].hcp >= 20
        expected += holdings_in(written(deal_format, frame, show=board.south_seat.letter))
    assert holdings_in((tmp_path / "turned").read_bytes()) == expected != []


def holdings_in(data):
    return re.findall(r"[AKQ] ?[AKQJT2-9][AKQJT2-9 ]*", data.decode())


def test_each_whole_board_links_to_the_hand_viewer(tmp_path):
    deals, path = dealprints.deal("lesson-overcall", 6, seed=1, calls=True), tmp_path / "a.html"
    deals.write(path)
    assert (
        path.read_text(encoding="utf-8").count('href="https://www.bridgebase.com/tools/handviewer.html?') == 6
    )
    columns = ["board", "dealer", "vulnerable", "deal", "auction"]
    assert dealprints.find("", path).select(columns).equals(deals.to_frame().select(columns))
    deals.write(path, show="ns")
    assert "href" not in path.read_text(encoding="utf-8")


def test_a_player_sees_only_the_calls_before_their_turn(cli):
    def calls(*options):
        arguments = ["lesson-stayman", "-n", 1, "--dealer", "e", "--calls", "--format", "json"]
        return cli("deal", *arguments, *options).rows[0]["auction"]

    assert calls()[:4] == ["Pass", "1NT", "Pass", "2C"]
    assert (calls("--show", "n"), calls("--show", "s")) == (["Pass", "1NT", "Pass"], ["Pass"])
