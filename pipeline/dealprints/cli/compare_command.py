"""`dealprints compare`."""

from typing import Annotated

import typer

from dealprints.cli.comparison_output import print_comparison
from dealprints.cli.filter_options import (
    ByOption,
    DealerOption,
    FilterArgument,
    LibraryOption,
    NewDealsOption,
    OpponentsOption,
    PresetOption,
    SampleSeedOption,
    SystemOption,
    VulOption,
)
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat

EXAMPLE = 'dealprints compare major-game --contract "4M S" --contract "3NT S"'


def command(
    filter: FilterArgument = None,
    contracts: Annotated[
        list[str] | None,
        typer.Option(
            "--contract",
            metavar="CONTRACT",
            help='Such as "4M S" or "3NT S if s.hcp >= 16 else 2NT S". With none, the best are ranked.',
        ),
    ] = None,
    by: ByOption = None,
    n: NewDealsOption = None,
    seed: SampleSeedOption = None,
    library: LibraryOption = None,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    opponents: OpponentsOption = None,
    dealer: DealerOption = None,
    vul: VulOption = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write the deals with their swings to each file."
        ),
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Compare contracts double dummy, each against the first, with 95% intervals."""
    from dealprints.tricks.contracts import compare_contracts
    from dealprints.tricks.sample import DealSample

    sample = DealSample(
        filter, n, seed=seed, preset=preset or (), system=system, opponents=opponents, dealer=dealer, vul=vul,
        by=by or (), library=library,
    )  # fmt: skip
    print_comparison(
        compare_contracts(contracts or None, sample, outputs or None), sample, row_format, digits
    )
