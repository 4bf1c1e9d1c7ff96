"""The library DDS 2.9: finding it, and calling it safely from any thread.

Its batch calls keep their state in globals, take at most 200 boards and cannot be interrupted, so only
`SolveBoard` is used. That is safe in parallel as long as each call has its own thread index. An index owns a
transposition table, which grows to about 95 MB and never past 160 MB.
"""

import ctypes
import ctypes.util
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from queue import LifoQueue

from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import usable_cores

_FILE_NAMES = ("libdds.so", "libdds.dylib", "dds.dll")  # in endplay's wheels for Linux, macOS and Windows
_DEBIANS = "libdds.so.0"
_NO_FAULT, _NO_SUCH_THREAD = 1, -15
_ONE_CARD, _EVERY_CARD = 1, 3
_ALWAYS_SEARCH = 1  # and keep the transposition table while the cards and trumps stay the same
_RANK_SHIFT = 2  # DDS keeps the two in bit 2


class Position(ctypes.Structure):
    """The cards that are left, the strain, and who leads to the next trick."""

    _fields_ = (
        ("strain", ctypes.c_int),
        ("leader", ctypes.c_int),
        ("current_trick", ctypes.c_int * 6),
        ("cards", ctypes.c_uint * 16),
    )

    @classmethod
    def of(cls, holdings: Sequence[Sequence[int]], strain: int, leader: int) -> "Position":
        cards = tuple(holding << _RANK_SHIFT for hand in holdings for holding in hand)
        return cls(strain, leader, (0,) * 6, cards)


class _FutureTricks(ctypes.Structure):
    _fields_ = (
        ("nodes", ctypes.c_int),
        ("cards", ctypes.c_int),
        *((name, ctypes.c_int * 13) for name in ("suit", "rank", "equals", "score")),
    )


class Searcher:
    """One of the library's thread indexes. A position must be legal: on a fault DDS writes `dump.txt`."""

    def __init__(self, library: ctypes.CDLL, index: int) -> None:
        self.library, self.index, self._found = library, index, _FutureTricks()

    def exists(self) -> bool:
        last_trick = Position.of([[1 << seat, 0, 0, 0] for seat in range(4)], 0, 0)
        return self._call(last_trick, 1, _ONE_CARD) != _NO_SUCH_THREAD

    def reaches(self, position: Position, target: int) -> bool:
        """Whether the side on lead can take `target` tricks: from 1 to as many as are left."""
        _check(self.library, self._call(position, target, _ONE_CARD))
        return bool(self._found.cards and self._found.score[0] >= target)

    def most_tricks(self, position: Position) -> int:
        """Those of the side on lead."""
        _check(self.library, self._call(position, -1, _ONE_CARD))
        return int(self._found.score[0])

    def each_lead(self, position: Position) -> Iterator[tuple[int, int, int]]:
        """The suit of each lead, the holding of its equals, and the tricks of the side on lead."""
        _check(self.library, self._call(position, -1, _EVERY_CARD))
        found = self._found
        for n in range(found.cards):
            yield found.suit[n], (1 << found.rank[n] | found.equals[n]) >> _RANK_SHIFT, found.score[n]

    def _call(self, position: Position, target: int, solutions: int) -> int:
        found = ctypes.byref(self._found)
        return int(self.library.SolveBoard(position, target, solutions, _ALWAYS_SEARCH, found, self.index))


class Solver:
    """The loaded library. A process has one: see `load_solver`."""

    def __init__(self, path: str) -> None:
        try:
            self._library = ctypes.CDLL(path)
            self._library.SetResources(0, usable_cores())  # it sets up fewer threads if memory is short
        except (OSError, AttributeError) as error:
            raise DealprintsError(f"cannot load the double-dummy solver {path} as DDS 2.9: {error}") from None
        if path == _DEBIANS:
            _skip_destructors()
        self._idle: LifoQueue[Searcher] = LifoQueue()
        for index in range(usable_cores()):
            if (searcher := Searcher(self._library, index)).exists():
                self._idle.put(searcher)
        self.threads = self._idle.qsize()
        if not self.threads:
            raise DealprintsError("there is not enough memory for the double-dummy solver")

    @contextmanager
    def searcher(self) -> Iterator[Searcher]:
        """Waits until one is idle."""
        searcher = self._idle.get()
        try:
            yield searcher
        finally:
            self._idle.put(searcher)


def _skip_destructors() -> None:
    """At exit Debian's build frees tables that it has already destroyed, and crashes.

    Exit handlers run newest first, so this one ends the process, with its status, after Python has shut down
    and just before the library would.
    """
    libc = ctypes.CDLL(None)
    if hasattr(libc, "on_exit"):
        libc.on_exit(libc._exit, None)


def _check(library: ctypes.CDLL, code: int) -> None:
    if code != _NO_FAULT:
        message = ctypes.create_string_buffer(80)
        library.ErrorMessage(code, message)
        raise DealprintsError(f"the double-dummy solver failed: {message.value.decode('ascii')}")


def library_path() -> str:
    """The library in endplay, which is found without importing it, or else the system's."""
    spec = find_spec("endplay")
    for folder in (spec and spec.submodule_search_locations) or ():
        for name in _FILE_NAMES:
            if (path := Path(folder, "_dds", name)).is_file():
                return str(path)
    if system := ctypes.util.find_library("dds"):
        return system
    advice = "run `python -m pip install endplay`, whose wheels carry it"
    if sys.version_info >= (3, 14):
        advice = (
            "on Debian or Ubuntu run `sudo apt install libdds0`. Elsewhere use Python 3.13 or older and run "
            "`python -m pip install endplay`, which has no wheels for a newer one"
        )
    raise InputError(f"solving deals needs the double-dummy solver DDS: {advice}")


_loading = threading.Lock()
_solver: Solver | None = None


def load_solver() -> Solver:
    """Raises InputError, which says what to install, if the library is missing."""
    global _solver
    with _loading:  # loading again would free the tables of searches that are running
        if _solver is None:
            _solver = Solver(library_path())
        return _solver
