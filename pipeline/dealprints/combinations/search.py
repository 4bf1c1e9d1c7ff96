"""The search for the best line in one suit.

As a *demand* a vector asks for its tricks, as a *line* it is what one way of playing takes against the best
defence, and as a *conflict* it is a demand that no line meets, such as to win both when the queen is with
West and when she is with East. A *claim* is one trick in one layout.

`attempt` meets a demand with a line or refutes it with a conflict, and keeps either with the position.
`best` looks for the lightest claims to give up so that no conflict is left: an implicit hitting set
(Moreno-Centeno and Karp), by branch and bound.
"""

from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from dealprints.combinations.positions import (
    CONFLICTS,
    LAYOUTS,
    LINES,
    MARGIN,
    MISSING_RUNS,
    MOST_LAYOUTS,
    NORTH_RUNS,
    OPEN,
    ROUNDS,
    SCRATCH,
    SOUTH_RUNS,
    SPAN,
    TOP,
    WIDTH,
    Memo,
    Trick,
    copy,
    covers,
    lower,
    pass_on,
    replies,
    trick_at,
    wide,
    words_of,
)
from dealprints.plumbing.jit import kernel

Weights = NDArray[np.int64]  # by layout

# The vectors that are being worked on.
_ASKED = SCRATCH
_CAP = _ASKED + SPAN  # the most that is worth asking
DEMAND = _CAP + SPAN  # where `best` leaves its line; after it, room for what is left of that after each trick
_FRAMES = DEMAND + 15 * SPAN  # for each length of the longer hand, those of `attempt`
_FRAME = 5 * SPAN
_STACK = _FRAMES + 14 * _FRAME  # the open branches
# A branch: a bound on its worth, and the least and the most that it asks.
_LEAST, _MOST, _BRANCH = 1, 1 + SPAN, 1 + 2 * SPAN

_MOST_CLAIMS = 1 << 18
_AVOIDED = -1  # of a conflict: the branch has given up one of its claims
_LARGE = 4  # conflicts are charged from the smallest up, and those of this many open claims count as alike


class Scale(NamedTuple):
    weights: Weights
    ties: int  # what is left of a worth on dividing by this only breaks ties
    unit: int  # of the weights of layouts with perfect defenders
    ways: int  # to fill West's vacant places, that each unit stands for


class Ledger(Protocol):
    """What one call of `best` knows of the conflicts that it has met. A record, as the memo is."""

    layouts: NDArray[np.int16]  # of the claims of each conflict in turn
    tricks: NDArray[np.int16]  # of the same claims
    starts: NDArray[np.int64]  # where each conflict's claims start, and so where the last one's end
    open_claims: NDArray[np.int64]  # how many of each conflict's claims the branch has not granted
    weight_left: NDArray[np.int64]  # by layout and tricks: what no conflict has been charged to
    urgency: NDArray[np.int64]  # by layout and tricks: more for a claim that is in many small conflicts


def new_ledger() -> Ledger:
    fields: list[Any] = [
        *((name, np.int64, _MOST_CLAIMS) for name in ("starts", "open_claims")),
        *((name, np.int64, (MOST_LAYOUTS, 14)) for name in ("weight_left", "urgency")),
        *((name, np.int16, _MOST_CLAIMS) for name in ("layouts", "tricks")),
    ]
    return cast(Ledger, np.zeros(1, fields)[0])


