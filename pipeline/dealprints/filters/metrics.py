"""Every metric, declared once. Filters, scripts, `--by` and the plain words follow from here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from functools import cache, partial
from typing import Any

from dealprints.cards.calls import BIDS, PASS, parse_call
from dealprints.cards.deals import high_card_points
from dealprints.cards.holdings import Holding, Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import BALANCED, SEMIBALANCED, Shape
from dealprints.conditions import arithmetic
from dealprints.conditions.tree import ALWAYS, AuctionTerm, Condition, Grouping, Linear, ParTerm, RecordTerm
from dealprints.filters import auctions, matches, valuation, values
from dealprints.filters.matches import Place
from dealprints.filters.valuation import best_held, missing, weighted
from dealprints.plumbing.text import listed


class Scope(Enum):
    """What a metric is about; the value heads its table in the manual."""

    SUMMED = "Summed over the suits"
    PER_SUIT = "One result per suit"
    HAND = "Of a whole hand"
    SIDE = "Of a side"
    DEAL = "Of the deal, with no seats"
    RECORD = "From the record, only in `find`"
    # The rules of a system have these, and `bidding` declares them.
    AUCTION = "Of the auction so far"
    AUCTION_SUIT = "Of a suit or notrump in the auction so far"


@dataclass(frozen=True, eq=False)
class Metric:
    """A number: the sum of `in_suit` over suits, `of_shape` and `plus`, unless it is `otherwise` found."""

    name: str
    scope: Scope
    words: str  # as a sentence names it
    _: KW_ONLY
    aliases: tuple[str, ...] = ()
    example: str = "1"  # of a value to compare it with
    in_suit: Callable[[Holding], int] | None = None
    of_shape: Callable[[Shape], int] | None = None
    plus: tuple[str, ...] = ()  # the names of other metrics
    otherwise: Callable[[Place], Linear] | None = None
    parts: int = 1  # `number` is so many times the value
    in_hundredths: bool = False  # in a script
    yes_or_no: bool = False
    known: Condition = ALWAYS  # where it has a value; elsewhere each comparison is false
    known_in_record: Condition = ALWAYS  # what else a record needs, which a board always has
    takes_suits: bool = False
    trumps: bool = False  # its suit is trumps, so it must be named
    solved: bool = False  # it needs the double-dummy solver
    of_system: bool = False  # it needs a bidding system

    def number(self, place: Place) -> Linear:
        if self.scope in (Scope.AUCTION, Scope.AUCTION_SUIT):
            return arithmetic.single(
                AuctionTerm(self.name, None if self.scope is Scope.AUCTION else place.suits[0])
            )
        return self.otherwise(place) if self.otherwise else of_hand(self, place.seat, place.suits)


@dataclass(frozen=True, eq=False, kw_only=True)
class ValuedMetric(Metric):
    """No number: it is compared with a list of values, by = or <>."""

    read: Callable[[str], Any]
    test: matches.Test
    rows: Callable[[Place], Grouping] | None = None  # for `--by`
    show: Callable[[tuple[Any, ...]], str] = listed
    # The sentences for = and for <>, and those for values that read otherwise when they stand alone.
    says: tuple[str, str] = ("the {words} is {values}", "the {words} is not {values}")
    idioms: Mapping[Any, tuple[str, str]] = field(default_factory=dict)
    takes_ranges: bool = False  # of bids
    marks: tuple[str, ...] = ()  # that a value may hold, besides - and =
    size: int = 0  # about how many tests one value stands for


@cache
def of_hand(metric: Metric, seat: Seat, suits: tuple[Suit, ...]) -> Linear:
    """A metric of one hand in these suits, times its `parts`."""
    return arithmetic.add(
        *(arithmetic.of_holding(seat, suit, metric.in_suit) for suit in suits if metric.in_suit),
        *([arithmetic.of_shape(seat, metric.of_shape)] if metric.of_shape else []),
        *(of_hand(BY_NAME[name], seat, suits) for name in metric.plus),
    )


def _in_twentieths(hundredths: Callable[[Any], int]) -> Callable[[Any], int]:
    """Every value is a multiple of five, and a sum with fewer steps can be counted."""
    return lambda cards: hundredths(cards) // 5


def _summed(name: str, words: str, in_suit: Callable[[Holding], int] | None, **more: Any) -> Metric:
    return Metric(name, Scope.SUMMED, words, in_suit=in_suit, takes_suits=True, **more)


def _of_shape(name: str, words: str, of_shape: Callable[[Shape], int], **more: Any) -> Metric:
    return Metric(name, Scope.HAND, words, of_shape=of_shape, **more)


def _honour(name: str, rank: int) -> Metric:
    return _summed(name, name, weighted(*[0] * rank, 1))


def _top(ranks: int) -> Metric:
    return _summed(f"top{ranks}", f"cards among {'AKQJT'[:ranks]}", weighted(*[1] * ranks))


def _short(name: str, length: int) -> Metric:
    return _summed(name, name, lambda holding: int(holding.bit_count() == length))


def _keycards(place: Place) -> Linear:
    aces = of_hand(BY_NAME["aces"], place.seat, tuple(Suit))
    return arithmetic.add(aces, of_hand(BY_NAME["kings"], place.seat, place.suits))


def _holding(name: str, words: str, *, exactly: bool, **more: Any) -> Metric:
    return ValuedMetric(
        name, Scope.PER_SUIT, words, read=values.read_cards, takes_suits=True, size=1,
        test=lambda place, cards: matches.holds(place.seat, place.suits[0], cards, exactly=exactly),
        says=("{who} holds {words} {values}{where}", "{who} does not hold {words} {values}{where}"), **more,
    )  # fmt: skip


def _shape(name: str, scope: Scope, words: str, **more: Any) -> Metric:
    says = ("{who} has the {words} {values}", "{who} does not have the {words} {values}")
    return ValuedMetric(name, scope, words, show=values.show_shapes, says=says, **more)


def _call(name: str, verb: str, **more: Any) -> Metric:
    return ValuedMetric(
        name, Scope.HAND, verb, of_system=True, takes_ranges=True, size=4, show=values.show_calls,
        test=partial(matches.calls_in, name), rows=partial(matches.by_call, name),
        says=("{who} would {words} {values}", "{who} would not {words} {values}"), **more,
    )  # fmt: skip


def _answer(name: str, verb: str, to: str, example: str) -> Metric:
    none = (f"{{who}} has no opening to {verb}{to}", f"{{who}} has an opening to {verb}{to}")
    idioms = {values.NONE: none, PASS: ("{who} would pass the opening", "{who} would not pass the opening")}
    return _call(name, verb, read=values.read_answer, idioms=idioms, example=example)


def _recorded_number(name: str, words: str, low: int, high: int, example: str) -> Metric:
    number, known = arithmetic.single(RecordTerm(name, low, high)), matches.recorded(name)
    return Metric(name, Scope.RECORD, words, otherwise=lambda _: number, known=known, example=example)


def _recorded(
    name: str, words: str, fits: Callable[[Any, Any], bool], fields: Iterable[str] = (), **more: Any
) -> Metric:
    """It reads these fields of the record, or the one of its own name."""
    fields = tuple(fields) or (name,)
    test, known = partial(matches.field_in, fields, fits), matches.recorded(*fields)
    return ValuedMetric(name, Scope.RECORD, words, test=test, known=known, **more)


def _text(name: str, words: str, **more: Any) -> Metric:
    more.setdefault("says", ("the {words} contains {values}", "the {words} does not contain {values}"))
    return _recorded(name, words, matches.has_part, read=values.read_quoted, show=values.show_quoted, **more)


_STARTS = ("the {words} starts {values}", "the {words} does not start {values}")

# fmt: off
METRICS = (
    _summed("hcp", "high-card points", high_card_points, example="15:17"),
    _summed("controls", "controls", weighted(2, 1)),
    _summed("c13", "6-4-2-1 points", weighted(6, 4, 2, 1)),
    *map(_honour, ("aces", "kings", "queens", "jacks", "tens"), range(5)),
    *map(_top, (2, 3, 4, 5)),
    _summed("losers", "losers", valuation.losers, example="7"),
    _summed("newlosers", "new losers", missing(3, 2, 1), parts=2),
    _summed("quicktricks", "quick tricks", best_held({4: "AK", 3: "AQ", 2: "A KQ", 1: "Kx"}),
            parts=2, aliases=("qt",)),
    _summed("playingtricks", "playing tricks", valuation.playing_halves, parts=2),
    _summed("stoppers", "stoppers", best_held({1: "A Kx Qxx Jxxx"})),
    _summed("count", "cards", int.bit_count),
    *map(_short, ("voids", "singletons", "doubletons"), (0, 1, 2)),
    _summed("distpoints", "shortness points", lambda holding: max(3 - holding.bit_count(), 0)),
    _summed("lengthpoints", "length points", lambda holding: max(holding.bit_count() - 4, 0)),
    _summed("points", "high-card plus length points", None, plus=("hcp", "lengthpoints"), example="13:15"),

    Metric("length", Scope.PER_SUIT, "cards", in_suit=int.bit_count, takes_suits=True, example="5"),
    Metric("quality", Scope.PER_SUIT, "points of suit quality", in_suit=_in_twentieths(valuation.quality),
           parts=20, in_hundredths=True, takes_suits=True, example="2.5"),
    Metric("ddtricks", Scope.PER_SUIT, "double-dummy tricks",
           otherwise=lambda place: matches.tricks(place.seat, place.suits[0]),
           takes_suits=True, trumps=True, solved=True, example="10"),
    Metric("keycards", Scope.PER_SUIT, "keycards", otherwise=_keycards,
           takes_suits=True, trumps=True, example="2"),
    _holding("cards", "at least", exactly=False, example="AK,KQJx"),
    _holding("suit", "exactly", exactly=True, rows=matches.by_holding, example="AQxxx"),

    _shape("shape", Scope.HAND, "shape", read=values.read_shape, test=matches.has_shape,
           rows=partial(matches.by_shape, ordered=False), aliases=("pattern",), example="5431,55xx"),
    _shape("distribution", Scope.HAND, "shape", read=values.read_distribution, test=matches.has_shape,
           rows=partial(matches.by_shape, ordered=True), example="5431,54xx"),
    _of_shape("longest", "cards in the longest suit", max, example="6"),
    _of_shape("shortest", "cards in the shortest suit", min),
    _of_shape("balanced", "balanced", lambda shape: int(shape.pattern in BALANCED), yes_or_no=True),
    _of_shape("semibalanced", "balanced or semi-balanced",
              lambda shape: int(shape.pattern in SEMIBALANCED), yes_or_no=True),
    _of_shape("freakness", "points of freakness", lambda shape: shape.freakness),
    _of_shape("rule20", "points by the rule of 20", lambda shape: sum(shape.pattern[:2]),
              plus=("hcp",), example="20"),
    _of_shape("zar", "Zar points", lambda shape: max(shape) - min(shape),
              plus=("rule20", "controls"), example="26"),
    _of_shape("cccc", "Kaplan-Rubens points", _in_twentieths(valuation.cccc_of_shape),
              in_suit=_in_twentieths(valuation.cccc_in_suit), parts=20, in_hundredths=True, example="12.5"),
    ValuedMetric("makes", Scope.HAND, "make",
                 read=values.read_bid, test=matches.makes, show=values.show_calls, takes_ranges=True,
                 says=("{who} can make {values}, double dummy", "{who} cannot make {values}, double dummy"),
                 solved=True, example="3NT,4H"),
    _call("opening", "open", read=parse_call, idioms={PASS: ("{who} would not open", "{who} would open")},
          example="1C:1S,1NT"),
    _answer("response", "respond", " to", example="2C"),
    _answer("overcall", "overcall", "", example="X"),

    Metric("fit", Scope.SIDE, "cards in its longest combined suit",
           otherwise=matches.fit, takes_suits=True, example="8"),
    Metric("fittricks", Scope.SIDE, "double-dummy tricks in its longest fit",
           otherwise=matches.fit_tricks, takes_suits=True, solved=True, example="10"),
    _shape("combined", Scope.SIDE, "combined shape", read=values.read_combined, test=matches.has_combined,
           rows=matches.by_combined, example="8765,88xx"),

    ValuedMetric("dealprint", Scope.DEAL, "dealprint", read=values.read_dealprint, test=matches.has_dealprint,
                 show=values.show_dealprints, size=4, example="4432-xxxx-4333-xxxx"),
    ValuedMetric("generic", Scope.DEAL, "dealprint",
                 read=values.read_generic, test=matches.has_generic, size=96, example="4531-3244-4306-2362",
                 says=("the {words} is in the class of {values}",
                       "the {words} is not in the class of {values}")),
    ValuedMetric("dealer", Scope.DEAL, "dealer", read=values.read_seats, test=matches.dealer_in,
                 rows=matches.by_dealer, known=matches.HAS_DEALER, show=values.show_seats, example="n"),
    ValuedMetric("vulnerable", Scope.DEAL, "vulnerability",
                 read=Vulnerability.parse, test=matches.vulnerability_in, known=matches.HAS_VULNERABILITY,
                 rows=matches.by_vulnerability, show=lambda sides: listed(side.label for side in sides),
                 aliases=("vul", "vulnerability"), example="none,ns,ew,all"),
    ValuedMetric("opener", Scope.DEAL, "opener",
                 read=values.read_opener, test=matches.opener_in, rows=matches.by_opener,
                 known=matches.HAS_DEALER, show=values.show_seats, of_system=True, size=4, example="s"),
    ValuedMetric("auction", Scope.DEAL, "system's bidding",
                 read=auctions.read_auction, test=matches.auction_in, known=matches.HAS_DEALER,
                 show=auctions.show_auctions, says=_STARTS, marks=("(",), of_system=True, size=16,
                 example="1NT-P-2C"),
    Metric("par", Scope.DEAL, "par score for North-South", otherwise=lambda _: arithmetic.single(ParTerm()),
           known_in_record=matches.HAS_VULNERABILITY, solved=True, example="400"),

    _recorded_number("board", "board number", 0, 2**31, example="1:16"),
    _recorded("contract", "contract", matches.is_contract, read=values.read_contract,
              show=values.show_calls, takes_ranges=True, example="3NT,4SX,6C:7NT"),
    _recorded("declarer", "declarer", matches.is_seat, read=values.read_seats,
              show=values.show_seats, example="n,s"),
    _recorded_number("tricks", "number of declarer's tricks", 0, 13, example="9"),
    _recorded_number("score", "score of North-South", -7600, 7600, example="400"),
    _recorded("lead", "opening lead", str.startswith, read=values.read_lead, example="HK"),
    _recorded("bidding", "players' auction", auctions.starts_with, ["auction"], read=auctions.read_bidding,
              show=auctions.show_auctions, says=_STARTS, marks=("*", "?", "("), example="1NT-P-2C"),
    _recorded("opening_bid", "players' opening bid", str.__eq__, read=values.read_opening,
              rows=partial(matches.by_field, "opening_bid", BIDS),
              show=values.show_calls, takes_ranges=True, example="1C:1S,1NT"),
    _recorded("opening_seat", "player who opened", matches.is_seat, read=values.read_seats,
              rows=partial(matches.by_field, "opening_seat", "NESW"), show=values.show_seats, example="s"),
    _recorded_number("opening_position", "position of the player who opened", 1, 4, example="3"),
    _text("player", "name", fields=[seat.name.lower() for seat in Seat], example='"north1"',
          says=("some player's name contains {values}", "no player's name contains {values}")),
    _text("event", "event's name", example='"pairs"'),
    _text("date", "date", example='"2024-05"'),
)

# What `vul` means in a system's rule.
OUR_VULNERABILITY = ValuedMetric("vul", Scope.AUCTION, "vulnerability", read=values.read_our_vulnerability,
                                 test=matches.our_vulnerability_in, example="none,us,them,all")
# fmt: on

BY_NAME = {name: metric for metric in METRICS for name in (metric.name, *metric.aliases)}
SYSTEM_METRICS = tuple(metric.name for metric in METRICS if metric.of_system)


def metric_named(word: str) -> Metric | None:
    """The metric with this lower-case name, in the singular or the plural."""
    return BY_NAME.get(word) or BY_NAME.get(f"{word}s") or BY_NAME.get(word.removesuffix("s"))
