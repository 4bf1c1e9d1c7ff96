"""Reading deal files of any format, recognised by their content.

Making a frame costs a few milliseconds however small it is, so there are two steps: the `read_drafts` of
many files are chained, and `batches` makes records of them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import BinaryIO, NamedTuple

from dealprints.formats.checks import finish
from dealprints.formats.drafts import Draft
from dealprints.formats.hints import is_empty_output, seems_to_hold_deals
from dealprints.formats.lines import read_up_to, text_blocks
from dealprints.formats.readers import machines
from dealprints.formats.readers.pages import DraftOrWarning
from dealprints.formats.readers.registry import LineTooLong, TextReader, first_format
from dealprints.formats.record import Batch, DealsNotRead, NoRecords, NotADealFile, Problem
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import printable

BATCH_RECORDS = 8192
_BATCH_CHARACTERS = 16 << 20
_HEAD_BYTES = 1 << 16
_LOOK_WITHIN = 1 << 22  # the format must show in the first so many characters
_BINARY = b"\0" * 8


class Text(NamedTuple):
    """A file of text whose first format is known."""

    reader: TextReader
    blocks: Iterator[str]


def read_drafts(stream: BinaryIO, name: str) -> Iterator[DraftOrWarning]:
    """The first step: a draft for each record, good or bad, and warnings. The stream need not seek.

    A file that gives no record, good or bad, raises `DealsNotRead` if it seems to hold deals, and otherwise
    `NotADealFile`. A line that is too long raises `InputError`.
    """
    content = recognised(stream, name)
    has_records = False
    for found in read_text(*content, name) if isinstance(content, Text) else content:
        has_records = has_records or isinstance(found, Draft)
        yield found
    if not has_records:
        raise none_read(name)


def recognised(stream: BinaryIO, name: str) -> Text | Iterator[DraftOrWarning]:
    """A text to read, or the drafts of a file that is no text."""
    head = read_up_to(stream, _HEAD_BYTES)
    if len(head) < _HEAD_BYTES and is_empty_output(head, name):
        raise NoRecords(f"{printable(name)} has no records")
    if layout := machines.layout_of(head):
        return _named(machines.read_boards(layout, head, stream), name)
    blocks, text = text_blocks(head, stream), ""
    if _BINARY in head[:100].rstrip(b"\0") or head.startswith(_BINARY):  # a tar, say, is not read as text
        text = head.decode("latin-1")
    else:
        within = _HEAD_BYTES // 8 if _BINARY in head else _LOOK_WITHIN
        for block in chain(blocks, [None]):
            text += block or ""
            whole = block is None or len(text) >= within
            if first := first_format(text, whole=whole):
                return Text(TextReader(first.name), chain([text], blocks))
            if whole:
                break
    if seems_to_hold_deals(text, name):
        raise DealsNotRead(f"{printable(name)} seems to hold deals, but in no format that is read")
    kinds = "such as PBN, LIN, RBN or DUP" if head else "as it is empty"
    raise NotADealFile(f"{printable(name)} is not recognised as a deal file, {kinds}")


def read_text(
    reader: TextReader, blocks: Iterable[str], name: str, *, final: bool = True
) -> Iterator[DraftOrWarning]:
    """The drafts in these blocks, which end the file if `final`."""
    held = None
    try:
        for block in blocks:
            if held is not None:
                yield from _named(reader.read(held, final=False), name)
            held = block
        yield from _named(reader.read(held or "", final=final), name)
    except LineTooLong as error:
        yield from _named(reader.read("", final=True), name)
        raise InputError(f"{printable(name)}:{error}") from None


def none_read(name: str) -> DealsNotRead:
    return DealsNotRead(f"{printable(name)} seems to hold deals, but no record was found in it")


def batches(drafts: Iterable[DraftOrWarning]) -> Iterator[Batch]:
    """The second step: the drafts of any number of files as records, a few thousand to a batch."""
    held: list[Draft] = []
    warnings: list[Problem] = []
    size = 0
    try:
        for draft in drafts:
            if isinstance(draft, Problem):
                warnings.append(draft)
                continue
            held.append(draft)
            size += len(draft.raw)
            if len(held) == BATCH_RECORDS or size > _BATCH_CHARACTERS:
                full, held, warnings, size = finish(held, warnings), [], [], 0
                yield full
    except InputError:
        if held or warnings:  # what was read before the fault is not lost
            yield finish(held, warnings)
        raise
    if held or warnings:
        yield finish(held, warnings)


def _named(drafts: Iterable[DraftOrWarning], file: str) -> Iterator[DraftOrWarning]:
    for found in drafts:
        if isinstance(found, Problem):
            yield replace(found, file=file)
        else:
            found.file = file
            yield found
