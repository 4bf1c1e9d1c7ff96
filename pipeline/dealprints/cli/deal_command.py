from typing import Annotated

import typer

from dealprints.cli.deal_output import DealFormatOption, OutputsOption, ShowOption, SolveOption
from dealprints.cli.filter_options import (
    DealerOption,
    FilterArgument,
    OpponentsOption,
    PresetOption,
    SystemOption,
    VulOption,
)
from dealprints.counting.limits import MAX_TRIES
from dealprints.formats.write import DealFormat, chosen_formats
from dealprints.plumbing.progress import note

EXAMPLE = "dealprints deal lesson-weak-two -n 16 -o practice.pbn -o practice.html"


def command(
    filter: FilterArgument = None,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many deals.")] = 16,
    seed: Annotated[
        int | None,
        typer.Option(metavar="S", help="The same seed gives the same deals. By default a new one."),
    ] = None,
    output: OutputsOption = None,
    deal_format: DealFormatOption = None,
    show: ShowOption = None,
    solve: SolveOption = False,
    mix: Annotated[
        list[str] | None,
        typer.Option(metavar="FILTER=SHARE", help="A topic and its share of the boards; give it for each."),
    ] = None,
    level: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Give each value of this an equal share, such as n.response."),
    ] = None,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Pass the filter's South round the table, board by board.")
    ] = False,
    first_board: Annotated[int, typer.Option(metavar="N", help="The number of the first board.")] = 1,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A heading for the set.")] = None,
    calls: Annotated[bool, typer.Option("--calls", help="Add the bidding system's auction.")] = False,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    opponents: OpponentsOption = None,
    dealer: DealerOption = None,
    vul: VulOption = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Threads; by default one a core.")] = None,
    max_tries: Annotated[
        int, typer.Option(metavar="N", help="Where deals must be rejected, give up after N in a row.")
    ] = MAX_TRIES,
) -> None:
    """Deal boards that pass a filter, each with equal chance."""
    from dealprints.dealing.boards import deal

    formats = chosen_formats(output, deal_format)
    deals = deal(
        filter,
        n,
        seed=seed,
        preset=preset or (),
        system=system,
        opponents=opponents,
        dealer=dealer,
        vul=vul,
        workers=workers,
        max_tries=max_tries,
        mix=mix or (),
        level=level or (),
        rotate=rotate,
        first_board=first_board,
        title=title,
        calls=calls,
        solve=solve,
    )
    # On stderr, so that a file of hidden hands does not get it.
    if (filter or mix or preset) and {DealFormat.DIAGRAM, DealFormat.HTML} & set(formats.values()):
        for line in deals.question.splitlines():
            note(line)
    if seed is None:
        note(f"seed: {deals.seed}")
    deals.write(output or "-", deal_format, show=show)