@kernel
def attempt(memo: Memo, position: int, demand: int) -> int:
    """A line that meets the demand, or minus a conflict within it, or 0 if the work allowed has run out."""
    book, words = memo.book, words_of(memo)
    known = _recall(memo, position, demand)
    if known or memo.work_left < 0 or memo.words_end > len(words) - MARGIN:
        return known

    rest = _FRAMES + _FRAME * wide(book[position + ROUNDS])
    line, trial, conflict, refuted = rest + SPAN, rest + 2 * SPAN, rest + 3 * SPAN, rest + 4 * SPAN
    width, options = wide(book[position + WIDTH]), book[position + MISSING_RUNS] + 1
    for word in range(width):
        words[conflict + word] = 0
    for lead in range(book[position + NORTH_RUNS] + book[position + SOUTH_RUNS]):
        after_lead = book[position + OPEN] + (1 + lead) * width
        if _falls_short(memo, after_lead, demand, conflict, width):  # even with all hands in view
            continue
        copy(memo, line, after_lead, width)
        answer = 1
        for second in range(options - 1, -1, -1):
            copy(memo, refuted, conflict, width)
            for third in range(replies(memo, position, lead) - 1, -1, -1):
                if trick_at(memo, position, lead, second, third, wide(0)).wasteful:
                    continue
                memo.work_left -= book[position + LAYOUTS] * options // 8
                copy(memo, trial, line, width)
                for fourth in range(options):
                    trick = trick_at(memo, position, lead, second, third, fourth)
                    lower(memo, trick, wide(book[trick.after + OPEN]), trial)
                if _falls_short(memo, trial, demand, refuted, width):
                    answer = -1
                    continue
                answer = 1
                for fourth in range(options - 1, -1, -1):
                    trick = trick_at(memo, position, lead, second, third, fourth)
                    if trick.start == trick.stop:
                        continue
                    pass_on(memo, trick, demand, rest)
                    answer = attempt(memo, trick.after, rest)
                    if answer == 0:
                        return 0
                    if answer < 0:
                        _trace_back(memo, trick, -answer, demand, refuted, rest)
                        break
                    lower(memo, trick, answer, trial)
                if answer > 0:
                    copy(memo, line, trial, width)
                    break
            if answer < 0:
                copy(memo, conflict, refuted, width)
                break
        if answer > 0:
            return _keep(memo, position, wide(LINES), line)
    return -_keep(memo, position, wide(CONFLICTS), conflict)


@kernel
def _recall(memo: Memo, position: int, demand: int) -> int:
    """A known line that meets the demand, or minus a known conflict within it, or 0."""
    book, words, width = memo.book, words_of(memo), wide(memo.book[position + WIDTH])
    for which in range(LINES, CONFLICTS + 1):
        before, known = 0, wide(book[position + which])
        while known:
            memo.work_left -= 1
            high, low = (known, demand) if which == LINES else (demand, known)
            if covers(memo, high, low, width):
                if before:  # what served once is tried first the next time
                    words[before - 1] = words[known - 1]
                    words[known - 1] = book[position + which]
                    book[position + which] = known
                return known if which == LINES else -known
            before, known = known, words[known - 1]
    return 0


@kernel
def _keep(memo: Memo, position: int, which: int, vector: int) -> int:
    """Put a line or a conflict at the head of its list, and drop those that it makes needless."""
    book, words = memo.book, words_of(memo)
    width, kept = wide(book[position + WIDTH]), memo.words_end + 1
    memo.words_end = kept + width
    copy(memo, kept, vector, width)
    last, other = kept, wide(book[position + which])
    while other:
        high, low = (kept, other) if which == LINES else (other, kept)
        if not covers(memo, high, low, width):
            words[last - 1] = other
            last = other
        other = words[other - 1]
    words[last - 1] = 0
    book[position + which] = kept
    return wide(kept)


@kernel
def _falls_short(memo: Memo, vector: int, demand: int, conflict: int, width: int) -> bool:
    """Whether a vector misses the demand. If so, the conflict is made to hold a claim that it misses."""
    if covers(memo, vector, demand, width):
        return False
    if covers(memo, vector, conflict, width):
        cells, layout = memo.cells, 0
        while cells[8 * demand + layout] <= cells[8 * vector + layout]:
            layout += 1
        cells[8 * conflict + layout] = cells[8 * vector + layout] + 1
    return True


@kernel
def _trace_back(memo: Memo, trick: Trick, later: int, demand: int, conflict: int, rest: int) -> None:
    """Each claim of a conflict after the trick needs one before it that leads there, if none is named yet."""
    cells = memo.cells
    pass_on(memo, trick, conflict, rest)
    for pair in range(trick.start, trick.stop):
        before, after = memo.pairs[pair, 0], memo.pairs[pair, 1]
        needed = cells[8 * later + after]
        if cells[8 * rest + after] < needed and cells[8 * demand + before] >= needed + trick.won:
            cells[8 * conflict + before] = needed + trick.won
            cells[8 * rest + after] = needed


