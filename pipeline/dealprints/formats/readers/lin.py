"""LIN, from Bridge Base Online: hand records, `qx` files and vugraph matches."""

import re
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from dealprints.formats.drafts import NO_DEAL, BadDeal, Draft, Outcome, clipped, deal_text
from dealprints.formats.escapes import lin_unescaped
from dealprints.formats.fields import Auction, lin_cards, read_auction
from dealprints.formats.readers.pages import Format, Page, PageDrafts
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted

# A whole run of cards or of calls is one match, which is most of the reader's speed.
_SOME_CARDS = (
    r"(?>pc\|[^|]{2}\|pc\|[^|]{2}\|pc\|[^|]{2}\|pc\|[^|]{2}\|(?:pg\|\|\n?)?|pc\|[^|]{2}\|(?:pg\|\|)?\n?)"
)
_A_CALL = r"(?>mb\|[^|\n]*+\|\n?)"
_TOKEN = re.compile(
    rf"""(?>\s++|(?:pg|st|rh)\|\|)*+(?:
        ({_SOME_CARDS}++)
      | ({_A_CALL}++)
      | (pg|mc|pc|mb)\|([^|\n]*+)(?=\n++(?:pn|qx|md)\|)  # the last bar of a line is missing
      | ([A-Za-z](?>[ \t]*+\n\s*+)?+[A-Za-z])\s*+\|([^|]*+)\|?
      | [^|\n]*+[|\n]?                                   # no pair: pass over it to find the next
    )""",
    re.VERBOSE,
)
_CARDS, _CALLS = 1, 2
# The commonest record is one match too, if the next record surely starts after it.
_TIDY_RECORD = re.compile(
    r"(?:qx\|(?P<qx>[^|]*+)\|)?(?:pn\|(?P<pn>[^|]*+)\|)?(?:st\|\|)?md\|(?P<md>[^|]*+)\|(?:rh\|\|)?"
    r"(?:ah\|(?P<ah>[^|]*+)\|)?(?:sv\|(?P<sv>[^|]*+)\|)?"
    rf"({_A_CALL}*+)(?:pg\|\|)?({_SOME_CARDS}*+)(?:mc\|(?P<mc>[^|]*+)\|)?((?>dp\|[^|]*+\|)*+)(?:pg\|\|)?\n*+(?=qx\||(?(qx)(?!)|pn\|))"
)
_NEXT_OPENER = re.compile(r"(?>\s++|(?:pg|st|rh)\|\|)*+(qx|md|vg|rs)\|")
_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
_TIDY_DEAL = re.compile(r"[1-4](?:S[2-9TJQKA]*+H[2-9TJQKA]*+D[2-9TJQKA]*+C[2-9TJQKA]*+(?:,|$)){3,4}+")
_TO_PBN = bytes.maketrans(b"HDC,", b"... ")
_SUIT_LETTER = re.compile("([SHDC])")
_TABLE = re.compile(r"\s*+([oc]?)\s*+([0-9]{1,9})", re.IGNORECASE)
_HEADING = re.compile(r"(?:board|bd)\W{0,3}([0-9]{1,9})\b|\A[^0-9]*+([0-9]{1,9})\s*+\Z", re.IGNORECASE)
_MATCH = re.compile(r"(.*?),([^,]*+), *+([A-Za-z]*+) *+, *+([0-9]{1,9}) *+, *+[0-9][^,]*+,?(.*)")
_RESULT = re.compile(r"([1-7])(NT|[CDHSN])([NESW])(X{0,2})(=|[-+][0-9]{1,2}|)")
_DEALERS = {"1": "S", "2": "W", "3": "N", "4": "E", "0": ""}
_SCORINGS = {"I": "IMP", "P": "MP", "B": "BAM"}
_OUR_FIELDS = frozenset(
    {"event", "site", "date", "room", "scoring", "dealer", "contract", "declarer", "lead", "tricks"}
    | {"board", "home_team", "visit_team", "round", "topic", "south_seat"}
)
_KEYS = frozenset({"md", "pn", "qx", "sv", "ah", "mc", "vg", "rs"})


def lettered_deal(first_seat: str, hands: Iterable[str]) -> str | BadDeal:
    """The PBN form of hands such as `SAKQHJT9…`, whose suits come in any order."""
    deal = []
    for hand in hands:
        before, *parts = _SUIT_LETTER.split(compact(hand))
        if before.strip("-"):
            return BadDeal("bad-rank", f"{quoted(before, 13)} in a hand follows no suit letter")
        suits: dict[str, list[str]] = {letter: [] for letter in "SHDC"}
        for letter, ranks in zip(parts[::2], parts[1::2], strict=True):
            suits[letter].append(ranks)
        deal.append(["".join(ranks) for ranks in suits.values()])
    return deal_text(first_seat, deal)


