import numpy as np
import pytest

from dealprints.conditions.evaluate import passing
from dealprints.queries.describe import describe
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.filters.helpers import HOLDINGS, error_of, passed


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "my lessons").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_name_stands_for_the_whole_filter():
    expected = (passed("stayman") | passed("transfers")) & passed("n.hcp >= 10") & ~passed("jacoby-2nt")
    assert expected.any()
    assert np.array_equal(passed("use stayman or USE Transfers; n.hcp >= 10; not use jacoby-2nt"), expected)


def test_a_period_after_the_name_ends_the_statement():
    assert np.array_equal(passed("use weak-two. s.hcp > 20;"), passed("weak-two") | passed("s.hcp > 20"))


def test_a_file_looks_beside_itself_first_and_scripts_will_do(folder):
    (folder / "my lessons/stayman.filter").write_text("s.hcp < 5")
    (folder / "my lessons/long.dlr").write_text("predeal north SA\ncondition hearts(south) > 4\n")
    (folder / "my lessons/both.filter").write_text("use stayman; use long")
    expected = passed("s.hcp < 5; s.h.length > 4; n.s.cards = A")
    assert expected.any() and np.array_equal(passed('use "my lessons/both.filter"'), expected)
    assert len(load_filter("my lessons/both.filter").used) == 2


def test_text_finds_a_file_in_the_current_folder(folder):
    (folder / "mine.filter").write_text("s.aces = 2")
    assert np.array_equal(passed("use mine"), passed("s.aces = 2"))


def test_a_loop_is_named(folder):
    (folder / "a.filter").write_text("use b")
    (folder / "b.filter").write_text("s.balanced;\nuse a")
    assert error_of("a.filter").startswith(
        "b.filter:2: this makes a loop: a.filter uses b.filter uses a.filter"
    )


def test_a_long_chain_is_refused_and_a_wide_one_is_read_once(folder):
    for number in range(12):
        (folder / f"f{number}.filter").write_text(" or ".join([f"use f{number + 1}"] * 30))
    (folder / "f12.filter").write_text("s.balanced")
    assert "more deeply than the limit" in error_of("use f0")
    assert np.array_equal(passed("use f6"), passed("s.balanced"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("use staymen", "Did you mean 'stayman'?"),
        ("use or s.balanced", "expected the name of a filter"),
        ("define x1: use stayman;", "about a whole deal"),
    ],
)
def test_mistakes(text, words):
    assert words in error_of(text)


def test_a_script_that_must_hold_hands_its_dealer_on(folder):
    (folder / "a.dlr").write_text("dealer west\ncondition hcp(south) > 4\n")
    assert load_filter("use a; n.aces = 2").dealer.letter == "W"
    assert load_filter("use a or n.aces = 2").dealer is None


def test_what_is_no_filter_is_called_by_its_name(folder):
    (folder / "a.txt").write_text("strong = hcp(south) > 14\ncondition strong\n")
    assert "looks like a script" in error_of("a.txt")
    assert "is a folder" in error_of("my lessons")


def test_an_older_filter_may_call_a_kind_of_hand_use():
    assert np.array_equal(passed("define use: hcp > 14; define b: use; s.b or n.use"), passed("ns.hcp > 14"))


def test_it_makes_rows_and_is_read_back():
    _, (_, yes) = load_grouping("use stayman").cases
    assert np.array_equal(passing(yes, HOLDINGS), passed("stayman"))
    assert describe("use void") == [
        "The deal passes 'void'.",
        "'void' asks this:",
        f"  {describe('void')[0]}",
    ]
