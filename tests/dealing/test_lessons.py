"""The shipped lessons start as they say, and a set is mixed, levelled and rotated fairly."""

import re
from collections import Counter

import numpy as np
import polars as pl
import pytest

import dealprints
from dealprints.cards.seats import dealer_of, vulnerability_of
from dealprints.conditions.evaluate import passing
from dealprints.double_dummy import solver
from dealprints.formats.bulk import holdings_from_text
from dealprints.plumbing.files import config_files
from dealprints.queries.load import load_filter
from tests.dealing.test_command import COSTLY
from tests.dealing.test_uniformity import UNLIKELY, fit_by
from tests.manual import ROOT

# Who may open, and the calls from the opening on.
STARTS = {
    "jacoby-2nt": ("NS", "1[HS] Pass 2NT"),
    "limit-raise": ("S", r"1([HS]) Pass 3\1"),
    "major-opening": ("S", "1[HS] Pass"),
    "major-raise": ("S", r"1([HS]) Pass 2\1"),
    "minor-opening": ("S", "1[CD] Pass"),
    "negative-double": ("N", "1[CD] 1S"),
    "notrump": ("S", "1NT Pass"),
    "notrump-overcall": ("EW", "1[CDHS] 1NT"),
    "notrump-raise": ("S", "1NT Pass [23]NT"),
    "notrump-response": ("S", "1[CDHS] Pass 1NT"),
    "notrump-slam": ("NS", "1NT Pass [46]NT"),
    "one-over-one": ("S", "1[CDH] Pass 1[DHS]"),
    "overcall": ("E", "1[CDH] 1[DHS]"),
    "preempt": ("S", "3[CDHS]"),
    "stayman": ("S", "1NT Pass 2C"),
    "strong-two-clubs": ("S", "2C Pass"),
    "takeout-double": ("EW", "1[CDHS] X"),
    "transfers": ("S", "1NT Pass 2[DH]"),
    "two-notrump": ("S", "2NT Pass"),
    "two-over-one": ("NS", "1[HS] Pass 2[CD]"),
    "weak-jump-overcall": ("E", "1[CD] 2[HS]"),
    "weak-two": ("S", "2[DHS]"),
}
COMPETITIVE = {
    "preempt",
    "weak-two",
    "negative-double",
    "notrump-overcall",
    "overcall",
    "takeout-double",
    "weak-jump-overcall",
}
PAIR = {"s.hcp >= 20": 2, "s.s.length >= 7": 1}


def frame(text=None, n=16, seed=1, **options):
    return dealprints.deal(text, n, seed=seed, **options).to_frame()


def cards(boards):
    return holdings_from_text(boards["deal"])


def follow_the_cycle(boards, first=1):
    numbers = range(first, first + len(boards))
    usual = [(number, dealer_of(number).letter, vulnerability_of(number).label) for number in numbers]
    return boards.select("board", "dealer", "vulnerable").rows() == usual


def test_every_lesson_is_tested_and_in_the_manual():
    files = {name: path for name, path in config_files("filters", ".filter").items() if "lesson" in name}
    assert set(files) == {f"lesson-{name}" for name in (*STARTS, "quiet")}
    page = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    for name in STARTS:
        loaded = load_filter(f"lesson-{name}")
        assert f"`{name}`" in page and not loaded.warnings and not loaded.dealing_hints


def test_every_board_of_a_lesson_starts_as_its_name_says_on_any_dealer():
    boards = frame(n=40 * len(STARTS), mix=[f"lesson-{name}" for name in STARTS], calls=True)
    assert boards.select("topic", "dealer").n_unique() == 4 * len(STARTS) and follow_the_cycle(boards)
    for topic, dealer, calls in boards.select("topic", "dealer", "auction").rows():
        openers, start = STARTS[topic.removeprefix("lesson-")]
        passes = next(turn for turn, call in enumerate(calls) if call != "Pass")
        assert "NESW"[("NESW".index(dealer) + passes) % 4] in openers, (topic, dealer, calls)
        assert re.match(rf"{start}\b", " ".join(calls[passes:])), (topic, dealer, calls)
        assert calls[-3:] == ["Pass"] * 3
        if topic.removeprefix("lesson-") not in COMPETITIVE:
            assert set(calls[dealer in "NS" :: 2]) == {"Pass"}, (topic, dealer, calls)


