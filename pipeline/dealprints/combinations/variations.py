"""Playing the cards of a line, and choosing which of its variations to tell."""

import numpy as np
from numpy.typing import NDArray

from dealprints.combinations.positions import (
    LAYOUTS,
    MISSING_RUNS,
    NORTH_RUNS,
    OPEN,
    SPAN,
    TOP,
    WIDTH,
    Memo,
    covers,
    highest,
    pass_on,
    replies,
    run_of,
    runs_above,
    top_card,
    trick_at,
    wide,
)
from dealprints.combinations.search import DEMAND, attempt
from dealprints.plumbing.jit import kernel

Rows = NDArray[np.int64]

_BRANCH = DEMAND + 15 * SPAN  # what is left of the demand after each trick, off the main variation
ANY = -1  # a card that is left to the kernel to choose; 0 is no card
CARD_BITS = 13
_CARD = (1 << CARD_BITS) - 1
_TEN = 1 << 8
# A variation: the row that it leaves, at which trick and by which defender; the row whose words declarer
# would follow then, and whether he must play otherwise; and its tricks from the first. After them he plays
# from the top, and still needs up to NEED tricks.
BASE, TURN, BY_FOURTH, PLAN, DIFFERS, NEED, LENGTH, PLAYS = range(8)
MOST_VARIATIONS = (1 + 13 * 2 * 8) ** 2


@kernel
def _holds(
    memo: Memo,
    position: int,
    demand: int,
    rest: int,
    lead: int,
    second: int,
    third: int,
) -> bool:
    """Whether the demand can still be met after these three cards, whatever the fourth."""
    for fourth in range(memo.book[position + MISSING_RUNS] + 1):
        trick = trick_at(memo, position, lead, second, third, fourth)
        if pass_on(memo, trick, demand, rest):
            after = trick.after
            if not covers(memo.words, wide(memo.book[after + OPEN]), rest, wide(memo.book[after + WIDTH])):
                return False
            if attempt(memo, after, rest) <= 0:
                return False
    return True


@kernel
def _from_top(memo: Memo, position: int, demand: int) -> bool:
    return covers(memo.words, wide(memo.book[position + TOP]), demand, wide(memo.book[position + WIDTH]))


