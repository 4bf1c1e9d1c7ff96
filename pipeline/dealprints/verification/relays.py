"""The relay tables. A scheme for all deals is scored again; one under a filter can only be cross-checked."""

from collections.abc import Iterator
from functools import cached_property
from math import comb

import numpy as np
import polars as pl

from dealprints.verification.claims import Claim, close, each_row, same_rows, unique
from dealprints.verification.codes import LENGTHS, Array
from dealprints.verification.odds import BIDS
from dealprints.verification.recounting import Recount

_KEY = ("scheme", "auction")
_PLACES = {bid: place for place, bid in enumerate(BIDS)}
_SETTING_TRUMPS = [_PLACES[bid] for bid in ("3S", "4C", "4D")]
_METHODS = ("simple", "probability", "binary", "golden", "dialogue", "best-dialogue")
_ROUNDING = 1e-9  # scores are long sums of floats


def _fibonacci(index: int) -> int:
    """1, 1, 2, 3, 5… from index 1, as the sum of a diagonal of Pascal's triangle."""
    return sum(comb(index - 1 - k, k) for k in range(index))


def _place(column: str) -> pl.Expr:
    return pl.col(column).replace_strict(_PLACES, default=None)


def _bids() -> pl.Expr:
    return pl.col("auction").str.split(" ").list.eval(pl.element().replace_strict(_PLACES, default=-1))


class RelayChecks:
    def __init__(self, recount: Recount) -> None:
        self._recount = recount

    def capacity(self) -> pl.DataFrame:
        likeliest = np.sort(self._hands)[::-1]
        rows = [
            (BIDS[ceiling], BIDS[bid], shapes, likeliest[:shapes].sum() / self._recount.deck.hands)
            for ceiling in range(len(BIDS))
            for bid in range(ceiling + 1)
            for shapes in [max(1, _fibonacci(ceiling - bid))]
        ]
        return pl.DataFrame(rows, schema=["ceiling", "bid", "capacity", "coverage"], orient="row")

    def schemes(self, table: pl.DataFrame, scores: pl.DataFrame | None) -> Iterator[Claim]:
        deals, probability = pl.col("deals"), pl.col("probability")
        yield unique(table, _KEY)
        rising = _bids().list.eval(pl.element() > pl.element().shift(fill_value=-1)).list.all()
        yield each_row("the bids of each auction rise", table, rising, _KEY)
        yield (listed := each_row("the shapes are shapes, each once", table, self._lists_shapes(), _KEY))
        reached = probability.sum().over("scheme")
        in_step = close(probability / reached, deals / deals.sum().over("scheme")) & (deals > 0)
        whole = (reached < 1 + _ROUNDING) & (pl.col("method").is_null() | (reached > 1 - _ROUNDING))
        yield each_row(
            "the probabilities follow the deals, and a plan's sum to 1", table, in_step & whole, _KEY
        )
        if listed.problem:
            return
        yield Claim("no deal has two auctions in one scheme", self._overlap(table))
        if scores is not None:
            table = table.join(scores.select("scheme", "filter"), on="scheme", maintain_order="left")
            most = pl.lit(pl.Series(map(self._deals, self._shown(table)), dtype=pl.Int128))
            counted = pl.when(pl.col("filter").is_null()).then(deals == most).otherwise(deals <= most)
            yield each_row("the deals are as recomputed, or no more under a filter", table, counted, _KEY)
            plans = table.drop_nulls("method").group_by("scheme", "filter").agg(deals.sum()).sort("scheme")
            alike = deals.n_unique().over("filter") == 1
            yield each_row("plans under one filter share out as many deals", plans, alike, ["scheme"])

    def scores(self, table: pl.DataFrame, schemes: pl.DataFrame | None) -> Iterator[Claim]:
        yield unique(table, ["scheme"])
        steps = _place("ceiling") - _place("ask")
        room = steps.replace_strict(
            {each: _fibonacci(each + 1) for each in range(1, len(BIDS))}, default=None
        )
        yield each_row("the capacity is as recomputed", table, pl.col("capacity") == room, ["scheme"])
        yield each_row("the scores are within their bounds", table, _within_bounds(), ["scheme"])
        if schemes is None or not schemes.select(self._lists_shapes().fill_null(False).all()).item():
            return
        auctions = schemes.join(
            table.select("scheme", "ceiling"), on="scheme", how="left", maintain_order="left"
        )
        yield same_rows(
            "the counts and means follow from relay_schemes", table, _tallied(auctions), ["scheme"]
        )
        yield each_row(
            "the auctions keep to the ask and the ceiling, and allow the coverage",
            table.join(_limits(auctions), on="scheme", how="left", maintain_order="left"),
            (pl.col("first_bid") == _place("ask"))
            & pl.col("is_legal")
            & (pl.col("dialogue") | ~pl.col("north_shows"))
            & pl.col("coverage").is_between(pl.col("least") - _ROUNDING, pl.col("reached") + _ROUNDING),
            ["scheme"],
        )
        unfiltered = table.filter(pl.col("filter").is_null())
        if unfiltered.height:
            rescored = [self._score(name, schemes.filter(scheme=name)) for name in unfiltered["scheme"]]
            text = "each scheme for all deals scores as recomputed"
            yield same_rows(text, unfiltered, pl.DataFrame(rescored), ["scheme"])

    def _lists_shapes(self) -> pl.Expr:
        def lists(column: str) -> pl.Expr:
            shape = pl.element()
            sound = shape.is_in(list(self._numbers)) & shape.is_first_distinct()
            return pl.col(column).str.split(" ").list.eval(sound).list.all()

        return lists("shapes") & lists("north_shapes").fill_null(True)

    def _shown(self, auctions: pl.DataFrame) -> Iterator[tuple[Array, Array]]:
        """Each auction's South and North shapes, as indexes into a table of pairs."""
        for south, north in auctions.select("shapes", "north_shapes").iter_rows():
            rows, columns = np.ix_(
                *(
                    [self._numbers[shape] for shape in text.split()] if text else range(len(self._numbers))
                    for text in (south, north)
                )
            )
            yield rows, columns

    def _overlap(self, table: pl.DataFrame) -> str | None:
        for (scheme,), auctions in table.group_by("scheme", maintain_order=True):
            taken = np.zeros(self._opposite.shape, bool)
            for auction, pairs in zip(auctions["auction"], self._shown(auctions), strict=True):
                if self._opposite[pairs][taken[pairs]].any():
                    return f"in {scheme}, {auction} overlaps an earlier auction"
                taken[pairs] = True
        return None

    def _deals(self, pairs: tuple[Array, Array]) -> int:
        south, north = self._hands[pairs[0][:, 0]].tolist(), self._opposite[pairs].sum(axis=1).tolist()
        return int(sum(one * other for one, other in zip(south, north, strict=True))) * comb(26, 13)

    def _score(self, name: str, auctions: pl.DataFrame) -> dict[str, object]:
        south = self._hands / self._recount.deck.hands
        chance = south[:, None] * self._opposite / comb(39, 13)
        unbid = chance > 0
        coverage = bits = fit_known = 0.0
        for pairs in self._shown(auctions):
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
    def _numbers(self) -> dict[str, int]:
        return {shape: number for number, shape in enumerate(self._recount.shapes()["shape"])}

    @cached_property
    def _hands(self) -> Array:
        return self._recount.shapes()["hands"].to_numpy()

    @cached_property
    def _opposite(self) -> Array:
        """By South's shape and North's: the hands that North can have opposite any one of South's."""
        lengths = LENGTHS[self._recount.deck.shapes]
        choices = np.array([[comb(13 - south, north) for north in range(14)] for south in range(14)])
        hands: Array = choices[lengths[:, None], lengths].prod(axis=2)
        return hands

    @cached_property
    def _has_fit(self) -> Array:
        majors = LENGTHS[self._recount.deck.shapes, :2]
        fits: Array = (majors[:, None] + majors).max(axis=2) >= 8
        return fits


