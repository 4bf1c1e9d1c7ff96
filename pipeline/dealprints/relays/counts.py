"""How the deals that pass a filter spread over shapes."""

from collections.abc import Sequence

from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.tree import Condition, reads_board, seats_read
from dealprints.counting.count import count_rows
from dealprints.counting.limits import TooCostly
from dealprints.counting.tallies import by_shape
from dealprints.plumbing.errors import InputError
from dealprints.queries.board_cycle import board_cycle, meanings


def shape_counts(condition: Condition, seats: Sequence[Seat]) -> dict[tuple[Shape, ...], int]:
    """The passing deals by the shapes of these seats, on the first board that has any."""
    shapes = all_shapes()
    try:
        for settled in meanings(condition, board_cycle(None, None)):
            if counts := count_rows(settled, [by_shape(seat) for seat in seats]):
                return {tuple(map(shapes.__getitem__, row)): deals for row, deals in counts.items()}
    except TooCostly as refusal:
        raise InputError(f"the filter is too costly to count exactly by shape: {refusal}") from None
    return {}


def reads_south_alone(condition: Condition) -> bool:
    return seats_read(condition) <= {Seat.SOUTH} and not reads_board(condition)
