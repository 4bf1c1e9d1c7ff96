import subprocess
import sys
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealprints import Deal, InputError, deal, show
from dealprints.cards.counts import total_deals
from dealprints.cards.lookup import resolve
from dealprints.cards.notation import Dealprint
from tests.cards import strategies

DEAL = "N:AKQ2.J54.T9.8763 J97.AKT2.8432.Q5 T63.Q9.AKQJ7.AK2 854.8763.65.JT94"


@pytest.mark.parametrize(
    "what",
    [
        *("201A-6151-2542-3730", "201a615125423730", "\ufeff 201A 6151 2542 3730\r\n", "201A–6151–2542–3730"),
        *("2=0=1=10 6=1=5=1 2=5=4=2 3=7=3=0", "201A/6151/2542/3730", "“201A-6151-2542-3730”"),
        *("201-615-254", "201615254", "201 615 254", "2 0 1 6 1 5 2 5 4"),
        *(11_534_337, np.int32(11_534_337), "11534337", "11,534,337", "11 534 337", "#11534337"),
    ],
)
def test_every_way_to_name_a_dealprint(what):
    assert str(resolve(what)) == "201A-6151-2542-3730"


@pytest.mark.parametrize(
    "what",
    [
        DEAL,
        DEAL.lower().replace("t", "10"),
        f'[Deal "{DEAL}"]',
        "W:854.8763.65.JT94 AKQ2.J54.T9.8763 - T63.Q9.AKQJ7.AK2",
        Deal.parse(DEAL),
        Dealprint.parse("3424-4324-3442-3253"),
    ],
)
def test_a_deal_is_read_from_west(what):
    assert str(resolve(what)) == "3424-4324-3442-3253"


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("333-555-333", "North's row sums to 15"),
        ("353-353-353", "the column of hearts sums to 15"),
        ("333-333-331", "all nine digits sum to 25"),
        ("4333-4333-4333-4333", "16 spades"),
        ("4333-3433-3343-3335", "14 cards"),
        ("0", "from 1 to 37,478,624"),
        ("37478625", "from 1 to 37,478,624"),
        ("325,245,232", "from 1 to 37,478,624"),
        ("E00-000-000", "is not a dealprint"),
        ("4333-3433-3343", "is not a dealprint"),
        ("", "is not a dealprint"),
        ("9" * 5000, "is not a dealprint"),
        ("١٢٣", "is not a dealprint"),
        (DEAL[2:], "give a seat"),
        (True, "cannot look up a bool"),
        (1.5, "cannot look up a float"),
        (None, "cannot look up"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_input_names_its_cause(what, cause):
    with pytest.raises(InputError, match=cause):
        show(what)


@given(strategies.dealprints())
def test_number_text_and_matrix_round_trip(dealprint):
    found = show(str(dealprint))
    assert show(found.id) == show(found.matrix) == found
    assert found.dealprint == str(dealprint)


@given(st.lists(st.integers(0, 7), min_size=9, max_size=9))
def test_a_matrix_passes_just_when_clubs_and_south_can_be_filled_in(digits):
    grid = np.zeros((4, 4), int)
    grid[:3, :3] = np.reshape(digits, (3, 3))
    grid[:3, 3] = 13 - grid[:3].sum(axis=1)
    grid[3] = 13 - grid.sum(axis=0)
    if grid.min() >= 0:
        assert np.array_equal(resolve("".join(map(str, digits))), grid)
    else:
        with pytest.raises(InputError, match="impossible"):
            resolve("".join(map(str, digits)))


@given(st.text('0123456789ADNx:-.,= #\n"', max_size=24))
def test_any_text_gives_an_answer_or_an_input_error(text):
    try:
        dealprint = resolve(text)
    except InputError:
        return
    assert Dealprint.parse(str(dealprint)) == dealprint


def test_the_commonest_class():
    found = show("4432-3334-4333-2344")
    assert (found.p, found.generic_deals) == (96, 112422969894409574400000000)
    assert found.probability == Fraction(found.generic_deals, 96 * total_deals())


def test_json(cli):
    assert cli("show", "623-524-172", "--format", "json").rows == [
        {
            "id": 31_457_281,
            "dealprint": "6232-5242-1723-1246",
            "matrix": "623-524-172",
            "combinations": "3613595460891736320000",
            "probability": 3613595460891736320000 / total_deals(),
            "generic": "7321-2641-2236-2245",
            "p": 96,
            "generic_deals": str(96 * 3613595460891736320000),
        }
    ]


def test_people_get_a_grid_even_for_a_deal_without_quotes(cli):
    lines = [line.split() for line in cli("show", *DEAL.split()).out.splitlines()]
    assert lines[:3] == [["S", "H", "D", "C"], ["West", "3", "4", "2", "4"], ["North", "4", "3", "2", "4"]]


def test_an_impossible_matrix_exits_2(cli):
    outcome = cli("show", "111-111-111")
    assert (outcome.status, outcome.out) == (2, "")
    assert "26 to 39" in outcome.err


@pytest.mark.parametrize("arguments", [["show", "1"], ["split", "Qxxx"]])
def test_quick_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "dealprints", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", "numba", "pyarrow"}


def test_show_agrees_with_the_dataset(full_dataset):
    numbers = list(range(1, 37_478_625, 1_234_567))
    specific = pl.scan_parquet(full_dataset / "specific_dealprints/*.parquet").filter(
        pl.col("id").is_in(numbers)
    )
    generic = pl.scan_parquet(full_dataset / "generic_dealprints.parquet")
    rows = specific.join(generic, on="generic_id").collect()
    assert rows.height == len(numbers)
    for row in rows.iter_rows(named=True):
        found = show(row["id"])
        assert (found.dealprint, found.combinations) == (row["dealprint"], row["combinations"])
        assert (found.generic, found.p, found.generic_deals) == (
            row["dealprint_right"],
            row["p"],
            row["deals"],
        )


def test_a_line_of_our_own_oneline_form_is_a_deal(cli):
    board = next(deal("nesw.length = 0", seed=5))
    line = cli("deal", "nesw.length = 0", "-n", 1, "--seed", 5, "--format", "oneline").out
    words = line.split()
    for typed in ([line], words, words[2:], words[4:] + words[:4], [line.upper()]):
        assert cli("show", *typed, "--format", "json").rows[0]["dealprint"] == str(board.dealprint)
    assert "is not a deal" in cli("show", *words[:6], *words[:2]).err


def test_a_hand_pattern_gets_a_hint(cli):
    hint = 'dealprints odds "s.shape = 4432"'
    number = cli("show", 4432, "--format", "json")
    assert number.rows[0]["id"] == 4432 and hint in number.err
    assert hint in cli("show", "4-3-4-2").err
    assert cli("show", "#4432").err == cli("show", 4433).err == ""


def test_digits_and_markdown(cli):
    assert "0.00000674% (1 in 14,845,253)" in cli("show", "623-524-172", "--digits", 8).out
    assert "| 6232-5242-1723-1246 |" in cli("show", "623-524-172", "--format", "markdown").out
