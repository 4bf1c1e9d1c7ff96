"""Double-dummy results in filters, on deals whose results can be seen by eye."""

import numpy as np
import pytest

import dealprints
from dealprints.cards.deals import Deal, holdings_of
from dealprints.conditions.evaluate import passing
from dealprints.double_dummy import solver
from dealprints.formats.bulk import hand_points
from dealprints.queries import survey
from dealprints.queries.load import load_filter
from tests.filters.helpers import HOLDINGS, passed

pytest.importorskip("endplay")

SOLID = "AKQJT98765432"
ONE_SUIT_EACH = np.array(
    [holdings_of(Deal.parse(f"N:{SOLID}... .{SOLID}.. ..{SOLID}. ...{SOLID}"))], np.uint16
)
# South has twelve tricks, and a thirteenth if North holds the ace of clubs.
TWELVE = ["s=AKQJ.AKQJ.AKQJ.2", "w=T98.T98.T98.KQJT"]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *[("n.s.ddtricks = 13", True), ("s.s.ddtricks = 13", True), ("e.s.ddtricks = 0", True)],
        *[("s.nt.ddtricks < 1", True), ("s.n.ddtricks >= 1", False), ("w.hc.ddtricks <= 12", False)],
        *[("e.makes = 7H", True), ("n.makes = 1NT,1H", False), ("every ns.makes <> 1C", True)],
        *[("par = 1510", True), ("e.h.ddtricks - n.h.ddtricks > 12", True)],
    ],
)
def test_seats_and_strains(text, holds):
    assert passing(load_filter(text).condition, ONE_SUIT_EACH).tolist() == [holds]


def test_par_follows_the_board():
    boards = {"dealers": np.int8([0, 0]), "vulnerabilities": np.int8([1, 2])}
    condition = load_filter("par = 2210").condition
    assert passing(condition, ONE_SUIT_EACH.repeat(2, axis=0), **boards).tolist() == [True, False]


def test_only_undecided_deals_are_solved(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        solver, "makes", lambda deals, *_: sizes.append(len(deals)) or np.ones(len(deals), bool)
    )
    passing(load_filter("(s.makes = 3NT or n.hcp > 10); s.hcp > 20").condition, HOLDINGS)
    assert sizes == [passed("s.hcp > 20; n.hcp <= 10").sum()]


def test_an_estimate_holds_the_count_that_it_must_equal():
    """Seven notrump makes just when North has the ace of clubs."""
    exact = dealprints.odds("n.c.cards = A; n.s.length < 4", preset=TWELVE)
    solved = dealprints.odds("s.makes = 7NT; n.s.length < 4", preset=TWELVE, n=300, mean="s.nt.ddtricks")
    assert not solved.exact and solved.low < exact.probability < solved.high < solved.low + 0.1
    assert (solved.total, solved.mean) == (exact.total, {"s.nt.ddtricks": 13})


def test_solved_givens_and_rows():
    exact = dealprints.odds("n.s.length < 3", given="n.c.cards = A", preset=TWELVE)
    solved = dealprints.odds("n.s.length < 3", given="s.makes = 7NT", preset=TWELVE, n=300)
    assert solved.total is None and solved.low < exact.probability < solved.high
    rows = dealprints.odds(preset=TWELVE, by=["s.makes = 7NT", "n.aces"], n=40).to_frame()
    assert rows.select("s.makes = 7NT", "n.aces").rows() == [(False, 0), (True, 1)]


@pytest.fixture
def game_on_26_points(monkeypatch):
    monkeypatch.setattr(solver, "makes", lambda deals, *_: hand_points(deals)[:, ::2].sum(axis=1) >= 26)
    monkeypatch.setattr(survey, "_STEPS_IN_A_BATCH", 10**12)


@pytest.mark.parametrize("text", ["s.hcp >= 8", "s.hcp >= 20"])
def test_a_condition_may_be_likelier_than_the_solved_givens(game_on_26_points, text):
    exact = dealprints.odds(text, given="sum ns.hcp >= 26").probability
    solved = dealprints.odds(text, given="s.makes = 3NT", n=50_000)
    assert solved.probability == pytest.approx(exact, rel=0.04) and solved.high <= 1


def test_new_deals_lie_on_every_board_that_only_the_solved_part_tells_apart(game_on_26_points):
    game = dealprints.odds("sum ns.hcp >= 26").probability
    found = dealprints.odds("s.makes = 3NT", by="dealer", n=2000)
    assert found.to_frame()["probability"].to_list() == pytest.approx([game / 4] * 4, abs=0.012)
    found = dealprints.odds("dealer = n and s.makes = 3NT or dealer <> n and not s.makes = 3NT", n=2000)
    assert found.probability == pytest.approx(game / 4 + 3 * (1 - game) / 4, abs=0.025)


def test_ctrl_c_prints_the_answer_so_far(cli, monkeypatch):
    def interrupted(work, items, _):
        yield work(next(items))
        raise KeyboardInterrupt

    monkeypatch.setattr(survey, "in_threads", interrupted)
    done = cli("odds", "s.makes = 7NT", "--preset", TWELVE[0], "-n", 500)
    assert done.status == 130 and "answer so far" in done.err and "95% interval" in done.out


def test_explain_says_how_long():
    explained = dealprints.explain("par > 0", n=10**6)
    assert not explained.exact and "1,000,000 new deals" in explained.text and "hours" in explained.text


def test_with_every_card_known_the_answer_is_exact():
    hands = [f"n={SOLID}", f"e=.{SOLID}", f"s=..{SOLID}"]
    found = dealprints.odds("n.makes = 7S", preset=hands, mean="par")
    assert (found.exact, found.deals, found.total, found.mean["par"]) == (True, 1, 1, (1510 + 2210) / 2)
