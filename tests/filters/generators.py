"""Seeded random filters and deals, for property tests."""

import random

import numpy as np

from dealprints.filters.metrics import METRICS, SYSTEM_METRICS, Scope, ValuedMetric

HAND_METRICS = tuple(
    metric.name
    for metric in METRICS
    if metric.scope not in (Scope.DEAL, Scope.RECORD)
    and metric.name not in SYSTEM_METRICS
    and not metric.solved
)
CARD_METRICS = (*HAND_METRICS, "dealprint", "generic")  # all that the cards alone settle, with no system
LENGTH_METRICS = (
    *("length", "count", "voids", "singletons", "doubletons", "distpoints", "lengthpoints", "shape"),
    *("distribution", "longest", "shortest", "balanced", "semibalanced", "freakness", "fit"),
)
BOARD_METRICS = ("dealer", "vulnerable")
ALL_METRICS = tuple(metric.name for metric in METRICS if not metric.solved)

_METRICS = {metric.name: metric for metric in METRICS}
# About a hand's average, so that a comparison is seldom always true or always false. The rest are near 1.
_TYPICAL = {
    "hcp": 10, "controls": 3, "c13": 13, "top2": 2, "top3": 3, "top4": 4, "top5": 5, "losers": 8,
    "newlosers": 8, "quicktricks": 2, "playingtricks": 5, "stoppers": 2, "count": 13, "distpoints": 2,
    "points": 11, "length": 3, "longest": 5, "shortest": 2, "freakness": 3, "rule20": 19, "zar": 25,
    "fit": 8, "tricks": 8, "board": 8, "voids": 0, "cccc": 11, "quality": 1,
    "score": 100, "opening_position": 2,
}  # fmt: skip
_VALUES = {
    "cards": ["A", "K", "AK", "Qx", "xx", "KQJx", "T9", "Jxx", "2", "A8x"],
    "suit": ["-", "x", "xx", "Axx", "Kx", "xxx", "Qxxx", "AQxxx", "T9x"],
    "shape": ["4432", "4333", "5332", "5431", "5-4-2-2", "55xx", "6xxx", "54xx", "4=4=3=2", "x=5=x=x"],
    "distribution": ["4432", "3433", "5xxx", "x4xx", "44xx", "xx33", "3-x-x-2"],
    "combined": ["8765", "7766", "88xx", "9xxx", "7=7=x=x"],
    "opening": ["Pass", "1NT", "1C:1S", "1H", "1S", "2C", "2D:2S", "3C:4S"],
    "response": ["Pass", "none", "2C", "1NT", "1H:1S", "2H", "3NT"],
    "overcall": ["Pass", "none", "X", "1S", "1NT", "2C:2S"],
    "dealprint": ["4432-xxxx-4333-xxxx", "4xxx-3xxx-xxxx-xxxx", "xxxx-x5xx-xxxx-x3xx"],
    "generic": ["4432-3343-3334-3334", "4432-4324-3244-2443", "4531-3244-4306-2362"],
    "dealer": ["n", "e", "s", "w", "ns"],
    "vulnerable": ["none", "ns", "ew", "all"],
    "opener": ["n", "e", "s", "w", "none"],
    "auction": ["1NT", "1NT-P-2C", "1H-(1S)", "1C-X", "1S-P", "P-1D"],
    "contract": ["3NT", "4S", "4SX", "Pass", "1C:2NT"],
    "declarer": ["n", "s", "ew"],
    "lead": ["HK", "S", "2C"],
    "bidding": ["1NT", "1NT-P-2C", "P-1S"],
    "opening_bid": ["1NT", "1C:1S"],
    "opening_seat": ["n", "ew"],
    "player": ['"north"', '"1"'],
    "event": ['"pairs"', '"Teams"'],
    "date": ['"2024"', '"-05"'],
}


def random_filter(
    rng: random.Random, *, seats="nesw", metrics=CARD_METRICS, most_metrics=None, statements=3, depth=2
) -> str:
    """A valid filter that uses any of the syntax, but names only these seats and metrics.

    It picks `most_metrics` of the metrics if that is given, has up to `statements` statements besides a
    `define`, and nests conditions up to `depth` deep. `fit` needs both seats of a side, and metrics of
    the deal need all four; a `response` or `overcall` also reads the opener's hand.
    """
    writer = _Writer(rng, seats, metrics, most_metrics)
    lines = []
    if writer.of_a_hand and rng.random() < 0.3:
        lines.append(f"define kind: {writer.condition(min(depth, 1), (), in_hand=True)};")
        writer.defined = True
    count = rng.randint(1, statements)
    for place in range(1, count + 1):
        end = "." if place < count and rng.random() < 0.25 else ";"
        lines.append(writer.condition(rng.randint(0, depth), (), in_hand=False) + end)
    return rng.choice([" ", "\n"]).join(lines)


