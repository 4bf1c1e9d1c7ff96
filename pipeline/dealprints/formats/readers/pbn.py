"""PBN 2.1, in its export and import forms."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import merge
from itertools import count
from operator import attrgetter, itemgetter
from typing import NamedTuple

from dealprints.formats.drafts import MAX_FIELD_CHARACTERS, SWALLOWED, Draft, clipped
from dealprints.formats.escapes import pbn_unescaped
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.formats.readers.pbn_comments import LOST, STILL_OPEN, STRING, Bare, without_comments
from dealprints.formats.readers.pbn_games import (
    OCCASION,
    RECORD_TAGS,
    ROW,
    WITH_ROWS,
    Game,
    games_of,
    leftover,
    tags_of,
)
from dealprints.formats.record import Problem

_DRAFT_ORDER = (  # as the fields of `Draft`: the values of tags, and the rows below Auction and Play
    *("deal", "board", "dealer", "vulnerable", "north", "east", "south", "west", "calls", "cards"),
    *("contract", "declarer", "result", "event", "site", "date", "room", "scoring", "auction", "lead"),
    *("hometeam", "visitteam", "round", "topic", "southseat"),
)
_UNSAID, _for_draft = dict.fromkeys(_DRAFT_ORDER, ""), itemgetter(*_DRAFT_ORDER)
_WORTH_A_PATTERN = 20  # games; making one takes as long as reading so many without it
_NEED_CARE = frozenset({"stage", "scoretable", "unstated", "note"})
_TAGS = frozenset({*_DRAFT_ORDER, "play", *_NEED_CARE}) - {"note", *WITH_ROWS.values()}
# The tags whose meaning a record holds, or that only say how the file was written.
TAGS_KEPT = _TAGS - {"scoretable"} | {"note", "generator"}
_SHARED_BY_TABLES = (
    *("board", "dealer", "vulnerable", "deal", "event", "date"),
    *("hometeam", "visitteam", "round", "stage"),
)

_TAG_SHAPE = re.compile(r'\[(\w++) "[^"]*+"\](\n(?=\[))?')  # its name, and a line end if it has no rows
_BLANK_LINES = re.compile(r"\n(?>[ \t\f]*+\n)++")
_HEADER = re.compile(r"(?>%.*+\n|\s)*+")
_ROWS = r"[ \t\x1f]*+\n(?>[ \t]*+[^\[ \t\f\n].*+\n)*+"  # the rest of a tag's line, and the lines below it
_NOTE = re.compile(r'\[Note "([^"]*+)"')
_CELL = re.compile(rf'"({STRING})"|(\S++)')
_COLUMN = re.compile(r"\s*+[-+]?(\w*+)\\*+([0-9]{0,3})")
_PARTNERS = re.compile(r" - | & |;")
_RANK_FIRST = re.compile(r"\A(10|[2-9TJQKA])([SHDC♠♥♦♣])\Z", re.IGNORECASE)


class _Layout(NamedTuple):
    """A program writes its games alike, so one pattern made for their tags reads each in a single step."""

    game: re.Pattern[str]  # with the blank lines after it
    for_draft: Callable[[tuple[str, ...]], tuple[str, ...]]  # from its groups
    tags: int
    has_notes: bool


@lru_cache(256)
def _times_seen(shapes: tuple[tuple[str, str], ...]) -> Iterator[int]:
    return count(1)


@lru_cache(256)
def _layout(shapes: tuple[tuple[str, str], ...]) -> _Layout | None:
    """None unless these tags are a game with a deal of its own, with nothing but its room written twice."""
    written = [tag for tag, _ in shapes]
    names = [name.lower() for name in written if name not in ("Note", "Room")]
    if (
        "Deal" not in written
        or len(set(names)) < len(names)
        or not _NEED_CARE.isdisjoint(names)
        or "room" in names
    ):
        return None
    pattern = r"(?P<none>)\n*+(?>\x1f++\n)*+"
    for tag, no_rows in shapes:
        name = tag.lower()
        value = f'(?P<{name}>[^"]*+)' if name in _TAGS else '[^"]*+'
        if tag == "Room" and written.count(tag) > 1:  # the first stands, if it says something
            value = '[^"]*+' if "<room>" in pattern else f"(?=\\w){value}"
        rows = f"(?P<{WITH_ROWS[name]}>{_ROWS})" if name in WITH_ROWS else _ROWS
        pattern += rf'\[{tag} "{value}"\]{no_rows or rows}'
    game = re.compile(rf"{pattern}(?P<gap>(?>[ \t\f]*+\n)++)")
    places = (game.groupindex.get(name, 1) - 1 for name in _DRAFT_ORDER)
    return _Layout(game, itemgetter(*places), len(written), "Note" in written)


@dataclass
class _Reader:
    """Reads page after page, and keeps what a game can take from those before it."""

    latest: dict[str, str] = field(default_factory=dict)  # for `#`
    standing: dict[str, str] = field(default_factory=dict)  # from `##`
    last_record: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)

    def __call__(self, page: Page) -> PageDrafts:
        return _Games(page, self).read()

    def inherit(self, fields: dict[str, str], is_record: bool) -> None:
        for name, value in fields.items():
            if value == "#":
                fields[name] = self.latest.get(name, "")
            elif value.startswith("##") and name in _TAGS:
                fields[name] = self.standing[name] = value[2:]
        if is_record:
            another_table = "deal" not in fields and "board" not in fields
            for name in _SHARED_BY_TABLES if another_table else ():
                if name in self.last_record:
                    fields.setdefault(name, self.last_record[name])
            for name, value in self.standing.items():
                fields.setdefault(name, value)
            fields.setdefault("deal", "")  # so that `#` never reaches past this game to an older deal
            self.last_record = fields
        self.latest |= fields


class _Games:
    """Reads the games of one page."""

    def __init__(self, page: Page, reader: _Reader) -> None:
        self.page, self.reader = page, reader
        self.bare: Bare = without_comments(page.text)
        self.drafts: list[Draft] = []
        self.warnings: list[Problem] = []
        self.open: Game | None = None  # the last game, to which the next paragraph may belong
        self.titles_taken = 0

    def read(self) -> PageDrafts:
        page, bare = self.page, self.bare
        # An open comment is read again when more of it is known.
        text = bare.text if page.final else bare.text[: bare.open_from]
        start = self._read_tidy(text, 0)
        while gap := _BLANK_LINES.search(text, start):
            if not (gap := _past_header(text, start, gap)):
                break
            self._read_untidy(text, start, gap.start())
            start = self._read_tidy(text, gap.end())
        self._read_untidy(text, start, len(text))
        if page.final:
            self._close()
        end = len(text) if page.final else self.open.start if self.open else start
        if text[max(end - 2, 0) : end] == "\n\n" and page.text[end - 2] == "{":
            end -= 2  # the game that stands for a comment starts within it
        self._take_titles(end)
        lost = [Draft(page.line_at(place), "", SWALLOWED) for place in bare.swallowed if place < end]
        cause = "this '{' lacks its '}', so the tags after it are lost inside a comment"
        yield from (page.warning(place, "unclosed-comment", cause) for place in bare.left_open if place < end)
        yield from self.warnings
        yield from merge(self.drafts, lost, key=attrgetter("line")) if lost else self.drafts
        return STILL_OPEN if page.final and bare.open_from is not None else page.text[end:]

    def _read_tidy(self, text: str, start: int) -> int:
        """A short cut through the commonest games, up to the place returned: `_read_untidy` agrees."""
        if self.reader.standing or (self.open and "deal" not in self.open.tags):
            return start
        run: list[tuple[_Layout, re.Match[str]]] = []
        place, layout, paragraph = start, None, ""
        while True:
            if not (layout and (game := layout.game.match(text, place))):
                gap = _BLANK_LINES.search(text, place)
                paragraph = text[place : gap.start() if gap else place]
                if '[Deal "' not in paragraph or '"#' in paragraph:
                    break
                shapes = tuple(_TAG_SHAPE.findall(paragraph))
                layout = _layout(shapes) if next(_times_seen(shapes)) > _WORTH_A_PATTERN else None
                game = layout and layout.game.match(text, place)
            if not (layout and game) or (paragraph := game[0]).count("[") != layout.tags:
                break
            if LOST in paragraph or ("#" in paragraph and '"#' in paragraph):
                break
            run.append((layout, game))
            place = game.end()
        opens_alike = run and paragraph.partition('"')[0] == run[-1][1][0].partition('"')[0]
        if run and not (opens_alike and '[Deal "' in paragraph):  # it may go on with the last game
            place = run.pop()[1].start()
        if run:
            self._close()
        if self.reader.standing:
            return start
        self._add_tidy(run)
        return place

    def _add_tidy(self, run: list[tuple[_Layout, re.Match[str]]]) -> None:
        page = self.page
        has_comments = self.bare.remarks or self.bare.titles or self.reader.titles
        for layout, game in run:
            start, end = game.start(), game.start("gap")
            raw, values = self._raw(start, end), layout.for_draft(game.groups(""))
            if "\\" in raw:
                values = tuple(map(pbn_unescaped, values))
            draft = Draft(page.line_at(game.start("deal")), raw, *values, True)  # type: ignore[call-arg, arg-type]
            if layout.has_notes:
                draft.footnotes = _footnotes(_NOTE.findall(game[0]))
            if has_comments:
                self._add_comments(draft, start, end)
            self.drafts.append(draft)
        last_of_each_layout = {id(layout): game for layout, game in run}
        for game in sorted(last_of_each_layout.values(), key=lambda game: game.start()):
            fields = {name: clipped(value) for name, value in game.groupdict().items() if name in _TAGS}
            self.reader.inherit(fields, is_record=True)

    def _read_untidy(self, text: str, start: int, end: int) -> None:
        tags = tags_of(text, start, end)
        before = self.open
        may_go_on = before is not None and self._may_go_on(before, tags[0].start if tags else end)
        if before and may_go_on and tags:
            rows_end, at = tags[0].start, leftover(before, tags)
            has_rows = any(map(str.isalpha, text[start:rows_end]))  # a line of dashes only parts two games
            if has_rows and before.take_rows(text[start:rows_end], rows_end):
                start = rows_end
            rest = list(games_of(tags[:at], start, tags[at].start)) if at else []
            if len(rest) == 1 and before.take(rest[0], self.reader.last_record):
                tags, start, may_go_on = tags[at:], tags[at].start, False
        if before and may_go_on and "deal" in before.tags:
            may_go_on = all(tag.name != "deal" for tag in tags)
        if before and may_go_on:
            rows_end = tags[0].start if tags else end
            before.take_rows(text[start:rows_end], rows_end)
        for game in games_of(tags, start, end) if tags else ():
            if not (before and may_go_on and before.take(game, self.reader.last_record)):
                self._close()
                self.open = game
            may_go_on = False

    def _may_go_on(self, game: Game, place: int) -> bool:
        """Not past a joined file's header; and what an open comment began, only up to a blank line."""
        deal = game.tags.get("deal")
        if deal and deal.value == LOST:
            return not _BLANK_LINES.search(self.page.text, game.end + 1, place)
        return self.page.text.find("% PBN", max(game.end, place - (1 << 16)), place) < 0

    def _close(self) -> None:
        game, self.open = self.open, None
        if game is None:
            return
        tags = game.tags
        fields = {name: tag.value[: MAX_FIELD_CHARACTERS + 1] for name, tag in tags.items() if name in _TAGS}
        is_record, stands_for_lost = not RECORD_TAGS.isdisjoint(fields), fields.get("deal") == LOST
        self.reader.inherit(fields, is_record)
        if not is_record or stands_for_lost:  # lost games are reported one by one
            return
        fields = fields | {rows: tags[name].rows for name, rows in WITH_ROWS.items() if name in tags}
        line = self.page.line_at(
            tags["deal"].start if "deal" in tags else self.bare.text.find("[", game.start)
        )
        values = _for_draft(_UNSAID | fields)
        if "\\" in "".join(values):
            values = map(pbn_unescaped, values)
        draft = Draft(line, self._raw(game.start, game.end), *values, True)  # type: ignore[call-arg]
        draft.deal = SWALLOWED if draft.deal == LOST else draft.deal
        draft.round = draft.round or pbn_unescaped(fields.get("stage", ""))
        draft.board = "" if fields.get("unstated") == "Board" else draft.board  # as we write a lack of one
        draft.footnotes = _footnotes(game.notes) if game.notes else None
        self._add_comments(draft, game.start, game.end)
        for tag in game.overruled:
            cause = f"the game has a second, different {tag.name.title()} tag; the first stands"
            draft.doubt = cause
            self.warnings.append(self.page.warning(tag.start, "repeated-tag", cause))
        outcome = (tags[name].said.strip("-") for name in ("contract", "auction") if name in tags)
        tables = (
            "scoretable" in tags
            and not any(outcome)
            and list(_tables(draft, fields["scoretable"], fields["scores"]))
        )
        self.drafts += tables or [draft]

    def _raw(self, start: int, end: int) -> str:
        raw = self.page.text[start:end].strip()
        return _HEADER.sub("", raw, count=1) if raw[0] == "%" else raw

    def _add_comments(self, draft: Draft, start: int, end: int) -> None:
        remarks = self.bare.remarks
        own = remarks[bisect_left(remarks, (start,)) : bisect_left(remarks, (end,))]
        draft.notes = "\n".join(text for _, text in own if text)
        self._take_titles(end)
        for name, title in self.reader.titles.items():
            if not getattr(draft, name).strip("?. "):
                setattr(draft, name, title)

    def _take_titles(self, end: int) -> None:
        titles = self.bare.titles
        while self.titles_taken < len(titles) and titles[self.titles_taken][0] < end:
            _, name, value = titles[self.titles_taken]
            self.reader.titles[name] = clipped(pbn_unescaped(value))
            if value in ("", "0"):
                del self.reader.titles[name]
            self.titles_taken += 1


