from typing import Annotated

import typer

from dealprints.cli.rows import FormatOption, RowFormat, print_rows

EXAMPLE = "dealprints show 4531-3244-4306-2362"


def command(
    what: Annotated[
        list[str],
        typer.Argument(
            metavar="WHAT",
            help="A dealprint (4531-3244-4306-2362), its matrix (453-324-430), its number, or a PBN deal.",
        ),
    ],
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Look up a dealprint: its number, odds and generic class."""
    from dataclasses import asdict

    from dealprints.cards.lookup import show

    lookup = show(" ".join(what))  # a deal that was not quoted arrives a hand at a time
    if row_format is RowFormat.TABLE:
        print(lookup)
    else:
        row = asdict(lookup)
        print_rows(list(row), [row], row_format)
