"""Deals as each printing action of `dealer` lays them out, many at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import WHOLE_SUIT, Suit, holding_text
from dealprints.cards.seats import Seat, Vulnerability, dealer_of, vulnerability_of
from dealprints.formats.escapes import pbn_escaped
from dealprints.formats.template import WORD_BYTES, Field, PickedWords, Words, fill, holding_words, number
from dealprints.scripts.syntax import Action

Numbers = NDArray[np.int64]

_COLUMN = 20
_ABREAST = 4
_PAGE_ROWS = 4096  # laid out at a time


@dataclass(frozen=True)
class Heading:
    """What PBN says of every deal. A dealer or vulnerability of None follows the board."""

    event: str
    date: str
    dealer: Seat | None
    vulnerable: Vulnerability | None


def deals_text(
    actions: Sequence[tuple[Action, list[Numbers]]], holdings: Holdings, first: int, heading: Heading
) -> bytes:
    """What the actions print, given the values of their expressions, for deals numbered from `first`."""
    numbers = np.arange(first, first + len(holdings))
    return _filled(
        [piece for each in actions for piece in _pieces(*each, holdings, numbers, heading)], len(holdings)
    )


def hand_pages(seats: Sequence[Seat], holdings: Holdings, first: int) -> Iterator[bytes]:
    """The action `print`: for each seat a page of its hands, four abreast."""
    for seat in seats:
        yield f"\n\n{seat.name.title()} hands:\n\n\n\n".encode()
        whole = len(holdings) - len(holdings) % _ABREAST
        for start, end in pairwise(sorted({*range(0, whole, _ABREAST * _PAGE_ROWS), whole, len(holdings)})):
            yield _hands_abreast(holdings[start:end, seat], first + start)
        yield b"\f"


def _hands_abreast(hands: Holdings, first: int) -> bytes:
    abreast = min(len(hands), _ABREAST)
    numbers = np.arange(first, first + len(hands))
    pieces: list[Field] = []
    for place in range(abreast):
        pieces += [_four_wide(numbers[place::abreast]), "." + " " * 15]
    columns = [hands[place::abreast] for place in range(abreast)]
    return _filled([*pieces, "\n", *_columns(columns)], len(hands) // abreast)


def _filled(pieces: Sequence[Field], rows: int) -> bytes:
    fields = {f"piece{place}": piece for place, piece in enumerate(pieces)}
    is_blank = all(isinstance(piece, str) and not piece for piece in pieces)
    return b"" if is_blank else fill("".join(f"{{{name}}}" for name in fields), rows, fields)


def _pieces(
    action: Action, values: list[Numbers], holdings: Holdings, numbers: Numbers, heading: Heading
) -> Iterator[Field]:
    shown = map(_signed, values)
    match action.name:
        case "printall":
            yield from (_four_wide(numbers), ".\n", *_columns([holdings[:, seat] for seat in Seat]))
        case "printew":
            yield from _columns([holdings[:, Seat.WEST], holdings[:, Seat.EAST]])
        case "printoneline":
            for seat in Seat:
                yield _hand(holdings[:, seat], f"{seat.letter.lower()} ", " ")
            yield from shown
            yield "\n"
        case "printcompact":
            for seat in Seat:
                yield _hand(holdings[:, seat], f"{seat.letter.lower()} ", "\n")
            for value in shown:
                yield from (value, "\n")
        case "printes":
            for item in action.items:
                if isinstance(item, Seat):
                    yield _hand(holdings[:, item], f"{item.letter.lower()} ", " ")
                else:
                    yield item if isinstance(item, str) else next(shown)
        case "printside":
            left, right = (seat.name.title() for seat in action.seats)
            yield from (_four_wide(numbers), f". {left:19}{right:5}\n")
            yield from _columns([holdings[:, seat] for seat in action.seats], indent=" " * 5)
        case "printpbn":
            yield from _pbn(holdings, numbers, heading)


def _pbn(holdings: Holdings, numbers: Numbers, heading: Heading) -> Iterator[Field]:
    boards, places = range(1, 17), (numbers - 1) % 16
    dealers = (dealer_of(board) if heading.dealer is None else heading.dealer for board in boards)
    sides = (
        vulnerability_of(board) if heading.vulnerable is None else heading.vulnerable for board in boards
    )
    yield f'[Event "{pbn_escaped(heading.event)}"]\n[Site "-"]\n[Date "{heading.date}"]\n[Board "'
    yield number(numbers)
    yield '"]\n[West "-"]\n[North "-"]\n[East "-"]\n[South "-"]\n[Dealer "'
    yield PickedWords(Words.of(seat.letter for seat in dealers), places)
    yield '"]\n[Vulnerable "'
    yield PickedWords(Words.of(side.label for side in sides), places)
    yield '"]\n[Deal "N:'
    for seat in Seat:
        yield _hand(holdings[:, seat], "", '"' if seat is Seat.WEST else " ")
    yield ']\n[Declarer "?"]\n[Contract "?"]\n[Result "?"]\n\n'


def _hand(hands: Holdings, before: str, after: str) -> list[PickedWords]:
    ends = ((before, "."), ("", "."), ("", "."), ("", after))
    return [PickedWords(holding_words(*ends[suit]), hands[:, suit]) for suit in Suit]


def _columns(columns: Sequence[Holdings], indent: str = "") -> Iterator[Field]:
    """Hands side by side, a suit to a line, and a blank line."""
    for suit in Suit:
        yield indent
        for place, hands in enumerate(columns, 1):
            yield [PickedWords(words, hands[:, suit]) for words in _spaced(last=place == len(columns))]
    yield "\n"


@cache
def _spaced(last: bool) -> tuple[Words, Words]:
    """Each holding with a space after every rank, to the end of its column or its line, in two pieces."""
    texts = [" ".join(holding_text(holding) or "-") + " " for holding in range(WHOLE_SUIT + 1)]
    texts = [f"{text}\n" if last else text.ljust(_COLUMN) for text in texts]
    return Words.of(text[:WORD_BYTES] for text in texts), Words.of(text[WORD_BYTES:] for text in texts)


def _four_wide(numbers: Numbers) -> list[PickedWords]:
    padding = PickedWords(
        Words.of(["   ", "  ", " ", ""]), np.searchsorted([10, 100, 1000], numbers, "right")
    )
    return [padding, *number(numbers)]


def _signed(values: Numbers) -> list[PickedWords]:
    return [PickedWords(Words.of(["", "-"]), (values < 0).astype(np.int8)), *number(np.abs(values))]
