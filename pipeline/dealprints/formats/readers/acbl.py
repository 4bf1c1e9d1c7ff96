"""The hand records of ACBL clubs: JSON, alone or within a saved page."""

import json
import re
from contextlib import suppress
from typing import Any

from dealprints.formats.drafts import BadDeal, Draft, deal_text
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.formats.readers.tables import JSON, json_text
from dealprints.formats.record import PLAYERS

_MARK = r'"north_spades"\s*:'
_SUITS = ("spades", "hearts", "diamonds", "clubs")
_LONGEST_RECORD = 1 << 13
_MOST_INNER_OBJECTS = 8


def _read(page: Page) -> PageDrafts:
    text = page.text
    end = 0
    for mark in re.finditer(_MARK, text):
        if found := _object_around(text, mark.start()):
            start, end, record = found
            yield _draft(page.line_at(start), text[start:end], record)
        elif page.final or len(text) - mark.start() > _LONGEST_RECORD:
            end = mark.end()
            yield Draft(page.line_at(mark.start()), "", BadDeal("bad-row", "the hand record is not JSON"))
        else:
            return text[max(end, mark.start() - _LONGEST_RECORD) :]
    return "" if page.final else text[max(end, len(text) - _LONGEST_RECORD) :]


def _object_around(text: str, place: int) -> tuple[int, int, dict[str, Any]] | None:
    """Each record is parsed alone, so that a page which is cut short or damaged costs only the bad ones."""
    start = place
    for _ in range(_MOST_INNER_OBJECTS):
        if (start := text.rfind("{", max(place - _LONGEST_RECORD, 0), start)) < 0:
            break
        with suppress(ValueError, RecursionError):
            record, size = json.JSONDecoder().raw_decode(text[start : place + _LONGEST_RECORD])
            if start + size > place and "north_spades" in record:
                return start, start + size, record
    return None


def _draft(line: int, raw: str, record: dict[str, Any]) -> Draft:
    def given(name: str) -> str:
        return json_text(record.get(name))

    deal = deal_text("N", ([given(f"{seat}_{suit}") for suit in _SUITS] for seat in PLAYERS))
    return Draft(
        line, raw, deal, given("board") or given("board_number"), given("dealer"), given("vulnerability")
    )


FORMAT = Format("ACBL", lambda: _read, _MARK, JSON.line, JSON.quotes)
