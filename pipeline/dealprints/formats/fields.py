"""A record's lesser fields, from any file's spelling to ours.

Each function raises InputError for text that it cannot read.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from dealprints.cards.calls import PASS, SPELLINGS
from dealprints.cards.holdings import CARDS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.formats.auctions import is_finished
from dealprints.formats.drafts import MAX_FIELD_CHARACTERS
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, plain, quoted

T = TypeVar("T")

_BOARD = re.compile(r"#?([0-9]{1,18})(?:\.0*)?")
_CONTRACT = re.compile(r"([1-7])(NT?|[CDHS])(XX|X|R|)")
_PASSED_OUT = frozenset({"P", "PAS", "PASS", "AP", "ALLPASS", "PASSED", "PASSOUT", "PASSEDOUT"})
_TRICKS = re.compile(r"(NS|EW|DOWN|[-+]|)([0-9]{1,2})(?:\.0*|(?:NS|EW)[0-9]{1,2})?")
_YEAR_FIRST = re.compile(
    r"([0-9?]{4})(?:[-./]([0-9?]{1,2})(?:[-./]([0-9?]{1,2}))?|([0-9?]{2})([0-9?]{2})?)?\.*"
)
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-./])([0-9]{1,2})\2([0-9]{4})")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAY, _MONTH, _YEAR = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", "(?P<month>[a-z]{3,9})", "(?P<year>[0-9]{4})"
_SPELLED_DATES = [
    re.compile(
        rf"(?:[a-z]{{3,9}},? )??{'[-./, ]*+'.join(parts)}(?![0-9]).*"
    )  # a weekday before, a time after
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY), (_MONTH, _YEAR))
]
_TIME = re.compile(r"[ T:][0-9]")
_ROOMS = {"O": "Open", "OPEN": "Open", "C": "Closed", "CLOSED": "Closed"}
_VULNERABLE = {
    **dict.fromkeys(("O", "0", "Z", "NEITHER", "NIL", "NOBODY"), "None"),
    **dict.fromkeys(("N", "S", "SN"), "NS"),
    **dict.fromkeys(("E", "W", "WE"), "EW"),
    "B": "All",
}

_CALLS = {form(text): call for text, call in SPELLINGS.items() for form in (str.upper, str.lower, str.title)}
_ALL_PASS = ("ALLPASS", "AP", "A")
_ANNOTATION = re.compile(r"=[0-9]+=?|\$[0-9]+|\^[0-9ILR]|[!?*:|]")
_CALL = re.compile(
    rf"""({"|".join(sorted([*SPELLINGS, *_ALL_PASS], key=len, reverse=True))})
      | (?:=([0-9]++)=?|\^([0-9]))               # points to a footnote
      | (?<![!?])(!)(?![!?])                     # an alert; `!!` and `!?` are opinions
      | \$[0-9]++|\^[ILR]|[!?*:|]
      | (\S)""",
    re.VERBOSE,
)
_THREE_PASSES = f" {PASS}" * 3
_GAP = "--"
_CARD = re.compile("([SHDC][2-9TJQKA])|([-+])|(\\S)")
_LIN_CARD = re.compile(r"[SHDC][2-9TJQKA]?|\S")


class Tricks(NamedTuple):
    number: int
    of: str  # NS or EW for one side's, + or - for over or under the contract, else declarer's


class Auction(NamedTuple):
    calls: str  # with spaces between
    skipped: int  # the seats marked `-` before the first call
    marks: tuple[tuple[int, str], ...] = ()  # a call's place, and its footnote's number or "" for an alert


def read_field(read: Callable[[str], T | None], text: str) -> T | None:
    """`read(text)`, unless the text is a way of saying "unknown". For a vulnerability, `-` is nobody."""
    if len(text) > MAX_FIELD_CHARACTERS and read is not read_auction:
        raise InputError(
            f"{quoted(text, 20)} is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters"
        )
    word = text.strip()
    return None if word in ("", "?") or (word == "-" and read is not read_vulnerable) else read(word)


def read_name(text: str) -> str:
    return unicodedata.normalize("NFC", text)  # an accent is the same, however it was typed


def read_notes(text: str) -> str:
    return read_name("\n".join(map(str.rstrip, text.split("\n"))))


def read_room(text: str) -> str:
    return _ROOMS.get(compact(text), text)


def read_board(text: str) -> int:
    if text.isdecimal() and len(text) < 19:
        return int(text)
    if found := _BOARD.fullmatch(compact(text)):
        return int(found[1])
    raise _is_not(text, "a board number")


def read_seat(text: str) -> str:
    return Seat.parse(text.removeprefix("^")).letter


def read_vulnerable(text: str) -> str:
    return _VULNERABLE.get(compact(text)) or Vulnerability.parse(text).label


def read_contract(text: str) -> str:
    word = compact(text)
    if found := _CONTRACT.fullmatch(word):
        level, strain, doubling = found.groups()
        return level + {"N": "NT"}.get(strain, strain) + doubling.replace("R", "XX")
    if word in _PASSED_OUT:
        return PASS
    raise _is_not(text, "a contract")


def read_tricks(text: str) -> Tricks:
    word = compact(text).removeprefix("^")
    found = _TRICKS.fullmatch("+0" if word == "=" else word)
    if found and int(found[2]) <= 13:
        return Tricks(int(found[2]), found[1].replace("DOWN", "-"))
    raise _is_not(text, "a number of tricks")


def read_card(text: str) -> str:
    if (card := compact(text).replace("10", "T")) in CARDS:
        return card
    raise _is_not(text, "a card")


def read_date(text: str) -> str | None:
    """ISO text, as far as the digits are known."""
    word = _TIME.split(plain(text).strip())[0]
    if not word.strip("?.-/0 "):
        return None
    if spelled := _spelled_date(plain(text).lower()):
        parts = spelled
    elif found := _YEAR_FIRST.fullmatch(word):
        parts = [found[1], found[2] or found[4] or "?", found[3] or found[5] or "?"]
    elif found := _YEAR_LAST.fullmatch(word):
        parts = [found[4], *_month_and_day(text, *found.groups()[:3])]
    else:
        raise _is_not(text, "a date")
    known = next((place for place, part in enumerate(parts) if "?" in part or not int(part)), 3)
    try:
        date = datetime.date(*(int(part) if place < known else 1 for place, part in enumerate(parts)))
    except ValueError:
        raise _is_not(text, "a date") from None
    return date.isoformat()[: 1 + 3 * known] if known else None


def _spelled_date(text: str) -> list[str] | None:
    """Year, month and day, where the month is an English word or the start of one."""
    for form in _SPELLED_DATES:
        if found := form.fullmatch(text):
            for number, month in enumerate(_MONTHS, 1):
                if month.startswith(found["month"]):
                    return [found["year"], str(number), found.groupdict().get("day", "?")]
    return None


def _month_and_day(text: str, first: str, mark: str, second: str) -> tuple[str, str]:
    if int(second) > 12:
        return first, second
    if int(first) > 12 or int(first) == int(second) or mark == ".":  # dots are never used month first
        return second, first
    raise InputError(f"the date {quoted(text)} could have the day or the month first")


def read_auction(text: str) -> Auction | None:
    """From calls in any format's spelling, apart or run together, with their annotations."""
    try:
        calls, skipped, marks = " ".join(map(_CALLS.__getitem__, text.split())), 0, None
    except KeyError:
        calls, skipped, marks = _untidy_calls(text)
    bidding, closing, beyond = calls.partition(_THREE_PASSES)
    if beyond and beyond.replace(PASS, "").strip():
        raise InputError("the auction goes on after three passes")
    return Auction(bidding + closing, skipped, marks or ()) if calls else None


