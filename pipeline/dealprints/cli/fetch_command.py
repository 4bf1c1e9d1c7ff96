from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_frame

EXAMPLE = "dealprints fetch outputs longest_suit patterns --out small-tables"


def command(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="A release or a dataset: a web address, s3://… or a folder.")
    ],
    tables: Annotated[
        list[str] | None, typer.Argument(metavar="[TABLE]...", help="The tables to download; all if none.")
    ] = None,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to download into.")] = "outputs",
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Download a published dataset and check it. Run it again to resume."""
    from dealprints.dataset.fetch import fetch

    fetched = fetch(url, *tables or (), out=out)
    print_frame(fetched, {}, row_format, digits)
