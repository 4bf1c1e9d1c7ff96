"""The topics of a mixed set, and their shares."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import Any

from dealprints.conditions.tree import Condition, Filter, Statement, all_of
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import plain, quoted
from dealprints.queries.request import as_list

Shares = Mapping[str, float | Fraction | str] | Sequence[PathLike] | PathLike
Reader = Callable[[PathLike], Filter]

MOST_TOPICS = 100
_ROUNDING = Fraction(1, 100)  # by which a stated share may be out, as 33% is for a third

_WITH_SHARE = re.compile(r"(.*[^<>!=\s])\s*=\s*([-+]?[0-9.,/]{1,20}\s*%?)\s*", re.DOTALL)
_MISTYPED = re.compile(r"\s*(?![nesw]+\.)[\w./-]{1,200}(\s*,|[\s:=]+[\d¼½¾])", re.I)  # a name, then more


@dataclass(frozen=True, eq=False)
class Topic:
    name: str | None  # as it was given; None in a set that is not mixed
    share: Fraction  # of the whole set, once `read_topics` has them all
    stated: str  # its share or weight as it was given, if it was
    statements: tuple[Statement, ...]
    filter: Filter

    @property
    def condition(self) -> Condition:
        return all_of(each.condition for each in self.statements)


def read_topics(mix: Shares, read: Reader) -> list[Topic]:
    """From filters by their shares, or from texts such as `stayman=2`, where no share is a weight of 1."""
    entries: list[Any] = list(mix.items()) if isinstance(mix, Mapping) else as_list(mix)
    if len(entries) > MOST_TOPICS:
        raise InputError(f"a mix has {len(entries):,} topics, and the limit is {MOST_TOPICS}")
    topics: dict[str | None, Topic] = {}
    for entry in entries:
        topic = _topic(entry[0], entry[1], read) if isinstance(mix, Mapping) else _typed_topic(entry, read)
        if topics.setdefault(topic.name, topic) is not topic:
            raise InputError(f"the topic {quoted(str(topic.name))} is in the mix twice: give it one share")
    shares = _shares_of_the_whole(list(topics.values()))
    return [replace(topic, share=share) for topic, share in zip(topics.values(), shares, strict=True)]


def _shares_of_the_whole(topics: list[Topic]) -> list[Fraction]:
    """A percentage or a fraction is a share of the whole, and weights divide the rest."""
    fixed = [topic for topic in topics if re.search("[%/]", topic.stated)]
    decimals = [topic for topic in topics if topic not in fixed and topic.share < 1]
    weighted = [topic for topic in topics if topic not in fixed + decimals]
    if decimals and any(topic.stated for topic in weighted):
        name, share = decimals[0].name, decimals[0].share
        raise InputError(
            f"{decimals[0].stated} for {quoted(str(name))} may be a share of the whole or a weight: "
            f"write {float(100 * share):g}%, or give whole numbers as weights"
        )
    if fixed or weighted:  # decimals alone are the same shares on either reading
        fixed += decimals
    else:
        weighted = decimals
    total = sum((topic.share for topic in fixed), Fraction())
    if weighted and total >= 1:
        raise InputError(
            f"the shares come to {float(total):.0%}, and leave nothing for {quoted(str(weighted[0].name))}"
        )
    if fixed and not weighted and abs(total - 1) > _ROUNDING * len(fixed):
        hint = ": make them 100%, or add a topic with no share to take the rest" if total < 1 else ""
        raise InputError(f"the shares come to {float(total):.0%} of the boards{hint}")
    unit = (1 - total) / sum(topic.share for topic in weighted) if weighted else 0
    return [
        topic.share * unit if topic in weighted else topic.share / (1 if weighted else total)
        for topic in topics
    ]


def _typed_topic(typed: PathLike, read: Reader) -> Topic:
    """A last `=2` is the share, unless only the whole is a filter, as in `s.aces=2`."""
    if not isinstance(typed, str):
        return _topic(typed, None, read)
    found = _WITH_SHARE.fullmatch(plain(typed))
    try:
        return _topic(typed[: found.end(1)], found[2], read) if found else _topic(typed, None, read)
    except InputError as error:
        with suppress(InputError):
            return _topic(typed, None, read)
        if _MISTYPED.match(typed):
            hint = "Give each topic by itself, as in --mix lesson-stayman=25% --mix lesson-transfers."
            raise InputError(f"{error}\n{hint}") from None
        raise


def _topic(source: PathLike, share: object, read: Reader) -> Topic:
    name = str(source or "").strip()
    if not name:
        raise InputError("a topic of a mix needs a filter, as in lesson-stayman=2")
    weight = Fraction(1) if share is None else _share(name, share)
    try:
        loaded = read(source.strip() if isinstance(source, str) else source)
    except InputError as error:
        raise InputError(f"the topic {quoted(name)}: {error}") from None
    return Topic(
        name, weight, "" if share is None else "".join(str(share).split()), loaded.statements, loaded
    )


def _share(name: str, share: object) -> Fraction:
    with suppress(ValueError, ZeroDivisionError):
        digits, percent, more = str(share).strip().partition("%")
        if isinstance(share, Real | str) and not more and (number := Fraction(digits)) > 0:
            return number / 100 if percent else number
    raise InputError(f"the share of {quoted(name)} must be a number above 0, not {quoted(str(share))}")
