"""The values of an expression, to which a levelled set gives equal shares."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

from dealprints.cards.seats import Seat
from dealprints.conditions.tree import (
    ALWAYS,
    AnyOf,
    CaseGrouping,
    Condition,
    Grouping,
    Within,
    all_of,
    cell_of,
    seats_read,
    without_slow_tests,
)
from dealprints.counting.count import count_deals, count_rows
from dealprints.counting.limits import SAMPLING, TRIALS, TooCostly
from dealprints.counting.rule import Row
from dealprints.counting.tallies import conjuncts, seats_of
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted
from dealprints.queries.board_cycle import Setting

Value = str | bool | int | float

MOST_VALUES = 1_000
_FEW_CASES = 32  # which are tried one by one, since that is far quicker than counting calls together


class Level(NamedTuple):
    """One value of each levelled expression, and the test for it."""

    values: tuple[Value, ...]
    test: Condition
    boards: list[Setting]  # on which it may be possible


def levels(condition: Condition, groupings: Sequence[Grouping], boards: Sequence[Setting]) -> list[Level]:
    """Every value that the expressions take on deals that meet the condition, and perhaps some more.

    Only what is asked of the seats that the expressions read is counted, which is far cheaper than the whole.
    """
    seats = {seat for each in groupings for seat in seats_of(each)}
    rows_of = cache(_rows)
    rows: dict[Row, list[Setting]] = {}
    for board in boards:
        parts = conjuncts(board.settle(without_slow_tests(condition)))
        asked = all_of(part for part in parts if seats_read(part) <= seats)
        for row in rows_of(asked, tuple(map(board.settle_grouping, groupings))):
            rows.setdefault(row, []).append(board)
    if len(rows) > MOST_VALUES:
        raise InputError(f"{_named(groupings)} has {len(rows):,} values, and the limit is {MOST_VALUES:,}")
    return [
        Level(tuple(map(cell_of, groupings, row)), all_of(map(_test, groupings, row)), rows[row])
        for row in sorted(rows)
    ]


def may_hold(test: Condition, given: Condition) -> bool:
    """False if each way to pass the test asks of one hand what that hand cannot have, given a condition."""
    if isinstance(test, AnyOf):
        return any(may_hold(part, given) for part in test.parts)
    known = _by_seat(given)
    return all(_possible(all_of([own, known.get(seat, ALWAYS)])) for seat, own in _by_seat(test).items())


@lru_cache(maxsize=256)
def _by_seat(condition: Condition) -> dict[Seat, Condition]:
    """What it asks of each hand alone."""
    parts: dict[Seat, list[Condition]] = {}
    for part in conjuncts(without_slow_tests(condition)):
        if len(seats := seats_read(part)) == 1:
            parts.setdefault(min(seats), []).append(part)
    return {seat: all_of(some) for seat, some in parts.items()}


@lru_cache(maxsize=256)
def _possible(condition: Condition) -> bool:
    with suppress(TooCostly):
        return count_deals(condition, TRIALS) > 0
    return True


def _rows(condition: Condition, groupings: tuple[Grouping, ...]) -> list[Row]:
    cases = [len(each.cases) if isinstance(each, CaseGrouping) else MOST_VALUES for each in groupings]
    if prod(cases) > _FEW_CASES:
        with suppress(TooCostly):
            return list(count_rows(condition, groupings, SAMPLING))
    rows: list[Row] = [()]
    for grouping in groupings:
        if isinstance(grouping, CaseGrouping):
            values = list(range(len(grouping.cases)))
        else:
            try:
                values = [value for (value,) in count_rows(ALWAYS, [grouping])]
            except TooCostly:
                raise InputError(
                    f"{_named([grouping])} has values that cannot be counted: use --mix"
                ) from None
        if len(rows) * len(values) > MOST_VALUES:
            raise InputError(f"{_named(groupings)} may have more values than the limit of {MOST_VALUES:,}")
        rows = [(*row, value) for row in rows for value in values]
    return rows


def _test(grouping: Grouping, value: int) -> Condition:
    if isinstance(grouping, CaseGrouping):
        return grouping.cases[value][1]
    return Within(grouping.terms, ((value, value),))


def _named(groupings: Sequence[Grouping]) -> str:
    return " ".join(f"--level {quoted(each.text)}" for each in groupings)
