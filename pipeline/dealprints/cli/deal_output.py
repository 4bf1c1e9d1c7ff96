"""The options of the commands that print deals."""

import os
from collections.abc import Iterable
from typing import Annotated

import typer

from dealprints.formats.write import DealFormat, chosen_format, deal_writer, output_stream
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import matching_paths

__all__ = ["chosen_format", "deal_writer", "output_stream"]  # until their callers have moved

OutputOption = Annotated[
    str | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write to this file, in the format of its ending."),
]
OutputsOption = Annotated[
    list[str] | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write to this file, in the format of its ending; give it for each file.",
    ),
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


def refuse_to_overwrite(sources: Iterable[object], output: str | None) -> None:
    if output is not None and output != "-" and os.path.isfile(output):
        for source in sources:
            paths = matching_paths(source) if isinstance(source, str) else []
            if any(os.path.exists(path) and os.path.samefile(path, output) for path in paths):
                raise InputError(f"{output} is also a source, and would be lost: write to another file")
