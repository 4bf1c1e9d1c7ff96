"""What a player has shown: the shapes and high-card points of the hands that would have made those calls.

A *cell* is the hands of one shape with so many points, and a set of cells is a word for each of the 560
shapes, with a bit for each number of points. A test of shape and points splits a set exactly. A test of
honours, such as a stopper, keeps a cell on each side where some hand of it falls.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.bidding import kernels
from dealprints.bidding.words import MEAN_PARTS, SHOWN, SUMMARIES
from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import WHOLE_SUIT, Suit
from dealprints.cards.seats import Seat
from dealprints.cards.shapes import all_shapes
from dealprints.conditions.evaluate import sum_values
from dealprints.conditions.tree import ArithmeticTerm, HoldingTerm, ShapeIn, ShapeTerm, Sum, Term
from dealprints.filters.metrics import BY_NAME, of_hand

Cells = NDArray[np.int64]
Measure = Sum | ShapeIn  # a number that a hand has; 1 or 0 for a set of shapes

SHAPES = np.array(all_shapes())
POINTS = 41  # from 0 to 40, though no hand has more than 37
_MOST_STEPS = 4096  # values of a measure; one that has more shows nothing


class Deck(NamedTuple):
    holdings: Holdings  # as deals in which every suit is one holding, by length and then points
    starts: NDArray[np.intp]  # where each run of one length and number of points begins
    runs: tuple[NDArray[Any], NDArray[Any]]  # its length and points
    hands: NDArray[np.int64]  # by [shape, points]


class CellSplit(NamedTuple):
    """Row i of `cells` holds those where some hand has `least + i` or more, and those where some has less."""

    least: int
    cells: Cells  # by [row, side, shape]


def _metric(name: str, suit: int | None, deals: Holdings) -> NDArray[np.int64]:
    number = of_hand(BY_NAME[name], Seat.SOUTH, tuple(Suit) if suit is None else (Suit(suit),))
    return sum_values(number.terms, deals) + number.constant


@cache
def _deck() -> Deck:
    every = np.broadcast_to(np.arange(WHOLE_SUIT + 1, dtype=np.uint16)[:, None, None], (WHOLE_SUIT + 1, 4, 4))
    lengths, points = (_metric(name, Suit.SPADES, every) for name in ("length", "hcp"))
    order = np.lexsort((points, lengths))
    _, starts, sizes = np.unique((lengths * 11 + points)[order], return_index=True, return_counts=True)
    runs = lengths[order][starts], points[order][starts]
    in_suit = np.zeros((14, 11), np.int64)
    in_suit[runs] = sizes
    hands = [np.convolve(np.convolve(s, h), np.convolve(d, c)) for s, h, d, c in in_suit[SHAPES]]
    return Deck(every[order], starts, runs, np.array(hands))


@cache
def any_hand() -> Cells:
    cells: Cells = (_deck().hands > 0) @ (1 << np.arange(POINTS, dtype=np.int64))
    return cells


@cache
def _summing() -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Running totals of each shape's hands and their points, and what the shape adds to each quantity."""
    hands = _deck().hands
    totals = np.pad(
        np.stack([hands, hands * np.arange(POINTS)], axis=2).cumsum(axis=1), ((0, 0), (1, 0), (0, 0))
    )
    blank = np.broadcast_to(((1 << SHAPES) - 1).astype(np.uint16)[:, None], (len(SHAPES), 4, 4))
    values = [_metric(name, suit, blank) for name, suit in SHOWN]
    with_points = np.array([name in ("hcp", "points") for name, _ in SHOWN], np.int64)
    return totals, np.array(values).T - values[0][:, None] * with_points, with_points


def summaries(cells: Cells) -> NDArray[np.int32]:
    """The least, most and mean of each quantity, by [set, summary, quantity]. No set may be empty."""
    found = np.empty((len(cells), len(SUMMARIES), len(SHOWN)), np.int32)
    totals, of_shape, with_points = _summing()
    kernels.summarise(cells, totals, np.ascontiguousarray(of_shape), with_points, MEAN_PARTS, found)
    return found


def split_by(measure: Measure) -> CellSplit:
    if isinstance(measure, ShapeIn):
        low = high = np.array([[float(shape in measure.shapes)] * POINTS for shape in all_shapes()])
    else:
        low, high = -_greatest(measure, -1), _greatest(measure, 1)
    held = _deck().hands > 0
    least, most = low[held].min(), high[held].max()
    if not most - least < _MOST_STEPS:
        return CellSplit(0, np.array([[any_hand(), any_hand()]]))
    cells = np.zeros((int(most - least) + 2, 2, len(SHAPES)), np.int64)
    kernels.fill_split(low - least, high - least, any_hand(), cells)
    return CellSplit(int(least), cells)


def _greatest(terms: Sum, sign: int) -> NDArray[np.float64]:
    """In each cell, the most that `sign` times the sum can be: exactly, unless it holds arithmetic."""
    deck = _deck()
    in_suits = np.full((len(Suit), 14, 11), -np.inf)
    for suit in Suit:
        own = tuple(each for each in terms if isinstance(each[1], HoldingTerm) and each[1].suit == suit)
        in_suits[suit][deck.runs] = np.maximum.reduceat(sign * sum_values(own, deck.holdings), deck.starts)
    most = np.full((len(SHAPES), POINTS), -np.inf)
    kernels.greatest_sums(in_suits, SHAPES, most)
    most[deck.hands == 0] = 0
    for times, term in terms:
        if not isinstance(term, HoldingTerm):
            most += abs(times) * _greatest_of(term, sign if times > 0 else -sign)
    return most


def _greatest_of(term: Term, sign: int) -> NDArray[np.float64] | float:
    if isinstance(term, ShapeTerm):
        return np.array([[sign * float(term.value(shape))] for shape in all_shapes()])
    if isinstance(term, ArithmeticTerm) and term.operator in ("max", "min"):
        operands = np.array([_greatest(each.terms, sign) + sign * each.constant for each in term.operands])
        most: NDArray[np.float64] = (np.max if (term.operator == "max") == (sign > 0) else np.min)(
            operands, axis=0
        )
        return most
    return np.inf
