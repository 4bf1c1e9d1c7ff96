"""The shipped systems, as bridge."""

import numpy as np
import pytest

from dealprints.bidding.bidder import NONE, bid_deals
from dealprints.bidding.system_file import find_system, load_system
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing
from dealprints.double_dummy.par import par_scores
from dealprints.double_dummy.scoring import imps
from dealprints.judging.match import north_south_scores
from dealprints.library.solved import shipped_deals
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
def test_a_forcing_call_always_meets_a_rule(name):
    auctions = bid_deals(load_system(name), HOLDINGS[:4000], DEALERS[:4000], VULNERABILITIES[:4000])
    forcing = np.array([*(rule.forcing for rule in auctions.rule_list), False])[auctions.rules]
    forced = forcing[:, :-2] & (auctions.calls[:, 1:-1] == 0)
    assert forced.sum() > 2500 and (auctions.rules[:, 2:][forced] != NONE).all()


@pytest.mark.parametrize(
    ("auction", "hand", "call"),
    [
        ("1NT-P-2C-P", "AQ32.KJ42.AQ2.32", "2H"),
        ("1NT-P-2C-P-2H-P", "KJ54.A32.K43.J65", "3NT"),
        ("1NT-P-2C-P-2H-P-3NT-P", "AQ32.KJ42.AQ2.32", "4S"),
        ("1NT-P-2D-P-2H-P", "32.KQ5432.A32.K2", "4H"),
        ("1D-P-1S-P", "2.AKJ4.AKQ32.J32", "2H"),
        ("1D-P-1S-P-2C-P", "AKJ32.432.K2.K32", "2H"),
        ("1D-P-1S-P-2C-P", "KJ432.5432.Q32.J", "2D"),
        ("1S-P-2S-P", "AKJ32.K32.Q32.32", "Pass"),
        ("1S-P-3S-P", "AKQ432.AK32.K2.2", "4NT"),
        ("1S-P-3S-P-4NT-P", "K432.A32.K432.32", "5H"),
        ("1S-P-3S-P-4NT-P-5D-P", "KQJ432.AKQ2.KQ.2", "5S"),
        ("1C-(1S)", "32.KJ32.A432.J32", "X"),
        ("1H-(X)-P", "5432.432.432.432", "1S"),
        ("1H-(1S)-2H", "K432.32.Q432.K32", "2S"),
        ("1H-P-P", "KQ32.2.A432.K432", "X"),
    ],
)
def test_textbook_later_calls(auction, hand, call):
    assert call_of("standard", hand, auction) == call


def test_standard_ends_near_par():
    holdings, tricks = shipped_deals(range(4000, 5000))
    boards = DEALERS[:1000], VULNERABILITIES[:1000]
    scores = north_south_scores(bid_deals(load_system(), holdings, *boards), tricks, boards[1])
    assert np.abs(imps(scores - par_scores(tricks, *boards))).mean() < 5
