"""What points, honours and shape are worth in tricks, estimated from the table `solved_deals`.

Both sides of each deal count, with the better declarer. They are not independent, so every interval takes
the deal as its unit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import ACE, JACK, KING, QUEEN, TEN
from dealprints.conditions.evaluate import group_values
from dealprints.conditions.tree import NumberGrouping
from dealprints.double_dummy.contracts import Strain
from dealprints.formats.bulk import hand_points, holdings_from_text
from dealprints.queries.clusters import Sums
from dealprints.queries.groupings import load_grouping
from dealprints.sampling.estimate import Z_95, Interval

Numbers = NDArray[Any]  # by [deal, side]
Row = tuple[Any, ...]

EVALUATORS = ("hcp", "points", "c13", "controls", "losers", "zar", "cccc")

_SIDES = ("ns", "ew")
_TRICKS_FOR_GAME = (10, 10, 11, 11, 9)  # by `Strain`
_HONOURS = {"ace": ACE, "king": KING, "queen": QUEEN, "jack": JACK, "ten": TEN}
_SHORTAGES = ("void", "singleton", "doubleton")
_FEWEST_TO_FIT = 200  # deals, below which a regression's intervals are too narrow
_DECIMALS = 6  # the later ones differ between machines


@dataclass(frozen=True)
class Sides:
    holdings: Holdings
    tricks: NDArray[np.int64]  # by [deal, side, strain]
    trumps: NDArray[np.intp]  # the higher of two fits: to take the better one would be hindsight
    fit: Numbers
    fit_tricks: Numbers

    @classmethod
    def of(cls, solved: pl.DataFrame) -> "Sides":
        best = (
            pl.max_horizontal(f"{seat}_{strain.label.lower()}" for seat in side)
            for side in _SIDES
            for strain in Strain
        )
        holdings = holdings_from_text(solved["deal"])
        tricks = solved.select(best).to_numpy().astype(np.int64).reshape(-1, 2, 5)
        lengths = _together(np.bitwise_count(holdings))
        trumps = lengths.argmax(axis=2, keepdims=True)
        return cls(
            holdings, tricks, trumps, lengths.max(axis=2), np.take_along_axis(tricks, trumps, 2)[..., 0]
        )

    @property
    def played_in(self) -> dict[str, Numbers]:
        return {"notrump": self.tricks[..., Strain.NOTRUMP], "suit": self.fit_tricks}


def tricks_by_strength(sides: Sides) -> Iterator[Row]:
    points = _together(hand_points(sides.holdings))
    game, slam = (sides.tricks - _TRICKS_FOR_GAME).max(axis=2) >= 0, sides.tricks.max(axis=2) >= 12
    for hcp in np.unique(points).tolist():
        deals, side = np.nonzero(points == hcp)
        fits = sides.fit[deals, side]
        for fit in np.unique(fits).tolist():
            chosen = deals[fits == fit], side[fits == fit]
            suit, notrump, games, slams = (
                Sums.by_deal(chosen[0], each[chosen].astype(np.int64))
                for each in (sides.fit_tricks, sides.played_in["notrump"], game, slam)
            )
            figures = _figures(suit.mean(0, 13), notrump.mean(0, 13), games.share(), slams.share())
            yield hcp, fit, suit.samples, *figures


def total_tricks(sides: Sides) -> Iterator[Row]:
    trumps, tricks = sides.fit.sum(axis=1), sides.fit_tricks.sum(axis=1)
    for total in np.unique(trumps).tolist():
        deals = np.flatnonzero(trumps == total)
        taken, exact = (
            Sums.by_deal(deals, each[deals].astype(np.int64)) for each in (tricks, tricks == total)
        )
        yield total, len(deals), *_figures(taken.mean(0, 26), exact.share())


def card_values(sides: Sides) -> Iterator[Row]:
    """Least squares, with the sandwich estimate of variance (Liang and Zeger) over deals."""
    lengths = np.bitwise_count(sides.holdings)
    is_trumps = sides.trumps == np.arange(4)
    honours = {name: _together((sides.holdings & card > 0).sum(axis=2)) for name, card in _HONOURS.items()}
    for played_in, tricks in sides.played_in.items():
        counts = ~is_trumps if played_in == "suit" else True
        features = {
            **honours,
            "trump" if played_in == "suit" else "long card": sides.fit,
            **{
                name: (_together(lengths == length) * counts).sum(axis=2)
                for length, name in enumerate(_SHORTAGES)
            },
        }
        if len(tricks) < _FEWEST_TO_FIT:
            yield from ((played_in, name, len(tricks), None, None, None) for name in features)
            continue
        values, errors = _regression(tricks, *features.values())
        for name, value, error in zip(features, values[1:], errors[1:], strict=True):
            interval = Interval(value, value - Z_95 * error, value + Z_95 * error)
            yield played_in, name, len(tricks), *_figures(interval)


def evaluators(sides: Sides) -> Iterator[Row]:
    """A line is fitted to the odd boards, and its misses are measured on the even ones."""
    fitted, judged = slice(0, None, 2), slice(1, None, 2)
    for name in EVALUATORS:
        sums = [cast(NumberGrouping, load_grouping(f"sum {side}.{name}")) for side in _SIDES]
        counts = np.stack([group_values(each, sides.holdings) / each.scale for each in sums], axis=1)
        for played_in, tricks in sides.played_in.items():
            deals = len(tricks[judged])
            if deals < _FEWEST_TO_FIT:
                yield name, played_in, deals, *[None] * 6
                continue
            (base, slope), (_, error) = _regression(tricks[fitted], counts[fitted])
            squares = ((tricks[judged] - base - slope * counts[judged]) ** 2).mean(axis=1)
            mean, reach = squares.mean(), Z_95 * squares.std(ddof=1) / np.sqrt(deals)
            per_unit = Interval(slope, slope - Z_95 * error, slope + Z_95 * error)
            miss = Interval(*np.sqrt([mean, mean - reach, mean + reach]))
            yield name, played_in, deals, *_figures(per_unit, miss)


def _regression(tricks: Numbers, *features: Numbers) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The constant and each feature's coefficient; and their standard errors."""
    x = np.stack([np.ones(tricks.shape), *features], axis=2)
    flat = x.reshape(-1, x.shape[2])
    inverse = np.linalg.inv(flat.T @ flat)
    values = inverse @ (flat.T @ tricks.ravel())
    scores = (x * (tricks - x @ values)[..., np.newaxis]).sum(axis=1)
    return values, np.sqrt(np.diag(inverse @ (scores.T @ scores) @ inverse))


def _together(by_seat: NDArray[Any]) -> NDArray[np.int64]:
    """From [deal, seat, ...] to [deal, side, ...]."""
    return np.asarray(by_seat[:, :2].astype(np.int64) + by_seat[:, 2:])


def _figures(*intervals: Interval) -> list[float]:
    return [round(float(end), _DECIMALS) for each in intervals for end in (each.value, each.low, each.high)]
