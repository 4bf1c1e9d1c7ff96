"""The positions of one suit, and the tricks that lead from each to the next.

A *position* is the order of North's, South's and the missing cards, and a *layout* is West's share of each
run of missing cards. Each layout is listed twice: first with *eager* defenders, who win a trick when they can
and otherwise do their best, and then with perfect ones. A *vector* holds a number of tricks for each. None of
this depends on the odds of the layouts, so one memo serves every holding and any vacant places.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

# A kernel is compiled again for each constant or narrower integer that it is given, so those are widened.
wide = cast(Callable[[Any], int], np.int64)

MOST_LAYOUTS = 2 * 162  # nine missing cards in five runs: 3 * 3 * 3 * 3 * 2
SPAN = (MOST_LAYOUTS + 7) // 8  # words in the longest vector
MARGIN = 1 << 20  # of each array of the memo: more than the positions under way can still need
_SIZE = 1 << 24
_GUARDS = 0x4040404040404040  # a bit above each count, which a subtraction clears if it borrows

# The first words are for the vectors that are being worked on.
SCRATCH = 1
SCRATCH_END = SCRATCH + (26 * MOST_LAYOUTS + 200) * (SPAN + 1)

# `book` starts with the place of each position, by its cards as digits from 1 to 3 in base 3.
_FIRST_POSITION = 3**14 // 2
# The fields of a position. Its tricks follow them.
LAYOUTS = 0
WIDTH = 1  # words in a vector
ROUNDS = 2  # cards in the longer hand
NORTH_RUNS, SOUTH_RUNS, MISSING_RUNS = 3, 4, 5
LINES, CONFLICTS = 6, 7  # the heads of the search's lists
OPEN = 8  # the vector of play with all hands in view; one for each lead follows it
TOP = 9  # the vector of play from the top
_TRICKS = 10
_TRICK_FIELDS = 8  # the next position, who won, and three for each hand that may have led: see `Trick`
_RUN_BITS, _RUN = 4, 15  # a layout, as West's share of each run


class Memo(Protocol):
    """One NumPy record. Kernels pass that as a pointer, where they would count the references to arrays."""

    book: NDArray[np.int32]  # positions and their tricks
    pairs: NDArray[np.uint16]  # for each trick in turn: a layout where it can occur, and the layout after it
    cells: NDArray[np.uint8]  # vectors, a byte to a layout; see `words_of`
    book_end: int
    pairs_end: int
    words_end: int
    work_left: int  # the steps that the search may still take


class Trick(NamedTuple):
    after: int  # the next position
    won: int  # 1 if declarer took it
    start: int  # of its `pairs`
    stop: int
    wasteful: int  # 1 if third hand's card is neither its lowest nor an attempt to win


def new_memo() -> Memo:
    """The system gives its pages only as they are touched."""
    arrays = [("cells", np.uint8, 8 * _SIZE), ("book", np.int32, _SIZE), ("pairs", np.uint16, (_SIZE, 2))]
    counters = [(name, np.int64) for name in ("book_end", "pairs_end", "words_end", "work_left")]
    memo = np.zeros(1, [*arrays, *counters])[0]
    memo["book_end"], memo["words_end"] = _FIRST_POSITION, SCRATCH_END
    return cast(Memo, memo)


@kernel
def words_of(memo: Memo) -> NDArray[np.int64]:
    """The cells by eights. A vector is known by its place here, and the word before it links its list."""
    return memo.cells.view(np.int64)


@kernel
def count(cards: int) -> int:
    number = 0
    while cards:
        cards &= cards - 1
        number += 1
    return number


@kernel
def highest(cards: int) -> int:
    while cards & (cards - 1):
        cards &= cards - 1
    return cards


@kernel
def run_of(own: int, others: int, number: int) -> int:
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
def runs_above(own: int, others: int, card: int) -> int:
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
def top_card(north: int, south: int, missing: int) -> int:
    """What to lead when playing from the top: of declarer's highest run, the short hand's cards go first."""
    tops = run_of(north | south, missing, wide(0))
    short = south if count(south) < count(north) else north
    return highest(tops & short or tops)


@kernel
def trick_at(memo: Memo, position: int, lead: int, second: int, third: int, fourth: int) -> Trick:
    """Cards are numbered by their runs, leads through North's and then South's. A void comes last."""
    book = memo.book
    norths, options = book[position + NORTH_RUNS], book[position + MISSING_RUNS] + 1
    if lead < norths:
        north, south, west, east = lead, third, fourth, second
    else:
        north, south, west, east = third, lead - norths, second, fourth
    number = ((north * max(book[position + SOUTH_RUNS], 1) + south) * options + west) * options + east
    at = position + _TRICKS + _TRICK_FIELDS * number
    led = at + (2 if lead < norths else 5)
    return Trick(
        wide(book[at]), wide(book[at + 1]), wide(book[led]), wide(book[led + 1]), wide(book[led + 2])
    )


@kernel
def replies(memo: Memo, position: int, lead: int) -> int:
    """How many choices third hand has; a void is one."""
    other = SOUTH_RUNS if lead < memo.book[position + NORTH_RUNS] else NORTH_RUNS
    return wide(max(memo.book[position + other], 1))


@kernel
def covers(memo: Memo, high: int, low: int, width: int) -> bool:
    """Whether one vector is nowhere below another. It compares eight layouts at a time."""
    words = words_of(memo)
    for word in range(width):
        if ((words[high + word] | _GUARDS) - words[low + word]) & _GUARDS != _GUARDS:
            return False
    return True


@kernel
def copy(memo: Memo, target: int, source: int, width: int) -> None:
    words = words_of(memo)
    for word in range(width):
        words[target + word] = words[source + word]


@kernel
def lower(memo: Memo, trick: Trick, after: int, vector: int) -> None:
    """Hold a vector down to what this trick and the vector after it yield."""
    cells, pairs = memo.cells, memo.pairs
    for pair in range(trick.start, trick.stop):
        cell = 8 * vector + pairs[pair, 0]
        cells[cell] = min(cells[cell], cells[8 * after + pairs[pair, 1]] + trick.won)


@kernel
def pass_on(memo: Memo, trick: Trick, demand: int, rest: int) -> int:
    """Write what is left of a demand after a trick. Gives the most asked where the trick can occur."""
    cells, pairs, most = memo.cells, memo.pairs, 0
    for word in range(memo.book[trick.after + WIDTH]):
        words_of(memo)[rest + word] = 0
    for pair in range(trick.start, trick.stop):
        asked, cell = wide(cells[8 * demand + pairs[pair, 0]]), 8 * rest + pairs[pair, 1]
        cells[cell] = max(cells[cell], asked - trick.won)
        most = max(most, asked)
    return most


@kernel
def enter(memo: Memo, north: int, south: int, missing: int) -> int:
    """The place of a position, which is added if it is new, with every position that can follow from it."""
    book, key = memo.book, _key(north, south, missing)
    if book[key]:
        return wide(book[key])
    if max(memo.book_end, memo.pairs_end, memo.words_end) > _SIZE - MARGIN:
        raise MemoryError("the memo of positions is full")

    ours, none = north | south, wide(0)
    norths, souths = runs_above(north, missing, none), runs_above(south, missing, none)
    runs, shares = runs_above(missing, ours, none), _shares(missing, ours)
    width, rounds = (2 * len(shares) + 7) // 8, max(count(north), count(south))
    position = book[key] = memo.book_end
    at = position + _TRICKS
    memo.book_end = at + _TRICK_FIELDS * max(norths, 1) * max(souths, 1) * (runs + 1) ** 2
    top = memo.words_end + 1
    memo.words_end = top + (2 + norths + souths) * width
    fields = (2 * len(shares), width, rounds, norths, souths, runs, top, none, top + width, top)
    for field, value in enumerate(fields):
        book[position + field] = value
    if rounds == 0:
        return wide(position)

    for pairing in range(max(norths, 1) * max(souths, 1)):
        north_card = highest(run_of(north, missing, pairing // max(souths, 1)))
        south_card = highest(run_of(south, missing, pairing % max(souths, 1)))
        left = ours ^ north_card ^ south_card
        over_north, over_south = _runs_over(missing, ours, north_card), _runs_over(missing, ours, south_card)
        over_both = min(over_north, over_south)
        # Second hand can be sure to win only with a card that third hand cannot beat.
        east_wins = min(over_north, _runs_over(missing, ours, highest(south)))
        west_wins = min(over_south, _runs_over(missing, ours, highest(north)))
        north_spares, south_spares = (
            pairing // max(souths, 1) < norths - 1,
            pairing % max(souths, 1) < souths - 1,
        )
        for defence in range((runs + 1) ** 2):
            west, east = defence // (runs + 1), defence % (runs + 1)
            west_card = highest(run_of(missing, ours, west))
            east_card = highest(run_of(missing, ours, east) & ~west_card)
            unseen = missing ^ west_card ^ east_card
            after = enter(memo, north & left, south & left, unseen)
            # The perfect defenders' pairs lie between the eager ones' for North's lead and for South's.
            steps, start = _steps(ours, missing, left, unseen), memo.pairs_end
            _add_pairs(
                memo,
                shares,
                runs,
                (west, east),
                (0 if east < over_both else over_both, east_wins),
                steps,
                none,
                none,
            )
            perfect, later = memo.pairs_end, wide(book[after + LAYOUTS] // 2)
            _add_pairs(memo, shares, runs, (west, east), (none, none), steps, len(shares), later)
            stop = memo.pairs_end
            _add_pairs(
                memo,
                shares,
                runs,
                (west, east),
                (west_wins, 0 if west < over_both else over_both),
                steps,
                none,
                none,
            )
            won = wide(north_card | south_card > west_card | east_card)
            south_wastes = wide(south_spares and (east < over_south or over_south >= over_north))
            north_wastes = wide(north_spares and (west < over_north or over_north >= over_south))
            record = (after, won, start, stop, south_wastes, perfect, memo.pairs_end, north_wastes)
            for field, value in enumerate(record):
                book[at + field] = value
            at += _TRICK_FIELDS
    _add_vectors(memo, position, none if top_card(north, south, missing) & north else norths)
    return wide(position)


@kernel
def _key(north: int, south: int, missing: int) -> int:
    """Who holds which of declarer's touching cards does not matter."""
    key, norths_met, souths_met = 0, 0, 0
    for rank in range(13, -1, -1):
        norths_met += (north << 1) >> rank & 1
        souths_met += (south << 1) >> rank & 1
        if rank == 0 or (missing << 1) >> rank & 1:
            for card in range(norths_met + souths_met):
                key = 3 * key + (1 if card < norths_met else 2)
            key = 3 * key + 3 if rank else key
            norths_met, souths_met = 0, 0
    return key


