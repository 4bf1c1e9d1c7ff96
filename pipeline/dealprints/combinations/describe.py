"""A line in a teacher's words.

The first sentence is the main variation, in which the defenders play low or win when they can. Each further
one is a card of theirs, or two, after which declarer must play otherwise. It goes without saying that
third hand covers second hand's card as cheaply as it can, if the card that was meant will not do.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dealprints.cards.holdings import CARD_NAMES, TEN, WHOLE_SUIT, Holding, cards_in
from dealprints.combinations.holding import EIGHT, Holdings, runs_of
from dealprints.combinations.positions import top_card
from dealprints.combinations.solver import Trick, Variation
from dealprints.plumbing.text import listed

Hands = tuple[Holding, Holding, Holding]  # North's, South's and the missing cards

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905


class _Case(NamedTuple):
    obvious: int  # 1 if the defender shows out, 2 if he plays a master card and nothing is left to decide
    turn: int
    by_fourth: bool
    beats: bool  # fourth hand takes the trick from declarer
    plays: str


def lead_text(cards: Holdings, variations: Sequence[Variation]) -> str:
    """The first card and its hand: "K from South"."""
    tricks = variations[0].tricks
    card = tricks[0].lead if tricks else top_card(cards.north, cards.south, cards.missing)
    return f"{cards.text(card)} from {'North' if card & cards.north else 'South'}"


def sentences(cards: Holdings, variations: Sequence[Variation]) -> list[str]:
    """The main variation, and then the others, from the least obvious."""
    main, start = variations[0], (cards.north, cards.south, cards.missing)
    first = _plays(*start, main.tricks, main.need, 0)
    # Cards of one defender at one trick that call for the same play are named together.
    alike: dict[_Case, Holding] = {}
    twice: dict[tuple[int, _Case], Holding] = {}
    for variation in filter(lambda each: each.differs, variations[1:]):
        case, run = _case(start, variations, variation)
        if case.plays and variation.base:
            twice[variation.base, case] = twice.get((variation.base, case), 0) | run
        elif case.plays:
            alike[case] = alike.get(case, 0) | run
    said = [(case, _event(start, main.tricks, case, alike[case])) for case in sorted(alike)]
    said += _second_surprises(start, variations, twice)
    said.sort(key=lambda each: each[0].obvious)
    return [f"{first[0].upper()}{first[1:]}.", *(f"If {event}, {case.plays}." for case, event in said)]


def _case(start: Hands, variations: Sequence[Variation], variation: Variation) -> tuple[_Case, Holding]:
    """How it leaves its base, and with which cards. It has no `plays` if the words of its plan will do."""
    turn, by_fourth, plan = variation.turn, variation.by_fourth, variations[variation.plan]
    hands = north, south, _ = _after(start, variation.tricks[:turn])
    trick, planned = variation.tricks[turn], variations[variation.base].tricks[turn]
    card = trick.fourth if by_fourth else trick.second
    run = _equals(card, hands)
    plays = _rest(start, variation, turn, run) if variation.differs else ""
    if variation.differs and not by_fourth:
        plays = _reply(trick, planned, south if trick.lead & north else north, plays)
    if plays == _rest(start, plan, turn, 0):
        plays = ""
    obvious = 2 if len(variation.tricks) == turn + 1 and card > north | south else not card
    beats = by_fourth and card > max(trick.lead, trick.third) > trick.second
    return _Case(obvious, turn, by_fourth, beats, plays), run


def _rest(start: Hands, variation: Variation, turn: int, vague: Holding) -> str:
    """The words for what follows this trick of a variation."""
    done, later = variation.tricks[: turn + 1], variation.tricks[turn + 1 :]
    return _plays(*_after(start, done), later, variation.need, vague)


def _second_surprises(
    start: Hands,
    variations: Sequence[Variation],
    twice: Mapping[tuple[int, _Case], Holding],
) -> list[tuple[_Case, str]]:
    """The cases that take two cards, each with the words for them. `twice` has them by their bases."""
    main = variations[0]
    alike: dict[tuple[_Case, _Case, str], Holding] = {}
    for (base, case), run in twice.items():
        earlier, before = _case(start, variations, variations[base])
        key = earlier._replace(obvious=0, plays=""), case, _event(start, variations[base].tricks, case, run)
        alike[key] = alike.get(key, 0) | before
    return [
        (case, _both(_event(start, main.tricks, earlier, before), event))
        for (earlier, case, event), before in sorted(alike.items())
    ]


def _both(first: str, second: str) -> str:
    """Two events, without the words that they share."""
    (what, on, when), (what_next, _, when_next) = first.partition(" on "), second.partition(" on ")
    if on and when == when_next:
        return f"{what} and {second}"
    if on and what == what_next and " or " in what:
        return f"{first} and another on {when_next}"
    return f"{first} and {second}"


def _after(hands: Hands, tricks: Iterable[Trick]) -> Hands:
    left = WHOLE_SUIT
    for trick in tricks:
        left &= ~trick.cards
    return hands[0] & left, hands[1] & left, hands[2] & left


def _equals(cards: Holding, hands: Hands) -> Holding:
    """The missing cards that touch these."""
    return sum(run for run in runs_of(hands[2], hands[0] | hands[1]) if run & cards)


def _event(start: Hands, main: Sequence[Trick], case: _Case, played: Holding) -> str:
    north, south, missing = _after(start, main[: case.turn])
    trick = main[case.turn]
    ours = max(trick.lead, trick.third)
    defender = "West" if bool(trick.lead & north) == case.by_fourth else "East"
    when = f"on the {_ORDINALS[case.turn]} round"
    if not played:
        return f"{defender} shows out {when}"
    if played & runs_of(missing, north | south)[-1] and played & (TEN - 1):
        if case.by_fourth and not case.beats and trick.fourth > ours > trick.second:
            return f"the {CARD_NAMES[ours]} holds"
        return f"{defender} plays low {when}"
    named = _listed(cards_in(_equals(played, start)), "or")  # a card that is gone may have been any of them
    return (
        f"the {CARD_NAMES[ours]} loses to the {named}"
        if case.beats
        else f"{defender} plays the {named} {when}"
    )


def _reply(trick: Trick, planned: Trick, hand: Holding, then: str) -> str:
    """Third hand's play over an unusual card, and what follows."""
    if not trick.third or (trick.third == planned.third and trick.lead > trick.second):
        return then
    if trick.third > max(trick.lead, trick.second):
        reply = f"play the {CARD_NAMES[trick.third]}"
    else:
        reply = "play low" if trick.third == hand & -hand else f"throw the {CARD_NAMES[trick.third]}"
    return f"{reply}, then {then}" if then else reply


