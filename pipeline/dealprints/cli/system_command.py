"""`dealprints system`."""

from typing import Annotated

import typer

from dealprints.cli import system_check, system_tree
from dealprints.cli.app import example
from dealprints.cli.deal_output import OutputsOption, ShowOption
from dealprints.cli.filter_options import DealerOption, LibraryOption, OpponentsOption, VulOption, print_words
from dealprints.cli.record_output import (
    LimitOption,
    Printout,
    RecordFormatOption,
    SourcesArgument,
    VerboseOption,
    conclude,
)
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_frame
from dealprints.cli.system_tree import SystemArgument
from dealprints.plumbing.progress import note

EXAMPLE = "dealprints system tree standard 1NT"

command = typer.Typer(help="List, check and try out a bidding system.", no_args_is_help=True)
command.command(epilog=example(system_tree.EXAMPLE))(system_tree.tree)
command.command(epilog=example(system_check.EXAMPLE))(system_check.check)

_HELP = "A TOML file, or the name of one in configs/systems, such as standard."

_POSITIONS_SHOWN = 30
_DOUBLE_DUMMY = (
    "Every contract is played double dummy. That leaves out what an auction tells the defenders or "
    "hides from them, the blind opening lead, and how people cope with a convention that they rarely meet."
)


@command.command(epilog=example("dealprints deal -n 2 --format pbn | dealprints system bid standard -"))
def bid(
    system: SystemArgument,
    sources: SourcesArgument,
    opponents: OpponentsOption = None,
    output: OutputsOption = None,
    record_format: RecordFormatOption = None,
    show: ShowOption = None,
    limit: LimitOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Print deals with the auction, contract and declarer that the system gives them."""
    from dealprints.judging.bid import bidding_by

    search = bidding_by(system, opponents)
    Printout(search, sources, output, record_format, limit, verbose, "bid").records(show, False, None)


@command.command(
    epilog=example("dealprints deal -n 99 --calls --format pbn | dealprints system agree acol -")
)
def agree(
    system: SystemArgument,
    sources: SourcesArgument,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """For each position in real auctions, how often the players made the system's call."""
    from dealprints.archives.sources import Reading
    from dealprints.judging.agree import agreement

    reading = Reading(sources, report=note, verbose=verbose)
    rows = agreement(system, reading)
    shown = rows.head(_POSITIONS_SHOWN) if row_format.for_people else rows
    print_frame(shown, {"share": "share"}, row_format, digits)
    calls, agreed = int(rows["count"].sum()), int(rows["agreed"].sum())
    rest = f"; --format csv gives all {len(rows):,} positions" * (len(shown) < len(rows))
    conclude(f"{reading.summary()}; {agreed:,} of {calls:,} calls agree ({agreed / calls:.1%}){rest}")


@command.command(epilog=example("dealprints system match standard acol -n 2000"))
def match(
    a: Annotated[str, typer.Argument(metavar="A", help=_HELP, show_default=False)],
    b: Annotated[str, typer.Argument(metavar="B", help="The other team's system.", show_default=False)],
    filter: Annotated[
        str | None, typer.Argument(metavar="[FILTER]", help="Play only such deals.", show_default=False)
    ] = None,
    n: Annotated[int, typer.Option("-n", metavar="N", help="Play at most so many boards.")] = 100_000,
    dealer: DealerOption = None,
    vul: VulOption = None,
    library: LibraryOption = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Play A against B as teams on solved deals, and show where the IMPs go."""
    import polars as pl

    from dealprints.judging.match import match_headline, system_match
    from dealprints.queries.load import load_filter

    loaded = load_filter(filter, system=a)
    rows = system_match(a, b, loaded, n=n, dealer=dealer, vul=vul, library=library)
    if row_format.for_people:
        whole = rows.row(0, named=True)
        print_words(match_headline(loaded, dealer, vul), row_format)
        print_words(
            f"{a} against {b}: {whole['imps']:+.3f} IMPs a board (95% interval {whole['imps_low']:+.3f} to "
            f"{whole['imps_high']:+.3f}), from {whole['boards']:,} boards "
            f"of {whole['samples']:,} solved deals.\n",
            row_format,
        )
        if digits is None:
            rows = rows.with_columns(pl.col("^imps.*$").round(3).cast(pl.Decimal(6, 3)))
    print_frame(rows, {}, row_format, digits)
    conclude(_DOUBLE_DUMMY)
