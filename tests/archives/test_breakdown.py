"""`find --by`, and `find` with the solver, against plain loops and endplay."""

import random
from collections import defaultdict

import pytest
from endplay.dds import calc_dd_table
from endplay.parsers import pbn as their_pbn
from endplay.types import Deal as TheirDeal
from endplay.types import Denom, Player

from dealprints import Deal, InputError, find
from dealprints.archives import search
from dealprints.cards.seats import Seat
from dealprints.double_dummy import solver
from tests.archives.making import deals, game, pbn, saved, turned

ALL = "s.hcp >= 0"
DEALS = deals(300)
# North runs the spades, East the hearts, and so on: whoever has the trumps, or the lead, takes every trick.
SUITS = "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
LOPSIDED = "N:AKQJ.AKQ.AKQ.AK2 T987.JT9.JT9.QJT 654.8765.876.987 32.432.5432.6543"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    rng = random.Random(1)
    tables = [
        {
            "deal": deal,
            "contract": rng.choice(["3NT", "3NTX", "3S", "4H", "Pass", None]),
            "declarer": rng.choice("NESW"),
            "result": rng.choice([7, 8, 9, 10, 11, None]),
            "event": rng.choice(["Pairs", "Teams", None]),
            **{seat: f"{seat}{rng.randrange(2)}" for seat in ("north", "east", "south", "west")},
        }
        for deal in DEALS
    ]
    tables = [
        each | {"result": None, "declarer": None} if each["contract"] == "Pass" else each for each in tables
    ]
    return saved(tmp_path_factory.mktemp("by") / "a.pbn", "".join(game(**each) for each in tables)), tables


def plain_rows(keyed):
    """What a breakdown must say, by key, of (key, table) pairs."""
    groups, rows = defaultdict(list), {}
    for key, table in keyed:
        groups[key].append(table)
    for key, tables in groups.items():
        done = [each for each in tables if each["contract"] and each["result"]]
        made = sum(each["result"] >= 6 + int(each["contract"][0]) for each in done)
        means = (made / len(done), sum(each["result"] for each in done) / len(done)) if done else (None, None)
        rows[key] = pytest.approx((len(tables), len(tables) / len(keyed), len(done), *means))
    return rows


def by_key(frame):
    return {row[:-5]: row[-5:] for row in frame.rows()}


def test_an_expression_and_a_field_agree_with_a_plain_loop(played):
    path, tables = played
    points = [Deal.parse(deal).north.hcp + Deal.parse(deal).south.hcp for deal in DEALS]
    keyed = [((hcp, each["event"]), each) for hcp, each in zip(points, tables, strict=True) if hcp >= 20]
    found = find("n.hcp + s.hcp >= 20", path, by=["n.hcp + s.hcp", "Event"])
    assert found.columns == ["n.hcp + s.hcp", "Event", "count", "share", "results", "makes", "mean_tricks"]
    assert by_key(found) == plain_rows(keyed)
    assert found["n.hcp + s.hcp"].is_sorted()


def test_rotation_reads_everything_from_the_seat_that_passed(played):
    path, tables = played
    keyed = []
    for each in (each for each in tables if each["declarer"]):
        seat = Seat.parse(each["declarer"])
        keyed.append(((Deal.parse(each["deal"])[seat].hcp, "S", each[seat.name.lower()]), each))
    assert by_key(find("declarer = s", path, rotate=True, by=["s.hcp", "declarer", "south"])) == plain_rows(
        keyed
    )


def test_conditions_fields_in_sums_and_players(played):
    path, tables = played
    keyed = [((each["result"] and each["result"] - 6,), each) for each in tables]
    assert by_key(find(ALL, path, by="tricks - 6")) == plain_rows(keyed)
    keyed = [((each["contract"] in ("3NT", "3NTX"),), each) for each in tables]
    assert by_key(find(ALL, path, by="contract = 3NT")) == plain_rows(keyed)
    players = dict(find(ALL, path, by="player").select("player", "count").rows())
    assert players["west0"] == sum(each["west"] == "west0" for each in tables) and len(players) == 8


def test_contracts_come_in_their_rank_and_unknown_ones_last(played):
    assert find(ALL, played[0], by="contract")["contract"].to_list() == [
        "3S",
        "3NT",
        "3NTX",
        "4H",
        "Pass",
        None,
    ]


def test_the_command(cli, played, tmp_path):
    path = played[0]
    assert (
        cli("find", ALL, path, "--by", "ns.fit", "--format", "json").rows
        == find(ALL, path, by="ns.fit").to_dicts()
    )
    assert cli("find", "s.hcp > 36", path, "--by", "s.shape", "--format", "json").rows == []
    assert (
        sum(
            row["count"]
            for row in cli("find", ALL, path, "--by", "board", "--limit", 7, "--format", "json").rows
        )
        == 7
    )
    cli("find", "contract = 4H", path, "--by", "contract", "--digits", 0, "-o", tmp_path / "a.md")
    assert "| 4H " in (text := (tmp_path / "a.md").read_text()) and " 100% |" in text
    for wrong in (["--format", "pbn"], ["--count"], ["--solve"], ["--by", "contarct"]):
        assert cli("find", ALL, path, "--by", "event", *wrong).status == 2
    with pytest.raises(InputError, match="Did you mean 'contract'"):
        find(ALL, path, by="contarct")


