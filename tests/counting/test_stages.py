"""Each stage of a count by itself, against a listing of the holdings or shapes that it sums up."""

from collections import Counter
from dataclasses import replace
from itertools import product
from math import comb, factorial
from pathlib import Path

import numpy as np
import pytest

from dealprints.cards.deals import high_card_points
from dealprints.cards.holdings import ACE, KING, Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.counting.count import count_deals
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.counting.plan import make_plan, plan_steps
from dealprints.counting.rule import make_rule
from dealprints.counting.tallies import HoldingTests, split_sums
from dealprints.queries.load import load_filter

WORKED = "s.s.cards = A; s.balanced; s.hcp >= 20"
EVERY_HOLDING = range(1 << 13)


def read(text):
    return load_filter(text).condition


def planned(text):
    return make_plan(read(text), (), COUNTING)


def by_length_and_points(holdings):
    return Counter((holding.bit_count(), high_card_points(holding)) for holding in holdings)


def pairs_of(plan, half, number):
    """The lengths of the one seat that is read, in each pair of a class."""
    classes = (plan.majors, plan.minors)[half].classes
    first, second = (table.lengths[0] for table in plan.suits.tables[2 * half : 2 * half + 2])
    pairs = slice(classes.start[number], classes.start[number + 1])
    return set(zip(first[classes.first_row[pairs]], second[classes.second_row[pairs]], strict=True))


def test_a_test_of_one_holding_strikes_holdings_out():
    allowed, rest = HoldingTests().separate(read("s.h.cards = K; s.h.length <= 2; s.hcp > 9"))
    assert rest == read("s.hcp > 9") and list(allowed) == [(Seat.SOUTH, Suit.HEARTS)]
    kept = np.flatnonzero(allowed[Seat.SOUTH, Suit.HEARTS]).tolist()
    assert kept == [each for each in EVERY_HOLDING if each & KING and each.bit_count() <= 2]


def test_points_for_length_go_with_the_shape_when_the_tally_is_needed_anyway():
    points, hcp = read("s.points > 9").terms, read("s.hcp > 9").terms
    split = split_sums([points, hcp], set())
    assert split[points].tally == split[hcp].tally
    assert split[points].by_shape[Seat.SOUTH].tolist() == [
        sum(max(length - 4, 0) for length in shape) for shape in all_shapes()
    ]


def test_the_rule_decides_as_the_filter_does_and_drops_what_cannot_matter():
    text = "s.hcp >= 12 or s.hcp >= 10 and s.longest >= 6; n.hcp > 9 or n.hcp < 12"
    rule = make_rule(read(text), (), COUNTING)
    assert rule.seats == (Seat.SOUTH,)
    for (number, shape), points in product(enumerate(all_shapes()), range(41)):
        verdict = rule.verdicts[rule.shape_steps[Seat.SOUTH][rule.start, number]]
        assert (rule.tally_steps[0].table[verdict, points] > 0) == (points >= (10 if max(shape) > 5 else 12))


def test_a_suit_tables_factors_multiply_back_to_its_holdings():
    table = planned(WORKED).suits.tables[Suit.HEARTS]
    profiles, found = table.profiles, Counter()
    for row, length in enumerate(table.lengths[0]):
        for entry in range(*profiles.row_start[row : row + 2]):
            for kind in range(*profiles.kind_start[profiles.row_profile[entry] :][:2]):
                found[length, table.tallies[0, kind]] += (
                    profiles.row_weight[entry] * profiles.kind_weight[kind]
                )
    assert found == by_length_and_points(EVERY_HOLDING)


