"""One deal a line: bare PBN deals, the lists of double-dummy solvers, the GIB library, and Andrews's Deal."""

import re

from dealprints.formats.drafts import BadDeal, Draft, deal_text
from dealprints.formats.readers.pages import DOTTED_HAND, Format, Page, PageDrafts

_BEFORE = r"""^[ \t]*(?:PBN[ \t])?(?:[0-9]+[.:)]?[ \t,;]+)*["']?"""  # a solver's settings, or a number
_HAND = r"""(?:[^\s."]*+\.[^\s"',;|:]*+|-(?![^\s"',;]))"""
_BARE = re.compile(rf"{_BEFORE}([NESWnesw]: ?{_HAND}(?:[ \t]++{_HAND}){{0,3}})")
_GIB = re.compile(rf"\s*+({_HAND}(?:[ \t]++{_HAND}){{3}}):[-0-9A-Fa-f]{{20}}\s*+")
_HANDS = re.compile(r"(?:\.[0-9A-Za-z-]*+){3}\s++(?:[0-9A-Za-z-]*+\.){3}")
_BARRED = re.compile(r"(?=.*\|[0-9TJQKA -]{13,22}\|)" + r"\|".join([r"([^|]*+)"] * 4))  # if one hand is plain
_NO_SEAT = BadDeal("bad-row", "the line is neither a deal such as N:… nor four hands, a colon and 20 results")


def _read(page: Page) -> PageDrafts:
    for number, _, text in page.lines():
        if found := _BARE.match(text):
            yield Draft(number, text.strip(), found[1])
        elif found := _GIB.fullmatch(text):
            yield Draft(number, text.strip(), f"W:{found[1]}")
        elif found := _BARRED.fullmatch(text):
            yield Draft(number, text.rstrip(), deal_text("N", map(_spaced_suits, range(4), found.groups())))
        elif _HANDS.search(text) and not text.lstrip().startswith(("#", "%", ";")):
            yield Draft(number, text, _NO_SEAT)
    return ""


def _spaced_suits(seat: int, hand: str) -> list[str]:
    """One space parts two suits, so a void is nothing. An editor may have trimmed the ends of the line."""
    suits = hand.split() if len(hand.split()) == 4 else hand.split(" ")
    if seat == 0:
        return ["", "", "", *suits][-4:] if len(hand.split()) <= 4 else suits
    return suits


FORMAT = Format(
    "lines of deals",
    lambda: _read,
    mark=rf"{_BEFORE}[NESWnesw]: ?(?:- +)?{DOTTED_HAND}[ \t]+(?:- +)?{DOTTED_HAND}"
    rf"|^[ \t]*{DOTTED_HAND}(?:[ \t]+{DOTTED_HAND}){{3}}:[-0-9A-Fa-f]{{20}}"
    r"|^[ \t]*(?:[0-9TJQKA -]{13,22}\|){3}[0-9TJQKA -]{13,22}$",
    one_line=True,
)
