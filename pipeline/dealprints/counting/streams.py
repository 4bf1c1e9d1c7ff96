"""The deals that a proposal keeps, in the order of their tries."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from dealprints.counting.arrays import Holdings
from dealprints.counting.limits import MAX_TRIES
from dealprints.counting.proposals import Proposal
from dealprints.counting.sampling import BATCH
from dealprints.threads import in_threads


class DealStream:
    """The deals depend on the proposal and the key alone; `wanted` and `workers` only size the batches."""

    def __init__(
        self, proposal: Proposal, key: str, wanted: int, workers: int, max_tries: int = MAX_TRIES
    ) -> None:
        self._batches = _batches(proposal, key, wanted, workers, max_tries)
        self._spare: Holdings = np.empty((0, 4, 4), np.uint16)

    def take(self, deals: int) -> Holdings:
        """The next deals: fewer than asked for once `max_tries` tries in a row have failed."""
        parts, found = [self._spare], len(self._spare)
        while found < deals and (batch := next(self._batches, None)) is not None:
            parts.append(batch)
            found += len(batch)
        holdings = np.concatenate(parts) if len(parts) > 1 else parts[0]
        self._spare = holdings[deals:]
        return holdings[:deals]


def _batches(proposal: Proposal, key: str, wanted: int, workers: int, max_tries: int) -> Iterator[Holdings]:
    if proposal.is_direct:
        ranges = (range(start, min(start + BATCH, wanted)) for start in range(0, wanted, BATCH))
    else:
        size = int(min(BATCH, 1024 + wanted / max(proposal.rate, 1 / BATCH)))
        ranges = (range(start, start + size) for start in count(0, size))
    last_kept = -1
    for tries, (holdings, kept) in in_threads(
        lambda tries: (tries, proposal.attempt(key, tries)), ranges, workers
    ):
        failures = np.diff(kept, prepend=last_kept, append=tries.stop) - 1
        if failures.max() >= max_tries:
            yield holdings[: np.argmax(failures >= max_tries)]
            return
        last_kept = kept[-1] if len(kept) else last_kept
        yield holdings
