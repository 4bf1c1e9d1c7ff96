"""Writing deals and records in any format. This module is light enough for `--help`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

from dealprints.cards.seats import Seat
from dealprints.formats.provenance import Provenance
from dealprints.plumbing.errors import InputError, did_you_mean, warn
from dealprints.plumbing.files import PathLike, replacing
from dealprints.plumbing.text import compact, quoted

if TYPE_CHECKING:
    import polars as pl

    from dealprints.formats.bulk import Boards
    from dealprints.formats.writers.base import Writer

Outputs = PathLike | Iterable[PathLike] | None  # files, of which `-` or none at all is standard output

FormatName = Literal[
    "diagram", "pbn", "lin", "oneline", "csv", "json", "parquet", "html", "dup", "bri", "dge", "dlm"
]  # fmt: skip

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
    """The format that a file's ending names. Standard output gets diagrams."""
    if path == "-":
        return DealFormat.DIAGRAM
    name = os.fspath(path)
    if (found := _ENDINGS.get(os.path.splitext(name)[1].lower())) is None:
        raise InputError(
            f"the ending of {quoted(name, 200)} names no format: give --format, "
            f"or end it in one of {', '.join(_ENDINGS)}"
        )
    return found


def chosen_formats(outputs: Outputs, format: DealFormat | str | None) -> dict[PathLike, DealFormat]:
    """Each output with its format: the one that is given, or else that of its ending."""
    names = [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs or ()) or ["-"]
    files = {name if name == "-" else os.path.realpath(name): name for name in names}
    return {name: DealFormat.parse(format) if format else format_for(name) for name in files.values()}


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


class Writers:
    """Several writers, used as one is."""

    def __init__(self, writers: list[Writer]) -> None:
        self._writers = writers

    def takes_results(self) -> bool:
        """Whether solving is of any use. Ask only if it was wanted: the user is told why not."""
        from dealprints.formats.writers.base import may_show_results

        return (
            may_show_results(self._writers[0].show)
            and sum(each.takes_results() for each in self._writers) > 0
        )

    def encode(self, batch: Boards | pl.DataFrame) -> list[Any]:
        return [each.encode(batch) for each in self._writers]

    def write(self, chunks: list[Any]) -> None:
        for writer, chunk in zip(self._writers, chunks, strict=True):
            writer.write(chunk)


@contextmanager
def deal_writer(
    outputs: Outputs,
    format: DealFormat | str | None,
    *,
    show: str | None = None,
    provenance: Provenance | None = None,
    title: str = "",
) -> Iterator[Writers]:
    """`open_writer` on each output. No file is replaced before all are whole. Losses are warned of."""
    formats, seats = chosen_formats(outputs, format), parse_show(show)
    with ExitStack() as stack:
        writers = []
        streams = [stack.enter_context(output_stream(name)) for name in formats]
        for stream, each in zip(streams, formats.values(), strict=True):
            if not each.is_text and stream.isatty():
                raise InputError(f"{each} is not text, so it cannot go to a terminal: add -o FILE.{each}")
            writers.append(
                stack.enter_context(open_writer(stream, each, show=seats, provenance=provenance, title=title))
            )
        yield Writers(writers)
    for each, writer in zip(formats.values(), writers, strict=True):
        if writer.lost:
            warn(f"the format {each} cannot hold, and leaves out: {', '.join(sorted(writer.lost))}")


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
