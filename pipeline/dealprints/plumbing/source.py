"""The text of a filter or script, and messages that point into it."""

import re
from dataclasses import dataclass
from typing import Self

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import printable, screen_width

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
