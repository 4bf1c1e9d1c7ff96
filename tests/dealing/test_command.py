import subprocess
import sys

import polars as pl
import pytest

import dealprints
from dealprints.dealing import cycle

COSTLY = "every nesw.hcp = 9:11; every nesw.losers = 7:8; every nesw.controls = 3"


def boards(cli, *arguments):
    rows = cli("deal", *arguments, "--seed", 1, "--format", "json").rows
    return [(row["board"], row["dealer"], row["vulnerable"]) for row in rows]


def test_boards_follow_the_usual_cycle(cli):
    numbers, dealers, vulnerable = zip(*boards(cli, "-n", 17), strict=True)
    assert numbers == tuple(range(1, 18)) and "".join(dealers) == "NESW" * 4 + "N"
    assert " ".join(vulnerable) == "None NS EW All NS EW All None EW All None NS All None NS EW None"


def test_boards_that_the_filter_rules_out_are_passed_over(cli):
    assert [board[0] for board in boards(cli, "dealer = s", "-n", 5)] == [3, 7, 11, 15, 19]
    assert [board[0] for board in boards(cli, "dealer = e or s.hcp = 38", "-n", 2)] == [2, 6]
    assert boards(cli, "-n", 2, "--dealer", "w", "--vul", "both") == [(1, "W", "All"), (2, "W", "All")]


def test_the_iterator_and_the_frame_hold_the_same_boards():
    deals = dealprints.deal("s.hcp >= 30", 5, preset="n=xxxxxx")
    listed = list(deals)
    assert [(b.board, str(b)) for b in listed] == deals.to_frame().select("board", "deal").rows()
    assert listed == list(dealprints.deal("s.hcp >= 30", 5, preset=["n=xxxxxx"], seed=deals.seed))
    assert all(board.south.hcp >= 30 and board.north.shape.spades >= 6 for board in listed)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (
            ["e.balanced;\ns.hcp >= 30;\nw.aces = 0;\nn.hcp >= 11"],
            ["line 2: s.hcp >= 30", "line 4: n.hcp >= 11"],
        ),
        (["s.balanced; s.hcp = 38"], ["line 1: s.hcp = 38"]),
        (["n.hcp > 3; s.aces = 4", "--preset", "e=A"], ["line 1: s.aces = 4", "preset: e=A"]),
        (["dealer = n", "--dealer", "s"], ["line 1: dealer = n"]),
        (["every nesw.hcp >= 11"], ["line 1: every nesw.hcp >= 11"]),
    ],
)
def test_an_impossible_filter_names_the_statements_that_conflict(cli, arguments, named):
    outcome = cli("deal", *arguments)
    assert (outcome.status, outcome.out) == (1, "")
    assert [line.strip() for line in outcome.err.split("no deal passes")[1].splitlines()[1:]] == named


def test_giving_up_keeps_the_boards_that_were_found(cli, tmp_path):
    path = tmp_path / "some.parquet"
    outcome = cli("deal", COSTLY, "-n", 10**5, "--seed", 1, "--max-tries", 200, "-o", path)
    kept = pl.read_parquet(path)["deal"].to_list()
    assert outcome.status == 1 and f"with {len(kept):,} of 100,000" in outcome.err
    assert kept == dealprints.deal(COSTLY, len(kept), seed=1).to_frame()["deal"].to_list()


def test_the_limit_on_tries_does_not_stop_a_filter_that_is_rejected_only_by_choice():
    assert len(list(dealprints.deal("s.hcp >= 22", seed=1, max_tries=1))) == 16


def test_a_failure_half_way_leaves_the_old_file_whole(cli, tmp_path, monkeypatch):
    path, filled = tmp_path / "boards.pbn", cycle.filled
    path.write_text("old")
    calls = iter([filled] * 3)

    def failing(*arguments):
        for call in calls:
            return call(*arguments)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(cycle, "filled", failing)
    outcome = cli("deal", "-n", 10**6, "--workers", 1, "-o", path)
    assert outcome.status == 1 and "No space left" in outcome.err
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-m", "dealprints", "deal", "-n", str(10**9), "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(60) == 0 and b"rror" not in process.stderr.read()


@pytest.mark.parametrize("arguments", [["-n", 0], ["--workers", 0], ["-o", "deals.doc"], ["--vul", "some"]])
def test_bad_options_are_refused(cli, arguments):
    outcome = cli("deal", *arguments)
    assert (outcome.status, outcome.out) == (2, "") and outcome.err.startswith("error: ")
