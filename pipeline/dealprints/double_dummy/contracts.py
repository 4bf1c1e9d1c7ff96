"""Strains, contracts, and the names of a deal's twenty results."""

import re
from enum import IntEnum
from typing import NamedTuple

from dealprints.cards.seats import Seat
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted


class Strain(IntEnum):
    """Trumps or notrump. The values index arrays; a suit has its `Suit`'s value, and DDS uses the same."""

    SPADES = 0
    HEARTS = 1
    DIAMONDS = 2
    CLUBS = 3
    NOTRUMP = 4

    @classmethod
    def parse(cls, text: str) -> "Strain":
        """From `S`, `H`, `D`, `C`, `N` or `NT`, or a suit symbol."""
        for strain in cls:
            if compact(text) in (strain.label, strain.label[0]):
                return strain
        raise InputError(f"{quoted(text)} is not a strain: use C, D, H, S or NT")

    @property
    def label(self) -> str:
        return ("S", "H", "D", "C", "NT")[self]


FROM_NOTRUMP_DOWN = (Strain.NOTRUMP, Strain.SPADES, Strain.HEARTS, Strain.DIAMONDS, Strain.CLUBS)

# The columns `n_nt` to `w_c` in order, each with its place in a table of tricks.
RESULT_COLUMNS = {
    f"{seat.letter}_{strain.label}".lower(): (seat, strain) for seat in Seat for strain in FROM_NOTRUMP_DOWN
}
SOLVED_COLUMNS = (*RESULT_COLUMNS, "par", "par_contracts")

_SEAT = "|".join([*Seat.__members__, "[NESW]"])
_CONTRACT = re.compile(rf"([1-7])(NT|[CDHSN])(X{{0,2}})(?:BY|-|/|,)?({_SEAT})?(X{{0,2}})")


class Contract(NamedTuple):
    """`str(contract)` is as it is typed: `4SX W`. `doubled` is 1 for a double and 2 for a redouble."""

    level: int
    strain: Strain
    declarer: Seat
    doubled: int = 0

    @classmethod
    def parse(cls, text: str) -> "Contract":
        """From text such as `3NT S`, `4♠x by West` or `6c xx n`."""
        match = _CONTRACT.fullmatch(compact(text).replace("*", "X"))
        if not match or (match[3] and match[5]):
            hint = (
                'give a level from 1 to 7, a strain, any X or XX, and the declarer, as in "3NT S" or "4HX W"'
            )
            raise InputError(f"{quoted(text)} is not a contract: {hint}")
        level, strain, doubled, declarer, doubled_after = match.groups()
        if not declarer:
            bid = f"{level}{Strain.parse(strain).label}{doubled}"
            raise InputError(f'the contract {quoted(text)} needs its declarer, as in "{bid} S"')
        return cls(int(level), Strain.parse(strain), Seat.parse(declarer), len(doubled + doubled_after))

    def __str__(self) -> str:
        return f"{self.level}{self.strain.label}{'X' * self.doubled} {self.declarer.letter}"

    @property
    def tricks_needed(self) -> int:
        return self.level + 6
