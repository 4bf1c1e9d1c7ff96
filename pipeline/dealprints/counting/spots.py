"""Keeps a seat in the pool when all that is asked of it is who holds a few cards.

Scripts thin out their common cases by tests such as "West has the two of clubs". To read West for that would
cost as much as reading its whole hand. Instead the other seats are counted by which of those spot cards they
leave to the pool. The chance that the pool deals them to certain seats is then a plain fraction.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, perm, prod

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import in_ranges, sum_values
from dealprints.conditions.holding_tables import HOLDINGS, LENGTHS, table_of, table_with
from dealprints.conditions.ranges import contains
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    UNBOUNDED,
    ArithmeticTerm,
    Atom,
    ChoiceTerm,
    Condition,
    FitTerm,
    Grouping,
    HoldingTerm,
    Linear,
    NumberGrouping,
    ShapeIn,
    ShapeTerm,
    Sum,
    Term,
    Within,
    atoms,
    contents,
    seats_read,
    substituted,
)
from dealprints.counting.arrays import Ints, distinct_tuples
from dealprints.counting.rule import sums_in
from dealprints.counting.tallies import all_roots

_MOST_CARDS = 8
_MOST_OUTCOMES = 1024  # of the tests on those cards
_MOST_CASES = 32

_Card = tuple[Suit, int]  # and its rank


@dataclass(frozen=True)
class Case:
    """What is left of a condition after some placings of the spot cards. It reads no seat of the pool."""

    condition: Condition
    chances: dict[int, Fraction]  # of those placings, by the value of `SpotCases.held`


@dataclass(frozen=True)
class SpotCases:
    held: NumberGrouping  # a code for the spot cards that the other seats hold
    cases: tuple[Case, ...]


def spot_cases(condition: Condition, groupings: Sequence[Grouping]) -> SpotCases | None:
    """None unless this leaves just one or two seats to be read: three cost as much as four."""
    seats, cards = _spot_seats(condition, groupings)
    if not cards or len(seats) not in (2, 3):
        return None
    # A placing gives each card to a seat of the pool, or else (as owner 4) to one of the seats that are read.
    owners = np.array(list(product([*seats, 4], repeat=len(cards))))
    holdings: Holdings = np.zeros((len(owners), 5, 4), np.uint16)
    for place, (suit, rank) in enumerate(cards):
        holdings[np.arange(len(owners)), owners[:, place], suit] |= 1 << rank
    settled = _settled(condition, seats, holdings[:, :4])
    if settled is None:
        return None
    conditions, case_of = settled

    groups = _interchangeable(cards, [*conditions], groupings)
    units = np.cumprod([1, *(len(group) + 1 for group in groups[:-1])]).tolist()
    held = [(owners[:, [cards.index(card) for card in group]] == 4).sum(axis=1) for group in groups]
    dealt = [(owners == seat).sum(axis=1) for seat in seats]
    example, places = distinct_tuples([case_of, *held, *dealt], len(owners))
    chances: list[dict[int, Fraction]] = [defaultdict(Fraction) for _ in conditions]
    for placing, times in zip(example.tolist(), np.bincount(places).tolist(), strict=True):
        counts, shares = [int(each[placing]) for each in held], [int(each[placing]) for each in dealt]
        which = prod(comb(len(group), count) for group, count in zip(groups, counts, strict=True))
        code = sum(unit * count for unit, count in zip(units, counts, strict=True))
        chances[case_of[placing]][code] += Fraction(
            times * prod(perm(13, share) for share in shares), which * perm(13 * len(seats), sum(shares))
        )
    return SpotCases(
        _held_by([seat for seat in Seat if seat not in seats], groups, units),
        tuple(Case(*each) for each in zip(conditions, chances, strict=True) if each[0] != NEVER),
    )


def _spot_seats(condition: Condition, groupings: Sequence[Grouping]) -> tuple[list[Seat], list[_Card]]:
    """The seats that can stay in the pool, and the cards that are asked of them."""
    asked: dict[Seat, set[_Card]] = {seat: set() for seat in Seat}
    grouped = set(contents(*all_roots(*groupings)))
    for part in contents(condition):
        if isinstance(part, HoldingTerm):
            asked[part.seat].update((part.suit, rank) for rank in table_of(part).ranks_read)
    for part in contents(condition, *grouped):
        if isinstance(part, ShapeIn | ShapeTerm | FitTerm) or (
            isinstance(part, HoldingTerm) and part in grouped
        ):
            asked.pop(part.seat, None)
            if isinstance(part, FitTerm):
                asked.pop(part.seat.partner, None)
    seats: list[Seat] = []
    cards: set[_Card] = set()
    for seat in sorted(asked, key=lambda seat: len(asked[seat])):
        if len(cards | asked[seat]) <= _MOST_CARDS:
            seats.append(seat)
            cards |= asked[seat]
    return seats, sorted(cards)


def _settled(
    condition: Condition, seats: list[Seat], placings: Holdings
) -> tuple[list[Condition], Ints] | None:
    """The different things that are left of the condition, and which of them each placing leaves."""

    def spots_in(terms: Sum) -> Sum:
        return tuple(each for each in terms if isinstance(each[1], HoldingTerm) and each[1].seat in seats)

    totals = {
        terms: sum_values(spots, placings) for terms in sums_in([condition]) if (spots := spots_in(terms))
    }
    decided = {
        atom: in_ranges(totals[atom.terms], atom.ranges)
        for atom in atoms(condition)
        if isinstance(atom, Within) and spots_in(atom.terms) == atom.terms != ()
    }
    # Placings that differ in neither a test that they decide nor a total that goes on leave the same.
    going_on = sums_in([atom for atom in atoms(condition) if atom not in decided])
    columns = [
        *(each.astype(np.int64) for each in decided.values()),
        *(totals[each] for each in going_on if each in totals),
    ]
    example, outcome = distinct_tuples([each - each.min() for each in columns], len(placings))
    if len(example) > _MOST_OUTCOMES:
        return None

    def after(placing: int) -> Condition:
        @cache
        def number(terms: Sum, constant: int) -> Linear:
            rest = tuple(
                (times, nested(term)) for times, term in terms if (times, term) not in spots_in(terms)
            )
            return Linear(rest, constant + (int(totals[terms][placing]) if terms in totals else 0))

        def nested(term: Term) -> Term:
            if isinstance(term, ChoiceTerm):
                return ChoiceTerm(substituted(term.test, settle), number(*term.yes), number(*term.no))
            if isinstance(term, ArithmeticTerm):
                return ArithmeticTerm(term.operator, tuple(number(*each) for each in term.operands))
            return term

        def settle(atom: Atom) -> Condition:
            if not isinstance(atom, Within) or seats_read(atom).isdisjoint(seats):
                return atom
            rest, value = number(atom.terms, 0)
            if not rest:
                return ALWAYS if contains(atom.ranges, value) else NEVER
            moved = [[end if abs(end) == UNBOUNDED else end - value for end in ends] for ends in atom.ranges]
            return Within(rest, tuple((low, high) for low, high in moved))

        return substituted(condition, settle)

    numbers: dict[Condition, int] = {}
    cases = np.array([numbers.setdefault(after(placing), len(numbers)) for placing in example.tolist()])
    return (list(numbers), cases[outcome]) if len(numbers) <= _MOST_CASES else None


def _interchangeable(
    cards: list[_Card], conditions: list[Condition], groupings: Sequence[Grouping]
) -> list[list[_Card]]:
    """The cards in groups that nothing else tells apart, so that only the number held of each matters."""
    terms = [each for each in contents(*conditions, *all_roots(*groupings)) if isinstance(each, HoldingTerm)]
    groups: dict[tuple[int, ...], list[_Card]] = {}
    for suit, rank in cards:
        key = (suit, *(table_of(term).rank_groups[rank] for term in terms if term.suit == suit))
        groups.setdefault(key, []).append((suit, rank))
    return list(groups.values())


def _held_by(seats: list[Seat], groups: list[list[_Card]], units: list[int]) -> NumberGrouping:
    """The code has a digit for each group: how many of its cards these seats hold."""
    values: dict[Suit, Ints] = {}
    for group, unit in zip(groups, units, strict=True):
        suit, mask = group[0][0], sum(1 << rank for _, rank in group)
        values[suit] = unit * LENGTHS[HOLDINGS & mask] + values.get(suit, 0)
    terms = tuple((1, table_with(each).term(seat, suit)) for seat in seats for suit, each in values.items())
    return NumberGrouping("spots held", terms)
