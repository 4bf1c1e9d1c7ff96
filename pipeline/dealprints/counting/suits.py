"""One suit's layouts, totalled by lengths and by what they add to the tallies, in factored form.

A *row* is the lengths of the seats that are read. A *kind* is a vector of tallies, with each seat's number
of named cards. Many kinds spread over the rows in the same proportions, since only the spots are left to
share out, and those proportions are their *profile*. So

    layouts[row, kind] = row_weight[row, profile of kind] * kind_weight[kind]

and two suits can be paired by profile before their kinds are looked at: 35 profiles stand for the 256 ways
to place four honours.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dealprints.cards.holdings import Suit
from dealprints.counting.arrays import (
    Floats,
    Ints,
    distinct_rows,
    distinct_runs,
    distinct_tuples,
    spans,
    starts_of,
)
from dealprints.counting.layouts import Layouts, suit_layouts
from dealprints.counting.limits import Limits
from dealprints.counting.metrics import LENGTHS
from dealprints.counting.rules import Rule


class Profiles(NamedTuple):
    """The factors, as kernels read them. Kinds are numbered by profile."""

    row_start: Ints
    row_profile: Ints
    row_weight: Floats
    kind_start: Ints  # by profile
    kind_weight: Floats


@dataclass(frozen=True)
class SuitTable:
    layouts: Layouts
    layout_row: Ints
    layout_kind: Ints
    lengths: Ints  # by [seat that is read, row]
    row_layouts: Ints  # the weight of all the layouts in each row
    row_kinds: Ints  # how many kinds each row has
    tallies: Ints  # by [tally, kind], above the least that this suit can add
    profiles: Profiles


@dataclass(frozen=True)
class Suits:
    tables: tuple[SuitTable, ...]
    symbols: tuple[Ints, ...]  # of each tally, by its total above the least that is possible
    spreads: Ints  # by [tally, suit]: the most that the suit adds, above its least


def suit_tables(rule: Rule, limits: Limits) -> Suits | None:
    """None if some suit cannot lie in any way that the rule allows."""
    layouts = [suit_layouts(rule, suit, limits) for suit in Suit]
    if not all(len(each.weights) for each in layouts):
        return None
    least = np.stack([each.tallies.min(axis=1) for each in layouts], axis=1)
    spreads = np.stack([each.tallies.max(axis=1) for each in layouts], axis=1) - least
    symbols = tuple(
        step.symbols[low.sum() - step.tally.bounds[0] :][: spread.sum() + 1]
        for step, low, spread in zip(rule.tally_steps, least, spreads, strict=True)
    )
    tables = []
    for suit, each in enumerate(layouts):
        tallies = [
            stand_ins(symbols[tally], spreads[tally, suit])[each.tallies[tally] - least[tally, suit]]
            for tally in range(len(symbols))
        ]
        tables.append(_factored(each, tallies))
    return Suits(tuple(tables), symbols, spreads)


def stand_ins(symbols: Ints, spread: int) -> Ints:
    """For each part of a total from 0 to `spread`, the least one that fares alike whatever the rest adds."""
    first, places = distinct_rows(sliding_window_view(symbols, len(symbols) - spread))
    return first[places]


def _factored(layouts: Layouts, tallies: list[Ints]) -> SuitTable:
    count = len(layouts.weights)
    lengths = LENGTHS[layouts.holdings]
    named = LENGTHS[layouts.holdings & ~sum(1 << rank for rank in layouts.groups[-1])]
    row_example, row = distinct_tuples(list(lengths), count)
    kind_example, kind = distinct_tuples([*named, *tallies], count)

    cell_example, cell = distinct_tuples([kind, row], count)
    cell_row, cell_kind = row[cell_example], kind[cell_example]
    cell_weight = np.bincount(cell, layouts.weights).astype(np.int64)  # under 4^13, so exact
    cell_start = starts_of(cell_kind, len(kind_example))
    kind_weight = np.gcd.reduceat(cell_weight, cell_start[:-1])
    share = cell_weight // kind_weight[cell_kind]
    model, profile = distinct_runs(
        share * len(row_example) + cell_row, cell_start, np.zeros_like(kind_weight)
    )

    sizes = np.diff(cell_start)[model]
    cells = spans(cell_start[model], sizes)
    by_row = np.argsort(cell_row[cells], kind="stable")
    by_profile = np.argsort(profile, kind="stable")
    return SuitTable(
        layouts=layouts,
        layout_row=row,
        layout_kind=np.argsort(by_profile)[kind],
        lengths=lengths[:, row_example],
        row_layouts=np.bincount(row, layouts.weights).astype(np.int64),
        row_kinds=np.bincount(cell_row),
        tallies=np.array([each[kind_example[by_profile]] for each in tallies], np.int64).reshape(
            len(tallies), len(by_profile)
        ),
        profiles=Profiles(
            row_start=starts_of(cell_row[cells], len(row_example)),
            row_profile=np.repeat(np.arange(len(model)), sizes)[by_row],
            row_weight=share[cells][by_row].astype(np.float64),
            kind_start=starts_of(profile, len(model)),
            kind_weight=kind_weight[by_profile].astype(np.float64),
        ),
    )