def _past_header(text: str, start: int, gap: re.Match[str]) -> re.Match[str] | None:
    """The gap that ends this paragraph. Event, Site and Date alone go on into a game that lacks them."""
    if text.count("[", start, gap.start()) > len(OCCASION):
        return gap
    header = {tag.name for tag in tags_of(text, start, gap.start())}
    if not header or not header <= OCCASION:
        return gap
    end = _BLANK_LINES.search(text, max(text.find("[", gap.end()), gap.end()))
    said = {tag.name for tag in tags_of(text, gap.end(), end.start() if end else len(text)) if tag.said}
    return end if said.isdisjoint(header) and not said.isdisjoint(("deal", "board")) else gap


def _footnotes(notes: Sequence[str]) -> dict[str, str]:
    """Notes such as `1:Stayman` by their numbers. Any other gets a key that no call can point to."""
    found: dict[str, str] = {}
    for note in map(pbn_unescaped, dict.fromkeys(notes)):
        number, colon, text = note.partition(":")
        if not colon or not number.strip().isdecimal():
            found[f"#{len(found)}"] = note
        elif number.strip() in found:  # a long note may be split over several tags
            found[number.strip()] += f" {text}"
        else:
            found[number.strip()] = text
    return found


def _tables(game: Draft, heading: str, rows: str) -> Iterator[Draft]:
    """A record for each row of a ScoreTable that has contracts."""
    columns = [_COLUMN.findall(column)[0] for column in heading.lower().split(";")]
    names = [name for name, _ in columns]
    lines = [line for line in rows.split("\n") if line.strip()] if "contract" in names else []
    # Each has the game's text, but of the table only its own row.
    own_rows = {line.strip() for line in lines}
    raw = "\n".join(line for line in game.raw.split("\n") if line.strip() not in own_rows)[: 1 << 12]
    for line in lines:
        row = dict(zip(names, _cells(line, [width for _, width in columns]), strict=False))
        table = replace(game, raw=f"{raw}\n{line}", round=row.get("round", game.round))
        table.contract, table.declarer, table.tricks = (
            row.get(name, "") for name in ("contract", "declarer", "result")
        )
        table.lead, table.play = _RANK_FIRST.sub(r"\2\1", row.get("lead", "")), ""
        if len(lines) > 1 or "names_ns" in row:
            table.north, table.south = _partners(row.get("names_ns", ""))
            table.east, table.west = _partners(row.get("names_ew", ""))
        yield table


