"""How every numba kernel is compiled and cached.

numba notices a change only in the file that defines a kernel, so a kernel calls kernels of its own file
alone. It also compiles again, unseen, for each new array type or layout: callers fix both.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

from dealprints.plumbing.progress import note

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _tell_once(message: str) -> None:
    if os.isatty(2):  # a log needs no excuse for a wait
        note(message)


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _tell_once("Compiling, as on every run: set NUMBA_CACHE_DIR to a folder where the code can be kept.")


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """A cache that processes can share, and whose failure only costs a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that its compiler knows, scipy.linalg included. Code that is
        # already compiled needs only the runtime, and a compilation does that importing for itself.
        rtsys.initialize(target_context)
        compiled = None
        try:
            compiled = self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _tell_once("Compiling for this machine, which takes some seconds. Later runs are spared this.")
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Saving reads the index, picks a free file name and writes both, so savers take turns.
        with suppress(OSError), FileLock(os.path.join(self.cache_path, "lock")):
            super().save_overload(sig, data)


def kernel(function: F) -> F:
    """Compile on first call, without the GIL. `.py_func` is the plain Python version."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        dispatcher._cache = _SharedCache(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        dispatcher._cache = _NoCache()
    return cast(F, dispatcher)
