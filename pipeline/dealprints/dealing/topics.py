"""The topics of a mixed set, and the values of an expression that a levelled set gives equal shares."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from math import prod
from numbers import Real
from typing import Any, NamedTuple, TypeVar

from dealprints.cards.seats import Seat
from dealprints.conditions.tree import (
    ALWAYS,
    AnyOf,
    CaseGrouping,
    Condition,
    Filter,
    Grouping,
    Statement,
    Within,
    all_of,
    seats_read,
    without_slow_tests,
)
from dealprints.counting.count import count_deals, count_rows
from dealprints.counting.limits import SAMPLING, TRIALS, TooCostly
from dealprints.counting.rule import Row
from dealprints.counting.tallies import conjuncts
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import plain, quoted
from dealprints.queries.board_cycle import Setting
from dealprints.queries.request import as_list

T = TypeVar("T")
Shares = Mapping[str, float | Fraction | str] | Sequence[PathLike] | PathLike
Reader = Callable[[PathLike], Filter]
Value = str | bool | int | float

MOST_TOPICS = 100
MOST_VALUES = 1_000
_ROUNDING = Fraction(1, 100)  # by which a stated share may be out, as 33% is for a third
_FEW_CASES = 32  # which are tried one by one, since that is far quicker than counting calls together

_WITH_SHARE = re.compile(r"(.*[^<>!=\s])\s*=\s*([-+]?[0-9.,/]{1,20}\s*%?)\s*", re.DOTALL)
_MISTYPED = re.compile(
    r"\s*[\w./-]{1,200}(\s*:\s*[0-9]|(\s*=\s*[0-9.]+%?)?\s*,\s*[a-z]|\s*=\s*[0-9.]+%?[\s;]+[a-z])", re.I
)


@dataclass(frozen=True, eq=False)
class Topic:
    name: str | None  # as it was given; None in a set that is not mixed
    share: Fraction  # of the whole set, once `read_topics` has them all
    stated: str  # its share or weight as it was given, if it was
    statements: tuple[Statement, ...]
    filter: Filter

    @property
    def condition(self) -> Condition:
        return all_of(each.condition for each in self.statements)


class Level(NamedTuple):
    """One value of each levelled expression, and the test for it."""

    values: tuple[Value, ...]
    test: Condition
    boards: list[Setting]  # on which it may be possible


def read_topics(mix: Shares, read: Reader) -> list[Topic]:
    """From filters by their shares, or from texts such as `stayman=2`, where no share is a weight of 1."""
    entries: list[Any] = list(mix.items()) if isinstance(mix, Mapping) else as_list(mix)
    if len(entries) > MOST_TOPICS:
        raise InputError(f"a mix has {len(entries):,} topics, and the limit is {MOST_TOPICS}")
    topics: dict[str | None, Topic] = {}
    for entry in entries:
        topic = _topic(entry[0], entry[1], read) if isinstance(mix, Mapping) else _typed_topic(entry, read)
        if topics.setdefault(topic.name, topic) is not topic:
            raise InputError(f"the topic {quoted(str(topic.name))} is in the mix twice: give it one share")
    shares = _shares_of_the_whole(list(topics.values()))
    return [replace(topic, share=share) for topic, share in zip(topics.values(), shares, strict=True)]


def _shares_of_the_whole(topics: list[Topic]) -> list[Fraction]:
    """A percentage or a fraction is a share of the whole, and weights divide the rest."""
    fixed = [topic for topic in topics if re.search("[%/]", topic.stated)]
    decimals = [topic for topic in topics if topic not in fixed and topic.share < 1]
    weighted = [topic for topic in topics if topic not in fixed + decimals]
    if decimals and any(topic.stated for topic in weighted):
        name, share = decimals[0].name, decimals[0].share
        raise InputError(
            f"{decimals[0].stated} for {quoted(str(name))} may be a share of the whole or a weight: "
            f"write {float(100 * share):g}%, or give whole numbers as weights"
        )
    if fixed or weighted:  # decimals alone are the same shares on either reading
        fixed += decimals
    else:
        weighted = decimals
    total = sum((topic.share for topic in fixed), Fraction())
    if weighted and total >= 1:
        raise InputError(
            f"the shares come to {float(total):.0%}, and leave nothing for {quoted(str(weighted[0].name))}"
        )
    if fixed and not weighted and abs(total - 1) > _ROUNDING * len(fixed):
        hint = ": make them 100%, or add a topic with no share to take the rest" if total < 1 else ""
        raise InputError(f"the shares come to {float(total):.0%} of the boards{hint}")
    unit = (1 - total) / sum(topic.share for topic in weighted) if weighted else 0
    return [
        topic.share * unit if topic in weighted else topic.share / (1 if weighted else total)
        for topic in topics
    ]


def _typed_topic(typed: PathLike, read: Reader) -> Topic:
    """A last `=2` is the share, unless only the whole is a filter, as in `s.aces=2`."""
    if not isinstance(typed, str):
        return _topic(typed, None, read)
    found = _WITH_SHARE.fullmatch(plain(typed))
    try:
        return _topic(typed[: found.end(1)], found[2], read) if found else _topic(typed, None, read)
    except InputError as error:
        with suppress(InputError):
            return _topic(typed, None, read)
        if _MISTYPED.match(typed):
            hint = "Give each topic by itself, as in --mix lesson-stayman=2 --mix lesson-transfers=1."
            raise InputError(f"{error}\n{hint}") from None
        raise


def _topic(source: PathLike, share: object, read: Reader) -> Topic:
    name = str(source or "").strip()
    if not name:
        raise InputError("a topic of a mix needs a filter, as in lesson-stayman=2")
    weight = Fraction(1) if share is None else _share(name, share)
    try:
        loaded = read(source.strip() if isinstance(source, str) else source)
    except InputError as error:
        raise InputError(f"the topic {quoted(name)}: {error}") from None
    return Topic(
        name, weight, "" if share is None else "".join(str(share).split()), loaded.statements, loaded
    )


def agreed(settings: Sequence[T | None], what: str, flag: str) -> T | None:
    """The dealer, or the vulnerability, that every topic's script sets."""
    if len(set(settings)) > 1:
        warn(f"the topics do not all set the same {what}, so it follows the usual cycle; {flag} fixes one")
        return None
    return next(iter(settings), None)


def _share(name: str, share: object) -> Fraction:
    with suppress(ValueError, ZeroDivisionError):
        digits, percent, more = str(share).strip().partition("%")
        if isinstance(share, Real | str) and not more and (number := Fraction(digits)) > 0:
            return number / 100 if percent else number
    raise InputError(f"the share of {quoted(name)} must be a number above 0, not {quoted(str(share))}")


def levels(condition: Condition, groupings: Sequence[Grouping], boards: Sequence[Setting]) -> list[Level]:
    """Every value that the expressions take on deals that meet the condition, and perhaps some more.

    Only what is asked of the seats that the expressions read is counted, which is far cheaper than the whole.
    """
    seats = {seat for each in groupings for test in _tests(each) for seat in seats_read(test)}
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
        Level(tuple(map(_value, groupings, row)), all_of(map(_test, groupings, row)), rows[row])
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


def _tests(grouping: Grouping) -> list[Condition]:
    return (
        [case for _, case in grouping.cases] if isinstance(grouping, CaseGrouping) else [_test(grouping, 0)]
    )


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


def _value(grouping: Grouping, value: int) -> Value:
    label = grouping.label(value)
    return float(label) if isinstance(label, Fraction) else label


def _named(groupings: Sequence[Grouping]) -> str:
    return " ".join(f"--level {quoted(each.text)}" for each in groupings)
