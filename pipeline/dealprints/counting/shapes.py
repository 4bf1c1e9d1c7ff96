"""How the deals that pass a filter spread over shapes."""

from collections.abc import Sequence

from dealprints.cards.seats import Seat
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.counting.limits import TooCostly
from dealprints.counting.questions import board_cycle
from dealprints.counting.totals import count_rows
from dealprints.errors import InputError
from dealprints.files import PathLike
from dealprints.filters.conditions import NumberGrouping, ShapeTerm
from dealprints.filters.loading import load_filter

_NUMBERS = {shape: number for number, shape in enumerate(all_shapes())}


def by_shape(seat: Seat) -> NumberGrouping:
    """Rows by the place of the seat's shape in `all_shapes()`."""
    return NumberGrouping("shape", ((1, ShapeTerm(seat, "shape number", _NUMBERS.__getitem__)),))


def shape_counts(filter: PathLike, seats: Sequence[Seat]) -> dict[tuple[Shape, ...], int]:
    """The passing deals by the shapes of these seats, on the first board that has any."""
    condition, shapes = load_filter(filter).condition, all_shapes()
    try:
        for settled in dict.fromkeys(board.settle(condition) for board in board_cycle(None, None)):
            if counts := count_rows(settled, [by_shape(seat) for seat in seats]):
                return {tuple(map(shapes.__getitem__, row)): deals for row, deals in counts.items()}
    except TooCostly as refusal:
        raise InputError(f"the filter is too costly to count exactly by shape: {refusal}") from None
    return {}
