"""`dealprints similar`."""

from typing import Annotated

import typer

from dealprints.cli.deal_output import OutputsOption, ShowOption
from dealprints.cli.record_output import (
    CountOption,
    LimitOption,
    Printout,
    RecordFormatOption,
    SourcesArgument,
    VerboseOption,
)
from dealprints.cli.rows import DigitsOption
from dealprints.plumbing.progress import note

EXAMPLE = "dealprints deal -n 10000 --format oneline | dealprints similar 4432-3334-3244-3433 -"


def command(
    what: Annotated[
        str, typer.Argument(metavar="WHAT", help="A dealprint, a matrix, a number or a deal, as for show.")
    ],
    sources: SourcesArgument,
    output: OutputsOption = None,
    record_format: RecordFormatOption = None,
    show: ShowOption = None,
    limit: LimitOption = None,
    count: CountOption = False,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Print the real deals that have the same generic dealprint."""
    from dealprints.archives.search import by_generic
    from dealprints.cards.lookup import hand_pattern

    if (pattern := hand_pattern(what)) and what.strip().isdigit():
        advice = f'For hands of that pattern, run: dealprints find "s.shape = {pattern}" SOURCE --rotate'
        note(f"note: {what.strip()} is taken as a dealprint's number. {advice}")
    Printout(by_generic(what), sources, output, record_format, limit, verbose).records(show, count, digits)
