"""The systems that the two sides play, and their calls as conditions on a deal."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from dealprints.bidding.keys import Key
from dealprints.bidding.position import Position
from dealprints.bidding.rules import Rule, Rulebook
from dealprints.cards.calls import BIDS, CALLS, PASS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import ALWAYS, NEVER, BoardIn, Condition, all_of, any_of, negation
from dealprints.filters.auctions import first_passes
from dealprints.filters.syntax import Definition
from dealprints.filters.values import NONE

_BETWEEN = {"response": (PASS,), "overcall": ()}  # the calls between the opening and this answer to it


class ReachedRule(NamedTuple):
    """A rule, and the hands for which it is the first that matches."""

    line: int
    call: str
    condition: Condition


class System:
    """Ordered rules for each auction, of which the first that a hand matches gives its call; else it passes.

    The name, file, rules and definitions are North-South's.
    """

    def __init__(self, north_south: Rulebook, east_west: Rulebook) -> None:
        self.books = north_south, east_west
        own = north_south.files[0]
        self.name, self.file = own.name, own.file
        self.description, self.shipped = own.description, own.shipped
        read = dict.fromkeys(north_south.files + east_west.files)
        self.warnings = tuple(warning for each in read for warning in each.warnings)
        self._positions: dict[tuple[Seat, Vulnerability, tuple[str, ...]], Position] = {}

    @property
    def rules(self) -> tuple[Rule, ...]:
        """All that are written, in the files that it extends too."""
        return self.books[0].rules

    @property
    def definitions(self) -> Mapping[str, Definition]:
        return self.books[0].files[0].definitions()

    def auctions_of(self, rule: Rule) -> list[tuple[str, ...]]:
        """The auctions that its key names, from the opening on; none for a general rule."""
        lists = (each for file in self.books[0].files for each in file.lists if rule in each.rules)
        return [calls for each in lists if not rule.general for calls, _ in each.key.auctions()]

    def start(self, dealer: Seat, vulnerable: Vulnerability) -> Position:
        return Position(self.books, dealer, vulnerable)

    def possible(self, section: str) -> tuple[str, ...]:
        """The values of `opening`, `response` or `overcall`."""
        if section == "opening":
            return (PASS, *self.openings)
        made = {
            call
            for turn in self._first_turns
            for opening in turn.named[1:]
            for call in self._after(turn, opening, *_BETWEEN[section]).named
        }
        return (*(call for call in CALLS if call in made or call == PASS), NONE)

    @cached_property
    def openings(self) -> tuple[str, ...]:
        """The bids that somebody may open with, in rising order."""
        made = {call for turn in self._first_turns for call in turn.named}
        return tuple(bid for bid in BIDS if bid in made)

    def cases(self, section: str, seat: Seat) -> tuple[tuple[str, Condition], ...]:
        """Each value with its condition; on any deal exactly one holds."""
        return tuple((call, self.calls(section, seat, [call])) for call in self.possible(section))

    def calls(self, section: str, seat: Seat, calls: Collection[str]) -> Condition:
        """The seat's `opening`, `response` or `overcall` is one of these, if those before the opener pass."""

        def on_board(dealer: Seat, vulnerable: Vulnerability) -> Condition:
            if section == "opening":
                return self._turn(dealer, vulnerable, seat).made(calls)
            turn = self._turn(dealer, vulnerable, seat.after(-1 - len(_BETWEEN[section])))
            alike: dict[Condition, list[str]] = {}  # openings, by the hands that give such an answer to them
            for opening in turn.named[1:]:
                alike.setdefault(self._after(turn, opening, *_BETWEEN[section]).made(calls), []).append(
                    opening
                )
            alike.setdefault(ALWAYS if NONE in calls else NEVER, []).append(PASS)
            return any_of(
                all_of([turn.made(bids), answer]) for answer, bids in alike.items() if answer != NEVER
            )

        by_dealer = {dealer: _by_vulnerability(dealer, on_board) for dealer in Seat}
        return _by_board(by_dealer, lambda dealers: BoardIn(dealers=frozenset(map(Seat, dealers))))

    def opener(self, dealer: Seat, seat: Seat | None) -> Condition:
        """The seat is the first from the dealer to open; None asks that all pass."""

        def on_board(dealer: Seat, vulnerable: Vulnerability) -> Condition:
            if seat is None:
                return self._bidding(dealer, vulnerable, (PASS,) * 4)
            turn = self._turn(dealer, vulnerable, seat)
            return all_of([self._bidding(dealer, vulnerable, turn.calls), turn.made(BIDS)])

        return _by_vulnerability(dealer, on_board)

    def auction(self, dealer: Seat, calls: tuple[str, ...]) -> Condition:
        """The bidding starts so. Unless the calls begin with passes, any number may come first."""
        starts = [calls] if calls[0] == PASS else [(PASS,) * passes + calls for passes in range(4)]
        return _by_vulnerability(
            dealer, lambda seat, vul: any_of(self._bidding(seat, vul, each) for each in starts)
        )

    def unmade(self, calls: tuple[str, ...]) -> str | None:
        """The first of these calls that no rule makes at its turn, on any board."""
        passes = first_passes(calls)
        turns = [turn for turn in self._first_turns if passes in (0, len(turn.calls))]
        for call in calls[passes:]:
            turns = [self._after(turn, call) for turn in turns if call in turn.named]
            if not turns:
                return call
        return None

    def first_rules(self) -> Iterator[ReachedRule]:
        """The file's rules for the opening and the two answers to it, each with the hands that reach it."""
        lists = self.books[0].files[0].lists
        later = {rule for each in lists if not _is_first(each.key) for rule in each.rules}
        reaching: dict[Rule, list[Condition]] = {
            rule: [] for each in lists for rule in each.rules if rule not in later
        }
        for dealer, vulnerable in product(Seat, Vulnerability):
            ours, partners, theirs = (
                self._turn(dealer, vulnerable, Seat.SOUTH.after(back)) for back in (0, -2, -1)
            )
            responses = (self._after(partners, bid, PASS) for bid in partners.named[1:])
            for at in (ours, *responses, *(self._after(theirs, bid) for bid in BIDS)):
                for place, option in enumerate(at.own_options):
                    earlier = negation(any_of(each.condition for each in at.own_options[:place]))
                    reaching.get(option.rule, []).append(all_of([option.condition, earlier]))
        return (ReachedRule(rule.line, rule.call, any_of(ways)) for rule, ways in reaching.items())

    @cached_property
    def _first_turns(self) -> list[Position]:
        """A chance to open for each side, in each position and at each vulnerability."""
        seats = (Seat.SOUTH,) if self.books[0] is self.books[1] else (Seat.SOUTH, Seat.WEST)
        return [self._turn(*board) for board in product(Seat, Vulnerability, seats)]

    def _turn(self, dealer: Seat, vulnerable: Vulnerability, seat: Seat) -> Position:
        """The seat's chance to open."""
        return self._at(dealer, vulnerable, (PASS,) * ((seat - dealer) % 4))

    def _after(self, position: Position, *calls: str) -> Position:
        return self._at(position.dealer, position.vulnerable, position.calls + calls)

    def _at(self, dealer: Seat, vulnerable: Vulnerability, calls: tuple[str, ...]) -> Position:
        key = dealer, vulnerable, calls
        if key not in self._positions:
            self._positions[key] = (
                self._at(dealer, vulnerable, calls[:-1]).after(calls[-1]) if calls else self.start(*key[:2])
            )
        return self._positions[key]

    def _bidding(self, dealer: Seat, vulnerable: Vulnerability, calls: tuple[str, ...]) -> Condition:
        made = []
        for turn, call in enumerate(calls):
            made.append(self._at(dealer, vulnerable, calls[:turn]).made([call]))
            if made[-1] == NEVER:
                break
        return all_of(made)


def _is_first(key: Key) -> bool:
    """Whether it is the key of the opening, an overcall or a response."""
    return not key.general and [step.word and step.word.calls for step in key.steps[1:]] in ([], [(PASS,)])


def _by_vulnerability(dealer: Seat, on_board: Callable[[Seat, Vulnerability], Condition]) -> Condition:
    conditions = {vulnerable: on_board(dealer, vulnerable) for vulnerable in Vulnerability}
    return _by_board(conditions, lambda some: BoardIn(vulnerabilities=frozenset(map(Vulnerability, some))))


def _by_board(conditions: Mapping[Any, Condition], test: Callable[[list[int]], Condition]) -> Condition:
    """It asks about the board only if that makes a difference."""
    alike: dict[Condition, list[int]] = {}
    for board, condition in conditions.items():
        alike.setdefault(condition, []).append(board)
    return any_of(each if len(alike) == 1 else all_of([test(boards), each]) for each, boards in alike.items())
