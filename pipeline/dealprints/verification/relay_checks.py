"""The relay tables. A scheme for all deals is scored again; one under a filter is cross-checked."""

from collections.abc import Iterator
from math import comb

import numpy as np
import polars as pl

from dealprints.verification.claims import (
    Claim,
    Dataset,
    TableCheck,
    all_of,
    close,
    each_row,
    recomputed,
    same_rows,
    unique,
)
from dealprints.verification.codes import BIDS
from dealprints.verification.dealprint_checks import shapes
from dealprints.verification.deck import Deck
from dealprints.verification.relay_meanings import misfit
from dealprints.verification.relay_scoring import Partnerships

_KEY = ("scheme", "auction")
_PLACES = {bid: place for place, bid in enumerate(BIDS)}
_SETTING_TRUMPS = [_PLACES[bid] for bid in ("3S", "4C", "4D")]
_METHODS = ("simple", "probability", "binary", "golden", "dialogue", "best-dialogue")
_ROUNDING = 1e-9  # scores are long sums of floats
_LEAST_GAP = 1e-14  # the rarest shape has 1.6e-12 of all deals


def _fibonacci(index: int) -> int:
    """1, 1, 2, 3, 5… from index 1, as the sum of a diagonal of Pascal's triangle."""
    return sum(comb(index - 1 - k, k) for k in range(index))


def _place(column: str) -> pl.Expr:
    return pl.col(column).replace_strict(_PLACES, default=None)


def _bids() -> pl.Expr:
    return pl.col("auction").str.split(" ").list.eval(pl.element().replace_strict(_PLACES, default=-1))


def _capacity(deck: Deck) -> pl.DataFrame:
    likeliest = np.sort(shapes(deck)["hands"].to_numpy())[::-1]
    rows = [
        (BIDS[ceiling], BIDS[bid], room, likeliest[:room].sum() / likeliest.sum())
        for ceiling in range(len(BIDS))
        for bid in range(ceiling + 1)
        for room in [max(1, _fibonacci(ceiling - bid))]
    ]
    return pl.DataFrame(rows, schema=["ceiling", "bid", "capacity", "coverage"], orient="row")


