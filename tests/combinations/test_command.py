import pytest

from dealprints import InputError, suit


def test_a_row_for_each_number_of_tricks(cli):
    rows = cli("suit", "AJT", "xxx", "--format", "json").rows
    assert [(row["tricks"], row["fraction"], row["lead"]) for row in rows] == [
        (1, "1/1", "A from North"),
        (2, "19/25", "x from South"),
        (3, "0/1", None),
    ]
    assert rows == suit("AJT", "xxx").to_frame().to_dicts()


def test_people_are_also_told_the_line_for_the_most_tricks(cli):
    out = cli("suit", "KQT32", "654").out
    assert "55.39%" in out
    assert "The most tricks on average: 3.43 " in out
    assert "| 55.391% " in " ".join(
        cli("suit", "KQT32", "654", "--format", "markdown", "--digits", 3).out.split()
    )
    (row,) = cli("suit", "AQ", "xx", "--average", "--format", "json").rows
    assert (row["average"], row["fraction"]) == (1.5, "3/2")
    assert {"Kx|xxxxxxx:2", "xx|Kxxxxxx:1"} <= set(row["layouts"])


def test_one_goal_comes_with_the_layouts_that_it_wins_and_loses(cli):
    (row,) = cli("suit", "AQ954", "K832", "--tricks", 5, "--format", "json").rows
    assert (len(row["wins"]), row["loses"]) == (8, ["-|JTxx"])
    assert "- JTxx 4.78% loses" in " ".join(cli("suit", "AQ954", "K832", "--tricks", 5).out.split())


@pytest.mark.parametrize("options", [[], ["--tricks", 3], ["--format", "markdown"]])
def test_people_are_shown_every_case_as_an_indented_list(cli, options):
    words = suit("AQ9x", "xxx").lines[3].line
    assert "\n  - If West plays" in words
    assert f"For 3 tricks:\n{words}\n" in cli("suit", "AQ9x", "xxx", *options).out


def test_one_layout_is_singular(cli):
    assert "It wins 1 of 1 layout, 100%." in cli("suit", "AKQJT98", "765432", "--tricks", 7).out


def test_bounds_are_called_bounds(cli):
    done = cli("suit", "KQ85", "T73", "--max-steps", 1000)
    assert (done.status, "at_most" in done.out, "no line makes over" in done.out) == (0, True, True)
    assert "limit of 1,000 steps, so these are bounds" in done.err
    whole = cli("suit", "KQ85", "T73")
    assert ("at_most" in whole.out, whole.err) == (False, "")


@pytest.mark.parametrize("typed", [("aq10", "XXX"), ("♠ A Q 10", "♠xxx"), ("Q,T,A", " x x x ")])
def test_holdings_as_people_type_them(typed):
    assert suit(*typed) == suit("AQT", "xxx")


@pytest.mark.parametrize("void", ["-", "", "—", "Void"])
def test_either_hand_may_be_void(void):
    assert suit(void, "AK").probability(2) == 1


def test_an_x_is_the_lowest_card_left():
    answer = suit("AQxxx", "xxxx")
    assert (answer.north, answer.south) == ("AQ8xx", "xxxx")
    assert suit("Axxx", "2").probability(2) == suit("A543", "2").probability(2)
    assert suit("AKQJT98765432", "-").probability(13) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["AK", "KQ"], "the king is in both hands"),
        (["AAx", "x"], "the A is named twice"),
        (["A1", "x"], "'1' in 'A1' is not a card"),
        (["-", "-"], "from 1 to 13 cards"),
        (["AKQxxxxx", "xxxxxx"], "are 14"),
        (["AQ", "xx", "--tricks", 3], "from 1 to 2"),
        (["AQ", "xx", "--tricks", 0], "from 1 to 2"),
        (["AQ", "xx", "--vacant", 14, 13], "from 0 to 13"),
        (["AQ", "xx", "--vacant", 4, 4], "too few for the missing cards, of which there are 9"),
        (["AQ", "xx", "--tricks", 1, "--average"], "give one of them"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    done = cli("suit", *arguments)
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize(
    "options", [{"north": 5}, {"vacant": 7}, {"vacant": (7.0, 13)}, {"tricks": "2"}, {"max_steps": -1}]
)
def test_python_callers_get_our_own_error(options):
    with pytest.raises(InputError):
        suit(**{"north": "AQ", "south": "xx", **options})
