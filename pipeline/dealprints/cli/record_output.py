"""What the commands about real deals share: their sources, and printing the records that they find."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from dealprints.cli.deal_output import chosen_format, deal_writer, output_stream, refuse_to_overwrite
from dealprints.cli.rows import ROW_ENDINGS, RowFormat, print_frame, print_rows, printing_to
from dealprints.formats.write import DealFormat, parse_show
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.progress import note

if TYPE_CHECKING:
    import polars as pl

    from dealprints.archives.breakdown import Breakdown
    from dealprints.archives.search import RecordSearch
    from dealprints.archives.sources import Reading, Source

T = TypeVar("T")

RecordFormat = StrEnum("RecordFormat", [*DealFormat.__members__, "TABLE", "MARKDOWN"])  # type: ignore[misc]

SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="Deal files, folders or zips of them, archives, or - for standard input.",
        show_default=False,
    ),
]
RecordFormatOption = Annotated[
    RecordFormat | None,
    typer.Option("--format", case_sensitive=False, help="By default diagram, or what -o's ending says."),
]
LimitOption = Annotated[int | None, typer.Option("--limit", metavar="N", min=0, help="Stop after N records.")]
CountOption = Annotated[bool, typer.Option("--count", help="Print only how many records there are.")]
VerboseOption = Annotated[
    bool, typer.Option("--verbose", help="Name every file passed over, and every warning.")
]

# The tags whose meaning a record holds, or that say how the file was written.
_KEPT_TAGS = frozenset({
    "event", "site", "date", "board", "west", "north", "east", "south", "dealer", "vulnerable", "deal",
    "scoring", "declarer", "contract", "result", "room", "round", "stage", "hometeam", "visitteam", "auction",
    "play", "note", "lead", "unstated", "generator",
})  # fmt: skip
_TABLE_COLUMNS = (
    *("file", "line", "date", "board", "dealer", "vulnerable", "deal"),
    *("contract", "declarer", "lead", "tricks", "auction"),
)


class Printout:
    """One search, from its sources to its output. Ctrl-C while deals are solved leaves the answer so far."""

    def __init__(
        self,
        search: RecordSearch,
        sources: Sequence[Source],
        output: str | None,
        record_format: RecordFormat | None,
        limit: int | None,
        verbose: bool,
        verb: str = "found",
    ) -> None:
        refuse_to_overwrite(sources, output)
        self._search, self._sources, self._limit, self._verbose = search, sources, limit, verbose
        self._output, self._format = None if output == "-" else output, record_format
        self._verb, self._stopped = verb, False

    def records(self, show: str | None, count: bool, digits: int | None) -> None:
        as_rows = self._format in ("table", "markdown") or (not self._format and self._ending() == ".md")
        # A bar would be torn up by records that scroll past on the same screen.
        reading = self._reading(scrolls=sys.stdout.isatty() and not (self._output or count or as_rows))
        if count and not self._output:
            sizes = self._search.each(lambda found: len(found.rows), reading, self._limit)
            found = sum(self._until_stopped(sizes))
        else:
            found = self._write_table(reading, show, digits) if as_rows else self._write_deals(reading, show)
        if count and self._format in ("csv", "json"):
            print_rows({"count": "number"}, [{"count": found}], RowFormat(self._format))
        elif count:
            print(found)
        self._conclude(reading, found)

    def breakdown(self, breakdown: Breakdown, digits: int | None) -> None:
        import polars as pl

        name = self._format or (ROW_ENDINGS.get(self._ending()) if self._output else "table")
        if name not in list(RowFormat):
            raise InputError(
                f"--by gives rows, not deals: use --format {', '.join(RowFormat)}, "
                f"or a file that ends in {', '.join(ROW_ENDINGS)}"
            )
        row_format, reading = RowFormat(name), self._reading(scrolls=False)
        with output_stream(self._output) as stream:
            parts = list(self._until_stopped(self._search.each(breakdown.part, reading, self._limit)))
            table = breakdown.table(parts)
            if row_format.for_people and digits is None:
                table = table.with_columns(pl.col("mean_tricks").round(2).cast(pl.Decimal(4, 2)))
            with printing_to(stream):
                print_frame(table, breakdown.kinds, row_format, digits)
        self._conclude(reading, sum(found for found, _ in parts))

    def _write_deals(self, reading: Reading, show: str | None) -> int:
        from dealprints.archives.sources import FIELDS

        deal_format = chosen_format(self._output, DealFormat(self._format) if self._format else None)
        unused = {  # fetching the other fields of the records found takes longer than finding them
            DealFormat.DIAGRAM: {"play", "scoring", "dealprint", "generic"},
            DealFormat.ONELINE: {*FIELDS} - {"deal"},
        }.get(deal_format, set())
        converts = deal_format in (DealFormat.PBN, DealFormat.LIN)
        columns = [name for name in (*FIELDS, *["raw"] * converts) if name not in unused]
        found, tags = 0, set()
        with deal_writer(self._output, deal_format, show=show) as writer:
            if self._search.solves and not writer.takes_results():
                self._search = replace(self._search, solves=False)
            for frame in self._frames(reading, columns):
                writer.write(writer.encode(frame))
                found += len(frame)
                tags |= _other_tags(frame) if converts else set()
        if tags:
            note(f"note: a record has no place for these tags, which are left out: {', '.join(sorted(tags))}")
        return found

    def _write_table(self, reading: Reading, show: str | None, digits: int | None) -> int:
        import polars as pl

        from dealprints.formats.bulk import deal_texts, holdings_from_text
        from dealprints.formats.writers.base import may_show_results

        seats = parse_show(show)
        if self._search.solves and not may_show_results(seats):
            self._search = replace(self._search, solves=False)
        with output_stream(self._output) as stream:
            records = pl.concat(self._frames(reading, _TABLE_COLUMNS))
            records = records.with_columns(deal_texts(holdings_from_text(records["deal"]), seats))
            with printing_to(stream):
                print_records(records, RowFormat(self._format or "markdown"), digits)
        return len(records)

    def _frames(self, reading: Reading, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """If nothing is found, one empty frame gives the columns."""
        nothing = True
        for frame in self._until_stopped(self._search.frames(reading, columns, self._limit)):
            nothing = False
            yield frame
        if nothing:
            yield self._search.no_records(columns)

    def _until_stopped(self, results: Generator[T, None, None]) -> Iterator[T]:
        has_answer = False  # with none, an older output file must stay as it is
        with closing(results):
            try:
                for result in results:
                    has_answer = True
                    yield result
            except KeyboardInterrupt:
                if not (self._search.slow and has_answer):
                    raise
                self._stopped = True

    def _reading(self, scrolls: bool) -> Reading:
        from dealprints.archives.sources import Reading

        has_bar = not (scrolls or self._search.slow)  # solving has a bar of its own
        return Reading(self._sources, report=note, show_progress=has_bar, verbose=self._verbose)

    def _ending(self) -> str:
        return os.path.splitext(self._output or "")[1].lower()

    def _conclude(self, reading: Reading, found: int) -> None:
        conclude(f"{reading.summary()}; {found:,} {self._verb}{' before Ctrl-C' * self._stopped}")
        if self._stopped:
            raise KeyboardInterrupt


def print_records(records: pl.DataFrame, row_format: RowFormat, digits: int | None) -> None:
    """A table for people, without the columns that no record fills."""
    filled = [each.name for each in records if records.is_empty() or each.null_count() < len(records)]
    print_frame(
        records.select(filled), dict.fromkeys(("group", "line", "board"), "label"), row_format, digits
    )


def _other_tags(records: pl.DataFrame) -> set[str]:
    """The PBN tags that say something in the records' own text, and that no column holds."""
    openings = records["raw"].str.extract_all(r'(?m)^\[\w{1,40} "[^"?]').explode().drop_nulls()
    kept = _KEPT_TAGS | ({"optimumresulttable", "optimumscore", "parcontract"} if "par" in records else set())
    return {tag for tag in openings.str.extract(r"(\w+)").unique() if tag.lower() not in kept}


def conclude(summary: str) -> None:
    """The last line on stderr, which follows the results on a screen that shows both."""
    print(end="", flush=True)
    note(summary)
