"""Schemes as TOML files. docs/relays.md describes the format."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dealprints.cards.calls import BIDS, parse_bid
from dealprints.cards.seats import Seat
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, find_config, replacing
from dealprints.plumbing.text import compact, quoted
from dealprints.plumbing.tomlfile import TomlFile
from dealprints.relays.meanings import NO_CAP, Meaning, check_max_length, parse_meaning
from dealprints.relays.odds import DEFAULT_SYSTEM, Hands, check_system
from dealprints.relays.rooms import DEFAULT_CEILING, Auction, Room, bidder
from dealprints.relays.schemes import Scheme, refuse

VERSION = 1

_BOTH_PLAYERS = "Write both players' bids; if North describes too, add dialogue = true."

_KEYS = ("version", "description", "ask", "ceiling", "max_length", "hands", "system", "dialogue", "bids")


def read_scheme(source: PathLike) -> Scheme:
    """From a file, or the name of one in configs/relays. Every illegal bid or meaning is named at once."""
    file = TomlFile.read(find_config(source, "relays", ".toml", "relay scheme"))
    replace(file, data={key.lower(): value for key, value in file.data.items()}).version(VERSION, "scheme")
    keys = _spellings(file)
    ask, ceiling, hands, system, description = (
        file.string(keys[key]) for key in ("ask", "ceiling", "hands", "system", "description")
    )
    with file.at(keys["ceiling"]):
        highest = parse_bid(DEFAULT_CEILING if ceiling is None else ceiling)
    with file.at(keys["ask"]):
        if ask is None:
            raise InputError("'ask' is missing: write, for example, ask = \"2C\"")
        room = Room(parse_bid(ask), highest)
    with file.at(keys["max_length"]):
        cap = file.data.get(keys["max_length"], NO_CAP)
        max_length = check_max_length(int(cap) if re.fullmatch("[0-9]{1,9}", str(cap)) else cap)
    folder = Path(file.name).parent
    with file.at(keys["system"]):
        system = DEFAULT_SYSTEM if system is None else _find_system(system, folder)
    if hands and os.path.isfile(folder / hands):
        hands = str(folder / hands)
    if not isinstance(dialogue := file.data.get(keys["dialogue"], False), bool):
        raise file.error("dialogue must be true or false, without quotes", keys["dialogue"])
    meanings, lines = _read_bids(file, keys["bids"], room, max_length, dialogue)
    scheme = Scheme(
        room,
        meanings,
        max_length,
        Hands(hands if hands and hands.strip() else None, system),
        dialogue=dialogue,
        description=description or "",
        name=Path(file.name).stem,
        path=file.name,
        lines=lines,
        hands_line=file.line_of(keys["hands"]),
    )
    refuse(_missing_meanings(scheme, ()))
    return scheme


def _spellings(file: TomlFile) -> dict[str, str]:
    """Each key as the file has it: in any letter case, and with - for _."""
    found: dict[str, str] = {}
    for spelling in file.data:
        if spelling[:1].isdigit():
            raise file.error(f"{quoted(spelling)} is not a key of a scheme. Bids go under [bids].", spelling)
        if found.setdefault(spelling.lower().replace("-", "_"), spelling) != spelling:
            raise file.error(f"the key {quoted(spelling)} is given twice", spelling)
    keys = {key: found.get(key, key) for key in _KEYS}
    file.check_keys(keys.values())
    return keys


def _find_system(name: str, folder: Path) -> str:
    """Beside the scheme first, so that the two can be sent or moved together."""
    for beside in (folder / name, folder / f"{name}.toml"):
        if os.path.isfile(beside) and "bids" not in map(str.lower, TomlFile.read(beside).data):  # no scheme
            return str(beside)
    return check_system(name)


def _read_bids(
    file: TomlFile, table: str, room: Room, max_length: int, dialogue: bool
) -> tuple[dict[Auction, Meaning], dict[Auction, int]]:
    entries = file.table(table)
    if not entries:
        raise file.error('the scheme has no bids: write [bids], and under it 2D = "0-3 hearts"', table)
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
    hands = Hands(*(_seen_from(path, each or "") for each in scheme.hands))
    with replacing(path) as file:
        file.write(_text(replace(scheme, hands=hands)).encode(errors="replace"))


def _seen_from(path: PathLike, name: str) -> str:
    """A relative file's way from the folder of the path. Any other name or text is itself."""
    if os.path.isfile(name) and not os.path.isabs(name):
        with suppress(ValueError):  # Windows has no way from one drive to another
            return Path(os.path.relpath(name, os.path.dirname(os.path.abspath(path)))).as_posix()
    return name


def _text(scheme: Scheme) -> str:
    header = {
        "version": VERSION,
        "description": scheme.description,
        "ask": BIDS[scheme.room.ask],
        "ceiling": BIDS[scheme.room.ceiling],
        "max_length": scheme.max_length,
        "hands": scheme.hands.filter,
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
