"""The inner loops of drawing deals. Each choice is a whole number below the total of some exact weights.

Every deal has a generator of its own (xoshiro256++, by Blackman and Vigna), seeded from a 256-bit key and
the deal's index. So a deal does not depend on which batch or thread draws it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

if TYPE_CHECKING:
    from dealprints.cards.arrays import Holdings
    from dealprints.counting.arrays import Floats, Ints, Words
    from dealprints.counting.structs import Half, Links

State = tuple[Any, Any, Any, Any]

_STRIDE = 32  # products added at a time, which the compiler does side by side
POOL = 4  # the owner of a card that goes to one of the seats that are not read


class Choices(NamedTuple):
    """Each link and cell of the majors that some deal has, and what picking the minors needs."""

    link: Ints
    cell: Ints
    matches: Floats  # the layouts of the minors that pass with it
    link_bundle: Ints
    bundle_layouts: Floats  # by [bundle, cell]
    minor_layouts: Floats  # by [class, cell]
    layers: tuple[Ints, Ints, Ints, Floats]


class LayoutLists(NamedTuple):
    """Leads from a half's kinds and rows to layouts. Arrays are by suit first. A cell is a kind in a row."""

    cells: int  # of the half
    most_entries: int  # pairs of kinds in one class
    profile_of: Ints  # by kind
    row_weight: Floats  # by [profile, row]
    row_place: Ints  # by [profile, row]: the row's place among the profile's
    kind_cell: Ints  # each kind's first cell
    cell_start: Ints  # each cell's first layout, when they are sorted by cell
    cell_weight: Floats
    layout_weight: Floats


class Deck(NamedTuple):
    """The cards suit by suit and group by group; a place is an index into that order."""

    owners: NDArray[np.uint8]  # by [suit, layout in the order of cells, place in the suit]
    cards: NDArray[np.uint8]
    choices: NDArray[np.uint8]  # by place: how many cards of its group are still to be given out
    pool_seats: NDArray[np.uint8]


@kernel
def _next(state: State) -> tuple[State, Any]:
    a, b, c, d = state
    word = a + d
    word = (word << np.uint64(23) | word >> np.uint64(41)) + a
    shifted = b << np.uint64(17)
    c ^= a
    d ^= b
    return (a ^ d, b ^ c, c ^ shifted, d << np.uint64(45) | d >> np.uint64(19)), word


@kernel
def _mask(word: Any) -> Any:
    """Ones in every place up to the word's highest."""
    for shift in (1, 2, 4, 8, 16, 32):
        word |= word >> np.uint64(shift)
    return word


@kernel
def _below(state: State, bound: float) -> tuple[State, float]:
    """A whole number below a bound of up to 2^52: mask, and try again if too big."""
    mask = _mask(np.uint64(np.int64(bound) - 1))
    while True:
        state, word = _next(state)
        drawn = np.float64(np.int64(word & mask))
        if drawn < bound:
            return state, drawn


@kernel
def _small_below(state: State, bound: Any) -> tuple[State, Any]:
    """A whole number below a small bound, by Lemire's exact method on 32 bits."""
    while True:
        state, word = _next(state)
        product = (word >> np.uint64(32)) * bound
        low = product & np.uint64(0xFFFFFFFF)
        if low >= bound or low >= np.uint64(1 << 32) % bound:
            return state, product >> np.uint64(32)


@kernel
def seed_states(key: Words, indices: Ints, states: Words) -> None:
    """Each word of a state is SplitMix64's output for that index, started from a word of the key."""
    for deal in range(len(indices)):
        for place in range(4):
            word = key[place] + np.uint64(indices[deal] + 1) * np.uint64(0x9E3779B97F4A7C15)
            word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            states[deal, place] = word ^ word >> np.uint64(31)


