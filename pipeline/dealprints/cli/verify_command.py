from typing import Annotated

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.text import printable

EXAMPLE = "dealprints verify"


def command(
    out: Annotated[str, typer.Option(metavar="DIR|URL", help="Where the dataset is.")] = "outputs",
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Check a dataset: checksums, every row, totals and published figures."""
    from dataclasses import asdict, fields

    from dealprints.verification.run import Finding, conclusion, failure_summary, findings

    found = []
    for finding in findings(out):
        found.append(finding)
        if row_format is RowFormat.TABLE:
            result = finding.result.upper() if finding.result in ("failed", "unchecked") else finding.result
            print(f"{result:<6}  {printable(str(finding))}", flush=True)
    if row_format is not RowFormat.TABLE:
        print_rows({field.name: "text" for field in fields(Finding)}, map(asdict, found), row_format, digits)
    if failed := [finding for finding in found if finding.result == "failed"]:
        raise DealprintsError(f"{failure_summary(failed)}. The first is {failed[0]}")
    if row_format is RowFormat.TABLE:
        print(conclusion(found))
