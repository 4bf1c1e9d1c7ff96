"""The second pass: enumerating a chunk of specific dealprints again, straight into Parquet pages."""

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.counts import total_deals
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.encoders.parquet.encodings import delta_packed, small_codes, wide_codes
from dealprints.dataset.encoders.parquet.layout import Body, ColumnChunk, Encoding, Page, parquet_file
from dealprints.dataset.encoders.schemas import arrow_schema, even_pieces, pieces_of_at_most
from dealprints.enumeration.classes import Classes
from dealprints.enumeration.kernels import Packed
from dealprints.enumeration.specific import count_dealprints, dealprints_at
from dealprints.enumeration.spelling import TEXT_LENGTH, front_coded, lengths_of, text_of
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.declaration import shares

# A file is one row group. Large pages compress both better and faster: zstd finds longer matches.
ROWS_IN_FILE = 1_000_000
ROWS_IN_PAGE = 500_000
_LEAST_ROWS_IN_FILE = 100_000
_ENOUGH_FILES = 16

# For each kind of page, the zstd level past which more time buys few bytes.
_INTEGER_LEVEL, _CODE_LEVEL, _TEXT_LEVEL = 1, 2, 3


def chunk_rows(ranks: int) -> list[range]:
    """The rows of each file. The deck alone decides them, so the bytes never depend on the workers."""
    rows = range(count_dealprints(ranks))
    largest = pieces_of_at_most(ROWS_IN_FILE, rows)
    return even_pieces(rows, max(len(largest), min(len(rows) // _LEAST_ROWS_IN_FILE, _ENOUGH_FILES)))


def encode_chunk(rows: range, classes: Classes) -> Encoded:
    _keep_freed_memory()
    pages = pieces_of_at_most(ROWS_IN_PAGE, rows)
    dealprints = [dealprints_at(page, classes.ranks) for page in pages]
    generic_ids = [classes.ids_of(page) for page in dealprints]
    combinations, probability, deals = _count_columns(generic_ids, classes)
    columns = [
        _integer_column([np.arange(page.start + 1, page.stop + 1, dtype=np.int32) for page in pages]),
        ColumnChunk(Encoding.DELTA_BYTE_ARRAY, [_text_page(page) for page in dealprints]),
        *_length_columns(dealprints, classes.ranks),
        combinations,
        probability,
        _integer_column(generic_ids),
    ]
    return Encoded(parquet_file(arrow_schema(SPECIFIC, classes.ranks), columns), len(rows), deals)


def _keep_freed_memory() -> None:
    """glibc holds on to twice the largest block that was ever freed, counting blocks of up to 32 MiB.

    Without this one, each page's arrays go back to the system and fault in again: a tenth of the build.
    """
    np.empty(31 << 20, np.uint8)


def _integer_column(pages: list[NDArray[np.int32]]) -> ColumnChunk:
    encoded = [
        Page(Body.compress(len(page), delta_packed(page), _INTEGER_LEVEL), page.min(), page.max())
        for page in pages
    ]
    return ColumnChunk(Encoding.DELTA_BINARY_PACKED, encoded)


def _text_page(dealprints: Packed) -> Page:
    shared, endings = front_coded(dealprints)
    encoded = np.concatenate([delta_packed(shared), delta_packed(TEXT_LENGTH - shared), endings])
    return Page(
        Body.compress(len(shared), encoded, _TEXT_LEVEL), text_of(dealprints[0]), text_of(dealprints[-1])
    )


def _length_columns(dealprints: list[Packed], ranks: int) -> list[ColumnChunk]:
    """A length is its own code."""
    pages = [
        [
            Page(Body.compress(len(page), small_codes(lengths), _CODE_LEVEL), lengths.min(), lengths.max())
            for lengths in lengths_of(page)
        ]
        for page in dealprints
    ]
    return [
        ColumnChunk(Encoding.RLE_DICTIONARY, column, range(ranks + 1)) for column in zip(*pages, strict=True)
    ]


def _count_columns(
    generic_ids: list[NDArray[np.int32]], classes: Classes
) -> tuple[ColumnChunk, ColumnChunk, int]:
    """`combinations` and `probability`, one set of codes under two dictionaries; and their deals."""
    pages, tallies = zip(*map(classes.codes_of, generic_ids), strict=True)
    tally = np.sum(tallies, axis=0)
    used = np.flatnonzero(tally)
    renumbered = (np.cumsum(tally > 0) - 1).astype(np.uint16)
    bodies = [Body.compress(len(codes), wide_codes(codes, renumbered), _CODE_LEVEL) for codes in pages]
    bounds = [renumbered[[codes.min(), codes.max()]] for codes in pages]

    def column(dictionary: list[int] | list[float]) -> ColumnChunk:
        bounded = zip(bodies, bounds, strict=True)
        encoded = [Page(body, dictionary[least], dictionary[greatest]) for body, (least, greatest) in bounded]
        return ColumnChunk(Encoding.RLE_DICTIONARY, encoded, dictionary)

    values = [classes.combinations[code] for code in used.tolist()]
    deals = sum(value * rows for value, rows in zip(values, tally[used].tolist(), strict=True))
    return column(values), column(shares(values, total_deals(classes.ranks))), deals
