"""The search for the best line in one suit.

A *position* is the order of North's, South's and the missing cards, and a *layout* is West's share of each
run of missing cards. A vector holds a number of tricks for each layout. As a *demand* it asks for them, as a
*line* it is what one way of playing takes against the best defence, and as a *conflict* it is a demand that
no line meets, such as to win both when the queen is with West and when she is with East.

`_attempt` meets a demand with a line or refutes it with a conflict, and keeps either with the position, where
it holds for any weights. `best` looks for the lightest layouts to give up so that no conflict is left: an
implicit hitting set (Moreno-Centeno and Karp), by branch and bound. `play_trick` and `outline` then play
the cards.

The memo is three arrays. `book` holds positions and their tricks. `cells` holds vectors, a byte to a layout,
and `words` is the same memory by eight bytes, so that vectors are compared eight layouts at a time. A vector
is known by its place in `words`, and the word before it leads to the next of its list.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

Book = NDArray[np.int32]
Cells = NDArray[np.uint8]
Words = NDArray[np.int64]

# A kernel is compiled again for each constant or narrower integer that it is given, so those are widened.
_int = cast(Callable[[Any], int], np.int64)

TIE_BITS = 25  # the low bits of a weight, which only break ties
MOST_LAYOUTS = 162  # nine missing cards in five runs: 3 * 3 * 3 * 3 * 2
SPAN = 21  # words in the longest vector
_MARGIN = 1 << 20  # of `book` and `words`: more than the positions under way can still need
_GUARDS = 0x4040404040404040  # a bit above each count, which a subtraction clears if it borrows

# `words` starts with three counters, and then room for the vectors that are being worked on.
BOOK_END, WORDS_END, WORK_LEFT = range(3)
_ASKED = 8
_CAP = _ASKED + SPAN
DEMAND = _CAP + SPAN  # where `best` leaves its line; after it, what is left of that after each trick
_BRANCH = DEMAND + 15 * SPAN  # the same, off the main variation
_FRAMES = _BRANCH + 15 * SPAN  # five for each length of the longer hand
_STACK = _FRAMES + 14 * 5 * SPAN  # a bound and two vectors for each open branch
_NODE = 1 + 2 * SPAN
FIRST_WORD = _STACK + (13 * MOST_LAYOUTS + 2) * _NODE

# `book` starts with the place of each position, by its cards as digits from 1 to 3 in base 3.
FIRST_ENTRY = 3**14 // 2
# A position: its sizes, its lists, the vectors of seeing all hands and of top play, its tricks and layouts.
LAYOUTS, _WIDTH, _ROUNDS, _NORTH, _SOUTH, _RUNS, _LINES, _CONFLICTS, _OPEN, _TOP, _TRICKS, SHARES = range(12)
# A trick: the next position, whether declarer won, and the pairs of a layout before and a layout after.
_NEXT, _WON, _PAIRS, _PAIRS_END = range(4)

ANY = -1  # a card that is left to the kernel to choose; 0 is no card
CARD_BITS = 13
_CARD = (1 << CARD_BITS) - 1
_TEN = 1 << 8
# A variation: the row that it leaves, at which trick and by which defender; the row whose words declarer
# would follow then, and whether he must play otherwise; and its tricks from the first. After them he plays
# from the top, and still needs up to NEED tricks.
BASE, TURN, BY_FOURTH, PLAN, DIFFERS, NEED, LENGTH, PLAYS = range(8)
MOST_VARIATIONS = (1 + 13 * 2 * 8) ** 2


@kernel
def _count(cards: int) -> int:
    count = 0
    while cards:
        cards &= cards - 1
        count += 1
    return count


@kernel
def _run(own: int, others: int, number: int) -> int:
    """The cards of `own` that form its run of this number from the top, where only `others` part two runs."""
    run = 0
    for rank in range(12, -1, -1):
        if others >> rank & 1 and run:
            if number == 0:
                break
            number -= 1
            run = 0
        run |= own & 1 << rank
    return run if number == 0 else 0


@kernel
def _number(own: int, others: int, card: int) -> int:
    """How many runs of `own` lie above that of the card; all of them, for no card."""
    number, inside = 0, 0
    for rank in range(12, -1, -1):
        if card >> rank & 1:
            return number
        if own >> rank & 1:
            inside = 1
        elif others >> rank & 1:
            number += inside
            inside = 0
    return number + inside


@kernel
def _highest(cards: int) -> int:
    while cards & (cards - 1):
        cards &= cards - 1
    return cards


@kernel
def top_card(north: int, south: int, missing: int) -> int:
    """What to lead when playing from the top: of declarer's highest run, the short hand's cards go first."""
    tops = _run(north | south, missing, _int(0))
    short = south if _count(south) < _count(north) else north
    return _highest(tops & short or tops)


@kernel
def _trick_at(book: Book, position: int, lead: int, second: int, third: int, fourth: int) -> int:
    """Cards are numbered by their runs, leads through North's and then South's. A void comes last."""
    norths, options = book[position + _NORTH], book[position + _RUNS] + 1
    if lead < norths:
        north, south, west, east = lead, third, fourth, second
    else:
        north, south, west, east = third, lead - norths, second, fourth
    number = ((north * max(book[position + _SOUTH], 1) + south) * options + west) * options + east
    return int(book[position + _TRICKS] + 4 * number)


@kernel
def _replies(book: Book, position: int, lead: int) -> int:
    """How many choices third hand has; a void is one."""
    return int(max(book[position + (_SOUTH if lead < book[position + _NORTH] else _NORTH)], 1))


@kernel
def _covers(words: Words, high: int, low: int, width: int) -> bool:
    for word in range(width):
        if ((words[high + word] | _GUARDS) - words[low + word]) & _GUARDS != _GUARDS:
            return False
    return True


@kernel
def _copy(words: Words, target: int, source: int, width: int) -> None:
    for word in range(width):
        words[target + word] = words[source + word]


@kernel
def _lower(book: Book, cells: Cells, trick: int, after: int, vector: int) -> None:
    """Hold a vector down to what this trick and the vector after it yield."""
    won = book[trick + _WON]
    for pair in range(book[trick + _PAIRS], book[trick + _PAIRS_END], 2):
        cell = 8 * vector + cells[pair]
        cells[cell] = min(cells[cell], cells[8 * after + cells[pair + 1]] + won)


@kernel
def enter(book: Book, cells: Cells, words: Words, north: int, south: int, missing: int) -> int:
    """The place of a position, which is added if it is new, with every position that can follow from it."""
    key, norths_met, souths_met = 0, 0, 0
    for rank in range(13, -1, -1):  # who holds which of declarer's touching cards does not matter
        norths_met += (north << 1) >> rank & 1
        souths_met += (south << 1) >> rank & 1
        if rank == 0 or (missing << 1) >> rank & 1:
            for card in range(norths_met + souths_met):
                key = 3 * key + (1 if card < norths_met else 2)
            key = 3 * key + 3 if rank else key
            norths_met, souths_met = 0, 0
    if book[key]:
        return int(book[key])

    if words[BOOK_END] > len(book) - _MARGIN or words[WORDS_END] > len(words) - _MARGIN:
        raise MemoryError("the memo of positions is full")
    ours, none = north | south, _int(0)
    norths, souths = _number(north, missing, none), _number(south, missing, none)
    runs = _number(missing, ours, none)
    layouts, sizes = 1, 0  # four bits to a run
    for run in range(runs):
        size = _count(_run(missing, ours, run))
        layouts *= size + 1
        sizes |= size << 4 * run
    width = (layouts + 7) // 8
    position = words[BOOK_END]
    trick = position + SHARES + layouts
    words[BOOK_END] = trick + 4 * max(norths, 1) * max(souths, 1) * (runs + 1) ** 2
    top = words[WORDS_END] + 1
    seen = top + width  # and after it, the same for each lead
    words[WORDS_END] = seen + (1 + norths + souths) * width
    rounds = max(_count(north), _count(south))
    book[key] = position
    for field, value in enumerate(
        (layouts, width, rounds, norths, souths, runs, top, none, seen, top, trick)
    ):
        book[position + field] = value
    for layout in range(layouts):
        rest = layout
        for run in range(runs - 1, -1, -1):
            choices = (sizes >> 4 * run & 15) + 1
            book[position + SHARES + layout] |= rest % choices << 4 * run
            rest //= choices
    if rounds == 0:
        return int(position)

    for pairing in range(max(norths, 1) * max(souths, 1)):
        north_card = _highest(_run(north, missing, pairing // max(souths, 1)))
        south_card = _highest(_run(south, missing, pairing % max(souths, 1)))
        left = ours ^ north_card ^ south_card
        for defence in range((runs + 1) ** 2):
            west, east = defence // (runs + 1), defence % (runs + 1)
            west_card = _highest(_run(missing, ours, west))
            east_card = _highest(_run(missing, ours, east) & ~west_card)
            unseen = missing ^ west_card ^ east_card
            book[trick + _NEXT] = enter(book, cells, words, north & left, south & left, unseen)
            book[trick + _WON] = north_card | south_card > west_card | east_card
            # What one more card of each run adds to the number of the next layout: a byte to a run.
            steps, step, size, inside = 0, 1, 0, False
            for rank in range(13):
                if missing >> rank & 1:
                    steps = steps if inside else steps << 8 | step
                    size += unseen >> rank & 1
                    inside = True
                elif ours >> rank & 1:
                    inside = False
                    if left >> rank & 1:
                        step *= size + 1
                        size = 0
            pair = 8 * words[WORDS_END]
            book[trick + _PAIRS] = pair
            for layout in range(layouts):
                shares = book[position + SHARES + layout]
                west_follows = shares >> 4 * west & 15 > 0 if west_card else shares == 0
                east_follows = (sizes - shares) >> 4 * east & 15 > 0 if east < runs else shares == sizes
                if west_follows and east_follows:
                    after = -(steps >> 8 * west & 255)
                    for run in range(runs):
                        after += (shares >> 4 * run & 15) * (steps >> 8 * run & 255)
                    cells[pair], cells[pair + 1] = layout, after
                    pair += 2
            book[trick + _PAIRS_END] = pair
            words[WORDS_END] = (pair + 7) // 8
            trick += 4

    every = _FRAMES + none
    chosen, trial = every + SPAN, every + 2 * SPAN
    for cell in range(8 * width):
        cells[8 * every + cell] = rounds if cell < layouts else 0
    top_lead = none if top_card(north, south, missing) & north else norths
    _copy(words, top, every, width)
    for lead in range(norths + souths):
        after_lead, replies = seen + (1 + lead) * width, _replies(book, position, lead)
        _copy(words, after_lead, every, width)
        for second in range(runs + 1):
            words[chosen : chosen + width] = 0
            for third in range(replies):
                _copy(words, trial, after_lead, width)
                for fourth in range(runs + 1):
                    trick = _trick_at(book, position, lead, second, third, fourth)
                    _lower(book, cells, trick, _int(book[book[trick] + _OPEN]), trial)
                    if lead == top_lead and third == replies - 1:
                        _lower(book, cells, trick, _int(book[book[trick] + _TOP]), top)
                for layout in range(layouts):
                    cells[8 * chosen + layout] = max(cells[8 * chosen + layout], cells[8 * trial + layout])
            _copy(words, after_lead, chosen, width)
        for layout in range(layouts):
            cells[8 * seen + layout] = max(cells[8 * seen + layout], cells[8 * after_lead + layout])
    return int(position)


@kernel
def _pass_on(book: Book, cells: Cells, words: Words, trick: int, demand: int, rest: int) -> int:
    """Write what is left of a demand after a trick. Gives the most asked where the trick can occur."""
    for word in range(book[book[trick] + _WIDTH]):
        words[rest + word] = 0
    won, most = book[trick + _WON], 0
    for pair in range(book[trick + _PAIRS], book[trick + _PAIRS_END], 2):
        asked, cell = _int(cells[8 * demand + cells[pair]]), 8 * rest + cells[pair + 1]
        cells[cell] = max(cells[cell], asked - won)
        most = max(most, asked)
    return most


@kernel
def _keep(book: Book, words: Words, position: int, which: int, vector: int) -> int:
    """Put a line or a conflict at the head of its list, and drop those that it makes needless."""
    width, kept = _int(book[position + _WIDTH]), words[WORDS_END] + 1
    words[WORDS_END] = kept + width
    _copy(words, kept, vector, width)
    last, other = kept, _int(book[position + which])
    while other:
        high, low = (kept, other) if which == _LINES else (other, kept)
        if not _covers(words, high, low, width):
            words[last - 1] = other
            last = other
        other = words[other - 1]
    words[last - 1] = 0
    book[position + which] = kept
    return int(kept)


@kernel
def _attempt(book: Book, cells: Cells, words: Words, position: int, demand: int) -> int:
    """A line that meets the demand, or minus a conflict within it, or 0 if the work allowed has run out."""
    layouts, width = book[position + LAYOUTS], _int(book[position + _WIDTH])
    for which in range(_LINES, _CONFLICTS + 1):
        before, known = 0, _int(book[position + which])
        while known:
            words[WORK_LEFT] -= 1
            high, low = (known, demand) if which == _LINES else (demand, known)
            if _covers(words, high, low, width):
                if before:  # what served once is tried first the next time
                    words[before - 1] = words[known - 1]
                    words[known - 1] = book[position + which]
                    book[position + which] = known
                return int(known if which == _LINES else -known)
            before, known = known, words[known - 1]
    if words[WORK_LEFT] < 0 or words[WORDS_END] > len(words) - _MARGIN:
        return 0

    rest = _FRAMES + 5 * SPAN * _int(book[position + _ROUNDS])
    line, trial, conflict, refuted = rest + SPAN, rest + 2 * SPAN, rest + 3 * SPAN, rest + 4 * SPAN
    options, leads = book[position + _RUNS] + 1, book[position + _NORTH] + book[position + _SOUTH]
    for word in range(width):
        words[conflict + word] = 0
    for lead in range(leads):
        after_lead = book[position + _OPEN] + (1 + lead) * width
        if not _covers(words, after_lead, demand, width):  # it fails even with all hands in view
            if _covers(words, after_lead, conflict, width):
                layout = 0
                while cells[8 * demand + layout] <= cells[8 * after_lead + layout]:
                    layout += 1
                cells[8 * conflict + layout] = cells[8 * after_lead + layout] + 1
            continue
        _copy(words, line, after_lead, width)
        answer = 1
        for second in range(options - 1, -1, -1):
            _copy(words, refuted, conflict, width)
            for third in range(_replies(book, position, lead) - 1, -1, -1):
                words[WORK_LEFT] -= layouts * options // 4
                _copy(words, trial, line, width)
                for fourth in range(options):
                    trick = _trick_at(book, position, lead, second, third, fourth)
                    _lower(book, cells, trick, _int(book[book[trick] + _OPEN]), trial)
                if not _covers(words, trial, demand, width):
                    if _covers(words, trial, refuted, width):
                        layout = 0
                        while cells[8 * demand + layout] <= cells[8 * trial + layout]:
                            layout += 1
                        cells[8 * refuted + layout] = cells[8 * trial + layout] + 1
                    answer = -1
                    continue
                answer = 1
                for fourth in range(options - 1, -1, -1):
                    trick = _trick_at(book, position, lead, second, third, fourth)
                    if book[trick + _PAIRS] == book[trick + _PAIRS_END]:
                        continue
                    _pass_on(book, cells, words, trick, demand, rest)
                    answer = _attempt(book, cells, words, _int(book[trick]), rest)
                    if answer == 0:
                        return 0
                    if answer > 0:
                        _lower(book, cells, trick, answer, trial)
                        continue
                    # Each layout of that conflict needs one of ours that leads to it, if none is named yet.
                    _pass_on(book, cells, words, trick, refuted, rest)
                    for pair in range(book[trick + _PAIRS], book[trick + _PAIRS_END], 2):
                        needed = cells[8 * -answer + cells[pair + 1]]
                        here = needed + book[trick + _WON]
                        if (
                            cells[8 * rest + cells[pair + 1]] < needed
                            and cells[8 * demand + cells[pair]] >= here
                        ):
                            cells[8 * refuted + cells[pair]] = here
                            cells[8 * rest + cells[pair + 1]] = needed
                    break
                if answer > 0:
                    _copy(words, line, trial, width)
                    break
            if answer < 0:
                _copy(words, conflict, refuted, width)
                break
        if answer > 0:
            return _keep(book, words, position, _int(_LINES), line)
    return -_keep(book, words, position, _int(_CONFLICTS), conflict)


@kernel
def _worth(cells: Cells, vector: int, weights: Words, floor: int) -> int:
    worth = 0
    for layout in range(len(weights)):
        worth += weights[layout] * max(cells[8 * vector + layout] - floor, 0)
    return worth


@kernel
def best(
    book: Book,
    cells: Cells,
    words: Words,
    room: Words,
    position: int,
    weights: Words,
    floor: int,
    goal: int,
    ceiling: int,
) -> tuple[int, int]:
    """Find the line whose tricks above `floor` and up to `goal` weigh most, and leave it at DEMAND.

    Gives its worth and a bound on that of any line, which are equal unless the work allowed ran out. It
    stops at a line that is worth `ceiling`.

    A branch holds the least and the most that it asks of each layout. A *claim*, 16 * layout + tricks, is one
    trick in one layout. `room` is for the weight and the urgency of each claim, and then for the conflicts
    found: each is its number of claims, how many of them are open in the branch, and the claims.
    """
    layouts, width = len(weights), _int(book[position + _WIDTH])
    found_line, asked, cap = _int(DEMAND), _int(_ASKED), _int(_CAP)
    urgency, first = 16 * layouts, 32 * layouts
    end, node = first, _int(_STACK)
    for cell in range(8 * width):
        seen = min(cells[8 * book[position + _OPEN] + cell], goal)
        cells[8 * (node + 1) + cell] = 0
        cells[8 * (node + 1 + SPAN) + cell] = seen if cell < layouts and weights[cell] and seen > floor else 0
    words[node] = min(_worth(cells, node + 1 + SPAN, weights, floor), ceiling)
    _copy(words, cap, node + 1 + SPAN, width)
    for cell in range(8 * width):
        tricks = min(cells[8 * book[position + _TOP] + cell], cells[8 * cap + cell])
        cells[8 * found_line + cell] = tricks if tricks > floor else 0
    worth = _worth(cells, found_line, weights, floor) | (1 << TIE_BITS) - 1  # top play wins a tie

    while node >= _STACK:
        if words[node] <= worth:
            node -= _NODE
            continue
        if words[WORK_LEFT] < 0:
            break
        least, most = 8 * (node + 1), 8 * (node + 1 + SPAN)

        # A conflict with one open claim denies it.
        settled, dead = False, False
        while not (settled or dead):
            settled, at = True, first
            words[WORK_LEFT] -= (end - first) // 2 + layouts
            while at < end:
                open_claims, last = 0, 0
                for place in range(at + 2, at + 2 + room[at]):
                    layout, tricks = room[place] >> 4, room[place] & 15
                    if tricks > cells[most + layout]:
                        open_claims = -1
                        break
                    if tricks > cells[least + layout]:
                        open_claims, last = open_claims + 1, room[place]
                dead |= open_claims == 0
                if open_claims == 1:
                    cells[most + (last >> 4)] = (last & 15) - 1
                    settled = False
                room[at + 1] = min(open_claims, 4)
                at += 2 + room[at]
        if dead:
            node -= _NODE
            continue

        # Each conflict costs the weight of its lightest claim, which is then taken off all its claims. What
        # still has weight is attempted: that gives a line, or one more conflict.
        bound = _worth(cells, node + 1 + SPAN, weights, floor)
        for layout in range(layouts):
            for tricks in range(floor + 1, cells[most + layout] + 1):
                room[16 * layout + tricks], room[urgency + 16 * layout + tricks] = weights[layout], 0
        size, at, answer = 2, first, -1
        while bound > worth:
            if at == end and size < 4:
                size, at = size + 1, first
            elif at < end:
                if room[at + 1] == size:
                    cost = bound
                    for place in range(at + 2, at + 2 + room[at]):
                        claim = room[place]
                        if claim & 15 > cells[least + (claim >> 4)]:
                            room[urgency + claim] += 64 >> 2 * (size - 2)
                            left = 0
                            for above in range(claim, (claim & ~15) + cells[most + (claim >> 4)] + 1):
                                left += room[above]
                            cost = min(cost, left)
                    bound -= cost
                    for place in range(at + 2, at + 2 + room[at]):
                        claim, due = room[place], cost
                        while due and claim & 15 > cells[least + (claim >> 4)]:
                            paid = min(due, room[claim])
                            room[claim] -= paid
                            claim, due = claim + 1, due - paid
                            if claim & 15 > cells[most + (room[place] >> 4)]:
                                break
                at += 2 + room[at]
            else:
                _copy(words, asked, node + 1, width)
                for layout in range(layouts):
                    for tricks in range(max(floor, cells[least + layout]) + 1, cells[most + layout] + 1):
                        if room[16 * layout + tricks]:
                            cells[8 * asked + layout] = tricks
                answer = _attempt(book, cells, words, position, asked)
                if answer >= 0:
                    break
                if end + 2 + layouts > len(room):
                    answer = 0
                    break
                # Pare the conflict down until it needs every layout.
                _copy(words, asked, -answer, width)
                room[end], room[end + 1] = 0, 4
                for layout in range(layouts):
                    tricks = _int(cells[8 * asked + layout])
                    if tricks:
                        cells[8 * asked + layout] = 0
                        smaller = _attempt(book, cells, words, position, asked)
                        if smaller < 0:
                            _copy(words, asked, -smaller, width)
                        else:
                            cells[8 * asked + layout] = tricks
                            room[end + 2 + room[end]] = 16 * layout + max(tricks, floor + 1)
                            room[end] += 1
                end += 2 + room[end]
        words[node] = min(words[node], bound)
        if bound <= worth:
            continue
        if answer == 0:
            break
        for cell in range(8 * width):
            tricks = min(cells[8 * answer + cell], cells[8 * cap + cell])
            cells[8 * asked + cell] = tricks if tricks > floor else 0
        if _worth(cells, asked, weights, floor) > worth:
            worth = _worth(cells, asked, weights, floor)
            _copy(words, found_line, asked, width)

        # A claim whose loss would bring the bound down to the best line is granted. Failing one, branch.
        granted, choice, priority = False, 0, -1
        for layout in range(layouts):
            left = 0
            for tricks in range(cells[most + layout], max(floor, cells[least + layout]), -1):
                claim = 16 * layout + tricks
                left += room[claim]
                if bound - left <= worth:
                    cells[least + layout], granted = tricks, True
                    break
                if room[urgency + claim] * (weights[layout] // 2**20 + 1) > priority:
                    choice, priority = claim, room[urgency + claim] * (weights[layout] // 2**20 + 1)
        if not granted and bound > worth:
            _copy(words, node + _NODE, node, _int(_NODE))
            cells[most + (choice >> 4)] = (choice & 15) - 1
            cells[least + 8 * _NODE + (choice >> 4)] = choice & 15
            node += _NODE

    bound = worth
    for branch in range(_STACK, node + 1, _NODE):
        bound = max(bound, words[branch])
    return worth, bound


@kernel
def _holds(
    book: Book,
    cells: Cells,
    words: Words,
    position: int,
    demand: int,
    rest: int,
    lead: int,
    second: int,
    third: int,
) -> bool:
    """Whether the demand can still be met after these three cards, whatever the fourth."""
    for fourth in range(book[position + _RUNS] + 1):
        trick = _trick_at(book, position, lead, second, third, fourth)
        if _pass_on(book, cells, words, trick, demand, rest):
            after = _int(book[trick])
            if not _covers(words, _int(book[after + _OPEN]), rest, _int(book[after + _WIDTH])):
                return False
            if _attempt(book, cells, words, after, rest) <= 0:
                return False
    return True


@kernel
def _from_top(book: Book, words: Words, position: int, demand: int) -> bool:
    return _covers(words, _int(book[position + _TOP]), demand, _int(book[position + _WIDTH]))


@kernel
def play_trick(
    book: Book,
    cells: Cells,
    words: Words,
    position: int,
    north: int,
    south: int,
    missing: int,
    demand: int,
    rest: int,
    plan: int,
    second_card: int,
    fourth_card: int,
) -> tuple[int, int, bool, bool]:
    """Play one trick so that the demand is still met, and write what is left of it at `rest`.

    Of the cards that will do, declarer takes the plainest, first of all those of `plan`. A defender whose
    card is ANY plays low, or wins if declarer then has more to decide. Gives the four cards, CARD_BITS to
    each from the lead up, the next position, whether the demand asks anything where these cards can be
    played, and whether declarer kept to the plan, covering second hand's card if need be.
    """
    ours, runs, norths = north | south, _int(book[position + _RUNS]), book[position + _NORTH]
    planned_lead, planned_third = plan & _CARD, plan >> 2 * CARD_BITS & _CARD
    top = top_card(north, south, missing)
    strong, weak = max(north, south), min(north, south)
    lead_card, lead, other = 0, _int(0), 0
    for choice in range(5 + 13):
        if choice == 0:
            lead_card = planned_lead & ours
        elif choice == 1:
            lead_card = top if top > missing or _from_top(book, words, position, demand) else 0
        elif choice == 2:
            lead_card = _highest(south if top & north else north)
            lead_card = lead_card if lead_card > missing else 0
        elif choice < 5:
            hand = weak if choice == 3 else strong
            lead_card = hand & -hand
            equal = _highest(_run(hand, missing, _number(hand, missing, lead_card)))
            lead_card = equal if equal >= _TEN and missing & lead_card - 1 else lead_card
        else:
            lead_card = ours & 1 << 17 - choice
        if not lead_card:
            continue
        hand, other = (north, south) if lead_card & north else (south, north)
        lead = _number(hand, missing, lead_card) + (0 if lead_card & north else norths)
        answered = True
        for second in range(runs + 1):
            answered = False
            for third in range(_replies(book, position, lead) - 1, -1, -1):
                if _holds(book, cells, words, position, demand, rest, lead, second, third):
                    answered = True
                    break
            if not answered:
                break
        if answered:
            break

    # The defenders' choices in the order of preference: the runs from the lowest up, and then a void.
    for choice in range((runs + 1) ** 2 if second_card == ANY else 0):
        second, fourth = (2 * runs - choice // (runs + 1)) % (runs + 1), choice % (runs + 1)
        if _pass_on(
            book, cells, words, _trick_at(book, position, lead, second, _int(0), fourth), demand, rest
        ):
            second_card = _run(missing, ours, second)
            second_card &= -second_card
            break
    second_card = max(second_card, 0)
    second = _number(missing, ours, second_card)

    as_planned, third_card, third = lead_card == planned_lead, 0, _int(0)
    ducked = max(planned_lead, planned_third) < plan >> CARD_BITS & _CARD
    for choice in range(1 + 2 * 13 if other else 0):
        if choice == 0:
            stands = as_planned and (ducked or max(lead_card, planned_third) > second_card)
            third_card = (planned_third & other or (other & -other if ducked else 0)) if stands else 0
        else:
            third_card = other & 1 << (choice - 1) % 13
            third_card = 0 if choice <= 13 and max(lead_card, third_card) < second_card else third_card
        if third_card:
            third = _number(other, missing, third_card)
            if _holds(book, cells, words, position, demand, rest, lead, second, third):
                under = third_card == other & -other and (lead_card > second_card or third_card < second_card)
                if choice and not under:
                    third_card = _highest(_run(other, missing, third))
                break
            as_planned = False

    if fourth_card == ANY:
        fourth_card, settled = 0, False
        for fourth in range(runs - 1, -1, -1):
            card = _run(missing, ours, fourth) & ~second_card
            at = _trick_at(book, position, lead, second, third, fourth)
            if _pass_on(book, cells, words, at, demand, rest):
                wins = card > max(lead_card, third_card)
                settled = wins and not _from_top(book, words, _int(book[at]), rest)
                fourth_card = card & -card if settled or not fourth_card else fourth_card
            if settled:
                break
    at = _trick_at(book, position, lead, second, third, _number(missing, ours, fourth_card))
    asked = _pass_on(book, cells, words, at, demand, rest) > 0
    cards = lead_card | second_card << CARD_BITS | third_card << 2 * CARD_BITS | fourth_card << 3 * CARD_BITS
    return cards, int(book[at]), asked, as_planned


@kernel
def _follow(
    book: Book,
    cells: Cells,
    words: Words,
    position: int,
    north: int,
    south: int,
    missing: int,
    rows: Words,
    number: int,
    second: int,
    fourth: int,
) -> None:
    """Fill in a row from its TURN, where the defenders play these cards. It keeps to its PLAN if it can."""
    row = rows[number]
    base, guide = rows[row[BASE]], rows[row[PLAN]]
    turn, is_main = max(row[TURN], 0), row[TURN] < 0
    at, demand, left, differs = turn, DEMAND + turn * SPAN, _CARD, is_main
    for before in range(turn):
        row[PLAYS + before] = base[PLAYS + before]
    while True:
        need = 0
        for layout in range(book[position + LAYOUTS]):
            need = max(need, _int(cells[8 * demand + layout]))
        plan = guide[PLAYS + at] if not is_main and at < guide[LENGTH] else 0
        plain = (at > turn or is_main) and _from_top(book, words, position, demand)
        if plain and (need == 0 or differs or plan == 0):
            break
        rest = _BRANCH + (at + 1) * SPAN
        cards, position, asked, as_planned = play_trick(
            book, cells, words, position, north & left, south & left, missing & left,
            demand, rest, plan, second, fourth,
        )  # fmt: skip
        differs = asked and (differs or not as_planned)
        if not asked or (plain and differs):
            break
        row[PLAYS + at] = cards
        for seat in range(4):
            left &= ~(cards >> seat * CARD_BITS)
        at, demand, second, fourth = at + 1, rest, _int(ANY), _int(ANY)
    row[DIFFERS], row[NEED], row[LENGTH] = differs, need, at


@kernel
def _case_for(rows: Words, count: int, turn: int, by_fourth: int, trick: int, run: int, low: bool) -> int:
    """The variation that tells what to do if a card of this run is played to the trick, or the main one.

    Words such as "if the nine holds" say nothing of a trick to which declarer plays another card.
    """
    ours = max(trick & _CARD, trick >> 2 * CARD_BITS & _CARD)
    for number in range(1, count):
        row = rows[number]
        if row[DIFFERS] and not row[BASE] and row[TURN] == turn and row[BY_FOURTH] == by_fourth:
            cards = row[PLAYS + turn]
            card = cards >> (3 if by_fourth else 1) * CARD_BITS & _CARD
            named = max(cards & _CARD, cards >> 2 * CARD_BITS & _CARD)
            if card & run and (not by_fourth or named == ours or (card < named and not low)):
                return number
    return 0


@kernel
def _vary(
    book: Book,
    cells: Cells,
    words: Words,
    position: int,
    north: int,
    south: int,
    missing: int,
    rows: Words,
    number: int,
    count: int,
) -> int:
    """Add the variations that leave the row of this number by one defender's card. Gives the new count."""
    base = rows[number]
    for turn in range(base[LENGTH]):
        trick, options = base[PLAYS + turn], book[position + _RUNS] + 1
        usual_second, usual_fourth = trick >> CARD_BITS & _CARD, trick >> 3 * CARD_BITS
        for choice in range(2 * options):
            by_fourth = choice // options
            run = _run(missing, north | south, choice % options)
            usual = usual_fourth if by_fourth else usual_second
            if 2 * turn + by_fourth <= 2 * base[TURN] + base[BY_FOURTH] or run & usual or run == usual:
                continue
            if (number and not (run and usual_second)) or (by_fourth and run and run == usual_second):
                continue
            second, fourth = run & -run, _int(ANY)
            if by_fourth:
                second, fourth = usual_second, run & ~usual_second & -(run & ~usual_second)
            row = rows[count]
            row[BASE], row[TURN], row[BY_FOURTH] = number, turn, by_fourth
            low = choice % options == options - 2
            row[PLAN] = number if base[DIFFERS] else _case_for(rows, count, turn, by_fourth, trick, run, low)
            _follow(book, cells, words, position, north, south, missing, rows, count, second, fourth)
            if row[DIFFERS] or (run and not number and row[LENGTH] > turn):  # the next surprise may tell
                count += 1
        if number and turn >= base[TURN] and not (usual_second and usual_fourth):
            break  # once a defender has shown out, every card is marked
        demand = DEMAND + turn * SPAN
        _, position, _, _ = play_trick(
            book, cells, words, position, north, south, missing,
            demand, demand + SPAN, trick, usual_second, usual_fourth,
        )  # fmt: skip
        for seat in range(4):
            gone = ~(trick >> seat * CARD_BITS & _CARD)
            north, south, missing = north & gone, south & gone, missing & gone
    return count


@kernel
def outline(
    book: Book, cells: Cells, words: Words, position: int, north: int, south: int, missing: int, rows: Words
) -> int:
    """Write the variations of the line at DEMAND as rows, and give their number.

    The first is the main one. Then come those that leave it at one surprise, which is another card by a
    defender, and those that leave these at a second.
    """
    rows[0, BASE], rows[0, TURN], rows[0, BY_FOURTH], rows[0, PLAN] = 0, -1, 0, 0
    _follow(book, cells, words, position, north, south, missing, rows, _int(0), _int(ANY), _int(ANY))
    count = _vary(book, cells, words, position, north, south, missing, rows, _int(0), _int(1))
    for number in range(1, count):
        before, count = count, _vary(book, cells, words, position, north, south, missing, rows, number, count)
        if count == before and not rows[number, DIFFERS]:
            rows[number, LENGTH] = 0  # there is nothing to tell of it
    return count
