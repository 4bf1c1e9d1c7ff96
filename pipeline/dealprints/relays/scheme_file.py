"""Schemes as TOML files. docs/relays.md describes the format."""

import json
import os
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dealprints.cards.calls import BIDS, parse_bid
from dealprints.cards.seats import Seat
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import PathLike, find_config, replacing
from dealprints.plumbing.text import compact, quoted
from dealprints.plumbing.tomlfile import TomlFile
from dealprints.relays.meanings import NO_CAP, Meaning, check_max_length, parse_meaning
from dealprints.relays.odds import DEFAULT_SYSTEM, Hands, check_system
from dealprints.relays.rooms import DEFAULT_CEILING, Auction, Room, bidder
from dealprints.relays.schemes import Scheme, refuse

VERSION = 1

T = TypeVar("T")

_BOTH_PLAYERS = "Write both players' bids; if North describes too, add dialogue = true."

# Each key's type, and an example for messages.
_KEYS: dict[str, tuple[type, str]] = {
    "version": (int, "version = 1"),
    "description": (str, 'description = "Our relays over 1NT"'),
    "ask": (str, 'ask = "2C"'),
    "ceiling": (str, 'ceiling = "3H"'),
    "max_length": (int, "max_length = 7"),
    "hands": (str, 'hands = "s.balanced;"'),
    "system": (str, 'system = "acol"'),
    "dialogue": (bool, "dialogue = true"),
    "bids": (dict, '[bids], and under it 2D = "0-3 hearts"'),
}


def read_scheme(source: PathLike) -> Scheme:
    """From a file, or the name of one in configs/relays. Every illegal bid or meaning is named at once."""
    file = TomlFile.read(find_config(source, "relays", ".toml", "relay scheme"))
    header = _Header(file)
    ceiling = header.value("ceiling", parse_bid, DEFAULT_CEILING)
    room = header.value("ask", lambda ask: Room(parse_bid(ask), ceiling))
    max_length = header.value("max_length", check_max_length, NO_CAP)
    dialogue = header.value("dialogue", bool, False)
    meanings, lines = _read_bids(header, room, max_length, dialogue)
    scheme = Scheme(
        room,
        meanings,
        max_length,
        Hands(
            header.value("hands", lambda text: text if text.strip() else None, ""),
            header.value("system", partial(_find_system, folder=Path(file.name).parent))
            if "system" in header.spellings
            else DEFAULT_SYSTEM,
        ),
        dialogue=dialogue,
        description=header.value("description", str, ""),
        name=Path(file.name).stem,
        path=file.name,
        lines=lines,
        hands_line=file.line_of(header.spellings.get("hands", "hands")),
    )
    refuse(_missing_meanings(scheme, ()))
    return scheme


class _Header:
    """The top-level keys, in any letter case."""

    def __init__(self, file: TomlFile) -> None:
        self.file = file
        self.spellings: dict[str, str] = {}
        for spelling in file.data:
            if self.spellings.setdefault(spelling.lower().replace("-", "_"), spelling) != spelling:
                raise file.error(f"the key {quoted(spelling)} is given twice", spelling)
        self.value("version", _check_version, VERSION)  # first, since a newer file may have new keys
        for key, spelling in self.spellings.items():
            if key not in _KEYS:
                hint = " Bids go under [bids]." if key[:1].isdigit() else did_you_mean(key, _KEYS)
                raise file.error(f"{quoted(spelling)} is not a key of a scheme.{hint}", spelling)

    def value(self, key: str, convert: Callable[[Any], T], default: object = None) -> T:
        kind, example = _KEYS[key]
        spelling = self.spellings.get(key, key)
        value = self.file.data.get(spelling, default)
        if kind is int and isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value):
            value = int(value)
        if type(value) is not kind:
            problem = "is missing" if value is None else "has the wrong kind of value"
            raise self.file.error(f"'{key}' {problem}: write, for example, {example}", spelling)
        try:
            return convert(value)
        except InputError as error:
            raise self.file.error(str(error), spelling) from None


def _find_system(name: str, folder: Path) -> str:
    """Beside the scheme first, so that the two can be sent or moved together."""
    for beside in (folder / name, folder / f"{name}.toml"):
        if os.path.isfile(beside) and "bids" not in map(str.lower, TomlFile.read(beside).data):  # no scheme
            return str(beside)
    return check_system(name)


def _check_version(version: int) -> None:
    if version != VERSION:
        advice = ": upgrade dealprints" if version > VERSION else ""
        raise InputError(f"the scheme has format version {version}, and this release reads {VERSION}{advice}")


