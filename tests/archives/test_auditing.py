from collections import Counter
from math import comb
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import dealprints
from dealprints import Deal, InputError, audit
from dealprints.archives.fairness import comparisons
from dealprints.cards.seats import Seat
from tests.archives.making import deals, game, pbn, picked, saved, texts, turned

DEALS = deals(600, seed=3)


@pytest.fixture(scope="module")
def fair_file(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("audit") / "fair.pbn", pbn(DEALS))


def cell(result, test, value):
    return result.to_frame().filter(test=test, value=value).row(0, named=True)


def test_observed_counts_agree_with_a_plain_loop(fair_file):
    seen = Counter()
    for deal in map(Deal.parse, DEALS):
        seen["points, North-South", str(deal.north.hcp + deal.south.hcp)] += 1
        for seat in Seat:
            shape = deal[seat].shape
            seen["hand patterns", str(shape.pattern)] += 1
            seen["longest suit", str(max(shape))] += 1
            seen["freakness", str(shape.freakness)] += 1
            seen[f"points, {seat.name.title()}", str(deal[seat].hcp)] += 1
        for seat in (Seat.NORTH, Seat.EAST):
            suits = list(zip(*(deal[seat.after(steps)].shape for steps in range(4)), strict=True))
            seen["best fit", str(max(mine + partners for mine, _, partners, _ in suits))] += 1
            for _, left, _, right in suits:
                if word := {5: "eight", 4: "nine"}.get(left + right):
                    seen[f"{word}-card breaks", f"{max(left, right)}-{min(left, right)}"] += 1
    counts = audit(fair_file).to_frame()
    single = counts.filter(~pl.col("value").str.contains(" "))
    assert single["test"].n_unique() == 11
    assert single["observed"].to_list() == [seen[key] for key in single.select("test", "value").rows()]
    for test, observed, expected in counts.group_by("test").agg(pl.sum("observed", "expected")).rows():
        assert observed == sum(count for (name, _), count in seen.items() if name == test)
        assert expected == pytest.approx(observed)


def test_the_verdict_ends_the_output(cli, fair_file):
    outcome = cli("audit", fair_file)
    assert outcome.out.split("\n\n")[-1].startswith("These 600 deals are consistent with fair dealing.")
    assert "below 0.00091 is unusual" in outcome.out
    rows = cli("audit", fair_file, "--format", "json").rows
    assert (rows[0]["value"], rows[0]["verdict"]) == ("4432", "fair")
    assert rows[0]["expected"] == pytest.approx(2400 * 0.215512, rel=1e-5)


def test_a_notebook_shows_the_verdict_and_the_tests_as_text(fair_file):
    page = audit(fair_file, filter="s.hcp<10")._repr_html_()
    assert "consistent with fair dealing" in page
    assert "filter s.hcp&lt;10" in page


def test_wild_deals_are_called_so_in_plain_words():
    wild = pl.DataFrame({"deal": texts(picked(500, np.random.default_rng(1), 1, wilder=True))})
    assert repr(audit(wild)).startswith("These 500 deals are wilder than fair dealing gives.")


def test_tables_count_once_and_repeats_are_counted(tmp_path):
    saved(tmp_path / "1.pbn", pbn(DEALS[:200], room="Open") * 5)
    saved(tmp_path / "2.pbn", pbn([DEALS[0], turned(DEALS[1], 2)]))
    result = audit(tmp_path)
    assert (result.records, result.deals, result.repeated_deals) == (1002, 200, 2)
    assert "2 deals are repeated" in result.summary


def test_a_filter_is_set_against_its_exact_odds(fair_file):
    row = cell(audit(fair_file, filter="s.aces = 0"), "filter s.aces = 0", "passes")
    assert row["observed"] == sum("A" not in str(Deal.parse(deal).south) for deal in DEALS)
    assert row["expected"] == pytest.approx(600 * comb(48, 13) / comb(52, 13))
    assert row["exact"] and not row["unusual"]


def test_a_filter_catches_what_the_standard_tests_cannot():
    chosen = [deal for deal in deals(1500) if "2" not in deal.split()[2].split(".")[0]]
    result = audit(pl.DataFrame({"deal": chosen}), filter=["s.s.cards = 2"])
    assert "filter s.s.cards = 2" in result.tests.filter("unusual")["test"]


def test_a_filter_on_the_dealer_is_expected_board_by_board(tmp_path):
    text = pbn(DEALS[:40], dealer="N") + pbn(DEALS[40:100], dealer="E") + pbn(DEALS[100:130])
    result = audit(saved(tmp_path / "a.pbn", text), filter="dealer = n; s.s.cards = A")
    assert cell(result, "filter dealer = n; s.s.cards = A", "passes")["expected"] == pytest.approx(10)
    assert result.to_frame().filter(pl.col("test").str.starts_with("filter"))["observed"].sum() == 130


def test_estimated_odds_are_marked(cli, fair_file, monkeypatch):
    estimate = SimpleNamespace(exact=False, probability=0.3, low=0.29, high=0.31)
    monkeypatch.setattr(comparisons, "answer", lambda _: estimate)
    assert not cell(audit(fair_file, filter="s.aces = 0"), "filter s.aces = 0", "passes")["exact"]
    assert "an estimate, 29.00% to 31.00%" in cli("audit", fair_file, "--filter", "s.aces = 0").out


def test_what_cannot_be_audited(tmp_path, fair_file):
    with pytest.raises(InputError, match="no deals"):
        audit(tmp_path)
    with pytest.raises(InputError, match="contract"):
        audit(fair_file, filter="contract = 3NT")


