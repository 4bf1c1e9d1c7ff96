"""Pages, the page index and the footer."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate, pairwise
from typing import Any

import pyarrow as pa

from dealprints.dataset.encoders.parquet import structures as parquet
from dealprints.dataset.encoders.parquet.thrift import Long, Struct, Value, encode

_MAGIC = b"PAR1"
_CREATED_BY = "dealprints version 1.0.0 (build 1)"  # of this writer, so a release changes no byte
_ZSTD = 6
_INT32, _DOUBLE, _BYTE_ARRAY, _FIXED_LEN_BYTE_ARRAY = 1, 5, 6, 7
_DATA_PAGE, _DICTIONARY_PAGE = 0, 2
_UTF8, _DECIMAL = 0, 5  # the converted types, which older readers go by
_REQUIRED = 0
_UNORDERED, _ASCENDING = 0, 1


class Encoding(Enum):
    PLAIN = 0
    RLE = 3
    DELTA_BINARY_PACKED = 5
    DELTA_BYTE_ARRAY = 7
    RLE_DICTIONARY = 8


@dataclass(frozen=True)
class Body:
    """A page's values, encoded and compressed."""

    values: int
    size: int  # before compression
    data: pa.Buffer

    @classmethod
    def compress(cls, values: int, encoded: Any, level: int) -> "Body":
        return cls(values, len(encoded), pa.Codec("zstd", level).compress(encoded))


@dataclass(frozen=True)
class Page:
    body: Body
    least: Any
    greatest: Any


@dataclass(frozen=True)
class ColumnChunk:
    """One column of the file."""

    encoding: Encoding
    pages: Sequence[Page]
    dictionary: Sequence[Any] = ()


def parquet_file(schema: pa.Schema, chunks: Sequence[ColumnChunk]) -> bytes:
    """A file of one row group. No column has a null or a NaN, and the rows ascend by the first one."""
    file, types = _File(), [_StoredType.of(field.type) for field in schema]
    written = list(map(file.add_chunk, schema.names, types, chunks))
    compressed_size = file.end - len(_MAGIC)
    rows = Long(sum(page.body.values for page in chunks[0].pages))
    group = parquet.row_group(
        columns=file.add_page_index(written),
        total_byte_size=Long(sum(each.size for each in written)),
        num_rows=rows,
        sorting_columns=[parquet.sorting_column(column_idx=0, descending=False, nulls_first=False)],
        file_offset=Long(len(_MAGIC)),
        total_compressed_size=Long(compressed_size),
    )
    root = parquet.schema_element(name="schema", num_children=len(schema))
    metadata = {**schema.metadata, b"ARROW:schema": b64encode(schema.serialize())}
    footer = encode(
        parquet.file_meta_data(
            version=1,  # the format asks this of every writer, whatever its encodings
            schema=[root, *map(_StoredType.schema_element, types, schema.names)],
            num_rows=rows,
            row_groups=[group],
            key_value_metadata=[parquet.key_value(key=key, value=value) for key, value in metadata.items()],
            created_by=_CREATED_BY,
            column_orders=[parquet.column_order(type_order={}) for _ in types],
        )
    )
    return b"".join([*file.parts, footer, struct.pack("<I", len(footer)), _MAGIC])


@dataclass(frozen=True)
class _WrittenChunk:
    """What the page index and the footer will say of a column's pages."""

    meta_data: Struct
    column_index: Struct
    offset_index: Struct
    size: int  # before compression


class _File:
    """All that comes before the footer."""

    def __init__(self) -> None:
        self.parts: list[Any] = [_MAGIC]
        self.end = len(_MAGIC)

    def add_chunk(self, name: str, stored: "_StoredType", chunk: ColumnChunk) -> _WrittenChunk:
        start, bodies = self.end, [page.body for page in chunk.pages]
        encodings = [chunk.encoding, Encoding.RLE]
        if chunk.dictionary:
            entries = Body.compress(len(chunk.dictionary), stored.plain(chunk.dictionary), level=1)
            self._add(_dictionary_header(entries), entries.data)
            bodies.append(entries)
            encodings.append(Encoding.PLAIN)
        places = [self._add(_data_header(page.body, chunk.encoding), page.body.data) for page in chunk.pages]
        *first_rows, rows = 0, *accumulate(page.body.values for page in chunk.pages)
        size = self.end - start + sum(body.size - len(body.data) for body in bodies)
        meta_data = parquet.column_meta_data(
            type=stored.physical,
            encodings=[encoding.value for encoding in encodings],
            path_in_schema=[name],
            codec=_ZSTD,
            num_values=Long(rows),
            total_uncompressed_size=Long(size),
            total_compressed_size=Long(self.end - start),
            data_page_offset=Long(places[0][0]),
            dictionary_page_offset=Long(start) if chunk.dictionary else None,
            statistics=_statistics(stored, chunk.pages),
        )
        locations = [
            parquet.page_location(offset=Long(offset), compressed_page_size=length, first_row_index=Long(row))
            for (offset, length), row in zip(places, first_rows, strict=True)
        ]
        offset_index = parquet.offset_index(page_locations=locations)
        return _WrittenChunk(meta_data, _column_index(stored, chunk.pages), offset_index, size)

    def add_page_index(self, chunks: Sequence[_WrittenChunk]) -> list[Struct]:
        """Gives the footer's entry for each column, which says where its two parts of the index are."""
        bounds = [self._add(encode(chunk.column_index)) for chunk in chunks]
        offsets = [self._add(encode(chunk.offset_index)) for chunk in chunks]
        return [
            parquet.column_chunk(
                file_offset=Long(0),
                meta_data=chunk.meta_data,
                offset_index_offset=Long(offsets_start),
                offset_index_length=offsets_size,
                column_index_offset=Long(bounds_start),
                column_index_length=bounds_size,
            )
            for chunk, (bounds_start, bounds_size), (offsets_start, offsets_size) in zip(
                chunks, bounds, offsets, strict=True
            )
        ]

    def _add(self, *parts: Any) -> tuple[int, int]:
        """Where the parts start, and their size."""
        start, size = self.end, sum(map(len, parts))
        self.parts += parts
        self.end += size
        return start, size


