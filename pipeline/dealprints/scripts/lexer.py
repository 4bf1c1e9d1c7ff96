"""A script's text as tokens, with the files that it includes."""

import os
import re
from itertools import pairwise
from pathlib import Path

from dealprints.plumbing.files import read_text
from dealprints.plumbing.source import Source, Token
from dealprints.plumbing.text import plain, printable, quoted
from dealprints.scripts.vocabulary import KEYWORDS

MAX_CHARACTERS = 1_000_000  # these three count the included files too
MAX_TOKENS = 50_000
MAX_INCLUDES = 100

# A card or a shape may start with a digit, and the longest match wins: 2S, 4333 and 5xxx, but 43332.
_TOKEN = re.compile(
    r"""(?P<include> \#include [ \t]* "(?P<path> [^"\n]* )" )
      | (?P<space> \s+ | //.* | /\*(?s:.*?)\*/ | \#.* )
      | (?P<word> [A-Za-z][A-Za-z0-9_]* )
      | (?P<decimal> [0-9]+\.[0-9]* | \.[0-9]+ )
      | (?P<number> [0-9]{4,} )
      | (?P<shape> [0-9][0-9x]{3} )
      | (?P<card> [2-9][CDHS] )
      | (?P<digits> [0-9]+ )
      | (?P<braces> \{ [^{}]* \} )
      | (?P<string> "[^"]*" | \\n )
      | (?P<mark> [<>=!]= | && | \|\| | /\* | <> | =[<>] | \$[0-9] | . )""",
    re.VERBOSE,
)
_NOT_NAMES = re.compile(
    r"""(?P<card> [TJQKA][CDHS] ) | (?P<holding> [CDHS] A?K?Q?J?T?9?8?7?6?5?4?3?2? )
      | (?P<contract> x[1-7][CDHSN] ) | (?P<shape> x[0-9x]{3} )""",
    re.VERBOSE,
)
_CURLY_QUOTES = str.maketrans("“”„″", "????")
_SPELLINGS = {"&&": "and", "||": "or", "!": "not"}


def spelled(tokens: list[Token]) -> str:
    """The tokens as they were typed, on one line and without comments."""
    gaps = [" " * (token.start != before.end) for before, token in pairwise(tokens)]
    return printable("".join(gap + token.typed for gap, token in zip(["", *gaps], tokens, strict=True)))


class Lexer:
    """`tokens` ends with one of the kind `end`. `text` is the script with its included files in place."""

    def __init__(self, source: Source) -> None:
        self.tokens: list[Token] = []
        self.warnings: list[str] = []
        self._folder = Path(source.file).parent if source.file else None
        self._characters = self._includes = 0
        self.text = self._read(source, (os.path.realpath(source.file),) if source.file else ())
        last = self.tokens[-1] if self.tokens else Token("end", "", source, 0, 0)
        self.tokens.append(Token("end", "", last.source, last.end, last.end))

    def _read(self, source: Source, open_files: tuple[str, ...]) -> str:
        self._characters += len(source.text)
        if self._characters > MAX_CHARACTERS:
            cause = f"the script is longer than the limit of {MAX_CHARACTERS:,} characters"
            raise source.error(0, cause, "Included files count too.")
        if "\0" in source.text:
            raise source.error(source.text.index("\0"), "this is not text", "Save the script as plain text.")
        pieces, copied = [], 0
        # Curly quotes stand for straight ones, except between those, where they are part of a string.
        text = plain(re.sub(r'"[^"\n]*"', lambda string: string[0].translate(_CURLY_QUOTES), source.text))
        for match in _TOKEN.finditer(text):
            token = Token(str(match.lastgroup), match[0], source, *match.span())
            if token.kind == "include":
                pieces += [source.text[copied : token.start], self._include(token, match["path"], open_files)]
                copied = token.end
            elif token.kind != "space":
                self.tokens.append(_classified(token))
                if len(self.tokens) > MAX_TOKENS:
                    cause = f"the script has more than the limit of {MAX_TOKENS:,} words, numbers and signs"
                    raise token.error(cause, "Give a name to a part that repeats.")
            elif token.text[0] == "#" and token.start and source.text[token.start - 1] != "\n":
                message = "dealer takes # for a comment only in the first column. Write // for its sake."
                self.warnings = self.warnings or [token.warning(message)]
        return "".join([*pieces, source.text[copied:]])

    def _include(self, token: Token, name: str, open_files: tuple[str, ...]) -> str:
        if self._folder is None or token.source.file is None:
            hint = "Save the script in a file, and keep what it includes in that folder."
            raise token.error("only a script in a file can include another", hint)
        name = name.replace("\\", "/")
        beside = Path(token.source.file).parent / name
        path = beside if os.path.isfile(beside) else self._folder / name
        real = os.path.realpath(path)
        hint = "An included file must be in the script's folder, or in a folder inside it."
        if not Path(real).is_relative_to(os.path.realpath(self._folder)):
            raise token.error(f"{quoted(name)} is outside the script's folder", hint)
        if not os.path.isfile(real):
            raise token.error(f"there is no file {quoted(name)} to include", hint)
        if real in open_files:
            raise token.error(f"{quoted(name)} includes itself", "Remove one #include of the circle.")
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            cause = f"the script includes more than the limit of {MAX_INCLUDES} files"
            raise token.error(cause, "Join some of them.")
        return self._read(Source.pasted(read_text(path), str(path)), (*open_files, real)) + "\n"


def _classified(token: Token) -> Token:
    """A keyword, name, number, decimal, shape, braces, card, holding, contract, mark or unquoted string."""
    kind, text = token.kind, token.text
    if text == "/*":
        raise token.error("this comment is never closed", "End it with */.")
    if text == '"':
        raise token.error("this string is never closed", 'End it with ".')
    if kind == "string":
        text = "\n" if text == "\\n" else token.typed[1:-1]
    elif kind == "braces":
        text = "{"
    elif kind == "digits":
        kind = "number"
    elif text in _SPELLINGS:
        kind, text = "keyword", _SPELLINGS[text]
    elif text in KEYWORDS:
        kind, text = "keyword", KEYWORDS[text]
    elif kind == "word":
        other = _NOT_NAMES.fullmatch(text)
        kind = str(other.lastgroup) if other else "name"
    return token._replace(kind=kind, text=text)
