"""Text as people type and save it, and numbers as people read them."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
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
_REST_OF_VALUE = re.compile(rb'[^\r\n"|]++')
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def codec_of(head: bytes) -> tuple[str, str]:
    """An encoding and its error handler: UTF-16 or UTF-32 by its mark, else UTF-8, Windows-1252 or a mix."""
    from charset_normalizer.utils import identify_sig_or_bom

    return identify_sig_or_bom(head)[0] or "utf_8", "windows-1252"


def characters(data: bytes) -> str:
    """The text that bytes spell."""
    return data.decode(*codec_of(data)).removeprefix("\ufeff")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """For what is not UTF-8, up to the end of its line or value. Joined files may be in both encodings."""
    assert isinstance(error, UnicodeDecodeError)
    value = _REST_OF_VALUE.match(error.object, error.end)
    end = value.end() if value and error.encoding == "utf-8" else error.end
    return error.object[error.start : end].decode("cp1252", "replace"), end


codecs.register_error("windows-1252", _as_windows_1252)


def with_lf(text: str) -> str:
    """Any line ends as LF. CR CR LF is what a second conversion to Windows line ends leaves."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes) -> str:
    """A whole file's text, with LF line ends and no end-of-file mark."""
    return with_lf(characters(data)).rstrip("\x1a")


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


def listed(items: Iterable[object], word: str = "or") -> str:
    """Such as "a, b or c"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} {word} {last}" if first else last


def counted(count: int, noun: str) -> str:
    """Such as "1 deal" or "2,000 deals"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
