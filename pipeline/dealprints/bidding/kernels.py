"""Following a system's tests, for one hand or for a set of cells. `bidding.program` makes the arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

Array = NDArray[Any]
Arrays = tuple[Array, ...]

MATCH, MISS = -1, -2  # where a rule's tests end
# A power of two has a remainder of its own modulo 67, which so gives its place.
_PLACES = np.zeros(67, np.int64)
_PLACES[[pow(2, place, 67) for place in range(63)]] = np.arange(63)


@kernel
def _lowest(bits: int) -> int:
    return _PLACES[(bits & -bits) % 67]  # type: ignore[no-any-return]


@kernel
def _of_auction(test: Any, factors: Array, facts: Array) -> int:
    total = 0
    for each in range(test.start, test.stop):
        total += factors[each].times * facts[factors[each].fact]
    return total


@kernel
def _past_settled(at: int, tests: Array, factors: Array, facts: Array) -> int:
    """The first test from here on that reads cards, or the end."""
    while at >= 0 and tests[at].times == 0:
        at = tests[at].yes if _of_auction(tests[at], factors, facts) >= tests[at].least else tests[at].no
    return at


@kernel
def _open_choices(program: Arrays, auctions: Arrays, position: int, found: Array) -> int:
    """Fills `found` with each choice that the auction allows, its call and its first test; counts them."""
    lists, choices, tests, factors = program
    in_force, legal, facts = auctions[0][position], auctions[1][position], auctions[2][position]
    count, listed = 0, 0
    for number in in_force:
        if number < 0:
            break
        rules = lists[number]
        barred = rules.dropped | (listed & ~1 if rules.general else 0)
        for choice in range(rules.start, rules.stop):
            calls = choices[choice].calls & legal
            call = calls & -calls & ~barred
            if call:
                listed |= 0 if rules.general else call
                at = _past_settled(choices[choice].test, tests, factors, facts)
                if at != MISS:
                    found[count, 0], found[count, 1], found[count, 2] = choice, _lowest(call), at
                    count += 1
                if at == MATCH:
                    return count
    return count


@kernel
def choose_rules(
    program: Arrays,
    auctions: Arrays,
    positions: Array,
    hands: Array,
    measures: Array,
    calls: Array,
    chosen: Array,
) -> None:
    """For each hand at its position, the first choice that it matches and that choice's call.

    `auctions` has, for each position, the lists in force, the legal calls and the facts.
    """
    (_, choices, tests, factors), facts = program, auctions[2]
    found, count, position = np.empty((len(choices), 3), np.int64), 0, -1
    for row in np.argsort(positions):
        if position != positions[row]:
            position = positions[row]
            count = _open_choices(program, auctions, position, found)
        own = facts[position]
        calls[row], chosen[row] = 0, -1
        for each in range(count):
            at = found[each, 2]
            while at >= 0:
                test = tests[at]
                cards = test.times * measures[test.measure, hands[row]] if test.times else 0
                at = test.yes if cards + _of_auction(test, factors, own) >= test.least else test.no
            if at == MATCH:
                chosen[row], calls[row] = found[each, 0], found[each, 1]
                break


@kernel
def narrow_cells(
    program: Arrays, auctions: Arrays, splitting: Arrays, before: Array, before_rows: Array,
    wanted: Array, after: Array, forcing: Array, reached: Array, waiting: Array,
) -> None:  # fmt: skip
    """The cells in which some hand would make each wanted call, and whether a forcing rule makes it.

    `wanted[position, call]` is the call's row in `after`, or -1. `reached` marks each choice that takes some
    hand. `waiting` is room for the cells at each test of a rule, and last for those that miss and match.
    """
    (_, choices, tests, factors), facts, (splits, split_cells) = program, auctions[2], splitting
    shapes = before.shape[1]
    found, rest = np.empty((len(choices), 3), np.int64), np.empty(shapes, np.int64)
    filled = np.zeros(len(waiting), np.bool_)
    for position in range(len(wanted)):
        own, any_left = facts[position], True
        _keep(rest, False, before[before_rows[position]], before[before_rows[position]])
        for each in range(_open_choices(program, auctions, position, found)):
            number, call, start = found[each, 0], found[each, 1], found[each, 2]
            first = choices[number].first_test
            filled[: max(start - first, 0)] = False
            filled[MATCH], filled[MISS] = start == MATCH and _keep(waiting[MATCH], False, rest, rest), False
            # A test leads only to earlier ones, so one pass backward takes every cell to an end.
            for at in range(start, first - 1, -1):
                if at == start or filled[at - first]:
                    test, source = tests[at], rest if at == start else waiting[at - first]
                    split = splits[test.measure]
                    needed = -((_of_auction(test, factors, own) - test.least) // test.times)
                    step = min(split.start + max(needed - split.least, 0), split.stop - 1)
                    for side in range(2):
                        to = _past_settled(test.no if side else test.yes, tests, factors, own)
                        slot = to - first if to >= 0 else to
                        filled[slot] = _keep(waiting[slot], filled[slot], source, split_cells[step, side])
            if filled[MATCH]:
                reached[number] = True
                row = wanted[position, call]
                if row >= 0:
                    forcing[row] |= choices[number].forcing
                    _keep(after[row], True, waiting[MATCH], rest)
                any_left = filled[MISS] and _keep(rest, False, waiting[MISS], waiting[MISS])
                if not any_left:
                    break
        if any_left and wanted[position, 0] >= 0:
            _keep(after[wanted[position, 0]], True, rest, rest)


@kernel
def _keep(target: Array, adding: bool, cells: Array, among: Array) -> bool:
    """Puts the cells that are among the others in the target, and tells whether it then has any."""
    kept, some = -1 if adding else 0, 0
    for shape in range(len(target)):
        bits = (target[shape] & kept) | (cells[shape] & among[shape])
        target[shape] = bits
        some |= bits
    return some != 0


@kernel
def summarise(
    cells: Array, totals: Array, of_shape: Array, with_points: Array, parts: int, found: Array
) -> None:
    """The least, most and mean of quantities that are the shape's part, and perhaps the points."""
    quantities = len(with_points)
    least, most, sums = (
        np.empty(quantities, np.int64),
        np.empty(quantities, np.int64),
        np.empty(quantities, np.int64),
    )
    for row in range(len(cells)):
        least[:], most[:], sums[:] = 99, 0, 0
        all_hands = 0
        for shape in range(cells.shape[1]):
            bits = cells[row, shape]
            if bits == 0:
                continue
            fewest, stop, hands, points = _lowest(bits), 0, 0, 0
            while bits:  # a run of points at a time
                carried = bits + (bits & -bits)
                start, stop = _lowest(bits), _lowest(carried)
                hands += totals[shape, stop, 0] - totals[shape, start, 0]
                points += totals[shape, stop, 1] - totals[shape, start, 1]
                bits &= carried
            all_hands += hands
            for each in range(quantities):
                own = of_shape[shape, each]
                least[each] = min(least[each], own + with_points[each] * fewest)
                most[each] = max(most[each], own + with_points[each] * (stop - 1))
                sums[each] += own * hands + with_points[each] * points
        for each in range(quantities):
            found[row, 0, each], found[row, 1, each] = least[each], most[each]
            found[row, 2, each] = (2 * parts * sums[each] + all_hands) // (2 * all_hands)


@kernel
def greatest_sums(in_suits: Array, shapes: Array, most: Array) -> None:
    """From the most by [suit, length, points], the most of the four suits together by [shape, points]."""
    for shape in range(len(shapes)):
        total = most[shape]
        total[0] = 0
        for suit in range(4):
            own = in_suits[suit, shapes[shape, suit]]
            for points in range(10 * suit + 10, -1, -1):
                best = -np.inf
                for here in range(min(points, 10) + 1):
                    best = max(best, total[points - here] + own[here])
                total[points] = best


@kernel
def fill_split(low: Array, high: Array, held: Array, cells: Array) -> None:
    """`cells[value]` gets those whose `high` reaches the value, and those whose `low` falls short of it."""
    for shape in range(len(held)):
        for points in range(low.shape[1]):
            bit = held[shape] & (1 << points)
            if bit:
                cells[int(high[shape, points]), 0, shape] |= bit
                cells[int(low[shape, points]) + 1, 1, shape] |= bit
    for value in range(1, len(cells)):
        for shape in range(len(held)):
            cells[-1 - value, 0, shape] |= cells[-value, 0, shape]
            cells[value, 1, shape] |= cells[value - 1, 1, shape]