def _untidy_calls(text: str) -> Auction:
    bare = (text if text.isascii() else plain(text)).upper().replace("ALL PASS", "AP")
    calls: list[str] = []
    marks, skipped = [], 0
    for found in _CALL.finditer(bare):
        word, stray = found[1], found[5]
        if word in _ALL_PASS:
            while not is_finished(calls):
                calls.append(PASS)
        elif word:
            calls.append(SPELLINGS[word])
        elif stray == "-" and not calls:
            skipped += 1
        elif stray in ("-", "+"):  # the calls from here on are not known
            break
        elif stray:
            before = bare[: found.start()].rpartition(" ")[2].rpartition("\n")[2][-4:]
            raise InputError(
                f"{quoted(before + bare[found.start() :].split()[0], 12)} in the auction is not a call"
            )
        elif found.lastindex and calls:
            marks.append((len(calls) - 1, found[2] or found[3] or ""))
    return Auction(" ".join(calls), skipped, tuple(marks))


def lin_cards(text: str) -> list[str]:
    """The cards of a play in LIN, where one may be a suit alone. Whatever else is there stays as it is."""
    return _LIN_CARD.findall(_ANNOTATION.sub(" ", plain(text).upper()).replace("10", "T"))


def read_cards(text: str) -> str:
    """Played cards run together, with two dashes for a card that is not given."""
    bare = _ANNOTATION.sub(" ", plain(text).upper()).replace("10", "T")
    cards = []
    for found in _CARD.finditer(bare):
        if found[3]:
            raise InputError(f"{quoted(bare[found.start() :].split()[0], 12)} in the play is not a card")
        cards.append(found[1] or _GAP)
    if any(card != _GAP for card in cards[52:]):
        raise InputError("the play has more than 52 cards")
    return "".join(cards[:52])


def _is_not(text: str, what: str) -> InputError:
    return InputError(f"{quoted(text)} is not {what}")
