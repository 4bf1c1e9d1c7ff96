"""What a report is made of. A section is written once, and shown both as Markdown and on the HTML page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from markupsafe import Markup

from dealprints.text import one_in, percent

if TYPE_CHECKING:
    from polars import DataFrame

Tables = Mapping[str, "DataFrame"]


@dataclass(frozen=True)
class Field:
    """A column of a listing."""

    title: str
    cells: Sequence[str]
    kind: Literal["number", "code", "text"] = "number"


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
    """A chart. Markdown shows it only if it is also a file beside the report."""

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


def percentages(title: str, values: Iterable[Any]) -> Field:
    return Field(title, ["" if value is None else percent(value) for value in values])


def chances(values: Iterable[Any], total: int) -> list[Field]:
    """Exact counts as percentages and as "1 in so many"."""
    shares = [Fraction(int(value), total) for value in values]
    return [percentages("Probability", shares), Field("Odds", [one_in(share) for share in shares])]
