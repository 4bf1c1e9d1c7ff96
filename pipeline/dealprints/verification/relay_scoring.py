"""The odds of South's shape and North's together, from which a scheme for all deals is scored again."""

from collections.abc import Iterator
from functools import cached_property
from math import comb

import numpy as np
import polars as pl

from dealprints.verification.codes import LENGTHS, Array
from dealprints.verification.dealprint_checks import shapes
from dealprints.verification.deck import Deck

Block = tuple[Array, Array]  # indexes some rows and columns of a table by South's shape and North's


class Partnerships:
    def __init__(self, deck: Deck) -> None:
        self._deck, table = deck, shapes(deck)
        self.numbers = {shape: number for number, shape in enumerate(table["shape"])}
        self._hands = table["hands"].to_numpy()

    def shown(self, auctions: pl.DataFrame) -> Iterator[Block]:
        """The pairs of shapes that bid each auction."""
        for south, north in auctions.select("shapes", "north_shapes").iter_rows():
            yield self._numbered(south)[:, None], self._numbered(north)

    def _numbered(self, text: str | None) -> Array:
        return np.array([self.numbers[shape] for shape in (text.split() if text else self.numbers)])

    def overlap(self, table: pl.DataFrame) -> str | None:
        for (scheme,), auctions in table.group_by("scheme", maintain_order=True):
            taken = np.zeros(self._opposite.shape, bool)
            for auction, pairs in zip(auctions["auction"], self.shown(auctions), strict=True):
                if self._opposite[pairs][taken[pairs]].any():
                    return f"in {scheme}, {auction} overlaps an earlier auction"
                taken[pairs] = True
        return None

    def deals(self, pairs: Block) -> int:
        south, north = self._hands[pairs[0][:, 0]].tolist(), self._opposite[pairs].sum(axis=1).tolist()
        return int(sum(one * other for one, other in zip(south, north, strict=True))) * comb(26, 13)

    def score(self, name: str, auctions: pl.DataFrame) -> dict[str, object]:
        south = self._hands / self._deck.hands
        chance = south[:, None] * self._opposite / comb(39, 13)
        unbid = chance > 0
        coverage = bits = fit_known = 0.0
        for pairs in self.shown(auctions):
            block, fit = chance[pairs], self._has_fit[pairs]
            by_shape = block.sum(axis=1)
            coverage += by_shape.max()
            bits += _entropy(by_shape.sum(keepdims=True)) - _entropy(by_shape)
            bits -= by_shape @ np.log2(south[pairs[0][:, 0]])
            south_doubts, north_doubts = (
                (block * fit).any(axis=axis, keepdims=True) & (block * ~fit).any(axis=axis, keepdims=True)
                for axis in (1, 0)
            )
            fit_known += block[~(south_doubts & north_doubts)].sum()
            unbid[pairs] = False
        return {
            "scheme": name,
            "coverage": coverage,
            "bits": bits,
            "max_bits": _entropy(south),
            "fit_known": fit_known,
            "left_out": int(unbid.any(axis=1).sum()),
        }

    @cached_property
    def _opposite(self) -> Array:
        """By South's shape and North's: the hands that North can have opposite any one of South's."""
        lengths = LENGTHS[self._deck.shapes]
        choices = np.array([[comb(13 - south, north) for north in range(14)] for south in range(14)])
        hands: Array = choices[lengths[:, None], lengths].prod(axis=2)
        return hands

    @cached_property
    def _has_fit(self) -> Array:
        majors = LENGTHS[self._deck.shapes, :2]
        fits: Array = (majors[:, None] + majors).max(axis=2) >= 8
        return fits


def _entropy(chances: Array) -> float:
    chances = chances[chances > 0]
    return float(-chances @ np.log2(chances))
