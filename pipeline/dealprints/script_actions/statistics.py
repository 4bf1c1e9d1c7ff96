"""The actions `average`, `frequency` and `evalcontract`, over some deals or counted over all that pass."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import nan

from dealprints.cards.seats import Seat
from dealprints.conditions.arithmetic import bounds, constant, maximum, minimum
from dealprints.conditions.tree import Condition, Linear, NumberGrouping, TableTerm
from dealprints.counting.count import count_rows
from dealprints.counting.limits import COUNTING, TooCostly
from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.scoring import imps, score
from dealprints.filters.matches import tricks
from dealprints.plumbing.text import counted
from dealprints.queries.means import sample_mean
from dealprints.queries.spreads import Spread, spreads
from dealprints.sampling.estimate import wilson
from dealprints.scripts.syntax import Action, ScoredContract
from dealprints.scripts.vocabulary import STRAINS

Quantity = tuple[NumberGrouping, ...]  # numbers that are tallied together

_DECLARERS = (Seat.NORTH, Seat.SOUTH)
_GAME_LEVELS = dict(zip(STRAINS, (5, 5, 4, 4, 3), strict=True))
_COUNTS_ALLOWED = 2  # of the largest size
_MOST_TOGETHER = 30


def quantity(*numbers: Linear) -> Quantity:
    return tuple(NumberGrouping("", *number) for number in numbers)


def quantities(action: Action, numbers: Sequence[Linear]) -> list[Quantity]:
    """What a statistic needs tallied, given the numbers that its expressions come to."""
    if action.contract:
        return [quantity(tricks(action.seats[0], action.contract.strain))]
    if action.name == "evalcontract":
        return [quantity(tricks(seat, strain)) for strain in STRAINS for seat in _DECLARERS]
    if action.name == "average":
        return [quantity(*numbers)]
    return [quantity(*(_clipped(number, rows) for number, rows in zip(numbers, action.ranges, strict=True)))]


def _clipped(number: Linear, rows: range) -> Linear:
    """Arithmetic may have very many values, and Low and High need just one each."""
    if all(isinstance(term, TableTerm) for _, term in number.terms):
        return number
    return maximum(minimum(number, constant(rows[-1] + rows.step)), constant(rows.start - 1))


def over_all_deals(
    passing: Condition, wanted: Sequence[Quantity], *, countable: bool, patient: bool, deals: int, seed: int
) -> dict[Quantity, Spread]:
    """Counted or, failing that, from so many deals. Unless `patient`, counts share an allowance."""
    found = _tests_together(passing, wanted) if countable else {}
    share = 1 if patient else min(1, _COUNTS_ALLOWED / max(len(wanted), 1))
    limits = replace(COUNTING, steps=int(COUNTING.steps * share)) if countable else None
    rest = [each for each in wanted if each not in found]
    return found | dict(zip(rest, spreads(passing, rest, deals=deals, seed=seed, limits=limits), strict=True))


def _tests_together(passing: Condition, wanted: Sequence[Quantity]) -> dict[Quantity, Spread]:
    """Scripts ask for the share of each of their cases. One count of all costs little more than of one."""
    tests = [each[0] for each in wanted if len(each) == 1 and _is_yes_or_no(each[0])]
    found: dict[Quantity, Spread] = {}
    with suppress(TooCostly):
        for row, deals in count_rows(passing, tests).items() if 1 < len(tests) <= _MOST_TOGETHER else ():
            for test, value in zip(tests, row, strict=True):
                found.setdefault((test,), Spread(Counter())).deals[value,] += deals
    return found


def _is_yes_or_no(number: NumberGrouping) -> bool:
    """Whether it has just two values, as `100 * test` has."""
    low, high = bounds(Linear(number.terms))
    return len(number.terms) == 1 and high - low == abs(number.terms[0][0])


def report(
    action: Action, needed: Sequence[Quantity], found: Mapping[Quantity, Spread], size: Fraction | None
) -> str:
    """The statistic in dealer's layout. With a `size`, frequencies are as expected among so many deals."""
    spread = found[needed[0]]
    if action.name == "average":
        return _average(action, needed[0][0], spread)
    if action.contract:
        return _contract(action.contract, action.seats[0], spread)
    if action.name == "evalcontract":
        return _contracts([found[each] for each in needed])
    cells: Counter[tuple[int, ...]] = Counter()
    for values, deals in spread.deals.items():
        places = zip(values, needed[0], action.ranges, strict=True)
        cells[tuple(_row(value + number.offset, rows) for value, number, rows in places)] += deals
    scale = Fraction(1) if size is None else size / (cells.total() or 1)
    rows = (_one_way if len(action.ranges) == 1 else _two_way)(cells, scale, *action.ranges)
    return "".join(f"{line}\n" for line in (f"Frequency {action.label or ''}:{_mark(spread, cells)}", *rows))


