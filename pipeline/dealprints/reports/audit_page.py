"""An audit as one HTML page."""

from collections.abc import Sequence

from markupsafe import Markup

from dealprints.archives.fairness.comparisons import FREAKNESS_MEANING, FairnessTest
from dealprints.archives.fairness.verdict import (
    FALSE_ALARM_RATE,
    Audit,
    answers_of,
    comparisons_of,
    headline_of,
    losses_of,
    repeats_of,
    unusual_below,
)
from dealprints.reports.charts import Series, bar_chart, column_chart
from dealprints.reports.jinja import render

_MOST_BARS = 12
_WORDS = {"failed": "No.", "open": "It cannot be said.", "passed": "Yes."}  # the worst first


def audit_page(audit: Audit, sources: Sequence[str]) -> str:
    answers = answers_of(audit)
    state = next(state for state in _WORDS if any(each.state == state for each in answers))
    return render(
        "audit.html",
        audit=audit,
        sources=sources,
        comparisons=comparisons_of(audit),
        state=state,
        word=_WORDS[state],
        headline=headline_of(audit),
        answers=answers,
        repeats=repeats_of(audit),
        losses=losses_of(audit),
        cut_off=f"{unusual_below(audit):.2g}",
        freakness=FREAKNESS_MEANING,
        chart=_chart,
        one_audit_in=round(1 / FALSE_ALARM_RATE),
    )


def _chart(comparison: FairnessTest) -> Markup:
    cells = comparison.cells
    labels = [cell.value for cell in cells]
    series = (
        Series("observed", [cell.observed / max(comparison.size, 1) for cell in cells]),
        Series("expected", [float(cell.probability) for cell in cells]),
    )
    caption = f"Share of {comparison.size:,} {comparison.unit}"
    if len(cells) > _MOST_BARS and all(label.replace(" to ", "").isdigit() for label in labels):
        return column_chart(caption, [label.replace(" to ", "–") for label in labels], *series)
    return bar_chart(caption, labels, *series)
