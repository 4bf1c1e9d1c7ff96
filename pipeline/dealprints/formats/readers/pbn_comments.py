"""Taking the comments out of PBN, without moving anything else."""

import re
from typing import NamedTuple

STRING = r'[^"\\\n]*+(?>\\.[^"\\\n]*+)*+'
# The deal of a game that stands for those an unclosed comment swallowed, so that none copies an older deal.
LOST = "\0"
# Put before a block that starts inside a comment. No file's text holds 0x1A.
STILL_OPEN = "{\x1a"

_FILLER = "\x1f"  # white space to every pattern, yet no blank line
_UP_TO_COMMENT = re.compile(rf'(?>[^"{{;%]++|"{STRING}"?)*+(\{{[^}}]*+\}}?|[;%].*+)?')
_DEAL_LINE = re.compile(rf'(?:\n|{re.escape(STILL_OPEN)})[ \t]*+\[[ \t]*+deal[ \t]*+"', re.IGNORECASE)
_CURLY_TAG = re.compile(r'(\[ *+\w++ *+)[“”„]([^\[\n]{0,255}?)[“”"]( *+\])')


class Bare(NamedTuple):
    text: str  # as long as the original
    swallowed: list[int]  # the places of the Deal tags inside comments
    open_from: int | None  # where a comment starts that is still open at the end


def without_comments(text: str) -> Bare:
    if not text.isascii():  # as a word processor leaves it
        text = _CURLY_TAG.sub(r'\1"\2"\3', text.replace("\u00a0", " "))
    last_mark = max(map(text.rfind, "{;%"))
    pieces, swallowed, place, comment = [], [], 0, ""
    while place <= last_mark and (found := _UP_TO_COMMENT.match(text, place)) and found[1]:
        comment, start = found[1], found.start(1)
        deals = [start + deal.end() for deal in _DEAL_LINE.finditer(comment)]
        # A second `{` shows that the `}` belongs to a later comment, and so that real games were lost.
        lost = deals and ("{" in comment[1:] or comment[-1] != "}") and len(comment) >= len(_lost_game(0))
        pieces += [text[place:start], _lost_game(len(comment)) if lost else _blanked(comment)]
        swallowed += deals
        place = found.end()
    is_open = comment[:1] == "{" and comment[-1] != "}"
    return Bare("".join([*pieces, text[place:]]), swallowed, place - len(comment) if is_open else None)


def _blanked(comment: str) -> str:
    """A joined file's header becomes a blank line, and so ends the game before it."""
    return (" " if comment.startswith("% PBN") else _FILLER) * len(comment)


def _lost_game(length: int) -> str:
    """It fills the whole comment, so that reading never resumes inside one."""
    return "\n\n" + f'[Deal "{LOST}"]\n\n'.rjust(length - 2, _FILLER)
