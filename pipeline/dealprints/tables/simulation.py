"""Plain shuffles, against which `verify` holds what the counter says of a user's filter or system."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import group_values, passing
from dealprints.conditions.tree import cell_of
from dealprints.queries.question import Question
from dealprints.tables.declaration import Row

_DEALS = 200_000
_LEAST_TRIES = 1_000  # fewer could show nothing


@lru_cache(maxsize=2)
def shuffled(count: int) -> Holdings:
    """Always the same deals, with no part of the sampler in them."""
    deck = np.arange(52, dtype=np.int8) // 13
    seats = np.random.default_rng(0).permuted(np.tile(deck, (count, 1)), axis=1)
    held = seats.reshape(-1, 1, 4, 13) == np.arange(4).reshape(4, 1, 1)
    return np.packbits(held, axis=3, bitorder="little").view("<u2")[..., 0]


def simulated(question: Question, *first: str) -> Iterator[Row]:
    """As `Table.simulate` gives them. A row's key is `first`, and then its values."""
    deals = shuffled(_DEALS)
    settled, *others = replace(question.where_allowed(), means=()).by_board()
    if others or len(given := deals[passing(settled.given, deals)]) < _LEAST_TRIES:
        return
    found = given[passing(settled.condition, given)]
    values = [group_values(each, found).tolist() for each in settled.groupings]
    tally: Counter[Row] = Counter()
    for codes, hits in Counter(zip(*values, strict=True)).items() if values else [((), len(found))]:
        tally[tuple(cell_of(each, code) for each, code in zip(settled.groupings, codes, strict=True))] += hits
    yield from ((*first, *key, hits, len(given)) for key, hits in tally.items())
