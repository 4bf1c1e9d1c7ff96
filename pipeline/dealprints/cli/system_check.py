from pathlib import Path
from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.cli.system_tree import SystemArgument
from dealprints.plumbing.rows import Columns

EXAMPLE = "dealprints system check flannery"

_COLUMNS: Columns = {
    "kind": "text",
    "auction": "text",
    "call": "text",
    "probability": "share",
    "example": "text",
}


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
        print_rows(_COLUMNS, rows, row_format, digits)
    elif findings:
        for row, finding in zip(rows, findings, strict=True):
            row["line"] = finding.rule and f"{Path(finding.rule.file).name}:{finding.rule.line}"
        print_rows({**_COLUMNS, "line": "text"}, rows, row_format, digits)
    else:
        print("No hole and no dead rule.")
    if any(finding.kind != "overlap" for finding in findings):
        raise typer.Exit(1)
