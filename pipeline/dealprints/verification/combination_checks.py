"""The table of suit combinations, checked without the generator's search.

A sample is solved by listing, for every position, the sets of layouts that some line wins. The words
of every line are played out.
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import product
from math import comb, prod

import polars as pl

from dealprints.verification.claims import Claim, Dataset, close, each_row, same_rows
from dealprints.verification.combination_words import misstated

HANDS = ("north_holding", "south_holding")
KEY = (*HANDS, "tricks")
_NAMED = "AKQJT98"
_RANK = {card: -place for place, card in enumerate([*_NAMED, "x", ""])}
_SMALL = 6
_TOTAL = comb(26, 13)
_SAMPLE, _SEED = 100, 30619


def check_suit_combinations(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
    holdings = _holdings()
    expected = pl.DataFrame(holdings, schema=HANDS, orient="row").with_columns(
        cards=sum(pl.col(hand).str.strip_chars("-").str.len_chars() for hand in HANDS),
        tricks=pl.int_ranges(1, pl.col(HANDS[0]).str.len_chars() + 1),
    )
    yield same_rows("each holding has a row for each goal", table, expected.explode("tricks"), KEY)
    numerator, denominator = pl.col("numerator"), pl.col("denominator")
    is_chance = (_TOTAL % denominator == 0) & numerator.is_between(0, denominator)
    yield each_row(
        "each probability is its fraction, a number of the 10,400,600 ways to deal the defenders' cards",
        table,
        is_chance & close(pl.col("probability"), numerator / denominator),
        KEY,
    )
    lead, line = pl.col("lead"), pl.col("line")
    hand = pl.when(lead.str.ends_with(" from North")).then(HANDS[0]).when(lead.str.ends_with(" from South"))
    playable = hand.then(HANDS[1]).str.contains(lead.str.head(1), literal=True) & line.str.ends_with(".")
    yield each_row(
        "a goal that can be made has a line, and a lead from the hand that holds it",
        table,
        pl.when(numerator > 0).then(playable).otherwise(lead.is_null() & line.is_null()),
        KEY,
    )

    ways = table.select(*KEY, ways=numerator * (_TOTAL // denominator))
    if dataset.format_version > 1:  # before that, the words stopped at two surprises
        yield _replayed(ways.with_columns(table["line"]).join(expected, on=HANDS, how="semi").drop_nulls())

    promoted = [(*pair, *better) for pair in holdings for better in _promotions(*pair)]
    pairs = pl.DataFrame(promoted, schema=[*HANDS, "north_up", "south_up"], orient="row")
    both = ways.join(pairs, on=HANDS).join(
        ways, left_on=["north_up", "south_up", "tricks"], right_on=KEY, how="left", suffix="_up"
    )
    yield each_row(
        "a better card never lowers a chance",
        both,
        pl.col("ways_up") >= pl.col("ways"),
        (*KEY, "north_up", "south_up"),
    )

    solved = _solved_sample(_SAMPLE)
    found = ways.join(solved, on=HANDS, how="semi")
    yield same_rows(
        f"{_SAMPLE} holdings drawn at random, solved again, have these chances", found, solved, KEY
    )


def _replayed(lines: pl.DataFrame) -> Claim:
    wrong = [
        misstated(*_cards(north, south), words, goal, ways)
        for north, south, goal, ways, words in lines.rows()
    ]
    return each_row(
        "the words of each line, played against every defence, make just its chance",
        lines.with_columns(wrong=pl.Series(wrong, dtype=pl.Boolean)),
        ~pl.col("wrong"),
        KEY,
    )


@cache
def _solved_sample(size: int) -> pl.DataFrame:
    # With over nine cards most holdings are solid, and would prove little.
    sample = random.Random(_SEED).sample([pair for pair in _holdings() if len("".join(pair)) <= 9], size)
    rows = [(*pair, goal, best_ways(*pair, goal)) for pair in sample for goal in range(1, len(pair[0]) + 1)]
    _lines.cache_clear()
    return pl.DataFrame(rows, schema=[*KEY, "ways"], orient="row")


@cache
def _holdings() -> list[tuple[str, str]]:
    found = set()
    for owners in product("NS?", repeat=len(_NAMED)):
        north, south = (
            "".join(c for c, owner in zip(_NAMED, owners, strict=True) if owner == h) for h in "NS"
        )
        for small in range(_SMALL + 1):
            found |= {_ordered(north + "x" * some, south + "x" * (small - some)) for some in range(small + 1)}
    return sorted(found - {("-", "-")})


@cache
def _cards(north: str, south: str) -> tuple[int, int]:
    """A bit for each rank, from the two up. South has the lowest cards."""
    north_named, south_named = (
        sum(1 << 12 + _RANK[card] for card in hand.strip("x-")) for hand in (north, south)
    )
    south_small = (1 << south.count("x")) - 1
    return north_named | ((1 << north.count("x")) - 1) << south.count("x"), south_named | south_small


def _ordered(one: str, other: str) -> tuple[str, str]:
    if (len(other), _RANK[other[:1]]) > (len(one), _RANK[one[:1]]):
        one, other = other, one
    return one or "-", other or "-"


def _promotions(north: str, south: str) -> Iterator[tuple[str, str]]:
    """The holdings in which one card is changed for the missing one just above it."""
    for better, worse in zip(_NAMED, _NAMED[1:] + "x", strict=True):
        if better not in north and better not in south:
            if worse in north:
                yield _ordered(north.replace(worse, better, 1), south.strip("-"))
            if worse in south:
                yield _ordered(north, south.replace(worse, better, 1))


def best_ways(north: str, south: str, tricks: int) -> int:
    """Of the ways to deal the defenders' cards, in how many the best line takes these tricks."""
    named = "".join("N" if card in north else "S" if card in south else "?" for card in _NAMED)
    suit = named + ("N" * north.count("x") + "S" * south.count("x")).rjust(_SMALL, "?")
    sizes, missing = [len(run) for run in _runs(suit)], suit.count("?")
    weights = [
        prod(map(comb, sizes, layout)) * comb(26 - missing, 13 - sum(layout)) for layout in _layouts(suit)
    ]
    return max(
        sum(weight for number, weight in enumerate(weights) if line >> number & 1)
        for line in _lines(_tidy(suit), tricks)
    )