def test_solved_records_agree_with_endplay_and_reach_pbn(cli, tmp_path):
    path = saved(
        tmp_path / "a.pbn", pbn([LOPSIDED, turned(LOPSIDED, 1, (2, 0, 3, 1))], dealer="N", vulnerable="NS")
    )
    found = find(ALL, path, solve=True)
    boards = their_pbn.loads(cli("find", ALL, path, "--solve", "--format", "pbn").out)
    for row, board in zip(found.to_dicts(), boards, strict=True):
        table = calc_dd_table(TheirDeal(row["deal"]))
        rows = board.info["OptimumResultTable"]["rows"]
        assert len({(seat, strain) for seat, strain, _ in rows}) == 20
        for seat, strain, tricks in rows:
            assert (
                int(tricks) == row[f"{seat}_{strain}".lower()] == table[Denom.find(strain), Player.find(seat)]
            )
        assert board.info["OptimumScore"] == f"NS {row['par']}"
    assert found["par"][0] > 0 > found["par"][1]
    assert find("s.hcp > 36", path, solve=True).schema == found.schema


@pytest.mark.parametrize("kind", ["pbn", "lin", "table", "markdown"])
def test_hidden_hands_get_no_results(cli, tmp_path, kind):
    path = saved(tmp_path / "a.pbn", pbn([SUITS]))
    plain, solved = (
        cli("find", ALL, path, "--show", "n", "--format", kind, *more) for more in ([], ["--solve"])
    )
    assert plain.out == solved.out != ""


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
def test_only_deals_that_need_it_are_solved(tmp_path, monkeypatch):
    asked, ask = set(), solver._ask

    def watched(holdings, *rest):
        asked.update(deal.tobytes() for deal in holdings)
        return ask(holdings, *rest)

    monkeypatch.setattr(solver, "_ask", watched)
    path = saved(tmp_path / "a.pbn", pbn([*DEALS, SUITS, LOPSIDED, SUITS]))
    long_suit = "n.longest = 13; n.makes = 7S"
    assert find(long_suit, path)["board"].to_list() == [301, 303]
    assert find("n.longest = 13", path, by="e.s.ddtricks").select("e.s.ddtricks", "count").rows() == [(0, 2)]
    assert len(asked) == 1
    assert find("s.hcp > 30; s.makes = 6NT", path, rotate=True).select("board", "south_seat").rows() == [
        (302, "N")
    ]
    assert len(asked) == 2


def test_ctrl_c_keeps_the_solved_part_of_a_batch(cli, tmp_path, monkeypatch):
    solve = search.solved_frame

    def stopping(holdings, **boards):
        if len(holdings) > 3:
            raise search.Interrupted(holdings[:3])
        return solve(holdings, **boards)

    monkeypatch.setattr(search, "solved_frame", stopping)
    outcome = cli("find", ALL, saved(tmp_path / "a.pbn", pbn([SUITS] * 9)), "--solve", "--format", "pbn")
    assert (outcome.status, outcome.out.count("[OptimumResultTable")) == (130, 3)


@pytest.mark.parametrize("format", ["table", "diagram", "csv"])
def test_with_hidden_hands_nothing_is_solved_and_the_user_is_told(cli, tmp_path, monkeypatch, format):
    monkeypatch.delattr(search, "solved_frame")
    source = saved(tmp_path / "a.pbn", pbn([SUITS]))
    outcome = cli("find", ALL, source, "--solve", "--show", "n", "--format", format)
    assert outcome.status == 0 and "would give the hidden hands away" in outcome.err


def test_ctrl_c_keeps_what_was_solved(cli, tmp_path, monkeypatch):
    batches, solve = iter([True]), search.solved_frame

    def stopping(*arguments, **options):
        if not next(batches, False):
            raise KeyboardInterrupt
        return solve(*arguments, **options)

    monkeypatch.setattr(search, "solved_frame", stopping)
    source = saved(tmp_path / "a.pbn", pbn([SUITS] * 4000))
    outcome = cli("find", ALL, source, "--solve", "-o", tmp_path / "solved.pbn")
    kept = (tmp_path / "solved.pbn").read_text().count("[OptimumResultTable")
    assert outcome.status == 130 and 0 < kept < 4000
    assert f"{kept:,} found before Ctrl-C" in outcome.err
    assert (
        cli("find", ALL, source, "--solve", "-o", tmp_path / "solved.pbn").status == 130
    )  # with none solved
    assert (tmp_path / "solved.pbn").read_text().count("[OptimumResultTable") == kept
