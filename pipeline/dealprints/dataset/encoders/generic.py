"""The table of generic dealprints, a row group at a time."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dealprints.cards.counts import total_deals
from dealprints.cards.shapes import all_shapes
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.encoders.schemas import arrow_schema, pieces_of_at_most, write_parquet
from dealprints.enumeration.classes import Classes, hands_of, sizes_and_suitwise
from dealprints.enumeration.specific import pack_shapes
from dealprints.enumeration.spelling import characters_of, lengths_of
from dealprints.tables.dealprint_tables import GENERIC
from dealprints.tables.declaration import shares

_ROWS_IN_GROUP = 200_000
_MATRIX_CHARACTERS = [0, 1, 2, 4, 5, 6, 7, 9, 10, 11, 12]
_ENCODINGS = {
    "generic_id": "DELTA_BINARY_PACKED",
    **dict.fromkeys(("dealprint", "suitwise_dealprint", "matrix"), "DELTA_BYTE_ARRAY"),
}


def encode_generic(classes: Classes) -> Encoded:
    import pyarrow.parquet as pq

    schema, columns = arrow_schema(GENERIC, classes.ranks), _Columns(classes)
    groups = (
        pa.Table.from_arrays(list(map(_as_arrow, columns.of(rows), schema.types)), schema=schema)
        for rows in pieces_of_at_most(_ROWS_IN_GROUP, range(len(classes.labels)))
    )
    data = write_parquet(
        schema,
        groups,
        column_encoding=_ENCODINGS,
        use_dictionary=[name for name in schema.names if name not in _ENCODINGS],
        sorting_columns=[pq.SortingColumn(0)],
    )
    return Encoded(data, len(classes.labels), columns.total_deals())


class _Columns:
    """A class's deals are one of few products of a size and its combinations, so rows hold only codes."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._sizes, self._suitwise = sizes_and_suitwise(classes.labels)
        sizes = np.flatnonzero(np.bincount(self._sizes))
        self._deals = [size * value for size in sizes.tolist() for value in classes.combinations]
        first_codes = np.searchsorted(sizes, self._sizes) * len(classes.combinations)
        self._deal_codes = first_codes + classes.combination_codes
        self._combination_words = _decimal_words(classes.combinations)
        self._deal_words = _decimal_words(self._deals)
        self._probabilities = np.array(shares(self._deals, total_deals(classes.ranks)))
        shapes = all_shapes(classes.ranks)
        self._freakness = np.zeros(16**4, np.int32)
        self._freakness[pack_shapes(shapes)] = [shape.freakness for shape in shapes]

    def of(self, group: range) -> list[NDArray[Any]]:
        """In the order of the declaration."""
        rows = slice(group.start, group.stop)
        labels, deal_codes = self._classes.labels[rows], self._deal_codes[rows]
        characters, lengths = characters_of(labels), lengths_of(labels).astype(np.int32)
        sides = lengths.reshape(2, 2, 4, -1).sum(axis=0, dtype=np.int32)  # partners sit two apart
        fits = sides.max(axis=1)
        return [
            np.arange(group.start + 1, group.stop + 1, dtype=np.int32),
            characters,
            characters_of(self._suitwise[rows]),
            characters.take(_MATRIX_CHARACTERS, axis=1),
            *lengths,
            lengths[0],  # a label starts with its longest suit
            self._freakness[hands_of(labels)].sum(axis=0, dtype=np.int32),
            self._sizes[rows].astype(np.int64),
            self._combination_words.take(self._classes.combination_codes[rows], axis=0),
            self._deal_words.take(deal_codes, axis=0),
            self._probabilities[deal_codes],
            fits.max(axis=0),
            fits.min(axis=0),
        ]

    def total_deals(self) -> int:
        tally = np.bincount(self._deal_codes, minlength=len(self._deals)).tolist()
        return sum(deals * rows for deals, rows in zip(self._deals, tally, strict=True))


def _decimal_words(values: list[int]) -> NDArray[np.uint64]:
    """As Arrow holds a DECIMAL: two words to a value, the low one first."""
    return np.array([divmod(value, 2**64)[::-1] for value in values], np.uint64)


def _as_arrow(values: NDArray[Any], arrow_type: pa.DataType) -> pa.Array:
    """Without a copy, and without `pyarrow.array`, which imports pandas. A text is a row of characters."""
    buffers = [values]
    if arrow_type == pa.string():
        buffers.insert(0, np.arange(0, values.size + 1, values.shape[1], dtype=np.int32))
    return pa.Array.from_buffers(arrow_type, len(values), [None, *map(pa.py_buffer, buffers)])