@kernel
def pick_by_totals(states: Words, totals: Words, picks: Ints) -> None:
    """Draw a 128-bit number below the last running total, and find the first total above it."""
    top_high, top_low = totals[-1, 0], totals[-1, 1]
    high_mask = _mask(top_high)
    low_mask = ~np.uint64(0) if top_high else _mask(top_low)
    for deal in range(len(states)):
        state = states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3]
        high, low = top_high, top_low
        while high > top_high or (high == top_high and low >= top_low):
            state, high = _next(state)
            state, low = _next(state)
            high, low = high & high_mask, low & low_mask
        first, size = 0, len(totals)
        while size > 1:
            step = size >> 1
            middle = np.uint64(first + step - 1)
            first += step * (
                (totals[middle, 0] < high) | (totals[middle, 0] == high) & (totals[middle, 1] <= low)
            )
            size -= step
        picks[deal] = first
        states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3] = state


@kernel
def pick_minors(
    states: Words, picks: Ints, choices: Choices, links: Links, classes: Ints, cells: Ints
) -> None:
    """From each pick of a link and a cell of the majors, go on to a cell and a class of the minors.

    Fills in `classes` and `cells` by [half, deal].
    """
    outer_joint, outer_after, inner_joint, inner_passes = choices.layers
    bundled, minors = choices.bundle_layouts, choices.minor_layouts
    inner_majors, inner_minors = inner_joint.shape
    for deal in range(len(states)):
        state = states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3]
        link, major_cell = choices.link[picks[deal]], choices.cell[picks[deal]]
        bundle = choices.link_bundle[link]
        outer_row, inner_row = np.uint64(major_cell // inner_majors), np.uint64(major_cell % inner_majors)
        state, left = _below(state, choices.matches[picks[deal]])
        cell = outer = 0
        while left >= 0:
            middle = outer_after[links.verdict[bundle], outer_joint[outer_row, outer]]
            for inner in range(inner_minors if middle else 0):
                cell = outer * inner_minors + inner
                passes = inner_passes[np.uint64(middle), np.uint32(inner_joint[inner_row, inner])]
                left -= passes * bundled[np.uint64(bundle), np.uint64(cell)]
                if left < 0:
                    break
            outer += 1
        member = links.member_start[bundle]
        state, left = _below(state, bundled[bundle, cell])
        while left >= minors[links.member[member], cell]:
            left -= minors[links.member[member], cell]
            member += 1
        classes[0, deal], classes[1, deal] = links.link_class[link], links.member[member]
        cells[0, deal], cells[1, deal] = major_cell, cell
        states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3] = state


@kernel
def _list_kinds(half: Half, class_: int, sizes: Ints, totals: Floats, scratch: Any, listing: Any) -> int:
    """List a class's pairs of kinds in the wanted cells, as counting them does. Returns how many.

    A cell is wanted if its size starts at 0, and not -1. Each entry gets its cell's total so far.
    The loops repeat those of counting's `fill_half`, since a kernel calls kernels of its own file alone.
    """
    classes, one, other, outer, inner = half
    weights, touched = scratch
    entries, entry_totals = listing
    width = len(other.kind_start) - 1
    count = 0
    for pair in range(classes.start[class_], classes.start[class_ + 1]):
        row, other_row = classes.first_row[pair], classes.second_row[pair]
        for i in range(one.row_start[row], one.row_start[row + 1]):
            base, weight = one.row_profile[i] * width, one.row_weight[i]
            for j in range(np.uint64(other.row_start[other_row]), np.uint64(other.row_start[other_row + 1])):
                both = np.uint64(base + other.row_profile[j])
                touched[np.uint64(count)] = both
                count += weights[both] == 0
                weights[both] += weight * other.row_weight[j]
    entry = 0
    for place in range(count):
        both = np.uint64(touched[place])
        profile, other_profile = np.uint32(both) // np.uint32(width), np.uint32(both) % np.uint32(width)
        kinds = range(
            np.uint64(other.kind_start[other_profile]), np.uint64(other.kind_start[other_profile + 1])
        )
        for kind in range(np.uint64(one.kind_start[profile]), np.uint64(one.kind_start[profile + 1])):
            weight = weights[both] * one.kind_weight[kind]
            outer_row, inner_row = np.uint32(outer.first[kind]), np.uint32(inner.first[kind])
            for other_kind in kinds:
                cell = outer.table[outer_row, np.uint32(outer.second[other_kind])]
                cell += inner.table[inner_row, np.uint32(inner.second[other_kind])]
                if cell >= 0 and sizes[np.uint64(cell)] >= 0:
                    entries[entry, 0], entries[entry, 1], entries[entry, 2] = cell, kind, other_kind
                    entry_totals[entry] = totals[np.uint64(cell)]
                    totals[np.uint64(cell)] += weight * other.kind_weight[other_kind]
                    sizes[np.uint64(cell)] += 1
                    entry += 1
        weights[both] = 0
    return entry


