"""The inner loops of drawing deals. Each choice is a whole number below the total of some exact weights.

A deal's row of `words` is how many it has used, and then its random ones (see `Tries.choose`).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.counting.kernels import weigh_profiles
from dealprints.plumbing.jit import kernel

if TYPE_CHECKING:
    from dealprints.cards.arrays import Holdings
    from dealprints.counting.arrays import Floats, Ints, Words
    from dealprints.counting.structs import Half, Links

_STRIDE = 32  # products added at a time, which the compiler does side by side
POOL = 4  # the owner of a card that goes to one of the seats that are not read


class MajorPicks(NamedTuple):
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
def _next(words: Words, deal: int) -> Any:
    """Past the row's end it is 0, which every draw accepts. Such a deal is then drawn again."""
    words[deal, 0] += np.uint64(1)
    return words[deal, words[deal, 0]] if words[deal, 0] < np.uint64(words.shape[1]) else np.uint64(0)


@kernel
def _below(words: Words, deal: int, bound: float) -> float:
    """A whole number below a bound of up to 2^52: a remainder, but not from the last, unfinished run."""
    divisor = np.uint64(np.int64(bound))
    while True:
        word = _next(words, deal)
        left = word % divisor
        if word - left <= np.uint64(0) - divisor:
            return float(np.int64(left))


@kernel
def _small_below(quarters: NDArray[np.uint16], deal: int, place: Any, bound: Any) -> tuple[Any, Any]:
    """The next place among the quarters of words, and a number below a small bound by Lemire's method."""
    while True:
        bits = quarters[deal, place] if place < np.uint64(quarters.shape[1]) else np.uint16(0xFFFF)
        place += np.uint64(1)
        product = np.uint64(bits) * bound
        low = product & np.uint64(0xFFFF)
        if low >= bound or low >= np.uint64(1 << 16) % bound:
            return place, product >> np.uint64(16)


@kernel
def pick_by_totals(words: Words, totals: Words, picks: Ints) -> None:
    """Draw a 128-bit number below the last running total, and find the first total above it."""
    top_high, top_low = totals[-1, 0], totals[-1, 1]
    one, last = np.uint64(1), np.uint64(63)
    high, head, shift = top_high, top_low, np.uint64(0)  # the head is the total's first 48 bits
    while high or head >> np.uint64(48):
        high, head, shift = high >> one, head >> one | high << last, shift + one
    for deal in range(len(words)):
        high, low = top_high, top_low
        while high > top_high or (high == top_high and low >= top_low):
            drawn = np.uint64(np.int64(_below(words, deal, float(head) + (shift > 0))))
            high, low = drawn >> one >> (last - shift), drawn << shift
            low |= _next(words, deal) & ((one << shift) - one)
        first, size = 0, len(totals)
        while size > 1:
            step = size >> 1
            middle = np.uint64(first + step - 1)
            first += step * (
                (totals[middle, 0] < high) | (totals[middle, 0] == high) & (totals[middle, 1] <= low)
            )
            size -= step
        picks[deal] = first


