"""A filter's tokens, and a cursor over them that words its errors."""

import re
from functools import cached_property
from typing import NamedTuple

from dealprints.plumbing import source
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import plain, printable

MAX_CHARACTERS = 100_000

_SPELLINGS = {"≥": ">=", "⩾": ">=", "≤": "<=", "⩽": "<=", "≠": "<>", "!=": "<>", "==": "=", "×": "*"}
_TOKEN = re.compile(
    r"""(?>\s|\#.*)*+ (?:
        (?P<number> [0-9]++ (?>\.[0-9]++)?+ (?!\w) )
      | (?P<word> \w+ )
      | (?P<text> "[^"\n]*" | '[^'\n]*' )
      | (?P<mark> <> | [<>=!]= | => | =< | && | \|\| | \.\.+ | . )
      | (?P<end> \Z ) )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # number, word, text, mark or end
    text: str  # in lower case, and in the one spelling that the parser knows
    start: int
    end: int


class Source(source.Source):
    """Text in the filter language."""

    def tokens(self) -> list[Token]:
        """The tokens, the last of which is of the kind `end` and stands just after the one before it."""
        if len(self.text) > MAX_CHARACTERS:
            cause = f"the filter is longer than the limit of {MAX_CHARACTERS:,} characters"
            raise self.error(MAX_CHARACTERS, cause, "Shorten it: `define` names a part that repeats.")
        tokens = []
        for match in _TOKEN.finditer(plain(self.text)):
            kind = str(match.lastgroup)
            if kind == "end":
                break
            text = match.group(kind).lower()
            tokens.append(Token(kind, _SPELLINGS.get(text, text), *match.span(kind)))
        end = tokens[-1].end if tokens else 0
        return [*tokens, Token("end", "", end, end)]

    def excerpt(self, start: int, end: int) -> str:
        """A stretch of the text on one line, without its comments."""
        bare = re.sub(r"""("[^"\n]*"|'[^'\n]*')|#.*""", lambda match: match[1] or "", self.text[start:end])
        return printable(" ".join(bare.split()))


class Cursor:
    """A place in a source's tokens, which stays on the last one."""

    def __init__(self, text: Source) -> None:
        self.source = text
        self._tokens = text.tokens()
        self._index = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._index + ahead, len(self._tokens) - 1)]

    @property
    def previous(self) -> Token:
        return self._tokens[max(self._index - 1, 0)]

    def take(self) -> Token:
        token = self.peek()
        self._index += token.kind != "end"
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.peek().text in texts else None

    def expect(self, text: str, hint: str) -> Token:
        if self.peek().text != text:
            raise self.unexpected(f"'{text}'", hint)
        return self.take()

    def after_bracket(self) -> Token:
        """The token after the bracket that closes the one here."""
        return self._after_brackets.get(self._index, self._tokens[-1])

    @cached_property
    def _after_brackets(self) -> dict[int, Token]:
        after, opened = {}, []
        for index, token in enumerate(self._tokens):
            if token.text == "(":
                opened.append(index)
            elif token.text == ")" and opened:
                after[opened.pop()] = self._tokens[index + 1]
        return after

    def typed(self, token: Token) -> str:
        return self.source.text[token.start : token.end]

    def error(self, token: Token, cause: str, hint: str) -> InputError:
        return self.source.error(token.start, cause, hint)

    def unexpected(self, wanted: str, hint: str) -> InputError:
        """The error for finding the next token in place of something else."""
        token = self.peek()
        found = "the end" if token.kind == "end" else f"'{printable(self.typed(token)[:30])}'"
        return self.error(token, f"expected {wanted}, but found {found}", _HABITS.get(token.text, hint))


# Hints for what people bring from other languages.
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
