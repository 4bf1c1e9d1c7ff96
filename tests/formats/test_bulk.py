import numpy as np
import polars as pl
import pytest

from dealprints.cards.deals import deal_of
from dealprints.cards.seats import Seat
from dealprints.formats import bulk
from dealprints.formats.template import fill, number
from dealprints.plumbing.errors import InputError
from tests.formats.making import DEAL, random_boards


@pytest.fixture(params=["numpy", "kernel"])
def either_scanner(request, monkeypatch):
    monkeypatch.setattr(bulk, "_WORTH_A_KERNEL", 10**9 if request.param == "numpy" else 0)


def test_columns_agree_with_single_deals():
    boards = random_boards(150)
    boards.holdings[0] = np.eye(4) * 8191
    for row, holdings in zip(bulk.boards_frame(boards).to_dicts(), boards.holdings.tolist(), strict=True):
        deal = deal_of(holdings)
        assert row["deal"] == str(deal)
        assert (row["dealprint"], row["generic"]) == (str(deal.dealprint), str(deal.dealprint.generic))
        assert [row[f"{seat.name.lower()}_hcp"] for seat in Seat] == [deal[seat].hcp for seat in Seat]


@pytest.mark.parametrize("count", [0, 1, 3000])
def test_text_and_holdings_are_inverses(either_scanner, count):
    holdings = random_boards(count).holdings
    assert np.array_equal(bulk.holdings_from_text(bulk.deal_texts(holdings)), holdings)


@pytest.mark.parametrize(
    "text",
    [
        None,
        DEAL[:-1],
        "E" + DEAL[1:],
        DEAL.replace("AKQ2", "AKQ3"),
        DEAL.replace("AKQ2", "AKQZ"),
        DEAL.replace("AKQ2", "AKJJ"),
        DEAL.replace("AKQ2.", "AKQ2 "),
        DEAL.replace("3 J", "3.J"),
    ],
)
def test_invalid_text_is_an_error(either_scanner, text):
    with pytest.raises(InputError, match="not a whole deal"):
        bulk.holdings_from_text(pl.Series([DEAL, text]))


def test_a_template_writes_numbers_of_any_length():
    values = [0, 7, 9999, 10_000, 10_001, 100_000_000, 2**63 - 1]
    text = fill("a long piece of fixed text ♠ {n};", len(values), {"n": number(np.array(values))})
    assert text.decode() == "".join(f"a long piece of fixed text ♠ {value};" for value in values)