@kernel
def play_trick(
    memo: Memo,
    position: int,
    north: int,
    south: int,
    missing: int,
    demand: int,
    rest: int,
    plan: int,
    second_card: int,
    fourth_card: int,
) -> tuple[int, int, bool, bool]:
    """Play one trick so that the demand is still met, and write what is left of it at `rest`.

    Of the cards that will do, declarer takes the plainest, first of all those of `plan`. A defender whose
    card is ANY plays low, or wins if declarer then has more to decide. Gives the four cards, CARD_BITS to
    each from the lead up, the next position, whether the demand asks anything where these cards can be
    played, and whether declarer kept to the plan, covering second hand's card if need be.
    """
    ours, runs, norths = (
        north | south,
        wide(memo.book[position + MISSING_RUNS]),
        memo.book[position + NORTH_RUNS],
    )
    planned_lead, planned_third = plan & _CARD, plan >> 2 * CARD_BITS & _CARD
    top = top_card(north, south, missing)
    strong, weak = max(north, south), min(north, south)
    lead_card, lead, other = 0, wide(0), 0
    for choice in range(5 + 13):
        if choice == 0:
            lead_card = planned_lead & ours
        elif choice == 1:
            lead_card = top if top > missing or _from_top(memo, position, demand) else 0
        elif choice == 2:
            lead_card = highest(south if top & north else north)
            lead_card = lead_card if lead_card > missing else 0
        elif choice < 5:
            hand = weak if choice == 3 else strong
            lead_card = hand & -hand
            equal = highest(run_of(hand, missing, runs_above(hand, missing, lead_card)))
            lead_card = equal if equal >= _TEN and missing & lead_card - 1 else lead_card
        else:
            lead_card = ours & 1 << 17 - choice
        if not lead_card:
            continue
        hand, other = (north, south) if lead_card & north else (south, north)
        lead = runs_above(hand, missing, lead_card) + (0 if lead_card & north else norths)
        answered = True
        for second in range(runs + 1):
            answered = False
            for third in range(replies(memo, position, lead) - 1, -1, -1):
                if _holds(memo, position, demand, rest, lead, second, third):
                    answered = True
                    break
            if not answered:
                break
        if answered:
            break

    # The defenders' choices in the order of preference: the runs from the lowest up, and then a void.
    for choice in range((runs + 1) ** 2 if second_card == ANY else 0):
        second, fourth = (2 * runs - choice // (runs + 1)) % (runs + 1), choice % (runs + 1)
        if pass_on(memo, trick_at(memo, position, lead, second, wide(0), fourth), demand, rest):
            second_card = run_of(missing, ours, second)
            second_card &= -second_card
            break
    second_card = max(second_card, 0)
    second = runs_above(missing, ours, second_card)

    as_planned, third_card, third = lead_card == planned_lead, 0, wide(0)
    ducked = max(planned_lead, planned_third) < plan >> CARD_BITS & _CARD
    for choice in range(1 + 2 * 13 if other else 0):
        if choice == 0:
            stands = as_planned and (ducked or max(lead_card, planned_third) > second_card)
            third_card = (planned_third & other or (other & -other if ducked else 0)) if stands else 0
        else:
            third_card = other & 1 << (choice - 1) % 13
            third_card = 0 if choice <= 13 and max(lead_card, third_card) < second_card else third_card
        if third_card:
            third = runs_above(other, missing, third_card)
            if _holds(memo, position, demand, rest, lead, second, third):
                under = third_card == other & -other and (lead_card > second_card or third_card < second_card)
                if choice and not under:
                    third_card = highest(run_of(other, missing, third))
                break
            as_planned = False

    if fourth_card == ANY:
        fourth_card, settled = 0, False
        for fourth in range(runs - 1, -1, -1):
            card = run_of(missing, ours, fourth) & ~second_card
            at = trick_at(memo, position, lead, second, third, fourth)
            if pass_on(memo, at, demand, rest):
                wins = card > max(lead_card, third_card)
                settled = wins and not _from_top(memo, at.after, rest)
                fourth_card = card & -card if settled or not fourth_card else fourth_card
            if settled:
                break
    at = trick_at(memo, position, lead, second, third, runs_above(missing, ours, fourth_card))
    asked = pass_on(memo, at, demand, rest) > 0
    cards = lead_card | second_card << CARD_BITS | third_card << 2 * CARD_BITS | fourth_card << 3 * CARD_BITS
    return cards, at.after, asked, as_planned


@kernel
def _follow(
    memo: Memo,
    position: int,
    north: int,
    south: int,
    missing: int,
    rows: Rows,
    number: int,
    second: int,
    fourth: int,
) -> None:
    """Fill in a row from its TURN, where the defenders play these cards. It keeps to its PLAN if it can."""
    row = rows[number]
    base, guide = rows[row[BASE]], rows[row[PLAN]]
    turn, is_main = max(row[TURN], 0), row[TURN] < 0
    at, demand, left, differs = turn, DEMAND + turn * SPAN, _CARD, is_main
    for before in range(turn):
        row[PLAYS + before] = base[PLAYS + before]
    while True:
        need = 0
        for layout in range(memo.book[position + LAYOUTS]):
            need = max(need, wide(memo.cells[8 * demand + layout]))
        plan = guide[PLAYS + at] if not is_main and at < guide[LENGTH] else 0
        plain = (at > turn or is_main) and _from_top(memo, position, demand)
        if plain and (need == 0 or differs or plan == 0):
            break
        rest = _BRANCH + (at + 1) * SPAN
        cards, position, asked, as_planned = play_trick(
            memo, position, north & left, south & left, missing & left,
            demand, rest, plan, second, fourth,
        )  # fmt: skip
        differs = asked and (differs or not as_planned)
        if not asked or (plain and differs):
            break
        row[PLAYS + at] = cards
        for seat in range(4):
            left &= ~(cards >> seat * CARD_BITS)
        at, demand, second, fourth = at + 1, rest, wide(ANY), wide(ANY)
    row[DIFFERS], row[NEED], row[LENGTH] = differs, need, at


@kernel
def _case_for(rows: Rows, count: int, turn: int, by_fourth: int, trick: int, run: int, low: bool) -> int:
    """The variation that tells what to do if a card of this run is played to the trick, or the main one.

    Words such as "if the nine holds" say nothing of a trick to which declarer plays another card.
    """
    ours = max(trick & _CARD, trick >> 2 * CARD_BITS & _CARD)
    for number in range(1, count):
        row = rows[number]
        if row[DIFFERS] and not row[BASE] and row[TURN] == turn and row[BY_FOURTH] == by_fourth:
            cards = row[PLAYS + turn]
            card = cards >> (3 if by_fourth else 1) * CARD_BITS & _CARD
            named = max(cards & _CARD, cards >> 2 * CARD_BITS & _CARD)
            if card & run and (not by_fourth or named == ours or (card < named and not low)):
                return number
    return 0


@kernel
def _vary(
    memo: Memo,
    position: int,
    north: int,
    south: int,
    missing: int,
    rows: Rows,
    number: int,
    count: int,
) -> int:
    """Add the variations that leave the row of this number by one defender's card. Gives the new count."""
    base = rows[number]
    for turn in range(base[LENGTH]):
        trick, options = base[PLAYS + turn], memo.book[position + MISSING_RUNS] + 1
        usual_second, usual_fourth = trick >> CARD_BITS & _CARD, trick >> 3 * CARD_BITS
        for choice in range(2 * options):
            by_fourth = choice // options
            run = run_of(missing, north | south, choice % options)
            usual = usual_fourth if by_fourth else usual_second
            if 2 * turn + by_fourth <= 2 * base[TURN] + base[BY_FOURTH] or run & usual or run == usual:
                continue
            if (number and not (run and usual_second)) or (by_fourth and run and run == usual_second):
                continue
            second, fourth = run & -run, wide(ANY)
            if by_fourth:
                second, fourth = usual_second, run & ~usual_second & -(run & ~usual_second)
            row = rows[count]
            row[BASE], row[TURN], row[BY_FOURTH] = number, turn, by_fourth
            low = choice % options == options - 2
            row[PLAN] = number if base[DIFFERS] else _case_for(rows, count, turn, by_fourth, trick, run, low)
            _follow(memo, position, north, south, missing, rows, count, second, fourth)
            if row[DIFFERS] or (run and not number and row[LENGTH] > turn):  # the next surprise may tell
                count += 1
        if number and turn >= base[TURN] and not (usual_second and usual_fourth):
            break  # once a defender has shown out, every card is marked
        demand = DEMAND + turn * SPAN
        _, position, _, _ = play_trick(
            memo, position, north, south, missing,
            demand, demand + SPAN, trick, usual_second, usual_fourth,
        )  # fmt: skip
        for seat in range(4):
            gone = ~(trick >> seat * CARD_BITS & _CARD)
            north, south, missing = north & gone, south & gone, missing & gone
    return count


@kernel
def outline(memo: Memo, position: int, north: int, south: int, missing: int, rows: Rows) -> int:
    """Write the variations of the line at DEMAND as rows, and give their number.

    The first is the main one. Then come those that leave it at one surprise, which is another card by a
    defender, and those that leave these at a second.
    """
    rows[0, BASE], rows[0, TURN], rows[0, BY_FOURTH], rows[0, PLAN] = 0, -1, 0, 0
    _follow(memo, position, north, south, missing, rows, wide(0), wide(ANY), wide(ANY))
    count = _vary(memo, position, north, south, missing, rows, wide(0), wide(1))
    for number in range(1, count):
        before, count = count, _vary(memo, position, north, south, missing, rows, number, count)
        if count == before and not rows[number, DIFFERS]:
            rows[number, LENGTH] = 0  # there is nothing to tell of it
    return count
