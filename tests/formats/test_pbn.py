import random

import pytest

from dealprints.formats.readers import pbn
from dealprints.formats.readers.pages import Page
from tests.formats.making import (
    DEAL,
    EAST,
    NORTH,
    READ_BACK,
    SOUTH,
    WEST,
    frame_of,
    random_records,
    read,
    rows,
    skips,
    written,
)

TAG = f'[Deal "{DEAL}"]\n'
BAD_TAG = TAG.replace("AKQ2", "AKQ3")


@pytest.mark.parametrize(
    "deal",
    [
        f"W:{WEST} {NORTH} {EAST} {SOUTH}",
        f"e:{EAST} - {WEST} {NORTH}".lower(),
        f"S:{SOUTH} {WEST} {NORTH}",
        f"N:... {EAST} {SOUTH} {WEST}",
        f"N:- {EAST} {SOUTH} {WEST}",
        f"N: 2QKA.45J.910.3678  {EAST} {SOUTH} {WEST} ",
        f"N:SAKQ2.HJ54.DT9.C8763 {EAST} {SOUTH} {WEST}",
    ],
)
def test_spellings_of_one_deal(deal):
    assert rows(f'[Deal "{deal}"]', "deal") == [(DEAL,)]


@pytest.mark.parametrize(
    ("deal", "kind"),
    [
        (f"N:{NORTH}x - - -", "bad-rank"),
        (DEAL[2:], "bad-rank"),
        (f"N:{NORTH} - {SOUTH} -", "missing-hands"),
        (f"N:{NORTH} ... {SOUTH} ...", "missing-hands"),
        ("?", "missing-hands"),
        (DEAL[:-1], "wrong-hand-size"),
        (DEAL + "3", "wrong-hand-size"),
        (f"{DEAL} {WEST}", "wrong-hand-size"),
        (DEAL.replace("AKQ2", "AKQ3"), "duplicate-card"),
        (f"N:AKJJ.J54.T9.8763 {EAST} {SOUTH} ...", "duplicate-card"),
    ],
)
def test_a_bad_deal_is_skipped_with_its_cause(deal, kind):
    batch = read(f'[Board "1"]\n[Deal "{deal}"]\n\n{TAG}')
    assert [(problem.line, problem.kind) for problem in batch.skipped] == [(2, kind)]
    assert str(batch.skipped[0]).startswith("file:2: ")
    assert batch.records["line"].to_list() == [4]


@pytest.mark.parametrize(
    ("tags", "column", "value"),
    [
        ('[ vulnerable  "Love" ]', "vulnerable", "None"),
        ('[Vulnerable "-"]', "vulnerable", "None"),
        ('[Vulnerable "both"]', "vulnerable", "All"),
        ('[Vulnerable "?"]', "vulnerable", None),
        ('[Board "5"]', "dealer", None),
        ('[Date "2021.07.??"]', "date", "2021-07"),
        ('[Date "2021.??.04"]', "date", "2021"),
        ('[Date "19??.??.??"]', "date", None),
        ('[Date "2021-7-4"]', "date", "2021-07-04"),
        ('[Date "04.07.2021"]', "date", "2021-07-04"),
        *((f'[Date "{date}"]', "date", "2023-08-02") for date in ("2-Aug-2023", "2 August 2023 19:30")),
        ('[Date "Wednesday, Aug. 2nd, 2023"]', "date", "2023-08-02"),
        ('[Date "Sept 2023"]', "date", "2023-09"),
        ('[Contract "PAS"]', "contract", "Pass"),
        *(
            (f'[Contract "2H"][Result "{margin}"]', "tricks", n)
            for margin, n in (("+1", 9), ("=", 8), ("-2", 6))
        ),
        ('[Contract "4sr"]', "contract", "4SXX"),
        ('[Contract "3N"]', "contract", "3NT"),
        ('[North "-"]', "north", None),
        (r'[Event "a \"b\"; {c \\"]', "event", 'a "b"; {c \\'),
        ('[Event "the "big" one"]', "event", 'the "big" one'),
        (r'[Event "P:\dir\new"]', "event", r"P:\dir\new"),
        ("[Event “Pairs”]", "event", "Pairs"),
        ('[Declarer "^e"][Result "^NS 4"]', "tricks", 9),
        ('[Declarer "S"][Result "NS 4"]', "tricks", 4),
        ('[Contract "Pass"][Declarer "N"][Result "0"]', "tricks", None),
        ('[Auction "E"]\n1H! =1= Pass $2 2h? X\nXX AP', "contract", "2HXX"),
        ('[Auction "E"]\n1H Pass 4H AP', "declarer", "E"),
        ('[Auction "E"]\n1H 2H Pass 4H AP', "declarer", "S"),
        ('[Contract "?"][Auction "E"]\n1H X 2C AP', "contract", "2C"),
        ('[Auction "E"]\n1H Pass Pass *', "contract", None),
        ('[Auction "E"]\nPass Pass Pass', "contract", None),
        ('[Auction "E"]\nAP', "contract", "Pass"),
        ('[Dealer "E"][Auction "W"]\n- - 1S Pass Pass Pass Pass', "auction", ["1S", "Pass", "Pass", "Pass"]),
        (
            '[Contract "1S"][Play "E"]\nHA H8 H2 H4\nD2 DA D3 D9\n- S6 S3 -\n*',
            "play",
            ["HA", "H8", "H2", "H4", "D2", "DA", "D3", "D9", "S6", "S3"],
        ),
        (
            '[Contract "1S"][Play "E"]\nD2 DA D3 D9\nS6 S3 SA S9',
            "play",
            ["D2", "DA", "D3", "D9", "S6", "S3", "SA", "S9"],
        ),
        ('[Play "E"]\nha! h10 =1=', "lead", "HA"),
    ],
)
def test_fields(tags, column, value):
    assert rows(f"{TAG}{tags}\n", column) == [(value,)]


