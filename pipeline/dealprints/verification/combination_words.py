"""A pupil who has only the words of a line, and plays them with real cards against every defence."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb
from operator import or_
from typing import cast

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel
from dealprints.plumbing.text import percent

Rows = NDArray[np.int64]

_NAMES = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_ROUNDS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_SUIT = (1 << 13) - 1
_OUT = 1 << 13  # among a case's cards: the defender shows out
_ZERO = cast(int, np.int64(0))  # a kernel that is given a plain 0 is compiled for it alone
_LOW, _UNSAID = 0, -1
_NORTH, _EAST, _SOUTH, _WEST = _SEATS = range(4)
_SEAT = dict(zip(("North", "East", "South", "West"), _SEATS, strict=True))

# Steps and cases are rows of one array. Row 0 ends any list of them.
_NEXT = 0
_LEADER, _LEAD, _THIRD, _DUCKS = range(1, 5)  # of a step
_DEFENDER, _ROUND, _LOSER, _REPLY, _CARDS, _STEPS, _CASES = range(1, 8)  # of a case

_CARD = f"(?:{'|'.join(_NAMES)})"
_LIST = rf"{_CARD}(?:(?:, | or | and ){_CARD})*"
_STEP = re.compile(
    rf"(?:lead|run) (?:low|the (?P<lead>{_CARD}))(?: from (?P<hand>North|South))?"
    rf"(?: to the (?P<third>{_CARD})|(?P<ducks> and duck))?"
)
_PRACTICAL = re.compile(
    r"\nIf the defenders win a trick whenever they can, the next line is better: (\S+), not (\S+)\. "
    r"Against perfect defence it makes (\S+)\.\n"
)
_CASE = re.compile(
    rf"- If (?:the (?P<loser>{_CARD}) loses to the (?P<winners>{_LIST})"
    rf"|(?P<seat>West|East) (?:plays the (?P<cards>{_LIST}))?(?P<out>(?: or )?shows out)?"
    rf" on the (?P<round>{'|'.join(_ROUNDS)}) round)"
    rf", (?:play (?P<reply>low|the {_CARD})(?:, then )?)?(?P<steps>.*)\."
)


def misstated(
    north: int, south: int, line: str, goal: int, ways: int, vacant: tuple[int, int] = (13, 13)
) -> bool:
    """Whether the words fail to make the goal in just so many ways, or to bear out what they quote."""
    parts = _PRACTICAL.split(line)
    try:
        if ways_made(north, south, parts[0], goal, vacant) != ways:
            return True
        if len(parts) == 1:
            return False
        best, *quoted, practical = parts
        claims = ((practical, True), (best, True), (practical, False))
        made = [ways_made(north, south, words, goal, vacant, eager) for words, eager in claims]
    except ValueError:
        return True
    return quoted != [percent(Fraction(each, comb(sum(vacant), vacant[0]))) for each in made]


def ways_made(
    north: int, south: int, words: str, goal: int, vacant: tuple[int, int] = (13, 13), eager: bool = False
) -> int:
    """Of the ways to fill the defenders' vacant places, in how many the words are sure of the goal.

    A holding has a bit for each rank, from the two up. `eager` defenders win a trick when they can.
    """
    by_length = _ways_by_length(13 - (north | south).bit_count(), vacant)
    return _ways(*_read(words), north, south, goal, eager, by_length)


@lru_cache
def _ways_by_length(missing: int, vacant: tuple[int, int]) -> Rows:
    lengths = range(missing + 1)
    return np.array([comb(sum(vacant) - missing, vacant[0] - n) if n <= vacant[0] else 0 for n in lengths])


@lru_cache(maxsize=1 << 15)
def _read(line: str) -> tuple[Rows, int, int, int]:
    """The rows, the places of the first step and the first case, and the cards that some case tells from the
    card below them."""
    rows = [[0] * (_CASES + 1)]
    sentence, *items = line.split("\n")
    if not sentence.endswith("."):
        raise ValueError(sentence)
    steps = _linked(rows, _steps(sentence[0].lower() + sentence[1:-1]))
    cases = _linked(rows, _cases(rows, items))
    apart = reduce(or_, (row[_CARDS] ^ row[_CARDS] << 1 for row in rows))
    return np.array(rows, np.int64), steps, cases, apart


def _linked(rows: list[list[int]], items: Iterator[list[int]]) -> int:
    first = 0
    for item in reversed(list(items)):
        rows.append([first, *item] + [0] * (_CASES - len(item)))
        first = len(rows) - 1
    return first


def _cards(text: str | None) -> list[int]:
    return [1 << _NAMES.index(name) for name in re.findall(rf"\b{_CARD}\b", text or "")]


def _steps(text: str) -> Iterator[list[int]]:
    for part in re.sub(r"(^|, then )(play from the top|run the suit)$", "", text).split(", then "):
        if re.fullmatch(f"cash the {_LIST}", part):
            yield from ([_UNSAID, card, _LOW, False] for card in _cards(part))
        elif (step := _STEP.fullmatch(part)) and (step["lead"] or step["hand"] or step["third"]):
            lead, third = sum(_cards(step["lead"])), sum(_cards(step["third"]))
            yield [_SEAT.get(step["hand"], _UNSAID), lead, third, bool(step["ducks"])]
        elif part:
            raise ValueError(part)


def _cases(rows: list[list[int]], items: list[str]) -> Iterator[list[int]]:
    for text, *under in (item.split("\n  ") for item in re.split(r"\n(?! )", "\n".join(items)) if item):
        if not (case := _CASE.fullmatch(text)):
            raise ValueError(text)
        yield [
            _SEAT.get(case["seat"], _UNSAID),
            _ROUNDS.index(case["round"]) if case["round"] else _UNSAID,
            sum(_cards(case["loser"])),
            sum(_cards(case["reply"])) if case["reply"] else _UNSAID,
            sum(_cards(case["winners"] or case["cards"])) + _OUT * bool(case["out"]),
            _linked(rows, _steps(case["steps"])),
            _linked(rows, _cases(rows, under)),
        ]


@kernel
def _ways(
    rows: Rows,
    steps: int,
    cases: int,
    apart: int,
    north: int,
    south: int,
    goal: int,
    eager: bool,
    by_length: Rows,
) -> int:
    """Touching cards that the words never tell apart are alike, so West is given only the lowest of them."""
    missing = _SUIT ^ north ^ south
    alike = missing & missing << 1 & ~apart  # with the card below
    ways, west = 0, missing
    while west >= 0:
        if not west & alike & ~(west << 1):
            choices, size, held = 1, 0, 0
            for rank in range(13):
                size, held = (size + 1, held) if alike >> rank & 1 else (1, 0)
                if west >> rank & 1:
                    held += 1
                else:
                    choices = choices * size // (size - held)
            hands = (north, missing ^ west, south, west)
            if _makes(rows, steps, cases, hands, alike, eager, _ZERO, goal):
                ways += choices * by_length[_length(west)]
        west = (west - 1) & missing if west else -1
    return ways


@kernel
def _makes(
    rows: Rows,
    step: int,
    cases: int,
    hands: tuple[int, int, int, int],
    alike: int,
    eager: bool,
    turn: int,
    need: int,
) -> bool:
    north, east, south, west = hands
    if need <= 0 or need > max(_length(north), _length(south)):
        return need <= 0
    if not east | west:
        return True
    lead = _lead(rows, step, north, south, east | west)
    while not lead:  # the card that the step names has gone
        step = rows[step, _NEXT]
        lead = _lead(rows, step, north, south, east | west)
    seat = _NORTH if lead & north else _SOUTH
    partner, right = hands[seat ^ 2], (seat + 3) % 4

    seconds = _choices(hands[seat + 1], alike, lead | partner if eager else 0)
    while seconds:
        choice = seconds & -seconds
        seconds, second = seconds ^ choice, choice & _SUIT
        later, watched, third = rows[step, _NEXT], cases, rows[step, _THIRD]
        named = rows[step, _LEAD] | third
        if not rows[step, _DUCKS] and second > max(lead, third):
            third = partner & -second & -(partner & -second)
        case = _case_for(rows, cases, seat + 1, turn, choice, _ZERO)
        if case:
            later, watched = rows[case, _STEPS], rows[case, _CASES]
            third = third if rows[case, _REPLY] == _UNSAID else rows[case, _REPLY]
            named |= third
        third = third & partner or partner & -partner
        ours = max(lead, third) if max(lead, third) > second else 0

        fourths = _choices(hands[right], alike, ours if eager else 0)
        while fourths:
            choice = fourths & -fourths
            fourths, fourth = fourths ^ choice, choice & _SUIT
            case = _case_for(rows, watched, right, turn, choice, ours & named)
            steps, others = (rows[case, _STEPS], rows[case, _CASES]) if case else (later, watched)
            left = ~(lead | second | third | fourth)
            after = (north & left, east & left, south & left, west & left)
            if not _makes(rows, steps, others, after, alike, eager, turn + 1, need - (ours > fourth)):
                return False
    return True


@kernel
def _choices(hand: int, alike: int, to_beat: int) -> int:
    """One card of each kind that the hand has; only those that beat all of `to_beat`, if any do."""
    winners = hand
    while winners and winners & -winners < to_beat:
        winners &= winners - 1
    return (winners or hand) & ~(hand << 1 & alike) or _OUT


@kernel
def _lead(rows: Rows, step: int, north: int, south: int, missing: int) -> int:
    """The card that a step leads, or 0 if it cannot be played. When the steps run out, it is the top one."""
    ours, third = north | south, rows[step, _THIRD]
    if not step:
        short, top = south if _length(south) < _length(north) else north, 0
        for rank in range(12, -1, -1):
            card = 1 << rank
            if card & short or (card & missing and top):
                return card & short or top
            top = top or card & ours
        return top
    if third & ~ours or rows[step, _LEAD]:
        return 0 if third & ~ours else rows[step, _LEAD] & ours
    hand = north if third & south or rows[step, _LEADER] == _NORTH else south
    return hand & -hand


@kernel
def _case_for(rows: Rows, case: int, defender: int, turn: int, card: int, ours: int) -> int:
    """The first case of a list that this card calls for, when the step's card `ours` is winning the trick."""
    while case:
        is_now = rows[case, _DEFENDER] == defender and rows[case, _ROUND] == turn
        if rows[case, _CARDS] & card and (is_now or 0 < rows[case, _LOSER] == ours):
            break
        case = rows[case, _NEXT]
    return case


@kernel
def _length(cards: int) -> int:
    length = 0
    while cards:
        cards, length = cards & cards - 1, length + 1
    return length
