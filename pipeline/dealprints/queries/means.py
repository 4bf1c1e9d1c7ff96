"""The mean and standard deviation of a number: over all deals, or estimated from some."""

from collections.abc import Mapping
from fractions import Fraction
from math import sqrt

import numpy as np

from dealprints.conditions.tree import CaseGrouping, Grouping, NumberGrouping
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted
from dealprints.queries.clusters import Sums
from dealprints.queries.result import Mean


def check_number(grouping: Grouping) -> None:
    if grouping.name_of if isinstance(grouping, NumberGrouping) else not isinstance(grouping.label(0), bool):
        raise InputError(
            f"{quoted(grouping.text)} is not a number, so it has no mean. Use --by for its rows, "
            "or compare it with a value for the share of deals that have that."
        )


def exact_mean(grouping: Grouping, deals: Mapping[int, int]) -> Mean:
    """From how many deals have each of its values."""
    if not (size := sum(deals.values())):
        return Mean()
    numbers = [(Fraction(grouping.label(value)), count) for value, count in deals.items()]
    mean = Fraction(sum(number * count for number, count in numbers), size)
    variance = sum((number - mean) ** 2 * count for number, count in numbers) / size
    return Mean(mean, sqrt(variance), float(mean), float(mean))


def sample_mean(grouping: Grouping, deals: Mapping[int, int]) -> Mean:
    """From how many of some independent deals have each of its values."""
    numbers = np.repeat([float(grouping.label(value)) for value in deals], list(deals.values()))
    return estimated_mean(grouping, Sums.of(np.ones(len(numbers)), numbers, numbers**2))


def estimated_mean(grouping: Grouping, sums: Sums) -> Mean:
    """With Student's interval or, for a yes or no, Wilson's. Deals that all agree give Student's no width."""
    if not sums.samples:
        return Mean()
    if not isinstance(grouping, CaseGrouping) and not sums.sd:
        return Mean(sums.value, sums.sd)
    found = sums.share() if isinstance(grouping, CaseGrouping) else sums.mean()
    return Mean(found.value, sums.sd, found.low, found.high)
