"""Two hands counted apart, against the plan and against the evaluator."""

import random
from collections import Counter

import numpy as np
import pytest

import dealprints
from dealprints.cards.counts import total_deals
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import ALWAYS, all_of, any_of, negation
from dealprints.counting.count import count_deals
from dealprints.counting.hand_tables import draw_hand, hand_table
from dealprints.counting.hands import hands_meeting
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.counting.pairs import PairCount
from dealprints.queries.groupings import load_grouping
from tests.counting.test_methods import by_plan, read
from tests.counting.test_properties import HAND_METRICS
from tests.filters.generators import random_filter

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

NO_CARDS = (0, 0, 0, 0)


def one_hand(rng, seat):
    while True:
        text = random_filter(rng, seats=seat, metrics=HAND_METRICS, most_metrics=2, statements=1, depth=1)
        if 0.02 < count_deals(read(text)) / total_deals() < 0.98:
            return read(text)


def apart(condition, groupings=()):
    return PairCount(condition, groupings, COUNTING).rows(1)


@pytest.mark.parametrize("seed", range(16))
def test_random_conditions_count_as_by_the_plan(seed):
    rng = random.Random(seed)
    first, second = rng.sample("nesw", 2)
    one, other, third = one_hand(rng, first), one_hand(rng, second), read(f"{second}.hcp >= 11")
    condition = any_of([all_of([one, other]), all_of([negation(one), third])])
    by = [[], [f"{second}.hcp"], [f"{second}.shape", f"{first}.balanced"], [f"{second}.h.length - 3"]]
    groupings = [load_grouping(each) for each in by[seed % 4]]
    assert apart(condition, groupings) == by_plan(condition, groupings) != {}


@pytest.mark.parametrize(
    "text",
    [
        "s.zar >= 26; n.points + n.tens >= 13",
        "max(s.s.hcp, s.h.length) + min(s.aces, s.kings) >= 7; n.c.cards = 2",
        "define good: s.top3 >= 2 and h.length >= 4; s.good + s.aces - s.losers >= -4; e.balanced",
        "s.cccc >= 12.5",
        "s.hcp >= 37; n.hcp = 3",
        "every ns.aces >= 3",
    ],
)
def test_sums_of_every_kind_count_as_by_the_plan(text):
    assert sum(apart(read(text)).values()) == count_deals(read(text))


def test_every_deal_is_counted():
    assert apart(ALWAYS) == {(): total_deals()}


@pytest.mark.parametrize("text", ["s.hcp + n.hcp >= 25", "ns.fit >= 9", "every nes.balanced"])
def test_hands_that_are_not_apart_are_left_to_the_plan(text):
    with pytest.raises(TooCostly):
        apart(read(text))


def test_a_drawn_hand_is_in_the_set_and_leaves_the_cards_taken():
    condition, rng = read("s.hcp = 15:17; s.h.length >= 5; s.d.stoppers = 1; s.losers <= 6"), random.Random(1)
    table = hand_table(hands_meeting(condition), COUNTING)
    taken = (0b1100000000011, 0b0010000110000, 0b1000000000111, 0b0000000011000)
    hands = np.array([draw_hand(table, taken, rng) for _ in range(50)], np.uint16)
    assert (np.bitwise_count(hands).sum(axis=1) == 13).all() and not (hands & np.uint16(taken)).any()
    assert passing(condition, hands[:, None].repeat(4, axis=1)).all()
    assert draw_hand(table, (0, 0x1FFF, 0, 0), rng) is None


def test_hands_are_drawn_by_their_odds():
    table, rng = hand_table(hands_meeting(read("s.hcp >= 15; s.s.length >= 4")), COUNTING), random.Random(1)
    drawn = Counter(draw_hand(table, NO_CARDS, rng)[0].bit_count() for _ in range(1000))
    share = float(dealprints.odds("s.s.length = 4", given="s.hcp >= 15; s.s.length >= 4").probability)
    assert abs(drawn[4] - 1000 * share) < 50