def _entropy(chances: Array) -> float:
    chances = chances[chances > 0]
    return float(-chances @ np.log2(chances))


def _within_bounds() -> pl.Expr:
    method, bits, max_bits, both_bits = map(pl.col, ("method", "bits", "max_bits", "both_bits"))
    is_planned = method.is_in(_METHODS) & (pl.col("left_out") == 0)
    return (
        (method.is_null() | is_planned & (pl.col("dialogue") == method.str.ends_with("dialogue")))
        & bits.is_between(-_ROUNDING, pl.min_horizontal(max_bits, both_bits) + _ROUNDING)
        & (pl.col("dialogue") | ((bits - both_bits).abs() < _ROUNDING))
        & (max_bits - max_bits.min().over("filter") < _ROUNDING)
        & pl.col("fit_known").is_between(0, 1)
        & pl.col("max_length").is_between(1, 13)
        & pl.col("left_out").is_between(0, 560)
    )


def _tallied(auctions: pl.DataFrame) -> pl.DataFrame:
    probability, last = pl.col("probability"), _bids().list.last()
    final = pl.when(last > _place("ceiling")).then(_bids().list.get(-2, null_on_oob=True)).otherwise(last)
    return (
        auctions.with_columns(steps=final - _bids().list.first())
        .group_by("scheme")
        .agg(
            pl.col("method").max(),
            auctions=pl.len(),
            both_bits=-(probability * probability.log(2)).sum(),
            mean_final_bid=(probability * pl.col("steps")).sum() / probability.sum(),
        )
    )


def _limits(auctions: pl.DataFrame) -> pl.DataFrame:
    probability, ceiling, last = pl.col("probability"), _place("ceiling"), _bids().list.last()
    sets_trumps = last.is_in(_SETTING_TRUMPS) & (_bids().list.get(-2, null_on_oob=True) <= ceiling)
    return (
        auctions.with_columns(first_bid=_bids().list.first(), is_legal=(last <= ceiling) | sets_trumps)
        .group_by("scheme")
        .agg(
            pl.col("is_legal").all() & (pl.col("first_bid").n_unique() == 1),
            pl.first("first_bid"),
            north_shows=pl.col("north_shapes").is_not_null().any(),
            least=(probability / pl.col("shapes").str.split(" ").list.len()).sum(),
            reached=probability.sum(),
        )
    )
