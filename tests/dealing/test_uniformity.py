"""Every passing deal has the same chance."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.stats import chisquare

import dealprints
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import on_board
from dealprints.formats.bulk import holdings_from_text
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from dealprints.sampling import sampler
from tests.counting.endings import ending
from tests.filters.generators import random_filter
from tests.filters.plain import passes
from tests.sampling.limits import always_search

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

UNLIKELY = 1e-4  # a p-value; the seeds are fixed, so no test fails by chance


def dealt(text, count, **options):
    return holdings_from_text(dealprints.deal(text, count, seed=1, **options).to_frame()["deal"])


@cache
def searched(text):
    with pytest.MonkeyPatch.context() as patch:
        always_search(patch)
        return dealt(text, 150_000)


def fit(observed, shares):
    """The p-value of counts by value against exact shares, with the sparse values pooled."""
    count = sum(observed.values())
    assert set(observed) <= set(shares)
    cells = Counter(), Counter()
    for value, share in shares.items():
        cell = value if share * count >= 10 else max(shares, key=shares.get)
        cells[0][cell] += observed[value]
        cells[1][cell] += share * count
    return chisquare(*(list(each.values()) for each in cells)).pvalue if len(cells[0]) > 1 else 1.0


def fit_by(text, by, holdings):
    odds, grouping = dealprints.odds(given=text, by=by), load_grouping(by)
    if hasattr(grouping, "cases"):
        observed = +Counter({label: int(passing(case, holdings).sum()) for label, case in grouping.cases})
    else:
        observed = Counter(
            ((sum_values(grouping.terms, holdings) + grouping.offset) / grouping.scale).tolist()
        )
    return fit(observed, dict(odds.to_frame().select(by, "probability").rows()))


@pytest.mark.parametrize("seed", range(40))
def test_every_dealt_deal_passes_the_plain_evaluator(seed):
    rng = random.Random(seed)
    text = random_filter(rng, seats=rng.choice(["s", "ns", "ns", "nesw"]), most_metrics=2, depth=1)
    condition = load_filter(text).condition
    try:
        boards = list(dealprints.deal(text, 50, seed=seed, max_tries=200_000))
    except dealprints.DealprintsError:
        assert dealprints.odds(text).high < 1e-4, text
    else:
        assert all(passes(condition, dealprints.Deal.parse(str(board))) for board in boards), text


@pytest.mark.parametrize("text", ["auction = 1NT-P-2C", "opener = s; s.opening = 2H; vulnerable = ns,all"])
def test_each_board_is_held_to_the_filter_with_its_own_dealer(text):
    condition = load_filter(text).condition
    for board in dealprints.deal(text, 48, seed=1):
        assert passes(on_board(condition, board.dealer, board.vulnerable), board)


@pytest.mark.parametrize("seed", range(12))
def test_the_deals_of_an_ending_appear_equally_often(monkeypatch, seed):
    always_search(monkeypatch)
    presets, deals = ending(random.Random(seed), free=(2, 2, 2, 1))
    middling = sorted(deal.south.hcp for deal in deals)[len(deals) // 2]
    text = ["", f"s.hcp >= {middling}", f"s.hcp <= {middling} or ew.shape = 4432 or n.losers <= 7"][seed % 3]
    condition = load_filter(text).condition
    allowed = [str(deal) for deal in deals if passes(condition, deal)]
    seen = Counter(dealprints.deal(text, 40_000, seed=seed, preset=presets).to_frame()["deal"])
    assert set(seen) == set(allowed)
    assert fit(seen, dict.fromkeys(allowed, 1 / len(allowed))) > UNLIKELY


FULL_DEALS = [
    "",
    "ns.hcp >= 12",
    "s.hcp = 15:17; s.balanced; n.hcp >= 8; n.hs.length = 4",
    "s.hcp >= 11; s.losers <= 6; n.hcp >= 8; n.controls >= 3; s.s.cards = Kxx",
    "every nesw.hcp = 10; every nesw.balanced",
]


@pytest.mark.parametrize("text", FULL_DEALS)
def test_points_and_shapes_follow_the_exact_odds(text):
    holdings = searched(text)
    for by in ("s.hcp", "n.hcp + s.hcp", "s.distribution", "n.shape", "ns.fit", "s.tens"):
        assert fit_by(text, by, holdings) > UNLIKELY, by


@pytest.mark.parametrize("text", FULL_DEALS[:3])
def test_each_spot_card_lies_as_the_exact_odds_say(text):
    assert_spots_lie_fairly(text, searched(text))


@cache
def chances_of_a_two(text, letter):
    questions = (f"{seat}.{letter}.cards = 2" for seat in "nesw")
    return dict(enumerate(float(dealprints.odds(each, given=text).probability) for each in questions))


def assert_spots_lie_fairly(text, holdings):
    for suit, letter in enumerate("shdc"):
        # No filter here tells one spot from another, so the two's odds are those of each.
        shares = chances_of_a_two(text, letter)
        for rank in range(9):
            owners = Counter(np.argmax(holdings[:, :, suit] >> rank & 1, axis=1).tolist())
            assert fit(owners, shares) > UNLIKELY, (letter, rank)


def test_plain_rejection_is_fair_too():
    text = "s.hcp >= 12 or n.balanced"
    holdings = dealt(text, 150_000)
    for by in ("s.hcp", "n.shape", "w.s.length"):
        assert fit_by(text, by, holdings) > UNLIKELY, by


def test_these_tests_catch_a_sampler_that_is_slightly_wrong(monkeypatch):
    """Here one step of the shuffle of the spade spots has one choice too few."""
    make_deck = sampler._deck

    def biased(*arguments):
        deck = make_deck(*arguments)
        deck.choices[4] -= 1
        return deck

    monkeypatch.setattr(sampler, "_deck", biased)
    holdings = searched.__wrapped__(FULL_DEALS[1])
    with pytest.raises(AssertionError):
        assert_spots_lie_fairly(FULL_DEALS[1], holdings)