@dataclass(slots=True)
class _Table:
    """The pairs of one record, or of the headers before one."""

    start: int
    deal_place: int = -1
    values: dict[str, str] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)
    cards: list[str] = field(default_factory=list)
    ours: list[str] = field(default_factory=list)
    explanations: dict[str, str] = field(default_factory=dict)
    chat: list[str] = field(default_factory=list)
    played_out: dict[str, tuple[list[str], str]] | None = None  # the cards and the claim, by auction

    def undo_calls(self, count: int) -> None:
        if auction := self._auction():
            calls = auction.calls.split()
            self.calls = calls[: max(len(calls) - count, 0)]
            for call, number in auction.marks:
                if call < len(self.calls):
                    self.calls[call] += f"={number}=" if number else "!"
                else:
                    self.explanations.pop(number, None)

    def undo_cards(self, count: int = 0, keep: int = 52) -> None:
        if cards := lin_cards(" ".join(self.cards)):
            claim = self.values.pop("mc", "")
            if (claim or len(cards) == 52) and (auction := self._auction()):
                self.played_out = self.played_out or {}
                self.played_out.setdefault(auction.calls, (cards, claim))
            self.cards = cards[: max(min(len(cards) - count, keep), 0)]

    def play_and_claim(self) -> tuple[list[str], str]:
        """A deal that was played to its end is wound back only to be discussed, so that play stands."""
        played = self.played_out and (auction := self._auction()) and self.played_out.get(auction.calls)
        return played or (self.cards, self.values.get("mc", ""))

    def _auction(self) -> Auction | None:
        with suppress(InputError):  # it stays unreadable, and is reported with the record
            return read_auction(" ".join(self.calls))
        return None


@dataclass
class Reader:
    """Reads page after page, and keeps what a match's headers say about the records after them."""

    title: dict[str, str] = field(default_factory=dict)  # fields of a draft
    names: str = ""
    first_board: int | None = None
    results: list[str] = field(default_factory=list)

    def __call__(self, page: Page) -> PageDrafts:
        text = page.text
        if "%" in text:
            text = _COMMENT_LINE.sub(lambda comment: "\n" * len(comment[0]), text)
        table, tokens = _Table(0), _TOKEN.finditer(text)
        while token := next(tokens, None):
            group = token.lastindex
            if group == _CARDS:
                table.cards.append(_cards(token[group]))
            elif group == _CALLS:
                table.calls.append(_calls(token[group]))
            elif group:
                key, value = token.group(group - 1, group)
                if key not in _KEYS:
                    key = "".join(key.lower().split())
                value = value.replace("\n", "")
                if key in _KEYS:
                    place = token.start(group - 1)
                    if table.values and self._starts_anew(table, key, text, place, token.end()):
                        start = place - 4 if text.endswith("st||", 0, place) else place  # it opens a record
                        if draft := self._close(page, table, start):
                            yield draft
                        table = _Table((yield from self._read_tidy(page, text, start)))
                        if table.start > start:
                            tokens = _TOKEN.finditer(text, table.start)
                            continue
                    table.values[key] = value
                    if key == "md":
                        table.deal_place = place
                elif key == "mb":
                    table.calls.append("".join(value.split()))
                elif key == "pc":
                    table.cards.append("".join(value.split()))
                elif key == "an" and table.calls and not table.cards:
                    table.calls.append(f"={token.start() - table.start}=")
                    table.explanations[table.calls[-1][1:-1]] = lin_unescaped(value)
                elif key in ("an", "nt") and value.strip():
                    table.chat.append(lin_unescaped(value.strip()))
                elif key == "ub":
                    table.undo_calls(_number(value, 1))
                elif key == "up":
                    table.undo_cards(_number(value, 1))
                elif key == "jp":  # back to so many cards
                    table.undo_cards(keep=_number(value, 0))
                elif key == "dp":
                    table.ours.append(value)
        if not page.final:
            return page.text[table.start :]
        if draft := self._close(page, table, len(text)):
            yield draft
        return ""

    def _read_tidy(self, page: Page, text: str, start: int) -> Generator[Draft, None, int]:
        """A short cut, up to the place returned. It gives what the pairs would, taken one by one."""
        while (record := _TIDY_RECORD.match(text, start)) and "\n" not in record[0].rstrip("\n"):
            values = {key: value for key, value in record.groupdict().items() if value is not None}
            calls, cards, ours = [_calls(record[6])], [_cards(record[7])], record[9].split("|")[1::2]
            table = _Table(start, record.start("md"), values, calls, cards, ours, {}, [])
            start = record.end()
            if draft := self._close(page, table, start):
                yield draft
        return start

    def _starts_anew(self, table: _Table, key: str, text: str, start: int, end: int) -> bool:
        values = table.values
        if key == "qx":
            return True
        if "md" not in values:
            return key == "pn" and key in values and bool(table.calls) and "qx" not in values
        if key == "pn" and "qx" in values:  # these names are this table's, or stand before the next
            opener = _NEXT_OPENER.match(text, end)
            return opener is not None and (opener[1] != "qx" or bool(self.names) or key in values)
        if key in ("sv", "ah"):
            return key in values and "qx" not in values and text[start - 1] == "\n"
        return key != "mc"

    def _close(self, page: Page, table: _Table, end: int) -> Draft | None:
        values = table.values
        if "vg" in values:
            self._read_title(values["vg"])
        if "rs" in values:
            self.results = list(map(clipped, values["rs"].split(",")))
        if "md" not in values and "qx" not in values and not table.calls:
            self.names = ",".join(map(clipped, values.get("pn", self.names).split(",")[:8]))
            return None
        dealer, deal = _dealer_and_deal(values["md"]) if "md" in values else ("", NO_DEAL)
        line = page.line_at(max(table.deal_place, table.start))
        draft = Draft(line, page.text[table.start : end].strip(), deal, "", dealer, values.get("sv", ""))
        cards, draft.tricks = table.play_and_claim()
        draft.auction, draft.play = " ".join(table.calls), " ".join(cards)
        draft.footnotes, draft.notes, draft.lin_play = table.explanations, "\n".join(table.chat), True
        for name, value in self.title.items():
            setattr(draft, name, value)
        if "qx" in values:
            self._place_in_match(draft, values["qx"])
        if heading := _HEADING.search(values.get("ah", "")):
            draft.board = heading[1] or heading[2]
        _seat_players(draft, values.get("pn") or (self.names if "qx" in values else ""))
        for pair in table.ours:
            name, _, value = pair.partition("=")
            if name in _OUR_FIELDS:
                setattr(draft, name, lin_unescaped(value) or "?")
        return draft

    def _read_title(self, title: str) -> None:
        title = clipped(title)
        self.title, self.first_board = {"event": title.partition(",")[0]}, None
        if found := _MATCH.match(title):
            event, segment, scoring, first_board, teams = found.groups()
            home, _, visit, *_ = f"{teams},,".split(",")
            self.title = {"event": event, "round": segment, "home_team": home, "visit_team": visit}
            self.title["scoring"] = _SCORINGS.get(scoring.upper(), scoring)
            self.first_board = int(first_board)
        self.title = {name: lin_unescaped(value) for name, value in self.title.items()}
        self.results, self.names = [], ""

    def _place_in_match(self, draft: Draft, label: str) -> None:
        if found := _TABLE.match(label):
            draft.room, draft.board = found[1].lower(), found[2]
            if self.first_board is not None:
                entry = 2 * (int(draft.board) - self.first_board) + (draft.room == "c")
                if 0 <= entry < len(self.results):
                    draft.listed = _outcome(self.results[entry])


