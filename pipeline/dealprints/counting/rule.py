"""Step 2: a condition and its groupings as one minimal automaton, over the shapes and then the tallies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from math import prod
from typing import cast

import numpy as np

from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import OPERATIONS, in_ranges
from dealprints.conditions.tree import (
    AllOf,
    AnyOf,
    ArithmeticTerm,
    BoardIn,
    CaseGrouping,
    Condition,
    Grouping,
    Linear,
    NestedTerm,
    NoneOf,
    NumberGrouping,
    ParTerm,
    RandomTerm,
    RecordTerm,
    RecordTest,
    ShapeIn,
    Sum,
    TableTerm,
    Term,
    TricksTerm,
    Within,
    atoms,
    contents,
)
from dealprints.counting.arrays import Flags, Ints, column_symbols
from dealprints.counting.automata import Automaton, Combiner, constant, lookup, minimal, with_failing_state
from dealprints.counting.limits import Limits, TooCostly, check
from dealprints.counting.tallies import (
    SHAPE_NUMBERS,
    SHAPES,
    HoldingTests,
    Place,
    SplitSum,
    Tally,
    all_roots,
    split_sums,
)

# Partners come in turn: for a fit, the states must hold one's lengths until the other's have been read.
_SEAT_ORDER = (Seat.NORTH, Seat.SOUTH, Seat.EAST, Seat.WEST)
_UNCOUNTABLE = {
    **dict.fromkeys((TricksTerm, ParTerm), "it asks for double-dummy results"),
    RandomTerm: "it draws random numbers",
    BoardIn: "it depends on the board",
    **dict.fromkeys((RecordTest, RecordTerm), "it asks about a played deal's record"),
}
_MOST_TALLIES = 64
MOST_TALLY_VALUES = 4096

Row = tuple[int, ...]  # for each grouping, the number of its case or the value of its sum


@dataclass(frozen=True)
class TallyStep:
    tally: Tally
    table: Ints  # the next state, by [state, the tally's total less its lower bound]
    grouped: bool  # whether a grouping reads it

    @cached_property
    def symbols(self) -> Ints:
        """Totals that the rule treats alike share a symbol; symbol 0 always fails."""
        return column_symbols(self.table)


@dataclass(frozen=True)
class Rule:
    """Reads a deal's shapes and then its tallies. State 0 always fails.

    The shapes lead to an *outcome*: a *verdict*, from which the tallies are read, and a *tag*, the value
    of the groupings that read only shapes. The tallies lead to a *label*: 0 if the deal fails, else the value
    of the other groupings. With `--by s.shape --by s.hcp`, the tag is the shape and the label the points.
    """

    allowed: dict[Place, Flags]
    start: int
    shape_steps: dict[Seat, Ints]  # the next state, by [state, shape]
    verdicts: Ints  # by outcome
    tags: Ints  # by outcome
    tally_steps: tuple[TallyStep, ...]
    tag_codes: Ints
    label_codes: Ints
    group_values: tuple[Ints, ...]  # a row's code has one digit for each grouping, an index into these

    @cached_property
    def seats(self) -> tuple[Seat, ...]:
        """The seats that matter. The others form a pool."""
        tallied = {addend.seat for step in self.tally_steps for addend in step.tally.addends}
        return tuple(sorted({*self.shape_steps, *tallied, *(seat for seat, _ in self.allowed)}))

    def rows(self, tags: Ints, labels: Ints) -> list[Row]:
        codes = self.tag_codes[tags] + self.label_codes[labels] - 1
        columns = []
        for values in self.group_values:
            codes, digits = np.divmod(codes, len(values))
            columns.append(values[digits].tolist())
        return list(zip(*columns, strict=True)) if columns else [()] * len(codes)


def make_rule(condition: Condition, groupings: Sequence[Grouping], limits: Limits) -> Rule:
    check_terms(condition, groupings)
    tests = HoldingTests()
    allowed, condition = tests.separate(condition)
    groupings = [
        CaseGrouping(each.text, tuple((name, tests.merged(case)) for name, case in each.cases))
        if isinstance(each, CaseGrouping)
        else each
        for each in groupings
    ]
    builder = _Builder(condition, groupings, {seat for seat, _ in allowed}, limits)
    combine = builder.combiner.combine
    labeller, tagger, weight = builder.automaton(condition), constant(0), 1
    groupers = [builder.grouper(grouping) for grouping in groupings]
    check(prod(len(grouper.values) for grouper in groupers), 2**62, "rows")
    for grouper in groupers:
        digit = Automaton(grouper.tables, np.arange(len(grouper.values)) * weight)
        weight *= len(grouper.values)
        if all(level < len(_SEAT_ORDER) for level in grouper.tables):
            tagger = combine(np.add, tagger, digit)
        else:
            labeller = combine(lambda label, more: np.where(label > 0, label + more, 0), labeller, digit)

    on_shapes, on_tallies = _cut_after_shapes(labeller)
    tags = len(tagger.values)
    outcomes, start = with_failing_state(
        combine(
            lambda verdict, tag: np.where(verdict > 0, verdict * tags + tag, 0),
            on_shapes,
            Automaton(tagger.tables, np.arange(tags)),
        )
    )
    return Rule(
        allowed=allowed,
        start=start,
        shape_steps={_SEAT_ORDER[level]: table for level, table in outcomes.tables.items()},
        verdicts=outcomes.values // tags,
        tags=outcomes.values % tags,
        tally_steps=tuple(builder.step(level, table) for level, table in on_tallies.tables.items()),
        tag_codes=tagger.values,
        label_codes=on_tallies.values,
        group_values=tuple(grouper.values for grouper in groupers),
    )


def check_terms(condition: Condition, groupings: Sequence[Grouping]) -> None:
    """Raises TooCostly for what is no function of the tables."""
    for part in contents(*all_roots(condition, *groupings)):
        if not isinstance(part, AllOf | AnyOf | NoneOf | Within | ShapeIn | TableTerm | NestedTerm):
            raise TooCostly(_UNCOUNTABLE.get(type(part), "it has a test that counting does not know"))


def sums_in(roots: list[Condition | Term]) -> list[Sum]:
    """Every sum, also those inside terms."""
    sums: list[Sum] = []
    for part in contents(*roots):
        if isinstance(part, Within):
            sums.append(part.terms)
        elif isinstance(part, NestedTerm):
            sums += (each.terms for each in _numbers_in(part))
    return sums


def _numbers_in(term: NestedTerm) -> tuple[Linear, ...]:
    return term.operands if isinstance(term, ArithmeticTerm) else (term.yes, term.no)


def of_tables(terms: Sum) -> Sum:
    return tuple(each for each in terms if not isinstance(each[1], NestedTerm))


def _cut_after_shapes(automaton: Automaton) -> tuple[Automaton, Automaton]:
    """Cuts an automaton in two: one from the shapes to a verdict, and one from a verdict to a label."""
    whole, start = with_failing_state(automaton)
    on_shapes = {level: table for level, table in whole.tables.items() if level < len(_SEAT_ORDER)}
    on_tallies = Automaton(
        {k: table for k, table in whole.tables.items() if k not in on_shapes}, whole.values
    )
    if not on_shapes:
        return constant(start), on_tallies
    first, last = min(on_shapes), max(on_shapes)
    on_shapes[first] = on_shapes[first][start : start + 1]
    return Automaton(on_shapes, np.arange(on_shapes[last].max() + 1)), on_tallies


class _Builder:
    """Gives each tally a level after the seats', and builds automata over those levels."""

    def __init__(
        self, condition: Condition, groupings: Sequence[Grouping], read: set[Seat], limits: Limits
    ) -> None:
        cases = [case for each in groupings if isinstance(each, CaseGrouping) for _, case in each.cases]
        grouping_atoms = list(atoms(AllOf(tuple(cases))))
        every_atom = [*atoms(condition), *grouping_atoms]
        grouped = [
            each.terms for each in (*groupings, *grouping_atoms) if isinstance(each, Within | NumberGrouping)
        ]
        grouped += sums_in(all_roots(*groupings))
        sums = [*(atom.terms for atom in every_atom if isinstance(atom, Within)), *grouped]
        shaped = {
            part.seat for part in contents(*all_roots(condition, *groupings)) if isinstance(part, ShapeIn)
        }
        self._sums = split_sums(map(of_tables, [*sums, *sums_in([condition])]), read | shaped)
        self._grouped = {tally for terms in grouped if (tally := self._sums[of_tables(terms)].tally)}
        tallies = list(dict.fromkeys(split.tally for split in self._sums.values() if split.tally))
        check(len(tallies), _MOST_TALLIES, "different sums")
        # Families stay together, and what a grouping reads comes last, where it costs least.
        families = list(dict.fromkeys(tally.family for tally in tallies))
        last = {tally.family for tally in self._grouped}
        self._tallies = sorted(
            tallies,
            key=lambda each: (each.family in last, families.index(each.family), each in self._grouped),
        )
        self.combiner = Combiner(limits)
        self._conditions: dict[Condition, Automaton] = {}
        self._values: dict[Sum, Automaton] = {}

    def step(self, level: int, table: Ints) -> TallyStep:
        tally = self._tallies[level - len(_SEAT_ORDER)]
        return TallyStep(tally, table, tally in self._grouped)

    def grouper(self, grouping: Grouping) -> Automaton:
        if isinstance(grouping, NumberGrouping):
            return self._value(grouping.terms)
        cases = (self.automaton(case) for _, case in grouping.cases)
        numbered = [Automaton(case.tables, case.values * number) for number, case in enumerate(cases)]
        return self.combiner.fold(np.add, numbered, 0).mapped(lambda values: values)

    def automaton(self, condition: Condition) -> Automaton:
        if condition not in self._conditions:
            self._conditions[condition] = self._build(condition)
        return self._conditions[condition]

    def _build(self, condition: Condition) -> Automaton:
        if isinstance(condition, Within):
            return self._value(condition.terms).mapped(lambda values: in_ranges(values, condition.ranges))
        if isinstance(condition, ShapeIn):
            passes = np.zeros(len(SHAPES), np.int64)
            passes[[SHAPE_NUMBERS[shape] for shape in condition.shapes]] = 1
            return lookup(_SEAT_ORDER.index(condition.seat), passes)
        parts = [self.automaton(part) for part in cast(AllOf | AnyOf | NoneOf, condition).parts]
        if isinstance(condition, AllOf):
            return self.combiner.fold(np.minimum, parts, 1)
        some = self.combiner.fold(np.maximum, parts, 0)
        return Automaton(some.tables, 1 - some.values) if isinstance(condition, NoneOf) else some

    def _value(self, terms: Sum) -> Automaton:
        if terms not in self._values:
            split = self._sums[of_tables(terms)]
            addends = self._addends(split)
            for times, term in terms:
                if isinstance(term, NestedTerm):
                    addends.append(self._nested(term).mapped(partial(np.multiply, times)))
            total = self.combiner.fold(np.add, addends, 0)
            self._values[terms] = Automaton(total.tables, total.values + split.constant)
        return self._values[terms]

    def _nested(self, term: NestedTerm) -> Automaton:
        combine = self.combiner.combine
        numbers = [
            self._value(each.terms).mapped(partial(np.add, each.constant)) for each in _numbers_in(term)
        ]
        if isinstance(term, ArithmeticTerm):
            return reduce(partial(combine, OPERATIONS[term.operator]), numbers)
        test = self.automaton(term.test)
        yes = combine(np.multiply, test, numbers[0])
        return combine(np.add, yes, combine(lambda holds, no: (1 - holds) * no, test, numbers[1]))

    def _addends(self, split: SplitSum) -> list[Automaton]:
        addends = [lookup(_SEAT_ORDER.index(seat), values) for seat, values in split.by_shape.items()]
        for seat, values in split.by_side.items():
            level = _SEAT_ORDER.index(seat)
            pairs = np.arange(values.size).reshape(values.shape)
            addends.append(minimal({level: pairs[:1], level + 1: pairs}, values.ravel()))
        if split.tally:
            low, high = split.tally.bounds
            check(high - low, MOST_TALLY_VALUES, "values of one sum")
            level = len(_SEAT_ORDER) + self._tallies.index(split.tally)
            addends.append(lookup(level, split.times * np.arange(low, high + 1)))
        return addends
