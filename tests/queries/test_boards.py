"""Questions that depend on the dealer or the vulnerability."""

from fractions import Fraction

import pytest

import dealprints
from dealprints.counting.limits import TooCostly
from dealprints.queries import shares
from dealprints.sampling import estimate

# South is strong on North's deals, and weak on the others.
MIXED = "dealer = n and s.hcp >= 16 or dealer <> n and s.hcp <= 9"


def deals(filter):
    return dealprints.odds(filter).deals


def test_south_opens_on_the_average_board(tmp_path):
    (system := tmp_path / "simple.toml").write_text('opening = [{call = "1C", when = "aces >= 2"}]')
    each = [dealprints.odds("opener = s", system=system, dealer=seat).probability for seat in "nesw"]
    found = dealprints.odds("opener = s", system=system)
    assert found.exact and len(set(each)) == 4 and found.probability == sum(each) / 4
    assert found.probability == Fraction(found.deals, found.total) and found.total == deals(None)
    assert found.probability == (1 - dealprints.odds("every nesw.aces < 2").probability) / 4
    assert "Averaged over the four dealers" in found.question
    parts = [dealprints.odds(f"opener = s; n.aces {test} 2", system=system) for test in ("<", ">=")]
    assert sum(part.probability for part in parts) == found.probability


@pytest.mark.parametrize(
    ("filter", "options", "boards"),
    [
        ("dealer = n; s.aces = 4", {}, "Dealer North."),
        ("dealer = n,s; s.aces = 4", {"vul": "ns"}, "Averaged over North and South dealing."),
        ("vulnerable = ns; s.aces = 4", {"dealer": "e"}, "North-South vulnerable."),
        ("dealer = n or vulnerable = all; s.aces = 4", {}, "Averaged over boards 1, 4, 5, 7, 9, 10 and 13."),
    ],
)
def test_boards_that_the_filter_rules_out_do_not_count(filter, options, boards):
    found = dealprints.odds(filter, **options)
    assert found.probability == Fraction(11, 4165) and found.question.endswith(boards)


def test_a_board_that_is_fixed_and_ruled_out_has_no_deals():
    assert dealprints.odds("dealer = n", dealer="e").deals == 0


def test_givens_rows_and_means_weigh_each_board_by_its_deals():
    strong, weak = deals("s.hcp >= 16"), deals("s.hcp <= 9")
    found = dealprints.odds("s.aces >= 2", given=MIXED, by="dealer = n", mean="s.hcp")
    hits = deals("s.hcp >= 16; s.aces >= 2"), 3 * deals("s.hcp <= 9; s.aces >= 2")
    assert found.probability == Fraction(sum(hits), strong + 3 * weak)
    assert found.to_frame()["probability"].to_list() == [each / (strong + 3 * weak) for each in hits[::-1]]
    means = [
        dealprints.odds(f"s.hcp {test}; s.aces >= 2", mean="s.hcp").mean["s.hcp"]
        for test in (">= 16", "<= 9")
    ]
    assert found.mean["s.hcp"] == (means[0] * hits[0] + means[1] * hits[1]) / sum(hits)


def test_counts_stay_whole_where_their_mean_is_not():
    hands = ["s=AKQJT98765432", "n=.AKQJT98765432", "e=..AKQJT98765432"]
    found = dealprints.odds("dealer <> w or s.hcp = 9", preset=hands)
    assert (found.deals, found.total) == (3, 4) and "3 deals on 4 boards" in str(found)


def test_a_simulation_and_its_means_weigh_the_boards_alike():
    asked = {"filter": "s.aces >= 2", "given": MIXED, "by": "dealer = n", "mean": "s.hcp"}
    exact, found = dealprints.odds(**asked), dealprints.odds(**asked, simulate=40_000)
    assert found.low < exact.probability < found.high < 1.1 * found.low and found.total == exact.total
    assert float(found.mean["s.hcp"]) == pytest.approx(float(exact.mean["s.hcp"]), abs=0.1)


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
@pytest.mark.parametrize("givens_counted", [True, False])
def test_estimates_over_boards_cover_the_count(monkeypatch, givens_counted):
    from dealprints.queries.question import read_question

    question = read_question("s.aces >= 2", given=MIXED, by="s.kings")
    exact, count_rows = dealprints.odds("s.aces >= 2", given=MIXED, by="s.kings"), shares.count_rows

    def refusing(condition, groupings):
        if groupings or not givens_counted:
            raise TooCostly
        return count_rows(condition, groupings)

    monkeypatch.setattr(shares, "count_rows", refusing)
    for name, value in {"_FEWEST_TRIES": 3000, "_WANTED_HITS": 300, "BATCH": 4096}.items():
        monkeypatch.setattr(estimate, name, value)
    counting = shares.Counting()
    runs = [counting.estimated(question, seed).rows for seed in range(100)]
    assert 89 <= sum(run.whole.low <= exact.probability <= run.whole.high for run in runs) <= 99
    assert all(run.whole.high < 1.5 * run.whole.low for run in runs)
    for run in runs:
        assert sum(row.value for row in run.rows.values()) + run.rest.value == pytest.approx(run.whole.value)


def test_a_whole_auction_against_silent_opponents_is_counted(tmp_path, cli):
    (system := tmp_path / "short.toml").write_text(
        """opening = [{call = "1NT", when = "hcp = 15:17"}]
        [after]
        "1NT" = [{call = "2NT", when = "hcp = 8:9"}]
        "1NT-2NT" = [{call = "3NT", when = "hcp = 17"}]"""
    )
    options = {"system": system, "opponents": "silent"}
    found = dealprints.odds("auction = 1NT-P-2NT-P-3NT-P-P-P", **options)
    assert (
        found.exact and found.deals == 2 * deals("s.hcp = 17; n.hcp = 8:9") and "'silent'" in found.question
    )
    for command in (("compare",), ("lead", "--preset", "w=AKQJT98765432")):
        asked = ("opener = s; auction = 1NT-P-2NT-P-3NT", "--contract", "3NT S", "-n", 2, "--format", "json")
        first, *_ = cli(*command, *asked, "--system", system, "--opponents", "silent").rows
        assert 0 <= first["tricks"] <= (0 if command[1:] else 13)
