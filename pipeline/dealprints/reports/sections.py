"""What a report is made of. A section is written once, and shown both as Markdown and on the HTML page."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from markupsafe import Markup

from dealprints.cards.holdings import Suit
from dealprints.plumbing.text import one_in, percent

if TYPE_CHECKING:
    from polars import DataFrame

Tables = Mapping[str, "DataFrame"]

_BID = re.compile(r"(?<![\w-])([1-7])([SHDC])(?![\w-])")
_BEST_KNOWN = ("standard", "acol", "strong-club")
_SYMBOLS = {suit.letter: suit.symbol for suit in Suit}


@dataclass(frozen=True)
class Field:
    """A column of a listing."""

    title: str
    cells: Sequence[str]
    kind: Literal["number", "code", "text"] = "number"
    long: bool = False  # the page puts it last, so that it pushes nothing else off a phone's screen


@dataclass(frozen=True)
class Listing:
    caption: str
    fields: Sequence[Field]
    folded: bool = False  # on the page, it opens when its caption is clicked
    note: str = ""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(field.cells for field in self.fields), strict=True))


@dataclass(frozen=True)
class Figure:
    """A chart or a look-up. Markdown shows it only if it is also a file beside the report."""

    html: Markup
    file: str = ""


# Text is a paragraph, in which `this` is code.
Block = str | Listing | Figure


@dataclass(frozen=True)
class Section:
    name: str  # of its anchor on the page and of its Markdown file
    title: str
    blocks: Sequence[Block]


def counts(title: str, values: Iterable[Any]) -> Field:
    return Field(title, [f"{int(value):,}" for value in values])


def exact_counts(title: str, values: Iterable[Any]) -> Field:
    """Counts of deals or hands."""
    return replace(counts(title, values), long=True)


def systems_in(table: "DataFrame") -> list[str]:
    """Those that ever bid, the best known first."""
    names = table["system"].filter(table["call"] != "Pass").unique().to_list()
    return sorted(names, key=lambda name: ((*_BEST_KNOWN, name).index(name), name))


def with_symbols(text: str) -> str:
    """Bids as players write them: 2C becomes 2♣."""
    return _BID.sub(lambda bid: bid[1] + _SYMBOLS[bid[2]], text)


def percentages(title: str, values: Iterable[Any]) -> Field:
    return Field(title, ["" if value is None else percent(value) for value in values])


def chances(values: Iterable[Any], total: int) -> list[Field]:
    """Exact counts as percentages and as "1 in so many"."""
    shares = [Fraction(int(value), total) for value in values]
    return [percentages("Probability", shares), Field("Odds", [one_in(share) for share in shares])]
