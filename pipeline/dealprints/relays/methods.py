"""The six ways to make a scheme."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.text import quoted
from dealprints.relays import cuts, dialogue, lists
from dealprints.relays.meanings import NO_CAP, check_max_length, parse_meaning
from dealprints.relays.odds import ShapeOdds
from dealprints.relays.rooms import Auction, Room
from dealprints.relays.schemes import Scheme

MethodName = Literal["simple", "probability", "binary", "golden", "dialogue", "best-dialogue"]

# Halving 0-13 would spend a bid on suits of seven or more. Only one suit can be so long, so a relay that
# learns the other three loses nothing by this cap.
_HALVING_CAP = 7


@dataclass(frozen=True)
class Method:
    name: MethodName
    description: str
    meanings: Callable[[Room, ShapeOdds, int], dict[Auction, str]]
    is_dialogue: bool = False
    max_length: int = NO_CAP

    def plan(self, room: Room, odds: ShapeOdds, max_length: int | None = None) -> Scheme:
        cap = self.max_length if max_length is None else check_max_length(max_length)
        meanings = {bids: parse_meaning(text, cap) for bids, text in self.meanings(room, odds, cap).items()}
        return Scheme(room, meanings, cap, odds.hands, self.is_dialogue, self.description, self.name)


def _best_dialogue(room: Room, odds: ShapeOdds, max_length: int) -> dict[Auction, str]:
    from dealprints.relays.best_dialogue import best_dialogue  # the only method that needs numba

    return best_dialogue(room, odds, max_length)


METHODS = (
    Method("simple", "The likeliest shapes get an auction each, flat hands first.", lists.simple),
    Method("probability", "The likeliest shapes get the lowest final bids.", lists.probability),
    Method("binary", "Each cut halves a suit's range of lengths.", cuts.binary, max_length=_HALVING_CAP),
    Method("golden", "Each cut puts about 38% of the hands on the cheapest bid.", cuts.golden),
    Method(
        "dialogue",
        "Both partners halve the major-suit lengths that matter opposite the other's.",
        dialogue.dialogue,
        is_dialogue=True,
        max_length=_HALVING_CAP,
    ),
    Method(
        "best-dialogue",
        "Both partners make the cuts that most often settle whether there is a major fit.",
        _best_dialogue,
        is_dialogue=True,
    ),
)


def find_method(name: str) -> Method:
    known: dict[str, Method] = {method.name: method for method in METHODS}
    method = known.get("-".join(name.lower().replace("_", " ").split()))
    if method is None:
        hint = did_you_mean(name, known) or f" The methods are {', '.join(known)}."
        raise InputError(f"there is no method named {quoted(name)}.{hint}")
    return method
