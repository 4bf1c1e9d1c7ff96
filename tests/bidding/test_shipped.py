"""The shipped systems, as bridge."""

import numpy as np
import pytest

from dealprints.bidding.bidder import bid_deals
from dealprints.bidding.system_file import find_system, load_system
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing
from tests.bidding.helpers import DEALERS, VULNERABILITIES, call_of
from tests.filters.helpers import HOLDINGS, passed

NATURAL = ("standard", "acol")
SHIPPED = (*NATURAL, "strong-club", "flannery", "multi")


@pytest.mark.parametrize(
    ("hand", "standard", "acol"),
    [
        ("AQ32.KJ4.Q32.432", "1C", "1NT"),
        ("AQ32.KJ42.AQ2.32", "1NT", "1H"),
        ("AQ32.KJ42.K32.32", "1D", "1NT"),
        ("AQ432.KJ432.K2.2", "1S", "1S"),
        ("AQ32.KJ42.2.K432", "1C", "1C"),
        ("2.KJ42.AQ32.K432", "1D", "1D"),
        ("AQ32.KJ4.AQ2.AQ2", "2C", "2NT"),
        ("AKQ432.AK2.AK2.2", "2C", "2C"),
        ("KQJ432.32.432.32", "2S", "2S"),
        ("KQJ432.5432.32.2", "Pass", "Pass"),
        ("32.2.432.AQJ5432", "3C", "3C"),
        ("2.KQJ65432.32.32", "4H", "4H"),
        ("K432.Q32.K32.K32", "Pass", "Pass"),
    ],
)
def test_textbook_openings(hand, standard, acol):
    assert (call_of("standard", hand), call_of("acol", hand)) == (standard, acol)


@pytest.mark.parametrize(
    ("section", "over", "hand", "standard", "acol"),
    [
        ("response", "1NT", "KQ32.A32.432.432", "2C", "Pass"),
        ("response", "1NT", "65432.32.432.432", "2H", "2H"),
        ("response", "1NT", "K32.A32.KQ32.432", "3NT", "2NT"),
        ("response", "1S", "K32.A32.5432.432", "2S", "1NT"),
        ("response", "1H", "K32.A432.KJ32.32", "3H", "3H"),
        ("response", "1C", "K432.A432.432.32", "1H", "1H"),
        ("response", "2C", "5432.432.432.432", "2D", "2D"),
        ("overcall", "1H", "AQ32.2.KJ32.K432", "X", "X"),
        ("overcall", "1H", "AQ2.KJ2.KQ32.J32", "1NT", "1NT"),
        ("overcall", "1D", "AQJ32.K32.432.32", "1S", "1S"),
        ("overcall", "1D", "65432.K32.A32.Q2", "Pass", "Pass"),
        ("overcall", "1D", "KQJ432.32.432.32", "2S", "2S"),
        ("overcall", "1S", "32.K32.AQJ432.K2", "2D", "2D"),
    ],
)
def test_textbook_answers(section, over, hand, standard, acol):
    assert [call_of(system, hand, over if section == "overcall" else f"{over}-P") for system in NATURAL] == [
        standard,
        acol,
    ]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_system_answers_every_opening(name):
    system = load_system(name)
    assert system.shipped and not system.warnings
    assert (
        sum(passing(case, HOLDINGS).astype(int) for _, case in system.cases("opening", Seat.EAST)).tolist()
        == [1] * 20_000
    )
    for over in system.openings:
        opened = system.start(Seat.SOUTH, Vulnerability.NONE).after(over)
        assert len(opened.named) > 1 and len(opened.after("Pass").named) > 1


@pytest.mark.parametrize("name", NATURAL)
@pytest.mark.parametrize(
    "never",
    [
        "s.hcp >= 12; s.opening = Pass",
        "s.hcp <= 9; s.opening = 1C:2C",
        "n.opening = 1C:1S; s.hcp >= 6; s.response = Pass",
        "n.opening = 2C; s.response = Pass",
        "n.opening = 1C:2NT; n.hcp + s.hcp >= 28; s.response = Pass",
        "s.opening = 1C and s.c.length < 3 or s.opening = 1D and s.d.length < 3",
        "n.opening = 1S; s.response = 2H; s.h.length < 5",
        "n.opening = 1H:1S; s.response = 2C and s.c.length < 3 or s.response = 2D and s.d.length < 4",
        "e.opening = 1C:1S; s.hcp >= 18; s.overcall = Pass",
    ],
)
def test_a_shipped_system_keeps_the_usual_promises(name, never):
    assert not passed(never, system=name).any()


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_system_passes_the_checks_of_a_users_file(name, tmp_path):
    (tmp_path / "copy.toml").write_text(find_system(name).read_text() + "# changed\n")
    system = load_system(tmp_path / "copy.toml")
    assert not system.shipped and not system.warnings


@pytest.mark.parametrize("name", SHIPPED)
def test_no_deal_falls_in_a_hole(name):
    auctions = bid_deals(load_system(name), HOLDINGS, DEALERS, VULNERABILITIES)
    assert [auctions.lists()[deal] for deal in np.flatnonzero(auctions.holes.any(axis=1))[:3]] == []
