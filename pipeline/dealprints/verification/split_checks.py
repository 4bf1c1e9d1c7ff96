"""The table of suit splits as the verifier expects it: it places the missing cards one at a time."""

from fractions import Fraction
from itertools import product
from math import comb, perm

import polars as pl

from dealprints.verification.claims import TableCheck, recomputed
from dealprints.verification.deck import Deck

_KEY = ("missing", "left_vacant", "right_vacant", "left_cards")


def _suit_splits(_: Deck) -> pl.DataFrame:
    rows = []
    for left_vacant, right_vacant in product(range(14), repeat=2):
        for left, right in product(range(left_vacant + 1), range(right_vacant + 1)):
            if 1 <= (missing := left + right) <= 13:
                ways = comb(missing, left)
                places = perm(left_vacant, left) * perm(right_vacant, right)
                chance = Fraction(ways * places, perm(left_vacant + right_vacant, missing))
                figures = *chance.as_integer_ratio(), float(chance)
                rows.append((missing, left_vacant, right_vacant, left, right, ways, *figures))
    columns = [*_KEY, "right_cards", "ways", "numerator", "denominator", "probability"]
    return pl.DataFrame(rows, schema=columns, orient="row")


CHECKS: dict[str, TableCheck] = {"suit_splits": recomputed(_suit_splits, *_KEY)}
