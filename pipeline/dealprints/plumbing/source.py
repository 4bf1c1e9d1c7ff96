"""The text of a filter or script, its tokens, and messages that point into it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import printable, quoted, screen_width

_SHOWN = 100  # characters of a long line that an error shows

# What takes no room on a screen: byte-order marks, soft hyphens, joiners and the emoji forms of suits.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f"))


@dataclass(frozen=True)
class Source:
    """Text in one of our languages; `file` and `first_line` say where it stands, if in a file."""

    text: str
    file: str | None = None
    first_line: int = 1

    @classmethod
    def pasted(cls, text: str, file: str | None = None, first_line: int = 1) -> Self:
        """With LF line ends, and without what cannot be seen or encoded."""
        text = re.sub("\r\n?|[\u2028\u2029\x85]", "\n", text.translate(_INVISIBLE))
        return cls(text.encode(errors="replace").decode(), file, first_line)

    def line_of(self, position: int) -> int:
        return self.first_line + self.text.count("\n", 0, position)

    def place(self, position: int) -> str:
        line = self.line_of(position)
        return f"{printable(self.file)}:{line}" if self.file else f"line {line}"

    def error(self, position: int, cause: str, hint: str) -> InputError:
        """Four lines: the place and the cause, the text, a caret and a hint."""
        before = self.text[:position].rpartition("\n")[2]
        after = self.text[position:].partition("\n")[0]
        if len(before) + len(after) > _SHOWN:
            before = before if len(before) <= _SHOWN // 2 else f"…{before[-_SHOWN // 2 :]}"
            after = after if len(after) <= _SHOWN // 2 else f"{after[: _SHOWN // 2]}…"
        before, after = (printable(part.replace("\t", " ")) for part in (before, after))
        caret = " " * screen_width(before) + "^"
        return InputError(f"{self.place(position)}: {cause}\n    {before}{after}\n    {caret}\n{hint}")


class Token(NamedTuple):
    kind: str  # each language has its own, but `string` and `end` are in both
    text: str  # in the one spelling that the parser knows
    source: Source
    start: int
    end: int

    @property
    def typed(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.line_of(self.start)

    def error(self, cause: str, hint: str) -> InputError:
        return self.source.error(self.start, cause, hint)

    def warning(self, message: str) -> str:
        return f"{self.source.place(self.start)}: {message}"


class Cursor:
    """A place among tokens, which stays on the last one, of the kind `end`."""

    HABITS: ClassVar[Mapping[str, str]] = {}  # hints for what people bring from other languages

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.index = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    @property
    def previous(self) -> Token:
        return self.tokens[max(self.index - 1, 0)]

    def take(self) -> Token:
        token = self.peek()
        self.index += token.kind != "end"
        return token

    def at(self, texts: Collection[str], ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind != "string" and token.text in texts

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.at(texts) else None

    def expect(self, text: str, hint: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"'{text}'", hint)

    def unexpected(self, wanted: str, hint: str) -> InputError:
        """The error for finding the next token in place of something else."""
        token = self.peek()
        found = "the end" if token.kind == "end" else quoted(token.typed, 30)
        hint = self.HABITS[token.text] if self.at(self.HABITS) else hint
        return token.error(f"expected {wanted}, but found {found}", hint)
