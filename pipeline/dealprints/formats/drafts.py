"""What a reader finds: each field still as text, for `checks` to check and spell in one way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

MAX_FIELD_CHARACTERS = 1000


class BadDeal(NamedTuple):
    """Why a record is skipped. `kind` is a fixed label and `cause` a sentence for people."""

    kind: str
    cause: str


NO_DEAL = BadDeal("missing-hands", "the record has no deal")
SWALLOWED = BadDeal("unclosed-comment", "the deal is inside a comment; a '{' before it may lack its '}'")


class Outcome(NamedTuple):
    contract: str = ""
    declarer: str = ""
    tricks: str = ""


@dataclass(slots=True)
class Draft:
    """One record. The empty string stands for whatever the file does not say."""

    line: int
    raw: str
    deal: str | BadDeal  # as in PBN, from any seat
    board: str = ""
    dealer: str = ""
    vulnerable: str = ""
    north: str = ""
    east: str = ""
    south: str = ""
    west: str = ""
    auction: str = ""  # a call may have `!` after it for an alert, or `=1=` for a footnote
    play: str = ""
    contract: str = ""
    declarer: str = ""
    tricks: str = ""  # declarer's; or `NS 7`, one side's; or `down 2`, `+1` or `=`
    event: str = ""
    site: str = ""
    date: str = ""
    room: str = ""
    scoring: str = ""
    first_caller: str = ""  # where the auction names one
    lead: str = ""  # where it is stated apart from the play
    home_team: str = ""
    visit_team: str = ""
    round: str = ""
    topic: str = ""
    south_seat: str = ""
    play_by_seat: bool = False  # each trick is in columns by seat, not in the order played
    lin_play: bool = False  # a suit alone is its lowest card, and 52 cards with no claim give the tricks
    listed: Outcome | None = None  # from a list of results: it supplies what the record itself lacks
    footnotes: Mapping[str, str] | None = None  # by number; those that no call points to join the notes
    notes: str = ""
    doubt: str = ""  # what its reader warned of
    file: str = ""


def clipped(text: str) -> str:
    """Just enough to show that a field is too long. A field that many records inherit must be small."""
    return text[: MAX_FIELD_CHARACTERS + 1]


def deal_text(first_seat: str, hands: Iterable[Sequence[str]]) -> str:
    """The PBN form of hands given clockwise, each as its suits. A dot within a suit stays a bad card."""
    texts = (".".join("".join(suit.replace(".", "·").split()) for suit in hand) or "-" for hand in hands)
    return f"{first_seat}:{' '.join(texts)}"
