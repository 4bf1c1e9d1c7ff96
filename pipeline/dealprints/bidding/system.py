"""A bidding system: rules for the auction so far, and its calls as conditions."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import BIDS, CALLS, PASS
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import ALWAYS, NEVER, Condition, all_of, any_of, negation
from dealprints.filters.resolver import Bindings, Resolver
from dealprints.filters.syntax import Node
from dealprints.filters.values import NONE, first_passes
from dealprints.plumbing.errors import InputError

Auction = tuple[str, ...]  # every call from the opening on

OPENED = "opened"  # what rules call the suit of the opening
ANSWERS: dict[str, Auction] = {"response": (PASS,), "overcall": ()}  # the calls between it and the opening


@dataclass(frozen=True, eq=False)
class Rule:
    after: tuple[Auction, ...]
    call: str
    body: Node
    line: int


class ReachedRule(NamedTuple):
    """A rule, and the hands of South for which it is the first that matches."""

    line: int
    call: str
    condition: Condition


def opened_suit(auction: Auction) -> Suit | None:
    return next((suit for suit in Suit if auction and auction[0][1:] == suit.letter), None)


def _in_reach(auction: Auction) -> bool:
    """Whether a system can have rules for the next call."""
    return auction[1:] in ANSWERS.values()


@dataclass(eq=False)
class System:
    """Ordered rules, of which the first that a hand matches gives its call; if none does, it passes.

    `file` is where it was read from, for messages. `shipped` is true for a system that comes with the
    package, whose tests have shown that some hand reaches each of its rules.
    """

    name: str
    file: str
    shipped: bool
    written: tuple[Rule, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()  # about conditions that are likely to be misread
    _resolver: Resolver = field(default_factory=Resolver, repr=False)
    _matches: dict[tuple[Rule, Seat, Suit | None], Condition] = field(default_factory=dict, repr=False)
    _made: dict[tuple[Auction, Seat, frozenset[str]], Condition] = field(default_factory=dict, repr=False)

    @property
    def openings(self) -> tuple[str, ...]:
        """The bids that it opens with, in rising order."""
        return self.calls_after(())[1:]

    def calls_after(self, *auctions: Auction) -> tuple[str, ...]:
        made = {rule.call for auction in auctions for rule in self._rules_after(auction)}
        return tuple(call for call in CALLS if call in made or call == PASS)

    def possible(self, section: str, over: str | None = None) -> tuple[str, ...]:
        """The values of `opening`, `response` or `overcall`: over one opening if given, else over any."""
        if section == "opening":
            return self.calls_after(())
        openings = [over] if over else self.openings
        return (*self.calls_after(*((opening, *ANSWERS[section]) for opening in openings)), NONE)

    def cases(self, section: str, seat: Seat) -> tuple[tuple[str, Condition], ...]:
        """Each value with its condition; on any deal exactly one holds."""
        return tuple((call, self.calls(section, seat, [call])) for call in self.possible(section))

    def calls(self, section: str, seat: Seat, calls: Collection[str]) -> Condition:
        """The seat's `opening`, `response` or `overcall` is one of these."""
        if section == "opening":
            return self.made((), seat, calls)
        between = ANSWERS[section]
        alike: dict[Condition, list[str]] = {}  # openings, by the hands that give such an answer to them
        for opening in self.openings:
            alike.setdefault(self.made((opening, *between), seat, calls), []).append(opening)
        alike.setdefault(ALWAYS if NONE in calls else NEVER, []).append(PASS)
        return any_of(
            all_of([self.made((), seat.after(-1 - len(between)), openings), answer])
            for answer, openings in alike.items()
            if answer != NEVER
        )

    def opener(self, dealer: Seat, seat: Seat | None) -> Condition:
        """The seat is the first from the dealer to open; None asks that all pass."""
        if seat is None:
            return self._passes(dealer, 4)
        return all_of([self._passes(dealer, (seat - dealer) % 4), self.made((), seat, BIDS)])

    def auction(self, dealer: Seat, calls: tuple[str, ...]) -> Condition:
        """The bidding starts so. Unless the calls begin with passes, any number may come first."""
        passes = first_passes(calls)
        rest = calls[passes:]
        if not rest:
            return self._passes(dealer, passes)
        if not _in_reach(rest[:-1]):
            raise InputError("the auction goes past the opening, the overcall and, over a pass, the response")
        return any_of(
            all_of([*self._sequence(dealer.after(turn), rest), self._passes(dealer, turn)])
            for turn in ([passes] if passes else range(4))
        )

    def unmade(self, calls: tuple[str, ...]) -> str | None:
        """The first of these calls that no rule makes at its turn."""
        rest = calls[first_passes(calls) :]
        return next(
            (call for turn, call in enumerate(rest) if call not in self.calls_after(rest[:turn])), None
        )

    def first_calls(self, holdings: Holdings, dealers: NDArray[np.int8]) -> list[list[str]]:
        """How the bidding starts on each deal, as far as a system goes."""
        auctions: list[list[str]] = [[] for _ in holdings]
        waiting: list[tuple[Auction, NDArray[np.intp]]] = [((), np.arange(len(holdings)))]
        while waiting:
            calls, rows = waiting.pop()
            auction = calls[first_passes(calls) :]
            if not _in_reach(auction) or calls == (PASS,) * 4:
                for row in rows:
                    auctions[row] = list(calls)
                continue
            hands = np.repeat(holdings[rows, (dealers[rows] + len(calls)) % 4][:, None], 4, axis=1)
            for call in self.calls_after(auction):
                if len(some := rows[passing(self.made(auction, Seat.SOUTH, [call]), hands)]):
                    waiting.append(((*calls, call), some))
        return auctions

    def first_rules(self) -> Iterator[ReachedRule]:
        """Each rule in the order of the file. One that answers no opening of the system is never reached."""
        made = [(), *((opening,) for opening in self.openings)]
        for rule in self.written:
            reached = (self._reaching(rule, auction) for auction in rule.after if auction[:1] in made)
            yield ReachedRule(rule.line, rule.call, any_of(reached))

    rules = first_rules

    def called(self, section: str, over: str | None, seat: Seat, calls: Collection[str]) -> Condition:
        return self.made((over, *ANSWERS[section]) if over else (), seat, calls)

    def made(self, auction: Auction, seat: Seat, calls: Collection[str]) -> Condition:
        """A rule for one of the calls matches, and no earlier rule for any other call does."""
        key = (auction, seat, frozenset(calls))
        if key not in self._made:
            ways: list[Condition] = []
            others: list[Condition] = []
            for rule in self._rules_after(auction):
                match = self._match(rule, auction, seat)
                if rule.call in calls:
                    ways.append(all_of([match, negation(any_of(others))]))
                else:
                    others.append(match)
            self._made[key] = any_of([*ways, negation(any_of(others)) if PASS in calls else NEVER])
        return self._made[key]

    def _reaching(self, rule: Rule, auction: Auction) -> Condition:
        rules = self._rules_after(auction)
        *earlier, own = (self._match(each, auction, Seat.SOUTH) for each in rules[: rules.index(rule) + 1])
        return all_of([own, negation(any_of(earlier))])

    def _sequence(self, opener: Seat, calls: Auction) -> Iterator[Condition]:
        return (self.made(calls[:turn], opener.after(turn), [call]) for turn, call in enumerate(calls))

    def _passes(self, dealer: Seat, passes: int) -> Condition:
        return all_of(self.made((), dealer.after(turn), [PASS]) for turn in range(passes))

    def _rules_after(self, auction: Auction) -> list[Rule]:
        return [rule for rule in self.written if auction in rule.after]

    def _match(self, rule: Rule, auction: Auction, seat: Seat) -> Condition:
        suit = opened_suit(auction)
        if (rule, seat, suit) not in self._matches:
            bindings = Bindings(seat, {} if suit is None else {OPENED: suit})
            self._matches[rule, seat, suit] = self._resolver.resolve(rule.body, bindings)
        return self._matches[rule, seat, suit]
