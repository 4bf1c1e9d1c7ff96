"""The formats that we read, and how a file's content picks one."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dealprints.formats.drafts import Draft
from dealprints.formats.readers import bigdeal, dealer, handviewer, lin, okbridge, pbn, rbn, tables


class Reader(NamedTuple):
    name: str
    recognise: Callable[[str], int | None]  # the place in the text where the format first shows
    read: Callable[[Iterable[str]], Iterator[Draft]]  # from blocks of whole lines
    mid_line: bool = False  # it can stand anywhere, so other formats quote it and take precedence


READERS = (
    Reader("JSON", tables.recognise_json, tables.read_json),
    Reader("PBN", pbn.recognise, pbn.read),
    Reader("LIN", lin.recognise, lin.read),
    Reader("RBN", rbn.recognise_rbn, rbn.read_rbn),
    Reader("RBX", rbn.recognise_rbx, rbn.read_rbx),
    Reader("OKbridge", okbridge.recognise, okbridge.read),
    Reader("dealer", dealer.recognise, dealer.read),
    Reader("BigDeal CSV", bigdeal.recognise, bigdeal.read),
    Reader("CSV", tables.recognise_csv, tables.read_csv),
    Reader("handviewer links", handviewer.recognise, handviewer.read, mid_line=True),
)

_COMMENT = re.compile(r'^[ \t]*+(?:\{(?!\s*+")[^}]*+\}?|[%;](?! ?RBN|\{|;).*+)', re.MULTILINE)


def reader_for(text: str, *, whole: bool) -> Reader | None:
    """The format that shows first, since chat and comments can quote another one further on.

    What stands inside comments counts only when the text is the `whole` of what we will look at.
    """
    bare = _COMMENT.sub("", text)
    return _earliest(bare) or (_earliest(text) if whole and bare != text else None)


def _earliest(text: str) -> Reader | None:
    best, best_place = None, len(text)
    for reader in READERS:
        if best and (reader.mid_line or not text[:best_place].strip()):
            break
        place = reader.recognise(text)
        if place is not None and place < best_place:
            best, best_place = reader, place
    return best
