"""Where every random choice comes from: ChaCha20 as RFC 8439 has it, keyed by a hash of the seed.

Each try has a nonce of its own, and each step of a try a stretch of the block counter. So a deal does not
depend on which batch or thread draws it, and without the key no deals tell anything of another.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dealprints.plumbing.jit import kernel

if TYPE_CHECKING:
    from dealprints.counting.arrays import Ints, Words

_SIGMA = np.frombuffer(b"expand 32-byte k", "<u4")
_DOUBLE_ROUND = np.array(
    [
        [[0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15]],  # columns
        [[0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14]],  # diagonals
    ]
).reshape(8, 4)
_LANES = 256  # blocks worked out side by side, within the processor's nearest cache
_BLOCKS_IN_A_STEP = 1 << 16


class Step(IntEnum):
    """The choices of one try."""

    BRANCH = 0
    LAYOUTS = 1
    CARDS = 2


@dataclass(frozen=True)
class Tries:
    """Try `attempts[i]` at deal `numbers[i]` of the stream that the key names. Both are below 2^48."""

    key: str
    numbers: Ints
    attempts: Ints

    @classmethod
    def first_at(cls, key: str, numbers: range) -> Tries:
        return cls(key, np.arange(numbers.start, numbers.stop), np.zeros(len(numbers), np.int64))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, some: slice | Ints) -> Tries:
        return Tries(self.key, self.numbers[some], self.attempts[some])

    def choose(
        self, step: Step, blocks: int, work: Callable[..., NDArray[Any]], *given: NDArray[Any]
    ) -> NDArray[Any]:
        """`work(words, *given)`, where every array has a row for each try.

        A row of `words` is how many of them are used, and then the first blocks of the try's stream. The rare
        try that needs more is done again with more, so it is as if the stream had no end.
        """
        words = self._words(step, blocks)
        chosen = work(words, *given)
        if len(short := np.flatnonzero(words[:, 0] >= words.shape[1])):
            chosen[short] = self[short].choose(step, 2 * blocks, work, *(each[short] for each in given))
        return chosen

    def _words(self, step: Step, blocks: int) -> Words:
        nonces = np.empty((3, len(self)), np.uint32)
        nonces[0], nonces[1] = self.numbers, self.attempts
        nonces[2] = self.numbers >> 32 << 16 | self.attempts >> 32
        key = np.frombuffer(sha256(self.key.encode()).digest(), "<u4")
        return key_stream(key, step * _BLOCKS_IN_A_STEP, nonces, blocks)


def key_stream(key: NDArray[np.uint32], counter: int, nonces: NDArray[np.uint32], blocks: int) -> Words:
    """For each column of `nonces`: a zero, and so many blocks of the stream as 64-bit words."""
    words = np.empty((nonces.shape[1], 1 + 8 * blocks), np.uint64)
    _chacha20(np.array([*_SIGMA, *key, counter], np.uint32), nonces, words)
    return words


@kernel
def _turned(word: Any, places: int) -> Any:
    return np.uint32(np.uint32(word) << np.uint32(places) | np.uint32(word) >> np.uint32(32 - places))


@kernel
def _chacha20(shared: NDArray[np.uint32], nonces: NDArray[np.uint32], words: Words) -> None:
    """`shared` is the first 13 words of the state: the constants, the key and the first block's counter."""
    start, state = np.empty((16, _LANES), np.uint32), np.empty((16, _LANES), np.uint32)
    for first in range(0, len(words), _LANES):
        lanes = min(_LANES, len(words) - first)
        for place in range(16):
            for lane in range(lanes):
                start[place, lane] = shared[place] if place < 13 else nonces[place - 13, first + lane]
        for block in range(words.shape[1] // 8):
            for place in range(16):
                for lane in range(lanes):
                    state[place, lane] = start[place, lane]
            for quarter in range(80):
                i, j, k, m = _DOUBLE_ROUND[quarter % 8]
                for lane in range(lanes):
                    a, b, c, d = state[i, lane], state[j, lane], state[k, lane], state[m, lane]
                    for one, other in ((16, 12), (8, 7)):
                        a = np.uint32(a + b)
                        d = _turned(d ^ a, one)
                        c = np.uint32(c + d)
                        b = _turned(b ^ c, other)
                    state[i, lane], state[j, lane], state[k, lane], state[m, lane] = a, b, c, d
            for lane in range(lanes):
                row = np.uint64(first + lane)
                words[row, 0] = 0
                for pair in range(8):
                    low = np.uint32(state[2 * pair, lane] + start[2 * pair, lane])
                    high = np.uint32(state[2 * pair + 1, lane] + start[2 * pair + 1, lane])
                    words[row, np.uint64(1 + 8 * block + pair)] = np.uint64(high) << np.uint64(32) | low
                start[12, lane] += 1