# A suit is its cards from the top: N for North's, S for South's and ? for a defender's.


def _tidy(suit: str) -> str:
    return "?".join("".join(sorted(touching)) for touching in suit.split("?"))


@cache
def _runs(suit: str) -> list[list[int]]:
    """The places of the defenders' cards, by the runs that they form."""
    runs: list[list[int]] = []
    for place, card in enumerate(suit):
        if card == "?":
            if suit[place - 1 : place] != "?":
                runs.append([])
            runs[-1].append(place)
    return runs


@cache
def _layouts(suit: str) -> dict[tuple[int, ...], int]:
    """West's share of each run, and the layout's number."""
    shares = product(*(range(len(run) + 1) for run in _runs(suit)))
    return {layout: number for number, layout in enumerate(shares)}


def _maximal(lines: set[int]) -> list[int]:
    kept: list[int] = []
    for line in sorted(lines, key=int.bit_count, reverse=True):
        if all(line & ~other for other in kept):
            kept.append(line)
    return kept


@cache
def _lines(suit: str, need: int) -> list[int]:
    """The sets of layouts, as bit masks, in which some line takes `need` tricks: those within no other."""
    every = (1 << len(_layouts(suit))) - 1
    if need <= 0 or need > max(suit.count("N"), suit.count("S")):
        return [every if need <= 0 else 0]
    # One card stands for each group of equals; the place after the last is no card.
    void = len(suit)
    choices = {
        hand: [place for place, card in enumerate(suit) if card == hand and suit[place - 1 : place] != hand]
        or [void]
        for hand in "NS"
    }
    defences = range(len(_runs(suit)) + 1)

    @cache
    def after(north: int, south: int, west: int, east: int) -> list[int]:
        """The lines after a trick, each with all the layouts in which the defenders cannot play so."""
        highest, rest, sources = _defence(suit, north, south, west, east)
        if not sources:
            return [every]
        free = every - sum(sources.values())
        return [
            free | sum(source for number, source in sources.items() if line >> number & 1)
            for line in _lines(rest, need - (min(north, south) < highest))
        ]

    found: set[int] = set()
    for leader, partner in ("NS", "SN"):
        for lead in set(choices[leader]) - {void}:
            whatever_second = [every]
            for second in defences:
                some_third: set[int] = set()
                for third in choices[partner]:
                    whatever_fourth = [every]
                    for fourth in defences:
                        trick = (
                            (lead, third, fourth, second) if leader == "N" else (third, lead, second, fourth)
                        )
                        whatever_fourth = _together(whatever_fourth, after(*trick))
                    some_third.update(whatever_fourth)
                whatever_second = _together(whatever_second, _maximal(some_third))
            found.update(whatever_second)
            if every in found:
                return [every]
    return _maximal(found)


def _together(these: list[int], those: list[int]) -> list[int]:
    if len(these) == 1 == len(those):
        return [these[0] & those[0]]
    return _maximal({this & that for this in these for that in those})


def _defence(suit: str, north: int, south: int, west: int, east: int) -> tuple[int, str, dict[int, int]]:
    """For declarer's two cards and the defenders' two runs: the place of the defenders' higher card, the suit
    that is left, and for each of its layouts the set of those that lead to it."""
    runs = _runs(suit)
    sizes = [len(run) for run in runs]
    gone = {north, south, *(runs[west][:1] if west < len(runs) else ())}
    gone |= set(runs[east][-1:] if east < len(runs) else ())
    left = [place for place in range(len(suit)) if place not in gone]
    rest = "".join(suit[place] for place in left)
    merged = [
        {number for number, run in enumerate(runs) if {left[p] for p in new} & set(run)}
        for new in _runs(rest)
    ]
    sources: dict[int, int] = {}
    for layout, number in _layouts(suit).items():
        west_can = layout[west] > 0 if west < len(runs) else not any(layout)
        east_can = layout[east] < sizes[east] if east < len(runs) else list(layout) == sizes
        if west_can and east_can:
            shares = tuple(sum(layout[old] - (old == west) for old in olds) for olds in merged)
            target = _layouts(rest)[shares]
            sources[target] = sources.get(target, 0) | 1 << number
    return min([*gone - {north, south}, len(suit)]), _tidy(rest), sources


CHECKS = {"suit_combinations": check_suit_combinations}
