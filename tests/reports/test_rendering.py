from xml.etree import ElementTree

import polars as pl
import pytest

from dealprints.cards.counts import total_deals
from dealprints.reports.markdown import as_markdown
from dealprints.reports.render import render_reports
from dealprints.reports.sections import Field, Listing, Section
from dealprints.tables.registry import TABLES, tables_of_deck


def test_another_process_wrote_the_same_bytes(full_dataset, full_reports):
    built = {path.name: path.read_text(encoding="utf-8") for path in (full_dataset / "reports").iterdir()}
    assert built == full_reports


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("longest_suit.md", "| 6 | 32,873 | 22,642,122,348,654,241,172,787,919,872 | 42.2075% | 1 in 2.37 |"),
        ("multiplicities.md", "| 48 | 5,371 |"),
        ("most_common.md", "| `4432-3334-4333-2344` | 96 | 112,422,969,894,409,574,400,000,000 | 0.210% |"),
        ("suit_splits.md", "| 4 | 3-1 | 49.74% | 286/575 |"),
        ("relays.md", "| 1NT | 21 | 38.55% |"),
        ("checks.md", "| `specific_dealprints` | 37,478,624 |"),
        ("checks.md", "no two rows have the same ns_fit and ew_fit |"),
    ],
)
def test_published_figures_stand_in_the_reports(full_reports, name, row):
    assert row in full_reports[name]


def test_every_room_sets_all_six_methods_side_by_side(full_reports, full_tables):
    rooms = [part for part in full_reports["relays.md"].split("\n## ") if part.startswith("The methods")]
    assert len(rooms) == full_tables["relay_scores"].drop_nulls("method")["room"].n_unique()
    for method in ("simple", "probability", "binary", "golden", "dialogue", "best-dialogue"):
        assert all(f"| `{method}` |" in room for room in rooms)


def test_every_declared_check_is_reported(full_reports):
    claims = {check.claim for name in tables_of_deck(13) for check in TABLES[name].checks}
    assert all(claim in full_reports["checks.md"] for claim in claims)


def test_the_plot_draws_its_bars_to_scale(full_reports, full_tables):
    picture = ElementTree.fromstring(full_reports["longest_suit.svg"])
    widths = [int(bar.get("width")) for bar in picture.iterfind("*[@class='bar']")]
    shares = full_tables["longest_suit"]["probability"]
    assert widths == pytest.approx(list(shares / shares.max() * max(widths)), abs=1)


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_small_deck_has_reports_of_its_own(cli, tmp_path, ranks):
    assert cli("build", "--ranks", ranks, "--out", tmp_path, "--workers", 1).status == 0
    reports = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "reports").iterdir()}
    assert not {"suit_splits.md", "relays.md"} & set(reports)
    assert f"The deck has {total_deals(ranks):,} deals" in reports["checks.md"]
    assert "<script>" not in reports["index.html"]  # the look-up is of the full deck


def test_a_threshold_that_no_dealprint_reaches(full_tables):
    reports = render_reports({"most_common": full_tables["most_common"].clear()}, 13)
    assert b"No generic dealprint" in reports["most_common.md"]


def test_so_few_solved_deals_that_no_game_makes(full_tables):
    table = full_tables["tricks_by_strength"].with_columns(game_rate=0.0)
    reports = render_reports({"tricks_by_strength": table}, 13)
    assert b">0%<" in reports["game.svg"] and b"too few solved deals" in reports["index.html"]


def test_a_users_names_stay_text(full_tables):
    name = "<script>`x|y</script>"
    tables = {
        "opening_frequencies": full_tables["opening_frequencies"].with_columns(system=pl.lit(name)),
        "relay_capacity": full_tables["relay_capacity"],
        "relay_scores": full_tables["relay_scores"].with_columns(scheme=pl.lit(name)),
    }
    reports = render_reports(tables, 13)
    assert reports["index.html"].count(b"<script>") == 1
    assert rb"\<script>\`x\|y\</script>" in reports["relays.md"]


def test_markdown_of_a_listing():
    fields = [Field("Name", ["a", "b|c"], "code"), Field("Hands", ["1", "20"])]
    assert as_markdown(
        Section("s", "Title", ["Some `code`.", Listing("Counts", fields, note="A note.")])
    ) == (
        "# Title\n\nSome `code`.\n\n## Counts\n\nA note.\n\n"
        "| Name | Hands |\n| --- | --: |\n| `a` | 1 |\n| b\\|c | 20 |\n"
    )
