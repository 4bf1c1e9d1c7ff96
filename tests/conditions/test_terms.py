"""The terms that are not table look-ups: evaluated as by the plain evaluator, and dealt."""

import numpy as np
import pytest

from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import (
    ALWAYS,
    ArithmeticTerm,
    BoardIn,
    ChoiceTerm,
    Linear,
    NumberGrouping,
    ParTerm,
    RandomTerm,
    RecordTest,
    TricksTerm,
    Within,
    all_of,
    on_board,
    reads_board,
)
from dealprints.counting.count import count_deals, count_rows
from dealprints.counting.limits import TooCostly
from dealprints.double_dummy.contracts import Strain
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from dealprints.sampling.rejection import DealStream, Proposer
from tests.filters.helpers import HOLDINGS, deals
from tests.filters.plain import term_value

LEAD = Linear(load_grouping("s.hcp - n.hcp").terms)
SPADES = Linear(load_grouping("e.s.length").terms, -3)
PRODUCT = ArithmeticTerm("*", (LEAD, LEAD, LEAD, LEAD, SPADES))
CHOICE = ChoiceTerm(load_filter("w.balanced").condition, LEAD, Linear(((2, PRODUCT),), 1))
TERMS = [PRODUCT, CHOICE, *(ArithmeticTerm(name, (LEAD, SPADES)) for name in ("/", "%", "max", "min"))]
NOTRUMP = TricksTerm(Seat.SOUTH, Strain.NOTRUMP)


def positive(term):
    return Within(((1, term),), ((1, 10**9),))


@pytest.mark.parametrize("term", TERMS)
def test_arithmetic_agrees_with_the_plain_evaluator(term):
    expected = [term_value(term, deal) for deal in deals()]
    assert len(set(expected)) > 4
    assert sum_values(((1, term),), HOLDINGS[: len(expected)]).tolist() == expected


def test_random_terms_are_fair_and_independent():
    one, other = (sum_values(((1, RandomTerm(name, Linear((), 6))),), HOLDINGS) for name in "ab")
    counts, expected = np.bincount(one * 6 + other), len(HOLDINGS) / 36
    assert len(counts) == 36
    assert ((counts - expected) ** 2 / expected).sum() < 67  # chi-squared, at 0.1%


@pytest.mark.parametrize("term", [RandomTerm("a", SPADES), NOTRUMP, ParTerm()])
def test_counting_refuses_what_it_does_not_know(term):
    with pytest.raises(TooCostly):
        count_deals(positive(term))
    with pytest.raises(TooCostly):
        count_rows(ALWAYS, [NumberGrouping("", ((1, term),))])


@pytest.mark.parametrize("atom", [BoardIn(frozenset([Seat.NORTH])), RecordTest("lead", "any", bool)])
def test_counting_refuses_boards_and_records(atom):
    with pytest.raises(TooCostly):
        count_deals(atom)


def test_the_countable_part_is_drawn_and_the_rest_tested():
    condition = all_of([load_filter("s.hcp >= 25").condition, positive(PRODUCT)])
    proposal = Proposer().propose(condition).for_deals(100_000)
    drawn = DealStream(proposal, "test", 50, 1).take(50)
    assert proposal.rate > 0.2 and len(drawn) == 50 and passing(condition, drawn).all()


def test_a_board_settles_what_terms_ask_of_it():
    condition = positive(ArithmeticTerm("max", (Linear(((1, ParTerm()),)), LEAD)))
    settled = ArithmeticTerm("max", (Linear(((1, ParTerm(Vulnerability.EW, Seat.WEST)),)), LEAD))
    assert reads_board(condition) and not reads_board(settled)
    assert on_board(condition, Seat.WEST, Vulnerability.EW) == positive(settled)


def test_tricks_that_are_known_are_looked_up():
    tricks = np.random.default_rng(1).integers(0, 14, (len(HOLDINGS), 4, 5), np.int8)
    strong = passing(load_filter("s.hcp >= 15").condition, HOLDINGS)
    condition = load_filter("s.hcp >= 15; s.makes = 3NT; n.h.ddtricks < 7").condition
    expected = strong & (tricks[:, Seat.SOUTH, 4] >= 9) & (tricks[:, Seat.NORTH, 1] < 7)
    assert expected.any() and (passing(condition, HOLDINGS, tricks=tricks) == expected).all()
