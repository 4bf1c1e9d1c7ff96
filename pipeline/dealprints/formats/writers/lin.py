"""LIN hand records, one a line, as Bridge Base Online takes them.

What LIN has no key for goes into pairs such as `dp|date=2021-07-04|`, which other programs pass over.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, zip_longest
from operator import itemgetter
from typing import TYPE_CHECKING

from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import DOUBLE, PASS, REDOUBLE
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.formats.auctions import settled
from dealprints.formats.bulk import Boards, hand_field
from dealprints.formats.escapes import lin_escaped
from dealprints.formats.template import Field, fill, number
from dealprints.formats.writers.base import Record, Seats, board_choices, players, records_of
from dealprints.formats.writers.in_order import InOrderWriter
from dealprints.plumbing.progress import note

if TYPE_CHECKING:
    import polars as pl

_SEATS = (Seat.SOUTH, Seat.WEST, Seat.NORTH, Seat.EAST)
_HANDS = "{S},{W},{N},{E}"
_DEALERS = dict(zip("NESW", "3412", strict=True))
VULNERABLE_LETTERS = {side.label: letter for side, letter in zip(Vulnerability, "oneb", strict=True)}
CALL_LETTERS = {PASS: "p", DOUBLE: "d", REDOUBLE: "r"}
_MATCH = ("event", "round", "scoring", "home_team", "visit_team")
_SCORINGS = {"IMP": "I", "MP": "P", "BAM": "B"}
_NO_MATCH = "vg|,,,1,1,,0,,0|\n"
_MOST_BOARDS_IN_A_MATCH = 256


class FormatWriter(InOrderWriter):
    _in_match = False
    _private: frozenset[str] = frozenset()  # what only `dp` pairs hold

    def encode_boards(self, boards: Boards) -> bytes:
        # Some programs start a board only at `qx`, and others only at `pn`.
        template = (
            "qx|o{board}|pn|,,,|st||md|{dealer}"
            + _HANDS
            + "|rh||ah|Board {board}|{title}sv|{vulnerable}|pg||\n"
        )
        fields = board_choices(boards, _DEALERS.values(), VULNERABLE_LETTERS.values())
        title = "".join(f"{pair}|" for pair in self._title())
        return fill(
            template,
            len(boards),
            {"board": number(boards.numbers), "title": title, **fields, **_hands(boards.holdings, self.show)},
        )

    def text_of(self, records: pl.DataFrame) -> Iterator[str]:
        rows, holdings = records_of(records)
        if "par" in records.columns and rows:
            self.cannot_hold("double-dummy results")
        hidden = dict.fromkeys(["play", "lead", "notes"] * self.hides)
        deals = self.each_shown(records, holdings, _deal_texts)
        rows = [row | hidden | {"deal": hands} for row, hands in zip(rows, deals, strict=True)]
        for _, run in groupby(rows, itemgetter(*_MATCH)):
            tables = list(run)
            was_in_match = self._in_match
            self._in_match = bool(tables[0]["home_team"] or tables[0]["visit_team"])
            yield _match_header(tables) if self._in_match else _NO_MATCH * was_in_match
            for record in tables:
                yield "|".join(self._pairs(record, was_played="room" in records.columns)) + "|\n"

    def finish(self) -> None:
        super().finish()
        if self._private:
            names = ", ".join(sorted(self._private))
            note(f"note: LIN has no place for these, so only dealprints will read them back: {names}")

    def _title(self) -> list[str]:
        return [f"mn|{lin_escaped(self.title)}"] if self.title else []

    def _pairs(self, record: Record, was_played: bool) -> Iterator[str]:
        board = self.board_number(record)
        yield f"qx|{'c' if record['room'] == 'Closed' else 'o'}{board}"
        yield f"pn|{_listed(players(record, _SEATS))}|st|"
        yield f"md|{_DEALERS[record['dealer'] or 'N']}{record['deal']}|rh||ah|Board {board}"
        yield from self._title()
        if record["vulnerable"]:
            yield f"sv|{VULNERABLE_LETTERS[record['vulnerable']]}"
        calls = record["auction"] or []
        for call, alert in zip_longest(calls, (record["alerts"] or [])[: len(calls)]):
            yield f"mb|{CALL_LETTERS.get(call) or call[:2]}{'' if alert is None else '!'}"
            if alert:
                yield f"an|{lin_escaped(alert)}"
        cards = record["play"] or [record["lead"]] * bool(record["lead"])
        yield from (f"{'' if turn % 4 else 'pg||'}pc|{card}" for turn, card in enumerate(cards))
        if record["lead"] and not record["play"]:
            yield f"dp|lead={record['lead']}"
        yield from _result(record, len(cards))
        if record["notes"]:
            yield f"nt|{lin_escaped(record['notes'])}"
        yield from self._private_pairs(record)
        # Viewers need a dealer, a board and a room, but the record did not state them.
        unstated = ("dealer", "board", "room") if was_played else ()
        yield from (f"dp|{name}=" for name in unstated if record[name] is None)
        yield "pg|"

    def _private_pairs(self, record: Record) -> Iterator[str]:
        names = ["site", "date", *["room"] * (record["room"] not in ("Open", "Closed"))]
        if not self._in_match:
            names += ["event", "round", "scoring"]
        elif record["scoring"] not in _SCORINGS:
            names.append("scoring")
        values = {name: record[name] for name in names if record[name]} | self.labels(record)
        self._private = self._private.union(values)
        return (f"dp|{lin_escaped(name)}={lin_escaped(str(value))}" for name, value in values.items())


def _hands(holdings: Holdings, show: Seats) -> dict[str, Field]:
    return {seat.letter: hand_field(holdings, seat, "SHDC") if seat in show else "" for seat in Seat}


def _deal_texts(holdings: Holdings, show: Seats) -> list[str]:
    return fill(_HANDS + "\n", len(holdings), _hands(holdings, show)).decode().splitlines()


def _listed(values: list[str]) -> str:
    return ",".join(lin_escaped(value, in_list=True) for value in values)


def _match_header(tables: list[Record]) -> str:
    """The title and, where each board has at most one table in each room, the results of a team match."""
    event, stage, scoring, home, visitors = (tables[0][name] or "" for name in _MATCH)
    boards = [table["board"] for table in tables if table["board"] is not None] or [1]
    first, last = min(boards), max(boards)
    title = [event, stage, _SCORINGS.get(scoring, ""), str(first), str(last), home, "0", visitors, "0"]
    results = {(table["board"], table["room"] == "Closed"): _entry(table) for table in tables}
    if not len(tables) == len(results) == len(boards) or last - first >= _MOST_BOARDS_IN_A_MATCH:
        return f"vg|{_listed(title)}|\n"
    entries = [
        results.get((board, closed), "") for board in range(first, last + 1) for closed in (False, True)
    ]
    return f"vg|{_listed(title)}|\nrs|{','.join(entries)}|\n"


def _entry(table: Record) -> str:
    """Such as 4HSx-2."""
    contract, declarer, tricks = table["contract"], table["declarer"], table["tricks"]
    if contract == PASS or not (contract and declarer) or tricks is None:
        return "PASS" if contract == PASS else ""
    over = tricks - 6 - int(contract[0])
    return f"{contract[:2]}{declarer}{'x' * contract.count('X')}{f'{over:+}' if over else '='}"


def _result(record: Record, cards_played: int) -> Iterator[str]:
    bid = settled(record["auction"] or ())
    if record["contract"] and (not bid or bid.contract != record["contract"]):
        yield f"dp|contract={record['contract']}"
    known = bid and bid.turn is not None and record["dealer"]
    declarer = Seat.parse(record["dealer"]).after(bid.turn or 0).letter if bid and known else None
    if record["declarer"] and record["declarer"] != declarer:
        yield f"dp|declarer={record['declarer']}"
    if record["tricks"] is not None:
        yield f"mc|{record['tricks']}" if declarer else f"dp|tricks={record['tricks']}"
    elif cards_played == 52:
        yield "dp|tricks="
