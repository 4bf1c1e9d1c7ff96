"""Every row of `specific_dealprints`, a batch at a time.

Rows that are all valid, strictly ascending, and as many as the count by matrices are all the dealprints.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from dealprints.verification.claims import TOLERANCE, Claim, equal
from dealprints.verification.codes import (
    ALL_CODES,
    SEATS,
    SUITS,
    Array,
    characters,
    class_key,
    code_of,
    key_of,
)
from dealprints.verification.deck import Deck

_BATCH_ROWS = 65_536  # a batch's working arrays stay in the processor's cache
_TEXT_BYTES = 19
_WORDS = characters(ALL_CODES).view("<u4")[:, 0]

_FILLED = "no cell is null"
_VALID = "every row is a dealprint: each hand and each suit is whole"
_ORDER = "the rows are in ascending order, none twice"
_IDS = "the ids count up from 1"
_TEXT = "the text agrees with the lengths"
_COMBINATIONS = "the combinations are as recomputed"
_PROBABILITY = "the probability is the row's share of all deals"
_CLASS = "every row is in the class that generic_id points to"
_ROW_CLAIMS = (_FILLED, _VALID, _ORDER, _IDS, _TEXT, _COMBINATIONS, _PROBABILITY, _CLASS)


@dataclass
class Tally:
    """What a run of rows adds up to."""

    members: Array  # rows by generic_id; ids out of range are counted at 0
    rows: int = 0
    deals: int = 0
    first_key: int | None = None
    last_key: int = -1
    problems: dict[str, str] = field(default_factory=dict)
    samples: list[pa.RecordBatch] = field(default_factory=list)

    def extend(self, following: "Tally") -> None:
        if following.first_key is not None:
            self.follow(following.first_key, following.last_key, self.rows + 1)
        self.members += following.members
        self.rows += following.rows
        self.deals += following.deals
        self.problems = following.problems | self.problems
        self.samples += following.samples

    def follow(self, first_key: int, last_key: int, first_row: int) -> None:
        if first_key <= self.last_key:
            self.problems.setdefault(_ORDER, f"not so at row {first_row:,}")
        self.first_key = first_key if self.first_key is None else self.first_key
        self.last_key = last_key


class RowChecker:
    """Checks files side by side in threads, since Arrow and NumPy let go of the interpreter's lock."""

    def __init__(self, deck: Deck, sample_ids: Collection[int]) -> None:
        self._deck = deck
        self._sample_ids = sample_ids
        self._class_keys = np.concatenate([np.zeros(1, np.uint64), deck.classes.keys])

    def empty_tally(self) -> Tally:
        return Tally(np.zeros(len(self._class_keys), np.int64))

    def scan(self, data: bytes, first_row: int) -> Tally:
        tally = self.empty_tally()
        for batch in _batches(data):
            row = first_row + tally.rows
            for claim, holds in self._check(batch, row, tally):
                if not holds.all():
                    tally.problems.setdefault(claim, f"not so at row {row + holds.argmin():,}")
            for sample in self._sample_ids:
                if row <= sample < row + len(batch):
                    tally.samples.append(pa.concat_batches([batch.slice(sample - row, 1)]))
            tally.rows += len(batch)
        return tally

    def claims(self, tally: Tally) -> Iterator[Claim]:
        deck = self._deck
        for text in _ROW_CLAIMS:
            yield Claim(text, tally.problems.get(text), "recount")
        wrong = np.flatnonzero(tally.members[1:] != deck.classes.sizes)
        problem = f"generic_id {wrong[0] + 1} has {tally.members[wrong[0] + 1]} rows" if len(wrong) else None
        yield Claim("each class has P rows", problem)
        yield equal(f"there are {deck.matrices:,} rows, the count by matrices", tally.rows, deck.matrices)
        yield equal("the combinations sum to the deck's total", tally.deals, deck.deals)

    def _check(self, batch: pa.RecordBatch, first_row: int, tally: Tally) -> Iterator[tuple[str, Array]]:
        """Yields each claim with the rows that it holds of, and adds the batch to the tally's sums."""
        if with_nulls := [column for column in batch.columns if column.null_count]:
            yield _FILLED, with_nulls[0].is_valid().to_numpy(zero_copy_only=False)
            return
        deck = self._deck
        wide = [
            [_values(batch[f"{seat}_{suit}"], pa.int32()).view(np.uint32) for suit in SUITS] for seat in SEATS
        ]
        lengths = [[length.astype(np.uint16) for length in hand] for hand in wide]
        hands = [code_of(hand) for hand in lengths]
        suits = [code_of(suit) for suit in zip(*lengths, strict=True)]
        yield _VALID, _are_whole(wide, deck.ranks)

        keys = key_of(hands)
        tally.follow(int(keys[0]), int(keys[-1]), first_row)
        yield _ORDER, np.concatenate([[True], keys[1:] > keys[:-1]])
        yield _IDS, _values(batch["id"], pa.int32()) == np.arange(first_row, first_row + len(batch))
        yield _TEXT, _text_agrees(batch["dealprint"], hands)

        low, high = _halves(batch["combinations"])
        tally.deals += (
            (int(high.sum()) << 64) + (int((low >> 32).sum()) << 32) + int((low & 0xFFFFFFFF).sum())
        )
        majors, minors = (deck.ways.take(suits[first]) * deck.ways.take(suits[first + 1]) for first in (0, 2))
        # Multiplying wraps round to the exact low 64 bits. A float is off by far less than 2^64, so it
        # tells the high ones.
        roughly = majors.view(np.int64).astype(float) * minors.view(np.int64)
        yield _COMBINATIONS, (low == majors * minors) & (high == np.rint((roughly - low) / 2.0**64))
        share = roughly / float(deck.deals)
        yield _PROBABILITY, abs(_values(batch["probability"], pa.float64()) - share) <= TOLERANCE * share

        generic_ids = _values(batch["generic_id"], pa.int32())
        generic_ids = generic_ids * ((generic_ids > 0) & (generic_ids < len(self._class_keys)))
        np.add.at(tally.members, generic_ids, 1)
        yield _CLASS, self._class_keys.take(generic_ids) == class_key(suits)


