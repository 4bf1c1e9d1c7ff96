"""Users' own libraries, written here by plain code from the formats' descriptions."""

import numpy as np
import polars as pl
import pytest

from dealprints import InputError, deal
from dealprints.double_dummy.contracts import RESULT_COLUMNS
from dealprints.formats.bulk import deal_texts, holdings_from_text
from dealprints.library.read import batches
from dealprints.library.solved import Solved, shipped_deals, shipped_size

SOME = shipped_deals(range(300))
STRAINS = (4, 0, 1, 2, 3)  # from notrump down


def gib(solved):
    for text, tricks in zip(deal_texts(solved.holdings), solved.tricks.tolist(), strict=True):
        north, east, south, west = text[2:].split()
        by_leader = (
            (13 - tricks[1][strain], tricks[0][strain], 13 - tricks[3][strain], tricks[2][strain])
            for strain in STRAINS
        )
        yield f"{west} {north} {east} {south}:" + "".join(f"{n:X}" for each in by_leader for n in each)


def zrd(solved):
    for hands, tricks in zip(solved.holdings.tolist(), solved.tricks.tolist(), strict=True):
        cards = [(suit, rank) for suit in range(4) for rank in range(12, -1, -1)]
        owners = [next((seat + 1) % 4 for seat in range(4) if hands[seat][s] >> r & 1) for s, r in cards]
        results = [tricks[seat][strain] for strain in STRAINS for seat in (3, 0, 1, 2)]
        number = sum(owner << 2 * n for n, owner in enumerate(owners))
        yield (number + sum(each << 104 + 4 * n for n, each in enumerate(results))).to_bytes(23, "little")


def frame(solved):
    results = {name: solved.tricks[:, *place] for name, place in RESULT_COLUMNS.items()}
    return pl.DataFrame({"deal": deal_texts(solved.holdings), **results})


def written(path, solved):
    if path.suffix == ".parquet":
        frame(solved).write_parquet(path)
    else:
        path.write_bytes(b"".join(zrd(solved)) if path.suffix == ".zrd" else "\n".join(gib(solved)).encode())
    return path


def whole(path, size=128):
    return frame(Solved(*map(np.concatenate, zip(*batches(path, size), strict=True))))


@pytest.mark.parametrize("name", ["mine.zrd", "mine.txt", "mine.parquet"])
def test_each_format_gives_the_deals_and_their_tricks(name, tmp_path):
    assert whole(written(tmp_path / name, SOME)).equals(frame(SOME))


def test_a_long_text_is_read_across_its_blocks(tmp_path):
    many = shipped_deals(range(7000))
    assert whole(written(tmp_path / "mine.txt", many)).equals(frame(many))


def test_the_shipped_batches_are_the_whole_library():
    assert whole(None, 999).equals(frame(shipped_deals(range(shipped_size()))))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_an_editor_saves_it(encoding, tmp_path):
    text = "# Müller's deals\r\n\r\n" + "".join(f"{line.lower()} \r\n" for line in gib(SOME))
    (tmp_path / "mine.txt").write_bytes(text.encode(encoding))
    assert whole(tmp_path / "mine.txt").equals(frame(SOME))


def test_a_board_played_twice_counts_once(tmp_path):
    twice = Solved(*(np.repeat(each, 2, axis=0) for each in SOME))
    assert whole(written(tmp_path / "mine.parquet", twice)).equals(frame(SOME))


@pytest.mark.parametrize("filter", ["s.hcp >= 15", "n.hcp = 9:11", "s.s.length >= 5", "every nesw.balanced"])
def test_deals_that_were_dealt_to_a_filter_are_refused(filter, tmp_path):
    holdings = holdings_from_text(deal(filter, 300, seed=1).to_frame()["deal"])
    with pytest.raises(InputError, match="not random"):
        whole(written(tmp_path / "mine.parquet", Solved(holdings, SOME.tricks)), 1000)


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("mine.zrd", lambda data: data[:-1], "middle of a deal"),
        ("mine.zrd", lambda data: data[:-1] + b"\xff", "deal 300 is not"),
        ("mine.zrd", lambda data: b"", "no deals"),
        ("mine.txt", lambda data: data[:-1], "line 300"),
        ("mine.txt", lambda data: data.replace(b"A", b"K", 1), "deal 1 is not"),
        ("mine.parquet", lambda data: data[:-9], "damaged"),
        ("mine.parquet", lambda data: data.replace(b"w_nt", b"w_xx"), "w_nt|damaged"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(name, spoil, cause, tmp_path):
    path = written(tmp_path / name, SOME)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=f"{name}.*({cause})"):
        whole(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        whole(tmp_path / "absent.zrd")
