"""Estimates, tried on filters that can be counted too."""

import pytest
from scipy.stats import binomtest

import dealprints
from dealprints.cards.counts import total_deals
from dealprints.conditions.tree import ALWAYS, all_of
from dealprints.counting.count import count_rows
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from dealprints.sampling import estimate
from dealprints.sampling.estimate import averaged, estimate_odds, exactly, wilson
from dealprints.sampling.rejection import Proposer
from tests.sampling.limits import narrow_the_search

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")


def estimated(*arguments):
    return averaged([(exactly(1), estimate_odds(*arguments))])


@pytest.fixture
def small(monkeypatch):
    """Limits that one hand fits and two do not, and short runs."""
    narrow_the_search(monkeypatch, links=60)
    monkeypatch.setattr(estimate, "_FEWEST_TRIES", 1000)
    monkeypatch.setattr(estimate, "_WANTED_HITS", 100)
    monkeypatch.setattr(estimate, "_MOST_STEPS", 3 * 10**7)
    monkeypatch.setattr(estimate, "BATCH", 4096)


@pytest.mark.parametrize(("hits", "tries"), [(0, 50), (1, 1000), (37, 100), (100, 100)])
def test_the_interval_is_wilsons(hits, tries):
    interval = wilson(hits, tries)
    assert (interval.low, interval.high) == pytest.approx(
        binomtest(hits, tries).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("s.hcp >= 12; n.hcp >= 8", None),
        ("s.hcp >= 22; n.hcp >= 5; e.hs.length >= 5", None),
        ("ns.hcp >= 21; e.hcp >= 6", None),
        ("s.hcp >= 20", "n.hcp >= 8; e.hcp >= 8"),
    ],
    ids=["common", "rare", "branching", "ratio"],
)
def test_intervals_cover_the_exact_value_at_their_stated_rate(small, text, given):
    exact = dealprints.odds(text, given=given).probability
    proposer, givens = Proposer(), load_filter(given).condition
    proposal, both = proposer.propose(givens), all_of([givens, load_filter(text).condition])
    total = total_deals() if givens == ALWAYS else None
    runs = [estimated(proposer, proposal, total, both, (), seed).whole for seed in range(200)]
    assert 180 <= sum(run.low <= exact <= run.high for run in runs) <= 198


def test_rare_rows_are_pooled_and_the_intervals_of_all_rows_keep_their_rate(small, monkeypatch):
    monkeypatch.setattr(estimate, "_WANTED_HITS", 2000)
    condition, by = (
        load_filter("s.hcp >= 12").condition,
        [load_grouping("s.hcp"), load_grouping("s.s.length")],
    )
    exact = {row: deals / total_deals() for row, deals in count_rows(condition, by).items()}
    proposer, covered, pooled = Proposer(), [], []
    for seed in range(100):
        found = estimated(proposer, proposer.propose(ALWAYS), total_deals(), condition, by, seed)
        covered += [each.low <= exact[row] <= each.high for row, each in found.rows.items()]
        pooled.append(
            found.rest.low <= sum(exact[row] for row in exact.keys() - found.rows) <= found.rest.high
        )
        assert sum(each.value for each in found.rows.values()) + found.rest.value == pytest.approx(
            found.whole.value
        )
        assert all(each.value < 5 * exact[row] for row, each in found.rows.items())
    assert len(covered) > 1000 and 0.93 < sum(covered) / len(covered) < 0.97 and sum(pooled) >= 89


def test_a_costly_rare_filter_is_estimated_within_two_percent():
    text = "s.hcp >= 21; s.losers <= 4; n.hcp >= 9; n.playingtricks >= 5; e.zar >= 16; w.newlosers <= 11"
    odds = dealprints.odds(text, by="s.hcp")
    assert (odds.exact, odds.deals, odds.total) == (False, None, total_deals())
    assert 0.98 * odds.probability < odds.low < odds.probability < odds.high < 1.02 * odds.probability < 1e-3
    assert odds.to_frame()["probability"].sum() == pytest.approx(odds.probability)
    assert odds == dealprints.odds(text, by="s.hcp") != dealprints.odds(text, by="s.hcp", seed=1)
    assert not dealprints.explain(text).exact
    simulated = dealprints.odds(text, simulate=1_000_000)
    assert simulated.low < odds.high and odds.low < simulated.high


def test_a_costly_filter_with_an_impossible_part_has_exactly_no_deals():
    odds = dealprints.odds("every nesw.playingtricks >= 3; every nesw.zar >= 20; s.hcp > 30; n.hcp > 10")
    assert (odds.exact, odds.deals) == (True, 0)
