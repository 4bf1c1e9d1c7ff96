"""`max`, `min`, kinds of hand in sums, a side's pattern, and the wildcards of `bidding`."""

from collections import Counter
from fractions import Fraction
from math import comb, prod

import numpy as np
import polars as pl
import pytest

import dealprints
from dealprints.cards.counts import total_deals
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import UNKNOWN
from dealprints.filters.values import side_shapes
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.filters.helpers import HOLDINGS, deals, error_of, passed

SHORT = "define a: s.length <= 2 and s.hcp > 0; define b: h.length <= 2 and h.hcp > 0; define big: hcp > 12;"


def labels(text, **options):
    grouping = load_grouping(text, **options)
    return [grouping.label(value) for value in group_values(grouping, HOLDINGS[: len(deals())]).tolist()]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("max(n.hcp, s.hcp)", lambda d: max(d.north.hcp, d.south.hcp)),
        ("2 - min(s.h.length, s.s.length, 3)", lambda d: 2 - min(*d.south.shape[:2], 3)),
        (
            "0.5 * max(s.hcp - 10, min(e.hcp, 2.25)) + w.longest",
            lambda d: Fraction(max(d.south.hcp - 10, min(d.east.hcp, Fraction(9, 4))), 2) + max(d.west.shape),
        ),
        ("s.big + n.big", lambda d: (d.south.hcp > 12) + (d.north.hcp > 12)),
    ],
)
def test_values_and_comparisons(text, plain):
    expected = [plain(deal) for deal in deals()]
    assert labels(text, filter_source=SHORT) == expected
    middle = sorted(set(expected))[len(set(expected)) // 2]
    found = passed(f"{SHORT} {text} >= {float(middle)}")[: len(expected)]
    assert found.tolist() == [value >= middle for value in expected]


def test_choices_reach_inside_max():
    assert np.array_equal(passed("every max(ns.hcp, 12) = 12"), passed("every ns.hcp <= 12"))


def test_the_kaplan_rubens_count_is_exact_and_a_scripts_in_hundredths(tmp_path):
    (tmp_path / "a.dlr").write_text("cccc(south) >= 1235 and quality(south, hearts) > 150")
    ours = dealprints.odds("s.cccc >= 12.35; s.h.quality > 1.5")
    assert ours.exact and ours.deals == dealprints.odds(tmp_path / "a.dlr").deals
    assert passed(tmp_path / "a.dlr").mean() == pytest.approx(float(ours.probability), abs=0.008)


def test_a_sides_pattern_is_counted_as_by_the_formula():
    expected = Counter()
    for shape in side_shapes():
        expected[str(shape.pattern)] += prod(comb(13, n) for n in shape) * total_deals() // comb(52, 26)
    assert len(expected) == 104
    assert (
        dict(dealprints.odds(by="ew.combined").to_frame().select("ew.combined", "deals").rows()) == expected
    )
    assert dealprints.odds("ns.combined = 5-6-7-8, A655").deals == expected["8765"] + expected["A655"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max(s.hcp) > 3", "two numbers or more"),
        ("max(s.shape, 2) > 3", "not a number"),
        ("ns.combined = 4432", "has 13 cards, not 26"),
        ("s.combined = 8765", "belongs to a side"),
        ("s.ddtricks > 8", "needs its trumps"),
        ("s.nt.hcp > 8", "no value at notrump"),
        ("s.makes = Pass", "no contract to make"),
        ("auction = 1M", "not a call"),
    ],
)
def test_mistakes(text, words):
    assert words in error_of(text)


AUCTIONS = ["Pass 1NT Pass 3NT", "1H 1S 2H", "1S Pass 2C Pass 3NT", "Pass Pass 1C X", "2H Pass"]


@pytest.mark.parametrize(
    ("wanted", "matching"),
    [
        *[("1M", [1, 2]), ("1m", [3]), ("1x", [0, 1, 2, 3]), ("?H", [1, 4]), ("1? - ? - 2*", [1, 2])],
        *[
            ("*-3N", [0, 2]),
            ("1M-*-3NT", [2]),
            ("P-?", [0, 3]),
            ("?-X", [3]),
            ("1NT-P", [0]),
            ("*-P-1C", [3]),
        ],
    ],
)
def test_bidding_takes_wildcards(wanted, matching):
    records = pl.DataFrame({"auction": [each.split() for each in AUCTIONS]})
    condition = load_filter(f"bidding = {wanted}", records=True).condition
    assert np.flatnonzero(passing(condition, HOLDINGS[:5], records=records)).tolist() == matching


def test_a_records_tricks_stand_in_a_sum_to_group_by():
    grouping = load_grouping("tricks - s.aces", records=True)
    first, second = group_values(grouping, HOLDINGS[:2], records=pl.DataFrame({"tricks": [9, None]})).tolist()
    assert (grouping.label(first), second) == (9 - labels("s.aces")[0], UNKNOWN)
