"""Filling one text template for thousands of deals at once.

Every piece of output is a word of at most 16 bytes from one table. Each word is stored as a whole 16 bytes,
in order, so that the next one overwrites its padding: one array assignment writes all the text.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.holdings import RANKS

WORD_BYTES = 16
_ROWS_AT_ONCE = 1024  # keeps the work within the processor's cache


class Words(NamedTuple):
    """A table of short texts."""

    padded: NDArray[np.bytes_]
    lengths: NDArray[np.intp]

    @classmethod
    def of(cls, texts: Iterable[str | bytes]) -> "Words":
        encoded = [text.encode() if isinstance(text, str) else text for text in texts]
        lengths = np.array([len(word) for word in encoded], np.intp)
        assert lengths.max() <= WORD_BYTES
        return cls(np.array(encoded, f"S{WORD_BYTES}"), lengths)


class PickedWords(NamedTuple):
    """For each row, one word of a table."""

    words: Words
    picks: NDArray[np.integer[Any]]


Field = str | PickedWords | list[PickedWords]


@cache
def holding_words(before: str = "", after: str = "", *, void: str = "", width: int = 0) -> Words:
    """The text of every holding, indexed by its mask."""
    texts = [""]
    for rank in RANKS:
        texts += [rank + lower for lower in texts]
    return Words.of(f"{before}{text or void:{width}}{after}" for text in texts)


@cache
def _digit_groups() -> Words:
    """0 to 9999 plain, then with leading zeros, then nothing."""
    return Words.of([*map(str, range(10_000)), *(f"{group:04}" for group in range(10_000)), ""])


def number(values: NDArray[np.integer[Any]]) -> list[PickedWords]:
    """Whole numbers from 0 up, in groups of four digits."""
    wide = values.astype(np.int64)
    groups = []
    for place in reversed(range(0, len(str(wide.max(initial=0))), 4)):
        head = wide // 10**place
        picks = np.where(head < 10_000, head, head % 10_000 + 10_000)
        groups.append(PickedWords(_digit_groups(), np.where(head > 0, picks, 20_000) if place else picks))
    return groups


def fill(template: str, rows: int, fields: Mapping[str, Field]) -> bytes:
    """`template.format(**fields)` for each row, joined, as UTF-8."""
    choices = list(_choices(template, rows, fields))
    tables = {id(choice.words): choice.words for choice in choices}
    sizes = [len(words.lengths) for words in tables.values()]
    firsts = dict(zip(tables, np.cumsum([0, *sizes[:-1]]), strict=True))
    words = Words(
        np.concatenate([table.padded for table in tables.values()]),
        np.concatenate([table.lengths for table in tables.values()]),
    )
    picks = np.empty((len(choices), rows), np.int32)
    for row, choice in zip(picks, choices, strict=True):
        np.add(choice.picks, firsts[id(choice.words)], out=row, dtype=np.int32, casting="unsafe")
    return b"".join(
        _run_together(words, picks[:, start : start + _ROWS_AT_ONCE].T.astype(np.intp, order="C").ravel())
        for start in range(0, rows, _ROWS_AT_ONCE)
    )


def _choices(template: str, rows: int, fields: Mapping[str, Field]) -> Iterator[PickedWords]:
    fixed = ""
    for literal, name, _, _ in Formatter().parse(template):
        field = fields[name] if name else ""
        fixed += literal
        if isinstance(field, str):
            fixed += field
        else:
            yield from _fixed_choices(fixed, rows)
            yield from [field] if isinstance(field, PickedWords) else field
            fixed = ""
    yield from _fixed_choices(fixed, rows)


def _fixed_choices(text: str, rows: int) -> Iterator[PickedWords]:
    data = text.encode()
    for start in range(0, len(data), WORD_BYTES):
        yield PickedWords(Words.of([data[start : start + WORD_BYTES]]), np.broadcast_to(np.int32(0), rows))


def _run_together(words: Words, picks: NDArray[np.intp]) -> memoryview:
    places = np.zeros(len(picks) + 1, np.intp)
    np.cumsum(words.lengths.take(picks), out=places[1:])
    size = int(places[-1])
    text = np.empty(size + WORD_BYTES, np.uint8)
    at_every_byte = np.ndarray(size + 1, words.padded.dtype, text, strides=(1,))
    at_every_byte[places[:-1]] = words.padded.take(picks)
    return text.data[:size]
