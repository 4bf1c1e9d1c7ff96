"""A declared table as an Arrow schema, and the settings with which pyarrow writes it."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from dealprints.dataset.encoders.encoded import MARK
from dealprints.tables.declaration import Table, decimal_digits

ROWS_IN_GROUP = 500_000


def arrow_schema(table: Table, ranks: int) -> pa.Schema:
    types = {"deals": pa.decimal128(decimal_digits(ranks)), "text": pa.string()}
    fields = [
        pa.field(
            column.name, types.get(column.type, column.type), column.nullable, {"description": column.meaning}
        )
        for column in table.columns
    ]
    return pa.schema(
        fields, {"dealprints": MARK.format(ranks), "table": table.name, "description": table.meaning}
    )


def write_parquet(schema: pa.Schema, groups: Iterable[pa.Table], **options: Any) -> bytes:
    """Combined arrays and a fixed size of row group make the bytes depend on the values alone."""
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    settings = {
        "compression": "zstd",
        "compression_level": 3,
        "write_page_index": True,
        "write_page_checksum": True,
        **options,
    }
    with pq.ParquetWriter(sink, schema, version="1.0", **settings) as writer:
        for group in groups:
            writer.write_table(group.combine_chunks(), row_group_size=ROWS_IN_GROUP)
    return bytes(sink.getvalue())


def even_pieces(rows: range, count: int) -> list[range]:
    cuts = [len(rows) * piece // count for piece in range(count + 1)]
    return [rows[cuts[piece] : cuts[piece + 1]] for piece in range(count)]


def pieces_of_at_most(size: int, rows: range) -> list[range]:
    return even_pieces(rows, -(-len(rows) // size))
