"""What a table is. Schemas, metadata, the SQL catalogue and the data dictionary all come from this.

Declaring is cheap: a module of declarations imports polars, numba and its subject inside `make`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from dealprints.cards.counts import total_deals, total_hands

if TYPE_CHECKING:
    import polars as pl

    from dealprints.plumbing.rows import Kind

# "deals" is a DECIMAL with as many digits as the deck's total of deals.
ColumnType = Literal["int32", "int64", "deals", "float64", "text", "bool"]
Row = tuple[Any, ...]
# A frame, values by column name, or rows in the order of the columns. Each is cast to the declared types.
Rows: TypeAlias = "pl.DataFrame | Mapping[str, Sequence[Any]] | Iterable[Row]"


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    meaning: str
    nullable: bool = False
    kind: Kind | None = None  # how `sql` prints it, where that is not as any number or text


@dataclass(frozen=True)
class Inputs:
    """What `make` is given."""

    ranks: int
    settings: Mapping[str, Any]  # the keys of build.toml that the table declares
    tables: Mapping[str, pl.DataFrame]  # the tables that it declares as inputs
    files: Sequence[Path]  # what its `files` returned


@dataclass(frozen=True)
class Check:
    """Something that must hold of a finished table, given the deck's ranks, before it is published."""

    claim: str
    holds: Callable[[pl.DataFrame, int], bool]


@dataclass(frozen=True)
class Parts:
    """How a table is made a part at a time. Each part is a task of its own, and is kept if a build is killed.

    The things to make are numbered from 0, and `make` gives the rows of a range of them. If `count` names a
    key of build.toml, the table can grow: there is then one row for each number, which depends on that number
    alone, and a row once made is never made again until `version` is raised.
    """

    make: Callable[[Inputs, range], Rows]
    count: int | str
    size: int = 1  # the numbers in one part
    version: int = 1
    prepare: Callable[[], object] = tuple  # runs before any work, to refuse a machine that cannot do it
    known: Callable[[], int] = int  # so many first numbers are only looked up: one part, with no `prepare`


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    make: Callable[[Inputs], Rows] | None  # None if it has `parts`, or the enumeration itself writes it
    key: tuple[str, ...] = ()  # the columns that tell rows apart
    checks: tuple[Check, ...] = ()
    inputs: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    # The table is rebuilt when its declaring module changes, or one of these other subpackages or modules,
    # or anything that they import, or a file that `files` returns or reads.
    code: tuple[str, ...] = ()
    files: Callable[[], Sequence[Path]] = tuple
    full_deck_only: bool = False
    parts: Parts | None = None
    # What a file of configs/tables says, as JSON. The manifest keeps it: a dataset travels without them.
    declared: Mapping[str, Any] | None = None
    # For `verify`: of some rows, the key, and then how often it was dealt in how many shuffles.
    simulate: Callable[[Inputs], Iterable[Row]] | None = None


def decimal_digits(ranks: int) -> int:
    """The precision of a column of deals."""
    return len(str(total_deals(ranks)))


def shares(counts: Iterable[int | Decimal], total: int) -> list[float]:
    """Each count's share of the total. Python divides integers of any size with a single rounding."""
    return [int(count) / total for count in counts]


ALL_DEALS = Check(
    "the deals sum to the deck's total",
    lambda frame, ranks: int(frame["deals"].sum()) == total_deals(ranks),
)
ALL_HANDS = Check(
    "the hands sum to the deck's total",
    lambda frame, ranks: int(frame["hands"].sum()) == total_hands(ranks),
)
