"""BigDeal's CSV: sixteen holdings, the board, and dealer/vulnerability."""

import re

from dealprints.formats.drafts import BadDeal, Draft, deal_text
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.formats.readers.tables import SEPARATORS

_DEALER_AND_VULNERABLE = re.compile(r"[A-Za-z] ?/ ?\S{0,5}")
_HOLDING = re.compile(r"(?>10|[2-9TJQKA])++", re.IGNORECASE)
_FIELDS = 18


def _read(page: Page) -> PageDrafts:
    for line in page.lines():
        fields = [field.strip(" \t\"'") for field in line.text.split(max(SEPARATORS, key=line.text.count))]
        while fields and not fields[-1]:
            fields.pop()
        ends_well = len(fields) > 1 and _DEALER_AND_VULNERABLE.fullmatch(fields[-1])
        if ends_well and not any(fields[:-_FIELDS]):
            fields = fields[-_FIELDS:]  # without any empty columns on the left
        if ends_well or 2 * sum(bool(_HOLDING.fullmatch(field)) for field in fields) > max(len(fields), 4):
            yield _draft(line.number, line.text, fields, whole=bool(ends_well))
    return ""


def _draft(line: int, raw: str, fields: list[str], *, whole: bool) -> Draft:
    if len(fields) > _FIELDS or (whole and len(fields) < _FIELDS):
        return Draft(
            line, raw, BadDeal("wrong-hand-size", f"the row has {len(fields)} fields, not {_FIELDS}")
        )
    fields += [""] * (_FIELDS - len(fields))
    dealer, _, vulnerable = fields[17].partition("/")
    deal = deal_text("N", (fields[start : start + 4] for start in range(0, 16, 4)))
    return Draft(line, raw, deal, board=fields[16], dealer=dealer, vulnerable=vulnerable)


FORMAT = Format(
    "BigDeal CSV",
    lambda: _read,
    mark=r"""^(?:[^,;\t|\n]*[,;\t|]){17,24}[ "']*(?i:[NESW]/(?:-|NS|EW|All|None|Both))[ "',;\t|]*$""",
    one_line=True,
)