@pytest.mark.parametrize(
    ("tags", "column"),
    [
        ('[Result "14"]', "tricks"),
        ('[Result "NS 7"]', "tricks"),
        ('[Contract "7S"][Result "+1"]', "tricks"),
        ('[Contract "8S"][Auction "N"]\n1S AP', "contract"),
        ('[Board "x"]', "board"),
        ('[Dealer "Q"]', "dealer"),
        ('[Date "2021.02.30"]', "date"),
        ('[Date "01/02/2021"]', "date"),
        ('[Auction "N"]\n1S 8S', "auction"),
        ('[Auction "N"]\n1S AP 2S AP', "auction"),
        ('[Dealer "S"][Auction "N"]\n1S AP', "auction"),
        ('[Contract "1S"][Play "E"]\nHA HK H2 H4', "play"),
        ('[Contract "1S"][Play "E"]\nHA H8 H2 H4\nHA H9 H6 H5', "play"),
        ('[Play "E"]\nHA HZ', "play"),
    ],
)
def test_a_bad_lesser_field_is_left_empty_with_a_warning(tags, column):
    batch = read(f"{TAG}{tags}\n")
    assert batch.records[column].to_list() == [None]
    assert [f"`{column}`" in warning.cause for warning in batch.warnings] == [True]


def test_games_end_at_a_blank_line_or_a_repeated_tag():
    notes = '[Note "1:a"]\n[Note "2:b"]\n'
    text = f'[Board "1"]\n{TAG}{notes}[Result "7"]\n[Board "2"] {TAG} \t\n{TAG}'
    assert rows(text, "line", "board", "tricks") == [(2, 1, 7), (6, 2, None), (8, None, None)]


def test_a_repeated_tag_that_is_not_read_starts_a_game_only_where_there_are_several():
    text = f'[Table "1"]\n{TAG}[Table "2"]\n[Room "Closed"]\n{TAG}'
    assert rows(text, "room") == [(None,), ("Closed",)]
    assert rows(f'{TAG}[Score "1"]\n[Score "1"]\n[Contract "1S"]\n', "contract") == [("1S",)]


def test_the_header_of_a_joined_file_ends_a_game():
    assert rows(f'{TAG}% PBN 2.1\n[Event "second"]\n{TAG}', "event") == [(None,), ("second",)]


def test_a_game_keeps_none_of_an_unclosed_comment_after_it():
    assert read(f"{TAG}{{ open\n\n{TAG}").records["raw"].to_list() == [TAG.strip()]


def test_copied_and_standing_values():
    text = f'[Event "cover"]\n\n[Event "#"]\n[Vulnerable "##NS"]\n{TAG}\n[Site "#"]\n[Deal "#"]\n'
    assert rows(text, "event", "site", "vulnerable", "deal") == [
        ("cover", None, "NS", DEAL),
        (None, None, "NS", DEAL),
    ]


