"""A library of any size, a batch at a time: the shipped one, `.zrd`, GIB's text, or our Parquet."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import FROM_NOTRUMP_DOWN, RESULT_COLUMNS
from dealprints.formats.bulk import FOUR_HANDS, are_whole, hand_points, holdings_from_text, scan_hands
from dealprints.formats.lines import BLOCK_BYTES, text_blocks
from dealprints.formats.readers import zrd
from dealprints.library.solved import Solved, shipped_deals, shipped_size
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, note_read
from dealprints.plumbing.text import quoted

_GIB_DECLARERS = (Seat.EAST, Seat.NORTH, Seat.WEST, Seat.SOUTH)  # GIB lists them by leader, from South
_GIB_HANDS, _GIB_LINE = 68, 88  # characters, with the colon
_LONGEST_LINE = 1000
_POINTS_VARIANCE, _LENGTH_VARIANCE = 290 / 17, 507 / 272  # of a hand's points, and of one of its suits
_STANDARD_ERRORS = 7


def batches(path: PathLike | None = None, size: int = 1 << 14) -> Iterator[Solved]:
    """With no path, the shipped library. Text comes in batches of its own size."""
    if path is None:
        yield from (shipped_deals(range(start, start + size)) for start in range(0, shipped_size(), size))
        return
    note_read(path)
    reader = {".zrd": _zrd, ".parquet": _parquet}.get(Path(path).suffix.lower(), _gib)
    done = 0
    try:
        for solved in reader(path, size):
            if not (sound := are_whole(solved.holdings) & _are_tricks(solved.tricks)).all():
                raise InputError(f"deal {done + sound.argmin() + 1:,} is not a whole deal with 20 results")
            done += len(sound)
            solved = _without_repeats(solved)
            _check_random(solved.holdings)
            yield solved
        if not done:
            raise InputError("it has no deals")
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot use {path} as a library of solved deals: {cause}") from None


def _are_tricks(tricks: NDArray[np.int8]) -> NDArray[np.bool_]:
    return np.asarray(((tricks >= 0) & (tricks <= 13)).all(axis=(1, 2)))


def _without_repeats(solved: Solved) -> Solved:
    """A board that was played at twenty tables is no more evidence than one."""
    north, east, south, _ = np.ascontiguousarray(solved.holdings).view(np.uint64).reshape(-1, 4).T
    if np.diff(np.sort(north + 3 * east + 7 * south)).all():
        return solved
    firsts = np.sort(np.unique(solved.holdings, axis=0, return_index=True)[1])
    return Solved(solved.holdings[firsts], solved.tricks[firsts])


def _check_random(holdings: Holdings) -> None:
    """Deals that were dealt to a filter would give plausible wrong odds. Their points or lengths show it."""
    points, lengths = hand_points(holdings) - 10.0, np.bitwise_count(holdings).reshape(-1, 16) - 3.25
    for name, excess, variance in ("points", points, _POINTS_VARIANCE), ("suits", lengths, _LENGTH_VARIANCE):
        # The square of a normal variable has twice the square of its variance.
        for off, spread in (excess, variance), (excess**2 - variance, 2 * variance**2):
            if np.abs(off.sum(axis=0)).max() > _STANDARD_ERRORS * np.sqrt(spread * max(len(off), 100)):
                raise InputError(f"its deals are not random ones, as their {name} show")


def _zrd(path: PathLike, size: int) -> Iterator[Solved]:
    with open(path, "rb") as file:
        while data := file.read(size * zrd.RECORD_BYTES):
            if len(data) % zrd.RECORD_BYTES:
                raise InputError(f"it ends in the middle of a deal of {zrd.RECORD_BYTES} bytes")
            yield Solved(*zrd.decode(data))


def _parquet(path: PathLike, size: int) -> Iterator[Solved]:
    import polars as pl
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = ["deal", *RESULT_COLUMNS]
    try:
        with open(path, "rb") as stream:
            file = pq.ParquetFile(stream, page_checksum_verification=True)
            if missing := [name for name in columns if name not in file.schema_arrow.names]:
                raise InputError(f"it has no column `{missing[0]}`, as `dealprints solve` would write")
            for batch in file.iter_batches(size, columns=columns):
                frame = pl.DataFrame(batch)
                results = frame.select(pl.col(*RESULT_COLUMNS).cast(pl.Int8, strict=False).fill_null(-1))
                tricks = np.empty((len(frame), 4, 5), np.int8)
                seats, strains = np.transpose(list(RESULT_COLUMNS.values()))
                tricks[:, seats, strains] = results.to_numpy()
                yield Solved(holdings_from_text(frame["deal"]), tricks)
    except pa.ArrowException as error:
        raise InputError(f"it is damaged, or not Parquet: {error}") from None


def _gib(path: PathLike, _: int) -> Iterator[Solved]:
    """Four hands from West, a colon, and North-South's tricks in hexadecimal, from notrump down."""
    import polars as pl

    number = 1
    for lines in _blocks_of_lines(path):
        texts = pl.Series(lines, dtype=pl.String).str.strip_chars().str.to_uppercase()
        used = (texts != "") & ~texts.str.contains("^[#%;]")
        good = texts.str.contains(f"^{FOUR_HANDS}:[0-9A-D]{{20}}$") & (texts.str.len_bytes() == _GIB_LINE)
        if (bad := used & ~good).any():
            place = bad.arg_max() or 0
            cause = "is not four hands, a colon and 20 results, as GIB writes them"
            raise InputError(f"line {number + place:,}, {quoted(lines[place], 30)}, {cause}")
        number += len(lines)
        if used.any():
            yield _from_gib(np.frombuffer(texts.filter(used).str.join().item().encode(), np.uint8))


def _blocks_of_lines(path: PathLike) -> Iterator[list[str]]:
    with open(path, "rb") as file:
        rest = ""
        for block in text_blocks(file.read(BLOCK_BYTES), file):
            *lines, rest = (rest[:_LONGEST_LINE] + block).split("\n")
            yield lines
        yield [rest]


def _from_gib(text: NDArray[np.uint8]) -> Solved:
    hands, results = np.split(text.reshape(-1, _GIB_LINE), [_GIB_HANDS], axis=1)
    digits = results.astype(np.int8).reshape(-1, 5, 4).transpose(0, 2, 1)
    tricks = np.empty(digits.shape, np.int8)
    places = np.ix_(range(len(tricks)), _GIB_DECLARERS, FROM_NOTRUMP_DOWN)
    tricks[places] = np.where(digits >= ord("A"), digits - ord("A") + 10, digits - ord("0"))
    tricks[:, Seat.EAST :: 2] = 13 - tricks[:, Seat.EAST :: 2]
    return Solved(np.roll(scan_hands(hands.ravel()), -1, axis=1), tricks)
