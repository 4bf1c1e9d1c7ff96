"""The inner loops of counting two hands apart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from dealprints.counting.kernels import number_rows
from dealprints.plumbing.jit import kernel

if TYPE_CHECKING:
    from dealprints.counting.arrays import Floats, Ints
    from dealprints.counting.structs import Diagram, HalfTypes, HandHalf

POINT_BITS = 6  # the lowest of a code
LOW_BITS = 10  # a count of two hands is under 2^73, so the bits above these fit in a signed word


@kernel
def label_block(diagram: Diagram, majors: HalfTypes, minors: HalfTypes, block: int, shapes: Ints) -> Any:
    """Gives each type of the block its class there, if it has any hands. Returns the classes' labels."""
    top, left = majors.block_start[block], minors.block_start[block]
    rows, columns = majors.block_start[block + 1] - top, minors.block_start[block + 1] - left
    labels = np.zeros((rows, columns), np.int32)
    for row in range(rows):
        for column in range(columns):
            code = majors.code[top + row] + minors.code[left + column]
            shape = shapes[majors.lengths[top + row] + minors.lengths[left + column]]
            state = diagram.start[shape, code & (1 << POINT_BITS) - 1]
            while state < 0:
                total = code >> diagram.shift[~state] & diagram.mask[~state]
                state = diagram.children[diagram.child_start[~state] + total]
            labels[row, column] = state
    first: Any = np.int64(0)
    major_models, minor_models = np.empty(rows, np.int64), np.empty(columns, np.int64)
    height = number_rows(labels, rows, columns, majors.number[top:], first, major_models)
    turned = np.empty((columns, height), np.int32)
    for row in range(height):
        for column in range(columns):
            turned[column, row] = labels[major_models[row], column]
    width = number_rows(turned, columns, height, minors.number[left:], first, minor_models)
    merged = np.empty((height, width), np.int32)
    for row in range(height):
        for column in range(width):
            merged[row, column] = turned[minor_models[column], row]
    return merged


@kernel
def fill_ways(one: HandHalf, other: HandHalf, first: Floats, second: Floats, ways: Floats) -> None:
    """Count the layouts of a half by the two hands' classes, from each suit's by their kinds."""
    low, high = np.full(first.shape[1], second.shape[1]), np.zeros(first.shape[1], np.int64)
    for pair in range(len(other.first)):
        kind = other.first[pair]
        low[kind], high[kind] = min(low[kind], other.second[pair]), max(high[kind], other.second[pair] + 1)
    by_kinds = np.zeros((first.shape[1], second.shape[1]))
    for own in range(len(ways)):
        for pair in range(one.start[own], one.start[own + 1]):
            in_first, in_second = first[one.first[pair]], second[one.second[pair]]
            for kind in range(len(in_first)):
                weight = in_first[kind]
                if weight != 0:
                    target = by_kinds[kind]
                    for place in range(np.uint64(low[kind]), np.uint64(high[kind])):
                        target[place] += weight * in_second[place]
        for theirs in range(ways.shape[1]):
            total = 0.0
            for pair in range(np.uint64(other.start[theirs]), np.uint64(other.start[theirs + 1])):
                total += by_kinds[np.uint64(other.first[pair]), np.uint64(other.second[pair])]
            ways[own, theirs] = total
        by_kinds.fill(0)


@kernel
def add_pairs(
    one: tuple[HandHalf, HandHalf, Ints],
    other: tuple[HandHalf, HandHalf, Ints],
    major_ways: Floats,
    minor_ways: Floats,
    totals: Ints,
) -> None:
    """Count the pairs in which the one hand has any label, by [the other's label, high or low bits]."""
    own_majors, own_minors, own_labels = one
    majors, minors, labels = other
    matches = np.empty(minor_ways.shape[1])
    upper, lower = np.empty(len(matches), np.int64), np.empty(len(matches), np.int64)
    high, low = np.zeros(labels.shape, np.int64), np.zeros(labels.shape, np.int64)
    for own_block in range(14):
        first = own_minors.block_start[own_block]
        for own in range(own_majors.block_start[own_block], own_majors.block_start[own_block + 1]):
            matches.fill(0)
            for column in range(own_minors.block_start[own_block + 1] - first):
                if own_labels[own, column]:
                    source = minor_ways[first + column]
                    for place in range(len(matches)):
                        matches[place] += source[place]
            for place in range(len(matches)):
                whole = np.int64(matches[place])
                upper[place], lower[place] = whole >> LOW_BITS, whole & (1 << LOW_BITS) - 1
            for block in range(14):
                left, right = minors.block_start[block], minors.block_start[block + 1]
                uppers, lowers = upper[left:right], lower[left:right]
                for row in range(majors.block_start[block], majors.block_start[block + 1]):
                    weight = np.int64(major_ways[own, row])
                    if weight:
                        for column in range(len(uppers)):
                            high[row, column] += weight * uppers[column]
                            low[row, column] += weight * lowers[column]
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            totals[labels[row, column], 0] += high[row, column] + (low[row, column] >> LOW_BITS)
            totals[labels[row, column], 1] += low[row, column] & (1 << LOW_BITS) - 1
