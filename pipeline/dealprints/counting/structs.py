"""The bundles of arrays that the kernels read. numba takes named tuples, and no other classes."""

from typing import NamedTuple

from dealprints.counting.arrays import Floats, Ints


class Profiles(NamedTuple):
    """The factors, as kernels read them. Kinds are numbered by profile."""

    row_start: Ints
    row_profile: Ints
    row_weight: Floats
    kind_start: Ints  # by profile
    kind_weight: Floats


class Classes(NamedTuple):
    """The pairs of one half, sorted by class and, within it, heaviest first. Classes are in block order."""

    start: Ints
    first_row: Ints
    second_row: Ints
    block: Ints  # by class


class Links(NamedTuple):
    """Bundles are in block order."""

    verdict: Ints  # by bundle
    member_start: Ints  # by bundle
    member: Ints  # a class of the minors
    link_start: Ints  # by bundle
    link_class: Ints  # a class of the majors
    link_tag: Ints


class Cells(NamedTuple):
    """One half's cell in one layer is table[first[kind in its first suit], second[kind in its second]]."""

    first: Ints
    second: Ints
    table: Ints


class Half(NamedTuple):
    """Two suits, as kernels read them. The outer cells are scaled, so that a cell is outer + inner."""

    classes: Classes
    first: Profiles
    second: Profiles
    outer: Cells
    inner: Cells


class Diagram(NamedTuple):
    """The verdicts of one hand. A state is a label or, if negative, the complement of a branch's number."""

    start: Ints  # by [shape, points]
    shift: Ints  # by branch: where its tally lies in a code
    mask: Ints
    child_start: Ints
    children: Ints


class HalfTypes(NamedTuple):
    """What one hand can hold in a half, in blocks by its number of cards in the majors."""

    block_start: Ints
    lengths: Ints  # its part of an index into SHAPE_BY_LENGTHS
    code: Ints  # its part of each tally, packed
    number: Ints  # of its class in the block, or -1


class HandHalf(NamedTuple):
    """One hand's classes of a half, in the same blocks. Each is a run of pairs of kinds."""

    block_start: Ints
    start: Ints
    first: Ints
    second: Ints
