"""Solved deals as the columns that every output shares."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealprints.double_dummy.contracts import RESULT_COLUMNS
from dealprints.double_dummy.par import par_contracts, par_scores
from dealprints.double_dummy.solver import tables

if TYPE_CHECKING:
    import polars as pl


def solved_frame(
    holdings: NDArray[np.uint16], dealers: ArrayLike, vulnerabilities: ArrayLike
) -> pl.DataFrame:
    """Solve deals, and give their `SOLVED_COLUMNS`."""
    return tables_frame(tables(holdings), dealers, vulnerabilities)


def tables_frame(tricks: NDArray[np.int8], dealers: ArrayLike, vulnerabilities: ArrayLike) -> pl.DataFrame:
    """`SOLVED_COLUMNS`, from the arguments of `par_scores`. With no known vulnerability there is no par."""
    import polars as pl

    unknown = np.flatnonzero(np.broadcast_to(vulnerabilities, len(tricks)) < 0)
    scores = pl.Series("par", par_scores(tricks, dealers, vulnerabilities), pl.Int32)
    contracts = pl.Series("par_contracts", par_contracts(tricks, dealers, vulnerabilities), pl.String)
    results = (pl.Series(name, tricks[:, *place], pl.Int32) for name, place in RESULT_COLUMNS.items())
    return pl.DataFrame([*results, scores.scatter(unknown, None), contracts.scatter(unknown, None)])
