"""What it is for a deal to have one of some values that are not numbers, and the rows that they make."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain, combinations
from typing import Any, NamedTuple, Protocol

from dealprints.cards.holdings import SMALL_CARDS, TEN, Holding, Suit
from dealprints.cards.notation import Dealprint, class_members
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.conditions.arithmetic import add, among, choose, compare, maximum, of_holding, single, times
from dealprints.conditions.ranges import merged_ranges
from dealprints.conditions.tree import (
    ALWAYS,
    UNBOUNDED,
    AuctionTerm,
    BoardIn,
    CaseGrouping,
    Condition,
    FitTerm,
    Grouping,
    HoldingTerm,
    Linear,
    NumberGrouping,
    RecordTest,
    TricksTerm,
    Within,
    all_of,
    any_of,
    shape_in,
)
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.values import NONE, HeldCards, Lengths, side_shapes
from dealprints.plumbing.text import plain

_FROM_WEST = (Seat.WEST, Seat.NORTH, Seat.EAST, Seat.SOUTH)


class Calls(Protocol):
    """What filters ask of a bidding system. A section is `opening`, `response` or `overcall`."""

    @property
    def name(self) -> str: ...
    def possible(self, section: str) -> tuple[str, ...]: ...
    def calls(self, section: str, seat: Seat, calls: Collection[str]) -> Condition: ...
    def opener(self, dealer: Seat, seat: Seat | None) -> Condition: ...
    def auction(self, dealer: Seat, calls: tuple[str, ...]) -> Condition: ...
    def unmade(self, calls: tuple[str, ...]) -> str | None: ...


class Place(NamedTuple):
    """Whose cards an attribute reads, and in which suits. `system` loads the bidding system."""

    seat: Seat
    suits: tuple[Suit, ...]
    system: Callable[[], Calls]


Test = Callable[[Place, tuple[Any, ...]], Condition]


# Cards and shapes


def holds(seat: Seat, suit: Suit, wanted: tuple[HeldCards, ...], *, exactly: bool = False) -> Condition:
    """The seat holds one of these combinations in the suit: at least, or exactly."""
    tests = [cards.exactly if exactly else cards.among for cards in wanted]
    if any(cards.size == 0 for cards in wanted) and not exactly:
        return ALWAYS

    def value(holding: Holding) -> int:
        return int(any(test(holding) for test in tests))

    name = f"{'suit' if exactly else 'cards'} {','.join(map(str, wanted))}"
    return Within(((1, HoldingTerm(seat, suit, name, value)),), ((1, 1),))


def by_holding(place: Place) -> Grouping:
    """Each holding as honours and x's, from the void up."""

    def number(holding: Holding) -> int:
        return holding // TEN * 9 + (holding & SMALL_CARDS).bit_count()

    terms = ((1, HoldingTerm(place.seat, place.suits[0], "honours and x's", number)),)
    numbered = enumerate(HeldCards(honours * TEN, small) for honours in range(32) for small in range(9))
    return _rows(
        (str(cards), Within(terms, ((code, code),)))
        for code, cards in sorted(numbered, key=lambda each: (each[1].size, each[1].named))
    )


def has_shape(place: Place, wanted: Iterable[Lengths]) -> Condition:
    return shape_in(place.seat, chain(*(lengths.shapes for lengths in wanted)))


def by_shape(place: Place, *, ordered: bool) -> Grouping:
    groups: dict[Shape, list[Shape]] = {}
    for shape in all_shapes():
        groups.setdefault(shape if ordered else shape.pattern, []).append(shape)
    return _rows((str(label), shape_in(place.seat, groups[label])) for label in sorted(groups))


def fit(place: Place) -> Linear:
    if len(place.suits) > 1:
        return single(FitTerm(place.seat, place.suits))
    return add(
        *(of_holding(seat, place.suits[0], int.bit_count) for seat in (place.seat, place.seat.partner))
    )


def has_combined(place: Place, wanted: Iterable[Lengths]) -> Condition:
    """The lengths of the side's first three suits, as the digits of one sum, are those of a wanted shape."""
    digits = dict(zip(Suit, (14 * 14, 14, 1), strict=False))
    number = add(*(times(fit(place._replace(suits=(suit,))), worth) for suit, worth in digits.items()))
    shapes = {shape for each in wanted for shape in each.among(side_shapes())}
    codes = (sum(worth * shape[suit] for suit, worth in digits.items()) for shape in shapes)
    return among(number, merged_ranges((code, code) for code in codes))


def by_combined(place: Place) -> Grouping:
    """Rows by the side's pattern a >= b >= c >= d, coded as 196a + 14b + c.

    That is a sum of fits: the best of four suits is a, the best of each three add up to 3a + b, and the best
    of each two to 3a + 2b + c.
    """
    weights = {4: 157, 3: 12, 2: 1}
    terms = tuple(
        (weight, FitTerm(place.seat, suits))
        for size, weight in weights.items()
        for suits in combinations(Suit, size)
    )
    return NumberGrouping("", terms, name_of=_pattern_of)


