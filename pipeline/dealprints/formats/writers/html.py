"""A handout: one page of HTML that needs nothing else, and prints six boards a sheet."""

from html import escape
from importlib.resources import files

import polars as pl

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import Boards, boards_frame, hand_points
from dealprints.formats.writers import captions
from dealprints.formats.writers.base import Record, Writer, players, records_of
from dealprints.text import printable

_SYMBOLS = {suit.letter: f'<span class="{suit.name.lower()}">{suit.symbol}</span>' for suit in Suit}
_OPENING = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Bridge deals</title>
<style>
{style}</style>
</head>
<body>
<main>
"""


class FormatWriter(Writer):
    def opening(self) -> str:
        return _OPENING.format(style=files(__package__).joinpath("handout.css").read_text(encoding="utf-8"))

    def closing(self) -> str:
        # The filter comes last, since at the top it would give the hidden hands away.
        facts = "".join(f"<dt>{label}</dt><dd>{_text(value)}</dd>\n" for label, value in self.facts.items())
        return f"</main>\n{facts and f'<footer><dl>{facts}</dl></footer>'}\n</body>\n</html>\n"

    def encode_boards(self, boards: Boards) -> bytes:
        return self.encode_records(boards_frame(boards))

    def encode_records(self, records: pl.DataFrame) -> bytes:
        rows, holdings = records_of(records)
        return "".join(map(self._board, rows, hand_points(holdings).tolist())).encode()

    def _board(self, record: Record, points: list[int]) -> str:
        hands = record["deal"][2:].split()
        parts = [
            f'<section class="board"><div class="compass">{_heading(record)}',
            *(_hand(seat, hands[seat], points[seat]) for seat in self.show),
            f"{_table(record)}</div>",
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
        f"<p>{symbol} {' '.join(ranks).replace('T', '10') or '—'}</p>"
        for symbol, ranks in zip(_SYMBOLS.values(), cards.split("."), strict=True)
    )
    return f'<div class="hand {seat.name.lower()}"><h3>{seat.name.title()} · {points} HCP</h3>{suits}</div>'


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
    rows = [f"<tr><td><i>{'</i></td><td><i>'.join(names)}</i></td></tr>"] * any(names)
    rows += [f"<tr><td>{'</td><td>'.join(calls)}</td></tr>" for calls in rounds]
    seats = "".join(f"<th>{seat.name.title()}</th>" for seat in captions.FROM_WEST)
    return f"<table><tr>{seats}</tr>{''.join(rows)}</table>" if rows else ""


def _call(call: str) -> str:
    return _text(call[0]) + _SYMBOLS[call[1:]] if call[1:] in _SYMBOLS else _text(call)
