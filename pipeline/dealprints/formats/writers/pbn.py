"""PBN 2.1, with the tags in their export order. The text is UTF-8 with LF, which that form does not allow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import wrap
from typing import TYPE_CHECKING

from dealprints.cards.calls import PASS
from dealprints.cards.holdings import CARDS
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.formats.auctions import is_finished
from dealprints.formats.bulk import Boards, deal_texts, hand_field
from dealprints.formats.escapes import pbn_escaped
from dealprints.formats.template import Field, fill, number
from dealprints.formats.writers.base import Record, board_choices, records_of
from dealprints.formats.writers.captions import tricks_table
from dealprints.formats.writers.in_order import InOrderWriter
from dealprints.plumbing.text import printable

if TYPE_CHECKING:
    import polars as pl

# The 15 tags that open every game, in their fixed order, each with its way of saying "unknown".
_UNKNOWN = {
    "Event": "?",
    "Site": "?",
    "Date": "????.??.??",
    "Board": "",
    "West": "?",
    "North": "?",
    "East": "?",
    "South": "?",
    "Dealer": "",
    "Vulnerable": "",
    "Deal": "",
    "Scoring": "?",
    "Declarer": "?",
    "Contract": "?",
    "Result": "?",
}
_OTHER_TAGS = {"Room": "room", "Round": "round", "HomeTeam": "home_team", "VisitTeam": "visit_team"}
_LABEL_TAGS = {"topic": "Topic", "south_seat": "SouthSeat"}
_LONGEST_LINE = 254
_PLAIN = re.compile(r"[ !$-\[\]-~]{0,200}")  # short, with nothing to escape
_BRACES = str.maketrans("{}", "()")
_LIKE_A_TAG = re.compile(r'\[(\s*\w+\s*"[^\]]*)\]?')


class FormatWriter(InOrderWriter):
    def opening(self) -> str:
        lines = ["% PBN 2.1", "%Content-type: text/x-pbn; charset=UTF-8"]
        if self.title:
            lines.append(f'%HRTitleEvent "{self._fitted(self.title, len("%HRTitleEvent ") + 2)}"')
        for label, value in self.facts.items():
            lines += [f"% {label}: {line}".rstrip() for line in _lines(value, len(label) + 4)]
        return "\n".join(lines) + "\n"

    def encode_boards(self, boards: Boards) -> bytes:
        hands: dict[str, Field] = {
            seat.letter: hand_field(boards.holdings, seat) if seat in self.show else "-" for seat in Seat
        }
        fields = board_choices(boards, "NESW", (side.label for side in Vulnerability))
        values = {"Event": "{event}", "Board": "{board}", "Dealer": "{dealer}", "Vulnerable": "{vulnerable}"}
        template = "".join(
            f'[{tag} "{value}"]\n'
            for tag, value in (_UNKNOWN | values | {"Deal": "N:{N} {E} {S} {W}"}).items()
        )
        event = self._fitted(self.title or _UNKNOWN["Event"], len('[Event ""]'))
        return fill(
            template + "\n", len(boards), {"event": event, "board": number(boards.numbers), **fields, **hands}
        )

    def text_of(self, records: pl.DataFrame) -> Iterator[str]:
        from dealprints.formats import play  # which loads polars, and plain dealing does without

        rows, holdings = records_of(records)
        plays = play.plays_from_text(["".join(row["play"] or [row["lead"] or ""]) for row in rows])
        columns = play.in_seat_columns(plays, holdings).tolist()
        leaders = play.holders_of(holdings, plays)[:, 0].tolist()
        deals = self.each_shown(records, holdings, deal_texts)
        for row, deal, cards, leader in zip(rows, deals, columns, leaders, strict=True):
            yield from self._tags(row | {"deal": deal})
            if row["notes"] and not self.hides:
                yield self._comment(row["notes"])
            yield from self._auction(row)
            if not self.hides and (played := _play(cards, Seat(leader))):
                yield played if row["play"] else played + self._tag("Lead", row["lead"])
            if len(row["play"] or ()) > 4 and row["contract"] in (None, PASS):
                self.cannot_hold("the order of a play past its first trick, where there is no contract")
            yield from self._results(row)
            yield "\n"

    def _tags(self, record: Record) -> Iterator[str]:
        date = record["date"] and str(record["date"]).replace("-", ".")
        given = record | {
            "event": record["event"] or self.title or None,
            "date": date and date + _UNKNOWN["Date"][len(date) :],
            "board": self.board_number(record),
            "result": record["tricks"],
        }
        blank = _UNKNOWN | ({"Declarer": "", "Result": ""} if record["contract"] == PASS else {})
        for tag, unknown in blank.items():
            value = given[tag.lower()]
            yield self._tag(tag, unknown if value is None else value)
        yield from (self._tag(tag, record[name]) for tag, name in _OTHER_TAGS.items() if record[name])
        if record["board"] is None:
            yield self._tag("Unstated", "Board")
        for name, value in self.labels(record).items():
            yield (
                self._tag(_LABEL_TAGS[name], value)
                if name in _LABEL_TAGS
                else self._tag("Level", f"{name}: {value}")
            )

    def _auction(self, record: Record) -> Iterator[str]:
        if not (calls := record["auction"]):
            return
        marked, numbers = list(calls), dict[str, int]()
        for turn, alert in enumerate((record["alerts"] or ())[: len(calls)]):
            if alert is not None:
                marked[turn] += f" ={numbers.setdefault(alert or 'Alert', len(numbers) + 1)}="
        yield self._tag("Auction", record["dealer"] or "")
        yield from (" ".join(marked[start : start + 4]) + "\n" for start in range(0, len(calls), 4))
        if not is_finished(calls):
            yield "*\n"
        yield from (self._tag("Note", f"{place}:{text}") for text, place in numbers.items())

    def _results(self, record: Record) -> Iterator[str]:
        if table := tricks_table(record):
            yield self._tag("OptimumScore", f"NS {record['par']}")
            yield self._tag("ParContract", _par_contracts(record["par_contracts"]))
            yield '[OptimumResultTable "Declarer;Denomination\\2R;Result\\2R"]\n'
            for seat, row in table.items():
                for strain, tricks in zip(("NT", "S", "H", "D", "C"), row, strict=True):
                    yield f"{seat.letter} {strain:>2} {tricks:2}\n"

    def _tag(self, tag: str, value: object) -> str:
        return f'[{tag} "{self._fitted(str(value), len(tag) + 5)}"]\n'

    def _fitted(self, value: str, around: int) -> str:
        """The escaped value, cut so that its line is not too long. PBN cannot carry a value over."""
        if _PLAIN.fullmatch(value):
            return value
        # A leading # would be an order to copy the tag, and a space is dropped on reading.
        value = f" {value}" if value.startswith("#") else value
        while (excess := len(text := pbn_escaped(value)) + around - _LONGEST_LINE) > 0:
            value = value[: -max(excess // 6, 1)]  # an escape takes up to six places
            self.cannot_hold(f"the ends of values that would pass {_LONGEST_LINE} characters a line")
        return text

    def _comment(self, notes: str) -> str:
        if (safe := _LIKE_A_TAG.sub(r"(\1)", notes.translate(_BRACES))) != notes:
            self.cannot_hold("braces and tags inside notes, which become round brackets")
        # A line that starts with % is never part of a comment.
        return "{" + "\n".join(_lines(safe, 3)).replace("\n%", "\n %") + "}\n"


def _lines(text: str, around: int) -> Iterator[str]:
    for line in text.split("\n"):
        line, width = printable(line.expandtabs()), _LONGEST_LINE - around
        yield from wrap(line, width) if len(line) > width else [line]


def _par_contracts(text: str) -> str:
    """From "4H NS+1, 3NT S" to "NS 4H+1; S 3NT=", as other programs write them."""
    contracts = re.findall(r"(\w+) ([NESW]+)([-+]\d+)?", text)
    return "; ".join(f"{seats} {bid}{margin or '='}" for bid, seats, margin in contracts) or text


def _play(columns: list[int], leader: Seat) -> str:
    from dealprints.formats.play import NO_CARD

    names = (*CARDS, "-")
    tricks = [columns[start : start + 4] for start in range(0, 52, 4)]
    lines = [" ".join(names[card] for card in trick) for trick in tricks if min(trick) != NO_CARD]
    ending = "*\n" if NO_CARD in columns else ""
    return "\n".join([f'[Play "{leader.letter}"]', *lines, ending]) if lines else ""
