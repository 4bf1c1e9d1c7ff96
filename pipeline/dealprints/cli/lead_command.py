"""`dealprints lead`."""

from typing import Annotated

import typer

from dealprints.cli.comparison_output import DealsOption, SeedOption, print_comparison
from dealprints.cli.filter_options import DealerOption, FilterArgument, PresetOption, SystemOption, VulOption
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat

EXAMPLE = 'dealprints lead notrump-game --contract "3NT S" --preset w=KJ752.Q83.94.T62 -n 10'


def command(
    contract: Annotated[
        str, typer.Option("--contract", metavar="CONTRACT", help='Such as "3NT S", against which West leads.')
    ],
    filter: FilterArgument = None,
    n: DealsOption = 500,
    seed: SeedOption = 0,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    dealer: DealerOption = None,
    vul: VulOption = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Compare the opening leads from a preset hand double dummy, with 95% intervals."""
    from dealprints.tricks.leads import compare_leads, read_contract
    from dealprints.tricks.sample import Sample

    final = read_contract(contract)
    sample = Sample(filter, n, seed, preset or (), system, dealer, vul)
    print_comparison(compare_leads(final, sample), sample, row_format, digits)
