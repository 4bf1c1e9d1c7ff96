"""Turning exact counts into the `probability` column."""

from collections.abc import Iterable
from decimal import Decimal


def shares(counts: Iterable[int | Decimal], total: int) -> list[float]:
    """Each count's share of the total. Python divides integers of any size with a single rounding."""
    return [int(count) / total for count in counts]