@pytest.mark.parametrize("count", [1, 600])
def test_the_page_draws_every_test_and_keeps_names_as_text(cli, tmp_path, count):
    source = saved(tmp_path / "<script>.pbn", "".join(map(game, DEALS[:count])))
    outcome = cli("audit", source, "--filter", "s.hcp < 5 # <img>", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert outcome.status == 0
    assert page.count('<h2 id="test') == 12
    assert page.count("<figure>") >= 10
    assert audit(source).summary.partition(".")[0] in page
    assert "<script>" not in page
    assert "<img>" not in page


def page_of(cli, source, folder):
    cli("audit", source, "-o", folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def test_a_fair_page_opens_with_yes_and_states_its_terms(cli, fair_file, tmp_path):
    page = page_of(cli, fair_file, tmp_path)
    assert '<p class="verdict passed"><strong>Yes.</strong>' in page
    assert "below 0.00091" in page and "2 more for a void" in page and "Repeated deals" not in page


def test_boards_used_on_five_dates_are_not_fair(cli, tmp_path):
    source = saved(
        tmp_path / "a.pbn", "".join(pbn(DEALS[:120], date=f"2024.03.0{day}") * 2 for day in "12345")
    )
    result, page = audit(source), page_of(cli, source, tmp_path)
    assert (result.verdict, result.deals, result.repeated_deals) == ("repeated", 120, 120)
    assert "verdict failed" in page and "Here are 10 of the 120" in page
    example = page.partition(DEALS[1])[2].partition("</ul>")[0]
    assert [example.count(f"Board 2, 2024-03-0{day}") for day in "12345"] == [1] * 5
    assert DEALS[1] in cli("audit", source).out


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
@pytest.mark.parametrize(("bad", "verdict", "state"), [(3, "fair", "passed"), (90, "incomplete", "open")])
def test_records_that_cannot_be_read_are_counted(cli, tmp_path, bad, verdict, state):
    source = saved(tmp_path / "a.pbn", pbn([*DEALS, *["N:AKQ... - - -"] * bad]))
    result, page = audit(source), page_of(cli, source, tmp_path)
    assert (result.verdict, result.skipped) == (verdict, bad)
    assert f"verdict {state}" in page and f"{bad} of {600 + bad} records" in page


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
def test_a_file_that_cannot_be_read_leaves_the_answer_open(fair_file, tmp_path):
    saved(tmp_path / "broken.zip", b"PK\x03\x04 cut short")
    result = audit(fair_file, tmp_path)
    assert result.verdict == "incomplete" and "1 file could not be read" in result.summary


def test_a_failed_test_says_which_way_and_by_how_much(cli, tmp_path):
    chosen = [deal for deal in DEALS if Deal.parse(deal).north.hcp >= 9]
    mean = sum(Deal.parse(deal).north.hcp for deal in chosen) / len(chosen)
    source = saved(tmp_path / "a.pbn", pbn(chosen))
    misfits = dict(audit(source, filter="n.hcp < 9").tests.select("test", "misfit").rows())
    assert f"is high: {mean:.2f}, against 10.00 expected" in misfits["points, North"]
    assert misfits["filter n.hcp < 9"].startswith("Too few deals pass: 0, against")
    assert misfits["eight-card breaks"] is None
    assert misfits["points, North"] in page_of(cli, source, tmp_path)


def test_tables_saved_in_undated_files_are_not_called_reuse(cli, tmp_path):
    for name in ("1.pbn", "2.pbn"):
        saved(tmp_path / "club" / name, pbn(DEALS[:120]))
    page = page_of(cli, tmp_path / "club", tmp_path)
    assert "verdict open" in page and "For 120 of them no event or date is given" in page
    saved(tmp_path / "club" / "3.pbn", pbn(DEALS[:120], event="Pairs"))
    assert audit(tmp_path / "club").verdict == "fair"


@pytest.mark.parametrize(
    ("tags", "between", "repeated"),
    [
        ({}, 50, 1),
        ({"event": "Pairs"}, 50, 1),
        ({}, 1, 0),
        ({"date": "2024.03.04"}, 50, 0),
        ({"room": "Open"}, 50, 0),
        ({"north": "Ann"}, 50, 0),
        ({"contract": "3NT"}, 50, 0),
    ],
)
def test_a_bare_board_that_comes_again_far_apart_is_a_repeat(tmp_path, tags, between, repeated):
    source = saved(tmp_path / "a.pbn", pbn(DEALS[: between + 1], **tags) + pbn(DEALS[:1], **tags))
    dealprints.import_deals(source, into=tmp_path / "archive")
    assert audit(source).repeated_deals == audit(tmp_path / "archive").repeated_deals == repeated


def test_a_placeholder_among_fair_deals_is_doubted_and_named(cli, tmp_path):
    suits = "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
    source = saved(tmp_path / "a.pbn", pbn([*DEALS[:139], suits]))
    assert "a.pbn:419: each hand is a whole suit" in cli("import", source, "--into", tmp_path / "archive").err
    for each in (tmp_path / "archive", pl.DataFrame({"deal": [*DEALS[:139], suits]})):
        assert dealprints.find("", each)["doubts"].is_not_null().arg_true().to_list() == [139]
        result = audit(each)
        assert (result.verdict, result.deals) == ("unusual", 139)
        assert "consistent with fair" not in result.summary and "whole suit" in result.summary
    assert "verdict failed" in page_of(cli, source, tmp_path)


def test_one_deal_can_fail_a_filter():
    deal = "N:AKQJ.AKQ.AKQ.AK2 T987.JT9.JT9.QJT 654.8765.876.987 32.432.5432.6543"
    result = audit(pl.DataFrame({"deal": [deal]}), filter="n.hcp >= 30")
    assert result.summary.startswith("This deal is not what fair dealing gives.")
