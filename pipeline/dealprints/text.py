"""Text as people type and save it, and numbers as people read them."""

import codecs
import re
import unicodedata
from fractions import Fraction

# One character becomes one character, so that columns in error messages stay true.
_TYPED = str.maketrans(
    {
        **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\ufeff\ufe0e\ufe0f\x1a", " "),
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("‘’‚′", "'"),
        **dict.fromkeys("“”„″", '"'),
        **dict(zip("♠♤♥♡♦♢♣♧", "SSHHDDCC", strict=True)),
    }
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def decode(data: bytes) -> str:
    """Text with LF line ends: by its byte-order mark, else UTF-8, else the Windows superset of Latin-1."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def plain(text: str) -> str:
    """Odd spaces, dashes, smart quotes and suit symbols as their ASCII forms, keeping the length."""
    return text.translate(_TYPED)


def compact(text: str) -> str:
    """`plain`, in upper case and without any white space: for cards, calls and shapes."""
    return "".join(plain(text).split()).upper()


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are shown as escapes."""
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def screen_width(text: str) -> int:
    """The columns that text takes on a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def inert(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula: such text gets an apostrophe in front."""
    return f"'{text}" if len(text) > 1 and text[0] in "=+-@\t\r" else text


def quoted(text: str, limit: int = 60) -> str:
    """A user's text, made safe and short enough to stand in a message."""
    return f"'{printable(text[:limit])}{'…' if len(text) > limit else ''}'"


def percent(probability: Fraction | float) -> str:
    """A probability as a percentage that never rounds to 0% or 100% unless it is."""
    if probability in (0, 1):
        return f"{int(probability) * 100}%"
    value = float(probability) * 100
    if value > 99.9999:
        return ">99.9999%"
    if value > 99.99:
        return f"{value:.4f}%"
    return f"{value:.2f}%" if value >= 1 else f"{value:#.3g}%"


def one_in(probability: Fraction | float) -> str:
    """A probability as "1 in 20.6"."""
    if probability == 0:
        return "never"
    if probability == 1:
        return "always"
    times = 1 / Fraction(probability)
    if times < 999.5:
        return f"1 in {float(times):.3g}"
    exact = isinstance(probability, Fraction) or times < 10**15
    return f"1 in {round(times):,}" if exact else f"1 in {float(times):.3g}"
