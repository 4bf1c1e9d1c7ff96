"""Charts. Those for a page are plain HTML, so that their text keeps its size on a phone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from markupsafe import Markup

from dealprints.plumbing.text import one_in, percent
from dealprints.reports.jinja import render

_MOST_AXIS_LABELS = 12


@dataclass(frozen=True)
class Series:
    """One value, zero or more, for each label of a chart. With two or more series, a legend names them."""

    name: str
    values: Sequence[float]


def _chance(probability: float) -> str:
    """A percentage, but for the rarest things, where odds say more than a row of zeros."""
    return one_in(probability) if 0 < probability < 1e-4 else percent(probability)


def bar_chart(
    caption: str, labels: Sequence[object], *series: Series, number: Callable[[float], str] = _chance
) -> Markup:
    """A row for each label, with a bar and its value for each series, such as observed and expected."""
    return render(
        "bars.html", caption=caption, labels=labels, series=series, number=number, top=_highest(series)
    )


def column_chart(caption: str, labels: Sequence[object], *series: Series) -> Markup:
    """A histogram of shares, for many short labels in order. A column tells its value when pointed at."""
    ticks = _ticks(_highest(series))
    return render(
        "columns.html",
        caption=caption,
        labels=labels,
        series=series,
        number=_chance,
        top=ticks[-1],
        ticks={tick: f"{tick * 100:g}%" for tick in ticks},
        every=next(step for step in (1, 2, 5, 10, len(labels)) if len(labels) <= step * _MOST_AXIS_LABELS),
    )


def svg_chart(title: str, subtitle: str, labels: Sequence[object], values: Sequence[float]) -> str:
    """Bars of probabilities as an SVG file. It paints its own ground, to read on a light or a dark page."""
    top = max(values, default=0) or 1
    return render(
        "bars.svg", title=title, subtitle=subtitle, labels=labels, values=values, number=_chance, top=top
    )


def _highest(series: Sequence[Series]) -> float:
    return max((value for each in series for value in each.values), default=0) or 1


def _ticks(highest: float) -> list[float]:
    """At most six round steps from 0 that reach the highest value."""
    unit = 10.0 ** floor(log10(highest / 6))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 6 >= highest)
    return [step * count for count in range(ceil(highest / step) + 1)]
