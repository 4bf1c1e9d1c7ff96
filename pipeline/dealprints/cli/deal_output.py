"""Where and how the commands that print deals write them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from dealprints.formats.provenance import Provenance
from dealprints.formats.write import DealFormat, format_for, open_writer, output_file, parse_show
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import matching_paths

if TYPE_CHECKING:
    from dealprints.formats.writers.base import Writer

OutputOption = Annotated[
    str | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write to this file, in the format of its ending."),
]
DealFormatOption = Annotated[
    DealFormat | None,
    typer.Option("--format", case_sensitive=False, help="By default diagram, or what -o's ending says."),
]
ShowOption = Annotated[
    str | None, typer.Option("--show", metavar="SEATS", help="Print only these hands, such as ns.")
]
SolveOption = Annotated[
    bool, typer.Option("--solve", help="Add the double-dummy tricks of every declarer and strain, and par.")
]


def chosen_format(output: str | None, deal_format: DealFormat | None) -> DealFormat:
    if deal_format:
        return deal_format
    return DealFormat.DIAGRAM if output is None or output == "-" else format_for(output)


@contextmanager
def output_stream(output: str | None) -> Iterator[BinaryIO]:
    """Standard output, for no name or `-`, or a file that gets its name only once it is whole."""
    if output is None or output == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    with output_file(output) as stream:
        yield stream


def refuse_to_overwrite(sources: Iterable[object], output: str | None) -> None:
    if output is not None and output != "-" and os.path.isfile(output):
        for source in sources:
            paths = matching_paths(source) if isinstance(source, str) else []
            if any(os.path.exists(path) and os.path.samefile(path, output) for path in paths):
                raise InputError(f"{output} is also a source, and would be lost: write to another file")


@contextmanager
def deal_writer(
    output: str | None,
    deal_format: DealFormat | None,
    *,
    show: str | None = None,
    provenance: Provenance | None = None,
    title: str = "",
) -> Iterator[Writer]:
    """The writer for the values of `OutputOption`, `DealFormatOption` and `ShowOption`."""
    deal_format, seats = chosen_format(output, deal_format), parse_show(show)
    with output_stream(output) as stream:
        if not deal_format.is_text and stream.isatty():
            raise InputError(
                f"{deal_format} is not text, so it cannot go to a terminal: add -o FILE.{deal_format}"
            )
        with open_writer(stream, deal_format, show=seats, provenance=provenance, title=title) as writer:
            yield writer
