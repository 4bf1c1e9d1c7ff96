"""The mean and standard deviation of a number, from how many deals have each of its values."""

from collections.abc import Mapping
from fractions import Fraction
from math import sqrt

from dealprints.conditions.tree import CaseGrouping, Grouping, NumberGrouping
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted
from dealprints.queries.result import Mean
from dealprints.sampling.estimate import wilson


def check_number(grouping: Grouping) -> None:
    if grouping.name_of if isinstance(grouping, NumberGrouping) else not isinstance(grouping.label(0), bool):
        raise InputError(
            f"{quoted(grouping.text)} is not a number, so it has no mean. Use --by for its rows, "
            "or compare it with a value for the share of deals that have that."
        )


def exact_mean(grouping: Grouping, deals: Mapping[int, int]) -> Mean:
    if not deals:
        return Mean()
    mean, variance = _moments(grouping, deals)
    return Mean(mean, sqrt(variance), float(mean), float(mean))


def sample_mean(grouping: Grouping, deals: Mapping[int, int]) -> Mean:
    """With Student's interval or, for a yes or no, Wilson's. Deals that all agree give Student's no width."""
    size = sum(deals.values())
    if not size:
        return Mean()
    mean, variance = _moments(grouping, deals)
    sd = sqrt(variance * size / (size - 1)) if size > 1 else None
    if isinstance(grouping, CaseGrouping):
        share = wilson(int(mean * size), size)
        return Mean(share.value, sd, share.low, share.high)
    if not sd:
        return Mean(float(mean), sd)
    from scipy.special import stdtrit

    reach = float(stdtrit(size - 1, 0.975)) * sd / sqrt(size)
    return Mean(float(mean), sd, float(mean) - reach, float(mean) + reach)


def _moments(grouping: Grouping, deals: Mapping[int, int]) -> tuple[Fraction, Fraction]:
    numbers = [(Fraction(grouping.label(value)), count) for value, count in deals.items()]
    size = sum(deals.values())
    mean = Fraction(sum(number * count for number, count in numbers), size)
    return mean, Fraction(sum((number - mean) ** 2 * count for number, count in numbers), size)
