"""A handout: one page of HTML that needs nothing else, and prints six boards a sheet."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from html import escape
from importlib.resources import files

import polars as pl

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import Boards, hand_points
from dealprints.formats.writers import captions
from dealprints.formats.writers.base import Record, Writer, players, records_of
from dealprints.plumbing.text import printable

_SYMBOLS = {suit.letter: f'<span class="{suit.name.lower()}">{suit.symbol}</span>' for suit in Suit}
_ROOMY = 6  # cards in a suit, past which they are set closer
_KEY_HEADINGS = {"board": "Board", "topic": "Topic", "south_seat": "South's hand is with"}
_OPENING = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}@page {{ @bottom-left {{ content: "{running_title}"; }} }}
</style>
</head>
<body>
{heading}<main>
"""


class FormatWriter(Writer):
    @cached_property
    def _key(self) -> list[dict[str, str]]:
        """Each dealt board's labels, which go on a sheet of their own for the teacher."""
        return []

    def opening(self) -> str:
        return _OPENING.format(
            title=_text(self.title) or "Bridge deals",
            style=files(__package__).joinpath("handout.css").read_text(encoding="utf-8"),
            running_title="".join(f"\\{ord(letter):06x}" for letter in printable(self.title)),
            heading=self.title and f"<h1>{_text(self.title)}</h1>\n",
        )

    def closing(self) -> str:
        facts = "".join(f"<dt>{label}</dt><dd>{_text(value)}</dd>\n" for label, value in self.facts.items())
        footer = facts and f"<footer><dl>{facts}</dl></footer>"
        return f"</main>\n{_key_sheet(self._key)}{footer}\n</body>\n</html>\n"

    def encode(self, batch: Boards | pl.DataFrame) -> tuple[bytes, list[dict[str, str]]]:
        key = []
        if isinstance(batch, Boards) and batch.extras is not None and not self.hides:
            if names := list(filter(captions.is_label, batch.extras.columns)):
                rows = zip(batch.numbers.tolist(), batch.extras.iter_rows(named=True), strict=True)
                key = [{"board": str(number), **captions.labels(row)} for number, row in rows]
            batch = replace(batch, extras=batch.extras.drop(names))
        return super().encode(batch), key

    def write(self, chunk: tuple[bytes, list[dict[str, str]]]) -> None:
        super().write(chunk[0])
        self._key.extend(chunk[1])

    def encode_records(self, records: pl.DataFrame) -> bytes:
        rows, holdings = records_of(records)
        return "".join(map(self._board, rows, hand_points(holdings).tolist())).encode()

    def _board(self, record: Record, points: list[int]) -> str:
        hands = record["deal"][2:].split()
        parts = [
            f'<section class="board"><div class="compass">{_heading(record)}',
            *(_hand(seat, hands[seat], points[seat]) for seat in self.show),
            f"{_table(record)}{_tricks(record)}</div>",
            _paragraph("par", captions.par(record)),
            _bidding(record),
            _paragraph("outcome", captions.outcome(record)),
            _paragraph("note", captions.extras(record)),
            _paragraph("note", captions.origin(record)),
            "</section>\n",
        ]
        return "".join(parts)


def _text(text: str) -> str:
    return escape("\n".join(printable(line.expandtabs()) for line in text.splitlines()))


def _paragraph(style: str, text: str) -> str:
    return text and f'<p class="{style}">{_text(text)}</p>'


def _heading(record: Record) -> str:
    title = "Deal" if record["board"] is None else f"Board {_text(str(record['board']))}"
    dealer = record["dealer"] and f"<p>{captions.SEAT_NAMES[record['dealer']]} deals</p>"
    vulnerable = record["vulnerable"] and f"<p>{captions.VULNERABLE_NAMES[record['vulnerable']]} vul.</p>"
    return f"<header><h2>{title}</h2>{dealer or ''}{vulnerable or ''}</header>"


def _hand(seat: Seat, cards: str, points: int) -> str:
    suits = "".join(
        f"<p{_closeness(len(ranks))}>{symbol} {' '.join(ranks).replace('T', '10') or '—'}</p>"
        for symbol, ranks in zip(_SYMBOLS.values(), cards.split("."), strict=True)
    )
    return f'<div class="hand {seat.name.lower()}"><h3>{seat.name.title()} · {points} HCP</h3>{suits}</div>'


def _closeness(length: int) -> str:
    return "" if length <= _ROOMY else ' class="long"' if length < 10 else ' class="long freak"'


def _tricks(record: Record) -> str:
    """The box of double-dummy tricks."""
    if not (table := captions.tricks_table(record)):
        return ""
    rows = [_row("th", ["", "NT", *_SYMBOLS.values()])]
    rows += [_row("td", [f"<b>{seat.letter}</b>", *map(str, tricks)]) for seat, tricks in table.items()]
    return f'<table class="tricks" aria-label="Double-dummy tricks">{"".join(rows)}</table>'


def _key_sheet(key: list[dict[str, str]]) -> str:
    if not key:
        return ""
    rows = [_row("th", [_text(_KEY_HEADINGS.get(name, name)) for name in key[0]])]
    rows += [_row("td", map(_text, row.values())) for row in key]
    return f'<section class="key"><h2>Teacher\'s key</h2><table>{"".join(rows)}</table></section>\n'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


def _table(record: Record) -> str:
    """The little compass in the middle, with the vulnerable seats marked."""
    vulnerable = {"All": "NESW", "NS": "NS", "EW": "EW"}.get(record["vulnerable"], "")
    marks = (
        f'<b class="{seat.name.lower()}{" vulnerable" * (seat.letter in vulnerable)}">{seat.letter}</b>'
        for seat in Seat
    )
    return f'<div class="table" aria-hidden="true">{"".join(marks)}</div>'


def _bidding(record: Record) -> str:
    names = [_text(name) for name in players(record, captions.FROM_WEST)]
    if record["auction"] and not record["dealer"]:
        return _bidding(record | {"auction": None}) + f"<p>{' '.join(map(_call, record['auction']))}</p>"
    rounds = [[_call(call) for call in calls] for calls in captions.auction_rows(record)]
    rows = [_row("td", (f"<i>{name}</i>" for name in names))] * any(names)
    rows += [_row("td", calls) for calls in rounds]
    seats = _row("th", (seat.name.title() for seat in captions.FROM_WEST))
    return f"<table>{seats}{''.join(rows)}</table>" if rows else ""


def _call(call: str) -> str:
    return _text(call[0]) + _SYMBOLS[call[1:]] if call[1:] in _SYMBOLS else _text(call)