def random_holdings(seed, deals):
    """Shuffled deals as holdings indexed [deal, seat, suit]."""
    owners = np.random.default_rng(seed).permuted(
        np.tile(np.arange(52, dtype=np.int8) // 13, (deals, 1)), axis=1
    )
    by_seat = [(owners.reshape(deals, 4, 13) == seat) @ (1 << np.arange(13)) for seat in range(4)]
    return np.stack(by_seat, axis=1).astype(np.uint16)


class _Writer:
    def __init__(self, rng, seats, metrics, most_metrics):
        self.rng, self.seats, self.defined = rng, seats, False
        self.sides = [side for side in ("ns", "ew") if set(side) <= set(seats)]
        usable = [_METRICS[name] for name in metrics if self.usable(_METRICS[name])]
        self.metrics = rng.sample(usable, min(most_metrics or len(usable), len(usable)))
        self.of_a_hand = [
            each for each in self.metrics if each.scope in (Scope.SUMMED, Scope.PER_SUIT, Scope.HAND)
        ]

    def usable(self, metric):
        if metric.scope is Scope.DEAL:
            return len(self.seats) == 4 or metric.name in BOARD_METRICS
        return metric.scope is not Scope.SIDE or bool(self.sides)

    def condition(self, depth, names, in_hand):
        form = self.rng.choice(["and", "or", "or", "not", "some"]) if depth else None
        if form == "not":
            return f"not ({self.condition(depth - 1, names, in_hand)})"
        if form == "some":
            name = f"X{len(names)}"
            body = self.condition(depth - 1, (*names, name), in_hand)
            return f"(some {name} in {self.letters('shdc', 2, 3)}: {body})"
        if form:
            parts = [self.condition(self.rng.randrange(depth), names, in_hand) for _ in range(2)]
            return f"({f' {form} '.join(parts)})"
        return "every " * (self.rng.random() < 0.15) + self.comparison(names, in_hand)

    def comparison(self, names, in_hand):
        rng = self.rng
        if self.defined and rng.random() < 0.4:
            return f"{self.letters(self.seats, 1, 1, 2)}.kind"
        metrics = self.of_a_hand if in_hand else self.metrics
        metric = rng.choice(metrics)
        text, typical = self.attribute(metric, names, in_hand)
        if isinstance(metric, ValuedMetric):
            values = ",".join(rng.sample(_VALUES[metric.name], rng.randint(1, 2)))
            return f"{text} {rng.choice(['=', '=', '<>'])} {values}"
        if metric.yes_or_no:
            return text + rng.choice(["", "", " = 0", " = 1"])
        if rng.random() < 0.35:
            others = [each for each in metrics if not isinstance(each, ValuedMetric)]
            other, size = self.attribute(
                rng.choice([metric, *others[:1], rng.choice(others)]), names, in_hand
            )
            sign, factor = rng.choice([("+", 1), ("+", 1), ("-", -1), ("+ 2 *", 2), (">=", 0)])
            if not factor:
                return f"{text} + {max(round(size - typical), 0)} >= {other}"
            text, typical = f"{text} {sign} {other}", typical + factor * size
        number = round(typical) + rng.randint(-1, 1) + 0.5 * (metric.parts > 1 and rng.random() < 0.5)
        number = max(number, 0) if typical >= 0 else number
        operator = rng.choice(["=", "=", "==", "<>", "!=", "<", "<=", ">", ">=", ">="])
        if operator in ("=", "<>"):
            return f"{text} {operator} {number - 1:g}:{number + 1:g}" + rng.choice(["", f",{number + 3:g}"])
        return f"{text} {operator} {number:g}"

    def attribute(self, metric, names, in_hand):
        """Its text and a typical value."""
        rng, parts, typical = self.rng, [], _TYPICAL.get(metric.name, 1)
        if metric.scope is Scope.SIDE:
            parts.append(rng.choice(self.sides))
        elif not in_hand and metric.scope not in (Scope.DEAL, Scope.RECORD):
            parts.append(self.letters(self.seats, 1, 1, 1, 2))
        share = {
            Scope.PER_SUIT: 0.85,
            Scope.SUMMED: 0.3,
            Scope.SIDE: 0 if isinstance(metric, ValuedMetric) else 0.4,
        }.get(metric.scope, 0)
        share = 1 if metric.trumps else share
        if share and names and rng.random() < 0.7:
            parts.append(rng.choice(names))
            typical /= 4 if metric.scope is Scope.SUMMED else 1
        elif rng.random() < share:
            parts.append(self.letters("shdc", 1, 1, 2))
            typical *= len(parts[-1]) / 4 if metric.scope is Scope.SUMMED else 1
        return ".".join([*parts, metric.name]), typical

    def letters(self, among, *sizes):
        return "".join(self.rng.sample(among, min(self.rng.choice(sizes), len(among))))
