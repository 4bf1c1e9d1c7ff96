"""Bidding many deals at once, a turn at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dealprints.bidding.batch import Positions
from dealprints.bidding.kernels import Array
from dealprints.bidding.program import Program
from dealprints.bidding.rules import Rule, Rulebook
from dealprints.bidding.system import System
from dealprints.bidding.words import SEEN_BY
from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import BIDS, CALLS, DOUBLE, PASS, STRAINS
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import ShapeIn

if TYPE_CHECKING:
    import polars as pl

NONE = -1  # no call, no rule, no declarer
_BLOCK = 1 << 13  # deals at a time: more share more positions, each of which takes 4.5 kB


@dataclass(frozen=True)
class Auctions:
    """The arrays are by [deal, turn], where turn 0 is the dealer's."""

    dealers: NDArray[np.int8]
    calls: NDArray[np.int8]  # places in CALLS, and NONE after the end
    rules: NDArray[np.int32]  # places in `rule_list`, and NONE where no rule matched
    rule_list: tuple[Rule, ...]

    def lists(self) -> list[list[str]]:
        return [[CALLS[call] for call in calls if call != NONE] for calls in self.calls.tolist()]

    def outcomes(self) -> tuple[Array, Array, Array]:
        """The last bid as a place in CALLS, 1 for a double or 2 for a redouble, and the declarer or NONE."""
        turns = np.arange(self.calls.shape[1])
        bids = np.where(self.calls > len(BIDS), 0, self.calls.clip(0))
        bid, last = bids.max(axis=1, keepdims=True), bids.argmax(axis=1, keepdims=True)
        doubled = ((self.calls > len(BIDS)) & (turns > last)).sum(axis=1)
        names_it = (bids > 0) & ((bid - bids) % len(STRAINS) == 0) & ((last - turns) % 2 == 0)
        return bid[:, 0], doubled, np.where(bid[:, 0] > 0, (self.dealers + names_it.argmax(axis=1)) % 4, NONE)

    def columns(self) -> list[pl.Series]:
        """A record's `auction`, `alerts` (the meanings of the rules), `contract` and `declarer`."""
        import polars as pl

        def by_turn(name: str, texts: Sequence[str | None], places: Array) -> pl.Series:
            flat = pl.Series(name, [None, *texts], pl.String).gather(places[self.calls != NONE] + 1)
            deals = pl.Series("deal", (self.calls != NONE).nonzero()[0])
            return pl.DataFrame([deals, flat]).group_by("deal", maintain_order=True).all()[name]

        bids, doubled, declarers = self.outcomes()
        contracts = [bid + DOUBLE * times for bid in (PASS, *BIDS) for times in range(3)]
        return [
            by_turn("auction", CALLS, self.calls),
            by_turn("alerts", [rule.meaning or None for rule in self.rule_list], self.rules),
            pl.Series("contract", contracts).gather(3 * bids.astype(np.int64) + doubled),
            pl.Series("declarer", [None, *(seat.letter for seat in Seat)]).gather(declarers + 1),
        ]


def bid_deals(
    system: System, holdings: Holdings, dealers: Array, vulnerabilities: Array, made: Array | None = None
) -> Auctions:
    """Each deal's auction. It ends, since the rules make only legal calls.

    With `made`, the players' own calls by [deal, turn], the auction follows those as far as they are legal,
    and the result holds what the system would have called at each turn.
    """
    rule_list = tuple(dict.fromkeys(system.books[0].rules + system.books[1].rules))
    numbers = {rule: number for number, rule in enumerate(rule_list)}
    columns: list[tuple[Array, Array]] = []
    one_system = system.books[0] is system.books[1]
    for side in (0,) if one_system else (0, 1):
        deals = np.flatnonzero((dealers % 2 == side) | one_system)
        for start in range(0, len(deals), _BLOCK):
            rows = deals[start : start + _BLOCK]
            from_dealer = holdings[rows[:, np.newaxis], (dealers[rows, np.newaxis] + np.arange(4)) % 4]
            turns = _turns(
                (system.books[side], system.books[1 - side]),
                from_dealer,
                SEEN_BY[dealers[rows], vulnerabilities[rows]],
                None if made is None else made[rows],
            )
            for turn, (live, calls, program, chosen) in enumerate(turns):
                if turn == len(columns):
                    columns.append(_blank(len(holdings)))
                distinct, back = np.unique(chosen, return_inverse=True)
                rules = [
                    NONE if each == NONE else numbers[program.choices[each].rule]
                    for each in distinct.tolist()
                ]
                for column, values in zip(columns[turn], (calls, np.array(rules)[back]), strict=True):
                    column[rows[live]] = values
    calls, rules_used = map(np.column_stack, zip(*columns or [_blank(len(holdings))], strict=True))
    return Auctions(dealers.astype(np.int8), calls, rules_used, rule_list)


def _blank(deals: int) -> tuple[Array, Array]:
    return np.full(deals, NONE, np.int8), np.full(deals, NONE, np.int32)


def _turns(
    books: tuple[Rulebook, Rulebook], holdings: Holdings, vul: Array, made: Array | None
) -> Iterator[tuple[Array, Array, Program, Array]]:
    """For each turn: the deals still bidding, their calls, and the program's choices that made them."""
    measures = partial(_measures, np.ascontiguousarray(holdings).reshape(-1, 1, 4), {})
    live = np.arange(len(holdings))
    vulnerabilities, at = np.unique(vul, return_inverse=True)
    positions = Positions.first(*books, vulnerabilities)
    for turn in count():
        if made is not None:
            actual = made[live, turn].astype(np.int64) if turn < made.shape[1] else np.full(len(live), NONE)
            legal = (actual != NONE) & (positions.facts[1][at] >> actual.clip(0) & 1 == 1)
            live, at, actual = live[legal], at[legal], actual[legal]
        calls, chosen = positions.choose(at, 4 * live + turn % 4, measures)
        yield live, calls, positions.programs[0], chosen
        calls = calls if made is None else actual
        goes_on = (calls > 0) | positions.calls[at, -2:].any(axis=1) | (turn < 3)
        if not goes_on.any():
            return
        moves, at = np.unique((at * len(CALLS) + calls)[goes_on], return_inverse=True)
        live, positions = live[goes_on], positions.after(*np.divmod(moves, len(CALLS)))


def _measures(hands: Holdings, known: dict[Program, Array], program: Program) -> Array:
    """By [measure, hand]. Those that the program has come to need since the last turn are added."""
    values = known.get(program, np.empty((0, len(hands)), np.int64))
    if len(values) < len(program.measures):
        deals = np.broadcast_to(hands, (len(hands), 4, 4))
        new = [
            passing(measure, deals) if isinstance(measure, ShapeIn) else sum_values(measure, deals)
            for measure in list(program.measures)[len(values) :]
        ]
        values = known[program] = np.vstack([values, *new])
    return values
