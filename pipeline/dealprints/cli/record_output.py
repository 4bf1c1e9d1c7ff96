"""What the commands about real deals share: their sources, and printing the records that they find."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from dealprints.cli.filter_options import print_words
from dealprints.cli.rows import RowFormat, print_frame, print_rows, printing_to, row_formats
from dealprints.formats.write import DealFormat, chosen_formats, deal_writer, output_stream, parse_show
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.progress import note
from dealprints.plumbing.text import listed

if TYPE_CHECKING:
    import polars as pl

    from dealprints.archives.breakdown import Breakdown
    from dealprints.archives.search import RecordSearch
    from dealprints.archives.sources import Reading, Source
    from dealprints.cards.seats import Seat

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
        outputs: str | Sequence[str] | None,
        record_format: RecordFormat | None,
        limit: int | None,
        verbose: bool,
        verb: str = "found",
    ) -> None:
        self._search, self._sources, self._limit, self._verbose = search, sources, limit, verbose
        self._outputs = [outputs] if isinstance(outputs, str) else list(dict.fromkeys(outputs or ["-"]))
        self._to_file, self._format = self._outputs != ["-"], record_format
        self._verb, self._stopped = verb, False

    def records(self, show: str | None, count: bool, digits: int | None) -> None:
        tables = {
            name: RowFormat(self._format or "markdown")
            for name in self._outputs
            if self._format in ("table", "markdown") or (not self._format and _ending(name) == ".md")
        }
        # A bar would be torn up by records that scroll past on the same screen.
        reading = self._reading(scrolls=sys.stdout.isatty() and not (self._to_file or count or tables))
        if count and not self._to_file:
            sizes = self._search.each(lambda found: len(found.rows), reading, self._limit)
            found = sum(self._until_stopped(sizes))
        else:
            found = self._write(reading, tables, show, digits)
        if count and self._format in ("csv", "json"):
            print_rows({"count": "number"}, [{"count": found}], RowFormat(self._format))
        elif count:
            if sys.stdout.isatty():  # a script gets the number alone
                self._print_question(RowFormat.TABLE)
            print(found)
        self._conclude(reading, found)

    def breakdown(self, breakdown: Breakdown, digits: int | None) -> None:
        import polars as pl

        if self._format and self._format.name not in RowFormat.__members__:
            raise InputError(f"--by and --mean give rows, not deals: use --format {listed(RowFormat)}")
        names = row_formats(self._outputs, RowFormat(self._format) if self._format else None)
        reading = self._reading(scrolls=False)
        with ExitStack() as stack:
            streams = [stack.enter_context(output_stream(name)) for name in names]
            parts = list(self._until_stopped(self._search.each(breakdown.part, reading, self._limit)))
            table = breakdown.table(parts)
            rounded = table.with_columns(
                pl.col(r"^(mean_tricks|(mean|sd)\(.*)$").round(2).cast(pl.Decimal(30, 2))
            )
            for stream, name in zip(streams, names.values(), strict=True):
                with printing_to(stream):
                    self._print_question(row_format := RowFormat(str(name)))
                    shown = rounded if row_format.for_people and digits is None else table
                    print_frame(shown, breakdown.kinds, row_format, digits)
        self._conclude(reading, sum(found for found, _ in parts))

    def _write(
        self, reading: Reading, tables: dict[str, RowFormat], show: str | None, digits: int | None
    ) -> int:
        """Deals are written as they are found. A table waits for them all."""
        import polars as pl

        from dealprints.archives.sources import FIELDS
        from dealprints.formats.writers.base import may_show_results, turns_of

        others, seats = [name for name in self._outputs if name not in tables], parse_show(show)
        deal_format = DealFormat(self._format) if self._format and others else None
        formats = list(chosen_formats(others, deal_format).values()) if others else []
        columns = _columns_for(formats, FIELDS, bool(tables)) if formats else list(_TABLE_COLUMNS)
        is_for_people = formats == [DealFormat.DIAGRAM] and not self._to_file
        if len(seats) < 4:  # the filter would tell of the hidden hands
            self._search = replace(self._search, question=None)
        found, tags, held = 0, set(), []
        with ExitStack() as stack:
            streams = [stack.enter_context(output_stream(name)) for name in tables]
            writer = stack.enter_context(deal_writer(others, deal_format, show=show)) if others else None
            if self._search.solves and not (
                writer.takes_results() if writer and not tables else may_show_results(seats)
            ):
                self._search = replace(self._search, solves=False)
            for frame in self._frames(reading, columns):
                if "raw" in frame:
                    tags |= _other_tags(frame)
                    frame = frame.drop("raw")
                if is_for_people and not found:
                    self._print_question(RowFormat.TABLE)
                if writer:
                    follows = self._search.rotates and len(seats) < 4
                    writer.write(writer.encode(frame.with_columns(turns_of(frame)) if follows else frame))
                if tables:
                    held.append(self._for_a_table(frame, seats))
                found += len(frame)
            for stream, row_format in zip(streams, tables.values(), strict=True):
                with printing_to(stream):
                    self._print_question(row_format)
                    print_records(pl.concat(held), row_format, digits)
        if tags:
            note(f"note: a record has no place for these tags, which are left out: {', '.join(sorted(tags))}")
        return found

    def _for_a_table(self, records: pl.DataFrame, seats: Sequence[Seat]) -> pl.DataFrame:
        """Under rotation, the hands that are shown follow the seat that passed as South."""
        import polars as pl

        from dealprints.formats.bulk import deal_texts, holdings_from_text
        from dealprints.formats.record import RECORD_SCHEMA
        from dealprints.formats.writers.base import turns_of

        holdings, rotates = holdings_from_text(records["deal"]), self._search.rotates
        turns = turns_of(records) if rotates else pl.lit(0)
        deal = pl.coalesce(
            pl.when(turns == turn).then(deal_texts(holdings, [seat.after(turn) for seat in seats]))
            for turn in range(4 if rotates else 1)
        )
        added = [name for name in records.columns if name not in RECORD_SCHEMA]
        return records.with_columns(deal=deal).select(*_TABLE_COLUMNS, *["south_seat"] * rotates, *added)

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

    def _print_question(self, row_format: RowFormat) -> None:
        if self._search.question and row_format.for_people:
            print_words(self._search.question(), row_format)
            print(flush=True)

    def _conclude(self, reading: Reading, found: int) -> None:
        conclude(f"{reading.summary()}; {found:,} {self._verb}{' before Ctrl-C' * self._stopped}")
        if self._stopped:
            raise KeyboardInterrupt


def _ending(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _columns_for(formats: list[DealFormat], fields: Sequence[str], has_table: bool) -> list[str]:
    """Fetching the fields of the records found takes longer than finding them, so none is fetched in vain."""
    if formats == [DealFormat.ONELINE] and not has_table:
        return ["deal"]
    if formats == [DealFormat.DIAGRAM]:
        return [name for name in fields if name not in ("play", "scoring", "dealprint", "generic", "doubts")]
    return [*fields, *["raw"] * (DealFormat.PBN in formats or DealFormat.LIN in formats)]


def print_records(records: pl.DataFrame, row_format: RowFormat, digits: int | None) -> None:
    """A table for people, without the columns that no record fills."""
    filled = [each.name for each in records if records.is_empty() or each.null_count() < len(records)]
    print_frame(
        records.select(filled), dict.fromkeys(("group", "line", "board"), "label"), row_format, digits
    )


def _other_tags(records: pl.DataFrame) -> set[str]:
    """The PBN tags that say something in the records' own text, and that no column holds."""
    from dealprints.formats.readers.pbn import TAGS_KEPT

    openings = records["raw"].str.extract_all(r'(?m)^\[\w{1,40} "[^"?]').explode().drop_nulls()
    kept = TAGS_KEPT | ({"optimumresulttable", "optimumscore", "parcontract"} if "par" in records else set())
    return {tag for tag in openings.str.extract(r"(\w+)").unique() if tag.lower() not in kept}


def conclude(summary: str) -> None:
    """The last line on stderr, which follows the results on a screen that shows both."""
    print(end="", flush=True)
    note(summary)
