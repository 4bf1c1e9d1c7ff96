"""A filter's tokens, and a cursor over them that words its errors."""

import re
from functools import cached_property

from dealprints.plumbing import source
from dealprints.plumbing.source import Token
from dealprints.plumbing.text import plain, printable

MAX_CHARACTERS = 100_000

_SPELLINGS = {"≥": ">=", "⩾": ">=", "≤": "<=", "⩽": "<=", "≠": "<>", "!=": "<>", "==": "=", "×": "*"}
_TOKEN = re.compile(
    r"""(?>\s|\#.*)*+ (?:
        (?P<number> [0-9]++ (?>\.[0-9]++)?+ (?!\w) )
      | (?P<word> \w+ )
      | (?P<string> "[^"\n]*" | '[^'\n]*' )
      | (?P<mark> <> | [<>=!]= | => | =< | && | \|\| | \.\.+ | . )
      | (?P<end> \Z ) )""",
    re.VERBOSE,
)


class Source(source.Source):
    """Text in the filter language."""

    def tokens(self) -> list[Token]:
        """The tokens, in lower case. The last is of the kind `end`, and stands just after the one before."""
        if len(self.text) > MAX_CHARACTERS:
            cause = f"the filter is longer than the limit of {MAX_CHARACTERS:,} characters"
            raise self.error(MAX_CHARACTERS, cause, "Shorten it: `define` names a part that repeats.")
        tokens = []
        for match in _TOKEN.finditer(plain(self.text)):
            kind = str(match.lastgroup)
            if kind == "end":
                break
            text = match.group(kind).lower()
            tokens.append(Token(kind, _SPELLINGS.get(text, text), self, *match.span(kind)))
        end = tokens[-1].end if tokens else 0
        return [*tokens, Token("end", "", self, end, end)]

    def excerpt(self, start: int, end: int) -> str:
        """A stretch of the text on one line, without its comments."""
        bare = re.sub(r"""("[^"\n]*"|'[^'\n]*')|#.*""", lambda match: match[1] or "", self.text[start:end])
        return printable(" ".join(bare.split()))


_HABITS = {
    **dict.fromkeys(("&&", "&"), "Write `and`."),
    **dict.fromkeys(("||", "|"), "Write `or`."),
    **dict.fromkeys(("..", "...", "to"), "A range is written with a colon: 15:17."),
    **dict.fromkeys(('"', "'"), "A quoted text must be closed on its line."),
    **dict.fromkeys("[]{}", "Only round brackets group conditions, and a list needs none: 15,16,17."),
    "!": "Write `not`.",
    "=>": "Write `>=`.",
    "=<": "Write `<=`.",
    "/": "There is no division: multiply the other side instead. A comment starts with `#`.",
}


class Cursor(source.Cursor):
    """A place in a filter."""

    HABITS = _HABITS

    def __init__(self, text: Source) -> None:
        super().__init__(text.tokens())
        self.source = text

    def after_bracket(self) -> Token:
        """The token after the bracket that closes the one here."""
        return self._after_brackets.get(self.index, self.tokens[-1])

    @cached_property
    def _after_brackets(self) -> dict[int, Token]:
        after, opened = {}, []
        for index, token in enumerate(self.tokens):
            if token.text == "(":
                opened.append(index)
            elif token.text == ")" and opened:
                after[opened.pop()] = self.tokens[index + 1]
        return after
