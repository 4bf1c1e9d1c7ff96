"""What the comparisons come to, taken together."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Literal

import polars as pl
from scipy.special import ndtri

from dealprints.archives.fairness.comparisons import FREAKNESS, FairnessTest
from dealprints.archives.fairness.significance import Average
from dealprints.formats.record import Problem
from dealprints.plumbing.text import counted, percent

FALSE_ALARM_RATE = 0.01  # of the whole audit, shared equally among its tests (Bonferroni)
ENOUGH_DEALS = 100  # with fewer, hands a fifth wilder than fair ones would often pass
MOST_UNREAD = 0.02  # of the records. Those that cannot be read are no random sample: often, those with voids
_POWER = 0.8

Verdict = Literal["fair", "wild", "flat", "unusual", "repeated", "incomplete", "too few"]

_ROWS: dict[str, type[pl.DataType]] = {
    "test": pl.String,
    "value": pl.String,
    "observed": pl.Int64,
    "expected": pl.Float64,
    "probability": pl.Float64,
    "exact": pl.Boolean,
    "p_value": pl.Float64,
    "unusual": pl.Boolean,
    "verdict": pl.String,
}


@dataclass(frozen=True)
class Conclusion:
    """What the audit says on one subject: the cards, repeats, placeholders or the reading."""

    subject: str
    state: Literal["passed", "open", "failed"]
    text: str


@dataclass(frozen=True)
class Repeat:
    """A deal that was used more than once, and where: a board, event, date and file for each time."""

    deal: str
    places: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Audit:
    """How a set of deals compares with fair dealing.

    `verdict` is "fair", "wild", "flat", "unusual" (a placeholder deal too), "repeated" (boards were used
    again), "incomplete" (much could not be read) or "too few", and `summary` says it in plain words.
    `tests` has a row for each test, and `to_frame()` has the observed and expected counts behind them.
    """

    records: int
    deals: int  # those tested: distinct even after rotation or reordering of the suits
    repeated_deals: int  # the groups that `duplicates` lists
    _comparisons: tuple[FairnessTest, ...]
    skipped: int = 0  # records that could not be read
    unreadable: int = 0  # files that could not be read
    _repeats: tuple[Repeat, ...] = ()  # the first few
    _undated: int = 0  # the repeated deals that may only be tables of one board, saved in several files
    _losses: tuple[Problem, ...] = ()  # the skipped records and the unreadable files
    _placeholders: tuple[str, ...] = ()  # where each stands
    _forgets: bool = False  # whether some records were imported in archive format 1

    @cached_property
    def verdict(self) -> Verdict:
        if not self._failed:
            if self._placeholders:
                return "unusual"
            if self.repeated_deals or self._lacks_much:
                return "repeated" if self.repeated_deals else "incomplete"
            return "fair" if self.deals >= ENOUGH_DEALS else "too few"
        if self._freakness is None or self._freakness.p_value > FALSE_ALARM_RATE:
            return "unusual"
        return "wild" if self._freakness.observed > self._freakness.expected else "flat"

    @cached_property
    def summary(self) -> str:
        return " ".join(filter(None, [self._headline(), *(each.text for each in answers_of(self))]))

    @property
    def tests(self) -> pl.DataFrame:
        """Columns `test`, `p_value` (null where there was too little to test), `unusual` and `misfit`.

        `misfit` says of an unusual test which way the counts are off, and by how much.
        """
        rows = [
            (each.name, each.p_value, *((True, each.misfit) if each in self._failed else (False, None)))
            for each in self._comparisons
        ]
        return pl.DataFrame(
            rows,
            {name: _ROWS[name] for name in ("test", "p_value", "unusual")} | {"misfit": pl.String},
            orient="row",
        )

    def to_frame(self) -> pl.DataFrame:
        """A row for each `value` of each `test`, with `observed`, `expected` and the test's outcome."""
        rows = [
            (
                *(each.name, cell.value, cell.observed, each.expected(cell), float(cell.probability)),
                *(not isinstance(cell.probability, float), each.p_value, each in self._failed, self.verdict),
            )
            for each in self._comparisons
            for cell in each.cells
        ]
        return pl.DataFrame(rows, _ROWS, orient="row")

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.tests._repr_html_()}"

    @cached_property
    def _made(self) -> int:
        return sum(each.p_value is not None for each in self._comparisons)

    @cached_property
    def _failed(self) -> list[FairnessTest]:
        limit = unusual_below(self)
        return [each for each in self._comparisons if each.p_value is not None and each.p_value < limit]

    @cached_property
    def _freakness(self) -> Average | None:
        return next(each.average for each in self._comparisons if each.name == FREAKNESS)

    @property
    def _lacks_much(self) -> bool:
        """Nobody knows how many deals an unreadable file holds, so one is enough."""
        return self.unreadable > 0 or self.skipped > MOST_UNREAD * (self.records + self.skipped)

    def _headline(self) -> str:
        these = "This deal is" if self.deals == 1 else f"These {self.deals:,} deals are"
        if self._placeholders and not self._failed:
            return "Not all of these deals were dealt."
        return {
            "fair": f"{these} consistent with fair dealing.",
            "wild": f"{these} wilder than fair dealing gives.",
            "flat": f"{these} flatter than fair dealing gives.",
            "unusual": f"{these} not what fair dealing gives.",
            "repeated": "Boards were used more than once."
            if self._undated < self.repeated_deals
            else "The same boards are in several files.",
            "incomplete": "Too much could not be read to call these deals fair.",
            "too few": f"There are too few deals to tell: {self.deals:,}, where {ENOUGH_DEALS} are needed.",
        }[self.verdict]

    def _dealing(self) -> Conclusion:
        they = "The distinct deals that were read" if self.verdict in ("repeated", "incomplete") else "They"
        they = "The deals that were tested" if self._placeholders else they
        if self._failed:
            names = "; ".join(each.name for each in self._failed)
            text = (
                f"{they} fail {len(self._failed)} of {counted(self._made, 'test')} ({names}), and fair "
                f"deals fail any in only about 1 audit in {1 / FALSE_ALARM_RATE:.0f}."
            )
            return Conclusion("The cards", "failed", text)
        if self.deals < ENOUGH_DEALS or self._freakness is None:
            text = "Nothing stands out in the cards so far." if self._made else "No test can be made yet."
            return Conclusion("The cards", "open", text)
        errors = ndtri(1 - unusual_below(self) / 2) + ndtri(_POWER)
        change = errors * self._freakness.error / self._freakness.expected
        text = (
            f"{they} pass all {self._made} tests, which would catch hands {100 * change:.2g}% wilder or "
            f"flatter (by mean freakness) {_POWER:.0%} of the time."
        )
        return Conclusion("The cards", "passed", text)

    def _whole_suits(self) -> Conclusion:
        text = (
            f"In {counted(len(self._placeholders), 'record')} each hand is a whole suit, as programs write a "
            f"deal that was never entered. The first is {self._placeholders[0]}."
        )
        return Conclusion("Placeholders", "failed", text)

    def _repeating(self) -> Conclusion:
        if not self.repeated_deals:
            return Conclusion("Repeats", "passed", "No deal is repeated.")
        count = "1 deal is" if self.repeated_deals == 1 else f"{self.repeated_deals:,} deals are"
        text = f"{count} repeated, which does not happen by chance."
        if self._undated:
            text += (
                f" For {self._undated:,} of them no event or date is given, so the files may just be "
                "different tables of one session."
            )
        return Conclusion("Repeats", "failed" if self._undated < self.repeated_deals else "open", text)

    def _reading(self) -> Conclusion:
        doubt = " Imports in archive format 1 kept no skips and no second sightings." * self._forgets
        if not (self.skipped or self.unreadable):
            return Conclusion("Reading", "passed", f"Every record was read.{doubt}")
        total = self.records + self.skipped
        share = percent(self.skipped / total)
        lost = [f"{self.skipped:,} of {total:,} records ({share})"] * bool(self.skipped)
        lost += [counted(self.unreadable, "file")] * bool(self.unreadable)
        text = f"{' and '.join(lost)} could not be read.{doubt}"
        if not self._lacks_much:
            return Conclusion("Reading", "passed", text)
        return Conclusion("Reading", "open", f"{text} What is missing may bias the tests either way.")


def answers_of(audit: Audit) -> list[Conclusion]:
    placeholders = [audit._whole_suits()] if audit._placeholders else []
    return [*placeholders, audit._dealing(), audit._repeating(), audit._reading()]


def losses_of(audit: Audit) -> tuple[Problem, ...]:
    return audit._losses


def headline_of(audit: Audit) -> str:
    return audit._headline()


def repeats_of(audit: Audit) -> tuple[Repeat, ...]:
    return audit._repeats


def unusual_below(audit: Audit) -> float:
    """The p-value below which one test fails."""
    return FALSE_ALARM_RATE / max(audit._made, 1)


def comparisons_of(audit: Audit) -> dict[FairnessTest, str]:
    """Each comparison, with its finding in a word or two."""
    findings = {each: "too few" if each.p_value is None else "as expected" for each in audit._comparisons}
    return findings | dict.fromkeys(audit._failed, "unusual")
