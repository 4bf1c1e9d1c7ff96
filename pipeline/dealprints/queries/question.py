"""What is asked of the deals, for `odds`, `run`, `compare`, `lead` and declared tables alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import (
    ALWAYS,
    NEVER,
    Condition,
    Filter,
    Grouping,
    all_of,
    is_slow,
    without_slow_tests,
)
from dealprints.filters.presets import parse_presets
from dealprints.plumbing.files import PathLike
from dealprints.queries.board_cycle import Setting, board_cycle
from dealprints.queries.means import check_number
from dealprints.queries.request import as_list, read_filter, read_groupings, warn_of_unreachable_rules


@dataclass(frozen=True)
class Question:
    """Among the deals that meet the givens, how many meet the condition, in rows and with means?"""

    condition: Condition
    given: Condition = ALWAYS
    groupings: tuple[Grouping, ...] = ()
    means: tuple[Grouping, ...] = ()
    boards: tuple[Setting, ...] = field(default=tuple(board_cycle(None, None)), compare=False)

    @property
    def passing(self) -> Condition:
        return all_of([self.given, self.condition])

    @property
    def parts(self) -> tuple[Condition | Grouping, ...]:
        return self.condition, self.given, *self.groupings, *self.means

    @property
    def is_slow(self) -> bool:
        return any(map(is_slow, self.parts))

    def on(self, board: Setting) -> Question:
        groupings, means = (tuple(map(board.settle_grouping, each)) for each in (self.groupings, self.means))
        return Question(board.settle(self.condition), board.settle(self.given), groupings, means, (board,))

    def without_slow_tests(self) -> Question:
        """What any deal that passes must meet, as far as can be told with no solver."""
        return Question(
            without_slow_tests(self.condition), without_slow_tests(self.given), boards=self.boards
        )

    def where_allowed(self) -> Question:
        """Without the boards that the condition or the givens rule out whatever the cards, unless all are."""
        allowed = tuple(board for board in self.boards if board.settle(self.passing) != NEVER)
        return replace(self, boards=allowed or self.boards)

    def kinds_of_board(self) -> dict[Setting, int]:
        """One board for each different thing that it asks, with the number of boards that are like it."""
        return {each.boards[0]: len(each.boards) for each in self.by_board()}

    def by_board(self) -> list[Question]:
        """The different things that it asks, each with the boards on which it does."""
        alike: dict[Question, list[Setting]] = {}
        for board in self.boards:
            alike.setdefault(self.on(board), []).append(board)
        return [replace(settled, boards=tuple(boards)) for settled, boards in alike.items()]


def read_question(
    filter: Filter | PathLike | None = None,
    *,
    given: Filter | PathLike | None = None,
    by: str | Iterable[str] = (),
    mean: str | Iterable[str] = (),
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    opponents: PathLike | None = None,
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
) -> Question:
    """From the arguments of `odds`. Presets and a script's `predeal` are givens."""
    loaded, givens = (read_filter(each, system, opponents=opponents) for each in (filter, given))
    question = Question(
        loaded.condition,
        all_of([givens.condition, loaded.predeal, parse_presets(as_list(preset))]),
        read_groupings(as_list(by), system, loaded, givens, opponents=opponents),
        read_groupings(as_list(mean), system, loaded, givens, opponents=opponents),
        tuple(board_cycle(dealer, vul, loaded, givens)),
    )
    for each in question.means:
        check_number(each)
    warn_of_unreachable_rules(system, opponents)
    return question
