"""PBN 2.1, in its export and import forms."""

import re
from collections.abc import Generator, Iterable, Iterator
from heapq import merge
from operator import attrgetter

from dealprints.formats.drafts import NO_DEAL, SWALLOWED, Draft
from dealprints.formats.escapes import pbn_unescaped
from dealprints.formats.readers.walking import Page, by_pages

_STRING = r'[^"\\\n]*+(?:\\.[^"\\\n]*+)*+'
_TAG = re.compile(
    rf"""\[\s*+(\w++)\s*+"(
        {_STRING}(?="\s*+\])
      | [^\[\n]{{0,255}}?(?="[ \t]*+(?:\]|$))  # bare quotes in the value, or no closing bracket
      | (?<=Deal\ ")[^"\]\n]*+                 # a deal that is cut short must still be reported
    )"?\s*+\]?""",
    re.VERBOSE | re.MULTILINE,
)
_DEAL_TAG = re.compile(r'\[\s*+deal\s*+"', re.IGNORECASE)
_DEAL_LINE = re.compile(r'\n[ \t]*+\[[ \t]*+deal[ \t]*+"', re.IGNORECASE)
_UP_TO_COMMENT = re.compile(rf'(?:[^"{{;%]++|"{_STRING}"?)*+(\{{[^}}]*+\}}?|[;%].*+)?')
_BLANK_LINES = re.compile(r"\n(?:[ \t\f]*+\n)++")
_HEADER = re.compile(r"(?:%.*+\n|\s)*+")
_CURLY_TAG = re.compile(r'(\[ *+\w++ *+)[“”„]([^\[\n]{0,255}?)[“”"]( *+\])')
_SIGNATURE = re.compile(r'^[ \t]*+\[[ \t]*+\w++[ \t]*+["“”„]', re.MULTILINE)
_BRIDGE_TAG = re.compile(r'\[[ \t]*+(?:deal|dealer|auction|contract|north)[ \t]*+["“”„]', re.IGNORECASE)

# Comments are overwritten with this: white space to every pattern, yet no blank line.
_FILLER = "\x1f"
# Stands for the games that an unclosed comment swallowed, so that no later game copies an older deal.
_LOST = "\0"
_LOST_GAME = f'\n\n[Deal "{_LOST}"]\n\n'
_SHARED_BY_TABLES = ("board", "dealer", "vulnerable", "deal", "event", "date")
_RECORD_TAGS = frozenset({"deal", "board", "auction", "contract"})
_FIELD_TAGS = frozenset(
    {
        *_RECORD_TAGS,
        *_SHARED_BY_TABLES,
        "north",
        "east",
        "south",
        "west",
        "declarer",
        "result",
        "site",
        "room",
        "scoring",
    }
)
_MOST_TAGS_REMEMBERED = 1000

# A game's start and end, its text split as [before, name, value, section, name, …], and its tags' names.
_Game = tuple[int, int, list[str], list[str]]


def recognise(text: str) -> int | None:
    first = _BRIDGE_TAG.search(text) and _SIGNATURE.search(text)  # chess files have tags too
    return first.start() if first else None


def read(blocks: Iterable[str]) -> Iterator[Draft]:
    return by_pages(blocks, _Games().read_page)


