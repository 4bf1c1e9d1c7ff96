"""A plan in a teacher's words: a sentence of steps, and under it an indented list of cases.

docs/suit-combinations.md says how they are to be read, and `plans.py` replays them in just that way.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from dealprints.cards.holdings import CARD_NAMES, Holding, cards_in
from dealprints.combinations import plans
from dealprints.plumbing.text import listed, percent

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_ENDINGS = {plans.FROM_THE_TOP: "play from the top", plans.RUN_THE_SUIT: "run the suit"}


class Node(NamedTuple):
    """The fields that `plans.py` describes."""

    kind: int
    card: Holding
    by_north: bool
    ducks: bool
    winner: Holding
    then: int
    cases: int
    event: Holding
    next_case: int
    branches: bool


def words(nodes: Sequence[Node], first: int) -> str:
    steps, cases = _plan(nodes, nodes[first], 0)
    sentence = ", then ".join(steps)
    return "\n".join([f"{sentence[0].upper()}{sentence[1:]}.", *cases])


def practical_words(line: str, perfect: Fraction, eager: Fraction, instead_of: Fraction) -> str:
    """To follow the best line: one that gives up a little against perfect defenders, with its chances."""
    return (
        f"\nIf the defenders win a trick whenever they can, the next line is better: {percent(eager)}, not "
        f"{percent(instead_of)}. Against perfect defence it makes {percent(perfect)}.\n{line}"
    )


def _plan(nodes: Sequence[Node], lead: Node, turn: int) -> tuple[list[str], list[str]]:
    """The steps from this lead on, and the lines of their cases."""
    tricks, cases = [], []
    while lead.kind in (plans.CASH, plans.RUN, plans.LEAD):
        reply = nodes[lead.then]
        tricks.append((lead, reply))
        for case in _cases_of(nodes, lead):
            cases += _second_hand_case(nodes, lead, case, turn)
        cases += _fourth_hand_cases(nodes, lead, reply, turn)
        lead, turn = nodes[reply.then], turn + 1
    steps: list[str] = []
    for cashes, group in groupby(tricks, lambda trick: trick[0].kind == plans.CASH):
        if cashes:
            steps.append(f"cash the {listed((CARD_NAMES[each.card] for each, _ in group), 'and')}")
        else:
            steps += [_step(*trick) for trick in group]
    return steps + ([_ENDINGS[lead.kind]] if lead.kind in _ENDINGS else []), cases


def _step(lead: Node, reply: Node) -> str:
    card = f"the {CARD_NAMES[lead.card]}" if lead.card else "low"
    if reply.card:
        return f"lead {card} to the {CARD_NAMES[reply.card]}"
    hand = "" if lead.card else " from North" if lead.by_north else " from South"
    return f"{'run' if lead.kind == plans.RUN else 'lead'} {card}{hand}{' and duck' if lead.ducks else ''}"


def _cases_of(nodes: Sequence[Node], node: Node) -> Iterator[Node]:
    number = node.cases
    while number:
        yield nodes[number]
        number = nodes[number].next_case


def _second_hand_case(nodes: Sequence[Node], lead: Node, reply: Node, turn: int) -> list[str]:
    steps, cases = _plan(nodes, nodes[reply.then], turn + 1)
    if reply.card:
        steps.insert(0, f"play the {CARD_NAMES[reply.card]}")
    elif not (lead.ducks or (lead.card > reply.event % plans.SHOWS_OUT and not nodes[lead.then].card)):
        steps.insert(0, "play low")
    event = _played("East" if lead.by_north else "West", reply.event, turn)
    return _item(event, steps, _fourth_hand_cases(nodes, lead, reply, turn) + cases)


def _fourth_hand_cases(nodes: Sequence[Node], lead: Node, reply: Node, turn: int) -> list[str]:
    lines = []
    for case in _cases_of(nodes, reply):
        if reply.winner in (lead.card, reply.card) and plans.loses_to(reply.winner, case.event):
            event = f"the {CARD_NAMES[reply.winner]} loses to the {_any_of(case.event)}"
        else:
            event = _played("West" if lead.by_north else "East", case.event, turn)
        lines += _item(event, *_plan(nodes, case, turn + 1))
    return lines


def _item(event: str, steps: list[str], cases: list[str]) -> list[str]:
    return [
        f"- If {event}, {', then '.join(steps) or 'play from the top'}.",
        *(f"  {line}" for line in cases),
    ]


def _played(defender: str, event: Holding, turn: int) -> str:
    plays = [f"plays the {_any_of(event)}"] if cards_in(event) else []
    plays += ["shows out"] if event & plans.SHOWS_OUT else []
    return f"{defender} {' or '.join(plays)} on the {_ORDINALS[turn]} round"


def _any_of(cards: Holding) -> str:
    return listed((CARD_NAMES[card] for card in cards_in(cards)), "or")