@kernel
def _by_class(classes: Ints, count: int) -> tuple[Ints, Ints]:
    """A counting sort: the deals in order of class, and where each class starts."""
    starts = np.zeros(count + 2, np.int64)
    for class_ in classes:
        starts[class_ + 2] += 1
    starts = np.cumsum(starts)
    order: Any = np.empty(len(classes), np.uint32)
    for deal, class_ in enumerate(classes):
        order[starts[class_ + 1]] = deal
        starts[class_ + 1] += 1
    return order, starts[:-1]


@kernel
def _pick_pair(ones: Any, others: Any, size: int, below: Any) -> int:
    """The first place at which the running total of the products passes `below`."""
    place = 0
    while place + _STRIDE <= size:
        total: Any = 0
        for each in range(np.uint64(place), np.uint64(place + _STRIDE)):
            total += np.int64(ones[each]) * np.int64(others[each])
        if total > below:
            break
        below -= total
        place += _STRIDE
    while below >= 0:
        below -= np.int64(ones[place]) * np.int64(others[place])
        place += 1
    return place - 1


@kernel
def pick_layouts(
    states: Words, half: Half, lists: LayoutLists, classes: Ints, cells: Ints, layouts: Ints
) -> None:
    """From each deal's class and cell in one half, draw two kinds, two rows and two layouts: [suit, deal].

    Deals are taken class by class, so that each class's weights are worked out once and never stored.
    """
    class_start, first_row, second_row, _ = half.classes
    size = (len(half.first.kind_start) - 1) * (len(half.second.kind_start) - 1)
    scratch = np.zeros(size), np.empty(size + 1, np.int32)
    entries, entry_totals = np.empty((lists.most_entries, 3), np.int32), np.empty(lists.most_entries)
    by_cell = np.empty(lists.most_entries, np.int32)
    sizes, totals = np.full(lists.cells, -1, np.int32), np.zeros(lists.cells)
    ends = np.empty(lists.cells, np.int32)
    profile_of, row_weight, row_place, kind_cell, cell_start, cell_weight, layout_weight = lists[2:]
    # By [suit, profile]: the weight of each of the class's pairs, filled in when first needed.
    pair_weights = np.empty((2, row_weight.shape[1], np.diff(class_start).max()), np.uint32)
    filled_for = np.full((2, row_weight.shape[1]), -1, np.int64)
    order, starts = _by_class(classes, len(class_start) - 1)
    own = np.empty((np.diff(starts).max(), 5), np.uint64)
    for class_ in range(len(class_start) - 1):
        deals = order[starts[class_] : starts[class_ + 1]]
        if not len(deals):
            continue
        for index, deal in enumerate(deals):  # in a tight loop, so that the waits for memory overlap
            for word in range(4):
                own[index, word] = states[deal, word]
            own[index, 4] = cells[deal]
            sizes[cells[deal]] = 0
        count = _list_kinds(half, class_, sizes, totals, scratch, (entries, entry_totals))
        end = 0
        for cell in range(lists.cells):
            ends[cell] = end
            end += max(sizes[cell], 0)
        for entry in range(count):
            by_cell[np.uint32(ends[np.uint32(entries[entry, 0])])] = entry
            ends[np.uint32(entries[entry, 0])] += 1
        pairs = class_start[class_ + 1] - class_start[class_]
        for index, deal in enumerate(deals):
            state, wanted = (own[index, 0], own[index, 1], own[index, 2], own[index, 3]), own[index, 4]
            state, left = _below(state, totals[wanted])
            span = np.int64(sizes[wanted])
            place = ends[wanted] - span
            while span > 1:
                step = span >> 1
                place += step * (entry_totals[np.uint32(by_cell[np.uint64(place + step)])] <= left)
                span -= step
            entry = by_cell[place]
            kinds = entries[entry, 1], entries[entry, 2]
            profiles = profile_of[0, kinds[0]], profile_of[1, kinds[1]]
            for suit in range(2):
                if filled_for[suit, profiles[suit]] != class_:
                    filled_for[suit, profiles[suit]] = class_
                    weights, target = row_weight[suit, profiles[suit]], pair_weights[suit, profiles[suit]]
                    suit_rows = (second_row if suit else first_row)[class_start[class_] :]
                    for pair in range(pairs):
                        target[pair] = weights[np.uint64(suit_rows[pair])]
            # What is left of the draw is uniform over this entry's weight, so it can pick the rows too.
            ways = np.int64(half.first.kind_weight[kinds[0]] * half.second.kind_weight[kinds[1]])
            below = np.int64(left - entry_totals[entry]) // ways
            pair = class_start[class_] + _pick_pair(
                pair_weights[0, profiles[0]], pair_weights[1, profiles[1]], pairs, below
            )
            rows = first_row[pair], second_row[pair]
            for suit in range(2):
                cell = (
                    kind_cell[suit, kinds[suit]] + row_place[suit, profile_of[suit, kinds[suit]], rows[suit]]
                )
                layout = cell_start[suit, cell]
                state, left = _below(state, cell_weight[suit, cell])
                while left >= layout_weight[suit, layout]:
                    left -= layout_weight[suit, layout]
                    layout += 1
                layouts[suit, deal] = layout
            states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3] = state
        sizes[:], totals[:] = -1, 0


