"""Ctrl-C for a library that keeps the main thread to itself, so that Python's own handler never runs."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SECONDS_BETWEEN_CALLS = 0.1


@contextmanager
def on_ctrl_c(interrupt: Callable[[], object]) -> Iterator[None]:
    """After Ctrl-C another thread calls `interrupt`, again and again: work that starts later stops too."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    ended, (reader, writer) = threading.Event(), os.pipe()
    os.set_blocking(writer, False)
    earlier = signal.set_wakeup_fd(writer)  # gets each signal's number at once

    def watch() -> None:
        with open(reader, "rb", buffering=0) as signals:
            while number := signals.read(1):
                with suppress(OSError):
                    os.write(earlier, number)  # asyncio's, if there is one
                while number[0] == signal.SIGINT and not ended.wait(_SECONDS_BETWEEN_CALLS):
                    interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        ended.set()
        os.close(writer)
        watcher.join()
