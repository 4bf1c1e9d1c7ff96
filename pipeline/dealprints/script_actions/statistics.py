"""The actions `average`, `frequency` and `evalcontract`, over some deals or counted over all that pass."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.arithmetic import bounds, constant, is_plain, maximum, minimum, single, value_cases
from dealprints.conditions.tree import CaseGrouping, Condition, Grouping, Linear, NumberGrouping, TricksTerm
from dealprints.counting.count import count_rows
from dealprints.counting.limits import COUNTING, Limits, TooCostly
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.scoring import score
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.queries.means import sample_mean
from dealprints.sampling.estimate import wilson
from dealprints.scripts.syntax import Action

Quantity = tuple[Linear, ...]  # numbers that are tallied together

_STRAINS = (Strain.CLUBS, Strain.DIAMONDS, Strain.HEARTS, Strain.SPADES, Strain.NOTRUMP)
_DECLARERS = (Seat.NORTH, Seat.SOUTH)
_COUNTS_ALLOWED = 2  # of the largest size
_MOST_TOGETHER = 30


@dataclass
class Spread:
    """How many deals have each value of a quantity. `estimated` deals are a sample of all that pass."""

    deals: Counter[tuple[int, ...]] = field(default_factory=Counter)
    estimated: bool = False

    def add(self, columns: Sequence[NDArray[np.int64]]) -> None:
        distinct, places = zip(*(np.unique(column, return_inverse=True) for column in columns), strict=True)
        sizes = [len(values) for values in distinct]
        codes, counts = np.unique(np.ravel_multi_index(places, sizes), return_counts=True)
        rows = (
            values[picks].tolist()
            for values, picks in zip(distinct, np.unravel_index(codes, sizes), strict=True)
        )
        self.deals.update(dict(zip(zip(*rows, strict=True), counts.tolist(), strict=True)))


def quantities(action: Action, numbers: Sequence[Linear]) -> list[Quantity]:
    """What a statistic needs tallied, given the numbers that its expressions come to."""
    if action.name == "evalcontract":
        trumps = (None if strain is Strain.NOTRUMP else Suit(strain) for strain in _STRAINS)
        return [(single(TricksTerm(seat, suit)),) for suit in trumps for seat in _DECLARERS]
    if action.name == "average":
        return [tuple(numbers)]
    return [tuple(_clipped(number, *ends) for number, ends in zip(numbers, action.ranges, strict=True))]


def _clipped(number: Linear, low: int, high: int) -> Linear:
    """A number that is counted case by case needs just one case for Low and one for High."""
    return number if is_plain(number) else maximum(minimum(number, constant(high + 1)), constant(low - 1))


def exact_spreads(passing: Condition, wanted: Sequence[Quantity], *, patient: bool) -> dict[Quantity, Spread]:
    """Those that can be counted over all passing deals. Unless `patient`, they share an allowance of work."""
    spreads: dict[Quantity, Spread] = {}
    share = 1 if patient else min(1, _COUNTS_ALLOWED / max(len(wanted), 1))
    limits = replace(COUNTING, steps=int(COUNTING.steps * share))
    # Scripts ask for the share of each of their cases. The condition reads the same tests, so one count of
    # them all costs little more than a count of one.
    tests: list[Quantity] = [each for each in wanted if len(each) == 1 and _is_yes_or_no(each[0])]
    with progress("counting", len(wanted)) as advance:
        if 1 < len(tests) <= _MOST_TOGETHER:
            with suppress(TooCostly):
                joint = _joint(passing, tuple(number for (number,) in tests), COUNTING)
                for place, quantity in enumerate(tests):
                    spreads[quantity] = spread = Spread()
                    for values, deals in joint.items():
                        spread.deals[values[place],] += deals
        for quantity in wanted:
            if quantity not in spreads:
                with suppress(TooCostly):
                    spreads[quantity] = Spread(_joint(passing, quantity, limits))
            advance(1)
    return spreads


def _is_yes_or_no(number: Linear) -> bool:
    """Whether it has just two values, as `100 * test` has."""
    low, high = bounds(number)
    return len(number.terms) == 1 and high - low == abs(number.terms[0][0])


def _joint(passing: Condition, quantity: Quantity, limits: Limits) -> Counter[tuple[int, ...]]:
    groupings: list[Grouping] = []
    meanings = []
    for number in quantity:
        cases = None if is_plain(number) else value_cases(number)
        if is_plain(number):
            groupings.append(NumberGrouping("", number.terms))
        elif cases is None:
            raise TooCostly("it has too many values")
        else:
            groupings.append(CaseGrouping("", tuple((str(value), case) for value, case in cases)))
        meanings.append(cases)

    def values(row: tuple[int, ...]) -> Iterator[int]:
        for number, cases, code in zip(quantity, meanings, row, strict=True):
            yield code + number.constant if cases is None else cases[code][0]

    rows = count_rows(passing, groupings, limits)
    return Counter({tuple(values(row)): deals for row, deals in rows.items()})


def report(
    action: Action, needed: Sequence[Quantity], spreads: Mapping[Quantity, Spread], size: Fraction | None
) -> str:
    """The statistic in dealer's layout. With a `size`, frequencies are as expected among so many deals."""
    spread = spreads[needed[0]]
    if action.name == "average":
        return _average(action, needed[0][0], spread)
    if action.name == "evalcontract":
        return _contracts([spreads[quantity] for quantity in needed])
    cells: Counter[tuple[int, ...]] = Counter()
    for values, deals in spread.deals.items():
        ends = zip(values, action.ranges, strict=True)
        cells[tuple(min(max(value, low - 1), high + 1) for value, (low, high) in ends)] += deals
    scale = Fraction(1) if size is None else size / (cells.total() or 1)
    rows = (
        _one_way(cells, scale, *action.ranges)
        if len(action.ranges) == 1
        else _two_way(cells, scale, *action.ranges)
    )
    return "".join(f"{line}\n" for line in (f"Frequency {action.label or ''}:{_mark(spread, cells)}", *rows))


