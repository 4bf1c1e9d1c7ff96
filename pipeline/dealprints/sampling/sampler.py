"""Draws deals that meet a condition, each with equal chance, by walking the count backwards.

At each step the weights of the choices add up to the weight that was chosen before.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.counts import total_deals
from dealprints.cards.seats import Seat
from dealprints.conditions.holding_tables import HOLDINGS
from dealprints.counting.arrays import (
    Ints,
    Words,
    chosen_runs,
    distinct,
    distinct_tuples,
    groups_of,
    running_totals,
    starts_of,
)
from dealprints.counting.count import BlockCount, cheapest_count, counting_threads
from dealprints.counting.folding import FoldedCount
from dealprints.counting.kernels import run_products
from dealprints.counting.limits import SAMPLING, TOO_MANY, Limits, check
from dealprints.counting.plan import RUN_CELLS, Plan, class_steps, listing_steps, plan_steps
from dealprints.counting.structs import Classes, Half, Links
from dealprints.counting.suit_tables import SuitTable
from dealprints.sampling import kernels
from dealprints.sampling.kernels import POOL, Deck, LayoutLists, MajorPicks
from dealprints.sampling.randomness import Step, Tries

BATCH = 1 << 16  # deals at a time, over which the work for each class is shared
_CARDS_AT_ONCE = 1 << 12  # deals, whose random words stay in the processor's cache
# Roughly, in steps: shuffling the cards of one deal, and all that any draw through a plan takes.
_SHUFFLING_STEPS, _DRAWING_STEPS = 150, 450
_BUNDLE_STEPS = 30_000  # of setting out on one bundle's tables


class DrawCost(NamedTuple):
    """Roughly, in steps. The work for a class is done once in a batch, for all the deals that have it."""

    each: int
    shared: int  # for all the classes
    classes: int

    def of_batch(self, draws: int) -> int:
        return draws * self.each + self.shared * min(draws, self.classes) // self.classes


class Recipe(NamedTuple):
    make: Callable[[], Sampler]
    steps: int  # of making it
    cost: DrawCost


class Sampler:
    """Draws from all deals. `deals` is the exact number that a sampler draws from. All are thread-safe."""

    def __init__(self) -> None:
        self.deals = total_deals()
        self.cost = DrawCost(_SHUFFLING_STEPS, 0, 1)
        cards = np.array([16 * suit + rank for suit in range(4) for rank in range(13)], np.uint8)
        owners = np.full((4, 1, 13), POOL, np.uint8)
        self._deck = Deck(owners, cards, np.ones(52, np.uint8), np.array(list(Seat), np.uint8))

    def draw(self, tries: Tries) -> Holdings:
        """One deal for each try."""
        layouts, holdings = self._layouts(tries), np.empty((len(tries), 4, 4), np.uint16)
        shuffled = np.count_nonzero(self._deck.choices > 1) + 13 * max(len(self._deck.pool_seats) - 1, 0)
        blocks = (int(shuffled) + 4) // 32 + 1  # of 32 draws each, with a few to spare
        for start in range(0, len(tries), _CARDS_AT_ONCE):
            some = slice(start, start + _CARDS_AT_ONCE)
            holdings[some] = tries[some].choose(Step.CARDS, blocks, self._place_cards, layouts[some])
        return holdings

    def _layouts(self, tries: Tries) -> Ints:
        """By [deal, suit]."""
        return np.zeros((len(tries), 4), np.int64)

    def _place_cards(self, words: Words, layouts: Ints) -> Holdings:
        holdings = np.empty((len(words), 4, 4), np.uint16)
        kernels.place_cards(words, self._deck, layouts, holdings)
        return holdings


class PlanSampler(Sampler):
    """Draws from the deals that a plan counts."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._totals = self._running_totals()
        high, low = self._totals[-1].tolist() if len(self._totals) else (0, 0)
        self.deals = (high << 64 | low) * plan.pool_ways
        tables, matcher = plan.suits.tables, plan.matcher
        cells = [distinct_tuples([t.layout_kind, t.layout_row], len(t.layout_row)) for t in tables]
        self._lists = (
            _layout_lists(plan.majors, tables[:2], cells[:2], matcher.major_cells),
            _layout_lists(plan.minors, tables[2:], cells[2:], matcher.minor_cells),
        )
        self.cost = _draw_cost(plan, keeps_tables=True)
        self._deck = _deck(plan, [np.argsort(places, kind="stable") for _, places in cells])

    def _layouts(self, tries: Tries) -> Ints:
        if not (self._plan.rule.seats and len(tries)):
            return super()._layouts(tries)
        return tries.choose(Step.LAYOUTS, 2, self._pick_layouts)  # which takes a dozen of the 16 words

    def _pick_layouts(self, words: Words) -> Ints:
        picks, layouts = np.empty(len(words), np.int64), np.empty((len(words), 4), np.int64)
        kernels.pick_by_totals(words, self._totals, picks)
        classes, cells = self._classes_and_cells(words, picks)
        for side, half in enumerate((self._plan.majors, self._plan.minors)):
            kernels.pick_layouts(
                words, half, self._lists[side], classes[side], cells[side], layouts, 2 * side
            )
        return layouts

    def _running_totals(self) -> Words:
        """Over the first choice: a link and a cell of the majors."""
        self._choices, totals = _choices(self._plan)
        return totals

    def _classes_and_cells(self, words: Words, picks: Ints) -> Ints:
        """Both by [half, deal]."""
        found = np.empty((2, 2, len(words)), np.int64)
        kernels.pick_minors(words, picks, self._choices, self._plan.links, found[0], found[1])
        return found


