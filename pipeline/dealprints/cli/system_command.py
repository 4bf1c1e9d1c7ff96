from pathlib import Path
from typing import Annotated

import typer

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
from dealprints.cli.rows import (
    DigitsOption,
    FormatOption,
    FormatOrEndingOption,
    RowFormat,
    print_frame,
    print_rows,
    printing_to,
    row_formats,
)
from dealprints.formats.write import output_stream
from dealprints.plumbing.progress import note
from dealprints.plumbing.rows import Columns
from dealprints.plumbing.text import percent, printable

EXAMPLE = "dealprints system tree standard 1NT"

command = typer.Typer(help="List, check and try out a bidding system.", no_args_is_help=True)

_SYSTEM_HELP = "A shipped system, such as standard, or your own file."
SystemArgument = Annotated[str, typer.Argument(metavar="SYSTEM", help=_SYSTEM_HELP)]

_TREE: Columns = {
    "auction": "text",
    "meaning": "text",
    "deals": "count",
    "probability": "share",
    "share": "share",
}
_FAULTS: Columns = {
    "kind": "text",
    "auction": "text",
    "call": "text",
    "probability": "share",
    "example": "text",
}
_POSITIONS_SHOWN = 30
_DOUBLE_DUMMY = (
    "Every contract is played double dummy. That leaves out what an auction tells the defenders or "
    "hides from them, the blind opening lead, and how people cope with a convention that they rarely meet."
)


@command.command(epilog=example("dealprints system tree standard 1NT --depth 1"))
def tree(
    system: SystemArgument,
    auction: Annotated[
        str, typer.Argument(metavar="[AUCTION]", help="Start after these calls, such as 1NT-P-2C.")
    ] = "",
    depth: Annotated[int, typer.Option(metavar="N", help="How many calls of North and South to follow.")] = 2,
    above: Annotated[
        float, typer.Option(metavar="P", help="Follow only the sequences above this probability: 0.001.")
    ] = 0,
    vul: VulOption = "none",
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write system notes as .html, or rows as .csv or .json."
        ),
    ] = None,
    row_format: FormatOrEndingOption = None,
    digits: DigitsOption = None,
) -> None:
    """Count how often North and South bid each sequence, exactly."""
    from dealprints.sequences.tree import grow_tree

    formats = row_formats(outputs, row_format, ".html")
    grown = grow_tree(system, auction, depth, above, vul or "none")
    start = f" {grown.start.text} is bid on {percent(grown.probability)} of deals." * bool(auction)
    for name, chosen in formats.items():
        with output_stream(name) as stream, printing_to(stream):
            if chosen is None:
                from dealprints.reports.jinja import render

                print(render("system_notes.html", tree=grown), end="")
                continue
            if chosen.for_people:
                print(printable(f"{grown.system.name}: {grown.setting}{start}"), end="\n\n")
            print_rows(_TREE, grown.rows(), chosen, digits)


@command.command(epilog=example("dealprints system check flannery"))
def check(
    system: SystemArgument,
    overlaps: Annotated[
        bool, typer.Option("--overlaps", help="Also list the hands that fit a later rule for another call.")
    ] = False,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Find the hands that a system has no rule for, and the rules that no deal reaches."""
    from dealprints.sequences.check import find_faults

    findings = find_faults(system, overlaps)
    rows = [finding.row() for finding in findings]
    if not row_format.for_people:
        print_rows(_FAULTS, rows, row_format, digits)
    elif findings:
        for row, finding in zip(rows, findings, strict=True):
            row["line"] = finding.rule and f"{Path(finding.rule.file).name}:{finding.rule.line}"
        print_rows({**_FAULTS, "line": "text"}, rows, row_format, digits)
    else:
        print("No hole and no dead rule.")
    if any(finding.kind != "overlap" for finding in findings):
        raise typer.Exit(1)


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
    a: Annotated[str, typer.Argument(metavar="A", help=_SYSTEM_HELP, show_default=False)],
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
