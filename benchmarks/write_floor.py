"""Prints the seconds and bytes that a general Parquet writer needs for a dataset's finished columns.

    write_floor.py pyarrow|polars DATASET THREADS

Only the writing is timed. The files are read a few at a time, since all the columns would fill 3 GB.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

DELTAS = {
    **dict.fromkeys(("id", "generic_id"), "DELTA_BINARY_PACKED"),
    **dict.fromkeys(("dealprint", "suitwise_dealprint", "matrix"), "DELTA_BYTE_ARRAY"),
}


def write_with_pyarrow(table: pa.Table, path: Path) -> None:
    """With the build's own encodings, levels and sizes."""
    deltas = {name: DELTAS[name] for name in table.column_names if name in DELTAS}
    levels = {"DELTA_BINARY_PACKED": 1, None: 2, "DELTA_BYTE_ARRAY": 3}
    pq.write_table(
        table,
        path,
        compression="zstd",
        compression_level={name: levels[deltas.get(name)] for name in table.column_names},
        column_encoding=deltas,
        use_dictionary=[name for name in table.column_names if name not in deltas],
        row_group_size=1_000_000,
        max_rows_per_page=500_000,
        data_page_size=1 << 26,
        write_page_index=True,
    )


def write_with_polars(frame: pl.DataFrame, path: Path) -> None:
    """It has no choice of encodings."""
    frame.write_parquet(path, compression_level=3, row_group_size=1_000_000, data_page_size=1 << 22)


def main(writer: str, dataset: Path, threads: int) -> None:
    read, write = {
        "pyarrow": (lambda path: pq.read_table(path).combine_chunks(), write_with_pyarrow),
        "polars": (lambda path: pl.read_parquet(path).rechunk(), write_with_polars),
    }[writer]
    files = [*sorted(dataset.glob("specific_dealprints/*.parquet")), dataset / "generic_dealprints.parquet"]
    seconds = 0.0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(files), 4 * threads):
            batch = files[first : first + 4 * threads]
            tables = [read(path) for path in batch]
            start = time.perf_counter()
            list(pool.map(write, tables, [Path(scratch, path.name) for path in batch]))
            seconds += time.perf_counter() - start
        print(seconds, sum(path.stat().st_size for path in Path(scratch).iterdir()))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
