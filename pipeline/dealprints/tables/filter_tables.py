"""The tables that come from counting filters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dealprints.cards.counts import total_deals, total_hands
from dealprints.plumbing.files import config_files, shipped
from dealprints.tables.columns import (
    CALL,
    DEALS,
    FILTER,
    HANDS,
    HCP,
    LENGTHS,
    PATTERN,
    PROBABILITY,
    SEATS,
    SHAPE,
    SYSTEM,
    seat_hcp,
)
from dealprints.tables.declaration import ALL_DEALS, ALL_HANDS, Check, Column, Inputs, Row, Table

if TYPE_CHECKING:
    import polars as pl

_DEALS_A_HAND = total_deals() // total_hands()


def _hands_and_share(deals: int) -> tuple[int, float]:
    return deals // _DEALS_A_HAND, deals / total_deals()


def _make_hand_strength(_: Inputs) -> Iterator[Row]:
    from dealprints.cards.seats import Seat
    from dealprints.cards.shapes import all_shapes
    from dealprints.conditions.tree import ALWAYS
    from dealprints.counting.count import count_rows
    from dealprints.counting.tallies import by_shape
    from dealprints.queries.groupings import load_grouping

    metrics = [load_grouping(f"s.{metric}") for metric in ("hcp", "controls", "losers")]
    shapes = [(str(shape), str(shape.pattern), *shape) for shape in all_shapes()]
    hcp, controls, losers = (metric.label for metric in metrics)
    for row, deals in count_rows(ALWAYS, [by_shape(Seat.SOUTH), *metrics]).items():
        yield *shapes[row[0]], hcp(row[1]), controls(row[2]), losers(row[3]), *_hands_and_share(deals)


def _make_hand_hcp(inputs: Inputs) -> Iterator[Row]:
    sums = inputs.tables["hand_strength"].select("hcp", "hands").group_by("hcp").sum().sort("hcp")
    return ((hcp, hands, hands / total_hands()) for hcp, hands in sums.iter_rows())


def _make_deal_hcp(_: Inputs) -> Iterator[Row]:
    from dealprints.queries.frequencies import deals_by_points

    return ((*points, deals, deals / total_deals()) for points, deals in deals_by_points().items())


def _make_filter_odds(inputs: Inputs) -> Iterator[Row]:
    from dealprints.queries.answer import answer
    from dealprints.queries.load import load_filter
    from dealprints.queries.question import read_question

    for path in inputs.files:
        filter = load_filter(path)
        odds = answer(read_question(filter))
        figures = float(odds.probability), odds.exact, float(odds.low), float(odds.high)
        deals = odds.probability * total_deals()  # on an average board, where it may not be whole
        is_count = odds.exact and deals == int(deals)
        yield path.stem, filter.text.strip(), int(deals) if is_count else None, total_deals(), *figures


def _make_opening_frequencies(inputs: Inputs) -> Iterator[Row]:
    from dealprints.queries.frequencies import deals_by_opening

    for path in inputs.files:
        for call, deals in deals_by_opening(path).items():
            yield path.stem, call, *_hands_and_share(deals)


def _simulate_filters(inputs: Inputs) -> Iterator[Row]:
    from dealprints.queries.question import read_question
    from dealprints.tables.simulation import simulated

    for path in inputs.files:
        if not (question := read_question(path)).is_slow:
            yield from simulated(question, path.stem)


def _simulate_openings(inputs: Inputs) -> Iterator[Row]:
    from dealprints.queries.question import read_question
    from dealprints.tables.simulation import simulated

    for path in inputs.files:
        yield from simulated(read_question(by="s.opening", system=path, dealer="s", vul="none"), path.stem)


def system_files() -> list[Path]:
    from dealprints.bidding.system_file import load_system

    paths = list(config_files("systems", ".toml").values())
    for path in paths:
        load_system(path)  # which reads any that it extends
    return paths


def _filter_files() -> list[Path]:
    """The shipped lessons are left out: their odds change from board to board, and are slow to estimate."""
    from dealprints.queries.load import load_filter

    lessons = {path.stem for path in shipped("configs", "filters").glob("lesson-*.filter")}
    paths = [path for name, path in config_files("filters", ".filter").items() if name not in lessons]
    for path in paths:
        load_filter(path)  # which reads the filters, scripts and systems that it needs
    return paths


def _odds_agree(frame: pl.DataFrame, _: int) -> bool:
    return all(
        row["low"] <= row["probability"] <= row["high"]
        and (row["deals"] is None or row["probability"] == int(row["deals"]) / total_deals())
        for row in frame.iter_rows(named=True)
    )


def _each_system_has_all_hands(frame: pl.DataFrame, _: int) -> bool:
    sums: defaultdict[str, int] = defaultdict(int)
    for system, hands in frame.select("system", "hands").iter_rows():
        sums[system] += hands
    return set(sums.values()) == {total_hands()}


HAND_STRENGTH = Table(
    name="hand_strength",
    meaning="One hand's shape, points, controls and losers, counted jointly.",
    columns=(
        SHAPE,
        PATTERN,
        *LENGTHS,
        HCP,
        Column("controls", "int32", "Ace 2, king 1."),
        Column(
            "losers", "int32", "In each suit, how many of the first min(length, 3) of A, K, Q are not held."
        ),
        HANDS,
        PROBABILITY,
    ),
    make=_make_hand_strength,
    key=("shape", "hcp", "controls", "losers"),
    checks=(ALL_HANDS,),
    full_deck_only=True,
)

HAND_HCP = Table(
    name="hand_hcp",
    meaning="One hand's high-card points.",
    columns=(HCP, HANDS, PROBABILITY),
    make=_make_hand_hcp,
    key=("hcp",),
    checks=(ALL_HANDS,),
    inputs=("hand_strength",),
    full_deck_only=True,
)

DEAL_HCP = Table(
    name="deal_hcp",
    meaning="How the 40 high-card points lie round the table.",
    columns=(*map(seat_hcp, SEATS), DEALS, PROBABILITY),
    make=_make_deal_hcp,
    key=tuple(f"{seat}_hcp" for seat in SEATS),
    checks=(ALL_DEALS,),
    full_deck_only=True,
)

FILTER_ODDS = Table(
    name="filter_odds",
    meaning="The odds of each filter in configs/filters, but for the shipped lessons. `deals` is null for an "
    "estimate, or if it is not whole on an average board.",
    columns=(
        Column("name", "text", "The filter's name."),
        FILTER,
        replace(DEALS, nullable=True),
        Column("total", "deals", "How many deals there are.", kind="count"),
        PROBABILITY,
        Column("exact", "bool", "Whether the deals were counted, rather than the share estimated."),
        Column(
            "low", "float64", "The low end of an estimate's 95% interval; else the probability.", kind="share"
        ),
        Column(
            "high",
            "float64",
            "The high end of an estimate's 95% interval; else the probability.",
            kind="share",
        ),
    ),
    make=_make_filter_odds,
    key=("name",),
    checks=(Check("each probability is its deals over the total, or lies in its interval", _odds_agree),),
    files=_filter_files,
    simulate=_simulate_filters,
    full_deck_only=True,
)

OPENING_FREQUENCIES = Table(
    name="opening_frequencies",
    meaning="What a hand would open, given the chance, in each bidding system of configs/systems.",
    columns=(SYSTEM, CALL, HANDS, PROBABILITY),
    make=_make_opening_frequencies,
    key=("system", "call"),
    checks=(Check("each system's hands sum to the deck's total", _each_system_has_all_hands),),
    files=system_files,
    simulate=_simulate_openings,
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (HAND_STRENGTH, HAND_HCP, DEAL_HCP, FILTER_ODDS, OPENING_FREQUENCIES)
