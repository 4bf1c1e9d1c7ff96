"""The formats of text that we read, and how to tell which of them each part of a text is in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import polars as pl

from dealprints.formats.readers import (
    acbl,
    bigdeal,
    deal_lines,
    dealer,
    handviewer,
    lin,
    machines,
    okbridge,
    pbn,
    rbn,
    tables,
)
from dealprints.formats.readers.pages import DraftOrWarning, Format, Page, PageDrafts, PageReader
from dealprints.plumbing.errors import InputError

MAX_LINE_CHARACTERS = 16 << 20
MAX_RECORD_CHARACTERS = 4 << 20  # a record is ended there, which bounds both memory and rereading

# Of two formats on one line, the earlier here can quote the later.
FORMATS = {
    each.name: each
    for each in (
        *(tables.JSON, acbl.FORMAT, tables.CSV, pbn.FORMAT, rbn.RBN, rbn.RBX, handviewer.FORMAT, lin.FORMAT),
        *(okbridge.FORMAT, dealer.FORMAT, bigdeal.FORMAT, machines.DLM, deal_lines.FORMAT),
    )
}

_ANY_QUOTES = "|".join(
    (
        r'(?:^|(?<=\]))[ \t]*+\{(?!\s*+")[^}]*+|^[ \t]*+[%;](?![{;]).*',  # comments
        r'(?<=\w) ++"[^"\n]*+"(?= *+\])',  # the value of a tag
        tables.JSON.quotes,
        lin.FORMAT.quotes,
    )
)
_SHORT_TEXT = 1000
_LEAD_IN = 1 << 13  # the most text of a record, with its file's header, that may stand before its mark


class _Marked(NamedTuple):
    """A line that holds a format's mark."""

    format: Format
    start: int
    end: int


def first_format(text: str, *, whole: bool) -> Format | None:
    """The format of the first record. A quoted one counts only if the `whole` text has no other."""
    text = text.replace("\u00a0", " ")
    if _has_marks(text, None):
        for quotes in (_ANY_QUOTES, "(?!)")[: 1 + whole]:
            if marked := next(_marked(text, None, quotes, 0, 0), None):
                return marked.format
    return None


@dataclass
class TextReader:
    """Reads a text block by block, and gives each stretch of it to the reader of its format.

    It holds all that the text so far can mean for the rest, so two that are equal will read the rest alike.
    """

    host: str  # the format that is being read
    line: int = 1  # where `rest` starts
    rest: str = ""
    readers: dict[str, PageReader] = field(default_factory=dict)

    def read(self, block: str, *, final: bool) -> Iterator[DraftOrWarning]:
        self._check_length(block)
        text = self.rest + block + "\n" * (final and not (block or self.rest).endswith("\n"))
        # The last lines wait, since they may turn out to open a record of another format.
        limit = len(text) if final else text.rfind("\n", 0, max(len(text) - _LEAD_IN, 0)) + 1
        place, rest = 0, ""
        for name, end in self._stretches(text, limit):
            yield from self._read_page(name, text[place:end], final=True)
            place = end
        if place < limit:
            is_overlong = len(self.rest) > MAX_RECORD_CHARACTERS + _LEAD_IN
            rest = yield from self._read_page(self.host, text[place:limit], final=final or is_overlong)
        self.rest = rest + text[max(place, limit) :]

    def _read_page(self, name: str, text: str, *, final: bool) -> PageDrafts:
        if name not in self.readers:
            self.readers[name] = FORMATS[name].reader()
        page = Page(text, self.line, final=final)
        rest = yield from self.readers[name](page)
        self.line = page.line_at(len(text)) - rest.count("\n")
        return rest

    def _stretches(self, text: str, limit: int) -> Iterator[tuple[str, int]]:
        """The format and end of each stretch that another one follows. `host` is that of the last."""
        text = text.replace("\u00a0", " ")
        if not limit or not _has_marks(text, self.host):
            return
        place = 0
        marks = _marked(text, self.host, FORMATS[self.host].quotes, 0, 0)
        while (marked := next(marks, None)) and marked.end:
            host, guest = FORMATS[self.host], marked.format
            start = _start_of_record(text, place, marked, host)
            if start >= limit:
                return
            yield host.name, start
            if guest.one_line and not host.one_line:
                yield guest.name, marked.end
                place = marked.end
            else:
                self.host, place = guest.name, start
                marks = _marked(text, guest.name, guest.quotes, start, marked.end)

    def _check_length(self, block: str) -> None:
        unended = len(self.rest) - self.rest.rfind("\n") - 1
        if unended + (block.index("\n") if "\n" in block else len(block)) > MAX_LINE_CHARACTERS:
            line = self.line + self.rest.count("\n")
            self.rest = self.rest[: len(self.rest) - unended]
            raise LineTooLong(
                f"{line}: a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            )


class LineTooLong(InputError):
    """Its message starts with the line's number. The reader can still finish the lines before it."""


@cache
def _marks(host: str | None) -> str:
    marks = (f"(?P<f{at}>{each.mark})" for at, each in enumerate(FORMATS.values()) if each.name != host)
    return f"(?m){'|'.join(marks)}"


def _has_marks(text: str, host: str | None) -> bool:
    """Whether any format but `host` shows. In all but a short text, polars says no far sooner than `re`."""
    if re.compile(_marks(host)).search(
        text, 0, _SHORT_TEXT if host is None or len(text) < _SHORT_TEXT else 0
    ):
        return True
    return len(text) >= _SHORT_TEXT and bool(pl.Series([text]).str.contains(_marks(host)).item())


def _marked(text: str, host: str | None, quotes: str, start: int, place: int) -> Iterator[_Marked]:
    """The lines from `place` on with a mark that is not `host`'s, nor within `quotes` from `start` on."""
    marks, formats = re.compile(_marks(host)), list(FORMATS.values())
    quoting = re.compile(quotes, re.MULTILINE)
    while found := marks.search(text, place):
        start = _past_quotes(quoting, text, start, found.start())
        if start > found.start():
            place = start
            continue
        guest = formats[int(str(found.lastgroup)[1:])]
        line = _Marked(guest, text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start()) + 1)
        place = line.end or len(text)
        outranked = host and formats.index(FORMATS[host]) < formats.index(guest)
        if not (host and outranked and re.search(FORMATS[host].mark, text[line.start : place], re.MULTILINE)):
            yield line


def _past_quotes(quoting: re.Pattern[str], text: str, start: int, place: int) -> int:
    """`place`, or the end of a quotation around it. The search stops soon after it, since many may follow."""
    while (quote := quoting.search(text, start, place + _SHORT_TEXT)) and quote.start() <= place:
        start = max((quoting.match(text, quote.start()) or quote).end(), quote.start() + 1)
        if start > place:
            return start
    return place


def _start_of_record(text: str, place: int, marked: _Marked, host: Format) -> int:
    """The first line of the marked format after the last of the host's."""
    start = end = marked.start
    while end > max(place, marked.start - _LEAD_IN) and not marked.format.one_line:
        above = text.rfind("\n", 0, end - 1) + 1
        line = text[above : end - 1].strip()
        if re.match(host.line, line) or re.search(host.mark, line):
            break
        start, end = above if re.match(marked.format.line, line) else start, above
    return start