@kernel
def pick_minors(
    words: Words, picks: Ints, choices: MajorPicks, links: Links, classes: Ints, cells: Ints
) -> None:
    """From each pick of a link and a cell of the majors, go on to a cell and a class of the minors.

    Fills in `classes` and `cells` by [half, deal].
    """
    outer_joint, outer_after, inner_joint, inner_passes = choices.layers
    bundled, minors = choices.bundle_layouts, choices.minor_layouts
    inner_majors, inner_minors = inner_joint.shape
    for deal in range(len(words)):
        link, major_cell = choices.link[picks[deal]], choices.cell[picks[deal]]
        bundle = choices.link_bundle[link]
        outer_row, inner_row = np.uint64(major_cell // inner_majors), np.uint64(major_cell % inner_majors)
        left = _below(words, deal, choices.matches[picks[deal]])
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
        left = _below(words, deal, bundled[bundle, cell])
        while left >= minors[links.member[member], cell]:
            left -= minors[links.member[member], cell]
            member += 1
        classes[0, deal], classes[1, deal] = links.link_class[link], links.member[member]
        cells[0, deal], cells[1, deal] = major_cell, cell


@kernel
def _list_kinds(half: Half, class_: int, sizes: Ints, totals: Floats, scratch: Any, listing: Any) -> int:
    """List a class's pairs of kinds in the wanted cells, as counting them does. Returns how many.

    A cell is wanted if its size starts at 0, and not -1. Each entry gets its cell's total so far.
    """
    classes, one, other, outer, inner = half
    weights, touched = scratch
    entries, entry_totals = listing
    width = len(other.kind_start) - 1
    count = weigh_profiles(classes, one, other, class_, scratch)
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
def _pick_pair(weights: Any, one: Any, other: Any, size: int, below: Any) -> int:
    """The first place at which the running total of two profiles' products passes `below`."""
    place = 0
    while place + _STRIDE <= size:
        total: Any = 0
        for each in range(np.uint64(place), np.uint64(place + _STRIDE)):
            total += np.int64(weights[0, one, each]) * np.int64(weights[1, other, each])
        if total > below:
            break
        below -= total
        place += _STRIDE
    while below >= 0:
        below -= np.int64(weights[0, one, np.uint64(place)]) * np.int64(weights[1, other, np.uint64(place)])
        place += 1
    return place - 1


@kernel
def pick_layouts(
    words: Words, half: Half, lists: LayoutLists, classes: Ints, cells: Ints, layouts: Ints, first_suit: int
) -> None:
    """From each deal's class and cell in one half, draw two kinds, two rows and two layouts: [deal, suit].

    Deals are taken class by class, so that each class's weights are worked out once and never stored.
    """
    class_start, first_row, second_row, _ = half.classes
    first_ways, second_ways = half.first.kind_weight, half.second.kind_weight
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
    for class_ in range(len(class_start) - 1):
        deals = order[starts[class_] : starts[class_ + 1]]
        if not len(deals):
            continue
        for deal in deals:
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
            # A tight loop touches the next rows, so that the waits for memory overlap.
            if index % _STRIDE == 0:
                for ahead in range(index, min(index + _STRIDE, len(deals))):
                    soon = deals[ahead]
                    layouts[soon, first_suit] = words[soon, 0] ^ words[soon, words.shape[1] // 2]
            wanted = np.uint64(cells[deal])
            left = _below(words, deal, totals[wanted])
            span = np.int64(sizes[wanted])
            place = ends[wanted] - span
            while span > 1:
                step = span >> 1
                place += step * (entry_totals[np.uint32(by_cell[np.uint64(place + step)])] <= left)
                span -= step
            chosen = np.uint64(by_cell[np.uint64(place)])
            kinds = np.uint64(entries[chosen, 1]), np.uint64(entries[chosen, 2])
            profiles = np.uint64(profile_of[0, kinds[0]]), np.uint64(profile_of[1, kinds[1]])
            for suit in range(2):
                if filled_for[suit, profiles[suit]] != class_:
                    filled_for[suit, profiles[suit]] = class_
                    for pair in range(class_start[class_], class_start[class_ + 1]):
                        row = np.uint64(second_row[pair] if suit else first_row[pair])
                        weight = row_weight[suit, profiles[suit], row]
                        pair_weights[suit, profiles[suit], pair - class_start[class_]] = weight
            # What is left of the draw is uniform over this entry's weight, so it can pick the rows too.
            ways = np.int64(first_ways[kinds[0]] * second_ways[kinds[1]])
            below = np.int64(left - entry_totals[chosen]) // ways
            pair = class_start[class_] + _pick_pair(pair_weights, profiles[0], profiles[1], pairs, below)
            rows = first_row[pair], second_row[pair]
            for suit in range(2):
                cell = kind_cell[suit, kinds[suit]] + row_place[suit, profiles[suit], rows[suit]]
                layout = cell_start[suit, cell]
                left = _below(words, deal, cell_weight[suit, cell])
                while left >= layout_weight[suit, layout]:
                    left -= layout_weight[suit, layout]
                    layout += 1
                layouts[deal, first_suit + suit] = layout
        sizes[:], totals[:] = -1, 0


@kernel
def place_cards(words: Words, deck: Deck, layouts: Ints, holdings: Holdings) -> None:
    """Shuffle each group of ranks to the owners that its layout names, and then the pool to its seats."""
    owners, all_cards, choices, pool_seats = deck
    cards, pool, hands = np.empty(52, np.uint8), np.empty(53, np.uint8), np.empty(POOL + 1, np.uint64)
    packed = holdings.reshape(len(holdings), 16).view(np.uint64)  # a card is a bit: 16 * suit + rank
    one, quarters = np.uint64(1), words.view(np.uint16)
    for deal in range(len(words)):
        used = np.uint64(4)  # quarters, with the four that hold the count
        for each in range(52):
            cards[each] = pool[each] = all_cards[each]
        for owner in range(POOL):
            hands[owner] = 0
        pooled = np.uint64(52 if len(pool_seats) == 4 else 0)
        for suit in range(0 if pooled else 4):
            layout = np.uint64(layouts[deal, suit])
            for rank in range(13):
                place = other = np.uint64(13 * suit + rank)
                if choices[place] > 1:
                    used, step = _small_below(quarters, deal, used, np.uint64(choices[place]))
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
                    used, other = _small_below(quarters, deal, used, pooled)
                pooled -= one
                hand |= one << pool[other]
                pool[other] = pool[pooled]
            hands[seat] = hand
        for seat in range(4):
            packed[deal, seat] = hands[seat]
        words[deal, 0] = (used - one) >> np.uint64(2)
