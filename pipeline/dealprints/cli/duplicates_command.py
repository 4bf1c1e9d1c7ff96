"""`dealprints duplicates`."""

from enum import StrEnum
from typing import Annotated

import typer

from dealprints.cli.record_output import SourcesArgument, VerboseOption, conclude, print_records
from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat
from dealprints.formats.write import DealFormat, deal_writer
from dealprints.plumbing.progress import note
from dealprints.plumbing.text import counted

EXAMPLE = "dealprints deal -n 100 --format pbn | dealprints duplicates - --match generic"

_TABLE_COLUMNS = ("file", "line", "event", "date", "board", "deal")
_ROWS_AT_ONCE = 1 << 15


class Match(StrEnum):
    EXACT = "exact"
    ROTATED = "rotated"
    GENERIC = "generic"


def command(
    sources: SourcesArgument,
    match: Annotated[
        Match,
        typer.Option(
            "--match",
            case_sensitive=False,
            help="The same cards in the same seats; the same but for rotation and the order of the suits; "
            "or the same generic dealprint.",
        ),
    ] = Match.ROTATED,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
    verbose: VerboseOption = False,
) -> None:
    """List deals that were played more than once.

    One board played at several tables is one deal, not a duplicate.
    """
    from dealprints.archives.duplicates import repeated_records
    from dealprints.archives.sources import FIELDS, Reading

    reading = Reading(sources, report=note, verbose=verbose, sightings=True)
    if row_format.for_people:
        records = repeated_records(reading, match, [*_TABLE_COLUMNS, *["generic"] * (match is Match.GENERIC)])
        if len(records):
            print_records(records, row_format, digits)
        else:
            print("No deal is repeated.")
    else:
        records = repeated_records(reading, match, FIELDS)
        with deal_writer(None, DealFormat(row_format)) as writer:
            for start in range(0, max(len(records), 1), _ROWS_AT_ONCE):
                writer.write(writer.encode(records.slice(start, _ROWS_AT_ONCE)))
    conclude(f"{reading.summary()}; {counted(records['group'].n_unique(), 'group')} found")
