from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from dealprints.cli.app import example
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.plumbing.rows import Columns, Row

EXAMPLE = "dealprints relay plan --ask 2C --method golden"

command = typer.Typer(help="Plan, score and bid schemes that describe a hand's shape.", no_args_is_help=True)

Ceiling = Annotated[str, typer.Option(metavar="BID", help="The highest bid that may describe a hand.")]
_SCHEME_HELP = "A TOML file, or the name of one in configs/relays, such as romex."
_NOT_TEXT: Columns = {
    **dict.fromkeys(("probability", "coverage", "fit_known"), "share"),
    **dict.fromkeys(
        ("capacity", "auctions", "bits", "max_bits", "both_bits", "mean_final_bid", "left_out"), "number"
    ),
}


def _print(rows: Sequence[Row], row_format: RowFormat, digits: int | None) -> None:
    print_rows({name: _NOT_TEXT.get(name, "text") for name in rows[0]}, rows, row_format, digits)


@command.command(epilog=example("dealprints relay capacity --ceiling 3NT"))
def capacity(
    ceiling: Ceiling = "3H", row_format: FormatOption = RowFormat.TABLE, digits: DigitsOption = None
) -> None:
    """Count the shapes that each describing bid can stand for."""
    from dealprints.cards.calls import parse_bid
    from dealprints.relays.rooms import capacities

    _print(capacities(parse_bid(ceiling)), row_format, digits)


@command.command(epilog=example('dealprints relay plan --ask 2C --hands "s.hcp = 15:17; s.balanced;"'))
def plan(
    ask: Annotated[str, typer.Option(metavar="BID", help="North's first bid, which South answers.")],
    ceiling: Ceiling = "3H",
    method: Annotated[
        str,
        typer.Option(metavar="NAME", help="simple, probability, binary, golden, dialogue or best-dialogue."),
    ] = "probability",
    hands: Annotated[
        str | None, typer.Option(metavar="FILTER", help="Weigh the shapes by their odds under this filter.")
    ] = None,
    system: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The bidding system that makes the filter's calls.")
    ] = "standard",
    max_length: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Count longer suits as N cards.  [default: 7 for binary and dialogue, else 13]"
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also write the scheme as TOML.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Make a scheme, and print its auctions: as a tree or, with --digits or --format, as rows."""
    from dealprints.relays.api import plan_rows, relay_plan

    planned = relay_plan(
        ask, ceiling=ceiling, method=cast(Any, method), hands=hands, system=system, max_length=max_length
    )
    if output is not None:
        planned.save(output)
    if row_format is RowFormat.TABLE and digits is None:
        print(planned)
    else:
        _print(plan_rows(planned), row_format, digits)


@command.command(epilog=example("dealprints relay score romex romex-relay"))
def score(
    schemes: Annotated[list[str], typer.Argument(metavar="SCHEME...", help=_SCHEME_HELP)],
    hands: Annotated[
        str | None, typer.Option(metavar="FILTER", help="Use this filter in place of each scheme's own.")
    ] = None,
    system: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Use this bidding system in place of its own.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Check schemes for mistakes, and score them exactly."""
    import textwrap

    from dealprints.plumbing.text import printable
    from dealprints.relays.api import relay_score

    scores = [relay_score(scheme, hands=hands, system=system) for scheme in schemes]
    rows = [vars(each) for each in scores]
    if not row_format.for_people:
        _print(rows, row_format, digits)
        return
    _print([{**row, "left_out": len(row["left_out"])} for row in rows], row_format, digits)
    for each in scores:
        if each.left_out:
            print(f"\n{printable(each.scheme)} leaves out:\n{textwrap.fill(' '.join(each.left_out), 100)}")


@command.command(epilog=example("dealprints relay bid romex 5431 2344"))
def bid(
    scheme: Annotated[str, typer.Argument(metavar="SCHEME", help=_SCHEME_HELP)],
    south: Annotated[
        str, typer.Argument(metavar="SOUTH", help="South's spades, hearts, diamonds and clubs: 5431.")
    ],
    north: Annotated[str | None, typer.Argument(metavar="NORTH", help="North's, for a dialogue.")] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Give the auction for these shapes, and what each call shows."""
    from dealprints.relays.api import bid_rows

    _print(bid_rows(scheme, south, north), row_format, digits)
