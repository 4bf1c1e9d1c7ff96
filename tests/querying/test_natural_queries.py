"""What an analyst would type, with the Parquet files alone, is right or is refused."""

import json
import re
from collections import defaultdict
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dealprints
from dealprints.reports.dictionary import COMMAND, dictionary_page
from dealprints.tables.registry import SUBJECTS, TABLES
from tests.datasets import flip_byte, manifest_of


def test_a_name_has_one_type_and_one_meaning_and_no_integer_is_narrow(full_dataset):
    uses = defaultdict(dict)
    for name, entry in manifest_of(full_dataset).tables.items():
        for field in pq.read_schema(full_dataset / entry.files[0].path):
            uses[field.name][field.type, field.metadata[b"description"]] = name
            assert not pa.types.is_integer(field.type) or field.type in (pa.int32(), pa.int64()), (
                name,
                field,
            )
    assert {name: kinds for name, kinds in uses.items() if len(kinds) > 1} == {}
    assert not {"north", "east", "south", "west"} & set(uses)


def test_each_table_of_counts_has_probability():
    names = [{column.name for column in table.columns} for table in TABLES.values()]
    assert all(
        "probability" in each for each in names if each & {"deals", "hands", "combinations", "numerator"}
    )


def test_arithmetic_in_pandas_and_polars(full_dataset):
    generic = pd.read_parquet(full_dataset / "generic_dealprints.parquet", columns=["p", "longest_suit"])
    assert round(generic.p @ generic.longest_suit / generic.p.sum(), 3) == 8.351
    assert generic.p @ generic.longest_suit**2 > 2**31
    hand, side = (pl.read_parquet(full_dataset / f"{name}_hcp.parquet") for name in ("hand", "partnership"))
    assert pl.concat([hand, side], how="diagonal").select(pl.col("hcp") * 1000).max().item() == 40_000


@pytest.mark.parametrize(
    "query",
    [
        "FROM specific_dealprints JOIN generic_dealprints USING (id)",
        "SELECT sum(combinations) FROM generic_dealprints",
    ],
)
def test_a_misleading_query_cannot_be_written(dataset, query):
    with pytest.raises(dealprints.InputError, match="Binder Error"):
        dealprints.sql(query, out=dataset)


def test_two_nine_card_fits_by_either_table(full_dataset):
    for rows in ("generic_dealprints WHERE shorter_fit >= 9", "fits WHERE ns_fit >= 9 AND ew_fit >= 9"):
        assert (
            f"{dealprints.sql(f'SELECT sum(probability) FROM {rows}', out=full_dataset).item():.2%}"
            == "24.94%"
        )


def test_every_declared_key_holds(full_dataset):
    resources = {
        each["name"]: each
        for each in json.loads((full_dataset / "datapackage.json").read_text())["resources"]
    }
    followed = set()
    for name, resource in resources.items():
        assert resource["schema"]["primaryKey"]
        if name.startswith("specific") and not name.endswith("020"):
            continue
        for key in resource["schema"].get("foreignKeys", ()):
            own = f"SELECT {', '.join(key['fields'])} FROM '{full_dataset / resource['path']}'"
            other = resources[key["reference"]["resource"]]
            theirs = f"SELECT {', '.join(key['reference']['fields'])} FROM '{full_dataset / other['path']}'"
            assert not duckdb.sql(f"{own} EXCEPT {theirs}").fetchall(), (name, key)
            assert not duckdb.sql(f"{theirs} GROUP BY ALL HAVING count(*) > 1").fetchall(), (name, key)
            followed.add((resource["title"], other["title"]))
    assert followed >= {("specific_dealprints", "generic_dealprints"), ("pattern_pairs", "patterns")}


@pytest.mark.parametrize(
    "path", ["specific_dealprints/part-000.parquet", "generic_dealprints.parquet", "fits.parquet"]
)
def test_a_flipped_bit_fails_its_pages_checksum(dataset, path):
    pq.read_table(dataset / path, page_checksum_verification=True)
    chunk = pq.read_metadata(dataset / path).row_group(0).column(1)
    flip_byte(
        dataset / path,
        (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1,
    )
    with pytest.raises(OSError, match="checksum"):
        pq.read_table(dataset / path, page_checksum_verification=True)


def test_the_data_dictionary_is_current_and_has_every_table_under_its_subject(full_dataset):
    rows = {name: entry.rows for name, entry in manifest_of(full_dataset).tables.items()}
    assert sorted(rows) == sorted(name for names in SUBJECTS.values() for name in names)
    written = (Path(__file__).parents[2] / "docs/data-dictionary.md").read_text(encoding="utf-8")
    assert written == dictionary_page(rows), f"it is stale; after `make all`, run: .venv/bin/{COMMAND}"
    parts = {part.split()[0]: part.partition("\n## ")[0] for part in written.split("\n### ")[1:]}
    for name in rows:
        assert f"{rows[name]:,} rows" in parts[name]
        assert all(f"**`{column}`**" in parts[name] for column in TABLES[name].key)
        columns = [column.name for column in TABLES[name].columns]
        named = set(re.findall(r"`(\w+)`", parts[name]))
        for first, last in re.findall(r"`(\w+)` to `(\w+)`", parts[name]):
            named.update(columns[columns.index(first) : columns.index(last)])
        assert {re.sub("_(low|high)$", "", column) for column in set(columns) - named} <= named, name
    assert "`west_spades` to `south_clubs`: How many spades West holds." in written
    assert "`game_rate` (estimate)" in written and "game_rate_low" not in written