def test_another_table_copies_the_board_but_not_the_players():
    text = f'[Board "4"]\n[North "north1"]\n{TAG}[Contract "1S"]\n\n[Contract "2S"]\n'
    assert rows(text, "line", "board", "north", "deal") == [(3, 4, "north1", DEAL), (6, 4, None, DEAL)]


def test_a_bad_deal_is_inherited():
    text = f'{TAG}\n{BAD_TAG}\n[Deal "#"] [Contract "1S"]\n\n[Contract "2S"]\n\n[Board "3"]\n\n[Deal "#"]\n'
    assert skips(text) == [
        *((line, "duplicate-card") for line in (3, 5, 7)),
        (9, "missing-hands"),
        (11, "missing-hands"),
    ]


def test_comments_hide_tags_and_blank_lines():
    text = f'% [Board "9"] {{\n[Site "x"] ; {{\n{{ a ; b\n\n[Board "8"] }}\n[Board "1"]\n{TAG}'
    assert rows(text, "site", "board") == [("x", 1)]


def test_an_unclosed_comment_loses_no_deal_in_silence():
    text = f'{TAG}{{ open\n\n{TAG}{{ later }}\n\n[Deal "#"]\n\n{TAG}{{ open\n\n{TAG}'
    assert read(text).records["line"].to_list() == [1, 9]
    assert skips(text) == [(line, "unclosed-comment") for line in (4, 7, 12)]


def by_pages(texts):
    reader, rest, line = pbn.FORMAT.reader(), "", 1
    for text in texts:
        page = Page(rest + text, line, final=text is texts[-1])
        rest = yield from reader(page)
        line = page.line_at(len(page.text)) - rest.count("\n")


def test_an_unclosed_comment_swallows_the_same_wherever_a_block_ends():
    lines = f"{TAG}{{ a remark left open\n\n{TAG}\n{TAG}{{ later }}\n\n{TAG}".splitlines(keepends=True)
    for cut in range(1, len(lines)):
        drafts = list(by_pages(["".join(lines[:cut]), "".join(lines[cut:])]))
        assert [draft.line for draft in drafts if isinstance(draft.deal, str)] == [1, 9]


def test_a_file_cut_short_in_a_deal_reports_it():
    assert skips(f'{TAG}\n[Contract "1S"]\n{TAG[:40]}') == [(4, "missing-hands")]


def test_raw_keeps_notes_and_comments():
    game = f'{TAG}{{ a remark }}\n[Note "1:alert"]'
    assert rows(f"% PBN 2.1\n{game}\n\n{game}\n\n", "raw") == [(game,), (game,)]


def test_we_read_what_endplay_writes():
    endplay_pbn = pytest.importorskip("endplay.parsers.pbn")
    frame = frame_of(record for record in random_records(40, whole_play=True) if "play" in record)
    theirs = endplay_pbn.dumps(endplay_pbn.loads(written("pbn", frame).decode()))
    columns = ["board", "deal", "dealer", "vulnerable", "auction", "contract", "declarer", "tricks", "play"]
    assert rows(theirs, *columns) == frame.select(columns).rows()


def test_the_short_cut_gives_what_the_long_way_does(monkeypatch):
    rng = random.Random(5)
    lines = written("pbn", frame_of(random_records(400))).decode().splitlines()
    extras = [
        "",
        " ",
        "{ x }",
        '[Room "Open"]',
        '[Score "1"]',
        '[Note "1:a"]',
        '[Event "#"]',
        '[Deal "#"]',
        "1 2",
        '[play "N"]',
        '[Stage "2"]',
        '[Room "Closed"]\n[Room "IMP"]',
        '[Room "?"]\n[Room "IMP"]',
        '[Site "a\\\\"]',
        '%HRTitleEvent "title"',
        "% PBN",
        "1S =1=",
    ]
    for _ in range(700):
        place = rng.randrange(len(lines))
        lines[place : place + rng.randrange(2)] = [rng.choice([*extras, rng.choice(lines)])] * rng.randrange(
            2
        )
    lines.insert(len(lines) - 1000, '[Scoring "##standing"]')
    text = "\n".join(lines)
    taken, add_tidy = [], pbn._Games._add_tidy
    monkeypatch.setattr(pbn._Games, "_add_tidy", lambda games, run: taken.extend(run) or add_tidy(games, run))
    monkeypatch.setattr(pbn, "_WORTH_A_PATTERN", 0)
    quick = read(text)
    assert len(taken) > 100
    monkeypatch.setattr(pbn, "_layout", lambda written: None)
    plain = read(text)
    assert quick.records.to_dicts() == plain.records.to_dicts()
    assert (quick.skipped, quick.warnings) == (plain.skipped, plain.warnings)


