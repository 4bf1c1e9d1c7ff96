"""`dealprints solve`."""

import os
from typing import Annotated

import typer

from dealprints.cli.deal_output import OutputsOption, ShowOption
from dealprints.cli.filter_options import DealerOption, VulOption
from dealprints.cli.record_output import Printout, RecordFormatOption, VerboseOption
from dealprints.cli.rows import DigitsOption

EXAMPLE = 'dealprints solve "N:AQ4.KJ3.Q762.K85 T98.A542.JT.QJ93 KJ653.Q6.AK3.A72 72.T987.9854.T64" --vul ns'


def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="PBN deals in quotes, deal files, folders, zips, archives, or - for standard input.",
            show_default=False,
        ),
    ],
    output: OutputsOption = None,
    record_format: RecordFormatOption = None,
    show: ShowOption = None,
    dealer: DealerOption = None,
    vul: VulOption = None,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Give the double-dummy tricks of every declarer and strain, and par."""
    from dealprints.tricks.solutions import Solving, typed_as_frames

    if len(sources) == 4 and all(each.count(".") == 3 and not os.path.exists(each) for each in sources):
        sources = [" ".join(sources)]  # a deal that was typed without quotes
    solving, given = Solving.of(dealer, vul), list(typed_as_frames(sources))
    Printout(solving, given, output, record_format, None, verbose, verb="solved").records(show, False, digits)
