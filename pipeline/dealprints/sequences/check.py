"""The check of a system: hands that have no rule, rules that have no hands, and hands that have two rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

from dealprints.bidding.rules import Rule
from dealprints.bidding.system import System
from dealprints.bidding.system_file import warned_system
from dealprints.cards.calls import PASS
from dealprints.cards.counts import total_deals
from dealprints.cards.deals import Hand
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import NEVER, Condition, all_of, any_of, negation
from dealprints.filters.auctions import legal_calls
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import progress
from dealprints.sequences.sequence import OUR_SEATS, Sequence, first_taken_by, notes_text

if TYPE_CHECKING:
    import polars as pl

Kind = Literal["hole", "dead", "overlap"]
Calls = tuple[str, ...]  # from the opening on, up to a turn of ours
_Tests = list[tuple[str | None, Condition]]


@dataclass
class Finding:
    kind: Kind
    auction: str  # before the call, without its first passes
    call: str
    deals: int = 0
    example: Hand | None = None
    rule: Rule | None = None  # where to look in the file

    def row(self) -> dict[str, Any]:
        figures = {"probability": self.deals / total_deals(), "example": self.example and str(self.example)}
        return {"kind": self.kind, "auction": self.auction, "call": self.call, **figures}


def system_check(system: PathLike = "standard", *, overlaps: bool = False) -> pl.DataFrame:
    """The faults of a bidding system, the commonest first. A sound one has no rows.

    `kind` is `hole` where a hand ought to have a rule after `auction` and has none, and `dead` for a rule
    that no deal reaches. With `overlaps`, it is `overlap` where a hand fits a later rule for another call
    too. `call` is the call made, `probability` is exact, and `example` is such a hand.
    """
    import polars as pl

    schema = {**dict.fromkeys(("kind", "auction", "call"), pl.String), "probability": pl.Float64}
    rows = [finding.row() for finding in find_faults(system, overlaps)]
    return pl.DataFrame(rows, schema={**schema, "example": pl.String})


def find_faults(name: PathLike, overlaps: bool) -> list[Finding]:
    system = warned_system(name)
    check = _Check(system)
    auctions = check.auctions()
    findings: list[Finding] = []
    with progress("checking auctions", len(auctions)) as advance:
        for calls in auctions:
            check.reach_rules(calls)
            findings += [*check.holes(calls), *(check.overlaps(calls) if overlaps else ())]
            advance(1)
    findings += (Finding("dead", _auction_of(system, rule), rule.call, rule=rule) for rule in check.unreached)
    return sorted(findings, key=lambda each: -each.deals)


class _Check:
    def __init__(self, system: System) -> None:
        self._system = system
        self._sequence = cache(self._made_sequence)
        # A rule of the system that it extends may be overridden on purpose.
        self.unreached = dict.fromkeys(
            rule for rule in system.rules if not rule.general and rule.file == system.file
        )

    def auctions(self) -> list[Calls]:
        """Those that a list is written for, and those after a forcing call in one."""
        by_key = {(rule.file, rule.line, rule.key): rule for rule in self._system.rules}
        listed = dict.fromkeys(calls for rule in by_key.values() for calls in self._system.auctions_of(rule))
        forced = (
            (*calls, call, PASS)
            for calls in listed
            for rule, call in next(self._settings(calls)).at.own_rules
            if rule.forcing and (calls or call != PASS)
        )
        return [calls for calls in {**listed, **dict.fromkeys(forced)} if legal_calls(calls)]

    def reach_rules(self, calls: Calls) -> None:
        """Strikes out of `unreached` the rules that some deal reaches here."""
        for sequence in self._settings(calls):
            if not any(rule in self.unreached for rule, _ in sequence.at.own_rules):
                break
            for rule in sequence.split(
                (each.rule if each.rule in self.unreached else None, each.condition)
                for each in sequence.at.own_options
            ):
                del self.unreached[rule]

    def holes(self, calls: Calls) -> list[Finding]:
        """One at most, whatever its hands go on to call. It names their commonest call."""

        def tests(sequence: Sequence) -> _Tests:
            if (hole := sequence.at.hole) == NEVER or not sequence.split([("hole", hole)]):
                return []
            made = ((option.call if option else PASS, test) for option, test in sequence.tests)
            return [(None, negation(hole)), *made]

        found = [] if next(self._settings(calls)).at.is_closed else self._found("hole", calls, tests)
        commonest = max(found, key=lambda each: each.deals, default=None)
        return [replace(commonest, deals=sum(each.deals for each in found))] if commonest else []

    def overlaps(self, calls: Calls) -> list[Finding]:
        def tests(sequence: Sequence) -> _Tests:
            own, found = sequence.at.own_options, _Tests()
            for place, option in enumerate(own):
                later = any_of(each.condition for each in own[place:] if each.call != option.call)
                found += [(option.call, all_of([option.condition, later])), (None, option.condition)]
            return found

        return self._found("overlap", calls, tests)

    def _found(self, kind: Kind, calls: Calls, tests_at: Callable[[Sequence], _Tests]) -> list[Finding]:
        """A finding for each call, counted on the first board that has it, over the positions there.

        The opponents' bids are taken as made, so those of two positions are no separate deals to be added.
        """
        found: dict[str, Finding] = {}
        boards: dict[str, object] = {}
        contested = any(call != PASS for call in calls[::-2])
        for sequence in self._settings(calls):
            at = sequence.at
            board = at if contested else (at.dealer, at.vulnerable)
            if kind == "hole" and boards and board not in boards.values():
                break
            tests = tests_at(sequence)
            counted = (
                (call if call and boards.get(call, board) == board else None, test) for call, test in tests
            )
            for call, deals in sequence.split(counted).items() if tests else ():
                if call not in found:
                    rules = [rule for rule, made in at.own_rules if made == call or kind == "hole"]
                    example = sequence.example(at.seat, first_taken_by(call, tests))
                    found[call] = Finding(kind, _text(calls), call, 0, example, rules[0] if rules else None)
                    boards[call] = board
                found[call].deals += deals
        return list(found.values())

    def _settings(self, calls: Calls) -> Iterator[Sequence]:
        """The auction at each vulnerability and position. Those that South deals come first."""
        for vulnerable, dealer in product(Vulnerability, (Seat.SOUTH, Seat.EAST)):
            for passes in range(4):
                if dealer.after(passes + len(calls)) in OUR_SEATS:
                    yield self._sequence(dealer, vulnerable, (PASS,) * passes + calls)

    def _made_sequence(self, dealer: Seat, vulnerable: Vulnerability, calls: Calls) -> Sequence:
        if not calls:
            return Sequence(self._system.start(dealer, vulnerable))
        return self._sequence(dealer, vulnerable, calls[:-1]).after(calls[-1])


def _text(calls: Calls) -> str:
    return notes_text([(call, (len(calls) - turn) % 2 == 0) for turn, call in enumerate(calls)])


def _auction_of(system: System, rule: Rule) -> str:
    """As it is written, if it stands for several."""
    auctions = list(system.auctions_of(rule))
    return _text(auctions[0]) if len(auctions) == 1 else rule.key
