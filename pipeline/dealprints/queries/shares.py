"""The odds of a question over all its boards: counted, or else estimated."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, gcd

from dealprints.cards.counts import total_deals
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import (
    ALWAYS,
    Condition,
    Grouping,
    is_slow,
    seats_read,
    turned,
    without_slow_tests,
)
from dealprints.counting.count import count_rows
from dealprints.counting.limits import TooCostly
from dealprints.counting.rule import Row
from dealprints.plumbing.errors import InputError
from dealprints.queries.board_cycle import Setting
from dealprints.queries.question import Question
from dealprints.sampling.estimate import (
    Estimate,
    Hits,
    Interval,
    averaged,
    estimate_odds,
    exactly,
    simulate_odds,
)
from dealprints.sampling.rejection import DealStream, Proposer


@dataclass(frozen=True)
class OnBoards:
    """The deals by row, or an estimate. The counts are of so many `boards`: one, if its mean is whole."""

    rows: dict[Row, int] | Estimate
    total: int | None  # that meet the givens
    boards: int
    passing: dict[Setting, float]  # in proportion, the passing deals of each board that has any


class Counting:
    """Remembers its counts, since boards and means often ask for the same ones."""

    def __init__(self) -> None:
        self._counts: dict[tuple[Condition, tuple[Grouping, ...]], dict[Row, int] | TooCostly] = {}
        self._proposer = Proposer()

    def rows(self, condition: Condition, groupings: tuple[Grouping, ...] = ()) -> dict[Row, int]:
        """Of a condition on one board. Raises TooCostly."""
        if condition == ALWAYS and not groupings:
            return {(): total_deals()}
        if (condition, groupings) not in self._counts:
            count = self._of_one_deal if any(map(is_slow, (condition, *groupings))) else count_rows
            try:
                self._counts[condition, groupings] = found = count(condition, groupings)
                if not groupings and len(seats_read(condition)) == 4:
                    self._share_round_the_table(condition, found)
            except TooCostly as refusal:
                self._counts[condition, groupings] = refusal
        if isinstance(known := self._counts[condition, groupings], TooCostly):
            raise known
        return known

    def _share_round_the_table(self, condition: Condition | None, found: dict[Row, int]) -> None:
        """An auction is the same question whoever deals, and counting four hands is slow."""
        for _ in range(3):
            if condition := condition and turned(condition):
                self._counts[condition, ()] = found

    def _of_one_deal(self, condition: Condition, groupings: tuple[Grouping, ...]) -> dict[Row, int]:
        """Double-dummy results are exact if every card is known."""
        cheap = without_slow_tests(condition)
        if (deals := sum(self.rows(cheap).values())) > 1:
            raise TooCostly("it asks for double-dummy results")
        if not deals:
            return {}
        deal = DealStream(self._proposer.propose(cheap), "", 1, 1).take(1)
        passes = passing(condition, deal)[0]
        return {tuple(int(group_values(each, deal)[0]) for each in groupings): 1} if passes else {}

    def rows_on_boards(self, question: Question) -> Counter[Row]:
        """Added up over its boards. Raises TooCostly."""
        found = Counter[Row]()
        for each in question.by_board():
            rows = self.rows(each.passing, each.groupings)
            found.update({row: deals * len(each.boards) for row, deals in rows.items()})
        return found

    def counted(self, question: Question) -> OnBoards:
        """Raises TooCostly."""
        total = self.rows_on_boards(Question(question.given, boards=question.boards)).total()
        if not total:
            raise _no_givens()
        rows = self.rows_on_boards(question)
        weights = {
            board: float(deals)
            for each in question.by_board()
            if (deals := sum(self.rows(each.passing, each.groupings).values()))
            for board in each.boards
        }
        common = gcd(len(question.boards), total, *rows.values())
        rows_of_one = {row: rows[row] // common for row in sorted(rows)}
        return OnBoards(rows_of_one, total // common, len(question.boards) // common, weights)

    def found(self, question: Question, seed: int) -> OnBoards:
        with suppress(TooCostly):
            return self.counted(question)
        return self.estimated(question, seed)

    def estimated(self, question: Question, seed: int, simulate: int | None = None) -> OnBoards:
        """Those boards that can be are counted; or, with `simulate`, so many deals are tested in all."""
        kinds, parts, weights = question.by_board(), [], dict[Setting, float]()
        for each, given in zip(kinds, self._givens(kinds, seed), strict=True):
            part, key = len(each.boards) / len(question.boards), f"{seed} {each.boards[0].number}"
            if given.value and (shares := self._shares(each, key, part, simulate)):
                parts.append((given.times(part), shares))
                if hits := sum(shares.hits.values()):
                    weights |= dict.fromkeys(each.boards, given.value * shares.chance(hits).value)
        if not parts:
            raise _no_givens()
        total, boards = None, len(question.boards)
        with suppress(TooCostly):
            total = self.rows_on_boards(Question(question.given, boards=question.boards)).total()
        common = gcd(boards, total or 0)
        estimate = averaged(parts)
        return OnBoards(
            estimate if estimate.whole.high else {}, total and total // common, boards // common, weights
        )

    def _givens(self, kinds: Sequence[Question], seed: int) -> list[Interval]:
        """In proportion, how often the givens are met on each kind of board."""
        if len({each.given for each in kinds}) == 1:
            return [exactly(1.0)] * len(kinds)
        alone = (replace(each, condition=each.given, given=ALWAYS, groupings=()) for each in kinds)
        found = [
            self._shares(each, f"givens {seed} {each.boards[0].number}", 1 / len(kinds)) for each in alone
        ]
        return [each.chance(sum(each.hits.values())) if each else exactly(0.0) for each in found]

    def _shares(self, settled: Question, key: str, part: float, simulate: int | None = None) -> Hits | None:
        """On one board. None if no deal meets the givens."""
        total = None
        with suppress(TooCostly):
            if not (total := sum(self.rows(settled.given).values())):
                return None
            if simulate is None:
                deals = total
                return Hits(self.rows(settled.passing, settled.groupings), lambda hits: exactly(hits / deals))
        givens = self._proposer.propose(settled.given)
        if not givens.branches:
            return None
        if simulate is not None:
            return simulate_odds(givens, settled.condition, settled.groupings, ceil(simulate * part), key)
        shares = estimate_odds(self._proposer, givens, total, settled.passing, settled.groupings, key, part)
        return shares or Hits({}, exactly)


def _no_givens() -> InputError:
    return InputError("no deal meets the givens, so there is nothing to take the odds among")
