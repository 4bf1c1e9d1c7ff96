"""Finds the statements that make a filter impossible."""

from collections.abc import Sequence

from dealprints.conditions.tree import Statement, all_of
from dealprints.counting.count import count_deals
from dealprints.counting.limits import SAMPLING, TooCostly
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.text import quoted
from dealprints.queries.board_cycle import Setting, meanings

_MOST_COUNTS = 40  # after which the statements that are left are all named


def impossibility(statements: Sequence[Statement], boards: Sequence[Setting]) -> DealprintsError:
    """The error for statements that no deal meets together, naming as few of them as will do."""
    needed = _ConflictFinder(boards).needed([], list(statements))
    lines = [
        f"  {f'line {each.line}' if each.line else 'preset'}: {quoted(each.text, 200)[1:-1]}"
        for each in needed
    ]
    cause = "this statement never holds" if len(needed) == 1 else "these statements conflict"
    if any(board.settle(each.condition) != each.condition for each in needed for board in boards[:1]):
        cause += " on any board that --dealer and --vul leave"
    return DealprintsError("\n".join([f"no deal passes the filter: {cause}:", *lines]))


class _ConflictFinder:
    """Halves the suspects in turn, as in Junker's QuickXplain."""

    def __init__(self, boards: Sequence[Setting]) -> None:
        self._boards = boards
        self._counts = 0

    def needed(self, kept: list[Statement], suspects: list[Statement]) -> list[Statement]:
        if len(suspects) <= 1:
            return suspects
        first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        second = [] if self._impossible(kept + first) else self.needed(kept + first, second)
        first = [] if second and self._impossible(kept + second) else self.needed(kept + second, first)
        return first + second

    def _impossible(self, statements: list[Statement]) -> bool:
        """False also where that is too costly to know."""
        self._counts += 1
        condition = all_of(each.condition for each in statements)
        settled = meanings(condition, self._boards)
        try:
            return self._counts <= _MOST_COUNTS and not any(count_deals(each, SAMPLING) for each in settled)
        except TooCostly:
            return False
