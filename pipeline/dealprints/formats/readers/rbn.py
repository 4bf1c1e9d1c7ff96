"""Richard Pavlicek's RBN, and RBX, which has the same labels with one record a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dealprints.formats.drafts import NO_DEAL, SWALLOWED, BadDeal, Draft, clipped, deal_text
from dealprints.formats.readers.pages import Format, Line, Page, PageDrafts
from dealprints.plumbing.text import compact

_HANDS_LINE = re.compile(r"[ \t]*+H[ \t]++[NESWnesw][:;]")
_FOOTNOTE = re.compile(r"([0-9])\s++(.*)")
_LABELLED = re.compile(r"([A-Z])(?:\s++(.*))?")
_BRACED = re.compile(r"([A-Z0-9%]?)\{((?>[^{}]|\{[^{}]*+\})*+)\}?")
_DEALER_AND_VULNERABLE = re.compile(r"([NESW?])([A-Z?]?)(?::|$)")
_CONTRACT_AND_GOAL = re.compile(r"([1-7](?:NT?|[CDHS])(?:XX|X|R)?)(?:[0-9]{1,2}|M)?")
_TRICKS = re.compile(r"[^-+=:]*+")
_PLAY_NOTE = re.compile(r"\^[0-9]|[!?*]")
_PLAYED = re.compile(r"([SHDC]?)(.)")
_ALERTS = str.maketrans({"*": "!", "!": " "})  # here `!` is a good call, and `*` a conventional one
_HAND_MARK = re.compile("[:;]")
_CARRIED = frozenset("DTLESFKNBH")
_OF_ONE_TABLE = frozenset("BHACPR")
_SCORINGS = {"I": "IMP", "M": "MP", "B": "BAM"}
_OTHER_ROOM = {"O": "C", "C": "O"}


@dataclass(slots=True)
class _Record:
    start: int  # on the page
    line: int = 0  # of `H`, else of the first label
    labels: dict[str, str] = field(default_factory=dict)
    footnotes: dict[str, str] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)
    swallowed: bool = False


def _rbx_record(line: Line) -> _Record:
    record = _Record(line.start, line.number, raw=[line.text])
    for label, data in _BRACED.findall(line.text):
        if label.isalnum():
            (record.labels if label.isalpha() else record.footnotes)[label] = data.strip()
        elif not label:
            record.prose.append(data)
    return record


def _paragraphs(lines: Iterator[Line]) -> list[_Record]:
    records: list[_Record] = []
    for line in lines:
        text = line.text.strip()
        found = _LABELLED.fullmatch(text)
        # With no blank lines, a joined file's header or a label that the record holds starts the next.
        ended = not records or records[-1].swallowed or (found and found[1] in records[-1].labels)
        if ended or not text or text.startswith("% RBN"):
            records.append(_Record(line.start))
        record = records[-1]
        if not text.startswith("%") or record.raw:
            record.raw.append(line.text)
        if found:
            record.labels[found[1]] = found[2] or ""
            record.line = line.number if found[1] == "H" or not record.line else record.line
        elif footnote := _FOOTNOTE.fullmatch(text):
            record.footnotes[footnote[1]] = footnote[2]
        elif text.startswith("{"):
            first = len(record.raw) - 1
            if not text.endswith("}") and (lost := _skip_prose(lines, record)):
                records += [_Record(record.start, number, {"H": ""}, swallowed=True) for number in lost]
            else:
                record.prose.append("\n".join(record.raw[first:]).strip()[1:].removesuffix("}"))
    return records


def _skip_prose(lines: Iterator[Line], record: _Record) -> list[int]:
    """The lines of the deals that the prose swallowed, if it was left open until other prose or the end."""
    deals: list[int] = []
    left_open = False
    for line in lines:
        record.raw.append(line.text)
        left_open |= line.text.lstrip().startswith("{")
        if line.text.rstrip().endswith("}"):
            return deals if left_open else []
        if _HANDS_LINE.match(line.text):
            deals.append(line.number)
    return deals


@dataclass
class _Rooms:
    """In a match, the players of each room stay the same until they are restated."""

    names: dict[str, str] = field(default_factory=dict)
    first: str = ""
    last: str = ""

    def seat_players(self, draft: Draft, names: str, *, stated: bool, new_deal: bool) -> None:
        room = compact([*names.split(":"), "", ""][2])
        if room in _OTHER_ROOM:
            if stated or room not in self.names:
                self.names[room] = names
            else:
                room = self.first or room if new_deal else _OTHER_ROOM[self.last]
                names = self.names.get(room, "")
            self.first, self.last = room if new_deal else self.first, room
            draft.room = room
        north_south, west_east = [*names.split(":"), ""][:2]
        draft.north, _, draft.south = north_south.partition("+")
        draft.west, _, draft.east = west_east.partition("+")


@dataclass
class _Records:
    """Reads record after record, and keeps what carries over."""

    one_a_line: bool
    carried: dict[str, str] = field(default_factory=dict)
    rooms: _Rooms = field(default_factory=_Rooms)
    deal: str | BadDeal = NO_DEAL

    def __call__(self, page: Page) -> PageDrafts:
        records = list(map(_rbx_record, page.lines())) if self.one_a_line else _paragraphs(page.lines())
        end = records[-1].start if records and not page.final else len(page.text)
        yield from self._drafts(record for record in records if record.start < end)
        return page.text[end:]

    def _drafts(self, records: Iterable[_Record]) -> Iterator[Draft]:
        carried = self.carried
        for record in records:
            own = record.labels
            if own.get("N") == "#":  # how old files say that the players are the same
                del own["N"]
            carried |= {label: clipped(data) for label, data in own.items() if label in _CARRIED}
            if "H" in own:
                self.deal = SWALLOWED if record.swallowed else _deal(carried["H"])
            if not _OF_ONE_TABLE.isdisjoint(own) or (list(own) == ["N"] and "H" in carried):
                draft = Draft(record.line, "\n".join(record.raw).strip(), self.deal)
                draft.footnotes, draft.notes = record.footnotes, "\n".join(map(str.strip, record.prose))
                is_new = "H" in own or "B" in own
                self.rooms.seat_players(draft, carried.get("N", ""), stated="N" in own, new_deal=is_new)
                _describe(draft, carried)
                _tell_result(draft, own)
                yield draft


def _deal(data: str) -> str:
    seat, *hands = _HAND_MARK.split(data)
    return deal_text(seat, (hand.split(".") if hand.strip() else [""] * 4 for hand in hands)) if data else ""


def _describe(draft: Draft, labels: dict[str, str]) -> None:
    draft.board, draft.date = (labels.get(label, "").partition(":")[0] for label in "BD")
    draft.event, draft.site, draft.round, scoring = (labels.get(label, "") for label in "ELSF")
    draft.home_team, draft.visit_team = [*labels.get("K", "").split(":"), ""][:2]
    draft.scoring = _SCORINGS.get(scoring.partition(":")[0], scoring)


def _tell_result(draft: Draft, labels: dict[str, str]) -> None:
    auction, contract, result = (compact(labels.get(label, "")) for label in "ACR")
    if start := _DEALER_AND_VULNERABLE.match(auction):
        draft.dealer, draft.vulnerable, auction = start[1], start[2], auction[start.end() :]
    elif auction:
        draft.dealer = "W"
    draft.auction = auction.partition("Y")[0].translate(_ALERTS)
    contract, draft.declarer = [*contract.split(":"), ""][:2]
    goal = _CONTRACT_AND_GOAL.fullmatch(contract)
    draft.contract = goal[1] if goal else contract
    tricks = _TRICKS.findall(result)[0]
    if tricks == "P":
        draft.contract = draft.contract or "Pass"
    else:
        draft.tricks = tricks
    draft.play = " ".join(map(_trick, _HAND_MARK.split(_PLAY_NOTE.sub("", compact(labels.get("P", ""))))))


def _trick(text: str) -> str:
    """Its cards in full: a rank alone is of the suit led, and `-`, `+`, `.` or `~` is some card unnamed."""
    cards = _PLAYED.findall(text.replace("10", "T").partition("Y")[0])
    led = cards[0][0] if cards else ""
    return " ".join("-" if rank in "-+.~" else (suit or led) + rank for suit, rank in cards)


RBN = Format(
    "RBN",
    lambda: _Records(one_a_line=False),
    mark=r"^[ \t]*H[ \t]+[NESWnesw][:;][ :;]*[0-9A-Za-z-]*\.",
    line=r"[A-Z0-9] |% ?RBN",
    quotes=r'^[ \t]*+(?:\{(?!\s*+")(?s:.*?)(?:\}[ \t]*+$|\Z)|%(?!\{).*|[A-Z0-9] .*)',
)
RBX = Format(
    "RBX",
    lambda: _Records(one_a_line=True),
    mark=r"^[ \t]*(?:[A-GI-Z0-9%]\{.*\})?H\{[NESWnesw][:;]",
    line=r"[A-Z0-9%]\{",
    quotes=r"^[ \t]*+[A-Z0-9%]\{.*",
)
