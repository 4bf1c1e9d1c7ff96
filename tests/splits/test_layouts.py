from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealprints import InputError, split


def chances(answer):
    return {(layout.left, layout.right): layout.probability for layout in answer.layouts}


def test_three_missing():
    answer = split(3)
    assert chances(answer)[3, 0] == chances(answer)[0, 3] == Fraction(11, 100)
    assert answer.either_way == {"2-1": Fraction(78, 100), "3-0": Fraction(22, 100)}


def test_four_missing():
    even = split(4).layouts[2]
    assert (even.left, even.right, even.ways) == (2, 2, 6)
    assert (even.probability, even.each) == (Fraction(234, 575), Fraction(39, 575))


def test_one_card_lies_by_the_places():
    assert chances(split(1, vacant=(12, 11)))[1, 0] == Fraction(12, 23)


def test_nine_never():
    assert chances(split("Qxxx", seen=("x", "xx")))["Qx", "xx"] == Fraction(12, 23)


def test_known_length_elsewhere_turns_the_drop_into_a_finesse():
    assert chances(split("Qxxx", vacant=(7, 11), seen=("x", "xx")))["x", "Qxx"] == Fraction(3, 5)


def test_an_unseen_small_card_spoils_the_count_of_places():
    answer = split("Qxxxx", seen=("x", "xx"))
    assert len(answer.layouts) == 4
    assert answer.on_left == {"Q": Fraction(15, 29)}


def test_restricted_choice():
    assert chances(split("QJxx", seen=("xx", "J")))["Qxx", "J"] == Fraction(11, 17)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Q8532", "Qxxxx"),
        ("j 10 9 x", "JT9x"),
        ("JT97", "JT9x"),
        ("Q98", "Qxx"),
        ("♠xXq", "Qxx"),
        ("532", "xxx"),
    ],
)
def test_cards_below_the_ten_are_small_unless_they_continue_a_run(typed, meant):
    assert split(typed).layouts[0].left == meant


@pytest.mark.parametrize(
    ("missing", "seen", "meant"),
    [
        ("Q8532", ("3", "82"), ("x", "xx")),
        ("Qxxxx", ("9", "x, 4"), ("x", "xx")),
        ("JT9x", ("8", "9"), ("x", "9")),
        ("Qxx", ("X OUT", ""), ("x,out", "-")),
        ("Qxx", ("-,out", "—"), ("out", "-")),
    ],
)
def test_spellings_of_the_cards_seen(missing, seen, meant):
    assert split(missing, seen=seen) == split(missing, seen=meant)


def test_showing_out_settles_the_suit():
    assert chances(split("KJxx", seen=("x,out", "x"))) == {("x", "KJx"): 1}


@pytest.mark.parametrize(
    ("missing", "options", "cause"),
    [
        *((missing, {}, "from 1 to 13") for missing in (0, 14, "-3", "26", "", "x" * 14, 10**30)),
        *((missing, {}, "whole number, or as text") for missing in (4.0, True, None)),
        ("QQx", {}, "the Q is named twice"),
        ("Qyx", {}, "'Y' .* is not a card"),
        (5, {"vacant": (2, 2)}, "5 cards cannot lie in 4 vacant places"),
        *((2, {"vacant": places}, "from 0 to 13") for places in ((14, 2), (-1, 5), (1.5, 2))),
        *((2, {"vacant": places}, "two whole numbers") for places in ((3,), 7)),
        ("Qxx", {"seen": "xx"}, "two texts"),
        ("Qxx", {"seen": ("K", "x")}, "the king was seen, but it is not among the missing"),
        ("Q85", {"seen": ("7", "-")}, "the seven was seen"),
        ("Q85x", {"seen": ("7", "6")}, "cannot all be among"),
        ("Qxx", {"seen": ("Q", "Q")}, "the queen is named twice"),
        ("Qxx", {"seen": ("xx", "x")}, "more small cards were seen"),
        ("Qxx", {"seen": ("xx", "-"), "vacant": (1, 5)}, "left hand cannot have played 2 cards"),
        ("Qxx", {"seen": ("out", "x,out")}, "both hands showed out"),
        ("Qxx", {"seen": ("out", "-"), "vacant": (5, 2)}, "leaves 3 cards for 2 vacant places"),
        ("Qxx", {"seen": ("out,x", "-")}, "nothing can follow 'out'"),
        ("KQx", {"seen": ("K", "Q")}, "play small cards first"),
    ],
)
def test_what_cannot_be_is_named(missing, options, cause):
    with pytest.raises(InputError, match=cause):
        split(missing, **options)


@given(st.sampled_from(["Qxxx", "QJxx", "KJT9xx", "AQTxxxx"]), st.integers(4, 13), st.integers(4, 13))
def test_before_any_play_each_card_lies_by_the_places(missing, left, right):
    answer = split(missing, vacant=(left, right))
    assert set(answer.on_left.values()) == {Fraction(left, left + right)}
    assert answer.either_way == split(len(missing), vacant=(right, left)).either_way
    assert sum(chances(answer).values()) == 1


def test_rows_are_a_frame_and_the_answer_prints_well():
    answer = split("Qxxx", seen=("x", "xx"))
    assert answer.to_frame().row(0) == ("Qx", "xx", 3, 12 / 23, "12/23", 4 / 23)
    assert "Qx | xx    52.17% (12/23)" in repr(answer)
