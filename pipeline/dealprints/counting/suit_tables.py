"""Step 3: the ways in which each suit can lie, totalled by lengths and by what they add to the tallies.

A *row* is the lengths of the seats that are read. A *kind* is a vector of tallies, with each seat's number
of named cards. Many kinds spread over the rows in the same proportions, since only the spots are left to
share out, and those proportions are their *profile*. So

    layouts[row, kind] = row_weight[row, profile of kind] * kind_weight[kind]

and two suits can be paired by profile before their kinds are looked at: 35 profiles stand for the 256 ways
to place four honours.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dealprints.cards.counts import multinomial
from dealprints.cards.holdings import Suit
from dealprints.conditions.holding_tables import HOLDINGS, LENGTHS, HoldingTable, table_with
from dealprints.counting.arrays import (
    Flags,
    Ints,
    chosen_runs,
    distinct_rows,
    distinct_runs,
    distinct_tuples,
    starts_of,
)
from dealprints.counting.limits import Limits, check
from dealprints.counting.rule import Rule
from dealprints.counting.structs import Profiles

_MOST_REMEMBERED = 200_000  # layouts of a suit


@dataclass(frozen=True, eq=False)
class Layouts:
    """Ranks that nothing tells apart form a group. A layout says how many of each group each seat holds."""

    groups: tuple[tuple[int, ...], ...]  # of ranks; the largest group, the spots, is last
    holdings: Ints  # one example of each layout, by [seat that is read, layout]
    weights: Ints  # how many ways of giving out the cards each layout stands for
    tallies: Ints  # what each layout adds, by [tally, layout]


def suit_layouts(rule: Rule, suit: Suit, limits: Limits) -> Layouts:
    places = (rule.allowed.get((seat, suit)) for seat in rule.seats)
    allowed = tuple(None if flags is None else table_with(flags) for flags in places)
    addends = tuple(
        tuple(
            (rule.seats.index(each.seat), each.table, each.times)
            for each in step.tally.addends
            if each.suit == suit
        )
        for step in rule.tally_steps
    )
    tables = {table for each in addends for _, table, _ in each} | {each for each in allowed if each}
    is_small = min(len(allowed) + 1, 4) ** (len(_rank_groups(tables)) - 1) <= _MOST_REMEMBERED // 100
    return (_remembered_layouts if is_small else _layouts)(allowed, addends, limits)


def _layouts(
    allowed: tuple[HoldingTable | None, ...],
    addends: tuple[tuple[tuple[int, HoldingTable, int], ...], ...],
    limits: Limits,
) -> Layouts:
    """`addends` has for each tally the place of a seat among those read, its table and its multiplier."""
    tables = {table for each in addends for _, table, _ in each}
    groups, holdings, weights = layouts_among(
        [each.values > 0 if each else None for each in allowed], tables, limits
    )
    check(len(addends) * len(weights), limits.cells, "sums over named cards")
    tallies = np.zeros((len(addends), len(weights)), np.int32)
    for added, each in zip(tallies, addends, strict=True):
        for place, table, times in each:
            added += (times * table.values)[holdings[place]]
    return Layouts(groups, holdings, weights, tallies)


def layouts_among(
    allowed: list[Flags | None], tables: set[HoldingTable], limits: Limits
) -> tuple[tuple[tuple[int, ...], ...], Ints, Ints]:
    """The groups, holdings and weights of `Layouts`, for seats with these allowed holdings."""
    groups = _rank_groups(tables | {table_with(flags) for flags in allowed if flags is not None})
    options = [HOLDINGS if flags is None else HOLDINGS[flags] for flags in allowed]
    holdings: Ints = np.zeros((len(allowed), 1), np.int64)
    weights: Ints = np.ones(1, np.int64)
    for group in groups:
        shares, ways = _shares(group, options)
        check(len(weights) * len(ways), limits.layouts, "named cards in one suit")
        weights = np.outer(weights, ways).ravel()
        holdings = (holdings[:, :, None] | shares[:, None, :]).reshape(len(allowed), len(weights))
    for place, flags in enumerate(allowed):
        if flags is not None:
            kept = flags[holdings[place]]
            holdings, weights = holdings[:, kept], weights[kept]
    return groups, holdings, weights


def _rank_groups(tables: set[HoldingTable]) -> tuple[tuple[int, ...], ...]:
    groups: dict[tuple[int, ...], list[int]] = {}
    for rank in range(13):
        groups.setdefault(tuple(table.rank_groups[rank] for table in tables), []).append(rank)
    return tuple(sorted(map(tuple, groups.values()), key=len))


def _shares(group: tuple[int, ...], options: list[Ints]) -> tuple[Ints, Ints]:
    """Each way to divide a group's cards among the seats by number, within each seat's allowed holdings.

    Returns one example of each way, by [seat, way], and how many divisions of the cards it stands for.
    """
    mask = sum(1 << rank for rank in group)
    possible = (np.flatnonzero(np.bincount(LENGTHS[each & mask])).tolist() for each in options)
    return _shares_by_number(group, tuple(map(tuple, possible)))


@lru_cache(maxsize=512)
def _shares_by_number(group: tuple[int, ...], possible: tuple[tuple[int, ...], ...]) -> tuple[Ints, Ints]:
    cards = [1 << rank for rank in group]
    examples, ways = [], []
    for counts in product(*possible[:3]):
        left = len(cards) - sum(counts)
        if left < 0 or (len(possible) == 4 and left not in possible[3]):
            continue
        hands, given = [], 0
        for count in (*counts, left):
            hands.append(sum(cards[given : given + count]))
            given += count
        examples.append(hands[: len(possible)])
        ways.append(multinomial((*counts, left)))
    return np.array(examples, np.int64).reshape(len(ways), len(possible)).T, np.array(ways, np.int64)


@dataclass(frozen=True)
class SuitTable:
    layouts: Layouts
    layout_row: Ints
    layout_kind: Ints
    lengths: Ints  # by [seat that is read, row]
    row_layouts: Ints  # the weight of all the layouts in each row
    row_kinds: Ints  # how many kinds each row has
    tallies: Ints  # by [tally, kind]: what the kind adds, minus the suit's minimum
    profiles: Profiles


@dataclass(frozen=True)
class Suits:
    tables: tuple[SuitTable, ...]
    symbols: tuple[Ints, ...]  # of each tally, indexed by its total minus its minimum
    spreads: Ints  # by [tally, suit]: the suit's maximum minus its minimum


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
        merged = (tuple(stand_ins(*pair).tolist()) for pair in zip(symbols, spreads[:, suit], strict=True))
        is_small = len(each.weights) <= _MOST_REMEMBERED
        tables.append((_remembered_table if is_small else _factored)(each, tuple(merged)))
    return Suits(tuple(tables), symbols, spreads)


def stand_ins(symbols: Ints, spread: int) -> Ints:
    """Maps each share of a tally, from 0 to `spread`, to the lowest share that always gives the same result.

    Under "at least 5 points", 5 stands in for a suit's 6 to 10: each passes, whatever the other suits add.
    """
    first, places = distinct_rows(sliding_window_view(symbols, len(symbols) - spread))
    return first[places]


def _factored(layouts: Layouts, merged: tuple[tuple[int, ...], ...]) -> SuitTable:
    """`merged` has each tally's stand-ins."""
    tallies = [
        np.array(each)[added - added.min()] for each, added in zip(merged, layouts.tallies, strict=True)
    ]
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

    starts, cells = chosen_runs(cell_start, model)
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
            row_profile=np.repeat(np.arange(len(model)), np.diff(starts))[by_row],
            row_weight=share[cells][by_row].astype(np.float64),
            kind_start=starts_of(profile, len(model)),
            kind_weight=kind_weight[by_profile].astype(np.float64),
        ),
    )


# Suits are often alike, within one count and from one trial of a search to the next.
_remembered_layouts, _remembered_table = lru_cache(16)(_layouts), lru_cache(16)(_factored)
