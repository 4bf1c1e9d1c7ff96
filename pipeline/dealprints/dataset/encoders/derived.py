"""A table that its declaration's `make` gives: cast, checked and encoded."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
import pyarrow as pa

from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.encoders.schemas import arrow_schema, write_parquet
from dealprints.plumbing.errors import DealprintsError
from dealprints.tables.declaration import Column, Inputs, Rows, Table, decimal_digits

_TYPES: dict[str, pl.DataType] = {
    "int32": pl.Int32(),
    "int64": pl.Int64(),
    "float64": pl.Float64(),
    "text": pl.String(),
    "bool": pl.Boolean(),
}


def typed_frame(table: Table, made: Rows, ranks: int) -> pl.DataFrame:
    """The rows with the table's declared columns and types."""
    if not isinstance(made, pl.DataFrame | Mapping):
        values = list(zip(*made, strict=True)) or [()] * len(table.columns)
        made = dict(zip((column.name for column in table.columns), values, strict=True))
    return pl.DataFrame([_series(column, made[column.name], ranks) for column in table.columns])


def make_frame(table: Table, inputs: Inputs) -> pl.DataFrame:
    assert table.make is not None
    return typed_frame(table, table.make(inputs), inputs.ranks)


def encode_derived(table: Table, inputs: Inputs) -> Encoded:
    return encode_frame(table, make_frame(table, inputs), inputs.ranks)


def encode_frame(table: Table, frame: pl.DataFrame, ranks: int) -> Encoded:
    """The file of a whole table, if it passes its checks."""
    for claim, holds in _claims(table, frame, ranks).items():
        if not holds:
            raise DealprintsError(f"{table.name} failed its check that {claim}, so nothing was published")
    schema = arrow_schema(table, ranks)
    arrays = [series.to_arrow().cast(field.type) for series, field in zip(frame, schema, strict=True)]
    return Encoded(write_parquet(schema, [pa.Table.from_arrays(arrays, schema=schema)]), frame.height)


def _series(column: Column, values: pl.Series | Sequence[Any], ranks: int) -> pl.Series:
    if not isinstance(values, pl.Series):
        values = pl.Series(values, dtype=_TYPES.get(column.type, pl.Int128), strict=column.type != "float64")
    return values.cast(_TYPES.get(column.type, pl.Decimal(decimal_digits(ranks), 0))).alias(column.name)


def _claims(table: Table, frame: pl.DataFrame, ranks: int) -> dict[str, bool]:
    required = [column.name for column in table.columns if not column.nullable]
    return {
        **{f"{name} is never empty": not frame[name].has_nulls() for name in required},
        "no two rows share a key": not table.key or frame.n_unique(table.key) == frame.height,
        **{check.claim: check.holds(frame, ranks) for check in table.checks},
    }
