"""`suit`, and the lines that it gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple

from dealprints.cards.holdings import vacant_places
from dealprints.combinations.holding import EVEN, OurCards, defenders_text, layouts_of, parse_cards
from dealprints.combinations.solver import MAX_STEPS, Solution, Solver
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.progress import progress
from dealprints.plumbing.rows import Columns
from dealprints.plumbing.text import percent
from dealprints.plumbing.tomlfile import whole_number

if TYPE_CHECKING:
    import polars as pl

COLUMNS: Columns = {
    "tricks": "number",
    "probability": "share",
    "fraction": "text",
    "lead": "text",
    "line": "text",
    "at_most": "share",
}


class Outcome(NamedTuple):
    """How a line fares in one layout. Missing cards that touch may be exchanged: Kx-Qx is also Qx-Kx."""

    west: str  # "-" is a void
    east: str
    probability: Fraction
    tricks: int  # against the best defence; for a line with a goal, that goal or 0


@dataclass(frozen=True)
class Line:
    """The best way to play a suit for one goal."""

    tricks: int | None  # the goal, or None for the most tricks on average
    value: Fraction  # the chance of the goal, or the tricks on average
    at_most: Fraction  # no line does better; above `value` only if the search was cut short
    lead: str | None  # "K from South"; None if no line takes the tricks
    line: str | None  # in words: a sentence, and under it an indented list of cases
    layouts: tuple[Outcome, ...] = field(repr=False)

    @property
    def exact(self) -> bool:
        """Whether the line is proved to be the best."""
        return self.value == self.at_most


@dataclass(frozen=True, repr=False)
class Combination:
    """How to play a suit. Printed, it gives the chance and the line for each goal."""

    north: str
    south: str
    vacant: tuple[int, int]
    lines: dict[int, Line]  # by the number of tricks
    most_tricks: Line | None  # None if one number of tricks was asked for

    def probability(self, tricks: int) -> Fraction:
        """The best chance of at least so many tricks."""
        if tricks not in self.lines:
            raise InputError(
                f"there is no line for {tricks!r}: the goals are {', '.join(map(str, self.lines))}"
            )
        return self.lines[tricks].value

    def to_frame(self) -> pl.DataFrame:
        """A row for each goal: `tricks`, `probability`, `fraction`, `lead`, `line` and `at_most`."""
        import polars as pl

        rows = [row_of(line) for line in self.lines.values()]
        return pl.DataFrame(rows, schema_overrides={"lead": pl.String, "line": pl.String})

    def __repr__(self) -> str:
        said = [f"{self.north} opposite {self.south}"]
        for tricks, line in self.lines.items():
            chance = percent(line.value) + ("" if line.exact else f" to {percent(line.at_most)}")
            said.append(f"{tricks:>2}  {chance:>7}  {_hanging(line.line)}".rstrip())
        if most := self.most_tricks:
            mean = f"{float(most.value):.2f}" + ("" if most.exact else f" to {float(most.at_most):.2f}")
            said.append(f"{mean} tricks on average. {most.line or ''}".rstrip())
        return "\n".join(said)


def _hanging(words: str | None) -> str:
    return (words or "").replace("\n", "\n" + " " * 13)


def suit(
    north: str,
    south: str,
    *,
    tricks: int | None = None,
    vacant: tuple[int, int] = EVEN,
    max_steps: int = MAX_STEPS,
) -> Combination:
    """The best chance of each number of tricks from one suit, or just of `tricks`, and the line for it.

    `north` and `south` are holdings such as `"AJxx"`: `x` is the lowest card left and `-` a void. `vacant` is
    West's and East's unknown cards, this suit's included. Declarer never lacks an entry, and the defenders
    see all hands, know the line and play false cards. A search that takes over `max_steps` gives the best
    line that it found, and a bound `at_most`.

    The result has `lines` by tricks, `most_tricks`, `probability(tricks)` as a fraction, and `to_frame()`.
    """
    cards = parse_cards(north, south)
    north, south = cards.text(cards.north), cards.text(cards.south)
    places = _checked_places(vacant, cards)
    solver, most = Solver(places, whole_number(max_steps, "the most steps", 0, 10**18)), None
    if tricks is None:
        with progress("Searching", cards.rounds + 1) as advance:
            solutions, average = solver.for_all(cards, advance)
        goals, most = dict(enumerate(solutions, 1)), _line(cards, places, None, average)
    else:
        goal = whole_number(tricks, f"the tricks from {north} opposite {south}", 1, cards.rounds)
        goals = {goal: solver.for_goals(cards, [goal])[0]}
    lines = {goal: _line(cards, places, goal, solution) for goal, solution in goals.items()}
    return Combination(north, south, places, lines, most)


def row_of(line: Line) -> dict[str, Any]:
    fraction = f"{line.value.numerator}/{line.value.denominator}"
    values = (line.tricks, float(line.value), fraction, line.lead, line.line, float(line.at_most))
    return dict(zip(COLUMNS, values, strict=True))


def _checked_places(vacant: tuple[int, int], cards: OurCards) -> tuple[int, int]:
    vacant = vacant_places(vacant)
    if cards.missing.bit_count() > sum(vacant):
        raise InputError(
            f"the vacant places, {vacant[0]} and {vacant[1]}, are too few for the missing cards, "
            f"of which there are {cards.missing.bit_count()}"
        )
    return vacant


def _line(cards: OurCards, vacant: tuple[int, int], goal: int | None, found: Solution) -> Line:
    total, missing = comb(sum(vacant), vacant[0]), cards.missing
    possible = [
        (layout.west, Fraction(layout.weight, total), tricks)
        for layout, tricks in zip(layouts_of(missing, vacant), found.tricks, strict=True)
        if layout.weight
    ]
    layouts = tuple(
        Outcome(defenders_text(west, missing), defenders_text(missing ^ west, missing), chance, tricks)
        for west, chance, tricks in sorted(possible, key=lambda each: (-each[0].bit_count(), -each[0]))
    )
    return Line(
        goal, Fraction(found.worth, total), Fraction(found.bound, total), found.lead, found.words, layouts
    )
