"""What a comparison of contracts shows, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dealprints.plumbing.text import listed
from dealprints.sampling.estimate import Interval, exactly
from dealprints.tricks.plans import ContractPlan

Figures = Mapping[str, Interval | None]

_EVEN = {"IMPs": 0.0, "matchpoints": 0.5}
_MOST_NAMED = 12  # rows in a sentence


def against_first(plans: Sequence[ContractPlan], figures: Sequence[Figures], exact: bool) -> Iterator[str]:
    if len(plans) == 1:
        yield _alone(plans[0], figures[0]["makes"], exact)
    for plan, each in zip(plans[1:], figures[1:], strict=True):
        ours, theirs = plan.name, plans[0].name
        findings = {form: _finding(each, form) for form in _EVEN}
        clauses = [
            f"is {found} at {form} ({_amount(each, form)})" for form, found in findings.items() if found
        ]
        if clauses:
            doubt = "they tie" if exact else "the sample cannot tell"
            rest = "".join(f"; at {form} {doubt}" for form, found in findings.items() if not found)
            yield f"Against {theirs}, {ours} {' and '.join(clauses)}{rest}."
        elif all(_at(each, form).low == _at(each, form).high for form in _EVEN):
            yield f"{ours} and {theirs} {'' if exact else 'always '}score the same."
        else:
            yield f"The sample cannot tell {ours} from {theirs}, at IMPs or at matchpoints: more deals might."


def ranking(plans: Sequence[ContractPlan], figures: Sequence[Figures], exact: bool) -> Iterator[str]:
    """The plans are in the order of their mean scores."""
    yield f"{plans[0].name} has the best score."
    for form in _EVEN:
        findings = [(plan.name, _finding(each, form)) for plan, each in zip(plans, figures, strict=True)][1:]
        if better := [name for name, found in findings if found == "better"]:
            yield f"At {form} it loses to {listed(better, 'and')}."
        elif close := [name for name, found in findings if not found]:
            doubt = "it ties with" if exact else "the sample cannot tell it from"
            yield f"At {form} {doubt} {listed(close)}."
        else:
            yield f"At {form} it is best."


def by_rows(
    plans: Sequence[ContractPlan], rows: Sequence[tuple[Mapping[str, Any], Sequence[Figures]]]
) -> Iterator[str]:
    """Where each plan beats the first, and where it loses."""
    for number, plan in enumerate(plans[1:] if rows else (), 1):
        for form in _EVEN:
            clauses = [
                f"{finding} where {_where(some)}"
                for finding in ("better", "worse")
                if (some := [labels for labels, each in rows if _finding(each[number], form) == finding])
            ]
            if clauses:
                yield f"At {form}, {plan.name} is {'; '.join(clauses)}."


def _where(rows: Sequence[Mapping[str, Any]]) -> str:
    values = [
        ", ".join(("no", "yes")[each] if type(each) is bool else str(each) for each in row.values())
        for row in rows
    ]
    names = ", ".join(rows[0])
    if len(rows[0]) > 1:
        names, values = f"({names})", [f"({each})" for each in values]
    more = [f"{len(values) - _MOST_NAMED} others"] * (len(values) > _MOST_NAMED)
    return f"{names} is {listed(values[:_MOST_NAMED] + more)}"


def _at(figures: Figures, form: str) -> Interval:
    return figures[form.lower()] or exactly(_EVEN[form])


def _finding(figures: Figures, form: str) -> str | None:
    interval = _at(figures, form)
    return "better" if interval.low > _EVEN[form] else "worse" if interval.high < _EVEN[form] else None


def _amount(figures: Figures, form: str) -> str:
    value = _at(figures, form).value
    return f"{value:+.2f} IMPs a board" if form == "IMPs" else f"{value:.1%}"


def _alone(plan: ContractPlan, makes: Interval | None, exact: bool) -> str:
    if makes is None:
        return "Every deal of the sample is passed out."
    if exact and makes.value in (0, 1):
        return f"{plan.label} {'makes' if makes.value else 'fails'}."
    when = " that it is played" if None in plan.contracts else ""
    interval = "" if exact else f"; the 95% interval is {makes.low:.1%} to {makes.high:.1%}"
    return f"{plan.label} makes {makes.value:.1%} of the time{when}{interval}."
