"""`dealprints find`."""

from typing import Annotated

import typer

from dealprints.cli.deal_output import OutputsOption, ShowOption, SolveOption
from dealprints.cli.filter_options import OpponentsOption
from dealprints.cli.record_output import (
    CountOption,
    LimitOption,
    Printout,
    RecordFormatOption,
    SourcesArgument,
    VerboseOption,
)
from dealprints.cli.rows import DigitsOption
from dealprints.plumbing.errors import InputError

EXAMPLE = 'dealprints deal -n 100 --format pbn | dealprints find "s.hcp = 15:17; s.balanced;" - --rotate'


def command(
    filter: Annotated[
        str, typer.Argument(metavar="FILTER", help="A filter's text, its file or a shipped name.")
    ],
    sources: SourcesArgument,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Try the filter from all four seats, and say which was South.")
    ] = False,
    system: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="The bidding system whose calls `auction` and `opener` mean."),
    ] = None,
    opponents: OpponentsOption = None,
    output: OutputsOption = None,
    record_format: RecordFormatOption = None,
    show: ShowOption = None,
    limit: LimitOption = None,
    count: CountOption = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="EXPRESSION",
            help="Count the records by this, such as ns.fit or contract, with how often the contract made.",
        ),
    ] = None,
    mean: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPRESSION", help="Add its mean and standard deviation, such as score."),
    ] = None,
    solve: SolveOption = False,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Print the real deals that pass a filter, with what the players did."""
    from dealprints.archives.search import by_filter

    if (by or mean) and (count or show):
        raise InputError(
            f"--by and --mean print a table, so they cannot go with --{'count' if count else 'show'}"
        )
    search, breakdown = by_filter(
        filter, system, opponents, rotate=rotate, by=by or (), mean=mean or (), solve=solve
    )
    printout = Printout(search, sources, output, record_format, limit, verbose)
    if breakdown:
        printout.breakdown(breakdown, digits)
    else:
        printout.records(show, count, digits)
