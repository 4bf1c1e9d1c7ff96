"""Links that hold a deal, anywhere in a text or a web page. No link is ever opened.

They go to Bridge Base Online's handviewer, or to any host with `lin=`, or with Bridge Solver's `north=`.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from dealprints.formats.drafts import NO_DEAL, BadDeal, Draft, deal_text
from dealprints.formats.readers import lin
from dealprints.formats.readers.pages import DraftOrWarning, Format, Page, PageDrafts
from dealprints.formats.record import PLAYERS
from dealprints.plumbing.text import characters

_ON_ANY_HOST = r"""(?:[^"<>?\n]*[&;])?(?:lin=[a-z]{2}(?:\||%7C)|north=[0-9a-z-]*\.)"""  # after the `?`
_MARK = re.compile(rf"handviewer\.html\?|\?(?<=[\w/]\?)(?={_ON_ANY_HOST})", re.IGNORECASE)
# The pages of "My Hands" have links with no cards, and the LIN in a script within the same tag.
_POP_UP = re.compile(
    r"""hv_popuplin\(\s*+(?:['"]|&#0?39;|&quot;)([^"<>\n]*?)(?:['"]|&#0?39;|&quot;)?(?:\);|\)?(?=["<>\n]))"""
)
_ANY_MARK = re.compile(rf"{_MARK.pattern}|hv_popuplin\(", re.IGNORECASE)
_NO_CARDS = BadDeal("missing-hands", "the link holds no cards: it only names a deal on the web site")
_LONGEST_TAG = 1 << 13
_END = re.compile('["“”<>\n]')
_ADDRESS_BACKWARDS = re.compile(r"""[^\s"'“”<>(\[]*+""")
_LONGEST_ADDRESS = 300
_REMARK = re.compile(r"\{[^{}]*+(?:\}|\Z)|\((?>[^()]|\([^()]*+\))*+\)")
_CONTRACT_ALONE = re.compile(r"-([1-7](?:nt?|[cdhs])x{0,2})([nesw])(?:=[0-9]+=)?", re.IGNORECASE)
_BETWEEN_PARAMETERS = re.compile(r"&(?![^&=|]*+\|)")  # not an ampersand in the chat of a raw `lin=`
_FREE_TEXT = frozenset({"lin", "nn", "en", "sn", "wn", "event"})


def _read(page: Page) -> PageDrafts:
    text = page.text.replace("\u00a0", " ")
    opened = text.rfind("<", -_LONGEST_TAG)
    if not page.final and opened > text.rfind(">"):
        text = text[: text.rfind("\n", 0, opened) + 1]
    for tag in _by_tag(text):
        pop_ups = [each for each in tag if each.is_pop_up]
        links = [each for each in tag if not each.is_pop_up and (not pop_ups or _has_cards(each.values))]
        for link in links or pop_ups:
            for turn, draft in enumerate(_drafts(link.values)):
                assert isinstance(draft, Draft)
                draft.line, draft.raw = page.line_at(link.start), draft.raw if turn else link.text
                yield draft
    return page.text[len(text) :]


class _Link(NamedTuple):
    start: int
    text: str
    values: dict[str, str]
    is_pop_up: bool = False


def _by_tag(text: str) -> Iterator[list[_Link]]:
    """Each link alone, but for a link and a pop-up within one tag, which show the same deal."""
    tag: list[_Link] = []
    for link in _links(text):
        if len(tag) > 1 or (
            tag and (tag[0].is_pop_up == link.is_pop_up or ">" in text[tag[0].start : link.start])
        ):
            yield tag
            tag = []
        tag.append(link)
    yield tag


def _links(text: str) -> Iterator[_Link]:
    marks = list(_ANY_MARK.finditer(text))
    starts = [mark.start() if "(" in mark[0] else _start_of_link(text, mark.start()) for mark in marks]
    for start, following in zip(starts, [*starts[1:], len(text)], strict=False):
        if pop_up := _POP_UP.match(text, start):
            coded = pop_up[1].replace("&amp;", "&").replace("\\'", "'")
            if "|" in (record := _unquoted(coded)):
                yield _Link(start, pop_up[0], {"lin": record}, is_pop_up=True)
            continue
        link = _END.split(text[start:following], maxsplit=1)[0]
        # An apostrophe may be part of a name, so it ends only a link that one opened.
        link = (link.partition("'")[0] if text[start - 1 : start] == "'" else link).rstrip()
        if _MARK.search(link):
            yield _Link(start, link, _parameters(link))


def _unquoted(coded: str) -> str:
    return characters(unquote_to_bytes(coded)) if "%" in coded else coded


def _has_cards(values: dict[str, str]) -> bool:
    return any(map(values.get, ("lin", "north", *"nesw")))


def _start_of_link(text: str, mark: int) -> int:
    before = text[max(mark - _LONGEST_ADDRESS, 0) : mark][::-1]
    return mark - _ADDRESS_BACKWARDS.match(before).end()  # type: ignore[union-attr]


def _parameters(link: str) -> dict[str, str]:
    query = _MARK.split(link)[1].replace("&amp;", "&")
    pairs = [pair.partition("=") for pair in _BETWEEN_PARAMETERS.split(query)]
    values: dict[str, str] = {}
    for number, (name, _, coded) in enumerate(pairs, 1):
        name, value = name.lower(), _unquoted(coded)
        if name not in _FREE_TEXT:
            value = _REMARK.sub(partial(_set_aside, values, name), value)
            if number == len(pairs):  # the sentence may go on after the link
                value = (value.strip().partition(" ")[0] if " " in coded else value).rstrip(".,;:)]")
        values.setdefault(name, value)
    return values


def _set_aside(values: dict[str, str], name: str, remark: re.Match[str]) -> str:
    """Keeps a remark among the values under `=` and a number, and leaves a mark for a call's explanation."""
    number, text = len(values), remark[0]
    if text[-1] in ")}":  # what the ACBL's links leave open is markup
        values[f"={number}"] = text[1:-1]
    return f"={number}=" if name == "a" and text[0] == "(" else ""


def _drafts(values: dict[str, str]) -> list[DraftOrWarning]:
    if "lin" in values:
        page = Page(values["lin"].replace("\0", "") + "\n", 1, final=True)
        return list(lin.Reader()(page)) or [Draft(0, "", NO_DEAL)]
    if "north" in values:
        return [_solver_draft(values)]
    return [_draft(values) if _has_cards(values) else Draft(0, "", _NO_CARDS)]


def _solver_draft(values: dict[str, str]) -> Draft:
    given = values.get
    draft = Draft(0, "", deal_text("N", (given(seat, "").split(".") for seat in PLAYERS)))
    draft.board, draft.dealer, draft.vulnerable = given("board", ""), given("dealer", ""), given("vul", "")
    draft.contract, draft.declarer, draft.event = (
        given(name, "") for name in ("contract", "declarer", "event")
    )
    return draft


def _draft(values: dict[str, str]) -> Draft:
    given = values.get
    draft = Draft(0, "", lin.lettered_deal("N", [given(seat, "") for seat in "nesw"]), lin_play=True)
    draft.board, draft.dealer, draft.vulnerable = given("b", ""), given("d", ""), given("v", "")
    draft.north, draft.east, draft.south, draft.west = (given(f"{seat}n", "") for seat in "nesw")
    draft.play, draft.tricks = given("p", ""), given("c", "")
    draft.footnotes = {name[1:]: remark for name, remark in values.items() if name.startswith("=")}
    if alone := _CONTRACT_ALONE.fullmatch(given("a", "")):
        draft.contract, draft.declarer = alone.groups()
    else:
        draft.auction = given("a", "").partition("?")[0]
    return draft


FORMAT = Format(
    "links",
    lambda: _read,
    mark=r"""(?i:handviewer\.html\?(?:[^"<>\n]*[&;])?(?:lin|[nesw])=[^'"&\n])|hv_popuplin\([^"<>\n]*(?:\||%7[Cc])"""
    rf"|[0-9A-Za-z_/]\?(?i:{_ON_ANY_HOST})",
    one_line=True,
)
