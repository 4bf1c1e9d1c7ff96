"""From a stream of bytes to blocks of text whose lines end in LF."""

from collections.abc import Iterator
from typing import BinaryIO

from dealprints.plumbing.text import characters, with_lf

BLOCK_BYTES = 1 << 19

# Files that were joined have byte-order and end-of-file marks in the middle too.
_NOT_TEXT = ("\0", "\x1a", "\ufeff", "ï»¿")


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    """So many bytes, or fewer only at the end: a pipe may give less at each read."""
    pieces = []
    while size > 0 and (piece := stream.read(size)):
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def text_blocks(head: bytes, stream: BinaryIO) -> Iterator[str]:
    """`head` and the rest of the stream. A block may end anywhere in a line."""
    from charset_normalizer.utils import identify_sig_or_bom

    encoding, mark = identify_sig_or_bom(head)
    mark = b"" if encoding == "utf_8" else mark  # every block of UTF-16 or UTF-32 needs its mark
    data = head[len(mark) :]
    while more := read_up_to(stream, BLOCK_BYTES):
        end = _clean_cut(data)
        yield _text(mark + data[:end])
        data = data[end:] + more
    yield _text(mark + (data.removesuffix(b"\x1a") if len(data) % 2 else data))


def _clean_cut(data: bytes) -> int:
    """A place that divides no character in any encoding, and no CR from its LF."""
    for end in range(len(data) // 4 * 4, 0, -4):
        if data[end - 4 : end].isascii() and b"\r" not in data[end - 4 : end]:
            return end
    return len(data) // 4 * 4 if len(data) > 1 << 16 else 0


def _text(data: bytes) -> str:
    text = characters(data)
    for mark in _NOT_TEXT:
        if mark in text:
            text = text.replace(mark, "")
    return with_lf(text)
