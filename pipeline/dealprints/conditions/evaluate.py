"""Whether each of many deals meets a condition, by table look-ups in numpy."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial, reduce
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.holding_tables import LENGTHS, table_of
from dealprints.conditions.tree import (
    SLOW,
    UNBOUNDED,
    UNKNOWN,
    AllOf,
    AnyOf,
    ArithmeticTerm,
    BoardIn,
    ChoiceTerm,
    Condition,
    FitTerm,
    Grouping,
    HoldingTerm,
    Linear,
    NoneOf,
    NumberGrouping,
    ParTerm,
    RandomTerm,
    RecordTerm,
    RecordTest,
    ShapeIn,
    ShapeTerm,
    Sum,
    Term,
    TricksTerm,
    Within,
    contents,
    cost_of,
    roots_of,
)
from dealprints.plumbing.errors import DealprintsError

if TYPE_CHECKING:
    import polars as pl

Array = NDArray[Any]
Flags = NDArray[np.bool_]

_BLOCK = 1 << 15  # deals at a time: a megabyte, which stays in the processor's cache
_FEW = 256  # deals that cost less to test again than to pick out


class Known(TypedDict, total=False):
    """What is known of some deals besides their cards, with a row a deal.

    A dealer or vulnerability of -1 is unknown. A test of that, of a null or of anything left out is false.
    """

    dealers: NDArray[np.int8] | None
    vulnerabilities: NDArray[np.int8] | None
    records: pl.DataFrame | None
    tricks: NDArray[np.int8] | None  # by [deal, declarer, strain]; without them, deals are solved


def passing(condition: Condition, holdings: Holdings, **known: Unpack[Known]) -> Flags:
    """Which deals pass."""
    return _by_blocks(lambda batch: batch.meets(condition), [condition], holdings, known, np.bool_)


def passing_each(conditions: Sequence[Condition], holdings: Holdings) -> list[Flags]:
    """Which deals pass each condition. What the conditions share is tested once."""
    batch = _Batch(holdings, np.arange(len(holdings)), {}, slow=False)
    return [batch.meets(condition) for condition in conditions]


def sum_values(terms: Sum, holdings: Holdings, **known: Unpack[Known]) -> NDArray[np.int64]:
    """The value of a sum on each deal."""
    return _by_blocks(
        lambda batch: batch.total(terms), [term for _, term in terms], holdings, known, np.int64
    )


def group_values(grouping: Grouping, holdings: Holdings, **known: Unpack[Known]) -> NDArray[np.int64]:
    """For each deal, what `grouping.label` takes: the value of the sum, or the number of the case."""

    def values(batch: _Batch) -> Array:
        if isinstance(grouping, NumberGrouping):
            numbers = batch.total(grouping.terms).astype(np.int64)
            return np.where(batch.meets(grouping.known), numbers, UNKNOWN)
        return np.select(
            [batch.meets(case) for _, case in grouping.cases], range(len(grouping.cases)), UNKNOWN
        )

    return _by_blocks(values, roots_of(grouping), holdings, known, np.int64)


def one_search(test: Condition | Term) -> tuple[TricksTerm, int, bool] | None:
    """If the test asks only whether a declarer takes at least so many tricks: that, and the answer wanted."""
    match test:
        case Within(((1, TricksTerm() as term),), ((low, high),)) if low <= 0 or high >= 13:
            return (term, low, True) if high >= 13 else (term, high + 1, False)
    return None


def record_fields(asked: Condition | Grouping) -> set[str]:
    """The columns that are read from the records."""
    return {part.field for part in contents(*roots_of(asked)) if isinstance(part, RecordTest | RecordTerm)}


def _needs_solver(roots: Sequence[Condition | Term], known: Known) -> bool:
    if all(cost_of(root) < SLOW for root in roots):
        return False
    return known.get("tricks") is None or any(isinstance(part, ParTerm) for part in contents(*roots))


def _by_blocks(
    work: Callable[[_Batch], Array],
    roots: Sequence[Condition | Term],
    holdings: Array,
    known: Known,
    kind: type,
) -> Array:
    results: Array = np.empty(len(holdings), kind)
    slow = _needs_solver(roots, known)
    for start in range(0, len(holdings), _BLOCK):
        block = holdings[start : start + _BLOCK]
        rows = np.arange(start, start + len(block))
        results[start : start + _BLOCK] = work(_Batch(block, rows, known, slow))
    return results


class _Batch:
    """Some deals, and what has been worked out about them or about a batch that they were picked from."""

    def __init__(
        self,
        holdings: Array,
        rows: Array,
        known: Known,
        slow: bool,
        origin: tuple[_Batch, Array] | None = None,
    ) -> None:
        self._holdings = holdings
        self._rows = rows  # their places in what is known
        self._known = known
        self._slow = slow  # some test is worth making last, and only on the deals that need it
        self._origin = origin
        self._results: dict[Hashable, Array] = {}

    def meets(self, condition: Condition) -> Flags:
        result = self._recalled(condition)  # as `_once` does, with fewer frames for a deep condition
        if result is None:
            result = self._results[condition] = self._test(condition)
        return result

    def total(self, terms: Sum) -> Array:
        return self._once(terms, lambda: self._add(_tables(terms)))

    def _once(self, key: Hashable, work: Callable[[], Array]) -> Array:
        result = self._recalled(key)
        if result is None:
            result = self._results[key] = work()
        return result

    def _recalled(self, key: Hashable) -> Array | None:
        result = self._results.get(key)
        if result is None and self._origin:
            batch, picked = self._origin
            if (whole := batch._recalled(key)) is not None:
                result = self._results[key] = whole.take(picked)
        return result

    def _test(self, condition: Condition) -> Flags:
        match condition:
            case AllOf():
                return self._all_are(True, condition.parts)
            case AnyOf():
                return ~self._all_are(False, condition.parts)
            case NoneOf():
                return self._all_are(False, condition.parts)
            case Within() if (
                self._slow and self._known.get("tricks") is None and (asked := one_search(condition))
            ):
                return self._takes(*asked)
            case Within(terms, ranges):
                return in_ranges(self.total(terms), ranges)
            case ShapeIn(seat, shapes):
                return _shape_flags(shapes).take(self._shapes(seat))
            case BoardIn(dealers, vulnerabilities):
                return self._among("dealers", dealers) & self._among("vulnerabilities", vulnerabilities)
            case RecordTest():
                return self._record_passes(condition)

    def _all_are(self, wanted: bool, parts: tuple[Condition, ...]) -> Flags:
        """Whether every part has the wanted truth. Once most deals are decided, the rest go on alone."""
        size = len(self._rows)
        batch, places, open_ = self, None, np.ones(size, np.bool_)
        for part in sorted(parts, key=cost_of) if self._slow else parts:
            left = np.count_nonzero(open_)
            if left == 0:
                break
            if (len(open_) > _FEW and left <= len(open_) // 3) or (self._slow and left < len(open_)):
                picked = np.flatnonzero(open_)
                places = picked if places is None else places.take(picked)
                batch, open_ = batch._narrowed(picked), np.ones(left, np.bool_)
            open_ &= batch.meets(part) if wanted else ~batch.meets(part)
        if places is None:
            return open_
        result = np.zeros(size, np.bool_)
        result[places] = open_
        return result

    def _narrowed(self, picked: Array) -> _Batch:
        holdings, rows = self._holdings.take(picked, axis=0), self._rows.take(picked)
        return _Batch(holdings, rows, self._known, self._slow, (self, picked))

    def _add(self, tables: _Tables) -> Array:
        total = np.zeros(len(self._rows), tables.kind)
        for (seat, suit), table in tables.by_holding.items():
            total += table.take(self._holdings[:, seat, suit])
        for seat, table in tables.by_shape.items():
            total += table.take(self._shapes(seat))
        for coefficient, term in tables.others:
            total += coefficient * self._once(term, partial(self._value, term)).astype(tables.kind)
        return total

    def _value(self, term: Term) -> Array:
        match term:
            case FitTerm(seat, suits):
                lengths = (self._lengths(seat, suit) + self._lengths(seat.partner, suit) for suit in suits)
                return reduce(np.maximum, lengths)
            case ArithmeticTerm(operator, operands):
                return reduce(OPERATIONS[operator], map(self._number, operands))
            case ChoiceTerm(test, yes, no) if self._slow:
                values, holds = np.empty(len(self._rows), np.int64), self.meets(test)
                for picked, number in ((np.flatnonzero(holds), yes), (np.flatnonzero(~holds), no)):
                    values[picked] = self._narrowed(picked)._number(number)
                return values
            case ChoiceTerm(test, yes, no):
                return np.where(self.meets(test), self._number(yes), self._number(no))
            case RandomTerm(name, below):
                return _random_bits(name, self._holdings) % np.maximum(self._number(below), 1)
            case RecordTerm(field):
                column = self._column(field)
                return np.zeros(len(self._rows), int) if column is None else column.fill_null(0).to_numpy()
            case TricksTerm(declarer, strain) if (solved := self._known.get("tricks")) is not None:
                return solved[:, declarer, strain].take(self._rows)
            case TricksTerm(declarer, strain):
                from dealprints.double_dummy.solver import tricks

                return tricks(self._holdings, declarer, strain)
            case ParTerm(vulnerable, dealer):
                from dealprints.double_dummy.par import par_scores

                dealers = self._board("dealers") if dealer is None else dealer
                sides = self._board("vulnerabilities") if vulnerable is None else vulnerable
                return par_scores(self._trick_tables(), dealers, sides)
        raise DealprintsError(f"a {type(term).__name__} cannot be worked out")

    def _trick_tables(self) -> Array:
        if (solved := self._known.get("tricks")) is not None:
            return solved.take(self._rows, axis=0)
        from dealprints.double_dummy.solver import tables

        return tables(self._holdings)

    def _takes(self, term: TricksTerm, at_least: int, wanted: bool) -> Flags:
        from dealprints.double_dummy.solver import makes

        made = makes(self._holdings, term.declarer, term.strain, at_least)
        return made if wanted else ~made

    def _board(self, fact: Literal["dealers", "vulnerabilities"]) -> Array:
        values = self._known.get(fact)
        return np.full(len(self._rows), -1) if values is None else values.take(self._rows)

    def _column(self, field: str) -> pl.Series | None:
        records = self._known.get("records")
        return None if records is None or field not in records.columns else records[field].gather(self._rows)

    def _number(self, number: Linear) -> Array:
        return self.total(number.terms).astype(np.int64) + number.constant

    def _lengths(self, seat: Seat, suit: Suit) -> Array:
        return self._once(("length", seat, suit), lambda: _LENGTHS.take(self._holdings[:, seat, suit]))

    def _shapes(self, seat: Seat) -> Array:
        return self._once(
            ("shape", seat), lambda: _code(*(self._lengths(seat, suit) for suit in list(Suit)[:3]))
        )

    def _among(self, fact: Literal["dealers", "vulnerabilities"], allowed: frozenset[int] | None) -> Flags:
        if allowed is None:
            return np.ones(len(self._rows), np.bool_)
        return np.array([value in allowed for value in (0, 1, 2, 3, -1)]).take(self._board(fact))

    def _record_passes(self, test: RecordTest) -> Flags:
        column = self._column(test.field)
        if column is not None and column.dtype.is_nested():
            return np.array(
                [found is not None and test.passes(found) for found in column.to_list()], np.bool_
            )
        if column is not None and (accepted := list(filter(test.passes, column.drop_nulls().unique()))):
            return column.is_in(accepted).fill_null(False).to_numpy()
        return np.zeros(len(self._rows), np.bool_)


def in_ranges(values: Array, ranges: tuple[tuple[int, int], ...]) -> Flags:
    inside = np.zeros(len(values), np.bool_)
    for low, high in ranges:
        if low == high:
            inside |= values == low
        elif low == -UNBOUNDED or high == UNBOUNDED:
            inside |= values <= high if low == -UNBOUNDED else values >= low
        else:
            inside |= (values >= low) & (values <= high)
    return inside


def _remainder(number: Array, divisor: Array) -> Array:
    return np.asarray(np.fmod(number, np.where(divisor == 0, 1, divisor)))


def _quotient(number: Array, divisor: Array) -> Array:
    return np.where(
        divisor == 0, 0, (number - _remainder(number, divisor)) // np.where(divisor == 0, 1, divisor)
    )


OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "*": np.multiply, "/": _quotient, "%": _remainder, "max": np.maximum, "min": np.minimum,
}  # fmt: skip


def _random_bits(name: str, holdings: Array) -> Array:
    """63 bits that depend on the name and every card: each hand is stirred in by SplitMix64's finaliser."""
    state = np.full(len(holdings), int.from_bytes(sha256(name.encode()).digest()[:8]), np.uint64)
    for hand in np.ascontiguousarray(holdings, "<u2").view("<u8").reshape(-1, 4).T:
        state ^= hand
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    return (state >> np.uint64(1)).astype(np.int64)


