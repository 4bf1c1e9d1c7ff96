"""What holds for every format: encodings, recognition, streaming, limits and fuzzing."""

import io
import random
from itertools import chain, permutations
from operator import add

import pytest

from dealprints.formats import lines
from dealprints.formats import read as reading
from dealprints.formats.read import BATCH_RECORDS, Draft, batches, read_drafts, read_text
from dealprints.formats.readers import registry
from dealprints.formats.readers.registry import FORMATS, TextReader, first_format
from dealprints.formats.record import RECORD_SCHEMA, DealsNotRead, NotADealFile
from dealprints.plumbing.errors import InputError
from tests.formats.making import (
    DEAL,
    MD,
    READ_BACK,
    frame_of,
    random_boards,
    random_records,
    read,
    read_records,
    rows,
    skips,
    written,
)
from tests.formats.test_lin import ADDRESS, SEATED
from tests.formats.test_other_formats import ACBL, BIGDEAL, DLM, GIB, OKBRIDGE, ONE_LINE, RBN, RBX

RECORDS = frame_of(record | {"event": "Café", "dealprint": ""} for record in random_records(3))
TAG = f'[Deal "{DEAL}"]\n'
FILES = {
    **{name.upper(): written(name, RECORDS).decode() for name in ("json", "lin", "csv")},
    "PBN": written("pbn", RECORDS).decode()
    + f'{TAG}{{ a\n\n{TAG}{{ b }}\n\n{TAG}{TAG}{{ c\n\nd }}\n[Board "9"]\n\n',
    "RBN": RBN + "\n",
    "RBX": RBX,
    "OKbridge": OKBRIDGE,
    "dealer": ONE_LINE
    + "   1.\n"
    + "A K Q               J T 9               8 7 6 5             4 3 2\n" * 4,
    "BigDeal CSV": BIGDEAL,
    "ACBL": ACBL,
    "DLM": DLM,
    "lines of deals": f"{DEAL}\n{GIB}",
    "links": f"{ADDRESS}{SEATED}&nn=Café&a=1s(x)ppp&p=ha\n{ADDRESS}lin=md|1{MD}|mb|p|\n",
}
every_format = pytest.mark.parametrize("text", FILES.values(), ids=FILES)


class Trickle(io.RawIOBase):
    """A pipe that gives a few bytes at a time, for ever if `then` is given."""

    def __init__(self, data, then=b""):
        self.data, self.then, self.given = io.BytesIO(data), then, 0

    def read(self, size=-1):
        piece = self.data.read(min(size, 61)) or self.then * -(-size // max(len(self.then), 1))
        self.given += len(piece)
        return piece


def outcome(content):
    batch = read(content)
    return batch.records.to_dicts(), batch.skipped, batch.warnings


def test_every_reader_has_a_file_here():
    assert {name: first_format(text, whole=True).name for name, text in FILES.items()} == {
        name: name for name in FORMATS
    }


@every_format
def test_encodings_and_line_ends_change_nothing(text):
    expected = outcome(text)
    assert expected[0]
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "latin-1"):
        assert outcome(text.encode(encoding)) == expected, encoding
    assert outcome(f"\ufeff{text}".encode("utf-16-be") + b"\x1a") == expected
    for end in ("\r\n", "\r", "\r\r\n"):
        assert outcome(text.replace("\n", end) + "\x1a") == expected, repr(end)
    assert outcome(text.rstrip("\n")) == expected


@every_format
@pytest.mark.parametrize(
    ("block", "end", "encoding"), [(13, "\r\n", "utf-16"), (97, "\r", "utf-8"), (700, "\n", "cp1252")]
)
def test_the_size_of_blocks_changes_nothing(text, block, end, encoding, monkeypatch):
    data = (text * 2).replace("\n", end).encode(encoding)
    expected = outcome(data)
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    monkeypatch.setattr(reading, "_HEAD_BYTES", 8)
    monkeypatch.setattr(registry, "_LEAD_IN", 200)
    assert outcome(data) == expected


def test_any_format_may_follow_any_other():
    def found(text):
        batch = read(text)
        return batch.records.select(READ_BACK).rows(), len(batch.skipped)

    alone = {name: found(text) for name, text in FILES.items()}
    # The lines of these cannot be told apart.
    alike = {("JSON", "ACBL"), *(("CSV", other) for other in FILES)}
    assert not [
        (first, second)
        for first, second in set(permutations(FILES, 2)) - alike
        if found(FILES[first] + FILES[second]) != tuple(map(add, alone[first], alone[second]))
    ]


def test_formats_may_take_turns_record_by_record():
    text = "".join(f'[Board "{n}"]\n{TAG}\nmd|1{MD}|ah|Board {n + 1}|\n' for n in range(1, 3000, 2))
    assert rows(text, "board") == [(n,) for n in range(1, 3001)]


def test_a_format_goes_on_after_a_line_of_another():
    text = RBN.replace("N north2", f"{ADDRESS}{SEATED}\n\nN north2")
    assert rows(text, "line", "board")[:3] == [(8, 7), (15, None), (17, 7)]


def test_records_stream_from_a_pipe_without_end():
    pipe = Trickle(ONE_LINE.encode() * 200)
    assert sum(len(batch.records) for batch in read_records(pipe, "-")) == 200
    first = next(read_records(Trickle(b"", then=f"{TAG}\n".encode()), "-"))
    assert (len(first.records), first.records.schema) == (BATCH_RECORDS, RECORD_SCHEMA)