def _cells(line: str, widths: list[str]) -> list[str]:
    """A row's cells. Where some are left blank, the columns' widths tell which."""
    cells = [pbn_unescaped(quoted) or word for quoted, word in _CELL.findall(line)]
    if len(cells) >= len(widths) or not all(widths):
        return cells
    cut = re.match(" ".join(f"(.{{{width}}})" for width in widths), line.ljust(1 << 12))
    return [cell.strip(' "') for cell in cut.groups()] if cut else cells


def _partners(names: str) -> list[str]:
    """Two names, or none if they cannot be told apart."""
    both = _PARTNERS.split(names)
    both = names.split("-") if len(both) == 1 else both
    return both if len(both) == 2 else ["", ""]


FORMAT = Format(
    "PBN",
    _Reader,
    # Chess files have tags too.
    mark=r'^[ \t]*(?:\[.*)?\[[ \t]*(?i:deal|dealer|auction|contract|north)[ \t]*["“”„]',
    line=rf'\[ *\w+ *["“”„]|% ?PBN|%HRTitle|(?:{ROW}(?: +|$))+$',
    quotes=rf'\[ *+\w++ *+"{STRING}"|\{{(?!\s*+")[^}}]*+|^[ \t]*+%(?!\{{).*|(?<![^\s\]]);.*'
    # A line among the tags of one game.
    r"|(?<=.\n)[^\[{\n][^{\n]*+(?=\n\[(?:Scoring|Declarer|Contract|Result|Auction|Play|Note) )",
)