@lru_cache(maxsize=1 << 16)
def _plays(
    north: Holding, south: Holding, missing: Holding, tricks: tuple[Trick, ...], need: int, vague: Holding
) -> str:
    """These tricks, and then `need` more from the top. Which of the `vague` cards are gone is not known."""
    steps: list[str | list[Holding]] = []  # a list is winners that are cashed one after another

    def cash(card: Holding) -> None:
        if steps and isinstance(steps[-1], list):
            steps[-1].append(card)
        else:
            steps.append([card])

    for trick in tricks:
        other = south if trick.lead & north else north
        if trick.lead > missing and trick.third == other & -other:
            cash(trick.lead)
        else:
            steps.append(_lead(trick, north, south, missing))
        vague |= _equals(trick.second | trick.fourth, (north, south, missing))
        north, south, missing = _after((north, south, missing), [trick])

    # From the top: the cards that are winners already are named, and what comes of the rest is not known yet.
    spare = max(north.bit_count(), south.bit_count()) - need
    while need and (card := top_card(north, south, missing)) > missing and card >= EIGHT and missing:
        cash(card)
        other = south if card & north else north
        north, south, _ = _after((north, south, 0), [Trick(card, 0, other & -other, 0)])
        need, missing = need - 1, missing & (missing - 1)
    if need:
        card = top_card(north, south, missing)
        higher = cards_in(missing & -card)
        solid = card >= EIGHT and 0 < len(higher) < runs_of(north | south, missing)[0].bit_count()
        if solid and len(higher) <= min(spare, 2) and not vague & sum(higher):
            steps.append(f"force out the {_listed(higher, 'and')}")
        elif spare and missing:
            steps.append("play on from the top" if steps else "play from the top")
        elif need == 1 and card >= EIGHT and card > missing:
            cash(card)
        else:
            steps.append("cash the last card" if need == 1 and not spare else "run the suit")
    texts = [step if isinstance(step, str) else f"cash the {_listed(step, 'and')}" for step in steps]
    return ", then ".join(f"{text} again" if text == last else text for last, text in pairwise(["", *texts]))


def _lead(trick: Trick, north: Holding, south: Holding, missing: Holding) -> str:
    hand, other = (north, south) if trick.lead & north else (south, north)
    seat = "North" if trick.lead & north else "South"
    lowest = trick.lead == hand & -hand
    card = CARD_NAMES[trick.lead]
    if trick.third > max(trick.lead, trick.second):
        return (
            f"lead {'low' if lowest and trick.lead < TEN else 'the ' + card} to the {CARD_NAMES[trick.third]}"
        )
    if trick.third != other & -other:
        return (
            f"lead {'low from ' + seat if lowest else 'the ' + card} and play the {CARD_NAMES[trick.third]}"
        )
    if lowest and (trick.lead < trick.second or not missing & (trick.lead - 1)):
        return f"lead low from {seat} and duck" if other else "lead low"
    return f"run the {card}" if other and trick.lead > trick.second else f"lead the {card}"


def _listed(cards: Sequence[Holding], conjunction: str) -> str:
    return listed((CARD_NAMES[card] for card in cards), conjunction)
