import re
from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows

EXAMPLE = "dealprints split Qxxx --vacant 7 11 --seen x xx"


def command(
    missing: Annotated[
        str,
        typer.Argument(
            metavar="MISSING", help="How many cards the two hidden hands hold, or which: 4, Qxxx."
        ),
    ],
    vacant: Annotated[
        tuple[int, int],
        typer.Option(
            metavar="LEFT RIGHT", help="Each hand's unknown cards, before any of this suit was played."
        ),
    ] = (13, 13),
    seen: Annotated[
        tuple[str, str],
        typer.Option(
            metavar="LEFT RIGHT",
            show_default=False,
            help="What each hand has played in the suit: xx, Jx, - for nothing, x,out if it then showed out.",
        ),
    ] = ("-", "-"),
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Give the exact odds of each way that a suit can lie."""
    from dealprints.splits.layouts import COLUMNS, row_of, split, words_of

    answer = split(missing, vacant=vacant, seen=seen)
    heading, conclusion = words_of(answer, digits)
    if row_format.for_people:
        print(_with_breaks(heading, row_format), end="\n\n")
    print_rows(COLUMNS, map(row_of, answer.layouts), row_format, digits)
    if row_format.for_people:
        print(f"\n{_with_breaks(conclusion, row_format)}")


def _with_breaks(text: str, row_format: RowFormat) -> str:
    """Markdown keeps a line break only after two spaces."""
    return re.sub(r"(?<=.)\n(?=.)", "  \n", text) if row_format is RowFormat.MARKDOWN else text
