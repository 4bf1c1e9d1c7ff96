"""A function of one holding as a table of its 8,192 values, which is how it is counted and tested."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from hashlib import sha256

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealprints.cards.holdings import WHOLE_SUIT, Holding, Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import HoldingTerm

Values = NDArray[np.int64]

HOLDINGS = np.arange(WHOLE_SUIT + 1)
_CARDS = HOLDINGS[:, None] >> np.arange(13) & 1
LENGTHS = _CARDS.sum(axis=1)
_ONE_OF_EACH_LENGTH = (1 << np.arange(14)) - 1


class HoldingTable:
    """A whole number for each holding. Equal values give the same object, through `table_with`."""

    def __init__(self, packed: bytes) -> None:
        self.values: Values = np.frombuffer(packed, np.int64)
        self.name = sha256(self.values.astype("<i8").tobytes()).hexdigest()[:32]

    def __call__(self, holding: Holding) -> int:
        return int(self.values[holding])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HoldingTable) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def term(self, seat: Seat, suit: Suit) -> HoldingTerm:
        return HoldingTerm(seat, suit, self.name, self)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        return int(self.values.min()), int(self.values.max())

    @cached_property
    def by_length(self) -> Values | None:
        """The value for each length, if the length alone decides it."""
        values = self.values[_ONE_OF_EACH_LENGTH]
        return values if (values[LENGTHS] == self.values).all() else None

    @cached_property
    def adds_up_cards(self) -> bool:
        """Whether each card has a value of its own, so that the four hands' total is fixed."""
        return bool((_CARDS @ self.values[1 << np.arange(13)] == self.values).all())

    @cached_property
    def parts(self) -> tuple[HoldingTable, ...]:
        """Splits a table such as `points` into points for cards and points for length. Others stay whole."""
        for_cards = _CARDS @ (self.values[1 << np.arange(13)] - self.values[1])
        for_length = table_with(self.values - for_cards)
        if for_length.by_length is None or not for_cards.any() or not for_length.values.any():
            return (self,)
        return table_with(for_cards), for_length

    @cached_property
    def rank_groups(self) -> tuple[int, ...]:
        """For each rank, the lowest one that can change places with it and leave every value the same."""
        lowest: list[int] = []
        for rank in range(13):
            alike = (other for other in dict.fromkeys(lowest) if self._interchangeable(rank, other))
            lowest.append(next(alike, rank))
        return tuple(lowest)

    @cached_property
    def ranks_read(self) -> tuple[int, ...]:
        """The ranks on which the value can depend."""
        return tuple(rank for rank in range(13) if (self.values[HOLDINGS ^ 1 << rank] != self.values).any())

    def _interchangeable(self, rank: int, other: int) -> bool:
        swapped = HOLDINGS ^ (_CARDS[:, rank] ^ _CARDS[:, other]) * (1 << rank | 1 << other)
        return bool((self.values[swapped] == self.values).all())


def table_with(values: ArrayLike) -> HoldingTable:
    return _interned(np.asarray(values, np.int64).tobytes())


@lru_cache(maxsize=512)
def tabulated(value: Callable[[Holding], int]) -> HoldingTable:
    return table_with(list(map(value, range(WHOLE_SUIT + 1))))


def table_of(term: HoldingTerm) -> HoldingTable:
    if isinstance(term.value, HoldingTable):
        return term.value
    return _by_name(HoldingTerm(Seat.NORTH, Suit.SPADES, term.name, term.value))


@lru_cache(maxsize=512)
def _by_name(term: HoldingTerm) -> HoldingTable:
    """Terms of one name share a table, though each may have been given a function of its own."""
    return tabulated(term.value)


@lru_cache(maxsize=512)
def _interned(packed: bytes) -> HoldingTable:
    return HoldingTable(packed)