@dataclass(frozen=True)
class _StoredType:
    physical: int
    converted: int | None = None
    logical: "Struct | None" = None
    digits: int | None = None  # of a decimal, which is always whole

    @classmethod
    def of(cls, arrow: pa.DataType) -> "_StoredType":
        if pa.types.is_decimal(arrow):
            decimal = parquet.logical_type(decimal=parquet.decimal_type(scale=0, precision=arrow.precision))
            return cls(_FIXED_LEN_BYTE_ARRAY, _DECIMAL, decimal, arrow.precision)
        return {
            "int32": cls(_INT32),
            "double": cls(_DOUBLE),
            "string": cls(_BYTE_ARRAY, _UTF8, parquet.logical_type(string={})),
        }[str(arrow)]

    @property
    def width(self) -> int | None:
        """Of a decimal, in bytes."""
        return (10**self.digits).bit_length() // 8 + 1 if self.digits else None

    def schema_element(self, name: str) -> Struct:
        return parquet.schema_element(
            type=self.physical,
            type_length=self.width,
            repetition_type=_REQUIRED,
            name=name,
            converted_type=self.converted,
            scale=0 if self.digits else None,
            precision=self.digits,
            logical_type=self.logical,
        )

    def plain(self, values: Sequence[Any]) -> bytes:
        """PLAIN encoding; text is bare, as statistics hold it."""
        if self.physical == _BYTE_ARRAY:
            return "".join(values).encode()
        if width := self.width:
            return b"".join([value.to_bytes(width) for value in values])
        return struct.pack(f"<{len(values)}{'d' if self.physical == _DOUBLE else 'i'}", *values)


def _dictionary_header(body: Body) -> bytes:
    details = parquet.dictionary_page_header(num_values=body.values, encoding=Encoding.PLAIN.value)
    return _header(body, type=_DICTIONARY_PAGE, dictionary_page_header=details)


def _data_header(body: Body, encoding: Encoding) -> bytes:
    details = parquet.data_page_header(
        num_values=body.values,
        encoding=encoding.value,
        definition_level_encoding=Encoding.RLE.value,
        repetition_level_encoding=Encoding.RLE.value,
    )
    return _header(body, type=_DATA_PAGE, data_page_header=details)


def _header(body: Body, **fields: Value) -> bytes:
    crc = int.from_bytes(zlib.crc32(body.data).to_bytes(4), signed=True)
    sizes = {"uncompressed_page_size": body.size, "compressed_page_size": len(body.data)}
    return encode(parquet.page_header(**sizes, crc=crc, **fields))


def _statistics(stored: _StoredType, pages: Sequence[Page]) -> Struct:
    return parquet.statistics(
        null_count=Long(0),
        max_value=stored.plain([max(page.greatest for page in pages)]),
        min_value=stored.plain([min(page.least for page in pages)]),
        is_max_value_exact=True,
        is_min_value_exact=True,
        nan_count=Long(0) if stored.physical == _DOUBLE else None,  # else a reader must expect some
    )


def _column_index(stored: _StoredType, pages: Sequence[Page]) -> Struct:
    ascending = all(a.least <= b.least and a.greatest <= b.greatest for a, b in pairwise(pages))
    return parquet.column_index(
        null_pages=[False for _ in pages],
        min_values=[stored.plain([page.least]) for page in pages],
        max_values=[stored.plain([page.greatest]) for page in pages],
        boundary_order=_ASCENDING if ascending else _UNORDERED,
        null_counts=[Long(0) for _ in pages],
        nan_counts=[Long(0) for _ in pages] if stored.physical == _DOUBLE else None,
    )