class BundleSampler(PlanSampler):
    """For a plan whose tables are too large to keep, as counting does not keep them either.

    It keeps each bundle's total alone. Each batch picks bundles first, and makes the tables of just those.
    """

    def __init__(self, plan: Plan, count: BlockCount | FoldedCount) -> None:
        self._count = count
        super().__init__(plan)
        self.cost = _draw_cost(plan, keeps_tables=False)

    def _running_totals(self) -> Words:
        found = self._count.totals(counting_threads())
        return running_totals(found[bundle, 1] for bundle in range(len(self._plan.links.verdict)))

    def _classes_and_cells(self, words: Words, picks: Ints) -> Ints:
        links, matcher = self._plan.links, self._plan.matcher
        found = np.empty((2, 2, len(words)), np.int64)
        bundles, deals_of = distinct(picks)[0], groups_of(picks)
        cells = (np.diff(links.member_start)[bundles] + 1) * matcher.minor_cells
        cells += 4 * np.diff(links.link_start)[bundles] * matcher.major_cells
        for places in groups_of(np.cumsum(cells) // RUN_CELLS):
            plan, majors, minors = _of_bundles(self._plan, bundles[places])
            choices, totals = _choices(plan)
            starts = np.searchsorted(choices.link, plan.links.link_start)
            for place, start, end in zip(places, starts, starts[1:], strict=False):
                deals = deals_of[place]
                own, chosen = words[deals], np.empty(len(deals), np.int64)
                kernels.pick_by_totals(own, _counted_from(totals, start, end), chosen)
                classes, cells = np.empty((2, 2, len(deals)), np.int64)
                kernels.pick_minors(own, chosen + start, choices, plan.links, classes, cells)
                words[deals] = own
                found[:, :, deals] = (majors[classes[0]], minors[classes[1]]), cells
        return found


def sampler_for(plan: Plan, limits: Limits) -> Recipe:
    """Raises TooCostly past the limits.

    Only limits wider than `SAMPLING` allow for a BundleSampler.
    """
    kept = (len(plan.minors.classes.block) + len(plan.links.verdict)) * plan.matcher.minor_cells
    kept += (len(plan.majors.classes.block) + 2 * len(plan.links.link_class)) * plan.matcher.major_cells
    steps = plan_steps(plan)
    if limits.cells > SAMPLING.cells and (kept > 2 * SAMPLING.cells or steps > limits.steps):
        bundles = np.arange(len(plan.links.verdict))
        links = plan.links._replace(link_tag=np.repeat(bundles, np.diff(plan.links.link_start)))
        count = cheapest_count(replace(plan, links=links, rule=replace(plan.rule, tag_codes=bundles)), limits)
        return Recipe(partial(BundleSampler, plan, count), count.steps, _draw_cost(plan, keeps_tables=False))
    check(kept, 2 * limits.cells, TOO_MANY)
    check(steps, limits.steps, TOO_MANY)
    return Recipe(partial(PlanSampler, plan), steps, _draw_cost(plan, keeps_tables=True))


def _draw_cost(plan: Plan, keeps_tables: bool) -> DrawCost:
    halves = plan.majors.classes, plan.minors.classes
    scanning = sum(len(half.first_row) // len(half.block) for half in halves)
    shared = 2 * listing_steps(plan)
    if not keeps_tables:
        shared += plan_steps(plan) // 2 + _BUNDLE_STEPS * len(plan.links.verdict)
    each = _DRAWING_STEPS + plan.matcher.minor_cells // 2 + scanning
    return DrawCost(each, shared, max(len(half.block) for half in halves))


def _of_bundles(plan: Plan, bundles: Ints) -> tuple[Plan, Ints, Ints]:
    """The plan cut down to these bundles, and the old numbers of its classes of the majors and the minors."""
    links = plan.links
    member_start, members = chosen_runs(links.member_start, bundles)
    link_start, chosen = chosen_runs(links.link_start, bundles)
    majors, link_class = np.unique(links.link_class[chosen], return_inverse=True)
    minors, member = np.unique(links.member[members], return_inverse=True)

    def cut(half: Half, classes: Ints) -> Half:
        start, pairs = chosen_runs(half.classes.start, classes)
        _, first_row, second_row, block = half.classes
        return half._replace(classes=Classes(start, first_row[pairs], second_row[pairs], block[classes]))

    kept = Links(links.verdict[bundles], member_start, member, link_start, link_class, links.link_tag[chosen])
    plan = replace(plan, majors=cut(plan.majors, majors), minors=cut(plan.minors, minors), links=kept)
    return plan, majors, minors


def _counted_from(totals: Words, start: int, end: int) -> Words:
    """Some of the 128-bit running totals, less the one before them."""
    part = totals[start:end].copy()
    if start:
        part[:, 0] -= totals[start - 1, 0] + (part[:, 1] < totals[start - 1, 1])
        part[:, 1] -= totals[start - 1, 1]
    return part


def _choices(plan: Plan) -> tuple[MajorPicks, Words]:
    links, matcher = plan.links, plan.matcher
    bundles = len(links.verdict)
    minors = plan.minor_layouts(range(len(plan.minors.classes.block)))
    bundled, matches = np.empty((bundles, matcher.minor_cells)), np.zeros((bundles, matcher.major_cells))
    for verdict, some, layouts in plan.bundled(range(bundles), minors, 0):
        bundled[some] = layouts.transpose(1, 0, 2).reshape(len(some), -1)
        for part, _ in matcher.matches(verdict, layouts):
            matches[some] += part.transpose(1, 0, 2).reshape(len(some), -1)

    majors = plan.major_layouts(range(len(plan.majors.classes.block)))
    link_bundle = np.repeat(np.arange(bundles), np.diff(links.link_start))
    link, cell = np.nonzero((majors > 0)[links.link_class] & (matches > 0)[link_bundle])
    matching = matches[link_bundle[link], cell]
    totals = np.empty((len(link), 2), np.uint64)
    run_products(majors[links.link_class[link], cell], matching, totals)
    outer, inner = matcher.outer, matcher.inner
    layers = outer.joint, outer.after, inner.joint, (inner.after > 0).astype(np.float64)
    link, cell = link.astype(np.int32), cell.astype(np.int32)
    return MajorPicks(link, cell, matching, link_bundle, bundled, minors, layers), totals


def _layout_lists(
    half: Half, tables: Sequence[SuitTable], cells: Sequence[tuple[Ints, Ints]], half_cells: int
) -> LayoutLists:
    by_suit = []
    for table, (example, cell) in zip(tables, cells, strict=True):
        profiles, weights = table.profiles, table.layouts.weights
        sizes, rows = np.diff(profiles.kind_start), np.diff(profiles.row_start)
        row_weight = np.zeros((len(sizes), len(rows)))
        row_weight[profiles.row_profile, np.repeat(np.arange(len(rows)), rows)] = profiles.row_weight
        by_suit.append(
            (
                np.repeat(np.arange(len(sizes)), sizes),
                row_weight,
                np.cumsum(row_weight > 0, axis=1) - 1,
                starts_of(table.layout_kind[example]),
                starts_of(cell),
                np.bincount(cell, weights),
                weights[np.argsort(cell, kind="stable")].astype(np.float64),
            )
        )
    most_entries = int(class_steps(half, tables)[1].max())
    return LayoutLists(half_cells, most_entries, *map(_stacked, zip(*by_suit, strict=True)))


def _deck(plan: Plan, orders: Sequence[Ints]) -> Deck:
    seats = plan.rule.seats
    owners, cards, choices = [], [], []
    for suit, (table, order) in enumerate(zip(plan.suits.tables, orders, strict=True)):
        ranks = [rank for group in table.layouts.groups for rank in group]
        owner = np.full((len(order), 13), POOL, np.uint8)
        held = (HOLDINGS[:, None] >> np.array(ranks) & 1).astype(np.uint8) if seats else owner
        for seat, holdings in zip(seats, table.layouts.holdings, strict=True):
            owner -= held.take(holdings[order], axis=0) * np.uint8(POOL - seat)
        owners.append(owner)
        cards += [16 * suit + rank for rank in ranks]
        all_pooled = (owner == POOL).all()
        choices += [
            1 if all_pooled else left for group in table.layouts.groups for left in range(len(group), 0, -1)
        ]
    pool_seats = [seat for seat in Seat if seat not in seats]
    return Deck(_stacked(owners), *(np.array(each, np.uint8) for each in (cards, choices, pool_seats)))


def _stacked(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One array of them all, padded with zeros."""
    stack = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for padded, array in zip(stack, arrays, strict=True):
        padded[tuple(map(slice, array.shape))] = array
    return stack