@pytest.mark.parametrize(("name", "level"), [("major-raise", 2), ("limit-raise", 3)])
def test_a_raise_is_no_jump_shift_in_a_system_that_has_those(tmp_path, name, level):
    (system := tmp_path / "jumps.toml").write_text(
        f"""opening = [{{call = "1H", when = "h.length >= 5"}}, {{call = "1S", when = "s.length >= 5"}}]
        [response]
        "1H,1S" = [{{call = "{level}S", when = "aces = 1"}}, {{call = "{level}H", when = "aces = 2"}}]"""
    )
    boards = frame(f"lesson-{name}", system=system, opponents="silent", dealer="s", calls=True)
    assert all(calls[0][1] == calls[2][1] for calls in boards["auction"].to_list())


def test_the_calls_are_those_that_a_filter_asks_about():
    system = "acol"
    boards = frame(n=3, calls=True, system=system)
    assert boards["auction"].list.len().max() > 6
    for board in boards.iter_slices(1):
        auction = "-".join(board["auction"][0][:8])
        found = dealprints.find(f"auction = {auction}", board.drop("auction"), system=system)
        assert len(found) == 1, auction


@pytest.mark.parametrize("ending", ["pbn", "lin"])
def test_the_auction_and_its_meanings_are_read_back_from_a_rotated_set(tmp_path, ending):
    deals = dealprints.deal("lesson-stayman", 8, seed=1, calls=True, rotate=True, opponents="silent")
    deals.write(tmp_path / f"a.{ending}")
    boards, columns = deals.to_frame(), ["auction", "alerts", "contract", "declarer", "south_seat"]
    assert dealprints.find("", tmp_path / f"a.{ending}").select(columns).equals(boards.select(columns))
    for calls, alerts, _, declarer, seat in boards.select(columns).rows():
        assert "stayman" in alerts[calls.index("2C")].lower() and (declarer in "NS") == (seat in "NS")


def test_an_auction_of_any_length_is_dealt():
    calls = ["1NT", "Pass", "2C", "Pass", "2H", "Pass", "4H", "Pass", "Pass", "Pass"]
    boards = frame(f"auction = {'-'.join(calls)}", calls=True)
    assert all(each[each.index("1NT") :] == calls for each in boards["auction"].to_list())
    assert follow_the_cycle(boards)


@pytest.mark.parametrize(("n", "strong"), [(3, 2), (16, 11), (70_000, 46_667)])
def test_a_mix_has_its_shares_as_nearly_as_can_be(n, strong):
    boards = frame("n.aces = 0", n, mix=PAIR)
    assert Counter(boards["topic"]) == dict(zip(PAIR, (strong, n - strong), strict=True))
    assert follow_the_cycle(boards) and boards["deal"].n_unique() == n
    for (topic,), some in boards.group_by("topic"):
        assert passing(load_filter(f"{topic}; n.aces = 0").condition, cards(some)).all()


def test_a_small_mix_holds_common_and_rare_topics_to_their_filters():
    shares = {"lesson-stayman": 2, "s.hcp >= 30": 1, "dealer = n and s.hcp > 27 or dealer = e": 1}
    boards = frame(mix=shares)
    for topic, share in shares.items():
        assert len(dealprints.find(topic, boards.filter(topic=topic), system="standard")) == 4 * share


def test_any_board_may_have_any_topic():
    orders = Counter(
        tuple(frame(n=3, seed=seed, mix=["s.hcp > 3=2", "n.hcp > 3"])["topic"]) for seed in range(20)
    )
    assert len(orders) == 3


def test_a_mixed_and_rotated_set_is_uniform_within_each_topic():
    boards = frame(n=30_000, mix=PAIR, rotate=True)
    turns = np.array(["SWNE".index(seat) for seat in boards["south_seat"]])
    holdings = np.array(
        [np.roll(deal, -turn, axis=0) for deal, turn in zip(cards(boards), turns, strict=True)]
    )
    for topic in PAIR:
        for by in ("s.hcp", "w.s.length"):
            assert fit_by(topic, by, holdings[(boards["topic"] == topic).to_numpy()]) > UNLIKELY


def test_a_level_gives_each_value_its_share_however_rare():
    boards = frame(n=2 * 14, level="s.s.length")
    assert Counter(boards["s.s.length"]) == dict.fromkeys(range(14), 2)
    assert np.bitwise_count(cards(boards)[:, 2, 0]).tolist() == boards["s.s.length"].to_list()


