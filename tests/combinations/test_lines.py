"""The words of each line are played out against every defence, and are those of the books."""

import random
from fractions import Fraction
from math import comb

import pytest

from dealprints.cards.holdings import holding_text
from dealprints.combinations.holding import parse_cards
from dealprints.combinations.lines import suit
from dealprints.plumbing.text import percent
from dealprints.verification.combination_words import misstated, ways_made


def chance_of(holding, words, goal, **options):
    ways = ways_made(*parse_cards(*holding.split())[:2], words, goal, **options)
    return percent(Fraction(ways, comb(26, 13)))


@pytest.mark.parametrize(
    ("holding", "words", "goal", "chance"),
    [
        ("AQ xx", "Lead low to the queen, then cash the ace.", 2, "50.00%"),
        ("AJT xxx", "Lead low to the jack, then lead low to the ten.", 2, "76.00%"),
        ("AKJxx xxxx", "Play from the top.", 5, "53.13%"),  # 2-2, or a singleton queen
        ("AKxx Qxx", "Cash the queen, ace and king, then run the suit.", 4, "35.53%"),  # 3-3
        ("AQ954 K832", "Cash the king, then play from the top.", 5, "90.43%"),  # not 4-0
    ],
)
def test_the_pupil_makes_the_chances_of_the_books(holding, words, goal, chance):
    assert chance_of(holding, words, goal) == chance


def test_the_pupil_refuses_words_that_it_cannot_read_and_chances_that_they_do_not_bear_out():
    hands, found = parse_cards("KQT", "xxx")[:2], suit("KQT", "xxx").lines[2]
    texts = found.line, found.line.replace("76.00%", "77.00%"), f"{found.line}\n- If in doubt, finesse."
    assert [misstated(*hands, text, 2, found.value * comb(26, 13)) for text in texts] == [False, True, True]


def assert_words_win_what_they_claim(north, south, vacant=(13, 13)):
    """Gives the number of cases that they took."""
    answer, hands = suit(north, south, vacant=vacant), parse_cards(north, south)[:2]
    total, most = comb(sum(vacant), vacant[0]), answer.most_tricks
    for goal, found in answer.lines.items():
        assert not found.line or not misstated(*hands, found.line, goal, found.value * total, vacant), answer
    assert (
        sum(ways_made(*hands, most.line or "Run the suit.", goal, vacant) for goal in answer.lines)
        == most.value * total
    )
    return sum((found.line or "").count("- If") for found in answer.lines.values())


@pytest.mark.parametrize("holding", ["AQ9x xxx", "QTxx 8xx", "AQ9x Jxx", "AJxx K9xx", "K975 J3", "KJ97 53"])
def test_the_words_win_what_the_figure_says(holding):
    assert assert_words_win_what_they_claim(*holding.split())


def test_so_do_those_of_random_holdings_with_their_spot_cards_and_vacant_places():
    rng, cases = random.Random(13), 0
    for _ in range(60):
        ours = rng.sample([1 << rank for rank in range(13)], rng.choice([7, 8, 9]))
        cut = rng.randint(2, 6)
        hands = holding_text(sum(ours[:cut])), holding_text(sum(ours[cut:]))
        cases += assert_words_win_what_they_claim(*hands, rng.choice([(13, 13), (5, 12), (13, 2)]))
    assert cases > 60


@pytest.mark.parametrize("steps", [0, 1500, 20_000])
def test_so_do_those_of_a_search_that_was_cut_short(steps):
    answer, hands = suit("KQ85", "T73", max_steps=steps), parse_cards("KQ85", "T73")[:2]
    assert not all(found.exact for found in answer.lines.values())
    for goal, found in answer.lines.items():
        made = Fraction(
            ways_made(*hands, (found.line or "Run the suit.").split("\nIf ")[0], goal), comb(26, 13)
        )
        assert found.value <= made <= found.at_most


def test_no_case_of_a_classic_can_be_spared():
    sentence, *cases = suit("AJ9", "xxx").lines[2].line.split("\n")
    assert len(cases) == 2
    assert all(chance_of("AJ9 xxx", f"{sentence}\n{case}", 2) < "37.73%" for case in cases)


@pytest.mark.parametrize(
    ("holding", "tricks", "words"),
    [
        ("AQ3 42", 2, "Cash the ace, then lead low to the queen."),
        ("AJx KTx", 3, "Cash the king, then lead low to the jack, then cash the ace."),
        ("AJT xxx", 2, "Lead low to the jack, then lead low to the ten, then cash the ace."),
        ("QJT Axx", 3, "Run the queen, then run the jack, then cash the ace."),
        ("AKx Qx", 3, "Cash the queen, ace and king."),
        ("Kx Qxxxxx", 3, "Lead low to the king, then play from the top."),
        ("KQJT -", 3, "Lead the king, then play from the top."),
        (
            "AJ9 xxx",
            2,
            "\n- If West plays the king or queen on the first round, play the ace, then lead low to",
        ),
        ("AJxx K9xx", 3, "Cash the ace, then lead low to the nine"),
        ("AJxx K9xx", 4, "\n  - If West shows out on the second round, lead low to the nine"),
        ("AQ954 K832", 5, "If East shows out on the first round, lead low to the nine"),
        ("K832 AQ954", 5, "If West shows out on the first round, lead low to the nine"),
        ("AT9xx Kxxx", 5, "If East plays the queen or jack on the first round, lead low to the ten"),
    ],
)
def test_a_line_reads_as_a_teacher_would_say_it(holding, tricks, words):
    assert words in suit(*holding.split()).lines[tricks].line


def test_a_line_that_gives_up_a_little_for_much_against_eager_defenders_is_told_too():
    """A perfect East wins the king only with the ace bare or with the jack, and the second is likelier."""
    best, remark, *practical = suit("KQT", "xxx").lines[2].line.split("\n")
    assert practical == [best, "- If the king loses to the ace, lead low to the ten, then cash the queen."]
    assert best == "Lead low to the king, then lead low to the queen."
    assert remark.endswith("better: 76.00%, not 54.84%. Against perfect defence it makes 54.60%.")
    assert chance_of("KQT xxx", "\n".join(practical), 2, eager=True) == "76.00%"


def test_vacant_places_turn_a_drop_into_a_finesse():
    assert "to the jack" not in suit("AKJxx", "xxxx").lines[5].line.split("\n")[0]
    assert "to the jack" in suit("AKJxx", "xxxx", vacant=(13, 7)).lines[5].line.split("\n")[0]


def test_the_layouts_are_all_there_and_add_up_to_the_chance():
    line = suit("AQ", "xx", vacant=(4, 13)).lines[2]
    assert sum(layout.probability for layout in line.layouts) == 1
    assert {layout.west for layout in line.layouts if layout.tricks} == {"K", "Kx", "Kxx", "Kxxx"}
    assert line.value == Fraction(4, 17)
