"""`dealprints lead`."""

from typing import Annotated

import typer

from dealprints.cli.comparison_output import print_comparison
from dealprints.cli.filter_options import (
    DealerOption,
    FilterArgument,
    OpponentsOption,
    PresetOption,
    SystemOption,
    VulOption,
)
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat

EXAMPLE = 'dealprints lead notrump-game --contract "3NT S" --preset w=KJ752.Q83.94.T62 -n 10'


def command(
    contract: Annotated[
        str, typer.Option("--contract", metavar="CONTRACT", help='Such as "3NT S", against which West leads.')
    ],
    filter: FilterArgument = None,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many deals to solve.")] = 500,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same deals.")] = 0,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    opponents: OpponentsOption = None,
    dealer: DealerOption = None,
    vul: VulOption = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Compare the opening leads from a preset hand double dummy, with 95% intervals."""
    from dealprints.tricks.leads import compare_leads, read_contract
    from dealprints.tricks.sample import DealSample

    final = read_contract(contract)
    sample = DealSample(
        filter, n, seed=seed, preset=preset or (), system=system, opponents=opponents, dealer=dealer, vul=vul
    )
    print_comparison(compare_leads(final, sample), sample, row_format, digits)
