"""The tables of tricks, worked out again from `solved_deals`; and the Laws' scores."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import polars as pl

from dealprints.verification.claims import Claim, Dataset, TableCheck, each_row, same_rows
from dealprints.verification.solved_checks import duplicate_score, length

_SLACK = 1e-6  # estimates are rounded to six decimals
_FEWEST_TO_FIT = 200
_PLAYED_IN = {"notrump": "notrump_tricks", "suit": "suit_tricks"}
_MOST_FOR_IMPS = (
    "10 40 80 120 160 210 260 310 360 420 490 590 740 890 1090 1290 1490 1740 1990 2240 2490 2990 3490 3990"
)


def _sides(solved: pl.DataFrame) -> pl.DataFrame:
    """Two rows a board."""
    hands = pl.col("deal").str.slice(2).str.split(" ")

    def side(seats: str) -> pl.DataFrame:
        one, other = seats[0], seats[1]
        cards = hands.list.get("nesw".index(one)) + hands.list.get("nesw".index(other))
        best = {each: pl.max_horizontal(f"{one}_{each}", f"{other}_{each}") for each in (*"shdc", "nt")}
        return solved.select(
            "board",
            *(cards.str.count_matches(rank).cast(pl.Int64).alias(rank) for rank in "AKQJT"),
            *(length(seat, suit).alias(f"{n}{suit}") for n, seat in enumerate(seats) for suit in "shdc"),
            one=hands.list.get("nesw".index(one)),
            other=hands.list.get("nesw".index(other)),
            fit=f"{seats}_fit",
            suit_tricks=pl.coalesce(
                pl.when(length(one, suit) + length(other, suit) == pl.col(f"{seats}_fit")).then(best[suit])
                for suit in "shdc"
            ),
            notrump_tricks=best["nt"],
            game_rate=pl.max_horizontal(best["nt"] + 2, best["s"] + 1, best["h"] + 1, best["d"], best["c"])
            >= 11,
            slam_rate=pl.max_horizontal(best.values()) >= 12,
        )

    points = 4 * pl.col("A") + 3 * pl.col("K") + 2 * pl.col("Q") + pl.col("J")
    return pl.concat([side("ns"), side("ew")]).with_columns(hcp=points)


def _tricks_by_strength(sides: pl.DataFrame) -> pl.DataFrame:
    means = pl.col("suit_tricks", "notrump_tricks", "game_rate", "slam_rate").mean()
    return sides.group_by("hcp", "fit").agg(means, samples=pl.col("board").n_unique())


def _total_tricks(sides: pl.DataFrame) -> pl.DataFrame:
    deals = sides.group_by("board").agg(trumps=pl.sum("fit"), tricks=pl.sum("suit_tricks"))
    exact = pl.col("trumps") == pl.col("tricks")
    by_trumps = deals.with_columns(law_rate=exact).group_by("trumps")
    return by_trumps.agg(pl.mean("law_rate"), samples=pl.len(), mean_tricks=pl.mean("tricks"))


def _card_values(sides: pl.DataFrame) -> pl.DataFrame:
    trumps = pl.coalesce(
        pl.when(pl.col(f"0{s}") + pl.col(f"1{s}") == pl.col("fit")).then(pl.lit(s)) for s in "shdc"
    )
    rows, deals = [], sides.height // 2
    for played_in, tricks in _PLAYED_IN.items():
        features = sides.select(
            **dict(zip(("ace", "king", "queen", "jack", "ten"), "AKQJT", strict=True)),
            **{"trump" if played_in == "suit" else "long card": "fit"},
            **{
                name: pl.sum_horizontal(
                    (pl.col(f"{hand}{suit}") == cards) & ((trumps != suit) | (played_in == "notrump"))
                    for hand, suit in product("01", "shdc")
                )
                for cards, name in enumerate(("void", "singleton", "doubleton"))
            },
        )
        centred = features.select(pl.all() - pl.all().mean()).to_numpy()
        values = np.linalg.lstsq(centred, sides[tricks].to_numpy())[0].tolist()
        for feature, value in zip(features.columns, values, strict=True):
            rows.append((played_in, feature, deals, value if deals >= _FEWEST_TO_FIT else None))
    return pl.DataFrame(rows, ["played_in", "feature", "samples", "tricks_added"], orient="row")


def _evaluators(sides: pl.DataFrame) -> pl.DataFrame:
    """All but `cccc`, which is too long to state twice."""

    def of_hand(hand: int, name: str) -> dict[str, pl.Expr]:
        lengths = pl.concat_list(f"{hand}{suit}" for suit in "shdc").list.sort(descending=True)
        top = (pl.col(name).str.split(".").list.get(suit).str.head(3) for suit in range(4))
        losers = (
            each.str.len_chars()
            - each.str.contains("A")
            - each.str.contains("K.|.K")
            - each.str.contains("Q..|.Q.|..Q")
            for each in top
        )
        first, second, last = (lengths.list.get(place) for place in (0, 1, 3))
        return {
            "length": lengths.list.eval((pl.element() - 4).clip(0)).list.sum(),
            "shape": 2 * first + second - last,
            "losers": pl.sum_horizontal(losers),
        }

    one, other = of_hand(0, "one"), of_hand(1, "other")
    hcp, controls = pl.col("hcp"), 2 * pl.col("A") + pl.col("K")
    counts = {
        "hcp": hcp,
        "points": hcp + one["length"] + other["length"],
        "c13": hcp + controls,
        "controls": controls,
        "losers": one["losers"] + other["losers"],
        "zar": hcp + controls + one["shape"] + other["shape"],
    }
    sides = sides.select("board", *_PLAYED_IN.values(), **counts).cast(pl.Float64)
    fitted, judged, rows = sides.filter(pl.col("board") % 2 == 1), sides.filter(pl.col("board") % 2 == 0), []
    for name, (played_in, tricks) in product(counts, _PLAYED_IN.items()):
        slope = miss = None
        if judged.height >= 2 * _FEWEST_TO_FIT:
            slope, base = np.polyfit(fitted[name], fitted[tricks], 1)
            miss = np.sqrt(np.mean(np.square((judged[tricks] - base - slope * judged[name]).to_numpy())))
        rows.append((name, played_in, judged.height // 2, slope, miss))
    return pl.DataFrame(
        rows, ["evaluator", "played_in", "samples", "tricks_per_unit", "rms_error"], orient="row"
    )


def _estimated(name: str, again: Callable[[pl.DataFrame], pl.DataFrame], *key: str) -> TableCheck:
    def check(table: pl.DataFrame, dataset: Dataset) -> Iterator[Claim]:
        figures = [each.removesuffix("_low") for each in table.columns if each.endswith("_low")]
        within = (
            pl.col(each).is_between(f"{each}_low", f"{each}_high") | pl.col(f"{each}_low").is_null()
            for each in figures
        )
        yield each_row("each estimate lies in its interval", table, pl.all_horizontal(within), key)
        if (solved := dataset.table("solved_deals")) is not None:
            expected = again(_sides(solved)).with_columns(pl.col(figures).cast(pl.Float64))
            stated = table.filter(pl.col(key[0]).cast(pl.String) != "cccc")
            yield same_rows("the estimates are those of solved_deals", stated, expected, key, slack=_SLACK)
            yield from dataset.recounted(name, table, key)

    return check


def _contract_scores(table: pl.DataFrame, _: Dataset) -> Iterator[Claim]:
    rows = [
        (
            f"{level}{strain}{'X' * risk}",
            vul,
            tricks,
            duplicate_score(level, strain.lower(), risk, tricks, vul),
        )
        for level, strain, risk, vul, tricks in product(
            range(1, 8), ("C", "D", "H", "S", "NT"), range(3), (False, True), range(14)
        )
    ]
    key = ["contract", "declarer_vulnerable", "tricks"]
    yield same_rows(
        "each score is the Laws'", table, pl.DataFrame(rows, [*key, "declarer_score"], orient="row"), key
    )


def _imp_scale(table: pl.DataFrame, _: Dataset) -> Iterator[Claim]:
    highest = [int(most) + 9 for most in _MOST_FOR_IMPS.split()] + [15_200]
    rows = [(0, -highest[0], highest[0])]
    for imps in range(1, len(highest)):
        rows += [
            (imps, highest[imps - 1] + 1, highest[imps]),
            (-imps, -highest[imps], -highest[imps - 1] - 1),
        ]
    expected = pl.DataFrame(rows, ["imps", "difference_from", "difference_to"], orient="row")
    yield same_rows("each step is the Laws'", table, expected, ["imps"])


CHECKS: dict[str, TableCheck] = {
    "tricks_by_strength": _estimated("tricks_by_strength", _tricks_by_strength, "hcp", "fit"),
    "total_tricks": _estimated("total_tricks", _total_tricks, "trumps"),
    "card_values": _estimated("card_values", _card_values, "played_in", "feature"),
    "evaluators": _estimated("evaluators", _evaluators, "evaluator", "played_in"),
    "contract_scores": _contract_scores,
    "imp_scale": _imp_scale,
}