def test_a_levelled_set_is_uniform_within_each_value():
    # The common values are at first picked out of the topic's deals.
    boards = frame("s.hcp >= 10", 5 * 1500, level="s.aces")
    assert boards["deal"].n_unique() == len(boards)
    for aces in (1, 2, 4):
        holdings = cards(boards.filter(pl.col("s.aces") == aces))
        for by in ("s.hcp", "n.hcp"):
            assert fit_by(f"s.hcp >= 10; s.aces = {aces}", by, holdings) > UNLIKELY


def test_topics_split_their_shares_among_their_own_values():
    boards = frame(n=18, mix={"s.hcp = 20:21": 2, "s.hcp = 0:2": 1}, level="s.hcp")
    assert Counter(boards["south_hcp"]) == {20: 6, 21: 6, 0: 2, 1: 2, 2: 2}


def test_a_value_goes_to_a_board_that_allows_it():
    boards = frame("dealer = n,e and s.hcp = 10:11 or s.hcp = 12:13", level="s.hcp")
    assert follow_the_cycle(boards) and Counter(boards["south_hcp"]) == dict.fromkeys(range(10, 14), 4)
    assert set(boards.filter(pl.col("south_hcp") < 12)["dealer"]) == {"N", "E"}


def test_boards_are_passed_over_where_the_shares_need_it():
    boards = frame(n=12, mix={"dealer = s": 3, "dealer = s,w": 1})
    assert Counter(boards["topic"]) == {"dealer = s": 9, "dealer = s,w": 3}
    assert set(boards.filter(topic="dealer = s")["dealer"]) == {"S"} and boards["board"].is_sorted()


def test_kinds_that_get_no_board_are_named():
    with pytest.warns(dealprints.DealprintsWarning, match=r"no board is left for 2 of 5 kinds.*s\.aces = "):
        assert frame(n=3, level="s.aces")["s.aces"].n_unique() == 3


def test_a_seed_gives_the_same_set_in_the_shell_and_in_python(cli):
    options = {"mix": PAIR, "level": "n.balanced", "rotate": True, "first_board": 7}
    flags = ["--mix", "s.hcp >= 20=2", "--mix", "s.s.length >= 7", "--level", "n.balanced", "--rotate"]
    boards = frame(seed=9, workers=3, **options)
    rows = cli("deal", *flags, "--first-board", 7, "--seed", 9, "--workers", 1, "--format", "json").rows
    assert rows == boards.to_dicts() != frame(seed=10, **options).to_dicts()
    listed = [(str(each), each.topic, each.south_seat.letter) for each in dealprints.deal(seed=9, **options)]
    assert listed == boards.select("deal", "topic", "south_seat").rows()


@pytest.mark.parametrize(
    ("text", "south_seats"),
    [("s.hcp >= 25", "NESW"), ("s.hcp >= 25; dealer = e", "ESWN"), ("opener = w; s.hcp >= 25", "WNES")],
)
def test_rotation_passes_south_round_the_table_as_find_sees_it(text, south_seats):
    boards = frame(text, rotate=True)
    assert "".join(boards["south_seat"]) == south_seats * 4 and follow_the_cycle(boards)
    found = dealprints.find(
        text, boards.select("deal", "dealer", "vulnerable"), rotate=True, system="standard"
    )
    assert found["south_seat"].to_list() == boards["south_seat"].to_list()


def test_the_vulnerability_and_a_preset_turn_with_the_hands():
    for board in dealprints.deal("vul = ns", 8, seed=1, rotate=True, first_board=3, preset="s=AKQJ"):
        assert board.vulnerable.label == ("NS", "EW")[board.south_seat % 2]
        assert board.vulnerable == vulnerability_of(board.board)
        assert str(board[board.south_seat]).startswith("AKQJ")


def script(folder, seat, more=""):
    path = folder / f"{seat}{len(more)}.dlr"
    path.write_text(f"dealer {seat} {more} condition hcp({seat}) >= 25", encoding="utf-8")
    return str(path)


