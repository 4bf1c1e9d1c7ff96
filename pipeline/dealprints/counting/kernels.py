"""The inner loops of counting.

A number of layouts of two suits is at most 4^26 = 2^52, so float64 holds it exactly, in any order of
addition. Products of two such numbers are kept in 128 bits, as a high and a low word.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from dealprints.plumbing.jit import kernel

if TYPE_CHECKING:
    from dealprints.counting.arrays import Flags, Floats, Ints, Words
    from dealprints.counting.structs import Classes, Half, Links, Profiles


def _typed_multiply_add(context: Any, high: Any, low: Any, one: Any, other: Any) -> Any:
    """(high, low) + one * other, as (high, low)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        high, low, one, other = (builder.zext(argument, wide) for argument in arguments)
        total = builder.add(builder.or_(builder.shl(high, wide(64)), low), builder.mul(one, other))
        words = [builder.trunc(builder.lshr(total, wide(64)), word), builder.trunc(total, word)]
        return context.make_tuple(builder, signature.return_type, words)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64, types.int64, types.int64), generate


_multiply_add = intrinsic(_typed_multiply_add)


@kernel
def number_rows(table: Ints, rows: int, columns: int, classes: Ints, first: int, models: Ints) -> int:
    """Give equal rows one class, from `first` on, but none to a row of zeros. Returns how many there are."""
    digests = np.empty(rows, np.int64)
    count = 0
    for row in range(rows):
        digest, bits = 0, 0
        for column in range(columns):
            digest += table[row, column] * (column * column * 2654435761 + 40503 * column + 1)
            bits |= table[row, column]
        if bits == 0:
            continue
        found = 0
        while found < count:
            if digests[found] == digest:
                column = 0
                while column < columns and table[row, column] == table[models[found], column]:
                    column += 1
                if column == columns:
                    break
            found += 1
        if found == count:
            digests[count], models[count] = digest, row
            count += 1
        classes[row] = first + found
    return count


@kernel
def join_blocks(
    majors: tuple[Ints, Ints, Ints],
    minors: tuple[Ints, Ints, Ints],
    shape_by_lengths: Ints,
    steps: Ints,
    step_start: Ints,
    start: int,
    found: Ints,
) -> Any:
    """Fill in each half's classes, and list (class, class, outcome) in `found`, stopping once it is full.

    A half is its groups' lengths, each block's range of groups, and the classes to fill in.
    """
    major_lengths, major_bounds, major_classes = majors
    minor_lengths, minor_bounds, minor_classes = minors
    size = 1
    for block in range(len(major_bounds)):
        size = max(size, major_bounds[block, 1] - major_bounds[block, 0])
        size = max(size, minor_bounds[block, 1] - minor_bounds[block, 0])
    outcomes, turned = np.empty((size, size), np.int32), np.empty((size, size), np.int32)
    major_models, minor_models = np.empty(size, np.int64), np.empty(size, np.int64)
    count: Any = np.int64(0)  # with a plain 0, numba would compile number_rows a second time
    major_count = minor_count = count
    for block in range(len(major_bounds)):
        top, left = major_bounds[block, 0], minor_bounds[block, 0]
        rows, columns = major_bounds[block, 1] - top, minor_bounds[block, 1] - left
        for row in range(rows):
            for column in range(columns):
                state = start
                for step in range(major_lengths.shape[1]):
                    lengths = major_lengths[top + row, step] + minor_lengths[left + column, step]
                    state = steps[step_start[step] + state, shape_by_lengths[lengths]]
                outcomes[row, column] = state
        new_majors = number_rows(outcomes, rows, columns, major_classes[top:], major_count, major_models)
        for row in range(new_majors):
            for column in range(columns):
                turned[column, row] = outcomes[major_models[row], column]
        new_minors = number_rows(turned, columns, new_majors, minor_classes[left:], minor_count, minor_models)
        for row in range(new_majors):
            for column in range(new_minors):
                if turned[minor_models[column], row]:
                    if count == len(found):
                        return count + 1
                    found[count, 0], found[count, 1] = major_count + row, minor_count + column
                    found[count, 2] = turned[minor_models[column], row]
                    count += 1
        major_count += new_majors
        minor_count += new_minors
    return count