def _pattern_of(code: int) -> str:
    longest, second, third = code // 196, code // 14 % 14, code % 14
    return str(Shape(longest, second, third, 26 - longest - second - third))


def has_dealprint(_: Place, dealprints: Iterable[tuple[Lengths, ...]]) -> Condition:
    return any_of(
        all_of(shape_in(seat, hand.shapes) for seat, hand in zip(_FROM_WEST, hands, strict=True))
        for hands in dealprints
    )


def has_generic(_: Place, dealprints: Iterable[Dealprint]) -> Condition:
    members = sorted({member for dealprint in dealprints for member in class_members(dealprint)})
    return any_of(all_of(map(shape_in, _FROM_WEST, ([shape] for shape in member))) for member in members)


# Tricks


def tricks(declarer: Seat, strain: int) -> Linear:
    return single(TricksTerm(declarer, Strain(strain)))


def makes(place: Place, bids: Iterable[str]) -> Condition:
    """Only the lowest bid in each strain need be tried."""
    levels = {Strain.parse(bid[1:]): int(bid[0]) for bid in sorted(bids, reverse=True)}
    return any_of(
        among(tricks(place.seat, strain), ((level + 6, UNBOUNDED),))
        for strain, level in sorted(levels.items(), reverse=True)
    )


def fit_tricks(place: Place) -> Linear:
    """By the better declarer, in the longest combined suit; of two such, the higher."""
    seats, (trumps, *lower) = (place.seat, place.seat.partner), place.suits
    taken = maximum(*(tricks(seat, trumps) for seat in seats))
    if not lower:
        return taken
    others = place._replace(suits=tuple(lower))
    return choose(compare(fit(place._replace(suits=(trumps,))), ">=", fit(others)), taken, fit_tricks(others))


# The board and the system

HAS_DEALER = BoardIn(dealers=frozenset(Seat))
HAS_VULNERABILITY = BoardIn(vulnerabilities=frozenset(Vulnerability))


def dealer_in(_: Place, seats: Iterable[Iterable[Seat]]) -> Condition:
    return BoardIn(dealers=frozenset(chain(*seats)))


def vulnerability_in(_: Place, sides: Iterable[Vulnerability]) -> Condition:
    return BoardIn(vulnerabilities=frozenset(sides))


def by_dealer(place: Place) -> Grouping:
    return _rows((seat.letter, dealer_in(place, [[seat]])) for seat in Seat)


def by_vulnerability(place: Place) -> Grouping:
    return _rows((side.label, vulnerability_in(place, [side])) for side in Vulnerability)


def our_vulnerability_in(_: Place, codes: Iterable[int]) -> Condition:
    return any_of(Within(((1, AuctionTerm("vul")),), ((code, code),)) for code in codes)


def calls_in(section: str, place: Place, calls: Collection[str]) -> Condition:
    return place.system().calls(section, place.seat, calls)


def by_call(section: str, place: Place) -> Grouping:
    return _rows((call, calls_in(section, place, [call])) for call in place.system().possible(section))


def opener_in(place: Place, openers: Iterable[Sequence[Seat]]) -> Condition:
    seats: list[Seat | None] = [seat for each in openers for seat in each or (None,)]
    return _for_each_dealer(lambda dealer: any_of(place.system().opener(dealer, seat) for seat in seats))


def by_opener(place: Place) -> Grouping:
    return _rows(
        [*((seat.letter, opener_in(place, [[seat]])) for seat in Seat), (NONE, opener_in(place, [[]]))]
    )


def auction_in(place: Place, auctions: Collection[tuple[str, ...]]) -> Condition:
    return _for_each_dealer(lambda dealer: any_of(place.system().auction(dealer, each) for each in auctions))


def _for_each_dealer(holds: Callable[[Seat], Condition]) -> Condition:
    return any_of(all_of([BoardIn(dealers=frozenset([dealer])), holds(dealer)]) for dealer in Seat)


def _rows(cases: Iterable[tuple[str, Condition]]) -> Grouping:
    return CaseGrouping("", tuple(cases))


# The record of a played deal


def recorded(*fields: str) -> Condition:
    """The record has one of these fields."""
    return any_of(RecordTest(field, "known", lambda found: found not in ("", [])) for field in fields)


def field_in(
    fields: Iterable[str], fits: Callable[[Any, Any], bool], _: Place, values: tuple[Any, ...]
) -> Condition:
    """What one of the fields holds `fits` one of the values."""

    def passes(found: Any) -> bool:
        return any(map(partial(fits, found), values))

    return any_of(RecordTest(field, f"{fits.__name__} {values!r}", passes) for field in fields)


def by_field(field: str, labels: Iterable[str], _: Place) -> Grouping:
    return _rows((label, RecordTest(field, f"is {label}", label.__eq__)) for label in labels)


def is_contract(found: str, contract: str) -> bool:
    return contract in (found, found.rstrip("X"))


def is_seat(found: str, seats: Iterable[Seat]) -> bool:
    return any(found == seat.letter for seat in seats)


def has_part(text: str, part: str) -> bool:
    return _folded(part) in _folded(text)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", plain(text)).casefold().split())
