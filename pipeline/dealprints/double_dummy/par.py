"""Par: the result when both sides bid and play with all four hands in view, and double what fails."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealprints.double_dummy.contracts import Strain
from dealprints.double_dummy.dds import load_solver
from dealprints.plumbing.errors import InputError

_AS_DDS_WRITES = re.compile(r"(\d)([CDHSN])\*?-([NESW]+)([+-]\d+)?")


class ParContract(NamedTuple):
    """As text, `4H NS+1`, `3NT S` or `4SX EW-2`. A sacrifice has negative `overtricks`, and is doubled."""

    level: int
    strain: Strain
    declarers: str  # N, S, E, W, NS or EW
    overtricks: int

    def __str__(self) -> str:
        bid = f"{self.level}{self.strain.label}{'X' * (self.overtricks < 0)}"
        return f"{bid} {self.declarers}{f'{self.overtricks:+}' if self.overtricks else ''}"


class Par(NamedTuple):
    """North-South's score, and the lowest contract that gives it in each strain; none if all should pass."""

    score: int
    contracts: tuple[ParContract, ...]

    @property
    def contracts_text(self) -> str:
        return ", ".join(map(str, self.contracts)) or "Pass"


def pars(tables: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> list[Par]:
    """The par of each table of tricks by [deal, declarer, strain].

    The others are a `Seat` and a `Vulnerability`, or arrays of their values. The dealer matters only when
    both sides can make the same highest contract. For -1, which is unknown, North deals or nobody is
    vulnerable.
    """
    if tables.shape[1:] != (4, 5) or ((tables < 0) | (tables > 13)).any():
        raise InputError("par needs from 0 to 13 tricks for each of four declarers in five strains")
    solver = load_solver()
    facts = (np.broadcast_to(each, len(tables)).clip(0, 3).tolist() for each in (dealers, vulnerabilities))
    return [_read(*solver.par(*board)) for board in zip(tables.tolist(), *facts, strict=True)]


def par_scores(tables: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> NDArray[np.int32]:
    """Only the scores of `pars`."""
    return np.array([par.score for par in pars(tables, dealers, vulnerabilities)], np.int32)


def _read(score: int, texts: list[str]) -> Par:
    found = filter(None, map(_AS_DDS_WRITES.fullmatch, texts))  # all but "pass"
    return Par(score, tuple(ParContract(int(m[1]), Strain.parse(m[2]), m[3], int(m[4] or 0)) for m in found))
