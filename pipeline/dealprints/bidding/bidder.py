"""Bidding many deals at once, a turn at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.bidding.batch import Positions
from dealprints.bidding.position import seen_by
from dealprints.bidding.program import Program
from dealprints.bidding.rules import Rule, Rulebook
from dealprints.bidding.system import System
from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import BIDS, CALLS, DOUBLE, STRAINS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import ShapeIn

Array = NDArray[Any]

NONE = -1  # no call, no rule, no declarer
_BLOCK = 1 << 13  # deals at a time: more share more positions, each of which takes 4.5 kB
_SEEN_BY = np.array([[seen_by(seat, vulnerable) for vulnerable in Vulnerability] for seat in Seat])


@dataclass(frozen=True)
class Auctions:
    """The arrays are by [deal, turn], where turn 0 is the dealer's."""

    dealers: NDArray[np.int8]
    calls: NDArray[np.int8]  # places in CALLS, and NONE after the end
    rules: NDArray[np.int32]  # places in `rule_list`, and NONE where no rule matched
    holes: NDArray[np.bool_]  # the hand ought to have had a rule
    rule_list: tuple[Rule, ...]

    def lists(self) -> list[list[str]]:
        return [[CALLS[call] for call in calls if call != NONE] for calls in self.calls.tolist()]

    def meanings(self) -> list[list[str]]:
        """For each call, the meaning that its rule gives, which may be empty."""
        texts, lengths = [*(rule.meaning for rule in self.rule_list), ""], (self.calls != NONE).sum(axis=1)
        return [
            [texts[rule] for rule in rules[:end]]
            for rules, end in zip(self.rules.tolist(), lengths, strict=True)
        ]

    def quiet(self, seat: Seat) -> NDArray[np.bool_]:
        """Where the seat and its partner only pass."""
        theirs = (self.dealers[:, np.newaxis] + np.arange(self.calls.shape[1]) - seat) % 2 == 0
        quiet: NDArray[np.bool_] = ~(theirs & (self.calls > 0)).any(axis=1)
        return quiet

    def outcomes(self) -> tuple[Array, Array, Array]:
        """The last bid as a place in CALLS, 1 for a double or 2 for a redouble, and the declarer or NONE."""
        turns = np.arange(self.calls.shape[1])
        bids = np.where(self.calls > len(BIDS), 0, self.calls.clip(0))
        bid, last = bids.max(axis=1, keepdims=True), bids.argmax(axis=1, keepdims=True)
        doubled = ((self.calls > len(BIDS)) & (turns > last)).sum(axis=1)
        names_it = (bids > 0) & ((bid - bids) % len(STRAINS) == 0) & ((last - turns) % 2 == 0)
        return bid[:, 0], doubled, np.where(bid[:, 0] > 0, (self.dealers + names_it.argmax(axis=1)) % 4, NONE)

    def contracts(self) -> list[str]:
        bids, doubled, _ = self.outcomes()
        return [
            CALLS[bid] + DOUBLE * times for bid, times in zip(bids.tolist(), doubled.tolist(), strict=True)
        ]

    def declarers(self) -> list[str | None]:
        return [None if seat == NONE else Seat(seat).letter for seat in self.outcomes()[2].tolist()]


def bid_deals(
    system: System, holdings: Holdings, dealers: Array, vulnerabilities: Array, made: Array | None = None
) -> Auctions:
    """Each deal's auction. It ends, since the rules make only legal calls.

    With `made`, the players' own calls by [deal, turn], the auction follows those as far as they are legal,
    and the result holds what the system would have called at each turn.
    """
    rule_list = tuple(dict.fromkeys(system.books[0].rules + system.books[1].rules))
    numbers = {rule: number for number, rule in enumerate(rule_list)}
    columns: list[tuple[Array, Array, Array]] = []
    one_system = system.books[0] is system.books[1]
    for side in (0,) if one_system else (0, 1):
        deals = np.flatnonzero((dealers % 2 == side) | one_system)
        for start in range(0, len(deals), _BLOCK):
            rows = deals[start : start + _BLOCK]
            from_dealer = holdings[rows[:, np.newaxis], (dealers[rows, np.newaxis] + np.arange(4)) % 4]
            turns = _turns(
                (system.books[side], system.books[1 - side]),
                from_dealer,
                _SEEN_BY[dealers[rows], vulnerabilities[rows]],
                None if made is None else made[rows],
            )
            for turn, (live, calls, program, chosen, holes) in enumerate(turns):
                if turn == len(columns):
                    columns.append(_blank(len(holdings)))
                distinct, back = np.unique(chosen, return_inverse=True)
                rules = [
                    NONE if each == NONE else numbers[program.choices[each].rule]
                    for each in distinct.tolist()
                ]
                for column, values in zip(columns[turn], (calls, np.array(rules)[back], holes), strict=True):
                    column[rows[live]] = values
    calls, rules_used, holes = map(np.column_stack, zip(*columns or [_blank(len(holdings))], strict=True))
    return Auctions(dealers.astype(np.int8), calls, rules_used, holes, rule_list)


def _blank(deals: int) -> tuple[Array, Array, Array]:
    return np.full(deals, NONE, np.int8), np.full(deals, NONE, np.int32), np.zeros(deals, np.bool_)


def _turns(
    books: tuple[Rulebook, Rulebook], holdings: Holdings, vul: Array, made: Array | None
) -> Iterator[tuple[Array, Array, Program, Array, Array]]:
    """For each turn: the deals that are still bidding, their calls, the choices that made them, and holes."""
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
        yield live, calls, positions.programs[0], chosen, positions.holes(at, chosen)
        calls = calls if made is None else actual
        goes_on = (calls > 0) | positions.calls[at, -2:].any(axis=1) | (turn < 3)
        if not goes_on.any():
            return
        moves, at = np.unique((at * len(CALLS) + calls)[goes_on], return_inverse=True)
        live, positions = live[goes_on], positions.after(*np.divmod(moves, len(CALLS)))


def _measures(hands: Holdings, known: dict[Program, Array], program: Program) -> Array:
    """By [measure, hand]. Those that the program has come to need since the last turn are added."""
    values = known.get(program, np.empty((0, len(hands)), np.int32))
    if len(values) < len(program.measures):
        deals = np.broadcast_to(hands, (len(hands), 4, 4))
        new = [
            passing(measure, deals) if isinstance(measure, ShapeIn) else sum_values(measure, deals)
            for measure in list(program.measures)[len(values) :]
        ]
        values = known[program] = np.vstack([values, *new], dtype=np.int32, casting="unsafe")
    return values