@pytest.mark.parametrize("seat", ["north", "east", "south"])
def test_a_scripts_dealer_goes_round_with_its_hand_and_so_fits_a_machine(cli, tmp_path, seat):
    path, machine = script(tmp_path, seat), tmp_path / "a.dup"
    assert "add --rotate" in cli("deal", path, "-o", machine).err
    assert cli("deal", path, "--rotate", "--first-board", 6, "-o", machine).status == 0
    boards = list(dealprints.deal(path, seed=1, rotate=True, first_board=6))
    assert all(each[each.dealer].hcp >= 25 and each.dealer == dealer_of(each.board) for each in boards)


def test_a_scripts_vulnerability_goes_round_too_but_an_option_stays_fixed(tmp_path):
    path = script(tmp_path, "east", "vulnerable ew")
    for board in dealprints.deal(path, 8, seed=1, rotate=True, first_board=2):
        assert board[board.dealer].hcp >= 25 and board.dealer.letter in board.vulnerable.label
    fixed = frame(path, rotate=True, dealer="w", vul="ns")
    assert set(fixed.select("dealer", "vulnerable").rows()) == {("W", "NS")}


def test_a_mix_keeps_the_dealer_on_which_its_scripts_agree(tmp_path):
    east, again, west = script(tmp_path, "east"), script(tmp_path, "east", " "), script(tmp_path, "west")
    assert set(frame(mix=[east, again])["dealer"]) == {"E"}
    assert set(frame(mix=[east, west], dealer="n")["dealer"]) == {"N"}
    with pytest.warns(dealprints.DealprintsWarning, match="do not all set the same dealer"):
        assert follow_the_cycle(frame(mix=[east, west]))


def test_a_name_may_have_the_dashes_of_a_word_processor():
    assert frame("weak–two").equals(frame("weak-two"))


def test_shares_may_be_fractions():
    assert Counter(frame(n=6, mix=["s.aces = 1=1/3", "s.aces = 2=2/3"])["topic"])["s.aces = 2"] == 4


def test_a_set_is_never_written_over_its_script_or_into_an_archive(cli, tmp_path):
    path = script(tmp_path, "north")
    assert "would be lost" in cli("deal", path, "--format", "pbn", "-o", path).err
    boards = dealprints.deal(path, 2, seed=1)
    boards.write(tmp_path / "a.pbn")
    assert cli("import", tmp_path / "a.pbn", "--into", tmp_path / "archive").status == 0
    with pytest.raises(dealprints.InputError, match="is an archive"):
        boards.write(tmp_path / "archive" / "more.parquet")
    assert len(dealprints.find("", tmp_path / "archive")) == 2


def test_the_first_board_sets_the_numbers_and_the_cycle():
    boards = frame("s.hcp >= 20", 20, first_board=15)
    assert follow_the_cycle(boards, 15)
    assert frame("dealer = n", 3, first_board=6)["board"].to_list() == [9, 13, 17]


def test_solving_adds_the_results_of_the_hands_as_they_are_seated(cli):
    presets = ["--preset", "s=AKQJT98765432", "--preset", "w=.AKQJT98765432"]
    rows = cli("deal", *presets, "-n", 2, "--rotate", "--solve", "--seed", 1, "--format", "json").rows
    assert [(row["south_seat"], row["n_s"], row["e_s"], row["par"] > 0) for row in rows] == [
        ("N", 13, 0, True),
        ("E", 0, 13, False),
    ]
    diagram = cli("deal", *presets, "-n", 1, "--solve", "--seed", 1).out
    assert re.search(r"South +\d+ +13 +0 .*\nEast +\d+ +0 +13 .*Par \+\d+: 7", diagram, re.DOTALL)


def test_ctrl_c_keeps_the_boards_that_are_solved(cli, tmp_path, monkeypatch):
    def interrupted(holdings):
        raise solver.Interrupted(np.full((2, 4, 5), 6, np.int8))

    monkeypatch.setattr(solver, "tables", interrupted)
    assert cli("deal", "--solve", "-o", tmp_path / "some.csv").status == 130
    assert pl.read_csv(tmp_path / "some.csv").select("board", "n_nt").rows() == [(1, 6), (2, 6)]


