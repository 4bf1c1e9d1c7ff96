"""The search: its relaxations lose no deal, and whatever it draws from, every deal has one chance."""

import random
from dataclasses import replace

import numpy as np
import pytest

import dealprints
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing, passing_each
from dealprints.conditions.tree import ALWAYS, any_of
from dealprints.counting.count import count_deals
from dealprints.counting.limits import COUNTING
from dealprints.counting.plan import make_plan
from dealprints.counting.tallies import conjuncts
from dealprints.dealing import cycle
from dealprints.dealing.cycle import GaveUp
from dealprints.queries.load import load_filter
from dealprints.sampling import sampler, search
from dealprints.sampling.randomness import Tries
from dealprints.sampling.rejection import DealStream, Proposer
from dealprints.sampling.relaxations import Relaxations, alternatives
from dealprints.sampling.sampler import BundleSampler, sampler_for
from tests.dealing.test_uniformity import UNLIKELY, fit_by
from tests.filters.generators import random_filter
from tests.sampling.limits import narrow_the_search

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

SUITS = "define a: s.top3 >= 2; define b: h.top3 >= 2; define f: d.length >= 4 and d.top5 >= 2;"


def read(text):
    return load_filter(text).condition


def drawn(condition, count):
    return DealStream(Proposer().propose(condition), "test", count, 1).take(count)


@pytest.fixture(scope="module")
def any_deals():
    return drawn(ALWAYS, 20_000)


def check_relaxations(condition, deals):
    """Returns how many pieces were weaker than the condition and still ruled out some deal."""
    parts = conjuncts(condition)
    whole, *pieces = passing_each([condition, *Relaxations(condition).pieces(parts)], deals)
    assert all(piece[whole].all() for piece in pieces)
    for part in parts:
        if ways := alternatives(part):
            assert (passing(any_of(ways), deals) == passing(part, deals)).all()
    return sum(whole.sum() < piece.sum() < len(deals) for piece in pieces) * bool(whole.any())


def test_every_passing_deal_of_a_random_filter_meets_every_piece(any_deals):
    filters = (random_filter(random.Random(seed), most_metrics=3, depth=2) for seed in range(40))
    assert sum(check_relaxations(read(text), any_deals) for text in filters) > 40


@pytest.mark.parametrize(
    "text",
    [
        "every nesw.points >= 11",
        "every nesw.rule20 <= 18",
        "every nes.hcp >= 11; e.hcp <= 14; n.hcp <= 12; s.hcp <= 13",
        "n.points >= 14; s.hcp >= 13",
        "s.cccc = 10:12.5; not n.cccc >= 9",
        SUITS + "s.a + s.b + 2 * s.f = 2 or n.a - n.f < 0",
        SUITS + "s.a + s.b + s.f >= 2; not (n.s.hcp + n.h.hcp <= 6 and n.balanced)",
    ],
)
def test_sums_of_bounds_and_rounded_tables_lose_no_deal(any_deals, text):
    assert check_relaxations(read(text), any_deals)


def test_branches_and_stages_draw_as_the_exact_odds_say(monkeypatch):
    text = SUITS + "s.hcp >= 17 and s.a or n.hcp >= 16 and n.f or s.hcp >= 15 and n.b and n.s.cards = 2"
    narrow_the_search(monkeypatch, steps=2 * 10**6)
    monkeypatch.setattr(search, "_FAIR_STEPS", 0)
    first = Proposer().propose(read(text))
    last = first.for_deals(100_000)
    assert len(first.branches) == 1 < len(last.branches) and first.rate < last.rate
    stream = DealStream(first, "test", 100_000, 2)
    holdings = stream.take(100_000)
    assert len(np.unique(holdings.reshape(-1, 16).view("V32"))) == len(holdings)
    assert stream.passing_deals == pytest.approx(count_deals(read(text)), rel=0.01)
    for by in ("s.hcp", "n.hcp"):
        assert fit_by(text, by, holdings) > UNLIKELY
    assert (DealStream(first, "test", 1, 1).take(600) == holdings[:600]).all()


