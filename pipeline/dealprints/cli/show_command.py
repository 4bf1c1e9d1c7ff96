from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.plumbing.progress import note
from dealprints.plumbing.rows import Columns, percent_text

EXAMPLE = "dealprints show 4531-3244-4306-2362"

_KINDS: Columns = {
    "id": "label",
    "combinations": "count",
    "probability": "share",
    "p": "number",
    "generic_deals": "count",
}


def command(
    what: Annotated[
        list[str],
        typer.Argument(
            metavar="WHAT",
            help="A dealprint (4531-3244-4306-2362), its matrix (453-324-430), its number, or a deal.",
        ),
    ],
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Look up a dealprint: its number, odds and generic class."""
    from dataclasses import asdict

    from dealprints.cards.lookup import pattern_hint, show

    text = " ".join(what)  # a deal that was not quoted arrives a hand at a time
    lookup = show(text)
    if hint := pattern_hint(text):
        note(f"note: this is dealprint number {lookup.id:,}. {hint}")
    if row_format is RowFormat.TABLE:
        print(lookup._text(lambda probability: percent_text(probability, digits)))
    else:
        row = asdict(lookup)
        print_rows({name: _KINDS.get(name, "text") for name in row}, [row], row_format, digits)