@kernel
def best(
    memo: Memo,
    ledger: Ledger,
    position: int,
    scale: Scale,
    floor: int,
    goal: int,
    to_beat: int,
    ceiling: int,
    steps: int,
) -> tuple[int, int]:
    """Find the line whose tricks above `floor` and up to `goal` weigh most, and leave it at DEMAND.

    Gives its worth and a bound on that of any line, which are equal unless the steps ran out. It
    looks only for lines that are worth more than `to_beat`, and stops at one that is worth `ceiling`.
    """
    weights, memo.work_left = scale.weights, steps
    book, words, cells = memo.book, words_of(memo), memo.cells
    width, branch, conflicts = wide(book[position + WIDTH]), wide(_STACK), wide(0)
    found, asked, cap = wide(DEMAND), wide(_ASKED), wide(_CAP)
    for cell in range(8 * width):
        cells[8 * cap + cell] = goal if cell < len(weights) and weights[cell] else 0
        cells[8 * (branch + _LEAST) + cell] = 0
    words[branch] = min(_clip(memo, wide(book[position + OPEN]), cap, weights, floor, width), ceiling)
    copy(memo, branch + _MOST, cap, width)
    worth = _clip(memo, wide(book[position + TOP]), asked, weights, floor, width)
    worth += scale.ties - 1 - worth % scale.ties  # top play wins a tie
    if worth > to_beat:
        copy(memo, found, asked, width)
    worth = max(worth, to_beat)

    while branch >= _STACK:
        if words[branch] <= worth:
            branch -= _BRANCH
            continue
        if memo.work_left < 0:
            break
        if not _settle(memo, ledger, conflicts, branch, len(weights)):
            branch -= _BRANCH
            continue

        # What still has weight once the conflicts are charged is attempted: that gives a line, or a conflict.
        bound, answer = _bound(memo, ledger, conflicts, branch, weights, floor, worth), -1
        while bound > worth and answer < 0:
            copy(memo, asked, branch + _LEAST, width)
            for layout in range(len(weights)):
                least, most = _limits(memo, branch, layout)
                for tricks in range(max(floor, least) + 1, most + 1):
                    if ledger.weight_left[layout, tricks]:
                        cells[8 * asked + layout] = tricks
            answer = attempt(memo, position, asked)
            if ledger.starts[conflicts] + len(weights) >= _MOST_CLAIMS:
                answer = max(answer, 0)
            if answer < 0:
                _learn(memo, ledger, conflicts, position, -answer, floor)
                bound -= _charge(memo, ledger, conflicts, branch)
                conflicts += 1
        words[branch] = min(words[branch], bound)
        if bound <= worth:
            continue
        if answer == 0:
            break
        gained = _clip(memo, answer, asked, weights, floor, width)
        if gained > worth:
            worth = gained
            copy(memo, found, asked, width)
        if bound > worth and _divide(memo, ledger, branch, weights, floor, bound - worth):
            branch += _BRANCH

    bound = worth
    for each in range(_STACK, branch + 1, _BRANCH):
        bound = max(bound, words[each])
    return worth, bound


@kernel
def _clip(memo: Memo, vector: int, target: int, weights: Weights, floor: int, width: int) -> int:
    """Write the part of a vector that counts, and give its worth."""
    cells, worth = memo.cells, 0
    for cell in range(8 * width):
        tricks = min(cells[8 * vector + cell], cells[8 * _CAP + cell])
        cells[8 * target + cell] = tricks if tricks > floor else 0
        if tricks > floor:
            worth += weights[cell] * (tricks - floor)
    return worth


@kernel
def _limits(memo: Memo, branch: int, layout: int) -> tuple[int, int]:
    return wide(memo.cells[8 * (branch + _LEAST) + layout]), wide(memo.cells[8 * (branch + _MOST) + layout])


@kernel
def _settle(memo: Memo, ledger: Ledger, conflicts: int, branch: int, layouts: int) -> bool:
    """Deny the last open claim of any conflict. False if the branch grants a whole conflict."""
    settled = False
    while not settled:
        settled = True
        memo.work_left -= conflicts + ledger.starts[conflicts] // 2 + layouts
        for conflict in range(conflicts):
            open_claims, last = 0, 0
            for claim in range(ledger.starts[conflict], ledger.starts[conflict + 1]):
                least, most = _limits(memo, branch, wide(ledger.layouts[claim]))
                if ledger.tricks[claim] > most:
                    open_claims = _AVOIDED
                    break
                if ledger.tricks[claim] > least:
                    open_claims, last = open_claims + 1, claim
            if open_claims == 0:
                return False
            if open_claims == 1:
                memo.cells[8 * (branch + _MOST) + ledger.layouts[last]] = ledger.tricks[last] - 1
                settled = False
            ledger.open_claims[conflict] = min(open_claims, _LARGE)
    return True


