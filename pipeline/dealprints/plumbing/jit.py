"""How every numba kernel is compiled and cached.

A kernel may call those of its own file, and those that its file imports by name. numba compiles it again,
unseen, for each new array type or layout, so callers fix both.

numba's cache classes are not public: `pyproject.toml` bounds its version, and `test_jit.py` tries them.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from dealprints.plumbing.progress import note

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _tell_once(message: str) -> None:
    if os.isatty(2):  # a log needs no excuse for a wait
        note(message)


def _kernel_files(function: Callable[..., Any], found: set[str]) -> set[str]:
    """Adds the function's file, and those of the kernels that it may reach."""
    if function.__code__.co_filename not in found:
        found.add(function.__code__.co_filename)
        for imported in filter(is_jitted, list(function.__globals__.values())):
            _kernel_files(imported.py_func, found)
    return found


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

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba watches only the kernel's own file, though it compiles in the kernels that it calls.
        texts = (Path(name).read_bytes() for name in sorted(_kernel_files(self._py_func, set())))
        return super()._index_key(sig, codegen), sha256(b"".join(texts)).hexdigest()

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