def _basis(size: int) -> str:
    return f"estimated from {counted(size, 'deal')}"


def _mark(spread: Spread, cells: Counter[tuple[int, ...]]) -> str:
    if not spread.estimated:
        return ""
    size = cells.total()
    shares = [wilson(deals, size) for deals in cells.values()]
    reach = max(max(share.high - share.value, share.value - share.low) for share in shares)
    return f" ({_basis(size)}; 95% intervals are within {100 * reach:.2g}% of the total)"


def _average(action: Action, number: Linear, spread: Spread) -> str:
    label = "" if action.label is None else f"{action.label}: "
    deals = {value: count for (value,), count in spread.deals.items()}
    if not deals:
        return f"{label}-nan\n"
    size = sum(deals.values())
    text = f"{label}{sum(value * count for value, count in deals.items()) / size:g}"
    if not spread.estimated or not number.terms:
        return f"{text}\n"
    if _is_yes_or_no(number):
        low, high = bounds(number)
        share = wilson(deals.get(high, 0), size)
        ends = low + (high - low) * share.low, low + (high - low) * share.high
    else:
        mean = sample_mean(NumberGrouping("", number.terms), deals)
        if mean.low is None or mean.high is None:
            return f"{text} ({_basis(size)}, which all agree)\n"
        ends = mean.low, mean.high
    return f"{text} ({_basis(size)}; 95% interval {ends[0]:.5g} to {ends[1]:.5g})\n"


def _one_way(cells: Counter[tuple[int, ...]], scale: Fraction, ends: tuple[int, int]) -> Iterator[str]:
    low, high = ends
    for value in range(low - 1, high + 2):
        deals = cells[value,] and round(cells[value,] * scale)
        if low <= value <= high:
            yield f"{value:5}\t{deals:8}"
        elif deals:
            yield f"{'Low' if value < low else 'High'}\t{deals:8}"


def _two_way(
    cells: Counter[tuple[int, ...]], scale: Fraction, down: tuple[int, int], across: tuple[int, int]
) -> Iterator[str]:
    rows, columns = (range(low - 1, high + 2) for low, high in (down, across))
    table = [[cells[row, column] for column in columns] for row in rows]
    table.append([sum(column) for column in zip(*table, strict=True)])
    yield "    " + "".join(f" {title:>6}" for title in ("Low", *columns[1:-1], "High", "Sum"))
    for title, counts in zip(("Low ", *rows[1:-1], "High", "Sum "), table, strict=True):
        yield f"{title:>4}" + "".join(
            f" {deals and round(deals * scale):6}" for deals in (*counts, sum(counts))
        )
    yield ""


def _contracts(spreads: Sequence[Spread]) -> str:
    """Each cell is North's mean score as declarer, then South's."""
    tricks = dict(zip(product(_STRAINS, _DECLARERS), spreads, strict=True))
    size = spreads[0].deals.total()
    mark = f" ({_basis(size)})" if spreads[0].estimated else ""

    def mean(level: int, strain: Strain, seat: Seat, vulnerable: bool) -> int:
        taken = tricks[strain, seat].deals.items()
        return int(
            sum(score(level, strain, count, vulnerable) * deals for (count,), deals in taken) / (size or 1)
        )

    lines = []
    for vulnerable in (False, True):
        lines.append(f"{'' if vulnerable else 'Not '}Vulnerable{mark}")
        lines.append("   " + "".join(f"  {level}       " for level in range(1, 8)))
        for strain in _STRAINS:
            means = ([mean(level, strain, seat, vulnerable) for seat in _DECLARERS] for level in range(1, 8))
            lines.append(
                f"{strain.label[0].lower()}: " + "".join(f"{north:4}/{south:4} " for north, south in means)
            )
        lines.append("")
    return "".join(f"{line}\n" for line in lines)
