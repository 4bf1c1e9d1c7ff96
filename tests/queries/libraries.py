"""Libraries whose "tricks" follow from the cards by a rule that can be counted, so the truth is known."""

import numpy as np
import polars as pl

from dealprints.double_dummy.contracts import RESULT_COLUMNS
from dealprints.formats.bulk import deal_texts, hand_points
from dealprints.library.solved import Solved, shuffled


def made_up(rows):
    """At notrump a third of the side's points. In a suit, the side's trumps, and one fewer with no ace."""
    holdings = shuffled(rows)
    points, lengths = hand_points(holdings), np.bitwise_count(holdings)
    tricks = np.empty((len(holdings), 4, 5), np.int8)
    tricks[:, :, 4] = (points + np.roll(points, 2, axis=1)) // 3
    tricks[:, :, :4] = (lengths + np.roll(lengths, 2, axis=1) + (holdings >> 12)).clip(1) - 1
    return Solved(holdings, tricks)


def write_library(path, deals):
    holdings, tricks = made_up(range(deals))
    results = [pl.Series(name, tricks[:, *place]) for name, place in RESULT_COLUMNS.items()]
    pl.DataFrame([deal_texts(holdings), *results]).write_parquet(path)
    return path
