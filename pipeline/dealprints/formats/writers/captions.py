"""The words that stand around a record's cards, in the diagram and on the handout."""

from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat
from dealprints.formats.writers.base import Record

FROM_WEST = (Seat.WEST, Seat.NORTH, Seat.EAST, Seat.SOUTH)
SEAT_NAMES = {seat.letter: seat.name.title() for seat in Seat}
VULNERABLE_NAMES = {"None": "None", "NS": "N-S", "EW": "E-W", "All": "Both"}


def origin(record: Record) -> str:
    """Where the record was played and where it was read, as far as is known."""
    room = record["room"] and f"{record['room']} room"
    place = record["file"] and ":".join(str(part) for part in (record["file"], record["line"]) if part)
    return ", ".join(
        str(part) for part in (record["event"], record["site"], record["date"], room, place) if part
    )


def outcome(record: Record) -> str:
    """Such as "4SX by North, lead HK, 9 tricks (down 1)"."""
    contract, tricks = record["contract"], record["tricks"]
    if contract == PASS:
        return "Passed out"
    declarer = record["declarer"] and f"by {SEAT_NAMES[record['declarer']]}"
    parts = [" ".join(filter(None, [contract or (declarer and "Played"), declarer]))]
    parts.append(record["lead"] and f"lead {record['lead']}")
    if tricks is not None:
        margin = f" ({_margin(tricks - 6 - int(contract[0]))})" if contract else ""
        parts.append(f"{tricks} trick{'' if tricks == 1 else 's'}{margin}")
    return ", ".join(filter(None, parts))


def _margin(over: int) -> str:
    return f"down {-over}" if over < 0 else f"made +{over}" if over else "made"


def auction_rows(record: Record) -> list[list[str]]:
    """The calls in rounds of four, West first."""
    waiting = FROM_WEST.index(Seat.parse(record["dealer"])) if record["dealer"] else 0
    calls = [""] * waiting + record["auction"] if record["auction"] else []
    return [calls[start : start + 4] for start in range(0, len(calls), 4)]


def extras(record: Record) -> str:
    """The columns that a search added, such as "south seat: E"."""
    from dealprints.formats.record import RECORD_SCHEMA

    added = {name: value for name, value in record.items() if name not in RECORD_SCHEMA and value is not None}
    return ", ".join(
        f"{name.replace('_', ' ')}: {value}" for name, value in added.items() if "_hcp" not in name
    )
