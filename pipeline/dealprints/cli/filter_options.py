"""What the commands on filters share: an argument, options, and the words around their rows."""

from typing import Annotated

import typer

from dealprints.cards.seats import SeatName, VulnerabilityName
from dealprints.cli.rows import RowFormat
from dealprints.plumbing.rows import without_markup
from dealprints.plumbing.text import printable

FilterArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[FILTER]",
        help="A filter's text, file or name (stayman), or a .dlr script. Left out, every deal passes.",
        show_default=False,
    ),
]
SystemOption = Annotated[
    str, typer.Option("--system", metavar="NAME|FILE", help="The bidding system: standard, acol or your own.")
]
OpponentsOption = Annotated[
    str | None,
    typer.Option("--opponents", metavar="NAME|FILE", help="East-West's system, if it is another, or silent."),
]
ByOption = Annotated[
    list[str] | None, typer.Option("--by", metavar="EXPRESSION", help="Rows for each value, such as s.hcp.")
]
NewDealsOption = Annotated[
    int | None, typer.Option("-n", metavar="N", help="Solve so many new deals, and use no library.")
]
SampleSeedOption = Annotated[
    int | None,
    typer.Option("--seed", metavar="S", help="The seed of new deals (0), in place of a library's."),
]
LibraryOption = Annotated[
    str | None,
    typer.Option("--library", metavar="FILE", help="Your own solved deals: .zrd, GIB's text or our Parquet."),
]
# The library reads these, in any spelling.
DealerOption = Annotated[
    SeatName | None, typer.Option("--dealer", parser=str, metavar="SEAT", help="The dealer: n, e, s or w.")
]
VulOption = Annotated[
    VulnerabilityName | None,
    typer.Option("--vul", parser=str, metavar="SIDE", help="Who is vulnerable: none, ns, ew or all."),
]
SolveCountOption = Annotated[
    int,
    typer.Option("-n", metavar="N", help="How many deals to solve, where double-dummy results are asked."),
]
PresetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--preset", metavar="SEAT=CARDS", help="Cards that a hand holds, such as s=AKQ2.J54.T9.8763."
    ),
]


def print_words(text: str, row_format: RowFormat) -> None:
    """Lines of prose, which in Markdown are paragraphs."""
    lines = map(printable, text.split("\n"))
    print("\n\n".join(map(without_markup, lines)) if row_format is RowFormat.MARKDOWN else "\n".join(lines))
