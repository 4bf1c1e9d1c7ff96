import csv
import io

import polars as pl
import pytest

import dealprints
from dealprints import Deal, InputError, find, similar
from dealprints.archives import parquet
from dealprints.archives.identity import CONTENT
from dealprints.cards.seats import Seat
from tests.archives.making import deals, game, pbn, saved, turned

DEALS = deals(400)
NASTY = ["=SUM(A1)", '\\"] |<b>', "\x1b[31mred"]


@pytest.fixture(scope="module", params=["text", "archive"])
def source(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    path = saved(folder / "a.pbn", pbn(DEALS))
    if request.param == "text":
        return path
    dealprints.import_deals(path, into=folder / "archive")
    return folder / "archive"


@pytest.fixture
def played(tmp_path):
    details = {"event": "Pairs", "date": "2024.03.05", "dealer": "E", "vulnerable": "EW", "result": 10}
    names = dict(zip(("north", "east", "south"), NASTY, strict=True))
    text = game(DEALS[0], "1S Pass 4S AP", board=6, **details, **names) + game(DEALS[1], board=7)
    return saved(tmp_path / "played.pbn", text)


def test_find_agrees_with_a_plain_loop(source):
    wanted = [
        str(deal)
        for deal in map(Deal.parse, DEALS)
        if deal.north.hcp + deal.south.hcp >= 24 and deal.south.shape.spades >= 4
    ]
    found = find("n.hcp + s.hcp >= 24; s.s.length >= 4", source)
    assert found["deal"].to_list() == wanted != []
    assert found["board"].to_list() == [DEALS.index(deal) + 1 for deal in wanted]


def test_rotate_names_the_first_seat_that_passes_as_south(source):
    wanted = []
    for deal in map(Deal.parse, DEALS):
        seats = [Seat.SOUTH.after(steps) for steps in range(4)]
        if passing := [seat for seat in seats if deal[seat].hcp >= 13 and deal[seat.after(1)].hcp <= 7]:
            wanted.append((str(deal), passing[0].letter))
    assert find("s.hcp >= 13; w.hcp <= 7", source, rotate=True).select("deal", "south_seat").rows() == wanted


def test_rotate_turns_the_dealer_the_declarer_and_the_vulnerability_too(played):
    text = "dealer = s; declarer = s; vulnerable = ns"
    assert find(text, played).is_empty()
    assert find(text, played, rotate=True).select("board", "dealer", "south_seat").rows() == [(6, "E", "E")]


@pytest.mark.parametrize("text", ["contract = 4S", "bidding = 1S-P-4S", 'event = "pair"', "tricks >= 10"])
def test_a_field_that_a_record_lacks_fails(played, text):
    assert find(text, played)["board"].to_list() == [6]


def test_a_bidding_system_can_be_chosen(source):
    for system, low, high in (("standard", 15, 17), ("acol", 12, 14)):
        points = {
            Deal.parse(deal).south.hcp for deal in find("s.opening = 1NT", source, system=system)["deal"]
        }
        assert points == set(range(low, high + 1))


def test_limit_and_count(cli, source):
    everything = find("s.hcp >= 12", source)
    assert find("s.hcp >= 12", source, limit=5).equals(everything.head(5))
    assert find("s.hcp >= 12", source, limit=0).equals(everything.clear())
    assert cli("find", "s.hcp >= 12", source, "--count").out == f"{len(everything)}\n"
    assert cli("find", "s.hcp >= 12", source, "--count", "--limit", 3, "--format", "json").rows == [
        {"count": 3}
    ]
    with pytest.raises(InputError):
        find("s.hcp >= 12", source, limit=-1)


def test_nothing_found_still_has_its_columns(cli, source):
    assert cli("find", "s.hcp > 36", source, "--format", "json").rows == []
    header = cli("find", "s.hcp > 36", source, "--format", "csv", "--rotate").out
    assert header.startswith("file,line,board,deal,")
    assert ",play,south_seat," in header


def test_similar_finds_the_class_in_any_rotation_and_order_of_suits(cli, source):
    what = turned(DEALS[7], 1, (2, 0, 3, 1))
    generic = Deal.parse(what).dealprint.generic
    wanted = [deal for deal in DEALS if Deal.parse(deal).dealprint.generic == generic]
    assert similar(what, source)["deal"].to_list() == wanted
    assert [row["deal"] for row in cli("similar", generic, source, "--format", "json").rows] == wanted


@pytest.mark.parametrize("ending", ["pbn", "lin", "parquet"])
def test_what_find_writes_reads_back_the_same(cli, played, tmp_path, ending):
    copy = tmp_path / f"copy.{ending}"
    assert cli("find", "s.hcp >= 0", played, "-o", copy).status == 0
    assert find("s.hcp >= 0", copy).select(CONTENT).equals(find("s.hcp >= 0", played).select(CONTENT))


@pytest.mark.parametrize("kind", ["diagram", "table", "csv", "json", "html", "pbn", "lin"])
def test_names_cannot_steer_a_terminal_a_sheet_or_a_page(cli, played, kind):
    out = cli("find", "board = 6", played, "--format", kind).out
    assert "\x1b" not in out
    assert "4" in out
    if kind == "csv":
        assert next(csv.DictReader(io.StringIO(out)))["north"] == "'=SUM(A1)"
    if kind == "html":
        assert "|&lt;b&gt;" in out


def test_the_table_shows_the_auction_and_result_and_can_go_to_a_file(cli, played, tmp_path):
    out = cli("find", "board = 6", played, "--format", "table").out
    assert out.splitlines()[-1].split()[-9:] == ["4S", "E", "10", "1S", "Pass", "4S", "Pass", "Pass", "Pass"]
    cli("find", "board = 6", played, "--format", "table", "-o", tmp_path / "table.txt")
    assert (tmp_path / "table.txt").read_text() == out


def test_a_source_is_never_overwritten(cli, played):
    before = played.read_bytes()
    assert cli("find", "board = 6", played, "-o", played).status == 2
    assert played.read_bytes() == before


def test_a_search_runs_across_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_DEALS_AT_ONCE", 100)
    pl.DataFrame({"deal": DEALS}).write_parquet(tmp_path / "a.parquet", row_group_size=32)
    found = find("s.hcp >= 15", tmp_path / "a.parquet")
    assert found["line"].to_list() == [
        n for n, deal in enumerate(DEALS, 1) if Deal.parse(deal).south.hcp >= 15
    ]


def test_similar_says_that_a_hand_pattern_is_read_as_a_number(cli, tmp_path):
    assert cli("deal", "-n", 1, "--seed", 1, "-o", tmp_path / "a.pbn").status == 0
    assert '"s.shape = 4432"' in cli("similar", "4432", tmp_path / "a.pbn").err
    assert "note" not in cli("similar", "4433", tmp_path / "a.pbn").err


def test_south_seat_keeps_its_place_after_the_play():
    columns = find("", dealprints.deal(n=1, seed=1), rotate=True).columns
    assert columns.index("south_seat") == columns.index("play") + 1 == 23
