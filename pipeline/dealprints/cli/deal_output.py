"""The options of the commands that print deals."""

from typing import Annotated

import typer

from dealprints.formats.write import DealFormat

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
