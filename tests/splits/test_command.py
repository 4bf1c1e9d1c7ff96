import pytest


def test_json_has_numbers_for_a_number(cli):
    assert cli("split", 4, "--format", "json").rows[2] == {
        "left": 2,
        "right": 2,
        "ways": 6,
        "probability": 234 / 575,
        "fraction": "234/575",
        "each": 39 / 575,
    }


def test_csv_holds_only_rows_with_a_dash_for_a_void(cli):
    assert cli("split", "K", "--vacant", 1, 3, "--seen", "-", "-", "--format", "csv").out.splitlines() == [
        "left,right,ways,probability,fraction,each",
        "K,-,1,0.25,1/4,0.25",
        "-,K,1,0.75,3/4,0.75",
    ]


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("Qxxx --seen x xx", "the queen is with the left hand 52.17% (12/23)"),
        ("1 --vacant 12 11", "the card is with the left hand 52.17% (12/23)"),
        ("4", "the likeliest split is 3-1 either way, 49.74% (286/575)"),
        ("Qxx --seen out x", "the queen is with the right hand 100%"),
    ],
)
def test_the_last_line_is_the_answer(cli, arguments, answer):
    assert answer in cli("split", *arguments.split()).out.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ("Qxxx --vacant 7 11 --seen x xx", "counting places applies: 6 to 9"),
        ("Qxxxx --seen x xx", "Qx are still unseen"),
        ("QJxx --seen xx J", "restricted choice"),
        ("4 --seen x xx", "restricted choice"),
        ("KJx --seen K x", "the left hand would have played the last card sooner"),
        ("Qxx --seen x,out x", "the left hand showed out"),
        ("Qx --seen x Q", "Every card has been seen"),
    ],
)
def test_it_says_whether_counting_places_applies(cli, arguments, verdict):
    assert verdict in cli("split", *arguments.split()).out


def test_bad_input_exits_2(cli):
    outcome = cli("split", 9, "--vacant", 4, 4)
    assert (outcome.status, outcome.out, outcome.err) == (
        2,
        "",
        "error: 9 cards cannot lie in 8 vacant places\n",
    )
