"""The cycle of 16 boards, and what a condition or a grouping comes to on one of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dealprints.cards.seats import (
    Seat,
    SeatName,
    Vulnerability,
    VulnerabilityName,
    dealer_of,
    vulnerability_of,
)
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
    roots_of,
    sum_on_board,
)
from dealprints.plumbing.text import listed

VULNERABLE = ("nobody", "North-South", "East-West", "both sides")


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
    dealer: Seat | SeatName | None, vul: Vulnerability | VulnerabilityName | None, *filters: Filter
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


def boards_in_words(
    boards: Sequence[Setting],
    asked: Iterable[Condition | Grouping],
    *,
    dealer: bool = False,
    vulnerability: bool = False,
) -> str:
    """Their dealers and their vulnerabilities, as far as what is asked reads them or the flags say so."""
    parts = list(contents(*(root for each in asked for root in roots_of(each) if reads_board(root))))
    tests = [part for part in parts if isinstance(part, BoardIn)]
    pars = [part for part in parts if isinstance(part, ParTerm)]
    dealers, sides = sorted({each.dealer for each in boards}), sorted({each.vulnerable for each in boards})
    if len({(each.dealer, each.vulnerable) for each in boards}) < len(dealers) * len(sides):
        return f"Averaged over boards {listed((each.number for each in boards), 'and')}"
    fixed, averaged = [], []
    if dealer or any(test.dealers is not None for test in tests) or any(par.dealer is None for par in pars):
        names = listed((seat.name.title() for seat in dealers), "and")
        if len(dealers) == 1:
            fixed.append(f"dealer {names}")
        else:
            averaged.append("the four dealers" if len(dealers) == 4 else f"{names} dealing")
    if (
        vulnerability
        or any(test.vulnerabilities is not None for test in tests)
        or any(par.vulnerable is None for par in pars)
    ):
        names = f"{listed((VULNERABLE[side] for side in sides), 'and')} vulnerable"
        (fixed if len(sides) == 1 else averaged).append(
            "the four vulnerabilities" if len(sides) == 4 else names
        )
    words = ", ".join(fixed + [f"averaged over {' and '.join(averaged)}"] * bool(averaged))
    return words[:1].upper() + words[1:]
