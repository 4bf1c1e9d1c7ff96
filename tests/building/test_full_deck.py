import io
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dealprints.cards.counts import total_deals
from dealprints.cards.notation import Dealprint
from dealprints.dataset.encoders.derived import encode_derived
from dealprints.dataset.encoders.specific import chunk_rows, encode_chunk
from dealprints.enumeration.classes import find_classes
from dealprints.tables.declaration import Inputs
from dealprints.tables.registry import TABLES
from tests.building.helpers import published


def test_published_rows_of_specific_dealprints(full_dataset):
    expected = [
        (int(row["id"]), row["dealprint"], Decimal(row["combinations"])) for row in published("specific-rows")
    ]
    table = pl.scan_parquet(full_dataset / "specific_dealprints")
    found = pl.concat([table.filter(id=number) for number, _, _ in expected]).collect()
    assert found.select("id", "dealprint", "combinations").rows() == expected
    labels = pl.read_parquet(full_dataset / "generic_dealprints.parquet")["dealprint"]
    for text, generic_id in found.select("dealprint", "generic_id").rows():
        assert labels[generic_id - 1] == str(Dealprint.parse(text).generic)


@pytest.mark.parametrize(
    ("table", "figures", "columns"),
    [
        ("longest_suit", "longest-suit", ("longest_suit", "dealprints", "deals")),
        ("most_common", "most-common-generic", ("dealprint", "p", "deals")),
    ],
)
def test_published_summaries(full_dataset, table, figures, columns):
    found = pl.read_parquet(full_dataset / f"{table}.parquet").select(columns).cast(pl.String).rows()
    assert sorted(found) == sorted(tuple(row[column] for column in columns) for row in published(figures))


def test_sizes_of_tables_and_classes(full_dataset):
    sizes = pl.read_parquet(full_dataset / "multiplicities.parquet").select("p", "dealprints").rows()
    assert sizes == [(96, 387_681), (48, 5_371), (24, 140), (16, 5)]
    for name, rows in {"shapes": 560, "patterns": 39, "partnership_shapes": 239_344}.items():
        assert pq.read_metadata(full_dataset / f"{name}.parquet").num_rows == rows


def test_storage_of_specific_dealprints(full_dataset):
    files = sorted((full_dataset / "specific_dealprints").iterdir())
    assert sum(file.stat().st_size for file in files) <= 220_000_000
    next_id = 1
    for metadata in map(pq.read_metadata, files):
        group = metadata.row_group(0)
        assert 100_000 <= group.num_rows == metadata.num_rows <= 1_000_000
        assert group.sorting_columns == (pq.SortingColumn(0),)
        assert all(group.column(n).has_column_index and group.column(n).has_offset_index for n in range(21))
        assert group.column(0).statistics.min == next_id
        next_id += group.num_rows
    assert next_id - 1 == 37_478_624
    assert pq.read_schema(files[0]).field("combinations").type == pa.decimal128(29, 0)


def test_the_largest_deck_needs_34_digits_and_the_letter_f():
    rows = chunk_rows(15)[-1]
    table = pq.read_table(io.BytesIO(encode_chunk(rows[-1000:], find_classes(15)).data))
    assert table.schema.field("combinations").type == pa.decimal128(34, 0)
    last = table.to_pylist()[-1]
    assert (last["id"], last["dealprint"], last["west_spades"]) == (115_479_776, "F000-0F00-00F0-000F", 15)

    shapes = pl.read_parquet(encode_derived(TABLES["shapes"], Inputs(15, {}, {}, ())).data)
    pairs = encode_derived(TABLES["partnership_shapes"], Inputs(15, {}, {"shapes": shapes}, ()))
    assert int(pl.read_parquet(pairs.data)["deals"].sum()) == total_deals(15)
