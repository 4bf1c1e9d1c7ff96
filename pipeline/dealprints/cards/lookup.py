"""Everything about one dealprint, from any of the ways to name it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral

from dealprints.cards.counts import total_deals
from dealprints.cards.deals import Deal
from dealprints.cards.holdings import Suit
from dealprints.cards.notation import Dealprint, class_members
from dealprints.cards.numbering import dealprint_of, number_of
from dealprints.cards.shapes import LENGTH_DIGITS, LENGTH_NAMES, Shape
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import one_in, percent, plain, quoted

_SEATS = tuple(seat.title() for seat in Dealprint._fields)
_FORMS = (
    "a dealprint (4531-3244-4306-2362), a matrix (453-324-430), a number (1 to 37,478,624) "
    'or a deal ("N:AKQ2.J54.T9.8763 ...")'
)
_NUMBER = re.compile(r"#?([0-9]{1,8}|[0-9]{1,3}([,_][0-9]{3}){1,20}|[0-9]{1,2}( [0-9]{3}){1,2}|-[0-9]{1,8})")
_DEAL_TAG = re.compile(r'\[\s*DEAL\s*"([^"]*)"\s*\]')


@dataclass(frozen=True, repr=False)
class Lookup:
    """A specific dealprint and its generic class. Printed, it is a grid of seats by suits and its odds."""

    id: int  # its number, from 1 in ascending order
    dealprint: str
    matrix: str
    combinations: int  # the deals that have it
    probability: Fraction  # their share of all deals
    generic: str  # the label of its class
    p: int  # the specific dealprints in that class
    generic_deals: int  # the deals that have any of them

    def __repr__(self) -> str:
        return self._text(percent)

    def _text(self, percentage: Callable[[Fraction], str]) -> str:
        def odds(probability: Fraction) -> str:
            return f"{percentage(probability)} ({one_in(probability)})"

        grid = [" " * 5 + "".join(f"{suit.letter:>4}" for suit in Suit)]
        for seat, shape in zip(_SEATS, Dealprint.parse(self.dealprint), strict=True):
            grid.append(f"{seat:<5}" + "".join(f"{length:>4}" for length in shape))
        facts = {
            "id": f"{self.id:,}",
            "dealprint": self.dealprint,
            "matrix": self.matrix,
            "combinations": f"{self.combinations:,}",
            "probability": odds(self.probability),
            "generic": self.generic,
            "p": self.p,
            "generic_deals": f"{self.generic_deals:,}",
            "generic probability": odds(self.p * self.probability),
        }
        return "\n".join([*grid, "", *(f"{name:<21}{value}" for name, value in facts.items())])


def show(what: str | int | Deal) -> Lookup:
    """Look a dealprint up. No dataset is needed.

    `what` is a specific dealprint (`"4531-3244-4306-2362"`), its matrix (`"453-324-430"`), its number,
    or a whole deal, as a `Deal` or in PBN or `oneline` form. The result has `id`, `dealprint`, `matrix`,
    `combinations`, `probability`, `generic` (the label of its class), `p` (its size) and `generic_deals`.
    """
    dealprint = resolve(what)
    members = class_members(dealprint)
    return Lookup(
        id=number_of(dealprint),
        dealprint=str(dealprint),
        matrix=dealprint.matrix,
        combinations=dealprint.combinations,
        probability=Fraction(dealprint.combinations, total_deals()),
        generic=str(max(members)),
        p=len(members),
        generic_deals=len(members) * dealprint.combinations,
    )


def resolve(what: str | int | Deal | Dealprint) -> Dealprint:
    """The dealprint that is named by its text, its matrix, its number or a deal that has it."""
    if isinstance(what, Deal):
        return what.dealprint
    if isinstance(what, Integral) and not isinstance(what, bool):
        return dealprint_of(int(what))
    if isinstance(what, str | Dealprint):
        return _from_text(str(what))
    raise InputError(f"cannot look up a {type(what).__name__}: give {_FORMS}")


def hand_pattern(typed: str) -> str:
    """Such as 4432, if the text is one hand's four lengths; else empty."""
    words = re.split(r"[\s=-]+", plain(typed).strip().upper())
    names = list(words[0]) if len(words) == 1 else words
    lengths = [LENGTH_NAMES.get(name, 14) for name in names]
    if len(lengths) != 4 or sum(lengths) != 13:
        return ""
    return "".join(LENGTH_DIGITS[length] for length in sorted(lengths, reverse=True))


def pattern_hint(typed: str) -> str:
    """What to ask instead, if the text is a hand pattern."""
    pattern = hand_pattern(typed)
    return (
        pattern and f'For the odds of the hand pattern {pattern}, run: dealprints odds "s.shape = {pattern}"'
    )


def _from_text(typed: str) -> Dealprint:
    text = plain(typed).strip().strip("'\"").strip()
    if tag := _DEAL_TAG.fullmatch(text.upper()):
        return Deal.parse(tag[1]).dealprint
    if ":" in text or text.count(".") >= 9:
        return Deal.parse(text).dealprint
    if _NUMBER.fullmatch(text):
        return dealprint_of(int(re.sub("[#,_ ]", "", text)))
    # Lengths stand either side by side, one digit each, or all apart, and then 10 may be written as such.
    words = re.split(r"[\s=/,-]+", text.upper())
    names = words if len(words) in (9, 16) else list("".join(words))
    if len(names) not in (9, 16) or not all(name in LENGTH_NAMES for name in names):
        hint = pattern_hint(typed)
        raise InputError(f"{quoted(typed)} is not {_FORMS}{hint and f'. {hint}'}")
    lengths = [LENGTH_NAMES[name] for name in names]
    if len(lengths) == 9:
        return _from_matrix([lengths[0:3], lengths[3:6], lengths[6:9]])
    return Dealprint.parse(_hyphenated([lengths[start : start + 4] for start in range(0, 16, 4)]))


def _from_matrix(rows: Sequence[Sequence[int]]) -> Dealprint:
    """Fill in clubs and South. The three tests say just that none of those lengths is negative."""
    impossible = f"the matrix {_hyphenated(rows)} is impossible"
    columns = [sum(column) for column in zip(*rows, strict=True)]
    for seat, row in zip(_SEATS, rows, strict=False):
        if sum(row) > 13:
            raise InputError(f"{impossible}: {seat}'s row sums to {sum(row)}, and no row may pass 13")
    for suit, cards in zip(Shape._fields, columns, strict=False):
        if cards > 13:
            raise InputError(f"{impossible}: the column of {suit} sums to {cards}, and no column may pass 13")
    if sum(columns) < 26:
        raise InputError(
            f"{impossible}: all nine digits sum to {sum(columns)}, and the total must be 26 to 39"
        )
    south = [13 - cards for cards in columns]
    return Dealprint(*(Shape(row[0], row[1], row[2], 13 - sum(row)) for row in (*rows, south)))


def _hyphenated(rows: Sequence[Sequence[int]]) -> str:
    return "-".join("".join(LENGTH_DIGITS[length] for length in row) for row in rows)
