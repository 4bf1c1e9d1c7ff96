from itertools import combinations, pairwise

import pytest

import dealprints
from dealprints.relays.rooms import ask_capacity, coverage
from tests.relays.plain import BIDS, SHAPES


def by_bid(rows, column):
    return {row["bid"]: row[column] for row in rows}


def test_capacities_are_fibonacci_numbers(cli):
    capacities = by_bid(cli("relay", "capacity", "--format", "json").rows, "capacity")
    falling = ["3H", "3D", "3C", "2NT", "2S", "2H", "2D", "2C", "1NT", "1S", "1H", "1D", "1C"]
    assert capacities == dict(zip(falling, [1, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144], strict=True))


def test_coverage_is_as_published():
    rows = dealprints.relay_capacity().to_dicts()
    published = {8: 17.72, 13: 26.70, 21: 38.55, 34: 52.89, 55: 67.10, 89: 82.34, 144: 92.83}
    assert {row["capacity"]: round(100 * row["coverage"], 2) for row in rows}.items() >= published.items()


@pytest.mark.parametrize("steps", range(1, 12))
def test_capacity_counts_the_legal_auctions_that_cannot_go_on(steps):
    answers = [
        bids
        for size in range(1, steps + 1)
        for bids in combinations(range(1, steps + 1), size)
        if all(later > earlier + 1 for earlier, later in pairwise(bids))
    ]
    assert ask_capacity(0, steps) == sum(bids[-1] + 2 > steps for bids in answers)


def test_coverage_reaches_one_with_the_last_shape():
    assert coverage(len(SHAPES) - 1) < coverage(len(SHAPES)) == coverage(10**6) == 1


def test_other_ceilings(cli):
    rows = cli("relay", "capacity", "--ceiling", "3 n", "--format", "json").rows
    assert [row["bid"] for row in rows] == BIDS[: BIDS.index("3NT") + 1]
    assert by_bid(rows, "capacity")["2C"] == 34
    assert "'8C' is not a bid" in cli("relay", "capacity", "--ceiling", "8C").err
