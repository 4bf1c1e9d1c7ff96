"""Many positions that are equally far into the auction, with what each player has shown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.bidding import kernels
from dealprints.bidding.kernels import Array
from dealprints.bidding.program import Program, program_of
from dealprints.bidding.rules import UNOPENED, Choice, Rulebook
from dealprints.bidding.shown import SHAPES, Cells, any_hand, summaries
from dealprints.bidding.words import SEEN_BY, facts_at
from dealprints.cards.calls import CALLS
from dealprints.cards.seats import Seat


class _Hands(NamedTuple):
    """One player at each position. Many positions share a row."""

    rows: Array
    cells: Cells
    summaries: NDArray[np.int32]
    forcing: NDArray[np.bool_]  # the player's last call


@dataclass(frozen=True)
class Positions:
    """Whatever is listed by player or side starts with the one whose turn it is."""

    programs: tuple[Program, Program]
    calls: NDArray[np.int8]  # by [position, turn], as places in CALLS
    vul: Array
    places: tuple[Array, Array]  # in each side's rulebook
    hands: tuple[_Hands, ...]

    @classmethod
    def first(cls, dealing: Rulebook, other: Rulebook, vul: Array) -> Positions:
        """The dealer's turn, at each of these vulnerabilities."""
        count, cells = len(vul), any_hand()[np.newaxis]
        unknown = _Hands(np.zeros(count, np.intp), cells, summaries(cells), np.zeros(1, np.bool_))
        places = np.full(count, UNOPENED)
        programs = program_of(dealing), program_of(other)
        return cls(programs, np.zeros((count, 0), np.int8), vul, (places, places), (unknown,) * 4)

    @cached_property
    def forced(self) -> NDArray[np.bool_]:
        partner = self.hands[2]
        forced: NDArray[np.bool_] = partner.forcing[partner.rows] & ~self.calls[:, -1:].any(axis=1)
        return forced

    @cached_property
    def facts(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """As `facts_at` gives them."""
        shown = np.stack([each.summaries[each.rows] for each in self.hands], axis=1)
        return facts_at(self.calls, self.vul, self.forced, shown)

    @cached_property
    def _auctions(self) -> tuple[Array, ...]:
        """Ask for this before the program's arrays, to which it adds."""
        facts, legal = self.facts
        return self.programs[0].in_force(self.places[0]), legal, facts

    def choose(
        self, positions: Array, hands: Array, measures: Callable[[Program], Array]
    ) -> tuple[NDArray[np.int8], Array]:
        """The call of each hand at its position, and its place in the program's choices or -1.

        `measures(program)` gives the program's measures by [measure, hand].
        """
        calls, chosen = np.empty(len(hands), np.int8), np.empty(len(hands), np.int64)
        auctions, program = self._auctions, self.programs[0]
        kernels.choose_rules(program.arrays, auctions, positions, hands, measures(program), calls, chosen)
        return calls, chosen

    def after(self, parents: Array, calls: Array) -> Positions:
        """The positions after each call at its parent. A call that no hand would make shows nothing."""
        own = self.hands[0]
        cells, forcing, _ = self._narrowed(parents, calls)
        empty = ~cells.any(axis=1)
        cells[empty] = own.cells[own.rows[parents[empty]]]
        called = _Hands(np.arange(len(calls)), cells, summaries(cells), forcing)
        ours, theirs = (
            _moved(program.book, places[parents], calls, side == 0)
            for side, (program, places) in enumerate(zip(self.programs, self.places, strict=True))
        )
        return Positions(
            self.programs[::-1],
            np.column_stack([self.calls[parents], calls.astype(np.int8)]),
            SEEN_BY[Seat.EAST, self.vul[parents]],  # which swaps us and them
            (theirs, ours),
            (*(each._replace(rows=each.rows[parents]) for each in self.hands[1:]), called),
        )

    @cached_property
    def reached(self) -> set[Choice]:
        """The choices that some hand may make, given the player's earlier calls."""
        _, _, reached = self._narrowed(np.zeros(0, np.intp), np.zeros(0, np.intp))
        return {self.programs[0].choices[number] for number in np.flatnonzero(reached)}

    def _narrowed(self, parents: Array, calls: Array) -> tuple[Cells, NDArray[np.bool_], NDArray[np.bool_]]:
        auctions, program, own = self._auctions, self.programs[0], self.hands[0]
        wanted = np.full((len(self.calls), len(CALLS)), -1)
        wanted[parents, calls] = np.arange(len(calls))
        cells, forcing = np.zeros((len(calls), len(SHAPES)), np.int64), np.zeros(len(calls), np.bool_)
        reached = np.zeros(len(program.choices), np.bool_)
        waiting = np.empty((program.longest + 2, len(SHAPES)), np.int64)
        kernels.narrow_cells(
            program.arrays, auctions, program.split_arrays, own.cells, own.rows,
            wanted, cells, forcing, reached, waiting,
        )  # fmt: skip
        return cells, forcing, reached


def _moved(book: Rulebook, places: Array, calls: Array, ours: bool) -> Array:
    moves, back = np.unique(places * len(CALLS) + calls, return_inverse=True)
    pairs = (divmod(move, len(CALLS)) for move in moves.tolist())
    return np.array([book.after(place, CALLS[call], ours) for place, call in pairs], np.int64)[back]