def test_the_links_join_each_passing_shape_once():
    plan = planned("s.shape = 5431,6322,4441 or s.d.length = 0")
    links, joined = plan.links, []
    for bundle in range(len(links.verdict)):
        majors = links.link_class[slice(*links.link_start[bundle : bundle + 2])]
        minors = links.member[slice(*links.member_start[bundle : bundle + 2])]
        for one, other in product(majors, minors):
            joined += [a + b for a, b in product(pairs_of(plan, 0, one), pairs_of(plan, 1, other))]
    patterns = ([1, 3, 4, 5], [2, 2, 3, 6], [1, 4, 4, 4])
    assert sorted(joined) == sorted(each for each in all_shapes() if sorted(each) in patterns or not each[2])


def test_points_share_a_cell_just_when_no_share_of_the_other_half_tells_them_apart():
    inner = planned("s.hcp <= 3 or s.hcp >= 30").matcher.inner
    matrix = {tuple(row) for row in (inner.after[1][inner.joint] > 0).tolist()}
    listed = {tuple(one + other <= 3 or one + other >= 30 for other in range(21)) for one in range(21)}
    assert len(matrix) == len(inner.joint) == len({row for row in listed if any(row)})


def test_the_plan_refuses_by_size_before_any_counting():
    steps = plan_steps(planned(WORKED))
    assert count_deals(read(WORKED), replace(COUNTING, steps=steps))
    with pytest.raises(TooCostly):
        count_deals(read(WORKED), replace(COUNTING, steps=steps - 1))


def test_the_count_and_every_number_on_the_page_are_those_of_the_worked_filter():
    suit = by_length_and_points(EVERY_HOLDING)
    spades = by_length_and_points(each for each in EVERY_HOLDING if each & ACE)
    balanced = [shape for shape in all_shapes() if min(shape) >= 2 and sorted(shape)[1] >= 3]
    hands = sum(
        spades[shape[0], a] * suit[shape[1], b] * suit[shape[2], c] * suit[shape[3], d]
        for a, b, c, d in product(range(11), repeat=4)
        if a + b + c + d >= 20
        for shape in balanced
    )
    assert count_deals(read(WORKED)) == hands * factorial(39) // factorial(13) ** 3

    plan = planned(WORKED)
    hearts, passing = plan.suits.tables[Suit.HEARTS], np.count_nonzero(plan.rule.shape_steps[Seat.SOUTH])
    assert (pairs_of(plan, 0, 0), pairs_of(plan, 1, 0)) == ({(2, 3), (3, 2)}, {(4, 4), (3, 5), (5, 3)})
    majors, minors = int(plan.major_layouts(range(1))[0, 0]), int(plan.minor_layouts(range(1))[0, -1])
    assert majors == comb(9, 1) * comb(9, 3) + comb(9, 2) ** 2
    (pairs,) = {len(half.classes.first_row) for half in (plan.majors, plan.minors)}
    (classes,) = {len(half.classes.block) for half in (plan.majors, plan.minors)}
    page = " ".join((Path(__file__).parents[2] / "docs/counting.md").read_text("utf-8").split())
    for phrase in (
        f"strikes out {np.count_nonzero(~plan.rule.allowed[Seat.SOUTH, Suit.SPADES]):,} of",
        "a tally, from {} to {}.".format(*plan.rule.tally_steps[0].tally.bounds),
        f"{passing} shapes lead",
        f"the other {560 - passing} fail",
        f"{len(hearts.layouts.weights)} layouts, in {hearts.lengths.shape[1]} rows",
        f"{len(hearts.profiles.kind_weight)} kinds, and {len(hearts.profiles.kind_start) - 1} profiles",
        f"have {len(plan.suits.tables[Suit.SPADES].layouts.weights)} layouts",
        f"has {pairs} pairs of lengths that can be balanced, in {classes} classes",
        f"There are {len(plan.links.link_class)} links",
        f"{plan.matcher.major_cells} cells. The minors have {plan.matcher.minor_cells} too",
        f"some {round(plan_steps(plan), -3):,} steps",
        f"{majors:,} holdings of the majors",
        f"the {minors:,} of the minors",
        f"total {hands:,} hands",
    ):
        assert phrase in page
