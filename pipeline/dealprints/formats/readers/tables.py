"""Our own CSV and JSON, known by their columns `deal` and `dealprint`."""

import csv
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dealprints.formats.drafts import BadDeal, Draft
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.formats.record import RECORD_SCHEMA

_FIELDS = frozenset(RECORD_SCHEMA) - {"file", "line", "dealprint", "generic", "alerts", "doubts"}
SEPARATORS = ",;\t|"
_BETWEEN_CELLS = f"[{SEPARATORS}]"
_MADE_INERT = re.compile(r"'(?=[-=+@].)", re.DOTALL)
_DEAL_KEY = re.compile(r'"deal(?:print)?"\s*+:', re.IGNORECASE)
_FLAT_OBJECT = re.compile(r'\{(?>[^{}"]++|"(?>[^"\\\n]++|\\.)*+"?)*+\}?')


def _is_header(line: str) -> bool:
    return {"deal", "dealprint"} <= {name.strip(' "') for name in re.split(_BETWEEN_CELLS, line.lower())}


@dataclass
class _Rows:
    separator: str = ","
    names: list[str] = field(default_factory=list)

    def __call__(self, page: Page) -> PageDrafts:
        lines = list(page.lines())
        at = 0
        while at < len(lines):
            first = lines[at]
            if "print" in first.text.lower() and _is_header(first.text):
                self.separator = max(SEPARATORS, key=first.text.count)
                self.names = [name.strip(' "').lower() for name in first.text.split(self.separator)]
            elif self.names:
                texts = (f"{lines[below].text}\n" for below in range(at, len(lines)))
                rows = csv.reader(texts, delimiter=self.separator, skipinitialspace=True)
                try:
                    draft = self._draft(first.number, next(rows))
                except csv.Error as error:
                    draft = Draft(first.number, "", BadDeal("bad-row", f"the row is not CSV: {error}"))
                at += rows.line_num - 1
                if at == len(lines) - 1 and not page.final:
                    return page.text[first.start :]
                if draft:
                    yield draft
            at += 1
        return ""

    def _draft(self, line: int, cells: list[str]) -> Draft | None:
        is_note = len(cells) == 1 and not any(mark in cells[0] for mark in ":\n")
        if is_note or not any(cell.strip() for cell in cells):
            return None
        return _row_draft(line, self.separator.join(cells), self.names, cells)


def _row_draft(line: int, raw: str, names: list[str], cells: list[str]) -> Draft:
    values = dict(zip(names, (cell[1:] if _MADE_INERT.match(cell) else cell for cell in cells), strict=False))
    if any(cells[len(names) :]):
        return Draft(line, raw, BadDeal("bad-row", f"the row has {len(cells)} fields, not {len(names)}"))
    if len(cells) < len(names) and "\n" in cells[-1]:
        return Draft(line, raw, BadDeal("bad-row", "a quotation mark is never closed"))
    return _draft(line, raw, values)


def _read_json(page: Page) -> PageDrafts:
    for found in _FLAT_OBJECT.finditer(page.text):
        if found.end() == len(page.text) and not page.final:
            return found[0]
        if _DEAL_KEY.search(found[0]):
            line = page.line_at(found.start())
            try:
                values = {name.lower(): value for name, value in json.loads(found[0]).items()}
            except (ValueError, RecursionError):
                yield Draft(line, found[0], BadDeal("bad-row", "the record is not a flat JSON object"))
            else:
                yield _draft(line, found[0], values)
    return ""


def json_text(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a character


def _draft(line: int, raw: str, values: Mapping[str, Any]) -> Draft:
    draft = Draft(line, raw, "")
    for name in _FIELDS.intersection(values):
        if text := json_text(values[name]):
            setattr(draft, name, text)
    draft.lead = "" if draft.play else draft.lead
    if alerts := values.get("alerts"):
        _mark_calls(draft, alerts)
    return draft


def _mark_calls(draft: Draft, alerts: Any) -> None:
    """In CSV the list of alerts is written as JSON. Any other text there is kept as a note."""
    with suppress(TypeError, ValueError, RecursionError):
        alerts = json.loads(alerts)
    said = alerts if isinstance(alerts, list) else [*[None] * len(draft.auction), alerts]
    draft.footnotes = {str(at): json_text(words) for at, words in enumerate(said) if words is not None}
    draft.auction = " ".join(
        f"{call} ={at}=" if str(at) in draft.footnotes else call
        for at, call in enumerate(draft.auction.split())
    )


def _both_names(name: str, between: str) -> str:
    """A pattern for `deal` and `dealprint` in either order."""
    deal, dealprint = name.format("deal"), name.format("dealprint")
    return f"{deal}{between}{dealprint}|{dealprint}{between}{deal}"


_STRING = r'"(?:[^"\\\n]|\\.)*"'
JSON = Format(
    "JSON",
    lambda: _read_json,
    mark=_both_names(r'"{}"[ \t\n]*:', f'(?:[^{{}}"]|{_STRING})*'),
    line=r'[\[\]{}, ]+$|[\[{ ]*"',
    quotes=r'(?<="):\s*+"(?>[^"\\\n]++|\\.)*+"',
)
_HEADINGS = _both_names('[ "]*{}[ "]*', f"{_BETWEEN_CELLS}(?:.*{_BETWEEN_CELLS})?")
CSV = Format(
    "CSV",
    _Rows,
    mark=f"(?:^|{_BETWEEN_CELLS})(?i:{_HEADINGS})(?:{_BETWEEN_CELLS}|$)",
    line=r".*[NESW]:",
    # A row has no mark of its own, so all that has a cell for a deal is ours.
    quotes=rf'^(?=(?:[^\n{SEPARATORS}]*+{_BETWEEN_CELLS})*?[ "]*+(?i:[NESW]):)(?=.*?{_BETWEEN_CELLS})'
    r'(?>[^"\n]++|"[^"]*+"?)*+',
)
