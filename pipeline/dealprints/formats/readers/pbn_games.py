"""Where one game of PBN ends and the next begins, when neither blank lines nor tags can be trusted alone.

Some files have no blank lines between games and some have them within one, and programs write a tag twice.
"""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace

from dealprints.formats.readers.pbn_comments import FILLER, STRING
from dealprints.formats.record import PLAYERS

WITH_ROWS = {"auction": "calls", "play": "cards", "scoretable": "scores"}  # and our name for the rows
RECORD_TAGS = frozenset({"deal", "board", "auction", "contract"})
OCCASION = frozenset({"event", "site", "date"})
_OF_A_TABLE = frozenset({*PLAYERS, "auction", "play", "contract", "declarer", "result", "lead", "room"})
# The tags that say what a game was, as against how the file was made.
CONTENT_TAGS = _OF_A_TABLE | RECORD_TAGS | OCCASION | {"dealer", "vulnerable", "scoring", "scoretable"}
_WRITTEN_TWICE = frozenset({"room", "auction", "scoring", "date", "note"})
_MOST_TAGS = 100  # of one game

_TAG = re.compile(
    rf"""\[\s*+(\w++)\s*+"(
        {STRING}(?="\s*+\])
      | [^\[\n]{{0,255}}?(?="[ \t]*+(?:\]|$))  # bare quotes in the value, or no closing bracket
      | (?<=Deal\ ")[^"\]\n]*+                 # a deal that is cut short must still be reported
    )"?(?:\s*+\])?""",
    re.VERBOSE | re.MULTILINE,
)
ROW = r"(?i:[1-7](?:NT?|[CDHS])|Pass|AP|P|XX?|[SHDC](?:10|[2-9TJQKA])|[-+*]|=[0-9]+=?|\$[0-9]+)[!?]*"
_MORE_ROWS = re.compile(rf"\s*+(?>(?>{ROW})\s*+)++")


@dataclass(slots=True)
class Tag:
    name: str
    value: str
    rows: str  # the text up to the next tag
    start: int

    @property
    def said(self) -> str:
        """Its content without the layout: empty if it says nothing."""
        text = self.rows if self.name in WITH_ROWS else self.value
        return " ".join(text.split()) if text.strip(f"?.* \t\n{FILLER}") else ""


@dataclass(slots=True)
class Game:
    start: int
    end: int
    tags: dict[str, Tag] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    overruled: list[Tag] = field(default_factory=list)  # said again, and otherwise
    last: str = ""  # the name of its last tag

    def add(self, tag: Tag) -> None:
        """Of a tag written twice, the first value that says something stands."""
        held, self.last = self.tags.get(tag.name), tag.name
        if tag.name == "note":
            self.notes.append(tag.value)
        elif held is None or (tag.said and not held.said):
            self.tags[tag.name] = tag
        elif tag.said not in ("", held.said) and tag.name in CONTENT_TAGS - {"room", "scoring"}:
            self.overruled.append(tag)

    @property
    def is_another_table(self) -> bool:
        return self.tags.keys().isdisjoint(("deal", "board")) and not RECORD_TAGS.isdisjoint(self.tags)

    def take_rows(self, text: str, end: int) -> bool:
        """Calls or cards after a blank line go on with the auction or the play."""
        if goes_on := self.last in ("auction", "play") and bool(_MORE_ROWS.fullmatch(text)):
            tag = self.tags[self.last]
            self.tags[tag.name], self.end = replace(tag, rows=f"{tag.rows}\n{text}"), end
        return goes_on

    def take(self, rest: "Game", usual: Container[str]) -> bool:
        """Takes the tags after a stray blank line, if they only fill gaps. `usual` are the last record's."""
        own, theirs = self.tags, rest.tags
        for name, tag in theirs.items():
            if name in own and (name == "deal" or (name in CONTENT_TAGS and tag.said and own[name].said)):
                return False
            if tag.value.startswith("#") and ("deal" in own or list(own) == ["board"]):
                return False
        if self.is_another_table and not theirs.keys().isdisjoint(("deal", "board", "event", "date")):
            return False  # it has those of the game before
        is_cover = own.keys().isdisjoint((*PLAYERS, "dealer")) and not all(name in usual for name in own)
        if is_cover and "deal" in theirs and "board" in theirs and theirs.keys().isdisjoint(("site", "date")):
            return False
        for tag in theirs.values():
            self.add(tag)
        self.notes += rest.notes
        self.overruled += rest.overruled
        self.last = rest.last
        if any(tag.said for name, tag in theirs.items() if name in CONTENT_TAGS):
            self.end = rest.end
        return True


