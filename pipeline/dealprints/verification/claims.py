"""Something that should hold of a table, and the ways to put it to the test."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from dealprints.dataset.manifest import FORMAT_VERSION
from dealprints.plumbing.text import counted, quoted
from dealprints.verification.deck import Deck

# Two correct ways to divide differ by a few units in the last of a float's 16 digits.
TOLERANCE = 1e-13

Method = Literal["checksum", "recount", "simulation", "published", "consistency"]


@dataclass(frozen=True)
class Claim:
    text: str
    problem: str | None = None  # the first thing found that contradicts it
    method: Method = "consistency"
    checked: bool = True  # if not, the problem says what stood in the way


@dataclass(frozen=True)
class Dataset:
    """What a check may know besides its own table."""

    deck: Deck
    config: Mapping[str, Any]  # the manifest's
    table: Callable[[str], pl.DataFrame | None]  # another table, unless it is absent or damaged
    # Given a table's name, rows and key: the claims that it is what its filters and systems give.
    recounted: Callable[[str, pl.DataFrame, Sequence[str]], Iterator[Claim]]
    format_version: int = FORMAT_VERSION


# Each module here whose name ends in `_checks` gives one for each of its tables, by name, in `CHECKS`.
TableCheck = Callable[[pl.DataFrame, Dataset], Iterator[Claim]]


def all_of(*checks: TableCheck) -> TableCheck:
    return lambda table, dataset: (claim for check in checks for claim in check(table, dataset))


def recomputed(expected: Callable[[Deck], pl.DataFrame], *key: str) -> TableCheck:
    return lambda table, dataset: iter([same_table(table, expected(dataset.deck), key)])


def adds_up(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    count, total = ("hands", dataset.deck.hands) if "hands" in table else ("deals", dataset.deck.deals)
    yield equal(f"the {count} sum to the deck's total", int(table[count].cast(pl.Int128).sum()), total)


def equal(text: str, found: int, expected: int) -> Claim:
    return Claim(text, None if found == expected else f"found {found:,}, not {expected:,}")


def close(found: pl.Expr, expected: pl.Expr, slack: float = 0) -> pl.Expr:
    return (found - expected).abs() <= expected.abs() * TOLERANCE + slack


def share(count: str, total: int) -> pl.Expr:
    return pl.col(count).cast(pl.Float64) / float(total)


def each_row(text: str, table: pl.DataFrame, holds: pl.Expr, key: Sequence[str]) -> Claim:
    """The claim that every row meets a condition. A row where it is null does not."""
    row = _first(table.select(~holds.fill_null(False)).to_series())
    return Claim(text, None if row is None else f"not so for {_named(table, row, key)}")


def unique(table: pl.DataFrame, key: Sequence[str]) -> Claim:
    return each_row(f"no two rows have one {' and '.join(key)}", table, pl.struct(key).is_unique(), key)


def same_table(table: pl.DataFrame, expected: pl.DataFrame, key: Sequence[str]) -> Claim:
    text = "every cell is as recomputed"
    if others := [name for name in table.columns if name not in expected.columns]:
        return Claim(text, f"it has another column, {quoted(others[0])}", "recount")
    return same_rows(text, table, expected, key)


def same_rows(
    text: str,
    table: pl.DataFrame,
    expected: pl.DataFrame,
    key: Sequence[str],
    *,
    in_order: bool = False,
    slack: float = 0,
    method: Method = "recount",
) -> Claim:
    """The claim that a table has just the expected rows, in their columns. Floats may be off by `slack`."""
    table = table.select(expected.columns)
    if not in_order:
        table, expected = table.sort(key), expected.sort(key)
    if table.height != expected.height:
        return Claim(text, f"it has {counted(table.height, 'row')}, not {expected.height:,}", method)
    for column in dict.fromkeys([*key, *expected.columns]):
        row = _first(_differs(table[column], expected[column], slack))
        if row is not None:
            found, wanted = _shown(table[column][row]), _shown(expected[column][row])
            return Claim(text, f"for {_named(expected, row, key)}, {column} is {found}, not {wanted}", method)
    return Claim(text, None, method)


def _differs(found: pl.Series, expected: pl.Series, slack: float) -> pl.Series:
    if found.dtype.is_float() and expected.dtype.is_float():
        agrees = pl.select(close(pl.lit(found), pl.lit(expected), slack)).to_series().fill_null(False)
        return ~(agrees | found.is_null() & expected.is_null())
    if found.dtype == expected.dtype or (found.dtype.is_integer() and expected.dtype.is_integer()):
        return found.ne_missing(expected)
    return pl.repeat(True, len(found), eager=True)  # a count kept as a float or as text is wrong too


def _first(marks: pl.Series) -> int | None:
    return marks.arg_max() if marks.any() else None


def _named(table: pl.DataFrame, row: int, key: Sequence[str]) -> str:
    return ", ".join(f"{column} {_shown(table[column][row])}" for column in key)


def _shown(value: object) -> str:
    return quoted(value) if isinstance(value, str) else "null" if value is None else str(value)