def _row(value: int, rows: range) -> int:
    """Its place among the rows: -1 is Low, and the one past the last is High."""
    return min(max((value - rows.start) // rows.step, -1), len(rows))


def _basis(size: int) -> str:
    return f"estimated from {counted(size, 'deal')}"


def _mark(spread: Spread, cells: Counter[tuple[int, ...]]) -> str:
    if not spread.sample:
        return ""
    size = cells.total()
    shares = [wilson(deals, size) for deals in cells.values()]
    reach = max(max(share.high - share.value, share.value - share.low) for share in shares)
    return f" ({_basis(size)}; 95% intervals are within {100 * reach:.2g}% of the total)"


def _average(action: Action, number: NumberGrouping, spread: Spread) -> str:
    label = "" if action.label is None else f"{action.label}: "
    deals = {value + number.offset: count for (value,), count in spread.deals.items()}
    if not deals:
        return f"{label}-nan\n"
    size = sum(deals.values())
    text = f"{label}{sum(value * count for value, count in deals.items()) / size:g}"
    if not spread.sample or not number.terms:
        return f"{text}\n"
    if _is_yes_or_no(number):
        low, high = bounds(Linear(number.terms, number.offset))
        share = wilson(deals.get(high, 0), size)
        ends = low + (high - low) * share.low, low + (high - low) * share.high
    else:
        mean = sample_mean(NumberGrouping("", number.terms), deals)
        if mean.low is None or mean.high is None:
            return f"{text} ({_basis(size)}, which all agree)\n"
        ends = mean.low, mean.high
    return f"{text} ({_basis(size)}; 95% interval {ends[0]:.5g} to {ends[1]:.5g})\n"


def _one_way(cells: Counter[tuple[int, ...]], scale: Fraction, rows: range) -> Iterator[str]:
    for row in range(-1, len(rows) + 1):
        deals = cells[row,] and round(cells[row,] * scale)
        if 0 <= row < len(rows):
            yield f"{rows[row]:5}\t{deals:8}"
        elif deals:
            yield f"{'Low' if row < 0 else 'High'}\t{deals:8}"


def _two_way(cells: Counter[tuple[int, ...]], scale: Fraction, down: range, across: range) -> Iterator[str]:
    rows, columns = (range(-1, len(each) + 1) for each in (down, across))
    table = [[cells[row, column] for column in columns] for row in rows]
    table.append([sum(column) for column in zip(*table, strict=True)])
    yield "    " + "".join(f" {title:>6}" for title in ("Low", *across, "High", "Sum"))
    for title, counts in zip(("Low ", *down, "High", "Sum "), table, strict=True):
        yield f"{title:>4}" + "".join(
            f" {deals and round(deals * scale):6}" for deals in (*counts, sum(counts))
        )
    yield ""


def _contract(contract: ScoredContract, declarer: Seat, spread: Spread) -> str:
    """How one contract does, and how often a game or slam in its strain would have made."""
    size = spread.deals.total()

    def mean(value: Callable[[int], float]) -> float:
        return sum(value(taken) * deals for (taken,), deals in spread.deals.items()) / size if size else nan

    def missed(*levels: int) -> tuple[float, float]:
        """The percentage of deals, and the IMPs a board that the highest of these to make gains undoubled."""
        undoubled = contract._replace(doubled=0)

        def gain(taken: int) -> int:
            best = max((level for level in levels if taken >= level + 6), default=contract.level)
            return int(imps(undoubled._replace(level=best).score(taken) - undoubled.score(taken)))

        if contract.level >= levels[0]:
            return 0, 0
        return 100 * mean(lambda taken: taken >= levels[0] + 6), mean(gain)

    side = "NS" if declarer is Seat.SOUTH else "EW"
    made = 100 * mean(lambda taken: taken >= contract.level + 6)
    (games, game_imps), (slams, slam_imps) = missed(_GAME_LEVELS[contract.strain]), missed(6, 7)
    return (
        f"Contract  {contract!s:4}{'V' if contract.vulnerable else ' '} by  {side} "
        f"Average Result = {mean(contract.score):8.2f}, Made pct={made:8.2f}, Fail pct={100 - made:8.2f}"
        f"{f' ({_basis(size)})' if spread.sample else ''}\n"
        f"Missed Game_pct={games:8.2f}, Missed Slam_pct={slams:7.2f}, "
        f"Missed Game Imps/board={game_imps:7.2f}, Missed Slam Imps/board={slam_imps:7.2f}\n"
    )


def _contracts(found: Sequence[Spread]) -> str:
    """Each cell is North's mean score as declarer, then South's."""
    by_contract = dict(zip(product(STRAINS, _DECLARERS), found, strict=True))
    size = found[0].deals.total()
    mark = f" ({_basis(size)})" if found[0].sample else ""

    def mean(level: int, strain: Strain, seat: Seat, vulnerable: bool) -> int:
        taken = by_contract[strain, seat].deals.items()
        return int(
            sum(score(level, strain, count, vulnerable) * deals for (count,), deals in taken) / (size or 1)
        )

    lines = []
    for vulnerable in (False, True):
        lines.append(f"{'' if vulnerable else 'Not '}Vulnerable{mark}")
        lines.append("   " + "".join(f"  {level}       " for level in range(1, 8)))
        for strain in STRAINS:
            means = ([mean(level, strain, seat, vulnerable) for seat in _DECLARERS] for level in range(1, 8))
            lines.append(
                f"{strain.label[0].lower()}: " + "".join(f"{north:4}/{south:4} " for north, south in means)
            )
        lines.append("")
    return "".join(f"{line}\n" for line in lines)