def _code(spades: Array, hearts: Array, diamonds: Array) -> Array:
    """A shape's place in a table."""
    return np.asarray(spades << 8 | hearts << 4 | diamonds)


_LENGTHS = LENGTHS.astype(np.int16)
_SHAPE_CODES = _code(*np.array(all_shapes()).T[:3])


class _Tables(NamedTuple):
    """A sum as one look-up for each holding and shape that it reads, in the narrowest type that holds it."""

    kind: type[np.signedinteger[Any]]
    by_holding: dict[tuple[Seat, Suit], Array]
    by_shape: dict[Seat, Array]
    others: list[tuple[int, Term]]


@lru_cache(maxsize=512)
def _tables(terms: Sum) -> _Tables:
    by_holding: dict[tuple[Seat, Suit], Any] = {}
    by_shape: dict[Seat, Any] = {}
    others: list[tuple[int, Term]] = []
    for coefficient, term in terms:
        if isinstance(term, HoldingTerm):
            values = table_of(term).values
            by_holding[term.seat, term.suit] = (
                by_holding.get((term.seat, term.suit), 0) + coefficient * values
            )
        elif isinstance(term, ShapeTerm):
            by_shape[term.seat] = by_shape.get(term.seat, 0) + coefficient * _shape_table(term.value)
        else:
            others.append((coefficient, term))
    reach = sum(int(np.abs(table).max()) for table in (*by_holding.values(), *by_shape.values()))
    reach += sum((13 if isinstance(term, FitTerm) else UNBOUNDED) * abs(times) for times, term in others)
    kind = np.int16 if reach < 1 << 15 else np.int64
    return _Tables(
        kind,
        {place: table.astype(kind) for place, table in by_holding.items()},
        {seat: table.astype(kind) for seat, table in by_shape.items()},
        others,
    )


def _shape_table(value: Callable[[Shape], int]) -> Array:
    table = np.zeros(1 << 12, np.int64)
    table[_SHAPE_CODES] = [value(shape) for shape in all_shapes()]
    return table


@lru_cache(maxsize=4096)
def _shape_flags(shapes: frozenset[Shape]) -> Flags:
    return _shape_table(shapes.__contains__).astype(np.bool_)
