"""Choosing what to tell of a line: the plainest cards that meet its demand, with as few cases as will do.

A plan is a tree. Each node is a card of declarer's, a lead or third hand's reply, with a node to go on with,
and cases for those cards of the next defender's that call for another. Before a case is added, the plans that
are there are replayed just as their words will be read, to see whether one of them serves already.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.holdings import TEN, WHOLE_SUIT
from dealprints.combinations.holding import EIGHT
from dealprints.combinations.positions import (
    LAYOUTS,
    MISSING_RUNS,
    NORTH_RUNS,
    OPEN,
    ROUNDS,
    SPAN,
    TOP,
    WIDTH,
    Memo,
    Trick,
    count,
    covers,
    highest,
    pass_on,
    run_of,
    runs_above,
    top_card,
    trick_at,
    wide,
)
from dealprints.combinations.search import DEMAND, attempt
from dealprints.plumbing.jit import kernel

Nodes = NDArray[np.int32]  # a row for each; row 0 is no node, and its first field counts the rows in use

# The fields of a node.
KIND = 0
CARD = 1  # 0 for the lowest that the hand has
BY_NORTH = 2  # of a lead
DUCKS = 3  # of a lead: third hand plays low whatever second hand does. Otherwise it covers if it must
WINNER = 4  # of a reply: the card of declarer's that fourth hand has to beat, if there is one
THEN = 5
CASES = 6  # the first of them
EVENT = 7  # of a case: the cards that call for it
NEXT_CASE = 8
BRANCHES = 9  # whether there is a case here or later
FIELDS = 10
MOST_NODES = 1 << 18

# The kinds of nodes. After the first three declarer plays from the top, and they differ only in their words.
ENOUGH, FROM_THE_TOP, RUN_THE_SUIT, CASH, RUN, LEAD, REPLY = range(7)
SHOWS_OUT = WHOLE_SUIT + 1  # in an event
_MOST_RUNS = 7
_NO, _YES = cast(tuple[bool, bool], (np.False_, np.True_))  # as with `wide`, lest each be compiled for


class Moment(NamedTuple):
    """Declarer is to lead or, if `lead` is a card, to play in third hand."""

    position: int
    north: int
    south: int
    missing: int  # of touching cards, the lowest is taken to have been played first
    unseen: int  # so these are the cards that may really be out
    demand: int  # 0 if nothing more is asked
    lead: int
    second: int


@kernel
def make_plan(
    memo: Memo, nodes: Nodes, position: int, north: int, south: int, missing: int, steps: int
) -> tuple[int, int]:
    """The first node of a plan that meets the demand at DEMAND, and its first card."""
    nodes[0, 0], memo.work_left = 1, steps
    start = Moment(position, north, south, missing, missing, wide(DEMAND), wide(0), wide(0))
    top = top_card(north, south, missing)
    # To knock out a master card is no line: say which card goes first.
    first = _plan(memo, nodes, start, TEN <= top < missing)
    low = _lowest(north if nodes[first, BY_NORTH] else south)
    return first, top if nodes[first, KIND] < CASH else wide(nodes[first, CARD]) or low


@kernel
def _plan(memo: Memo, nodes: Nodes, at: Moment, spell_out: bool) -> int:
    if not at.lead and not spell_out and _from_top(memo, at):
        return _closing(memo, nodes, at)
    card = _choose_third(memo, at) if at.lead else _choose_lead(memo, at)

    # The defender's choices, from his lowest run up to a void. The plan for the first is the usual one.
    # If even that card has the lead `beaten`, a low card in third hand is a duck, and does not cover.
    choices = memo.book[at.position + MISSING_RUNS] + 1
    plans, first, beaten = np.zeros(_MOST_RUNS + 1, np.int64), -1, False
    for choice in range(choices):
        after = _after(memo, at, card, choice)
        if not after.demand:
            continue
        if first < 0:
            first, beaten = choice, card < after.second or not at.missing & card - 1
        for earlier in range(first, choice):
            plan = plans[earlier]
            if plan and not plans[choice] and plan not in plans[:earlier]:
                covering = earlier == first and not (beaten and nodes[plan, CARD] == 0)
                plans[choice] = plan if _serves(memo, nodes, plan, after, covering) else 0
        if not plans[choice]:
            plans[choice] = _plan(memo, nodes, after, _NO)
            _absorb(memo, nodes, at, card, plans, first, choice, beaten)

    usual = plans[first] if first >= 0 else _node(nodes, wide(ENOUGH), wide(0), wide(0))
    node = _reply_node(nodes, at, card, usual) if at.lead else _lead_node(nodes, at, card, usual, beaten)
    for choice in range(choices - 1, -1, -1):
        case = plans[choice]
        if case and case != usual:
            if not nodes[case, EVENT]:
                nodes[case, NEXT_CASE], nodes[node, CASES] = nodes[node, CASES], case
            nodes[case, EVENT] |= _event(memo, at, choice)
            nodes[node, BRANCHES] = True
    return node


@kernel
def _absorb(
    memo: Memo,
    nodes: Nodes,
    at: Moment,
    card: int,
    plans: NDArray[np.int64],
    first: int,
    newest: int,
    beaten: bool,
) -> None:
    """The newest plan takes the place of each earlier one whose work it can do."""
    new = plans[newest]
    for earlier in range(first, newest):
        old = plans[earlier]
        if not old or old == new or old in plans[:earlier]:
            continue
        if earlier == first and not _is_natural(nodes, new, old, at, card, _event(memo, at, newest)):
            continue
        covering = new == plans[first] or earlier == first
        covering = covering and not (beaten and nodes[new, CARD] == 0)
        serves = True
        for choice in range(earlier, newest + 1):
            if serves and (plans[choice] == old or (plans[choice] == new and earlier == first)):
                serves = _serves(memo, nodes, new, _after(memo, at, card, choice), covering)
        for choice in range(earlier, newest):
            if serves and plans[choice] == old:
                plans[choice] = new


@kernel
def _is_natural(nodes: Nodes, new: int, old: int, at: Moment, card: int, event: int) -> bool:
    """Whether the plan for an event may be told as the usual one: if the trick is lost, or if it only goes
    on from the old plan. A finesse that is right when an honour falls is not the way to play the suit."""
    if at.lead and max(event % SHOWS_OUT, at.second) > max(at.lead, card):
        return True
    while nodes[old, KIND] >= CASH and nodes[new, KIND] >= CASH:
        if nodes[old, CARD] != nodes[new, CARD] or nodes[old, BY_NORTH] != nodes[new, BY_NORTH]:
            return False
        old, new = wide(nodes[old, THEN]), wide(nodes[new, THEN])
    return bool(nodes[old, KIND] == ENOUGH or nodes[new, KIND] <= CASH)


@kernel
def _serves(memo: Memo, nodes: Nodes, node: int, at: Moment, covering: bool) -> bool:
    """Whether the words of a plan meet the demand from this moment."""
    if not at.demand:
        return True
    if nodes[node, KIND] < CASH:
        return _from_top(memo, at)
    if not _within(memo, at, wide(OPEN)):
        return False
    card, usual = wide(nodes[node, CARD]), wide(nodes[node, THEN])
    if at.lead:
        hand = _third_hand(at)
        if card & ~hand:
            return False
        if covering and at.second > max(at.lead, card):
            card = _lowest(hand & -at.second)
        card = card or _lowest(hand)
    else:
        hand = at.north if nodes[node, BY_NORTH] else at.south
        card = card & hand if card else _lowest(hand)
        if not card or nodes[usual, CARD] & ~(at.north | at.south):
            # A step whose card has gone is skipped, which would put out the rounds that later cases name.
            return not nodes[node, BRANCHES] and _serves(memo, nodes, wide(nodes[usual, THEN]), at, covering)

    for choice in range(memo.book[at.position + MISSING_RUNS] + 1):
        after = _after(memo, at, card, choice)
        if not after.demand:
            continue
        event, case = _event(memo, at, choice), wide(nodes[node, CASES])
        while case:
            if nodes[case, EVENT] & event:
                if not _serves(memo, nodes, case, after, _NO):
                    return False
                # "If the nine loses to the jack" says nothing of a trick to which another card was played.
                winner = wide(nodes[node, WINNER])
                if not loses_to(winner, wide(nodes[case, EVENT])) or winner == _winner(at, card):
                    event &= ~nodes[case, EVENT]
            case = wide(nodes[case, NEXT_CASE])
        if event and not _serves(memo, nodes, usual, after, nodes[node, DUCKS] == 0):
            return False
    return True


@kernel
def loses_to(winner: int, event: int) -> bool:
    """Whether each card of an event takes the trick from this one."""
    return 0 < winner < event & -event and event < SHOWS_OUT


@kernel
def _after(memo: Memo, at: Moment, card: int, choice: int) -> Moment:
    """The moment after declarer's card and the next defender's choice."""
    runs, rest, none = wide(memo.book[at.position + MISSING_RUNS]), at.demand + SPAN, wide(0)
    run = _run_number(runs, choice)
    ours = at.north | at.south
    played = _lowest(run_of(at.missing, ours, run) & ~at.second)
    if not at.lead:
        after = Moment(at.position, at.north, at.south, at.missing, at.unseen, at.demand, card, played)
        for fourth in range(runs + 1):
            if pass_on(memo, _trick(memo, after, none, fourth), at.demand, rest):
                return after
        return Moment(at.position, at.north, at.south, at.missing, at.unseen, none, card, played)

    trick = _trick(memo, at, card, run)
    demand = rest if pass_on(memo, trick, at.demand, rest) > trick.won else none
    left, missing, unseen = ~(at.lead | card), at.missing & ~(at.second | played), at.unseen
    for gone in (at.second, played):
        if gone and not missing & _between(ours, gone):
            unseen &= ~_between(ours, gone)
    return Moment(trick.after, at.north & left, at.south & left, missing, unseen, demand, none, none)


@kernel
def _trick(memo: Memo, at: Moment, third: int, fourth: int) -> Trick:
    """For third hand's card, or any if it is 0, and the number of fourth hand's run."""
    by_north = at.lead & at.north
    lead = runs_above(at.north if by_north else at.south, at.missing, at.lead)
    lead += 0 if by_north else memo.book[at.position + NORTH_RUNS]
    second = runs_above(at.missing, at.north | at.south, at.second)
    reply = runs_above(_third_hand(at), at.missing, third) if third else 0
    return trick_at(memo, at.position, lead, second, reply, fourth)


@kernel
def _run_number(runs: int, choice: int) -> int:
    return runs - 1 - choice if choice < runs else runs


@kernel
def _event(memo: Memo, at: Moment, choice: int) -> int:
    """The cards that a defender may really be playing when he makes this choice."""
    ours = at.north | at.south
    run = run_of(at.missing, ours, _run_number(wide(memo.book[at.position + MISSING_RUNS]), choice))
    return at.unseen & _between(ours, _lowest(run)) if run else SHOWS_OUT


@kernel
def _between(ours: int, card: int) -> int:
    """All the ranks around a defender's card, up to declarer's next card on each side."""
    above, below = _lowest(ours & -card) or SHOWS_OUT, highest(ours & card - 1)
    return above - max(2 * below, 1)


@kernel
def _lowest(cards: int) -> int:
    return cards & -cards


@kernel
def _third_hand(at: Moment) -> int:
    return at.south if at.lead & at.north else at.north


@kernel
def _winner(at: Moment, third: int) -> int:
    return max(at.lead, third) if max(at.lead, third) > at.second else 0


@kernel
def _within(memo: Memo, at: Moment, field: int) -> bool:
    vector, width = wide(memo.book[at.position + field]), wide(memo.book[at.position + WIDTH])
    return covers(memo, vector, at.demand, width)


@kernel
def _from_top(memo: Memo, at: Moment) -> bool:
    return _within(memo, at, wide(TOP))


@kernel
def _choose_lead(memo: Memo, at: Moment) -> int:
    """The plainest lead that will do: a winner, a low card toward the better hand or from it, or any."""
    top, tops = top_card(at.north, at.south, at.missing), run_of(at.north | at.south, at.missing, wide(0))
    weak, strong = min(at.north, at.south), max(at.north, at.south)
    if not weak & ~tops and _from_top(memo, at):
        return top
    for choice in range(4 + 13):
        if choice < 2:
            lead = highest(at.south if top & at.north else at.north) if choice else top
            lead = lead if lead > at.missing else 0
        else:
            lead = _lowest(weak) if choice == 2 else _lowest(strong) if choice == 3 else 1 << 16 - choice
            hand = weak if lead & weak else strong
            equals = run_of(hand, at.missing, runs_above(hand, at.missing, lead & hand))
            is_spot = equals & _lowest(hand) and (equals < TEN or not at.missing & lead - 1)
            lead = _lowest(equals) if is_spot else highest(equals)
        answered = lead > 0
        for second in range(memo.book[at.position + MISSING_RUNS] + 1 if lead else 0):
            after = _after(memo, at, lead, second)
            if after.demand and _choose_third(memo, after) < 0:
                answered = False
                break
        if answered:
            return lead
    raise AssertionError("no lead meets a demand that the search has met")


@kernel
def _choose_third(memo: Memo, at: Moment) -> int:
    """The plainest card that will do, or -1. One that leaves nothing to decide is plainer than any other."""
    hand, winners = _third_hand(at), 0
    for run in range(runs_above(hand, at.missing, wide(0))):
        card = highest(run_of(hand, at.missing, run))
        winners |= card if _tries_to_win(at, card) else 0
    lets_it_run = at.lead > at.second and at.missing & at.lead - 1 > 0
    if winners and _from_top(memo, at) and _will_do(memo, at, highest(winners), _YES):
        return highest(winners)
    for at_once in (_YES, _NO):
        if lets_it_run and _will_do(memo, at, _lowest(hand), at_once):
            return _lowest(hand)
        for rank in range(13):
            if winners >> rank & 1 and _will_do(memo, at, 1 << rank, at_once):
                return 1 << rank
        if not lets_it_run and _will_do(memo, at, _lowest(hand), at_once):
            return _lowest(hand)
    return -1


@kernel
def _will_do(memo: Memo, at: Moment, third: int, at_once: bool) -> bool:
    """Whether the demand can be met whatever fourth hand plays or, `at_once`, by play from the top."""
    for fourth in range(memo.book[at.position + MISSING_RUNS] + 1):
        after = _after(memo, at, third, fourth)
        if after.demand and not _from_top(memo, after):
            if at_once or not _within(memo, after, wide(OPEN)):
                return False
            if attempt(memo, after.position, after.demand) <= 0:
                return False
    return True


@kernel
def _tries_to_win(at: Moment, third: int) -> bool:
    return third > at.second and at.missing & third - 1 & -at.lead > 0


@kernel
def _closing(memo: Memo, nodes: Nodes, at: Moment) -> int:
    """Play from the top, with the cards named that are winners already."""
    need = 0
    for layout in range(memo.book[at.position + LAYOUTS]):
        need = max(need, wide(memo.cells[8 * at.demand + layout]))
    north, south, out = at.north, at.south, count(at.missing)
    runs = need == memo.book[at.position + ROUNDS]
    first = last = _node(nodes, wide(FROM_THE_TOP), wide(0), wide(0))
    while need and out:
        card = top_card(north, south, at.missing)
        if card < max(at.missing, EIGHT):
            break
        rest = _node(nodes, wide(FROM_THE_TOP), wide(0), wide(0))
        nodes[last, KIND], nodes[last, CARD], nodes[last, BY_NORTH] = CASH, card, card & north > 0
        nodes[last, THEN] = _node(nodes, wide(REPLY), wide(0), rest)
        north, south = north ^ (card & north or _lowest(north)), south ^ (card & south or _lowest(south))
        last, need, out = rest, need - 1, out - 1
    is_plain = not need or max(count(north), count(south)) == 1  # a last card goes without saying
    nodes[last, KIND] = ENOUGH if is_plain else RUN_THE_SUIT if runs or not out else FROM_THE_TOP
    # A card that falls can change which of declarer's should go next.
    if need and out and not _serves(memo, nodes, first, at, _NO):
        nodes[first, KIND] = FROM_THE_TOP
    return first


@kernel
def _node(nodes: Nodes, kind: int, card: int, then: int) -> int:
    node = wide(nodes[0, 0])
    if node == len(nodes):
        raise MemoryError("the plan has too many cases")
    nodes[0, 0] += 1
    for field in range(FIELDS):
        nodes[node, field] = 0
    nodes[node, KIND], nodes[node, CARD], nodes[node, THEN] = kind, card, then
    nodes[node, BRANCHES] = nodes[then, BRANCHES]
    return node


@kernel
def _lead_node(nodes: Nodes, at: Moment, card: int, reply: int, beaten: bool) -> int:
    hand, other = (at.north, at.south) if card & at.north else (at.south, at.north)
    third = nodes[reply, CARD]
    is_low = card == _lowest(hand) and card < TEN and (beaten or third > 0)
    is_finesse = at.missing & -card & highest(other) - 1 and other and not beaten
    kind = LEAD if third else CASH if card > at.missing else RUN if is_finesse else LEAD
    node = _node(nodes, wide(kind), wide(0) if is_low else card, reply)
    nodes[node, BY_NORTH], nodes[node, DUCKS] = card & at.north > 0, beaten and not third and other > 0
    return node


@kernel
def _reply_node(nodes: Nodes, at: Moment, card: int, then: int) -> int:
    node = _node(nodes, wide(REPLY), card if _tries_to_win(at, card) else wide(0), then)
    nodes[node, WINNER] = _winner(at, card)
    return node
