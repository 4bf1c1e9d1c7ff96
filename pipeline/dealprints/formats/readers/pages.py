"""What every reader of text works with: a page of whole lines, and the description of its format."""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from dealprints.formats.drafts import Draft
from dealprints.formats.record import Problem

# For the marks of formats: four suits, with dots between.
DOTTED_HAND = r"\.".join([r"[0-9A-Za-z-]*"] * 4)

DraftOrWarning = Draft | Problem  # a record, good or bad, or a warning


class Line(NamedTuple):
    number: int
    start: int  # its place on the page
    text: str


class Page:
    """Some whole lines of a file. The last record on a page may go on, unless the page is `final`."""

    def __init__(self, text: str, first_line: int, *, final: bool) -> None:
        self.text = text
        self.final = final
        self._place, self._line = 0, first_line

    def line_at(self, place: int) -> int:
        """Counts from the place last asked for, so ask in about the order of the text."""
        if place >= self._place:
            self._line += self.text.count("\n", self._place, place)
        else:
            self._line -= self.text.count("\n", place, self._place)
        self._place = place
        return self._line

    def lines(self) -> Iterator[Line]:
        start = 0
        for number, text in enumerate(self.text.replace("\u00a0", " ").split("\n")[:-1], self.line_at(0)):
            yield Line(number, start, text)
            start += len(text) + 1

    def warning(self, place: int, kind: str, cause: str) -> Problem:
        return Problem("", self.line_at(place), cause, kind)


# Yields the records that are surely whole, and returns the text to put before the next page.
PageDrafts = Generator[DraftOrWarning, None, str]
# One that remembers anything is a dataclass, so that what it remembers can be copied and compared.
PageReader = Callable[[Page], PageDrafts]


class Format(NamedTuple):
    """How to find a format in a text, and to read it. In its patterns, `^` and `$` are a line's ends."""

    name: str
    reader: Callable[[], PageReader]
    mark: str  # shows that a record is there. polars reads it too, so it has no look-around
    line: str = "(?!)"  # how its lines start: where two formats meet, this says who gets those between
    quotes: str = "(?!)"  # its comments and free text, where another format's mark is only quoted
    one_line: bool = False  # a record is a line, and the format around it goes on afterwards
