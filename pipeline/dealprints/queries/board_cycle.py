"""The cycle of 16 boards, and what a condition or a grouping comes to on one of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from dealprints.cards.seats import Seat, Vulnerability, dealer_of, vulnerability_of
from dealprints.conditions.tree import (
    BoardIn,
    CaseGrouping,
    Condition,
    Filter,
    Grouping,
    ParTerm,
    contents,
    on_board,
    reads_board,
    sum_on_board,
)


@dataclass(frozen=True)
class Setting:
    """One board of the cycle of 16."""

    number: int
    dealer: Seat
    vulnerable: Vulnerability

    def settle(self, condition: Condition) -> Condition:
        if not reads_board(condition):
            return condition
        return _on_board(condition, self.dealer, self.vulnerable if _reads_vulnerability(condition) else None)

    def settle_grouping(self, grouping: Grouping) -> Grouping:
        if isinstance(grouping, CaseGrouping):
            cases = tuple((label, self.settle(case)) for label, case in grouping.cases)
            return replace(grouping, cases=cases)
        return replace(grouping, terms=sum_on_board(grouping.terms, self.dealer, self.vulnerable))


_on_board = lru_cache(maxsize=256)(on_board)  # the calls of a system make a large tree


@lru_cache(maxsize=256)
def _reads_vulnerability(condition: Condition) -> bool:
    return any(
        isinstance(part, ParTerm) or (isinstance(part, BoardIn) and part.vulnerabilities is not None)
        for part in contents(condition)
    )


def meanings(condition: Condition, boards: Iterable[Setting]) -> list[Condition]:
    """The different things that a condition asks on these boards, in their order."""
    return list(dict.fromkeys(board.settle(condition) for board in boards))


def board_cycle(
    dealer: Seat | str | None, vul: Vulnerability | str | None, *filters: Filter
) -> list[Setting]:
    """The usual cycle, with the dealer or the vulnerability fixed where one is given, or a script has one."""
    for filter in filters:
        dealer, vul = filter.dealer if dealer is None else dealer, filter.vulnerable if vul is None else vul
    seat = dealer if dealer is None or isinstance(dealer, Seat) else Seat.parse(str(dealer))
    side = vul if vul is None or isinstance(vul, Vulnerability) else Vulnerability.parse(str(vul))
    return [
        Setting(
            number,
            dealer_of(number) if seat is None else seat,
            vulnerability_of(number) if side is None else side,
        )
        for number in range(1, 17)
    ]