NAMES = '[West "w{0}"]\n[North "n{0}"]\n'
TABLE = '[Contract "1NT"]\n[Result "{0}"]\n[Auction "N"]\n1NT AP\n'


@pytest.mark.parametrize("between", ["\n", ""])
@pytest.mark.parametrize(
    "twice",
    [
        '[Room "Open"]\n[Room "IMP"]\n',
        '[Auction "N"]\n',
        '[Date ""]\n[Date "2020"]\n',
        '[Result "7"]\n',
        '[North "?"]\n',
    ],
)
@pytest.mark.parametrize("place", range(1, 5))
def test_a_tag_written_twice_splits_no_game(twice, place, between):
    def game(board):
        parts = [f'[Event "e"]\n[Board "{board}"]\n', NAMES.format(board), TAG, TABLE.format(7)]
        return "".join([*parts[:place], twice, *parts[place:]])

    text = between.join(map(game, (1, 2, 3)))
    assert rows(text, "board", "north", "tricks", "declarer") == [(n, f"n{n}", 7, "N") for n in (1, 2, 3)]


def test_of_two_values_the_first_stands_with_a_warning():
    batch = read(f'{TAG}[Result "7"]\n[Result "8"]\n')
    assert (batch.records["tricks"].item(), [(w.line, w.kind) for w in batch.warnings]) == (
        7,
        [(3, "repeated-tag")],
    )


