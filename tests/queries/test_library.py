"""Answers from the images of solved deals."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import dealprints
from dealprints.double_dummy import dds, solver
from dealprints.double_dummy.contracts import Strain
from dealprints.library.solved import Solved
from dealprints.queries import images
from dealprints.queries.board_cycle import board_cycle
from dealprints.queries.clusters import Sums
from dealprints.queries.question import read_question
from dealprints.queries.survey import survey_library
from dealprints.sampling.estimate import wilson
from tests.double_dummy.brute_force import random_endings
from tests.queries.libraries import made_up, write_library

GAME = "n.hcp + s.hcp >= 27"  # when South "makes" 3NT in a made-up library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library") / "mine.parquet", 2500)


@pytest.fixture
def no_solver(monkeypatch):
    monkeypatch.setattr(dds, "_solver", None)
    monkeypatch.setattr(dds, "find_spec", lambda _: None)
    monkeypatch.setattr(dds.ctypes.util, "find_library", lambda _: None)


@pytest.fixture
def start_of_ours(monkeypatch):
    """The first deals of the shipped library, so that a test's time does not grow with it."""
    first = Solved(*(each[:2000] for each in next(iter(images.batches(None)))))
    monkeypatch.setattr(images, "batches", lambda _: [first])


def test_an_image_takes_the_tricks_that_the_solver_gives_it(monkeypatch):
    endings = np.array(random_endings(5, 3, 4))
    monkeypatch.setattr(images, "batches", lambda _: [Solved(endings, solver.tables(endings))])
    (drawn,) = images.library_images(read_question().passing, {board_cycle(None, None)[0]: 1})
    assert (drawn.tricks == solver.tables(np.ascontiguousarray(drawn.holdings))).all()
    assert len(np.unique(drawn.tricks[:, 0, Strain.SPADES])) > 2
    for source, ending in enumerate(endings):
        expected = (
            np.roll(ending, turn, 0)[:, suits] for turn in range(4) for suits in permutations(range(4))
        )
        found = drawn.holdings[drawn.sources == source]
        assert Counter(each.tobytes() for each in found) == Counter(each.tobytes() for each in expected)


@pytest.mark.parametrize(
    ("solved", "counted", "given"),
    [
        ("s.makes = 3NT", GAME, "n.hcp + s.hcp >= 24"),
        ("s.makes = 6NT", "n.hcp + s.hcp >= 36", None),
        ("s.h.ddtricks >= 9", "n.h.length + s.h.length + s.h.aces >= 10", "s.h.length >= 5; s.c.length < 3"),
        ("s.makes = 3NT", GAME, "s.balanced; s.hcp >= 15 or s.s.length = 5 and s.d.length = 2"),
    ],
    ids=["symmetric", "rare", "unsymmetric", "uneven"],
)
def test_intervals_cover_the_truth_in_many_small_libraries(monkeypatch, solved, counted, given):
    truth = dealprints.odds(counted, given=given).probability
    spades = dealprints.odds(given=given, mean="n.s.length + s.s.length + n.s.aces - 1").mean.popitem()[1]
    question, shares, means, naive = read_question(solved, given=given), [], [], []
    with_mean = read_question(given=given, mean="n.s.ddtricks")
    for start in range(0, 200 * 150, 150):
        small = [made_up(range(start, start + 150))]
        monkeypatch.setattr(images, "batches", lambda _, small=small: small)
        sums = survey_library(question, None).passing()
        shares.append(sums.share())
        naive.append(wilson(sums.total, sums.count))
        if given:
            means.append(survey_library(with_mean, None).mean((), 0))

    def cover(intervals, value):
        return np.mean([each.low <= value <= each.high for each in intervals])

    assert 0.93 <= cover(shares, truth) <= (0.99 if given else 1)
    if given:
        assert cover(naive, truth) < 0.85
        usual = [each.mean() for each in means]
        assert cover(usual, spades) >= 0.92 and np.mean([each.high - each.low for each in usual]) < 0.5
        assert cover([each.mean(0, 13) for each in means], spades) >= 0.94  # as `compare` has them


def test_deals_that_stand_alone_get_the_usual_intervals():
    from scipy.stats import ttest_1samp

    values = np.random.default_rng(0).integers(0, 14, 30)
    found = Sums.of(np.ones(30), values, values**2)
    assert (found.mean().low, found.mean().high) == pytest.approx(
        ttest_1samp(values, 0).confidence_interval()
    )
    assert found.sd == pytest.approx(values.std(ddof=1))
    share = Sums.by_deal(np.arange(30).repeat(24), (values > 9).repeat(24)).share()
    assert vars(share) == pytest.approx(vars(wilson((values > 9).sum(), 30)))


