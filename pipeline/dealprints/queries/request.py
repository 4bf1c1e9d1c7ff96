"""Reads what a command is asked: filters and expressions."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from dealprints.bidding.system import System
from dealprints.bidding.system_file import find_system, load_system
from dealprints.conditions.tree import Filter, Grouping
from dealprints.counting.hand_tables import hand_table
from dealprints.counting.hands import hands_meeting
from dealprints.counting.limits import TRIALS, TooCostly
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike, shipped
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter, warn_about

MOST_DEALS = 10**12
MOST_SEED = 2**256 - 1
_MOST_GROUPINGS = 8


def read_filter(
    source: Filter | PathLike | None,
    system: PathLike,
    *,
    opponents: PathLike | None = None,
    dealing: bool = False,
) -> Filter:
    filter = load_filter(source, system=system, opponents=opponents)
    warn_about(filter, dealing=dealing)
    return filter


def read_groupings(
    texts: Iterable[str], system: PathLike, *filters: Filter, opponents: PathLike | None = None
) -> tuple[Grouping, ...]:
    """Expressions, such as those of `--by`. Each may use the names of one of the filters."""
    texts = list(texts)
    if len(texts) > _MOST_GROUPINGS:
        raise InputError(
            f"there are {len(texts)} expressions to group by, and the limit is {_MOST_GROUPINGS}"
        )
    read = partial(load_grouping, system=system, opponents=opponents, filter_source=filters or None)
    return tuple(map(read, dict.fromkeys(texts)))


def warn_of_unreachable_rules(*names: PathLike | None) -> None:
    """Warn of each rule in a user's systems that the rules above it leave no hand for."""
    for name in dict.fromkeys(filter(None, names)):
        if find_system(name).parent != shipped("configs", "systems"):  # which spares reading it
            for message in _unreachable_rules(load_system(name)):
                warn(message)


@lru_cache(maxsize=16)
def _unreachable_rules(system: System) -> list[str]:
    """Kept, since it takes a count for each rule, and a build asks many questions of one system."""
    messages = []
    for rule in () if system.shipped else system.first_rules():
        with suppress(TooCostly):
            if not hand_table(hands_meeting(rule.condition), TRIALS).labels.any():
                cause = "the rules above it take every hand that it asks for, or there is none"
                place = f"{system.file}:{rule.line}"
                messages.append(f"{place}: no hand reaches this rule for {rule.call}: {cause}")
    return messages


def as_list(value: Any) -> list[Any]:
    """An option that may be given once or many times."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
