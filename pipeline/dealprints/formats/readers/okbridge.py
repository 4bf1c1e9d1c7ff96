"""OKbridge's text logs: a diagram in three columns, then the auction and the result."""

import re

from dealprints.formats.drafts import Draft, deal_text
from dealprints.formats.readers.pages import Format, Line, Page, PageDrafts

_LONG_SUIT = re.compile(r". ([2-9TJQKA]{11,13})")
_SECOND_LINE = re.compile(r"[\s>]*+Board *+(\S*+).{0,40}?Vul: *+(\S*+)[ \t]*+$")
_SEATS_HEADING = re.compile(r"\s*+West +North +East +South\s*+$")
_LEAD = re.compile(r"Opening lead: *+(\S{2,3})(?!\S)")
_RESULT = re.compile(r"Result: *+(Made|Down) *+([0-9]{1,2})", re.IGNORECASE)
_TRICK = re.compile(r" *+[0-9]{1,2}\.?((?: ++[SHDC](?:10|[2-9TJQKA])){1,4}) *+$")
_CALLS = re.compile(r"(?> *+(?:Pass|Dbl|Rdbl|[1-7](?:NT|[CDHS]))\*?(?!\S))++ *+$", re.IGNORECASE)
_SCORING = re.compile("(?:IMP|MP)(?=-)")
_COLUMN, _CALL_COLUMN, _DIAGRAM_ROWS, _MOST_ROWS = 12, 9, 11, 200
_CORNERS = ((1, 1), (4, 2), (7, 1), (4, 0))  # the row and column of each hand's spades, from North


def _read(page: Page) -> PageDrafts:
    record: list[Line] = []
    above = Line(0, 0, "")
    for line in page.lines():
        if _starts_record(above.text, line.text):
            if record:
                yield _draft([row for row in record if row is not above])
            record = [above]
        if 0 < len(record) < _MOST_ROWS:
            record.append(line)
        above = line
    if not page.final and 0 < len(record) < _MOST_ROWS:
        return page.text[record[0].start :]
    if record:
        yield _draft(record)
    return "" if page.final else page.text[above.start :]


def _starts_record(upper: str, lower: str) -> bool:
    return "Dlr:" in upper and bool(_SECOND_LINE.match(lower))


def _draft(lines: list[Line]) -> Draft:
    texts = [line.text.expandtabs() for line in lines]
    margin = max(texts[0].index("Dlr:") - 2 * _COLUMN, 0)
    rows = [text[margin:] for text in texts] + [""] * _DIAGRAM_ROWS
    hands = [[_suit(rows[top + suit], column) for suit in range(4)] for top, column in _CORNERS]
    draft = Draft(lines[0].number, "", deal_text("N", hands))
    draft.north, draft.east, draft.south, draft.west = (_cell(rows[top - 1], at) for top, at in _CORNERS)
    draft.event = _cell(rows[0], 0)
    draft.scoring = "".join(_SCORING.findall(draft.event)[:1])
    draft.dealer = (rows[0].partition("Dlr:")[2].split() or [""])[0]
    if second := _SECOND_LINE.match(lines[1].text):
        draft.board, draft.vulnerable = second.groups()
    end = _read_below(draft, rows)
    draft.raw = "\n".join(line.text for line in lines[:end]).rstrip()
    return draft


def _cell(row: str, column: int) -> str:
    return row[column * _COLUMN :][: None if column == 2 else _COLUMN].strip()


def _suit(row: str, column: int) -> str:
    """The ranks after the suit's letter. Eleven or more run on past the column."""
    cell = row[column * _COLUMN :]
    long_suit = _LONG_SUIT.match(cell)
    return long_suit[1] if long_suit else cell[1:_COLUMN]


def _read_below(draft: Draft, rows: list[str]) -> int:
    """The auction, result and play; returns the row after the last that belongs to the record."""
    end = _DIAGRAM_ROWS
    heading = next((at for at, row in enumerate(rows) if _SEATS_HEADING.match(row)), None)
    if heading is not None:
        end = _read_auction(draft, rows, heading + 1)
    tricks = []
    for at, row in enumerate(rows[end:], end):
        lead, result, trick = _LEAD.search(row), _RESULT.search(row), _TRICK.match(row)
        if lead and not draft.lead:
            draft.lead = lead[1]
        if result and not draft.tricks:
            draft.tricks = str(6 + int(result[2])) if result[1].lower() == "made" else f"down {result[2]}"
        if trick:
            tricks.append(trick[1])
        if lead or result or trick or row.startswith("Score:") or (at == end and "claim" in row):
            end = at + 1
    draft.play = " ".join(tricks)
    return end


def _read_auction(draft: Draft, rows: list[str], start: int) -> int:
    start += bool(rows[start].strip()) and not _CALLS.match(rows[start])  # the players' names
    start += not rows[start].strip()
    end = start
    while rows[end].strip() and not _LEAD.search(rows[end]):
        end += 1
    if end > start:
        # The column says who called first; the passes that a log leaves out before that are put back.
        first = round((len(rows[start]) - len(rows[start].lstrip())) / _CALL_COLUMN)
        dealer = "WNES".find(draft.dealer[:1].upper() or "?")
        draft.auction = "Pass " * ((first - dealer) % 4 if dealer >= 0 else 0) + " ".join(rows[start:end])
        draft.first_caller = "" if dealer >= 0 else "WNES"[first % 4]
        draft.auction = draft.auction.replace("*", "!")
    return end


FORMAT = Format(
    "OKbridge",
    lambda: _read,
    mark=r"Dlr:.*\n[ \t>]*Board.*Vul: *[^ \n]*[ \t]*$",
    line=r"[> ]*(?:[SHDC] [2-9TJQKA]*(?:  |$)|Opening lead:|Score:|[0-9]+\.?  )",
)