def _number(value: str, default: int) -> int:
    return int(value) if value.strip().isdecimal() and len(value) < 9 else default


def _calls(pairs: str) -> str:
    return pairs.replace("mb|", "").replace("|", " ")


def _cards(pairs: str) -> str:
    if "|c" in pairs or pairs.count("c|") != pairs.count("pc|"):  # a club, in lower case like its key
        return pairs.replace("pc|", "").replace("pg|", "")
    return pairs.encode().translate(None, b"pcg|").decode()


def _dealer_and_deal(value: str) -> tuple[str, str | BadDeal]:
    if _TIDY_DEAL.fullmatch(value):
        hands = value[1:].encode().translate(_TO_PBN, b"S").decode().rstrip()
        return _DEALERS[value[0]], f"S:{hands}" if hands.count(" ") == 3 else f"S:{hands} ..."
    value = value.strip()
    digit = value[:1] if value[:1].isdigit() else ""
    return _DEALERS.get(digit, digit), lettered_deal("S", value[len(digit) :].split(","))


def _seat_players(draft: Draft, listed: str) -> None:
    names = listed.split(",")
    if len(names) > 5 and draft.room == "c":
        names = names[4:]
    if "&#" in listed:
        names = list(map(lin_unescaped, names))
    draft.south, draft.west, draft.north, draft.east = [*names, "", "", ""][:4]


def _outcome(entry: str) -> Outcome:
    found = _RESULT.fullmatch(compact(entry))
    if not found:
        return Outcome(entry.strip("- "))
    level, strain, declarer, doubling, margin = found.groups()
    tricks = str(6 + int(level) + int(margin.replace("=", "0"))) if margin else ""
    return Outcome(level + strain + doubling, declarer, tricks)


FORMAT = Format(
    "LIN",
    Reader,
    # In a line of pairs, any `md`; elsewhere one with cards, where a line may break at any place.
    mark=r"(?i:^[ \t]*(?:[a-z]{2}\|.*\|)?md\||\|\n?m\n?d\n?\|\n?[0-4]?[\n,]*[SHDC]\n?[0-9TJQKAHDC])",
    line=r"[A-Za-z]{2}\||.*\|$",
    quotes=r"^%.*|(?:^|(?<=\|))(?:nt|an|at)\|[^|]*+(?=\|)",
)
