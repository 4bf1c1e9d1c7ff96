from collections import defaultdict
from itertools import permutations

import pytest
from rich.cells import cell_len

import dealprints
from dealprints import Deal, InputError, duplicates
from tests.archives.making import deals, game, pbn, saved, turned

DEALS = deals(300)
MONDAY = {"event": "Pairs", "date": "2024.03.04"}


def groups(*sources, match="rotated"):
    return (
        duplicates(*sources, match=match)
        .group_by("group", maintain_order=True)
        .agg("board")["board"]
        .to_list()
    )


def test_each_kind_of_match(tmp_path):
    swapped_twos_and_threes = DEALS[0].translate(str.maketrans("23", "32"))
    again = [DEALS[1], DEALS[0], turned(DEALS[0], 1, (1, 0, 3, 2)), swapped_twos_and_threes, DEALS[0]]
    path = saved(tmp_path / "a.pbn", pbn(again))
    assert groups(path, match="exact") == [[2, 5]]
    assert groups(path) == [[2, 3, 5]]
    assert groups(path, match="GENERIC") == [[2, 3, 4, 5]]
    with pytest.raises(InputError, match="exact, rotated, generic"):
        duplicates(path, match="near")


def test_all_96_turns_match_and_a_mirror_image_does_not(tmp_path):
    turns = [turned(DEALS[0], steps, suits) for steps in range(4) for suits in permutations(range(4))]
    north, east, south, west = DEALS[0][2:].split()
    assert groups(saved(tmp_path / "a.pbn", pbn([*turns, f"N:{north} {west} {south} {east}"]))) == [
        list(range(1, 97))
    ]


# The tags of each, whether they are in one file, and whether the deal is then repeated.
TWO_RECORDS = [
    ({"board": 1, **MONDAY}, {"board": 1, **MONDAY}, False, False),
    ({"board": 1, **MONDAY}, {"board": 1, **MONDAY, "date": "2024.03.11"}, True, True),
    ({"board": 1, **MONDAY}, {"board": 1, **MONDAY, "event": "Teams"}, True, True),
    ({"board": 1, **MONDAY}, {"board": 2, **MONDAY}, True, True),
    ({"board": 1, "event": "Final"}, {"board": 1, "event": "Final"}, False, False),
    ({"board": 1, **MONDAY}, {"board": 1, **MONDAY, "event": "PAIRS"}, False, False),
    ({"board": 1, **MONDAY}, {"board": 1, **MONDAY, "event": ""}, False, False),
    ({"board": 1, **MONDAY}, {"board": 1}, False, False),
    ({"board": 1, **MONDAY}, {"board": 1, "date": "2024.03.11"}, False, True),
    ({"board": 1, **MONDAY}, MONDAY, True, True),
    ({"board": 1}, {"board": 1}, True, False),
    ({"board": 1}, {"board": 1}, False, True),
    ({}, {}, True, True),
]


def test_one_board_at_several_tables_is_not_a_duplicate(tmp_path):
    for case, (first, second, same_file, _) in enumerate(TWO_RECORDS):
        tables = [game(DEALS[case], north="north1", **first), game(DEALS[case], north="north2", **second)]
        for number, text in enumerate(["".join(tables)] if same_file else tables):
            saved(tmp_path / "club" / f"{case}-{number}.pbn", text)
    dealprints.import_deals(tmp_path / "club", into=tmp_path / "archive")
    wanted = [case for case, (*_, repeated) in enumerate(TWO_RECORDS) for _ in range(2 * repeated)]
    for source in ("club", "archive"):
        assert sorted(map(DEALS.index, duplicates(tmp_path / source)["deal"])) == wanted


def test_a_group_lists_every_table(cli, tmp_path):
    saved(tmp_path / "1.pbn", pbn(DEALS[:24], **MONDAY) * 2)
    saved(tmp_path / "2.pbn", pbn([DEALS[30], DEALS[9], DEALS[2]], event="Pairs", date="2024.03.11"))
    outcome = cli("duplicates", tmp_path, "--format", "json")
    found = [(row["group"], row["board"], row["date"][-2:]) for row in outcome.rows]
    assert found == [(1, 3, "04"), (1, 3, "04"), (1, 3, "11"), (2, 10, "04"), (2, 10, "04"), (2, 2, "11")]
    assert outcome.err == "51 records read, 0 skipped; 2 groups found\n"
    assert cli("duplicates", tmp_path).out.split()[:3] == ["group", "file", "line"]


def test_generic_groups_agree_with_a_plain_dictionary(tmp_path):
    boards = defaultdict(list)
    for board, deal in enumerate(DEALS, 1):
        boards[Deal.parse(deal).dealprint.generic].append(board)
    wanted = [group for group in boards.values() if len(group) > 1]
    assert groups(saved(tmp_path / "a.pbn", pbn(DEALS)), match="generic") == wanted != []


def test_no_duplicates(cli, tmp_path):
    assert duplicates(tmp_path).columns[:2] == ["group", "file"]
    path = saved(tmp_path / "a.pbn", pbn(DEALS))
    assert cli("duplicates", path).out == "No deal is repeated.\n"
    assert cli("duplicates", path, "--format", "csv").out.startswith("group,file,")


def test_the_table_lines_up_wide_characters_and_shows_control_codes(cli, tmp_path):
    events = ["Café", "橋牌大会", "\x1b[2J", "Open pairs"]
    path = saved(tmp_path / "a.pbn", "".join(game(DEALS[0], board=12, event=event) for event in events))
    lines = cli("duplicates", path).out.splitlines()
    assert "\\x1b[2J" in lines[4]
    assert {cell_len(line) for line in lines[1:]} == {len(lines[1])}
