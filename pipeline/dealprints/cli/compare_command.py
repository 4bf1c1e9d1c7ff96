"""`dealprints compare`."""

from typing import Annotated

import typer

from dealprints.cli.comparison_output import DealsOption, SeedOption, print_comparison
from dealprints.cli.filter_options import DealerOption, FilterArgument, PresetOption, SystemOption, VulOption
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat

EXAMPLE = 'dealprints compare notrump-game --contract "3NT S" --contract "3NT N" -n 20'


def command(
    contracts: Annotated[
        list[str],
        typer.Option(
            "--contract",
            metavar="CONTRACT",
            help='Such as "3NT S", "4SX W" or "3NT S if s.hcp >= 16 else 2NT S". Give one or more.',
        ),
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
    """Compare contracts double dummy, each against the first, with 95% intervals."""
    from dealprints.queries.load import load_filter
    from dealprints.tricks.contracts import compare_plans, read_plans
    from dealprints.tricks.sample import Sample

    loaded = load_filter(filter, system=system)
    plans = read_plans(contracts, loaded, system)
    sample = Sample(loaded, n, seed, preset or (), system, dealer, vul)
    print_comparison(compare_plans(plans, sample), sample, row_format, digits)
