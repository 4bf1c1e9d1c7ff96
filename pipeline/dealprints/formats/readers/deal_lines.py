"""One deal a line: bare PBN deals, the lists of double-dummy solvers, and the GIB library."""

import re

from dealprints.formats.drafts import BadDeal, Draft
from dealprints.formats.readers.walk import DOTTED_HAND, Format, Page, PageDrafts

_BEFORE = r"""^[ \t]*(?:PBN[ \t])?(?:[0-9]+[.:)]?[ \t,;]+)*["']?"""  # a solver's settings, or a number
_HAND = r"""(?:[^\s."]*+\.[^\s"',;|:]*+|-(?![^\s"',;]))"""
_BARE = re.compile(rf"{_BEFORE}([NESWnesw]: ?{_HAND}(?:[ \t]++{_HAND}){{0,3}})")
_GIB = re.compile(rf"\s*+({_HAND}(?:[ \t]++{_HAND}){{3}}):[-0-9A-Fa-f]{{20}}\s*+")
_HANDS = re.compile(r"(?:\.[0-9A-Za-z-]*+){3}\s++(?:[0-9A-Za-z-]*+\.){3}")
_NO_SEAT = BadDeal("bad-row", "the line is neither a deal such as N:… nor four hands, a colon and 20 results")


def _read(page: Page) -> PageDrafts:
    for number, _, text in page.lines():
        if found := _BARE.match(text):
            yield Draft(number, text.strip(), found[1])
        elif found := _GIB.fullmatch(text):
            yield Draft(number, text.strip(), f"W:{found[1]}")
        elif _HANDS.search(text) and not text.lstrip().startswith(("#", "%", ";")):
            yield Draft(number, text, _NO_SEAT)
    return ""


FORMAT = Format(
    "lines of deals",
    lambda: _read,
    mark=rf"{_BEFORE}[NESWnesw]: ?(?:- +)?{DOTTED_HAND}[ \t]+(?:- +)?{DOTTED_HAND}"
    rf"|^[ \t]*{DOTTED_HAND}(?:[ \t]+{DOTTED_HAND}){{3}}:[-0-9A-Fa-f]{{20}}",
    one_line=True,
)
