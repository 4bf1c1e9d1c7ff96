"""The structures of parquet.thrift that this writer uses, with the names and numbers that they have there."""

from dealprints.dataset.encoders.parquet.thrift import structure

file_meta_data = structure(
    version=1, schema=2, num_rows=3, row_groups=4, key_value_metadata=5, created_by=6, column_orders=7
)
key_value = structure(key=1, value=2)
column_order = structure(type_order=1)

schema_element = structure(
    type=1,
    type_length=2,
    repetition_type=3,
    name=4,
    num_children=5,
    converted_type=6,
    scale=7,
    precision=8,
    logical_type=10,
)
logical_type = structure(string=1, decimal=5)
decimal_type = structure(scale=1, precision=2)

row_group = structure(
    columns=1, total_byte_size=2, num_rows=3, sorting_columns=4, file_offset=5, total_compressed_size=6
)
sorting_column = structure(column_idx=1, descending=2, nulls_first=3)
column_chunk = structure(
    file_offset=2,
    meta_data=3,
    offset_index_offset=4,
    offset_index_length=5,
    column_index_offset=6,
    column_index_length=7,
)
column_meta_data = structure(
    type=1,
    encodings=2,
    path_in_schema=3,
    codec=4,
    num_values=5,
    total_uncompressed_size=6,
    total_compressed_size=7,
    data_page_offset=9,
    dictionary_page_offset=11,
    statistics=12,
)
statistics = structure(
    null_count=3, max_value=5, min_value=6, is_max_value_exact=7, is_min_value_exact=8, nan_count=9
)

page_header = structure(
    type=1,
    uncompressed_page_size=2,
    compressed_page_size=3,
    crc=4,
    data_page_header=5,
    dictionary_page_header=7,
)
data_page_header = structure(
    num_values=1, encoding=2, definition_level_encoding=3, repetition_level_encoding=4
)
dictionary_page_header = structure(num_values=1, encoding=2)

column_index = structure(
    null_pages=1, min_values=2, max_values=3, boundary_order=4, null_counts=5, nan_counts=8
)
offset_index = structure(page_locations=1)
page_location = structure(offset=1, compressed_page_size=2, first_row_index=3)
