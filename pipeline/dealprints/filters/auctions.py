"""Auctions as people write them: every call in turn, or as notes with the opponents' calls in brackets."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase, translate
from functools import cache
from itertools import pairwise

from dealprints.cards.calls import BIDS, CALLS, DOUBLE, PASS, REDOUBLE, SPELLINGS, parse_call
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, listed, plain, quoted

_LETTERS = {call: chr(0x100 + place) for place, call in enumerate(CALLS)}


def every_call(words: Sequence[str]) -> list[tuple[str, bool]]:
    """Each word of the notes without its brackets, and whether it is ours. Passes left out are put in.

    A bare pass after our call is the opponent's all the same, unless an opponent's call follows it.
    """
    words = [word.strip() for word in words]
    turns: list[tuple[str, bool]] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        ours = not (word.startswith("(") and word.endswith(")"))
        word = word if ours else word[1:-1].strip()
        if turns and turns[-1][1] == ours and "*" not in (word, turns[-1][0]):
            if ours and SPELLINGS.get(compact(word)) == PASS and not following.startswith("("):
                ours = False
            else:
                turns.append((PASS, not ours))
        turns.append((word, ours))
    return turns


def legal_calls(calls: Sequence[str]) -> tuple[str, ...]:
    """What the next player may call; nothing once the auction is over."""
    made = [(turn, call) for turn, call in enumerate(calls) if call != PASS]
    if not made:
        return (PASS, *BIDS) if len(calls) < 4 else ()
    turn, last = made[-1]
    if len(calls) - turn > 3:
        return ()
    bid = next(call for _, call in reversed(made) if call not in (DOUBLE, REDOUBLE))
    theirs = (len(calls) - turn) % 2 == 1 and last != REDOUBLE
    return (PASS, *BIDS[BIDS.index(bid) + 1 :], *([REDOUBLE if last == DOUBLE else DOUBLE] * theirs))


def first_passes(calls: Sequence[str]) -> int:
    return next((turn for turn, call in enumerate(calls) if call != PASS), len(calls))


def read_auction(text: str) -> tuple[str, ...]:
    """The start of a legal auction."""
    calls = tuple(map(parse_call, _in_turn(text)))
    for turn, call in enumerate(calls):
        if call not in (legal := legal_calls(calls[:turn])):
            place = f"after {'-'.join(calls[:turn])}" if turn else "as the first call"
            cause = f"has {call} {place}, which is not legal" if legal else "goes on after its last pass"
            raise InputError(f"{quoted(text)} {cause}")
    return calls


def read_bidding(text: str) -> tuple[str, ...]:
    """Calls and wildcards, which are spelled `*`, `?`, `1?`, `?H`, `1M` and `1m`."""
    return tuple(map(_call_or_wildcard, _in_turn(text)))


def _in_turn(text: str) -> list[str]:
    text = plain(text)
    words = (
        [word.strip() for word in text.split("-")] if "-" in text else re.findall(r"\(.*?\)|[^\s(]+", text)
    )
    if "(" in text:
        return [word for word, _ in every_call(words)]
    calls = list(map(_call_or_wildcard, words))
    if _is_ambiguous(calls):
        quiet = "-".join(word for word, _ in every_call(calls)).replace(PASS, "P")
        raise InputError(
            f"{quoted(text)} can be read in two ways: write {quiet} if the opponents pass, "
            f"or {_written(calls)} if they bid"
        )
    return words


def _is_ambiguous(calls: Sequence[str]) -> bool:
    """Bids in a row, with nothing to show whether the opponents' calls are among them."""
    return {PASS, DOUBLE, REDOUBLE, "?"}.isdisjoint(calls) and any(
        "*" not in pair for pair in pairwise(calls)
    )


def _written(calls: Sequence[str]) -> str:
    """Every call, with the opponents' in brackets where they could be taken for partner's."""
    words, theirs, marked = [], False, _is_ambiguous(calls)
    for call in calls:
        words.append(f"({call})" if marked and theirs and call != "*" else call.replace(PASS, "P"))
        theirs = not theirs and call != "*"
    return "-".join(words)


def _call_or_wildcard(text: str) -> str:
    word = "".join(text.split())
    if word in ("*", "?"):
        return word
    found = re.fullmatch(r"([1-7?*x])(NT?|[CDHSM?*x])", word, re.IGNORECASE)
    if compact(word) in SPELLINGS or not found:
        return parse_call(text)
    level, strain = (re.sub("[*xX]", "?", part) for part in found.groups())
    return level + (strain if strain == "m" else "NT" if strain[0] in "nN" else strain.upper())


def _calls_matching(wildcard: str) -> tuple[str, ...]:
    """Those that one of `read_bidding`'s words, other than `*`, stands for."""
    if wildcard in CALLS or wildcard == "?":
        return CALLS if wildcard == "?" else (wildcard,)
    strain = {"M": "[HS]", "m": "[CD]", "?": "*"}.get(wildcard[1:], wildcard[1:])
    return tuple(bid for bid in BIDS if fnmatchcase(bid, wildcard[0] + strain))


def starts_with(auction: list[str], calls: tuple[str, ...]) -> bool:
    """First passes are skipped, unless the calls themselves begin with some."""
    start = 0 if first_passes(calls) or calls[0] == "*" else first_passes(auction)
    return _pattern(calls).match("".join(map(_LETTERS.__getitem__, auction[start:]))) is not None


@cache
def _pattern(calls: tuple[str, ...]) -> re.Pattern[str]:
    """With a letter for each call, the wildcards are those of file names."""
    parts = (
        call if call == "*" else f"[{''.join(map(_LETTERS.__getitem__, _calls_matching(call)))}]"
        for call in calls
    )
    return re.compile(translate("".join(parts) + "*"))


def show_auctions(auctions: tuple[tuple[str, ...], ...]) -> str:
    return listed(_written(calls) + " after any passes" * (not first_passes(calls)) for calls in auctions)