def _schemes(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    pairs = Partnerships(dataset.deck)
    deals, probability = pl.col("deals"), pl.col("probability")
    yield unique(table, _KEY)
    rising = _bids().list.eval(pl.element() > pl.element().shift(fill_value=-1)).list.all()
    yield each_row("the bids of each auction rise", table, rising, _KEY)
    yield (listed := each_row("the shapes are shapes, each once", table, _lists_shapes(pairs), _KEY))
    reached = probability.sum().over("scheme")
    in_step = close(probability / reached, deals / deals.sum().over("scheme")) & (deals > 0)
    whole = (reached < 1 + _ROUNDING) & (pl.col("method").is_null() | (reached > 1 - _ROUNDING))
    yield each_row("the probabilities follow the deals, and a plan's sum to 1", table, in_step & whole, _KEY)
    if listed.problem:
        return
    yield Claim("no deal has two auctions in one scheme", pairs.overlap(table))
    if (scores := dataset.table("relay_scores")) is not None:
        labels = scores.select("scheme", "filter", scored_as="method", is_scored=True)
        table = table.join(labels, on="scheme", how="left", maintain_order="left")
        scored = pl.col("is_scored") & pl.col("method").eq_missing(pl.col("scored_as"))
        yield each_row("each scheme is in relay_scores, under the same method", table, scored, _KEY)
        most = pl.lit(pl.Series(map(pairs.deals, pairs.shown(table)), dtype=pl.Int128))
        counted = pl.when(pl.col("filter").is_null()).then(deals == most).otherwise(deals <= most)
        yield each_row("the deals are as recomputed, or no more under a filter", table, counted, _KEY)
        plans = table.drop_nulls("method").group_by("scheme", "filter").agg(deals.sum()).sort("scheme")
        alike = deals.n_unique().over("filter") == 1
        yield each_row("plans under one filter share out as many deals", plans, alike, ["scheme"])
        misfits = (misfit(table.filter(scheme=each["scheme"]), each) for each in scores.iter_rows(named=True))
        yield Claim("each bid shows its own shapes, and no other bid's", next(filter(None, misfits), None))


def _scores(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    pairs, schemes = Partnerships(dataset.deck), dataset.table("relay_schemes")
    yield unique(table, ["scheme"])
    steps = _place("ceiling") - _place("ask")
    room = steps.replace_strict({each: _fibonacci(each + 1) for each in range(1, len(BIDS))}, default=None)
    yield each_row("the capacity is as recomputed", table, pl.col("capacity") == room, ["scheme"])
    yield each_row("the room names the ask, the ceiling and the filter", table, _names_room(), ["scheme"])
    yield each_row("the scores are within their bounds", table, _within_bounds(), ["scheme"])
    if schemes is not None and schemes.select(_lists_shapes(pairs).fill_null(False).all()).item():
        yield from _scores_against(table, schemes, pairs)


def _scores_against(table: pl.DataFrame, schemes: pl.DataFrame, pairs: Partnerships) -> Iterator[Claim]:
    auctions = schemes.join(table.select("scheme", "ceiling"), on="scheme", how="left", maintain_order="left")
    yield same_rows(
        "the counts and means follow from relay_schemes",
        table,
        _tallied(auctions),
        ["scheme"],
        slack=_ROUNDING,
    )
    limits = table.join(_limits(auctions), on="scheme", how="left", maintain_order="left")
    yield each_row("North describes his hand just in a dialogue", limits, _is_dialogue_true(), ["scheme"])
    yield each_row("shapes are left out just where deals are", limits, _is_left_out_true(), ["scheme"])
    yield each_row(
        "the auctions keep to the ask and the ceiling, and allow the scores",
        limits,
        (pl.col("first_bid") == _place("ask"))
        & pl.col("is_legal")
        & (pl.col("north_shows") | close(pl.col("bits"), pl.col("both_bits"), _ROUNDING))
        & pl.col("coverage").is_between(pl.col("least") - _ROUNDING, pl.col("reached") + _ROUNDING),
        ["scheme"],
    )
    unfiltered = table.filter(pl.col("filter").is_null())
    if unfiltered.height:
        rescored = [pairs.score(name, schemes.filter(scheme=name)) for name in unfiltered["scheme"]]
        text = "each scheme for all deals scores as recomputed"
        yield same_rows(text, unfiltered, pl.DataFrame(rescored), ["scheme"], slack=_ROUNDING)


def _lists_shapes(pairs: Partnerships) -> pl.Expr:
    def lists(column: str) -> pl.Expr:
        shape = pl.element()
        sound = shape.is_in(list(pairs.numbers)) & shape.is_first_distinct()
        return pl.col(column).str.split(" ").list.eval(sound).list.all()

    return lists("shapes") & lists("north_shapes").fill_null(True)


def _within_bounds() -> pl.Expr:
    method, bits, max_bits, both_bits = map(pl.col, ("method", "bits", "max_bits", "both_bits"))
    is_planned = method.is_in(_METHODS) & (pl.col("left_out") == 0)
    return (
        (method.is_null() | is_planned & (pl.col("dialogue") == method.str.ends_with("dialogue")))
        & bits.is_between(-_ROUNDING, pl.min_horizontal(max_bits, both_bits) + _ROUNDING)
        & (max_bits - max_bits.min().over("filter") < _ROUNDING)
        & pl.col("fit_known").is_between(0, 1)
        & pl.col("max_length").is_between(1, 13)
        & pl.col("left_out").is_between(0, 560)
    )


def _names_room() -> pl.Expr:
    """A filter stands in the room on one line and without comments, so only a plain one can be compared."""
    room, text, method = map(pl.col, ("room", "filter", "method"))
    bids = pl.format("{} to {}", "ask", "ceiling")
    hands = room.str.strip_prefix(bids + " with ").str.replace(r" \(system .*\)$", "")
    is_plain = text.str.contains(r"^[!-~]+( [!-~]+)*$") & ~text.str.contains("#|//|/\\*")
    names_filter = room.str.starts_with(bids + " with ") & ((hands == text) | ~is_plain)
    is_named_for_it = method.is_null() | (pl.col("scheme") == pl.format("{}: {}", method, room))
    return pl.when(text.is_null()).then(room == bids).otherwise(names_filter) & is_named_for_it


def _is_dialogue_true() -> pl.Expr:
    """In a relay North bids the next step, and has shapes of his own only where he may set trumps."""
    only_relays = pl.col("north_relays") & (~pl.col("north_shows") | pl.col("north_sets_trumps"))
    return pl.when("dialogue").then("north_always_shows").otherwise(only_relays)


def _is_left_out_true() -> pl.Expr:
    """All that can be said under a filter. A gap of rare shapes in both hands may round to nothing."""
    reached = pl.col("reached")
    has_gap = (reached < 1 - _LEAST_GAP) | pl.col("north_shows")
    return pl.when(pl.col("left_out") == 0).then(reached > 1 - _ROUNDING).otherwise(has_gap)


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
    north_sets_trumps = (_bids().list.len() % 2 == 1) & (last > ceiling)
    steps = _bids().list.eval(pl.element().diff().gather_every(2, offset=2))  # of North's bids after the ask
    relays = steps.list.head((steps.list.len() - north_sets_trumps.cast(pl.UInt32)).clip(0))
    return (
        auctions.with_columns(
            first_bid=_bids().list.first(),
            is_legal=(last <= ceiling) | sets_trumps,
            north_sets_trumps=north_sets_trumps,
            north_relays=relays.list.eval(pl.element() == 1).list.all(),
        )
        .group_by("scheme")
        .agg(
            pl.col("is_legal").all() & (pl.col("first_bid").n_unique() == 1),
            pl.first("first_bid"),
            pl.col("north_relays").all(),
            pl.col("north_sets_trumps").any(),
            north_always_shows=pl.col("north_shapes").is_not_null().all(),
            north_shows=pl.col("north_shapes").is_not_null().any(),
            least=(probability / pl.col("shapes").str.split(" ").list.len()).sum(),
            reached=probability.sum(),
        )
    )


CHECKS: dict[str, TableCheck] = {
    "relay_capacity": recomputed(_capacity, "ceiling", "bid"),
    "relay_schemes": all_of(_schemes, lambda table, dataset: dataset.recounted("relay_schemes", table, _KEY)),
    "relay_scores": all_of(
        _scores, lambda table, dataset: dataset.recounted("relay_scores", table, _KEY[:1])
    ),
}