@kernel
def _runs_over(missing: int, ours: int, card: int) -> int:
    """How many runs of the missing cards can beat this card, or no card."""
    return runs_above(missing & -max(card, 1), ours, wide(0))


@kernel
def _shares(missing: int, ours: int) -> NDArray[np.int64]:
    """The layouts in order, from West's void to East's. The lowest run counts fastest."""
    shares, known = np.zeros(MOST_LAYOUTS // 2, np.int64), 1
    for run in range(runs_above(missing, ours, wide(0)) - 1, -1, -1):
        choices = count(run_of(missing, ours, run)) + 1
        for layout in range(known, known * choices):
            shares[layout] = shares[layout - known] + (1 << _RUN_BITS * run)
        known *= choices
    return shares[:known]


@kernel
def _steps(ours: int, missing: int, left: int, unseen: int) -> int:
    """What one more card of each run adds to the number of the next layout: a byte to a run."""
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
    return steps


@kernel
def _add_pairs(
    memo: Memo,
    shares: NDArray[np.int64],
    runs: int,
    played: tuple[int, int],
    winning: tuple[int, int],
    steps: int,
    first: int,
    first_after: int,
) -> None:
    """The layouts in which West and East can play from these runs, each with the layout that is left.

    A defender who holds a card of so many `winning` runs from the top must play one.
    """
    pair, west = memo.pairs_end, played[0]
    for layout in range(len(shares)):
        wests, easts = shares[layout], shares[-1] - shares[layout]
        if _can_play(wests, runs, west, winning[0]) and _can_play(easts, runs, played[1], winning[1]):
            after = -(steps >> 8 * west & 255)
            for run in range(runs):
                after += (wests >> _RUN_BITS * run & _RUN) * (steps >> 8 * run & 255)
            memo.pairs[pair, 0], memo.pairs[pair, 1] = first + layout, first_after + after
            pair += 1
    memo.pairs_end = pair


@kernel
def _can_play(shares: int, runs: int, run: int, winning: int) -> bool:
    if run == runs:
        return shares == 0
    ducks = run >= winning and shares & (1 << _RUN_BITS * winning) - 1 > 0
    return shares >> _RUN_BITS * run & _RUN > 0 and not ducks


@kernel
def _add_vectors(memo: Memo, position: int, top_lead: int) -> None:
    """Work out TOP and OPEN from those of the next positions."""
    book, words, cells = memo.book, words_of(memo), memo.cells
    layouts, width = book[position + LAYOUTS], wide(book[position + WIDTH])
    top, seen, options = wide(book[position + TOP]), book[position + OPEN], book[position + MISSING_RUNS] + 1
    every, chosen, trial = wide(SCRATCH), wide(SCRATCH + SPAN), wide(SCRATCH + 2 * SPAN)
    for cell in range(8 * width):
        cells[8 * every + cell] = book[position + ROUNDS] if cell < layouts else 0
    copy(memo, top, every, width)
    for lead in range(book[position + NORTH_RUNS] + book[position + SOUTH_RUNS]):
        after_lead, thirds = seen + (1 + lead) * width, replies(memo, position, lead)
        copy(memo, after_lead, every, width)
        for second in range(options):
            for word in range(width):
                words[chosen + word] = 0
            for third in range(thirds):
                if trick_at(memo, position, lead, second, third, wide(0)).wasteful:
                    continue
                copy(memo, trial, after_lead, width)
                for fourth in range(options):
                    trick = trick_at(memo, position, lead, second, third, fourth)
                    lower(memo, trick, wide(book[trick.after + OPEN]), trial)
                    if lead == top_lead and third == thirds - 1:
                        lower(memo, trick, wide(book[trick.after + TOP]), top)
                for layout in range(layouts):
                    cells[8 * chosen + layout] = max(cells[8 * chosen + layout], cells[8 * trial + layout])
            copy(memo, after_lead, chosen, width)
        for layout in range(layouts):
            cells[8 * seen + layout] = max(cells[8 * seen + layout], cells[8 * after_lead + layout])