@kernel
def _bound(
    memo: Memo, ledger: Ledger, conflicts: int, branch: int, weights: Weights, floor: int, worth: int
) -> int:
    """The most that the branch asks, less what the conflicts cost. It stops on coming down to `worth`."""
    bound = 0
    for layout in range(len(weights)):
        for tricks in range(floor + 1, _limits(memo, branch, layout)[1] + 1):
            ledger.weight_left[layout, tricks], ledger.urgency[layout, tricks] = weights[layout], 0
            bound += weights[layout]
    for size in range(2, _LARGE + 1):
        for conflict in range(conflicts):
            if ledger.open_claims[conflict] == size and bound > worth:
                bound -= _charge(memo, ledger, conflict, branch)
    return bound


@kernel
def _charge(memo: Memo, ledger: Ledger, conflict: int, branch: int) -> int:
    """A conflict costs the weight of its lightest open claim, which is then taken off all of them.

    To give up a claim is to give up those above it in the same layout, so their weight counts with its own.
    """
    claims, cost = range(ledger.starts[conflict], ledger.starts[conflict + 1]), 1 << 62
    for claim in claims:
        layout, tricks = wide(ledger.layouts[claim]), ledger.tricks[claim]
        least, most = _limits(memo, branch, layout)
        if tricks > least:
            ledger.urgency[layout, tricks] += 4 ** (1 + _LARGE - ledger.open_claims[conflict])
            left = 0
            for above in range(tricks, most + 1):
                left += ledger.weight_left[layout, above]
            cost = min(cost, left)
    for claim in claims:
        layout, tricks, due = wide(ledger.layouts[claim]), ledger.tricks[claim], cost
        least, most = _limits(memo, branch, layout)
        for above in range(tricks, most + 1 if tricks > least else 0):
            paid = min(due, ledger.weight_left[layout, above])
            ledger.weight_left[layout, above] -= paid
            due -= paid
    return cost


@kernel
def _learn(memo: Memo, ledger: Ledger, conflict: int, position: int, vector: int, floor: int) -> None:
    """Pare a new conflict down until it needs every layout, and put it in the ledger under this number."""
    cells, asked, width = memo.cells, wide(_ASKED), wide(memo.book[position + WIDTH])
    copy(memo, asked, vector, width)
    claim = ledger.starts[conflict]
    for layout in range(memo.book[position + LAYOUTS]):
        tricks = wide(cells[8 * asked + layout])
        if tricks:
            cells[8 * asked + layout] = 0
            smaller = attempt(memo, position, asked)
            if smaller < 0:
                copy(memo, asked, -smaller, width)
            else:
                cells[8 * asked + layout] = tricks
                ledger.layouts[claim], ledger.tricks[claim] = layout, max(tricks, floor + 1)
                claim += 1
    ledger.starts[conflict + 1], ledger.open_claims[conflict] = claim, _LARGE


@kernel
def _divide(memo: Memo, ledger: Ledger, branch: int, weights: Weights, floor: int, slack: int) -> bool:
    """Grant each claim whose loss would use up the slack between the bound and the best line. Failing one,
    deny the most urgent claim, push a branch that grants it, and say so."""
    granted, chosen_layout, chosen_tricks, priority = False, 0, 0, -1.0
    for layout in range(len(weights)):
        least, most = _limits(memo, branch, layout)
        left = 0
        for tricks in range(most, max(floor, least), -1):
            left += ledger.weight_left[layout, tricks]
            if left >= slack:
                memo.cells[8 * (branch + _LEAST) + layout], granted = tricks, True
                break
            urgency = float(ledger.urgency[layout, tricks]) * weights[layout]
            if urgency > priority:
                chosen_layout, chosen_tricks, priority = layout, tricks, urgency
    if not granted:
        copy(memo, branch + _BRANCH, branch, wide(_BRANCH))
        memo.cells[8 * (branch + _MOST) + chosen_layout] = chosen_tricks - 1
        memo.cells[8 * (branch + _BRANCH + _LEAST) + chosen_layout] = chosen_tricks
    return not granted
