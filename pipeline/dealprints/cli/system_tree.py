from pathlib import Path
from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.plumbing.rows import Columns

EXAMPLE = "dealprints system tree standard 1NT --depth 1"

SystemArgument = Annotated[
    str, typer.Argument(metavar="SYSTEM", help="A shipped system, such as standard, or your own file.")
]
_COLUMNS: Columns = {
    "auction": "text",
    "meaning": "text",
    "deals": "count",
    "probability": "share",
    "share": "share",
}


def tree(
    system: SystemArgument,
    auction: Annotated[
        str, typer.Argument(metavar="[AUCTION]", help="Start after these calls, such as 1NT-P-2C.")
    ] = "",
    depth: Annotated[int, typer.Option(metavar="N", help="How many calls of North and South to follow.")] = 2,
    above: Annotated[
        float, typer.Option(metavar="P", help="Follow only the sequences above this probability: 0.001.")
    ] = 0,
    vul: Annotated[
        str, typer.Option(metavar="SIDE", help="Who is vulnerable: none, ns, ew or all.")
    ] = "none",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write system notes as .html, or the rows as .csv or .json.",
        ),
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Count how often North and South bid each sequence, exactly."""
    from dealprints.cli.rows import ROW_ENDINGS, printing_to
    from dealprints.plumbing.errors import InputError
    from dealprints.plumbing.files import replacing
    from dealprints.plumbing.text import listed, percent, printable
    from dealprints.sequences.tree import grow_tree

    ending = output.suffix.lower() if output else ""
    if output and ending not in (".html", *ROW_ENDINGS):
        raise InputError(f"cannot write {output}: its name must end in {listed(['.html', *ROW_ENDINGS])}")
    grown = grow_tree(system, auction, depth, above, vul)

    def show(row_format: RowFormat) -> None:
        if row_format.for_people:
            start = f" {grown.start.text} is bid on {percent(grown.probability)} of deals." * bool(auction)
            print(printable(f"{grown.system.name}: {grown.setting}{start}"), end="\n\n")
        print_rows(_COLUMNS, grown.rows(), row_format, digits)

    if output is None:
        show(row_format)
        return
    with replacing(output) as stream:
        if ending == ".html":
            from dealprints.reports.jinja import render

            stream.write(render("system_notes.html", tree=grown).encode())
        else:
            with printing_to(stream):
                show(ROW_ENDINGS[ending])
