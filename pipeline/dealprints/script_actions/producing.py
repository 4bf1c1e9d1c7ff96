"""The deals that a run produces: as many as it asks for, or those among so many tries."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import Filter, Statement, without_slow_tests
from dealprints.counting.count import count_deals
from dealprints.counting.limits import MAX_TRIES, TooCostly
from dealprints.dealing.cycle import Cycle
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.text import counted
from dealprints.queries.board_cycle import board_cycle
from dealprints.sampling.rejection import DealStream

_TRIES_AT_ONCE = 1 << 15
_FEW_TRIES = 1 << 19  # which take less time to make than a condition may take to count


class Producer:
    """Gives at most `wanted` passing deals. Then `generated` is about the tries that this took."""

    def __init__(self, filter: Filter, wanted: int, generate: int, seed: int) -> None:
        self._filter, self._wanted, self._generate, self._seed = filter, wanted, generate, seed
        self._total = count_deals(filter.predeal) or 1  # the deals that the tries are among
        self.generated = generate

    def however_rare(self, batch: int) -> Iterator[Holdings]:
        stream = self._stream(self._filter.statements, self._wanted)
        yield from _taken(stream, self._wanted, batch)
        self.generated = max(self._wanted, round(self._wanted * self._total / Fraction(stream.passing_deals)))

    def among_the_tries(self, batch: int) -> Iterator[Holdings]:
        """Where the deals that may pass can be counted, the tries that miss them are never made."""
        condition, pool, deals = self._filter.condition, self._filter.predeal, self._total
        cheap = without_slow_tests(condition)
        if self._generate > _FEW_TRIES:
            with suppress(TooCostly):
                pool, deals = cheap, count_deals(cheap)
        tries = int(np.random.default_rng(self._seed).binomial(self._generate, deals / self._total))
        if not tries:
            return
        made, left = 0, self._wanted
        size = min(_TRIES_AT_ONCE, self._wanted) if pool == condition else _TRIES_AT_ONCE
        for holdings in _taken(self._stream([Statement(pool, "predeal", 1)], min(size, tries)), tries, size):
            hopeful = np.flatnonzero(passing(cheap, holdings))
            for start in range(0, len(hopeful), batch):
                places = hopeful[start : start + batch]
                if cheap != condition:
                    places = places[passing(condition, holdings[places])]
                places = places[:left]
                yield holdings[places]
                if not (left := left - len(places)):
                    self.generated = round((made + int(places[-1]) + 1) * self._generate / tries)
                    return
            made += len(holdings)

    def _stream(self, statements: Sequence[Statement], wanted: int) -> DealStream:
        """The board does not matter to a script, so one stream fills them all."""
        cycle = Cycle(statements, board_cycle(None, None))
        streams = cycle.streams(f"deal {self._seed}", wanted, usable_cores(), max(MAX_TRIES, self._generate))
        return next(iter(streams.values()))


def _taken(stream: DealStream, wanted: int, batch: int) -> Iterator[Holdings]:
    for start in range(0, wanted, batch):
        asked = min(batch, wanted - start)
        yield (holdings := stream.take(asked))
        if len(holdings) < asked:
            raise DealprintsError(
                f"gave up with {start + len(holdings):,} of {counted(wanted, 'deal')}, as too many tries in "
                "a row failed. The condition is too costly to deal directly, and very rare or impossible: "
                f"simplify it, or raise -g above {MAX_TRIES:,}."
            )
