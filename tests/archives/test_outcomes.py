"""What the players did, in filters, `--by`, `--mean` and SQL, against plain loops and endplay's scores."""

import statistics

import pytest
from endplay.types import Contract, Denom, Penalty, Player, Vul

import dealprints
from dealprints import Deal, InputError, Seat, find
from tests.archives.making import game, saved
from tests.formats.making import frame_of, random_records

BY_BOARD = "None NS EW All NS EW All None EW All None NS All None NS EW".split()  # noqa: SIM905
RECORDS = random_records(300)
for _at, _record in enumerate(RECORDS):
    _record |= {"vulnerable": None} if _at % 3 == 0 else {}
    _record |= {"board": None} if _at % 9 == 0 else {}
FRAME = frame_of(RECORDS)
OUTCOMES = ["opening_bid", "opening_seat", "opening_position", "score"]


def outcomes(record):
    if record["contract"] == "Pass":
        return None, None, None, 0
    turn, bid = next((turn, call) for turn, call in enumerate(record["auction"]) if call != "Pass")
    vulnerable = record["vulnerable"] or (record["board"] and BY_BOARD[(record["board"] - 1) % 16])
    score = None
    if vulnerable:
        level, doubles = int(record["contract"][0]), record["contract"].count("X")
        contract = Contract(
            level=level,
            denom=Denom.find(record["contract"][1]),
            declarer=Player.find(record["declarer"]),
            penalty=Penalty(1 << doubles),
            result=record["tricks"] - level - 6,
        )
        score = contract.score(Vul.find(vulnerable)) * (1 if record["declarer"] in "NS" else -1)
    return bid, Seat.parse(record["dealer"]).after(turn).letter, turn + 1, score


def test_by_and_filters():
    wanted = [outcomes(each) for each in RECORDS]
    found = find("", FRAME, by=["deal", *OUTCOMES])
    assert {row[0]: row[1:5] for row in found.rows()} == dict(zip(FRAME["deal"], wanted, strict=True))
    assert len({each[2] for each in wanted}) == 5 and any(each[3] is None for each in wanted)
    late_losses = sum(position in (3, 4) and (score or 0) < 0 for _, _, position, score in wanted)
    assert len(find("opening_position >= 3; score < 0", FRAME)) == late_losses > 0


def test_rotation_turns_the_opener_and_the_score():
    wanted = [(seat, score) for _, seat, _, score in map(outcomes, RECORDS) if seat and score is not None]
    scores = [score if seat in "NS" else -score for seat, score in wanted]
    [row] = find("opening_seat = s", FRAME, rotate=True, by="opening_seat", mean="score").to_dicts()
    assert row["opening_seat"] == "S" and row["count"] > len(scores)
    assert (row["mean(score)"], row["sd(score)"]) == pytest.approx(
        (statistics.mean(scores), statistics.stdev(scores))
    )


def test_means_alone_give_one_row(cli, tmp_path):
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    hands = [Deal.parse(deal).north for deal in FRAME["deal"]]
    [row] = cli("find", "", path, "--mean", "n.hcp", "--mean", "n.hcp > 9", "--format", "json").rows
    assert row["mean(n.hcp)"] == pytest.approx(statistics.mean(hand.hcp for hand in hands))
    assert row["mean(n.hcp > 9)"] == pytest.approx(statistics.mean(hand.hcp > 9 for hand in hands))
    assert find("s.hcp > 36", FRAME, mean="score").select("count", "mean(score)").rows() == [(0, None)]
    assert cli("find", "", path, "--mean", "s.shape").status == 2


def test_the_view_in_sql(tmp_path):
    dealprints.import_deals(FRAME, into=tmp_path)
    rows = dealprints.sql("FROM deals", archive=tmp_path)
    assert rows.select(OUTCOMES).rows() == [outcomes(each) for each in RECORDS]
    for row in rows.to_dicts():
        deal = Deal.parse(row["deal"])
        for seat in Seat:
            name, hand = seat.name.lower(), deal[seat]
            lengths = [row[f"{name}_{suit}"] for suit in ("spades", "hearts", "diamonds", "clubs")]
            assert (row[f"{name}_hcp"], row[f"{name}_shape"], *lengths) == (
                hand.hcp,
                str(hand.shape),
                *hand.shape,
            )
        assert row["ns_fit"] == max(map(sum, zip(deal.north.shape, deal.south.shape, strict=True)))
        assert row["ew_fit"] == max(map(sum, zip(deal.east.shape, deal.west.shape, strict=True)))


@pytest.mark.parametrize(
    ("asked", "word"), [("auction = 1NT-P-3NT", "bidding"), ("opener = s", "opening_seat")]
)
def test_a_systems_bidding_is_not_taken_for_the_players(asked, word):
    with pytest.raises(InputError, match=word):
        find(asked, FRAME)
    with pytest.raises(InputError, match=word):
        find("", FRAME, by=asked)
    assert len(find(asked, FRAME, system="standard")) < len(FRAME)


def test_an_answer_for_people_starts_with_the_question(cli, tmp_path):
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    for options in ([], ["--by", "contract"], ["--format", "table"]):
        assert "20" in cli("find", "ns.hcp >= 20", path, *options).out.partition("\n")[0]
    for form in ("diagram", "table"):  # unless it would tell of a hidden hand
        assert "East has" in cli("find", "e.aces = 2", path, "--format", form).out
        assert "East has" not in cli("find", "e.aces = 2", path, "--format", form, "--show", "s").out
    assert cli("find", "ns.hcp >= 20", path, "--format", "csv").out.startswith("file,")


def test_several_outputs_get_the_same_records(cli, tmp_path):
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    wanted = find("s.hcp >= 18", path, rotate=True)
    names = [tmp_path / f"out.{ending}" for ending in ("pbn", "lin", "md")]
    assert cli("find", "s.hcp >= 18", path, "--rotate", *(f"-o{name}" for name in names)).status == 0
    assert find("", names[:2])["deal"].to_list() == wanted["deal"].to_list() * 2
    assert all(deal in names[2].read_text(encoding="utf-8") for deal in wanted["deal"])
    cli("find", "", path, "--by", "contract", "-o", tmp_path / "by.csv", "-o", tmp_path / "by.md")
    assert all("3NT" in (tmp_path / name).read_text(encoding="utf-8") for name in ("by.csv", "by.md"))


@pytest.mark.parametrize("form", ["csv", "table"])
def test_under_rotation_the_hand_that_passed_is_shown(cli, tmp_path, form):
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    shown = cli("find", "s.hcp >= 20", path, "--rotate", "--show", "s", "--format", form).out
    for deal, seat in find("s.hcp >= 20", path, rotate=True).select("deal", "south_seat").rows():
        assert [hand in shown for hand in deal[2:].split()] == [each == seat for each in "NESW"]


def test_par_goes_by_the_boards_number_and_is_unknown_without(tmp_path):
    slam = "N:AKQJ.AKQ.AKQ.AK2 T987.JT9.JT9.QJT 654.8765.876.987 32.432.5432.6543"
    path = saved(tmp_path / "a.pbn", game(slam, board=4) + game(slam, board=1) + game(slam))
    assert find("", path, solve=True)["par"].to_list() == [2210, 1510, None]
    assert find("", path, by="par")["par"].to_list() == [1510, 2210, None]
    assert find("par >= 0", path)["board"].to_list() == [4, 1]
