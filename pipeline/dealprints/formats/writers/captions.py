"""The words that stand around a record's cards, in the diagram and on the handout."""

from dealprints.cards.calls import PASS
from dealprints.cards.seats import Seat
from dealprints.double_dummy.contracts import RESULT_COLUMNS, SOLVED_COLUMNS
from dealprints.formats.bulk import POINT_COLUMNS
from dealprints.formats.writers.base import TURN, Record
from dealprints.plumbing.text import counted

FROM_WEST = (Seat.WEST, Seat.NORTH, Seat.EAST, Seat.SOUTH)
SEAT_NAMES = {seat.letter: seat.name.title() for seat in Seat}
VULNERABLE_NAMES = {"None": "None", "NS": "N-S", "EW": "E-W", "All": "Both"}
_WORKED_OUT = frozenset({*POINT_COLUMNS.values(), *SOLVED_COLUMNS, TURN})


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
        parts.append(f"{counted(tricks, 'trick')}{margin}")
    return ", ".join(filter(None, parts))


def _margin(over: int) -> str:
    return f"down {-over}" if over < 0 else f"made +{over}" if over else "made"


def auction_rows(record: Record) -> list[list[str]]:
    """The calls in rounds of four, West first."""
    waiting = FROM_WEST.index(Seat.parse(record["dealer"])) if record["dealer"] else 0
    calls = [""] * waiting + record["auction"] if record["auction"] else []
    return [calls[start : start + 4] for start in range(0, len(calls), 4)]


def explained(record: Record) -> list[tuple[str, str]]:
    """The calls that have a meaning, with it."""
    pairs = zip(record["auction"] or (), record["alerts"] or (), strict=False)
    return [(call, meaning) for call, meaning in pairs if meaning]


def is_label(column: str) -> bool:
    """Whether a search or a lesson set added the column to say what kind of deal this is."""
    from dealprints.formats.record import RECORD_SCHEMA

    return column in ("topic", "south_seat") or (column not in RECORD_SCHEMA and column not in _WORKED_OUT)


def labels(record: Record) -> dict[str, str]:
    """Such as `topic` and `south_seat`, by column."""
    return {
        name: ("no", "yes")[value] if isinstance(value, bool) else str(value)
        for name, value in record.items()
        if value is not None and is_label(name)
    }


def extras(record: Record) -> str:
    """The labels on one line, such as "south seat: E"."""
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in labels(record).items())


def tricks_table(record: Record) -> dict[Seat, list[int]] | None:
    """Each declarer's double-dummy tricks, from notrump down to clubs; None if not solved."""
    if record.get(SOLVED_COLUMNS[0]) is None:
        return None
    table: dict[Seat, list[int]] = {seat: [] for seat in (Seat.NORTH, Seat.SOUTH, Seat.EAST, Seat.WEST)}
    for name, (seat, _) in RESULT_COLUMNS.items():
        table[seat].append(record[name])
    return table


def par(record: Record) -> str:
    """Such as "Par +420: 4S NS", with North-South's score."""
    if record.get("par") is None:
        return ""
    score = f"Par {record['par']:+}" if record["par"] else "Par 0"
    return f"{score}: {record['par_contracts']}" if record.get("par_contracts") else score
