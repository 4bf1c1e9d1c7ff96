"""`split`, and the layouts that it gives."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dealprints.cards.holdings import cards_in, holding_text
from dealprints.plumbing.rows import Columns
from dealprints.plumbing.text import percent
from dealprints.splits import describe
from dealprints.splits.chances import Lie, chance_on_left, weigh
from dealprints.splits.evidence import Evidence, parse_evidence

if TYPE_CHECKING:
    import polars as pl

COLUMNS: Columns = {
    "left": "label",
    "right": "label",
    "ways": "number",
    "probability": "share",
    "fraction": "text",
    "each": "share",
}


@dataclass(frozen=True, slots=True)
class Layout:
    """One way that the suit can lie, before any of it was played."""

    left: int | str  # a number of cards, or a holding such as "Qx"; "-" is a void
    right: int | str
    ways: int  # to share the small cards out like this
    probability: Fraction

    @property
    def each(self) -> Fraction:
        """The probability of one of the ways."""
        return self.probability / self.ways


@dataclass(frozen=True, repr=False)
class Split:
    """How a suit can lie. Printed, it lists the layouts and ends with the answer in words."""

    layouts: tuple[Layout, ...]
    either_way: dict[str, Fraction]  # each split with its mirror image: "3-1" is 3-1 or 1-3
    on_left: dict[str, Fraction]  # the chance that each named card, such as "Q", is with the left hand
    _known: Evidence
    _lies: list[Lie]

    def to_frame(self) -> pl.DataFrame:
        """The layouts as a frame: `left`, `right`, `ways`, `probability`, `fraction` and `each`."""
        import polars as pl

        return pl.DataFrame([row_of(layout) for layout in self.layouts])

    def __repr__(self) -> str:
        width = max(len(str(side)) for layout in self.layouts for side in (layout.left, layout.right))
        lines = [
            f"{layout.left:>{width}} | {layout.right:<{width}}  {percent(layout.probability):>7}"
            f" ({describe.fraction_text(layout.probability)})"
            for layout in self.layouts
        ]
        heading, conclusion = words_of(self)
        return "\n".join([heading, "", *lines, "", conclusion])


def split(
    missing: int | str, *, vacant: tuple[int, int] = (13, 13), seen: tuple[str, str] = ("-", "-")
) -> Split:
    """The exact chance of each way that the missing cards of a suit can lie between two hidden hands.

    `missing` is a number, or the cards (`"Qxxx"`). `vacant` is the left and the right hand's unknown cards
    before any of this suit was played. `seen` is what each has played in it so far: `"-"` for nothing,
    `"x,out"` for a small card and then a discard. A defender is taken to play small cards first, and then to
    pick at random among the lowest touching cards, so restricted choice is allowed for.

    The result has `layouts`, `either_way` and `on_left`, in fractions, and `to_frame()` for polars.
    """
    known = parse_evidence(missing, vacant, seen)
    lies = weigh(known)
    total = sum(lie.weight for lie in lies)
    name = len if known.by_number else str
    return Split(
        layouts=tuple(
            Layout(name(lie.left), name(lie.right), lie.ways, Fraction(lie.weight, total)) for lie in lies
        ),
        either_way=describe.either_way(lies),
        on_left={holding_text(card): chance_on_left(lies, card) for card in cards_in(known.missing.named)},
        _known=known,
        _lies=lies,
    )


def words_of(answer: Split, digits: int | None = None) -> tuple[str, str]:
    """What people read before and after the layouts: the question as it was understood, and the answer."""
    return describe.heading(answer._known), describe.conclusion(answer._known, answer._lies, digits)


def row_of(layout: Layout) -> dict[str, Any]:
    chance, fraction = float(layout.probability), describe.fraction_text(layout.probability)
    values = (layout.left, layout.right, layout.ways, chance, fraction, float(layout.each))
    return dict(zip(COLUMNS, values, strict=True))