@kernel
def place_cards(states: Words, deck: Deck, layouts: Ints, holdings: Holdings) -> None:
    """Shuffle each group of ranks to the owners that its layout names, and then the pool to its seats."""
    owners, all_cards, choices, pool_seats = deck
    cards, pool, hands = np.empty(52, np.uint8), np.empty(53, np.uint8), np.empty(POOL + 1, np.uint64)
    packed = holdings.reshape(len(holdings), 16).view(np.uint64)  # a card is a bit: 16 * suit + rank
    one = np.uint64(1)
    for deal in range(len(states)):
        state = states[deal, 0], states[deal, 1], states[deal, 2], states[deal, 3]
        for each in range(52):
            cards[each] = all_cards[each]
        for owner in range(POOL):
            hands[owner] = 0
        pooled = np.uint64(0)
        for suit in range(4):
            layout = np.uint64(layouts[suit, deal])
            for rank in range(13):
                place = other = np.uint64(13 * suit + rank)
                if choices[place] > 1:
                    state, step = _small_below(state, np.uint64(choices[place]))
                    other += step
                card = cards[other]
                cards[other] = cards[place]
                owner = owners[suit, layout, rank]
                hands[owner] |= one << card
                pool[pooled] = card
                pooled += np.uint64(owner == POOL)
        for seat in pool_seats:
            hand, choosing = np.uint64(0), pooled > 13
            for _ in range(13):
                other = pooled - one
                if choosing:
                    state, other = _small_below(state, pooled)
                pooled -= one
                hand |= one << pool[other]
                pool[other] = pool[pooled]
            hands[seat] = hand
        for seat in range(4):
            packed[deal, seat] = hands[seat]
