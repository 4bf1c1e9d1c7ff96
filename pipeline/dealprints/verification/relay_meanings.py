"""Reads back what a relay's bid shows, and holds it to the shapes that make the bid and those that do not."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import polars as pl

from dealprints.plumbing.text import quoted
from dealprints.verification.codes import BIDS, SUITS

_TRUMPS = {"3S": "a minor", "4C": "hearts", "4D": "spades"}
_LIST = re.compile(r"((?:[\dA-Dx]{4} )*[\dA-Dx]{4})(?: and (\d+) more)?")
_LENGTH = re.compile(r"(no|\d+)(\+|-\d+)? (spade|heart|diamond|club)s?")

Bids = tuple[str, ...]


def misfit(auctions: pl.DataFrame, score: dict[str, Any]) -> str | None:
    """The first problem with one scheme's `shows`. A user's words past lengths and shapes are not read."""
    shapes: defaultdict[Bids, set[str]] = defaultdict(set)  # of South, by the auction up to a bid of his
    texts: defaultdict[Bids, set[str]] = defaultdict(set)
    for auction, listed, shows in auctions.select("auction", "shapes", "shows").iter_rows():
        bids = tuple(auction.split())
        for end in range(2, len(bids) + 1, 2):
            shapes[bids[:end]].update(listed.split())
        texts[bids[: len(bids) // 2 * 2]].add(shows)
    for bids, (text, *others) in texts.items():
        rivals = [each for other, each in shapes.items() if other[:-1] == bids[:-1] and other != bids]
        if bids and (others or not _is_true(text or "", bids[-1], shapes[bids], set().union(*rivals), score)):
            return f"in {score['scheme']}, {' '.join(bids)} does not show {quoted(max(texts[bids], key=str))}"
    return None


def _is_true(text: str, bid: str, own: set[str], others: set[str], score: dict[str, Any]) -> bool:
    if bid in _TRUMPS and score["ceiling"] in BIDS[: BIDS.index(bid)]:
        if not text.endswith(ending := f"; sets {_TRUMPS[bid]}"):
            return False
        text = text.removesuffix(ending)
    listed = _LIST.fullmatch(text)
    if listed and listed[2]:  # the likeliest few. Where a scheme has gaps, some may end in no auction.
        named = set(listed[1].split())
        is_whole = named <= own and len(named) + int(listed[2]) == len(own)
        return not named & others and (is_whole or bool(score["left_out"]))
    fits = (
        re.compile(listed[1].replace(" ", "|").replace("x", ".")).fullmatch
        if listed
        else _lengths(text, score)
    )
    if fits is None:
        return score["method"] is None
    return all(map(fits, own)) and not any(map(fits, others))


def _lengths(text: str, score: dict[str, Any]) -> Callable[[str], object] | None:
    """For `no hearts, 4-5 spades, 3+ clubs`. A length past the scheme's longest counts as that."""
    ranges = []
    for words in text.split(", "):
        if not (found := _LENGTH.fullmatch(words)):
            return None
        least = 0 if found[1] == "no" else int(found[1])
        most = 13 if found[2] == "+" else -int(found[2]) if found[2] else least
        ranges.append((SUITS.index(f"{found[3]}s"), least, most))
    longest = score["max_length"] or 13
    return lambda shape: all(
        least <= min(int(shape[suit], 16), longest) <= most for suit, least, most in ranges
    )
