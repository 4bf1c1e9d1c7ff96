"""What players care about survives PBN and LIN, and what does not is said."""

import random

import polars as pl
import pytest
from endplay.parsers import lin, pbn

from dealprints.formats.provenance import Provenance
from tests.formats.making import DEAL, MD, READ_BACK, frame_of, random_boards, random_records, read, written

ALL = "s.hcp >= 0"
CALLS = "mb|1N!|an|12-14, balanced|mb|p|mb|3N!|mb|p|mb|p|mb|p|mc|9|"
MATCH = (
    "vg|Cup,Final,I,1,1,Reds,0,Blues,0|\nrs|3NN=,3NN=|\npn|a,b,c,d,e,f,g,h|pg||\n"
    f"qx|o1|st||md|3{MD}|sv|o|{CALLS}nt|Well bid|pg||\nqx|c1|st||md|3{MD}|sv|o|{CALLS}pg||\n"
)
TEXTS = ["15-17", "a, b", 'say "when"', "x|y", "é♠", "50% ; odd", "<b>", "a\\b"]


@pytest.mark.parametrize("kind", ["pbn", "lin"])
def test_random_records_of_matches_and_of_pairs_read_back_the_same(kind):
    rng, records, match = random.Random(2), random_records(200), {}
    for record in records:
        if rng.random() < 0.3:
            teams = ("home_team", "visit_team") if rng.random() < 0.6 else ()
            match = {name: rng.choice([None, *TEXTS]) for name in ("event", "round", *teams)}
            match["scoring"] = rng.choice([None, "IMP", "Butler"])
        alerts = [rng.choice([None, None, "", *TEXTS]) for _ in record["auction"]]
        record |= match | {
            "board": rng.choice([None, 1, *[record["board"]] * 8]),
            "room": rng.choice([None, "Open", "Closed", "Table 3"]),
            "alerts": alerts if alerts.count(None) < len(alerts) else None,
            "notes": rng.choice([None, "one\n\n two", *TEXTS]),
        }
    frame = frame_of(records)
    batch = read(written(kind, frame[:77], frame[77:]))
    assert (batch.skipped, batch.warnings) == ([], [])
    assert batch.records.select(READ_BACK).to_dicts() == frame.select(READ_BACK).to_dicts()


def test_a_match_goes_to_pbn_and_back_and_endplay_sees_its_alerts():
    as_pbn = written("pbn", read(MATCH).records).decode()
    for line in ('[HomeTeam "Reds"]', '[VisitTeam "Blues"]', '[Round "Final"]', "1NT =1= Pass 3NT =2= Pass"):
        assert as_pbn.count(f"\n{line}\n") == 2
    assert "{Well bid}" in as_pbn and "EXPORT" not in as_pbn
    as_lin = written("lin", read(as_pbn).records).decode()
    assert as_lin.startswith("vg|Cup,Final,I,1,1,Reds,0,Blues,0|\nrs|3NN=,3NN=|\nqx|o1|")
    assert "\nqx|c1|" in as_lin and "dp|" not in as_lin
    for boards in (pbn.loads(as_pbn), lin.loads(as_lin)):
        assert [call.alertable for call in boards[1].auction[:3]] == [True, False, True]
        assert boards[1].auction[0].announcement == "12-14, balanced"


def test_no_line_of_pbn_reaches_255_characters():
    long = 'word "\x07 ' * 100
    record = {"deal": DEAL, "event": long, "notes": long + "x" * 600, "auction": ["1C"], "alerts": [long]}
    provenance = Provenance(seed=1, filter="s.hcp > 3; " * 90)
    text = written("pbn", random_boards(1), frame_of([record]), provenance=provenance, title=long).decode()
    assert 250 < max(map(len, text.splitlines())) < 255
    assert read(text).records["notes"][1].count("word") == 100


def test_a_note_cannot_end_its_comment_or_pose_as_a_game():
    batch = read(written("pbn", frame_of([{"deal": DEAL, "notes": f'a }}\n\n[Deal "{DEAL}"]\n% {{'}] * 2)))
    assert (len(batch.records), batch.skipped, batch.warnings) == (2, [], [])


def test_what_is_lost_or_made_up_is_said(cli, tmp_path):
    tags = f'[Event "{"e" * 300}"]\n[Date "2024.03.04"]\n[Annotator "a"]\n[Mode "?"]\n[Deal "{DEAL}"]\n'
    (tmp_path / "a.pbn").write_text(tags)
    as_pbn, as_lin = (cli("find", ALL, tmp_path / "a.pbn", "--format", kind) for kind in ("pbn", "lin"))
    assert '[Board "1"]' in as_pbn.out and "254 characters" in as_pbn.err
    assert as_lin.out.startswith("qx|o1|") and "read them back: date, event\n" in as_lin.err
    for outcome in (as_pbn, as_lin):
        assert "left out: Annotator\n" in outcome.err and "no board number (1)" in outcome.err
    (tmp_path / "a.lin").write_text(MATCH)
    assert (
        cli("find", ALL, tmp_path / "a.lin", "--format", "pbn").err == "2 records read, 0 skipped; 2 found\n"
    )


@pytest.mark.parametrize("kind", ["pbn", "lin"])
def test_a_title_and_a_topic_are_carried(kind):
    boards, title = random_boards(2), "Week {3}"
    assert written(kind, boards, title=title).decode().count(title) >= 2
    text = written(
        kind, frame_of([{"deal": DEAL}]).with_columns(topic=pl.lit("stayman")), title=title
    ).decode()
    assert title in text and "stayman" in text
    assert len({"pbn": pbn, "lin": lin}[kind].loads(text)) == 1


@pytest.mark.parametrize("kind", ["pbn", "lin"])
def test_hidden_hands_are_not_given_away(kind):
    record = {"deal": DEAL, "contract": "1S", "lead": "HA", "play": ["HA"], "notes": "East has the ace"}
    provenance = Provenance(seed=987654321, filter="e.aces = 1")
    text = written(kind, frame_of([record]), show="s", provenance=provenance).decode()
    assert not any(secret in text for secret in ("HA", "ace", "987654321"))


def test_a_play_with_no_contract_is_not_cut_short_in_silence(cli, tmp_path):
    (tmp_path / "a.lin").write_text(f"md|3{MD}|pc|H3|pc|H8|pc|H2|pc|HJ|pc|SA|pc|S9|pc|S6|pc|S3|")
    outcome = cli("find", "", tmp_path / "a.lin", "--format", "pbn")
    assert "H3 H8 H2 HJ\nS9 S6 S3 SA\n" in outcome.out and "past its first trick" in outcome.err
    play, doubts = read(outcome.out).records.select("play", "doubts").row(0)
    assert play == ["H3", "H8", "H2", "HJ"] and "only the first trick" in doubts


def test_a_table_has_the_same_columns_whatever_else_is_written(cli, tmp_path):
    (source := tmp_path / "match").write_text(MATCH)
    cli("find", "", source, "-o", tmp_path / "a.pbn", "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == cli("find", "", source, "--format", "csv").out
