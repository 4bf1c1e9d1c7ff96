"""Ctrl-C for work that holds the main thread and looks for no signal."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SECONDS_BETWEEN_CALLS = 0.1


@contextmanager
def on_ctrl_c(interrupt: Callable[[], object], or_when_told_to_end: bool) -> Iterator[None]:
    """After Ctrl-C another thread calls `interrupt`, again and again: work that starts later stops too."""
    stops = {signal.SIGINT} if signal.getsignal(signal.SIGINT) is signal.default_int_handler else set()
    if or_when_told_to_end:
        stops |= {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}
    if not stops or threading.current_thread() is not threading.main_thread():
        yield
        return
    ended, (reader, writer) = threading.Event(), socket.socketpair()  # Windows wakes only a socket
    writer.setblocking(False)
    earlier = signal.set_wakeup_fd(writer.fileno())  # gets each signal's number at once

    def watch() -> None:
        with reader:
            while number := reader.recv(1):
                if earlier >= 0 and os.name != "nt":  # asyncio's; on Windows it only wakes the loop
                    with suppress(OSError):
                        os.write(earlier, number)
                while number[0] in stops and not ended.wait(_SECONDS_BETWEEN_CALLS):
                    interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        ended.set()
        writer.close()
        watcher.join()