def _batches(data: bytes) -> Iterator[pa.RecordBatch]:
    """polars decodes the decimals, nine times faster than pyarrow does."""
    combinations = pl.read_parquet(data, columns=["combinations"]).to_series().to_arrow()
    file, start = pq.ParquetFile(pa.BufferReader(data)), 0
    others = [name for name in file.schema_arrow.names if name != "combinations"]
    for batch in file.iter_batches(_BATCH_ROWS, columns=others, use_threads=False):
        yield batch.append_column("combinations", combinations.slice(start, len(batch)))
        start += len(batch)


def _values(column: pa.Array, kind: pa.DataType) -> Array:
    """`to_numpy` would spend half a second importing pandas."""
    return np.from_dlpack(column if column.type == kind else column.cast(kind))


def _are_whole(lengths: list[list[Array]], ranks: int) -> Array:
    whole = np.ones(len(lengths[0][0]), bool)
    for a, b, c, d in (*lengths, *zip(*lengths, strict=True)):
        # The lengths are unsigned here, so a negative one is past 15 too.
        whole &= (a + b + c + d == ranks) & (a | b | c | d <= 15)
    return whole


def _text_agrees(column: pa.Array, hands: list[Array]) -> Array:
    column = column if column.type == pa.string() else column.cast(pa.string())
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
    agrees: Array = np.diff(starts) == _TEXT_BYTES
    if not agrees.all():
        return agrees
    for seat, hand in enumerate(hands):
        start = starts[0] + 5 * seat
        agrees &= np.ndarray(len(column), "<u4", data, start, (_TEXT_BYTES,)) == _WORDS.take(hand)
        if seat:
            agrees &= np.ndarray(len(column), np.uint8, data, start - 1, (_TEXT_BYTES,)) == ord("-")
    return agrees


def _halves(column: pa.Array) -> tuple[Array, Array]:
    """The low and the high 64 bits of whole decimals."""
    if not pa.types.is_decimal128(column.type) or column.type.scale:
        column = column.cast(pa.decimal128(38))
    words = np.frombuffer(column.buffers()[1], "<u8", 2 * len(column), 16 * column.offset)
    return words[0::2].copy(), words[1::2].copy()
