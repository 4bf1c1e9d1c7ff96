"""Reads what a command is asked: filters, expressions and numbers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dealprints.bidding.system_file import find_system, load_system
from dealprints.conditions.tree import (
    Filter,
    Grouping,
)
from dealprints.counting.count import count_deals
from dealprints.counting.limits import TRIALS, TooCostly
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike, shipped
from dealprints.plumbing.text import quoted
from dealprints.queries.board_cycle import Setting as Setting
from dealprints.queries.board_cycle import board_cycle as board_cycle
from dealprints.queries.board_cycle import meanings as meanings
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter, warn_about
from dealprints.queries.result import COLUMNS

MOST_DEALS = 10**12
MOST_SEED = 2**256 - 1
_MOST_GROUPINGS = 8


def read_filter(source: Filter | PathLike | None, system: PathLike, *, dealing: bool = False) -> Filter:
    filter = load_filter(source, system=system)
    warn_about(filter, dealing=dealing)
    return filter


def read_groupings(texts: Iterable[str], system: PathLike, *filters: Filter | str) -> tuple[Grouping, ...]:
    """Expressions, such as those of `--by`. Each may use the names of one of the filters."""

    def read(text: str) -> Grouping:
        errors = []
        for filter in filters or ("",):
            try:
                return replace(load_grouping(text, system=system, filter_source=filter), text=text)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    texts = list(texts)
    if len(texts) > _MOST_GROUPINGS:
        raise InputError(
            f"there are {len(texts)} expressions to group by, and the limit is {_MOST_GROUPINGS}"
        )
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"an expression to group by is text, not {type(text).__name__}")
        if text in COLUMNS:
            raise InputError(f"cannot group by {quoted(text)}: give an expression such as s.hcp")
    return tuple(map(read, dict.fromkeys(texts)))


def warn_of_unreachable_rules(name: PathLike) -> None:
    """Warn of each rule in a user's system that the rules above it leave no hand for."""
    if find_system(name).parent == shipped("configs", "systems"):
        return
    system = load_system(name)
    for rule in () if system.shipped else system.first_rules():
        try:
            if not count_deals(rule.condition, TRIALS):
                cause = "the rules above it take every hand that it asks for, or there is none"
                warn(f"{system.file}:{rule.line}: no hand reaches this rule for {rule.call}: {cause}")
        except TooCostly:
            continue


def as_list(value: Any) -> list[Any]:
    """An option that may be given once or many times."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value.__index__() <= most:
        top = "2^256 - 1" if most == MOST_SEED else f"{most:,}"
        raise InputError(f"{name} must be a whole number from {least} to {top}")
    number: int = value.__index__()
    return number
