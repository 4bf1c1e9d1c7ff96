import sys
from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat
from dealprints.plumbing.text import decode

EXAMPLE = 'dealprints sql "SELECT * FROM longest_suit"'


def command(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="DuckDB SQL, or - to read it from stdin. Try: SHOW TABLES")
    ],
    out: Annotated[str, typer.Option(metavar="DIR|URL", help="Where the dataset is.")] = "outputs",
    archive: Annotated[
        str | None, typer.Option(metavar="DIR", help="An archive of real deals, shown as the view `deals`.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Query the dataset with SQL: there is a view of each table."""
    from dealprints.cli.sql_rows import print_answer
    from dealprints.dataset.sql import answering

    text = decode(sys.stdin.buffer.read()) if query == "-" else query
    with answering(text, out, archive, as_program=True) as answer:
        if answer is not None:
            print_answer(answer, row_format, digits)
