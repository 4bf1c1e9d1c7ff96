"""How the deals that pass a filter spread over shapes, on all the boards that it allows."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.tree import NEVER, Condition, Filter, seats_read
from dealprints.counting.count import count_rows
from dealprints.counting.limits import TooCostly
from dealprints.counting.tallies import by_shape
from dealprints.plumbing.errors import InputError
from dealprints.queries.board_cycle import board_cycle

Boards = tuple[tuple[Condition, int], ...]  # each thing that a filter asks, and on how many boards


def boards_of(filter: Filter) -> Boards:
    """In lowest terms, so a filter that asks the same wherever it can pass has one board."""
    asked = Counter(board.settle(filter.condition) for board in board_cycle(None, None, filter))
    del asked[NEVER]
    return tuple((condition, times // gcd(*asked.values())) for condition, times in asked.items())


def shape_counts(boards: Boards, seats: Sequence[Seat]) -> dict[tuple[Shape, ...], int]:
    """The passing deals by the shapes of these seats, added up over the boards."""
    shapes, counts = all_shapes(), Counter[tuple[int, ...]]()
    try:
        for condition, times in boards:
            for row, deals in count_rows(condition, [by_shape(seat) for seat in seats]).items():
                counts[row] += times * deals
    except TooCostly as refusal:
        hint = ". One board may cost less: add `dealer = s; vul = none`" * (len(boards) > 1)
        raise InputError(f"the filter is too costly to count exactly by shape: {refusal}{hint}") from None
    return {tuple(map(shapes.__getitem__, row)): deals for row, deals in counts.items()}


def reads_south_alone(boards: Boards) -> bool:
    return all(seats_read(condition) <= {Seat.SOUTH} for condition, _ in boards)
