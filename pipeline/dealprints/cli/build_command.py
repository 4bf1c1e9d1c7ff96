from dataclasses import asdict
from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows

EXAMPLE = "dealprints build --ranks 5 --out small-deck"


def command(
    tables: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TABLE]...", help="Tables to make. Without any: all, and the reports."),
    ] = None,
    out: Annotated[str, typer.Option(metavar="DIR|URL", help="Where the dataset goes.")] = "outputs",
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="In place of configs/build.toml.")
    ] = None,
    ranks: Annotated[
        int | None, typer.Option(metavar="N", help="Cards in a suit, 1 to 15; bridge has 13.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Threads; by default one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this dask cluster.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Build what is up to date too, and replace another deck.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be built, and why.")] = False,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Build the dataset: the named tables and their inputs, or everything."""
    from dealprints.dataset.builder.config import load_config
    from dealprints.dataset.builder.run import run_build

    outcomes = run_build(tables or [], out, load_config(config, ranks, workers), scheduler, force, dry_run)
    print_rows(
        {"table": "text", "action": "text", "rows": "number", "reason": "text"},
        map(asdict, outcomes),
        row_format,
        digits,
    )
