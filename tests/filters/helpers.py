"""What the tests of the filter language share."""

from functools import cache
from pathlib import Path

import pytest

from dealprints.cards.deals import Deal, deal_of
from dealprints.conditions.evaluate import passing
from dealprints.plumbing.errors import InputError
from dealprints.queries.load import load_filter
from tests.filters.generators import random_holdings

HOLDINGS = random_holdings(seed=1, deals=20_000)


@cache
def deals(count=600):
    return [deal_of(holdings) for holdings in HOLDINGS[:count].tolist()]


def passed(text, **options):
    """Which of the shared deals pass."""
    return passing(load_filter(text, **options).condition, HOLDINGS)


def with_south(hand):
    """A deal in which South has this hand, and the other cards lie anyhow."""
    rest = [
        (suit, rank)
        for suit, held in enumerate(hand.split("."))
        for rank in "AKQJT98765432"
        if rank not in held
    ]
    others = [
        ".".join("".join(rank for at, rank in rest[turn::3] if at == suit) for suit in range(4))
        for turn in range(3)
    ]
    return Deal.parse(f"S:{hand} {' '.join(others)}")


def error_of(text, **options):
    with pytest.raises(InputError) as caught:
        load_filter(text, **options)
    return str(caught.value)


def manual():
    return (Path(__file__).parents[2] / "docs" / "filters.md").read_text(encoding="utf-8")