def test_giving_up_on_a_topic_names_it_and_keeps_the_boards_before(cli):
    arguments = ["--mix", "void=50", "--mix", COSTLY, "-n", 10**5, "--seed", 1]
    outcome = cli("deal", *arguments, "--max-tries", 100, "--format", "oneline")
    assert outcome.status == 1 and f"for '{COSTLY}': gave up" in outcome.err
    assert f"with {len(outcome.out.splitlines()):,} of 100,000" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--mix", "stayman=0"], 2, "above 0"),
        (["--mix", "stayman=1,5"], 2, "above 0"),
        (["--mix", "stayman=2,transfers=1"], 2, "each topic by itself"),
        (["--mix", "stayman:2"], 2, "each topic by itself"),
        (["--mix", "stayman 25%"], 2, "lesson-stayman=25%"),
        (["--mix", "stayman=1/0"], 2, "above 0"),
        (["--mix", "void=25%", "--mix", "misfit=25%"], 2, "come to 50%"),
        (["--mix", "void=100%", "--mix", "misfit"], 2, "leave nothing for 'misfit'"),
        (["--mix", "void=0.25", "--mix", "misfit=2"], 2, "write 25%, or give whole numbers"),
        (["--mix", "staymen=2"], 2, "Did you mean 'stayman'"),
        (["--mix", "s.hpc=15=2"], 2, "the topic 's.hpc=15'"),
        (["--mix", "void", "--mix", "void=2"], 2, "twice"),
        (["--mix", "void", "--mix", "s.hcp > 37"], 1, "the topic 's.hcp > 37': no deal passes"),
        (["--level", "n.hpc"], 2, "hcp"),
        (["--level", "s.distribution", "--level", "s.hcp"], 2, "1,000"),
        (["--first-board", 0], 2, "the first board"),
        (["--title", "x" * 201], 2, "the limit is 200"),
    ],
)
def test_bad_options_name_their_cause(cli, arguments, status, cause):
    outcome = cli("deal", *arguments)
    assert (outcome.status, outcome.out) == (status, "") and cause in outcome.err


@pytest.mark.parametrize(
    ("shares", "counts"),
    [
        (["=25%", "", ""], [4, 6, 6]),
        (["= 1/2", "=3", "=1"], [8, 6, 2]),
        (["=0.25", "", ""], [4, 6, 6]),
        (["=0.1", "=0.1", "=0.2"], [4, 4, 8]),
        (["=50 %", "=0.25", "=1/4"], [8, 4, 4]),
        (["=24%", "=25%", "=50%"], [4, 4, 8]),
    ],
)
def test_a_percentage_or_fraction_is_of_the_whole_and_weights_divide_the_rest(shares, counts):
    topics = ["void", "misfit", "stayman"]
    found = Counter(frame(mix=[topic + share for topic, share in zip(topics, shares, strict=True)])["topic"])
    assert [found[topic] for topic in topics] == counts


@pytest.mark.parametrize("name", ["deal", "notes", "topic"])
def test_a_level_may_have_the_name_of_a_column(tmp_path, name):
    path = tmp_path / "a.dlr"
    path.write_text(f"{name} = hcp(south) > 10\ncondition 1", encoding="utf-8")
    deals = dealprints.deal(path, 4, seed=1, level=name)
    deals.write([tmp_path / f"a.{ending}" for ending in ("pbn", "html", "txt")])
    boards = deals.to_frame()
    assert boards[f"level.{name}"].cast(bool).to_list() == (boards["south_hcp"] > 10).to_list()


def test_several_files_hold_the_same_boards_or_none_is_written(cli, tmp_path):
    paths = [tmp_path / f"a.{ending}" for ending in ("pbn", "lin", "dup", "csv", "parquet", "html")]
    options = [word for path in paths for word in ("-o", path)]
    assert cli("deal", "stayman", *options).status == 0
    (deals,) = {tuple(dealprints.find("", path)["deal"]) for path in paths}
    assert len(set(deals)) == 16
    before = {path: path.read_bytes() for path in paths}
    refused = cli("deal", "--first-board", 17, *options, "-o", tmp_path / "a.bri")
    assert refused.status == 2 and "board 17 into board 1" in refused.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_set_is_never_written_over_a_topic_or_a_filter_that_it_uses(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "mine.filter").write_text("s.hcp >= 12", encoding="utf-8")
    assert "would be lost" in cli("deal", "--mix", path, "--format", "pbn", "-o", "a.pbn", "-o", path).err
    with pytest.raises(dealprints.InputError, match="would be lost"):
        dealprints.deal('use "mine.filter"', seed=1).write(path, "pbn")
    assert [each.read_text(encoding="utf-8") for each in tmp_path.iterdir()] == ["s.hcp >= 12"]
