"""The ways in which one suit can lie, as far as a rule can tell them apart."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from dealprints.cards.counts import multinomial
from dealprints.cards.holdings import Suit
from dealprints.counting.arrays import Ints
from dealprints.counting.limits import Limits, check
from dealprints.counting.metrics import HOLDINGS, LENGTHS, metric_with
from dealprints.counting.rules import Rule


@dataclass(frozen=True)
class Layouts:
    """Ranks that nothing tells apart form a group. A layout says how many of each group each seat holds."""

    groups: tuple[tuple[int, ...], ...]  # of ranks; the largest group, the spots, is last
    holdings: Ints  # one example of each layout, by [seat that is read, layout]
    weights: Ints  # how many ways of giving out the cards each layout stands for
    tallies: Ints  # what each layout adds, by [tally, layout]


def suit_layouts(rule: Rule, suit: Suit, limits: Limits) -> Layouts:
    groups = _rank_groups(rule, suit)
    allowed = [rule.allowed.get((seat, suit)) for seat in rule.seats]
    options = [HOLDINGS if flags is None else HOLDINGS[flags] for flags in allowed]
    holdings: Ints = np.zeros((len(rule.seats), 1), np.int64)
    weights: Ints = np.ones(1, np.int64)
    for group in groups:
        shares, ways = _shares(group, options)
        check(len(weights) * len(ways), limits.layouts, "named cards in one suit")
        weights = np.outer(weights, ways).ravel()
        holdings = (holdings[:, :, None] | shares[:, None, :]).reshape(len(rule.seats), len(weights))
    for place, flags in enumerate(allowed):
        if flags is not None:
            kept = flags[holdings[place]]
            holdings, weights = holdings[:, kept], weights[kept]

    check(len(rule.tally_steps) * len(weights), limits.cells, "sums over named cards")
    tallies = np.zeros((len(rule.tally_steps), len(weights)), np.int32)
    for added, step in zip(tallies, rule.tally_steps, strict=True):
        for addend in step.tally.addends:
            if addend.suit == suit:
                added += (addend.times * addend.metric.values)[holdings[rule.seats.index(addend.seat)]]
    return Layouts(groups, holdings, weights, tallies)


def _rank_groups(rule: Rule, suit: Suit) -> tuple[tuple[int, ...], ...]:
    metrics = {
        addend.metric for step in rule.tally_steps for addend in step.tally.addends if addend.suit == suit
    }
    metrics |= {metric_with(flags) for place, flags in rule.allowed.items() if place[1] == suit}
    groups: dict[tuple[int, ...], list[int]] = {}
    for rank in range(13):
        groups.setdefault(tuple(metric.rank_groups[rank] for metric in metrics), []).append(rank)
    return tuple(sorted(map(tuple, groups.values()), key=len))


def _shares(group: tuple[int, ...], options: list[Ints]) -> tuple[Ints, Ints]:
    """Each way to share a group among seats with these possible holdings: examples, and weights."""
    cards = [1 << rank for rank in group]
    possible = [np.flatnonzero(np.bincount(LENGTHS[each & sum(cards)])).tolist() for each in options]
    examples, ways = [], []
    for counts in product(*possible[:3]):
        left = len(cards) - sum(counts)
        if left < 0 or (len(options) == 4 and left not in possible[3]):
            continue
        hands, given = [], 0
        for count in (*counts, left):
            hands.append(sum(cards[given : given + count]))
            given += count
        examples.append(hands[: len(options)])
        ways.append(multinomial((*counts, left)))
    return np.array(examples, np.int64).reshape(len(ways), len(options)).T, np.array(ways, np.int64)