def _read_bids(
    header: _Header, room: Room, max_length: int, dialogue: bool
) -> tuple[dict[Auction, Meaning], dict[Auction, int]]:
    entries = header.value("bids", dict)
    file, table = header.file, header.spellings["bids"]
    if not entries:
        raise file.error('the scheme has no bids: write, for example, 2D = "0-3 hearts"', table)
    key_lines = file.lines()
    table_line = key_lines.get((table,), 1)
    meanings: dict[Auction, Meaning] = {}
    lines: dict[Auction, int] = {(): table_line}
    problems = []
    for key, value in entries.items():
        line = key_lines.get((table, key), table_line)
        try:
            auction = _parse_auction(key, room)
            _check_legal(auction, room, dialogue)
            if lines.setdefault(auction, line) != line or auction in meanings:
                raise InputError(f"{room.spell(auction)} already has a meaning, on line {lines[auction]}")
            meanings[auction] = parse_meaning(_meaning_text(value), max_length)
            if not dialogue:
                _check_relay(auction, meanings[auction], room)
        except InputError as error:
            problems.append(f"{file.name}:{line}: {error}")
    refuse(problems)
    return meanings, lines


def _parse_auction(key: str, room: Room) -> Auction:
    """Bids with any of the usual marks between them, or none; the ask may stand first."""
    if key.lower() in _KEYS:
        raise InputError(f"{quoted(key)} belongs above [bids]")
    words = re.findall(r"\d[^-_,:;/>\d]*|[^-_,:;/>\d]+", compact(key)) or [key]
    bids = tuple(map(parse_bid, words))
    return bids[1:] if len(bids) > 1 and bids[0] == room.ask else bids


def _check_legal(auction: Auction, room: Room, dialogue: bool) -> None:
    for turn, (last, bid) in enumerate(zip((room.ask, *auction), auction, strict=False)):
        if bid <= last:
            raise InputError(f"{BIDS[bid]} is illegal: it is not higher than {BIDS[last]}")
        if room.trumps_set_by(last):
            raise InputError(f"{BIDS[bid]} follows {BIDS[last]}, which set trumps and ended the description")
        if room.trumps_set_by(bid):
            continue
        if bid > room.ceiling:
            raise InputError(
                f"{BIDS[bid]} is past the ceiling, {BIDS[room.ceiling]}; "
                "only 3S, 4C and 4D may be, to set trumps"
            )
        if turn % 2 and not dialogue and bid != last + 1:
            raise InputError(
                f"North's relay over {BIDS[last]} is {BIDS[last + 1]}, not {BIDS[bid]}. {_BOTH_PLAYERS}"
            )


def _check_relay(auction: Auction, meaning: Meaning, room: Room) -> None:
    if bidder(auction) is Seat.NORTH and meaning.shapes is not None and auction[-1] <= room.ceiling:
        raise InputError(f"{BIDS[auction[-1]]} is North's relay, which shows nothing. {_BOTH_PLAYERS}")


def _meaning_text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    if not all(type(part) in (str, int) for part in parts):
        raise InputError('write a bid and its meaning as in 2D-2H-2S = "4 spades"')
    return " or ".join(map(str, parts))


def _missing_meanings(scheme: Scheme, auction: Auction) -> Iterator[str]:
    """The bids that others follow, but whose own meaning is neither written nor implied."""
    for reply in scheme.replies(auction):
        is_relay = bidder(reply) is Seat.NORTH and not scheme.dialogue
        is_implied = not scheme.dialogue and scheme.shapes(reply) is not None
        if not (reply in scheme.meanings or is_relay or is_implied):
            yield f"{scheme.place(reply)}: {scheme.room.spell(reply)} needs its own line to say what it shows"
        yield from _missing_meanings(scheme, reply)


def write_scheme(scheme: Scheme, path: PathLike) -> None:
    system = scheme.hands.system
    if os.path.isfile(system) and not os.path.isabs(system):
        with suppress(ValueError):  # Windows has no way from one drive to another
            system = Path(os.path.relpath(system, os.path.dirname(os.path.abspath(path)))).as_posix()
    scheme = replace(scheme, hands=scheme.hands._replace(system=system))
    with replacing(path) as file:
        file.write(scheme_text(scheme).encode(errors="replace"))


def scheme_text(scheme: Scheme) -> str:
    header = {
        "version": VERSION,
        "description": scheme.description,
        "ask": BIDS[scheme.room.ask],
        "ceiling": BIDS[scheme.room.ceiling],
        "max_length": scheme.max_length,
        "hands": scheme.hands.filter or "",
        **({} if scheme.hands.system == DEFAULT_SYSTEM else {"system": scheme.hands.system}),
        "dialogue": scheme.dialogue,
    }
    # JSON's strings are TOML's, but for the raw DEL that TOML forbids.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in header.items()]
    lines = [line.replace("\x7f", "\\u007f") for line in lines] + ["", "[bids]"]
    for auction, meaning in sorted(scheme.meanings.items()):
        rows = textwrap.wrap(meaning.text, 80, break_on_hyphens=False)
        value = f'"{rows[0]}"' if len(rows) == 1 else "\n    ".join(['"""', *rows]) + '"""'
        lines.append(f"{'-'.join(BIDS[bid] for bid in auction)} = {value}")
    return "\n".join(lines) + "\n"
