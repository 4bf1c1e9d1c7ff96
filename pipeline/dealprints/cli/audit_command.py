"""`dealprints audit`."""

from __future__ import annotations

import textwrap
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from dealprints.cli.filter_options import SystemOption
from dealprints.cli.record_output import SourcesArgument, VerboseOption, conclude
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_frame, print_rows
from dealprints.formats.write import output_stream
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import refuse_if_read
from dealprints.plumbing.progress import note
from dealprints.plumbing.rows import Columns
from dealprints.plumbing.text import printable, quoted

if TYPE_CHECKING:
    from dealprints.archives.fairness.comparisons import FairnessTest
    from dealprints.archives.fairness.verdict import Audit

EXAMPLE = 'dealprints deal -n 1000 --format pbn | dealprints audit - --filter "nesw.voids >= 1"'

_MOST_SHOWN = 5


def command(
    sources: SourcesArgument,
    filters: Annotated[
        list[str] | None,
        typer.Option("--filter", metavar="FILTER", help="Also test how many deals pass this. Repeatable."),
    ] = None,
    system: SystemOption = "standard",
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE.html", help="Also draw it, as a web page.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Test whether deals look fairly dealt, or too wild or too flat.

    Fair deals fail about 1 audit in 100. The exit status is 0 whatever the verdict.
    """
    from dealprints.archives.fairness.audit import audit_reading
    from dealprints.archives.sources import Reading

    if output is not None and not output.lower().endswith((".html", ".htm")):
        raise InputError(
            f"-o draws a web page, so {quoted(output, 200)} should end in .html; for data use --format"
        )
    reading = Reading(sources, report=note, verbose=verbose, sightings=True)
    if output is not None:
        refuse_if_read(output)
    audit = audit_reading(reading, filters or [], system)
    if output is not None:
        from dealprints.reports.audit_page import audit_page

        with output_stream(output) as stream:
            stream.write(audit_page(audit, reading.names).encode(errors="replace"))
    if row_format.for_people:
        _print_for_people(audit, row_format, digits)
    else:
        print_frame(audit.to_frame(), {}, row_format, digits)
        conclude(audit.summary)
    conclude(reading.summary())


def _print_for_people(audit: Audit, row_format: RowFormat, digits: int | None) -> None:
    from dealprints.archives.fairness.verdict import comparisons_of, repeats_of, unusual_below

    findings = comparisons_of(audit)
    for _, same_topic in groupby(findings, lambda each: each.topic or each.name):
        _print_counts(list(same_topic), row_format, digits)
    rows = [{"test": each.name, "p-value": each.p_text, "finding": found} for each, found in findings.items()]
    print_rows(dict.fromkeys(rows[0], "text"), rows, row_format)
    _say(f"Among many p-values one is often small, so only one below {unusual_below(audit):.2g} is unusual.")
    for each in (each for each, finding in findings.items() if finding == "unusual"):
        _say(f"{_capital(each.name)}. {each.misfit}")
    if repeats := repeats_of(audit)[:_MOST_SHOWN]:
        _say(
            f"Repeated deals ({len(repeats)} of {audit.repeated_deals:,}; `dealprints duplicates` lists all):"
        )
        for repeat in repeats:
            print(
                f"\n{repeat.deal}",
                *(f"- {printable(place)}" for place in repeat.places[:_MOST_SHOWN]),
                sep="\n",
            )
    _say(audit.summary)


def _say(paragraph: str) -> None:
    print("", *textwrap.wrap(printable(paragraph), 100), sep="\n")


def _capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _print_counts(comparisons: list[FairnessTest], row_format: RowFormat, digits: int | None) -> None:
    """Comparisons that share their cells and expected counts stand side by side."""
    from decimal import Decimal

    first = comparisons[0]
    print(printable(f"{_capital(first.topic or first.name)} ({first.unit}: {first.size:,})"))
    if row_format is RowFormat.MARKDOWN:
        print()
    headings = [each.name.rpartition(" ")[2] for each in comparisons] if first.topic else ["observed"]
    rows = [
        {
            "value": cell.value,
            **{name: each.cells[place].observed for name, each in zip(headings, comparisons, strict=True)},
            "expected": Decimal(f"{first.expected(cell):.{1 if digits is None else digits}f}"),
            "probability": cell.probability,
        }
        for place, cell in enumerate(first.cells)
    ]
    if first.size:
        counts: Columns = dict.fromkeys([*headings, "expected"], "number")
        print_rows({"value": "text", **counts, "probability": "share"}, rows, row_format, digits)
    if first.note:
        _say(first.note)
    print()
