"""Each method follows its own rule."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dealprints
from dealprints.cards.shapes import Shape
from dealprints.relays.api import plan_rows
from dealprints.relays.final_bids import auctions_by_step
from dealprints.relays.rooms import ask_capacity, coverage
from dealprints.relays.scheme_file import read_scheme
from tests.relays.plain import BIDS, SHAPES


def meanings(scheme):
    return {" ".join(BIDS[bid] for bid in bids): meaning.text for bids, meaning in scheme.meanings.items()}


def planned(tmp_path, method, **options):
    dealprints.relay_plan("2C", method=method, **options).save(tmp_path / "plan.toml")
    return read_scheme(tmp_path / "plan.toml")


def replies(scheme, *before):
    found = {tuple(bids.split()): text for bids, text in meanings(scheme).items()}
    return {bids[-1]: text for bids, text in found.items() if bids[:-1] == before}


@pytest.mark.parametrize("method", ["binary", "dialogue"])
def test_the_romex_answers_follow_from_the_rule(tmp_path, method):
    assert replies(planned(tmp_path, method, max_length=7)) == {
        "2D": "0-3 hearts",
        "2H": "4-7 hearts, 0-3 spades",
        "2S": "4-5 hearts, 4-7 spades",
        "2NT": "6-7 hearts, 4-5 spades",
        "3C": "6 hearts, 6-7 spades",
        "3D": "7 hearts, 6 spades",
    }


def test_the_romex_opener_goes_on_over_2s(tmp_path):
    assert replies(planned(tmp_path, "dialogue"), "2S") == {
        "2NT": "0-3 hearts, 2-3 spades",
        "3C": "3 hearts, 0-1 spades",
        "3D": "0-2 hearts, 1 spade",
        "3H": "0-2 hearts, no spades",
        "4C": "4-7 hearts",
        "4D": "0-3 hearts, 4-7 spades",
    }


@pytest.mark.parametrize(("name", "method"), [("romex", "dialogue"), ("romex-relay", "binary")])
def test_the_shipped_romex_schemes_are_the_planned_ones(tmp_path, name, method):
    assert read_scheme(name).meanings == planned(tmp_path, method).meanings


def test_binary_without_a_cap_halves_all_fourteen_lengths(tmp_path):
    assert replies(planned(tmp_path, "binary", max_length=13))["2D"] == "0-6 hearts"


def test_golden_puts_the_share_nearest_38_percent_on_the_cheapest_bid():
    rows = plan_rows(dealprints.relay_plan("2C", method="golden"))
    cheapest = sum(row["probability"] for row in rows if row["auction"].startswith("2C 2D"))
    everyone = sum(shape.hands for shape in SHAPES)
    longer = [Fraction(sum(s.hands for s in SHAPES if s.hearts >= n), everyone) for n in range(1, 14)]
    assert cheapest == min([*longer, *(1 - share for share in longer)], key=lambda share: abs(share - 0.382))


@pytest.mark.parametrize("method", ["simple", "probability"])
@pytest.mark.parametrize(("ask", "shapes"), [("2H", 8), ("2C", 21), ("1H", 89)])
def test_listing_methods_reach_the_capacity(method, ask, shapes):
    score = dealprints.relay_score(dealprints.relay_plan(ask, method=method))
    assert (score.auctions, score.coverage) == (shapes, coverage(shapes))


@pytest.mark.parametrize("method", ["simple", "probability", "binary", "golden"])
def test_with_room_enough_a_relay_tells_every_shape(method):
    score = dealprints.relay_score(dealprints.relay_plan("1C", ceiling="7NT", method=method))
    assert (score.auctions, score.coverage, score.fit_known) == (560, 1, 1)
    assert round(score.bits, 4) == round(score.max_bits, 4) == 7.0822


def test_simple_shows_flat_hands_first():
    rows = plan_rows(dealprints.relay_plan("2C", method="simple"))
    heads = " ".join(row["shapes"][0] for row in rows)
    assert heads == (
        "3433 4333 3343 3334"  # no doubleton
        " 3532 3523 4432 4423 5332 5323"  # one doubleton, and eight cards in the majors
        " 2533 3442 3424 4342 4324 2443 2434 4243 4234 2344 3244"
    )
    assert [row["auction"].split()[1] for row in rows[:13]] == ["2D"] * 8 + ["2H"] * 5


@pytest.mark.parametrize(("ask", "ceiling"), [("2C", "3H"), ("1C", "4H")])
def test_probability_gives_likelier_shapes_lower_final_bids(ask, ceiling):
    rows = plan_rows(dealprints.relay_plan(ask, ceiling=ceiling))
    ends = sorted(
        (-Shape.parse(row["shapes"][0]).hands, BIDS.index(row["auction"].split()[-1])) for row in rows
    )
    assert all(earlier[1] <= later[1] for earlier, later in pairwise(ends))


def test_a_rare_shape_joins_the_nearest_and_then_the_likelier():
    lumps = [list(map(Shape.parse, row["shapes"])) for row in plan_rows(dealprints.relay_plan("1S"))]

    def distance(shape, head):
        return sum(max(a - b, 0) for a, b in zip(shape, head, strict=True)), -head.hands

    for head, *others in lumps:
        assert all(
            distance(shape, head) == min(distance(shape, lump[0]) for lump in lumps) for shape in others
        )


def test_shapes_alike_under_the_cap_share_an_auction():
    rows = plan_rows(dealprints.relay_plan("1C", ceiling="4C", method="simple", max_length=6))
    assert {frozenset(row["shapes"]) for row in rows if "7600" in row["shapes"]} == {
        frozenset({"7600", "6700"})
    }


@cache
def final_steps(steps, count):
    """Every way that so many auctions can end, when the cheapest answer is the first of so many steps."""
    if count == 0 or steps <= 0:
        return {()} if count == 0 else set()
    ways = set()
    for share in range(count + 1):
        after_relay = {tuple(step + 2 for step in way) for way in final_steps(steps - 2, share)}
        for cheap in {(1,)} if share == 1 else after_relay:
            for rest in final_steps(steps - 1, count - share):
                ways.add(tuple(sorted([*cheap, *(step + 1 for step in rest)])))
    return ways


@settings(max_examples=40)
@given(st.integers(3, 7), st.lists(st.integers(1, 1000), min_size=1, max_size=8))
def test_final_bids_have_the_least_mean_of_all_relays(steps, weights):
    weights = sorted(weights, reverse=True)[: ask_capacity(0, steps)]

    def cost(way):
        return sum(step * weight for step, weight in zip(way, weights, strict=True))

    chosen = [step for step, count in enumerate(auctions_by_step(steps, weights), 1) for _ in range(count)]
    assert cost(chosen) == min(map(cost, final_steps(steps, len(weights))))
