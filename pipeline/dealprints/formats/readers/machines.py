"""The files of dealing machines: BRI, DGE and DUP, which have so many bytes a board, and DLM, which is text.

None holds dealer or vulnerability: here, and only here, both follow from the board's number.
"""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from dealprints.cards.seats import dealer_of, vulnerability_of
from dealprints.formats.drafts import BadDeal, Draft, deal_text
from dealprints.formats.lines import BLOCK_BYTES, read_up_to
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.formats.writers import dlm
from dealprints.plumbing.text import quoted


class Layout(NamedTuple):
    name: str
    size: int
    shape: re.Pattern[bytes]  # of one board


LAYOUTS = (
    Layout("DUP", 156, re.compile(rb"[0-9]{78}(?:\x06|.{68}[YN][YN])", re.DOTALL)),
    Layout("BRI", 128, re.compile(rb"[0-9]{78}(?:[ \0]{4}|.{0,48}\0\0)", re.DOTALL)),
    Layout("DGE", 128, re.compile(rb"(?:\x06[ -~]*+\x03[ -~]*+\x04[ -~]*+\x05[ -~]*+){4}")),
)

_HIGH_TO_LOW = "AKQJT98765432"
_PADDING = b" \0\r\n\x1a"
_SUIT_SIGNS = re.compile("\x06([^\x03-\x06]*)\x03([^\x03-\x06]*)\x04([^\x03-\x06]*)\x05([^\x03-\x06\0]*)")
_DOCUMENT = re.compile(r"^[ \t]*+\[Document\]", re.IGNORECASE | re.MULTILINE)
_SETTING = re.compile(r"^[ \t]*+([A-Za-z][\w ]*+)=(.*)", re.MULTILINE)
_DLM_BOARD = re.compile("([a-p]{26})([0-9]{3})")


def layout_of(head: bytes) -> Layout | None:
    """The layout of the first board or, if that is damaged, of the second."""
    tries = ((layout, board * layout.size) for board in (0, 1) for layout in LAYOUTS)
    return next((layout for layout, start in tries if layout.shape.match(head, start)), None)


def read_boards(layout: Layout, head: bytes, stream: BinaryIO) -> Iterator[Draft]:
    """A board's place in the file stands for its line."""
    board, settings = 0, ""
    for place, record in enumerate(_records(layout.size, head, stream), 1):
        text, board = record.decode("latin-1"), board + 1
        first, last = text[148:151].strip(), text[153:156].strip()
        # Every board of a DUP gives its set's first and last. Sets may have been joined.
        if first.isdecimal() and (text[146:] != settings or (last == str(board - 1) != "999")):
            board, settings = max(int(first), 1), text[146:]
        if record.strip(_PADDING):
            deal = _signed_deal(text) if layout.name == "DGE" else _numbered_deal(text[:78])
            yield _board(place, text.rstrip("\0 "), deal, board)


def _records(size: int, data: bytes, stream: BinaryIO) -> Iterator[bytes]:
    place = 0
    while True:
        if len(data) - place < 2 * size:
            data, place = data[place:] + read_up_to(stream, BLOCK_BYTES), 0
        if place >= len(data):
            return
        if data[place] in b"\r\n\x1a":  # left by an editor, or by joining files
            place += 1
        else:
            yield data[place : place + size]
            place += size


def _board(line: int, raw: str, deal: str | BadDeal, board: int) -> Draft:
    return Draft(line, raw, deal, str(board), dealer_of(board).letter, vulnerability_of(board).label)


def _deal(hands: Iterable[Iterable[int]]) -> str:
    """From cards numbered from 0: the spade ace down to the club two."""
    suits = [["", "", "", ""] for _ in range(4)]
    for hand, cards in zip(suits, hands, strict=False):
        for card in cards:
            hand[card // 13] += _HIGH_TO_LOW[card % 13]
    return deal_text("N", suits)


def _numbered_deal(digits: str) -> str | BadDeal:
    if len(digits) < 78:
        return BadDeal("wrong-hand-size", "the file ends in the middle of a board")
    numbers = [digits[start : start + 2] for start in range(0, 78, 2)]
    for number in numbers:
        if not (number.isdecimal() and 1 <= int(number) <= 52):
            return BadDeal("bad-rank", f"{quoted(number)} is not a card's number, from 01 to 52")
    return _deal([int(number) - 1 for number in numbers[start : start + 13]] for start in (0, 13, 26))


def _signed_deal(text: str) -> str | BadDeal:
    hands = _SUIT_SIGNS.findall(text)
    if len(hands) != 4:
        return BadDeal("missing-hands", "the board does not have four hands of four suits")
    return deal_text("N", hands)


def _read_dlm(page: Page) -> PageDrafts:
    starts = [0, *(header.start() for header in _DOCUMENT.finditer(page.text, 1))]
    for start, end in zip(starts, [*starts[1:], len(page.text)], strict=True):
        if end == len(page.text) and not page.final:
            return page.text[start:]
        yield from _read_document(page, start, end)
    return ""


def _read_document(page: Page, start: int, end: int) -> PageDrafts:
    settings = {found[1].strip().lower(): found for found in _SETTING.finditer(page.text, start, end)}
    values = {name: found[2].strip() for name, found in settings.items()}
    numbers = {name: int(value) for name, value in values.items() if value.isdecimal() and len(value) < 5}
    boards = {int(name[6:]): name for name in values if re.fullmatch("board [0-9]{1,4}", name)}
    if "from board" in numbers and "to board" in numbers:
        first, last = numbers["from board"], numbers["to board"]
        wanted = list(range(max(first, 1), last + 1))
        checksum = numbers.get("duplicates", 0) ^ first ^ last ^ (values.get("status") == "Show")
        if numbers.get("checksum", checksum) != checksum:
            cause = f"the header's checksum is wrong, so the boards may not be {first} to {last}"
            yield page.warning(settings["checksum"].start(), "wrong-checksum", cause)
    else:
        wanted = [board for board, name in boards.items() if not values[name].startswith(dlm.FILLER)]
    for board in wanted:
        if name := boards.get(board):
            found = settings[name]
            draft = _board(page.line_at(found.start()), found[0].strip(), _lettered_deal(values[name]), board)
            copies, letters = numbers.get(f"duplicates {name[6:]}", 0), values[name][:26]
            is_read = isinstance(draft.deal, str)
            if is_read and dlm.checksum(board, letters) ^ int(values[name][26:]) not in (0, copies):
                cause = f"the checksum of board {board} is wrong"
                if copies:  # how these enter the checksum is inferred from one example, so the deal is kept
                    draft.doubt = cause
                    yield page.warning(found.start(), "wrong-checksum", cause)
                else:
                    draft.deal = BadDeal("bad-checksum", cause)
            yield draft
        else:
            yield Draft(
                page.line_at(start), "", BadDeal("missing-hands", f"board {board} is not in the file")
            )
    return ""


def _lettered_deal(value: str) -> str | BadDeal:
    found = _DLM_BOARD.fullmatch(value)
    if not found:
        return BadDeal("bad-rank", f"{quoted(value, 30)} is not 26 letters from a to p and 3 digits")
    seats = [seat for letter in found[1].encode() for seat in divmod(letter - ord("a"), 4)]
    return _deal([card for card, holder in enumerate(seats) if holder == seat] for seat in range(4))


DLM: Format = Format(
    "DLM", lambda: _read_dlm, mark="^[ \t]*Board [0-9]+=[a-p]{26}", line=r"\[Document\]|[\w ]+="
)
