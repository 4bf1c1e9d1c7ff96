"""A record's lesser fields, from any file's spelling to ours.

Each function takes text that says something. It returns None for a way of saying "unknown", and raises
InputError for text that cannot be read.
"""

import datetime
import re
from typing import NamedTuple

from dealprints.cards.calls import PASS, SPELLINGS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.errors import InputError
from dealprints.formats.auctions import Settled, is_finished, settled
from dealprints.formats.play import CARDS
from dealprints.text import compact, plain, quoted

_BOARD = re.compile(r"#?([0-9]{1,18})(?:\.0*)?")
_CONTRACT = re.compile(r"([1-7])(NT?|[CDHS])(XX|X|R|)")
_PASSED_OUT = frozenset({"P", "PASS", "AP", "ALLPASS", "PASSED", "PASSOUT", "PASSEDOUT"})
_TRICKS = re.compile(r"(NS|EW|DOWN|)([0-9]{1,2})(?:\.0*|(?:NS|EW)[0-9]{1,2})?")
_YEAR_FIRST = re.compile(
    r"([0-9?]{4})(?:[-./]([0-9?]{1,2})(?:[-./]([0-9?]{1,2}))?|([0-9?]{2})([0-9?]{2})?)?\.*"
)
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-./])([0-9]{1,2})\2([0-9]{4})")
_TIME = re.compile(r"[ T:][0-9]")
_ROOMS = {"O": "Open", "OPEN": "Open", "C": "Closed", "CLOSED": "Closed"}
_VULNERABLE = {
    **dict.fromkeys(("O", "0", "Z", "NEITHER", "NIL", "NOBODY"), "None"),
    "N": "NS", "SN": "NS", "E": "EW", "WE": "EW", "B": "All",
}

_CALLS = {form(text): call for text, call in SPELLINGS.items() for form in (str.upper, str.lower, str.title)}
_ALL_PASS = ("ALLPASS", "AP", "A")
_CALL = re.compile(f"({'|'.join(sorted([*SPELLINGS, *_ALL_PASS], key=len, reverse=True))})|(\\S)")
_ANNOTATION = re.compile(r"=[0-9]+=|\$[0-9]+|\^[0-9ILR]|[!?*:|]")
_THREE_PASSES = f" {PASS}" * 3
_GAP = "--"
_CARD = re.compile("([SHDC][2-9TJQKA])|([-+])|(\\S)")


class Tricks(NamedTuple):
    number: int
    of: str  # NS or EW for one side's, DOWN for undertricks, else declarer's


class Auction(NamedTuple):
    calls: str  # with spaces between
    result: Settled | None
    skipped: int  # the seats marked `-` before the first call


def read_name(text: str) -> str | None:
    name = text.strip()
    return None if name in ("", "?", "-") else name


def read_room(text: str) -> str | None:
    return _ROOMS.get(compact(text)) or read_name(text)


def read_board(text: str) -> int | None:
    if found := _BOARD.fullmatch(compact(text)):
        return int(found[1])
    return _unknown(text, "a board number")


def read_seat(text: str) -> str | None:
    try:
        return Seat.parse(text.strip().removeprefix("^")).letter
    except InputError:
        return _unknown(text, "a seat")


def read_vulnerable(text: str) -> str | None:
    if compact(text) in ("", "?"):
        return None
    return _VULNERABLE.get(compact(text)) or Vulnerability.parse(text).label


def read_contract(text: str) -> str | None:
    word = compact(text)
    if found := _CONTRACT.fullmatch(word):
        level, strain, doubling = found.groups()
        return level + {"N": "NT"}.get(strain, strain) + doubling.replace("R", "XX")
    return PASS if word in _PASSED_OUT else _unknown(text, "a contract")


def read_tricks(text: str) -> Tricks | None:
    found = _TRICKS.fullmatch(compact(text).removeprefix("^"))
    if found and int(found[2]) <= 13:
        return Tricks(int(found[2]), found[1])
    return _unknown(text, "a number of tricks")


def read_card(text: str) -> str | None:
    card = compact(text).replace("10", "T")
    return card if card in CARDS else _unknown(text, "a card")


def read_date(text: str) -> str | None:
    """ISO text, as far as the digits are known."""
    word = _TIME.split(plain(text).strip())[0]
    if not word.strip("?.-/0 "):
        return None
    if found := _YEAR_FIRST.fullmatch(word):
        parts = [found[1], found[2] or found[4] or "?", found[3] or found[5] or "?"]
    elif found := _YEAR_LAST.fullmatch(word):
        parts = [found[4], *_month_and_day(text, *found.groups()[:3])]
    else:
        return _unknown(text, "a date")
    known = next((place for place, part in enumerate(parts) if "?" in part or not int(part)), 3)
    try:
        date = datetime.date(*(int(part) if place < known else 1 for place, part in enumerate(parts)))
    except ValueError:
        return _unknown(text, "a date")
    return date.isoformat()[: 1 + 3 * known] if known else None


def _month_and_day(text: str, first: str, mark: str, second: str) -> tuple[str, str]:
    if int(second) > 12:
        return first, second
    if int(first) > 12 or int(first) == int(second) or mark == ".":  # dots are never used month first
        return second, first
    raise InputError(f"the date {quoted(text)} could have the day or the month first")


def read_auction(text: str) -> Auction | None:
    """From calls in any format's spelling, apart or run together, with their annotations."""
    try:
        calls, skipped = [_CALLS[word] for word in text.split()], 0
    except KeyError:
        calls, skipped = _untidy_calls(text)
    joined = " ".join(calls)
    end = joined.find(_THREE_PASSES) + len(_THREE_PASSES)
    if len(_THREE_PASSES) <= end < len(joined):
        if joined[end:].replace(PASS, "").strip():
            raise InputError("the auction goes on after three passes")
        return Auction(joined[:end], settled(joined[:end].split()), skipped)
    return Auction(joined, settled(calls), skipped) if calls else None


def _untidy_calls(text: str) -> tuple[list[str], int]:
    bare = _ANNOTATION.sub(" ", plain(text).upper()).replace("ALL PASS", "AP")
    spoken = bare.lstrip("- \t\n\x1f")
    calls: list[str] = []
    for found in _CALL.finditer(spoken):
        word, stray = found.groups()
        if stray in ("-", "+"):  # the calls from here on are not known
            break
        if stray:
            raise InputError(f"{quoted(spoken[found.start() :].split()[0], 12)} in the auction is not a call")
        if word in _ALL_PASS:
            while not is_finished(calls):
                calls.append(PASS)
        else:
            calls.append(SPELLINGS[word])
    return calls, bare[: len(bare) - len(spoken)].count("-")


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


def _unknown(text: str, what: str) -> None:
    if compact(text) not in ("", "?", "-"):
        raise InputError(f"{quoted(text)} is not {what}")
