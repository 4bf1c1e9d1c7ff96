"""A handout: one page of HTML that needs nothing else, and prints six boards a sheet."""

from dataclasses import replace
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlencode

import polars as pl
from jinja2 import Environment, PackageLoader

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import Boards, hand_points
from dealprints.formats.writers import captions
from dealprints.formats.writers.base import Record, Writer, players, records_of
from dealprints.formats.writers.lin import CALL_LETTERS, VULNERABLE_LETTERS
from dealprints.plumbing.text import printable

_VIEWER = "https://www.bridgebase.com/tools/handviewer.html"


class FormatWriter(Writer):
    @cached_property
    def _key(self) -> list[dict[str, str]]:
        """Each dealt board's labels, which go on a sheet of their own for the teacher."""
        return []

    def opening(self) -> str:
        running_title = "".join(f"\\{ord(letter):06x}" for letter in printable(self.title))  # CSS's escapes
        return str(_parts().opening(self.title, running_title))

    def closing(self) -> str:
        return str(_parts().closing(self._key, self.facts))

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
        shown = self.each_shown(records, holdings, lambda some, show: [show] * len(some))
        return "".join(map(_parts().board, rows, shown, hand_points(holdings).tolist())).encode()


def _viewer_link(record: Record) -> str:
    """The board in Bridge Base Online's hand viewer, with its calls and play."""
    hands = (zip("SHDC", hand.split("."), strict=True) for hand in record["deal"][2:].split())
    calls = record["auction"] if record["dealer"] else None
    query = {
        **{seat: "".join(map("".join, hand)) for seat, hand in zip("nesw", hands, strict=True)},
        "d": (record["dealer"] or "").lower(),
        "v": VULNERABLE_LETTERS.get(record["vulnerable"]),
        "b": record["board"],
        "a": "".join(CALL_LETTERS.get(call, call[:2]) for call in calls or ()),
        "p": "".join(record["play"] or ()) if calls else None,
    }
    return f"{_VIEWER}?{urlencode({name: value for name, value in query.items() if value})}"


@cache
def _parts() -> Any:
    """The macros of the template."""
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    suits = {suit.letter: suit for suit in Suit}
    environment.globals.update(
        captions=captions, players=players, seats=list(Seat), suits=suits, link=_viewer_link
    )
    return environment.get_template("handout.html").module


def _harmless(value: object) -> object:
    """Text without what would steer a terminal. Markup is our own."""
    if type(value) is not str or value.isprintable():
        return value
    return "\n".join(printable(line.expandtabs()) for line in value.splitlines())