@pytest.mark.parametrize("between", ["\n", ""])
def test_second_tables_with_and_without_blank_lines(between):
    games = [
        f'[Board "{n // 2}"]\n{TAG}' * (n % 2 == 0) + NAMES.format(n) + TABLE.format(n) for n in range(2, 8)
    ]
    assert rows(between.join(games), "board", "north", "tricks") == [
        (n // 2, f"n{n}", n) for n in range(2, 8)
    ]


def test_a_stray_blank_line_anywhere_in_a_game_changes_nothing():
    play = '[Play "E"]\nHA H8 H2 H4\nHK H9 H6 H5\n'

    def game(board):
        return f'[Board "{board}"]\n{NAMES.format(board)}{TAG}{TABLE.format(7)}{play}'

    expected = rows(f"{game(1)}\n{game(2)}\n{game(3)}", *READ_BACK)
    lines = game(2).splitlines(keepends=True)
    for cut in range(1, len(lines)):
        parts = [game(1), "".join(lines[:cut]), "".join(lines[cut:]), game(3)]
        assert rows("\n".join(parts), *READ_BACK) == expected, lines[cut]


@pytest.mark.parametrize("between", ["\n", ""])
def test_a_cover_page_is_no_part_of_a_game(between):
    game = f'[Event "own"]\n[Board "1"]\n{TAG}[Contract "1S"]\n'
    text = between.join(['[Event "cover"]\n', game]) + f'\n[Contract "2S"]\n\n[Event "next"]\n\n{game}'
    assert rows(text, "event") == [("own",)] * 3
    assert rows(f'[Event "cover"]\n[Annotator "x"]\n\n[Board "1"]\n{TAG}', "event") == [(None,)]


def test_a_stray_block_that_adds_no_field_leaves_the_records_text_alone():
    assert rows(f'{TAG}\n[OptimumScore "NS 90"]\n', "raw") == [(TAG.strip(),)]


def test_a_header_that_names_another_format_does_not_mislead():
    assert rows(f"% RBN was the source\n%{{RBX}} too\n{TAG}", "deal") == [(DEAL,)]


def test_tags_that_an_open_comment_swallows_get_a_warning_and_games_count_once():
    batch = read(f'{TAG}{{ open\n[Result "9"]\n{{ par }}\n')
    assert (len(batch.records), [(w.line, w.kind) for w in batch.warnings]) == (1, [(2, "unclosed-comment")])
    assert skips(f'{TAG}{{ open\n\n{TAG}{{ par }}\n[Contract "1S"]\n\n{TAG}') == [(4, "unclosed-comment")]


@pytest.mark.parametrize(
    ("tags", "kind"),
    [
        ('[Contract "2S"][Auction "N"]\n1S AP', "contract"),
        ('[Declarer "S"][Auction "N"]\n1S AP', "declarer"),
        ('[Contract "1S"][Declarer "W"][Play "E"]\nHA', "lead"),
        ('[Contract "1S"][Declarer "W"][Lead "HA"]', "lead"),
        ('[Contract "1S"][Declarer "N"][Result "13"][Play "E"]\nHA H8 H2 H4', "tricks"),
    ],
)
def test_fields_that_contradict_each_other_get_a_warning(tags, kind):
    assert [warning.kind for warning in read(f"{TAG}{tags}\n").warnings] == [f"contradictory-{kind}"]


def test_each_row_of_a_score_table_is_a_table():
    heading = r'[ScoreTable "+Table\2R;Contract\4L;Declarer\1R;Result\2R;Lead\2L;Names_NS\9L"]'
    text = f'{TAG}{heading}\n 1 3NT  N  9 AH "Al - Bo"\n 2 Pass         "Cy - Di"\n'
    assert rows(text, "contract", "declarer", "tricks", "lead", "south") == [
        ("3NT", "N", 9, "HA", "Bo"),
        ("Pass", None, None, None, "Di"),
    ]
    assert rows(f'[Contract "1S"]{text}', "contract") == [("1S",)]


def test_title_lines_stand_for_empty_tags_until_the_next_file():
    titles = '% PBN 2.1\n%HRTitleDate 2024.02.09\n%HRTitleEvent "Pairs"\n%HRTitleSite ""\n'
    text = f'{titles}[Event ""]\n{TAG}\n[Event "own"]\n{TAG}\n% PBN 2.1\n%HRTitleDate 0\n{TAG}'
    assert rows(text, "event", "date", "site") == [
        ("Pairs", "2024-02-09", None),
        ("own", "2024-02-09", None),
        (None, None, None),
    ]


def test_alerts_notes_teams_and_round_are_kept():
    text = (
        f'[HomeTeam "Reds"][VisitTeam "Blues"][Stage "Final"]{TAG}{{ Well bid }}\n[Auction "N"]\n'
        '1C! 1H!? 2D=1 Pass 2H =2= AP\n[Note "1:transfer"]\n[Note "2:Alert"]\n[Note "3:slow"]\n'
    )
    assert rows(text, "home_team", "visit_team", "round", "alerts", "notes") == [
        ("Reds", "Blues", "Final", ["", None, "transfer", None, "", None, None, None], "Well bid\nslow")
    ]


def test_a_stray_blank_line_changes_nothing_in_a_file_that_has_no_others():
    game = f'[Board "{{0}}"]\n[North "N{{0}}"]\n{TAG}[Result "{{0}}"]\n[Auction "N"]\n1NT Pass\nPass Pass\n'
    lines = "".join(map(game.format, (7, 8, 9))).splitlines(keepends=True)
    for at in range(len(lines)):
        text = "".join([*lines[:at], "\n", *lines[at:]])
        found = rows(text, "board", "north", "contract", "tricks")
        assert found == [(number, f"N{number}", "1NT", number) for number in (7, 8, 9)], at


@pytest.mark.parametrize("count", [2, 60])
def test_event_site_and_date_alone_belong_to_the_next_board(count):
    board = f'[Board "1"]\n[Deal "{DEAL}"]\n\n'
    text = board * count + "".join(
        f'[Event "e{n}"]\n[Site "s{n}"]\n[Date "{2000 + n}"]\n\n{board}' for n in range(count)
    )
    headed = [(f"e{n}", f"s{n}", str(2000 + n)) for n in range(count)]
    assert rows(text + board, "event", "site", "date") == [*[(None,) * 3] * count, *headed, (None,) * 3]


def test_a_record_keeps_what_was_doubted():
    text = f'[Deal "{DEAL}"]\n[Declarer "W"]\n[Result "14"]\n[Auction "S"]\n1NT AP\n\n[Deal "{DEAL}"]\n'
    doubted, sound = read(text).records["doubts"]
    assert "by the auction it is S" in doubted and "`tricks` is left empty" in doubted and sound is None