def test_one_or_two_deals_that_happen_to_agree_show_little():
    for deals in (1, 2):
        share = Sums.of([96 * 16] * deals, [48 * 16] * deals).share()
        assert share.low < 0.2 < 0.8 < share.high


def test_rows_hold_the_counts_and_each_has_its_own_number_of_deals(library, no_solver):
    asked = {"given": "n.balanced", "by": "s.aces", "mean": "n.hcp"}
    exact = dealprints.odds(f"{GAME}; s.hcp >= 12", **asked)
    found = dealprints.odds("s.makes = 3NT; s.hcp >= 12", library=library, **asked)
    assert found.from_library and not found.exact and found.total == exact.total
    assert found.low < exact.probability < found.high < 1.3 * found.low
    rows = found.to_frame().join(exact.to_frame(), on="s.aces")
    assert rows["probability"].sum() == pytest.approx(found.probability)
    assert rows["probability_right"].is_between(rows["low"], rows["high"]).sum() >= 4
    assert rows["mean(n.hcp)_right"].is_between(rows["low(n.hcp)"], rows["high(n.hcp)"]).sum() >= 4

    holdings, tricks = made_up(range(2500))
    points = np.array([0, 1, 2, 3, 3, 4, 5, 6, 4, 5, 6, 7, 7, 8, 9, 10])[holdings >> 9].sum(axis=2)
    flat = np.roll((np.bitwise_count(holdings).astype(int) ** 2).sum(axis=2) <= 47, 2, axis=1)
    drawn, aces = flat & (points >= 12), (holdings >> 12).sum(axis=2)
    assert found.samples == drawn.any(axis=1).sum()
    passing = drawn & (tricks[:, :, 4] >= 9)
    assert rows["samples"].to_list() == [(passing & (aces == n)).any(axis=1).sum() for n in rows["s.aces"]]


def test_solved_givens_boards_and_means_of_exact_rows(library, no_solver):
    found = dealprints.odds("s.hcp >= 15", given="s.makes = 3NT", library=library)
    assert found.low < dealprints.odds("s.hcp >= 15", given=GAME).probability < found.high
    boards = "dealer = n and s.hcp >= 16 or dealer <> n and s.hcp <= 9"
    found = dealprints.odds("s.makes = 3NT", given=boards, library=library)
    assert found.low < dealprints.odds(GAME, given=boards).probability < found.high
    rows = dealprints.odds(by="n.hcp + s.hcp", mean="s.nt.ddtricks", library=library).to_frame()
    seen = rows.filter(rows["samples"] > 0)
    assert 25 < len(seen) < len(rows) and rows["deals"].null_count() == 0
    assert seen["mean(s.nt.ddtricks)"].to_list() == (seen["n.hcp + s.hcp"] // 3).to_list()


def test_our_library_answers_with_no_solver_and_says_so(cli, no_solver, start_of_ours):
    done = cli("odds", "s.makes = 3NT", "--given", "n.hcp + s.hcp >= 25", "--mean", "par")
    assert done.status == 0 and "solved deals in the library" in done.out
    as_json = cli("odds", "s.makes = 3NT", "--given", "n.hcp + s.hcp >= 25", "--format", "json")
    (row,) = as_json.rows
    assert 0.55 < row["low"] < row["high"] < 0.9 and f"{row['samples']:,} solved deals" in as_json.err
    assert "library" in cli("compare", "n.hcp + s.hcp >= 25", "--contract", "3NT S").out


@pytest.mark.parametrize("more", [("-n", 600), ("--seed", 0), ("--preset", "s=AKQJ.AKQJ")])
def test_new_deals_are_solved_if_asked_for_or_if_too_few_pass(cli, no_solver, start_of_ours, more):
    for command in (("odds", "s.makes = 3NT"), ("compare", "--contract", "3NT S")):
        assert "needs the double-dummy solver" in cli(*command, *more).err


def test_a_library_is_used_from_five_hundred_deals(cli, no_solver, tmp_path):
    enough, few = (write_library(tmp_path / f"{deals}.parquet", deals) for deals in (500, 499))
    assert "images of 500 solved deals" in cli("odds", "s.makes = 3NT", "--library", enough).out
    done = cli("odds", "s.makes = 3NT", "--library", few)
    assert "only 499 deals" in done.err and "needs the double-dummy solver" in done.err
    assert "one or the other" in cli("odds", "s.makes = 3NT", "--library", enough, "-n", 9).err
    assert "also an input" in cli("odds", "s.makes = 3NT", "--library", enough, "-o", enough).err
