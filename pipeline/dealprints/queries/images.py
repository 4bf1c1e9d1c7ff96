"""A library of solved deals as a sample: each deal turned to the four seats, in each order of the suits."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import ALWAYS, Condition, Grouping
from dealprints.counting.arrays import Flags, Ints
from dealprints.library.read import batches
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.queries.board_cycle import Setting

FEWEST_SOLVED = 500  # deals with an image that passes, for a library to be worth more than solving afresh

_DEALS_AT_ONCE = 1 << 11  # on one board: their images fit the processor's cache
_ORDERS = [(turn, (*suits, 4)) for turn in range(4) for suits in permutations(range(4))]
# By [seat, suit or strain, image]: the place in the solved deal, by [seat, suit or strain], that it shows.
_PLACES = {
    width: np.array([[[(seat + turn) % 4 * width + order[place] for turn, order in _ORDERS]
                      for place in range(width)] for seat in range(4)])
    for width in (4, 5)
}  # fmt: skip


@dataclass(frozen=True)
class Drawn:
    """Some deals of a sample, each on its board. Those with one source are images of one solved deal."""

    holdings: Holdings
    dealers: NDArray[np.int8]
    vulnerabilities: NDArray[np.int8]
    sources: Ints
    weights: NDArray[np.floating[Any]]  # how many boards of the cycle each stands for
    tricks: NDArray[np.int8] | None = None  # by [deal, declarer, strain], unless they are yet to be solved

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, chosen: Flags | Ints | slice) -> Drawn:
        if isinstance(chosen, np.ndarray) and chosen.dtype == bool:
            if chosen.all():
                return self
            chosen = np.flatnonzero(chosen)
        return replace(self, **{name: each[chosen] for name, each in vars(self).items() if each is not None})

    def meeting(self, condition: Condition) -> Flags:
        if condition == ALWAYS:
            return np.ones(len(self), bool)
        return passing(condition, self.holdings, **self._facts)

    def values(self, grouping: Grouping) -> NDArray[np.int64]:
        return group_values(grouping, self.holdings, **self._facts)

    @property
    def _facts(self) -> dict[str, Any]:
        return {"dealers": self.dealers, "vulnerabilities": self.vulnerabilities, "tricks": self.tricks}


def library_images(
    condition: Condition, boards: Mapping[Setting, int], library: PathLike | None = None
) -> Generator[Drawn, None, None]:
    """The images that pass on each of these boards, which stand for so many each. None names our library.

    All those of one solved deal are in one batch.
    """
    size, start = max(_DEALS_AT_ONCE // len(boards), 1), 0
    settled = {board: board.settle(condition) for board in boards}
    for solved in batches(library):
        for first in range(0, len(solved.holdings), size):
            holdings, tricks = (_images(each[first : first + size]) for each in solved)
            deals = len(holdings) // len(_ORDERS)
            passed = {
                each: np.flatnonzero(passing(each, holdings, tricks=tricks)) for each in set(settled.values())
            }
            sizes = [len(passed[each]) for each in settled.values()]
            places = np.concatenate([passed[each] for each in settled.values()])
            if sizes != [len(holdings)]:
                holdings, tricks = holdings[places], tricks[places]
            yield Drawn(
                holdings,
                np.repeat(np.array([board.dealer for board in boards], np.int8), sizes),
                np.repeat(np.array([board.vulnerable for board in boards], np.int8), sizes),
                start + places % deals,
                np.repeat(np.array(list(boards.values()), float), sizes),
                tricks,
            )
            start += deals


def _images(values: NDArray[Any]) -> NDArray[Any]:
    """Holdings or tricks, by [image and deal, seat, suit]. The deals of each seat and suit lie together."""
    width = values.shape[2]
    rows = np.ascontiguousarray(values.reshape(len(values), -1).T)
    return rows.take(_PLACES[width], axis=0).reshape(4, width, -1).transpose(2, 0, 1)


def check_library(library: PathLike | None, seed: int | None, deals: int | None) -> None:
    if library is not None and (seed is not None or deals is not None):
        raise InputError(
            "-n and --seed ask for new deals, and --library for solved ones: give one or the other"
        )


def library_suffices(condition: Condition, boards: Mapping[Setting, int], library: PathLike | None) -> bool:
    found = 0
    with closing(library_images(condition, boards, library)) as images:
        for drawn in images:
            if (found := found + len(np.unique(drawn.sources))) >= FEWEST_SOLVED:
                return True
    if library is not None:
        warn(f"only {found:,} deals of {library} have an image that passes, so others are solved instead")
    return False
