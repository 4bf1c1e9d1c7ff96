"""How the deals that pass a filter spread over shapes."""

from collections.abc import Sequence

from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.counting.limits import TooCostly
from dealprints.counting.questions import board_cycle
from dealprints.counting.shapes import by_shape
from dealprints.counting.totals import count_rows
from dealprints.errors import InputError
from dealprints.filters.conditions import Atom, Condition, FitTerm, ShapeIn, Within, atoms


def shape_counts(condition: Condition, seats: Sequence[Seat]) -> dict[tuple[Shape, ...], int]:
    """The passing deals by the shapes of these seats, on the first board that has any."""
    shapes = all_shapes()
    try:
        for settled in dict.fromkeys(board.settle(condition) for board in board_cycle(None, None)):
            if counts := count_rows(settled, [by_shape(seat) for seat in seats]):
                return {tuple(map(shapes.__getitem__, row)): deals for row, deals in counts.items()}
    except TooCostly as refusal:
        raise InputError(f"the filter is too costly to count exactly by shape: {refusal}") from None
    return {}


def reads_south_alone(condition: Condition) -> bool:
    return all(map(_is_of_south, atoms(condition)))


def _is_of_south(atom: Atom) -> bool:
    if isinstance(atom, Within):
        return all(term.seat is Seat.SOUTH and not isinstance(term, FitTerm) for _, term in atom.terms)
    return isinstance(atom, ShapeIn) and atom.seat is Seat.SOUTH
