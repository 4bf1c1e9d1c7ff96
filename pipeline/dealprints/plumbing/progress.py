"""Progress of long work on stderr: silent in a library call, shown once the command line asks."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dealprints.plumbing.text import printable

_SECONDS_BETWEEN_LINES = 5
_shown = False


def show_progress(shown: bool) -> None:
    global _shown
    _shown = shown


def note(message: str) -> None:
    """One line for the person at the command line."""
    if _shown:
        print(printable(message), file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    """Roughly, as in `3 hours`."""
    units = (("years", 365 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{max(seconds / size, 2):,.0f} {name}"


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(amount)`. Draws a bar on a terminal, and elsewhere a plain line now and then."""
    if _shown and sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda amount: bar.advance(task, amount)
        return
    done, last_line = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            note(f"{label}: {min(done / total, 1):.0%}" if total else f"{label}: {done:,}")

    yield advance
