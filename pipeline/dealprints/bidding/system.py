"""A bidding system, and its calls as conditions."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dealprints.cards.calls import BIDS, CALLS, PASS
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.tree import ALWAYS, NEVER, Condition, all_of, any_of, negation
from dealprints.filters.resolver import Bindings, Resolver
from dealprints.filters.syntax import Node
from dealprints.filters.values import NONE, first_passes

OPENED = "opened"  # what the rules of an answer call the suit of the opening
_OPENER = {"response": 2, "overcall": -1}  # the opener's place, clockwise from the hand that answers


@dataclass(frozen=True, eq=False)
class CallRule:
    section: str  # opening, response or overcall
    over: tuple[str | None, ...]  # the openings that it answers; (None,) if it is one itself
    call: str
    body: Node
    line: int


class ReachedRule(NamedTuple):
    """A rule, and the hands of South for which it is the first that matches."""

    line: int
    call: str
    condition: Condition


def suit_of(bid: str | None) -> Suit | None:
    return next((suit for suit in Suit if bid and bid[1:] == suit.letter), None)


@dataclass(eq=False)
class System:
    """Ordered rules, of which the first that a hand matches gives its call; if none does, it passes.

    `file` is where it was read from, for messages. `shipped` is true for a system that comes with the
    package, whose tests have shown that some hand reaches each of its rules.
    """

    name: str
    file: str
    shipped: bool
    written: tuple[CallRule, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()  # about conditions that are likely to be misread
    _resolver: Resolver = field(default_factory=Resolver, repr=False)
    _matches: dict[tuple[CallRule, Seat, Suit | None], Condition] = field(default_factory=dict, repr=False)
    _calls: dict[tuple[str, str | None, Seat, frozenset[str]], Condition] = field(
        default_factory=dict, repr=False
    )

    @property
    def openings(self) -> tuple[str, ...]:
        """The bids that it opens with, in rising order."""
        made = {rule.call for rule in self._section("opening", None)}
        return tuple(bid for bid in BIDS if bid in made)

    def possible(self, section: str, over: str | None = None) -> tuple[str, ...]:
        """The values of `opening`, `response` or `overcall`: over one opening if given, else over any."""
        openings = [None] if section == "opening" else [over] if over else self.openings
        made = {rule.call for opening in openings for rule in self._section(section, opening)}
        calls = tuple(call for call in CALLS if call in made or call == PASS)
        return calls if section == "opening" else (*calls, NONE)

    def cases(self, section: str, seat: Seat) -> tuple[tuple[str, Condition], ...]:
        """Each value with its condition; on any deal exactly one holds."""
        return tuple((call, self.calls(section, seat, [call])) for call in self.possible(section))

    def opening_cases(self, seat: Seat) -> tuple[tuple[str, Condition], ...]:
        return self.cases("opening", seat)

    def calls(self, section: str, seat: Seat, calls: Collection[str]) -> Condition:
        """The seat's `opening`, `response` or `overcall` is one of these."""
        if section == "opening":
            return self.called(section, None, seat, calls)
        opener = seat.after(_OPENER[section])
        alike: dict[Condition, list[str]] = {}  # openings, by the hands that give such an answer to them
        for opening in self.openings:
            alike.setdefault(self.called(section, opening, seat, calls), []).append(opening)
        alike.setdefault(ALWAYS if NONE in calls else NEVER, []).append(PASS)
        return any_of(
            all_of([self.calls("opening", opener, openings), answer])
            for answer, openings in alike.items()
            if answer != NEVER
        )

    def opener(self, dealer: Seat, seat: Seat | None) -> Condition:
        """The seat is the first from the dealer to open; None asks that all pass."""
        if seat is None:
            return self._passes(dealer, 4)
        return all_of([self._passes(dealer, (seat - dealer) % 4), self.calls("opening", seat, BIDS)])

    def auction(self, dealer: Seat, calls: tuple[str, ...]) -> Condition:
        """The bidding starts so. Unless the calls begin with passes, any number may come first."""
        passes = first_passes(calls)
        if passes == len(calls):
            return self._passes(dealer, passes)
        return any_of(
            all_of([*self._sequence(dealer.after(turn), calls[passes:]), self._passes(dealer, turn)])
            for turn in ([passes] if passes else range(4))
        )

    def rules(self) -> Iterator[ReachedRule]:
        """Each rule in the order of the file. One that answers no opening of the system is never reached."""
        made = (None, *self.openings)
        for rule in self.written:
            reached = (self._reaching(rule, over) for over in rule.over if over in made)
            yield ReachedRule(rule.line, rule.call, any_of(reached))

    def _reaching(self, rule: CallRule, over: str | None) -> Condition:
        rules = self._section(rule.section, over)
        *earlier, own = (self._match(each, over, Seat.SOUTH) for each in rules[: rules.index(rule) + 1])
        return all_of([own, negation(any_of(earlier))])

    def _sequence(self, opener: Seat, calls: tuple[str, ...]) -> Iterable[Condition]:
        for turn, (section, call) in enumerate(zip(("opening", "overcall", "response"), calls, strict=False)):
            yield self.called(section, calls[0] if turn else None, opener.after(turn), [call])

    def _passes(self, dealer: Seat, passes: int) -> Condition:
        return all_of(self.calls("opening", dealer.after(turn), [PASS]) for turn in range(passes))

    def _section(self, section: str, over: str | None) -> list[CallRule]:
        return [rule for rule in self.written if rule.section == section and over in rule.over]

    def called(self, section: str, over: str | None, seat: Seat, calls: Collection[str]) -> Condition:
        """A rule for one of the calls matches, and no earlier rule for any other call does."""
        key = (section, over, seat, frozenset(calls))
        if key not in self._calls:
            rules = self._section(section, over)
            ways = [
                all_of([self._match(rule, over, seat), self._no_other(rules[:place], over, seat, calls)])
                for place, rule in enumerate(rules)
                if rule.call in calls
            ]
            by_default = self._no_other(rules, over, seat, calls) if PASS in calls else NEVER
            self._calls[key] = any_of([*ways, by_default])
        return self._calls[key]

    def _no_other(
        self, rules: list[CallRule], over: str | None, seat: Seat, calls: Collection[str]
    ) -> Condition:
        return negation(any_of(self._match(rule, over, seat) for rule in rules if rule.call not in calls))

    def _match(self, rule: CallRule, over: str | None, seat: Seat) -> Condition:
        suit = suit_of(over)
        if (rule, seat, suit) not in self._matches:
            bindings = Bindings(seat, {} if suit is None else {OPENED: suit})
            self._matches[rule, seat, suit] = self._resolver.resolve(rule.body, bindings)
        return self._matches[rule, seat, suit]
