"""Seats, vulnerability and the cycle of boards."""

from enum import IntEnum
from typing import Literal

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted

SeatName = Literal["n", "e", "s", "w", "N", "E", "S", "W"]
VulnerabilityName = Literal["none", "ns", "ew", "all", "None", "NS", "EW", "All"]


class Seat(IntEnum):
    """A seat; the values run clockwise from North and index arrays."""

    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3

    @classmethod
    def parse(cls, text: str) -> "Seat":
        """From a letter or a name, in any case."""
        for seat in cls:
            if compact(text) in (seat.letter, seat.name):
                return seat
        raise InputError(f"{quoted(text)} is not a seat: use N, E, S or W")

    @property
    def letter(self) -> str:
        return self.name[0]

    @property
    def partner(self) -> "Seat":
        return self.after(2)

    def after(self, steps: int) -> "Seat":
        """The seat so many places clockwise: 1 is the left-hand opponent, -1 the right-hand one."""
        return Seat((self + steps) % 4)


class Vulnerability(IntEnum):
    """Which sides are vulnerable."""

    NONE = 0
    NS = 1
    EW = 2
    ALL = 3

    @classmethod
    def parse(cls, text: str) -> "Vulnerability":
        word = compact(text).replace("-", "").replace("/", "")
        word = {"": "NONE", "LOVE": "NONE", "BOTH": "ALL"}.get(word, word)
        if word not in cls.__members__:
            raise InputError(f"{quoted(text)} is not a vulnerability: use none, ns, ew or all")
        return cls[word]

    @property
    def label(self) -> str:
        """As PBN writes it."""
        return ("None", "NS", "EW", "All")[self]


def dealer_of(board: int) -> Seat:
    return Seat((board - 1) % 4)


def vulnerability_of(board: int) -> Vulnerability:
    """By the usual cycle of 16 boards, which shifts one place after every four."""
    return Vulnerability((board - 1 + (board - 1) // 4) % 4)
