"""Par: the result when both sides bid and play with all four hands in view, and double what fails.

The side that can make the highest contract owns the deal. Each of its best contracts is worth its score or
the penalty from the opponents' cheapest sacrifice, whichever is less, and par is the greatest of those.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import FROM_NOTRUMP_DOWN
from dealprints.double_dummy.scoring import is_vulnerable, score
from dealprints.plumbing.errors import InputError

Array = NDArray[Any]

_RISING = FROM_NOTRUMP_DOWN[::-1]
_RANKS = np.arange(5, dtype=np.int8)[:, np.newaxis]  # of the strains, from clubs
_NO_SACRIFICE = 14  # tricks down, for one that would be above the seven level
# By [vulnerable, strain from clubs, level, tricks]; 0 for what does not make.
_SCORES = np.array(
    [
        [[[max(score(level, strain, n, vul), 0) if level else 0 for n in range(14)] for level in range(8)]
         for strain in _RISING]
        for vul in (False, True)
    ],
    np.int16,
)  # fmt: skip
# By [vulnerable, tricks down], doubled.
_PENALTIES = np.array(
    [[0, *(-score(7, 0, 13 - down, vul, 1) for down in range(1, 14)), 9999] for vul in (False, True)],
    np.int16,
)


def par_scores(tables: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> NDArray[np.int32]:
    """North-South's par score for each table of tricks by [deal, declarer, strain].

    The others are a `Seat` and a `Vulnerability`, or arrays of their values. The dealer matters only when
    both sides can make the same contract. For -1, which is unknown, North deals or nobody is vulnerable.
    """
    contest = _Contest(tables, dealers, vulnerabilities)
    return np.asarray(np.where(contest.owner, -contest.par, contest.par), np.int32)


def par_contracts(tables: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> list[str]:
    """The lowest contract that gives par in each strain, as in `4H NS+1, 3NT S` or `4SX EW-2`; or `Pass`."""
    contest = _Contest(tables, dealers, vulnerabilities)
    found: list[list[str]] = [[] for _ in tables]
    for deals, rank, levels, declarers, over in contest.contracts():
        names = np.array(["", "N", "S", "NS", "", "E", "W", "EW"])[declarers].tolist()
        label = _RISING[rank].label
        for deal, level, name, extra in zip(
            deals.tolist(), levels.tolist(), names, over.tolist(), strict=True
        ):
            found[deal].append(f"{level}{label}{'X' * (extra < 0)} {name}{f'{extra:+}' if extra else ''}")
    return [", ".join(each) or "Pass" for each in found]


class _Contest:
    """Arrays end in [strain from clubs, deal], or in [deal]. `owner` is 0 for North-South, else 1."""

    def __init__(self, tables: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> None:
        if tables.shape[1:] != (4, 5) or ((tables < 0) | (tables > 13)).any():
            raise InputError("par needs from 0 to 13 tricks for each of four declarers in five strains")
        dealers, sides = (
            np.broadcast_to(each, len(tables)).clip(0, 3) for each in (dealers, vulnerabilities)
        )
        tricks = np.ascontiguousarray(tables.transpose(1, 2, 0)[:, _RISING])
        turns = ((np.arange(4)[:, np.newaxis] - dealers) % 4).astype(np.int8)
        highest = (5 * tricks + _RANKS).max(axis=1)  # of equal ones, the first to speak has it
        self.owner = (4 * highest.astype(np.int16) - turns).argmax(axis=0) % 2 == 1

        self._ours, self._theirs = (self._of_side(tricks, side) for side in (self.owner, ~self.owner))
        our_turns, their_turns = (
            self._of_side(turns, side)[:, np.newaxis] for side in (self.owner, ~self.owner)
        )
        self._most, self._their_most = self._ours.max(axis=0), self._theirs.max(axis=0)
        # An opponent who speaks before the owner's declarer can bid the very same contract.
        self._late = their_turns > np.where(self._ours == self._most, our_turns, 4).min(axis=0)
        vulnerable = np.array([is_vulnerable(seat, sides) for seat in (Seat.NORTH, Seat.EAST)], np.int8)
        self._vulnerable, self._theirs_vulnerable = np.where(self.owner, vulnerable[::-1], vulnerable)

        self._made = _SCORES[self._vulnerable, _RANKS, np.maximum(self._most - 6, 0), self._most]
        self._downs = np.array([self._sacrifices(rank) for rank in range(5)])
        self._penalties = _PENALTIES[self._theirs_vulnerable, self._downs.min(axis=1)]
        self.par = np.minimum(self._made, self._penalties).max(axis=0)

    @staticmethod
    def _of_side(by_seat: Array, east_west: Array) -> Array:
        return np.where(east_west, by_seat[1::2], by_seat[::2])

    def _sacrifices(self, rank: int) -> Array:
        """How far the opponents go down in each strain, over the owner's best contract in this one."""
        down = self._most[rank] + (rank >= _RANKS) - self._their_most
        down[rank] = (self._most[rank] + self._late[:, rank] - self._theirs[:, rank]).min(axis=0)
        return np.where(self._their_most + down > 13, _NO_SACRIFICE, down.clip(0))

    def contracts(self) -> Iterator[tuple[Array, int, Array, Array, Array]]:
        """In the order of writing: some deals, a strain, and their levels, declarers and overtricks."""
        bid = (self._made == self.par) & (self._made < self._penalties) & (self.par > 0)
        heights = 5 * self._most + _RANKS
        for place in np.argsort(-heights, axis=0):
            for rank in range(5):
                deals = np.flatnonzero((place == rank) & bid[rank])
                levels, most = self._lowest_levels(rank, deals), self._most[rank, deals]
                yield (
                    deals,
                    rank,
                    levels,
                    _code(self._ours[:, rank, deals] == most, self.owner[deals]),
                    most - 6 - levels,
                )
        doubled = (self._penalties == self.par) & (self._penalties < self._made)
        over = np.where(doubled, heights, -1).argmax(
            axis=0
        )  # the highest contract that they sacrifice against
        downs = np.take_along_axis(self._downs, over[np.newaxis, np.newaxis], axis=0)[0]
        for rank in range(5):
            deals = np.flatnonzero(
                doubled.any(axis=0) & ~bid.any(axis=0) & (downs[rank] == downs.min(axis=0))
            )
            down, theirs = downs[rank, deals], self._theirs[:, rank, deals]
            needed = self._most[rank, deals] + self._late[:, rank, deals]
            needed = np.where(over[deals] == rank, needed, self._their_most[rank, deals] + down)
            lowest = np.where(needed - theirs == down, needed, 14)
            declarers = _code(lowest == lowest.min(axis=0), ~self.owner[deals])
            yield deals, rank, lowest.min(axis=0) - 6, declarers, -down

    def _lowest_levels(self, rank: int, deals: Array) -> Array:
        """That score as much, and leave no sacrifice that pays."""
        most, down = self._most[rank, deals], self._downs[rank][:, deals].min(axis=0)
        levels = most - 6
        for lower in range(1, 5):
            level = np.maximum(most - 6 - lower, 0)
            same = _SCORES[self._vulnerable[deals], rank, level, most] == self.par[deals]
            safe = _PENALTIES[self._theirs_vulnerable[deals], np.maximum(down - lower, 0)] > self.par[deals]
            levels = np.where(same & safe, level, levels)
        return np.asarray(levels)


def _code(declarers: Array, east_west: Array) -> Array:
    return np.asarray(declarers[0] + 2 * declarers[1] + 4 * east_west)
