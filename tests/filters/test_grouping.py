import re

import numpy as np
import pytest

from dealprints.conditions.evaluate import passing, sum_values
from dealprints.plumbing.errors import DealprintsWarning, InputError
from dealprints.queries.groupings import load_grouping
from tests.filters.helpers import HOLDINGS, deals, passed

KINDS = "define strong: hcp >= 15; s.strong"


def labels_of(text):
    """The one label that holds on each of the first deals."""
    cases = load_grouping(text, filter_source=KINDS).cases
    holds = np.array([passing(case, HOLDINGS[:600], dealers=np.zeros(600, np.int8)) for _, case in cases])
    assert (holds.sum(axis=0) == 1).all()
    return [cases[place][0] for place in holds.argmax(axis=0)]


def test_shapes_and_truths_label_each_deal():
    assert labels_of("s.shape") == [str(deal.south.shape.pattern) for deal in deals()]
    assert labels_of("N.Distribution") == [str(deal.north.shape) for deal in deals()]
    assert labels_of("e.strong") == labels_of("e.hcp > 14") == [deal.east.hcp >= 15 for deal in deals()]
    assert labels_of("s.balanced") == passed("s.balanced")[:600].tolist()


@pytest.mark.parametrize("text", ["s.opening", "s.response", "s.overcall"])
def test_calls_come_in_their_natural_order(text):
    assert [label == "Pass" for label in labels_of(text)] == passed(f"{text} = Pass")[:600].tolist()
    labels = [label for label, _ in load_grouping(text).cases]
    assert labels[0] == "Pass" and labels.index("1S") < labels.index("1NT") < labels.index("2C")


def test_a_holding_is_labelled_by_its_honours_and_small_cards():
    hearts = [str(deal.west).split(".")[1] for deal in deals()]
    assert labels_of("w.h.suit") == [re.sub("[2-9]", "x", holding) or "-" for holding in hearts]


def test_a_condition_or_a_system_that_is_easily_misread_gets_a_warning(tmp_path):
    with pytest.warns(DealprintsWarning, match="every ns.hcp < 10"):
        load_grouping("ns.hcp < 10")
    (tmp_path / "mine.toml").write_text('opening = [{ call = "1NT", when = "hs.length < 4" }]')
    with pytest.warns(DealprintsWarning, match="mine.toml:1: .*every hs.length < 4"):
        load_grouping("s.opening", system=tmp_path / "mine.toml")


def test_the_opener_is_a_seat_or_none():
    assert set(labels_of("opener")) == {"N", "E", "S", "W", "none"}


def test_numbers_keep_their_sign_constant_and_halves():
    grouping = load_grouping("1.5 - 2 * s.hcp")
    values = (sum_values(grouping.terms, HOLDINGS[:600]) + grouping.offset) / grouping.scale
    assert values.tolist() == [1.5 - 2 * deal.south.hcp for deal in deals()]
    assert (load_grouping("s.qt").scale, load_grouping("ns.fit").scale) == (2, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[("ns.hcp", "each of its seats"), ("s.hs.length", "each of its suits"), ("ns.shape", "its seats")],
        *[("s.s.cards", "cannot be made by"), ("s.shape + 1", "not a number"), ("3", "same on every deal")],
        *[("s.h.cards", "s.h.cards = AK"), ("s.suit", "each of its suits")],
        *[("tricks", "only `find`"), ("", "found the end")],
    ],
)
def test_what_makes_no_rows(text, cause):
    with pytest.raises(InputError, match=cause):
        load_grouping(text, filter_source=KINDS)