def test_many_files_share_a_batch():
    files = [read_drafts(io.BytesIO(text.encode()), name) for name, text in FILES.items()]
    (batch,) = batches(chain(*files))
    assert batch.records.select(READ_BACK).rows() == [
        row for text in FILES.values() for row in read(text).records.select(READ_BACK).rows()
    ]
    assert set(batch.records["file"]) == set(FILES)


@pytest.mark.parametrize(
    "text",
    [
        f"{{ see\nmd|1{MD}|pg||\n{ADDRESS}{SEATED} }}\n{TAG}",
        f"% {ADDRESS}{SEATED}\n{TAG}",
        f"md|1{MD}|nt|look:\n{TAG}{TAG}{ADDRESS}{SEATED}|",
        f'Mail that quotes [Deal "N:AK"] and md|1|\n{ADDRESS}{SEATED}',
        "Much prose.\n" * 5000 + TAG,
    ],
    ids=range(5),
)
def test_a_quoted_format_does_not_mislead(text):
    assert rows(text, "deal") == [(DEAL,)]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\n",
        b"Just a letter.\n1.\nA list\n",
        b"a,deal\n1,2\n",
        b'[Event "x"]\n[Board "1"]\n[White "a"]\n1. e4',
        b"<p>A4 paper, K2 and Q3, the A1 and the A66, JK Rowling, A 10% rise</p>",
    ],
)
def test_other_files_are_not_recognised(content):
    with pytest.raises(NotADealFile, match="file is not recognised"):
        read(content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("no seats", DEAL[2:]),
        ("page", "".join(f"<td><img src=s.gif> {' '.join(suit)}</td>" for suit in DEAL.split("."))),
        ("diagram", written("diagram", RECORDS)),
        ("tar", b"a.pbn" + b"\0" * 507 + TAG.encode()),
        ("link", f"{ADDRESS}bbo=y&myhand=M-1-1"),
        ("club.PBN", "<html>Not found</html>"),
    ],
    ids=range(6),
)
def test_a_file_that_seems_to_hold_deals_is_told_from_other_files(name, content):
    with pytest.raises(DealsNotRead, match=f"{name} seems to hold deals"):
        read(content, name)


@pytest.mark.parametrize(("filling", "most"), [(b"\0", 1 << 16), (b"x", 6 << 20)])
def test_a_huge_file_of_no_format_is_refused_from_its_start(filling, most):
    pipe = Trickle(b"", then=filling)
    with pytest.raises(NotADealFile):
        next(read_records(pipe, "-"))
    assert pipe.given <= most


def test_a_line_past_the_limit_is_refused():
    found = read_records(Trickle(f"{TAG}\n{TAG}\n".encode(), then=b"x"), "big")
    with pytest.raises(InputError, match=r"big:5: a line is longer than the limit"):
        assert len(next(found).records) == 2
        next(found)


def test_a_comment_longer_than_a_record_may_be_stays_a_comment(monkeypatch):
    monkeypatch.setattr(registry, "MAX_RECORD_CHARACTERS", 5000)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(reading, "_HEAD_BYTES", 1000)
    assert skips(f"{TAG}{{\n" + f"\n{TAG}" * 400) == [(4 + 2 * n, "unclosed-comment") for n in range(400)]


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 8)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        marks = rng.choice(
            [*'\n\n  |{}[]"\\#:;.,-%&?0'.replace("", "\0").split("\0"), "²", "٣", "ſ", "ß", "9" * 30]
        ).encode()
        data[start : start + rng.choice([0, 1, 1, 9, 200])] = rng.choice(
            [marks, rng.randbytes(2), data[other : other + 40]]
        )
    return bytes(data)


@pytest.mark.parametrize(
    "unit", ['[a "', '\\"', "{", "{\n", " ", " \n", "a|", "(", ",", "n a.", "H{", '{"a":"']
)
def test_no_reader_stalls_on_endless_repeats(unit):
    # Work that grew with the square of the size would take minutes here, and so not end.
    text = unit * (120_000 // len(unit)) + "x\n"
    assert first_format(text, whole=True) is None
    for name in FORMATS:
        assert not any(len(batch.records) for batch in batches(read_text(TextReader(name), [text], "x")))


@every_format
def test_damaged_files_give_whole_deals_or_reports(text):
    rng = random.Random(text)
    host = first_format(text, whole=True).name
    files = [mutated(rng, text.encode()) for _ in range(300)]
    drafts = [
        draft
        for data in files
        for draft in read_text(TextReader(host), lines.text_blocks(data, io.BytesIO()), "x")
    ]
    found = list(batches(drafts))
    count = sum(isinstance(draft, Draft) for draft in drafts)
    assert sum(len(batch.records) + len(batch.skipped) for batch in found) == count
    for batch in found:
        for deal in batch.records["deal"]:
            suits = zip(*(hand.split(".") for hand in deal[2:].split()), strict=True)
            assert all(sorted("".join(suit)) == sorted("AKQJT98765432") for suit in suits)
        for deal_format in ("pbn", "lin", "diagram"):
            assert written(deal_format, batch.records)


def test_a_huge_field_is_not_copied_into_every_record():
    batch = read(f'[Event "{"x" * 100_000}"]\n{TAG}[Contract "2S"]\n\n' + '[Contract "1S"]\n\n' * 50)
    assert batch.records["event"].to_list() == [None] * 51
    assert "longer than the limit" in batch.warnings[0].cause


def test_other_formats_with_commas_may_follow_our_csv():
    table = written("csv", random_boards(2)).decode()
    assert rows(f"{table}pn|a,b,c,d|md|3{MD}|ah|Board 9|\n", "board") == [(1,), (2,), (9,)]