class _Games:
    """What a game can inherit from those before it."""

    def __init__(self) -> None:
        self.latest: dict[str, str] = {}  # for `#`
        self.standing: dict[str, str] = {}  # from `##`
        self.last_record: dict[str, str] = {}

    def read_page(self, page: Page) -> Generator[Draft, None, str]:
        bare, swallowed, still_open = _without_comments(page.text)
        games = list(_games(bare))
        end = len(bare) if page.final else games.pop()[0]
        if still_open >= 0 and not page.final:  # read the comment again when more of it is known
            while games and end > still_open:
                end = games.pop()[0]
        drafts = filter(None, (self._draft(page, bare, *game) for game in games))
        lost = [Draft(page.line_at(place), "", SWALLOWED) for place in swallowed if place < end]
        yield from merge(drafts, lost, key=attrgetter("line")) if lost else drafts
        return "{" if page.final and still_open >= 0 else page.text[end:]

    def _draft(
        self, page: Page, bare: str, start: int, end: int, parts: list[str], names: list[str]
    ) -> Draft | None:
        tags = dict(zip(names, parts[2::3], strict=True))
        is_record = not _RECORD_TAGS.isdisjoint(names)
        self._inherit(tags, is_record, copies=bare.find('"#', start, end) >= 0)
        if not is_record or (tags["deal"] == _LOST and parts[2:3] == [_LOST]):
            return None
        if bare.find("\\", start, end) >= 0:
            tags = {name: pbn_unescaped(value) if "\\" in value else value for name, value in tags.items()}
        deal_tag = _DEAL_TAG.search(bare, start, end)
        if page.text[start] in "%\n":
            start = _HEADER.match(page.text, start, end).end()  # type: ignore[union-attr]
        tag, deal = tags.get, tags["deal"]
        return Draft(
            page.line_at(deal_tag.start() if deal_tag else bare.find("[", start, end)),
            page.text[start:end].strip(),
            SWALLOWED if deal == _LOST else deal or NO_DEAL,
            tag("board", ""),
            tag("dealer", ""),
            tag("vulnerable", ""),
            tag("north", ""),
            tag("east", ""),
            tag("south", ""),
            tag("west", ""),
            parts[3 * names.index("auction") + 3] if "auction" in names else "",
            parts[3 * names.index("play") + 3] if "play" in names else "",
            tag("contract", ""),
            tag("declarer", ""),
            tag("result", ""),
            tag("event", ""),
            tag("site", ""),
            tag("date", ""),
            tag("room", ""),
            tag("scoring", ""),
            tag("auction", ""),
            True,
        )

    def _inherit(self, tags: dict[str, str], is_record: bool, *, copies: bool) -> None:
        if copies:
            for name, value in tags.items():
                if value == "#":
                    tags[name] = self.latest.get(name, "")
                elif value.startswith("##") and name in _FIELD_TAGS:
                    tags[name] = self.standing[name] = value[2:]
        if is_record:
            if "deal" not in tags and "board" not in tags:
                tags |= {
                    name: self.last_record[name]
                    for name in _SHARED_BY_TABLES
                    if name not in tags and name in self.last_record
                }
            for name, value in self.standing.items():
                tags.setdefault(name, value)
            tags.setdefault("deal", "")  # so that `#` never reaches past this game to an older deal
            self.last_record = tags
        self.latest |= tags
        if len(self.latest) > _MOST_TAGS_REMEMBERED:
            self.latest = {name: value for name, value in self.latest.items() if name in _FIELD_TAGS}


def _games(bare: str) -> Iterator[_Game]:
    start = 0
    for end, following in [*(gap.span() for gap in _BLANK_LINES.finditer(bare)), (len(bare), 0)]:
        parts = _TAG.split(bare[start:end])
        names = list(map(str.lower, parts[1::3]))
        if len(names) - len(set(names)) == max(names.count("note") - 1, 0):
            yield start, end, parts, names
        else:
            yield from _run_on_games(bare[start:end], start, parts, names)
        start = following


def _run_on_games(text: str, offset: int, parts: list[str], names: list[str]) -> Iterator[_Game]:
    """With no blank lines, a tag that the game already holds starts the next."""
    first, start = 0, offset
    held: set[str] = set()
    for number, (name, tag) in enumerate(zip(names, _TAG.finditer(text), strict=True)):
        if name in held and name != "note":
            yield start, offset + tag.start(), parts[3 * first : 3 * number + 1], names[first:number]
            first, start, held = number, offset + tag.start(), set()
        held.add(name)
    yield start, offset + len(text), parts[3 * first :], names[first:]


def _without_comments(text: str) -> tuple[str, list[int], int]:
    """Text of the same length, the places of the deals inside comments, and that of an open comment or -1."""
    if not text.isascii():
        text = _CURLY_TAG.sub(r'\1"\2"\3', text.replace("\u00a0", " "))
    last_mark = max(map(text.rfind, "{;%"))
    pieces, swallowed, place, comment = [], [], 0, ""
    while place <= last_mark and (found := _UP_TO_COMMENT.match(text, place)) and found[1]:
        comment, start = found[1], found.start(1)
        deals = [start + deal.end() for deal in _DEAL_LINE.finditer(comment)]
        # A second `{` shows that the `}` belongs to a later comment, and so that real games were lost.
        lost = deals and ("{" in comment[1:] or comment[-1] != "}") and len(comment) >= len(_LOST_GAME)
        pieces += [text[place:start], (_LOST_GAME if lost else "").ljust(len(comment), _FILLER)]
        swallowed += deals
        place = found.end()
    is_open = comment[:1] == "{" and comment[-1] != "}"
    return "".join([*pieces, text[place:]]), swallowed, place - len(comment) if is_open else -1