def tags_of(text: str, start: int, end: int) -> list[Tag]:
    found = list(_TAG.finditer(text, start, end))
    ends = [*(tag.start() for tag in found[1:]), end]
    return [
        Tag(tag[1].lower(), tag[2], text[tag.end() : stop], tag.start())
        for tag, stop in zip(found, ends, strict=False)
    ]


def leftover(game: Game, tags: Sequence[Tag]) -> int:
    """How many of these tags may end the game before a stray blank line, with the next game hard upon them.

    The next game opens with the same tags as this one. Unless it repeats one of those before it, or a second
    deal shows that no blank lines part the games, they are all the next game's.
    """
    names, opening = [tag.name for tag in tags], list(game.tags)[:2]
    at = names.index(opening[0]) if opening[0] in names else 0
    if not at or names[at : at + len(opening)] != opening:
        return 0
    repeated = set(names[:at]).intersection(names[at:]) - (_WRITTEN_TWICE - {"auction"})
    return at if repeated or names[at:].count("deal") > 1 else 0


def games_of(tags: Sequence[Tag], start: int, end: int) -> Iterator[Game]:
    """The games of a stretch with no blank line."""
    named = {tag.name: tag for tag in tags}
    if len(named) == len(tags) and "note" not in named:
        yield Game(start, end, named, [], [], tags[-1].name)
        return
    opening = [tag.name for tag in tags[:2]]  # most programs open every game alike
    game = Game(start, end)
    for at, tag in enumerate(tags):
        if tag.name in game.tags:
            is_new = _starts_game(game, tags[at : at + _MOST_TAGS], opening)
        else:  # a second table has no board or deal to repeat
            is_new = (
                game.start > start and game.is_another_table and _ends_table(game, tags[at : at + 2], opening)
            )
        if is_new:
            game.end = tag.start
            yield game
            game = Game(tag.start, end)
        game.add(tag)
    yield game


def _ends_table(game: Game, following: Sequence[Tag], opening: list[str]) -> bool:
    if following[0].name in ("deal", "board") and "auction" in game.tags and game.tags["auction"].said:
        return True
    return [tag.name for tag in following] == opening


def _starts_game(game: Game, following: Sequence[Tag], opening: list[str]) -> bool:
    """Whether a repeated tag is followed by a deal or board of its own, or by a whole second table."""
    held = game.tags
    run: dict[str, Tag] = {}
    for at, tag in enumerate(following):
        if at and [each.name for each in following[at : at + 2]] == opening:
            break
        if at and tag.name == following[at - 1].name != "deal" and tag.value == following[at - 1].value:
            continue
        if tag.name in run and (tag.name not in _WRITTEN_TWICE or tag.name == following[0].name):
            break
        if tag.name == "deal":
            if "event" in run and "event" in held and RECORD_TAGS.isdisjoint(held):  # after a cover page
                return run["event"].said not in ("", held["event"].said) and following[0].name == "event"
            if "deal" in held or (game.is_another_table and at and "board" in run):
                return True
            break
        if tag.name == "board" and "board" in held and tag.said and held["board"].said not in ("", tag.said):
            return True
        run.setdefault(tag.name, tag)
    again = [name for name in _OF_A_TABLE.intersection(run, held) if run[name].said and held[name].said]
    has_outcome = any(run[name].said for name in ("auction", "contract") if name in run)
    return has_outcome and len(again) > 1 and any(run[name].said != held[name].said for name in again)
