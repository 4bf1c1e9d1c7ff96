"""Files for dealing machines."""

import pytest

import dealprints
from dealprints.plumbing.errors import InputError
from tests.formats.making import frame_of, read, written

MACHINES = ["dup", "bri", "dge", "dlm"]

# One deal, and its bytes in each layout as BigDeal writes them.
DEAL = "N:QJT.QJ852.J73.53 8.A4.A9542.KJT84 K9653.KT63.8.Q96 A742.97.KQT6.A72"
DIGITS = b"030405161720232630343849510714242732363739414344465002060910121518222533424548"
HANDS = b"".join(
    b"\x06%s\x03%s\x04%s\x05%s" % tuple(hand.encode().split(b".")) for hand in DEAL.removeprefix("N:").split()
)


def test_the_bytes_of_each_layout():
    twice = frame_of([{"deal": DEAL}] * 2)
    assert written("bri", twice) == (DIGITS + b" " * 32 + bytes(18)) * 2
    assert written("dge", twice) == (HANDS + bytes(60)) * 2
    assert written("dup", twice[:1], twice[1:]) == (DIGITS + HANDS + b"YN1  0 02 ") * 2
    lines = written("dlm", twice, title="Café\n[x]").split(b"\r\n")
    assert lines[:2] == [b"[Document]", b"Headline=Caf\xe9\\n[x]"] and len(lines) == 10 + 2 * 99 + 1
    assert {b"From board=1", b"To board=2", b"Checksum=2"} < set(lines[:10])
    assert lines[10:12] == [b"Duplicates 01=0", b"Board 01=oachkonicmobihmninehgfjobd014"]
    assert lines[-2] == b"Board 99=aaaaaabffffffkkkkkklpppppp109"


@pytest.mark.parametrize(
    ("deal_format", "first"), [*((each, 1) for each in MACHINES), ("dup", 95), ("dlm", 60)]
)
def test_boards_read_back_the_same(tmp_path, deal_format, first):
    deals, path = (
        dealprints.deal("nesw.length = 0", 40, seed=1, first_board=first),
        tmp_path / f"a.{deal_format}",
    )
    deals.write(path)
    columns = ["board", "dealer", "vulnerable", "deal"]
    assert dealprints.find("", path).select(columns).equals(deals.to_frame().select(columns))
    assert written(deal_format, deals.to_frame()) == path.read_bytes()


@pytest.mark.parametrize("deal_format", MACHINES)
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--dealer", "n"], "board 2 (dealer N, vulnerable NS) into board 2 (dealer E, vulnerable NS)"),
        (["--vul", "none"], "board 2 (dealer E, vulnerable None) into board 2 (dealer E, vulnerable NS)"),
        (["dealer = n"], "board 5 (dealer N, vulnerable NS) into board 2"),
        (["--show", "ns"], "all four hands"),
    ],
)
def test_boards_that_would_change_are_refused(cli, tmp_path, deal_format, arguments, cause):
    path = tmp_path / f"set.{deal_format}"
    path.write_text("old")
    outcome = cli("deal", *arguments, "-o", path)
    assert outcome.status == 2 and cause in outcome.err and path.read_text() == "old"


def test_a_file_with_no_board_numbers_starts_only_where_the_cycle_does(cli, tmp_path):
    later = cli("deal", "--first-board", 17, "--title", "x", "--rotate", "-o", tmp_path / "a.bri")
    assert later.status == 2 and "board 17 into board 1" in later.err
    assert "would change board 5" in cli("deal", "--first-board", 5, "-o", tmp_path / "a.dge").err


def test_a_file_has_a_last_board():
    assert len(read(written("dlm", frame_of([{"deal": DEAL}] * 99))).records) == 99
    for deal_format, boards in (("dlm", 100), ("dup", 1000)):
        with pytest.raises(InputError, match="no board after"):
            written(deal_format, frame_of([{"deal": DEAL}] * boards))


def test_a_board_that_was_played_at_several_tables_is_dealt_once(cli, tmp_path):
    boards = dealprints.deal(n=3, seed=1).to_frame()
    boards[[0, 0, 0, 1, 2, 2]].write_parquet(tmp_path / "results.parquet")
    outcome = cli("find", "", tmp_path / "results.parquet", "-o", tmp_path / "again.dup")
    assert outcome.status == 0 and "other tables" in outcome.err
    assert dealprints.find("", tmp_path / "again.dup")["deal"].to_list() == boards["deal"].to_list()


@pytest.mark.parametrize(("change", "is_doubted"), [(0, False), (1, False), (8, True)])
def test_a_board_that_was_duplicated_is_kept_whatever_its_checksum(change, is_doubted):
    text = written("dlm", frame_of([{"board": board, "deal": DEAL} for board in (1, 2)])).decode()
    [line] = [line for line in text.splitlines() if line.startswith("Board 01")]
    text = text.replace("Duplicates 01=0", "Duplicates 01=1")
    batch = read(text.replace(line, f"{line[:-3]}{int(line[-3:]) ^ change:03}"))
    assert batch.records["doubts"].is_not_null().to_list() == [is_doubted, False]
