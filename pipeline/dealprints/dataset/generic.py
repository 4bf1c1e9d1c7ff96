"""The table of generic dealprints, a row group at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dealprints.cards.counts import total_deals
from dealprints.cards.shapes import all_shapes
from dealprints.dataset.encoded import Encoded
from dealprints.dataset.schemas import arrow_schema, pieces_of_at_most, write_parquet
from dealprints.enumeration.classes import Classes, hands_of, sizes_and_suitwise
from dealprints.enumeration.specific import pack_shapes
from dealprints.enumeration.spelling import characters_of, lengths_of
from dealprints.tables.dealprint_tables import GENERIC
from dealprints.tables.shares import shares

_ROWS_IN_GROUP = 200_000
_MATRIX_CHARACTERS = [0, 1, 2, 4, 5, 6, 7, 9, 10, 11, 12]
_ENCODINGS = {
    "id": "DELTA_BINARY_PACKED",
    **dict.fromkeys(("dealprint", "suitwise_dealprint", "matrix"), "DELTA_BYTE_ARRAY"),
}


def encode_generic(classes: Classes) -> Encoded:
    import pyarrow.parquet as pq

    schema = arrow_schema(GENERIC, classes.ranks)
    sizes, suitwise = sizes_and_suitwise(classes.labels)
    # Each class's deals are one of few products of a size and a number of combinations.
    different_sizes = np.flatnonzero(np.bincount(sizes))
    products = [size * value for size in different_sizes.tolist() for value in classes.combinations]
    product_codes = (
        np.searchsorted(different_sizes, sizes) * len(classes.combinations) + classes.combination_codes
    )
    combinations, deals = _decimal_words(classes.combinations), _decimal_words(products)
    probabilities = np.array(shares(products, total_deals(classes.ranks)))
    freakness = np.zeros(16**4, np.int16)
    freakness[pack_shapes(all_shapes(classes.ranks))] = [
        shape.freakness for shape in all_shapes(classes.ranks)
    ]

    def groups() -> Iterator[pa.Table]:
        for group in pieces_of_at_most(_ROWS_IN_GROUP, range(len(sizes))):
            rows = slice(group.start, group.stop)
            labels = classes.labels[rows]
            characters, lengths = characters_of(labels), lengths_of(labels).astype(np.int16)
            columns: list[Any] = [
                np.arange(group.start + 1, group.stop + 1, dtype=np.int32),
                characters,
                characters_of(suitwise[rows]),
                characters.take(_MATRIX_CHARACTERS, axis=1),
                *lengths,
                lengths[0],
                freakness[hands_of(labels)].sum(axis=0, dtype=np.int16),
                sizes[rows],
                combinations.take(classes.combination_codes[rows], axis=0),
                deals.take(product_codes[rows], axis=0),
                probabilities[product_codes[rows]],
            ]
            yield pa.Table.from_arrays(list(map(_as_arrow, columns, schema.types)), schema=schema)

    data = write_parquet(
        schema,
        groups(),
        column_encoding=_ENCODINGS,
        use_dictionary=[name for name in schema.names if name not in _ENCODINGS],
        sorting_columns=[pq.SortingColumn(0)],
    )
    tally = np.bincount(product_codes, minlength=len(products)).tolist()
    return Encoded(data, len(sizes), sum(value * rows for value, rows in zip(products, tally, strict=True)))


def _decimal_words(values: list[int]) -> NDArray[np.uint64]:
    """As Arrow holds a DECIMAL: two words to a value, the low one first."""
    return np.array([divmod(value, 2**64)[::-1] for value in values], np.uint64)


def _as_arrow(values: NDArray[Any], arrow_type: pa.DataType) -> pa.Array:
    """Without a copy, and without `pyarrow.array`, which imports pandas. A text is a row of characters."""
    buffers = [values]
    if arrow_type == pa.string():
        buffers.insert(0, np.arange(0, values.size + 1, values.shape[1], dtype=np.int32))
    return pa.Array.from_buffers(arrow_type, len(values), [None, *map(pa.py_buffer, buffers)])
