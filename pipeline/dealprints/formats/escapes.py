"""How free text stands in PBN and LIN, so that it stays text and reads back the same."""

import re

from dealprints.plumbing.text import printable

_PBN_ESCAPE = re.compile(r'\\(["\\]|x[0189][0-9a-f]|x7f|u20[26][0-9a-e])')
_LIN_REFERENCE = re.compile(r"&#([0-9]{1,4});")


def pbn_escaped(text: str) -> str:
    """A tag's value. PBN has no place for control characters, so they are spelled out, as in `\\x1b`."""
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    # A bare `\t` or `\n` could not be told from a Windows path.
    return printable(text.replace("\t", "\\x09").replace("\n", "\\x0a").replace("\r", "\\x0d"))


def pbn_unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return _PBN_ESCAPE.sub(lambda found: chr(int(found[1][1:], 16)) if found[1][1:] else found[1], value)


def lin_escaped(text: str, in_list: bool = False) -> str:
    """LIN has no escapes; its viewers are web pages, so HTML's numbered references serve."""
    if text.isalnum():
        return text
    text = text.replace("&#", "&#38;#")
    special = "|,<>" if in_list else "|<>"
    return "".join(f"&#{ord(c)};" if c in special or printable(c) != c else c for c in text)


def lin_unescaped(value: str) -> str:
    return _LIN_REFERENCE.sub(lambda found: chr(int(found[1])), value) if "&#" in value else value