@kernel
def weigh_profiles(classes: Classes, one: Profiles, other: Profiles, class_: int, scratch: Any) -> int:
    """Add up a class's weight for each pair of profiles, and list the pairs that have any. Returns how many.

    `scratch` is the weights, which the caller sets back to 0, and the list.
    """
    weights, touched = scratch
    width, count = len(other.kind_start) - 1, 0
    for pair in range(classes.start[class_], classes.start[class_ + 1]):
        row, other_row = classes.first_row[pair], classes.second_row[pair]
        for i in range(one.row_start[row], one.row_start[row + 1]):
            base, weight = one.row_profile[i] * width, one.row_weight[i]
            for j in range(np.uint64(other.row_start[other_row]), np.uint64(other.row_start[other_row + 1])):
                both = np.uint64(base + other.row_profile[j])
                touched[np.uint64(count)] = both
                count += weights[both] == 0
                weights[both] += weight * other.row_weight[j]
    return count


@kernel
def fill_half(half: Half, first_class: int, table: Floats) -> None:
    """Count the layouts of a half's two suits by [class, cell], for the classes from `first_class` on."""
    classes, one, other, outer, inner = half
    width = len(other.kind_start) - 1
    weights = np.zeros((len(one.kind_start) - 1) * width)
    touched = np.empty(len(weights) + 1, np.int32)
    for place in range(len(table)):
        count = weigh_profiles(classes, one, other, first_class + place, (weights, touched))
        counts = table[place]
        for both in touched[:count]:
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
                    if cell >= 0:
                        counts[np.uint64(cell)] += weight * other.kind_weight[other_kind]
            weights[both] = 0


@kernel
def fill_bundles(links: Links, bundles: Ints, minors: Floats, first_class: int, table: Floats) -> None:
    """Add up each bundle's classes, by [outer cell, place in `bundles`, inner cell]."""
    outer_cells, _, inner_cells = table.shape
    for place, bundle in enumerate(bundles):
        for member in links.member[links.member_start[bundle] : links.member_start[bundle + 1]]:
            for outer in range(outer_cells):
                source, target = minors[member - first_class, outer * inner_cells :], table[outer, place]
                for inner in range(inner_cells):
                    target[inner] += source[inner]


@kernel
def merge_cells(layouts: Floats, outer_places: Ints, inner_places: Ints, merged: Floats) -> None:
    """Add up cells by their places, if they have any. Both tables are by [outer, bundle, inner]."""
    kept = np.flatnonzero(inner_places >= 0)
    for outer, place in enumerate(outer_places):
        if place >= 0:
            for bundle in range(layouts.shape[1]):
                source, target = layouts[outer, bundle], merged[place, bundle]
                for inner in kept:
                    target[np.uint64(inner_places[np.uint64(inner)])] += source[np.uint64(inner)]


@kernel
def spread_cells(merged: Floats, outer_places: Ints, inner_places: Ints, layouts: Floats) -> None:
    """Add to each cell what its place holds."""
    kept = np.flatnonzero(inner_places >= 0)
    for outer, place in enumerate(outer_places):
        if place >= 0:
            for bundle in range(layouts.shape[1]):
                source, target = merged[place, bundle], layouts[outer, bundle]
                for inner in kept:
                    target[np.uint64(inner)] += source[np.uint64(inner_places[np.uint64(inner)])]


@kernel
def add_products(
    links: Links,
    bundles: Ints,
    majors: Floats,
    first_class: int,
    matches: Floats,
    labels: Ints,
    totals: Words,
) -> None:
    """For each link and cell, add its layouts of the majors times their matches to totals[tag, label]."""
    outer_cells, _, inner_cells = matches.shape
    for place, bundle in enumerate(bundles):
        for link in range(links.link_start[bundle], links.link_start[bundle + 1]):
            sums = totals[links.link_tag[link]]
            label = labels[0]
            high, low = sums[label, 0], sums[label, 1]
            for outer in range(outer_cells):
                layouts = majors[links.link_class[link] - first_class, outer * inner_cells :]
                others = matches[outer, place]
                for inner in range(inner_cells):
                    if labels[inner] != label:
                        sums[label, 0], sums[label, 1] = high, low
                        label = labels[inner]
                        high, low = sums[label, 0], sums[label, 1]
                    high, low = _multiply_add(high, low, np.int64(layouts[inner]), np.int64(others[inner]))
            sums[label, 0], sums[label, 1] = high, low


