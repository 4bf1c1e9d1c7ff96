"""A scheme: the meaning of each bid that can follow an ask."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from dealprints.cards.seats import Seat
from dealprints.plumbing.errors import InputError
from dealprints.relays.meanings import NO_CAP, Meaning
from dealprints.relays.odds import Hands, Shapes
from dealprints.relays.rooms import Auction, Room, bidder

_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Scheme:
    """In a relay `meanings` may leave out North's relays, and any of South's bids that others follow."""

    room: Room
    meanings: Mapping[Auction, Meaning]
    max_length: int = NO_CAP
    hands: Hands = field(default_factory=Hands)
    dialogue: bool = False
    description: str = ""
    name: str = field(default="", compare=False)
    path: str = field(default="", compare=False)
    lines: Mapping[Auction, int] = field(default_factory=dict, compare=False)
    hands_line: int = field(default=0, compare=False)

    @cached_property
    def _replies(self) -> Mapping[Auction, list[Auction]]:
        replies: dict[Auction, list[Auction]] = {}
        for auction in sorted({whole[: end + 1] for whole in self.meanings for end in range(len(whole))}):
            replies.setdefault(auction[:-1], []).append(auction)
        return replies

    def replies(self, auction: Auction) -> Sequence[Auction]:
        """The auctions one bid longer, cheapest first."""
        return self._replies.get(auction, ())

    def sources(self, auction: Auction) -> list[Auction]:
        """The entries that give a bid its meaning: its own, or else South's later ones. A relay has none."""
        if auction in self.meanings:
            return [auction]
        if bidder(auction) is Seat.NORTH:
            return []
        answers = [answer for relay in self.replies(auction) for answer in self.replies(relay)]
        return [source for answer in answers for source in self.sources(answer)]

    def shapes(self, auction: Auction) -> Shapes | None:
        """The shapes that fit a bid; None for whatever no other bid at this turn shows."""
        sets = [self.meanings[source].shapes for source in self.sources(auction)]
        return None if not sets or None in sets else frozenset().union(*filter(None, sets))

    def place(self, auction: Auction) -> str:
        """For a message: the file and the first line of this auction or of one that goes on from it."""
        line = self.lines.get(auction) or min(
            (line for other, line in self.lines.items() if other[: len(auction)] == auction), default=0
        )
        return f"{self.path}:{line}" if line else self.name

    def hands_error(self, cause: object) -> InputError:
        place = f"{self.path}:{self.hands_line}" if self.path else self.name
        return InputError(f"{place}: in 'hands': {cause}")


def first_few(problems: Iterable[str]) -> list[str]:
    """Enough to act on. The rest are not even worked out, so a hopeless file is refused quickly."""
    found = list(islice(problems, _MOST_PROBLEMS + 1))
    return found if len(found) <= _MOST_PROBLEMS else [*found[:-1], "there are more such problems"]


def refuse(problems: Iterable[str]) -> None:
    """Raise one error for all the problems, if there are any."""
    if found := first_few(problems):
        raise InputError("\n".join(found))
