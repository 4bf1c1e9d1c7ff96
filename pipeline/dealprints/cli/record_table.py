"""Records as a table for people. They come by the million, so the work is done a column at a time."""

from typing import BinaryIO

import polars as pl
from rich.cells import cell_len

from dealprints.cli.rows import RowFormat, table_lines
from dealprints.plumbing.text import printable

_ROWS_AT_ONCE = 1 << 16


def write_table(stream: BinaryIO, records: pl.DataFrame, row_format: RowFormat, digits: int | None) -> None:
    """Columns that no record fills are left out."""
    shown = [each for each in records if records.is_empty() or each.null_count() < len(records)]
    if row_format is RowFormat.MARKDOWN:
        lines = table_lines([each.name for each in shown], records.to_dicts(), row_format, digits)
        stream.write("".join(f"{line}\n" for line in lines).encode())
        return
    cells = pl.DataFrame([_padded(column) for column in shown])
    line = pl.concat_str(pl.all(), separator="  ").str.strip_chars_end(" ")
    for rows in cells.iter_slices(_ROWS_AT_ONCE):
        stream.write(rows.select(line.str.join("\n").add("\n").cast(pl.Binary)).item())


def _padded(column: pl.Series) -> pl.Series:
    """The heading, its rule and the cells, all of one width on a screen."""
    text = (column.list.join(" ") if column.dtype == pl.List else column.cast(pl.String)).fill_null("")
    odd = {cell: printable(cell) for cell in text.filter(text.str.contains("[^ -~]")).unique()}
    widest = text.str.len_chars().filter(~text.is_in(list(odd))).max() if odd else text.str.len_chars().max()
    width = max(len(column.name), widest if isinstance(widest, int) else 0, *map(cell_len, odd.values()))
    cells = pl.concat([pl.Series(column.name, [column.name, "-" * width]), text])
    if odd:  # a wide or combining character does not take one place
        padded = {cell: safe + " " * (width - cell_len(safe)) for cell, safe in odd.items()}
        return cells.replace_strict(padded, default=cells.str.pad_end(width))
    return cells.str.pad_start(width) if column.dtype.is_integer() else cells.str.pad_end(width)