def test_the_search_backtracks_to_a_piece_that_did_not_fit(monkeypatch):
    """South's shape gains most for its price, but within these limits leaves no room for North's points."""
    narrow_the_search(monkeypatch, steps=10**5)
    condition = read("s.shape = 4432; n.hcp >= 21")
    (branch,) = Proposer().propose(condition).for_deals(10**5).branches
    assert branch.sampler.deals == count_deals(read("n.hcp >= 21"))


def test_the_search_ends_where_several_weak_pieces_never_fit_together(monkeypatch):
    narrow_the_search(monkeypatch, steps=1)
    condition = read(
        "every nesw.hcp = 5:15; every nesw.losers = 5:10; every nesw.controls <= 5; every nesw.tens <= 2"
    )
    proposal = Proposer().propose(condition).for_deals(10**12)
    assert proposal.later is None and not proposal.is_direct


def test_a_sampler_that_keeps_no_tables_draws_as_the_exact_odds_say(monkeypatch):
    text = "s.hcp >= 11; s.losers <= 6; n.hcp >= 8; n.hs.length >= 5; ns.fit >= 9"
    monkeypatch.setattr(sampler, "SAMPLING", replace(COUNTING, cells=1))
    monkeypatch.setattr(sampler, "RUN_CELLS", 100_000)
    made = sampler_for(make_plan(read(text), (), COUNTING), COUNTING).make()
    assert isinstance(made, BundleSampler) and made.deals == count_deals(read(text))
    holdings = made.draw(Tries.first_at("test", range(60_000)))
    assert passing(read(text), holdings).all()
    assert (made.draw(Tries.first_at("test", range(5))) == holdings[:5]).all()
    for by in ("s.hcp", "n.shape"):
        assert fit_by(text, by, holdings) > UNLIKELY


@pytest.mark.parametrize(
    ("text", "rate"),
    [("every nesw.points >= 14", 1e-3), ("every nesw.losers <= 2; s.tens >= 2", 0.05)],
)
def test_very_rare_deals_of_four_hands_are_found(text, rate):
    proposal = Proposer().propose(read(text))
    holdings = DealStream(proposal, "test", 16, 1).take(16)
    assert proposal.rate > rate and len(holdings) == 16 and passing(read(text), holdings).all()


def test_a_long_wait_is_announced(monkeypatch):
    narrow_the_search(monkeypatch, links=60)
    notes = []
    monkeypatch.setattr(cycle, "note", notes.append)
    with pytest.raises(GaveUp):
        list(dealprints.deal("every nesw.losers <= 3", 16, seed=1, max_tries=1000))
    assert "expect about" in notes[0] and "--max-tries" in notes[0]


class TestSlowTests:
    """The solver is replaced by a rule on the cards, which counts the deals that it is given."""

    @pytest.fixture
    def solved(self, monkeypatch):
        from dealprints.double_dummy import solver

        batches = []

        def makes(holdings, declarer, strain, at_least, advance=None):
            batches.append(holdings)
            return (holdings[:, Seat.EAST, 0] & 1 > 0) & (at_least < 13)

        monkeypatch.setattr(solver, "makes", makes)
        return batches

    def test_only_deals_that_pass_the_rest_are_solved_and_no_more_than_needed(self, solved):
        boards = list(dealprints.deal("s.nt.ddtricks >= 9; s.hcp >= 20; n.zar >= 20", 40, seed=1))
        holdings = np.concatenate(solved)
        assert passing(read("s.hcp >= 20; n.zar >= 20"), holdings).all() and max(map(len, solved)) <= 32
        kept = np.flatnonzero(holdings[:, Seat.EAST, 0] & 1)
        assert len(boards) == 40 and len(holdings) - kept[39] <= len(solved[-1])

    def test_giving_up_comes_after_about_a_minute_of_solving(self, solved):
        with pytest.raises(GaveUp, match="solving 2,000 deals in a row"):
            list(dealprints.deal("s.nt.ddtricks >= 13", 16, seed=1))
        assert sum(map(len, solved)) <= 2032
