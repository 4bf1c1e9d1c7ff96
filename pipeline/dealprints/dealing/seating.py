"""In which seat the filter's South sits on each board.

Deals are drawn as the filter sees the table, and then put in their real places.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import NEVER, Condition, atoms
from dealprints.formats.bulk import Boards
from dealprints.queries.board_cycle import Setting

_OTHER_SIDE = {Vulnerability.NS: Vulnerability.EW, Vulnerability.EW: Vulnerability.NS}


@dataclass(frozen=True)
class Seating:
    """`cycle` is boards 1 to 16. With rotation, `first_turn` is the seats clockwise on board 1."""

    cycle: Sequence[Setting]
    first_turn: int | None = None

    def as_seen(self) -> list[Setting]:
        """The cycle in the filter's own seats."""
        if self.first_turn is None:
            return list(self.cycle)
        return [
            Setting(board.number, board.dealer.after(-turn), _turned(board.vulnerable, turn))
            for turn, board in enumerate(self.cycle, self.first_turn)
        ]

    def seated(self, boards: Boards) -> Boards:
        if self.first_turn is None:
            return boards
        import polars as pl

        turns = (boards.numbers - 1 + self.first_turn) % 4
        holdings = boards.holdings[np.arange(len(boards))[:, None], (np.arange(4) - turns[:, None]) % 4]
        facts = np.array([(board.dealer, board.vulnerable) for board in self.cycle], np.int8).T
        dealers, vulnerabilities = facts.take((boards.numbers - 1) % 16, axis=1)
        seats = pl.Series("south_seat", [Seat.SOUTH.after(turn).letter for turn in range(4)]).gather(turns)
        return Boards(holdings, boards.numbers, dealers, vulnerabilities, boards.extras).with_extras(seats)


def rotations(
    plain: Seating, conditions: Sequence[Condition], dealer: Seat | None, *, turns_side: bool
) -> list[Seating]:
    """The ways to pass South round the table, the best first.

    The dealer moves round too, so one seat of the filter deals every board: a script's own `dealer`, if it
    has one. Else the best leaves least to ask, such as the opener, since then nobody has to be a passed hand;
    South, if it makes no difference. With `turns_side`, the vulnerability is a script's, and goes round too.
    """

    def seating(first_turn: int) -> Seating:
        cycle = [
            replace(board, vulnerable=_turned(board.vulnerable, turn)) if turns_side else board
            for turn, board in enumerate(plain.cycle, first_turn)
        ]
        return Seating(cycle, first_turn)

    def demands(seating: Seating) -> tuple[int, int]:
        settled = [board.settle(each) for board in seating.as_seen() for each in conditions]
        return settled.count(NEVER), sum(len(list(atoms(each))) for each in set(settled))

    if plain.cycle[0].dealer == plain.cycle[1].dealer:
        return [seating(0)]
    first_dealer = plain.cycle[0].dealer
    if dealer is not None:
        return [seating((first_dealer - dealer) % 4)]
    return sorted((seating((first_dealer - Seat.SOUTH + later) % 4) for later in range(4)), key=demands)


def _turned(side: Vulnerability, turn: int) -> Vulnerability:
    return _OTHER_SIDE.get(side, side) if turn % 2 else side
