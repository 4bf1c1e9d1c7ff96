"""From a stream of bytes to blocks of text whose lines end in LF."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from dealprints.plumbing.text import codec_of, with_lf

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
    """`head` and the rest of the stream, decoded as `characters` would. A block may end inside a line."""
    data = chain([head], iter(lambda: read_up_to(stream, BLOCK_BYTES), b""))
    held = ""
    for text in codecs.iterdecode(data, *codec_of(head)):
        for mark in _NOT_TEXT:
            text = text.replace(mark, "")
        text = held + text
        held = text[-2:][len(text[-2:].rstrip("\r")) :]  # an LF may follow in the next block
        yield with_lf(text.removesuffix(held))
    if held:
        yield with_lf(held)
