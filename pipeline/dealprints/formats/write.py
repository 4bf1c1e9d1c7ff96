"""Writing deals and records in any format. This module is light enough for `--help`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

from dealprints.cards.seats import Seat
from dealprints.formats.provenance import Provenance
from dealprints.plumbing.errors import InputError, did_you_mean, warn
from dealprints.plumbing.files import PathLike, replacing
from dealprints.plumbing.text import compact, quoted

if TYPE_CHECKING:
    from dealprints.formats.writers.base import Writer

ARCHIVE_MARKER = "_archive.json"


class DealFormat(StrEnum):
    """Each has a module of its name in `writers`, with a class `FormatWriter`."""

    DIAGRAM = "diagram"
    PBN = "pbn"
    LIN = "lin"
    ONELINE = "oneline"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    HTML = "html"
    DUP = "dup"
    BRI = "bri"
    DGE = "dge"
    DLM = "dlm"

    @property
    def is_text(self) -> bool:
        return self not in (DealFormat.PARQUET, DealFormat.DUP, DealFormat.BRI, DealFormat.DGE)

    @classmethod
    def parse(cls, text: str) -> DealFormat:
        if compact(text) not in cls.__members__:
            hint = did_you_mean(text, cls) or f" Use one of {', '.join(cls)}."
            raise InputError(f"{quoted(text)} is not a format for deals.{hint}")
        return cls[compact(text)]


_ENDINGS = {
    **{f".{known}": known for known in DealFormat},
    ".txt": DealFormat.DIAGRAM,
    ".htm": DealFormat.HTML,
    ".pq": DealFormat.PARQUET,
}


def format_for(path: PathLike) -> DealFormat:
    """The format that a file's ending names."""
    name = os.fspath(path)
    if (found := _ENDINGS.get(os.path.splitext(name)[1].lower())) is None:
        raise InputError(
            f"the ending of {quoted(name, 200)} names no format: give --format, "
            f"or end it in one of {', '.join(_ENDINGS)}"
        )
    return found


def chosen_format(output: PathLike | None, format: DealFormat | str | None) -> DealFormat:
    if format:
        return DealFormat.parse(format)
    return DealFormat.DIAGRAM if output is None or output == "-" else format_for(output)


def parse_show(show: str | Iterable[Seat] | None) -> tuple[Seat, ...]:
    """The hands to print, clockwise from North, from seats or letters such as `ns`. None means all."""
    if show is None:
        return tuple(Seat)
    if isinstance(show, str):
        words = show.upper().replace(",", " ").replace("-", " ").split()
        show = [Seat.parse(name) for word in words for name in ([word] if word in Seat.__members__ else word)]
    if not (seats := tuple(sorted(set(show)))):
        raise InputError("--show needs at least one seat, such as ns")
    return seats


@contextmanager
def output_stream(output: PathLike | None) -> Iterator[BinaryIO]:
    """Standard output, for no name or `-`, or a file that gets its name only once it is whole."""
    if output is None or output == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    if os.path.isfile(os.path.join(os.path.dirname(os.path.realpath(output)), ARCHIVE_MARKER)):
        raise InputError(f"cannot write {output}: its folder is an archive, which only `import` changes")
    with replacing(output) as stream:
        yield stream


@contextmanager
def deal_writer(
    output: PathLike | None,
    format: DealFormat | str | None,
    *,
    show: str | None = None,
    provenance: Provenance | None = None,
    title: str = "",
) -> Iterator[Writer]:
    """`open_writer` on a file or standard output. The user is told what the format leaves out."""
    format, seats = chosen_format(output, format), parse_show(show)
    with output_stream(output) as stream:
        if not format.is_text and stream.isatty():
            raise InputError(f"{format} is not text, so it cannot go to a terminal: add -o FILE.{format}")
        with open_writer(stream, format, show=seats, provenance=provenance, title=title) as writer:
            yield writer
    if writer.lost:
        warn(f"the format {format} cannot hold, and leaves out: {', '.join(sorted(writer.lost))}")


@contextmanager
def open_writer(
    stream: BinaryIO,
    format: DealFormat | str,
    *,
    show: str | Iterable[Seat] | None = None,
    provenance: Provenance | None = None,
    title: str = "",
) -> Iterator[Writer]:
    """A writer: `write(encode(batch))` for each batch of `Boards` or frame of records, in order.

    `encode` may run on any thread. The file is finished when the block ends without an exception. The
    stream stays open.
    """
    module = import_module(f"dealprints.formats.writers.{DealFormat.parse(format)}")
    writer: Writer = module.FormatWriter(stream, parse_show(show), provenance, title)
    try:
        yield writer
    except BaseException:
        writer.abandon()
        raise
    writer.finish()