@kernel
def run_products(ones: Floats, others: Floats, totals: Words) -> None:
    """The running totals of the products."""
    high = low = np.uint64(0)
    for place in range(len(ones)):
        high, low = _multiply_add(high, low, np.int64(ones[place]), np.int64(others[place]))
        totals[place, 0], totals[place, 1] = high, low


@kernel
def find_runs(joint: Ints, labels: Ints, ends: Ints) -> int:
    """Cut the columns into runs within which no row has two labels other than 0. Returns how many."""
    seen = np.zeros(len(joint), np.int32)
    count = 0
    for column in range(joint.shape[1]):
        clash = False
        for row in range(len(joint)):
            label = labels[joint[row, column]]
            clash |= label != 0 and seen[row] != 0 and seen[row] != label
        if clash:
            ends[count] = column
            count += 1
        for row in range(len(joint)):
            label = labels[joint[row, column]]
            if clash or label:
                seen[row] = label
    ends[count] = joint.shape[1]
    return count + 1


@kernel
def add_sparse_product(sparse: Floats, dense: Floats, result: Floats) -> None:
    """result += sparse @ dense, passing over the zeros."""
    for row in range(len(sparse)):
        target = result[row]
        for middle in range(len(dense)):
            weight = sparse[row, middle]
            if weight != 0:
                source = dense[middle]
                for column in range(len(source)):
                    target[column] += weight * source[column]


@kernel
def list_dealprints(
    north: int,
    shapes: Ints,
    shape_by_lengths: Ints,
    allowed: Flags,
    ways: Floats,
    found: Ints,
    halves: Floats,
) -> int:
    """List the dealprints with this shape for North that have any deals, and return how many there are.

    `allowed` is by [seat, shape], and `ways` by [suit, the first three seats' lengths in base 14].
    Fills in the shapes by [dealprint, seat], and the layouts by [half, dealprint].
    """
    count = 0
    left, codes = np.empty(4, np.int64), np.empty(4, np.int64)
    for east in range(len(shapes)):
        for suit in range(4):
            left[suit] = 13 - shapes[north, suit] - shapes[east, suit]
            codes[suit] = (shapes[north, suit] * 14 + shapes[east, suit]) * 14
        if not allowed[1, east] or min(left[0], left[1], left[2], left[3]) < 0:
            continue
        for spades in range(left[0] + 1):
            for hearts in range(min(left[1], 13 - spades) + 1):
                minors = 13 - spades - hearts
                majors = ways[0, codes[0] + spades] * ways[1, codes[1] + hearts]
                for diamonds in range(max(0, minors - left[3]), min(left[2], minors) + 1):
                    south = shape_by_lengths[(spades * 14 + hearts) * 14 + diamonds]
                    west = shape_by_lengths[
                        ((left[0] - spades) * 14 + left[1] - hearts) * 14 + left[2] - diamonds
                    ]
                    others = ways[2, codes[2] + diamonds] * ways[3, codes[3] + minors - diamonds]
                    if allowed[2, south] and allowed[3, west] and majors * others > 0:
                        found[count, 0], found[count, 1] = north, east
                        found[count, 2], found[count, 3] = south, west
                        halves[0, count], halves[1, count] = majors, others
                        count += 1
    return count


@kernel
def add_products_by_place(ones: Floats, others: Floats, places: Ints, totals: Words) -> None:
    for item, place in enumerate(places):
        high, low = totals[place, 0], totals[place, 1]
        totals[place, 0], totals[place, 1] = _multiply_add(
            high, low, np.int64(ones[item]), np.int64(others[item])
        )
