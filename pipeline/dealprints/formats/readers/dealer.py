"""The layouts of the `dealer` program: `printoneline`, `printcompact` and `printall`."""

import re
from collections.abc import Iterator

from dealprints.formats.drafts import Draft, deal_text
from dealprints.formats.readers.pages import DOTTED_HAND, Format, Line, Page, PageDrafts

_HAND = r"[^\s.]*+\.\S*+"
_ONE_LINE = re.compile(rf"n ({_HAND}) e ({_HAND}) s ({_HAND}) w ({_HAND})(?: [-0-9 ]*+)?")
_SEATED = re.compile(rf"\s*+([neswNESW])[ \t]++({_HAND})")
_NUMBER = re.compile(r"\s*+([0-9]{1,9})\.\s*+")
_CARD_ROW = r"[ \t]*[!-~]{1,2}(?:[ \t]+[!-~]{1,2}){3,}[ \t]*$"
_WHOLE_HAND = rf"[neswNESW][ \t]+{DOTTED_HAND}"
_GAP = re.compile(r"\s{2,}|\t")
_COLUMN = 20


def _read(page: Page) -> PageDrafts:
    held: list[Line] = []  # the lines so far of a deal that takes several
    for line in page.lines():
        if held:
            if _goes_on(held, line.text):
                held.append(line)
                continue
            yield from _drafts(held)
            held = []
        if whole := _ONE_LINE.fullmatch(line.text):
            yield Draft(line.number, line.text.rstrip(), f"N:{' '.join(whole.groups())}")
        elif _SEATED.match(line.text) or _NUMBER.fullmatch(line.text):
            held = [line]
    if held and not page.final:
        return page.text[held[0].start :]
    if held:
        yield from _drafts(held)
    return ""


def _goes_on(held: list[Line], text: str) -> bool:
    if _NUMBER.fullmatch(held[0].text):
        words = text.split()  # mostly single cards, though one may be mistyped
        return len(held) < 5 and len(words) >= 4 and sum(map(len, words)) <= 2 * len(words)
    last, following = _hands(held[-1].text), _hands(text)
    return len(last) == len(following) == 1 and "nesw".index(min(last)) < "nesw".index(min(following))


def _hands(text: str) -> dict[str, str]:
    """By seat, the hands that the line starts with."""
    hands: dict[str, str] = {}
    place = 0
    while (found := _SEATED.match(text, place)) and found[1].lower() not in hands:
        hands[found[1].lower()], place = found[2], found.end()
    return hands


def _drafts(held: list[Line]) -> Iterator[Draft]:
    raw = "\n".join(line.text.rstrip() for line in held)
    if number := _NUMBER.fullmatch(held[0].text):
        if rows := [line.text for line in held[1:]]:
            yield Draft(held[0].number, raw, deal_text("N", _columns(rows)), board=number[1])
    else:
        hands = {seat: hand for line in held for seat, hand in _hands(line.text).items()}
        yield Draft(held[0].number, raw, f"N:{' '.join(hands.get(seat, '-') for seat in 'nesw')}")


def _columns(rows: list[str]) -> list[list[str]]:
    """The four hands of `printall`, each as its suits."""
    cells = [_GAP.split(row.strip()) for row in rows]
    if all(len(row) == 4 for row in cells):
        return [list(hand) for hand in zip(*cells, strict=True)]
    margin = min(len(row) - len(row.lstrip()) for row in rows)
    rows, hands = [row[margin:].expandtabs() for row in rows], []
    for _ in range(3):
        # A suit of ten cards fills its column, and a longer one pushes the rest of its row along.
        lengths = [len(row[:_COLUMN].replace("-", "").split()) for row in rows]
        widths = [_COLUMN + 2 * max(13 - sum(lengths), 0) * (length == 10) for length in lengths]
        hands.append([row[:width] for row, width in zip(rows, widths, strict=True)])
        rows = [row[width:] for row, width in zip(rows, widths, strict=True)]
    return [*hands, rows]


FORMAT = Format(
    "dealer",
    lambda: _read,
    mark=rf"^[ \t]*(?:{_WHOLE_HAND}[ \t\n]+{_WHOLE_HAND}|[0-9]+\.[ \t]*(?:\n{_CARD_ROW}){{4}})",
    line=rf"{_WHOLE_HAND}|[0-9]+\.$|{_CARD_ROW}",
)
